"""Simulating one slice of a population, a day at a time."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.occupant import willingness
from homewatt.occupant.draws import Flags, Floats, Ints, uniform
from homewatt.occupant.homes.households import Households
from homewatt.occupant.homes.people import People
from homewatt.occupant.homes.simulation import CIRCUITS, Day, Dwellings, Residents
from homewatt.occupant.homes.weather import Weather, weather_for
from homewatt.occupant.population.households import households_of
from homewatt.occupant.population.plan import Events, Population, Slice
from homewatt.occupant.population.totals import MWH_PER_KWH, NO_SIGNAL, Summary, Totals
from homewatt.occupant.steps import STEPS_PER_DAY, STEPS_PER_HOUR, days_from, real_steps
from homewatt.occupant.survey.reading import BUILT_IN_TABLES

_MOST_LATE_STEPS = 5  # by hand, homes resume 0 to 60 minutes after an event; an assumption

Watcher = Callable[[date, People, Day], None]
"""Sees each day of a slice as it is lived, under the last of the signals."""


def population_weather(population: Population) -> Weather:
    """Synthetic weather, from the day of warm-up on."""
    return _synthetic(population.start, population.days, population.zone)


@lru_cache(maxsize=4)
def _synthetic(start: date, days: int, zone: ZoneInfo) -> Weather:
    return weather_for(start - timedelta(days=1), days + 1, zone)


def simulate_slice(
    population: Population,
    part: Slice,
    *,
    weather: Weather | None = None,
    tables: Path = BUILT_IN_TABLES,
    watch: Watcher | None = None,
) -> Summary:
    """A pure function: merged, the summaries of any slicing of a population are identical."""
    weather, events = weather or population_weather(population), population.events
    homes = households_of(population, part)
    warm_up = np.array([population.start.toordinal() - 1])
    residents = Residents(homes, warm_up, tables)
    arms = {name: _Arm(homes, warm_up) for name in (NO_SIGNAL, *(events.signals if events else ()))}
    people = residents.live_day()
    for arm in arms.values():
        arm.dwellings.run_day(people, weather.on(slice(0, 1)))

    fatigue = 0.0
    for index, day in enumerate(days_from(population.start, population.days)):
        people, outside = residents.live_day(), weather.on(slice(index + 1, index + 2))
        event = events if events and index % events.every_days == 0 else None
        curtailed = _responses(event, day, homes, people, outside, fatigue) if event else {}
        fatigue = willingness.faded(fatigue + bool(event), hours=24)
        occurrences = np.bincount(real_steps(day, population.zone), minlength=STEPS_PER_DAY)
        for name, arm in arms.items():
            lived = arm.dwellings.run_day(people, outside, curtailed.get(name))
            arm.count(lived, occurrences, event, curtailed.get(name))
        if watch:
            watch(day, people, lived)
    by_signal = {name: arm.totals(arms[NO_SIGNAL]) for name, arm in arms.items()}
    return Summary(strata={part.stratum: by_signal})


def event_steps(events: Events) -> slice:
    return slice(events.from_hour * STEPS_PER_HOUR, events.to_hour * STEPS_PER_HOUR)


def _responses(
    event: Events, day: date, homes: Households, people: People, weather: Weather, fatigue: float
) -> dict[str, Flags]:
    """By signal, [step, home] of cutting back. It begins once someone is there to do it."""
    during = event_steps(event)
    able = np.zeros((STEPS_PER_DAY, len(homes)), bool)
    able[during] = np.logical_or.accumulate(people.awake_at_home[during] > 0)
    able[during] |= homes.smart_thermostat
    late_steps = _MOST_LATE_STEPS * uniform(homes.keys, "resuming", day.toordinal())
    since_end = np.arange(STEPS_PER_DAY - during.stop)[:, None] + 1
    able[during.stop :] = (
        able[during.stop - 1] & ~homes.smart_thermostat & (since_end <= late_steps)
    )
    draw, responses = uniform(homes.keys, "signal", day.toordinal()), {}
    for signal in event.signals:
        causes = willingness.leanings(
            signal,
            income_bracket=homes.income_bracket,
            comfort_band_c=homes.comfort_band_c,
            habit=homes.habit,
            price=event.price,
            outdoor_c=float(weather.outdoor_c[during.start, 0]),
            discomfort_c=0,
            fatigue=fatigue,
        )
        responses[str(signal)] = able & (draw < willingness.chance_of_agreeing(causes))
    return responses


class _Arm:
    """One copy of the homes, under one signal, and what its meters have read."""

    def __init__(self, homes: Households, first_day: Ints) -> None:
        self.dwellings, self._homes = Dwellings(homes, first_day), homes
        self._channels_mwh = dict.fromkeys((*CIRCUITS, "rest", "solar"), 0)
        self._by_step_mwh = np.zeros(STEPS_PER_DAY, np.int64)
        self._event_days_by_step_mwh = np.zeros(STEPS_PER_DAY, np.int64)
        self._in_events_mwh = np.zeros(len(homes), np.int64)
        self._steps = self._offers = self._acceptances = 0

    def count(
        self, day: Day, occurrences: Ints, event: Events | None, curtailed: Flags | None
    ) -> None:
        """`occurrences` of each wall-clock step is 1, but for the hour of a clock change."""
        channels = {**day.circuits_kwh, "rest": day.rest_kwh, "solar": day.solar_kwh}
        for name, kwh in channels.items():
            by_step = _whole_mwh(kwh).sum(axis=1) * occurrences
            self._channels_mwh[name] += int(by_step.sum())
            if name != "solar":
                self._by_step_mwh += by_step
                if event:
                    self._event_days_by_step_mwh += by_step
        self._steps += int(occurrences.sum())
        if event:
            during = event_steps(event)
            self._in_events_mwh += occurrences[during] @ _whole_mwh(day.consumption_kwh[during])
        if curtailed is not None:
            self._offers += len(self._homes)
            self._acceptances += int(curtailed.any(axis=0).sum())

    def totals(self, baseline: "_Arm") -> Totals:
        cuts_mwh = (baseline._in_events_mwh - self._in_events_mwh).tolist()
        return Totals(
            homes=len(self._homes),
            occupant_steps=self._steps * len(self._homes) * self._homes.stratum.adults,
            circuits_mwh={k: v for k, v in self._channels_mwh.items() if k != "solar"},
            solar_mwh=self._channels_mwh["solar"],
            by_step_mwh=self._by_step_mwh.tolist(),
            event_days_by_step_mwh=self._event_days_by_step_mwh.tolist(),
            offers=self._offers,
            acceptances=self._acceptances,
            cut_mwh=sum(cuts_mwh),
            cut_squared=sum(cut * cut for cut in cuts_mwh),
        )


def _whole_mwh(kwh: Floats) -> Ints:
    return (kwh * MWH_PER_KWH + 0.5).astype(np.int64)
