"""Which sensors a home follows, and how their prices become its tariff's price series."""

from bisect import bisect_right
from datetime import date, timedelta
from itertools import pairwise
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.analysis.hub.prices.sensors import SLOT_S, Quoted
from homewatt.analysis.hub.prices.units import PriceUnit, is_slip
from homewatt.analysis.tariffs.model import Money, Period, Rates, Tariff
from homewatt.analysis.tariffs.own_format import checked
from homewatt.analysis.tariffs.price_rows import PriceRow, merged, series_of
from homewatt.shared.errors import Conflict, Unavailable
from homewatt.shared.stored import Stored

KEY = "home-assistant-prices"
REPLACED = "Your tariff has been replaced. Choose the sensors again, or stop live prices."

SensorId = Annotated[str, Field(max_length=255, pattern=r"^[a-z0-9_]+\.[a-z0-9_]+$")]


class Choice(BaseModel):
    import_sensor: SensorId | None = None
    export_sensor: SensorId | None = None
    import_unit: PriceUnit | None = Field(None, description="By default, as its label says.")
    export_unit: PriceUnit | None = None
    margin: Money = Field(0, description="Added to each kWh bought, before `tax_percent`.")
    tax_percent: float = Field(0, ge=0, le=100, description="If the sensor leaves it out.")
    export_margin: Money = Field(0, description="Added to each kWh sold; a fee is negative.")
    on_top: bool = Field(False, description="Add to the tariff's prices, in place of replacing.")

    @property
    def sensors(self) -> list[tuple[str | None, PriceUnit | None]]:
        return [(self.import_sensor, self.import_unit), (self.export_sensor, self.export_unit)]

    @property
    def source(self) -> str:
        return "Home Assistant's " + " and ".join(name for name, _ in self.sensors if name)


class Seen(BaseModel):
    """What a sensor last said, by which a change of its unit is noticed."""

    label: str
    start_s: int
    price: float

    @classmethod
    def of(cls, quoted: Quoted) -> "Seen":
        last = next((row for row in reversed(quoted.rows) if row.price), quoted.rows[-1])
        return cls(label=quoted.label, start_s=last.start_s, price=last.price)


class PriceFeed(Choice, Stored):
    tariff_name: str
    chosen_on: date
    seen: list[Seen | None] = Field(description="Of the import sensor, then the export sensor.")
    is_halted: bool = Field(False, description="A unit is in doubt, until a person chooses again.")
    notes: list[str] = []
    pulled_at: AwareDatetime
    problem: str | None = None

    def feeds(self, rates: Rates) -> bool:
        """An edit changes a tariff's source or its name. Another tariff has neither."""
        is_known = rates.source == self.source or rates.name == self.tariff_name
        return is_known and rates.series is not None and rates.octopus is None


def rescaled(feed: PriceFeed, quotes: list[Quoted | None]) -> str | None:
    """The name of a sensor whose figures no longer mean what they did."""
    for (_, given_unit), seen, quoted in zip(feed.sensors, feed.seen, quotes, strict=True):
        if seen and quoted:
            has_slipped = is_slip(_price_at(quoted, seen.start_s) or 0, seen.price)
            if has_slipped or (given_unit and quoted.label != seen.label):
                return quoted.name
    return None


def switched(old: Tariff | None, feed: PriceFeed, earlier: PriceFeed | None, today: date) -> Tariff:
    """The tariff whose latest rates await the sensors' prices.

    A second choice on one day takes the place of the first, and starts from what that replaced.
    """
    if old is None:
        return Tariff.of(_live_rates(Rates(energy=(Period(price=0),)), feed))
    base = old.on(today)
    if earlier and earlier.chosen_on == today and earlier.feeds(base):
        if base.effective_from is None:
            return Tariff.of(_live_rates(base, feed))
        base = old.on(today - timedelta(days=1))
    rates = _live_rates(base, feed).model_copy(update={"effective_from": today})
    return old.changed_to(Tariff(versions=(rates,)))


def _live_rates(rates: Rates, choice: PriceFeed) -> Rates:
    """The old tariff's other charges stay."""
    fields: dict[str, object] = {"name": choice.tariff_name, "source": choice.source}
    fields |= {"series": None, "octopus": None, "as_of": None}
    if choice.import_sensor and not choice.on_top:
        fields |= {"energy": (Period(price=0),), "riders": ()}
        export_prices = {rates.export_price_of(period) for period in rates.energy}
        if len(export_prices) > 1 and rates.metering != "none" and not choice.export_sensor:
            raise Conflict(
                "Your tariff's export price changes by the hour, and would be lost with its "
                "periods. Choose an export sensor too."
            )
        fields["export_price"] = max(export_prices) or None
    elif rates.series and not choice.import_sensor:
        raise Conflict("Your tariff has live or dated prices. Choose an import sensor too.")
    if choice.export_sensor and rates.metering != "buy_all_sell_all":
        fields["metering"] = "net_billing"
    return rates.model_copy(update=fields)


def with_prices(
    rates: Rates, choice: Choice, bought: Quoted | None, sold: Quoted | None, now_s: int
) -> Rates:
    """A sensor that only knows the present price speaks for the hours ahead, not for the past."""
    both = [quoted for quoted in (bought, sold) if quoted]
    leading = [quoted for quoted in both if quoted.looks_ahead] or both
    edges_s = {edge for quoted in both for row in quoted.rows for edge in row[:2]}
    is_present_only = rates.series is not None and len(leading) < len(both)
    # A whole price has the tariff's tax in it already, which the bill will add again.
    taxed = 1 if choice.on_top else rates.payable("energy") or 1
    rows: list[PriceRow] = []
    for start_s, end_s in pairwise(sorted(edges_s)):
        if is_present_only and start_s < now_s - now_s % SLOT_S:
            continue
        if any(_price_at(quoted, start_s) is None for quoted in leading):
            continue
        price, export_price = 0.0, None
        if bought:
            untaxed = _figure(bought, start_s) + choice.margin
            price = round(untaxed * (1 + choice.tax_percent / 100) / taxed, 8)
        if sold:
            paid = _figure(sold, start_s) + choice.export_margin
            export_price = round(paid / (rates.payable("export") or 1), 8)
        rows.append(PriceRow(start_s, end_s, price, export_price))
    if not rows:
        raise Unavailable("The two sensors have no hours in common. Check them in Home Assistant.")
    return rates.model_copy(update={"series": merged(rates.series, series_of(rows))})


def extended(
    tariff: Tariff | None,
    feed: PriceFeed,
    quotes: list[Quoted | None],
    today: date,
    now_s: int,
) -> Tariff:
    if tariff is None or not feed.feeds(present := tariff.on(today)):
        raise Conflict(REPLACED)
    bought, sold = quotes
    versions = [
        with_prices(rates, feed, bought, sold, now_s)
        if rates is present or ((rates.effective_from or today) > today and feed.feeds(rates))
        else rates
        for rates in tariff.versions
    ]
    return checked([dict(rates) for rates in versions])


def _price_at(quoted: Quoted, instant_s: int) -> float | None:
    index = bisect_right(quoted.rows, instant_s, key=lambda row: row.start_s) - 1
    row = quoted.rows[index]
    return row.price if row.start_s <= instant_s < row.end_s else None


def _figure(quoted: Quoted, instant_s: int) -> float:
    price = _price_at(quoted, instant_s)
    return quoted.rows[0].price if price is None else price
