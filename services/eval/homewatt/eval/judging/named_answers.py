"""Which appliance, day, month or hour a reply puts forward as its answer."""

import calendar
import re
from collections.abc import Callable
from datetime import date

from homewatt.eval.judging.mentions import Meaning, Mention, Mentions, figures, hours, mentions_in
from homewatt.eval.judging.statements import Statement, statements
from homewatt.eval.truth.household import Days, Household
from homewatt.eval.truth.prices import Hours
from homewatt.shared.domain import wording

_MOST_HOURS = 4
_MOST_WORDS_OF_A_BARE_ANSWER = 8
_RANKS = re.compile(r"\b(most(ly)?|least|\w{3,}est|top|lead\w*|main\w*|dominat\w+|peak\w*)\b", re.I)
_PEAK = re.compile(r"(?<!off.)\bpeak\b|dearest|priciest|most expensive|costs? the most", re.I)
_CHEAP = re.compile(r"off.?peak|cheap|overnight|shoulder|mid.?peak", re.I)
_A_CLAUSE = r"(?:(?!, (?:and|while|but) )(?:[^;]|;(?= (?:that|those|this)\b)))+"
_A_LIST_TO_CHOOSE_FROM = re.compile(r"(?i:of|between|among|out of) (?>[^:]*? and )[^,]*,")


def _first(
    reply: str, home: Household, pick: Callable[[Mentions], list[Mention[Meaning]]]
) -> Meaning | None:
    """The first that is asserted, so that listing them all gains nothing."""
    for statement in statements(reply):
        if not _reads_as_an_answer(statement):
            continue
        choices = _A_LIST_TO_CHOOSE_FROM.match(statement.text)
        for each in pick(mentions_in(statement.text, home)):
            if each.start >= (choices.end() if choices else 0) and _is_affirmed(statement, each):
                return each.meaning
    return None


def _reads_as_an_answer(statement: Statement) -> bool:
    """A name that comes up in passing is none."""
    text = statement.text
    is_short = len(text.split()) <= _MOST_WORDS_OF_A_BARE_ANSWER
    return is_short or bool(figures(text) or _RANKS.search(" ".join([text, *statement.under[:1]])))


def _is_affirmed(statement: Statement, mention: Mention[Meaning]) -> bool:
    """A name's denial comes after it: "the dryer did not use the most"."""
    clause = re.split(r"[,;:(]", statement.text[mention.end :])[0]
    end = mention.end + len(clause)
    return statement.asserts(mention.start, mention.end) and statement.asserts(end, end)


def first_circuit(reply: str, home: Household) -> str | None:
    return _first(reply, home, lambda n: [m for m in n.subjects if m.meaning in home.circuits])


def first_day(reply: str, home: Household) -> date | None:
    days = _first(reply, home, lambda n: [m for m in n.periods if m.meaning[0] == m.meaning[1]])
    return days[0] if days else None


def first_month(reply: str, home: Household) -> Days | None:
    def months(names: Mentions) -> list[Mention[Days]]:
        spans = ((m, (m.meaning[1] - m.meaning[0]).days) for m in names.periods)
        return [m for m, days in spans if m.meaning[0].day == 1 and 27 <= days <= 30]

    return _first(reply, home, months)


def first_hours(reply: str, home: Household) -> Hours | None:
    def short(names: Mentions) -> list[Mention[Hours]]:
        return [m for m in names.hours if 0 < (m.meaning[1] - m.meaning[0]) % 24 <= _MOST_HOURS]

    return _first(reply, home, short)


def first_hour(reply: str, home: Household) -> str | None:
    """As a clock reads at its start, if the first hours named are one hour."""
    span = first_hours(reply, home)
    if span is None:
        return None
    return wording.clock(span[0]) if (span[1] - span[0]) % 24 == 1 else "several hours"


def first_weekday(reply: str, home: Household) -> str | None:
    days = _first(reply, home, lambda n: [m for m in n.weekdays if len(m.meaning) == 1])
    return calendar.day_name[days[0]] if days else None


def peak_windows(reply: str) -> set[Hours]:
    """Every span of hours that the reply says is the peak."""
    found = set()
    for statement in statements(reply):
        for clause in re.finditer(_A_CLAUSE, statement.text):
            labels = (text for text in (clause[0], *statement.under) if _names_a_rate(text))
            if not _is_peak(next(labels, "")):
                continue
            for each in hours(clause[0]):
                if statement.asserts(clause.start() + each.start, clause.start() + each.end):
                    found.add(each.meaning)
    return found


def _names_a_rate(text: str) -> bool:
    return bool(_PEAK.search(text) or _CHEAP.search(text))


def _is_peak(text: str) -> bool:
    peak, cheap = _PEAK.search(text), _CHEAP.search(text)
    return bool(peak and (not cheap or peak.start() < cheap.start()))
