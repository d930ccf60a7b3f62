"""The skills that answer questions about bills, tariffs, what-ifs and savings."""

from homewatt.analysis.answering.calls import (
    OVER,
    UNDER,
    Arguments,
    Call,
    Unclear,
    cost_calls,
    dates,
    selections,
)
from homewatt.analysis.answering.particulars import Particulars
from homewatt.shared.home import Home
from homewatt.shared.language import Calendar, Period, Words, read_times
from homewatt.shared.language.days import DAY

_KM_A_MILE = 1.609344
_NEW_EQUIPMENT = (
    r"\bpay ?back|\bpays? (?:for itself|off)|\bbreak even|\bmoney back|\bheat pump|\binsulat"
    r"|\bwindows\b|\bleds?\b|\bupgrad|\breplac|\bnew\b"
)
# A what-if is priced only if the words bear it out, since its answer looks sure of itself.
_EVIDENCE = {
    "battery": r"batter|power ?wall|storage|\bstor(?:e|ing)\b|backup",
    "ev": (
        r"\bevs?\b|\bcars?\b|vehicle|tesla|truck|\bdriv|\bmiles|\bkm\b|plug-in|electric|leaf"
        r"|bolt"
    ),
    "solar": r"solar|panel|\bpv\b|\barray|\broof|photovolt|\dkw|\d kw\b",
    "setpoint": r"thermostat|temperature|set ?(?:point|back)|warm|cool|cold|hott|\bac\b"
    r"|\bheat(?:ing)?\b(?! pump)|°|\bhvac|air con",
    "move_load": r"\b(?:mov|shift|tim|when|hour|night|overnight|peak|later|earl|cheap|schedul|delay"
    r"|morning|noon|mid|instead|run|ran|charg|day|weekend)|\d ?[ap]m|\d:\d",
}
_COOLER = r"\b(?:lower\w*|down|cooler|colder|drop\w*|reduc\w+)\b"


def bill_calls(topic: str, asked: Particulars, calendar: Calendar) -> list[Call]:
    if asked.circuits or asked.windows or asked.day_types or asked.priced_hours:
        return cost_calls(asked)
    if asked.comparing and (len(asked.periods) == 2 or asked.says(r"\b(?:month|one) before\b")):
        return bill_change_calls(asked)
    running = calendar.cycle_holding(calendar.today)
    is_running = any(
        p.first <= calendar.today <= p.last and 27 < p.days < 32 for p in asked.periods
    )
    if is_running or (topic == "projection" and all(p.overlaps(running) for p in asked.periods)):
        return [Call("project_bill")]
    if any(period.first > calendar.today for period in asked.periods):
        raise Unclear(
            "I can project only the bill that is running now. Would you like that one?",
            ["What will my bill be this month?"],
        )
    if asked.amount("money") and asked.says(f"{OVER}|{UNDER}") and asked.says(r"months|bills"):
        return [Call("get_bills", dates(next(iter(asked.periods), None)))]
    if (paid := asked.amount("money")) and len(asked.periods) == 1 and asked.periods[0].days > 27:
        return [Call("check_paper_bill", dates(asked.periods[0]) | {"total": paid})]
    if asked.per == "day":
        return [Call("cost_by_appliance", dates(next(iter(asked.periods), None)))]
    if not asked.periods:
        every = (
            asked.measure not in (None, "share")
            or asked.by
            or asked.says(r"\bbills\b|\ball\b|\bannual|\ba year\b")
        )
        return [Call("get_bills", {} if every else dates(_latest_bill(calendar)))]
    return [
        Call("get_bills" if (days["to"] - days["from"]).days >= 27 else "cost_by_appliance", days)
        for days in selections(asked.model_copy(update={"flow": None}))
    ]


def _latest_bill(calendar: Calendar) -> Period | None:
    """The last cycle that the readings run to the end of, or else the one that they reach."""
    if calendar.data is None:
        return None
    whole = calendar.cycle_holding(calendar.cycle_holding(calendar.data.last + DAY).first - DAY)
    return whole if whole.overlaps(calendar.data) else calendar.data


def bill_change_calls(asked: Particulars) -> list[Call]:
    this, other = (*sorted(asked.periods[:2], key=lambda p: p.first, reverse=True), None, None)[:2]
    if this and not other and asked.says(r"\bthan (?:in |it was |the )?(?:last (?:month|time))"):
        this = None  # "higher than last month" is about the latest bill
    return [Call("explain_bill_change", dates(this) | dates(other, "other_"))]


