"""US plans, from Ratebook and, with a key, URDB. The EPA's table gives a ZIP code's utilities."""

import csv
import io
import re
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter

from homewatt.analysis.catalogues.addresses import CatalogueSettings
from homewatt.analysis.catalogues.downloads import Downloads, Source, side_by_side
from homewatt.analysis.catalogues.eligibility import area_named, needs_named, restriction_named
from homewatt.analysis.catalogues.port import Plan, Utility, best_matches, unknown_utility
from homewatt.analysis.catalogues.ratebook import ratebook_rates, ratebook_record
from homewatt.analysis.tariffs.urdb import day_of, urdb_rates
from homewatt.shared import settings
from homewatt.shared.errors import Invalid, Unavailable

_ZIP_CODE = re.compile(r"\b(\d{5})(?:-?\d{4})?\b")
_DELIVERY_ONLY = re.compile(r"/kWh[^.]* is delivery.only")
_URDB_PAGE, _MOST_URDB_PAGES = 500, 4
_JSON = TypeAdapter(dict[str, Any])
_LISTS_ERR = "The list of ZIP codes has mistakes. If your utility is not here, search by its name."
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


class _Served(NamedTuple):
    zip_code: str
    state: str
    eia_id: str
    name: str
    is_main: bool


class UnitedStates:
    """A utility's id is `us-` and its number with the Energy Information Administration."""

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
            rows = [row for row in self._served if row.zip_code == zip_code[1]]
            rows.sort(key=lambda row: not row.is_main)
            found = [self._utilities[eia_id] for eia_id in dict.fromkeys(r.eia_id for r in rows)]
            self._downloads.notes.append(_LISTS_ERR)
        if not self._urdb_key and not all(utility.has_plans for utility in found):
            self._downloads.notes.append(_NO_URDB_KEY)
        return found

    def utility(self, utility_id: str) -> Utility:
        if found := self._utilities.get(utility_id.removeprefix("us-")):
            return found
        raise unknown_utility()

    def plans(self, utility: Utility) -> list[Plan]:
        eia_id = utility.id.removeprefix("us-")
        listed = self._ratebook_plans.get(eia_id, [])
        plans = [_ratebook_plan(utility, entry, document) for entry, document in listed]
        if not self._urdb_key:
            self._downloads.notes.append(_NO_URDB_KEY)
            return plans
        try:
            records = self._urdb_records(eia_id)
        except Unavailable as failure:
            if not plans:
                raise
            self._downloads.notes.append(f"Only Ratebook's plans are here. {failure.detail}")
            return plans
        covered = {name for entry, _ in listed for name in (entry.label, entry.plan_name)}
        others = [r for r in records if not {str(r.get("label")), str(r.get("name"))} & covered]
        return plans + [_urdb_plan(utility, record) for record in others]

    @cached_property
    def _ratebook_plans(self) -> dict[str, list[tuple[_Entry, dict[str, Any]]]]:
        """By EIA number, which is in each plan's file and not in the manifest."""
        get = self._downloads.get
        entries = get(self._ratebook, "/manifest.json", _Manifest.model_validate_json).tariffs
        paths = [f"/tariffs/{entry.slug}.json" for entry in entries]
        documents = side_by_side(lambda path: get(self._ratebook, path, _JSON.validate_json), paths)
        plans: dict[str, list[tuple[_Entry, dict[str, Any]]]] = {}
        for entry, document in zip(entries, documents, strict=True):
            if isinstance(identity := document.get("identity"), dict):
                plans.setdefault(str(identity.get("eiaid")), []).append((entry, document))
        return plans

    @cached_property
    def _served(self) -> list[_Served]:
        return self._downloads.get(self._zip_table, "", _read_zip_table)

    @cached_property
    def _utilities(self) -> dict[str, Utility]:
        """By EIA number; Ratebook's first, and by the names that their customers use."""
        names: dict[str, str] = {}
        states: dict[str, set[str]] = {}
        for row in self._served:
            names[row.eia_id] = row.name
            states.setdefault(row.eia_id, set()).add(row.state)
        utilities = {}
        for eia_id, [(entry, _), *_] in self._ratebook_plans.items():
            aliases = [*re.split(r"[()/]", entry.utility_display), names.get(eia_id, "")]
            utilities[eia_id] = Utility(
                id=f"us-{eia_id}", name=entry.utility_display, place=entry.state, aliases=aliases
            )
        for eia_id, name in names.items():
            if eia_id not in utilities:
                place, in_reach = ", ".join(sorted(states[eia_id])), bool(self._urdb_key)
                utilities[eia_id] = Utility(
                    id=f"us-{eia_id}", name=name, place=place, has_plans=in_reach
                )
        return utilities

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
                newest[str(record.get("name"))] = record
        current = [r for r in newest.values() if (day_of(r.get("enddate")) or today) >= today]
        return sorted(current or newest.values(), key=lambda record: str(record.get("name")))


def _read_zip_table(content: bytes) -> list[_Served]:
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig")), restval="")
    if not {"zip", "state", "eiaid", "UtilName"} <= set(rows.fieldnames or ()):
        raise ValueError("This is not the table")
    return [
        _Served(
            r["zip"], r["state"], r["eiaid"], r["UtilName"], r.get("Predominant Utility") == "1"
        )
        for r in rows
        if r["eiaid"].isdecimal()
    ]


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


def _urdb_plan(utility: Utility, record: dict[str, Any]) -> Plan:
    plan = _named(f"{utility.id}/{record.get('label')}", str(record.get("name")), "URDB")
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
        caveat = f"It is for the area called {area}. If your bill names another, yours will differ."
        fields["caveats"] = [caveat, *fields["caveats"]][:40]
    return fields
