"""Tariffs from OpenEI's Utility Rate Database (URDB), as its API gives them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from homewatt.analysis.tariffs.grid import WEEKDAYS, WEEKENDS, Cell, named_periods, windows_of
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.analysis.tariffs.windows import MONTHS, clock_text

NO_HOLIDAYS = "URDB lists no holidays, so they are priced as ordinary days."
PARTS_OF_A_BILL = {
    "delivery": "It covers delivery only: the energy itself is not in these bills.",
    "energy": "It covers the energy only: its delivery is not in these bills.",
    "too cheap": "Its price is so low that it probably covers delivery only, without the energy.",
}
_UNBOUNDED = 1e5  # the database writes "no limit" as a huge one
_METERING = {
    "net metering": "net_metering",
    "net billing": "net_billing",
    "buy all": "buy_all_sell_all",
}
_PER = {"$/month": "month", "$/day": "day", "$/year": "year"}
_UNSUPPORTED = {
    "demandratchetpercentage": "a demand ratchet",
    "lookbackpercent": "a demand ratchet",
    "coincidentratestructure": "a coincident demand charge",
    "demandreactivepowercharge": "a reactive power charge",
    "annualmincharge": "a yearly minimum charge",
    "energyattrs": "further terms on energy",
    "demandattrs": "further terms on demand",
    "fixedattrs": "further fixed charges",
}
# Fields that describe the tariff or who may have it, or that qualify an unsupported one.
_NO_BEARING = (
    "label uri revisions approved is_default eiaid sector description source country "
    "supersedes supercedes latest_update peakkw voltage phasewiring fixedchargeeaaddl lookback "
    "coincidentrate"
)


class _Tier(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    rate: float | None = None
    adj: float | None = None
    max: float | None = None
    sell: float | None = None
    unit: str | None = None


Structure = Annotated[list[Annotated[list[_Tier], Field(min_length=1)]], Field(max_length=300)]
Hours = Annotated[list[list[int | None]], Field(max_length=12)]


class _Record(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False, coerce_numbers_to_str=True)

    name: str = "URDB tariff"
    utility: str = ""
    uri: str = ""
    servicetype: str = ""
    startdate: float | str | None = None
    enddate: float | str | None = None
    energyratestructure: Structure
    energyweekdayschedule: Hours = []
    energyweekendschedule: Hours = []
    fueladjustmentsmonthly: list[float] = Field([0] * 12, min_length=12, max_length=12)
    demandratestructure: Structure = []
    demandweekdayschedule: Hours = []
    demandweekendschedule: Hours = []
    flatdemandstructure: Structure = []
    flatdemandmonths: list[int] = []
    demandunits: str = "kW"
    demandrateunit: str = "kW"
    flatdemandunit: str = "kW"
    demandwindow: float | None = None
    fixedchargefirstmeter: float | None = None
    fixedchargeunits: str = "$/month"
    fixedmonthlycharge: float | None = None
    mincharge: float | None = None
    minchargeunits: str = "$/month"
    minmonthlycharge: float | None = None
    dgrules: str = ""
    usenetmetering: bool = False


def is_urdb(document: dict[str, Any]) -> bool:
    return any(key.lower().startswith(("energyratestru", "eiaid")) for key in document)


def urdb_rates(document: dict[str, Any]) -> dict[str, Any]:
    """The fields of `Rates`. What bears on the bill and cannot be computed goes in `caveats`."""
    given = {key.lower(): value for key, value in document.items() if value not in (None, "", [])}
    try:
        record = _Record.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise bad_tariff(
            f"The URDB field `{'.'.join(map(str, problem['loc']))}` cannot be read "
            f"({problem['msg'].lower()}). Download the tariff from the API with `detail=full`."
        ) from None
    caveats = list(_caveats(record))
    fields: dict[str, Any] = {
        "name": record.name.strip()[:200] or "URDB tariff",
        "utility": record.utility[:200],
        "source": record.uri[:1000],
        "as_of": day_of(record.startdate),
        "currency": "USD" if given.get("country", "USA") == "USA" else None,
        "energy": _energy(record, caveats),
        "demand": _demand(record, caveats),
        "demand_minutes": round(record.demandwindow) if record.demandwindow else None,
        "metering": _metering(record, caveats),
    }
    if amount := record.fixedchargefirstmeter:
        fields["fixed"] = [{"amount": amount, "per": per_of(record.fixedchargeunits)}]
    elif amount := record.fixedmonthlycharge:
        fields["fixed"] = [{"amount": amount}]
    if record.mincharge and per_of(record.minchargeunits) == "year":
        caveats.append(_left_out("a yearly minimum charge", "mincharge"))
    elif amount := record.mincharge or record.minmonthlycharge:
        fields["minimum"] = {"amount": amount, "per": per_of(record.minchargeunits)}
    if len(fields["energy"]) > 1 and record.energyweekdayschedule != record.energyweekendschedule:
        caveats.append(NO_HOLIDAYS)
    return {**fields, "caveats": list(dict.fromkeys(caveats))[:40]}


def _energy(record: _Record, caveats: list[str]) -> list[dict[str, Any]]:
    structure, fuel = record.energyratestructure, record.fueladjustmentsmonthly
    cells: dict[tuple[int, float], list[Cell]] = defaultdict(list)
    tables = record.energyweekdayschedule, record.energyweekendschedule
    for index, cell in _scheduled("energy", len(structure), *tables):
        cells[index, fuel[cell.month]].append(cell)

    def first_tier_price(key: tuple[int, float]) -> float:
        index, adjustment = key
        return _price(structure[index][0]) + adjustment

    periods = named_periods(cells, first_tier_price)
    for (index, adjustment), period in periods.items():
        tiers = structure[index]
        units = {(tier.unit or "kWh").lower() for tier in tiers[:-1]} or {"kwh"}
        if units not in ({"kwh"}, {"kwh daily"}):
            raise bad_tariff(
                f"The tariff's tiers are measured in {', '.join(sorted(units))[:60]}; only kWh "
                "and kWh daily can be billed. Write it in Homewatt's own format."
            )
        period |= _prices(tiers, adjustment)
        period |= {"tiers_per": "day" if "kwh daily" in units else "month"}
        sells = list(dict.fromkeys(tier.sell for tier in tiers if tier.sell is not None))
        period["export_price"] = sells[0] if sells else None
        if len(sells) > 1:
            caveats.append("Its export price (`sell`) differs by tier; the first tier's is used.")
    return list(periods.values())


def _demand(record: _Record, caveats: list[str]) -> list[dict[str, Any]]:
    charges: list[tuple[str, list[_Tier], list[Cell]]] = []
    if timed := record.demandratestructure:
        tables = record.demandweekdayschedule, record.demandweekendschedule
        scheduled = list(_scheduled("demand", len(timed), *tables))
        for index, tiers in enumerate(timed):
            charges.append(("Peak demand", tiers, [c for p, c in scheduled if p == index]))
    if flat := record.flatdemandstructure:
        table = [[period] * 24 for period in record.flatdemandmonths]
        scheduled = list(_scheduled("flat demand", len(flat), table, table))
        for index, tiers in enumerate(flat):
            charges.append(("Demand", tiers, [c for p, c in scheduled if p == index]))
    charges = [
        (name, tiers, cells) for name, tiers, cells in charges if cells and any(map(_price, tiers))
    ]
    units = {record.demandunits, record.demandrateunit, record.flatdemandunit} - {"kW"}
    if charges and units:
        caveats.append(_left_out(f"demand charges in {min(units)[:20]}", "demandrateunit"))
        return []
    return [
        {"name": name, "when": windows_of(cells), **_prices(tiers, 0)}
        for name, tiers, cells in charges
    ]


def _scheduled(
    what: str, period_count: int, *tables: "list[list[int | None]] | list[list[int]]"
) -> Iterator[tuple[int, Cell]]:
    for days, table in zip((WEEKDAYS, WEEKENDS), tables, strict=True):
        for month in range(12):
            # One period needs no schedule.
            row: Sequence[int | None]
            if not table and period_count == 1:  # one price needs no schedule
                row = [0] * 24
            else:
                row = table[month] if month < len(table) else []
            if len(row) > 24:
                raise bad_tariff(f"The {what} schedule has {len(row)} hours in a day. Give 24.")
            for hour in range(24):
                period = row[hour] if hour < len(row) else None
                if period is None or not 0 <= period < period_count:
                    raise bad_tariff(
                        f"The tariff has no {what} price for {clock_text(60 * hour)} on {days} in "
                        f"{MONTHS[month].title()}. Complete its schedule; periods count from 0."
                    )
                yield period, Cell(month, days, 60 * hour, 60 * hour + 60)


def _prices(tiers: list[_Tier], adjustment: float) -> dict[str, Any]:
    if any(tier.rate is None and tier.adj is None for tier in tiers):
        raise bad_tariff("A tier of the tariff has no `rate`. Add it, or 0 if it is free.")
    steps = [{"up_to": tier.max, "price": round(_price(tier) + adjustment, 9)} for tier in tiers]
    if not tiers[-1].max or tiers[-1].max >= _UNBOUNDED:
        steps[-1]["up_to"] = None
        if len(steps) == 1:
            return {"price": steps[0]["price"]}
    return {"tiers": steps}


def _price(tier: _Tier) -> float:
    return (tier.rate or 0) + (tier.adj or 0)


def per_of(units: str) -> str:
    if per := _PER.get(units.lower()):
        return per
    raise bad_tariff(f"A charge is in {units[:30]!r}. Give it in $/month, $/day or $/year.")


def _metering(record: _Record, caveats: list[str]) -> str:
    rules = record.dgrules.lower()
    metering = next((kind for words, kind in _METERING.items() if rules.startswith(words)), None)
    if rules and not metering:
        caveats.append(_left_out(f"the export rule {record.dgrules[:60]!r}", "dgrules"))
    if rules.endswith("hourly"):
        caveats.append("It nets import and export by the hour; they are billed as metered.")
    return metering or ("net_metering" if record.usenetmetering else "none")


def _caveats(record: _Record) -> Iterator[str]:
    if part := PARTS_OF_A_BILL.get(record.servicetype.lower()):
        yield part
    if ended := day_of(record.enddate):
        yield f"URDB says that these prices end on {ended}."
    structures = (
        record.energyratestructure + record.demandratestructure + record.flatdemandstructure
    )
    extras = [record.model_extra, *(tier.model_extra for tiers in structures for tier in tiers)]
    for field, value in (item for extra in extras for item in (extra or {}).items()):
        if not (any(value) if isinstance(value, list) else value):
            continue
        if field in _UNSUPPORTED:
            yield _left_out(_UNSUPPORTED[field], field)
        elif not field.startswith(tuple(_NO_BEARING.split())) and not field.endswith("comments"):
            yield _left_out("a field that Homewatt does not know", field[:60])


def _left_out(what: str, field: str) -> str:
    return f"The tariff has {what} (`{field}`), which is not in these bills."


def day_of(stamp: object) -> date | None:
    try:
        if isinstance(stamp, str) and not stamp.isdecimal():
            day = date.fromisoformat(stamp[:10])
        else:
            day = datetime.fromtimestamp(float(str(stamp or "unknown")), UTC).date()
    except (ValueError, OverflowError, OSError):
        return None
    return day if 1970 < day.year < 2200 else None
