"""Checking a reply's figures, by rule.

The words around a figure choose what it is compared with; its value never does, but for choosing
among the few readings that the words leave open. A figure whose meaning is not clear is counted as
unchecked, not as right.
"""

import re
from dataclasses import dataclass, field

from homewatt.eval.findings import ACCURATE_WITHIN_PERCENT, Claim, error_percent
from homewatt.eval.judging import mentions
from homewatt.eval.judging.figure_context import FigureInContext, figures_in_context
from homewatt.eval.judging.measured import measured
from homewatt.eval.judging.mentions import meanings, mentions_in
from homewatt.eval.judging.projected import by_arithmetic, is_a_payback, projected
from homewatt.eval.judging.quoted import from_devices, from_documents, from_tariff, is_a_price
from homewatt.eval.judging.statements import statements
from homewatt.eval.judging.truths import Evidence, Truth
from homewatt.eval.study.definitions import public_facts
from homewatt.eval.transcript import Exchange
from homewatt.eval.truth.household import Household, Part

_NOT_MEASURED = re.compile(
    r"\b(would|(you|it|that)['’](d|ll)|could|can|(?-i:may)|might|will|should|if|sav(e|es|ed|ing|ings)|expected|"
    r"typical\w*|usual\w*|often|estimate\w*|assum\w+|up to|rebates?|offers?|added|"
    r"took off|explains?|drawing|allowing for|(per|each|a) degree|each °|charge limit|max rate|"
    r"varie[ds]|give or take|installed|fitted|payback|separates)\b",
    re.I,
)
_OF_THIS_HOME = re.compile(
    r"\b(your|you (used?|consumed?|spen[dt]|paid|bought|exported|averaged?)|home use)\b", re.I
)
_ABOUT_ITS_USE = re.compile(
    r"\b(my|our|I|we)\b.{0,300}\b(us(e|ed|age)|spen[dt])|\b(use|cost)\b.{0,300}\bin "
)
_REFERS_BACK = re.compile(r"\b(that|those|then|it)\b|\b(what|how) about\b|(^|\. )and\b", re.I)
_LEADS = re.compile(
    r"\b(used|uses|costs?) the most\b|\bmost went\b"
    r"|\b(largest|biggest|top|highest|dearest) (users?|consumers?|appliances?|loads?)\b",
    re.I,
)
MOST_FIGURES = 80


@dataclass(frozen=True)
class Checked:
    claim: Claim
    truth: Truth


@dataclass
class CheckedReply:
    figures: list[Checked] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


def context_of(exchanges: list[Exchange], index: int) -> tuple[str, ...]:
    """A question, and the answer and question before it if it refers back to them."""
    question = exchanges[index].user
    if not index or not _REFERS_BACK.search(question):
        return (question,)
    opening = [each.text for each in statements(exchanges[index - 1].reply)[:1]]
    return question, *opening, *context_of(exchanges, index - 1)[:4]


def check_reply(exchanges: list[Exchange], index: int, evidence: Evidence) -> CheckedReply:
    exchange, result = exchanges[index], CheckedReply()
    asked = context_of(exchanges, index)
    supplied = {(each.value, each.unit) for each in mentions.figures(exchange.user)}
    reply = figures_in_context(exchange.reply, asked, evidence.home)
    within_limit = reply[:MOST_FIGURES]
    for number, placed in enumerate(reply):
        figure = placed.figure
        is_a_duration = figure.unit == "days" or (
            figure.unit == "years" and not is_a_payback(placed)
        )
        if is_a_duration or (figure.value, figure.unit) in supplied:
            continue
        text = f"{placed.before[-70:]}[{placed.text[figure.start : figure.end]}]{placed.after[:30]}"
        is_checkable = number < MOST_FIGURES and placed.is_asserted
        offered = placed.with_alternatives(reply) if is_checkable else []
        truths = next(
            filter(None, (_truths(e, within_limit, exchange, evidence) for e in offered)), []
        )
        if not truths:
            result.unchecked.append(text)
            continue
        truth = min(truths, key=lambda t: error_percent(figure.value, t.nearest(figure.value)))
        true = truth.nearest(figure.value)
        is_rounded = abs(true - figure.value) <= figure.rounding < 0.5  # 0.07 shown as 0.1
        if is_rounded and error_percent(figure.value, true) > ACCURATE_WITHIN_PERCENT:
            true = figure.value
        result.figures.append(Checked(_claim(text, figure.value, true, figure.unit, truth), truth))
    result.figures += _ranks(exchange.reply, reply, evidence.home)
    for each in result.figures:
        each.claim.exchange = index
    return result


