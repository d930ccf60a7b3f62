"""A plan as Australia's Consumer Data Standards give it (Get Generic Plan Detail, version 3)."""

import re
from datetime import date, datetime
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from homewatt.analysis.catalogues import week
from homewatt.analysis.readings.series import Mask
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.analysis.tariffs.windows import MONTHS

AEST = "Australia/Brisbane"  # which keeps standard time all year
_DAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
_CLOCK = re.compile(r"([01]\d|2[0-4]):?([0-5]\d)(?::[0-5]\d)?")


def _minute(text: object) -> int:
    """Some retailers end a window on its last minute, as 20:59 or 06:29."""
    if not (found := _CLOCK.fullmatch(str(text))):
        raise ValueError("not a time of day")
    minute = 60 * int(found[1]) + int(found[2])
    return minute + (minute % 15 == 14)


Minute = Annotated[int, BeforeValidator(_minute)]
MonthDay = Annotated[date, BeforeValidator(lambda text: f"2000-{text}")]  # in a leap year
DayName = Literal["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN", "PUBLIC_HOLIDAYS"]


class Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        """As the standards say of an optional field."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


class Described(Record):
    display_name: str = ""
    description: str = ""


class Times(Record):
    days: list[DayName] = []
    start_time: Minute = 0
    end_time: Minute = 0

    @property
    def mask(self) -> Mask:
        days = [index for index, name in enumerate(_DAYS) if name in self.days or not self.days]
        return week.minutes(days, self.start_time, self.end_time)


class Step(Record):
    unit_price: float
    volume: float | None = None
    measure_unit: Literal["KWH"] = "KWH"


class Rate(Described):
    type: str = ""
    rates: list[Step] = Field(min_length=1)
    period: str = ""
    time_of_use: list[Times] = []
    time_variations: list[Times] = []
    daily_supply_charge: float = 0

    @property
    def mask(self) -> Mask:
        masks = [times.mask for times in self.time_of_use + self.time_variations or [Times()]]
        for mask in masks[1:]:
            masks[0] |= mask
        return masks[0]


class Block(Described):
    single_rate: Rate | None = None
    time_of_use_rates: list[Rate] = []

    @property
    def all_rates(self) -> list[Rate]:
        return [self.single_rate] if self.single_rate else self.time_of_use_rates


class DemandCharge(Times, Described):
    amount: float
    measure_unit: str = "KW"
    charge_period: Literal["DAY", "MONTH", "TARIFF_PERIOD"]
    min_demand: float = 0
    max_demand: float | None = None


class TariffPeriod(Block):
    start_date: MonthDay
    end_date: MonthDay
    daily_supply_charge: float = 0
    daily_supply_charge_type: Literal["SINGLE"] = "SINGLE"
    time_zone: Literal["LOCAL", "AEST"] | None = None
    demand_charges: list[DemandCharge] = []

    @property
    def season(self) -> str:
        """As a tariff writes it; nothing for the whole year, which may begin on any day."""
        first, last = self.start_date, self.end_date
        if (first - last).days in (1, -365):
            return ""
        return "-".join(f"{MONTHS[day.month - 1][:3].title()} {day.day}" for day in (first, last))


class FeedIn(Described):
    scheme: str = ""
    payer_type: str = "RETAILER"
    end_date: date | None = None
    single_tariff: Rate | None = None
    time_varying_tariffs: Annotated[
        list[Rate], BeforeValidator(lambda given: [given] if isinstance(given, dict) else given)
    ] = []


class Share(Record):
    rate: float


class Discount(Described):
    type: str
    percent_of_bill: Share | None = None
    percent_of_use: Share | None = None


class Fee(Described):
    type: str
    term: str
    amount: float | None = None


class Eligibility(Record):
    type: str
    information: str = ""
    description: str = ""


class Contract(Record):
    time_zone: Literal["LOCAL", "AEST"] = "AEST"
    tariff_period: list[TariffPeriod] = Field(min_length=1, max_length=24)
    controlled_load: list[Block] = []
    solar_feed_in_tariff: list[FeedIn] = []
    discounts: list[Discount] = []
    incentives: list[Described] = []
    fees: list[Fee] = []
    eligibility: list[Eligibility] = []
    green_power_charges: list[Described] = []
    benefit_period: str = ""
    terms: str = ""
    variation: str = ""


class Geography(Record):
    distributors: list[str] = []
    included_postcodes: list[str] | None = None
    excluded_postcodes: list[str] = []

    def covers(self, postcode: str) -> bool:
        included = self.included_postcodes is None or _among(postcode, self.included_postcodes)
        return included and not _among(postcode, self.excluded_postcodes)


class Summary(Record):
    plan_id: str
    display_name: str = ""
    brand_name: str = ""
    customer_type: str = "RESIDENTIAL"
    geography: Geography = Geography()
    effective_from: datetime | None = None
    effective_to: datetime | None = None
    last_updated: datetime | None = None


class Detail(Summary):
    electricity_contract: Contract
    metering_charges: list[Described] = []


def is_cdr(document: dict[str, Any]) -> bool:
    plan = document.get("data", document)
    return isinstance(plan, dict) and "planId" in plan


def cdr_detail(document: dict[str, Any]) -> Detail:
    try:
        return Detail.model_validate(document.get("data", document))
    except ValidationError as error:
        field = str(next((s for s in reversed(error.errors()[0]["loc"]) if isinstance(s, str)), ""))
        words = re.sub(r"(?=[A-Z])", " ", field).lower()[:60] or "plan"
        raise bad_tariff(
            f"The retailer gives its {words} in no form that Homewatt can bill. Enter the prices "
            "from a bill."
        ) from None


def day_in_australia(instant: datetime | None) -> date | None:
    if instant is None or not 1970 < instant.year < 2200:
        return None
    return (instant.astimezone(ZoneInfo(AEST)) if instant.tzinfo else instant).date()


def _among(postcode: str, entries: list[str]) -> bool:
    """An entry is a postcode, or a range such as 3000-3999."""
    return any(entry[:4] <= postcode <= entry[-4:] for entry in entries)
