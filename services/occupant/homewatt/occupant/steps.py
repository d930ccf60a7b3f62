"""The simulation's clock: days of 96 wall-clock steps, laid onto real time afterwards."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.occupant.draws import Ints

STEP_MINUTES = 15
STEP_HOURS = STEP_MINUTES / 60
STEP = timedelta(minutes=STEP_MINUTES)
STEPS_PER_HOUR = 4
STEPS_PER_DAY = 96
HOUR_OF_STEP = np.arange(STEPS_PER_DAY) * STEP_HOURS


def days_from(first_day: date, count: int) -> list[date]:
    return [first_day + timedelta(days=offset) for offset in range(count)]


def weekday_of(ordinals: Ints) -> Ints:
    return (ordinals - 1) % 7


def step_of_day(wall_time: datetime) -> int:
    return wall_time.hour * STEPS_PER_HOUR + wall_time.minute // STEP_MINUTES


def midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


def real_step_count(day: date, zone: ZoneInfo) -> int:
    return (midnight(day + timedelta(days=1), zone) - midnight(day, zone)) // STEP


def real_starts(day: date, zone: ZoneInfo) -> list[datetime]:
    """The local start of each step that the day really has: 92, 96 or 100 of them."""
    start = midnight(day, zone)
    return [(start + n * STEP).astimezone(zone) for n in range(real_step_count(day, zone))]


def real_steps(day: date, zone: ZoneInfo) -> Ints:
    """Which wall-clock step each real one shows: a skipped hour is left out, a repeated repeats."""
    if real_step_count(day, zone) == STEPS_PER_DAY:
        return np.arange(STEPS_PER_DAY)
    return np.array([step_of_day(start) for start in real_starts(day, zone)], np.int64)
