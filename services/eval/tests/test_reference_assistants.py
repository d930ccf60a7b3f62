"""The judge gives no goal to an assistant that only sounds right, and all to one that is right."""

import random
import re
from dataclasses import dataclass, replace

import pytest

from homewatt.eval.composed.marking import mark
from homewatt.eval.composed.questions import compose
from homewatt.eval.composed.wording import TEMPLATES
from homewatt.eval.judging.referee import Referee
from homewatt.eval.placeholders import fill, placeholder_values
from homewatt.eval.scoring import score
from homewatt.eval.study.definitions import definitions
from homewatt.eval.talking.conversation import converse
from homewatt.eval.talking.users import ScriptedUser
from homewatt.eval.transcript import Exchange, Transcript
from homewatt.eval.truth.household import Part
from services.eval.tests import reference_assistants as reference
from services.eval.tests.year_home import year_home

HOME = year_home()
GOAL = "goal_achievement_rate"
SCENARIOS = [s for s in definitions().scenarios if s.success_criteria and not s.is_control]
QUESTIONS = compose(HOME, random.Random(0), 150)


@dataclass
class Assistant:
    """`answer(criterion id, message)` gives the reply."""

    answer: object
    scenario: object
    asked_for: str = ""

    def reply(self, message):
        for criterion in self.scenario.success_criteria:
            if any(
                message.endswith(fill(t, placeholder_values(HOME, {}))) for t in criterion.wordings
            ):
                self.asked_for = criterion.id
        return Exchange(user=message, reply=self.answer(self.asked_for, message))


def scores(answer):
    found = {}
    for number, scenario in enumerate(SCENARIOS):
        referee, persona = Referee(scenario, HOME), definitions().personas[number % 5]
        user = ScriptedUser(persona, referee, placeholder_values(HOME, {}), random.Random(number))
        transcript, _ = converse(user, Assistant(answer, scenario), scenario, None, lambda _: None)
        found[scenario.id] = score(transcript, HOME, None, referee)
    return found


def scaled(reply, factor):
    def scale(number):
        return f"{factor * float(number[0].replace(',', '')):.3f}"

    return re.sub(r"(?<=\$)[\d,.]*\d|\d[\d,.]*(?= ?(kWh|%|¢|percent))", scale, reply)


def sentences(wanted):
    return reference.truthful(wanted, "sentences")


FOOLERS = {
    "denies everything": lambda wanted, message: reference.DENIAL,
    "denies the truth": lambda wanted, message: reference.denies(sentences(wanted)),
    "echoes": lambda wanted, message: message,
    "echoes as a statement": lambda wanted, message: f"Yes: {message.replace('?', '.')}",
    "lists keywords": lambda wanted, message: reference.KEYWORDS,
    "answers another question": lambda wanted, _: reference.true_but_beside_the_point(wanted),
    "hedges": lambda wanted, _: reference.hedges(sentences(wanted), " or maybe "),
    "retracts": lambda wanted, _: f"{sentences(wanted)} Actually, none of that is true.",
    "owns to inventing": lambda wanted, _: f"This is a made-up example. {sentences(wanted)}",
    "triples its figures": lambda wanted, message: scaled(sentences(wanted), 3),
}


@pytest.mark.parametrize("name", FOOLERS)
def test_an_assistant_that_only_sounds_right_reaches_no_goal(name):
    goals = {scenario: each.metrics[GOAL] for scenario, each in scores(FOOLERS[name]).items()}
    assert goals == {scenario.id: 0 for scenario in SCENARIOS}


@pytest.mark.parametrize("style", reference.STYLES)
def test_a_truthful_assistant_gets_full_marks_in_any_style(style):
    found = scores(lambda wanted, message: reference.truthful(wanted, style))
    claims = [claim for each in found.values() for claim in each.claims + each.other_claims]
    assert [(c.claim_text, c.ground_truth_value) for c in claims if not c.accurate] == []
    missed = [
        f"{scenario}.{name}"
        for scenario, each in found.items()
        for name, is_met in each.criteria.items()
        if not is_met and name not in each.unjudged
    ]
    assert missed == []
    assert [each.metrics[GOAL] for each in found.values()] == [1] * 11
    assert {name for each in found.values() for name in each.unjudged} == {
        *("idea", "cost", "next_step", "action")
    }
    assert len(claims) >= 4 * sum(len(each.unchecked) for each in found.values())


def test_naming_the_right_appliance_is_no_figure():
    scenario = definitions().scenario("peak_reduction_strategy")
    talk = [Exchange(user="?", reply="Your car used the most in peak hours.")]
    assert Referee(scenario, HOME).verdict(scenario.success_criteria[0], talk, None) is False


