"""The likely range of an answer that rests on estimated end uses."""

from homewatt.analysis.query.engine import Figure, Outcome, run
from homewatt.analysis.query.figure_text import FigureText
from homewatt.analysis.query.sampling import circuits_of
from homewatt.analysis.query.sources import Sources
from homewatt.shared.domain import wording


def say_range(sources: Sources, words: FigureText, outcome: Outcome) -> None:
    """The same query again, with each estimate at either end of its range."""
    query, report = outcome.query, words.report
    if query.statistic in ("count", "list", "streak", "rise", "fall"):
        report.say("That rests on an estimate.")
        return
    bounds = [run(sources.at_bound(bound), query) for bound in ("low", "high")]
    if query.by == "circuit":
        _say_circuit_ranges(words, outcome.figure, [bound.figure for bound in bounds])
        return
    ranges = [_range(words, "estimate", [bound.figure.value for bound in bounds])]
    ranges += [
        _range(words, "other estimate", [bound.other.value for bound in bounds if bound.other])
    ]
    likely = ", against ".join(filter(None, ranges))
    within = f", and the likely range is {likely}" if likely else ""
    report.say(f"That is an estimate{within}.")


def _say_circuit_ranges(words: FigureText, figure: Figure, bounds: list[Figure]) -> None:
    table, found, clauses = figure.table, figure.sample.study, []
    assert table
    for row, name in enumerate(table.circuits):
        values = [
            bound.table.values[bound.table.circuits.index(name)] for bound in bounds if bound.table
        ]
        if (row in figure.picks or not figure.picks) and (likely := _range(words, name, values)):
            clauses.append(f"{likely} for the {name}")
    if clauses:
        words.report.say(f"The likely range is {wording.listing(clauses)}.")
    if not found.subject.circuits and found.load.total_kwh > 0:
        named_kwh = sum(one.load.total_kwh for one in circuits_of(found))
        rest = words.report.roughly("unnamed", 100 - 100 * named_kwh / found.load.total_kwh, "%")
        if named_kwh < found.load.total_kwh:
            words.report.say(f"About {rest} of your use went on things that I can't tell apart.")


def _range(words: FigureText, name: str, values: list[float]) -> str:
    if len(values) < 2 or not abs(values[0] - values[1]) > 0.005:
        return ""
    low, high = sorted(values)
    if words.unit in ("kWh", "%", words.report.home.currency):
        return words.report.between(name, low, high, words.unit) + words.each
    return f"{words.amount(f'{name} at least', low)} to {words.rate(f'{name} at most', high)}"
