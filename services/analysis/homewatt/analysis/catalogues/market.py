"""The plans on sale where a home is, as last downloaded, and which of them it can buy.

Each utility's plans are a blob of the home's, so that a comparison needs no network.
"""

import hashlib
import json
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from homewatt.analysis.billing.ranking import Remedy
from homewatt.analysis.catalogues.port import Equipment, Plan, Utility, part_of_a_bill
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings.series import Readings
from homewatt.analysis.tariffs.model import Rates
from homewatt.analysis.tariffs.store import BLOB_FORMAT
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import NewerFormat
from homewatt.shared.records import Put, until_committed, version_of
from homewatt.shared.stored import Stored

_KEY = "tariff-market"
_PLANS = TypeAdapter(list[Plan])


class Supplier(BaseModel):
    id: str
    name: str
    place: str
    downloaded_on: date


class Market(Stored):
    suppliers: list[Supplier] = []
    area: str = ""  # the home's, where plans differ by area
    chosen: str = ""  # the plan that its tariff was last taken from
    eligible: dict[str, bool] = {}  # by plan: the household's own word, which outranks our guess


class Sorted(NamedTuple):
    on_sale: list[Plan]
    left_out: list[tuple[Plan, str, Remedy | None]]


def load_market(ctx: Context) -> Market:
    return ctx.records.get(Market, _KEY) or Market()


def change_market(ctx: Context, change: Callable[[Market], None]) -> Market:
    def attempt() -> Market:
        found = ctx.records.find(Market, _KEY)
        old = found.value if found else Market()
        new = old.model_copy(deep=True)
        change(new)
        ctx.commit(Put(_KEY, new, version_of(found)))
        for gone in {each.id for each in old.suppliers} - {each.id for each in new.suppliers}:
            ctx.blobs.delete(_blob(gone))
        return new

    return until_committed(attempt)


def keep_plans(ctx: Context, utility: Utility, plans: list[Plan], *, has_rivals: bool) -> Market:
    """They replace any other utility's, unless the two compete in one place."""
    content = b'{"format":%d,"data":%b}' % (BLOB_FORMAT, _PLANS.dump_json(plans))
    ctx.blobs.put(_blob(utility.id), content)
    supplier = Supplier(**utility.model_dump(), downloaded_on=ctx.today)

    def add(market: Market) -> None:
        here = [
            each
            for each in market.suppliers
            if each.id == utility.id or (has_rivals and each.place == utility.place)
        ]
        if not here:
            market.area, market.chosen, market.eligible = "", "", {}
        market.suppliers = [*(each for each in here if each.id != utility.id), supplier]

    return change_market(ctx, add)


def load_plans(ctx: Context, market: Market) -> list[Plan]:
    plans: list[Plan] = []
    for supplier in market.suppliers:
        if content := ctx.blobs.get(_blob(supplier.id)):  # else it has just been removed
            stored = json.loads(content)
            if stored["format"] > BLOB_FORMAT:
                raise NewerFormat("The list of plans", stored["format"], BLOB_FORMAT)
            plans += _PLANS.validate_python(stored["data"])
    return plans


def areas_of(plans: list[Plan]) -> list[str]:
    return sorted({area for plan in plans if plan.area for area in plan.area.split(", ")})


def sort_out(
    market: Market, plans: list[Plan], own: Rates, readings: Readings, today: date
) -> Sorted:
    """The home's own plan is in neither list, unless its prices have changed."""
    named = [plan for plan in plans if plan.rates and plan.name == own.name]
    chosen = [plan for plan in named if plan.id == market.chosen]
    mine = next((plan for plan in named if _has_same_prices(plan, own)), None)
    mine = chosen[0] if chosen else mine
    has = _equipment(own, readings) | set(mine.needs if mine else ())
    areas = areas_of(plans)
    area = market.area or (areas[0] if len(areas) == 1 else "")
    result = Sorted([], [])
    for plan in plans:
        if plan.is_for_exports:
            continue
        if plan is mine:
            if not _has_same_prices(plan, own):
                result.left_out.append((plan, "It is your own plan, at other prices.", "switch"))
        elif fault := _fault(plan, today):
            result.left_out.append((plan, fault, None))
        elif market.eligible.get(plan.id) is False:
            result.left_out.append((plan, "You said that you cannot get it.", "include"))
        elif plan.id not in market.eligible and (bar := _bar(plan, has, area, own, mine)):
            result.left_out.append((plan, bar, "include"))
        else:
            result.on_sale.append(plan)
    return result


def _has_same_prices(plan: Plan, own: Rates) -> bool:
    def prices(rates: Rates) -> object:
        return rates.utility, rates.fixed, [(each.prices, each.when) for each in rates.energy]

    return plan.rates is not None and (bool(own.octopus) or prices(plan.rates) == prices(own))


def _equipment(own: Rates, readings: Readings) -> set[Equipment]:
    exported = readings.exported is not None and bool(readings.exported.kwh.any())
    signs: dict[Equipment, bool] = {
        "solar panels": exported or readings.solar is not None,
        "a home battery": readings.has_battery,
        "an electric car": "ev_charger" in map(circuit_kind, readings.circuits),
        "a controlled load": bool(own.controlled_load) or "controlled" in readings.extras,
    }
    return {thing for thing, is_seen in signs.items() if is_seen}


def _fault(plan: Plan, today: date) -> str:
    """Why no home could be compared on it."""
    if plan.rates is None:
        return plan.refusal
    return plan.age_warning(today) if plan.has_ended(today) else part_of_a_bill(plan.rates)


def _bar(plan: Plan, has: set[Equipment], area: str, own: Rates, mine: Plan | None) -> str:
    """Why this home seems unable to buy it."""
    if plan.area and not set(plan.area.split(", ")) & set(area.split(", ")):
        return f"It is for the area called {plan.area}."
    if plan.restriction and not (mine and mine.restriction == plan.restriction):
        return plan.restriction
    if plan.is_for_new_customers and plan.rates and plan.rates.utility == own.utility:
        return "It is for new customers only."
    if lacking := [thing for thing in plan.needs if thing not in has]:
        return f"It is for homes with {wording.listing(list(lacking))}."
    is_australian = plan.rates is not None and plan.rates.currency == "AUD"
    if is_australian and "a controlled load" in has - set(plan.needs):
        return "It has no price for your controlled load."
    return ""


def _blob(utility_id: str) -> str:
    return f"plans/{hashlib.sha256(utility_id.encode()).hexdigest()[:20]}.json"
