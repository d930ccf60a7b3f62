"""US plans, from Ratebook and, with a key, URDB. The EPA's table gives a ZIP code's utilities."""

import re
from datetime import timedelta
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from homewatt.analysis.catalogues.addresses import CatalogueSettings
from homewatt.analysis.catalogues.downloads import Downloads, Source, side_by_side
from homewatt.analysis.catalogues.eligibility import area_named, needs_named, restriction_named
from homewatt.analysis.catalogues.port import Plan, Utility, best_matches, unknown_utility
from homewatt.analysis.catalogues.ratebook import ratebook_rates, ratebook_record
from homewatt.analysis.catalogues.zip_codes import Territory, ZipTable, read_zip_table
from homewatt.analysis.tariffs.urdb import day_of, urdb_rates
from homewatt.shared import settings
from homewatt.shared.errors import Invalid, Unavailable

_ZIP_CODE = re.compile(r"\b(\d{5})(?:-?\d{4})?\b")
_DELIVERY_ONLY = re.compile(r"/kWh[^.]{0,300} is delivery.only")
_URDB_PAGE, _MOST_URDB_PAGES = 500, 4
_JSON = TypeAdapter(dict[str, Any])
_LISTS_ERR = "The list of ZIP codes has mistakes. If your utility is not here, search by its name."
_NO_ZIP_TABLE = "The list of ZIP codes could not be downloaded. Search by your utility's name."
_NO_URDB_KEY = (
    "Only Ratebook's plans were searched. The Utility Rate Database has more, for most US "
    "utilities, but needs a free key from openei.org in this server's settings."
)


class _Entry(BaseModel):
    slug: str = Field(pattern=r"^[\w-]+$")
    utility_display: str
    state: str
    plan_name: str
    label: str | None = None  # of the URDB record that it came from
    source_url: str | None = None
    note: str = ""


class _Manifest(BaseModel):
    tariffs: list[_Entry]


class _UrdbPage(BaseModel):
    items: list[dict[str, Any]]


