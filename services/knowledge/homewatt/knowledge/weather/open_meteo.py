"""The Open-Meteo client: forecasts, history and place search (open-meteo.com/en/docs)."""

import time
from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

import httpx2
import numpy as np

from homewatt.knowledge.settings import WeatherSettings
from homewatt.knowledge.weather.hours import Hours
from homewatt.knowledge.weather.results import Place
from homewatt.shared.context import RunningService
from homewatt.shared.errors import Unavailable
from homewatt.shared.home import Location
from homewatt.shared.settings import load

CREDIT = "Weather data by Open-Meteo.com (CC BY 4.0)"
PLACES_CREDIT = "Places from GeoNames, through Open-Meteo.com (CC BY 4.0)"
PAST_DAYS, FORECAST_DAYS = 10, 16  # the archive lags by five days, and these days bridge that

Reply = TypeVar("Reply")

_TIMEOUT_S = {"api": 3, "geocoding-api": 3, "archive-api": 10}
_RETRY_PAUSE_S, _REST_S = 0.2, 60
_NO_HISTORY = (
    "This key's Open-Meteo plan has forecasts but no past weather. Import a weather file, move to "
    "the Professional plan, or for non-commercial use take the key away."
)
_AT_THE_HOUR = {
    "temperature_2m": "temperature_c",
    "apparent_temperature": "feels_like_c",
    "relative_humidity_2m": "humidity_percent",
    "wind_speed_10m": "wind_m_s",
    "cloud_cover": "cloud_cover_percent",
}
_OVER_THE_HOUR_BEFORE = {
    "shortwave_radiation": "ghi_w_m2",
    "direct_normal_irradiance": "dni_w_m2",
    "diffuse_radiation": "dhi_w_m2",
    "precipitation": "precipitation_mm",
    "weather_code": "wmo_code",
}
_FORECAST_ONLY = {"precipitation_probability": "rain_chance_percent"}


class OpenMeteo:
    def __init__(self, settings: WeatherSettings) -> None:
        self._settings = settings
        self._client = httpx2.Client(headers={"User-Agent": "Homewatt"})
        self._resting: dict[str, tuple[float, str]] = {}

    def recent(self, place: Location) -> Hours:
        days = {"past_days": PAST_DAYS, "forecast_days": FORECAST_DAYS}
        return self._get("api", "forecast", _query(place, *_FORECAST_ONLY) | days, _hours)

    def history(self, place: Location, first: date, last: date) -> Hours:
        days = {"start_date": str(first), "end_date": str(last)}
        return self._get("archive-api", "archive", _query(place) | days, _hours)

    def places(self, name: str) -> list[Place]:
        return self._get("geocoding-api", "search", {"name": name, "count": 8}, _places)

    def close(self) -> None:
        self._client.close()

    def _get(
        self, host: str, path: str, query: dict[str, Any], read: Callable[[Any], Reply]
    ) -> Reply:
        """After an outage or a rate limit it rests, so that each caller need not wait to fail."""
        until, problem = self._resting.get(host, (0, ""))
        if time.monotonic() >= until:
            try:
                return read(self._request(host, path, query).raise_for_status().json())
            except (httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
                problem, rest_s = _explained(error)
                self._resting[host] = time.monotonic() + rest_s, problem
        raise Unavailable(problem, code="WEATHER_UNAVAILABLE")

    def _request(self, host: str, path: str, query: dict[str, Any]) -> httpx2.Response:
        """A dropped connection or a server's error is tried once more; a timeout is not."""
        key = self._settings.open_meteo_key
        base = (
            self._settings.open_meteo_url
            or f"https://{'customer-' * bool(key)}{host}.open-meteo.com"
        )
        query = query | ({"apikey": key.get_secret_value()} if key else {})
        request = self._client.build_request(
            "GET", f"{base.rstrip('/')}/v1/{path}", params=query, timeout=_TIMEOUT_S[host]
        )
        try:
            response = self._client.send(request)
            if not response.is_server_error:
                return response
        except (httpx2.NetworkError, httpx2.RemoteProtocolError):
            pass
        time.sleep(_RETRY_PAUSE_S)
        return self._client.send(request)


def open_meteo(_: RunningService) -> OpenMeteo:
    return OpenMeteo(load(WeatherSettings))


def _explained(error: Exception) -> tuple[str, float]:
    """The message, and the seconds to rest. Never the error's own text, which holds the key."""
    offline = "Try again later, or import a weather file."
    if isinstance(error, httpx2.TimeoutException):
        return f"Open-Meteo did not answer in time. {offline}", _REST_S
    if isinstance(error, httpx2.TransportError):
        return f"Open-Meteo could not be reached. {offline}", _REST_S
    if not isinstance(error, httpx2.HTTPStatusError):
        return f"Open-Meteo's reply could not be read. {offline}", _REST_S
    response = error.response
    if response.status_code == 429:
        asked_s = response.headers.get("Retry-After", "")
        rest_s = min(int(asked_s), 3600) if asked_s.isdecimal() else _REST_S
        return f"Open-Meteo's limit on requests was reached. {offline}", rest_s
    if not response.is_client_error:
        return f"Open-Meteo answered {response.status_code}. {offline}", _REST_S
    try:
        reason = str(response.json()["reason"])[:200]
    except (ValueError, LookupError, TypeError):
        reason = str(response.status_code)
    if response.status_code == 403 and "Professional" in reason:
        return _NO_HISTORY, _REST_S
    if "API key" in reason:
        return f"Open-Meteo refused the key ({reason}). Correct it in Homewatt's settings.", _REST_S
    return f"Open-Meteo refused the request ({reason}). Check the location and the dates.", 0


def _query(place: Location, *further: str) -> dict[str, Any]:
    return {
        "latitude": round(place.latitude, 2),  # about a kilometer, which does not name a house
        "longitude": round(place.longitude, 2),
        "hourly": ",".join([*_AT_THE_HOUR, *_OVER_THE_HOUR_BEFORE, *further]),
        "timeformat": "unixtime",
        "timezone": "GMT",
        "wind_speed_unit": "ms",
    }


def _hours(reply: Any) -> Hours:
    """Homewatt names an hour by its start, and gives its mean."""
    hourly = reply["hourly"]
    times = np.array(hourly["time"], np.int64)
    if len(times) < 2 or np.any(np.diff(times) != 3600):
        raise ValueError("not a run of hours")
    values = {}
    for theirs, ours in (_AT_THE_HOUR | _OVER_THE_HOUR_BEFORE | _FORECAST_ONLY).items():
        if theirs in hourly:
            series = np.array(hourly[theirs], np.float64).reshape(times.shape)
            values[ours] = (series[:-1] + series[1:]) / 2 if theirs in _AT_THE_HOUR else series[1:]
    return Hours(int(times[0]) // 3600, len(times) - 1, values)


def _places(reply: Any) -> list[Place]:
    def full_name(found: dict[str, Any]) -> str:
        parts = (found.get(part) for part in ("name", "admin1", "country"))
        return ", ".join(dict.fromkeys(filter(None, parts)))[:200]

    # With no match, the reply has no `results` at all.
    return [Place(**found | {"name": full_name(found)}) for found in reply.get("results", [])]
