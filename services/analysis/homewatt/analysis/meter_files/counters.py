"""Running totals: telling them from amounts, and turning them into amounts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.readings.channels import shared_out
from homewatt.analysis.readings.series import Floats, Seconds, Series

Verdict = Literal["counter", "amounts", "unsure", "either"]
"""`unsure` needs a person; `either` moves too little to tell, and follows its neighbours."""

_HEAVY_KW, _HIGH_KW, _IMPLAUSIBLE_KW = 4, 10, 100  # as the mean draw of a home
_LOOK_AHEAD = 3000
_JITTER_ROWS = 12
_QUARTER_HOUR_S, _HOUR_S = 900, 3600


@dataclass
class Differences:
    series: Series
    dropouts: list[int]
    resets: list[int]
    """When each began."""
    jumps: float
    """What the counter moved by that was not use."""


def judge(at_s: Seconds, values: Floats, labelled: bool, kwh_each: float | None) -> Verdict:
    """`kwh_each` is the size of the column's unit, if it is known."""
    steps = np.diff(values)
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    if not len(steps):
        return "amounts"
    hours = max(float(np.median(np.diff(at_s))), _QUARTER_HOUR_S) / _HOUR_S
    if falls > 0.35 * rises:  # a net counter also runs backwards
        level = float(np.median(np.abs(values)))
        is_smooth = level > 200 * np.abs(steps).max()
        if is_smooth and kwh_each and level * kwh_each / hours > _IMPLAUSIBLE_KW:
            return "counter"
    if (values < 0).mean() > 0.01:
        return "amounts"
    if labelled and falls <= 0.5 * rises:
        return "counter"
    if rises >= 48 and falls <= 0.01 * rises:
        return "counter"
    rise = float(np.median(steps[steps > 0])) if rises else 0
    level = float(values.max())
    level_kw = level * (kwh_each or 1) / hours
    if rise and level > 30 * rise and falls <= 0.35 * rises:
        if level_kw > _IMPLAUSIBLE_KW and (kwh_each or rises >= 12):
            return "counter"
        if level_kw > _HIGH_KW and rises >= 2:
            return "unsure"
    is_heavy = level_kw > _HEAVY_KW and kwh_each is not None
    is_read_by_hand = np.ptp(np.diff(at_s)) >= DAY_S and hours < 20 * 24  # bills vary in length too
    rises_to_ask = 12 if hours <= 12 else 2 if is_heavy or is_read_by_hand else 5
    if (falls == 0 and rises >= rises_to_ask) or _starts_again_regularly(at_s, values):
        return "unsure"
    return "either" if falls == 0 else "amounts"


def _starts_again_regularly(at_s: Seconds, values: Floats) -> bool:
    """As "energy today" does: it climbs for hours, and falls only to about nothing."""
    steps = np.diff(values)
    falls = np.flatnonzero(steps < 0)
    if not len(falls) or (steps > 0).sum() < max(12, 6 * len(falls)):
        return False
    to_nothing = values[falls + 1] <= 0.15 * values[falls]
    if len(falls) == 1:  # a meter that was replaced had counted for far longer than the file
        return bool(to_nothing[0] and values[falls[0]] < 2 * steps[: falls[0]].sum())
    return bool(to_nothing.mean() > 0.9 and np.median(np.diff(at_s[falls])) > 0.9 * DAY_S)


def runs_both_ways(at_s: Seconds, values: Floats, is_net: bool, kwh_each: float) -> bool:
    """Whether its falls are energy going the other way, and not resets or dropouts."""
    steps = np.diff(values)
    falls = steps < 0
    if not falls.any() or not values[1:][falls].all():
        return False
    fall_kw = -steps[falls] * kwh_each * _HOUR_S / np.diff(at_s)[falls].clip(min=_QUARTER_HOUR_S)
    is_often = falls.sum() >= max(6, 0.35 * (steps > 0).sum())
    is_gentle = fall_kw.max() < 3 * _HIGH_KW and not _starts_again_regularly(at_s, values)
    return bool((is_net or is_often) and is_gentle)


def differences(at_s: Seconds, values: Floats) -> Differences:
    """A dip that recovers is a dropout, and is bridged. A fall that stays is a reset, and what was
    used across it is unknown, unless the counter starts from nothing by design."""
    by_design = _starts_again_regularly(at_s, values)
    keep, dropouts, resume = np.ones(len(values), dtype=bool), [], 0
    for fall in np.flatnonzero(np.diff(values) < 0) + 1:
        if fall > resume and not by_design and (bad := _bad_rows(values, int(fall))):
            keep[bad], resume = False, bad.stop
            dropouts.append(int(at_s[bad.start]))
    moved, at_s, values = values[-1] - values[0], at_s[keep], values[keep]
    if len(values) > 3 and values[0] == 0 and 0 < np.diff(values[1:]).max() < values[1] / 1000:
        dropouts.insert(0, int(at_s[0]))  # it had not yet been read
        at_s, values = at_s[1:], values[1:]
    amounts = np.diff(values)
    jumps = moved - (values[-1] - values[0]) + amounts[amounts < 0].sum()
    if by_design:
        jumps -= values[1:][amounts < 0].sum()
        amounts = np.where(amounts < 0, values[1:], amounts)
    known = amounts >= 0
    series = Series(at_s[:-1][known], at_s[1:][known], amounts[known])
    return Differences(series, dropouts, at_s[1:][~known].tolist(), float(jumps))


def _bad_rows(values: Floats, fall: int) -> slice | None:
    high, drop = values[fall - 1], values[fall - 1] - values[fall]
    ahead = values[fall : fall + _LOOK_AHEAD]
    back = np.flatnonzero(ahead >= high)
    if len(back) and ahead[back[0]] - ahead[back[0] - 1] >= 0.5 * drop:
        return slice(fall, fall + int(back[0]))
    before = values[max(0, fall - _JITTER_ROWS) : fall]
    above = int((before > values[fall]).sum())
    if above < len(before) and before[-above] - before[-above - 1] >= 0.5 * drop:
        return slice(fall - above, fall)  # the rows before were a spike
    if len(back) and back[0] <= _JITTER_ROWS and drop < 0.1 * high:
        return slice(fall, fall + int(back[0]))
    return None


def evened(series: Series) -> Series:
    """Irregular intervals shared out over quarter hours or hours. A long one is kept whole."""
    lengths_s = series.end_s - series.start_s
    step_s = _HOUR_S if np.median(lengths_s) > 2 * _QUARTER_HOUR_S else _QUARTER_HOUR_S
    breaks = np.flatnonzero(series.start_s[1:] != series.end_s[:-1])
    ends_s = [series.start_s[[0]], series.end_s[breaks], series.start_s[breaks + 1]]
    floors_s = np.append(series.start_s, series.end_s[-1]) // step_s * step_s
    edges_s = np.unique(np.concatenate([floors_s, floors_s + step_s, *ends_s, series.end_s[[-1]]]))
    return shared_out([series], edges_s)
