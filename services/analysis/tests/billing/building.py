"""Small readings and tariffs whose bills can be worked by hand."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.tariffs.own_format import tariff_from
from tests.analysis_shortcuts import bill_readings

CHICAGO = ZoneInfo("America/Chicago")
PEAK = {"name": "Peak", "days": "weekdays", "hours": "14:00-20:00", "price": 0.30}
TIME_OF_USE = [PEAK, {"name": "Off-peak", "price": 0.10}]


def instant(text, zone=CHICAGO):
    return int(datetime.fromisoformat(text).replace(tzinfo=zone).timestamp())


def steady(start, end, kw=1.0, minutes=60, zone=CHICAGO):
    start_s = np.arange(instant(start, zone), instant(end, zone), 60 * minutes)
    return Series(start_s, start_s + 60 * minutes, np.full(len(start_s), kw * minutes / 60))


def spread(start, end, kwh):
    series = steady(start, end)
    return Series(series.start_s, series.end_s, series.kwh * kwh / len(series.kwh))


def only_at(like, kwh_by_time):
    """Zero in each of another series' intervals, but for these."""
    kwh = np.zeros(len(like.kwh))
    for time, value in kwh_by_time.items():
        kwh[like.start_s == instant(time)] = value
    return Series(like.start_s, like.end_s, kwh)


def by_hour(start, end, kwh_at, zone=CHICAGO):
    """Hourly readings, each a function of its local start."""
    like = steady(start, end, zone=zone)
    times = (datetime.fromtimestamp(second, zone) for second in like.start_s.tolist())
    return Series(like.start_s, like.end_s, np.array([float(kwh_at(time)) for time in times]))


def bills(tariff, imported=None, billing_day=1, zone=CHICAGO, **channels):
    return bill_readings(Readings(imported, **channels), tariff_from(tariff), zone, billing_day)


def amounts(bill):
    return [line.amount for line in bill.lines]
