"""A second, small reading of a tariff document, so that Homewatt does not mark its own bills."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser
from dateutil.relativedelta import relativedelta, weekday
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NTH = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_WORDS = {"format", "name", "utility", "currency", "source", "as_of", "caveats", "holidays"}
_BILLED = {"energy", "fixed", "metering", "export_price"}


@dataclass(frozen=True)
class Prices:
    """Knows flat and time-of-use prices. Of any other tariff it says that it does not know."""

    tariff: dict[str, Any]

    @property
    def periods(self) -> dict[str, float]:
        energy = self.tariff.get("energy", [])
        return {p.get("name", ""): p["price"] for p in energy if _is_number(p.get("price"))}

    @property
    def export_price(self) -> float:
        return float(self.tariff.get("export_price") or 0)

    @property
    def monthly_fixed(self) -> float:
        return float(sum(charge.get("amount", 0) for charge in self.tariff.get("fixed", [])))

    @property
    def gives_whole_bill(self) -> bool:
        return (
            set(self.tariff) <= _WORDS | _BILLED
            and self.tariff.get("metering", "none") in ("none", "net_billing")
            and _is_number(self.tariff.get("export_price", 0))
            and all(set(c) <= {"name", "amount"} for c in self.tariff.get("fixed", []))
        )

    def at(self, local: pd.DatetimeIndex) -> Floats | None:
        """The price of a kWh at each wall-clock time."""
        try:
            price = np.full(len(local), np.nan)
            weekdays = np.where(self._holidays(local), 6, local.day_of_week)
            for period in reversed(self.tariff["energy"]):  # the first that matches wins
                windows = [_within(w, local, weekdays) for w in period.get("when") or [{}]]
                price[np.any(windows, axis=0)] = period["price"]
        except (KeyError, ValueError, TypeError, AttributeError):
            return None
        return None if np.isnan(price).any() else price

    def peak(self, local: pd.DatetimeIndex) -> Mask | None:
        """A working day's dearest hours in each month; none on a flat tariff."""
        price = self.at(local)
        if price is None:
            return None
        year = pd.date_range("2001-01-01", "2002-01-01", freq="h", inclusive="left")
        by_month = pd.Series(self.at(year)).groupby(year.month)
        dearest, cheapest = by_month.max().to_numpy(), by_month.min().to_numpy()
        month = local.month.to_numpy() - 1
        return np.asarray((price >= dearest[month]) & (price > cheapest[month]))

    def _holidays(self, local: pd.DatetimeIndex) -> Mask:
        rules, years = self.tariff.get("holidays", []), local.year.unique()
        days = [_holiday(rule, year) for rule in rules for year in years]
        return np.asarray(local.normalize().isin(pd.to_datetime(days)))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float)


def _holiday(rule: str, year: int) -> date:
    if nth := re.fullmatch(r"(\w+) (\w{3})\w*day of (\w{3})\w*", rule.lower()):
        count, month = _NTH[nth[1]], MONTHS.index(nth[3]) + 1
        wanted = weekday(_DAYS.index(nth[2]), count)
        return date(year, month, 1) + relativedelta(day=1 if count > 0 else 31, weekday=wanted)
    return parser.parse(rule, default=pd.Timestamp(year, 1, 1).to_pydatetime()).date()


def _within(window: dict[str, str], local: pd.DatetimeIndex, weekdays: NDArray[Any]) -> Mask:
    inside = np.ones(len(local), dtype=bool)
    for key, text in window.items():
        first, _, last = text.lower().partition("-")
        if key == "season":
            span = MONTHS.index(first) + 1, MONTHS.index(last or first) + 2
            inside &= _between(local.month.to_numpy(), *span)
        elif key == "days":
            first, last = {"weekdays": ("mon", "fri"), "weekends": ("sat", "sun")}.get(
                first, (first, last or first)
            )
            inside &= _between(weekdays, _DAYS.index(first), _DAYS.index(last) + 1)
        elif key == "hours":
            minutes = (local.hour * 60 + local.minute).to_numpy()
            inside &= _between(minutes, *(60 * int(t[:2]) + int(t[3:]) for t in (first, last)))
        else:
            raise KeyError(key)
    return inside


def _between(values: NDArray[Any], start: int, end: int) -> Mask:
    if start < end:
        return (values >= start) & (values < end)
    return (values >= start) | (values < end)
