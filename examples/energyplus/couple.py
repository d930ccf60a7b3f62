"""Put a Homewatt occupant into an EnergyPlus model, through its Python API and Homewatt's REST.

    homewatt serve --open
    python examples/energyplus/couple.py weather.epw

It needs EnergyPlus's `pyenergyplus` and the standard library alone, so it can run on another
Python than Homewatt's. Without `--open`, put a token in HOMEWATT_TOKEN.
"""

import argparse
import json
import os
import sys
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from pyenergyplus.api import EnergyPlusAPI

YEAR = 2025  # the model's run period is in it; a typical weather file has no year of its own
WEATHER_FILE_RUN = 3  # rather than a design day
PEAK_HOURS = range(16, 21)
SIGNAL_AT = (18, 30)
ZONE_C, OUTDOOR_C = "Zone Mean Air Temperature", "Site Outdoor Air Drybulb Temperature"


class Coupling:
    def __init__(self, api: EnergyPlusAPI, options: argparse.Namespace) -> None:
        self.api, self.options, self.setpoint_c = api, options, 23.0
        self.handles: dict[str, int] = {}
        self.steps = self.failures = 0
        new = {"stratum": options.stratum, "seed": options.seed, "llm_provider": options.provider}
        self.agent = f"/agents/{self.post('/agents/initialize', new)['agent_id']}"

    def post(self, path: str, body: dict[str, Any]) -> Any:
        request = Request(self.options.url + path, json.dumps(body).encode())
        request.add_header("Content-Type", "application/json")
        if token := os.environ.get("HOMEWATT_TOKEN"):
            request.add_header("Authorization", f"Bearer {token}")
        try:
            with urlopen(request, timeout=30) as response:
                return json.load(response)
        except HTTPError as error:
            raise OSError(error.read().decode()) from error

    def on_timestep(self, state: Any) -> None:
        exchange = self.api.exchange
        if exchange.warmup_flag(state) or exchange.kind_of_sim(state) != WEATHER_FILE_RUN:
            return
        if not (self.handles or self.find_handles(state)):
            return
        now = datetime(YEAR, exchange.month(state), exchange.day_of_month(state))
        steps_past_hour = exchange.zone_time_step_number(state) - 1
        now += timedelta(
            hours=exchange.hour(state) + steps_past_hour / exchange.num_time_steps_in_hour(state)
        )
        try:
            self.step(state, now)
        except OSError as error:  # the building carries on as it was
            self.failures += 1
            print(f"{now:%b %d %H:%M} skipped: {error}", file=sys.stderr)

    def find_handles(self, state: Any) -> bool:
        exchange, zone = self.api.exchange, self.options.zone
        handles = {
            "zone": exchange.get_variable_handle(state, ZONE_C, zone),
            "outdoor": exchange.get_variable_handle(state, OUTDOOR_C, "Environment"),
            "setpoint": exchange.get_actuator_handle(
                state, "Zone Temperature Control", "Cooling Setpoint", zone
            ),
        }
        if -1 in handles.values():
            print(f"The model has no zone {zone} with a thermostat. Use --zone.", file=sys.stderr)
            self.api.runtime.stop_simulation(state)
            return False
        at_home = exchange.get_actuator_handle(
            state, "Schedule:Constant", "Schedule Value", "At home"
        )
        self.handles = handles | {"at_home": at_home}
        return True

    def step(self, state: Any, now: datetime) -> None:
        exchange = self.api.exchange
        zone_c = exchange.get_variable_value(state, self.handles["zone"])
        environment = {
            "timestep": now.isoformat(),
            "zone_temp_c": zone_c,
            "outdoor_temp_c": exchange.get_variable_value(state, self.handles["outdoor"]),
            "tou_rate": 0.22 if now.hour in PEAK_HOURS else 0.08,
            "thermostat_setpoint_c": self.setpoint_c,
            "devices": [],
            "rooms": [],
        }
        when = f"{now:%b %d %H:%M} {zone_c:.1f} °C"
        if (now.hour, now.minute) == SIGNAL_AT:
            signal = {"signal_type": "B", "content": "Power costs nearly triple until 9 pm."}
            reply = self.post(f"{self.agent}/signal", signal | {"environment": environment})
            print(f"{when}  signal {reply['response']}: {reply['reasoning']}")
        action = self.post(f"{self.agent}/step", {"environment": environment})
        self.steps += 1
        if action["action_type"] == "adjust_thermostat":
            self.setpoint_c = action["value"]
            print(f"{when}  set to {self.setpoint_c}: {action['reasoning']}")
        exchange.set_actuator_value(state, self.handles["setpoint"], self.setpoint_c)
        if self.handles["at_home"] != -1:
            exchange.set_actuator_value(
                state, self.handles["at_home"], float(action["occupancy"] == "home")
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("weather", help="an EPW file")
    parser.add_argument("--model", default=str(Path(__file__).with_name("house.idf")))
    parser.add_argument("--zone", default="Home")
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    parser.add_argument("--stratum", default="O2")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--provider", default="behavioural")
    parser.add_argument("--output-dir", default="energyplus-output")
    options = parser.parse_args()

    api = EnergyPlusAPI()
    try:
        coupling = Coupling(api, options)
    except OSError as error:
        sys.exit(f"No occupant from {options.url} ({error}). Start `homewatt serve --open`.")
    state = api.state_manager.new_state()
    api.runtime.set_console_output_status(state, False)
    api.exchange.request_variable(state, ZONE_C, options.zone)
    api.exchange.request_variable(state, OUTDOOR_C, "Environment")
    api.runtime.callback_begin_zone_timestep_after_init_heat_balance(state, coupling.on_timestep)
    arguments = ["-w", options.weather, "-d", options.output_dir, options.model]
    failed = api.runtime.run_energyplus(state, arguments)
    print(f"{coupling.steps} steps, {coupling.failures} skipped. The log: GET {coupling.agent}/log")
    return int(bool(failed or not coupling.steps))


if __name__ == "__main__":
    sys.exit(main())
