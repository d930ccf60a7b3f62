"""Topics that are told as a story, whose facts may lie in any of its clauses."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from homewatt.router.understanding import mood
from homewatt.router.understanding.questions.question import Question
from homewatt.router.understanding.questions.scopes import Unread
from homewatt.router.understanding.said import Doubt, Reading
from homewatt.shared.contracts.query import Days, Scope
from homewatt.shared.contracts.questions import Advise, Analyse, EndUse, SetBudget, TellHome
from homewatt.shared.domain.language import Words
from homewatt.shared.domain.language.things import read_things

_NARROWS = "HOURS:exact|DAYS|EXCEPT|MEAN|MEDIAN|UNIT:day/week/month"
_FEAST = r"(?:on )?(?:thanksgiving|christmas|easter|halloween|new year)[a-z' ]*"
_LONGEST_DATE_DAYS = 31
_NOT_A_BILLS = r"\b(?:a|per|each|every|this) (?:day|week|year|quarter)\b|daily|weekly|yearly|annual"
_NOT_THE_BILL = (
    "THING|AMOUNT:kWh/%|QTY:energy|PERIOD:days/year[for]"
    "|(?!UNREAD'budget/track/course/target')UNREAD[for/on]"
)
_OF_A_BILL = r"bill|statement|invoice|charg|\bowe|your (?:number|figure)"
_DROPS = r"\b(?:remove|delete|cancel|clear|drop|forget|scrap|get rid of|don't (?:want|need))\b"
_END_USES: dict[str, EndUse] = {
    "heating": "heating", "heat_pump": "heating", "air_conditioner": "cooling", "car": "ev",
    "ev_charger": "ev", "water_heater": "water_heater", "pool_pump": "pool",
}  # fmt: skip
_BURNS = r"\b(?:gas|oil|propane|lpg|wood|pellets?|coal|kerosene|diesel|petrol|district)\b"
_LACKS = r"\b(?:no|not|never|without|\w+n't)\b"
_HAS_NO = r"\b(?:no|without|(?:not|\w+n't) (?:have|own|got|an?|electric\w*|use electric\w*))\b"
_HEATS_A_THING = r"\bheat (?:the|our|my) (?!house|home|place|flat|apartment)"
_NOT_NOW = (
    r"\b(?:used to|had|was|were|will|going to|want\w*|plan\w*|getting|if|might|wish|but|both"
    r"|backup|back up|sometimes|neighbou?rs?)\b"
)
_KEEPS_ONLY = Doubt(
    "I have not stored that, as I have no use for it. I can keep whether you have electric "
    "heating, air conditioning, an electric car, an electric water heater or a pool, which "
    "sharpens my estimates. Tell me one at a time, such as “we heat with gas”.",
    ["Where does my power go?", "How can I lower my bill?"],
)


def _before_after(question: Question, base: Scope) -> Reading:
    """A month or a week stands for its middle, and "since May" for its start."""
    whole = question.with_background
    dates = [t.value for t in whole.having("PERIOD") if t.value.first <= question.said.ctx.today]
    if len(set(dates)) > 1 or question.has(_NARROWS):
        raise Unread(question.line.having(f"PERIOD|{_NARROWS}") or whole.having("PERIOD"))
    is_a_feast = any(re.fullmatch(_FEAST, token.text) for token in whole.having("PERIOD"))
    if is_a_feast and dates and "since" not in question.text:  # it happened once
        return question.reading(Analyse(topic="unusual_days", periods=[Days.of(dates[0])]))
    things = list(dict.fromkeys(token.value for token in whole.having("THING")))
    on = None
    for days in dates:
        is_since = days.last >= question.said.ctx.today - timedelta(1) and days.days > 1
        is_since = is_since and bool(re.search(r"\b(?:since|after)\b", question.text))
        if is_since or days.days <= _LONGEST_DATE_DAYS:
            on = days.first + timedelta(0 if is_since else days.days // 2)
    if re.search(r"\b(?:my|our) (?:usage|use|consumption|bill)", question.asked):
        things = []
    of = things if len(things) == 1 else [] if whole.has("THING") else base.of
    return question.reading(Analyse(topic="before_after", of=of, on=on, about=question.text))


def _bill_check(question: Question, base: Scope) -> Reading:
    whole = question.with_background
    totals = whole.having("AMOUNT:money") or whole.having("AMOUNT:bare")
    energies = whole.having("AMOUNT:kWh") or whole.having("{AMOUNT:bare} QTY'units'")
    totals = [total for total in totals if total not in energies]
    periods = list(dict.fromkeys(token.value for token in whole.having("PERIOD")))
    if len(totals) > 1 or len(energies) > 1 or len(periods) > 1 or whole.has("THING|QTY:price"):
        raise Unread(whole.having("AMOUNT|THING|QTY:price") or whole.having("PERIOD"))
    if not (periods or base.periods or re.search(_OF_A_BILL, question.text)):
        raise Unread(totals + energies)
    if periods and periods[0].whole_months == 1:
        periods = [question.calendar.cycle_holding(periods[0].first.replace(day=15))]
    request = Analyse(
        topic="bill_check",
        periods=[*map(Days.of, periods)] or base.periods,
        amount=totals[0].value.value if totals else None,
        kwh=energies[0].value.value if energies else None,
    )
    if totals or energies:
        return question.reading(request)
    asked = "I can check it against your readings. What total does the bill show, for which dates?"
    return replace(question.reading(request), doubt=Doubt(asked, awaits="amount"))


def _budget(question: Question, _: Scope) -> Reading:
    whole, text = question.with_background, question.text
    amounts = whole.having("AMOUNT")
    if others := whole.having(_NOT_THE_BILL) or amounts[1:]:
        raise Unread(others)
    if re.search(_NOT_A_BILLS, text):
        only = "I can keep a budget for one bill only. What is yours for a month?"
        return question.doubted(Doubt(only, ["What will my bill be this month?"]))
    if re.search(r"\b(?:what|how) (?:do|can|should|would) (?:i|we) (?!have|do against)", text):
        return question.reading(Advise())
    is_told = mood.is_imperative(text) or not mood.is_question(text.removeprefix("let me know"))
    if amounts and not is_told and not re.search(r"\b(?:set|make|change)\b", text):
        return question.reading(Analyse(topic="projection", amount=amounts[0].value.value))
    if amounts:
        return question.reading(SetBudget(amount=amounts[0].value.value))
    is_dropped = is_told and re.search(rf"{_DROPS}(?: \w+){{0,2}} budget", text)
    return question.reading(SetBudget(amount=None) if is_dropped else Analyse(topic="budget"))


def _home_fact(question: Question, _: Scope) -> Reading:
    """It changes what is stored, so anything in doubt stores nothing."""
    if mood.is_question(question.text):
        raise Unread(question.line.having("UNREAD"))
    has: dict[EndUse, bool] = {}
    text = re.sub(r"\b(are|is) both\b", r"\1", question.text)
    for clause in re.split(r"[,.;!]| and (?=(?:we|i|our|the|there|no|\w+ is)\b)", text):
        burns, lacks = (bool(re.search(cue, clause)) for cue in (_BURNS, _LACKS))
        names = [span.value.name for span in read_things(Words(clause), loosely=True)]
        if "water_heater" in names and "heat_pump" in names:  # the tank's own
            names.remove("heat_pump")
        uses = [_END_USES[name] for name in names if name in _END_USES]
        is_mixed = burns and (lacks or "electric" in clause or "heat_pump" in names)
        is_a_habit = re.search(_HEATS_A_THING, clause) or (lacks and not re.search(_HAS_NO, clause))
        if uses and (is_mixed or is_a_habit or re.search(_NOT_NOW, clause)):
            return question.doubted(_KEEPS_ONLY)
        is_electric = re.search(r"electric|heat ?pump|plug|baseboard|\bev\b|tesla", clause)
        for use in uses:  # "we have a furnace" does not say what it burns
            if burns or lacks or is_electric or use in ("cooling", "pool"):
                has[use] = not (burns or lacks)
    return question.reading(TellHome(has=has)) if has else question.doubted(_KEEPS_ONLY)


STORIES: dict[str, Callable[[Question, Scope], Reading]] = {
    "before_after": _before_after,
    "bill_check": _bill_check,
    "budget": _budget,
    "home_fact": _home_fact,
}
