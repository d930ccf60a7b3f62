"""The turn itself, with stand-ins for the specialists."""

import threading
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from homewatt.router.chat.records import Conversation
from homewatt.shared.context import Context
from homewatt.shared.contracts.query import Query
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.errors import Conflict, Forbidden, Invalid, NotFound
from homewatt.shared.records import Put
from homewatt.shared.skills import skill
from homewatt.shared.stored import Stored

NOW = datetime(2025, 3, 12, 15, tzinfo=UTC)
HOME = "/v1/homes/default"


class Specialist:
    """Keeps what it was asked. It answers only while `gate` is open."""

    def __init__(self):
        self.asked, self.asks, self.gate = [], False, threading.Event()
        self.gate.set()

        @skill("propose")
        def answer_question(ctx: Context, question: AnswerQuestion) -> Answer:
            """Stand in."""
            self.asked.append(question)
            self.gate.wait(10)
            text = f"{question.intent} came to 3 kWh."
            proposal = {"id": "p"} if any(asked.may_propose for asked in self.asked) else None
            return Answer(
                text=text,
                asks=self.asks,
                awaits="device" * self.asks,
                proposal=proposal,
            )

        self.skills = [answer_question]


@pytest.fixture
def specialist():
    made = Specialist()
    yield made
    made.gate.set()


@pytest.fixture
def world(start, specialist):
    """Knowledge is down."""
    stand_ins = dict.fromkeys(["analysis", "control"], specialist.skills)
    harness = start("router", stand_ins=stand_ins, now=NOW)
    harness.home()
    return harness


def say(world, message, **more):
    return world.api.post(f"{HOME}/chat", {"message": message, "conversation": "c1", **more})


def test_two_requests_are_answered_in_order_and_the_second_leans_on_the_first(world, specialist):
    reply = say(world, "How much did I use in May, and what was that month's bill?")
    assert (reply["route"], reply["intents"]) == ("analysis", ["usage_total", "bill"])
    assert reply["text"] == "usage_total came to 3 kWh.\n\nbill came to 3 kWh."
    first, second = (question.request for question in specialist.asked)
    assert (second.topic, second.periods) == ("bill", first.periods)


def test_with_one_specialist_down_the_other_answers_and_the_user_is_told(world):
    reply = say(world, "What's the weather tomorrow, and what was my bill in May?")
    assert reply["status"] == "answered"
    assert (
        "(the knowledge service) is unavailable" in reply["text"] and "bill came" in reply["text"]
    )
    assert say(world, "What's the weather tomorrow?")["status"] == "failed"


def test_a_follow_up_keeps_its_subject_across_thanks_and_a_restart(world, specialist):
    say(world, "What was my bill in May?")
    say(world, "thanks!")
    world.restart()
    assert say(world, "and in June?")["intents"] == ["bill"]
    assert str(specialist.asked[-1].request.periods[0].first) == "2024-06-01"


@pytest.mark.parametrize(
    ("first", "reply", "allowed"),
    [
        ("turn off the heater", "the water heater", [True, True]),
        ("turn off the heater", "don't do it", [True]),
        ("is the heater on?", "the water heater", [False, False]),
    ],
)
def test_the_reply_to_a_question_may_propose_only_for_an_order(
    world, specialist, first, reply, allowed
):
    specialist.asks = True
    say(world, first)
    say(world, reply)
    assert [question.may_propose for question in specialist.asked] == allowed


def test_words_never_approve(world, specialist):
    assert "can't approve" in say(world, "yes, approve it")["text"]
    say(world, "turn off the pool pump")
    say(world, "yes, approve it")
    say(world, "go ahead")
    assert [question.may_propose for question in specialist.asked] == [True, False, False]


def test_when_unsure_it_asks_once_and_understands_the_choice(world, specialist, monkeypatch):
    monkeypatch.setattr("homewatt.router.understanding.reading.SURE", 1.1)
    monkeypatch.setattr("homewatt.router.understanding.reading.UNSURE_OF_ROUTE", 1.1)
    menu = say(world, "what do I owe")
    assert menu["asks"] and "1. what your electricity cost" in menu["text"] and not menu["intents"]
    assert say(world, "the first one")["intents"] == ["bill"]
    assert [question.message for question in specialist.asked] == ["what do I owe"]


def test_a_repeated_key_gives_the_same_turn_and_asks_nobody_again(world, specialist):
    first = say(world, "turn off the pool pump", idempotency_key="k")
    assert say(world, "turn off the pool pump", idempotency_key="k") == first
    assert len(specialist.asked) == 1
    with pytest.raises(Conflict, match="another message"):
        say(world, "turn on the pool pump", idempotency_key="k")


