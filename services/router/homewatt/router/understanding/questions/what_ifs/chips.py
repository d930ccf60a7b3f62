"""A what-if, as the parts that a person would check."""

from typing import Any

from homewatt.router.understanding.questions.what_ifs.slots import EQUIPMENT, NAMES
from homewatt.shared.contracts.what_ifs import Change, WhatIf
from homewatt.shared.domain import wording

_TITLES = {item: f"new {name}" for item, name in NAMES.items()} | {
    "tariff": "another tariff", "carbon": "carbon", "panel": "room in the panel", "use": "use",
    "outage": "a battery for an outage", "owned": "payback of what you have", "buy": "all together",
    "move": "moving a load", "setpoint": "thermostat", "run": "a load", "prices": "prices",
}  # fmt: skip
_OF_PRICES = {"level": "rate", "per_kwh": "more_per_kwh", "per_month": "more_per_month"}
_AMOUNTS = {
    "move": "{:g} kWh a day", "setpoint": "{:+g} degrees", "run": "{:g} kW", "use": "{:+g}%",
    "prices": "{:+g}%",
}  # fmt: skip
_MONEY = {
    "price": "{}", "rebate": "{} rebate", "fuel_per_year": "{} of fuel a year",
    "fuel_price": "fuel at {}", "export_price": "exports at {}", "fixed_per_month": "{} a month",
    "other_saving": "{} a year besides", "price_per_watt": "{} a watt",
    "avoided_price": "or {} on the other choice", "per_kwh": "{} a kWh", "saved": "{} saved so far",
    "per_month": "{} a month to pay", "saves_a_year": "saving {} a year", "rate": "to {} a kWh",
    "more_per_kwh": "{} more a kWh", "more_per_month": "{} more a month",
}  # fmt: skip
_OTHERS = {
    "kw": "{} kW", "kwh": "{} kWh", "panels": "{} panels", "panel_watts": "{} W each",
    "covers_percent": "to cover {}% of use", "tilt": "tilted {}°", "azimuth": "facing {}°",
    "loss_percent": "{}% lost", "efficiency_percent": "{}% efficient",
    "rebate_percent": "{}% rebate", "charger_kw": "charged at {} kW", "year": "since {}",
    "miles_per_year": "{} miles a year", "km_per_year": "{} km a year",
    "miles_per_kwh": "{} miles a kWh", "kwh_per_100_km": "{} kWh for 100 km",
    "against_fuel": "against fuel", "mpg": "{} mpg", "litres_per_100_km": "{} L for 100 km",
    "replaces": "in place of {}", "fuel_used": "{} a year", "share_percent": "only {}%",
    "old_efficiency_percent": "the old one {}% efficient", "cop": "COP {}", "people": "{} people",
    "name": "{}", "what": "{}", "kwh_per_year": "{} kWh a year", "postcode": "ZIP {}",
    "kg_per_kwh": "{} kg a kWh", "separately": "each on its own", "equipment": "{}",
    "kind": "{}", "amps": "{} A", "breaker_amps": "a {} A breaker", "volts": "{} V",
    "hours": "{} hours", "circuits": "{}", "essentials": "always-on load only",
    "load_kw": "a load of {} kW", "with_solar": "no solar", "from": "from {}", "to": "to {}",
    "of": "{}", "amount": "{}", "runs_per_week": "{} runs a week", "stops": "given up",
    "times_a_year": "{} times a year", "mode": "{}", "level": "to {}°", "from_level": "now {}°",
    "by_month": "by the month", "in_kwh": "kWh bought", "priced": "{} only",
    "years": "over {} years", "rise_percent": "prices changing {}% a year",
}  # fmt: skip


def purchase_chips(request: WhatIf, currency: str) -> dict[str, str]:
    """Labels by part, for every slot that was filled."""
    chips = _parts(request, currency)
    for place, rival in enumerate(request.versus):
        differing = [it for it in _parts(rival, currency).values() if it not in chips.values()]
        chips[f"versus{place}"] = f"compared with {'; '.join(differing)}"
    aside = wording.listing([f"“{words}”" for words in request.uncounted], "or")
    return chips | ({"uncounted": f"not counting {aside}"} if aside else {})


def _parts(request: Change, currency: str) -> dict[str, str]:
    kind, terms = request.change, request.model_dump(exclude_defaults=True)
    fields = terms.pop(kind, {}) if kind in EQUIPMENT else terms
    if "amount" in terms:
        terms["amount"] = _AMOUNTS.get(kind, "prices {:+g}%").format(terms["amount"])
    if kind == "prices":
        fields = {_OF_PRICES.get(name, name): value for name, value in terms.items()}
    if request.buy and (solar := request.buy.solar) and not (solar.panels or solar.covers_percent):
        fields["solar"] = {"kw": float(solar.size_kw)} | fields["solar"]
    if request.buy and request.buy.battery:  # a default that was said looks like one that was not
        fields["battery"] = {"kwh": request.buy.battery.kwh} | fields["battery"]
    if request.owned:
        fields = {"equipment": request.owned.equipment} | fields
    chips = {}
    for name in [name for name in fields if isinstance(fields[name], dict)]:
        title = "your price now" if fields[name].get("is_present") else _TITLES[name]
        chips[name] = _label(title, fields.pop(name), currency)
    for name, opening in (("remove", "without"), ("loads", "adding")):
        if listed := [_label("", one, currency) or "a load" for one in fields.pop(name, [])]:
            chips[name] = f"{opening} {wording.listing(listed)}"
    if kind != "buy":
        chips = {kind: _label(_TITLES[kind], fields, currency)} | chips
    elif fields:
        title = _TITLES["buy"] if len(chips) > 1 and not fields.get("separately") else ""
        chips["buy"] = _label(title, fields, currency)
    label = _label("", terms, currency) if kind in EQUIPMENT else ""
    return chips | ({"terms": label} if label else {})


def _label(title: str, fields: dict[str, Any], currency: str) -> str:
    parts, unit = [title], fields.get("fuel_unit", "")
    for name, value in fields.items():
        if name in _MONEY:
            digits = 0 if abs(value) >= 100 else 3 if round(value, 2) != value else None
            per = fields.get("fuel_price_unit", unit) if name == "fuel_price" else ""
            shown = wording.money(value, currency, digits) + (f" a {per}" if per else "")
            parts.append(_MONEY[name].format(shown))
        elif name.endswith("hour"):
            parts.append(f"{'now' if name == 'from_hour' else 'from'} {wording.clock(value)}")
        elif name in _OTHERS:
            shown = f"{round(value, 2):,g}" if isinstance(value, float) else str(value)
            shown = wording.listing(value) if isinstance(value, list) else shown
            if name == "fuel_used":
                shown += f" {unit}".rstrip()
            parts.append(_OTHERS[name].format(shown.replace("ev_", "EV_").replace("_", " ")))
    return ", ".join(filter(None, parts)).replace("kwh", "kWh")
