"""Keeping readings fresh from Home Assistant's energy statistics, with no uploads."""

from datetime import datetime, timedelta

from pydantic import Field

from homewatt.analysis.hub import solar as hub_solar
from homewatt.analysis.hub.feed import FEED, HISTORY_DAYS, Feed, Sources
from homewatt.analysis.hub.prices import feed as prices
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.domain.home_assistant import (
    KEY,
    Connection,
    HomeAssistant,
    HubLogin,
)
from homewatt.shared.errors import Conflict, Invalid, NotFound, Refusal
from homewatt.shared.messages import Done, Event
from homewatt.shared.records import Delete, Later, Put, until_committed
from homewatt.shared.results import Result
from homewatt.shared.skills import Nothing, listener, skill

ROUTE = "/v1/homes/{home}/home-assistant/energy"
MINUTE_OF_PULL = 15  # Home Assistant compiles an hour's statistics shortly after it ends
BEHIND = timedelta(hours=6)
USUAL_FOR_A_UTILITY = timedelta(days=4)


class FeedRequest(HubLogin):
    sources: Sources | None = Field(None, description="By default, its Energy dashboard's.")
    history_days: int = Field(HISTORY_DAYS, ge=1, le=1100)


class FeedStatus(Result, Feed):
    behind: list[str] = Field(description="The statistics that have not reported for hours.")


class StatisticsCameDue(Event):
    LANE = "hub"


@skill("write", f"PUT {ROUTE}", human_only=True)
def connect_energy_statistics(ctx: Context, request: FeedRequest) -> FeedStatus:
    """Read this home's energy from Home Assistant: its history now, and then every hour."""
    if ctx.home.synthetic:
        raise Conflict("The demo home takes no real data. Connect a home of your own.")
    connection = request.connection()
    start = ctx.now - timedelta(days=request.history_days)
    unread = Feed(
        url=connection.url,
        sources=request.sources or Sources(),
        follows_dashboard=request.sources is None,
        history_from=start,
        read_until=start,
    )
    feed = _pull(ctx, connection, unread)
    ctx.commit(Put(KEY, connection), Put(FEED, feed), _next_pull(ctx))
    return _status(ctx, feed)


@skill("read", f"GET {ROUTE}")
def get_energy_statistics(ctx: Context, _: Nothing) -> FeedStatus:
    """How far readings from Home Assistant reach, and whether the last pull worked."""
    feed = ctx.records.get(Feed, FEED)
    if feed is None:
        raise NotFound("No readings come from Home Assistant. Choose its sensors first.")
    return _status(ctx, feed)


@skill("write", f"DELETE {ROUTE}", human_only=True)
def disconnect_energy_statistics(ctx: Context, _: Nothing) -> Done:
    """Stop reading from Home Assistant and forget its token unless prices need it.

    The readings stay.
    """
    is_shared = ctx.records.get(prices.PriceFeed, prices.KEY) is not None
    ctx.commit(Delete(FEED), Delete(hub_solar.KEY), *([] if is_shared else [Delete(KEY)]))
    return Done()


@listener
def pull_statistics(ctx: Context, _: StatisticsCameDue) -> None:
    def attempt() -> None:
        found, connection = ctx.records.find(Feed, FEED), ctx.records.get(Connection, KEY)
        if found is None or connection is None:
            return
        ctx.commit(_next_pull(ctx))
        feed = found.value
        try:
            feed = _pull(ctx, connection, feed)
        except Refusal as refusal:  # the next pull covers this one's hours too
            feed.problem = refusal.detail
        ctx.commit(Put(FEED, feed, found.version))

    until_committed(attempt)


def _pull(ctx: Context, connection: Connection, feed: Feed) -> Feed:
    """Store what is new, and give the feed as it then stands."""
    from homewatt.analysis.hub import statistics as hub_statistics
    from homewatt.analysis.readings.channels import channels_of
    from homewatt.analysis.readings_store import merge_readings

    hub, feed = HomeAssistant(connection), feed.model_copy(deep=True)
    if feed.follows_dashboard:
        shown = Sources(**hub_statistics.dashboard_sources(hub))
        feed.sources = shown if shown.roles else feed.sources
    if not feed.sources.roles:
        raise Invalid(
            "No energy statistics are named. Set up Home Assistant's Energy dashboard first.",
            code="NO_SOURCES",
        )
    with hub.commands() as ask:
        readings = hub_statistics.Pull(ask, feed, ctx.home.zone).readings()
    if channels_of(readings):
        merge_readings(ctx, readings, "Home Assistant")
    if solar := hub_solar.read_forecast(hub, ctx.now):
        ctx.commit(Put(hub_solar.KEY, solar))
    feed.read_until = max([feed.read_until, *(cursor.until for cursor in feed.cursors.values())])
    feed.pulled_at, feed.problem = ctx.now, None
    return feed


def _next_pull(ctx: Context) -> Later:
    due = ctx.now.replace(minute=MINUTE_OF_PULL, second=0, microsecond=0)
    return Later(due + timedelta(hours=due <= ctx.now), StatisticsCameDue())


def _status(ctx: Context, feed: Feed) -> FeedStatus:
    def said(instant: datetime) -> str:
        local = ctx.home.local(instant)
        return f"{local:%H:%M} on {wording.day(local.date())}"

    sentences, behind, notes = (
        [f"Readings from Home Assistant reach {said(feed.read_until)}."],
        [],
        [],
    )
    for statistic, cursor in feed.cursors.items():
        source, lag = f"{feed.sources.roles[statistic]} ({statistic})", ctx.now - cursor.until
        if cursor.replaced_by:
            notes.append(
                f"The meter for {source} stopped at {said(cursor.moved_until)}, and "
                f"{cursor.replaced_by} is taken to have replaced it."
            )
        elif lag > BEHIND and not feed.problem:
            behind.append(statistic)
            usual = ", as is usual for a utility" * (":" in statistic and lag < USUAL_FOR_A_UTILITY)
            notes.append(f"The readings of {source} reach only {said(cursor.until)}{usual}.")
    if behind:
        roles = list(dict.fromkeys(feed.sources.roles[statistic] for statistic in behind))
        sentences.append(f"Behind: {wording.listing(roles)}.")
    if hub_solar.fresh_forecast(ctx):
        notes.append("Its solar forecast is read too.")
    if feed.problem:
        sentences.append(f"The last pull failed: {feed.problem}")
    shown = dict(feed) | {"notes": notes + feed.notes}
    return FeedStatus(**shown, summary=" ".join(sentences), behind=behind)
