import json

import pytest

from homewatt.eval.judging.model_judge import judge_by_model
from homewatt.eval.judging.referee import Referee
from homewatt.eval.matrix import Data, Matrix, Plan, cells_of
from homewatt.eval.metrics import GOAL, STUDY
from homewatt.eval.model_roles import assign_models
from homewatt.eval.reporting.report import report
from homewatt.eval.reporting.summary import summarise
from homewatt.eval.runs import Run
from homewatt.eval.scoring import score
from homewatt.eval.study.definitions import definitions
from homewatt.eval.talking.conversation import converse
from homewatt.eval.talking.users import UserMessage
from homewatt.eval.transcript import Exchange, Transcript
from homewatt.shared.errors import Invalid
from homewatt.shared.models import model_for
from services.eval.tests.reference_assistants import truthful
from services.eval.tests.small_home import small_home
from tests.model_servers import ModelServer

TALK = Transcript(exchanges=[Exchange(user="Why?", reply="Because.")])


def test_the_full_matrix_is_the_studys():
    known = definitions()
    assert (len(known.personas), len(known.scenarios), len(STUDY)) == (5, 19, 23)
    assert len(cells_of(Matrix(runs=5), known)) == 345 + 5  # and five runs of composed questions
    assert len(cells_of(Matrix(systems=["vanilla"]), known)) == 55 + 1


def test_the_listed_definitions_can_be_given_back_as_ones_own():
    assert definitions(definitions().model_dump_json()) == definitions()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("personas: [", "not YAML"),
        ("a: &x [1]\nb: *x", "aliases"),
        ("personas: [{id: '=cmd', description: x, technical_level: novice}]", "personas.0.id"),
        (
            "scenarios: [{id: s, name: s, primary_goal: g, success_criteria: "
            "[{id: c, description: d, say: {novice: [hi]}}]}]",
            "needs mentions",
        ),
        ("scenarios: [{id: s, name: s, primary_goal: g}]", "either success_criteria or"),
        (
            "scenarios: [{id: s, name: s, primary_goal: g, success_criteria: "
            "[{id: c, description: d, facts: [{of: fee}], say: {novice: [hi]}}]}]",
            "either `value` or `says`",
        ),
    ],
)
def test_faulty_definitions_are_refused(text, why):
    with pytest.raises(Invalid, match=why):
        definitions(text)


def questions(count):
    question = {"about": "home", "reply": "data", "answered": True}
    return json.dumps({"questions": [question] * count, "criteria": {"c": count < 5}})


@pytest.mark.parametrize(
    ("replies", "count", "met"),
    [
        ([questions(2), questions(9), questions(3)], 3, {"c": True}),
        ([questions(2), "no idea", "{}"], None, {}),
    ],
)
def test_the_median_of_three_readings_stands(monkeypatch, replies, count, met):
    with ModelServer(replies) as server:
        server.configure(monkeypatch)
        found = judge_by_model(model_for("ollama"), TALK, None, {"c": "Knows why."})
    assert (found.counts.questions, found.criteria_met) == (count, met)


@pytest.mark.parametrize("reply", ["no idea", json.dumps({"questions": [], "claims": []})])
def test_what_a_model_judge_fails_to_judge_is_blank_and_no_rule_stands_in(monkeypatch, reply):
    home, scenario = small_home(), definitions().scenario("utility_rate_details")
    replies = [truthful(name, "sentences") for name in ("tiers", "fixed_charge")]
    talk = Transcript(exchanges=[Exchange(user="And?", reply=text) for text in replies])
    assert score(talk, home, None, Referee(scenario, home)).metrics[GOAL] == 1
    with ModelServer(lambda _: reply) as server:
        server.configure(monkeypatch)
        scored = score(talk, home, model_for("ollama"), Referee(scenario, home))
    assert (scored.metrics[GOAL], scored.unjudged) == (None, ["tiers", "fixed_charge"])
    assert "did not judge goals" in scored.judge_failure


def test_a_model_under_test_never_plays_the_user(monkeypatch):
    with ModelServer(["unused"]) as server:
        server.configure(monkeypatch)
        assert assign_models(Matrix())[0].user_model == "scripted"
        assert assign_models(Matrix(user_model="ollama:other"))[0].user_model == "ollama:other"
        with pytest.raises(Invalid, match="under test"):
            assign_models(Matrix(user_model="ollama"))


def test_a_run_that_the_first_release_stored_is_reported_and_its_judge_is_flagged():
    claim = {"claim_text": "[9 kWh]", "claimed_value": 9, "ground_truth_value": 28, "error_pct": 68}
    run = Run.model_validate(
        {
            "format": 1,
            "id": "old",
            "cell": {"system": "homewatt", "persona": "p", "scenario": "gone", "run": 1},
            "judge": "rules",
            "terminated_reason": "goal_met",
            "metrics": {metric.key: 1 for metric in STUDY},
            "criteria": {"leaders": True},
            "claims": [claim],
            "transcript": {"exchanges": [{"user": "Why?", "reply": "9 kWh.", "answered": True}]},
        }
    )
    data = Data(timezone="UTC", clock="2026-07-14T15:00Z")
    plan = Plan.model_construct(matrix=Matrix(judge_model="rules"), data=data, skipped=[])
    summary = summarise("e", plan, [run], [], 1, 0)
    assert summary.systems["homewatt"][GOAL].mean == 1
    assert any("earlier release scored 1 run" in note for note in summary.notes)
    assert "[9 kWh]" in report(summary, [run], definitions())


class Talker:
    def __init__(self, wording):
        self.wording = wording

    def speak(self, transcript, promised):
        return UserMessage(self.wording.format(len(transcript.exchanges)))

    def reply(self, message):
        return Exchange(user=message, reply="Hm.")


@pytest.mark.parametrize(
    ("wording", "reason", "turns"), [("Again?", "loop_detected", 2), ("q{}", "max_turns", 40)]
)
def test_a_conversation_that_goes_nowhere_is_ended(wording, reason, turns):
    both, scenario = Talker(wording), definitions().scenario("rebate_inquiry")
    transcript, ended = converse(both, both, scenario, None, lambda _: None)
    assert (ended, len(transcript.exchanges)) == (reason, turns)
