"""A home whose meter shows exports and not output: each day it buys 10 kWh and sends back 4."""

from datetime import UTC, datetime
from itertools import count

import numpy as np
import pytest

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.tariffs.windows import minute_spans
from homewatt.analysis.what_if import battery
from tests.analysis_shortcuts import store_readings
from tests.harness import Harness

DAYS = 28  # February 2023, which is one whole bill
NIGHT, DAY = 0.1, 0.5
IDS = count()


def by_the_hour(night, day, **terms):
    periods = [{"name": "Night", "price": night, "hours": "midnight-6am"}, {"price": day}]
    return {"name": f"Nights at {night}", "energy": periods, **terms}


OWN = by_the_hour(NIGHT, DAY, metering="net_value", true_up_month=2)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    now = datetime(2023, 3, 12, tzinfo=UTC)
    world = Harness(tmp_path_factory.mktemp("data"), ["router", "analysis"], now=now)
    yield world
    world.host.close()


@pytest.fixture
def home(world, request):
    """6 kWh are bought at 2 am and 4 at 7 pm; 4 are sent back at noon."""
    name = f"home{next(IDS)}"
    path = world.home(name, timezone="America/Phoenix")
    hours = np.arange(24 * DAYS)
    start_s = int(datetime(2023, 2, 1, 7, tzinfo=UTC).timestamp()) + 3600 * hours

    def each_day(kwh_by_hour):
        kwh = np.array([kwh_by_hour.get(hour % 24, 0.0) for hour in hours])
        return Series(start_s, start_s + 3600, kwh)

    readings = Readings(imported=each_day({2: 6, 19: 4}), exported=each_day({12: 4}))
    store_readings(world.context("analysis", name), readings, name="made")
    world.api.put(f"{path}/tariff", {"tariff": getattr(request, "param", OWN)})
    return path


def last_reply(world, home, turns):
    conversation = f"c{next(IDS)}"
    for message in turns.split(" // "):
        reply = world.api.post(f"{home}/chat", {"message": message, "conversation": conversation})
    return reply


def compared(world, home, offer):
    world.api.post(f"{home}/tariff/candidates", {"tariff": offer})
    ranking = world.api.get(f"{home}/tariff/comparison")
    return ranking, next(row for row in ranking["tariffs"] if row["origin"] == "candidate")


def test_an_offer_that_says_nothing_of_exports_keeps_the_homes_terms_when_switched_to(world, home):
    _, offer = compared(world, home, by_the_hour(0.05, 0.6))
    assert offer["cost"] == pytest.approx(DAYS * 6 * 0.05)
    world.api.put(f"{home}/tariff/plan", {"plan": offer["id"]})
    assert world.api.get(f"{home}/bills")["total"] == offer["cost"]


def test_an_offers_own_export_price_stands(world, home):
    _, offer = compared(world, home, by_the_hour(0.05, 0.6, export_price=0.02))
    assert offer["cost"] == pytest.approx(DAYS * (6 * 0.05 + 4 * 0.6 - 4 * 0.02))


@pytest.mark.parametrize("home", [by_the_hour(NIGHT, DAY)], indirect=True)
def test_a_comparison_warns_when_the_homes_own_exports_earn_nothing(world, home):
    ranking, _ = compared(world, home, by_the_hour(0.05, 0.6, metering="net_value"))
    assert "credits none of your exports" in ranking["summary"]


@pytest.mark.parametrize(
    ("turns", "price"),
    [
        ("what if exports earn 8 cents?", 0.08),
        ("what if exports earn 8 cents? // and at 3 cents?", 0.03),
        ("what if my feed-in tariff drops to 3c?", 0.03),
        ("what if the feed in tariff goes from 8c to 3c", 0.03),
        ("what if my feed-in drops by 2c // 6 cents", 0.06),
        ("the utility wants to cut the buyback rate to 4 cents. how bad is that?", 0.04),
        ("what if they paid me 10c per kwh for my solar", 0.1),
        ("what happens to my bill when net metering ends? // 5 cents", 0.05),
        ("what would I pay under NEM 3? // 5 cents", 0.05),
    ],
)
def test_another_price_for_exports_changes_only_what_they_earn(world, home, turns, price):
    reply = last_reply(world, home, turns)
    assert f"would cost ${365 * 4 * (DAY - price):,.2f} a year more" in reply["text"]


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        ("how much credit did I earn from exports?", "earned $56.00"),
        ("how much feed-in credit did I get?", "earned $56.00"),
        ("what were my exports worth in February?", "earned $56.00"),
        ("how much did I feed in on February 3", "exported 4.00 kWh"),
        ("how much did my panels make in February?", "sent to the grid. Your home exported 112.0"),
        ("am I a net exporter?", "made 168.0 kWh less than the home used"),
        ("how much credit do I have banked?", "The bank is empty"),
        ("do I make more than I use?", "made 168.0 kWh less than the home used"),
        ("what are my exports worth?", "earned $56.00"),
        ("how much did I export Feb 15 to 21? // why did it drop so much?", "Feb 8 to Feb 14"),
        ("how much are my panels saving me? // I paid 900 for them, when do they pay off?", "$900"),
    ],
)
def test_questions_about_exports_and_output(world, home, turns, words):
    assert words in last_reply(world, home, turns)["text"]


def test_one_batterys_price_is_not_kept_for_two(world, home):
    turns = "would a powerwall be worth it? // what if it costs $12,000? // and two of them?"
    text = last_reply(world, home, turns)["text"]
    assert "27 kWh" in text and "12,000" not in text


def test_under_net_metering_a_battery_fills_at_night_and_leaves_the_sun_to_the_meter(world, home):
    """At best it moves one charge a day from the night to the evening, less its losses."""
    saving = world.api.get(f"{home}/what-if/battery", {"kwh": 1})["yearly_saving"]
    assert saving == pytest.approx(365 * 0.9**0.5 * (DAY - NIGHT / 0.9), rel=0.01)


def test_a_year_is_replayed_once_for_the_best_tariff_and_once_for_the_homes(
    world, home, monkeypatch
):
    replayed, run_battery = [], battery.run_battery

    def counted(home, tariff, *rest, **options):
        replayed.append(tariff.name)
        return run_battery(home, tariff, *rest, **options)

    monkeypatch.setattr(battery, "run_battery", counted)
    for night, day in ((0.2, 0.3), (0.08, 0.9), (0.15, 0.4)):
        world.api.post(f"{home}/tariff/candidates", {"tariff": by_the_hour(night, day)})
    for price in (9000, 7000):
        world.api.post(f"{home}/what-if", {"battery": {"price": price}, "tariff": {}})
    assert replayed == ["Nights at 0.08", "Nights at 0.1"]


def test_hours_may_be_named():
    assert minute_spans("noon-4pm, 9pm to midnight") == ((720, 960), (1260, 1440))
