"""A made-up home whose flows obey physics, and tables of them under any headers."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

JUNE = datetime(2024, 6, 13)


@dataclass
class Home:
    """Each flow is in kWh for each interval."""

    times: list[datetime]
    minutes: int
    hours: np.ndarray
    fridge: np.ndarray
    car: np.ndarray
    load: np.ndarray
    solar: np.ndarray
    bought: np.ndarray
    sold: np.ndarray

    def table(self, columns, delimiter=",", stamp="{:%Y-%m-%d %H:%M}"):
        """`columns` maps a header to its figures; NaN is a blank."""
        lines = [delimiter.join(["Time", *columns])]
        for n, time in enumerate(self.times):
            figures = (f"{values[n]:.4f}".replace("nan", "") for values in columns.values())
            cells = (text.replace(".", ",") if delimiter == ";" else text for text in figures)
            lines.append(delimiter.join([stamp.format(time), *cells]))
        return "\n".join(lines) + "\n"


def made_up_home(seed=0, minutes=60, days=4, panels_kw=4.0, first=JUNE):
    random, count = np.random.default_rng(seed), days * 1440 // minutes
    hours = np.arange(count) * minutes / 60 % 24
    fridge_kw, car_kw = 0.05 + 0.05 * random.random(count), 3.0 * (hours < 2)
    load_kw = fridge_kw + car_kw + 0.2 + 0.5 * random.random(count)
    sun = np.maximum(np.sin((hours - 6.5) / 13 * np.pi), 0) * (0.5 + 0.5 * random.random(count))
    fridge, car, load, solar = (
        (kw * minutes / 60).round(3) for kw in (fridge_kw, car_kw, load_kw, panels_kw * sun)
    )
    times = [first + timedelta(minutes=minutes * n) for n in range(count)]
    grid = np.maximum(load - solar, 0), np.maximum(solar - load, 0)
    return Home(times, minutes, hours, fridge, car, load, solar, *grid)