class UnitedStates:
    """A utility's id is `us-`, its EIA number and a state."""

    has_rivals = False

    def __init__(self, downloads: Downloads) -> None:
        self._downloads, given = downloads, settings.load(CatalogueSettings)
        self._ratebook = Source("Ratebook", given.ratebook_url, timedelta(days=7))
        self._zip_table = Source("The EPA's list of ZIP codes", given.zip_table_url, timedelta(90))
        self._urdb, self._urdb_key = Source("URDB", given.urdb_url), given.urdb_key

    def utilities(self, query: str) -> list[Utility]:
        zip_code = _ZIP_CODE.search(query)
        found = best_matches(_ZIP_CODE.sub("", query), list(self._utilities.values()))
        if zip_code and not found:
            here = self._zip_codes.territories.get(zip_code[1], [])
            found = [self._utilities[territory] for territory in dict.fromkeys(here)]
            if not self._ratebook_plans.keys() & here:  # San Francisco's rows omit PG&E
                found += [
                    self._utilities[each].model_copy(update={"place": f"{each.state}, nearby"})
                    for each in self._zip_codes.near(zip_code[1])
                    if each in self._ratebook_plans and here
                ]
            self._downloads.notes.append(_LISTS_ERR)
        if not self._urdb_key and not all(utility.has_plans for utility in found):
            self._downloads.notes.append(_NO_URDB_KEY)
        return found

    def utility(self, utility_id: str) -> Utility:
        return self._utilities[self._territory(utility_id)]

    def plans(self, utility: Utility) -> list[Plan]:
        territory = self._territory(utility.id)
        listed = self._ratebook_plans.get(territory, [])
        plans = [_ratebook_plan(utility, entry, document) for entry, document in listed]
        if not self._urdb_key:
            self._downloads.notes.append(_NO_URDB_KEY)
            return plans
        try:
            records = self._urdb_records(territory.eia_id)
        except Unavailable as failure:
            if not plans:
                raise
            self._downloads.notes.append(f"Only Ratebook's plans are here. {failure.detail}")
            return plans
        covered = {name for entry, _ in listed for name in (entry.label, entry.plan_name)}
        others = [r for r in records if not {str(r.get("label")), str(r.get("name"))} & covered]
        # URDB has no states, but may name a utility differently in each.
        by_state = len({str(record.get("utility")) for record in others}) > 1
        if any(each.eia_id == territory.eia_id for each in self._utilities.keys() - {territory}):
            self._downloads.notes.append("Some of URDB's plans may be for its other states.")
        return plans + [_urdb_plan(utility, record, by_state) for record in others]

    def _territory(self, utility_id: str) -> Territory:
        for territory, utility in self._utilities.items():
            if utility.id == utility_id:
                return territory
        raise unknown_utility()

    @cached_property
    def _ratebook_plans(self) -> dict[Territory, list[tuple[_Entry, dict[str, Any]]]]:
        """Every plan is fetched, since a utility's number is not in the manifest."""
        get = self._downloads.get
        entries = get(self._ratebook, "/manifest.json", _Manifest.model_validate_json).tariffs
        paths = [f"/tariffs/{entry.slug}.json" for entry in entries]
        documents = side_by_side(lambda path: get(self._ratebook, path, _JSON.validate_json), paths)
        plans: dict[Territory, list[tuple[_Entry, dict[str, Any]]]] = {}
        for entry, document in zip(entries, documents, strict=True):
            if isinstance(identity := document.get("identity"), dict):
                territory = Territory(str(identity.get("eiaid")), entry.state)
                plans.setdefault(territory, []).append((entry, document))
        return plans

    @cached_property
    def _zip_codes(self) -> ZipTable:
        try:
            return self._downloads.get(self._zip_table, "", read_zip_table)
        except Unavailable:
            self._downloads.notes.append(_NO_ZIP_TABLE)
            return ZipTable({}, {})

    @cached_property
    def _utilities(self) -> dict[Territory, Utility]:
        """Ratebook's first, and by the names that their customers use."""
        legal_names = self._zip_codes.names
        usual_names = {t: plans[0][0].utility_display for t, plans in self._ratebook_plans.items()}
        return {
            territory: Utility(
                id=f"us-{territory.eia_id}-{territory.state}",
                name=usual_names.get(territory, name),
                place=territory.state,
                aliases=[name, *re.split(r"[()/]", usual_names.get(territory, ""))],
                has_plans=territory in usual_names or bool(self._urdb_key),
            )
            for territory, name in (usual_names | legal_names).items()
        }

    def _urdb_records(self, eia_id: str) -> list[dict[str, Any]]:
        """The newest of each name that has begun. URDB keeps every past version."""
        assert self._urdb_key
        records, read = [], _UrdbPage.model_validate_json
        for page in range(_MOST_URDB_PAGES):
            query: dict[str, Any] = {
                "version": "latest",
                "format": "json",
                "api_key": self._urdb_key,
                "eia": eia_id,
                "sector": "Residential",
                "approved": "true",
                "detail": "full",
                "orderby": "startdate",
                "direction": "desc",
                "limit": _URDB_PAGE,
                "offset": page * _URDB_PAGE,
            }
            items = self._downloads.get(self._urdb, "/utility_rates", read, query).items
            records += items
            if len(items) < _URDB_PAGE:
                break
        today, newest = self._downloads.now.date(), {}
        for record in reversed(records):
            if (day_of(record.get("startdate")) or today) <= today:
                newest[f"{record.get('utility')} {record.get('name')}"] = record
        current = [r for r in newest.values() if (day_of(r.get("enddate")) or today) >= today]
        return sorted(current or newest.values(), key=lambda record: str(record.get("name")))


def _ratebook_plan(utility: Utility, entry: _Entry, document: dict[str, Any]) -> Plan:
    plan = _named(f"{utility.id}/{entry.slug}", entry.plan_name, "Ratebook")
    try:
        record = ratebook_record(document)
    except Invalid as refusal:
        return plan.model_copy(update={"refusal": refusal.detail})
    plan.ends_on = record.effective_range.end
    if _DELIVERY_ONLY.search(entry.note):  # which only the manifest's prose says
        record.identity.tariff_type = "delivery_only"
    known = {"name": plan.name, "utility": utility.name}
    if entry.source_url:
        known["source"] = f"Ratebook, from {entry.source_url}"[:1000]
    return plan.priced(lambda: _for_area(ratebook_rates(record) | known, plan.area))


def _urdb_plan(utility: Utility, record: dict[str, Any], by_state: bool) -> Plan:
    plan = _named(f"{utility.id}/{record.get('label')}", str(record.get("name")), "URDB")
    if by_state:
        plan.area = f"{record.get('utility')} {plan.area}".replace(",", "").strip()[:200]
    plan.ends_on = day_of(record.get("enddate"))
    return plan.priced(lambda: _for_area(urdb_rates(record) | {"utility": utility.name}, plan.area))


def _named(plan_id: str, name: str, catalogue: str) -> Plan:
    return Plan(
        id=plan_id,
        name=name.strip()[:200],
        catalogue=catalogue,
        area=area_named(name),
        needs=needs_named(name),
        restriction=restriction_named(name),
    )


def _for_area(fields: dict[str, Any], area: str) -> dict[str, Any]:
    if area:
        caveat = f"These prices are for {area}. If your bill names another area, yours will differ."
        fields["caveats"] = [caveat, *fields["caveats"]][:40]
    return fields
