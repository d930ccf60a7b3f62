"""Several results as one answer, led by their difference or their sum where that was asked."""

from itertools import pairwise

from homewatt.analysis.answering.calls import PAIRED_FLOWS, Call
from homewatt.analysis.answering.leads import figure
from homewatt.analysis.answering.next_steps import next_steps
from homewatt.analysis.answering.particulars import Particulars
from homewatt.analysis.insight.subjects import spoken
from homewatt.shared import wording
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.results import Fact, Result

_ADDABLE = ("query_usage", "cost_by_appliance", "cost_of_hours", "get_bills")
_GAPS = {
    "net": ("You bought {} more than you exported", "You exported {} more than you bought"),
    "balance": ("You used {} more than your panels made", "Your panels made {} more than you used"),
}


def joined(calls: list[Call], results: list[Result], asked: Particulars) -> Answer:
    paragraphs, facts = [r.summary for r in results], [f for r in results for f in r.facts]
    if lead := _lead(calls, results, asked):
        firsts = (result.summary.partition(". ")[0].removesuffix(".") for result in results)
        paragraphs = [f"{lead[0]}. {'. '.join(firsts)}."]
        facts.insert(0, lead[1])
    notes = list(dict.fromkeys(note for result in results for note in result.notes))
    if asked.windows and asked.windows[0].vague and "from_hour" in calls[0].arguments:
        notes.append("Name other hours if those are not the ones you meant.")
    return Answer(
        text="\n\n".join([*paragraphs, *([f"Note: {' '.join(notes)}"] if notes else [])]),
        facts=facts,
        chart=results[0].chart,
        suggestions=next_steps(calls[0]),
    )


def _lead(calls: list[Call], results: list[Result], asked: Particulars) -> tuple[str, Fact] | None:
    alike = len({call.skill for call in calls}) == 1 and calls[0].skill in _ADDABLE
    if len(calls) < 2 or not alike or not all(result.facts for result in results):
        return None
    unit = results[0].facts[0].unit
    if unit in ("%", "kW"):
        return None

    def spelled(amount: float) -> str:
        return wording.kwh(abs(amount)) if unit == "kWh" else wording.money(abs(amount), unit)

    gap, sentence = round(figure(results[0]) - figure(results[1]), 4), ""
    circuits = [call.arguments.get("circuits") or [] for call in calls]
    if asked.flow in PAIRED_FLOWS:
        sentence = _GAPS[asked.flow][gap < 0].format(spelled(gap))
    elif asked.excluding:
        sentence = f"The rest of the home used {spelled(gap)}"
    elif len(calls) == 2 and circuits[0] != circuits[1]:
        verb = "used" if unit == "kWh" else "cost"
        sentence = f"The {spoken(circuits[gap < 0][0])} {verb} more, by {spelled(gap)}"
    elif len(calls) == 2 and asked.comparing:
        sentence = f"The difference is {spelled(gap)}"
    if sentence:
        return sentence, Fact(name="difference", value=abs(gap), unit=unit)
    periods = sorted(asked.periods, key=lambda period: period.first)
    apart = all(a.last < b.first for a, b in pairwise(periods))
    if asked.comparing or asked.measure not in (None, "total") or not apart:
        return None
    if circuits[0] != circuits[1] or len(asked.windows) > 1 or asked.says(r"\beach\b"):
        return None
    total = round(sum(map(figure, results)), 4)
    return f"That is {spelled(total)} in all", Fact(name="sum", value=total, unit=unit)
