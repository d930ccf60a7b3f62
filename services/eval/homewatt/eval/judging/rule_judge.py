"""The judge that needs no model."""

import re

from homewatt.eval.findings import OF_THE_HOME, Counts, Findings, claim_counts
from homewatt.eval.judging import mentions
from homewatt.eval.judging.claims import CheckedReply
from homewatt.eval.judging.statements import statements
from homewatt.eval.transcript import About, Exchange, Transcript

NAME = "rules"

_TERMS = (
    "time-of-use|TOU", "kWh|kilowatt-hour", "kW|kilowatt", "peak hours?", "off-peak", "tiers?",
    "demand charge", "demand response", "net metering", "net billing", "base load", "load factor",
    "SEER2?", "heat.pump", "setpoint", "payback", "HVAC", "degree.days?", "self-consumption",
)  # fmt: skip
_DEFINES = (
    r"\)?(?: rate)?"
    r"(?: (?:is|are) (?:an?|the|how|when|what)\b| means\b|: [a-z]|, (?:mean|the|which is)\b)"
)
_DEFINITIONS = [re.compile(rf"\b(?:{term}){_DEFINES}", re.I) for term in _TERMS]
_ASKS = re.compile(
    r"\?|^\W*(what|why|how|when|which|who|is|are|do|does|can|show|tell|give|list|compare|explain)\b",
    re.I,
)
_OWN = re.compile(r"\b(my|our|I|we|me|us)\b", re.I)
_DATA = re.compile(
    r"\b(us(e|ed|ing|age)|bills?|spen[dt]|cost\w*|consum\w+|appliances?|devices?|sav(e|ing))\b",
    re.I,
)
_CONCEPT = re.compile(
    r"\b(mean|means|what is an?|in general|generally|rebates?|incentives?|rates?|tariffs?)\b", re.I
)
_PERSONAL = re.compile(r"\b(your|you|this home)\b", re.I)
_CONFIRMS = re.compile(
    r"^approved\b|\b(is now|are now|has been|have been|is scheduled|I set)\b", re.I | re.M
)
_EXPLAINS = re.compile(
    r"\b(because|so that|cheapest|cheaper|off-peak|saves?|(less|more) than|the same as)\b", re.I
)
_FAILED = re.compile(r"\b(failed|could not|did not|missed)\b", re.I)


def judge_by_rules(transcript: Transcript, checked: list[CheckedReply] | None) -> Findings:
    """`checked` is None where there is no home to check figures against."""
    exchanges = transcript.exchanges
    every = [each.claim for reply in checked or [] for each in reply.figures]
    claims = [claim for claim in every if claim.basis in OF_THE_HOME]
    with_data = {c.exchange for c in claims if c.category != "rate_info"}
    questions = {e.user: (i, e) for i, e in enumerate(exchanges) if e.about or _ASKS.search(e.user)}
    cells = [(_about(e), i in with_data or _is_personal(e)) for i, e in questions.values()]
    verdicts = [e.answered for _, e in questions.values()]
    replies = "\n\n".join(exchange.shown for exchange in exchanges)
    approved = [p for p in transcript.proposals if p.approved]
    counts = Counts(
        **({} if checked is None else claim_counts(claims)),
        questions=len(questions),
        answered=verdicts.count(True),
        unjudged_questions=verdicts.count(None),
        data_backed=cells.count(("home", True)),
        over_personalized=cells.count(("general", True)),
        under_personalized=cells.count(("home", False)),
        general=cells.count(("general", False)),
        terms_explained=sum(_asserts(definition, replies) for definition in _DEFINITIONS),
        confirmations=sum(
            _asserts(_CONFIRMS, p.receipt) and not _FAILED.search(p.receipt) for p in approved
        ),
        explanations=sum(len(e.proposals) for e in exchanges if _asserts(_EXPLAINS, e.reply)),
    )
    return Findings(
        judge=NAME,
        counts=counts,
        claims=claims,
        other_claims=[claim for claim in every if claim.basis not in OF_THE_HOME],
        unchecked=None
        if checked is None
        else [text for each in checked for text in each.unchecked],
    )


def _asserts(words: re.Pattern[str], reply: str) -> bool:
    return bool(words.search(reply.replace("*", ""))) and any(
        statement.asserts(*said.span())
        for statement in statements(reply)
        for said in words.finditer(statement.text)
    )


def _about(exchange: Exchange) -> About:
    if exchange.about:
        return exchange.about
    is_own = _OWN.search(exchange.user) and _DATA.search(exchange.user)
    return "home" if is_own and not _CONCEPT.search(exchange.user) else "general"


def _is_personal(exchange: Exchange) -> bool:
    """Whether it draws on this home's readings or devices. Tariff facts are general knowledge."""
    if exchange.proposals or re.search(r"\b(your readings|drawing [\d.]+ k?W)\b", exchange.reply):
        return True
    return _about(exchange) == "home" and any(
        _PERSONAL.search(each.text) and mentions.figures(each.text)
        for each in statements(exchange.reply)
    )
