"""What the meter recorded in each stretch and period of a timeline."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from homewatt.analysis.billing.price_runs import PriceRuns
from homewatt.analysis.readings.cuts import Cuts
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.series import Floats, Seconds

DEFAULT_DEMAND_MINUTES = 15
_LONGEST_USUAL_DEMAND_MINUTES = 60


@dataclass(slots=True)
class Metered:
    """One stretch's quantities. Lists are by period, but for `peak_kw`, by demand charge."""

    bought_kwh: list[float]
    sold_kwh: list[float]
    peak_kw: list[float]
    series_cost: list[float] | None = None
    series_credit: list[float] | None = None
    estimated_kwh: float = 0.0
    in_windows: dict[int, tuple[list[float], list[float]]] | None = None  # bought, sold; by rider
    controlled_kwh: list[float] | None = None  # by its own periods, and not in `bought_kwh`


class Meter:
    """A timeline against one set of intervals. Whatever does not depend on the kWh is kept."""

    def __init__(self, timeline: PriceRuns, start_s: Seconds, end_s: Seconds) -> None:
        self.timeline, self._start_s, self._end_s = timeline, start_s, end_s
        self._cuts = Cuts(start_s, end_s, timeline.edges_s)
        self.covered_s: list[int] = (
            Cuts(start_s, end_s, timeline.stretch_edges_s).covered_s().tolist()
        )

    def read(self, flows: Flows) -> list[Metered]:
        timeline = self.timeline
        bought, sold = self._cuts.between(flows.import_kwh), self._cuts.between(flows.export_kwh)
        controlled = None
        if flows.controlled_kwh is not None and timeline.controlled is not None:
            controlled = self._cuts.between(flows.controlled_kwh)
            bought = np.maximum(bought - controlled, 0)
            flows = replace(flows, import_kwh=flows.import_kwh - flows.controlled_kwh)
        if timeline.rates.metering == "buy_all_sell_all" and flows.solar_kwh is not None:
            solar = self._cuts.between(flows.solar_kwh)
            bought, sold = np.maximum(bought - sold + solar, 0), solar
        columns = timeline.by_period(bought), timeline.by_period(sold), self._peaks_kw(flows)
        metered = [Metered(*row) for row in zip(*columns, strict=True)]
        if quotes := timeline.quotes:
            costs = timeline.by_period(bought * quotes.price)
            export_price = quotes.price if timeline.rates.is_netted else quotes.export_price
            credits = None if export_price is None else timeline.by_period(sold * export_price)
            estimated = timeline.by_stretch(bought * quotes.estimated)
            for index, each in enumerate(metered):
                each.series_cost, each.estimated_kwh = costs[index], estimated[index]
                each.series_credit = credits[index] if credits else None
        if timeline.riders:
            self._read_windows(metered, bought, sold)
        if controlled is not None:
            periods = range(len(timeline.rates.controlled_load))
            sums = [timeline.by_stretch(controlled * (timeline.controlled == p)) for p in periods]
            for index, each in enumerate(metered):
                each.controlled_kwh = [kwh[index] for kwh in sums]
        return metered

    def _read_windows(self, metered: list[Metered], bought: Floats, sold: Floats) -> None:
        by_period = self.timeline.by_period
        sums = {
            rider: (by_period(bought * applies), by_period(sold * applies))
            for rider, applies in self.timeline.riders.items()
        }
        for index, each in enumerate(metered):
            each.in_windows = {rider: (b[index], s[index]) for rider, (b, s) in sums.items()}

    @cached_property
    def hides_price_changes(self) -> list[bool]:
        """For each stretch, whether the price changes within a reading."""
        timeline, splits = self.timeline, self._cuts.splits[1:-1]
        if not splits.any():
            return [False] * len(self.covered_s)
        changes = np.diff(timeline.period) != 0
        if timeline.quotes:
            changes |= np.diff(timeline.quotes.price) != 0
        for applies in timeline.riders.values():
            changes |= np.diff(applies)
        hidden = np.append(0.0, changes & splits)
        return [count > 0 for count in timeline.by_stretch(hidden)]

    @cached_property
    def hides_demand(self) -> list[bool]:
        """For each stretch, whether a reading is longer than the tariff averages demand over."""
        longest_s = 60 * (self.timeline.rates.demand_minutes or _LONGEST_USUAL_DEMAND_MINUTES)
        if not self.timeline.demand or self._length_range_s[1] <= longest_s:
            return [False] * len(self.covered_s)
        coarse = self._cuts.between((self._end_s - self._start_s > longest_s).astype(float))
        return [count > 0 for count in self.timeline.by_stretch(coarse)]

    def _peaks_kw(self, flows: Flows) -> list[list[float]]:
        timeline = self.timeline
        if not timeline.demand:
            return [[] for _ in timeline.stretches]
        shortest_s, longest_s = self._length_range_s
        window_s = 60 * (timeline.rates.demand_minutes or DEFAULT_DEMAND_MINUTES)
        if shortest_s < window_s:
            into_windows, into_runs = self._demand_windows
            run_kw = into_runs.highest(into_windows.between(flows.import_kwh)) * (3600 / window_s)
        elif shortest_s == longest_s:
            run_kw = self._cuts.highest(flows.import_kwh) * (3600 / longest_s)
        else:
            run_kw = self._cuts.highest(flows.import_kwh * 3600 / (self._end_s - self._start_s))
        peaks = np.maximum.reduceat(run_kw * timeline.demand, timeline.first_runs, axis=1)
        return peaks.T.tolist()  # type: ignore[no-any-return]

    @cached_property
    def _length_range_s(self) -> tuple[int, int]:
        lengths_s = self._end_s - self._start_s
        return int(lengths_s.min()), int(lengths_s.max())

    @cached_property
    def _demand_windows(self) -> tuple[Cuts, Cuts]:
        """Fine readings are averaged over windows on the clock, before their peak is taken."""
        window_s = 60 * (self.timeline.rates.demand_minutes or DEFAULT_DEMAND_MINUTES)
        runs_s = self.timeline.edges_s
        edges_s = np.arange(runs_s[0], runs_s[-1] + window_s, window_s)
        return Cuts(self._start_s, self._end_s, edges_s), Cuts(edges_s[:-1], edges_s[1:], runs_s)
