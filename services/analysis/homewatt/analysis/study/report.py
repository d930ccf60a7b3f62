"""Wording a result so that every figure in its summary is also one of its facts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from homewatt.shared.domain import wording
from homewatt.shared.home import Home
from homewatt.shared.results import Chart, ChartSeries, Fact

SYNTHETIC = "This is a demo home: its readings are synthetic."


class Report:
    """Each method that spells a figure records it, so the first one spelled is the answer."""

    def __init__(self, home: Home, notes: Iterable[str] = ()) -> None:
        self.home = home
        self.sentences: list[str] = []
        self.facts: list[Fact] = []
        self.notes = list(notes)

    def say(self, sentence: str) -> None:
        self.sentences.append(sentence[0].upper() + sentence[1:])

    def note(self, *notes: str) -> None:
        self.notes += notes

    def fact(self, name: str, value: float | str | None, unit: str = "", source: str = "") -> None:
        if not isinstance(value, str):
            is_money = unit.startswith(self.home.currency)
            inputs = "readings and tariff" if is_money else "readings"
            source = source or f"worked out from your {inputs}"
            value = tidy(value)
        fact = Fact(name=name, value=value, unit=unit, source=source)
        if fact not in self.facts:
            self.facts.append(fact)

    def amount(self, name: str, value: float, unit: str, *, signed: bool = True) -> str:
        """With `signed` off the fact keeps its sign, and the sentence must give the direction."""
        self.fact(name, value, unit)
        shown = round(value if signed else abs(value), 4) + 0.0
        if unit == "%":
            return f"{shown:,.1f}%"
        if unit in ("W", "miles", "km"):
            return f"{shown:,.0f} {unit}"
        return f"{wording.number(shown)} {unit}".rstrip()

    def kwh(self, name: str, value: float) -> str:
        return self.amount(name, value, "kWh")

    def kw(self, name: str, value: float) -> str:
        return self.amount(name, value, "kW")

    def percent(self, name: str, value: float) -> str:
        return self.amount(name, value, "%")

    def given(self, name: str, value: float, unit: str) -> str:
        """A figure that the caller chose, spelled as they would."""
        self.fact(name, value, unit, "as asked, or else assumed")
        return f"{round(value, 2):,g} {unit}"

    def money(self, name: str, value: float, *, signed: bool = True) -> str:
        value = round(value, wording.minor_digits(self.home.currency))
        self.fact(name, value, self.home.currency)
        return wording.money(value if signed else abs(value), self.home.currency)

    def roughly(self, name: str, value: float, unit: str) -> str:
        """An estimate, in whole units unless it is small."""
        self.fact(name, value, unit, "estimated from your readings")
        is_small = abs(value) < 10 and unit != "%"
        if unit == self.home.currency:
            return wording.money(value, unit, None if is_small else 0)
        return f"{value:z,.{1 if is_small else 0}f}" + ("%" if unit == "%" else f" {unit}")

    def between(self, name: str, low: float, high: float, unit: str) -> str:
        """An estimate's range, such as `70 to 95 kWh`."""
        least = self.roughly(f"{name} at least", low, unit).removesuffix(f" {unit}")
        return f"{least} to {self.roughly(f'{name} at most', high, unit)}"

    def price(self, name: str, value: float) -> str:
        self.fact(name, value, f"{self.home.currency}/kWh")
        return f"{wording.money(round(value, 4), self.home.currency, 3)} a kWh"

    def count(self, name: str, how_many: int, noun: str) -> str:
        self.fact(name, how_many, f"{noun}s")
        return wording.count(how_many, noun)

    def fields(self, chart: Chart | None = None) -> dict[str, Any]:
        """The fields of a `Result`."""
        notes = [*self.notes, SYNTHETIC] if self.home.synthetic else self.notes
        return {
            "summary": " ".join(self.sentences),
            "facts": self.facts,
            "notes": list(dict.fromkeys(notes)),
            "chart": chart,
        }


def tidy(value: float | None) -> float | None:
    """Free of floating-point dust and negative zero; NaN is unknown."""
    return None if value is None or not math.isfinite(value) else round(float(value), 4) + 0.0


def chart(
    kind: Literal["bar", "stacked_bar", "line", "heatmap", "waterfall"],
    title: str,
    unit: str,
    x: Sequence[str],
    series: Mapping[str, Iterable[float | None]],
) -> Chart:
    lines = [ChartSeries(name=name, values=list(map(tidy, row))) for name, row in series.items()]
    return Chart(kind=kind, title=title[0].upper() + title[1:], unit=unit, x=list(x), series=lines)


def moment(when: datetime) -> str:
    return f"{wording.clock(when.hour + when.minute / 60)} on {wording.day(when.date())}"


def hour_ranges(hours: Iterable[int]) -> str:
    """Hours of the day as runs, such as `6 am to 9 am and 10 pm to 1 am`."""
    chosen = set(map(int, hours))
    runs = []
    for start in sorted(hour for hour in chosen if (hour - 1) % 24 not in chosen):
        end = next(hour for hour in range(start, start + 24) if hour % 24 not in chosen)
        runs.append(f"{wording.clock(start)} to {wording.clock(end)}")
    return wording.listing(runs) or "midnight to midnight"


def interval(step_s: int) -> str:
    """`15-minute`, `hourly`, `daily`..."""
    if step_s >= 20 * 3600:
        days = round(step_s / 86400)
        return "daily" if days == 1 else "monthly" if 28 <= days <= 31 else f"{days}-day"
    if step_s >= 3600:
        return "hourly" if step_s == 3600 else f"{step_s / 3600:.3g}-hour"
    return f"{round(step_s / 60)}-minute" if step_s >= 60 else f"{step_s}-second"


HOURS = [f"{hour:02}:00" for hour in range(24)]
