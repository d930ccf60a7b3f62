"""Where on Earth a home is."""

import re
from dataclasses import dataclass
from importlib.resources import files

from homewatt.shared.domain.weather import synthetic as synthetic_weather
from homewatt.shared.home import Home


@dataclass(frozen=True)
class Site:
    latitude: float
    longitude: float
    guessed_from: str | None = None


def site_of(home: Home) -> Site | None:
    """The home's location, or else that of the city which its time zone is named for."""
    if home.location:
        return Site(home.location.latitude, home.location.longitude)
    if home.synthetic:
        return Site(synthetic_weather.LATITUDE, synthetic_weather.LONGITUDE)
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    angles = r"([+-])(\d\d)(\d\d)\d*([+-])(\d\d\d)(\d\d)\d*"
    if not (found := re.search(rf"\t{angles}\t{re.escape(home.timezone)}\s", table)):
        return None
    latitude, longitude = (
        float(f"{found[at]}1") * (int(found[at + 1]) + int(found[at + 2]) / 60) for at in (1, 4)
    )
    return Site(latitude, longitude, home.timezone.rpartition("/")[2].replace("_", " "))
