"""A tariff from a price or two, or from one paper bill."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.wall_clock import day_end_s, midnight_s
from homewatt.analysis.tariffs.explanation import unit_price
from homewatt.analysis.tariffs.likely_prices import is_unlikely
from homewatt.analysis.tariffs.model import Fixed, Rates, Tariff
from homewatt.analysis.tariffs.own_format import checked
from homewatt.analysis.tariffs.windows import day_of_leap_year
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import Cycle
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.home import Home

Exactness = Literal["as_typed", "close", "approximate", "rough"]
EXPORT_TERMS = {"metering", "export_price", "true_up_price", "true_up_month"}
_LEAST_COVERAGE = 0.8
_LEAST_NET_SHARE = 0.25  # of imports; with less, a small error in the kWh swamps the price
TERMS_ASSUMED = (
    "Exports are taken to "  # how such a caveat starts; it goes once the terms are given
)
TERMS_KEPT = "Exports are credited as on your present tariff."
_ESTIMATE = "Prices estimated from "
_OF_THE_OLD_PRICES = (_ESTIMATE, "These prices began on ", "Its prices date from ")
_TYPED = "Typed in"


@dataclass(frozen=True)
class Draft:
    """`prices` and `basis` are sentences: what the tariff is, and how exact."""

    tariff: Tariff
    exactness: Exactness
    prices: str
    basis: str
    notes: tuple[str, ...] = ()
    billing_day: int | None = None


def estimate_caveat(origin: str) -> str:
    """Every bill repeats it, until a typed price replaces the estimate."""
    return f"{_ESTIMATE}{origin}."


def retyped(rates: Rates, today: date) -> dict[str, Any]:
    """The fields that change with prices typed over these, since they spoke of the old ones."""
    caveats = tuple(c for c in rates.caveats if not c.startswith(_OF_THE_OLD_PRICES))
    return {"caveats": caveats, "as_of": today, "source": rates.source and _TYPED}


def fixed_words(fixed: Fixed | None, currency: str) -> str:
    return f", plus {unit_price(fixed.amount, currency)} a {fixed.per}" if fixed else ""


def from_prices(
    price: float | None, fixed: Fixed | None, present: Rates | None, home: Home, today: date
) -> Draft:
    """An edit of the present tariff if that has one price, or if only a fixed charge is given."""
    if price is None and present and fixed:
        amount = unit_price(fixed.amount, home.currency)
        words = f"{present.name}, with {amount} a {fixed.per} as its only fixed charge."
        return _typed({**dict(present), "fixed": [fixed]}, words)
    if price is None:
        raise Invalid("A tariff needs a price for each kWh too. Give that, or a bill's total.")
    words = _one_price_words(price, fixed, home.currency)
    fields: dict[str, Any] = {"name": "My prices", "source": _TYPED, "as_of": today}
    if present and _has_one_price(present) and not has_estimated_prices(present):
        fields = {**dict(present), **retyped(present, today)}
        others = present.riders or present.demand or present.taxes or (present.fixed and not fixed)
        if others:
            words += ", with your other charges as they are"
    elif present:
        fields |= present.model_dump(include=EXPORT_TERMS)
    fields |= {"energy": [{"price": price}]} | ({"fixed": [fixed]} if fixed else {})
    return _typed(fields, f"{words}.")


def with_period_price(
    present: Rates, period: str, price: float, fixed: Fixed | None, home: Home, day: date
) -> Draft:
    """Peak and off-peak are those so named in that day's season, else its dearest and cheapest."""
    schedule, label = present.schedule(), period.replace("_", "-")
    in_season = set(schedule.period[schedule.season_of_day[day_of_leap_year(day)]].ravel().tolist())
    if present.series or len({present.energy[i].prices[0] for i in in_season}) < 2:
        raise Conflict(
            f"{present.name} has no separate {label} price at this time of year. Edit the tariff "
            "to give that price its hours, or give one price for all hours."
        )
    named = [i for i in in_season if _plain_name(present.energy[i].name) == label]
    pick = max if period == "peak" else min
    old = present.energy[pick(named or in_season, key=lambda i: present.energy[i].prices[0])]
    if old.tiers:
        raise Conflict(f"{old.name} has a price for each tier. Edit the tariff to change them.")
    energy = [
        each.model_copy(update={"price": price})
        if i in in_season and each.price == old.price
        else each
        for i, each in enumerate(present.energy)
    ]
    new, was = (unit_price(each, home.currency) for each in (price, old.prices[0]))
    words = f"{present.name}, with {old.name} at {new} a kWh in place of {was}"
    notes = []
    if len(in_season) < len(energy):
        notes.append("The prices of other seasons stay as they are.")
    if price != pick(energy[i].prices[0] for i in in_season) and not named:
        extreme = "dearest" if period == "peak" else "cheapest"
        notes.append(f"{old.name} would no longer be the {extreme} time. Check the price.")
    fields = {**dict(present), "energy": energy} | ({"fixed": [fixed]} if fixed else {})
    return _typed(fields, f"{words}{fixed_words(fixed, home.currency)}.", *notes)


