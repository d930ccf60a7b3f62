"""Octopus Energy's products, at the prices of one of Britain's fourteen supply regions."""

import re
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.catalogues import week
from homewatt.analysis.catalogues.downloads import Downloads, Source, side_by_side
from homewatt.analysis.catalogues.eligibility import needs_named, restriction_named
from homewatt.analysis.catalogues.port import Plan, Utility, unknown_utility
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.tariffs.octopus import OctopusSettings, octopus_series, stamp
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.shared import settings
from homewatt.shared.errors import Invalid

REGIONS = {
    "A": "Eastern England", "B": "East Midlands", "C": "London", "D": "Merseyside and North Wales",
    "E": "West Midlands", "F": "North East England", "G": "North West England",
    "H": "Southern England", "J": "South East England", "K": "South Wales",
    "L": "South West England", "M": "Yorkshire", "N": "Southern Scotland", "P": "Northern Scotland",
}  # fmt: skip
_POSTCODE = re.compile(r"\b([A-Z]{1,2}\d[A-Z\d]?)(?: ?\d[A-Z]{2})?\b", re.I)
_LONDON = ZoneInfo("Europe/London")
_MOST_PAGES = 10
_MOST_PRICES_IN_A_PATTERN = 4
_ECONOMY_7 = "-E7"
_TODAYS_PRICES = "These are the prices of the day on which it was found; earlier bills may differ."
_ECONOMY_7_HOURS = (
    "The night is taken as 00:30 to 07:30 GMT all year, as on Octopus's smart meters. An older "
    "meter may keep other hours."
)
Fields = dict[str, Any]


class _Prices(BaseModel):
    """In pence."""

    code: str = Field(pattern=r"^[A-Z0-9-]+$")
    standing_charge_inc_vat: float | None = None
    day_unit_rate_inc_vat: float | None = None
    night_unit_rate_inc_vat: float | None = None
    exit_fees_inc_vat: float | None = None


class _Product(BaseModel):
    code: str = Field(pattern=r"^[A-Z0-9-]{3,60}$")
    display_name: str
    brand: str = ""
    direction: str = "IMPORT"
    is_tracker: bool = False
    is_prepay: bool = False
    is_business: bool = False
    is_restricted: bool = False
    # By region and by way of paying; only in the reply about one product.
    single_register_electricity_tariffs: dict[str, dict[str, _Prices]] = {}
    dual_register_electricity_tariffs: dict[str, dict[str, _Prices]] = {}


class _Products(BaseModel):
    results: list[_Product]
    next: str | None = None


class _Results(BaseModel):
    results: list[dict[str, Any]]


