"""Open-Meteo's hours, kept in the home's blobs: the days around now, and history by the year."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from homewatt.knowledge.weather.hours import Hours, hour_of, instant_of, packed, unpacked
from homewatt.knowledge.weather.open_meteo import CREDIT, FORECAST_DAYS, PAST_DAYS, open_meteo
from homewatt.shared.context import Context
from homewatt.shared.errors import Unavailable
from homewatt.shared.home import Location

_FRESH_S = 600
_USABLE_S = 6 * 3600  # in an outage, an older forecast than this is not passed off as today's
_HISTORY_FRESH_S = 24 * 3600
_ARCHIVE_LAG = timedelta(days=6)
_FIRST_YEAR = 1940


@dataclass(frozen=True)
class _Kept:
    hours: Hours
    age_s: float


def fill_from_open_meteo(ctx: Context, wanted: Hours, place: Location) -> None:
    """Raises Unavailable after filling in what it could."""
    now = ctx.runtime.now()  # the real weather goes by the host's clock, even in a sandbox
    lacking, midnight = wanted.lacking(), hour_of(now - timedelta(minutes=30)) // 24 * 24
    recent = range(midnight - 24 * PAST_DAYS, midnight + 24 * FORECAST_DAYS)
    older = [hour for hour in lacking if hour < recent.start]
    failure: Unavailable | None = None
    for year in sorted({instant_of(24 * day).year for day in {hour // 24 for hour in older}}):
        try:
            if year >= _FIRST_YEAR:
                _fill_year(ctx, wanted, place, year, older[-1])
        except Unavailable as error:
            failure = error
    if any(hour in recent for hour in lacking):
        _fill_recent(ctx, wanted, place)
    if failure:
        raise failure


def _fill_recent(ctx: Context, wanted: Hours, place: Location) -> None:
    kept = _kept(ctx, place, "recent")
    if kept and 0 <= kept.age_s < _FRESH_S:
        wanted.fill_from(kept.hours, CREDIT)
        return
    try:
        fresh = _fetch(ctx, place, "recent", lambda: ctx.resource(open_meteo).recent(place))
    except Unavailable:
        if kept and kept.age_s < _USABLE_S and wanted.fill_from(kept.hours, CREDIT):
            minutes = round(kept.age_s / 60)
            wanted.notes.append(f"Open-Meteo is not answering, so this is {minutes} minutes old.")
            return
        if kept:  # what had already happened when it was fetched still holds
            fetched = hour_of(ctx.runtime.now() - timedelta(seconds=kept.age_s))
            wanted.fill_from(kept.hours.part(0, fetched), CREDIT)
        raise
    wanted.fill_from(fresh, CREDIT)


def _fill_year(ctx: Context, wanted: Hours, place: Location, year: int, last_hour: int) -> None:
    last_day = min(date(year + 1, 1, 1), ctx.runtime.now().date() - _ARCHIVE_LAG)
    if kept := _kept(ctx, place, str(year)):
        wanted.fill_from(kept.hours, CREDIT)
        known = np.flatnonzero(~np.isnan(kept.hours["temperature_c"]))
        reaches = kept.hours.first + int(known.max(initial=-1))
        is_enough = reaches >= last_hour or instant_of(reaches + 1).year > year
        if is_enough or 0 <= kept.age_s < _HISTORY_FRESH_S:
            return
    client, first_day = ctx.resource(open_meteo), date(year, 1, 1)
    fresh = _fetch(ctx, place, str(year), lambda: client.history(place, first_day, last_day))
    wanted.fill_from(fresh, CREDIT)


def _key(ctx: Context, place: Location, span: str) -> str:
    """All other places share one slot, so that asking about many does not fill the disk."""
    return f"weather/{'home' if place == ctx.home.location else 'elsewhere'}-{span}.npz"


def _kept(ctx: Context, place: Location, span: str) -> _Kept | None:
    content = ctx.blobs.get(_key(ctx, place, span))
    if content is None:
        return None
    values = unpacked(content)
    latitude, longitude, fetched_s, first, count = values.pop("about").tolist()
    if (latitude, longitude) != (place.latitude, place.longitude):
        return None
    return _Kept(Hours(int(first), int(count), values), ctx.runtime.now().timestamp() - fetched_s)


def _fetch(ctx: Context, place: Location, span: str, request: Callable[[], Hours]) -> Hours:
    hours, now_s = request(), ctx.runtime.now().timestamp()
    about = np.array([place.latitude, place.longitude, now_s, hours.first, hours.count])
    ctx.blobs.put(_key(ctx, place, span), packed(about=about, **hours.values))
    return hours
