"""What is known of a home's appliances and weather. Each is fetched only if an item needs it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.end_uses.as_circuits import CIRCUIT_NAMES
from homewatt.analysis.end_uses.split import EndUse, Split
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.subjects import named_subject, spoken
from homewatt.analysis.study.weather import Weather
from homewatt.shared.errors import Invalid

_END_USES: dict[str, EndUse] = {
    "heating": "heating", "air_conditioner": "cooling", "water_heater": "water_heater",
    "ev_charger": "ev", "car": "ev", "pool_pump": "pool",
}  # fmt: skip
_SHARE_A_CIRCUIT = ("heating", "cooling")


class Use(NamedTuple):
    kwh: Floats
    who: str
    assumption: str


def not_metered(who: str) -> Invalid:
    return Invalid(
        f"Your readings do not show {who} alone. About how many kWh a year does it use? Its label "
        "or a plug-in meter can tell you.",
        code="NOT_METERED",
        needs=["kwh_per_year"],
    )


@dataclass(frozen=True)
class Evidence:
    lived: Scenario
    load_weather: Callable[[], Weather | None]
    load_split: Callable[[], Split]

    @cached_property
    def weather(self) -> Weather | None:
        return self.load_weather()

    def use_of(self, name: str) -> Use | None:
        """An appliance's kWh in each slot, as metered or else estimated. None if neither."""
        if _END_USES.get(name) in _SHARE_A_CIRCUIT:
            return self._estimated(name)
        return self._metered(name) or self._estimated(name)

    def _metered(self, name: str) -> Use | None:
        try:
            subject = named_subject(self.lived.household.readings, [name])
        except Invalid:
            return None
        if not (subject and subject.circuits):
            return None
        kwh = np.sum([self.lived.circuit_kwh(circuit) for circuit in subject.circuits], axis=0)
        return Use(kwh, subject.who, f"The use of {subject.who} is as metered.")

    def _estimated(self, name: str) -> Use | None:
        if name not in _END_USES:
            return None
        split, lived = self.load_split(), self.lived
        if (part := split.parts.get(_END_USES[name])) is None:
            return None
        usual, low, high = (
            lived.year.grid(split.series(kwh)).kwh[lived.slots]
            for kwh in (part.kwh, part.low_kwh, part.high_kwh)
        )
        who = f"the {spoken(name)}"
        assumption = f"The use of {who} is as metered."
        if part.basis:
            assumption = (
                f"The use of {who} is estimated from the shape of your readings, in which it could "
                f"be {low.sum():,.0f} to {high.sum():,.0f} kWh. Give its kWh a year if you know "
                "them."
            )
            who = f"the {CIRCUIT_NAMES[_END_USES[name]]}"
        return Use(usual, who, assumption) if usual.any() else None
