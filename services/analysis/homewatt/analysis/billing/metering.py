"""What the meter recorded in each stretch and period of a timeline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from homewatt.analysis.billing.flows import Cuts, Flows
from homewatt.analysis.billing.timeline import Timeline
from homewatt.analysis.series import Floats, Seconds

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


class Meter:
    """A timeline against one set of intervals. Whatever does not depend on the kWh is kept."""

    def __init__(self, timeline: Timeline, start_s: Seconds, end_s: Seconds) -> None:
        self.timeline, self._start_s, self._end_s = timeline, start_s, end_s
        self._cuts = Cuts(start_s, end_s, timeline.edges_s)
        self._lengths_s = (end_s - start_s).astype(float)
        self.covered_s = timeline.by_stretch(self._cuts.between(self._lengths_s))

    def read(self, flows: Flows) -> list[Metered]:
        timeline = self.timeline
        bought, sold = self._cuts.between(flows.import_kwh), self._cuts.between(flows.export_kwh)
        if timeline.rates.metering == "buy_all_sell_all" and flows.solar_kwh is not None:
            solar = self._cuts.between(flows.solar_kwh)
            bought, sold = np.maximum(bought - sold + solar, 0), solar
        columns = timeline.by_period(bought), timeline.by_period(sold), self._peaks_kw(flows)
        metered = [Metered(*row) for row in zip(*columns, strict=True)]
        if quotes := timeline.quotes:
            costs = timeline.by_period(bought * quotes.price)
            netted = timeline.rates.metering == "net_metering"
            export_price = quotes.price if netted else quotes.export_price
            credits = None if export_price is None else timeline.by_period(sold * export_price)
            estimated = timeline.by_stretch(bought * quotes.estimated)
            for index, each in enumerate(metered):
                each.series_cost, each.estimated_kwh = costs[index], estimated[index]
                each.series_credit = credits[index] if credits else None
        return metered

    @cached_property
    def hides_price_changes(self) -> list[bool]:
        """For each stretch, whether the price changes within a reading."""
        timeline, share = self.timeline, self._cuts.share[1:-1]
        changes = np.diff(timeline.period) != 0
        if timeline.quotes:
            changes |= np.diff(timeline.quotes.price) != 0
        hidden = np.append(False, changes & (share > 0) & (share < 1))
        return [count > 0 for count in timeline.by_stretch(hidden.astype(float))]

    @cached_property
    def hides_demand(self) -> list[bool]:
        """For each stretch, whether a reading is longer than the tariff averages demand over."""
        minutes = self.timeline.rates.demand_minutes or _LONGEST_USUAL_DEMAND_MINUTES
        coarse = self._lengths_s > 60 * minutes
        if not self.timeline.demand or not coarse.any():
            return [False] * len(self.covered_s)
        counts = self.timeline.by_stretch(self._cuts.between(coarse.astype(float)))
        return [count > 0 for count in counts]

    def _peaks_kw(self, flows: Flows) -> list[list[float]]:
        timeline = self.timeline
        if not timeline.demand:
            return [[] for _ in timeline.stretches]
        windows, per_hour, bounds = self._demand_windows
        power_kw = (windows.between(flows.import_kwh) if windows else flows.import_kwh) * per_hour
        run_peaks = np.maximum.reduceat(np.append(power_kw, 0), bounds.ravel())[::2]
        run_peaks[bounds[:, 0] >= bounds[:, 1]] = 0
        peaks = np.maximum.reduceat(run_peaks * timeline.demand, timeline.first_runs, axis=1)
        return peaks.T.tolist()  # type: ignore[no-any-return]

    @cached_property
    def _demand_windows(self) -> tuple[Cuts | None, Floats | float, Seconds]:
        """How to average readings into kW, and which of those averages each run touches."""
        edges_s = self.timeline.edges_s
        window_s = 60 * (self.timeline.rates.demand_minutes or DEFAULT_DEMAND_MINUTES)
        windows, start_s, end_s = None, self._start_s, self._end_s
        per_hour: Floats | float = 3600 / window_s
        if self._lengths_s.min() < window_s:
            window_edges_s = np.arange(edges_s[0], edges_s[-1] + window_s, window_s)
            windows = Cuts(start_s, end_s, window_edges_s)
            start_s, end_s = window_edges_s[:-1], window_edges_s[1:]
        else:
            per_hour = 3600 / self._lengths_s
        first = np.searchsorted(end_s, edges_s[:-1], "right")
        return windows, per_hour, np.column_stack([first, np.searchsorted(start_s, edges_s[1:])])
