"""Qualifiers that change what is asked. The readings are those of `Asker`."""

import pytest

from services.analysis.tests.test_answering import NOW, Asker
from tests.harness import Harness

JUNE_KWH, JULY_KWH = 720 + 30, 744 + 62 + 2


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    world = Harness(tmp_path_factory.mktemp("data"), ["analysis"], now=NOW)
    yield Asker(world)
    world.host.close()


@pytest.mark.parametrize(
    ("message", "intent", "value"),
    [
        ("usage in July, not June", "usage_total", JULY_KWH),
        ("don't tell me about July, I want June's bill", "bill", 85),
        ("use in 2018 except July", "usage_total", JUNE_KWH),
        ("June outside of 6-7pm", "usage_total", 30 * 23),
        ("the latest week of my data", "usage_total", 7 * 26),
        ("the dryer ran all day. total for June?", "appliance_usage", JUNE_KWH),
        ("the oven was on forever, how much was used on June 3", "appliance_usage", 25),
        ("the dryer ran all day. how much did it use in June?", "appliance_usage", 30),
        ("our bill seems high, what did we use in June", "usage_total", JUNE_KWH),
        ("June 1 and June 5", "usage_total", 50),
        ("what did weekends cost in June", "bill", 9 * 2.5),
        ("what did the dryer cost from 6 to 6:30pm in June", "bill", 1.5),
        ("dryer in June, kWh and dollars", "appliance_usage", 3),
        ("how many days were over 25.5 kWh", "usage_total", 31),
        ("how many days under 25.5 kWh", "usage_total", 30),
        ("top 2 days in July", "usage_total", 28),
        ("how many times did the dryer run in June", "appliance_usage", 30),
        ("what does one load in the dryer cost in July", "appliance_usage", 0.2),
        ("off-peak kWh in June", "usage_total", 30 * 19),
        ("my average price per kWh in June", "tariff_explain", 85 / JUNE_KWH),
        ("is there a fixed charge", "tariff_explain", 10),
        ("which bills were over $90", "bill", 1),
        ("a 1,500 watt heater for 8 hours", "what_if", 1.2),
        ("what if prices rise 10%", "what_if", (85 + 90.8) / 10),
        ("how much will I use next June", "usage_total", JUNE_KWH),
    ],
)
def test_the_first_figure_is_the_one_asked_for(ask, message, intent, value):
    answer = ask(message, intent)
    assert [fact.value for fact in answer.facts[:1]] == pytest.approx([value], abs=1e-4), (
        answer.text
    )


@pytest.mark.parametrize(
    ("message", "intent", "topic", "said"),
    [
        ("how much gas did I use in June", "usage_total", "", "none for gas"),
        ("what are we using right now", "usage_total", "", "not live"),
        ("would a heat pump save money", "what_if", "setpoint", "can't price that purchase"),
        ("is that a lot for a family of 4", "usage_total", "benchmark", "no readings from other"),
        ("which day of the week is heaviest", "weekday_weekend", "", "Tuesdays are the heaviest"),
        ("when did the dryer last run", "appliance_usage", "", "6 pm on Jul 31, 2018"),
        ("list my bills", "bill", "", "- June 2018: $85.00\n- July 2018: $90.80"),
        ("any gaps in my data", "data_status", "", "no whole day is missing"),
    ],
)
def test_the_reply_is_about_what_was_asked(ask, message, intent, topic, said):
    assert said in ask(message, intent, topic).text


def test_follow_ups_change_the_measure_or_weigh_the_last_two_answers(ask):
    ask("dryer in June", "appliance_usage")
    assert ask("in dollars?", "appliance_usage", follows="answer").facts[0].value == 3
    assert ask("and in kWh?", "appliance_usage", follows="answer").facts[0].value == 30
    ask("and July?", "appliance_usage", follows="answer")
    assert ask("which was higher?", "appliance_usage", follows="answer").facts[0].value == 32