def what_if_calls(topic: str, asked: Particulars, home: Home) -> list[Call]:
    price = asked.amount("money")
    if (
        topic in _EVIDENCE
        and not asked.says(_EVIDENCE[topic])
        and not asked.amount("degrees", "F", "C")
    ):
        topic = ""
    if topic == "solar":
        return [Call("what_if_solar", {"kw": asked.amount("kW"), "price": price})]
    if topic == "battery":
        return [Call("what_if_battery", {"kwh": asked.amount("kWh"), "price": price})]
    if topic == "ev":
        return [Call("what_if_ev", {"miles_per_year": _miles(asked), "start_hour": _hour(asked)})]
    if topic == "setpoint":
        return [Call("what_if_setpoint", _setpoint(asked, home))]
    if topic == "move_load":
        moved = {"to_hour": _hour(asked), "kwh_per_day": asked.amount("kWh")}
        circuits: list[str | None] = [*asked.circuits[:3]] or [None]
        return [Call("what_if_move_load", moved | {"circuit": name}) for name in circuits]
    percent = asked.amount("%") or (50 if asked.says(r"\bhal(?:f|v\w+)\b") else None)
    stops = asked.says(
        r"\b(?:stop\w*|rid of|unplug\w*|remov\w+|off|never|no longer|without|ditch\w*"
        r"|dump\w*|scrap\w*|gave up|dis(?:connect|able)\w*)\b"
    )
    if percent or (stops and asked.circuits):
        more = asked.says(r"\b(?:more|increas\w+|rose|went up)\b")
        change = abs(percent or 100) * (1 if more else -1)
        return [Call("what_if_use_changes", {"circuits": asked.circuits, "percent": change})]
    if asked.says(_NEW_EQUIPMENT):
        unknown = asked.says(r"\bheat pump(?! water)|\binsulat|\bwindows\b|\bleds?\b")
        lead_in = "I can't price that purchase from your readings alone." * unknown
        return [Call("advise_savings", lead_in=lead_in)]
    if asked.circuits:
        lead_in = "I can't work out that change exactly. The most it could save is today's cost:"
        return [Call("cost_by_appliance", {"circuits": asked.circuits}, lead_in)]
    raise Unclear(
        "Which change should I price: moving an appliance to another hour, the thermostat, "
        "using a percentage less, solar panels, a battery or an electric car?",
        ["What if I used 10% less?", "Would a battery pay off?"],
    )


def _hour(asked: Particulars) -> float | None:
    """Where a load would go: the first time in "at 2am rather than 6pm", the last in "from…to"."""
    times = [span.value for span in read_times(Words(asked.text.partition(" | ")[0]))]
    if not times:
        return asked.windows[0].start_minute / 60 if asked.windows else None
    moved = asked.says(r"\b(?:mov|shift|switch|chang)\w+.*\bfrom\b")
    chosen = times[-1] if moved else times[0]
    if chosen.ambiguous and not asked.windows:
        raise Unclear(f"Do you mean {chosen.label} or {chosen.label.replace('am', 'pm')}?")
    if chosen.ambiguous:
        return asked.windows[0].start_minute / 60
    return chosen.time.hour + chosen.time.minute / 60


def _miles(asked: Particulars) -> float | None:
    miles = asked.amount("miles") or (asked.amount("km") or 0) / _KM_A_MILE
    times_a_year = {"day": 365, "week": 52, "month": 12}
    per = (n for unit, n in times_a_year.items() if asked.says(rf"(?:miles|km) (?:a|per) {unit}"))
    return round(miles * next(per, 1)) or None


def _setpoint(asked: Particulars, home: Home) -> Arguments:
    """`degrees` is in the home's unit, and positive for a higher setpoint."""
    said = [amount for amount in asked.amounts if amount.unit in ("F", "C", "degrees", None)]
    scale = next((amount.unit for amount in said if amount.unit in ("F", "C")), None)
    factor = {("C", "F"): 1.8, ("F", "C"): 1 / 1.8}.get((scale or "", home.temperature_unit), 1)
    heats, cools = asked.says(r"\bheat(?:ing|er)?\b|winter"), asked.says(r"\bac\b|cooling|summer")
    mode = "heating" if heats and not cools else "cooling" if cools and not heats else None
    steps = [amount for amount in said if amount.is_change or abs(amount.value) <= 10]
    levels = [amount.value for amount in said if amount not in steps]
    if steps:
        degrees = steps[0].value
        if not steps[0].is_change and (asked.says(_COOLER) or mode == "heating"):
            degrees = -abs(degrees)
    elif len(levels) > 1:
        degrees = (levels[0] - levels[1]) * (
            -1 if asked.says(r"\bfrom \d+\S* (?:\w+ )?to\b") else 1
        )
    elif levels:
        raise Unclear(f"What is the thermostat set to now? Then I can price {levels[0]:g}°.")
    elif asked.says(_COOLER):
        degrees = -2 if home.temperature_unit == "F" else -1
    else:
        return {"mode": mode}
    return {"degrees": round(degrees * factor, 2), "mode": mode}
