"""Where a question's particulars, or what the home lacks, outrank the intent that was heard."""

from homewatt.analysis.answering.bill_leads import TIERS_REACHED, UNIT_PRICE
from homewatt.analysis.answering.calls import ONE_RUN, Call, dates, selections
from homewatt.analysis.answering.leads import GAPS, PRICE_CHANGE
from homewatt.analysis.answering.particulars import Particulars
from homewatt.shared.errors import Invalid
from homewatt.shared.language import Calendar, Period
from homewatt.shared.language.days import DAY, shifted

_USAGE = ("usage_total", "appliance_usage")
_ASKS_IF_PEAK = r"^(?:is|does|are) (?!my|our|the|most).*\b(?:peak|cheap|expensive)"
_WHAT_RAN = r"^[^|]*\bwhat (?:ran|was (?:on|running|using|drawing)|used)\b"
_AT_THIS_MOMENT = r"\b(?:right now|at the moment|currently|this (?:second|minute))\b"
_ADDS = r"\b(?:add\w*|extra|more|another|install\w*|simulat\w+|expand\w*|get|buy)\b"
_TYPICAL = (
    "I have no readings from other homes, but a typical US home buys nearly 30 kWh a day, and "
    "most European homes use less. Climate, size and electric heating matter most."
)


def settled_intent(intent: str, asked: Particulars) -> str:
    if intent == "peak_hours" and asked.says(_ASKS_IF_PEAK):
        return "tariff_explain"
    if intent == "bill" and asked.says(ONE_RUN) and asked.circuits:
        return "appliance_usage"
    in_kwh = asked.flow or asked.says(r"^[^|]*\b(?:in|many) kwh\b")
    if intent == "bill" and in_kwh and not asked.money and not asked.says(r"^[^|]*\bbills?\b"):
        return "usage_total"
    if intent in _USAGE and not asked.circuits and asked.says(_WHAT_RAN):
        return "top_appliances"
    if intent in _USAGE and not asked.periods and asked.says(r"\bthan (?:\w+ )?(?:used to|before)"):
        return "trend"
    if intent == "weekday_weekend" and asked.by == "week" and not asked.day_types:
        return intent if asked.says(r"\bdays?\b") else "usage_total"
    if intent == "tariff_explain" and asked.says(TIERS_REACHED):
        return "bill"
    if intent == "solar" and asked.amount("kW") and asked.says(_ADDS):
        return "what_if"
    if intent == "bill" and asked.says(
        r"^(?:when|what time)\b.*\b(?:does|is)\b.*\b(?:most|least|cheapest)"
    ):
        return "tariff_explain"
    ranks_days = asked.by == "day" and asked.measure in ("highest", "lowest")
    if (
        intent == "top_appliances"
        and ranks_days
        and not asked.says(r"\bappliance|\bwhat (?:ran|us)")
    ):
        return "usage_total"
    return intent


def redirected(
    intent: str, topic: str, asked: Particulars, calendar: Calendar, circuits: list[str]
) -> list[Call]:
    """The nearest thing that can be said, and why it is not the very thing; or else nothing."""
    period = next(iter(asked.periods), None)
    if intent in ("tariff_explain", "bill", *_USAGE) and asked.says(UNIT_PRICE):
        return [] if asked.circuits else [Call("get_bills", dates(period))]
    if asked.amount("%") and asked.says(PRICE_CHANGE) and calendar.data:
        first = max(calendar.data.first, shifted(calendar.data.last + DAY, -1, "year"))
        return [Call("cost_by_appliance", dates(Period(first, calendar.data.last)))]
    if load := running_load(asked):
        return [Call("cost_to_run", load)]
    if intent in (*_USAGE, "solar") and not period and asked.says(_AT_THIS_MOMENT):
        raise Invalid(
            'My meter readings are not live. For your devices, ask "What is using power right now?"'
        )
    if topic == "weather":
        return [Call("measure_weather_effect", dates(period))]
    if topic == "benchmark":
        return [Call("query_usage", selections(asked)[0] | {"measure": "daily_mean"}, _TYPICAL)]
    if intent == "data_status" and asked.says(GAPS):
        return [Call("query_usage", dates(period))]
    if intent == "top_appliances" and not circuits and calendar.data:
        lead_in = (
            "Your meter sees only the whole home, so I can't name appliances without a file from "
            "a circuit monitor or smart plug. There are two clues."
        )
        whole = dates(period)
        return [Call("always_on_load", whole, lead_in), Call("load_profile", whole)]
    if intent == "solar" and period and period.first > calendar.today:
        asked = asked.model_copy(update={"flow": asked.flow or "solar"})
    if intent in (*_USAGE, "solar") and period and period.first > calendar.today and calendar.data:
        years = range(1, period.first.year - calendar.data.first.year + 1)
        earlier = (period.moved(-12 * back) for back in years)
        if like := next((p for p in earlier if p.overlaps(calendar.data)), None):
            chosen = selections(asked.model_copy(update={"periods": [like]}))[0]
            lead_in = "I can't see ahead, but the same time in an earlier year is a guide."
            return [Call("query_usage", chosen, lead_in)]
    return []


def running_load(asked: Particulars) -> dict[str, float]:
    """The power and hours in "a 1,500 W heater for 8 hours"."""
    kw = asked.amount("kW") or (asked.amount("W") or 0) / 1000
    hours = asked.hours or (24 if asked.says(r"\ball day\b|\b24/7\b") else None)
    is_load = kw and hours and not asked.says(r"\bsolar|\bpanels?\b|\bbattery")
    return {"kw": kw, "hours": hours or 0} if is_load else {}
