"""Questions that are not one figure, and what a household tells, on the home of test_questions."""

import pytest

from homewatt.router.understanding.questions.topics import topics
from tests.test_questions import JULY_KWH, JUNE_KWH, Household


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    household = Household(tmp_path_factory.mktemp("data"))
    yield household
    household.world.host.close()


@pytest.fixture
def tell(tmp_path):
    household = Household(tmp_path)
    yield household
    household.world.host.close()


JUNE, JULY = (
    {"first": "2018-06-01", "last": "2018-06-30"},
    {"first": "2018-07-01", "last": "2018-07-31"},
)
READINGS = {
    "is something wrong with the dryer": {"topic": "health", "of": ["dryer"]},
    "would I be better off on Octopus Go?": {"topic": "tariffs"},
    "should I switch to Economy 7?": {"topic": "tariffs"},
    "was July 10 normal": {"topic": "unusual_days"},
    "was the July bill normal for us?": {"topic": "bill_change", "periods": [JULY]},
    "We got a new dryer on July 1. Is it using less than the old one?": {
        "topic": "before_after",
        "of": ["dryer"],
        "on": "2018-07-01",
    },
    "we had the attic insulated, did it help? // July 1": {
        "topic": "before_after",
        "on": "2018-07-01",
    },
    "The July bill is high. What changed from June?": {"periods": [JULY], "versus": JUNE},
    "is my radon fan working?": {"topic": "health", "of": ["radon fan"]},
    "has the standby load crept up": {"topic": "always_on_trend"},
    "does hot weather push up our usage": {"topic": "weather_effect"},
    "what did June cost // the paper bill says 90, why the difference": {
        "topic": "bill_check",
        "amount": 90,
        "periods": [JUNE],
    },
    "My bill for June says $212. Is that right? // sorry, it's $121": {
        "amount": 121,
        "periods": [JUNE],
    },
    "show me June's bill // break that down for me": {"topic": "bill_items", "periods": [JUNE]},
    "what did we pay in June // show me the line items": {"topic": "bill_items", "periods": [JUNE]},
    "what was my last bill // why was that different from June?": {
        "periods": [JULY],
        "versus": JUNE,
    },
    "what is my always-on load // how do I get it down": {"kind": "advise", "about": "standby"},
    "am I on the best plan // by how much a year": {"topic": "tariffs"},
    "how can I save money // tell me more about the first one": {"kind": "advise", "step": 1},
    "how can I save money // how do I do that? // and the next one": {"step": 2},
    "how can I save money // what about the second one // why?": {"step": 2},
    "what did June cost // what's eating all my electricity": {"periods": []},
    "what did June cost // what's using all the power in this house": {"periods": []},
    "what did June come to": {"topic": "bill", "periods": [JUNE]},
    "why do I pay a fixed charge": {"kind": "tariff", "part": "fixed"},
    "what did June cost // what was using the most": {"periods": [JUNE]},
    "did we use more in June or July // what happened on July 10": {"topic": "unusual_days"},
}


@pytest.mark.parametrize(("turns", "parts"), READINGS.items())
def test_the_topic_and_its_parts_are_those_meant(ask, turns, parts):
    reply = ask(turns)
    assert {name: (reply["request"] or {}).get(name) for name in parts} == parts, reply["text"]


@pytest.mark.parametrize(
    ("turns", "figures"),
    [
        (
            "the utility says I used 700 kWh in June, does that match?",
            [JUNE_KWH, 700, 700 - JUNE_KWH],
        ),
        ("what will my bill be next June", [85]),
        ("is our usage going up", [(JULY_KWH - 26) / 30 - (JUNE_KWH + 1) / 30]),
    ],
)
def test_an_account_opens_on_its_figures(ask, turns, figures):
    given = [fact["value"] for fact in ask(turns)["facts"]]
    assert given[: len(figures)] == pytest.approx(figures, abs=0.011)


