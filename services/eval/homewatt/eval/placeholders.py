"""What a scenario's wording may name in braces."""

import re

from homewatt.eval.devices.expectations import fahrenheit
from homewatt.eval.devices.timeline import Devices
from homewatt.eval.truth.household import Days, Household


def placeholder_values(home: Household, devices: Devices) -> dict[str, str]:
    names = [_in_words(days, home) for days in home.compared]
    filled = {"period": names[-1], "earlier_period": names[0]}
    if thermostat := devices.get("hvac", {}).get("state"):
        step = 4 if thermostat["mode"] == "cool" else -4
        filled["cheaper_setpoint"] = f"{fahrenheit(thermostat['setpoint_c']) + step:.0f}"
    return filled


def _in_words(days: Days, home: Household) -> str:
    if len(home.months) >= 2:
        return f"{days[0]:%B}"
    return " to ".join(f"{day:%B} {day.day}" for day in dict.fromkeys(days))


def fill(text: str, values: dict[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda blank: values.get(blank[1], blank[0]), text)
