"""From a transcript to its metrics, whoever held the conversation."""

from homewatt.eval.devices.timeline import Timeline
from homewatt.eval.findings import Findings
from homewatt.eval.judging.claims import check_reply
from homewatt.eval.judging.model_judge import judge_by_model
from homewatt.eval.judging.referee import Referee, Verdict
from homewatt.eval.judging.rule_judge import judge_by_rules
from homewatt.eval.judging.truths import Evidence
from homewatt.eval.metrics import conversation_scores, figure_outcomes, mean_scores
from homewatt.eval.requirements import missing_for
from homewatt.eval.runs import Scored
from homewatt.eval.study.definitions import Criterion
from homewatt.eval.transcript import Transcript
from homewatt.eval.truth.digest import digest
from homewatt.eval.truth.household import Household
from homewatt.shared.models import LanguageModel


def score(
    transcript: Transcript,
    home: Household | None,
    judge: LanguageModel | None,
    referee: Referee | None = None,
    timeline: Timeline | None = None,
    finished: bool = True,
) -> Scored:
    """With no referee there is no goal to reach, and with no home no claim is checked."""
    criteria = referee.scenario.success_criteria if referee else []
    exchanges, verdicts = transcript.exchanges, dict[str, Verdict]()
    if judge:
        wanted = {criterion.id: criterion.description for criterion in criteria}
        findings = judge_by_model(judge, transcript, digest(home) if home else None, wanted)
        if referee:
            verdicts = {c.id: _by_model(c, referee, timeline, findings) for c in criteria}
    elif referee:
        verdicts = {c.id: referee.verdict(c, exchanges, timeline) for c in criteria}
        checked = [referee.checked(exchanges, index) for index in range(len(exchanges))]
        findings = judge_by_rules(transcript, checked)
    else:
        replies = range(len(exchanges))
        by_reply = [check_reply(exchanges, i, Evidence(home)) for i in replies] if home else None
        findings = judge_by_rules(transcript, by_reply)
    goal = _goal(criteria, verdicts) if finished else False
    scored = Scored(
        judge=findings.judge,
        judge_failure=findings.failure,
        metrics=conversation_scores(transcript, findings.counts, goal),
        criteria={name: bool(verdict) for name, verdict in verdicts.items()},
        unjudged=[name for name, verdict in verdicts.items() if verdict is None],
        claims=findings.claims,
        other_claims=findings.other_claims,
        unchecked=findings.unchecked,
    )
    if findings.unchecked is not None:
        scored.metrics["unchecked_figures"] = len(findings.unchecked)
        scored.metrics |= mean_scores(figure_outcomes(scored))
    return scored


def _goal(criteria: list[Criterion], verdicts: dict[str, Verdict]) -> Verdict:
    """Unjudged is not passed: it leaves the goal blank, unless the criterion is optional."""
    if False in verdicts.values():
        return False
    is_open = any(verdicts[each.id] is None and not each.optional for each in criteria)
    return True if True in verdicts.values() and not is_open else None


def _by_model(
    criterion: Criterion, referee: Referee, timeline: Timeline | None, findings: Findings
) -> Verdict:
    """A model may vouch for wording, but never for device state or against its own fact check."""
    said, counts = findings.criteria_met.get(criterion.id), findings.counts
    if said is None or missing_for(referee.home, criterion):
        return None
    if not said or not referee.devices_agree(criterion, timeline):
        return False
    if criterion.figures is None or criterion.figures.are_projected:
        return True
    if counts.claims is None or counts.accurate_claims is None:
        return None
    return counts.accurate_claims > counts.claims / 2
