"""Scheduling chargers, pumps, rooms and tanks with the planner, and keeping to what was planned.

The last schedule is fitted to what has been measured since. It gives way to a fresh one only if it
no longer works, or the fresh one is worth a change.
"""

import math
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import numpy as np

from homewatt.control.autopilot.needs import Due, due_for
from homewatt.control.autopilot.plan import Course, Situation
from homewatt.control.devices.model import Device
from homewatt.control.planning.home import thermal
from homewatt.control.planning.home.day import STEP, STEP_HOURS, STEPS, Day, flows, runs
from homewatt.control.planning.home.jobs import KEPT, Job, full_power_kw
from homewatt.control.planning.home.optimising import Optimiser
from homewatt.control.planning.home.thermal import HeatStore
from homewatt.control.planning.problem import Load
from homewatt.control.planning.validator import cost_of
from homewatt.control.proposals.mandate import JOB_KINDS, STORE_KINDS, RegularNeed
from homewatt.shared.errors import Invalid

CHANGE_WORTH_KWH = 0.25  # a fresh schedule, and each change in it, must save this energy's price
_EARLY_STEPS = 2  # a need is planned to be met this long before it is due
_IN_HAND = 1.08  # a car that charges more slowly than was thought then keeps its rate
_MOST_STARTS = 3
_SLOW = timedelta(hours=20)  # a need that takes longer is begun before it is within a day
_WORTH_GOING_EARLY = 0.05  # of the mean price, since later prices and sun are less sure
_USUAL_HOT_WATER = RegularNeed(device="", by="06:00")
_COOLER_C, _NEGLIGIBLE_KWH = 0.5, 0.02


