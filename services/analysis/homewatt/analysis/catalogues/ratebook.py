"""A plan in Ratebook's format (github.com/cbetz/ratebook), whose prices are laid out as URDB's."""

from datetime import date
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.analysis.tariffs.urdb import NO_HOLIDAYS, PARTS_OF_A_BILL, per_of, urdb_rates
from homewatt.shared.domain import wording

_FIXED_HOLIDAYS = {
    "new_years_day": "Jan 1",
    "juneteenth": "Jun 19",
    "independence_day": "Jul 4",
    "veterans_day": "Nov 11",
    "christmas": "Dec 25",
}
_MOVING_HOLIDAYS = {
    "mlk_day": "third Monday of January",
    "washingtons_birthday": "third Monday of February",
    "memorial_day": "last Monday of May",
    "labor_day": "first Monday of September",
    "columbus_day": "second Monday of October",
    "thanksgiving": "fourth Thursday of November",
    "day_after_thanksgiving": "day after fourth Thursday of November",
}
_SERVICE_TYPES = {"delivery_only": "Delivery", "supply_only": "Energy"}
# Ratebook marks few of its delivery-only plans as such. No state's mean price is under 11 cents.
_LEAST_WHOLE_PRICE = 0.075


class _Identity(BaseModel):
    utility_id: str = ""
    plan_name: str = ""
    tariff_type: str = "unknown"


class _Range(BaseModel):
    start: date | None = None
    end: date | None = None
    scheduled_end: date | None = None


class _Tier(BaseModel):
    rate: float
    adj: float = 0
    max: float | None = None
    max_unit: str = "kWh"
    sell: float | None = None


class _Period(BaseModel):
    tiers: list[_Tier]


class _Energy(BaseModel):
    periods: list[_Period]


class _Schedule(BaseModel):
    weekday: list[list[int]]
    weekend: list[list[int]]
    holiday_policy: Literal["unknown", "as_weekend", "as_weekday"] = "unknown"
    holidays: list[str] = []
    holiday_observance: Literal["sunday_to_monday", "actual_day"] = "sunday_to_monday"


class _Charge(BaseModel):
    amount: float
    unit: str


class _Unsupported(BaseModel):
    kind: str
    detail: str = ""


class _Document(BaseModel):
    url: str


class _Provenance(BaseModel):
    last_verified: date | None = None


class Record(BaseModel):
    schema_version: Literal[0]
    identity: _Identity
    effective_range: _Range = _Range()
    energy: _Energy
    schedule: _Schedule
    fixed_charges: list[_Charge] = []
    min_charge: _Charge | None = None
    unsupported: list[_Unsupported] = []
    metering: Literal["none", "net_metering", "net_billing", "buy_all_sell_all", "unknown"] = "none"
    source_documents: list[_Document] = []
    provenance: _Provenance = _Provenance()


def is_ratebook(document: dict[str, Any]) -> bool:
    return {"schema_version", "identity", "schedule"} <= document.keys()


def ratebook_record(document: object) -> Record:
    try:
        return Record.model_validate(document)
    except ValidationError as error:
        field = " > ".join(map(str, error.errors()[0]["loc"]))[:80]
        raise bad_tariff(
            f"Ratebook's plan cannot be read at {field or 'its start'}. Download it again, or "
            "upgrade Homewatt."
        ) from None


def ratebook_rates(record: Record) -> dict[str, Any]:
    """The fields of `Rates`."""
    schedule, minimum = record.schedule, record.min_charge
    tiers = [
        [{**tier.model_dump(exclude={"max_unit"}), "unit": tier.max_unit} for tier in period.tiers]
        for period in record.energy.periods
    ]
    fields = urdb_rates(
        {
            "name": record.identity.plan_name,
            "utility": record.identity.utility_id,
            "servicetype": _SERVICE_TYPES.get(record.identity.tariff_type),
            "energyratestructure": tiers,
            "energyweekdayschedule": schedule.weekday,
            "energyweekendschedule": schedule.weekend,
            "mincharge": minimum and minimum.amount,
            "minchargeunits": minimum and minimum.unit,
        }
    )
    caveats = [caveat for caveat in fields["caveats"] if caveat != NO_HOLIDAYS]
    if NO_HOLIDAYS in fields["caveats"] and schedule.holiday_policy == "unknown":
        caveats.append("Ratebook lists no holidays for it, so they are priced as ordinary days.")
    if record.identity.tariff_type == "unknown" and _mean_price(record) < _LEAST_WHOLE_PRICE:
        caveats.insert(0, PARTS_OF_A_BILL["too cheap"])
    holidays = _holidays(schedule, caveats)
    documents = "".join(f", from {document.url}" for document in record.source_documents[:1])
    return fields | {
        "source": f"Ratebook{documents}"[:1000],
        "as_of": record.provenance.last_verified or record.effective_range.start,
        "fixed": [{"amount": c.amount, "per": per_of(c.unit)} for c in record.fixed_charges],
        "holidays": holidays,
        "metering": _metering(record),
        "caveats": [*caveats, *_caveats(record)][:40],
    }


def _mean_price(record: Record) -> float:
    firsts = [period.tiers[0] for period in record.energy.periods]
    hours = [firsts[index] for month in record.schedule.weekday for index in month] or firsts
    return fmean(tier.rate + tier.adj for tier in hours)


def _metering(record: Record) -> str:
    """To buy all solar with no price for it would bill a home as if it had no panels."""
    has_price = any(tier.sell for period in record.energy.periods for tier in period.tiers)
    if record.metering == "unknown" or (record.metering == "buy_all_sell_all" and not has_price):
        return "none"
    return record.metering


def _holidays(schedule: _Schedule, caveats: list[str]) -> list[str]:
    moved = " or Monday if Sunday" if schedule.holiday_observance == "sunday_to_monday" else ""
    rules = {name: day + moved for name, day in _FIXED_HOLIDAYS.items()} | _MOVING_HOLIDAYS
    names = schedule.holidays if schedule.holiday_policy == "as_weekend" else []
    for name in set(names) - rules.keys():
        caveats.append(f"Its holiday {name[:40].replace('_', ' ')} is priced as an ordinary day.")
    return [rules[name] for name in names if name in rules]


def _caveats(record: Record) -> list[str]:
    dates = record.effective_range
    caveats = [
        f"Not billed: {feature.kind.replace('_', ' ')} {feature.detail}".strip()[:500] + "."
        for feature in record.unsupported
    ]
    if not record.provenance.last_verified:
        caveats.append(
            "Ratebook has not checked it against the utility's rate sheet, so it may lack riders "
            "or a part of the price."
        )
    if dates.start:
        caveats.append(f"These prices began on {wording.day(dates.start)}; earlier bills differed.")
    if last := dates.end or dates.scheduled_end:
        caveats.append(f"Ratebook says that these prices hold until {wording.day(last)}.")
    return [*caveats, "Taxes, local fees and occasional credits are not in Ratebook's prices."]
