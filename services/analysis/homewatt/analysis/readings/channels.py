"""Measured channels by name: merging them, and deriving those that follow exactly."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.readings.series import Floats, Readings, Seconds, Series

Channels = dict[str, Series]
"""Keyed by a flow's name, or by CIRCUIT and a circuit's name."""

FLOW_FIELDS = {
    "import": "imported",
    "export": "exported",
    "solar": "solar",
    "consumption": "consumption",
}
CIRCUIT = "circuit:"
# What enters the home equals what leaves it: each flow as a signed sum of the other three.
BALANCES = {
    "consumption": {"import": 1, "solar": 1, "export": -1},
    "import": {"consumption": 1, "export": 1, "solar": -1},
    "export": {"import": 1, "solar": 1, "consumption": -1},
}
_EXPORT_NOISE_SHARE = 1e-4  # meters in homes with no generation still log a few watt-hours a year
_ROUNDING_KWH = 0.05
_COARSER_FROM_RATIO = 1.5  # so that a 25-hour day is not coarser than a 23-hour one


def channels_of(readings: Readings) -> Channels:
    """What was measured. Derived channels are left out, to be derived again."""
    flows = {
        flow: readings.measured_parts.get(field)
        if field in readings.derived
        else getattr(readings, field)
        for flow, field in FLOW_FIELDS.items()
    }
    named = flows | {CIRCUIT + name: series for name, series in readings.circuits.items()}
    return {name: series for name, series in named.items() if series and len(series.kwh)}


def flows_of(channels: Channels) -> Channels:
    """Without the circuits."""
    return {name: series for name, series in channels.items() if name in FLOW_FIELDS}


def readings_of(
    channels: Channels,
    has_battery: bool = False,
    thresholds_kw: dict[str, float] | None = None,
    extras: Channels | None = None,
) -> Readings:
    derived = {} if has_battery else _derive(channels)
    shared = share_times(channels | derived)
    return Readings(
        imported=shared.get("import"),
        exported=shared.get("export"),
        solar=shared.get("solar"),
        consumption=shared.get("consumption"),
        circuits={n.removeprefix(CIRCUIT): s for n, s in shared.items() if n.startswith(CIRCUIT)},
        derived=frozenset(FLOW_FIELDS[flow] for flow in derived),
        measured_parts={FLOW_FIELDS[flow]: channels[flow] for flow in derived if flow in channels},
        has_battery=has_battery,
        thresholds_kw=thresholds_kw or {},
        extras=extras or {},
    )


def _derive(measured: Channels) -> Channels:
    total_kwh = {flow: abs(measured[flow].kwh).sum() for flow in FLOW_FIELDS if flow in measured}
    noise_kwh = _EXPORT_NOISE_SHARE * total_kwh.get("import", 0)
    if total_kwh.get("solar", 0) > 0 or total_kwh.get("export", 0) > noise_kwh:
        sums = {
            flow: signed_sum([(sign, measured[term]) for term, sign in terms.items()])
            for flow, terms in BALANCES.items()
            if terms.keys() <= measured.keys() and not _is_measured_alike(measured, flow, terms)
        }
    else:  # with no sign of generation, all that is used is bought
        equals = {"consumption": "import", "import": "consumption"}
        sums = {flow: measured[equal] for flow, equal in equals.items() if equal in measured}
    derived = {}
    for flow, series in sums.items():
        known = measured.get(flow)
        if known is None:
            if len(series.kwh):
                derived[flow] = series
        elif (missing := ~overlaps(series, known)).any():
            derived[flow] = _union([known, select(series, missing)])
    return derived


def _is_measured_alike(measured: Channels, flow: str, others: Iterable[str]) -> bool:
    """Whether the flow has a reading for just the intervals that the others have."""
    return flow in measured and all(same_times(measured[flow], measured[o]) for o in others)


def signed_sum(terms: Sequence[tuple[int, Series]]) -> Series:
    """Over the intervals of the coarsest term that every other term tiles exactly."""
    grid = max((s for _, s in terms), key=lambda s: float(np.median(s.end_s - s.start_s)))
    total_kwh, complete = np.zeros(len(grid.kwh)), np.ones(len(grid.kwh), dtype=bool)
    for sign, series in terms:
        if same_times(series, grid):
            total_kwh += sign * series.kwh
            continue
        first = np.searchsorted(series.start_s, grid.start_s)
        stop = np.maximum(first, np.searchsorted(series.end_s, grid.end_s, side="right"))
        covered_s, energy_kwh = (
            _running_sum(series.end_s - series.start_s),
            _running_sum(series.kwh),
        )
        complete &= covered_s[stop] - covered_s[first] == grid.end_s - grid.start_s
        total_kwh += sign * (energy_kwh[stop] - energy_kwh[first])
    return select(Series(grid.start_s, grid.end_s, total_kwh), complete)


def add(parts: list[Series]) -> Series:
    """Wherever any part has a reading: a tariff's register is blank outside its own hours."""
    first = parts[0]
    if all(same_times(first, part) for part in parts):
        return Series(first.start_s, first.end_s, np.sum([part.kwh for part in parts], axis=0))
    edges_s = np.unique(np.concatenate([a for part in parts for a in (part.start_s, part.end_s)]))
    return shared_out(parts, edges_s)


