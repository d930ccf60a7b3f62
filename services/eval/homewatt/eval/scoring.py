"""From a transcript to its metrics, whoever held the conversation."""

from homewatt.eval.criteria import Referee
from homewatt.eval.devices.timeline import Timeline
from homewatt.eval.judging.findings import Findings
from homewatt.eval.judging.model import judge_by_model
from homewatt.eval.judging.rules import judge_by_rules
from homewatt.eval.metrics import conversation_scores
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
    if judge:
        wanted = {criterion.id: criterion.description for criterion in criteria}
        findings = judge_by_model(judge, transcript, digest(home) if home else None, wanted)
    else:
        findings = judge_by_rules(transcript, home)
    met: dict[str, bool] = {}
    goal = None
    if referee:
        met = {c.id: _is_met(c, transcript, referee, timeline, findings) for c in criteria}
        goal = finished and all(met.values())
    metrics = conversation_scores(transcript, findings.counts, goal)
    metrics["unchecked_figures"] = findings.unchecked_figures
    return Scored(judge=findings.judge, metrics=metrics, criteria=met, claims=findings.claims)


def _is_met(
    criterion: Criterion,
    transcript: Transcript,
    referee: Referee,
    timeline: Timeline | None,
    findings: Findings,
) -> bool:
    """A model may vouch for wording, but never for device state or against its own fact check."""
    if findings.criteria_met is None:
        return referee.is_met(criterion, transcript.exchanges, timeline)
    counts = findings.counts
    has_figures = (
        criterion.figures is None or (counts.accurate_claims or 0) > (counts.claims or 0) / 2
    )
    devices_agree = referee.devices_agree(criterion, timeline)
    return findings.criteria_met[criterion.id] and has_figures and devices_agree
