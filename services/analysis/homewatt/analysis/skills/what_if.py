"""What a change would save, and which changes are worth making."""

from homewatt.analysis.insight.loading import load_household, load_weather
from homewatt.analysis.insight.rebilling import Scenario, as_lived
from homewatt.analysis.tariffs.store import load_candidates, load_tariff
from homewatt.analysis.what_if.advice import Advice, advise
from homewatt.analysis.what_if.battery import add_battery
from homewatt.analysis.what_if.car import add_car
from homewatt.analysis.what_if.inputs import AddBattery, AddCar, AddSolar, MoveLoad, Setpoint
from homewatt.analysis.what_if.measures import measures
from homewatt.analysis.what_if.moving import move_load
from homewatt.analysis.what_if.outcome import WhatIf
from homewatt.analysis.what_if.panels import add_solar, solar_year
from homewatt.analysis.what_if.thermostat import change_setpoint
from homewatt.shared.context import Context
from homewatt.shared.skills import Nothing, skill

_GET = "GET /v1/homes/{home}/what-if"


def _lived(ctx: Context) -> Scenario:
    return as_lived(load_household(ctx), load_tariff(ctx))


@skill("read", f"{_GET}/move-load", model=True, mcp=True)
def what_if_move_load(ctx: Context, asked: MoveLoad) -> WhatIf:
    """Yearly saving from running an appliance at another time."""
    return move_load(_lived(ctx), asked)


@skill("read", f"{_GET}/setpoint", model=True, mcp=True)
def what_if_setpoint(ctx: Context, asked: Setpoint) -> WhatIf:
    """Yearly saving from another thermostat setting."""
    lived = _lived(ctx)
    return change_setpoint(lived, asked, load_weather(ctx, lived.year.period))


@skill("read", f"{_GET}/solar", model=True, mcp=True)
def what_if_solar(ctx: Context, asked: AddSolar) -> WhatIf:
    """Yearly saving from adding solar panels."""
    lived = _lived(ctx)
    return add_solar(lived, asked, load_weather(ctx, solar_year(lived)))


@skill("read", f"{_GET}/battery", model=True, mcp=True)
def what_if_battery(ctx: Context, asked: AddBattery) -> WhatIf:
    """Yearly saving from adding a home battery."""
    return add_battery(_lived(ctx), asked, ctx.ask)


@skill("read", f"{_GET}/ev", model=True, mcp=True)
def what_if_ev(ctx: Context, asked: AddCar) -> WhatIf:
    """Yearly cost of charging a new electric car."""
    return add_car(_lived(ctx), asked)


@skill("read", "GET /v1/homes/{home}/advice", model=True, mcp=True)
def advise_savings(ctx: Context, _: Nothing) -> Advice:
    """Ways to cut this home's bills, ranked by saving a year."""
    lived = _lived(ctx)
    tariffs = [tariff.on(ctx.today) for tariff in load_candidates(ctx).values()]
    return advise(lived, measures(lived, load_weather(ctx, solar_year(lived)), tariffs))
