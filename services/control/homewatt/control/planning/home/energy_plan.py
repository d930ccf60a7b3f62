"""The least-cost plan for a home's next 24 hours."""

from datetime import datetime, timedelta

from homewatt.control.devices import simulation, units
from homewatt.control.devices.model import Device
from homewatt.control.planning.home import thermal
from homewatt.control.planning.home.day import (
    STEP,
    STEPS,
    Course,
    Day,
    load_day,
    next_step,
    outdoor_c,
)
from homewatt.control.planning.home.jobs import ASKED, USUAL, Job, job_for, window_of
from homewatt.control.planning.home.optimising import Optimiser
from homewatt.control.planning.home.presenting import present
from homewatt.control.planning.home.requests import PlanRequest, PlanSettings, read_settings
from homewatt.control.planning.home.roster import Entry, Roster, roster_for
from homewatt.control.planning.home.storage import battery_course, battery_of
from homewatt.control.planning.home.thermal import HeatStore
from homewatt.control.planning.problem import MOST_LOADS, MOST_ZONES
from homewatt.control.proposals import timing
from homewatt.control.proposals.approval import active_plan
from homewatt.control.proposals.filing import LIFE, Draft
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Invalid

USUAL_HOT_WATER_BY = "06:00"
_NOTICEABLE_C = 0.3
_NO_DEVICES = (
    "This home has no devices to plan. Connect some with `homewatt home-assistant connect`, or "
    "simulate one with `homewatt devices add`."
)
_BASELINE = (
    "With no plan, each device starts as soon as it can (a metered pump at its usual hours), "
    "setpoints stay as they are, and a battery is idle."
)


def draft_energy_plan(
    ctx: Context, request: PlanRequest, devices: list[Device], notice: timedelta = timedelta(0)
) -> Draft:
    """With `notice`, the plan starts that much later, from the devices' present state."""
    start, settings = next_step(ctx.now + notice), _settings_for(ctx, request)
    roster = roster_for(ctx, devices, request, settings, start)
    outside_c = _outside_c(ctx, roster, start)
    day = load_day(ctx, start, settings, [entry.device for entry in roster.entries])
    day.notes += roster.notes

    jobs, stores, battery = [], [], None
    for entry in roster.entries:
        if entry.is_heat_store:
            stores.append(_heat_store(ctx, entry, day, outside_c, request))
        elif entry.device.kind == "battery":
            battery = entry.device
        elif job := job_for(entry.device, entry.need, day, ctx.now, entry.busy):
            job.load.priority = ASKED if entry.asked else USUAL
            jobs.append(job)
    if len(jobs) > MOST_LOADS or len(stores) > MOST_ZONES:
        raise Invalid("That is too many devices for one plan. Name some in `devices`.")

    for store in stores:
        store.take_from_base_load(day)
    day.base_load_kw = list(map(sum, zip(day.base_load_kw, roster.battery_kw, strict=True)))

    optimiser = Optimiser(day)
    storage = battery_of(battery, day) if battery else None
    needed_kwh = [(job, job.load.energy_kwh) for job in jobs]
    solution, found = optimiser.optimise(jobs, stores, storage)
    day.notes += [
        f"{job.load.name} gets only {wording.kwh(max(0, job.load.energy_kwh))} of the "
        f"{wording.kwh(kwh)} that it could use: no more fits"
        f"{'' if job.load.max_price is None else ' under its price limit'} by "
        f"{day.said(min(STEPS, job.load.deadline_step))}."
        for job, kwh in needed_kwh
        if job.load.energy_kwh < kwh
    ]
    courses = [job.course(day, found.loads_kw[job.load.name]) for job in jobs]
    courses += [store.course(day, found.setpoints_c[store.device.name]) for store in stores]
    courses += [battery_course(battery, day, found.battery_kw)] if battery else []
    if not any(course.actions for course in courses):
        why = [f"{course.device.name}: {course.reason}" for course in courses] + roster.notes
        why += [note for note in day.notes if note.startswith(tuple(d.name for d in devices))]
        why = list(dict.fromkeys(why))
        hint = "No plan is needed." if devices else _NO_DEVICES
        raise Conflict(" ".join([hint, *why]), code="NOTHING_TO_PLAN")

    draft = Draft(
        actions=[action for course in courses for action in course.actions],
        reason="".join(f"\n- {course.device.name}: {course.reason}" for course in courses),
        expires_at=_decide_by(ctx.now, day, courses, jobs),
        kind="plan",
        title=f"Plan for the 24 hours from {day.said(0)}",
        notes=[*solution.notes],
    )
    period = "its 24 hours" if notice else "the next 24 hours"
    timeline = present(draft, day, courses, "running with no plan", period, found.optimal)
    draft.notes.append(_BASELINE)
    if running := active_plan(ctx):
        draft.notes.append(f"It replaces the plan that is running ({running.title}).")
    if (limit_kw := settings.import_limit_kw) and timeline.baseline_peak_kw > limit_kw:
        draft.notes.append(f"With no plan, the home would pass its {limit_kw:g} kW import limit.")
    if solution.optimal and not found.optimal:
        draft.notes.append("The time limit was reached: this is the best valid plan found by then.")
    return draft