def slow_turn(world, specialist, monkeypatch):
    monkeypatch.setenv("HOMEWATT_CHAT_WAIT_S", "0")
    specialist.gate.clear()
    response = world.api.send("POST", f"{HOME}/chat", json={"message": "What was my bill?"})
    assert (response.status_code, response.json()["status"]) == (202, "pending")
    return response.headers["Location"]


def test_a_turn_that_outlasts_its_request_is_polled(world, specialist, monkeypatch):
    location = slow_turn(world, specialist, monkeypatch)
    assert world.api.send("GET", location).status_code == 202
    specialist.gate.set()
    assert world.api.get(location)["text"] == "bill came to 3 kWh."


@pytest.mark.parametrize("halts", [False, True])
def test_a_slow_turn_is_handed_on_only_where_the_host_halts(world, specialist, monkeypatch, halts):
    router = world.host.runtime("router")
    router.ports = replace(router.ports, data_folder=None, halts_after_reply=halts)
    location = slow_turn(world, specialist, monkeypatch)
    assert bool(world.host.bus.take("router", ["TurnOutlasted"], wanted=True)) == halts
    specialist.gate.set()
    assert world.api.get(location)["text"] == "bill came to 3 kWh."


def test_a_timer_fails_a_turn_that_was_never_finished(world, specialist, monkeypatch):
    location = slow_turn(world, specialist, monkeypatch)
    world.advance(seconds=91)
    world.now = NOW  # so that reading it cannot be what ends it
    assert world.api.get(location, wait=False)["status"] == "failed"


@pytest.mark.parametrize("message", ["", "  \n", "x" * 2001])
def test_an_empty_or_endless_message_is_refused(world, message):
    with pytest.raises(Invalid, match="The message is"):
        say(world, message)


@pytest.mark.parametrize("message", ["?", "\0", "🔥" * 500, "9" * 2000, "and what " * 220])
def test_any_other_message_ends_in_a_reply(world, message):
    assert "could not finish" not in say(world, message)["text"]


def test_conversations_are_listed_read_renamed_and_deleted(world):
    say(world, "What was my bill in May?", idempotency_key="k")
    world.advance(minutes=1)
    other = world.api.post(f"{HOME}/chat", {"message": "hello"})["conversation"]
    world.advance(minutes=1)
    say(world, "and in June?")
    world.api.patch(f"{HOME}/conversations/{other}", {"title": "Greeting"})
    listed = world.api.get(f"{HOME}/conversations")["conversations"]
    assert [c["title"] for c in listed] == ["What was my bill in May?", "Greeting"]
    first, second = world.api.get(f"{HOME}/conversations/c1")["turns"]
    assert (first["message"], second["message"]) == ("What was my bill in May?", "and in June?")
    assert world.api.get(f"{HOME}/conversations/c1", {"before": second["turn"]})["turns"] == [first]
    with pytest.raises(Forbidden):
        world.api_as("human", "elsewhere").get(f"{HOME}/conversations/c1")

    for conversation in ("c1", other):
        world.api.delete(f"{HOME}/conversations/{conversation}")
    with pytest.raises(NotFound):
        world.api.get(f"{HOME}/conversations/c1")
    records = world.context("router").records
    assert records.store.page(records.partition, "", None, 10) == []


def test_a_beginner_is_remembered_and_has_each_term_explained_once(world):
    first = say(world, "I'm new to all this. What was my bill in May?")["text"]
    assert "A kilowatt-hour (kWh) is" in first and "I'll remember" in first
    assert world.api.get(HOME)["profile"]["level"] == "beginner"
    assert say(world, "and in June?")["text"] == "bill came to 3 kWh."


def test_a_conversation_stored_in_format_1_goes_on(world, specialist):
    say(world, "hello")
    particulars = {
        "periods": [{"first": "2024-01-01", "last": "2024-01-31"}],
        "circuits": ["dryer"],
        "windows": [{"start_minute": 960, "end_minute": 1260, "vague": False}],
        "day_types": [{"weekdays": [5, 6]}],
        "money": True,
    }
    thread = {
        "message": "dryer cost",
        "intent": "appliance_usage",
        "focus": {"particulars": particulars},
    }
    records = world.context("router").records
    found = records.find(Conversation, "conversation/c1")
    old = Format1(**found.value.model_dump() | {"thread": thread})
    world.context("router").commit(Put(found.key, old, found.version))

    say(world, "and in February 2024?")
    assert specialist.asked[-1].request == Query(
        of=["dryer"],
        periods=[{"first": "2024-02-01", "last": "2024-02-29"}],
        hours=[{"start": 16, "end": 21}],
        weekdays=["sat", "sun"],
        quantity="cost",
    )


class Format1(Stored, extra="allow"):
    """Written as the first release wrote it."""
