"""Charging a car: long blocks of one power, about once a day at most, in any weather."""

from dataclasses import dataclass

import numpy as np

from homewatt.analysis.end_uses.day_table import (
    DayTable,
    Estimate,
    around,
    correlation,
    mean,
    quantile,
)
from homewatt.analysis.readings.series import Floats, Indices, Mask

_POWERS_KW = np.geomspace(1.2, 23, 50)
_WALL_SOCKET_KW = 2.9  # below this, heaters and pumps draw the same
_ONLY_A_CAR_KW = 6.0  # above it, little else in a home runs steadily for hours
_LEAST_SESSION_KWH, _LEAST_SESSION_H = 5.0, 1.25
_FEWEST_SESSIONS, _FEWEST_A_DAY = 5, 0.06
_LEAST_KWH_A_DAY = 1.0
_MOST_CHARGERS = 3
_LEAST_LOG_ODDS = 2.5
_TIMER_HABIT = 4.5  # times likelier than chance, at its commonest start
_SAG = 0.92  # of its usual power, the least that a charger draws while it runs


@dataclass(frozen=True, eq=False)
class _Trace:
    """The table of days in one row. A step is taken across a reading, which may hold the edge."""

    days: DayTable
    kw: Floats
    step_kw: Floats

    @classmethod
    def of(cls, days: DayTable) -> "_Trace":
        kw = np.nan_to_num(days.above_floor_kw).ravel()
        return cls(days, kw, np.roll(kw, -1) - np.roll(kw, 1))

    def runs(self, power_kw: float) -> tuple[Indices, Indices]:
        """The readings just before and just after each stretch that has room for this power."""
        has_room = self.kw >= _SAG * power_kw
        has_room[[0, -1]] = False
        edges = np.flatnonzero(np.diff(has_room))
        return edges[::2], edges[1::2] + 1

    def fewest_readings(self, power_kw: float) -> int:
        hours = max(_LEAST_SESSION_KWH / power_kw, _LEAST_SESSION_H * min(1, 8 / power_kw))
        return max(1, round(hours / self.days.step_h - 0.5))


@dataclass(frozen=True, eq=False)
class _Blocks:
    """Stretches that rose and fell by one power; `short` counts those too brief for a charge."""

    power_kw: float
    starts: Indices
    readings: Indices
    short: int


def find_car(days: DayTable, has: bool | None) -> Estimate | None:
    """A second car, or a charger that is turned up, shows as another power."""
    kw, powers_kw = np.zeros(days.kw.shape), list[float]()
    for _ in range(_MOST_CHARGERS):
        trace = _Trace.of(days.less(kw))
        powers = _POWERS_KW[(0.75 * _ONLY_A_CAR_KW if powers_kw else 0) < _POWERS_KW]
        tried = [_blocks(trace, power_kw) for power_kw in powers]
        cars = [b for b in _peaks(tried) if _is_car(days, b, expected=bool(has or powers_kw))]
        if not has:
            cars = [b for b in cars if not _never_skips(trace.days, b)]
        if powers_kw:
            cars = [b for b in cars if b.short < len(b.starts) and _is_at_same_hours(kw, b)]
        if not cars:
            break
        best = max(cars, key=lambda blocks: blocks.power_kw * blocks.readings.sum())
        charging_kw = _charging_kw(trace, best).reshape(kw.shape)
        by_day = charging_kw[:, days.between(9, 21)].sum() > charging_kw.sum() / 2
        if by_day and best.power_kw < _ONLY_A_CAR_KW and _is_seasonal(days, charging_kw):
            break
        kw += charging_kw
        powers_kw.append(best.power_kw)
    if not kw.sum() > (0 if has else _LEAST_KWH_A_DAY * days.measured.sum() / days.step_h):
        return None
    basis = f"Blocks of about {powers_kw[0]:.1f} kW run for hours, as when a car charges."
    is_clear = powers_kw[0] >= _ONLY_A_CAR_KW
    return Estimate(kw, 0.9 if is_clear else 0.75, 1.2 if is_clear else 1.4, basis)


def unnamed_nightly_kw(days: DayTable) -> Floats:
    """A load as strong as a charger and too regular for one, such as a shared tank.

    One that grows with the cold is left in place, to be found as heating.
    """
    trace = _Trace.of(days)
    for blocks in _peaks([_blocks(trace, kw) for kw in _POWERS_KW if kw > _ONLY_A_CAR_KW]):
        is_its_own = len(blocks.starts) > max(0.3 * days.measured.sum(), 2 * blocks.short)
        if is_its_own and _is_car(days, blocks, expected=False) and _never_skips(days, blocks):
            # It may step down as it finishes, so all that is strong in its hours goes with it.
            kw = trace.kw.reshape(days.kw.shape)
            its_hours = (kw > 0.6 * blocks.power_kw).mean(axis=0) > 0.05
            extra_kw = np.maximum(kw - np.nan_to_num(mean(kw[:, ~its_hours]))[:, None], 0)
            return np.where(its_hours & (kw > 0.3 * blocks.power_kw), extra_kw, 0)
    return np.zeros(days.kw.shape)


