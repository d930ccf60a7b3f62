"""The least-cost plan for a home's next 24 hours."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from homewatt.control.devices import simulation, units
from homewatt.control.devices.model import FOLLOWS_HOME, Device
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
from homewatt.control.planning.home.jobs import KEPT, Job, job_for, window_of
from homewatt.control.planning.home.joining import Brief, brief_for, short_of
from homewatt.control.planning.home.optimising import Optimiser
from homewatt.control.planning.home.presenting import present
from homewatt.control.planning.home.roster import Entry, Roster, roster_for
from homewatt.control.planning.home.storage import battery_course, battery_of
from homewatt.control.planning.home.thermal import HeatStore
from homewatt.control.planning.problem import MOST_LOADS, MOST_ZONES
from homewatt.control.proposals import targets, timing
from homewatt.control.proposals.filing import LIFE, Draft
from homewatt.control.proposals.mandate import piloted_devices, running_terms
from homewatt.control.proposals.model import Scope, Target
from homewatt.control.proposals.plan_requests import PlanRequest, PlanSettings, read_settings
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid

USUAL_HOT_WATER_BY = "06:00"
_NOTICEABLE_C = 0.3
_NO_DEVICES = (
    "This home has no devices that Homewatt can switch. Describe your own car or appliance to be "
    "told when to set its timer, or connect Home Assistant."
)
_BASELINE = (
    "With no plan, each device starts as soon as it can (a metered pump at its usual hours), "
    "setpoints stay as they are, and a battery is idle unless it has a mode of its own."
)


@dataclass
class _Parts:
    """A roster as the optimiser takes it. `targets` and `misses` are by device."""

    misses: dict[str, str]
    jobs: list[Job] = field(default_factory=list)
    stores: list[HeatStore] = field(default_factory=list)
    battery: Device | None = None
    targets: dict[str, Target] = field(default_factory=dict)


def draft_energy_plan(
    ctx: Context, request: PlanRequest, devices: list[Device], notice: timedelta = timedelta(0)
) -> Draft:
    """With `notice`, the plan starts that much later, from the devices' present state."""
    start, brief = next_step(ctx.now + notice), brief_for(ctx, request, devices)
    settings = _settings_for(ctx, request, brief.scope)
    roster = roster_for(ctx, brief, settings, start)
    outside_c = _outside_c(ctx, roster, start)
    day = load_day(ctx, start, settings, [entry.device for entry in roster.entries])
    day.notes += roster.notes
    day.piloted = piloted_devices(ctx)
    parts = _parts_of(ctx, roster, brief, day, outside_c)
    jobs, stores, battery = parts.jobs, parts.stores, parts.battery

    for store in stores:
        store.take_from_base_load(day)
    approved_kw = zip(roster.battery_kw, brief.cycles_under_way_kw(start), strict=True)
    day.base_load_kw = [
        kw + sum(more) for kw, more in zip(day.base_load_kw, approved_kw, strict=True)
    ]

    needed_kwh = [(job, job.load.energy_kwh) for job in jobs]
    storage = battery_of(battery, day) if battery else None
    solution, found = Optimiser(day).optimise(jobs, stores, storage)
    for job, kwh in needed_kwh:
        if job.load.energy_kwh < kwh:
            _report_short(job, kwh, parts, brief, day)
    courses = [job.course(day, found.loads_kw[job.load.name]) for job in jobs]
    courses += [store.course(day, found.setpoints_c[store.device.name]) for store in stores]
    courses += [battery_course(battery, day, found.battery_kw, courses)] if battery else []
    if not any(course.actions for course in courses):
        why = _why_nothing(devices, courses, [*parts.misses.values(), *day.notes], brief)
        raise Conflict(why, code="NOTHING_TO_PLAN")

    kept = {entry.device.id for entry in roster.entries if entry.priority == KEPT}
    met = [target for target in brief.met.values() if target.device not in parts.targets]
    draft = Draft(
        actions=[action for course in courses for action in course.actions],
        reason="".join(f"\n- {course.device.name}: {course.reason}" for course in courses),
        expires_at=min([_decide_by(ctx.now, day, courses, jobs), *brief.decide_by()]),
        kind="plan",
        title=_title(day, brief, parts, courses),
        notes=[*solution.notes],
        targets=[*parts.targets.values(), *(target for target in met if target.stated)],
        scope=brief.scope,
        misses=[*parts.misses.values(), *brief.misses(day, courses, kept | parts.misses.keys())],
    )
    period = "its 24 hours" if notice else "the next 24 hours"
    piloted = [course.device.name for course in courses if course.device.id in day.piloted]
    baseline = None if piloted else "running with no plan"
    timeline = present(draft, day, courses, baseline, period, found.optimal)
    if piloted:
        draft.notes.append(
            f"Autopilot already runs {wording.listing(piloted)}, so no saving is claimed. It "
            "stands aside for whatever this plan sets."
        )
    else:
        draft.notes.append(_BASELINE)
    draft.notes += _draining_notes(devices, courses, day)
    if brief.running:
        held = [brief.unmet[each].text for each in sorted(kept - parts.misses.keys())]
        keeps = f", and keeps to {wording.listing(held)}" if held else ""
        draft.notes.append(f"It takes over from the plan that is running{keeps}.")
    if (limit_kw := settings.import_limit_kw) and timeline.baseline_peak_kw > limit_kw:
        draft.notes.append(f"With no plan, the home would pass its {limit_kw:g} kW import limit.")
    if solution.optimal and not found.optimal:
        draft.notes.append("The time limit was reached: this is the best valid plan found by then.")
    return draft


