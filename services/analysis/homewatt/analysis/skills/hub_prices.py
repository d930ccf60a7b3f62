"""Following Home Assistant's price sensors, which keep the tariff's price series up to date."""

from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field

from homewatt.analysis.hub.feed import FEED, Feed
from homewatt.analysis.hub.prices import feed as feeding
from homewatt.analysis.hub.prices.feed import KEY, Choice, PriceFeed, Seen
from homewatt.analysis.hub.prices.sensors import PriceSensors, Quoted
from homewatt.analysis.hub.prices.units import check_margin
from homewatt.analysis.skills.prices import get_prices
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.tariffs.own_format import checked
from homewatt.analysis.tariffs.store import find_tariff, update_tariff
from homewatt.shared.clock import next_multiple
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetPrices
from homewatt.shared.domain import home_assistant, wording
from homewatt.shared.domain.home_assistant import Connection, HomeAssistant, HubLogin
from homewatt.shared.errors import Conflict, Invalid, Refusal
from homewatt.shared.messages import Event
from homewatt.shared.records import Delete, Later, Put, until_committed
from homewatt.shared.results import Fact, Result
from homewatt.shared.skills import Input, Nothing, listener, skill

ROUTE = "/v1/homes/{home}/home-assistant/prices"
EVERY = timedelta(minutes=15)
TIME_TO_UPDATE = timedelta(seconds=40)  # a sensor shows its new price soon after the quarter hour


class NewChoice(Input, Choice):
    pass


class PriceSensor(BaseModel):
    entity_id: str
    name: str
    unit: str
    looks_ahead: bool = Field(description="It gives the prices to come, and not only the present.")


class PriceSensorList(Result):
    sensors: list[PriceSensor]


class LivePrices(Result):
    is_connected: bool
    is_shared: bool = Field(description="Readings use the same connection.")
    choice: Choice | None = Field(None, description="Null if no sensors are followed.")
    problem: str | None = None


class SensorPricesCameDue(Event):
    LANE = "hub"


@skill("write", f"PUT {ROUTE}/hub", human_only=True)
def connect_price_sensors(ctx: Context, login: HubLogin) -> PriceSensorList:
    """Connect Home Assistant for its prices. A home that reads its energy there is connected."""
    if ctx.home.synthetic:
        raise Conflict("The demo home takes no real data. Connect a home of your own.")
    connection = login.connection()
    if (readings := ctx.records.get(Feed, FEED)) and readings.url != connection.url:
        raise Conflict(f"Readings come from {readings.url}. Use that address for prices too.")
    HomeAssistant(connection).temperature_unit()  # which proves the address and the token
    ctx.commit(Put(home_assistant.KEY, connection))
    return list_price_sensors(ctx, Nothing())


@skill("read", f"GET {ROUTE}/sensors", human_only=True)
def list_price_sensors(ctx: Context, _: Nothing) -> PriceSensorList:
    """Home Assistant's entities that give a price of energy."""
    found = [
        PriceSensor(entity_id=e.entity_id, name=e.name, unit=e.unit, looks_ahead=looks_ahead)
        for e, looks_ahead in _sensors(ctx).candidates()
    ]
    none = "Home Assistant has no price sensor. Add your supplier's integration there first."
    some = f"Home Assistant has {wording.count(len(found), 'price sensor')}."
    return PriceSensorList(summary=some if found else none, sensors=found)


@skill("write", f"PUT {ROUTE}", human_only=True)
def follow_price_sensors(ctx: Context, choice: NewChoice) -> LivePrices:
    """From today, take prices from these sensors. Earlier days keep the tariff that they had."""
    present, earlier = find_tariff(ctx), ctx.records.get(PriceFeed, KEY)
    if not choice.import_sensor and not (choice.export_sensor and present):
        raise Invalid("Choose a sensor for the price that you pay.")
    for margin in (choice.margin, choice.export_margin):
        check_margin(margin, ctx.home.currency)
    bought, sold = quotes = _quotes(ctx, choice, is_first=True)
    feed = PriceFeed(
        **dict(choice),
        tariff_name=f"Live prices ({next(filter(None, quotes)).name})",
        chosen_on=ctx.today,
        seen=[quoted and Seen.of(quoted) for quoted in quotes],
        notes=_notes(choice, bought, sold, bool(present and present.on(ctx.today).is_netted)),
        pulled_at=ctx.now,
    )

    def switched(old: Tariff | None) -> Tariff:
        *kept, rates = feeding.switched(old, feed, earlier, ctx.today).versions
        rates = feeding.with_prices(rates, choice, bought, sold, int(ctx.now.timestamp()))
        return checked([dict(each) for each in (*kept, rates)])

    update_tariff(ctx, switched, [Put(KEY, feed), _next_pull(ctx)], step=f"Set {feed.tariff_name}")
    return get_live_prices(ctx, Nothing())


