"""A tariff's windows as look-up tables, proved to have no hole and no overlap."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from homewatt.analysis.readings.series import Indices, Mask
from homewatt.analysis.tariffs.windows import (
    DAY_MINUTES,
    DAY_NAMES,
    HOLIDAY,
    SUNDAY,
    YEAR_DAYS,
    Spans,
    Window,
    clock_text,
    day_types,
    minute_spans,
    season_spans,
    season_text,
)

Named = tuple[tuple[str, tuple[Window, ...]], ...]
_MOST_WINDOWS, _MOST_CELL_TESTS = 3000, 1_000_000


@dataclass(frozen=True, eq=False)
class Schedule:
    """Tables by season, day type and slot of the day, cut wherever any window starts or ends."""

    season_of_day: Indices  # by day of a leap year
    slot_starts_min: Indices
    period: Indices
    demand: tuple[Mask, ...]
    riders: dict[int, Mask]  # of those that have a window, by their place among all
    controlled: Indices | None  # the controlled load's period

    @cached_property
    def demand_in_season(self) -> list[list[bool]]:
        """For each demand charge and season, whether it applies at any time."""
        return [[bool(season.any()) for season in table] for table in self.demand]

    @cached_property
    def riders_in_season(self) -> dict[int, list[bool]]:
        return {i: [bool(season.any()) for season in table] for i, table in self.riders.items()}

    def week(self, seasons: tuple[int, ...], period_count: int) -> Mask:
        """For each period, the minutes of a week that it covers in any of these seasons."""
        widths = np.diff(self.slot_starts_min, append=DAY_MINUTES)
        cells = self.period[list(seasons), :HOLIDAY]
        covers = np.array([(cells == period).any(axis=0) for period in range(period_count)])
        return np.repeat(covers, widths, axis=2).reshape(period_count, -1)


@lru_cache(maxsize=512)
def build_schedule(
    periods: Named, demand: Named, riders: Named = (), controlled: Named = ()
) -> Schedule:
    """Raises ValueError, naming the first hole or overlap."""
    windows = [w for _, when in (*periods, *demand, *riders, *controlled) for w in when]
    cells = _Cells(
        _starts([season_spans(window.season) for window in windows], YEAR_DAYS),
        _starts([minute_spans(window.hours) for window in windows], DAY_MINUTES),
    )
    cell_tests = len(cells.season_starts) * len(cells.slot_starts) * len(windows)
    if len(windows) > _MOST_WINDOWS or cell_tests > _MOST_CELL_TESTS:
        raise ValueError("The tariff has too many different windows. Give it as a price series")
    return Schedule(
        season_of_day=np.searchsorted(cells.season_starts, np.arange(YEAR_DAYS), "right") - 1,
        slot_starts_min=cells.slot_starts,
        period=_owners(cells, periods, "The tariff"),
        demand=tuple(cells.inside_any(when, _names_holidays(demand)) for _, when in demand),
        riders={
            index: cells.inside_any(when, _names_holidays(((name, when),)))
            for index, (name, when) in enumerate(riders)
            if when
        },
        controlled=_owners(cells, controlled, "The controlled load") if controlled else None,
    )


class _Claim(NamedTuple):
    period: int
    window: Window


def _owners(cells: "_Cells", periods: Named, subject: str) -> Indices:
    """The period that prices each cell.

    A window with days or hours outranks one with only a season, which outranks a period with no
    window at all; that is how a tariff says "otherwise". Windows of one rank may overlap only if
    one is an exception to the other: it lies inside, and is narrower in a way the other is not.
    """
    own_holidays = _names_holidays(periods)
    claims = [
        _Claim(index, w) for index, (_, when) in enumerate(periods) for w in when or [Window()]
    ]
    claims.sort(key=lambda claim: (_rank(claim.window), len(_narrowed(claim.window))))
    period_of = np.array([index for index, _ in claims])
    rank_of = np.array([_rank(window) for _, window in claims])
    holder = np.full(cells.shape, -1)  # the claim that holds each cell
    for number, (index, window) in enumerate(claims):
        inside = cells.inside(window, own_holidays)
        rivals = (rank_of == rank_of[number]) & (period_of != index)
        clash = inside & (holder >= 0) & rivals[holder]
        for rival in dict.fromkeys(holder[clash].tolist()):
            other, wider = claims[rival]
            sticks_out = (inside & ~cells.inside(wider, own_holidays)).any()
            if sticks_out or not _narrowed(wider) < _narrowed(window):
                raise ValueError(
                    f"The prices {periods[other][0]!r} and {periods[index][0]!r} overlap at "
                    f"{cells.describe(clash & (holder == rival))}. Give each time one price"
                )
        holder[inside] = number
    if (holder < 0).any():
        raise ValueError(
            f"{subject} has no price for {cells.describe(holder < 0)}. Add a price for that time"
        )
    return period_of.take(holder)


@dataclass(frozen=True, eq=False)
class _Cells:
    season_starts: Indices
    slot_starts: Indices

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.season_starts), len(DAY_NAMES), len(self.slot_starts)

    def inside(self, window: Window, own_holidays: bool) -> Mask:
        days = np.zeros(len(DAY_NAMES), bool)
        days[list(day_types(window.days))] = True
        if not own_holidays:
            days[HOLIDAY] = days[SUNDAY]
        seasons = _within(self.season_starts, season_spans(window.season))
        slots = _within(self.slot_starts, minute_spans(window.hours))
        return seasons[:, None, None] & days[:, None] & slots

    def inside_any(self, windows: tuple[Window, ...], own_holidays: bool) -> Mask:
        masks = [self.inside(window, own_holidays) for window in windows or [Window()]]
        return np.asarray(np.logical_or.reduce(masks))

    def describe(self, cells: Mask) -> str:
        """The first stretch of marked cells, in words."""
        season, day, slot = np.argwhere(cells)[0]
        stop = slot + np.append(cells[season, day, slot:], False).argmin()
        slot_edges = [*self.slot_starts, DAY_MINUTES]
        text = f"{clock_text(slot_edges[slot])}-{clock_text(slot_edges[stop])}"
        marked = np.asarray(cells[:, :, slot:stop].all(axis=2))
        days = set(np.flatnonzero(marked[season]).tolist())
        if len(days) < len(DAY_NAMES):
            groups = {(0, 1, 2, 3, 4): "weekdays", (5, 6): "weekends"}
            names = ", ".join(DAY_NAMES[each].title() for each in sorted(days))
            text += f" on {groups.get(tuple(sorted(days - {HOLIDAY})), names)}"
        if not marked[:, day].all():
            season_edges = [*self.season_starts.tolist(), YEAR_DAYS]
            text += f" in {season_text(season_edges[season], season_edges[season + 1])}"
        return text


def _rank(window: Window) -> int:
    if _narrowed(window) - {"season"}:
        return 3
    return 2 if window.days or window.hours else int(bool(window.season))


@lru_cache(maxsize=4096)
def _narrowed(window: Window) -> frozenset[str]:
    """Which of its fields leave some time out. `00:00-24:00` leaves none."""
    is_whole = {
        "season": sum(end - start for start, end in season_spans(window.season)) == YEAR_DAYS,
        "days": day_types(window.days) >= set(range(HOLIDAY)),
        "hours": sum(end - start for start, end in minute_spans(window.hours)) == DAY_MINUTES,
    }
    return frozenset(field for field, whole in is_whole.items() if not whole)


def _names_holidays(named: Named) -> bool:
    """Unless a window names them, holidays are priced as Sundays."""
    return any("hol" in window.days.lower() for _, when in named for window in when)


def _starts(all_spans: list[Spans], whole: int) -> Indices:
    edges = {edge for spans in all_spans for span in spans for edge in span}
    return np.array(sorted((edges | {0}) - {whole}))


def _within(starts: Indices, spans: Spans) -> Mask:
    return np.array([any(low <= start < high for low, high in spans) for start in starts.tolist()])
