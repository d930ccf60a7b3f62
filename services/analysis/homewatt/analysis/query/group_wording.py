"""A statistic of groups in sentences: a rank, a median, a count, a change."""

import numpy as np

from homewatt.analysis.query import phrases
from homewatt.analysis.query.engine import Figure, Table
from homewatt.analysis.query.figure_text import FigureText
from homewatt.analysis.query.measures import ADDITIVE, run_starts
from homewatt.analysis.study.groups import ranked
from homewatt.analysis.study.report import moment
from homewatt.shared.domain import wording

MOST_ROWS = 31
_PLACES = ("", "second ", "third ", "fourth ", "fifth ", "sixth ", "seventh ", "eighth ", "ninth ")
_EXTREMES = dict.fromkeys(("cost", "price"), ("dearest", "cheapest")) | dict.fromkeys(
    ("temperature", "high_temperature", "low_temperature"), ("hottest", "coldest")
)


def _extreme(words: FigureText, lowest: bool) -> str:
    if words.query.out_of:
        return "lowest" if lowest else "highest"
    return _EXTREMES.get(words.query.quantity, ("highest", "lowest"))[lowest]


def say_other_end(words: FigureText, table: Table, lowest: bool) -> None:
    index, word = ranked(table.values, table.whole, lowest)[0], _extreme(words, lowest)
    amount = words.rate(f"{word} {words.group}", table.values[index])
    words.report.say(f"The {word} was {table.name(index)}, at {amount}.")


def say_statistic(words: FigureText, figure: Figure, table: Table) -> None:
    report, query, during = words.report, words.query, figure.sample.study.during
    what, first = words.what(figure), figure.picks[0]
    if query.quantity == "cost" and query.statistic in ("highest", "lowest") and not figure.out_of:
        what = what.removeprefix("the cost of ")  # "dearest" says so
    if table.circuits:
        what = what.replace(figure.sample.study.subject.noun, "use").replace(
            "your electricity", "use"
        )
    if query.statistic in ("mean", "median"):
        amount = words.rate(f"{query.statistic} {words.group}", figure.value)
        counted = report.count(words.groups, len(figure.picks), words.group)
        report.say(f"The {query.statistic} {words.group} for {what} {during} was {amount}.")
        low, high = (
            words.amount(n, table.values[figure.picks[i]])
            for n, i in (("lowest", 0), ("highest", -1))
        )
        report.say(f"That is over {counted}, which ran from {low} to {high}.")
    elif query.statistic == "range":
        gap = words.rate("range", figure.value)
        high, low = (_named(words, table, index) for index in figure.picks)
        report.say(f"{gap} separates the highest and lowest {words.group} for {what} {during}.")
        report.say(f"The highest was {high}, and the lowest {low}.")
    elif query.statistic in ("first", "last"):
        _say_first_or_last(words, figure, table)
    elif query.statistic in ("rise", "fall"):
        _say_change(words, figure, table)
    else:
        _say_rank(
            words, figure, table, f"{'by' if words.unit[0] == '°' else 'for'} {what} {during}"
        )
    if not table.whole[first] and query.statistic in ("highest", "lowest"):
        report.note(f"Only part of that {words.group} was measured, or lies in the period.")
    elif (table.met & ~table.whole).any() and query.statistic in ("mean", "median", "lowest"):
        report.note(f"Any {words.group} that is cut short, or lacks readings, is left out.")


def _named(words: FigureText, table: Table, index: int) -> str:
    return f"{table.name(index)} ({words.rate(table.name(index), table.values[index])})"


def _place(place: int) -> str:
    return _PLACES[place - 1] if place <= len(_PLACES) else f"number {place} "


def _say_rank(words: FigureText, figure: Figure, table: Table, scope: str) -> None:
    report, query, first = words.report, words.query, figure.picks[0]
    lowest = query.statistic == "lowest"
    word = _place(query.place) + _extreme(words, lowest)
    was = f"{table.name(first)} was the {word} {words.group}"
    if query.margin:
        gap = words.rate("margin", figure.value)
        own = words.rate(table.name(first), table.values[first])
        report.say(f"{was} by {gap}: {own} against {_named(words, table, figure.picks[1])}.")
        report.say(f"That is {scope}.")
    elif len(figure.picks) > 1:
        named = wording.listing([_named(words, table, index) for index in figure.picks[:3]])
        rest = words.rows(figure, figure.picks) if len(figure.picks) > 3 else ""
        report.say(f"{named} were the {word} {words.groups} {scope}.{rest}")
    else:
        amount, during = (
            words.rate(f"{word} {words.group}", figure.value),
            figure.sample.study.during,
        )
        most = _place(query.place) + ("least" if lowest else "most")
        if table.circuits and query.quantity in ("energy", "cost") and not figure.out_of:
            verb = "used" if query.quantity == "energy" else "cost"
            report.say(f"{table.name(first)} {verb} the {most} {during}: {amount}.")
        elif query.quantity in ("days", "hours"):
            most = most.replace("least", "fewest")
            held = during.removeprefix(
                f"{'on' if query.quantity == 'days' else 'in'} {query.quantity} "
            )
            report.say(f"{table.name(first)} had the {most} {query.quantity} {held}: {amount}.")
        else:
            report.say(f"{was} {scope}, at {amount}.")
        order = ranked(table.values, table.whole, lowest).tolist()
        if following := order[query.place :][:2]:
            named = wording.listing([_named(words, table, index) for index in following])
            report.say(f"Next came {named}.")


