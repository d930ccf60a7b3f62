"""Telling when a message that could be read as a query asks for something else."""

import re

from homewatt.router.understanding.questions import topics
from homewatt.router.understanding.questions.question import MEASURED, Question
from homewatt.router.understanding.said import Said
from homewatt.shared.contracts.query import Query

LIKELY, SURE = 0.45, 0.8
"""Of a topic, by the classifier. Below the first it is offered, and not answered."""
_WANTS_A_FIGURE = "HOWMUCH|HOWMANY|OFTEN|WHICH ANY? UNIT|MOST|MEDIAN|TOTAL|RATIO|SHARE|OVER AMOUNT"
_YES_OR_NO = r"(?:(?:so|and|but|ok) )*(?:is|are|was|were|am|do|does|did|has|have|any|i|we)\b"
_SHAPE_OF_A_DAY = r"\b(?:typical|normal|average) day look like|\bspread over the (?:hours|day)"
SELF_SUPPLY = (
    r"\b(?:of (?:my|our) \w+|share|percent\w*) (?>.*?\b(?:comes?|came) from ).*(?:solar|panels)"
    r"|\bof (?:that|it|the solar) (?:do|did) (?:i|we) use (?:my|our)sel"
)
_MAY_BE_TOLD = "AMOUNT|THING:solar|CHANGE|UNREAD"
_AHEAD = r"\b(?:will|going to|gonna)\b|'ll\b"
_WAS_CHANGED = (
    r"\b(?:new|replaced|swapped|installed|fitted|insulated|serviced|changed|started|stopped)\b"
)


def can_only_be_a_figure(said: Said) -> bool:
    """Then no guess at a topic could hold a query back, and the classifier is spared."""
    question = Question.of(said)
    return question.has(_WANTS_A_FIGURE) and not question.with_background.has(_MAY_BE_TOLD)


def is_for_a_topic(question: Question) -> bool:
    """ "Did it help?" and "was Monday normal?" can be read as queries, but ask for no figure."""
    said = question.said
    topic = topics.labelled(said.intent, said.topic)
    if topic is None or said.sureness < LIKELY:
        return False
    if topic.name == "solar_value" and question.has("FLOW:export|THING:export"):
        return False  # what exports earned is a figure, and only part of what the panels save
    if topic.figure == "first":  # "are we using too much at peak?" wants the share
        is_judged = topic.name == "peak_hours" and re.match(r"(?:am|are|is) ", question.asked)
        return bool(is_judged) and not question.has(f"{_WANTS_A_FIGURE}|THAN|VS")
    is_told = topic.name in ("budget", "bill_check", "solar_value") and said.sureness >= SURE
    is_told |= topic.name == "trend" and question.has("CHANGE PERIOD:year[over]|CHANGE OVER")
    is_loose = re.match(_YES_OR_NO, question.asked) or not question.has(MEASURED)
    is_compared = question.has("PERIOD ANY* PERIOD")
    return is_told or bool(
        is_loose
        and (topic.name == "bill_change" or not is_compared)
        and not question.has(_WANTS_A_FIGURE)
    )


def topic_by_grammar(question: Question) -> str | None:
    """Each of these can be read as a query, which would answer something else."""
    is_yes_or_no, whole = re.match(_YES_OR_NO, question.asked), question.with_background
    if is_yes_or_no and question.has("PERIOD BILL? MEAN'normal/usual/typical' BREAK"):
        return "bill_change" if question.has("BILL") else "unusual_days"
    if re.search(_SHAPE_OF_A_DAY, question.asked):
        return "profile"
    if re.search(SELF_SUPPLY, question.asked) and not question.has("HOURS|DAYS|PRICED|UNIT"):
        return "solar"
    is_of_a_bill = question.has("BILL|QTY:cost|MORE:highest_cost/lowest_cost")
    if is_of_a_bill and re.search(_AHEAD, question.asked) and not question.has("THING|IF|HOURS"):
        cycle = question.calendar.cycle_holding(question.calendar.today)
        if any(token.value.overlaps(cycle) for token in question.line.having("PERIOD:month")):
            return "projection"
    dates = whole.having("PERIOD")
    is_told = len(dates) == 1 and dates[0].text not in question.asked
    if is_told and is_yes_or_no and re.search(_WAS_CHANGED, question.text):
        return "before_after" if question.has("THAN|VS|CHANGE|MORE") else None
    return None


def is_left_hanging(question: Question) -> bool:
    """ "So over a year?" goes on from an answer that was no figure, and asks nothing by itself."""
    last, is_joined = question.said.last, re.match(r"(?:so|and|but|then|by)\b", question.text)
    is_bare = not question.has("ANY[#energy]|TEMP|BILL|FLOW|THING|UNREAD|ANY[i/we/my/our]")
    return bool(last and not isinstance(last.request, Query) and is_joined and is_bare)
