"""A CDR plan's demand charges. Retailers often give their hours, days and months only in prose."""

import re
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from homewatt.analysis.catalogues import week
from homewatt.analysis.catalogues.cdr_records import DemandCharge, TariffPeriod
from homewatt.analysis.readings.series import Mask
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.analysis.tariffs.windows import YEAR_DAYS, minute_spans, season_spans, season_text
from homewatt.shared.errors import Invalid

_TIME = r"\d{1,2}(?::\d\d)? ?[ap]m|\d{1,2}:\d\d"
_HOURS = re.compile(rf"\b({_TIME}) ?(?:-|to|and) ?({_TIME})", re.I)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_MONTHS = re.compile(rf"\b{_MONTH}(?: \d{{4}})? ?(?:-|to) ?(?:\d\d?(?:st|th)? )?{_MONTH}\b", re.I)
_WEEKDAYS = re.compile(r"mon(day)? ?(-|to) ?fri|week ?days|(business|working|work) ?days", re.I)
# Daily charges run to about $0.50 a kW and monthly ones start near $5, whichever the plan says.
_HIGHEST_DAILY_PRICE = 1.5


class _Charge(NamedTuple):
    price: float
    days_of_year: Mask
    times: Mask
    described_days: Mask


def demand_charges(periods: list[TariffPeriod], caveats: list[str]) -> list[dict[str, Any]]:
    charges: list[_Charge] = []
    for period in periods:
        for given in period.demand_charges:
            if given.amount:
                charges.append(_read(given, period, caveats))
    if not charges and any(period.demand_charges for period in periods):
        caveats.append("It lists a demand charge with no price, so none is billed.")
    for charge in charges:  # a season that is described, but under which no charge is filed
        covered = np.logical_or.reduce([each.days_of_year for each in charges])
        charge.days_of_year[charge.described_days & ~covered] = True
    charges = _merged(charges)
    for one, other in combinations(charges, 2):
        if (one.days_of_year & other.days_of_year).any() and (one.times & other.times).any():
            raise _unclear("two demand charges for the same time")
    if charges:
        caveats.append("Demand is taken to be each month's highest half hour within its window.")
    return [
        {
            "name": "Demand",
            "price": charge.price,
            "per": "day" if charge.price < _HIGHEST_DAILY_PRICE else "month",
            "when": week.windows(charge.times, _season(charge.days_of_year)),
        }
        for charge in charges
    ]


def _read(given: DemandCharge, period: TariffPeriod, caveats: list[str]) -> _Charge:
    text = given.description
    if given.min_demand or given.max_demand or given.measure_unit not in ("KW", "KWH"):
        raise _unclear("a demand charge in steps, or not in kW")
    if given.charge_period == "TARIFF_PERIOD" or "12 months" in text:
        raise _unclear("a demand charge that looks back over more than a month")
    times = given.mask
    if given.start_time == given.end_time:
        times &= _hours_in(text)
        caveats.append(f"A demand charge's times were read from its description: {text[:300]}")
    if not given.days and _WEEKDAYS.search(text):
        times[5:] = False
    is_daily = given.amount < _HIGHEST_DAILY_PRICE
    if is_daily != (given.charge_period == "DAY"):
        per = "day" if is_daily else "month"
        caveats.append(f"From its size, its demand price is taken to be for each {per}.")
    days = named = _days_of_year(period.season)
    if described := ", ".join("-".join(pair) for pair in _MONTHS.findall(text)):
        # The words narrow a period, or correct a charge that was filed under the wrong one.
        named = _days_of_year(described)
        days = named & days if (named & days).any() else named
    return _Charge(given.amount, days, times, named)


def _hours_in(text: str) -> Mask:
    try:
        [(start, end)] = {
            span for a, b in _HOURS.findall(text) for span in minute_spans(f"{a}-{b}")
        }
    except ValueError:
        raise _unclear("a demand charge whose hours are not given") from None
    return week.minutes(range(7), start, end)


def _merged(charges: list[_Charge]) -> list[_Charge]:
    """One charge that is listed under several seasons, as one."""
    found: dict[tuple[float, bytes], _Charge] = {}
    for charge in charges:
        same = found.setdefault((charge.price, charge.times.tobytes()), charge)
        same.days_of_year[charge.days_of_year] = True
    return list(found.values())


def _days_of_year(season: str) -> Mask:
    days = np.zeros(YEAR_DAYS, bool)
    for start, end in season_spans(season):
        days[start:end] = True
    return days


def _season(days: Mask) -> str:
    if days.all():
        return ""
    starts = np.flatnonzero(days & ~np.roll(days, 1)).tolist()
    ends = np.flatnonzero(~days & np.roll(days, 1)).tolist()
    if ends[0] < starts[0]:
        ends = [*ends[1:], ends[0] or YEAR_DAYS]
    return ", ".join(season_text(start, end) for start, end in zip(starts, ends, strict=True))


def _unclear(what: str) -> Invalid:
    return bad_tariff(f"The plan has {what}, which cannot be billed. Enter the prices from a bill.")