@skill("read", f"GET {ROUTE}")
def get_live_prices(ctx: Context, _: Nothing) -> LivePrices:
    """Which sensors give this home's prices, what a kWh costs now, and how far prices reach."""
    status = LivePrices(
        is_connected=ctx.records.get(Connection, home_assistant.KEY) is not None,
        is_shared=ctx.records.get(Feed, FEED) is not None,
    )
    feed, tariff = ctx.records.get(PriceFeed, KEY), find_tariff(ctx)
    if feed is None:
        return status.model_copy(update={"summary": "No prices come from Home Assistant."})
    status.choice, status.notes = Choice(**dict(feed)), feed.notes
    if tariff and feed.feeds(rates := tariff.on(ctx.today)) and rates.series:
        now = get_prices(ctx, GetPrices(start=ctx.now, steps=1, step_minutes=1))
        bought, sold, currency = now.import_price[0], now.export_price[0], ctx.home.currency
        reach = ctx.home.local(datetime.fromtimestamp(rates.series.end_s[-1], UTC))
        earns = f", and one that you sell earns {wording.money(sold, currency, 3)}"
        status.summary = (
            f"A kWh now costs {'about ' * now.estimated[0]}{wording.money(bought, currency, 3)}"
            f"{earns if feed.export_sensor else ''}. Prices reach {reach:%H:%M} on "
            f"{wording.day(reach.date())}."
        )
        status.facts = [Fact(name="Price now", value=bought, unit=f"{currency}/kWh")]
        status.problem = feed.problem
    else:
        status.problem = feeding.REPLACED
    if status.problem:
        status.summary = f"{status.summary} No new prices are coming in. {status.problem}".strip()
    return status


@skill("write", f"DELETE {ROUTE}", human_only=True)
def stop_live_prices(ctx: Context, _: Nothing) -> LivePrices:
    """Stop following the sensors. The prices so far stay, and later ones are estimated."""
    is_shared = ctx.records.get(Feed, FEED) is not None
    ctx.commit(Delete(KEY), *([] if is_shared else [Delete(home_assistant.KEY)]))
    return get_live_prices(ctx, Nothing())


@listener
def pull_prices(ctx: Context, _: SensorPricesCameDue) -> None:
    def attempt() -> None:
        found = ctx.records.find(PriceFeed, KEY)
        if found is None or found.value.is_halted:
            return
        ctx.commit(_next_pull(ctx))
        feed = found.value
        try:
            _pull(ctx, feed, found.version)
        except Refusal as refusal:
            feed.problem, feed.is_halted = refusal.detail, refusal.code == "UNIT_CHANGED"
            ctx.commit(Put(KEY, feed, found.version))

    until_committed(attempt)


def _pull(ctx: Context, feed: PriceFeed, version: int) -> None:
    quotes, now_s = _quotes(ctx, feed, is_first=False), int(ctx.now.timestamp())
    if name := feeding.rescaled(feed, quotes):
        raise Invalid(f"{name} has changed its unit. Choose it again.", code="UNIT_CHANGED")
    seen = [quoted and Seen.of(quoted) for quoted in quotes]
    pulled = feed.model_copy(update={"pulled_at": ctx.now, "problem": None, "seen": seen})
    update_tariff(
        ctx,
        lambda old: feeding.extended(old, feed, quotes, ctx.today, now_s),
        [Put(KEY, pulled, version)],
    )


def _sensors(ctx: Context) -> PriceSensors:
    if (connection := ctx.records.get(Connection, home_assistant.KEY)) is None:
        raise Conflict("Home Assistant is not connected for prices. Connect it first.")
    return PriceSensors(HomeAssistant(connection), ctx.home, ctx.now)


def _quotes(ctx: Context, choice: Choice, *, is_first: bool) -> list[Quoted | None]:
    """Once a label is trusted, a day of next to free power is no cause for doubt."""
    sensors, quotes = _sensors(ctx), list[Quoted | None]()
    for flow, (entity_id, unit) in zip(("import", "export"), choice.sensors, strict=True):
        try:
            quotes.append(
                sensors.read(entity_id, unit, may_be_low=not is_first) if entity_id else None
            )
        except Invalid as refusal:
            refusal.fields = {"needs": [f"{flow}_unit"]} if refusal.fields else {}
            raise
    return quotes


def _notes(
    choice: Choice, bought: Quoted | None, sold: Quoted | None, was_netted: bool
) -> list[str]:
    notes = []
    if (
        bought
        and bought.is_wholesale
        and not (choice.margin or choice.tax_percent or choice.on_top)
    ):
        notes.append("This is the market's bare price. For true bills, give your margin and tax.")
    for quoted in (bought, sold):
        if quoted and not quoted.looks_ahead:
            notes.append(f"{quoted.name} gives only the present price, so later ones are assumed.")
    if sold and was_netted:
        notes.append("Exports now earn the sensor's price, and are no longer netted.")
    return notes


def _next_pull(ctx: Context) -> Later:
    due = next_multiple(ctx.now - TIME_TO_UPDATE, EVERY) + TIME_TO_UPDATE
    return Later(due, SensorPricesCameDue())
