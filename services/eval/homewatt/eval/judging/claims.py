"""Checking a reply's figures against the readings, by rule.

The words around a figure choose what it is compared with; its value never does, but for choosing
among the two or three readings that the words leave open. A figure whose meaning is not clear is
counted as unchecked, not as right.
"""

import re
from dataclasses import dataclass, replace

from homewatt.eval.judging import sentences
from homewatt.eval.judging.findings import Category, Claim, error_percent
from homewatt.eval.judging.sentences import Figure
from homewatt.eval.transcript import Exchange
from homewatt.eval.truth.household import HOME, UNMETERED, Days, Household, Part, Times

_NOT_A_CLAIM = re.compile(
    r"\b(would|could|can|may(?= [a-z])|might|will|should|if|sav(e|es|ed|ing|ings)|expected|"
    r"typical\w*|usual\w*|often|estimate\w*|up to|rebates?|added|took off|explains?|drawing|"
    r"import peaks|allowing for|(per|each|a) degree|each °|always.on|charge limit|max rate|"
    r"varie[ds]|give or take)\b",
    re.I,
)
# What follows one of these is a projection too, unless it names its own dates.
_PROJECTS = re.compile(r"\b(would|could|will)\b", re.I)
_OF_THIS_HOME = re.compile(r"\b(your|you (used|spent|paid|bought|exported)|home use)\b", re.I)
_FLOWS = {
    "solar": r"\b(solar(?! credit)|panels)\b",
    "export": r"\b(export\w*|solar credit|sold)\b",
    "import": r"\b(import\w*|bought|from the grid)\b",
    UNMETERED: r"\b(not metered|unmetered|not on any circuit)\b",
    "fixed": r"\b(fixed|customer) charges?\b",
}
_TIMES: dict[Times, str] = {
    "off_peak": r"\b(off.peak|at other times)\b",
    "peak": r"(?<!off-)(?<!off )\b(peak (hours|period|times)|on.peak)\b",
    "weekday": r"\b(a|average|on) weekday\b|^weekdays",
    "weekend": r"\bweekends?\b",
}
_CHANGE_AFTER = re.compile(r"\s*(a day )?(more|less|higher|lower|fewer)\b", re.I)
_CHANGE_BEFORE = re.compile(r"\b(up|down|rose|fell|increased?|decreased?)( by| of)? $", re.I)
_A_DAY = re.compile(r"\b(a|per|each|average) (week|weekend )?day\b|/day|\bdaily\b", re.I)
_LEADS = re.compile(
    r"\b(used|uses|costs?) the most\b|\bmost went\b|\b(largest|biggest|top) (users?|consumers?)\b",
    re.I,
)


@dataclass(frozen=True)
class _Reading:
    """A sentence with the periods and times in force, which may come from an earlier one."""

    text: str
    periods: list[Days | None]
    carried: list[Days | None]
    times: Times
    subject: str


def check_claims(exchanges: list[Exchange], home: Household) -> tuple[list[Claim], int]:
    """The claims that could be checked, and how many other figures there were."""
    claims, unchecked = [], 0
    for index, exchange in enumerate(exchanges):
        found, others = _check_reply(exchange, home)
        claims += [claim.model_copy(update={"exchange": index}) for claim in found]
        unchecked += others
    return claims, unchecked


def _check_reply(exchange: Exchange, home: Household) -> tuple[list[Claim], int]:
    asked = [days for _, days in sentences.periods(exchange.user, home.span[1])]
    reading = _Reading("", [], [*asked] or [None], "all", HOME)
    claims: list[Claim] = []
    unchecked, is_ours, is_projected = 0, False, False
    for text in sentences.sentences(exchange.reply):
        named = [days for _, days in sentences.periods(text, home.span[1])]
        reading = _next_reading(reading, text, named, home)
        shown = sentences.figures(text)
        is_ours = is_ours or bool(_OF_THIS_HOME.search(text) or (named and shown))
        if re.search(r"\w and [\w ]{1,20} use\b", text) and len(_subjects(text, home)) > 1:
            is_ours = False  # of several circuits together, which these rules do not add up
        is_projected = bool(_PROJECTS.search(text)) or (is_projected and not named)
        if not is_ours or is_projected or exchange.proposals or _NOT_A_CLAIM.search(text):
            unchecked += len(shown)
            continue
        checked = [_check(figure, reading, home) for figure in shown]
        unchecked += checked.count(None)
        claims += filter(None, [_check_rank(reading, home), *checked])
    return claims, unchecked


