"""Runs in EMHASS's own environment: a case on each line in, its time and schedule on each out.

EMHASS keeps its default solver settings (a 1% gap, 45 s), on one thread as Homewatt is. Curtailment
and battery export are switched on, so that it solves the same problem.
"""

import json
import logging
import sys
import time
from pathlib import Path
from typing import Any

import emhass
import numpy as np
import pandas as pd
from emhass.optimization import Optimization


def settings_for(case: dict[str, Any]) -> dict[str, Any]:
    defaults = json.loads((Path(emhass.__file__).parent / "data/config_defaults.json").read_text())
    loads, battery = case["loads"], case["battery"]
    for name, value in defaults.items():
        if isinstance(value, list) and ("deferrable" in name or name.startswith(("def_", "is_"))):
            defaults[name] = value[:1] * len(loads)
    settings = defaults | {
        "num_threads": 1,
        "time_zone": "UTC",
        "optimization_time_step": pd.Timedelta(minutes=case["step_minutes"]),
        "maximum_power_from_grid": 1000 * case["import_limit_kw"],
        "maximum_power_to_grid": 1000 * case["export_limit_kw"],
        "set_use_pv": any(case["solar_kw"]),
        "compute_curtailment": any(case["solar_kw"]),
        "set_nodischarge_to_grid": False,
        "set_use_battery": bool(battery),
        "number_of_deferrable_loads": len(loads),
        "nominal_power_of_deferrable_loads": [1000 * x["power_kw"] for x in loads],
        "operating_hours_of_each_deferrable_load": [
            round(x["energy_kwh"] / x["power_kw"], 9) for x in loads
        ],
        "start_timesteps_of_each_deferrable_load": [x["earliest_step"] for x in loads],
        "end_timesteps_of_each_deferrable_load": [x["deadline_step"] for x in loads],
        "treat_deferrable_load_as_semi_cont": [x["mode"] != "variable" for x in loads],
        "set_deferrable_load_single_constant": [x["mode"] == "one_run" for x in loads],
    }
    if battery:
        settings |= {
            "battery_nominal_energy_capacity": 1000 * battery["capacity_kwh"],
            "battery_charge_power_max": 1000 * battery["charge_kw"],
            "battery_discharge_power_max": 1000 * battery["discharge_kw"],
            "battery_charge_efficiency": battery["charge_efficiency"],
            "battery_discharge_efficiency": battery["discharge_efficiency"],
            "battery_minimum_state_of_charge": battery["soc_min"],
            "battery_maximum_state_of_charge": battery["soc_max"],
            "battery_target_state_of_charge": battery["soc_end"],
        }
    return dict(settings)


def run(case: dict[str, Any]) -> dict[str, Any]:
    settings, steps = settings_for(case), len(case["import_price"])
    times = pd.date_range("2025-01-01", periods=steps, freq=f"{case['step_minutes']}min", tz="UTC")
    prices = {"buy": case["import_price"], "sell": case["export_price"]}
    table, battery = pd.DataFrame(prices, times), case["battery"] or {}
    log = logging.getLogger("emhass")

    began = time.process_time()
    optimization = Optimization(
        settings, settings, settings, "buy", "sell", "profit", {}, log, num_timesteps=steps
    )
    result = optimization.perform_optimization(
        table,
        1000 * np.array(case["solar_kw"], dtype=float),
        1000 * np.array(case["base_load_kw"], dtype=float),
        table["buy"].to_numpy(),
        table["sell"].to_numpy(),
        soc_init=battery.get("soc_start"),
        soc_final=battery.get("soc_end"),
    )
    seconds = time.process_time() - began

    def kw(column: str, sign: int = 1) -> Any:
        watts = result[column].fillna(0).to_numpy() if column in result else np.zeros(steps)
        return (sign * watts / 1000).clip(0).tolist()

    schedule = {
        "import_kw": kw("P_grid_pos"),
        "export_kw": kw("P_grid_neg", -1),
        "curtail_kw": kw("P_PV_curtailment"),
        "charge_kw": kw("P_batt", -1),
        "discharge_kw": kw("P_batt"),
        "loads": {x["name"]: kw(f"P_deferrable{i}") for i, x in enumerate(case["loads"])},
    }
    return {"seconds": seconds, "schedule": schedule}


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        print(json.dumps(run(json.loads(line))), file=replies, flush=True)
