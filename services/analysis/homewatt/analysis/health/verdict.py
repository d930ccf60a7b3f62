"""The answer to "Is anything broken?": the findings, or what was looked at and what was not."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import Field

from homewatt.analysis.health.circuit_faults import may_rest
from homewatt.analysis.health.faults import HOME, SOLAR, Search
from homewatt.analysis.health.findings import Finding
from homewatt.analysis.readings.circuits import name_key
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.selection import Household
from homewatt.analysis.study.subjects import named_subject, spoken
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid
from homewatt.shared.results import Result

_SOLAR_WORDS = {"solar", "pv", "generation", "export", "panels", "solar panels", "inverter"}
_MOST_SAID, _MOST_CIRCUITS_NAMED = 4, 3
_FRESH_DAYS = 7


class Health(Result):
    findings: list[Finding] = Field(description="Those that go on first, and then the dearest.")
    dismissed: list[Finding]
    looked_at: list[str]
    not_judged: list[str]
    judged_until: date


@dataclass
class Focus:
    """The subjects that a question names; with none, it is about everything."""

    subjects: set[str] = field(default_factory=set)
    remarks: list[str] = field(default_factory=list)

    def includes(self, subject: str | None) -> bool:
        return not self.subjects or subject in self.subjects


def focus_on(household: Household, names: list[str], searches: list[Search]) -> Focus:
    """A question about what is not metered alone is answered for the whole home."""
    focus, readings, is_wide = Focus(), household.readings, False
    for name in names:
        if name_key(name) in _SOLAR_WORDS and name not in readings.circuits:
            focus.subjects.add(SOLAR)
            if not any(search.subject == SOLAR for search in searches):
                focus.remarks.append(
                    "Your readings show no solar output and no exports. If you have panels, add "
                    "your inverter's file, or a utility file that has exports."
                )
            continue
        try:
            subject = named_subject(readings, [name])
        except Invalid:
            is_wide = True
            focus.remarks.append(
                f"Nothing meters the {spoken(name)} alone, so I cannot tell whether it is "
                "working. A smart plug or a circuit monitor would show it."
            )
            continue
        if subject is None or not subject.circuits:
            is_wide = True
        else:
            focus.subjects.update(subject.circuits)
    return Focus(remarks=focus.remarks) if is_wide else focus


def verdict(
    household: Household, searches: list[Search], findings: list[Finding], focus: Focus
) -> Health:
    report, last_day = Report(household.home), household.span().last
    searches = [search for search in searches if focus.includes(search.subject)]
    counts = Report(household.home)
    looked_at = _looked_at(counts, household, searches)
    not_judged = list(dict.fromkeys(s.unjudged for s in searches if s.unjudged))
    findings = sorted(findings, key=_urgency)
    shown = [finding for finding in findings if not finding.dismissed]
    dismissed = [finding for finding in findings if finding.dismissed]

    for remark in focus.remarks:
        report.say(remark)
    if shown and all(finding.until for finding in shown):
        report.say("Nothing that I can see is wrong now, but something was.")
    elif shown and focus.remarks:
        report.say("Here is what I can see.")
    for finding in shown[:_MOST_SAID]:
        report.say(f"{finding.text} {finding.advice}".strip())
        report.facts += finding.facts
    if rest := shown[_MOST_SAID:]:
        report.say(f"Also: {wording.listing([finding.title for finding in rest])}.")
    if looked_at and not shown:
        opening = "Otherwise, nothing" if focus.remarks else "Nothing"
        report.say(f"{opening} {'new ' if dismissed else ''}that I can see is wrong.")
        report.fact("findings", 0)
    if dismissed:
        titles = [finding.title[0].lower() + finding.title[1:] for finding in dismissed]
        report.say(f"You dismissed: {'; '.join(titles)}.")
    if looked_at:
        report.say(f"I looked at {wording.listing(looked_at)}, up to {wording.day(last_day)}.")
        report.facts += counts.facts
    elif not focus.remarks and not shown:
        report.say("I cannot tell yet.")
    for what in not_judged[:_MOST_SAID]:
        (report.note if shown else report.say)(f"I could not judge {what}.")
    if looked_at and (household.today - last_day).days > _FRESH_DAYS:
        report.say("Add newer readings to see what has happened since.")
    _note_limits(report, household, searches)
    return Health(
        **report.fields(),
        findings=shown,
        dismissed=dismissed,
        looked_at=looked_at,
        not_judged=not_judged,
        judged_until=last_day,
    )


def _urgency(finding: Finding) -> tuple[bool, bool, float]:
    """What has stopped costs no power, but it cannot wait."""
    size = finding.monthly_cost if finding.monthly_cost is not None else finding.monthly_kwh
    return finding.until is not None, finding.kind != "stopped", -abs(size or 0)


def _looked_at(report: Report, household: Household, searches: list[Search]) -> list[str]:
    phrases = list(dict.fromkeys(search.looked_at for search in searches if search.looked_at))
    circuits = {f"the {spoken(name)}" for name in household.readings.circuits} & set(phrases)
    if len(circuits) <= _MOST_CIRCUITS_NAMED:
        return phrases
    others = [phrase for phrase in phrases if phrase not in circuits]
    return [report.count("circuits looked at", len(circuits), "circuit"), *others]


def _note_limits(report: Report, household: Household, searches: list[Search]) -> None:
    circuits = household.readings.circuits
    if not circuits and any(search.subject == HOME for search in searches):
        report.note("With no circuit readings, one appliance that stops does not show.")
    if resting := [s.subject for s in searches if s.subject in circuits and may_rest(s.subject)]:
        names = wording.listing([spoken(name) for name in resting])
        report.note(f"Days without use are normal for the {names}, so a stop is not reported.")
    report.note("Each is compared with its own past, so a fault older than the readings is unseen.")