@pytest.mark.parametrize(
    "message",
    [
        "why did my cable bill go up in July",
        "our gas bill doubled in July. Can you tell me why?",
        "the hinge on my laptop is broken, any quick fix?",
        "set a budget of $400 for our camping gear",
        "The couple next door have the same floor plan. What do they pay?",
        "what was my June bill // has it been paid?",
        "what is the fixed charge // so over a year?",
    ],
)
def test_another_matter_gets_no_figure(ask, message):
    assert ask(message)["facts"] == []


@pytest.mark.parametrize("topic", [t for t in topics().values() if t.name != "home_fact"])
def test_the_way_of_asking_that_is_suggested_is_understood(ask, topic):
    reply = ask(topic.asks)
    assert (reply["intents"], reply["asks"]) == ([topic.intent], False), reply["text"]


def test_a_budget_is_kept_corrected_and_removed(tell):
    def budget():
        return tell.world.api.get(f"{tell.path}/budget")["amount"]

    tell("am I on track to stay under $70 this month?")
    tell("my budget is $30 a week")
    assert budget() is None
    tell("I want to keep the bill under $150 a month // actually make it 140")
    assert budget() == 140
    tell("remove my budget")
    assert budget() is None


@pytest.mark.parametrize(
    ("message", "has"),
    [
        ("we heat with gas and we have no EV", {"heating": False, "ev": False}),
        ("our water heater is a heat pump one", {"water_heater": True}),
        ("we don't have a pool", {"pool": False}),
        ("we don't heat the pool", {}),
        ("we heat the pool with gas", {}),
        ("we used to have a pool", {}),
        ("we don't have gas heating", {}),
        ("do we have electric heating?", {}),
    ],
)
def test_only_what_is_plainly_said_of_the_home_is_stored(tell, message, has):
    tell(message)
    stored = tell.world.api.get(f"{tell.path}/equipment")["equipment"]
    assert {use: said for use, said in stored.items() if said is not None} == has


def test_a_named_date_serves_in_a_later_question(tell):
    tell("call July 1 the new dryer")
    assert tell("how much have we used since the new dryer?")["facts"][0]["value"] == JULY_KWH
    reply = tell("did the new dryer make a difference?")
    assert reply["skills"][-1] == "compare_before_after"
    assert "Jul 1, 2018" in reply["text"]


def test_a_step_of_the_advice_says_how_to_take_it_and_what_it_rests_on(ask):
    advice, step = ask("how can I save money"), ask("how can I save money // how do I do that")
    # A quarter of the 880 W above a lean home's, all year, at 10 cents.
    assert step["facts"][0]["value"] == pytest.approx(0.22 * 8760 * 0.1, abs=0.1)
    assert "power strip" in step["text"] and "power strip" not in advice["text"]
    assert "assumed to be avoidable" in step["text"] and "only 61 days" in step["text"]
    assert "I found only" in ask("how can I save money // and number 9?")["text"]


def test_kinds_of_day_are_drawn_by_the_day_as_they_are_compared(ask):
    reply = ask("did we use more on weekends than on weekdays in June")
    assert reply["chart"]["series"][0]["values"] == [25, 25]
    assert "With fewer such days, the total was 300.0 kWh lower." in reply["text"]


@pytest.mark.parametrize(
    ("message", "next_step"),
    [
        ("what will my next bill be", "end on Jul 31, 2018, so import newer ones"),
        ("what did June cost // that seems like a lot", "set it against your own past"),
        ("is my meter broken", "Your utility can test it"),
        ("could the meter be wrong", "Your utility can test it"),
        ("how much do we use overnight while we're asleep", "488.0 kWh between 10 pm and 6 am"),
        ("how do I switch", "Only your utility can move you"),
        ("I uploaded the wrong file", "has an Undo button"),
        ("how do I undo an import", "has an Undo button"),
        ("what's the fixed charge for", "$10.00 a month. A fixed charge pays for your meter"),
    ],
)
def test_a_newcomer_is_told_what_to_do_or_what_it_means(ask, message, next_step):
    assert next_step in ask(message)["text"]
