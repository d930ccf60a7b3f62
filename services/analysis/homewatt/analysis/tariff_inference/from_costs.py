"""The simplest tariff that gives a meter file's costs, and how well it gives them."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from homewatt.analysis.billing.engine import Biller
from homewatt.analysis.readings.flows import Flows, flows_of, regrid
from homewatt.analysis.readings.series import Floats, Readings, Series
from homewatt.analysis.readings.wall_clock import DAY_S, day_end_s, local_day, midnight_s
from homewatt.analysis.tariff_inference import tiers
from homewatt.analysis.tariff_inference.assembly import Findings, assemble, averaged
from homewatt.analysis.tariff_inference.regimes import Fit, fit_regimes, refit_from
from homewatt.analysis.tariff_inference.sheet import Sheet, sheet_of
from homewatt.analysis.tariffs.drafts import (
    TERMS_KEPT,
    Draft,
    Exactness,
    estimate_caveat,
    fixed_words,
)
from homewatt.analysis.tariffs.explanation import unit_price
from homewatt.analysis.tariffs.likely_prices import is_unlikely
from homewatt.analysis.tariffs.model import Fixed, Rates, Tariff
from homewatt.analysis.tariffs.own_format import checked
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict
from homewatt.shared.home import Home

_MOST_DAYS = 2 * 366
_FEWEST_DAYS_FOR_TIERS = 55
_LEAST_EXPLAINED = 0.75
_LEAST_BEFORE_TIERS = 0.3  # with less explained, tiers are not what is missing
# In choosing between fits, what a regime or a tier must save in days that are priced wrongly.
_DAYS_A_REGIME, _DAYS_A_TIER = 8, 10
_LEFT_OUT = " A meter file's costs usually leave out fixed charges and tax."
_OTHER_WAYS = "Give one paper bill's total and dates, or the price that you pay."


@dataclass(frozen=True)
class Option:
    fit: Fit
    allowances: tiers.Allowances | None
    demerits: float


@dataclass(frozen=True)
class Match:
    """Our bills for the energy alone, beside the file's costs."""

    ours: float
    theirs: float
    worst_bill: float  # as a share of that bill
    explained: float

    @property
    def off(self) -> float:
        return abs(self.ours / self.theirs - 1)

    @property
    def exactness(self) -> Exactness:
        if self.explained >= 0.9 and self.off <= 0.01 and self.worst_bill <= 0.05:
            return "close"
        return "approximate" if self.explained >= _LEAST_EXPLAINED and self.off <= 0.04 else "rough"


def from_costs(
    readings: Readings, fixed: Fixed | None, export_terms: dict[str, Any], home: Home
) -> Draft:
    bought, cost = _priced_readings(readings, home)
    sheet = sheet_of(bought, cost, home.zone)
    mean = {"energy": [{"price": round(float(cost.sum() / bought.kwh.sum()), 5)}]}
    found, billing_day = _findings(sheet, home) if sheet else (Findings([mean], 0, []), None)
    last = local_day(int(bought.end_s[-1]) - 1, home.zone)
    match = _match(checked(found.versions), bought, cost, found.explained, home)
    exports, notes = _export_terms(readings, export_terms, home)

    how = f"which they give within {_share(match.off)}"
    if match.exactness == "rough":
        how = "so costs are rough"
    caveats = [estimate_caveat(f"the meter file's costs, {how}") + _LEFT_OUT]
    common = {"name": "Prices from my meter file", "as_of": last, "caveats": caveats, **exports}
    common["fixed"] = [fixed] if fixed else []
    tariff = checked([{**common, **version} for version in found.versions])
    suggested = billing_day if billing_day != home.billing_day else None
    return Draft(
        tariff,
        match.exactness,
        f"{_prices(tariff.versions[-1], found, home)}{fixed_words(fixed, home.currency)}.",
        _basis(match, home) + _LEFT_OUT * (not fixed),
        (*_notes(tariff, found, suggested, bought, last, home), *notes),
        suggested,
    )


def _priced_readings(readings: Readings, home: Home) -> tuple[Series, Floats]:
    """The latest that have a cost. A utility leaves it at zero until it has billed them."""
    costs = readings.extras.get("cost")
    if costs is None or not costs.kwh.any():
        raise Conflict(f"Your meter files have no costs in them. {_OTHER_WAYS}", code="NO_COSTS")
    flows, priced = flows_of(readings), np.flatnonzero(costs.kwh)
    kwh = regrid(Series(flows.start_s, flows.end_s, flows.import_kwh), costs.start_s, costs.end_s)
    since_s = max(costs.start_s[priced[0]], costs.end_s[priced[-1]] - _MOST_DAYS * DAY_S)
    kept = (costs.start_s >= since_s) & (costs.end_s <= costs.end_s[priced[-1]])
    price = costs.kwh[kept].sum() / max(kwh[kept].sum(), 1e-9)
    if not 0 < price < 1e5 or is_unlikely(price, home.currency):
        raise Conflict(
            "The meter file's costs make no likely price for a kWh, so they may be in another "
            f"unit or currency. {_OTHER_WAYS}",
            code="NO_COSTS",
        )
    return Series(costs.start_s[kept], costs.end_s[kept], kwh[kept]), costs.kwh[kept]


