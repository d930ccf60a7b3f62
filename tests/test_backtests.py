"""Backtests, and the prices that the live loop is given in their place."""

import math
import random
from datetime import datetime, timedelta
from itertools import accumulate
from zoneinfo import ZoneInfo

import pytest

from homewatt.control.autopilot.gathering import price_history
from homewatt.shared.errors import Refusal

ZONE = ZoneInfo("Europe/London")
BATTERY = {"capacity_kwh": 10, "power_kw": 5, "efficiency": 0.81}
DAYS = {"from": "2023-03-24", "to": "2023-03-28"}  # the clocks go forward on the 26th
NIGHT_RATE = """
name: Night rate
fixed: [{name: Standing charge, amount: 0.5, per: day}]
energy:
  - {name: Night, price: 0.10, hours: "00:00-05:00"}
  - {name: Day, price: 0.30}
"""


def hours(minutes=60):
    first = datetime(2023, 3, 10, tzinfo=ZONE).timestamp()
    starts = range(0, 20 * 86_400, 60 * minutes)
    return [datetime.fromtimestamp(first + start_s, ZONE) for start_s in starts]


def price(at):
    return 0.10 if at.hour < 5 else 0.30


@pytest.fixture
def backtest(start):
    harness, names = start("analysis"), iter("abcdef")

    def run(use_kwh, tariff=NIGHT_RATE, battery=BATTERY, days=DAYS, **tariff_options):
        home = harness.home(next(names), "Europe/London", currency="GBP")
        rows = [f"{at.isoformat()},{kwh}" for at, kwh in use_kwh.items()]
        readings = "\n".join(["start,import (kWh)", *rows]).encode()
        harness.api.upload("POST", f"{home}/readings", {"file": ("use.csv", readings)})
        file = "prices.csv" if tariff_options else "tariff.yaml", tariff.encode()
        harness.api.upload("PUT", f"{home}/tariff", {"file": file}, tariff_options)
        return harness.api.post(f"{home}/backtests", days | {"battery": battery})

    return run


def moves(result):
    return [step["battery_kwh"] for step in result["steps"]]


def test_a_steady_home_saves_what_is_worked_out_by_hand(backtest):
    result = backtest(dict.fromkeys(hours(30), 0.5))
    # Each day it fills at night, and gives 9 of the 19 kWh that are used at the day price.
    assert result["saving"] == pytest.approx(5 * (9 * 0.30 - 10 / 0.9 * 0.10), abs=0.03)
    assert result["cost_without_battery"] == pytest.approx(5 * 19 * 0.30 + 24 * 0.10, abs=0.01)
    assert len(result["steps"]) == 2 * (5 * 24 - 1) and result["mode_changes_per_day"] < 3
    assert result["chart"]["series"][0]["values"][-1] == pytest.approx(result["saving"], abs=0.01)


def test_its_cost_follows_from_its_steps_and_the_battery_keeps_its_limits(backtest):
    dice = random.Random(1)
    use_kwh = {at: round(dice.expovariate(6), 3) for at in hours(15) if dice.random() > 0.02}
    result = backtest(use_kwh, battery=BATTERY | {"reserve_percent": 20})
    steps = {datetime.fromisoformat(s["start"]): s["battery_kwh"] for s in result["steps"]}
    cost = sum((use_kwh[at] + kwh) * price(at) for at, kwh in steps.items())
    stored = list(accumulate(kwh * 0.9 ** math.copysign(1, kwh) for kwh in steps.values()))
    assert result["cost"] == pytest.approx(cost, abs=0.02) and result["saving"] > 5
    assert min(stored) > -1e-3 and max(stored) < 8.001
    assert all(-use_kwh[at] - 1e-6 <= kwh <= 1.25 for at, kwh in steps.items())


def test_neither_later_use_nor_unpublished_prices_change_an_earlier_step(backtest):
    dice, noon = random.Random(2), datetime(2023, 3, 27, 12, tzinfo=ZONE)
    use_kwh = {at: round(dice.uniform(0.1, 0.6), 3) for at in hours()}
    prices = {at: round(price(at) + dice.uniform(0, 0.1), 3) for at in hours()}

    def run(more_use=1, tomorrow=1):
        used = {at: kwh * (more_use if at >= noon else 1) for at, kwh in use_kwh.items()}
        rows = [
            f"{at.isoformat()},{p * (tomorrow if at.day == 28 else 1)}" for at, p in prices.items()
        ]
        return moves(backtest(used, "\n".join(["start,price", *rows]), price_unit="per_kwh"))

    usual, busier, dearer, before_noon = run(), run(more_use=5), run(tomorrow=6), 3 * 24 - 1 + 12
    assert usual[:before_noon] == busier[:before_noon] and usual != busier
    assert usual[: before_noon + 4] == dearer[: before_noon + 4]
    assert sum(dearer[:-24]) > sum(usual[:-24]) + 3  # once they are published, it fills up