def _blocks(trace: _Trace, power_kw: float) -> _Blocks:
    before, after = trace.runs(power_kw)
    rise_kw, fall_kw = trace.step_kw[before], -trace.step_kw[after]
    slack_kw = 0.06 * power_kw + 0.15
    rose, fell = abs(rise_kw - power_kw) < slack_kw, abs(fall_kw - power_kw) < slack_kw
    is_sharp = np.minimum(rise_kw, fall_kw) > 0.6 * power_kw
    matched = (rose | fell) & is_sharp
    readings = after - before - 1
    is_long = readings >= trace.fewest_readings(power_kw)
    kept = matched & is_long
    edges_kw = np.append(rise_kw[kept & rose], fall_kw[kept & fell])
    usual_kw = float(np.median(edges_kw)) if kept.any() else power_kw
    return _Blocks(usual_kw, before[kept] + 1, readings[kept], int((matched & ~is_long).sum()))


def _peaks(tried: list[_Blocks]) -> list[_Blocks]:
    """Those with more or clearer blocks than the powers near them, which are the same blurred."""
    counts = np.array([len(blocks.starts) for blocks in tried], dtype=float)
    clear = counts**2 / (1 + counts + [blocks.short for blocks in tried])
    most, clearest = (score == quantile(around(score, 9), 1) for score in (counts, clear))
    return [tried[at] for at in np.flatnonzero((most | clearest) & (counts >= _FEWEST_SESSIONS))]


