"""What a home may own, and how its car may charge."""

from typing import Literal

Owned = Literal[
    "air_conditioning", "dishwasher", "dryer", "electric_range", "ev_charger", "freezer",
    "heat_pump", "pool_pump", "second_refrigerator", "smart_thermostat", "washer", "water_heater",
]  # fmt: skip
Charging = Literal["arrival", "slow", "timer"]
