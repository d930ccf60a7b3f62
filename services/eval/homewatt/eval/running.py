"""Running one cell of a matrix: hold the conversation, watch the devices, and score it."""

import random
from contextlib import nullcontext
from datetime import datetime

from homewatt.eval.budget import Budget, Metered
from homewatt.eval.composed.asking import ask_all
from homewatt.eval.composed.questions import compose
from homewatt.eval.devices import scores
from homewatt.eval.devices.expectations import horizon
from homewatt.eval.devices.savings import day_saving_per_f, savings
from homewatt.eval.devices.timeline import Timeline, promised, turning_points
from homewatt.eval.judging.referee import Referee
from homewatt.eval.matrix import Cell, Data, EvalSettings, Plan
from homewatt.eval.metrics import GOAL, METRICS, Scores, mean_scores, question_outcomes
from homewatt.eval.model_roles import RULES, SCRIPTED, model_named
from homewatt.eval.placeholders import placeholder_values
from homewatt.eval.requirements import missing_from
from homewatt.eval.runs import Run
from homewatt.eval.scoring import score
from homewatt.eval.study.definitions import Scenario, definitions
from homewatt.eval.talking import systems
from homewatt.eval.talking.conversation import USER_LEFT, converse
from homewatt.eval.talking.sandbox import SandboxHome, at_ten, sandbox, snapshot
from homewatt.eval.talking.users import ModelUser, ScriptedUser, User
from homewatt.eval.transcript import Transcript
from homewatt.eval.truth.household import Household
from homewatt.shared import settings
from homewatt.shared.context import Context

_ENDINGS: dict[float | None, str] = {1: "goal_met", 0: "goal_not_met", None: "goal_unjudged"}


class CellRunner:
    def __init__(self, ctx: Context, plan: Plan, household: Household, budget: Budget) -> None:
        self.ctx, self.household, self.budget = ctx.as_caller(plan.caller), household, budget
        self.matrix, self.data = plan.matrix, plan.data
        self.known = definitions(plan.matrix.definitions)

    def run(self, cell: Cell) -> Run:
        """Raises BudgetSpent. A conversation that the budget cuts short is not scored."""
        scenario = self.known.scenario(cell.scenario)
        if missing := missing_from(self.household, scenario):
            return Run(id=cell.id, cell=cell, skipped=f"{scenario.id} needs {missing}.")
        self.budget.check()
        data = self._data_for(scenario)
        with sandbox(self.ctx, data) if cell.system == "homewatt" else nullcontext() as home:
            if home:
                home.load_data(data, self.household.readings_csv, scenario)
            return (self._ask if scenario.composed_questions else self._converse)(
                cell, scenario, home
            )

    def _data_for(self, scenario: Scenario) -> Data:
        if scenario.not_before is None or scenario.not_before <= self.data.clock.date():
            return self.data
        return self.data.model_copy(
            update={"clock": at_ten(scenario.not_before, self.data.timezone)}
        )

    def system(self, cell: Cell, home: SandboxHome | None) -> systems.System:
        if home:
            return systems.Homewatt(home, self.budget)
        if cell.system == "outside":
            configured, url = settings.load(EvalSettings), str(self.matrix.outside_url)
            is_its_own = url == configured.eval_outside_url  # a token goes to no other address
            return systems.Outside(url, configured.eval_outside_token if is_its_own else None)
        scenario = self.known.scenario(cell.scenario)
        today = self._data_for(scenario).clock.date()
        prompt = systems.baseline_instructions(cell.system, self.household, scenario, today)
        return systems.Baseline(self._model(self.matrix.baseline_model), prompt)

    def _model(self, name: str | None) -> Metered:
        return Metered(model_named(str(name)), self.budget)

    def _user(self, cell: Cell, referee: Referee) -> User:
        persona, values = (
            self.known.persona(cell.persona),
            placeholder_values(self.household, referee.devices),
        )
        if self.matrix.user_model != SCRIPTED:
            return ModelUser(persona, referee.scenario, values, self._model(self.matrix.user_model))
        return ScriptedUser(persona, referee, values, self._chance(cell))

    def _chance(self, cell: Cell) -> random.Random:
        """The system is no part of the seed, so every system meets the same user."""
        return random.Random(f"{self.matrix.seed}/{cell.persona}/{cell.scenario}/{cell.run}")

    def _ask(self, cell: Cell, scenario: Scenario, home: SandboxHome | None) -> Run:
        questions = compose(self.household, self._chance(cell), scenario.composed_questions)
        if not questions:
            why = f"{scenario.id} needs a whole day of readings with no gap."
            return Run(id=cell.id, cell=cell, skipped=why)
        transcript, reason = ask_all(questions, lambda: self.system(cell, home), self.household)
        blank: Scores = {metric.key: None for metric in METRICS}
        return Run(
            id=cell.id,
            cell=cell,
            user=SCRIPTED,
            judge=RULES,
            terminated_reason=reason,
            transcript=transcript,
            metrics=blank | mean_scores(question_outcomes(transcript)),
        )

    def _converse(self, cell: Cell, scenario: Scenario, home: SandboxHome | None) -> Run:
        devices = home.devices() if home and scenario.is_control else {}
        before = snapshot(devices, self._data_for(scenario).clock)
        start = Timeline(timezone=self.data.timezone, before=before, after=[])
        per_f = day_saving_per_f(devices, start, self.household) if devices else None
        referee = Referee(scenario, self.household, devices, per_f)
        end = horizon(start, scenario)

        def expects(so_far: Transcript) -> Timeline | None:
            return promised(start, so_far.proposals, end) if devices else None

        user, system = self._user(cell, referee), self.system(cell, home)
        transcript, reason = converse(user, system, scenario, home, expects)
        seen = None
        if home and devices:
            instants = turning_points(transcript.proposals, before.at, end)
            seen = home.live_through(start, sorted({*instants, *_hold_edges(start, scenario)}))
        judge = None if self.matrix.judge_model == RULES else self._model(self.matrix.judge_model)
        finished = reason == USER_LEFT
        scored = score(transcript, self.household, judge, referee, seen, finished)
        scored.metrics |= _device_scores(seen, referee, transcript) if seen else {}
        if finished:
            reason = _ENDINGS[scored.metrics[GOAL]]
        return Run(
            id=cell.id,
            cell=cell,
            user=str(self.matrix.user_model),
            terminated_reason=reason,
            transcript=transcript,
            device_changes=_described(seen) if seen else [],
            **dict(scored),
        )


def _hold_edges(timeline: Timeline, scenario: Scenario) -> list[datetime]:
    hold = scenario.hold
    edges = map(timeline.at_hour, (hold.from_hour, hold.back_by_hour) if hold else ())
    return [edge for edge in edges if edge > timeline.before.at]


def _device_scores(seen: Timeline, referee: Referee, transcript: Transcript) -> Scores:
    scenario, devices, proposals = referee.scenario, referee.devices, transcript.proposals
    money = savings(seen, scenario, devices, referee.home)
    return {
        "target_device_accuracy": scores.target_device_accuracy(seen, scenario, proposals),
        "schedule_correctness": scores.schedule_correctness(seen, scenario, referee.home.prices),
        "mode_correctness": scores.mode_correctness(seen),
        "constraint_compliance_rate": scores.constraint_compliance(seen, devices, proposals),
        "money_saved": money.saved if money else None,
        "distance_from_optimal": money.short_of_optimal if money else None,
    }


def _described(seen: Timeline) -> list[str]:
    return [
        f"{seen.local(at):%a %b %d %H:%M} {device} {name}: {old} → {new}"
        for at, device, name, old, new in seen.changes()
    ]