def _next_reading(last: _Reading, text: str, named: list[Days], home: Household) -> _Reading:
    said = [name for name in _TIMES if name != "off_peak" and _says(name, text)]
    times: Times = said[0] if said else "all"
    if times == "all" and re.search(r"\bthen\b", text):
        times = last.times
    subjects = _subjects(text, home)
    subject = last.subject
    if not last.text and not _LEADS.search(text):  # the first sentence says what a reply is about
        subject = subjects[0][2] if len({name for *_, name in subjects}) == 1 else HOME
    # Dates that a sentence only points out, such as the best day's, do not carry on to the next.
    is_aside = last.text and re.search(r"\b(best|worst|lowest|at \d[\d:]* [ap]m on)\b", text)
    carried: list[Days | None] = last.carried if is_aside or not named else [*named]
    in_force: list[Days | None] = [*named, *carried] if is_aside else carried
    return _Reading(text, in_force, carried, times, subject)


def _says(times: Times, text: str) -> bool:
    return bool(re.search(_TIMES[times], text, re.I))


def _subjects(text: str, home: Household) -> list[tuple[int, int, str]]:
    patterns = home.spoken | {name: re.compile(words, re.I) for name, words in _FLOWS.items()}
    return sorted((*m.span(), name) for name, p in patterns.items() for m in p.finditer(text))


def _subject_of(figure: Figure, reading: _Reading, home: Household) -> str:
    mentions = _subjects(reading.text, home)
    for start, _, name in mentions:
        link = reading.text[figure.end : start] if start >= figure.end else "."
        if re.fullmatch(r"\s*(was|(went )?(on|to|for|from|of)( the| your)?)?\s*", link):
            return name
    before = [name for _, end, name in mentions if end <= figure.start]
    return before[-1] if before else reading.subject


def _periods_of(figure: Figure, reading: _Reading, home: Household) -> list[Days | None]:
    """A figure in brackets after a date is of that date."""
    before = [d for at, d in sentences.periods(reading.text, home.span[1]) if at < figure.start]
    if len(reading.periods) == 2 and " against " in reading.text:
        against = reading.text.rindex(" against ")
        if figure.start > against:
            return reading.periods[1:]
        if figure.end == against:
            return reading.periods[:1]
    if before and re.search(r"\d{4}(, at)?\W{1,3}$", reading.text[: figure.start]):
        return [before[-1]]
    return reading.periods[:3]


def _check(figure: Figure, reading: _Reading, home: Household) -> Claim | None:
    before, after = reading.text[: figure.start], reading.text[figure.end :]
    subject = _subject_of(figure, reading, home)
    times = "off_peak" if _says("off_peak", after[:16]) else reading.times
    if "week" in times:
        near = [name for name in _TIMES if "week" in name and _says(name, after[:28])]
        times = near[0] if near else times
    if re.search(r"kWh (out )?of $", before):
        subject, times = HOME, "all"
    if re.search(r"\bbills?\b", before) and figure.unit == "kwh" and subject == HOME:
        subject = "import"
    part = Part(subject, None, times)
    category: Category
    if figure.unit == "dollars" and re.match(r"\s*(a|per|/)\s?kWh", after):
        category, truths = "rate_info", _prices(before, home)
    elif _CHANGE_AFTER.match(after) or _CHANGE_BEFORE.search(before):
        category, truths = "time_period", _changes(figure, reading, part, home)
    else:
        parts = [replace(part, days=days) for days in _periods_of(figure, reading, home)]
        truths = [t for each in parts for t in _levels(figure, reading.text, each, home)]
        category = _category(figure, subject, home)
    known = [truth for truth in truths if truth is not None]
    if not known:
        return None
    return Claim(
        claim_text=f"{before[-70:]}[{reading.text[figure.start : figure.end]}]{after[:30]}",
        claimed_value=figure.value,
        ground_truth_value=min(known, key=lambda truth: error_percent(figure.value, truth)),
        unit=figure.unit,
        category=category,
        subject=subject,
    )


def _category(figure: Figure, subject: str, home: Household) -> Category:
    if figure.unit == "dollars":
        return "cost"
    if subject in ("solar", "export"):
        return "solar"
    return "appliance_share" if subject in home.circuits else "consumption"


def _prices(before: str, home: Household) -> list[float | None]:
    named = {name.lower(): price for name, price in home.prices.periods.items() if name}
    named["exports earn"] = home.prices.export_price
    longest_first = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
    return [named[name] for name in re.findall(longest_first, before.lower())[-1:]]


