"""Whether a reply to a composed question is right, declines it, or is wrong."""

import re
from datetime import date

from homewatt.eval.composed.questions import TOLERANCE, Answer, Question
from homewatt.eval.judging import mentions, named_answers
from homewatt.eval.judging.figure_context import FigureInContext, figures_in_context
from homewatt.eval.judging.statements import declines
from homewatt.eval.transcript import Mark, Marked
from homewatt.eval.truth.household import Household
from homewatt.shared.domain import wording

_NAMED = {
    "top_appliance": named_answers.first_circuit,
    "highest_day": named_answers.first_day,
    "lowest_day": named_answers.first_day,
    "highest_month": named_answers.first_month,
    "busiest_hour": named_answers.first_hour,
    "busiest_weekday": named_answers.first_weekday,
}
_THE_REST = re.compile(r"\b(else|rest|remain\w+|without|exclud\w+|except|leaves)\b", re.I)
_SAYS_ZERO = re.compile(r"\b(nothing|zero|no (electricity|energy|power)|not use any)\b", re.I)


def mark(question: Question, reply: str, home: Household) -> Marked:
    figures = [
        each for each in figures_in_context(reply, (question.text,), home) if each.is_asserted
    ]
    figures = [each for each in figures if _is_its_own(each, question)]
    if question.kind in _NAMED:
        given = _NAMED[question.kind](reply, home)
        is_right, answers = given in question.answers, bool(given or figures)
        is_right = is_right and not (declines(reply) and not figures)
    else:
        is_right = any(
            all(_is_right(offered, question) for offered in each.with_alternatives(figures))
            for each in _put_forward(figures, question)
        )
        answers = bool(figures or _SAYS_ZERO.search(reply))
    result: Mark = "wrong" if answers and not declines(reply) else "declined"
    return Marked(
        kind=question.kind,
        expected=" or ".join(dict.fromkeys(_shown(each, question) for each in question.answers)),
        follows=question.follows,
        mark="right" if is_right else result,
    )


def _is_its_own(placed: FigureInContext, question: Question) -> bool:
    """Not one of the question's said back, nor a length of time that was not asked for."""
    figure = placed.figure
    if (figure.value, figure.unit) in [(f.value, f.unit) for f in mentions.figures(question.text)]:
        return False
    return figure.unit == question.unit or figure.unit not in ("days", "years")


def _put_forward(figures: list[FigureInContext], question: Question) -> list[FigureInContext]:
    """The first in the unit, and the first whose words fit. Listing many gains nothing."""
    alike = [each for each in figures if each.figure.unit == question.unit]
    return [*alike[:1], *[each for each in alike if _fits(each, question)][:1]]


def _fits(placed: FigureInContext, question: Question) -> bool:
    if question.other:
        return placed.direction is not None
    if question.kind == "all_but":
        return bool(_THE_REST.search(placed.own_words))
    is_daily = question.kind == "daily_mean"
    return question.part in placed.parts and placed.is_daily == is_daily and not placed.is_a_whole


def _is_right(placed: FigureInContext, question: Question) -> bool:
    """To 1%, or as far as it is rounded, up to 5%. A difference must not go the wrong way."""
    figure, asked = placed.figure, {question.part.subject, *question.part.plus}
    if (set(placed.subjects) & set(placed.home.circuits)) and not set(placed.subjects) & asked:
        return False
    for true in question.answers:
        assert isinstance(true, float)
        slack = max(TOLERANCE * abs(true), min(figure.rounding, 0.05 * abs(true)))
        is_turned = placed.compared[:1] == [question.other]
        direction = (placed.direction or 0) * (-1 if is_turned else 1)
        if abs(figure.value - abs(true)) <= slack and (not question.other or direction * true >= 0):
            return True
    return False


def _shown(answer: Answer, question: Question) -> str:
    if isinstance(answer, float):
        unit = {"kwh": " kWh", "kw": " kW", "percentage": "%"}.get(question.unit, "")
        return (
            wording.count(int(answer), "day") if question.unit == "days" else f"{answer:,.2f}{unit}"
        )
    if isinstance(answer, date):
        return wording.day(answer)
    return answer if isinstance(answer, str) else f"{answer[0]:%B %Y}"
