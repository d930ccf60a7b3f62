"""What-ifs in a household's words, on a home that draws 1 kW all year."""

from datetime import UTC, datetime
from itertools import count

import numpy as np
import pytest

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.tariffs.own_format import tariff_from
from homewatt.analysis.tariffs.store import update_tariff
from tests.analysis_shortcuts import store_readings
from tests.harness import Harness

PEAK, OFF_PEAK = 0.3, 0.1
PEAK_KWH = 365 * 5
BILLS = PEAK_KWH * PEAK + 365 * 19 * OFF_PEAK
TARIFF = {
    "energy": [
        {"name": "Peak", "price": PEAK, "hours": "16:00-21:00"},
        {"name": "Off-peak", "price": OFF_PEAK},
    ]
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    now, ids = datetime(2025, 3, 12, 15, tzinfo=UTC), count()
    world = Harness(tmp_path_factory.mktemp("data"), ["router", "analysis"], now=now)
    path, ctx = world.home(timezone="America/Phoenix"), world.context("analysis")
    start_s = int(datetime(2023, 1, 1, 7, tzinfo=UTC).timestamp()) + 3600 * np.arange(8760)
    whole = Series(start_s, start_s + 3600, np.ones(8760))
    store_readings(ctx, Readings(imported=whole), name="made")
    update_tariff(ctx, lambda _: tariff_from(TARIFF))

    def last_reply(turns):
        conversation = f"c{next(ids)}"
        for message in turns.split(" // "):
            body = {"message": message, "conversation": conversation}
            reply = world.api.post(f"{path}/chat", body)
            if reply["suggestions"] == ["Yes", "No"]:
                assert not reply["facts"]
                reply = world.api.post(f"{path}/chat", body | {"message": "Yes"})
        return reply

    yield last_reply
    world.host.close()


FIGURES = {
    "what if peak goes up 10 cents a kWh": 0.1 * PEAK_KWH,
    "if the peak price goes to 50 cents, what would I pay": 0.2 * PEAK_KWH,
    "what if rates go up 10% // and if they go up another 10%?": 0.21 * BILLS,
    "if prices rise 5% a year, what is my bill in 2027?": (1.05**2 - 1) * BILLS,
    "say I shift a quarter of my peak use to off-peak": PEAK_KWH / 4 * (PEAK - OFF_PEAK),
    "what would a 500 W heater cost from 5 to 9 pm every day": 0.5 * 4 * 365 * PEAK,
    "what if the fridge used 20% less // 1000 kWh a year": 200 * BILLS / 8760,
    "we paid $12,000 for our panels and they save $100 a month. When do we break even?": 10,
}


@pytest.mark.parametrize(("turns", "figure"), FIGURES.items())
def test_the_first_fact_is_the_answer(ask, turns, figure):
    assert ask(turns)["facts"][0]["value"] == pytest.approx(figure, rel=0.005)


def facts(reply):
    return {fact["name"]: fact["value"] for fact in reply["facts"]}


def test_a_payment_and_the_years_ahead_are_set_against_the_saving(ask):
    saving = facts(ask("would 4 kW of solar pay"))["saving a year"]
    lease = ask("Is a 4 kW lease at $90 a month a good deal? It goes up 2.9% a year")
    assert lease["text"].startswith("This does not count “2.9% a year”.")
    assert facts(lease)["ahead a month"] == pytest.approx(saving / 12 - 90, abs=0.01)
    bought = facts(
        ask("would 4 kW of solar at $2 a watt pay back in 2 years if rates rise 10% a year")
    )
    assert bought["saving in all"] == pytest.approx(2.1 * saving, abs=0.01)
    assert bought["payback"] == pytest.approx(8000 / saving, abs=0.01)


def test_two_sizes_are_each_priced_as_they_would_be_alone(ask):
    both = ask("2 kW or 8 kW of solar at $3 a watt, which makes more sense?")
    assert both["text"].startswith("The second saves most each year. The first pays for itself")
    paybacks = [fact["value"] for fact in both["facts"] if fact["name"] == "payback"]
    alone = [facts(ask(f"would {kw} kW of solar for ${3000 * kw} pay")) for kw in (2, 8)]
    assert paybacks == [each["payback"] for each in alone]


def test_only_what_a_purchase_costs_beyond_the_other_choice_is_paid_back(ask):
    quote = "$3,000 for a heat pump water heater or $1,000 for another electric tank, worth it?"
    assert facts(ask(quote))["price"] == 2000


def test_a_bill_that_puzzles_an_owner_of_panels_is_explained(ask):
    assert ask("Why do I still have a bill if I have solar")["request"]["topic"] == "bill_items"


def test_the_chips_show_a_payment_and_what_is_not_counted(ask):
    reply = ask("Is a 4 kW lease at $90 a month a good deal? It goes up 2.9% a year")
    assert [chip["label"] for chip in reply["understood"]] == [
        "new solar panels, 4 kW",
        "$90.00 a month to pay",
        "not counting “2.9% a year”",
    ]