def _findings(sheet: Sheet, home: Home) -> tuple[Findings, int | None]:
    """With the billing day, if tiers show it."""
    best = _judged(fit_regimes(sheet, 0), home)
    is_ruled = sheet.kwh[best.fit.is_explained].sum() > _LEAST_BEFORE_TIERS * sheet.kwh.sum()
    for limit_count in (1, 2) if is_ruled and len(sheet.dates) >= _FEWEST_DAYS_FOR_TIERS else ():
        if best.demerits <= _DAYS_A_REGIME + _DAYS_A_TIER * limit_count:
            break  # no fit with another tier could do better
        first = _judged(fit_regimes(sheet, limit_count), home)
        again = (
            _judged(refit_from(first.fit, first.allowances), home) if first.allowances else first
        )
        best = min(best, first, again, key=lambda option: option.demerits)
    found = assemble(best.fit, best.allowances)
    if found.explained < _LEAST_EXPLAINED:
        return averaged(sheet), None
    return found, best.allowances.billing_day if best.allowances else None


def _judged(fit: Fit, home: Home) -> Option:
    runs, limit_count = 1 + np.count_nonzero(np.diff(fit.regime)), fit.steps.shape[1] - 1
    demerits = float(_DAYS_A_REGIME * runs + _DAYS_A_TIER * limit_count + (~fit.is_ordinary).sum())
    if not limit_count:
        return Option(fit, None, demerits)
    allowances = tiers.allowances(fit.sheet, fit.regime, fit.shares_above(), home.billing_day)
    return Option(fit, allowances, demerits + allowances.days_wrong)


def _match(tariff: Tariff, bought: Series, cost: Floats, explained: float, home: Home) -> Match:
    flows = Flows(bought.start_s, bought.end_s, bought.kwh, np.zeros(len(cost)))
    bills = Biller(tariff, flows, home.zone, home.billing_day, home.currency).bills()
    starts_s = np.array([midnight_s(bill.first, home.zone) for bill in bills])
    ends_s = np.array([day_end_s(bill.last, home.zone) for bill in bills])
    theirs = regrid(Series(bought.start_s, bought.end_s, cost), starts_s, ends_s)
    pairs = zip(bills, theirs.tolist(), strict=True)
    misses = [abs(bill.total / paid - 1) for bill, paid in pairs if bill.is_nearly_whole and paid]
    total = sum(bill.total for bill in bills)
    return Match(total, float(cost.sum()), max(misses, default=0), explained)


def _export_terms(
    readings: Readings, present: dict[str, Any], home: Home
) -> tuple[dict[str, Any], list[str]]:
    """A column of credits can tell an export price, but not whether exports are netted."""
    if not readings.exported or not readings.exported.kwh.any():
        return {}, []
    credit = readings.extras.get("credit")
    sold_kwh = regrid(readings.exported, credit.start_s, credit.end_s).sum() if credit else 0
    if not credit or not sold_kwh or not credit.kwh.any():
        return present, [TERMS_KEPT] if present else []
    if present and present["metering"] != "net_billing":
        return present, [TERMS_KEPT]
    price = round(float(abs(credit.kwh.sum()) / sold_kwh), 4)
    note = (
        f"Exports earn {unit_price(price, home.currency)} a kWh, the mean of the file's credits. "
        "If you are on net metering, edit the tariff to say so."
    )
    return {"metering": "net_billing", "export_price": price}, [note]


def _prices(rates: Rates, found: Findings, home: Home) -> str:
    prices = sorted(price for period in rates.energy for price in period.prices)
    span = " to ".join(dict.fromkeys(unit_price(p, home.currency) for p in (prices[0], prices[-1])))
    tier_count = max(len(period.tiers) for period in rates.energy)
    hours = {window.hours for period in rates.energy for window in period.when}
    by_time = "by time of day" if hours - {"", "00:00-24:00"} else "by day of the week"
    ways = [by_time] * rates.varies_by_hour + ["by season"] * (found.seasons > 1)
    ways += [f"in {tier_count} tiers"] * (tier_count > 1)
    return f"{span} a kWh{f', {wording.listing(ways)}' if ways else ' at all hours'}"


def _basis(match: Match, home: Home) -> str:
    ours, theirs = (wording.money(each, home.currency) for each in (match.ours, match.theirs))
    totals = f"{ours} for the energy that your meter file prices at {theirs}"
    bills = f", and each whole bill within {_share(match.worst_bill)}" * bool(match.worst_bill)
    if match.exactness == "rough":
        why = (
            "follow no rule that was found" if match.explained < _LEAST_EXPLAINED else "fit poorly"
        )
        return f"That is rough, as the file's costs {why}: it gives {totals}{bills}."
    how = "a close fit" if match.exactness == "close" else "an approximate fit"
    return f"That is {how}: it gives {totals}, within {_share(match.off)}{bills}."


def _notes(
    tariff: Tariff, found: Findings, billing_day: int | None, bought: Series, last: date, home: Home
) -> list[str]:
    notes = []
    starts = [r.effective_from for r in tariff.versions if r.effective_from]
    if changes := [wording.day(start) for start in starts if start <= last]:
        notes.append(
            f"The prices changed on {wording.listing(changes)}. Each bill has those of its time."
        )
    if found.events:
        extra = wording.money(sum(event.extra_cost for event in found.events), home.currency)
        notes.append(
            f"On {wording.count(len(found.events), 'day')} some hours had a price of their own, "
            f"as on a peak-day plan, which came to {extra}. Later such days cannot be foreseen."
        )
    if billing_day:
        notes.append(
            f"Tiers start again near day {billing_day} of each month, so your bills likely do. "
            f"This home's billing day is {home.billing_day}."
        )
    if (days := round(int(bought.end_s[-1] - bought.start_s[0]) / DAY_S)) < 330:
        notes.append(
            f"The costs cover {wording.count(days, 'day')}, so other seasons' prices, and tiers "
            "that they do not show, are unknown."
        )
    return notes


def _share(share: float) -> str:
    """Rounded up, since it is a bound."""
    return f"{max(1, np.ceil(1000 * share)) / 10:g}%"
