"""What a query may need of a home. The tariff and the weather are fetched only if it does."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from homewatt.analysis.billing.account import Account
from homewatt.analysis.end_uses.as_circuits import at_bound, with_all_estimates, with_estimates
from homewatt.analysis.end_uses.slot_costs import Costs
from homewatt.analysis.readings.channels import signed_sum
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.loading import load_household, load_weather
from homewatt.analysis.study.selection import Household, Study
from homewatt.analysis.study.slot_grid import SlotGrid
from homewatt.analysis.study.weather import Weather
from homewatt.analysis.tariffs.store import load_tariff
from homewatt.shared.context import Context
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Conflict, Invalid


@dataclass(eq=False)
class Sources:
    ctx: Context
    notes: list[str] = field(default_factory=list)
    """What the figures rest on, added as each source is used."""
    _weather: dict[Period, Weather | None] = field(default_factory=dict)
    household: Household = field(init=False)

    def __post_init__(self) -> None:
        self.household = load_household(self.ctx)

    def estimate(self, names: Iterable[str], every_use: bool = False) -> None:
        """Let estimates stand in for these unmetered end uses, or for all that were found."""
        metered = self.household
        self.household = with_estimates(self.ctx, metered, names)
        if every_use:
            self.household = with_all_estimates(self.ctx, metered)

    def at_bound(self, bound: Literal["low", "high"]) -> "Sources":
        """With every estimate at one end of its range."""
        bounded = copy(self)
        bounded.household = at_bound(self.household, bound)
        return bounded

    @cached_property
    def costs(self) -> Costs:
        readings = self.household.readings
        if readings.circuits and not (readings.imported or readings.consumption):
            total_use = signed_sum([(1, series) for series in readings.circuits.values()])
            readings = replace(readings, consumption=total_use)
            self.notes.append("Only some circuits are metered, so this is not the whole bill.")
        account = Account(self.ctx.home, self.ctx.today, readings, load_tariff(self.ctx))
        return Costs(account, self.notes)

    def costs_of_all(self, found: Study) -> Costs | None:
        """None unless a tariff prices all of these readings."""
        try:
            return self.costs if self.costs.priced(found) is found else None
        except (Conflict, Invalid):
            return None

    def temperature(self, timeline: SlotGrid) -> Floats:
        """Outdoors in each slot, in the home's unit; NaN where it is unknown."""
        period = timeline.period
        if period not in self._weather:
            self._weather[period] = load_weather(self.ctx, period, as_read=True)
        weather = self._weather[period]
        if weather is None:
            raise Conflict(
                f"I have no outdoor temperatures {period.during}. Give the home's location, or a "
                "weather file.",
                code="NO_WEATHER",
            )
        degrees = weather.on(timeline, weather.temperature_c)
        self.notes.append(f"Temperatures: {weather.source}.")
        if (known := np.isfinite(degrees).mean()) < 0.99:
            self.notes.append(f"The temperature is known for {known:.0%} of this time.")
        # To a tenth, as thermometers read: 60 °F must not come back from Celsius as 60.008.
        return np.round(degrees * 1.8 + 32 if self.ctx.home.temperature_unit == "F" else degrees, 1)