def _is_car(days: DayTable, blocks: _Blocks, expected: bool) -> bool:
    day, column = np.divmod(blocks.starts, len(days.hour))
    count, hours = len(day), blocks.readings * days.step_h
    if count < _FEWEST_A_DAY * days.measured[day[0] : day[-1] + 1].sum():
        return False
    daily_h = np.where(days.measured, np.bincount(day, hours, len(days.kw)), np.nan)
    weather = max(_follows(daily_h, days.temperature_c), 0.8 * _follows(daily_h, days.summer))
    noons = (blocks.starts + len(days.hour) // 2) // len(days.hour)
    a_day = count / max(len(np.unique(day)), len(np.unique(noons)))
    by_night = float(days.between(19, 6)[(column + blocks.readings // 2) % len(days.hour)].mean())
    usual_kwh = blocks.power_kw * float(np.mean(hours))
    if a_day > 1.35 or weather > 0.45:
        return False
    if expected:
        return usual_kwh >= 6 and blocks.short < (8 if usual_kwh >= 11 else 4) * count
    if blocks.power_kw >= _ONLY_A_CAR_KW:
        return usual_kwh >= 8 and blocks.short < 2 * count
    is_habit = count >= 2 * _FEWEST_SESSIONS and _is_all_year(days, daily_h)
    if blocks.power_kw >= _WALL_SOCKET_KW:
        if days.has_weather and weather < 0.2 and usual_kwh >= 12.5:  # beside a cycling heat pump
            return is_habit and blocks.short < 8 * count
        if by_night > 0.8 or usual_kwh >= 11:
            return is_habit and usual_kwh >= 6 and blocks.short < 3 * count
        return is_habit and usual_kwh >= 9 and blocks.short < 1.2 * count
    in_mild_weather = (daily_h[days.summer > 0] > 0).sum() >= _FEWEST_SESSIONS
    is_often = count > 0.15 * days.measured.sum()
    return is_habit and in_mild_weather and is_often and by_night > 0.8 and usual_kwh >= 8


def _never_skips(days: DayTable, blocks: _Blocks) -> bool:
    """But for holidays, a tank or a machine on a timer runs each night much as the night before."""
    share = np.minimum(np.nan_to_num(days.above_floor_kw).ravel() / blocks.power_kw, 1)
    noon_to_noon = np.roll(share * (share > 0.6), -len(days.hour) // 2).reshape(days.kw.shape)
    readings = noon_to_noon.sum(axis=1)[days.measured]
    before, after = readings[:-1][readings[:-1] > 0], readings[1:][readings[:-1] > 0]
    is_nightly = (after > 0).sum() > 0.88 * len(after)
    return bool(is_nightly and np.median(abs(after - before) / before) < 0.22)


def _is_at_same_hours(charging_kw: Floats, blocks: _Blocks) -> bool:
    usual_kw = charging_kw.mean(axis=0)
    middles = (blocks.starts + blocks.readings // 2) % len(usual_kw)
    return bool(np.median(usual_kw[middles]) > usual_kw.mean())


def _follows(daily_h: Floats, warmth: Floats) -> float:
    """How far it goes with heat or with cold, beyond what chance gives in so many days."""
    chance = 1 / np.sqrt(max(1, np.isfinite(daily_h + warmth).sum()))
    return float(abs(correlation(daily_h, warmth)) - chance)


def _is_seasonal(days: DayTable, kw: Floats) -> bool:
    """Whether, since it began, midsummer or midwinter has twice what spring and autumn have."""
    daily_kw = kw.sum(axis=1)
    since = days.occupied & (daily_kw.cumsum() > 0)
    mild = daily_kw[since & (abs(days.summer) < 0.5)]
    seasons = [daily_kw[since & (side * days.summer > 0.7)] for side in (1, -1)]
    heaviest_kw = max((season.mean() for season in seasons if len(season) >= 21), default=0)
    return bool(len(mild) >= 21 and heaviest_kw > 2 * mild.mean())


def _is_all_year(days: DayTable, daily_h: Floats) -> bool:
    """Whether it is seen in any spring or autumn nearly as much as at other times."""
    charged = np.flatnonzero(daily_h > 0)
    since = np.arange(len(daily_h)) >= (charged[0] if np.ptp(charged) > 270 else 0)
    mild = days.occupied & since & (days.summer > -0.1) & (days.summer < 0.6)
    return bool(mild.sum() < 21 or daily_h[mild].mean() > 0.4 * mean(daily_h[since]))


def _charging_kw(trace: _Trace, blocks: _Blocks) -> Floats:
    """In each stretch with room for the charger, the likeliest start and end, if they are likely.

    Scores are log odds: that a step holds the charger's edge, and that charging starts then.
    """
    power_kw, kw, columns = blocks.power_kw, trace.kw, len(trace.days.hour)
    fewest = whole_charge = trace.fewest_readings(power_kw)
    is_unrivalled = power_kw >= _ONLY_A_CAR_KW and blocks.short < len(blocks.starts)
    habit = _start_habit(trace.days, blocks)[(np.arange(len(kw)) + 1) % columns]
    is_on_a_timer = power_kw >= _WALL_SOCKET_KW and habit.max() > _TIMER_HABIT
    if is_unrivalled or is_on_a_timer:
        fewest = max(1, fewest // 2)
    rises = _edge_odds(trace.step_kw, power_kw) + np.log(habit)
    falls = _edge_odds(-trace.step_kw, power_kw)
    charging_kw, stretches = np.zeros(len(kw)), np.column_stack(trace.runs(power_kw))
    for before, after in stretches[np.diff(stretches)[:, 0] > fewest]:
        starts = rises[before : after - fewest]
        scores = np.maximum.accumulate(starts) + falls[before + fewest + 1 : after + 1]
        best = int(scores.argmax())
        if scores[best] < _LEAST_LOG_ODDS:
            continue
        on, off = before + int(starts[: best + 1].argmax()), before + fewest + 1 + best
        if off - on <= whole_charge and not is_unrivalled and habit[on] < _TIMER_HABIT / 2:
            continue
        charging_kw[on + 1 : off] = power_kw
        for edge, outside in ((on, on - 1), (off, (off + 1) % len(kw))):
            charging_kw[edge] = np.clip(kw[edge] - kw[outside], 0, power_kw)
    if is_unrivalled:
        charging_kw += _top_ups_kw(kw - charging_kw, power_kw, habit > 1)
    return np.minimum(charging_kw, kw)


def _start_habit(days: DayTable, blocks: _Blocks) -> Floats:
    """For each column, how many times likelier than chance it is that charging starts in it."""
    apart_h = (days.hour[:, None] - days.hour[blocks.starts % len(days.hour)] + 12) % 24 - 12
    likelihood = np.exp(-0.5 * apart_h**2).sum(axis=1)
    habit: Floats = likelihood / likelihood.mean()
    return np.maximum(habit, 0.02)


def _edge_odds(step_kw: Floats, power_kw: float) -> Floats:
    """A home's own steps are mostly small but now and then large, as in a Cauchy distribution."""
    scale_kw = max(0.03 * power_kw + 0.1, float(np.median(abs(step_kw))))
    with_edge, without = (np.log1p((kw / scale_kw) ** 2) for kw in (step_kw - power_kw, step_kw))
    return without - with_edge


def _top_ups_kw(kw: Floats, power_kw: float, is_usual: Mask) -> Floats:
    """Charges at the usual hours that were too short to fill any one reading."""
    lump_kw = kw - np.maximum(np.roll(kw, 2), np.roll(kw, -2))
    least_kw = max(4.0, 0.6 * power_kw, float(quantile(lump_kw[~is_usual], 0.998)))
    return np.minimum(lump_kw, power_kw) * (is_usual & (lump_kw > least_kw))
