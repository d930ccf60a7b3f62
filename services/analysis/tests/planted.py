"""Homes whose readings are written as rules, so that the right answers are known."""

import math
import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.tariffs.own_format import tariff_from
from homewatt.analysis.tariffs.store import update_tariff
from homewatt.shared.context import Context
from homewatt.shared.contracts.knowledge import GetWeather, HourlyWeather
from homewatt.shared.skills import skill
from tests.analysis_shortcuts import store_readings

ZONE = ZoneInfo("America/Chicago")
NOW = datetime(2019, 3, 15, 18, tzinfo=UTC)
YEAR = "2018-01-01", "2018-12-31"
FLAT = {"energy": 0.15}
EVENING_PEAK = {
    "energy": [
        {"name": "Peak", "hours": "16:00-21:00", "price": 0.30},
        {"name": "Off-peak", "price": 0.10},
    ]
}


def midnight_s(day, zone=ZONE):
    return int(datetime.combine(date.fromisoformat(day), time(), zone).timestamp())


def series(first, last, kw, minutes=60, zone=ZONE):
    """`kw` is a number, or a function of the local time that gives None for a gap."""
    after = (date.fromisoformat(last) + timedelta(1)).isoformat()
    starts = np.arange(midnight_s(first, zone), midnight_s(after, zone), 60 * minutes)
    power = [kw(datetime.fromtimestamp(s, zone)) if callable(kw) else kw for s in starts.tolist()]
    power = np.array(power, dtype=float)
    known = ~np.isnan(power)
    return Series(starts[known], starts[known] + 60 * minutes, power[known] * minutes / 60)


def spans(days, kwh):
    """One reading between each day and the next of `days`."""
    edges = np.array([midnight_s(day) for day in days])
    return Series(edges[:-1], edges[1:], np.array(kwh, dtype=float))


def seasonal_c(day):
    """A mean temperature from 5 C in January to 29 C in July, with spells of a few days."""
    number = day.timetuple().tm_yday
    return 17 - 12 * math.cos(2 * math.pi * (number - 15) / 365) + 2 * math.sin(number)


def weather_service(temperature_c):
    """Stands in for knowledge, with one temperature all through each local day and no sunshine."""

    @skill("read")
    def weather(ctx: Context, asked: GetWeather) -> HourlyWeather:
        """Planted weather."""
        hours = [asked.start + timedelta(hours=hour) for hour in range(asked.hours)]
        unknown = [None] * asked.hours
        return HourlyWeather(
            start=asked.start,
            temperature_c=[temperature_c(hour.astimezone(ZONE).date()) for hour in hours],
            ghi_w_m2=unknown,
            dni_w_m2=unknown,
            dhi_w_m2=unknown,
            source="Planted",
        )

    return {"knowledge": [weather]}


class Planted:
    def __init__(self, harness, tariff=None, settings=None, **channels):
        self.harness, self.path = harness, harness.home(**(settings or {}))
        if channels:
            store_readings(harness.context("analysis"), Readings(**channels))
        if tariff:
            tariff = tariff_from(tariff) if isinstance(tariff, dict) else tariff
            update_tariff(harness.context("analysis"), lambda _: tariff)

    def get(self, route, first=None, last=None, **query):
        result = self.harness.api.get(f"{self.path}/{route}", {"from": first, "to": last, **query})
        assert not untraced_figures(result), result["summary"]
        return result


def plant(start, tariff=None, stand_ins=None, **channels):
    return Planted(start("analysis", now=NOW, stand_ins=stand_ins), tariff, **channels)


def facts(result):
    return {fact["name"]: fact["value"] for fact in result["facts"]}


def answer(result):
    return result["facts"][0]["value"]


_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATES_AND_TIMES = (
    rf"{_MONTH} \d+(, \d{{4}})?(/\d\d)?|\b(19|20)\d\d\b|[\d:]+ [ap]m|\d+-(minute|day)"
)


def untraced_figures(result):
    """Figures in a summary that none of its facts would round to."""
    text = re.sub(_DATES_AND_TIMES, "", result["summary"])
    values = [abs(f["value"]) for f in result["facts"] if isinstance(f["value"], int | float)]
    untraced = []
    for figure in re.findall(r"(?<![\w.])\d[\d,]*(?:\.\d+)?", text):
        slack = 0.51 * 10 ** -len(figure.partition(".")[2])
        if not any(abs(float(figure.replace(",", "")) - value) <= slack for value in values):
            untraced.append(figure)
    return untraced
