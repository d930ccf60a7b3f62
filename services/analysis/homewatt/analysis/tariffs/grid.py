"""Turning a table of months and hours into named periods with few, readable windows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

from homewatt.analysis.tariffs.windows import DAY_MINUTES, MONTHS, clock_text

Key = TypeVar("Key", bound=Hashable)
WEEKDAYS, WEEKENDS = "weekdays", "weekends"


class Cell(NamedTuple):
    month: int  # 0 is January
    days: str  # WEEKDAYS or WEEKENDS
    start_minute: int
    end_minute: int


def windows_of(cells: Iterable[Cell]) -> list[dict[str, str]]:
    """Each has hours, so that none is taken for an "all other times" window."""
    spans: dict[tuple[int, str], list[tuple[int, int]]] = defaultdict(list)
    for cell in cells:
        spans[cell.month, cell.days].append((cell.start_minute, cell.end_minute))
    hours = {key: _hours_text(found) for key, found in spans.items()}
    months: dict[tuple[str, str], list[int]] = defaultdict(list)
    for (month, days), text in sorted(hours.items()):
        all_week = hours.get((month, WEEKDAYS)) == hours.get((month, WEEKENDS))
        months["" if all_week else days, text].append(month)
    return [
        {"season": months_text(found), "days": days, "hours": text}
        for (days, text), found in months.items()
    ]


def named_periods(
    cells: dict[Key, list[Cell]], price_of: Callable[[Key], float]
) -> dict[Key, dict[str, Any]]:
    """A name and windows for each, the name from its rank among the prices of the same days."""
    months = {key: {cell.month for cell in found} for key, found in cells.items()}
    days = {key: {cell[:2] for cell in found} for key, found in cells.items()}
    periods: dict[Key, dict[str, Any]] = {}
    for key, found in cells.items():
        rivals = [price_of(other) for other in cells if days[other] & days[key]]
        name = "Mid-peak"
        if min(rivals) == max(rivals):
            name = "Energy"
        elif price_of(key) in (min(rivals), max(rivals)):
            name = "Peak" if price_of(key) == max(rivals) else "Off-peak"
        if {cell.days for cell in found} == {WEEKENDS}:
            name = "Weekend" if name == "Energy" else f"Weekend {name.lower()}"
        if season := months_text(months[key]):
            name += f" ({season})"
        taken = sum(period["name"].startswith(name) for period in periods.values())
        periods[key] = {"name": f"{name} {taken + 1}" if taken else name, "when": windows_of(found)}
    return periods


def months_text(months: Iterable[int]) -> str:
    """Such as `Nov-Apr`; nothing for the whole year."""
    chosen, runs = set(months), []
    for first in sorted(month for month in chosen if (month - 1) % 12 not in chosen):
        last = next(month for month in range(first, first + 12) if (month + 1) % 12 not in chosen)
        runs.append("-".join(dict.fromkeys(MONTHS[m % 12][:3].title() for m in (first, last))))
    return ", ".join(runs)


def _hours_text(spans: list[tuple[int, int]]) -> str:
    starts: list[int] = []
    ends: list[int] = []
    for start, end in sorted(spans):
        if ends and start <= ends[-1]:
            ends[-1] = max(ends[-1], end)
        else:
            starts.append(start)
            ends.append(end)
    if len(starts) > 1 and starts[0] == 0 and ends[-1] == DAY_MINUTES:  # it runs over midnight
        starts, ends = starts[1:], [*ends[1:-1], ends[0]]
    merged = zip(starts, ends, strict=True)
    return ", ".join(f"{clock_text(start)}-{clock_text(end)}" for start, end in merged)