class Loads:
    """`day` loses from its base load what the stores are taken to draw when left alone."""

    def __init__(self, situation: Situation, day: Day, highest_kw: list[float]) -> None:
        self._situation, self._day, home = situation, day, situation.home
        self.dues: dict[str, Due] = {}
        self.stores: dict[str, HeatStore] = {}
        self.jobs = {each.id: each for each in situation.devices if each.kind in JOB_KINDS}
        for device in self.jobs.values():
            given_kwh = situation.given_kwh.get(device.id, 0)
            if due := due_for(device, situation.mandate.terms, home, situation.now, given_kwh):
                self.dues[device.id] = due
        whole_kw = day.base_load_kw
        for device in (each for each in situation.devices if each.kind in STORE_KINDS):
            self.stores[device.id] = self._store(device)
            self.stores[device.id].take_from_base_load(day)
        self._cautious = self._with_headroom(highest_kw, whole_kw)
        self._mean_price = sum(map(abs, day.prices.import_price)) / STEPS or 0.01

    def schedule(self, last: dict[str, Course], *, afresh: bool) -> dict[str, Course]:
        """`last` starts with the present step."""
        kept = {name: self._kept_job(name, last.get(name)) for name in self.jobs}
        kept |= {name: self._kept_store(name, last.get(name)) for name in self.stores}
        working = {name: course for name, course in kept.items() if course}
        if len(working) == len(kept) and not afresh:
            return self._within_limit(working)
        chosen, worth = self._fresh(), CHANGE_WORTH_KWH * self._mean_price
        for name in self.stores.keys() & working.keys():
            if longer := self._kept_store(name, last[name], chosen[name].setpoints_c):
                working[name] = longer
        trials = [working, *({name: course} for name, course in working.items())]
        for trial in trials:
            if self._cost(chosen | trial) <= self._cost(chosen) + worth:
                chosen |= trial
        return self._within_limit(chosen)

    def _within_limit(self, courses: dict[str, Course]) -> dict[str, Course]:
        """Whatever its model says, a thermostat that is told to get ahead runs flat out."""
        limit_kw = self._day.settings.import_limit_kw
        if limit_kw is None:
            return courses
        drawn = zip(
            self._cautious.base_load_kw, *(courses[name].kw for name in self.jobs), strict=True
        )
        spare_kw = limit_kw - sum(store.physics.power_kw for store in self.stores.values())
        is_tight = [sum(kw) > spare_kw for kw in drawn]
        for name, store in self.stores.items():
            setpoints_c = [
                store.normal_c if tight and store.sign * (degrees - store.normal_c) > 0 else degrees
                for degrees, tight in zip(courses[name].setpoints_c, is_tight, strict=True)
            ]
            courses[name] = self._following(name, setpoints_c)
        return courses

    def _with_headroom(self, highest_kw: list[float], whole_kw: list[float]) -> Day:
        """Wherever the import limit could bind, the home is taken to draw its most."""
        day, limit_kw = self._day, self._day.settings.import_limit_kw
        if limit_kw is None:
            return day
        most_kw = sum(map(full_power_kw, self.jobs.values()))
        most_kw += sum(store.physics.power_kw for store in self.stores.values())
        base_kw = [
            min(limit_kw, max(base, high - (whole - base))) if high + most_kw > limit_kw else base
            for base, whole, high in zip(day.base_load_kw, whole_kw, highest_kw, strict=False)
        ]
        return replace(day, base_load_kw=base_kw)

    def _fresh(self) -> dict[str, Course]:
        """A need comes before the time in hand, and before the headroom under the limit."""
        wanted = {name: self._wanted(name) for name in self.jobs}
        limit_kw = self._day.settings.import_limit_kw or math.inf
        usual = replace(
            self._day, base_load_kw=[min(limit_kw, kw) for kw in self._day.base_load_kw]
        )
        for day, early_steps in ((self._cautious, _EARLY_STEPS), (self._cautious, 0), (usual, 0)):
            courses = self._solved(day, early_steps)
            if all(sum(courses[n].kw) * STEP_HOURS > kwh - 0.05 for n, (kwh, _) in wanted.items()):
                break
        for name in self.jobs:
            courses[name] = self._kept_job(name, courses[name]) or self._at_once(
                name, courses[name]
            )
        return courses

    def _solved(self, day: Day, early_steps: int) -> dict[str, Course]:
        def jobs() -> list[Job]:
            return [job for name in self.jobs if (job := self._job(name, early_steps))]

        held = {name: self._following(name, store.held_c()) for name, store in self.stores.items()}
        found = None
        if self.stores:
            with suppress(Invalid):  # no setpoints keep within the limit, so they are left alone
                found = Optimiser(day, CHANGE_WORTH_KWH).optimise(
                    jobs(), [*self.stores.values()], None
                )[1]
        if found is None and jobs():
            drawn = zip(day.base_load_kw, *(each.kw for each in held.values()), strict=True)
            limit_kw = day.settings.import_limit_kw
            base_kw = [sum(kw) if limit_kw is None else min(limit_kw, sum(kw)) for kw in drawn]
            with suppress(Invalid):
                found = Optimiser(replace(day, base_load_kw=base_kw), CHANGE_WORTH_KWH).optimise(
                    jobs(), [], None
                )[1]
        courses = held | {name: Course(kw=[0] * STEPS) for name in self.jobs}
        for name, store in self.stores.items():
            if found and (setpoints_c := found.setpoints_c.get(store.device.name)):
                courses[name] = self._following(name, setpoints_c)
        for name, device in self.jobs.items():
            if found and device.name in found.loads_kw:
                courses[name] = Course(kw=_evened(found.loads_kw, device, day))
        return courses

    def _wanted(self, name: str) -> tuple[float, int]:
        """The energy to give within the plan, and the step by which."""
        due, power_kw = self.dues.get(name), full_power_kw(self.jobs[name])
        if due is None or due.is_met:
            return 0, 0
        stop = (due.by - self._day.start) // STEP
        if stop <= STEPS:
            return due.energy_kwh, max(1, stop)
        early_kwh = self._cheaper_early_kwh(due.energy_kwh, power_kw, stop)
        if due.energy_kwh / power_kw < _SLOW.total_seconds() / 3600:
            return early_kwh, STEPS
        return max(early_kwh, due.energy_kwh - 0.8 * (stop - STEPS) * STEP_HOURS * power_kw), STEPS

    def _cheaper_early_kwh(self, energy_kwh: float, power_kw: float, stop: int) -> float:
        """Of a need that is due after the plan, the part whose cheapest steps lie within it."""
        prices, forecast = self._situation.prices, self._situation.forecast
        on_solar = (np.subtract(forecast.solar_kw, forecast.base_load_kw) / power_kw).clip(0, 1)
        price = on_solar * prices.export_price + (1 - on_solar) * prices.import_price
        price = np.append(price, np.resize(price[-STEPS:], stop))[:stop]  # later days as the last
        price[:STEPS] += _WORTH_GOING_EARLY * self._mean_price
        steps = price.argsort()
        step_kwh = power_kw * np.where(steps == 0, self.hours_in(0), STEP_HOURS)
        taken_kwh = np.diff(step_kwh.cumsum().clip(max=energy_kwh), prepend=0)
        return float(taken_kwh[steps < STEPS - _EARLY_STEPS].sum())

    def _job(self, name: str, early_steps: int) -> Job | None:
        device, (energy_kwh, stop) = self.jobs[name], self._wanted(name)
        power_kw, rate = full_power_kw(device), device.can("set_max_rate")
        if energy_kwh <= _NEGLIGIBLE_KWH or stop <= early_steps:
            return None
        load = Load(
            name=device.name,
            power_kw=power_kw,
            energy_kwh=min(
                energy_kwh * (_IN_HAND if rate else 1), power_kw * (stop - early_steps) * STEP_HOURS
            ),
            earliest_step=0,
            deadline_step=stop - early_steps,
            mode="variable" if rate else "on_off",
            min_power_kw=min(power_kw, (rate and rate.minimum) or 0),
            max_starts=_MOST_STARTS,
            priority=KEPT,
        )
        return Job(device, load)

    def _kept_job(self, name: str, course: Course | None) -> Course | None:
        """Cut short if less is needed than was thought, and run on if more."""
        (left_kwh, stop), kw = self._wanted(name), [0.0] * STEPS
        planned = course.kw[:stop] if course else []
        on = [step for step, power_kw in enumerate(planned) if power_kw]
        if on:
            planned = planned[: on[-1]] + [planned[on[-1]]] * (stop - on[-1])
        for step, power_kw in enumerate(planned):
            if left_kwh > _NEGLIGIBLE_KWH:
                kw[step] = power_kw
                left_kwh -= power_kw * self.hours_in(step)
        return Course(kw=kw) if left_kwh <= _NEGLIGIBLE_KWH else None

    def _at_once(self, name: str, course: Course) -> Course:
        """With no import limit in its way, a need that is short gets all the power there is."""
        if self._day.settings.import_limit_kw is not None:
            return course
        stop, power_kw = self._wanted(name)[1], full_power_kw(self.jobs[name])
        return Course(kw=[power_kw * (step < stop) for step in range(STEPS)])

    def hours_in(self, step: int) -> float:
        """Part of the first step may have passed."""
        return STEP_HOURS * min(1, (self._day.at(step + 1) - self._situation.now) / STEP)

    def _store(self, device: Device) -> HeatStore:
        situation, day = self._situation, self._day
        if device.kind == "water_heater":
            needs = situation.mandate.terms.needs_of(device.id) or [_USUAL_HOT_WATER]
            steps = [(n.next_due(situation.now, day.home.zone) - day.start) // STEP for n in needs]
            store = thermal.tank(device, day)
            for step in (each for each in steps if 0 < each <= STEPS):
                store.ease_c[step - 1] = store.normal_c
            return store
        assert situation.outdoor_c and situation.mandate.band_c, "or it would not be steered"
        store = thermal.room(device, day, situation.outdoor_c, situation.mandate.band_c)
        dear = thermal.dear_steps(day)
        store.ease_c = [
            ease_c if is_dear else store.normal_c
            for ease_c, is_dear in zip(store.ease_c, dear, strict=True)
        ]
        return store

    def _kept_store(
        self, name: str, course: Course | None, then_c: list[float] | None = None
    ) -> Course | None:
        store = self.stores[name]
        if course is None or course.normal_c != store.normal_c:
            return None
        kept_c = course.setpoints_c
        kept = self._following(name, kept_c + (then_c or store.held_c())[len(kept_c) :])
        if store.device.kind == "water_heater":
            reached = zip(store.replay(kept.setpoints_c)[1], store.zone().min_c, strict=True)
            if any(degrees < least_c - _COOLER_C for degrees, least_c in reached):
                return None
        return kept

    def _following(self, name: str, setpoints_c: list[float]) -> Course:
        store = self.stores[name]
        kw = [round(power_kw, 3) for power_kw in store.replay(setpoints_c)[0]]
        return Course(kw=kw, setpoints_c=setpoints_c, normal_c=store.normal_c)

    def _cost(self, courses: dict[str, Course]) -> float:
        """Heat that is left in a store at the end is credited, and the import limit is dear."""
        loads, idle = {name: course.kw for name, course in courses.items()}, [0.0] * STEPS
        problem = self._day.problem()
        cost = cost_of(problem, flows(problem, loads, idle))
        for name, store in self.stores.items():
            end_c = store.replay(courses[name].setpoints_c)[1][-1]
            cost -= end_c / store.physics.degrees_per_kwh * self._mean_price
        for name in self.jobs:  # whole steps overshoot a need, but the device stops when it is met
            over_kwh = sum(courses[name].kw) * STEP_HOURS - self._wanted(name)[0]
            cost -= over_kwh * (
                min(problem.import_price) if over_kwh > 0 else 10 * self._mean_price
            )
        changes = sum(len(list(runs(each.setpoints_c or each.kw))) for each in courses.values())
        cost += changes * CHANGE_WORTH_KWH * self._mean_price
        peaks_kw = flows(self._cautious.problem(), loads, idle).import_kw
        over_kw = sum(max(0, kw - problem.import_limit_kw) for kw in peaks_kw)
        return cost + over_kw * self._mean_price


def _evened(loads_kw: dict[str, list[float]], device: Device, day: Day) -> list[float]:
    """A spell that mixes two neighbouring rates takes the higher, if that fits the limit."""
    kw, rate = [round(each, 3) for each in loads_kw[device.name]], device.can("set_max_rate")
    others = [each for name, each in loads_kw.items() if name != device.name]
    others_kw = [sum(each) for each in zip(day.base_load_kw, *others, strict=True)]
    for first, stop, is_on in list(runs([each > 0 for each in kw])):
        low_kw, high_kw = min(kw[first:stop]), max(kw[first:stop])
        if is_on and rate and high_kw - low_kw <= (rate.step or 0) + 0.01:
            fits = max(others_kw[first:stop]) + high_kw <= (
                day.settings.import_limit_kw or math.inf
            )
            kw[first:stop] = [high_kw if fits else low_kw] * (stop - first)
    return kw
