"""What a change would save, and which changes are worth making."""

from typing import Any, Literal

from pydantic import Field

from homewatt.analysis.billing.loading import load_account
from homewatt.analysis.billing.rebilling import Scenario, as_lived
from homewatt.analysis.catalogues.offers import dependable_rates
from homewatt.analysis.end_uses.as_circuits import refuse_if_lacked, with_all_estimates
from homewatt.analysis.skills.buying import what_if_battery, what_if_ev, what_if_solar
from homewatt.analysis.study.inputs import Hour, Name
from homewatt.analysis.study.loading import load_household, load_weather
from homewatt.analysis.study.report import Report
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.tariffs.store import find_tariff
from homewatt.analysis.what_if.advice import Advice, advise, advise_in_kwh
from homewatt.analysis.what_if.inputs import MoveLoad, Setpoint
from homewatt.analysis.what_if.measures import measures
from homewatt.analysis.what_if.moving import move_load
from homewatt.analysis.what_if.outcome import ONE_A_KWH, WhatIf, is_priced, outcome
from homewatt.analysis.what_if.panels import solar_year
from homewatt.analysis.what_if.thermostat import change_setpoint
from homewatt.shared.context import Context
from homewatt.shared.skills import Input, Nothing, Skill, skill

_GET = "GET /v1/homes/{home}/what-if"


def _lived(ctx: Context) -> Scenario:
    """With estimated end uses as circuits, and with no tariff in kWh."""
    tariff = find_tariff(ctx) or Tariff(versions=(ONE_A_KWH,))
    return as_lived(with_all_estimates(ctx, load_household(ctx)), tariff)


@skill("read", f"{_GET}/move-load")
def what_if_move_load(ctx: Context, asked: MoveLoad) -> WhatIf:
    """Yearly saving from running an appliance at another time."""
    lived = _lived(ctx)
    if asked.circuit and not asked.kwh_per_day:
        refuse_if_lacked(ctx, lived.year.readings, asked.circuit)
    if is_priced(lived):
        return move_load(lived, asked)
    report = Report(ctx.home)
    report.say(
        f"Moving a load saves {report.kwh('kWh saved a year', 0)}: it changes when you use power, "
        "and not how much. It saves money only where some hours are cheaper."
    )
    return outcome(report, lived, lived, [])


@skill("read", f"{_GET}/setpoint")
def what_if_setpoint(ctx: Context, asked: Setpoint) -> WhatIf:
    """Yearly saving from another thermostat setting."""
    lived = _lived(ctx)
    return change_setpoint(lived, asked, load_weather(ctx, lived.year.period))


@skill("read", "GET /v1/homes/{home}/advice", model=True, mcp=True)
def advise_savings(ctx: Context, _: Nothing) -> Advice:
    """Ways to cut this home's bills, ranked by saving a year. With no tariff, in kWh."""
    if not is_priced(lived := _lived(ctx)):
        return advise_in_kwh(lived, measures(lived, load_weather(ctx, solar_year(lived)), []))
    tariffs = dependable_rates(ctx, load_account(ctx))
    return advise(lived, measures(lived, load_weather(ctx, solar_year(lived)), tariffs))


_CHANGES: dict[str, tuple[Skill[Any, Any], str, str]] = {
    "move_load": (what_if_move_load, "kwh_per_day", "to_hour"),
    "cooling_setpoint": (what_if_setpoint, "degrees", "hour"),
    "heating_setpoint": (what_if_setpoint, "degrees", "hour"),
    "solar": (what_if_solar, "kw", "hour"),
    "battery": (what_if_battery, "kwh", "hour"),
    "ev": (what_if_ev, "miles_per_year", "start_hour"),
}
"""Each change's skill, and what that skill calls `size` and `hour`."""


class Change(Input):
    change: Literal["move_load", "cooling_setpoint", "heating_setpoint", "solar", "battery", "ev"]
    size: float | None = Field(
        None, description="Degrees warmer (may be negative), solar kW, battery kWh, miles a year."
    )
    circuit: Name | None = Field(None, description="To move.")
    hour: Hour | None = Field(None, description="Start of the moved load or of charging.")
    price: float | None = Field(None, description="For payback.")


@skill("read", model=True, mcp=True)
def what_if(ctx: Context, asked: Change) -> WhatIf:
    """Yearly saving from a change to the home. Every option has a default."""
    chosen, size, hour = _CHANGES[asked.change]
    names = {"size": size, "hour": hour}
    given = asked.model_dump(exclude={"change"}, exclude_none=True)
    arguments = {names.get(name, name): value for name, value in given.items()}
    if chosen is what_if_setpoint:
        arguments["mode"] = asked.change.removesuffix("_setpoint")
    result: WhatIf = chosen(ctx, chosen.parse(arguments))
    return result