def _levels(figure: Figure, text: str, part: Part, home: Household) -> list[float | None]:
    before, after = text[: figure.start], text[figure.end :]
    if figure.unit == "kwh":
        if re.match(r"\s*(a|per|/)\s?(week|month|year)\b", after):
            return []
        is_daily = _A_DAY.search(re.split(r"[,\d]", after)[0][:26]) or re.search(
            r"day averag|daily", before[-45:], re.I
        )
        return [home.daily_mean(part) if is_daily else home.total(part)]
    if figure.unit == "kw":
        if re.search(r"\b(base load|always.on)\b[^,]*$", before, re.I):
            return []  # there is no one definition
        words = re.findall(r"\b(hour|mean|averaged?|peak(?! hours)|highest|maximum)\b", before)
        if not words:
            return []
        if words[-1] in ("hour", "mean", "average", "averaged"):
            hour = sentences.hour_named(before) if words[-1] == "hour" else None
            return [home.mean_kw(part, hour)]
        return [home.peak_kw(part)]
    if figure.unit == "percentage":
        return _shares(before, after, part, home)
    return _costs(before, after, part, home)


def _shares(before: str, after: str, part: Part, home: Household) -> list[float | None]:
    if "load factor" in before:
        mean_kw, peak_kw = home.mean_kw(part), home.peak_kw(part)
        return [100 * mean_kw / peak_kw] if mean_kw and peak_kw else []
    if part.subject in ("solar", "export"):
        exported = home.share(part.of("export"), part.of("solar"))
        made = home.share(part.of("solar"), part.of(HOME))
        if exported is None or made is None:
            return []
        if re.match(r" of (your|the home)", after):
            return [made, made * (1 - exported / 100)]
        return [100 - exported] if "at home" in after[:20] else [exported]
    of_all_times = home.share(part, replace(part, times="all")) if part.times != "all" else None
    return [of_all_times, home.share(part, part.of(HOME)) if part.subject != HOME else None]


def _costs(before: str, after: str, part: Part, home: Household) -> list[float | None]:
    if part.subject == "fixed":
        return [home.prices.monthly_fixed] if after.startswith(" a month") else []
    if re.match(r"\s*(a|per|/)\s?(day|week|month|year)\b", after) or "averag" in before:
        return []
    if part.subject in ("solar", "export"):
        # Where the home's own solar is charged to its appliances, all of it is credited back.
        flows = (home.total(part.of(flow)) for flow in ("export", "solar"))
        is_credit = "credit" in before[-30:] and home.prices.gives_whole_bill
        return [kwh * home.prices.export_price for kwh in flows if kwh and is_credit]
    if part.subject == HOME and re.match(r" (for|in) (energy|electricity used)\b", after):
        return [home.cost(part.of("import"))]
    if part.subject == HOME and re.match(r" (for|in) (tax|demand|delivery|riders|fees)", after):
        return []
    if part.subject == HOME and part.times == "all":
        return [home.bill(part.days)]
    return [home.cost(part), home.cost(part, own_solar_at_export_price=True)]


def _changes(figure: Figure, reading: _Reading, part: Part, home: Household) -> list[float | None]:
    if part.times in ("weekday", "weekend") or len(reading.periods) != 2:
        return []
    now, then = (replace(part, days=days) for days in reading.periods)
    pairs = [(home.total(now), home.total(then))]
    if _A_DAY.search(reading.text[figure.end :][:12]):
        pairs = [(home.daily_mean(now), home.daily_mean(then))]
    elif figure.unit == "dollars" or "$" in reading.text:
        pairs = [(home.bill(now.days), home.bill(then.days))] if part.subject == HOME else []
    elif figure.unit == "kw":
        return []
    known = [(a, b) for a, b in pairs if a is not None and b]
    near = reading.text[max(0, figure.start - 14) : figure.end + 14]
    sign = -1 if re.search(r"\b(less|lower|fewer|down|fell|decreased?)\b", near) else 1
    return [sign * (100 * (a - b) / b if figure.unit == "percentage" else a - b) for a, b in known]


def _check_rank(reading: _Reading, home: Household) -> Claim | None:
    named = [name for _, _, name in _subjects(reading.text, home) if name in home.circuits]
    if not named or not _LEADS.search(reading.text):
        return None
    part = Part(HOME, reading.periods[0], reading.times)
    if home.rows(part) is None:
        return None
    rank = home.ranking(part).index(named[0]) + 1
    if re.search(r"[$€£]|cost", reading.text):
        costs = [[home.cost(part.of(c), way) or 0 for c in home.circuits] for way in (True, False)]
        own = home.circuits.index(named[0])
        rank = min(sum(cost > each[own] for cost in each) + 1 for each in costs)
    return Claim(
        claim_text=reading.text[:120],
        claimed_value=1,
        ground_truth_value=rank,
        unit="rank",
        category="ranking",
        subject=named[0],
    )