def _decide_by(now: datetime, day: Day, courses: list[Course], jobs: list[Job]) -> datetime:
    """Any later, an action would be missed or a need would fall short."""
    ends = [datetime.fromisoformat(a.until) for c in courses for a in c.actions if a.until]
    starts = [
        day.at(next(step for step, kw in enumerate(course.kw) if kw)) + timing.GRACE
        for course in courses[: len(jobs)]
    ]
    return min(now + LIFE, *ends, *starts)


def _settings_for(ctx: Context, request: PlanRequest) -> PlanSettings:
    settings, asked_kw = read_settings(ctx)[0], request.import_limit_kw
    if asked_kw is None:
        return settings
    if settings.import_limit_kw is not None and asked_kw > settings.import_limit_kw:
        raise Invalid(
            f"This home's import limit is {settings.import_limit_kw:g} kW. A person can raise it "
            "in the plan settings."
        )
    return settings.model_copy(update={"import_limit_kw": asked_kw})


def _outside_c(ctx: Context, roster: Roster, start: datetime) -> list[float]:
    """With no weather, a simulated house keeps its own climate and a real one is left alone."""
    rooms = [entry for entry in roster.entries if entry.device.kind == "hvac"]
    if rooms and (known := outdoor_c(ctx, start)):
        return known
    for entry in rooms:
        if entry.device.driver != "simulated":
            roster.entries.remove(entry)
            roster.notes.append(
                f"{entry.device.name} is left alone: there is no weather forecast for this home."
            )
    return [simulation.typical_outdoor_c(ctx.home, start + step * STEP) for step in range(STEPS)]


def _heat_store(
    ctx: Context, entry: Entry, day: Day, outside_c: list[float], request: PlanRequest
) -> HeatStore:
    device = entry.device
    if device.kind == "hvac":
        low_c, high_c = (
            _comfort_c(device, day, given) for given in (request.comfort_min, request.comfort_max)
        )
        store = thermal.room(device, day, outside_c, (low_c, high_c))
    else:
        if entry.need.target_percent is not None:
            raise Invalid(f"{device.name} reports no charge. Give it only a deadline.")
        by_step = window_of(entry.need, day, ctx.now, USUAL_HOT_WATER_BY)[1]
        store = thermal.tank(device, day, by_step)
        if entry.need.by:
            _check_hot_water(store, day, by_step)
    reached_c = store.replay(store.held_c())[1]
    missed = [
        store.sign * (ease - reached) > _NOTICEABLE_C
        for ease, reached in zip(store.ease_c, reached_c, strict=True)
    ]
    if any(missed):
        day.notes.append(f"Even at full power, {device.name} misses its band {day.spans(missed)}.")
    return store


def _comfort_c(device: Device, day: Day, given: float | None) -> float | None:
    if given is None:
        return None
    degrees_c = units.celsius(given) if day.home.temperature_unit == "F" else given
    low_c, high_c = (thermal.within_range(device, extreme) for extreme in (-100, 200))
    if not low_c <= degrees_c <= high_c:
        raise Invalid(
            f"{day.degrees(degrees_c)} is out of range for {device.name}. Choose a comfort band "
            f"from {day.degrees(low_c)} to {day.degrees(high_c)}.",
            code="OUT_OF_RANGE",
        )
    return degrees_c


def _check_hot_water(store: HeatStore, day: Day, by_step: int) -> None:
    reached_c = [store.physics.start_c, *store.replay(store.held_c())[1]]
    hot = [degrees >= store.normal_c - _NOTICEABLE_C for degrees in reached_c]
    if by_step > STEPS:
        raise Invalid(f"The plan ends at {day.said(STEPS)}. Ask for hot water before then.")
    if not hot[by_step]:
        later = [step for step in range(by_step, STEPS) if hot[step]][:1]
        ways_out = [f"Ask for it by {day.said(step)}." for step in later] + ["Lower its setpoint."]
        raise Invalid(
            f"{store.device.name} can reach at most {day.degrees(reached_c[by_step])} by "
            f"{day.said(by_step)}, short of {day.degrees(store.normal_c)}. {' '.join(ways_out)}",
            code="INFEASIBLE_PLAN",
            ways_out=ways_out,
        )
