"""An Australian plan as a tariff. Its prices exclude GST, which exports do not bear."""

import re
from itertools import accumulate
from typing import Any

import numpy as np

from homewatt.analysis.catalogues import week
from homewatt.analysis.catalogues.cdr_demand import demand_charges
from homewatt.analysis.catalogues.cdr_records import (
    AEST,
    Block,
    Contract,
    Described,
    Detail,
    Rate,
    TariffPeriod,
    day_in_australia,
)
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.shared.domain import wording

GST_PERCENT = 10
_MONTHS_IN = {"P1M": 1, "P2M": 2, "P3M": 3, "P6M": 6, "P1Y": 12}
_LEAST_STEP_KWH_A_MONTH = 30
_TIMES_A_YEAR = {"DAILY": 365, "WEEKLY": 52, "MONTHLY": 12, "BIANNUAL": 2, "ANNUAL": 1}
_A_MONTH = re.compile(r"\$(\d+(?:\.\d+)?)\.? ?(?:/|per |a )month")
_FLOATING = re.compile(r"(same|through) wholesale|prices? .{0,30}estimate", re.I)
Fields = dict[str, Any]


def cdr_rates(plan: Detail) -> Fields:
    """The fields of `Rates`. What bears on the bill and is left out is named in `caveats`."""
    contract, caveats = plan.electricity_contract, list[str]()
    if prices_float(plan):
        caveats.append(
            "Its real prices follow the wholesale market; these are an estimate of them."
        )
    periods = [period for period in contract.tariff_period if period.all_rates]
    if not periods:
        raise bad_tariff("The plan gives no price for energy. Enter the prices from a bill.")
    export = _export_prices(plan, caveats)
    energy: list[Fields] = []
    riders: list[Fields] = []
    for period in periods:
        _add_energy(period, export, energy, riders, caveats)
    controlled, controlled_supply = _controlled_load(contract.controlled_load, caveats)
    demand = demand_charges(contract.tariff_period, caveats)
    timed = [entry for entry in (*energy, *demand) for w in entry["when"] if w.get("hours")]
    if any(window.get("days") for entry in timed for window in entry["when"]):
        caveats.append("Public holidays are priced as ordinary days.")
    zones = {period.time_zone or contract.time_zone for period in contract.tariff_period}
    if len(zones) > 1:
        raise bad_tariff("The plan's hours are in two time zones. Enter the prices from a bill.")
    return {
        "name": plan_name(plan),
        "utility": plan.brand_name.strip()[:200],
        "currency": "AUD",
        "source": f"Energy Made Easy (Consumer Data Right), plan {plan.plan_id[:60]}",
        "as_of": day_in_australia(plan.last_updated or plan.effective_from),
        "hours_zone": AEST if zones == {"AEST"} and (timed or controlled[1:]) else None,
        "energy": energy,
        "riders": riders,
        "controlled_load": controlled,
        "demand": demand,
        "demand_minutes": 30 if demand else None,
        "fixed": [*_supply(periods), *controlled_supply, *_memberships(contract, caveats)],
        "discounts": _discounts(contract, caveats),
        "taxes": [{"name": "GST", "percent": GST_PERCENT, "of": "charges"}],
        "metering": "net_billing" if export.any() else "none",
        "export_price": float(export[0, 0]) if export.any() and not np.ptp(export) else None,
        "caveats": [text[:600] for text in dict.fromkeys([*caveats, *_extras(plan)])][:40],
    }


def plan_name(plan: Detail) -> str:
    """With its kind, since a retailer gives one name to a plan for each kind of meter."""
    contract, name = plan.electricity_contract, " ".join(plan.display_name.split())[:140]
    periods = contract.tariff_period
    kinds = {
        "time of use": (any(p.time_of_use_rates for p in periods), r"time.of.use|tou|two rate"),
        "demand": (any(c.amount for p in periods for c in p.demand_charges), "demand"),
        "controlled load": (bool(contract.controlled_load), r"controlled|\bc[t]?l"),
    }
    unsaid = [
        kind for kind, (has, said) in kinds.items() if has and not re.search(said, name, re.I)
    ]
    return (name or plan.plan_id[:60]) + (f" ({', '.join(unsaid)})" if unsaid else "")


