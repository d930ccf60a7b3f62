"""Moving flexible loads to the cheapest hours of each day."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.billing.engine import Biller
from homewatt.analysis.billing.prices import interval_prices
from homewatt.analysis.readings.circuits import circuit_kind, circuit_label
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.series import Floats, Indices, Mask, Readings
from homewatt.analysis.readings.wall_clock import wall_seconds
from homewatt.shared.domain import wording

ANY_HOUR, OVERNIGHT = (0, 24), (18, 7)
# The share of each kind's energy that can wait, and the hours that it may move to. A tank must
# still recover after showers, so only half of a water heater's can.
FLEXIBLE_KINDS = {
    "ev_charger": (1.0, OVERNIGHT),
    "pool_pump": (1.0, ANY_HOUR),
    "dishwasher": (1.0, ANY_HOUR),
    "washer": (1.0, ANY_HOUR),
    "dryer": (1.0, ANY_HOUR),
    "water_heater": (0.5, ANY_HOUR),
}
_LIMITS = {
    "ev_charger": "A car charges only from 18:00 to 07:00.",
    "water_heater": "Only half of a water heater's use moves.",
}
_DAY_STARTS_HOUR = 12  # noon to noon keeps each night whole
_TYPICAL_LOAD_KW = 1.5  # of solar surplus, for an hour to count as wholly solar
_LEAST_GAIN = 1e-6


@dataclass(frozen=True, eq=False)
class FlexibleLoad:
    name: str
    kwh: Floats  # what can move, in each of the flows' intervals
    most_kw: float
    hours: tuple[int, int] = ANY_HOUR  # where it may go; may run past midnight
    assumed: bool = False


@dataclass(frozen=True, eq=False)
class Moved:
    flows: Flows
    moved_kwh: float
    total: float  # of the bills afterwards; never more than before


def flexible_loads(readings: Readings, flows: Flows) -> list[FlexibleLoad]:
    """The appliances that can wait, whether metered or estimated."""
    hours = (flows.end_s - flows.start_s) / 3600
    fine = hours <= 1
    if not fine.any():
        return []
    loads = []
    for name, series in readings.circuits.items():
        if (kind := circuit_kind(name)) in FLEXIBLE_KINDS:
            share, window = FLEXIBLE_KINDS[kind]
            kwh = np.maximum(flows.on_intervals(series), 0) * fine
            if kwh.any():
                most_kw = float((kwh / hours).max())
                loads.append(FlexibleLoad(circuit_label(name), share * kwh, most_kw, window))
    return loads


def shifting_assumption(loads: list[FlexibleLoad]) -> str:
    if not loads:
        return "No load can be moved: that needs hourly readings and appliances that can wait."
    names = [load.name for load in loads]
    limits = [_LIMITS[kind] for kind in _LIMITS if kind in map(circuit_kind, names)]
    rule = "These move to the cheapest hours of each day, at no more than their own power"
    return " ".join([f"{rule}: {wording.listing(names)}.", *limits])


class Shifter:
    """Some loads on a table of days and clock hours. Build it once to try many tariffs."""

    def __init__(self, flows: Flows, loads: list[FlexibleLoad], zone: ZoneInfo) -> None:
        self._flows = flows
        wall_s = wall_seconds(flows.start_s, zone)
        hour_starts_s = flows.start_s - wall_s % 3600
        self._firsts = np.flatnonzero(np.diff(hour_starts_s, prepend=hour_starts_s[0] - 1))
        self._counts = np.diff(self._firsts, append=len(wall_s))
        self._start_s = flows.start_s[self._firsts]
        self._end_s = flows.end_s[self._firsts + self._counts - 1]
        wall_hour = wall_s[self._firsts] // 3600
        _, day_firsts, day = np.unique(
            (wall_hour - _DAY_STARTS_HOUR) // 24, return_index=True, return_inverse=True
        )
        place = np.arange(len(day)) - day_firsts[day]
        self._shape = len(day_firsts), int(place.max()) + 1
        self._cells: Indices = day * self._shape[1] + place

        lengths_h = (flows.end_s - flows.start_s) / 3600
        self._hours = self._table(lengths_h * (lengths_h <= 1))
        self._part_of_hour = lengths_h / np.repeat(
            np.add.reduceat(lengths_h, self._firsts), self._counts
        )
        self._loads = [(load, self._table(load.kwh)) for load in loads]
        self._movable_kwh = sum((load.kwh for load in loads), np.zeros(len(wall_s)))
        surplus_kwh = self._table(
            flows.changed(-self._movable_kwh).export_kwh * (flows.export_kwh > 0)
        )
        self._solar_share = (surplus_kwh / _TYPICAL_LOAD_KW).clip(0, 1)
        self._day_of_interval = np.repeat(day, self._counts)
        self._open_hours = {
            (start, end): self._hours
            * self._laid_out((wall_hour - start) % 24 < ((end - start) % 24 or 24))
            for start, end in {load.hours for load in loads}
        }

    def move(self, biller: Biller, total_before: float | None = None) -> Moved:
        """Re-billed by the engine. A day that would gain nothing is left as it was."""
        flows = self._flows
        unmoved = Moved(flows, 0.0, biller.total(flows) if total_before is None else total_before)
        prices = interval_prices(biller, self._start_s, self._end_s)
        buying, selling = (
            self._laid_out(np.nan_to_num(p)) for p in (prices.marginal, prices.export)
        )
        if not any(meter.timeline.rates.varies_by_hour for meter in biller.meters):
            # Slipping past midnight into another cycle's tier or season is no real saving.
            buying, selling = buying[:, :1], selling[:, :1]
        price = (buying + self._solar_share * (selling - buying)).round(9)
        cheapest_first = np.argsort(price, axis=1, kind="stable")
        cheapest_first += self._shape[1] * np.arange(self._shape[0])[:, None]
        hours_before = {}
        for window, open_hours in self._open_hours.items():
            before = np.empty(price.size)
            before[cheapest_first] = open_hours.ravel()[cheapest_first].cumsum(axis=1)
            hours_before[window] = before.reshape(self._shape) - open_hours
        old, new = np.zeros(self._shape), np.zeros(self._shape)
        for load, table in self._loads:
            open_hours, day_kwh = self._open_hours[load.hours], table.sum(axis=1)
            needed_h = day_kwh[:, None] / load.most_kw
            placed = load.most_kw * np.minimum(
                np.maximum(needed_h - hours_before[load.hours], 0), open_hours
            )
            fits = placed.sum(axis=1) > day_kwh - 1e-9
            placed[~fits] = table[~fits]
            old += table
            new += placed
        gains = np.einsum("dh,dh->d", old - new, price) > _LEAST_GAIN
        if not gains.any():
            return unmoved
        added = np.repeat(new.ravel()[self._cells], self._counts) * self._part_of_hour
        moved = flows.changed((added - self._movable_kwh) * gains[self._day_of_interval])
        total = biller.total(moved)
        moved_kwh = float(np.maximum(old - new, 0)[gains].sum())
        return Moved(moved, moved_kwh, total) if total < unmoved.total else unmoved

    def _table(self, by_interval: Floats) -> Floats:
        return self._laid_out(np.add.reduceat(by_interval, self._firsts))

    def _laid_out(self, by_hour: Floats | Mask) -> Floats:
        table = np.zeros(self._shape[0] * self._shape[1])
        table[self._cells] = by_hour
        return table.reshape(self._shape)
