"""The days, hours, circuits, measure and amounts of a question."""

import re
from collections.abc import Collection
from copy import copy

from pydantic import BaseModel

from homewatt.analysis.answering.naming import (
    asking_clauses,
    means_whole_home,
    read_circuits,
    read_flow,
)
from homewatt.shared.language import (
    Calendar,
    DayType,
    Period,
    Quantity,
    Span,
    Window,
    Words,
    compares,
    read_day_types,
    read_durations,
    read_periods,
    read_quantities,
    read_windows,
)
from homewatt.shared.language.periods import read_earlier
from homewatt.shared.language.words import EXCLUDING

_MOST = r"(?:max|maximum|highest|biggest|largest|greatest|top|most|heaviest|hardest|worst|record)"
_LEAST = r"(?:min|minimum|lowest|least|smallest|lightest|quietest)"
_POWER = r"(?:kw|demand|draw|load|spike|surge|wattage|instantaneous|at once|15[- ]?min\w*)"
_BUCKET = r"(hour|day|week|month|season|year)"
_MEASURES = {
    "share": r"%|\b(?:percent\w*|share|fraction|proportion|portion|slice|chunk|what part)\b"
    r"|\bhow much of (?:my|our|the|all|\0)",
    "peak_kw": rf"\b(?:{_MOST}|peak\w*|how high)\b.*\b{_POWER}\b"
    rf"|\b{_POWER}\b.*\b(?:{_MOST}|peak\w*)\b|\b(?:{_MOST}(?<!most)|peak) (?:\0+ )?power\b"
    r"|\b(?:peak(?:ed)?|max(?:ed)? out|top(?:ped)? out) at\b|"
    r"\bmost\b(?! (?:energy|electricity)).*\b(?:drew|drawn|pulled|at any)\b",
    "daily_mean": r"\b(?:per|a|each|every) (?:day|night|\0)|/ ?day\b|\bper-day\b"
    r"|(?<!for )(?<!in )\b(?:a|per) (?:week|month|year)\b"
    r"|\b(?:average|mean|typical|normal|usual)(?:ly)?\b(?! (?:power|kw|demand|load|draw))",
    "mean_kw": r"\b(?:average|mean) (?:power|kw|demand|load|draw)\b",
    "highest": rf"\b{_MOST}\b",
    "lowest": rf"\b{_LEAST}\b",
    "total": r"\b(?:total|sum|altogether|in all)\b",
}
_MONEY = r"[$€£]|\b(?:cost\w*|spen[dt]\w*|pa(?:y|id|ying)|dollars|money|expensive|bill|price)\b"
_PRICED_HOURS = (
    r"\b(?:during )?(?:the )?(?:(?:on|off)[- ]?peak|peak[- ](?:hour|time|period|window|rate))\w*"
)


class Particulars(BaseModel):
    """What was understood. It is an answer's focus, which a follow-up then changes in part."""

    periods: list[Period] = []
    circuits: list[str] = []
    excluding: bool = False
    """The circuits are to be left out."""
    flow: str | None = None
    priced_hours: bool = False
    """It speaks of peak or off-peak hours, which the tariff defines."""
    windows: list[Window] = []
    day_types: list[DayType] = []
    measure: str | None = None
    by: str | None = None
    money: bool = False
    comparing: bool = False
    amounts: list[Quantity] = []
    unread: list[str] = []
    text: str = ""

    @property
    def per(self) -> str | None:
        """The unit of time in "a month" or "per day"."""
        return self.by if self.measure == "daily_mean" and self.by != "hour" else None

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.text) is not None

    def amount(self, *units: str | None) -> float | None:
        return next((amount.value for amount in self.amounts if amount.unit in units), None)


def read_particulars(words: Words, calendar: Calendar, circuits: Collection[str]) -> Particulars:
    named = read_circuits(words, circuits)
    # Only circuits have been read so far, so it is a circuit that is left out.
    excluding = bool(named) and words.drop(rf"\b{EXCLUDING} (?:the |my |our )?(?=\0)")
    priced_hours = words.drop(_PRICED_HOURS) | words.drop(
        r"\b(?:during|in|at) (?:the )?peak\b(?! [a-z])"
    )
    words.drop(r"\b(?:top|best|worst) \d+\b|\b\d+ (?=biggest|largest|highest|most|top)|\b24/7\b")
    windows, day_types = read_windows(words), read_day_types(words)
    periods, comparing = _periods(words, calendar)
    measure = _measure(words)
    by = _bucket(words, measure)
    words.drop(r"\b15[- ]?min\w*|\b\d+[- ]day(?= (?:rolling|moving|average))")
    words.drop(r"\ba week\b")
    lengths = [words.text[span.start : span.end] for span in read_durations(words)]
    unread = words.rest
    amounts = read_quantities(words)
    for span in amounts:
        if span.value.unit is None:  # a bare number may be a date or an hour that was not read
            words.rest = (
                words.rest[: span.start] + unread[span.start : span.end] + words.rest[span.end :]
            )
    return Particulars(
        periods=list(dict.fromkeys(span.value for span in periods)),
        circuits=named,
        excluding=excluding,
        priced_hours=priced_hours,
        flow=None if named else read_flow(words),
        windows=list(dict.fromkeys(span.value for span in windows)),
        day_types=list(dict.fromkeys(span.value for span in day_types)),
        measure=measure,
        by=by,
        money=words.has(_MONEY) and not words.has(r"\bkwh?\b|\bhow much (?:energy|power)"),
        comparing=comparing,
        amounts=[span.value for span in amounts],
        unread=_unread(words, periods) + [n for n in lengths if n[0].isdigit() and not periods],
        text=words.text,
    )


