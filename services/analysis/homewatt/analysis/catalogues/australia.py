"""Australian plans, from the energy regulator's Consumer Data Right service."""

import re
from functools import cached_property
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from homewatt.analysis.catalogues.addresses import CatalogueSettings
from homewatt.analysis.catalogues.cdr import cdr_rates, plan_name, prices_float
from homewatt.analysis.catalogues.cdr_records import (
    Detail,
    Record,
    Summary,
    cdr_detail,
    day_in_australia,
)
from homewatt.analysis.catalogues.downloads import Downloads, Source, side_by_side
from homewatt.analysis.catalogues.eligibility import needs_named, restriction_named
from homewatt.analysis.catalogues.port import (
    Equipment,
    Plan,
    Utility,
    best_matches,
    unknown_utility,
)
from homewatt.shared import settings
from homewatt.shared.errors import Invalid, Unavailable

_POSTCODE = re.compile(r"\b\d{4}\b")
_UTILITY_ID = re.compile(r"au-([a-z0-9-]+)-(\d{4})")
_PAGE_SIZE, _MOST_PAGES = 1000, 20
_JSON = TypeAdapter(dict[str, Any])
_NEEDS: dict[str, Equipment] = {
    "EXISTING_SOLAR": "solar panels",
    "EXISTING_BATTERY": "a home battery",
}
# What any customer can meet, if only by changing retailer or by signing up in a certain way.
_OPEN_TO_ALL = {"OTHER", "NEW_CUSTOMER", "ONLINE_ONLY", "THIRD_PARTY_ONLY", "EXISTING_SMART_METER"}
_NARROWING = re.compile(
    r"\b(members?|membership|seniors?|business)\b|already on this plan|new supply address"
    r"|not eligible for this offer|must purchase|also customers of",
    re.I,
)
_EQUIPMENT_TERMS = re.compile(r"electric vehicle|(net metered|qualifying) solar", re.I)


class _Brand(Record):
    brand_name: str
    product_reference_data_base_uri: str = ""


class _Brands(BaseModel):
    data: list[_Brand]


class _Plans(BaseModel):
    plans: list[Summary]


class _Meta(Record):
    total_pages: int = 1


class _Page(BaseModel):
    data: _Plans
    meta: _Meta = _Meta()


class Australia:
    """A utility's id is `au-`, the retailer's name in the service's address, and the postcode."""

    has_rivals = True

    def __init__(self, downloads: Downloads) -> None:
        self._downloads, given = downloads, settings.load(CatalogueSettings)
        self._cdr = Source("Energy Made Easy", given.cdr_url)
        self._directory = Source("The list of Australian retailers", given.cdr_retailers_url)

    def utilities(self, query: str) -> list[Utility]:
        """A postcode alone gives every retailer: only their own long lists say where they sell."""
        if not (postcode := _POSTCODE.search(query)):
            raise Invalid("Prices depend on where you live. Add your postcode, as in AGL 2000.")
        everyone = [self.utility(f"au-{slug}-{postcode[0]}") for slug in self._brands]
        everyone.sort(key=lambda utility: utility.name.lower())
        name = _POSTCODE.sub("", query).strip(" ,")
        return best_matches(name, everyone) if name else everyone

    def utility(self, utility_id: str) -> Utility:
        found = _UTILITY_ID.fullmatch(utility_id)
        if not (found and (names := self._brands.get(found[1]))):
            raise unknown_utility()
        own = best_matches(found[1], [Utility(id=utility_id, name=name) for name in names])
        name = own[0].name if own else names[0]  # several brands may share one retailer's list
        return Utility(id=utility_id, name=name, place=found[2], aliases=names)

    def plans(self, utility: Utility) -> list[Plan]:
        path = f"/{utility.id[3:-5]}/cds-au/v1/energy/plans"

        def page(number: int) -> _Page:
            query: dict[str, Any] = {"fuelType": "ELECTRICITY", "page-size": _PAGE_SIZE}
            read = _Page.model_validate_json
            return self._downloads.get(
                self._cdr, path, read, query | {"page": number}, {"x-v": "1"}
            )

        def plan(summary: Summary) -> Plan:
            address = f"{path}/{quote(summary.plan_id, safe='@')}"
            listed = Plan(
                id=f"{utility.id}/{summary.plan_id}",
                name=summary.display_name[:200] or summary.plan_id[:60],
                catalogue="Energy Made Easy",
                ends_on=day_in_australia(summary.effective_to),
                area=", ".join(summary.geography.distributors),
            )
            try:
                reply = self._downloads.get(
                    self._cdr, address, _JSON.validate_json, {}, {"x-v": "3"}
                )
                return _detailed(listed, cdr_detail(reply))
            except (Invalid, Unavailable) as refusal:
                return listed.model_copy(update={"refusal": refusal.detail})

        first = page(1)
        pages = [first, *side_by_side(page, range(2, min(first.meta.total_pages, _MOST_PAGES) + 1))]
        here = {
            summary.plan_id: summary
            for each in pages
            for summary in each.data.plans
            if summary.customer_type == "RESIDENTIAL" and summary.geography.covers(utility.place)
        }
        return sorted(side_by_side(plan, here.values()), key=lambda each: each.name)

    @cached_property
    def _brands(self) -> dict[str, list[str]]:
        """Only the last part of each address is used, so the list cannot send us elsewhere."""
        brands: dict[str, list[str]] = {}
        for brand in self._downloads.get(self._directory, "", _Brands.model_validate_json).data:
            slug = brand.product_reference_data_base_uri.rstrip("/").rpartition("/")[2]
            if re.fullmatch(r"[a-z0-9-]+", slug):
                brands.setdefault(slug, []).append(brand.brand_name)
        return brands


def _detailed(plan: Plan, detail: Detail) -> Plan:
    contract = detail.electricity_contract
    plan.name, plan.is_estimate = plan_name(detail), prices_float(detail)
    plan.restriction = restriction_named(detail.display_name)
    needs = needs_named(detail.display_name)
    if contract.controlled_load:
        needs.append("a controlled load")
    for condition in contract.eligibility:
        terms = f"{condition.information} {condition.description}".strip()
        plan.is_for_new_customers |= condition.type == "NEW_CUSTOMER"
        if condition.type in _NEEDS:
            needs.append(_NEEDS[condition.type])
        elif condition.type not in _OPEN_TO_ALL or _NARROWING.search(terms):
            plan.restriction = f"Its terms say: {terms[:300] or 'not for everyone'}"
        elif equipment := _EQUIPMENT_TERMS.search(terms):
            needs += needs_named(equipment[0])
    plan.needs = list(dict.fromkeys(needs))
    return plan.priced(lambda: cdr_rates(detail))
