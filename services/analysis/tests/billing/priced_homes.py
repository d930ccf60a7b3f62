"""Readings with a cost column, priced one by one as a utility does, on a random tariff."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.readings.series import Readings, Series

ZONE = ZoneInfo("America/Chicago")


@dataclass
class Plan:
    base: float
    peak: float = 0  # added from `peak_hours`
    peak_hours: tuple = (16, 21)
    weekdays_only: bool = False
    night: float = 0  # taken off until 6
    summer: float = 0  # added to the peak, or to every hour if there is no peak
    summer_days: tuple = ((6, 1), (9, 30))
    tiers: tuple = ()  # kWh a bill, and what the price rises by above them
    rise: tuple = (date.max, 0)
    billing_day: int = 1
    holidays: tuple = ()

    def price(self, at):
        hour = at.hour + at.minute / 60
        is_off = self.weekdays_only and (at.weekday() > 4 or at.date() in self.holidays)
        is_peak = self.peak and self.peak_hours[0] <= hour < self.peak_hours[1] and not is_off
        is_summer = self.summer_days[0] <= (at.month, at.day) <= self.summer_days[1]
        return (
            self.base
            + self.peak * bool(is_peak)
            - self.night * (hour < 6)
            + self.summer * (is_summer and (is_peak or not self.peak))
            + self.rise[1] * (at.date() >= self.rise[0])
        )


def random_plan(rng, first):
    base = rng.uniform(0.08, 0.4)
    plan = Plan(base, billing_day=int(rng.integers(1, 29)))
    if rng.random() < 0.6:
        start = int(rng.integers(7, 18))
        plan.peak, plan.peak_hours = (
            base * rng.uniform(0.2, 1.5),
            (start, start + rng.integers(3, 7)),
        )
        plan.weekdays_only = rng.random() < 0.6
        plan.night = base * rng.uniform(0.2, 0.5) * (rng.random() < 0.4)
    if rng.random() < 0.6:
        plan.summer = base * rng.uniform(0.1, 0.5)
        plan.summer_days = [((6, 1), (9, 30)), ((5, 1), (10, 31)), ((6, 15), (9, 14))][
            rng.integers(3)
        ]
    if rng.random() < 0.5:
        limit = 50 * int(rng.integers(5, 11))
        plan.tiers = ((limit, base * rng.uniform(0.12, 0.4) * rng.choice([1, 1, 1, -1])),)
        plan.tiers += ((limit + 250, base * rng.uniform(0.15, 0.3)),) * (rng.random() < 0.25)
    if rng.random() < 0.3:
        plan.rise = first + timedelta(int(rng.integers(40, 320))), base * rng.uniform(0.03, 0.07)
    return plan


def priced_readings(plan, rng, first=date(2023, 1, 1), days=365, minutes=60):
    first_s = int(datetime(first.year, first.month, first.day, tzinfo=ZONE).timestamp())
    start_s = first_s + 60 * minutes * np.arange(days * 1440 // minutes)
    times = [datetime.fromtimestamp(instant, ZONE) for instant in start_s.tolist()]
    busy = np.array(
        [(0.4 + (at.hour > 6) + (at.hour > 16)) * (1 + (5 < at.month < 10) / 2) for at in times]
    )
    bursts = rng.gamma(1, 0.9, len(times)) * (rng.random(len(times)) < 0.6)
    kwh = ((0.22 + busy * bursts) * minutes / 60).round(2)  # a steady standby load, and bursts
    costs, used = [], 0
    for at, before, amount in zip(times, [times[0], *times], kwh.tolist(), strict=False):
        used = amount + used * (at.day != plan.billing_day or before.day == at.day)
        above = sum(step * min(amount, max(0, used - limit)) for limit, step in plan.tiers)
        costs.append(round(amount * plan.price(at) + above, 2))
    end_s = start_s + 60 * minutes
    cost = Series(start_s, end_s, np.array(costs))
    return Readings(imported=Series(start_s, end_s, kwh), extras={"cost": cost})
