"""Reading one stratum's time-use tables from a folder."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from homewatt.occupant.draws import Floats
from homewatt.occupant.survey.codes import CATEGORIES, category_of
from homewatt.shared.errors import Invalid

BUILT_IN_TABLES = Path(__file__).parent / "tables"
DAY_TYPES = ("weekday", "weekend")
PLACE_ANALYSES = {
    "D4_work_location": "work",
    "D5_eating_location": "eating",
    "D6_exercise_at_home": "exercise",
}


@dataclass(frozen=True)
class Activity:
    code: str
    description: str
    time_share: float
    episodes: int
    mean_minutes: float


@dataclass(frozen=True)
class Survey:
    stratum: str
    shares: Floats  # [day type, hour, category], at half past the hour; each row sums to 1
    activities: tuple[Activity, ...]
    home_shares: dict[str, float]  # of a category's time
    transitions: Floats | None  # [from, to] counts, which only rebuilt tables have

    def episode_minutes(self, category: str) -> float | None:
        """The mean over the category's listed codes; None if it has none."""
        listed = [a for a in self.activities if category_of(a.code) == category]
        episodes = sum(a.episodes for a in listed)
        return sum(a.episodes * a.mean_minutes for a in listed) / episodes if episodes else None


@contextmanager
def reading_table(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, IndexError, TypeError, ValueError, csv.Error) as error:
        raise Invalid(
            f"Cannot read the time-use table {path} ({type(error).__name__}: {error}). Make the "
            "folder with `homewatt occupant tables rebuild`."
        ) from error


@cache
def read_survey(stratum: str, folder: Path = BUILT_IN_TABLES) -> Survey:
    shares = np.zeros((len(DAY_TYPES), 24, len(CATEGORIES)))
    with reading_table(path := folder / "time_at_activity.csv"):
        for row in _rows(path, stratum):
            cell = DAY_TYPES.index(row["day_type"]), int(row["hour"])
            shares[*cell, CATEGORIES.index(row["category"])] = float(row["weighted_pct"])
        if not ((shares >= 0).all() and (abs(shares.sum(axis=2) - 100) < 1).all()):
            raise ValueError(f"an hour of {stratum} does not add up to 100%")
    with reading_table(path := folder / f"activity_frequency_{stratum}.csv"):
        activities = tuple(
            Activity(
                code=row["trcode"].zfill(6),
                description=row.get("description", ""),
                time_share=float(row["pct_diary_time"]) / 100,
                episodes=int(row["n_episodes"]),
                mean_minutes=float(row["mean_duration_min"]),
            )
            for row in _rows(path, stratum)
        )
    with reading_table(path := folder / "tewhere_validation.csv"):
        home_shares = {
            PLACE_ANALYSES[row["analysis"]]: float(row["pct_home"]) / 100
            for row in _rows(path, stratum)
        }
    shares /= shares.sum(axis=2, keepdims=True)
    return Survey(stratum, shares, activities, home_shares, _transitions(folder, stratum))


def _transitions(folder: Path, stratum: str) -> Floats | None:
    path = folder / "transitions.csv"
    if not path.exists():
        return None
    counts = np.zeros((len(CATEGORIES), len(CATEGORIES)))
    with reading_table(path):
        for row in _rows(path, stratum):
            counts[CATEGORIES.index(row["from"]), CATEGORIES.index(row["to"])] = int(row["count"])
    return counts


def _rows(path: Path, stratum: str) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [
            row for row in csv.DictReader(file) if row.get("stratum", "all") in (stratum, "all")
        ]
