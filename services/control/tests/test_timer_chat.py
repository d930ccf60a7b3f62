"""Timers and needs in chat. It is 19:00, and a kWh costs 0.10 from 23:00 to 06:00, else 0.30."""

import pytest

from services.control.tests.household import Household


@pytest.fixture
def plain(start):
    return Household(start, now="2018-07-10T19:00", also=["router"], template=None)


@pytest.fixture
def smart(start):
    return Household(start, now="2018-07-10T19:00", also=["router"])


def say(house, *messages):
    return [house.post("chat", message=message, conversation="c") for message in messages][-1]


@pytest.mark.parametrize(
    ("messages", "start_at", "cost"),
    [
        (["When should I run the dishwasher tonight?"], "23:00", 0.14),
        (
            ["run the dishwasher when it's cheapest", "it takes 3 hours and uses 1 kWh"],
            "23:00",
            0.1,
        ),
        (["when should I start the dishwasher", "by midnight"], "22:00", 0.28),
        (["when should I run the washer tonight after 2am", "and the dryer?"], "02:00", 0.3),
        (["what's the cheapest time to run the dryer tomorrow afternoon?"], "12:00", 0.9),
        (
            ["My car has a 60 kWh battery, it's at 35%, I need 80% by 2am, 7.5 kW charger"],
            "22:00",
            4.5,
        ),
        (["charge the car to 80% by 7am", "60", "35%"], "23:00", 3.0),
    ],
)
def test_a_home_with_no_devices_is_told_when_to_start(plain, messages, start_at, cost):
    reply = say(plain, *messages)
    facts = {fact["name"]: fact["value"] for fact in reply["facts"]}
    assert (facts["start"], facts["expected_cost"]) == (start_at, pytest.approx(cost))
    assert "switches nothing" in reply["text"] and not reply["proposal"]


def test_a_described_car_is_remembered_and_tonights_charge_is_not(plain):
    say(plain, "I drive a Leaf with a 40 kWh battery and a 3.6 kW charger, it's at 50%")
    reply = plain.post("chat", message="when should I charge the car from 20% to full?")
    assert "From 20% to 100% of 40 kWh" in reply["text"] and "at 3.6 kW" in reply["text"]
    (car,) = plain.get("timers")["timers"]
    assert (car["load"]["capacity_kwh"], car["load"]["charge_percent"]) == (40, 50)


def test_asking_when_proposes_nothing_and_an_order_after_it_does(smart):
    asked = say(smart, "When should I run the dishwasher tonight?")
    assert not asked["proposal"]
    for order in (asked["suggestions"][0], "have the dishwasher done by 6am"):
        reply = say(smart, "When should I run the dishwasher tonight?", order)
        assert reply["proposal"]["actions"][0]["device"] == "dishwasher"


def test_chat_keeps_a_need_names_a_miss_and_points_to_withdrawing(smart):
    smart.decide(say(smart, "the car needs 90% by 7am")["proposal"])

    def fresh(message):
        return smart.post("chat", message=message)

    joined = fresh("run the dishwasher when it's cheapest")["proposal"]
    assert {action["device"] for action in joined["actions"]} == {"dishwasher", "ev_charger"}
    for message in ("plan everything but the car", "grid event from 1am to 5am"):
        assert "miss a need of the running plan (EV charger at 90%" in fresh(message)["text"]
    for message in ("I don't need the car charged any more", "take the car out of the plan"):
        assert "Withdraw button" in fresh(message)["text"]
    assert "will still start EV charger" in fresh("stop charging the car")["text"]
    assert "in the running plan" in fresh("when should I charge the car?")["text"]