def prices_float(plan: Detail) -> bool:
    contract = plan.electricity_contract
    return bool(_FLOATING.search(f"{plan.display_name} {contract.terms} {contract.variation}"))


def _add_energy(
    period: TariffPeriod,
    export: Floats,
    energy: list[Fields],
    riders: list[Fields],
    caveats: list[str],
) -> None:
    """A price that spans two export prices becomes two periods."""
    rates, season = period.all_rates, period.season
    masks = [rate.mask for rate in rates]
    if fault := _hole_or_overlap(masks):
        raise bad_tariff(f"The retailer gives {fault}. Enter the prices from a bill.")
    for rate, mask in zip(rates, masks, strict=True):
        kind = rate.type.replace("_", "-").capitalize().replace("Solar-sponge", "Solar sponge")
        name = (kind or "Energy") + (f" ({season})" if season else "")
        priced = _priced(rate, caveats)
        if "tiers" in priced and not mask.all():
            # These steps fill with the kWh of their own hours alone, as only a rider's do.
            last = priced["tiers"][-1]["price"]
            steps = [{**tier, "price": round(tier["price"] - last, 9)} for tier in priced["tiers"]]
            when = week.windows(mask, season)
            riders.append({**priced, "name": f"{name} steps", "tiers": steps, "when": when})
            priced = {"price": last}
        export_prices = np.unique(export[mask]).tolist()
        for price in export_prices:
            suffix = f", exports at {100 * price:g}c" if export_prices[1:] else ""
            when = week.windows(mask & (export == price), season)
            own_export = {"export_price": price} if np.ptp(export) else {}
            energy.append({"name": name + suffix, "when": when, **priced, **own_export})


def _hole_or_overlap(masks: list[Mask]) -> str:
    prices = np.sum(masks, axis=0)
    if (prices > 1).any():
        return f"two prices for {week.first_moment(prices > 1)}"
    return "" if prices.all() else f"no price for {week.first_moment(prices == 0)}"


def _priced(rate: Rate, caveats: list[str]) -> Fields:
    """Each step's `volume` is its own size, where a tier's `up_to` is a running total."""
    *steps, last = rate.rates
    if not steps:
        return {"price": last.unit_price}
    is_daily, months = rate.period == "P1D", _MONTHS_IN.get(rate.period, 0)
    volumes = [step.volume or 0 for step in steps]
    if not all(volumes) or not (is_daily or volumes[0] >= _LEAST_STEP_KWH_A_MONTH * months > 0):
        raise bad_tariff(
            "The plan's prices rise in steps whose size or period is missing or not believable. "
            "Enter the prices from a bill."
        )
    if months > 1:
        caveats.append(f"Its allowance for {months} months is shared evenly between them.")
    tiers = [
        {"up_to": round(total / (months or 1), 6), "price": step.unit_price}
        for total, step in zip(accumulate(volumes), steps, strict=True)
    ]
    per = "day" if is_daily else "month"
    return {"tiers": [*tiers, {"price": last.unit_price}], "tiers_per": per}


def _export_prices(plan: Detail, caveats: list[str]) -> Floats:
    """For each minute of a week, the least that the retailer offers to any solar home."""
    offered = plan.electricity_contract.solar_feed_in_tariff
    own = [each for each in offered if each.payer_type == "RETAILER" and each.scheme != "PREMIUM"]
    if len(own) < len(offered):
        caveats.append("Not billed: government feed-in schemes, which only some homes are on.")
    began = day_in_australia(plan.effective_from)
    own = [each for each in own if not (began and each.end_date and each.end_date < began)] or own
    flat = [each.single_tariff for each in own if each.single_tariff]
    timed = [rate for each in own for rate in each.time_varying_tariffs]
    prices = np.full(week.SHAPE, np.inf)
    for rate in flat or timed:
        prices[rate.mask] = np.minimum(prices[rate.mask], min(s.unit_price for s in rate.rates))
    prices[np.isinf(prices)] = 0
    used = set(np.unique(prices).tolist())
    if others := {step.unit_price for rate in flat + timed for step in rate.rates} - used:
        cents = wording.listing([f"{100 * price:g}c" for price in sorted(others)])
        caveats.append(
            f"Not billed: its feed-in price of {cents}, for a day's first kWh or by choice."
        )
    elif any(rate.rates[-1].volume for rate in flat or timed):
        caveats.append("Not billed: the daily limit on its feed-in price.")
    return prices


