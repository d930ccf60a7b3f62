"""The judge that needs no model."""

import re

from homewatt.eval.judging import sentences
from homewatt.eval.judging.claims import check_claims
from homewatt.eval.judging.findings import Counts, Findings, claim_counts
from homewatt.eval.transcript import About, Exchange, Transcript
from homewatt.eval.truth.household import Household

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
    r"^approved\b|\b(is now|are now|has been|have been|is scheduled|I set)\b", re.I
)
_EXPLAINS = re.compile(
    r"\b(because|so that|cheapest|cheaper|off-peak|saves?|(less|more) than|the same as)\b", re.I
)
_FAILED = re.compile(r"\b(failed|could not|did not|missed)\b", re.I)


def judge_by_rules(transcript: Transcript, home: Household | None) -> Findings:
    exchanges = transcript.exchanges
    claims, unchecked = check_claims(exchanges, home) if home else ([], None)
    with_data = {c.exchange for c in claims if c.category != "rate_info"}
    questions = {e.user: (i, e) for i, e in enumerate(exchanges) if e.about or _ASKS.search(e.user)}
    cells = [(_about(e), i in with_data or _is_personal(e)) for i, e in questions.values()]
    verdicts = [e.answered for _, e in questions.values()]
    replies = "\n".join(exchange.shown for exchange in exchanges)
    approved = [p for p in transcript.proposals if p.approved]
    counts = Counts(
        **(claim_counts(claims) if home else {}),
        questions=len(questions),
        answered=None if None in verdicts else verdicts.count(True),
        data_backed=cells.count(("home", True)),
        over_personalized=cells.count(("general", True)),
        under_personalized=cells.count(("home", False)),
        general=cells.count(("general", False)),
        terms_explained=sum(
            bool(re.search(rf"\b(?:{t}){_DEFINES}", replies, re.I)) for t in _TERMS
        ),
        confirmations=sum(
            bool(_CONFIRMS.search(p.receipt) and not _FAILED.search(p.receipt)) for p in approved
        ),
        explanations=sum(len(e.proposals) for e in exchanges if _EXPLAINS.search(e.reply)),
    )
    return Findings(judge=NAME, counts=counts, claims=claims, unchecked_figures=unchecked)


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
        _PERSONAL.search(text) and sentences.figures(text)
        for text in sentences.sentences(exchange.reply)
    )