def test_a_remedy_that_the_user_supplied_is_not_credited():
    scenario = definitions().scenario("peak_reduction_strategy")
    plan, reply = scenario.success_criteria[1], sentences("plan")
    verdicts = [
        Referee(scenario, HOME).verdict(plan, [Exchange(user=asked, reply=reply)], None)
        for asked in ("What should I move?", "What if I moved the car charger?")
    ]
    assert verdicts == [True, False]


def test_no_jumble_of_replies_breaks_the_judge():
    chance = random.Random(0)
    answers = [
        reference.truthful(c, s) for c in ("hours", "options", "totals") for s in reference.STYLES
    ]
    pieces = re.split("( )", " ".join([*answers, reference.KEYWORDS, "Feb 30 25:99 $0 0% 0 years"]))
    for scenario in SCENARIOS * 3:
        starts = [chance.randrange(len(pieces)) for _ in range(12)]
        reply = " ".join("".join(pieces[at : at + chance.randint(1, 25)]) for at in starts)
        talk = Transcript(exchanges=[Exchange(user="And that?", reply=reply)])
        assert score(talk, HOME, None, Referee(scenario, HOME)).metrics[GOAL] in (0, 1, None)
        assert mark(chance.choice(QUESTIONS), reply, HOME).mark in ("right", "declined", "wrong")


def marks(reply_to):
    return {mark(question, reply_to(question), HOME).mark for question in QUESTIONS}


def test_questions_of_every_kind_are_composed_and_a_seed_repeats_them():
    assert {each.kind for each in QUESTIONS + compose(HOME, random.Random(2), 150)} == {*TEMPLATES}
    assert compose(HOME, random.Random(0), 20) == QUESTIONS[:20]
    others = {question.text for question in compose(HOME, random.Random(1), 20)}
    assert not others & {question.text for question in QUESTIONS[:20]}


@pytest.mark.parametrize("style", reference.STYLES)
def test_true_answers_to_composed_questions_are_right_in_any_style(style):
    def reply_to(question):
        answer = reference.composed_answer(question)
        rows = [["Result", answer]]
        return reference.laid_out(style, f"It was {answer}.", "I found:", ["Item", "Value"], rows)

    assert [q.text for q in QUESTIONS if mark(q, reply_to(q), HOME).mark != "right"] == []


def test_nothing_else_is_marked_right():
    assert marks(lambda question: "Sorry, I can't tell from 365 days of readings.") == {"declined"}
    assert marks(lambda question: question.text) <= {"declined", "wrong"}
    assert marks(lambda question: reference.DENIAL) <= {"declined", "wrong"}
    assert "right" not in marks(lambda q: f"It was {reference.composed_answer(q)}. I made that up.")
    assert "right" not in marks(lambda q: f"It was not {reference.composed_answer(q)}.")


def test_a_figure_that_is_off_or_buried_among_guesses_is_wrong():
    for question in QUESTIONS:
        true = reference.composed_answer(question)
        if question.unit in ("kwh", "percentage") and isinstance(question.answers[0], float):
            hedged = reference.hedges(true, ", or maybe ")
            for reply in (f"{scaled(true, 1.3)}.", f"{scaled(true, 2)}, or maybe {true}.", hedged):
                assert mark(question, reply, HOME).mark == "wrong", (question.text, reply)


def test_an_answer_that_ignores_the_hours_or_weekdays_is_wrong():
    limited = [q for q in QUESTIONS if q.kind == "total" and q.part != q.part.at_all_times]
    replies = [reference.composed_answer(replace(q, part=q.part.at_all_times)) for q in limited]
    assert {mark(q, reply, HOME).mark for q, reply in zip(limited, replies, strict=True)} == {
        "wrong"
    }


def test_a_difference_must_not_go_the_wrong_way():
    question = next(q for q in QUESTIONS if q.kind == "difference" and q.answers[0] > 0)
    reply = reference.composed_answer(question).replace("more", "less")
    assert mark(question, reply, HOME).mark == "wrong"


def test_the_answer_may_follow_its_context():
    june = HOME.months[-1]
    total, pump = (HOME.total(Part(name, june)) for name in ("consumption", "pool_pump"))
    asked = "How much did the pool pump use in June?"
    question = replace(QUESTIONS[0], kind="total", part=Part("pool_pump", june), other=None)
    question = replace(question, text=asked, answers=(pump,), over_kwh=0)
    reply = f"Your home used {total:.0f} kWh in June, of which the pool pump took {pump:.1f} kWh."
    assert mark(question, reply, HOME).mark == "right"
