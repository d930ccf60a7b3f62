import pytest

from homewatt.shared.contracts.turns import AnswerQuestion
from services.control.tests.household import Household, act


@pytest.fixture
def house(start):
    return Household(start)


def say(house, message, intent="device_set", after=None, **more):
    follows = "nothing" if after is None else "question" if after.asks else "answer"
    question = AnswerQuestion(
        message=message,
        intent=intent,
        follows=follows,
        focus=after.focus if after else {},
        **{"may_propose": intent not in ("device_status", "device_list")} | more,
    )
    return house.harness.context("control", role="agent").ask(question, service="control")


def proposed(answer):
    return [action["text"] for action in answer.proposal["actions"]]


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("set the thermostat to 78", "78 °F (now 75 °F)"),
        ("thermostst seventy two pls", "72 °F"),
        ("I'm freezing", "77 °F"),
        ("it's 85 in here, way too hot", "73 °F"),
        ("make it 3 degrees cooler", "72 °F"),
        ("change the ac from 75 to 79", "79 °F (now 75 °F)"),
        ("make it 21 C", "69.8 °F / 21 °C"),
        ("set the ac to 72 for two hours", "until Tue Jul 10, 14:00, then back to normal"),
        ("find me a cheaper thermostat setting", "79 °F"),
        ("switch the thermostat to heat", "set the mode to heat"),
        ("water heater to 120", "Water heater: set the temperature to 120 °F"),
        ("put the water heater in vacation mode", "turn vacation mode on"),
        ("heat water only off-peak", "110 °F (now 130 °F) every day at 06:00 until 23:00"),
        ("run the pump when power is cheapest", "every day at 23:00 until 05:00, then turn off"),
        ("trun on teh pool pmup for 90 minutes", "turn on until Tue Jul 10, 13:30"),
        ("pump on mondays from 1am to 3am", "every Mon at 01:00 until 03:00"),
        ("I plug in at 6pm, schedule the car off-peak", "start charging every day at 00:00"),
        ("run the pump off-peak, 1am to 4am", "01:00 until 04:00"),
        ("slow the pump down", "set the speed to medium"),
        ("charge the car tonight", "start charging on Wed Jul 11, 00:30 until 03:30"),
        ("set the charge limit to 90%", "charge limit to 90% (now 80%)"),
        ("start the dryer in 2 hours", "start the normal cycle on Tue Jul 10, 14:00"),
        ("discharge the battery at 3 kW", "discharge at 3 kW"),
        ("did I leave the oven on? turn it off", "Oven: turn off"),
    ],
)
def test_a_wish_becomes_one_pending_action(house, message, text):
    answer = say(house, message)
    (action,) = proposed(answer)
    assert text in action
    assert all(part in answer.text for part in ("Right now:", "HUMAN APPROVAL REQUIRED"))
    assert "You asked for it" not in answer.text
    assert house.driver.writes == []


def test_two_devices_each_get_their_own_words(house):
    answer = say(house, "set the thermostat to 76 and start the washer on quick")
    assert [(a["device"], a["value"]) for a in answer.proposal["actions"]] == [
        ("hvac", 24.44),
        ("washing_machine", "quick"),
    ]


@pytest.mark.parametrize(
    ("message", "reply", "text"),
    [
        (
            "set the thermostat to 70",
            "the upstairs one",
            "Upstairs thermostat: set the temperature",
        ),
        ("turn off the heater", "pool", "Pool heater: turn off"),
        ("turn off the heater", "the water heater", "Water heater: turn off"),
        ("make it 21 upstairs", "yes", "69.8 °F / 21 °C"),
        ("start the dishwasher at 10", "pm", "Jul 10, 22:00"),
        ("change the water heater", "125", "125 °F"),
        ("run the pump while I'm at work", "9am to 5pm", "09:00 until 17:00"),
    ],
)
def test_an_unclear_wish_gets_one_question_and_the_reply_is_understood(house, message, reply, text):
    house.put_device("hvac", name="Downstairs thermostat")
    house.put_device("upstairs_thermostat", kind="hvac")
    house.put_device("pool_heater", kind="switch")
    question = say(house, message)
    assert (question.asks, question.text.count("?"), question.proposal) == (True, 1, None)
    assert text in proposed(say(house, reply, after=question))[0]


