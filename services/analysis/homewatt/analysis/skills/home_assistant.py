"""Keeping readings fresh from Home Assistant's energy statistics, with no uploads."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Invalid, NotFound, Refusal
from homewatt.shared.home_assistant import KEY, AccessToken, Address, Connection, HomeAssistant
from homewatt.shared.messages import Done, Event
from homewatt.shared.records import Delete, Later, Put, until_committed
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, listener, skill
from homewatt.shared.stored import Stored

FEED = "home-assistant-feed"
ROUTE = "/v1/homes/{home}/home-assistant/energy"
MINUTE_OF_PULL = 15  # Home Assistant compiles an hour's statistics shortly after it ends
OVERLAP = timedelta(hours=48)  # it corrects recent hours, and cloud sensors report late

StatisticId = Annotated[str, Field(max_length=255, pattern=r"^[a-z0-9_]+[.:][a-z0-9_]+$")]
StatisticIds = Annotated[list[StatisticId], Field(max_length=10)]


class Sources(Input):
    """Statistic ids. Several for one flow, such as a day and a night meter, are added up."""

    imported: StatisticIds = Field([], alias="import")
    exported: StatisticIds = Field([], alias="export")
    solar: StatisticIds = []
    consumption: StatisticIds = []
    circuits: dict[Annotated[str, Field(min_length=1, max_length=80)], StatisticId] = Field(
        {}, max_length=100
    )
    has_battery: bool = False


class FeedRequest(Input):
    url: Address
    token: AccessToken
    sources: Sources | None = Field(None, description="By default, its Energy dashboard's.")
    history_days: int = Field(365, ge=1, le=1100)


class Feed(Stored):
    url: str
    sources: Sources
    read_until: AwareDatetime = Field(description="The end of the newest hour that was read.")
    pulled_at: AwareDatetime | None = None
    problem: str | None = None


class FeedStatus(Result, Feed):
    pass


class StatisticsCameDue(Event):
    LANE = "hub"


class _Pulled(BaseModel):
    read_until: datetime
    notes: list[str]


@skill("write", f"PUT {ROUTE}", human_only=True)
def connect_energy_statistics(ctx: Context, request: FeedRequest) -> FeedStatus:
    """Read this home's energy from Home Assistant: its history now, and then every hour."""
    from homewatt.analysis import hub_statistics

    if ctx.home.synthetic:
        raise Conflict("The demo home takes no real data. Connect a home of your own.")
    connection = Connection(url=request.url, token=request.token)
    if request.sources:
        sources = request.sources
    else:
        sources = Sources(**hub_statistics.dashboard_sources(HomeAssistant(connection)))
    if not sources.model_dump(exclude_defaults=True, exclude={"has_battery"}):
        raise Invalid(
            "No energy statistics are named. Set up Home Assistant's Energy dashboard, or name "
            "them in `sources`.",
            code="NO_SOURCES",
        )
    start = ctx.now - timedelta(days=request.history_days)
    pulled = _pull(ctx, connection, sources, start)
    feed = Feed(url=request.url, sources=sources, read_until=pulled.read_until, pulled_at=ctx.now)
    ctx.commit(Put(KEY, connection), Put(FEED, feed), _next_pull(ctx))
    return _status(ctx, feed, pulled.notes)


@skill("read", f"GET {ROUTE}")
def get_energy_statistics(ctx: Context, _: Nothing) -> FeedStatus:
    """How far readings from Home Assistant reach, and whether the last pull worked."""
    feed = ctx.records.get(Feed, FEED)
    if feed is None:
        raise NotFound("No readings come from Home Assistant. See `homewatt home-assistant`.")
    return _status(ctx, feed, [])


@skill("write", f"DELETE {ROUTE}", human_only=True)
def disconnect_energy_statistics(ctx: Context, _: Nothing) -> Done:
    """Stop reading from Home Assistant and forget its token. The readings stay."""
    ctx.commit(Delete(KEY), Delete(FEED))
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
            pulled = _pull(ctx, connection, feed.sources, feed.read_until - OVERLAP)
            feed.read_until = max(feed.read_until, pulled.read_until)
            feed.pulled_at, feed.problem = ctx.now, None
        except Refusal as refusal:  # the next pull covers this one's hours too
            feed.problem = refusal.detail
        ctx.commit(Put(FEED, feed, found.version))

    until_committed(attempt)


def _pull(ctx: Context, connection: Connection, sources: Sources, start: datetime) -> _Pulled:
    from homewatt.analysis import hub_statistics
    from homewatt.analysis.readings_store import merge_readings

    flows = sources.model_dump(by_alias=False, exclude={"circuits", "has_battery"})
    readings, end_s, notes = hub_statistics.read_statistics(
        HomeAssistant(connection), flows, sources.circuits, sources.has_battery, start
    )
    if end_s is None:
        return _Pulled(read_until=start, notes=notes)
    merge_readings(ctx, readings, "Home Assistant")
    return _Pulled(read_until=datetime.fromtimestamp(end_s, UTC), notes=notes)


def _next_pull(ctx: Context) -> Later:
    due = ctx.now.replace(minute=MINUTE_OF_PULL, second=0, microsecond=0)
    return Later(due + timedelta(hours=due <= ctx.now), StatisticsCameDue())


def _status(ctx: Context, feed: Feed, notes: list[str]) -> FeedStatus:
    until = ctx.home.local(feed.read_until)
    summary = f"Readings from Home Assistant reach {until:%H:%M} on {wording.day(until.date())}."
    summary += f" The last pull failed: {feed.problem}" if feed.problem else ""
    return FeedStatus(**dict(feed), summary=summary, notes=notes)
