"""Dates and clock times as written. Each different text is parsed once."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial

import numpy as np

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.labels import words
from homewatt.analysis.meter_files.options import ambiguous, quoted
from homewatt.analysis.readings.series import Floats
from homewatt.shared.domain.cells import Cells, distinct, matches, rewritten, two_groups, unique
from homewatt.shared.domain.file_refusals import unreadable

DAY_S = 86_400
_MONTH = r"(?:jan|j[äa]n|f[eé][bv]|m[aä]|mr[zt]|mei|a[pvb]r|ju|a[uog]|se[pt]|o[cktu]|nov|d[eéi]|ene"
_MONTH += r"|gen|giu|lug|sty|lut|kwi|cze|lip|sie|wrz|pa[zź]|lis|gru)[^\s\d.,/:;()+-]{0,8}\.?"
_YEAR = r"(?:\d{4}|\d\d)"
_DATES = (
    r"\d{4}-\d\d?-\d\d?|\d{4}/\d\d?/\d\d?|\d{4}\. ?\d\d?\. ?\d\d?\.?|\d{4}年\d\d?月\d\d?日",
    rf"\d\d?-\d\d?-{_YEAR}|\d\d?/\d\d?/{_YEAR}|\d\d?\. ?\d\d?\. ?{_YEAR}",
    rf"\d\d?(?:st|nd|rd|th|\.)?[-/ ]?(?:de )?{_MONTH}[-/, ]*(?:de )?{_YEAR}",
    rf"{_MONTH}[-/ ]\d\d?(?:st|nd|rd|th)?[-/, ]+{_YEAR}|\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?",
    rf"{_MONTH}[-/ ]{_YEAR}$|(?:19|20)\d\d[-/]\d\d$|\d\d?/(?:19|20)\d\d$",
)
_DATE = rf"(?:[^\s\d.,/:;()+-]{{2,10}}\.?,? )??(?P<date>{'|'.join(_DATES)})"
DATED = rf"^{_DATE}(?:$|[\sT,_:-])"
# Dates only under a header that says so: 20240131, 202401311500, epoch and spreadsheet days.
NUMERIC_DATE = (
    r"^((19|20)\d{6}(T?\d{4}(\d\d)?Z?| .*)?|\d{9,10}(\.\d+)?|\d{13}|[345]\d{4}([.,]\d+)?)$"
)
CLOCK = r"^(\d\d?[:h]\d\d|\d\d?(\.\d\d|:\d)? {0,3}[ap]\.? ?m\b)"
_DATED = re.compile(DATED, re.IGNORECASE)
_COMPACT = r"^(?P<date>(?:19|20)\d{6})T? ?(?P<clock>.*)$"
_RANGE = r"\s+(?:to|bis|tot|à|[-–—])\s++"
_CLOCK = re.compile(
    r"(?P<h>\d\d?)(?:[:.h]?(?P<m>\d\d)(?:[:.]?(?P<s>\d\d))?)? ?(?:(?P<half>[ap])\.? ?m\.?|uhr|h)?"
    r" ?\(?(?P<zone>[a-z]{1,4})? ?(?:(?P<sign>[-+−])(?P<oh>\d\d?):?(?P<om>\d\d)?)?\)?"
    r"(?: ?\[.*\]| \(\D*\)| [a-z]{3,4})?"
)
_PART_OF_A_SECOND = re.compile(r"(?<=:\d\d:\d\d)[.,]\d+")
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH_DAYS = 25_569
_ORDERS = {"dmy": (2, 1, 0), "mdy": (2, 0, 1), "ymd": (0, 1, 2)}


@dataclass
class Stamps:
    """Seconds from 1970 as the wall clock shows them, and their UTC offsets. NaN is unknown."""

    wall_s: Floats
    offset_s: Floats
    date_order: str | None = None


def is_date(cell: str) -> bool:
    return bool(_DATED.match(cell[:100]))


def is_clock(cell: str) -> bool:
    return bool(re.match(CLOCK, cell, re.IGNORECASE))


def date_within(text: str) -> str | None:
    found = re.search(rf"(?i)\b{_DATE}(?!\d)", text[:200])
    return found["date"] if found else None


def split_range(cells: Cells) -> tuple[Cells, Cells] | None:
    """`A to B` and `00:00-00:15` as their two sides, if that is what the column holds."""
    spaced = rf"^(\D*\d.{{0,60}}?){_RANGE}(\D*\d.*)$"
    tight = r"^((?:\S+ )?\d\d?[:.]\d\d)[-–](\d\d?[:.]\d\d)$"
    sample = cells[:200]
    for pattern in (spaced, tight):
        if matches(sample, pattern).mean() > 0.5:
            first, second = two_groups(cells, pattern)
            is_offset = pattern == tight and len(unique(second)) <= 2 < len(cells)
            has_clock = matches(first[:200], r"\d:\d\d").any()
            is_date_then_time = not has_clock and matches(second[:200], CLOCK).any()
            if not (is_offset or is_date_then_time):
                return first, second
    return None


def parse_stamps(cells: Cells, date_order: str | None) -> Stamps:
    """A date with or without a time; NaN where a cell is neither."""
    sample = cells[cells != ""][:200]
    pattern = rf"(?is)^{_DATE}(?:$|(?:[\sT,_:-]|at|um)+(?P<clock>.*)$)"
    if len(sample) and matches(sample, NUMERIC_DATE).mean() > 0.5:
        if not matches(sample, r"^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d").all():
            return _counted_stamps(cells)
        pattern = _COMPACT
    dates, clocks = two_groups(cells, pattern)
    clock = parse_clocks(clocks)
    time_s = np.where(clocks == "", 0, clock.wall_s)
    texts, which = distinct(dates)
    days, order = _days(texts, date_order, several_a_day=len(cells) >= 4 * len(texts))
    return Stamps(days[which] * DAY_S + time_s, clock.offset_s, order)


def _counted_stamps(cells: Cells) -> Stamps:
    usable = np.where(matches(cells, r"^\d+([.,]\d+)?$"), cells, "nan")
    values = np.array([float(text.replace(",", ".")) for text in usable])
    in_days = values < 100_000
    days_s = np.round((values - _SPREADSHEET_EPOCH_DAYS) * 1440) * 60
    epoch_s = np.floor(np.where(values > 1e11, values / 1000, values))
    return Stamps(np.where(in_days, days_s, epoch_s), np.where(in_days, np.nan, 0))


def parse_clocks(cells: Cells) -> Stamps:
    """Seconds from midnight."""
    texts, which = distinct(rewritten(cells, partial(_PART_OF_A_SECOND.sub, "")))
    parsed = np.array([parse_clock(text) for text in texts], dtype=np.float64).reshape(-1, 2)
    return Stamps(parsed[which, 0], parsed[which, 1])


def parse_clock(text: str) -> tuple[float, float]:
    text = re.sub(r"^(\d\d?):(\d)(?= ?[ap])", r"\1:0\2", " ".join(text.lower().split()))
    found = _CLOCK.fullmatch(text)
    if not found or (found["zone"] and found["zone"] not in vocabulary.ZONE_HOURS):
        return np.nan, np.nan
    hour, minute, second = (int(found[part] or 0) for part in "hms")
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "p")
    seconds = 3600 * hour + 60 * minute + second
    offset_s = 3600 * vocabulary.ZONE_HOURS.get(found["zone"], np.nan)
    if found["sign"]:
        offset_s = 3600 * int(found["oh"]) + 60 * int(found["om"] or 0)
        offset_s *= 1 if found["sign"] == "+" else -1
    if minute > 59 or second > 60 or seconds > DAY_S or abs(offset_s) > 14 * 3600:
        return np.nan, np.nan
    return seconds, offset_s


def _days(texts: list[str], given: str | None, several_a_day: bool) -> tuple[Floats, str | None]:
    """Days from 1970, in the one order of day and month that the dates allow."""
    readings = {o: np.array([_day(t, o) for t in texts], dtype=np.float64) for o in _ORDERS}
    if np.array_equal(readings["dmy"], readings["mdy"], equal_nan=True) and not given:
        return readings["dmy"], None
    if given:
        return readings[given], given
    valid = {order: int(np.isfinite(days).sum()) for order, days in readings.items()}
    orders = [order for order in _ORDERS if valid[order] == max(valid.values())]
    example = next(t for t in texts if len({str(_day(t, order)) for order in _ORDERS}) > 1)
    either = np.isfinite(readings["dmy"]) | np.isfinite(readings["mdy"])
    if either.sum() > max(valid.values()):
        raise unreadable(
            "Some of its dates put the day first and others the month, as happens when a "
            "spreadsheet converts them. Download the file again, and import it unopened."
        )
    if len(orders) > 1 and "." in example:
        orders = ["dmy"]  # no country that writes dots puts the month first
    if len(orders) > 1:
        spans = {o: np.nanmax(readings[o]) - np.nanmin(readings[o]) for o in orders}
        best = min(spans, key=lambda order: spans[order])
        if several_a_day or valid[best] > 12:  # such rows run from one day to the next
            orders = [order for order in orders if spans[order] <= 3 * spans[best]]
    if len(orders) > 1 and "ymd" in orders:
        orders.remove("ymd")
    if len(orders) > 1:
        raise ambiguous(
            f"The date {quoted(example)} may have the day or the month first. Set `date_order` "
            "to dmy or mdy.",
            "date_order",
        )
    return readings[orders[0]], orders[0]


def _day(text: str, order: str) -> float:
    parts = re.findall(r"\d+", text)
    if month := _named_month(text):
        if len(parts[0]) == 4:
            parts.reverse()
        year, day = parts[-1], parts[0] if len(parts) > 1 else "1"
    elif len(parts) == 1:
        year, month, day = text[:4], text[4:6], text[6:]
    elif len(parts) == 2:
        (month, year), day = sorted(parts, key=len), "1"
    elif len(parts) == 3:
        if len(parts[0]) == 4:
            order = "ymd"
        elif order == "ymd" and len(parts[2]) == 4:
            return np.nan
        year, month, day = (parts[index] for index in _ORDERS[order])
    else:
        return np.nan
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        return date(century + int(year), int(month), int(day)).toordinal() - _EPOCH_DAY
    except ValueError:
        return np.nan


@lru_cache(maxsize=64)
def _month_number(word: str) -> str:
    months = enumerate(vocabulary.MONTHS, 1)
    return next((str(number) for number, starts in months if re.match(starts, words(word))), "")


def _named_month(text: str) -> str:
    return next(filter(None, map(_month_number, re.findall(r"[^\W\d]{3,}", text))), "")