class Britain:
    """A utility's id is `gb-` and the region's letter. Octopus alone publishes its prices."""

    has_rivals = False

    def __init__(self, downloads: Downloads) -> None:
        self._downloads = downloads
        self._octopus = Source("Octopus Energy", settings.load(OctopusSettings).octopus_url)

    def utilities(self, query: str) -> list[Utility]:
        self._downloads.notes.append("Of British suppliers, only Octopus Energy is covered.")
        if not (postcode := _POSTCODE.search(query)):
            is_octopus = "octopus" in query.lower()
            return [self.utility(f"gb-{letter}") for letter in REGIONS if is_octopus]
        points = self._downloads.get(
            self._octopus,
            "/v1/industry/grid-supply-points/",
            _Results.model_validate_json,
            {"postcode": postcode[0].upper()},
        )
        letters = {str(point.get("group_id")).strip("_") for point in points.results}
        return [self.utility(f"gb-{letter}") for letter in REGIONS if letter in letters]

    def utility(self, utility_id: str) -> Utility:
        if not (utility_id.startswith("gb-") and (region := REGIONS.get(utility_id[3:]))):
            raise unknown_utility()
        return Utility(id=utility_id, name="Octopus Energy", place=region)

    def plans(self, utility: Utility) -> list[Plan]:
        products = []
        for page in range(1, _MOST_PAGES + 1):
            query: Fields = {"brand": "OCTOPUS_ENERGY", "page": page}
            read = _Products.model_validate_json
            listed = self._downloads.get(self._octopus, "/v1/products/", read, query)
            products += listed.results
            if not listed.next:
                break
        for_homes = [p for p in products if p.brand == "OCTOPUS_ENERGY" and not p.is_business]
        found = side_by_side(lambda product: self._plans_of(product, utility), for_homes)
        return [plan for plans in found for plan in plans]

    def _plans_of(self, listed: _Product, utility: Utility) -> list[Plan]:
        code, read = listed.code, _Product.model_validate_json
        product = self._downloads.get(self._octopus, f"/v1/products/{code}/", read)
        region, name = utility.id[3:], product.display_name[:180]
        plan = Plan(
            id=f"{utility.id}/{code}",
            name=name,
            catalogue="Octopus Energy",
            needs=needs_named(name),
            restriction=restriction_named("prepay" if product.is_prepay else name),
            is_for_exports=listed.direction == "EXPORT",
        )
        if product.is_restricted:
            plan.restriction = "Octopus offers it only to some customers."
        single = _usual(product.single_register_electricity_tariffs.get(f"_{region}", {}))
        dual = _usual(product.dual_register_electricity_tariffs.get(f"_{region}", {}))
        plans = []
        if single:
            plans.append(plan.priced(lambda: self._single(plan, product, single, region)))
        if dual:
            night = plan.model_copy(
                update={"id": plan.id + _ECONOMY_7, "name": f"{name}, Economy 7"}
            )
            night.needs = [*plan.needs, "an Economy 7 meter"]
            plans.append(night.priced(lambda: self._economy_7(night, dual)))
        refusal = "Octopus gives it no price for a whole home's meter in this region."
        return plans or [plan.model_copy(update={"refusal": refusal})]

    def _single(self, plan: Plan, product: _Product, prices: _Prices, region: str) -> Fields:
        """A product's reply gives just the price of the moment, so a day's prices are read."""
        fields = self._common(plan, prices)
        is_dynamic = product.is_tracker or product.code.startswith("AGILE")
        by_minute = None if is_dynamic else self._todays_prices(product.code, prices.code)
        if by_minute is None or len(np.unique(by_minute)) > _MOST_PRICES_IN_A_PATTERN:
            feed = {"product": product.code, "region": region}
            return fields | {"energy": [{"price": 0}], "octopus": feed}
        levels = np.unique(by_minute).tolist()
        names = (
            ["Off-peak", *["Standard"] * (len(levels) - 2), "Peak"] if levels[1:] else ["Energy"]
        )
        fields["energy"] = [
            {"name": name, "price": price, "when": week.windows(by_minute == price)}
            for name, price in zip(names, levels, strict=True)
        ]
        fields["caveats"].append(_TODAYS_PRICES)
        if product.code.startswith("INTELLI"):
            fields["caveats"].append(
                "Not billed: cheap charging that Octopus grants at other hours."
            )
        return fields

    def _economy_7(self, plan: Plan, prices: _Prices) -> Fields:
        day, night = prices.day_unit_rate_inc_vat, prices.night_unit_rate_inc_vat
        if day is None or night is None:
            raise bad_tariff("Octopus gives no day and night prices for it.")
        fields = self._common(plan, prices)
        fields["caveats"].append(_ECONOMY_7_HOURS)
        energy = [
            {"name": "Night", "hours": "00:30-07:30", "price": _pounds(night)},
            {"name": "Day", "price": _pounds(day)},
        ]
        return fields | {"energy": energy, "hours_zone": "UTC"}

    def _common(self, plan: Plan, prices: _Prices) -> Fields:
        if prices.standing_charge_inc_vat is None and not plan.is_for_exports:
            raise bad_tariff("Octopus gives no standing charge for it.")
        standing = _pounds(prices.standing_charge_inc_vat or 0)
        caveats = ["Its prices include VAT, and are for paying by direct debit where that is less."]
        if prices.exit_fees_inc_vat:
            caveats.append(f"Not billed: £{prices.exit_fees_inc_vat / 100:.0f} for leaving early.")
        return {
            "name": plan.name,
            "utility": "Octopus Energy",
            "currency": "GBP",
            "source": f"Octopus Energy, tariff {prices.code}",
            "as_of": self._downloads.now.date(),
            "fixed": [{"name": "Standing charge", "amount": standing, "per": "day"}],
            "caveats": caveats,
        }

    def _todays_prices(self, product: str, tariff: str) -> Floats:
        """For each minute of a week."""
        today = self._downloads.now.astimezone(_LONDON).date()
        midnight = datetime.combine(today, time(), _LONDON)
        results = self._downloads.get(
            self._octopus,
            f"/v1/products/{product}/electricity-tariffs/{tariff}/standard-unit-rates/",
            _Results.model_validate_json,
            {"period_from": stamp(midnight), "period_to": stamp(midnight + timedelta(1))},
        ).results
        unpublished = bad_tariff("Octopus has not published all of today's prices for it.")
        try:
            series = octopus_series(results)
        except Invalid:
            raise unpublished from None
        minutes_s = [(midnight + timedelta(minutes=n)).timestamp() for n in range(week.SHAPE[1])]
        index = np.searchsorted(series.start_s, minutes_s, "right") - 1
        if (index < 0).any() or (np.take(series.end_s, index) <= minutes_s).any():
            raise unpublished
        return np.tile(np.take(series.price, index), (7, 1))


def with_export_plan(plan: Plan, export: Plan) -> Plan:
    """One export price is written into the tariff; any others are fetched with its own."""
    assert plan.rates and export.rates
    fields = {**dict(plan.rates), "metering": "net_billing"}
    if not export.rates.octopus and len(export.rates.energy) == 1:
        fields["export_price"] = export.rates.energy[0].price
        return plan.priced(lambda: fields)
    if plan.id.endswith(_ECONOMY_7):
        raise Invalid(f"{export.name} cannot be joined to Economy 7. Choose a fixed export price.")
    utility_id, product = plan.id.split("/")
    feed = {"product": product, "region": utility_id[3:], "export_product": export.id.split("/")[1]}
    caveats = [caveat for caveat in plan.rates.caveats if caveat != _TODAYS_PRICES]
    fields |= {"energy": [{"price": 0}], "octopus": feed, "caveats": caveats}
    return plan.priced(lambda: fields)


def _usual(by_payment: dict[str, _Prices]) -> _Prices | None:
    return by_payment.get("direct_debit_monthly") or next(iter(by_payment.values()), None)


def _pounds(pence: float) -> float:
    return round(pence / 100, 9)
