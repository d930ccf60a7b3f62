"""Billing cycles."""

from calendar import monthrange
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple


class Cycle(NamedTuple):
    """Local dates, both inclusive."""

    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def months(self) -> float:
        """Its monthly charges and allowances: three if quarterly, a share if it is cut short."""
        months = self.days / 30.44
        return round(months) if months > 0.8 else months


@lru_cache(maxsize=2048)
def cycle_of(day: date, billing_day: int) -> Cycle:
    """The cycle that holds a day. In a month too short for the billing day, its last day serves."""
    month = 12 * day.year + day.month - 1
    if day < _start(month, billing_day):
        month -= 1
    return Cycle(_start(month, billing_day), _start(month + 1, billing_day) - timedelta(1))


def cycles_between(first: date, last: date, billing_day: int) -> list[Cycle]:
    """Every whole cycle that holds one of these days."""
    cycles = [cycle_of(first, billing_day)]
    while cycles[-1].last < last:
        cycles.append(cycle_of(cycles[-1].last + timedelta(1), billing_day))
    return cycles


def _start(month_count: int, billing_day: int) -> date:
    year, month = divmod(month_count, 12)
    if billing_day > 28:
        billing_day = min(billing_day, monthrange(year, month + 1)[1])
    return date(year, month + 1, billing_day)
