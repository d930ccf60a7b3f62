"""When actions happen. Instants are UTC; what people type and what repeats is wall time."""

import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from homewatt.control.proposals.model import Action, Recurrence
from homewatt.shared.errors import Invalid

GRACE = timedelta(minutes=15)
FURTHEST = timedelta(days=400)
_CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(:00)?")


def instant_of(day: date, clock: time, zone: ZoneInfo) -> datetime:
    """The first time that clocks show this, or if they skip it, the moment that they jump."""
    wall = datetime.combine(day, clock)
    while (instant := wall.replace(tzinfo=zone).astimezone(UTC)).astimezone(zone).replace(
        tzinfo=None
    ) != wall:
        wall += timedelta(minutes=1)
    return instant


def clock_in(text: str) -> time | None:
    found = _CLOCK.fullmatch("00:00" if text.strip() == "24:00" else text.strip())
    return time(int(found[1]), int(found[2])) if found else None


def read_time(text: str, after: datetime, zone: ZoneInfo, *, exact: bool = True) -> datetime:
    """An ISO time, local unless it has an offset, or the first HH:MM after `after`.

    With `exact`, a wall time that the clocks skip is refused.
    """
    if clock := clock_in(text):
        day = after.astimezone(zone).date()
        day += timedelta(days=instant_of(day, clock, zone) <= after)
    else:
        try:
            given = datetime.fromisoformat(text.strip())
        except ValueError:
            raise Invalid(
                f"{text!r} is not a time. Write it as 23:00 or {after:%Y-%m-%d}T23:00."
            ) from None
        if abs(given.date() - after.date()) > FURTHEST:
            raise Invalid(f"{text} is more than {FURTHEST.days} days away. Choose a nearer time.")
        if given.tzinfo:
            return given.astimezone(UTC)
        day, clock = given.date(), given.time()
    instant = instant_of(day, clock, zone)
    if exact and (real := instant.astimezone(zone)).time() != clock:
        raise Invalid(
            f"{clock:%H:%M} does not exist on {day:%b} {day.day}, because the clocks go forward. "
            f"Use {real:%H:%M}.",
            code="NO_SUCH_TIME",
            skipped=f"{clock:%H:%M}",
            suggestion=f"{real:%H:%M}",
        )
    return instant


def next_run(recurrence: Recurrence, after: datetime) -> tuple[datetime, datetime | None] | None:
    """The start and end of the first run that starts after an instant."""
    zone = ZoneInfo(recurrence.zone)
    for days in range(9):
        day = after.astimezone(zone).date() + timedelta(days=days)
        start = instant_of(day, recurrence.start, zone)
        if start > after and recurrence.falls_on(day):
            if recurrence.last_day and day > recurrence.last_day:
                return None
            if recurrence.end is None:
                return start, None
            end_day = day + timedelta(days=recurrence.end <= recurrence.start)
            return start, instant_of(end_day, recurrence.end, zone)
    return None


def expiry(action: Action) -> datetime | None:
    """A temporary action may start until its window closes; any other, within the grace."""
    return action.until or (action.at and action.at + GRACE)


def said(instant: datetime, zone: ZoneInfo, beside: datetime | None = None) -> str:
    """`Sat Mar 10, 23:00`, or the time alone if it is on the same day as `beside`."""
    local = instant.astimezone(zone)
    if beside and beside.astimezone(zone).date() == local.date():
        return f"{local:%H:%M}"
    return f"{local:%a %b} {local.day}, {local:%H:%M}"