def from_bill(
    total: float,
    days: Period,
    kwh: float | None,
    flows: Flows | None,
    fixed: Fixed | None,
    export_terms: dict[str, Any],
    home: Home,
) -> Draft:
    """One price: the total, less any fixed charge, over the bill's kWh or else the readings'.

    With `export_terms`, it is the price that gives the total once exports are credited so.
    """
    span_s = midnight_s(days.first, home.zone), day_end_s(days.last, home.zone)
    own = flows.within(*span_s) if flows else None
    coverage = (own.end_s - own.start_s).sum() / (span_s[1] - span_s[0]) if own else 0
    bought_kwh, sold_kwh = (
        (float(own.import_kwh.sum() / coverage), float(own.export_kwh.sum() / coverage))
        if own and coverage
        else (0.0, 0.0)
    )
    notes = []
    if kwh is None:
        if coverage < _LEAST_COVERAGE or not bought_kwh:
            raise Conflict(
                f"The readings cover {coverage:.0%} of {days}, which is too little to tell what "
                "that bill was for. Give the kWh printed on it, or use another bill.",
                code="NEEDS_KWH",
            )
        kwh = bought_kwh
        if coverage < 0.995:
            notes.append(
                f"Readings cover {coverage:.0%} of those days; the rest is taken as alike."
            )
    credit = 0.0
    if export_terms.get("metering") == "net_billing":
        credit = sold_kwh * (export_terms["export_price"] or 0)
        notes.append(TERMS_KEPT)
    elif export_terms:
        kwh = _net_kwh(kwh, bought_kwh, sold_kwh)
        notes.append(
            f"{TERMS_KEPT} The price is for imports less exports, so the total must be those "
            "days' own charges: with no credit from earlier bills, and nothing left for a true-up."
        )
    elif sold_kwh:
        notes.append(
            "This home exports, and one total cannot tell what imports cost from what exports "
            "earn. The price is net of that bill's credit, so other months may be far off."
        )
    periods = days.days if fixed and fixed.per == "day" else Cycle(days.first, days.last).months
    price = round((total + credit - (fixed.amount * periods if fixed else 0)) / kwh, 5)
    if price <= 0 or is_unlikely(price, home.currency):
        raise Invalid(
            f"That bill comes to {unit_price(price, home.currency)} for each of its "
            f"{wording.kwh(kwh)}, which is unlikely. Check its dates, and give the total of its "
            "electricity charges alone, without any past balance."
        )
    origin = f"one bill, of {wording.money(total, home.currency)} for {days}"
    hidden = "peak prices, tiers or seasons" if fixed else "fixed charge, peak prices or tiers"
    fields = {
        "name": "Average price from one bill",
        "as_of": days.last,
        "energy": [{"price": price}],
        "fixed": [fixed] if fixed else [],
        "caveats": [estimate_caveat(f"{origin}, so costs are rough")],
        **export_terms,
    }
    return Draft(
        checked([fields]),
        "rough",
        f"{_one_price_words(price, fixed, home.currency)}.",
        f"That is rough: it is the average of {origin} ({wording.kwh(kwh)}), with any tax and any "
        f"{hidden} folded in.",
        tuple(notes),
    )


def _net_kwh(kwh: float, bought_kwh: float, sold_kwh: float) -> float:
    """A net-metered bill may print either its imports or their net."""
    net_kwh = kwh if abs(kwh - bought_kwh + sold_kwh) < abs(kwh - bought_kwh) else kwh - sold_kwh
    if net_kwh <= _LEAST_NET_SHARE * bought_kwh:
        raise Conflict(
            "Exports cancelled most of what you bought on those days, so that bill cannot show "
            "your price. Use a bill from a darker month."
        )
    return net_kwh


def _typed(fields: dict[str, Any], prices: str, *notes: str) -> Draft:
    tariff = checked([{**fields, "effective_from": None}])
    [rates] = tariff.versions
    if has_estimated_prices(rates):
        return Draft(tariff, "approximate", prices, "Its other prices are estimates.", notes)
    absent = [
        name for name, has in (("fixed charge", rates.fixed), ("tax", rates.taxes)) if not has
    ]
    unless = f", if your bill adds no {wording.listing(absent, 'or')}" if absent else ""
    basis = f"That is as exact as what you gave{unless}."
    if taxes := [f"{tax.name} ({tax.percent:g}%)" for tax in rates.taxes]:
        basis += f" The tariff adds {wording.listing(taxes)} on top, so give figures before tax."
    return Draft(tariff, "as_typed", prices, basis, notes)


def _one_price_words(price: float, fixed: Fixed | None, currency: str) -> str:
    return f"{unit_price(price, currency)} a kWh at all hours{fixed_words(fixed, currency)}"


def _has_one_price(rates: Rates) -> bool:
    return len(rates.energy) == 1 and not rates.energy[0].tiers and not rates.series


def has_estimated_prices(rates: Rates) -> bool:
    return any(caveat.startswith(_ESTIMATE) for caveat in rates.caveats)


def _plain_name(name: str) -> str:
    """`Summer on-peak (Jun-Sep)` is `peak`."""
    words = name.lower().partition("(")[0].replace("-", " ").split()
    return "-".join(word for word in words if word not in ("summer", "winter", "on"))