def _claim(text: str, claimed: float, true: float, unit: str, truth: Truth) -> Claim:
    return Claim(
        claim_text=text,
        claimed_value=claimed,
        ground_truth_value=true,
        unit=unit,
        category=truth.category,
        subject=truth.subject,
        basis=truth.basis,
    )


def _truths(
    placed: FigureInContext, reply: list[FigureInContext], exchange: Exchange, evidence: Evidence
) -> list[Truth]:
    if quoted := from_documents(placed, evidence.facts) or from_documents(placed, public_facts()):
        return quoted
    if is_a_price(placed):
        return from_tariff(placed)
    if truths := from_devices(placed, evidence) or by_arithmetic(placed, reply):
        return truths
    if placed.before.endswith(" of your "):  # "save $90 of your $900 a year"
        return measured(placed)
    if any(action.at or action.until for each in exchange.proposals for action in each.actions):
        return []  # what one timed run saves depends on a baseline that only its planner knows
    if truths := projected(placed, reply, evidence):
        return truths
    return measured(placed) if _is_of_the_past(placed) and not exchange.proposals else []


def _is_of_the_past(placed: FigureInContext) -> bool:
    """Whether it says what this home did, and not what it might do or what homes tend to."""
    if re.search(r"always.on|base ?load", placed.own_words, re.I):
        return False
    if any(map(_NOT_MEASURED.search, (placed.up_to_its_clause, *placed.statement.under[:2]))):
        return False
    home = placed.home
    for text in (placed.text, *reversed(placed.earlier), *placed.statement.under):
        if (
            re.search(r"\b(would|could|will)\b", text)
            and not mentions_in(placed.text, home).periods
        ):
            return False
        if _OF_THIS_HOME.search(text) or mentions_in(text, home).periods:
            return True
    return bool(_ABOUT_ITS_USE.search(placed.asked[0]) or set(placed.subjects) & {*home.circuits})


def _ranks(reply: str, figures: list[FigureInContext], home: Household) -> list[Checked]:
    """A rank counts as a number: each "the dryer used the most" claims rank 1."""
    checked = []
    for statement in statements(reply):
        text, leads = statement.text, _LEADS.search(statement.text)
        circuits = [n for n in meanings(mentions_in(text, home).subjects) if n in home.circuits]
        if not leads or not circuits or not statement.asserts(*leads.span()):
            continue
        if _NOT_MEASURED.search(text):
            continue
        own = [placed.parts for placed in figures if placed.statement is statement]
        periods = meanings(mentions_in(text, home).periods)
        parts = own[0] if own else [Part(days=next(iter(periods), None))]
        by_cost = re.search(r"[$€£]|cost|dearest", text)
        ranks = [
            (order.index(circuits[0]) + 1, part)
            for part in parts
            if home.rows(part.of(circuits[0])) is not None
            for order in (home.rankings_by_cost(part) if by_cost else [home.ranking(part)])
        ]
        if ranks:
            rank, part = min(ranks, key=lambda each: each[0])
            truth = Truth(rank, "ranking", subject=circuits[0], part=part)
            checked.append(Checked(_claim(text[:120], 1, rank, "rank", truth), truth))
    return checked
