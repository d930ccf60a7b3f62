"""What analysis announces and answers."""

from datetime import date

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.shared.messages import Event, Request


class ReadingsImported(Event):
    first_day: date
    last_day: date


class TariffChanged(Event):
    """The tariff, or one of its published prices, is new or different."""

    fingerprint: str = Field(description="Empty if the home now has no tariff.")


class Outline(BaseModel):
    """What a reader of messages must know of the readings. The days are None if there are none."""

    first_day: date | None = None
    last_day: date | None = None
    circuits: dict[str, str] = Field({}, description="Each one's label, by its name.")
    dates: dict[str, date] = Field({}, description="The days that the household has named.")


class GetOutline(Request[Outline]):
    OWNER = "analysis"


class Prices(BaseModel):
    """The marginal price of one more kWh in each step from `start`, given tiers and metering."""

    start: AwareDatetime
    step_minutes: int
    import_price: list[float]
    export_price: list[float]
    estimated: list[bool] = Field(description="True where the price is not yet published.")
    demand_charges: list["DemandCharge"] = []
    tariff_name: str
    fingerprint: str = Field(description="Of the tariff as it bears on these steps.")


class DemandCharge(BaseModel):
    price_per_kw: float
    peak_so_far_kw: float = Field(description="The peak already set in this billing cycle.")
    applies: list[bool] = Field(description="For each step, whether it can set the peak.")


class GetPrices(Request[Prices]):
    """Refused with the code NO_TARIFF if the home has none."""

    OWNER = "analysis"

    start: AwareDatetime
    steps: int
    step_minutes: int = 15


class Spread(BaseModel):
    """How base load less solar may turn out, for each hour from a local midnight."""

    start: AwareDatetime
    levels_kw: list[list[float]] = Field(description="Equally likely values, from low to high.")
    highest_kw: list[float] = Field(description="The most that such an hour has lately drawn.")
    persistence: float = Field(description="The correlation of one hour's error with the next's.")
    seen_kw: list[float | None] = Field([], description="The hours that have passed, as metered.")


class Forecast(BaseModel):
    start: AwareDatetime
    step_minutes: int
    base_load_kw: list[float] = Field(description="Consumption less the excluded circuits.")
    solar_kw: list[float]
    usual_kw: dict[str, list[float]] = Field(
        {}, description="For each excluded kind that is metered, what it draws on such a day."
    )
    notes: list[str] = Field([], description="Such as that the newest readings are months old.")
    fingerprint: str = Field(description="Of these figures, coarse enough to outlast one reading.")
    spread: Spread | None = None


class GetForecast(Request[Forecast]):
    """Refused with the code NO_DATA if the home has no readings."""

    OWNER = "analysis"

    start: AwareDatetime
    steps: int
    step_minutes: int = 15
    exclude_kinds: list[str] = Field([], description="Kinds of circuit that the plan schedules.")
    with_spread: bool = False
