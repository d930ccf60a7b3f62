"""Household scheduling problems: time-of-use, spot and negative prices, solar, tight limits."""

from typing import Any

import numpy as np

Case = dict[str, Any]

# Power in kW, hours of running, the hours of the day in which it may run, and mode.
_LOADS = {
    "car": (7.2, 3.5, 0, 8, "variable"),
    "switched_car": (5.5, 4.5, 0, 17, "on_off"),
    "water_heater": (3, 2, 0, 22, "on_off"),
    "dishwasher": (1.2, 2, 8, 23, "one_run"),
    "washer": (2, 1.5, 8, 19, "one_run"),
    "dryer": (2.5, 1.5, 11, 22, "one_run"),
    "pool_pump": (1.5, 6, 7, 21, "one_run"),
}
# Prices, hours, step in minutes, solar in kW, battery in kWh, import limit in kW, and loads.
_SHAPES = [
    ("tou", 24, 30, 0, 0, 24, "car water_heater dishwasher"),
    ("tou", 24, 15, 6, 13.5, 24, "car water_heater dishwasher"),
    ("tou", 24, 30, 5, 10, 24, "car water_heater pool_pump"),
    ("spot", 24, 15, 5, 10, 17, "car water_heater dishwasher"),
    ("spot", 24, 15, 4, 0, 9, "switched_car water_heater dishwasher washer dryer"),
    ("spot", 48, 15, 4, 13.5, 14, "switched_car water_heater dishwasher washer"),
    ("negative", 24, 15, 6, 0, 10, "car water_heater washer dishwasher"),
    ("negative", 24, 30, 4, 9.5, 14, "switched_car water_heater washer"),
    ("negative", 48, 15, 4, 9.5, 14, "switched_car water_heater dishwasher"),
    ("spot", 24, 15, 0, 0, 7, "switched_car water_heater dishwasher"),
    ("spot", 24, 30, 3, 5, 7, "car water_heater dryer"),
    ("spot", 24, 30, 0, 0, 5.6, "switched_car water_heater"),  # has no schedule
]


def generated_cases(seed: int = 0) -> dict[str, Case]:
    random = np.random.default_rng(seed)
    return {
        f"{kind}_{hours}h_{step}m_{solar}kw_solar_{battery}kwh_limit_{limit}": _case(
            random, kind, hours, step, solar, battery, limit, loads.split()
        )
        for kind, hours, step, solar, battery, limit, loads in _SHAPES
    }


def _case(
    random: np.random.Generator,
    kind: str,
    hours: int,
    step_minutes: int,
    solar_kw: float,
    battery_kwh: float,
    limit_kw: float,
    loads: list[str],
) -> Case:
    half_hours = np.arange(2 * hours)
    hour, per_hour = half_hours / 2 % 24, 60 // step_minutes

    def bump(centre: float, width: float) -> Any:
        return np.exp(-(((hour - centre) / width) ** 2))

    def stepped(values: Any) -> Any:
        return np.repeat(values, per_hour // 2).round(4).tolist()

    spot = 0.07 + 0.09 * bump(18, 2.5) + 0.04 * bump(8, 2) + random.normal(0, 0.008, len(hour))
    if kind == "tou":
        buy, sell = np.where((hour >= 14) & (hour < 19), 0.26, 0.09), np.full(len(hour), 0.05)
    elif kind == "spot":
        buy, sell = 1.21 * (spot + 0.12), spot
    else:
        spot -= 0.15 * bump(13, 4) * (half_hours < 48)
        buy, sell = 2.1 * spot, np.maximum(0, 0.95 * spot + 0.012)
    base_kw = 0.3 + 0.6 * bump(19, 2.5) + random.gamma(2, 0.08, len(hour))
    sun = np.sin((hour - 6) / 13 * np.pi).clip(0) ** 1.5 * random.uniform(0.5, 0.85, len(hour))
    battery = {"capacity_kwh": battery_kwh, "soc_min": 0.1, "soc_max": 1}
    battery |= {"soc_start": 0.4, "soc_end": 0.4}
    battery |= dict.fromkeys(("charge_kw", "discharge_kw"), round(0.38 * battery_kwh, 1))
    battery |= dict.fromkeys(("charge_efficiency", "discharge_efficiency"), 0.95)
    return {
        "step_minutes": step_minutes,
        "import_price": stepped(buy),
        "export_price": stepped(sell),
        "base_load_kw": stepped(base_kw),
        "solar_kw": stepped(solar_kw * sun),
        "import_limit_kw": limit_kw,
        "export_limit_kw": 3.68 if solar_kw else 0,
        "battery": battery if battery_kwh else None,
        "loads": [
            {
                "name": name,
                "power_kw": power_kw,
                "energy_kwh": round(power_kw * run_hours, 6),
                "earliest_step": opens * per_hour,
                "deadline_step": (closes + hours - 24) * per_hour,
                "mode": mode,
            }
            for name, (power_kw, run_hours, opens, closes, mode) in _LOADS.items()
            if name in loads
        ],
    }
