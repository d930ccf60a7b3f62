"""Sums over a home's raw readings. A blank reading is left out, never taken as zero."""

import io
import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd

from homewatt.eval.truth.prices import Floats, Mask, Prices

Times = Literal["all", "peak", "off_peak", "weekday", "weekend"]
Days = tuple[date, date]
HOME, UNMETERED = "consumption", "unmetered"

_OTHER_NAMES = {
    r"hvac|air\b|air\d|heat.?pump$": r"hvac|heating and cooling|air.condition\w+|a/?c",
    r"^ev|^car": r"ev(?: charg\w+)?|(?:electric )?car(?: charg\w+)?",
    r"fridge|refrigerator": "fridge|refrigerator",
    r"^washer|washing": "washer|washing machine",
}


@dataclass(frozen=True)
class Part:
    """Some of the readings: one flow or circuit, on some days, at some times."""

    subject: str = HOME
    days: Days | None = None
    times: Times = "all"

    def of(self, subject: str) -> "Part":
        return replace(self, subject=subject)


class Household:
    """From `readings.csv` as Homewatt exports it, and the tariff's document."""

    def __init__(self, readings_csv: bytes, timezone: str, tariff: dict[str, Any]) -> None:
        table = pd.read_csv(io.BytesIO(readings_csv), encoding="utf-8-sig")
        start, end = (
            pd.DatetimeIndex(pd.to_datetime(table.pop(edge), utc=True, format="ISO8601"))
            for edge in ("start", "end")
        )
        self.readings_csv, self.timezone, self.prices = readings_csv, timezone, Prices(tariff)
        self.local = start.tz_convert(timezone).tz_localize(None)
        self.hours: Floats = ((end - start) / pd.Timedelta(hours=1)).to_numpy()
        self.day = self.local.to_numpy().astype("datetime64[D]")
        self.span: Days = (self.local[0].date(), self.local[-1].date())
        self.kwh: dict[str, Floats] = {}
        self.circuits: list[str] = []
        for header in table:
            circuit = re.fullmatch(r"circuit: (.*) \(kWh\)", str(header))
            self.circuits += [circuit[1]] if circuit else []
            name = circuit[1] if circuit else str(header).removesuffix("_kwh")
            self.kwh[name] = table[header].to_numpy(float)
        self._fill_flows()
        is_hourly = np.median(self.hours) <= 1
        self.price = self.prices.at(self.local) if is_hourly else None
        self._times: dict[Times, Mask] = {
            "all": np.ones(len(table), dtype=bool),
            "weekday": self.local.day_of_week < 5,
            "weekend": self.local.day_of_week >= 5,
        }
        if is_hourly and (peak := self.prices.peak(self.local)) is not None and peak.any():
            self._times |= {"peak": peak, "off_peak": ~peak}

    def _fill_flows(self) -> None:
        kwh = self.kwh
        if "import" in kwh:
            kwh.setdefault(HOME, kwh["import"] + kwh.get("solar", 0) - kwh.get("export", 0))
            if "export" in kwh and "solar" not in kwh:  # what the panels gave is unknown
                kwh[HOME] = kwh["import"]
        elif HOME in kwh:
            net = kwh[HOME] - kwh.get("solar", 0)
            kwh["import"], kwh["export"] = np.maximum(net, 0), np.maximum(-net, 0)
        if self.circuits and HOME in kwh:
            kwh[UNMETERED] = kwh[HOME] - np.nansum([kwh[name] for name in self.circuits], axis=0)

    @cached_property
    def spoken(self) -> dict[str, re.Pattern[str]]:
        """How each circuit is named in a sentence."""
        patterns = {}
        for circuit in self.circuits:
            words = r"[\s_-]*".join(map(re.escape, re.findall(r"[^\W\d_]+|\d+", circuit)))
            others = [
                names
                for kind, names in _OTHER_NAMES.items()
                if [c for c in self.circuits if re.search(kind, c, re.I)] == [circuit]
            ]
            patterns[circuit] = re.compile(rf"\b(?:{'|'.join([*others, words or '$^'])})\b", re.I)
        return patterns

    def rows(self, part: Part) -> Mask | None:
        if part.subject not in self.kwh or part.times not in self._times:
            return None
        rows = self._times[part.times] & ~np.isnan(self.kwh[part.subject])
        if part.days:
            first, last = map(np.datetime64, part.days)
            rows &= (self.day >= first) & (self.day <= last)
        return rows if rows.any() else None

    def total(self, part: Part) -> float | None:
        rows = self.rows(part)
        return None if rows is None else float(self.kwh[part.subject][rows].sum())

    def mean_kw(self, part: Part, hour: int | None = None) -> float | None:
        rows = self.rows(part)
        if rows is not None and hour is not None:
            rows &= self.local.hour == hour
        if rows is None or not rows.any():
            return None
        return float(self.kwh[part.subject][rows].sum() / self.hours[rows].sum())

    def daily_mean(self, part: Part) -> float | None:
        mean_kw = self.mean_kw(part)
        return None if mean_kw is None or "peak" in part.times else 24 * mean_kw

    def peak_kw(self, part: Part) -> float | None:
        rows = self.rows(part)
        return None if rows is None else float((self.kwh[part.subject] / self.hours)[rows].max())

    def share(self, part: Part, whole: Part) -> float | None:
        some, all_of_it = self.total(part), self.total(whole)
        return 100 * some / all_of_it if some is not None and all_of_it else None

    def cost(self, part: Part, own_solar_at_export_price: bool = False) -> float | None:
        """Energy charges alone. There are two fair ways to price a kWh from the home's panels."""
        rows = self.rows(part)
        if rows is None or self.price is None or not self.prices.gives_whole_bill:
            return None
        price = self.price
        if own_solar_at_export_price and HOME in self.kwh:
            bought = np.clip(self.kwh["import"] / np.maximum(self.kwh[HOME], 1e-9), 0, 1)
            price = bought * price + (1 - bought) * self.prices.export_price
        return float(np.nansum((self.kwh[part.subject] * price)[rows]))

    def bill(self, days: Days | None) -> float | None:
        energy = self.cost(Part("import", days))
        if energy is None:
            return None
        first, last = days or self.span
        each_day = pd.date_range(max(first, self.span[0]), min(last, self.span[1]))
        months = float(np.sum(1 / each_day.days_in_month.to_numpy()))
        credit = (self.total(Part("export", days)) or 0) * self.prices.export_price
        return energy - credit + months * self.prices.monthly_fixed

    def ranking(self, part: Part, by_cost: bool = False) -> list[str]:
        measure = self.cost if by_cost else self.total
        return sorted(self.circuits, key=lambda name: -(measure(part.of(name)) or 0))

    @cached_property
    def peak_hours(self) -> tuple[int, int] | None:
        """When the latest day with a peak had it start and end."""
        if "peak" not in self._times:
            return None
        peak = self._times["peak"]
        hours = self.local.hour[peak & (self.day == self.day[peak][-1])]
        return int(hours.min()), int(hours.max()) + 1

    @cached_property
    def months(self) -> list[Days]:
        """The calendar months that the readings wholly span."""
        starts = pd.date_range(self.span[0], self.span[1] + timedelta(days=1), freq="MS").date
        return [(a, b - timedelta(days=1)) for a, b in pairwise(starts)]
