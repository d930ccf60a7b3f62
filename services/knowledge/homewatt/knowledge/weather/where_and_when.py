"""The place and the days that weather is asked for."""

from typing import TYPE_CHECKING

from homewatt.shared.context import Context
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Invalid, NotFound
from homewatt.shared.home import Location

if TYPE_CHECKING:
    from homewatt.knowledge.weather.reports import Reporter

MOST_DAYS = 3 * 366
FIRST_YEAR, LAST_YEAR = 1940, 2200


def checked(period: Period) -> Period:
    if period.days < 1:
        raise Invalid("The first day is after the last. Swap them.")
    if period.days > MOST_DAYS or period.first.year < FIRST_YEAR or period.last.year > LAST_YEAR:
        raise Invalid(f"Weather comes three years at a time, from {FIRST_YEAR} on. Ask for less.")
    return period


def reporter(ctx: Context, place: str | None) -> "Reporter":
    from homewatt.knowledge.weather.open_meteo import open_meteo
    from homewatt.knowledge.weather.reports import Reporter
    from homewatt.knowledge.weather.sources import SET_A_PLACE

    own = ctx.home.location
    town = (place or "").partition(",")[0].casefold()
    if not place or (own and town == own.name.partition(",")[0].casefold() and _agrees(place, own)):
        return Reporter(ctx)
    if ctx.home.synthetic:
        raise Invalid("The demo has only its own synthetic weather. Ask without naming a place.")
    if own is None:
        raise NotFound(
            f"Open-Meteo is not called until this home has a location. {SET_A_PLACE}.",
            code="NO_WEATHER",
        )
    places = ctx.resource(open_meteo).places(place.strip())
    if not places:
        raise NotFound(no_such_place(place.strip()))
    return Reporter(ctx, Location(**places[0].model_dump(exclude={"timezone"})))


def no_such_place(name: str) -> str:
    return f"No place is called {name!r}. Try the nearest town, or a postal code."


def _agrees(place: str, own: Location) -> bool:
    """Portland, Maine is not Portland, Oregon; a state's two letters are taken on its first."""
    region = place.partition(",")[2].strip().casefold()
    own_region = own.name.partition(",")[2].strip().casefold()
    return region in own_region or (len(region) == 2 and own_region.startswith(region[0]))