def test_the_battery_what_if_saves_what_a_backtest_of_the_same_days_does(start):
    harness, dice = start("analysis"), random.Random(3)
    home = harness.home(timezone="Europe/London", currency="GBP")
    rows = [f"{at.isoformat()},{dice.expovariate(3):.3f}" for at in hours()[:-1]]
    readings = "\n".join(["start,import (kWh)", *rows]).encode()
    harness.api.upload("POST", f"{home}/readings", {"file": ("use.csv", readings)})
    harness.api.upload("PUT", f"{home}/tariff", {"file": ("tariff.yaml", NIGHT_RATE.encode())})
    saving = harness.api.post(f"{home}/backtests", {"battery": BATTERY})["saving"]
    yearly = harness.api.get(f"{home}/what-if/battery", {"kwh": 10, "efficiency_percent": 81})
    assert yearly["yearly_saving"] == pytest.approx(saving * 8760 / len(rows), rel=0.005)


def test_wear_stops_cycling_that_does_not_pay_for_it(backtest):
    result = backtest(dict.fromkeys(hours(), 1), battery=BATTERY | {"wear_per_kwh": 0.2})
    assert not any(moves(result))


def test_charging_does_not_set_a_demand_charge_that_outweighs_it(backtest):
    tariff = NIGHT_RATE + "demand: [{name: Demand, price: 15}]\n"
    use_kwh = {at: 3 if at.hour == 18 else 0.5 for at in hours()}
    result = backtest(use_kwh, tariff)
    assert max(moves(result)) <= 2.5 and result["saving"] > 4


@pytest.mark.parametrize(
    ("use_kwh", "days", "words"),
    [
        (dict.fromkeys(hours(), 1), {"from": "2024-01-01"}, "The readings run from Mar 10, 2023"),
        (dict.fromkeys(hours(), 1), {"from": DAYS["to"], "to": DAYS["from"]}, "Swap them"),
        ({hours()[0] + timedelta(n): 20 for n in range(20)}, DAYS, "import a finer file"),
    ],
)
def test_days_that_cannot_be_replayed_are_refused_with_the_reason(backtest, use_kwh, days, words):
    with pytest.raises(Refusal, match=words):
        backtest(use_kwh, days=days)


def test_the_live_loop_is_given_recent_prices_of_a_series_and_none_of_a_schedule(start):
    now = datetime(2023, 3, 29, 12, tzinfo=ZONE)
    harness = start("analysis", "control", now=now)
    tariff = f"{harness.home(timezone='Europe/London', currency='GBP')}/tariff"
    harness.api.upload("PUT", tariff, {"file": ("tariff.yaml", NIGHT_RATE.encode())})
    assert price_history(harness.context("control")) is None
    series = "\n".join(["start,price", *(f"{at.isoformat()},{at.day / 100}" for at in hours())])
    file = {"file": ("prices.csv", series.encode())}
    harness.api.upload("PUT", tariff, file, {"price_unit": "per_kwh"})
    history = price_history(harness.context("control"))
    assert history.import_price[: 15 * 96 : 96] == pytest.approx([n / 100 for n in range(14, 29)])
    assert history.estimated.index(True) == 15 * 96 + 13 * 4


def test_a_backtest_says_why_it_starts_after_the_meter_file_does(start):
    harness = start("analysis")
    home = harness.home("a", "Europe/London", currency="GBP")
    files = {
        "start,import (kWh)": [f"{at.isoformat()},1" for at in hours()],
        "start,import (kWh),home load (kWh),battery charge (kWh)": [
            f"{at.isoformat()},1,0.9,0.1" for at in hours()[-72:]
        ],
    }
    for header, rows in files.items():
        content = "\n".join([header, *rows]).encode()
        harness.api.upload("POST", f"{home}/readings", {"file": ("use.csv", content)})
    harness.api.upload("PUT", f"{home}/tariff", {"file": ("tariff.yaml", NIGHT_RATE.encode())})
    whole = harness.api.post(f"{home}/backtests", {"battery": BATTERY})
    part = harness.api.post(f"{home}/backtests", {"battery": BATTERY, "from": "2023-03-29"})
    assert whole["first_day"] == "2023-03-27" and "Earlier readings" in whole["summary"]
    assert "Earlier readings" not in part["summary"]