def _draining_notes(devices: list[Device], courses: list[Course], day: Day) -> list[str]:
    """A battery that runs itself takes a charger for part of the home."""
    planned = [course.device for course in courses]
    if not any(device.kind == "ev_charger" and device.is_remote for device in planned):
        return []
    steered = {*day.piloted, *(device.id for device in planned)}
    return [
        f"{device.name} is not in this plan or its costs. While it follows the home, it can empty "
        "itself into the car. A plan for the whole home, or autopilot, runs the two together."
        for device in devices
        if device.kind == "battery"
        and device.id not in steered
        and device.state.get("target_kw") in (None, FOLLOWS_HOME)
    ]


def _parts_of(
    ctx: Context, roster: Roster, brief: Brief, day: Day, outside_c: list[float]
) -> _Parts:
    """A kept need that can no longer be met is named, and does not stop the rest."""
    parts = _Parts(misses=dict(roster.misses))
    for entry in roster.entries:
        device, need, target = entry.device, entry.need, None
        try:
            if entry.is_heat_store:
                parts.stores.append(_heat_store(ctx, entry, day, outside_c, brief.scope))
                target = _hot_water_target(ctx, entry, day)
            elif device.kind == "battery":
                parts.battery = device
            elif job := job_for(device, need, day, ctx.now, entry.busy):
                job.load.priority = entry.priority
                parts.jobs.append(job)
                if entry.is_stated or device.kind == "ev_charger":
                    target = job.target(day, need, stated=entry.is_stated)
        except Invalid as refusal:
            if entry.priority != KEPT:
                raise
            cause = refusal.detail.partition(". ")[0].rstrip(".")
            parts.misses[device.id] = targets.missed(brief.unmet[device.id], cause)
        if target:
            is_kept = device.id not in brief.asked and brief.kept_need(device.id)
            parts.targets[device.id] = brief.unmet[device.id] if is_kept else target
    if len(parts.jobs) > MOST_LOADS or len(parts.stores) > MOST_ZONES:
        raise Invalid("That is too many devices for one plan. Name some of them.")
    return parts


def _hot_water_target(ctx: Context, entry: Entry, day: Day) -> Target | None:
    if not entry.need.by:
        return None
    step, name = window_of(entry.need, day, ctx.now, None)[1], entry.device.name
    text = f"{name} hot by {day.said(step)}"
    return Target(device=entry.device.id, text=text, kind="hot_water", stated=True, by=day.at(step))


def _report_short(job: Job, needed_kwh: float, parts: _Parts, brief: Brief, day: Day) -> None:
    load, device_id = job.load, job.device.id
    if load.priority == KEPT:
        parts.misses[device_id] = short_of(brief.unmet[device_id], load.energy_kwh, needed_kwh)
    else:
        under = "" if load.max_price is None else " under its price limit"
        day.notes.append(
            f"{load.name} gets only {wording.kwh(load.energy_kwh)} of the "
            f"{wording.kwh(needed_kwh)} that it could use: no more fits{under} by "
            f"{day.said(min(STEPS, load.deadline_step))}."
        )
    target = parts.targets.get(device_id)
    if target and not (target.stated and load.energy_kwh):
        del parts.targets[device_id]


def _why_nothing(
    devices: list[Device], courses: list[Course], notes: list[str], brief: Brief
) -> str:
    if not devices:
        return _NO_DEVICES
    why = [f"{course.device.name}: {course.reason}" for course in courses]
    why += [note for note in notes if any(device.name in note for device in devices)]
    idle = [d.name for d in devices if d.can("start_cycle") and d.id not in brief.named]
    if idle and not why:
        names = wording.listing(idle)
        return f"Only what you ask for is planned for {names}. Say when it must be done."
    running = ["The running plan goes on until you cancel it."] if brief.running else []
    return " ".join(dict.fromkeys(["No plan is needed.", *why, *running]))


def _title(day: Day, brief: Brief, parts: _Parts, courses: list[Course]) -> str:
    if asked := [target.text for target in parts.targets.values() if target.device in brief.asked]:
        more = f", with {wording.count(len(asked) - 2, 'other need')}" if asked[2:] else ""
        return f"Plan: {'; '.join(asked[:2])}{more}"
    names = [course.device.name for course in courses]
    if brief.scope.devices is None or len(names) > 3:
        return f"Plan for the 24 hours from {day.said(0)}"
    return f"Plan for {wording.listing(names)} from {day.said(0)}"


def _decide_by(now: datetime, day: Day, courses: list[Course], jobs: list[Job]) -> datetime:
    """Any later, an action would be missed or a need would fall short."""
    ends = [datetime.fromisoformat(a.until) for c in courses for a in c.actions if a.until]
    starts = [
        day.at(next(step for step, kw in enumerate(course.kw) if kw)) + timing.GRACE
        for course in courses[: len(jobs)]
    ]
    return min(now + LIFE, *ends, *starts)


def _settings_for(ctx: Context, request: PlanRequest, scope: Scope) -> PlanSettings:
    settings = read_settings(ctx)[0]
    if (settings.import_limit_kw or math.inf) < (request.import_limit_kw or 0):
        raise Invalid(
            f"This home's import limit is {settings.import_limit_kw:g} kW. A person can raise it "
            "in the plan settings."
        )
    terms = running_terms(ctx)
    mandates_kw = terms.import_limit_kw if terms else None
    given_kw = settings.import_limit_kw, scope.import_limit_kw, mandates_kw
    limits_kw = [kw for kw in given_kw if kw is not None]
    return settings.model_copy(update={"import_limit_kw": min(limits_kw, default=None)})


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
    ctx: Context, entry: Entry, day: Day, outside_c: list[float], scope: Scope
) -> HeatStore:
    device = entry.device
    if device.kind == "hvac":
        low_c, high_c = (
            _comfort_c(device, day, given) for given in (scope.comfort_min, scope.comfort_max)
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
