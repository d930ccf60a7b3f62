"""A week as a table of minutes, for laying one set of windows over another."""

from collections.abc import Iterable

import numpy as np

from homewatt.analysis.readings.series import Mask
from homewatt.analysis.tariffs.windows import DAY_MINUTES, DAY_NAMES, clock_text

SHAPE = 7, DAY_MINUTES
_DAY_GROUPS = {tuple(range(7)): "", tuple(range(5)): "weekdays", (5, 6): "weekends"}


def minutes(days: Iterable[int], start_minute: int, end_minute: int) -> Mask:
    """Half-open. One that passes midnight takes both ends of each of its days."""
    mask = np.zeros(SHAPE, bool)
    length = (end_minute - start_minute) % DAY_MINUTES or DAY_MINUTES
    mask[list(days)] = (np.arange(DAY_MINUTES) - start_minute) % DAY_MINUTES < length
    return mask


def windows(mask: Mask, season: str = "") -> list[dict[str, str]]:
    """As a tariff writes them. The whole of every week needs none."""
    if mask.all():
        return [{"season": season}] if season else []
    days_by_hours: dict[str, list[int]] = {}
    for day, row in enumerate(mask):
        if row.any():
            days_by_hours.setdefault(_hours(row), []).append(day)
    return [
        {"season": season, "days": _days(tuple(days)), "hours": hours}
        for hours, days in days_by_hours.items()
    ]


def first_moment(mask: Mask) -> str:
    day, minute = np.argwhere(mask)[0].tolist()
    return f"{clock_text(minute)} on {DAY_NAMES[day].title()}s"


def _days(days: tuple[int, ...]) -> str:
    return _DAY_GROUPS.get(days, ", ".join(DAY_NAMES[day][:3].title() for day in days))


def _hours(row: Mask) -> str:
    edges = np.flatnonzero(np.diff(row, prepend=False, append=False)).tolist()
    spans = [list(span) for span in zip(edges[::2], edges[1::2], strict=True)]
    if len(spans) > 1 and row[0] and row[-1]:
        spans[-1][1] = spans.pop(0)[1]
    return ", ".join(f"{clock_text(start)}-{clock_text(end)}" for start, end in spans)
