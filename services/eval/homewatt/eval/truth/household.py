"""Sums over a home's raw readings. A blank reading is left out, never taken as zero."""

import io
import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from homewatt.eval.truth.prices import Floats, Hours, Mask, Prices, between

Times = Literal["all", "peak", "off_peak"]
Days = tuple[date, date]
HOME, UNMETERED = "consumption", "unmetered"
WEEKDAYS, WEEKEND = (0, 1, 2, 3, 4), (5, 6)

_OTHER_NAMES = {
    r"hvac|air\b|air\d|heat.?pump$": r"hvac|heating and cooling|air.condition\w+|a/?c",
    r"^cooling$": r"air.condition\w+|a/?c",
    r"^ev\b|^ev_|^car": r"ev(?: charg\w+)?|(?:electric )?car(?: charg\w+)?",
    r"fridge|refrigerator": "fridge|refrigerator",
    r"^washer|washing": "washer|washing machine",
    r"water.?heater": "water.heater|hot water",
}


@dataclass(frozen=True)
class Part:
    """Some of the readings: a flow or circuits, on some days, at some times."""

    subject: str = HOME
    days: Days | None = None
    times: Times = "all"
    weekdays: tuple[int, ...] | None = None
    hours: Hours | None = None
    plus: tuple[str, ...] = ()
    """More circuits, added to the subject."""
    nights_by_evening: bool = False
    """Whether hours after midnight belong to the day on which their window began."""

    def of(self, subject: str, *plus: str) -> "Part":
        return replace(self, subject=subject, plus=plus)

    @property
    def runs_past_midnight(self) -> bool:
        start, end = self.hours or (0, 0)
        return start > end > 0

    @property
    def at_all_times(self) -> "Part":
        return Part(self.subject, self.days, plus=self.plus)