def shared_out(parts: list[Series], edges_s: Seconds) -> Series:
    """Their sum between these edges, each interval's energy taken as even within it."""
    total_kwh, covered_s = np.zeros(len(edges_s) - 1), np.zeros(len(edges_s) - 1)
    for part in parts:
        total_kwh += np.diff(accrued(part, part.kwh, edges_s))
        covered_s += np.diff(accrued(part, part.end_s - part.start_s, edges_s))
    known = covered_s > 0.5  # whole seconds, but for rounding
    return Series(edges_s[:-1][known], edges_s[1:][known], total_kwh[known])


def accrued(series: Series, amounts: Floats | Seconds, at_s: Seconds) -> Floats:
    """The running sum of the intervals' `amounts` at these times, each accruing evenly."""
    knots_s = np.column_stack([series.start_s, series.end_s]).ravel()
    return np.interp(at_s, knots_s, np.repeat(_running_sum(amounts), 2)[1:-1])


def disagreement(one: Series, other: Series) -> float:
    """How far two differ where both have readings, as a share of their mean; 0 if nowhere."""
    if one.start_s[0] >= other.end_s[-1] or other.start_s[0] >= one.end_s[-1]:
        return 0
    apart_kwh, both_kwh = (
        np.abs(signed_sum([(1, one), (sign, other)]).kwh).sum() for sign in (-1, 1)
    )
    return float(2 * apart_kwh / max(both_kwh, apart_kwh)) if apart_kwh > _ROUNDING_KWH else 0


def merge(layers: Iterable[Channels]) -> Channels:
    """Oldest first. Where readings overlap the finer stands, and of two alike the newer."""
    pieces: dict[str, list[Series]] = {}
    for layer in layers:
        for name, series in layer.items():
            if len(series.kwh):
                pieces.setdefault(name, []).append(series)
    merged: Channels = {}
    joined: dict[tuple[tuple[int, int], ...], Series] = {}  # so that shared times are joined once
    for name, own in pieces.items():
        times = tuple((id(piece.start_s), id(piece.end_s)) for piece in own)
        if len(own) > 1 and (twin := joined.get(times)):
            merged[name] = Series(twin.start_s, twin.end_s, np.concatenate([p.kwh for p in own]))
        elif all(one.end_s[-1] <= after.start_s[0] for one, after in pairwise(own)):
            merged[name] = joined[times] = _joined(own)
        else:
            merged[name] = _merge_series(own)
    return merged