def test_a_follow_up_adjusts_the_last_request(house):
    first = say(house, "run the pump 4 hours a day when power is cheapest")
    second = say(house, "make it 6 hours instead", after=first)
    assert "every day at 23:00 until 05:00" in proposed(second)[0]
    third = say(house, "actually start at 1am", after=second)
    assert "every day at 01:00 until 07:00" in proposed(third)[0]
    month = say(house, "how much is that a month?", after=third, may_propose=False)
    cost = third.proposal["cost"]
    assert month.facts[0].value == pytest.approx(30 * (cost["before"] - cost["after"]), abs=0.01)


def test_a_time_that_does_not_exist_is_met_with_an_offer(start):
    house = Household(start, now="2018-03-10T22:00")
    question = say(house, "run the pump at 2:30am", "device_schedule")
    assert "02:30 does not exist" in question.text
    assert "03:00" in proposed(say(house, "yes", after=question))[0]


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("make it 70 C", "out of range"),
        ("keep it between 70 and 76", "did not understand"),
        ("set the ac to 70 on June 31 at 5pm", "did not understand"),
        ("run the pump for 0 minutes", "did not understand"),
        ("preheat the oven", "never starts"),
        ("turn on the pool lights", "no such device"),
    ],
)
def test_what_cannot_be_done_is_said_and_not_proposed(house, message, text):
    assert text in say(house, message).text
    assert house.logged() == []


@pytest.mark.parametrize(
    ("message", "intent", "text"),
    [
        ("is the pump running?", "device_status", "No. Pool pump is off"),
        ("don't turn on the pump", "device_set", "proposed nothing"),
        ("what if I set the thermostat to 80?", "device_set", "only a what-if"),
        ("what would a plan save?", "plan", "only a what-if"),
        ("what's on?", "device_list", "Thermostat draws the most"),
    ],
)
def test_a_question_or_negation_files_nothing_even_under_a_standing_approval(
    house, message, intent, text
):
    house.post("standing-approvals", device="hvac", until="2018-08-01")
    answer = say(house, message, intent, may_propose=False)
    assert (text in answer.text, answer.proposal) == (True, None)
    assert house.logged() == ["standing_approval_granted"]


def test_a_reply_to_a_what_ifs_question_still_proposes_nothing(house):
    question = say(house, "what if I turned off the heater?", may_propose=False)
    assert say(house, "the water heater", after=question).proposal is None


def test_a_repeated_turn_gives_the_same_proposal(house):
    first, second = (say(house, "set it to 78", turn="turn-1") for _ in range(2))
    assert first.proposal["id"] == second.proposal["id"]
    assert house.logged() == ["proposal_created"]


def test_words_never_approve_and_the_outcome_is_told_from_the_device(house):
    answer = say(house, "set it to 78")
    assert "has not been applied" in say(house, "yes, approve it", after=answer).text
    assert house.driver.writes == []
    house.driver.before_write = lambda: True
    house.decide(answer.proposal)
    assert "Failed" in say(house, "did it work?", "device_status", after=answer).text


def test_cancelling_in_words_points_to_the_persons_own_act(house):
    held = house.do(act("hvac", "set_temperature", 80, until="20:00"))
    assert f"homewatt cancel {held['id']}" in say(house, "cancel the override").text
    assert house.setpoint_f() == 80


def test_deadlines_vacations_and_events_go_to_the_planner(house):
    ready = say(house, "car needs to be ready by 7", "device_schedule").proposal
    assert (ready["kind"], {a["device"] for a in ready["actions"]}) == ("plan", {"ev_charger"})
    away = say(house, "we're off for two weeks from tomorrow", "vacation").proposal
    assert all(a["at"] > "2018-07-11" and a["until"] > "2018-07-24" for a in away["actions"])
    event = say(house, "grid event today 4-7pm, go to 78", "demand_response")
    assert any("78 °F" in text and "16:00 until 19:00" in text for text in proposed(event))


def test_a_part_of_the_request_that_a_plan_cannot_take_is_named(house):
    answer = say(house, "away for a week, keep the house at 80", "vacation")
    assert "not 80 degrees" in answer.text
