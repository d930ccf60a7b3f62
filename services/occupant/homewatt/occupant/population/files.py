"""Running a whole population here, and writing its diaries and meter files."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from homewatt.occupant.homes.people import People
from homewatt.occupant.homes.simulation import CIRCUITS, Day
from homewatt.occupant.homes.weather import weather_for
from homewatt.occupant.population.households import stratum_notes
from homewatt.occupant.population.plan import HOMES_PER_SLICE, Population, Slice
from homewatt.occupant.population.running import simulate_slice
from homewatt.occupant.population.totals import Summary, merge
from homewatt.occupant.saving import written
from homewatt.occupant.steps import days_from, real_starts, real_steps
from homewatt.occupant.survey.codes import CATEGORIES
from homewatt.occupant.survey.reading import BUILT_IN_TABLES
from homewatt.occupant.survey.states import CATEGORY_OF_STATE
from homewatt.shared.domain.weather.hourly import WeatherFile
from homewatt.shared.errors import Invalid

_HOME_DAYS_HELD = 20_000  # about 100 MB of readings, while a slice's files are written
_METER_COLUMNS = ("consumption", "import", "export", "solar", *CIRCUITS)


def simulate(
    population: Population,
    *,
    weather: WeatherFile | None = None,
    tables: Path = BUILT_IN_TABLES,
    activities: Path | None = None,
    meters: Path | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Summary:
    """`meters` is a folder for a file a home, or for one home a `.csv`. Progress runs 0 to 1."""
    if meters and meters.suffix.lower() == ".csv" and population.homes > 1:
        raise Invalid("A meter file holds one home. Give a folder for the meters, or one home.")
    stratum_notes(population)  # an unknown stratum is refused before any other is simulated
    warm_up = population.start - timedelta(days=1)
    outside = weather_for(warm_up, population.days + 1, population.zone, weather)
    size, stamps = HOMES_PER_SLICE, []
    if activities or meters:
        size = min(size, _HOME_DAYS_HELD // population.days)
        days = days_from(population.start, population.days)
        stamps = [at.isoformat() for day in days for at in real_starts(day, population.zone)]

    def run_slices(diaries: TextIO | None) -> Iterator[Summary]:
        done = 0
        for part in population.slices(size):
            kept = _Kept(population, part, bool(diaries), bool(meters), done, on_progress)
            yield simulate_slice(population, part, weather=outside, tables=tables, watch=kept.add)
            if diaries:
                kept.write_diaries(diaries, stamps)
            if meters:
                kept.write_meters(meters, stamps)
            done += part.homes

    with ExitStack() as stack:
        diaries = stack.enter_context(written(activities)) if activities else None
        if diaries:
            diaries.write("home,occupant,stratum,timestep,activity_category\n")
        return merge(run_slices(diaries))


@dataclass
class _Kept:
    """A slice's days, held so that each home's rows can be written together."""

    population: Population
    part: Slice
    wants_diaries: bool
    wants_readings: bool
    homes_before: int
    on_progress: Callable[[float], None] | None
    categories: list[NDArray[np.int8]] = field(default_factory=list)  # [step, adult, home]
    readings: list[NDArray[np.float32]] = field(default_factory=list)  # [step, column, home]

    def add(self, day: date, people: People, lived: Day) -> None:
        steps = real_steps(day, self.population.zone)
        if self.wants_diaries:
            self.categories.append(CATEGORY_OF_STATE[people.states[steps]].astype(np.int8))
        if self.wants_readings:
            columns = [lived.rest_kwh, lived.solar_kwh, *(lived.circuits_kwh[c] for c in CIRCUITS)]
            self.readings.append(np.stack(columns, axis=1, dtype=np.float32)[steps])
        if self.on_progress:
            share = ((day - self.population.start).days + 1) / self.population.days
            self.on_progress((self.homes_before + share * self.part.homes) / self.population.homes)

    def write_diaries(self, file: TextIO, stamps: list[str]) -> None:
        for name, adults in zip(self._names(), np.concatenate(self.categories).T, strict=True):
            for number, diary in enumerate(adults.tolist(), 1):
                who = f"{name},{number},{self.part.stratum}"
                rows = zip(stamps, diary, strict=True)
                file.write("".join([f"{who},{at},{CATEGORIES[doing]}\n" for at, doing in rows]))

    def write_meters(self, target: Path, stamps: list[str]) -> None:
        """A home has no column for what it lacks, or never used."""
        for index, name in enumerate(self._names()):
            # Rounded first, so that the file's own columns add up.
            kwh = np.concatenate([day[:, :, index] for day in self.readings]).astype(float).round(4)
            solar, circuits = kwh[:, 1], kwh[:, 2:]
            used = kwh[:, 0] + circuits.sum(axis=1)
            flows = [used, np.maximum(used - solar, 0), np.maximum(solar - used, 0), solar]
            table = np.column_stack([*flows, circuits])
            has = np.flatnonzero(table.any(axis=0))
            columns = [f"{_METER_COLUMNS[column]}_kwh" for column in has]
            row, rows = "%s" + ",%.4f" * len(columns) + "\n", table[:, has].tolist()
            path = target if target.suffix.lower() == ".csv" else target / f"{name}.csv"
            with written(path) as file:
                file.write(",".join(["timestamp", *columns]) + "\n")
                file.writelines(row % (at, *kwh) for at, kwh in zip(stamps, rows, strict=True))

    def _names(self) -> list[str]:
        first = self.part.first_home
        return [f"{self.part.stratum}-{n:05d}" for n in range(first, first + self.part.homes)]
