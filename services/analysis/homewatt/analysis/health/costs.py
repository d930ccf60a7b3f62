"""What a change in a home's draw costs a month, by billing its days again without it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario, as_lived
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.selection import Household
from homewatt.analysis.study.slot_grid import SLOT_H
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Conflict, Invalid

MONTH_DAYS = 365 / 12


@dataclass(frozen=True, eq=False)
class Pricer:
    household: Household
    tariff: Tariff | None

    def monthly_cost(self, extra_kw: Floats, days: Period) -> float | None:
        """Of a draw in each hour on the clock, which the readings of those days include.

        It is at today's rates. None with no tariff, or with nothing to bill.
        """
        if (lived := self._lived) is None:
            return None
        timeline = lived.year.timeline
        during = timeline.within([days])[lived.slots]
        if not during.any():
            during = np.ones(len(lived.slots), dtype=bool)
        extra_kwh = SLOT_H * extra_kw[timeline.hour[lived.slots]] * during
        without = lived.with_load(-extra_kwh)
        cost = (lived.yearly_cost - without.yearly_cost) / lived.to_a_year
        return round(cost * MONTH_DAYS / float(during.sum() * SLOT_H / 24), 2)

    @cached_property
    def _lived(self) -> Scenario | None:
        try:
            return as_lived(self.household, self.tariff) if self.tariff else None
        except (Conflict, Invalid):
            return None
