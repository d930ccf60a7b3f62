"""The days, hours, circuits, measure and amounts of a question."""

import re
from collections.abc import Collection
from copy import copy

from pydantic import BaseModel

from homewatt.analysis.answering.naming import (
    asking_clauses,
    means_whole_home,
    other_utility,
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
from homewatt.shared.language.days import DAY
from homewatt.shared.language.periods import read_earlier
from homewatt.shared.language.words import EXCLUDING

_MOST = (
    r"(?:max|maximum|highest|biggest|largest|greatest|top|most|heaviest|hardest|worst|record"
    r"|best|dearest|priciest)"
)
_LEAST = r"(?:min|minimum|lowest|least|smallest|lightest|quietest|cheapest)"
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
_MONEY = (
    r"[$€£]|\b(?:cost\w*|spen[dt]\w*|pa(?:y|id|ying)|dollars|euros|pounds|money|expensive|bill"
    r"|price|worth|cheaper|dearer|pricier)\b"
)
_WHICH_DAYS = rf"\b(?:which|what) days\b.*\b(?:{_MOST}|{_LEAST})\b"
_SIZES = ("kW", "kWh", "money", "miles", "km")
_THE_TWO = (
    r"\bwhich (?:one )?(?:was|is|used|cost)\b|\b(?:difference|both|together|combined)\b"
    r"|\b(?:the|those) 2\b|\bcompare (?:them|those)"
)
_PRICED_HOURS = (
    r"\b(?:during )?(?:the )?(?:(?:on|off)[- ]?peak|(?:peak|expensive|pricey|cheap)[- ](?:hour"
    r"|time|period|window|rate))\w*"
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
    off_peak: bool = False
    windows: list[Window] = []
    day_types: list[DayType] = []
    measure: str | None = None
    by: str | None = None
    money: bool = False
    comparing: bool = False
    amounts: list[Quantity] = []
    count: int | None = None
    """As in "the top 3 days"."""
    place: int | None = None
    """As in "the second largest"."""
    hours: float | None = None
    other_utility: str | None = None
    earlier_periods: list[Period] = []
    earlier_circuits: list[str] = []
    """What the question before was about, for "which was higher?"."""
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
    off_peak = words.drop(r"\b(?:outside(?: of)?|not (?:in|during)) (?:the )?(?=(?:on[- ]?)?peak)")
    off_peak = off_peak or words.has(r"\boff[- ]?peak|\bcheap (?:hour|time|period)")
    priced_hours = (
        off_peak
        | words.drop(_PRICED_HOURS)
        | words.drop(r"\b(?:during|in|at) (?:the )?peak\b(?! [a-z])")
    )
    ranked = (
        rf"(?:(?<=top )|(?<=best )|(?<=worst )|(?<=bottom ))\d\d?\b|\b\d\d?(?= {_MOST}| {_LEAST})"
    )
    counts = words.take(ranked, lambda match: int(match[0]))
    places = words.take(
        rf"\b(\d)(?:nd|rd|th)(?=[- ](?:{_MOST}|after))", lambda match: int(match[1])
    )
    words.drop(
        r"\b24/7\b|(?<=tier )\d\b|\b(?:family|household) of \d+|\b\d+[- ](?:people|adults"
        r"|kids|bed\w*)"
    )
    words.drop(r"\bdays (?:when|that|with|over|above|below|under)(?=.* [\d.]+ ?kwh)")
    windows, day_types = words.affirmed(read_windows(words)), read_day_types(words)
    periods, comparing = _periods(words, calendar)
    by_sun = read_flow(words) == "solar" and words.take(r"\b(sunni|cloudi)est\b", lambda m: m[1])
    measure = (
        {"sunni": "highest", "cloudi": "lowest"}[by_sun[0].value] if by_sun else _measure(words)
    )
    by = _bucket(words, measure)
    words.drop(r"\b15[- ]?min\w*|\b\d+[- ]day(?= (?:rolling|moving|average))")
    words.drop(r"\ba week\b")
    durations = read_durations(words)
    lengths = [words.text[span.start : span.end] for span in durations]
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
        off_peak=off_peak,
        hours=durations[0].value.total_seconds() / 3600 if durations else None,
        count=counts[0].value if counts else 3 if words.has(_WHICH_DAYS) else None,
        place=places[0].value if places else None,
        other_utility=other_utility(words),
        flow=None if named else read_flow(words),
        windows=list(dict.fromkeys(span.value for span in windows)),
        day_types=list(dict.fromkeys(span.value for span in day_types)),
        measure=measure,
        by=by,
        money=_is_about_money(words),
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
        kept |= {"measure", "by", "money", "comparing", "amounts", "count"}
        kept |= set() if new.priced_hours else {"priced_hours", "off_peak"}
        kept -= {"money"} if words.has(r"\bkwh\b|\benergy\b") else set()
        kept -= {"by"} if new.measure in ("total", "share", "daily_mean") else set()
    if new.windows or new.priced_hours:
        kept -= {"windows", "priced_hours", "off_peak"}
    merged = new.model_copy(update={n: getattr(old, n) for n in kept if not getattr(new, n)})
    if same_intent:  # "and if it cost $9,000?" keeps the size
        units = {amount.unit for amount in new.amounts}
        stays = [a for a in old.amounts if a.unit in _SIZES and a.unit not in units]
        merged.amounts = [*new.amounts, *stays] if units & set(_SIZES) else merged.amounts
    merged.earlier_periods = (
        old.periods if new.periods else old.earlier_periods * (not new.circuits)
    )
    merged.earlier_circuits = (
        old.circuits if new.circuits else old.earlier_circuits * (not new.periods)
    )
    if old.periods and not new.periods and (earlier := read_earlier(words, old.periods[0])):
        merged.periods = old.periods[:1] * new.comparing + [earlier[0].value]
        merged.unread, merged.earlier_periods = words.leftover(), old.periods
    elif not (new.periods or new.circuits) and new.says(_THE_TWO):
        if len(old.periods) == len(old.earlier_periods) == 1:
            merged.periods = [*old.periods, *old.earlier_periods]
        elif old.circuits and old.earlier_circuits:
            merged.circuits = [*old.earlier_circuits, *old.circuits]
        merged.unread = [said for said in merged.unread if said != "2"]
    elif (
        new.comparing and not merged.periods and words.drop(r"\bthe (?:period|month|one) before\b")
    ):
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
    if comparing and (len(spans) != 2 or not words.has(r"\brather than\b")):
        return spans, True
    spans = _less_excluded(words, words.affirmed(spans), calendar)
    spans = [span for span in spans if any(span.start in at for at in asking)] or spans

    def holds_another(whole: Period) -> bool:  # "the summer months of June and July"
        parts = (span.value for span in spans if span.value != whole)
        return any(whole.first <= part.first and part.last <= whole.last for part in parts)

    return [span for span in spans if not holds_another(span.value)], False


def _is_about_money(words: Words) -> bool:
    """In "the bill seems high, what did we use?", it is not."""
    asked = " ".join(words.rest[at.start : at.stop] for at in asking_clauses(words))
    if re.search(r"\b(?:use|used|consumed?)\b", asked) and not re.search(_MONEY, asked):
        return False
    if words.has(rf"(?:{_MONEY}).*\band\b.*\bkwh\b|\bkwh\b.*\band\b.*(?:{_MONEY})"):
        return True  # a cost comes with its kWh
    return words.has(_MONEY) and not words.has(r"\bkwh?\b|\bhow much (?:energy|power)")


def _less_excluded(
    words: Words, spans: list[Span[Period]], calendar: Calendar
) -> list[Span[Period]]:
    """What is left of "2024 except July": the days before it, and the days after."""
    for at, span in enumerate(spans):
        said = re.search(rf"\b{EXCLUDING} (?:in |the )?$", words.rest[: span.start])
        whole = spans[0].value if at == 1 else calendar.data if at == 0 else None
        if said and whole and all(whole.overlaps(other.value) for other in spans[at:]):
            words.consume(*said.span())
            left, first = [], whole.first
            for gap in sorted((other.value for other in spans[at:]), key=lambda p: p.first):
                left.append(Period(first, gap.first - DAY))
                first = max(first, gap.last + DAY)
            parts = [
                part
                for part in (*left, Period(first, whole.last))
                if part.days > 0 and part.overlaps(calendar.data or part)
            ]
            return [Span(part, spans[0].start, spans[0].end) for part in parts] or spans
    return spans


def _measure(words: Words) -> str | None:
    said = [name for name, pattern in _MEASURES.items() if words.has(pattern)]
    if (
        "daily_mean" in said
        and words.has(r"\ba \0")
        and not words.has(r"\b(?:average|typical|per)")
    ):
        said.remove("daily_mean")
    if "highest" in said and words.has(r"\b(?:least expensive|bottom)\b"):
        return "lowest"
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
        patterns.append(rf"\b{_BUCKET}s?\b")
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
