import zlib

import pytest

from homewatt.router.chat.profiles import stated
from homewatt.router.understanding import classifier as classifiers
from homewatt.router.understanding.intents import ROUTES, examples
from homewatt.router.understanding.mood import may_propose
from homewatt.router.understanding.small_talk import without_small_talk
from homewatt.router.understanding.splitting import split
from homewatt.shared.domain.language import Words
from homewatt.shared.home import Profile

MAY_PROPOSE = [
    "Set the thermostat to 70",
    "can you set the thermostat to 70?",
    "Would you mind turning the pump off?",
    "turn the pump off, will you?",
    "thermostat 68",
    "stop charging",
    "I don't like how hot it is, set the AC to 72",
    "we won't be home for two weeks",
    "charge the car by 7 but don't start before 11",
    "I'd like the heat at 67",
    "I leave at 7 and need the car on 80%",
    "There's a grid event at 4. Can you help?",
    "We're away next week, what can you do? Please set the house up.",
    "run the dishwasher when it is cheapest",
    "have the car charged by 6",
    "make sure the pool pump is off",
    "if possible, start the dryer at 10pm",
    "do the dishes at midnight",
]


@pytest.mark.parametrize("message", MAY_PROPOSE)
def test_an_order_or_a_need_may_propose(message):
    assert may_propose(Words(message).text)


MAY_NOT_PROPOSE = [
    "is the pump running?",
    "is the pump running",
    "pump off?",
    "can you tell me if the pump is on",
    "Can I set the thermostat to 70?",
    "could you turn it off if I asked?",
    "how do I turn off the pump",
    "should I set it to 78",
    "what if I set the AC to 78",
    "suppose you turned the heater off",
    "imagine: set the AC to 80",
    "I'm thinking about lowering the heat to 64",
    "dont turn off the pump",
    "please do NOT start charging",
    "never run the dryer at 5pm",
    "I'd rather you didn't change the thermostat",
    "no need to boost the water",
    "leave the pump on",
    "Set the AC to 70. Actually, don't.",
    "Turn off the pump, good idea?",
    "I turned the pump off yesterday",
    "I set the thermostat to 70 this morning",
    "the thermostat is set to 72",
    "my neighbour said to set the water heater to 110",
    "Set the AC to 78 - would that save anything",
    "just checking the pump is off",
    "under no circumstances turn the heat off",
    "the pump shouldn't be turned off",
    "why did you turn the AC off",
    "I need to know whether the car is charging",
    "stop suggesting I turn the AC up",
    "tomorrow will the pump run at 2am",
]


@pytest.mark.parametrize("message", MAY_NOT_PROPOSE)
def test_a_question_what_if_negation_or_report_may_not(message):
    assert not any(may_propose(Words(piece).text) for piece in split(message))


@pytest.mark.parametrize(
    ("message", "count"),
    [
        ("How much did I buy in May, and what was that month's bill?", 2),
        ("turn off the pump and tell me the weather", 2),
        ("What did the dryer use? Also, set the AC to 75.", 2),
        ("How much did the washer and dryer use between May and July?", 1),
        ("We had guests. It was hot. How much did we use?", 1),
        ("What if I set the AC to 78 and turn off the pump?", 1),
        ("Should I lower the heat and stop the pool pump?", 1),
        ("Don't start the dryer and run the dishwasher", 1),
    ],
)
def test_a_message_is_cut_only_between_requests(message, count):
    assert len(split(message)) == count


def test_there_are_over_a_thousand_distinct_examples_and_some_for_each_intent():
    assert len({example.text.lower() for example in examples()}) == len(examples()) > 1000
    assert {example.label.partition("/")[0] for example in examples()} == set(ROUTES)


def test_terms_alone_route_most_examples_that_were_held_out():
    held = [e for e in examples() if zlib.crc32(e.text.encode()) % 5 == 0]
    lexical = classifiers.fit([e for e in examples() if e not in set(held)], None)
    right = [lexical.guesses(e.text)[0].route == ROUTES[e.label.partition("/")[0]] for e in held]
    assert sum(right) > 0.8 * len(held)


def test_a_damaged_cache_is_fitted_afresh(tmp_path, monkeypatch):
    monkeypatch.setattr(classifiers, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(classifiers, "examples", lambda: examples()[::10])
    first = classifiers.cached_classifier(None).guesses("what was my bill")
    assert classifiers.cached_classifier(None).guesses("what was my bill") == first
    [saved] = tmp_path.glob("*.npz")
    saved.write_bytes(saved.read_bytes()[:100])
    assert classifiers.cached_classifier(None).guesses("what was my bill") == first


@pytest.mark.parametrize(
    ("message", "profile"),
    [
        ("We rent, and I'm new to all this", Profile(level="beginner", constraints=["renter"])),
        ("I really care about the environment", Profile(priorities=["environment"])),
        ("I'm a software engineer", Profile(level="expert")),
        ("I'm not an expert", Profile()),
        ("Are there rebates if I rent?", Profile()),
        ("I rent out my basement", Profile()),
    ],
)
def test_the_profile_takes_only_what_is_stated(message, profile):
    assert stated(Profile(), message) == profile


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("I must dash before lunch. What did the AC cost?", "What did the AC cost?"),
        ("If you insist. Turn off the pump.", "Turn off the pump."),
        ("Keep it brief. My May bill?", "My May bill?"),
        ("We were away in July. How much did we use?", None),
        ("My aquarium is huge. How much does it use?", None),
        ("Just hypothetically. Set the heat to 80.", None),
        ("Set the heat to 80. Just kidding.", None),
    ],
)
def test_small_talk_is_left_out_but_background_and_reservations_stay(message, kept):
    assert without_small_talk(message) == (kept or message)
