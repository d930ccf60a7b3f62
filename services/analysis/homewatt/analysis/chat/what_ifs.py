"""The skill that prices each kind of change."""

from homewatt.analysis.chat.calling import call
from homewatt.analysis.chat.paybacks import beside, merged_results, payback_as_told, weigh
from homewatt.analysis.chat.running_costs import cost_to_run, prices_change
from homewatt.analysis.what_if import outcome
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.contracts.what_ifs import Change, WhatIf
from homewatt.shared.domain import wording
from homewatt.shared.errors import Refusal
from homewatt.shared.results import Result

_KWH_A_RUN = {"dishwasher": 1.2, "washer": 0.5, "dryer": 2.5, "laundry": 3.0}
_SKILLS = {
    "buy": "what_if_changes",
    "owned": "pay_off_equipment",
    "panel": "check_panel_room",
    "outage": "size_backup_battery",
    "carbon": "estimate_carbon",
}


def price_change(ctx: Context, asked: WhatIf) -> Result:
    """What the reader could not place is said first, even before a question back."""
    quoted = wording.listing([f"“{words}”" for words in asked.uncounted], "or")
    opening = f"This does not count {quoted}. " if asked.uncounted else ""
    try:
        results = [_priced(ctx, change) for change in (asked, *asked.versus)]
    except Refusal as refusal:
        if "needs" in refusal.fields:
            refusal.detail = opening + refusal.detail
        raise
    result = beside(results) if asked.versus else results[0]
    result.summary = opening + result.summary
    return result


def _priced(ctx: Context, asked: Change) -> Result:
    if asked.change == "prices":
        return prices_change(ctx, asked)
    if asked.change == "run":
        return cost_to_run(ctx, asked)
    if asked.saves_a_year and asked.owned and asked.owned.price:
        return payback_as_told(ctx, asked, asked.owned, asked.saves_a_year)
    result = _by_its_skill(ctx, asked)
    if isinstance(result, outcome.WhatIf):
        weigh(ctx, asked, result)
    return result


def _by_its_skill(ctx: Context, asked: Change) -> Result:
    if name := _SKILLS.get(asked.change):
        parts = getattr(asked, asked.change)
        return call(ctx, name, **parts.model_dump(exclude_defaults=True) if parts else {})
    if asked.change == "setpoint":
        setting = asked.model_dump(include={"mode", "price", "hours"})
        return call(ctx, "what_if_setpoint", degrees=asked.amount, **setting)
    run_kwh = sum(_KWH_A_RUN.get(name, 0) for name in asked.of)
    day_kwh = run_kwh * (asked.runs_per_week or 0) / 7
    if asked.change == "use":
        yearly_kwh = asked.kwh or 365 * day_kwh or None
        use = {"circuits": asked.of, "percent": asked.amount, "kwh_per_year": yearly_kwh}
        result = call(ctx, "what_if_use_changes", **use)
    else:
        result = _moved(ctx, asked, asked.amount or day_kwh or None)
    if day_kwh:
        result.notes.append(f"Each run is taken to use {wording.kwh(run_kwh)}.")
    return result


def _moved(ctx: Context, asked: Change, day_kwh: float | None) -> Result:
    """A figure of kWh is for all the appliances together."""
    timing = asked.model_dump(include={"from_hour", "hours", "share_percent"})
    circuits: list[str | None] = [*asked.of] or [None]
    if day_kwh and len(circuits) > 1:
        circuits = [None]
    moves = [
        call(ctx, "what_if_move_load", circuit=c, to_hour=asked.hour, kwh_per_day=day_kwh, **timing)
        for c in circuits
    ]
    return moves[0] if len(moves) == 1 else merged_results(moves)


def question_back(refusal: Refusal) -> Answer | None:
    """A refusal for want of one figure is a question, which the next message answers."""
    wanted = refusal.fields.get("needs", ["confirmed"])[0]
    if wanted == "confirmed":
        return None
    choices = ["Gas", "Oil", "Propane", "Electric resistance"] if wanted == "replaces" else []
    return Answer(text=refusal.detail, asks=True, awaits=wanted, suggestions=choices)


def next_steps(request: object) -> list[str]:
    if not (isinstance(request, WhatIf) and (asked := request.buy)):
        return []
    steps = {
        "And with a battery?": asked.solar and not asked.battery,
        "And against a gasoline car?": asked.ev and not asked.ev.against_fuel,
        "Does my panel have room for an EV charger?": asked.ev,
        "Does my panel have room for a heat pump?": asked.heat_pump,
        "What battery does a 24-hour outage need?": asked.battery,
        "And on the cheapest tariff?": not asked.tariff and (asked.ev or asked.battery),
        "How much carbon would that save?": not asked.carbon,
    }
    return [step for step, fits in steps.items() if fits]