class Household:
    """From `readings.csv` as Homewatt exports it, the tariff's document, and any weather."""

    def __init__(
        self,
        readings_csv: bytes,
        timezone: str,
        tariff: dict[str, Any],
        outdoors_f: dict[date, float] | None = None,
    ) -> None:
        table = pd.read_csv(io.BytesIO(readings_csv), encoding="utf-8-sig")
        start, end = (
            pd.DatetimeIndex(pd.to_datetime(table.pop(edge), utc=True, format="ISO8601"))
            for edge in ("start", "end")
        )
        self.readings_csv, self.timezone, self.prices = readings_csv, timezone, Prices(tariff)
        self.outdoors_f = outdoors_f or {}
        self.local = start.tz_convert(timezone).tz_localize(None)
        self.hours: Floats = ((end - start) / pd.Timedelta(hours=1)).to_numpy()
        self.day = self.local.to_numpy().astype("datetime64[D]")
        self.hour: Floats = (self.local.hour + self.local.minute / 60).to_numpy()
        self.span: Days = (self.local[0].date(), self.local[-1].date())
        self.kwh: dict[str, Floats] = {}
        self.circuits: list[str] = []
        for header in table:
            circuit = re.fullmatch(r"circuit: (.*) \(kWh\)", str(header))
            self.circuits += [circuit[1]] if circuit else []
            name = circuit[1] if circuit else str(header).removesuffix("_kwh")
            self.kwh[name] = table[header].to_numpy(float)
        self.metered = list(self.kwh)
        self._fill_flows()
        self.is_hourly = bool(np.median(self.hours) <= 1)
        self.is_daily = bool(np.median(self.hours) <= 25)
        self.unread_in_tariff = self.prices.unread(self.local[:1])
        self.price = self.prices.at(self.local) if self.is_hourly else None
        peak = self.prices.peak(self.local) if self.is_hourly else None
        self.peak = peak if peak is not None and peak.any() else None
        self._day_number = self.day.astype(np.int64)
        self._remembered_rows = lru_cache(maxsize=256)(self._rows)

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

    def circuit_called(self, name: str) -> str | None:
        words = name.replace("_", " ")
        return next((each for each, spoken in self.spoken.items() if spoken.search(words)), None)

    def circuits_for(self, name: str) -> list[str]:
        """The circuit of that name. A home may meter its `hvac` as heating and cooling apart."""
        if circuit := self.circuit_called(name):
            return [circuit]
        halves = ("heating", "cooling") if name == "hvac" else ()
        return [circuit for half in halves if (circuit := self.circuit_called(half))]

    def series(self, part: Part) -> Floats:
        return sum((self.kwh[name] for name in part.plus), self.kwh[part.subject])

    def rows(self, part: Part) -> Mask | None:
        """None if no reading falls in the part, or the readings are too coarse to tell."""
        return self._remembered_rows(part)

    def _rows(self, part: Part) -> Mask | None:
        if (
            not {part.subject, *part.plus} <= set(self.kwh)
            or (part.times != "all" and self.peak is None)
            or (part.hours and not self.is_hourly)
            or (part.weekdays and not self.is_daily)
        ):
            return None
        rows, day = ~np.isnan(self.series(part)), self._day_number
        if self.peak is not None and part.times != "all":
            rows &= self.peak == (part.times == "peak")
        if part.hours:
            rows &= between(self.hour, *part.hours)
            day = day - (self.hour < part.hours[0]) if part.nights_by_evening else day
        if part.weekdays:
            rows &= np.isin(np.arange(7), part.weekdays)[(day + 3) % 7]  # day 0 was a Thursday
        if part.days:
            first, last = np.array(part.days, dtype="datetime64[D]").astype(np.int64)
            rows &= (day >= first) & (day <= last)
        return rows if rows.any() else None

    def total(self, part: Part) -> float | None:
        rows = self.rows(part)
        return None if rows is None else float(self.series(part)[rows].sum())

    def totals_by(self, part: Part, keys: NDArray[Any]) -> "pd.Series[float]":
        """Largest first. `keys` has one value for each reading, as `day` has."""
        rows = self.rows(part)
        if rows is None:
            return pd.Series(dtype=float)
        totals = pd.Series(self.series(part)[rows]).groupby(keys[rows]).sum()
        return totals.sort_values(ascending=False)

    def hours_read(self, part: Part) -> float:
        rows = self.rows(part)
        return 0 if rows is None else float(self.hours[rows].sum())

    def mean_kw(self, part: Part) -> float | None:
        kwh = self.total(part)
        return None if kwh is None else kwh / self.hours_read(part)

    def daily_mean(self, part: Part) -> float | None:
        kwh, whole_days = self.total(part), replace(part, times="all", hours=None)
        hours = self.hours_read(whole_days)
        return 24 * kwh / hours if kwh is not None and hours else None

    def peak_kw(self, part: Part) -> float | None:
        rows = self.rows(part)
        return None if rows is None else float((self.series(part) / self.hours)[rows].max())

    def share(self, part: Part, whole: Part) -> float | None:
        some, all_of_it = self.total(part), self.total(whole)
        return 100 * some / all_of_it if some is not None and all_of_it else None

    def energy_charges(self, part: Part) -> list[float]:
        """A kWh from the home's panels may fairly be priced at the grid's price or as an export."""
        rows = self.rows(part)
        if rows is None or self.price is None:
            return []
        kwh = self.series(part)[rows]
        if part.subject == "import" or HOME not in self.kwh:
            return [float(kwh @ self.price[rows])]
        return [float(np.nansum(kwh * price[rows])) for price in (self.price, self._price_with_sun)]

    @cached_property
    def _price_with_sun(self) -> Floats:
        assert self.price is not None
        bought = np.clip(self.kwh["import"] / np.maximum(self.kwh[HOME], 1e-9), 0, 1)
        return bought * self.price + (1 - bought) * self.prices.export_price

    def costs(self, part: Part) -> list[float]:
        """The energy charges, where the tariff has nothing else that a kWh pays."""
        return self.energy_charges(part) if self.prices.gives_whole_bill else []

    def cost(self, part: Part) -> float | None:
        """At the grid's prices."""
        return next(iter(self.costs(part)), None)

    def bill(self, days: Days | None) -> float | None:
        energy = self.cost(Part("import", days))
        if energy is None:
            return None
        first, last = days or self.span
        each_day = pd.date_range(max(first, self.span[0]), min(last, self.span[1]))
        months = float(np.sum(1 / each_day.days_in_month.to_numpy()))
        credit = (self.total(Part("export", days)) or 0) * self.prices.export_price
        return energy - credit + months * self.prices.monthly_fixed

    def ranking(self, part: Part) -> list[str]:
        return sorted(self.circuits, key=lambda name: -(self.total(part.of(name)) or 0))

    def rankings_by_cost(self, part: Part) -> list[list[str]]:
        """One for each way of pricing the home's own solar."""
        costs = {name: c for name in self.circuits if (c := self.energy_charges(part.of(name)))}
        ways = zip(*costs.values(), strict=False)
        return [
            [name for _, name in sorted(zip(w, costs, strict=True), reverse=True)] for w in ways
        ]

    @cached_property
    def peak_hours(self) -> list[Hours]:
        """The peak's windows on the latest day that had any."""
        if self.peak is None:
            return []
        return self.prices.peak_windows(self.day[self.peak][-1].item())

    @cached_property
    def months(self) -> list[Days]:
        """The calendar months that the readings wholly span."""
        starts = pd.date_range(self.span[0], self.span[1] + timedelta(days=1), freq="MS").date
        return [(a, b - timedelta(days=1)) for a, b in pairwise(starts)]

    @cached_property
    def compared(self) -> list[Days]:
        """The last two whole months, or else the two halves. A single day has only itself."""
        if len(self.months) >= 2:
            return self.months[-2:]
        first, last = self.span
        if first == last:
            return [self.span]
        rest_of_half = timedelta(days=((last - first).days + 1) // 2 - 1)
        return [(first, first + rest_of_half), (last - rest_of_half, last)]
