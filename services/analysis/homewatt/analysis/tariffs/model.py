"""What a tariff says. `Rates` is also Homewatt's own file format; see docs/tariffs.md."""

import hashlib
import re
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from homewatt.analysis.readings.series import Floats
from homewatt.analysis.tariffs.holiday_rules import holidays_in
from homewatt.analysis.tariffs.schedule import Schedule, build_schedule
from homewatt.analysis.tariffs.windows import Part, Season, Window, season_spans
from homewatt.shared.home import ZoneName

Metering = Literal["none", "net_metering", "net_value", "net_billing", "buy_all_sell_all"]
MOST_PRICES = 400_000  # over ten years of quarter hours
_WRITTEN_MONEY = re.compile(r"(-?)[$€£¥]?\s*(-?(?:\d*\.)?\d+)\s*(c|ct|¢|cents?|p|pence)?")


def _money(value: object) -> object:
    """`$0.125`, `12.5c` and `12.5p` are all 0.125."""
    if isinstance(value, str) and (found := _WRITTEN_MONEY.fullmatch(value.strip())):
        return float(Decimal(found[2]) * (-1 if found[1] else 1) / (100 if found[3] else 1))
    return value


def _months(text: str) -> str:
    season_spans(text)
    return text


Money = Annotated[float, Field(ge=-1e6, le=1e6), BeforeValidator(_money)]
Percent = Annotated[
    float,
    Field(ge=-100, le=100),
    BeforeValidator(lambda value: value.rstrip("% ") if isinstance(value, str) else value),
]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Day = Annotated[date, Field(ge=date(1970, 1, 1), le=date(2200, 1, 1))]
Months = Annotated[Season, AfterValidator(_months)]


class Tier(Part):
    up_to: float | None = Field(
        None, gt=0, le=1e12, description="Cumulative; the last tier has none."
    )
    price: Money


class Priced(Part):
    """One price for each kWh (or kW), or tiers of them."""

    name: Name
    price: Money | None = None
    tiers: tuple[Tier, ...] = Field((), max_length=20)
    tiers_per: Literal["month", "day"] = Field(
        "month", description="A daily allowance is pooled over the billing cycle."
    )

    @model_validator(mode="after")
    def _one_kind_of_price(self) -> Self:
        if (self.price is None) != bool(self.tiers):
            raise ValueError(f"{self.name!r} needs either `price` or `tiers`, and not both")
        bounds = [tier.up_to or float("inf") for tier in self.tiers]
        if any(low >= high for low, high in pairwise(bounds)):
            raise ValueError(
                f"The tiers of {self.name!r} overlap. Each `up_to` is a running total, so it must "
                "be above the one before, and only the last tier goes without"
            )
        if self.tiers and self.tiers[-1].up_to:
            raise ValueError(
                f"{self.name!r} has no price above {bounds[-1]:g}. Add a last tier with no `up_to`"
            )
        return self

    @property
    def prices(self) -> list[float]:
        return [tier.price for tier in self.tiers] if self.price is None else [self.price]


class Timed(Priced):
    when: tuple[Window, ...] = Field((), max_length=200, description="With none: all other times.")

    @model_validator(mode="before")
    @classmethod
    def _window_in_line(cls, data: Any) -> Any:
        data = dict(data) if type(data) is Priced else data
        if not isinstance(data, dict) or "when" in data:
            return data
        window = {key: data[key] for key in Window.model_fields if key in data}
        rest = {key: value for key, value in data.items() if key not in window}
        return {**rest, "when": [window]} if window else data


class Period(Timed):
    """A price of energy. Tiers fill with the cycle's kWh over all periods."""

    name: Name = "Energy"
    export_price: Money | None = None


class Demand(Timed):
    """A price for each kW of the cycle's highest import within its windows."""

    name: Name = "Demand"
    per: Literal["month", "day"] = Field("month", description="`day`: for each day of the cycle.")


class Rider(Timed):
    """Added to the price of energy. With no window, at all times; its tiers fill only within it."""

    of: Literal["billed", "imports"] = Field("billed", description="`imports`: before any netting.")


class ControlledLoad(Timed):
    """The whole price of a kWh on a controlled-load register, such as a water heater's."""

    name: Name = "Controlled load"


class Fixed(Part):
    name: Name = "Fixed charge"
    amount: Money
    per: Literal["day", "month", "year"] = "month"
    months: Months = Field("", description="Only on these days, or the bills that end in them.")

    @model_validator(mode="after")
    def _not_yearly_in_months(self) -> Self:
        if self.months and self.per == "year":
            raise ValueError(f"{self.name!r} names months, so give its amount per month or per day")
        return self


