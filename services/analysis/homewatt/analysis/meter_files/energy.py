"""One column's figures as energy over intervals, with an account of all that is not."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from homewatt.analysis.meter_files import counters, limits
from homewatt.analysis.meter_files.columns import Column
from homewatt.analysis.meter_files.findings import Book, Doubt
from homewatt.analysis.meter_files.layout import KWH_EACH, MONEY, POWER_UNITS, Use
from homewatt.analysis.meter_files.options import ambiguous, quoted
from homewatt.analysis.readings.channels import merge, overlaps, select
from homewatt.analysis.readings.series import Mask, Series
from homewatt.shared.domain.file_refusals import unreadable
from homewatt.shared.domain.wording import count

_LONGEST_HOLD_S = 3600  # of a power sample, before the silence counts as a gap
_MORE_THAN_A_SUPPLY_KW = 100
_MARKS_OF_NO_READING = (99, 99.9, 99.99, 999, 999.9, 999.99, 999.999, 9999, 65_535, 99_999)


@dataclass
class Energy:
    series: Series
    book: Book
    figures_per_kwh: float
    repairs: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def put_aside(self, reason: str, kwh: float) -> None:
        self.book.put_aside(reason, kwh * self.figures_per_kwh)

    def warn(self, kind: str, text: str) -> None:
        self.doubts.append(Doubt(kind, text, needs=()))


_Key = tuple[str, bool, float, bool, bool]
_WORKED_OUT = WeakKeyDictionary[Column, dict[_Key, Energy]]()


def energy_of(column: Column, use: Use, *, keep: bool = True) -> Energy:
    """With no unit, as if in kWh. Never change the result: it is kept for the next caller."""
    is_net = bool({use.role, column.meaning.role} & {"grid", "net", "net-export", "battery"})
    is_counter = use.form == "counter" and use.unit not in POWER_UNITS
    scale = 1.0 if use.scale is None else use.scale
    key = use.unit or "kWh", is_counter, scale, is_net and is_counter, use.role in MONEY
    known = _WORKED_OUT.setdefault(column, {}) if keep else {}
    return known.get(key) or known.setdefault(key, _energy(column, *key))


def _energy(
    column: Column, unit: str, is_counter: bool, scale: float, is_net: bool, is_money: bool
) -> Energy:
    kwh_each = KWH_EACH[unit] * scale
    energy = _counted(column, kwh_each, is_net) if is_counter else _summed(column, unit, kwh_each)
    series = energy.series
    if not len(series.kwh):
        return energy
    if series.start_s[0] < limits.FIRST_S - 86_400 or series.end_s.max() > limits.LAST_S + 86_400:
        raise unreadable(f"It has readings outside {limits.FIRST_YEAR} to {limits.LAST_YEAR}.")
    if (series.start_s[1:] < series.end_s[:-1]).any():
        _drop_overlaps(energy, column)
    length_s = energy.series.end_s - energy.series.start_s
    is_irregular = column.times.length_s is None and np.median(length_s) < 12 * 3600
    is_off_the_clock = np.median(length_s) < 3600 and 3600 % np.median(length_s) > 0
    if is_irregular or is_off_the_clock or length_s.max() < 60:
        energy.series = counters.evened(energy.series)
        energy.repairs.append(
            "Its rows come at irregular times, so the energy between two rows was spread evenly. "
            "If they have one length, set `interval_minutes`."
        )
    if not is_money:
        _drop_impossible(energy, column)
    return energy


def _counted(column: Column, kwh_each: float, is_net: bool) -> Energy:
    at_s, values = column.times.at_s[~column.times.skipped], column.values[~column.times.skipped]
    book = Book(column.name, float(values[-1] - values[0]) if len(values) else 0)
    found = counters.Differences(Series(at_s[:-1], at_s[1:], np.diff(values)), [], [], 0)
    if len(values) and not counters.runs_both_ways(at_s, values, is_net, abs(kwh_each)):
        found = counters.differences(at_s, values)
    book.put_aside("the counter's jumps at resets", found.jumps)
    series = replace(found.series, kwh=found.series.kwh * kwh_each)
    energy = Energy(series, book, 1 / (kwh_each or 1))
    for times_s, what, how in (
        (found.dropouts, "dropout", "the readings on either side give the energy"),
        (found.resets, "reset", "the energy across it is unknown, and left as a gap"),
    ):
        if times_s:
            energy.repairs.append(
                f"The counter {quoted(column.name)} had {count(len(times_s), what)}, first at "
                f"{column.when(times_s[0])}; {how}."
            )
    if len(found.resets) > max(2, 0.05 * len(values)):
        energy.warn("resets", f"{quoted(column.name)} falls too often to be a running total.")
    return energy


def _summed(column: Column, unit: str, kwh_each: float) -> Energy:
    times, length_s = column.times, column.times.length_s
    if length_s is None:
        if len(times.at_s) < 2:
            raise ambiguous(
                "One row does not show how long an interval is. Set `interval_minutes`.",
                "interval_minutes",
            )
        steps_s = np.diff(times.at_s)
        usual_s = int(np.median(steps_s))
        steps_s = np.insert(steps_s, 0, usual_s) if times.marks_end else np.append(steps_s, usual_s)
        length_s = np.where(steps_s > max(_LONGEST_HOLD_S, 3 * usual_s), usual_s, steps_s)
    kwh = column.values * kwh_each * (length_s / 3600 if unit in POWER_UNITS else 1)
    start_s, end_s = times.bounds(length_s)
    order = np.argsort(start_s, kind="stable")
    book = replace(column.book, column=column.name, set_aside=dict(column.book.set_aside))
    figures_per_kwh = 1 / (kwh_each or 1)
    if unit in POWER_UNITS and kwh.sum():
        figures_per_kwh = float(column.values.sum() / kwh.sum())
    return Energy(Series(start_s[order], end_s[order], kwh[order]), book, figures_per_kwh)


def _drop_overlaps(energy: Energy, column: Column) -> None:
    """A total among finer rows gives way to them. Any other interval ends at the next."""
    series, kept = energy.series, None
    size = np.log2(series.end_s - series.start_s).round()
    for one in np.unique(size):
        layer = select(series, size == one)
        layer = replace(layer, end_s=np.minimum(layer.end_s, [*layer.start_s[1:], layer.end_s[-1]]))
        energy.put_aside("another row starts then", layer.kwh[layer.end_s == layer.start_s].sum())
        layer = select(layer, layer.end_s > layer.start_s)
        if kept is None:
            kept = layer
            continue
        merged = merge([{"": layer}, {"": kept}])[""]
        lost_kwh = kept.kwh.sum() + layer.kwh.sum() - merged.kwh.sum()
        energy.put_aside("a total of other rows", lost_kwh)
        if not np.isclose(lost_kwh, kept.kwh[overlaps(kept, layer)].sum(), rtol=0.02):
            energy.warn("totals", f"The totals in {quoted(column.name)} do not match its rows.")
        kept = merged
    energy.series = kept or series


def _drop_impossible(energy: Energy, column: Column) -> None:
    """A logger's glitch, a replaced meter's jump, or a figure such as -999 that marks a gap."""
    series = energy.series
    kw = np.abs(series.kwh) * 3600 / (series.end_s - series.start_s)
    if kw.max() < 1e-9 or len(kw) < 6:
        return
    is_wild: Mask = kw > 10 * np.quantile(kw[kw > 0], 0.8, method="lower")
    figures = (series.kwh * energy.figures_per_kwh).round(3)
    is_mark = np.isin(np.abs(figures), _MARKS_OF_NO_READING) & (kw > 0.3 * _MORE_THAN_A_SUPPLY_KW)
    bad = is_wild & ((kw > _MORE_THAN_A_SUPPLY_KW) | is_mark)
    below = figures[figures < 0]
    if 0 < len(below) < 0.2 * len(kw) and len(set(below)) == 1 and below[0] in (-1, -99, -999):
        bad |= figures < 0
    if bad.any():
        energy.put_aside("no possible reading", series.kwh[bad].sum())
        energy.series = select(series, ~bad)
        energy.warn(
            "impossible",
            f"{count(int(bad.sum()), 'reading')} of {quoted(column.name)} cannot be a home's and "
            f"became gaps, first {figures[bad][0]:,g} at {column.when(series.start_s[bad][0])}.",
        )
