"""What some days add to a home's bills, as they were or as they might have been."""

from typing import NamedTuple

import numpy as np

from homewatt.analysis.billing.engine import Biller
from homewatt.analysis.readings.flows import Flows, flows_of
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.readings.wall_clock import DAY_S
from homewatt.analysis.readings_store import load_readings
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict
from homewatt.shared.home import Home

_YEAR_S = 366 * DAY_S  # as far as a net-metering balance carries


def known_flows(ctx: Context) -> Flows | None:
    try:
        return flows_of(load_readings(ctx))
    except Conflict as refusal:
        if refusal.code != "NO_DATA":
            raise
        return None


class _Totals(NamedTuple):
    total: float
    demand: float


class SpanBiller:
    """Bills a span amid the readings around it, so that tiers, peaks and credit all count."""

    def __init__(self, tariff: Tariff, home: Home, known: Flows | None, span: Flows) -> None:
        start_s, end_s = int(span.start_s[0]), int(span.end_s[-1])
        self._flows, skipped = span, 0
        if known:
            before = known.within(start_s - _YEAR_S, start_s)
            self._flows = before.then(span).then(known.within(end_s, end_s + _YEAR_S))
            skipped = len(before.start_s)
        self._span = slice(skipped, skipped + len(span.start_s))
        self._net_kwh = span.import_kwh - span.export_kwh
        self._biller = Biller(tariff, self._flows, home.zone, home.billing_day, home.currency)
        self._unused = self._totals(self._net_kwh, 0)

    def cost(self, net_kwh: Floats, intervals: int | None = None) -> float:
        """Against no use in the span. With `intervals`, of only that many from its start."""
        return round(self._totals(net_kwh, intervals).total - self._unused.total, 4)

    def demand_cost(self, net_kwh: Floats) -> float:
        """The part of `cost` that is demand charges."""
        return round(self._totals(net_kwh, None).demand - self._unused.demand, 4)

    def _totals(self, net_kwh: Floats, intervals: int | None) -> _Totals:
        added_kwh, kept = np.zeros(len(self._flows.start_s)), np.ones(len(self._flows.start_s))
        added_kwh[self._span] = net_kwh - self._net_kwh
        if intervals is not None:
            kept[self._span][intervals:] = 0
        bills = self._biller.bills(self._flows.changed(added_kwh).mapped(lambda kwh: kwh * kept))
        demand = (line.amount for bill in bills for line in bill.lines if line.kind == "demand")
        return _Totals(sum(bill.total for bill in bills), sum(demand))