class Credit(Part):
    """A sum off each monthly bill whose kWh lie in a range, both ends included."""

    name: Name = "Credit"
    amount: Annotated[Money, AfterValidator(abs)] = Field(description="Taken off, signed or not.")
    from_kwh: float = Field(0, ge=0, le=1e9)
    up_to_kwh: float | None = Field(None, gt=0, le=1e9)
    months: Months = Field("", description="Only on the bills that end in these months.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.up_to_kwh is not None and self.up_to_kwh < self.from_kwh:
            raise ValueError(f"The kWh of {self.name!r} end before they start. Swap the two")
        return self


class Discount(Part):
    """Taken off before tax, and never off export credit. Discounts do not compound."""

    name: Name = "Discount"
    percent: Annotated[Percent, AfterValidator(abs)]
    of: Literal["charges", "bill", "energy"] = Field("charges", description="`bill` is `charges`.")


class Percentage(Part):
    name: Name = "Tax"
    percent: Percent
    of: Literal["bill", "charges", "energy"] = Field(
        "bill", description="`energy` includes the riders; `charges` is all but export credit."
    )


class PriceSeries(Part):
    """Prices for sorted, disjoint intervals in UTC epoch seconds, added to those of `energy`."""

    start_s: tuple[int, ...] = Field(min_length=1, max_length=MOST_PRICES)
    end_s: tuple[int, ...]
    price: tuple[float, ...]
    export_price: tuple[float, ...] | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        columns = (self.start_s, self.end_s, self.price, self.export_price or self.price)
        if len(set(map(len, columns))) > 1:
            raise ValueError("The price series' lists differ in length. Give one entry a price")
        edges = [edge for pair in zip(self.start_s, self.end_s, strict=True) for edge in pair]
        empty = any(start == end for start, end in zip(self.start_s, self.end_s, strict=True))
        if empty or edges != sorted(edges) or edges[0] < 0 or edges[-1] > 2**33:
            raise ValueError("The price series' intervals overlap or are out of order. Sort them")
        if max(map(abs, self.price + (self.export_price or ()))) > 1e6:
            raise ValueError("The price series holds a price above a million. Check its unit")
        return self


class OctopusFeed(Part):
    product: str = Field(pattern=r"^[A-Z0-9-]{3,60}$", description="Such as AGILE-24-10-01.")
    region: str = Field(pattern=r"^[A-HJ-NP]$", description="The supply area's letter.")
    export_product: str | None = Field(None, pattern=r"^[A-Z0-9-]{3,60}$")


class Rates(Part):
    """A tariff as it stands from one date. Prices are in whole units of the currency."""

    name: Name = "My tariff"
    utility: str = Field("", max_length=200)
    currency: str | None = Field(None, pattern=r"^[A-Z]{3}$", description="Else the home's.")
    source: str = Field("", max_length=1000)
    as_of: Day | None = Field(None, description="When these prices were known to be right.")
    effective_from: Day | None = None
    hours_zone: ZoneName | None = Field(None, description="Where windows are read, if not at home.")
    holidays: tuple[Name, ...] = Field((), max_length=400)
    energy: tuple[Period, ...] = Field(min_length=1, max_length=600)
    series: PriceSeries | None = None
    octopus: OctopusFeed | None = Field(None, description="Keeps `series` up to date.")
    riders: tuple[Rider, ...] = Field((), max_length=30)
    controlled_load: tuple[ControlledLoad, ...] = Field((), max_length=20)
    demand: tuple[Demand, ...] = Field((), max_length=40)
    demand_minutes: int | None = Field(None, ge=5, le=240, description="Demand's averaging time.")
    fixed: tuple[Fixed, ...] = Field((), max_length=30)
    minimum: Fixed | None = None
    credits: tuple[Credit, ...] = Field((), max_length=30)
    discounts: tuple[Discount, ...] = Field((), max_length=30)
    taxes: tuple[Percentage, ...] = Field((), max_length=30)
    metering: Metering = "none"
    export_price: Money | None = Field(None, description="Where a period gives none.")
    true_up_price: Money = Field(0, description="Paid for each surplus kWh at true-up.")
    true_up_month: int | None = Field(12, ge=1, le=12, description="Null: credit never expires.")
    caveats: tuple[Annotated[str, Field(max_length=600)], ...] = Field(
        (), max_length=40, description="What bears on the bill and is left out or assumed."
    )

    @field_validator("series", mode="before")
    @classmethod
    def _series_is_here(cls, series: object) -> object:
        if isinstance(series, str):
            raise ValueError(
                "The price series is not in this file. Delete the `series` line, set the tariff, "
                "and then add the file of prices to it"
            )
        return series

    @field_validator("holidays")
    @classmethod
    def _known_holidays(cls, rules: tuple[str, ...]) -> tuple[str, ...]:
        holidays_in(rules, 2024)
        return rules

    @model_validator(mode="after")
    def _whole(self) -> Self:
        self.schedule()
        if self.minimum and self.minimum.per == "year":
            raise ValueError("A yearly minimum is not supported. Give it per month or per day")
        if any(charge.tiers_per == "day" for charge in self.demand):
            raise ValueError("Demand tiers are in kW and cannot be per day. Remove `tiers_per`")
        if sum(discount.percent for discount in self.discounts) > 100:
            raise ValueError("The discounts come to more than 100%. Check their percentages")
        return self

    def schedule(self) -> Schedule:
        return build_schedule(
            tuple((period.name, period.when) for period in self.energy),
            tuple((charge.name, charge.when) for charge in self.demand),
            tuple((rider.name, rider.when) for rider in self.riders),
            tuple((load.name, load.when) for load in self.controlled_load),
        )

    def price_table(self) -> Floats:
        """The first tier's price in each cell of the schedule, with riders that have a window."""
        schedule = self.schedule()
        prices = np.array([period.prices[0] for period in self.energy])[schedule.period]
        for index, applies in schedule.riders.items():
            prices += self.riders[index].prices[0] * applies
        return prices

    def payable(self, charge: Literal["energy", "standing", "adjustment", "export"]) -> float:
        """What one unit of a charge, or of export credit, comes to after discounts and tax.

        Standing charges are the fixed and demand ones; adjustments are the minimum and credits.
        """
        bases = {
            "energy": ("energy", "charges", "bill"),
            "standing": ("charges", "bill"),
            "adjustment": ("charges", "bill"),
            "export": ("bill",),
        }[charge]
        discounts = self.discounts if charge in ("energy", "standing") else ()
        off = sum(discount.percent for discount in discounts if discount.of in bases)
        return (1 - off / 100) * (1 + sum(t.percent for t in self.taxes if t.of in bases) / 100)

    @property
    def is_netted(self) -> bool:
        """Whether exports are set against imports, in kWh or in money, until a true-up."""
        return self.metering in ("net_metering", "net_value")

    def export_price_of(self, period: Period) -> float:
        return (self.export_price or 0.0) if period.export_price is None else period.export_price

    @property
    def varies_by_hour(self) -> bool:
        """Whether the hour or weekday of a kWh changes its price. Seasons and tiers do not."""
        prices = [(period.price, period.tiers, period.export_price) for period in self.energy]
        schedule = self.schedule()
        return (
            bool(self.series)
            or any(len({prices[i] for i in set(s.ravel().tolist())}) > 1 for s in schedule.period)
            or any(s.any() != s.all() for applies in schedule.riders.values() for s in applies)
        )


class Tariff(Part):
    """A home's rates over time, oldest first. Days before the first `effective_from` have none."""

    versions: tuple[Rates, ...] = Field(min_length=1, max_length=240)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        starts = [rates.effective_from or date.min for rates in self.versions]
        if any(earlier >= later for earlier, later in pairwise(starts)):
            raise ValueError("Each change of the tariff needs a date later than the one before")
        if sum(len(rates.series.price) for rates in self.versions if rates.series) > MOST_PRICES:
            raise ValueError(f"A tariff holds at most {MOST_PRICES:,} prices. Give fewer")
        return self

    @classmethod
    def of(cls, rates: Rates) -> Self:
        """These rates on all dates."""
        return cls(versions=(rates.model_copy(update={"effective_from": None}),))

    def on(self, day: date) -> Rates:
        """The rates in force that day, or the earliest if there were none yet."""
        begun = [rates for rates in self.versions if (rates.effective_from or day) <= day]
        return begun[-1] if begun else self.versions[0]

    def changed_to(self, later: "Tariff") -> "Tariff":
        """This tariff until `later` begins. One with no date replaces it altogether."""
        start = later.versions[0].effective_from or date.min
        kept = [rates for rates in self.versions if (rates.effective_from or date.min) < start]
        return Tariff(versions=(*kept, *later.versions))

    @property
    def name(self) -> str:
        return self.versions[-1].name

    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:20]