def _controlled_load(blocks: list[Block], caveats: list[str]) -> tuple[list[Fields], list[Fields]]:
    """Its periods and its supply charge. One load's times of use may come as a block each."""
    singles = [block.single_rate for block in blocks if block.single_rate]
    rates = singles[:1] or [rate for block in blocks for rate in block.time_of_use_rates]
    if not rates:
        return [], []
    if singles and blocks[1:]:
        caveats.append(
            f"Not billed: its second controlled load. All of yours is priced as "
            f"{singles[0].display_name or 'the first'}."
        )
    if fault := _hole_or_overlap([rate.mask for rate in rates]):
        caveats.append(f"Its controlled load has {fault}, so its highest price is used throughout.")
        dearest = max(rates, key=lambda rate: rate.rates[0].unit_price)
        rates = [dearest.model_copy(update={"time_of_use": [], "type": ""})]
    periods = [
        {
            "name": f"Controlled load {rate.type.replace('_', '-').lower()}".strip(),
            "when": week.windows(rate.mask),
            **_priced(rate, caveats),
        }
        for rate in rates
    ]
    daily = max(rate.daily_supply_charge for rate in rates)
    return periods, [{"name": "Controlled load supply", "amount": daily, "per": "day"}] * bool(
        daily
    )


def _supply(periods: list[TariffPeriod]) -> list[Fields]:
    charge = {"name": "Supply charge", "per": "day"}
    if len({period.daily_supply_charge for period in periods}) == 1:
        return [{**charge, "amount": periods[0].daily_supply_charge}]
    return [{**charge, "amount": p.daily_supply_charge, "months": p.season} for p in periods]


def _memberships(contract: Contract, caveats: list[str]) -> list[Fields]:
    """Unlike prices, fees are published with GST."""
    charges, others = [], []
    for fee in contract.fees:
        if fee.type not in ("MEMBERSHIP", "CONTRIBUTION"):
            others.append(fee)
        elif monthly := _A_MONTH.search(fee.description):
            charges.append(12 * float(monthly[1]))
        elif fee.amount and fee.term in _TIMES_A_YEAR:
            charges.append(fee.amount * _TIMES_A_YEAR[fee.term])
        else:
            caveats.append(f"Not billed: a membership fee. {fee.description}")
    caveats += [f"Not billed: {fee.description}" for fee in others if fee.term in _TIMES_A_YEAR]
    if others:
        caveats.append("Not billed: fees for such things as paying late or by card, or connecting.")
    without_gst = [round(yearly / (1 + GST_PERCENT / 100), 4) for yearly in charges if yearly]
    return [{"name": "Membership", "amount": amount, "per": "year"} for amount in without_gst]


def _discounts(contract: Contract, caveats: list[str]) -> list[Fields]:
    discounts = []
    for each in contract.discounts:
        share = each.percent_of_bill or each.percent_of_use
        if share is None or each.type != "GUARANTEED" or "estimate" in each.description:
            caveats.append(f"Not billed: {each.display_name}. {each.description}")
        elif share.rate:
            of = "charges" if each.percent_of_bill else "energy"
            discounts.append({"name": "Discount", "percent": round(100 * share.rate, 6), "of": of})
    if discounts and contract.benefit_period.lower() not in ("", "ongoing"):
        caveats.append(f"Its discount lasts for {contract.benefit_period}.")
    return discounts


def _extras(plan: Detail) -> list[str]:
    contract = plan.electricity_contract
    extras: list[Described] = [*contract.incentives, *plan.metering_charges]
    caveats = [f"Not billed: {each.display_name}. {each.description}" for each in extras]
    if contract.green_power_charges:
        caveats.append("Not billed: GreenPower, which is optional.")
    if began := day_in_australia(plan.effective_from):
        caveats.append(f"These prices began on {wording.day(began)}; earlier bills differed.")
    return caveats