def _say_first_or_last(words: FigureText, figure: Figure, table: Table) -> None:
    found, index, end = figure.sample.study, figure.picks[0], words.query.statistic
    amount = words.amount(f"{end} {words.group}", figure.value)
    conditions = figure.sample.conditions
    tests = f"when {conditions.tests}" if conditions.opening else conditions.tests
    when = " ".join([tests, *figure.sample.filters, found.dates])
    words.report.say(
        f"{table.name(index)} was the {end} {words.group} {when.strip()}, at {amount}."
    )
    if table.groups and any(test.quantity == "hours_on" for test in words.query.when):
        slots = table.groups.slots(np.arange(len(table.values)) == index)
        if found.subject.circuits and len(starts := np.flatnonzero(run_starts(found) & slots)):
            start = found.timeline.time_of(int(starts[0 if end == "first" else -1]))
            words.report.say(f"It started at {moment(start)}.")


def _say_change(words: FigureText, figure: Figure, table: Table) -> None:
    query, index = words.query, figure.picks[0]
    if query.compare == "percent":
        amount = words.report.amount("change", figure.value, "%", signed=False)
    else:
        amount = words.rate("change", figure.value, signed=False)
    went = "up" if figure.value > 0 else "down"
    against = "" if query.versus else f" on the {words.group} before"
    nearest = "" if (went == "up") == (query.statistic == "rise") else "came nearest to "
    words.report.say(
        f"{table.name(index)} {nearest or 'had '}the {_place(query.place)}largest "
        f"{query.statistic} in {phrases.measured(query.quantity, figure.sample.study.subject)} "
        f"{figure.sample.study.during}: {went} {amount}{against}."
    )
    if len(figure.picks) > 1 and query.compare != "percent":
        words.report.say(f"The changes:{words.rows(figure, figure.picks)}")


def say_count(words: FigureText, figure: Figure, table: Table) -> None:
    report, query, chosen, picks = words.report, words.query, figure.sample, figure.picks
    number = report.count(f"{words.groups} counted", len(picks), words.group)
    when = chosen.conditions.tests if chosen.conditions.opening else ""
    if table.circuits:
        limits = [phrases.limit(report.home, test) for test in query.when if test.unit == "circuit"]
        when = f"use was {wording.listing(limits)}" if limits else ""
    is_plain = not when or any(test.unit != query.by for test in query.when)
    during = chosen.study.during if is_plain else chosen.unconditioned.during
    held = "" if is_plain else f" {'whose' if table.circuits else 'when'} {when}"
    if query.statistic == "streak":
        ends = f", from {table.name(picks[0])} to {table.name(picks[-1])}" if picks else ""
        report.say(f"The longest run was {number} in a row{ends}{held} {during}.")
        return
    sentence = f"There {'was' if len(picks) == 1 else 'were'} {number}{held} {during}"
    if query.when and (measured := int(table.measured.sum())):
        report.fact(f"{words.groups} measured", measured, words.groups)
        share = report.percent("share", 100 * len(picks) / measured)
        sentence += f", or {share} of the {measured:,} measured"
    if query.statistic == "list" and 0 < len(picks) <= 2:
        sentence += f": {wording.listing([_named(words, table, index) for index in picks])}"
    report.say(f"{sentence}.")
    if query.statistic == "list" and len(picks) > 2:
        some = "They were" if len(picks) <= MOST_ROWS else "The latest were"
        report.say(f"{some}:{words.rows(figure, picks[-MOST_ROWS:])}")
    elif (
        picks
        and query.when
        and query.statistic == "count"
        and query.quantity not in ("days", "hours")
    ):
        is_low = query.when[0].relation in ("below", "at_most") and query.when[0].quantity in (
            *ADDITIVE,
            "power",
        )
        say_other_end(words, table, lowest=is_low)
