"""Whole bills against a reckoning that follows docs/tariffs.md one quarter of an hour at a time."""

from calendar import monthrange
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

import numpy as np
import pytest

from homewatt.analysis.readings.series import Series
from services.analysis.tests.billing.building import CHICAGO, bills, steady

CHANGE = date(2020, 1, 12)
HOLIDAYS = {date(2019, 11, 28), date(2019, 12, 25), date(2020, 1, 1)}


def tariff(metering):
    def energy(peak_price):
        peak = {"name": "Peak", "days": "weekdays", "hours": "16:30-21:00", "price": peak_price}
        tiers = [{"up_to": 4, "price": -0.02}, {"price": 0.15}]
        return [peak, {"name": "Other", "tiers": tiers, "tiers_per": "day"}]

    return {
        "holidays": ["fourth Thursday of November", "Dec 25", "Jan 1"],
        "energy": energy(0.3),
        "riders": {"name": "Delivery", "price": 0.04},
        "demand": {"name": "Demand", "price": 2},
        "fixed": [{"name": "Meter", "amount": 9}, {"name": "Daily", "amount": 0.2, "per": "day"}],
        "minimum": 30,
        "taxes": 6,
        "metering": metering,
        "export_price": 0.07,
        "true_up_price": 0.03,
        "true_up_month": 11,
        "changes": [{"from": CHANGE.isoformat(), "energy": energy(0.4)}],
    }


def cycle_start(day, billing_day):
    while day.day != min(billing_day, monthrange(day.year, day.month)[1]):
        day -= timedelta(1)
    return day


def reckoned(imported, exported, billing_day, metering):
    parts = defaultdict(lambda: {"in": Counter(), "out": Counter(), "kw": 0, "days": set()})
    for start_s, end_s, bought, sold in zip(
        imported.start_s.tolist(), imported.end_s.tolist(), imported.kwh, exported.kwh, strict=True
    ):
        share = 900 / (end_s - start_s)
        for at in (datetime.fromtimestamp(s, CHICAGO) for s in range(start_s, end_s, 900)):
            working = at.weekday() < 5 and at.date() not in HOLIDAYS
            peak = working and 16.5 <= at.hour + at.minute / 60 < 21
            part = parts[cycle_start(at.date(), billing_day), at.date() >= CHANGE]
            part["in"][peak] += bought * share
            part["out"][peak] += sold * share
            part["kw"] = max(part["kw"], 4 * bought * share)
            part["days"].add(at.date())
    totals, bank = Counter(), Counter()
    for (first, changed), part in parts.items():
        following = cycle_start(first + timedelta(35), billing_day)
        days, billed = len(part["days"]), part["in"]
        months = days / (following - first).days
        total = (9 + 2 * part["kw"]) * months + 0.2 * days
        if metering == "net_metering":
            for peak in (True, False):
                balance = billed[peak] - part["out"][peak] - bank[peak]
                billed[peak], bank[peak] = max(balance, 0), max(-balance, 0)
        else:
            total -= 0.07 * part["out"].total()
        if kwh := billed.total():
            tiered = -0.02 * min(kwh, 4 * days) + 0.15 * max(kwh - 4 * days, 0)
            total += billed[True] * (0.4 if changed else 0.3) + tiered * billed[False] / kwh
        totals[first] += 1.06 * max(total + 0.04 * kwh, 30 * months)
        if (following - timedelta(1)).month == 11:
            totals[first] -= 0.03 * bank.total()
            bank.clear()
    return list(totals.values())


@pytest.mark.parametrize("metering", ["net_metering", "net_billing"])
@pytest.mark.parametrize(("billing_day", "minutes"), [(29, 15), (30, 60), (31, 360), (1, 30)])
def test_every_rule_at_once_over_a_leap_winter_with_gaps(billing_day, minutes, metering):
    every = steady("2019-10-10", "2020-03-20", minutes=minutes)
    random = np.random.default_rng(billing_day)
    kept = random.random(len(every.kwh)) > 0.03
    sunshine = np.interp(np.linspace(0, 1, len(kept)), [0, 0.35, 0.5, 0.8, 1], [3, 2, 0, 0, 3])
    imported, exported = (
        Series(every.start_s[kept], every.end_s[kept], (every.kwh * kw)[kept])
        for kw in (2 * random.random(len(kept)), sunshine * random.random(len(kept)))
    )
    ours = bills(tariff(metering), imported, billing_day, exported=exported)
    expected = reckoned(imported, exported, billing_day, metering)
    assert [bill.total for bill in ours] == pytest.approx(expected, abs=0.04)
