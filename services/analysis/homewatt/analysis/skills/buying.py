"""What to buy: equipment priced on the home's own year, and whether the home can take it."""

from dataclasses import replace

from homewatt.analysis.billing.loading import load_account
from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.catalogues.offers import dependable_rates
from homewatt.analysis.end_uses.loading import load_split
from homewatt.analysis.study.loading import load_household, load_weather
from homewatt.analysis.tariffs.model import Rates
from homewatt.analysis.what_if import switching
from homewatt.analysis.what_if.carbon import Carbon, footprint
from homewatt.analysis.what_if.combining import items_of, price_changes
from homewatt.analysis.what_if.evidence import Evidence
from homewatt.analysis.what_if.existing import pay_off
from homewatt.analysis.what_if.grid_factors import factor_for
from homewatt.analysis.what_if.loading import load_year
from homewatt.analysis.what_if.outage import Backup, size_backup
from homewatt.analysis.what_if.outcome import WhatIf, is_priced
from homewatt.analysis.what_if.panel_room import Room, panel_room
from homewatt.analysis.what_if.panels import solar_year
from homewatt.shared.context import Context
from homewatt.shared.contracts.purchases import (
    AddBattery,
    AddCar,
    AddHeatPump,
    AddSolar,
    AddWaterHeater,
    Changes,
    Footprint,
    Outage,
    Owned,
    PanelRoom,
)
from homewatt.shared.skills import Nothing, skill

_HOME = "/v1/homes/{home}"


def evidence(ctx: Context, lived: Scenario) -> Evidence:
    return Evidence(
        lived,
        lambda: load_weather(ctx, solar_year(lived)),
        lambda: load_split(ctx, lived.household),
    )


@skill("read", f"POST {_HOME}/what-if", mcp=True)
def what_if_changes(ctx: Context, asked: Changes) -> WhatIf:
    """Yearly saving and payback of purchases, removals and a tariff, together or compared."""
    lived, currency = load_year(ctx), ctx.home.currency
    switches: list[switching.Switch] = []
    if (
        asked.tariff
        and asked.tariff.price
        and (asked.tariff.is_present or not is_priced(lived))
        and asked != Changes(tariff=asked.tariff)
    ):
        lived = switching.own_terms(lived.rates, asked.tariff, currency).apply(lived)
    elif asked.tariff and switching.names_its_prices(asked.tariff):
        switches = [
            switching.own_terms(load_account(ctx).tariff.on(ctx.today), asked.tariff, currency)
        ]
    elif asked.tariff:
        switches = switching.rivals(lived, asked.tariff, _on_offer(ctx, asked))
    items = items_of(evidence(ctx, lived), asked)
    factor = factor_for(ctx, asked.carbon) if asked.carbon else None
    return price_changes(lived, asked, items, switches, factor)


def _on_offer(ctx: Context, asked: Changes) -> list[Rates]:
    """With the plans that are only for homes that have what is being bought."""
    account = load_account(ctx)
    readings = account.readings
    if asked.ev and (any_series := readings.imported or readings.consumption):
        readings = replace(readings, circuits={**readings.circuits, "ev": any_series})
    readings = replace(readings, has_battery=readings.has_battery or asked.battery is not None)
    return dependable_rates(ctx, replace(account, readings=readings))


@skill("read", f"GET {_HOME}/what-if/solar")
def what_if_solar(ctx: Context, asked: AddSolar) -> WhatIf:
    """Yearly saving from adding solar panels."""
    return what_if_changes.function(ctx, Changes(solar=asked))


@skill("read", f"GET {_HOME}/what-if/battery")
def what_if_battery(ctx: Context, asked: AddBattery) -> WhatIf:
    """Yearly saving from adding a home battery."""
    return what_if_changes.function(ctx, Changes(battery=asked))


@skill("read", f"GET {_HOME}/what-if/ev")
def what_if_ev(ctx: Context, asked: AddCar) -> WhatIf:
    """Yearly cost of charging a new electric car, or its saving against petrol."""
    return what_if_changes.function(ctx, Changes(ev=asked))


@skill("read", f"GET {_HOME}/what-if/heat-pump")
def what_if_heat_pump(ctx: Context, asked: AddHeatPump) -> WhatIf:
    """Yearly saving from a heat pump in place of gas, oil, propane or resistance heating."""
    return what_if_changes.function(ctx, Changes(heat_pump=asked))


@skill("read", f"GET {_HOME}/what-if/water-heater")
def what_if_water_heater(ctx: Context, asked: AddWaterHeater) -> WhatIf:
    """Yearly saving from a heat-pump water heater."""
    return what_if_changes.function(ctx, Changes(water_heater=asked))


@skill("read", f"GET {_HOME}/what-if/owned", mcp=True)
def pay_off_equipment(ctx: Context, asked: Owned) -> WhatIf:
    """What the panels or battery that the home already has save, and when they pay back."""
    return pay_off(evidence(ctx, load_year(ctx)), asked)


@skill("read", f"GET {_HOME}/what-if/no-solar")
def value_solar(ctx: Context, _: Nothing) -> WhatIf:
    """What the home's own panels save a year: its bills without them, less its bills with."""
    return pay_off_equipment.function(ctx, Owned())


@skill("read", f"POST {_HOME}/what-if/panel", mcp=True)
def check_panel_room(ctx: Context, asked: PanelRoom) -> Room:
    """Whether the electrical panel has room for new loads, from the measured peak (NEC 220.87)."""
    return panel_room(load_household(ctx), asked)


@skill("read", f"GET {_HOME}/what-if/outage", mcp=True)
def size_backup_battery(ctx: Context, asked: Outage) -> Backup:
    """The battery that an outage of some length needs, or how long a given one lasts."""
    return size_backup(load_year(ctx), asked)


@skill("read", f"GET {_HOME}/insights/carbon", mcp=True)
def estimate_carbon(ctx: Context, asked: Footprint) -> Carbon:
    """The carbon dioxide behind the electricity that the home bought."""
    household = load_household(ctx)
    household.span()
    return footprint(household, asked, factor_for(ctx, asked))