def _merge_series(pieces: list[Series]) -> Series:
    run = [pieces[0]]
    for piece in pieces[1:]:
        if piece.start_s[0] >= run[-1].end_s[-1]:
            run.append(piece)
        else:
            run = [_overlay(_joined(run), piece)]
    return _joined(run)


def _overlay(old: Series, new: Series) -> Series:
    """New readings replace the old that they overlap, unless the old are finer."""
    beneath = np.minimum(np.searchsorted(old.end_s, new.start_s, side="right"), len(old.kwh) - 1)
    old_length_s = (old.end_s - old.start_s)[beneath]
    coarser = overlaps(new, old) & (new.end_s - new.start_s > _COARSER_FROM_RATIO * old_length_s)
    winners = select(new, ~coarser)
    replaced = overlaps(old, winners)
    merged = _union([select(old, ~replaced), winners])
    for losers in (select(new, coarser), select(old, replaced)):
        merged = _union([merged, _remainders(losers, merged)])
    return merged


def _remainders(losers: Series, kept: Series) -> Series:
    """A coarse reading that finer ones fill but for one stretch says exactly what was used then."""
    first = np.searchsorted(kept.end_s, losers.start_s, side="right")
    stop = np.searchsorted(kept.start_s, losers.end_s)
    covered_s = _running_sum(kept.end_s - kept.start_s)
    unfilled = covered_s[stop] - covered_s[first] < losers.end_s - losers.start_s
    starts, ends, rests_kwh = [], [], []
    for index in np.flatnonzero(unfilled):
        inside = slice(first[index], stop[index])
        hole_start = np.append(losers.start_s[index], kept.end_s[inside])
        hole_end = np.append(kept.start_s[inside], losers.end_s[index])
        holes = np.flatnonzero(hole_end != hole_start)
        rest_kwh = losers.kwh[index] - kept.kwh[inside].sum()
        if len(holes) == 1 and rest_kwh >= 0:
            starts.append(hole_start[holes[0]])
            ends.append(hole_end[holes[0]])
            rests_kwh.append(rest_kwh)
    return Series(np.array(starts, np.int64), np.array(ends, np.int64), np.array(rests_kwh, float))


def overlaps(series: Series, other: Series) -> NDArray[np.bool_]:
    """For each interval of `series`, whether it shares any time with `other`."""
    ended_before = np.searchsorted(other.end_s, series.start_s, side="right")
    return np.searchsorted(other.start_s, series.end_s) > ended_before


def select(series: Series, keep: NDArray[np.bool_]) -> Series:
    if keep.all():
        return series
    return Series(series.start_s[keep], series.end_s[keep], series.kwh[keep])


def same_times(one: Series, other: Series) -> bool:
    if one.start_s is other.start_s and one.end_s is other.end_s:
        return True
    return np.array_equal(one.start_s, other.start_s) and np.array_equal(one.end_s, other.end_s)


def share_times(channels: Channels) -> Channels:
    """The same channels, those on equal intervals holding the same two time arrays."""
    grids: list[Series] = []
    shared = {}
    for name, series in channels.items():
        grid = next((grid for grid in grids if same_times(grid, series)), None)
        if grid is None:
            grids.append(grid := series)
        shared[name] = Series(grid.start_s, grid.end_s, series.kwh)
    return shared


def _joined(pieces: list[Series]) -> Series:
    if len(pieces) == 1:
        return pieces[0]
    return Series(
        np.concatenate([piece.start_s for piece in pieces]),
        np.concatenate([piece.end_s for piece in pieces]),
        np.concatenate([piece.kwh for piece in pieces]),
    )


def _union(disjoint: list[Series]) -> Series:
    joined = _joined(disjoint)
    order = np.argsort(joined.start_s, kind="stable")
    return Series(joined.start_s[order], joined.end_s[order], joined.kwh[order])


def _running_sum(values: NDArray[np.int64] | NDArray[np.float64]) -> NDArray[np.float64]:
    return np.concatenate([[0.0], np.cumsum(values)])
