"""Two figures set against each other, in sentences."""

import numpy as np

from homewatt.analysis.insight.comparison import circuit_changes, say_movers
from homewatt.analysis.query import phrases
from homewatt.analysis.query.engine import Figure, paired
from homewatt.analysis.query.figure_text import FigureText
from homewatt.analysis.query.group_wording import MOST_ROWS
from homewatt.analysis.study.subjects import Subject
from homewatt.shared.errors import Invalid


def sides(figure: Figure, other: Figure) -> tuple[str, str, str]:
    """What sets each apart, and the times that they share."""
    this, that = (
        [*one.filters, str(one.conditions), one.study.dates]
        for one in (figure.sample, other.sample)
    )
    shared = [part for part in this if part in that]
    apart = [[part for part in parts if part and part not in shared] for parts in (this, that)]
    subjects = figure.sample.study.subject, other.sample.study.subject
    if subjects[0].noun != subjects[1].noun:
        for parts, subject in zip(apart, subjects, strict=True):
            parts.insert(0, f"for {_called(subject)}")
    first, second = (" ".join(parts) or "overall" for parts in apart)
    return first, second, " ".join(filter(None, shared))


def say_contrast(words: FigureText, figure: Figure, other: Figure) -> None:
    report, query = words.report, words.query
    this, that, shared = sides(figure, other)
    if not np.isfinite([figure.value, other.value]).all():
        lacking = that if np.isfinite(figure.value) else this
        raise Invalid(f"There is nothing to compare {lacking} {shared}. Choose another period.")
    gap, what = figure.value - other.value, _what(words, figure, other)
    way, percent = "higher" if gap > 0 else "lower", None
    if other.value > 1e-6 and not query.quantity.endswith("temperature"):
        percent = 100 * gap / other.value
    if query.compare == "ratio" and percent is not None:
        size = f"{report.amount('ratio', figure.value / other.value, 'times')} as high {this} as"
    elif query.compare == "percent" and percent is not None:
        size = f"{report.amount('change', percent, '%', signed=False)} {way} {this} than"
    else:
        size = f"{_amount(words, 'difference', gap, signed=False)} {way} {this} than"
    opening = f"{what} was {size} {that}"
    if query.compare in ("difference", "totals") and (
        plainly := _more_or_less(words, figure, other, this, that)
    ):
        opening = plainly
    values = [_amount(words, name, one.value) for name, one in ((this, figure), (that, other))]
    if shared:
        opening += f" {shared}"
    sentence = f"{opening}: {' against '.join(values)}"
    if query.compare in ("ratio", "percent"):
        sentence += f", a gap of {_amount(words, 'difference', gap, signed=False)}"
    elif percent is not None and abs(percent) >= 0.05 and not query.out_of:
        size = report.amount("change", percent, "%", signed=False)
        sentence += f", {'up' if gap > 0 else 'down'} {size}"
    report.say(f"{sentence}.")
    _say_detail(words, figure, other, this, that)


def _more_or_less(words: FigureText, figure: Figure, other: Figure, this: str, that: str) -> str:
    """Such as `the dryer cost $3 more than the oven`, where a plain verb will do."""
    query, subjects = words.query, [one.sample.study.subject for one in (figure, other)]
    if query.quantity not in ("energy", "cost") or query.statistic or query.out_of:
        return ""
    gap = figure.value - other.value
    amount = f"{words.rate('difference', gap, signed=False)} {'more' if gap > 0 else 'less'}"
    if subjects[0].noun == subjects[1].noun:
        return f"{phrases.did(query.quantity, subjects[0], amount)} {this} than {that}"
    if not all(subject.verb == "used" for subject in subjects):
        return ""
    times = [
        side.removeprefix(f"for {_called(one)}")
        for side, one in zip((this, that), subjects, strict=True)
    ]
    did = phrases.did(query.quantity, subjects[0], amount)
    return f"{did}{times[0]} than {subjects[1].who}{times[1]}"


def _called(subject: Subject) -> str:
    return subject.who if subject.circuits else subject.noun


def _amount(words: FigureText, name: str, value: float, signed: bool = True) -> str:
    if words.query.statistic in ("count", "list", "streak"):
        words.report.fact(name, value, words.groups)
        return f"{abs(value):,.0f}"
    spelled = words.rate(name, value, signed=signed)
    return spelled if signed else spelled.replace("%", " points")


def _what(words: FigureText, figure: Figure, other: Figure) -> str:
    statistic, subject = words.query.statistic, figure.sample.study.subject
    what = words.what(figure)
    if subject.noun != other.sample.study.subject.noun:
        what = what.replace(f" of {subject.who}", "").replace(subject.noun, "energy")
    if statistic in ("count", "list", "streak"):
        return f"the {'longest run' if statistic == 'streak' else 'number'} of {words.groups}"
    return f"the {statistic} {words.group} for {what}" if statistic else what


def _say_detail(words: FigureText, figure: Figure, other: Figure, this: str, that: str) -> None:
    report, query, table = words.report, words.query, figure.table
    if table and other.table and query.statistic in ("highest", "lowest", "first", "last"):
        named = table.name(figure.picks[0]), other.table.name(other.picks[0])
        report.say(f"It was {named[0]} {this}, and {named[1]} {that}.")
    elif table and other.table and not query.statistic and len(table.values) <= MOST_ROWS:
        theirs = paired(table, other.table, other.table.values)
        lines = [
            f"- {table.label(index)}: {words.amount(f'{table.label(index)} {this}', value)} "
            f"against {words.amount(f'{table.label(index)} {that}', theirs[index])}"
            for index, value in enumerate(table.values)
            if np.isfinite(value + theirs[index])
        ]
        report.say(f"By {words.group}:\n\n" + "\n".join(lines))
    elif query.quantity in ("energy", "cost") and not (query.out_of or query.less):
        studies = figure.sample.study, other.sample.study
        if studies[0].subject == studies[1].subject:
            say_movers(report, "The largest changes were", circuit_changes(*studies))