def continued(old: Particulars, new: Particulars, words: Words, same_intent: bool) -> Particulars:
    """Whatever the follow-up leaves unsaid stays as it was."""
    kept = {"periods"}
    if not means_whole_home(words):
        kept |= {"windows", "day_types"} | (
            set() if new.circuits or new.flow else {"circuits", "excluding", "flow"}
        )
    if same_intent:
        kept |= {"measure", "by", "money", "comparing", "amounts", "priced_hours"}
    merged = new.model_copy(update={n: getattr(old, n) for n in kept if not getattr(new, n)})
    if old.periods and not new.periods and (earlier := read_earlier(words, old.periods[0])):
        merged.periods = old.periods[:1] * new.comparing + [earlier[0].value]
        merged.unread = words.leftover()
    elif new.comparing and not merged.periods and words.drop(r"\bthe period before\b"):
        merged.unread = words.leftover()  # a comparison with no dates assumes as much
    if new.comparing and len(new.periods) == 1 and old.periods[:1] != new.periods:
        merged.periods = [*old.periods[:1], *new.periods]  # "how does that compare with June?"
    if same_intent:
        merged.text = f"{new.text} | {old.text}"[:600]
    return merged


def _periods(words: Words, calendar: Calendar) -> tuple[list[Span[Period]], bool]:
    """The periods asked about, and whether they are compared. Background counts for neither."""
    asking, mentioned = asking_clauses(words), read_periods(copy(words), calendar)
    bearing = [
        sentence[0]
        for sentence in re.finditer(r"[^.!?]+\??", words.text)
        if not asking
        or re.search(r"\?|\b(?:how|what|which)\b", sentence[0])
        or any(sentence.start() <= span.start < sentence.end() for span in mentioned)
    ]
    comparing = compares(Words(" ".join(bearing)))
    spans = read_periods(words, calendar, comparing)
    if comparing:
        return spans, True
    spans = [span for span in spans if any(span.start in at for at in asking)] or spans

    def holds_another(whole: Period) -> bool:  # "the summer months of June and July"
        parts = (span.value for span in spans if span.value != whole)
        return any(whole.first <= part.first and part.last <= whole.last for part in parts)

    return [span for span in spans if not holds_another(span.value)], False


def _measure(words: Words) -> str | None:
    said = [name for name, pattern in _MEASURES.items() if words.has(pattern)]
    if (
        "daily_mean" in said
        and words.has(r"\ba \0")
        and not words.has(r"\b(?:average|typical|per)")
    ):
        said.remove("daily_mean")
    if not said and words.has(r"\bpeak\b"):
        return "peak_kw"
    if (
        not said
        and words.has(r"\bdaily\b")
        and not words.has(r"\b(?:show|plot|chart|graph|list)\b")
    ):
        return "daily_mean"
    return said[0] if said else None


def _bucket(words: Words, measure: str | None) -> str | None:
    patterns = [rf"\b(?:by|per|each|every) {_BUCKET}\b", r"\b(hour|dai|week|month|year)ly\b"]
    if measure in ("highest", "lowest"):
        patterns.append(rf"\b{_BUCKET}\b")
    if measure == "daily_mean":
        patterns.append(rf"\b(?:an?|average|typical|normal) {_BUCKET}\b")
    found = next(filter(None, (re.search(pattern, words.rest) for pattern in patterns)), None)
    return found[1].replace("dai", "day") if found else None


def _unread(words: Words, periods: list[Span[Period]]) -> list[str]:
    """Chatter in a clause of its own ("we argued about it after dinner") narrows nothing."""
    asking = [
        range(*clause.span())
        for clause in re.finditer(r"[^.!?;,]+", words.text)
        if re.search(r"\b(?:how|what|which|kwh)\b", clause[0])
        or any(clause.start() <= period.start < clause.end() for period in periods)
    ]
    return [
        span.value
        for span in words.leftover_spans()
        if not periods or re.match(EXCLUDING, span.value) or any(span.start in at for at in asking)
    ]
