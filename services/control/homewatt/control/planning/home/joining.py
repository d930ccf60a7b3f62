"""A request joins the running plan: it keeps that plan's devices, limits and unmet needs."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from homewatt.control.devices import naming
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.day import STEP, STEP_HOURS, STEPS, Course, Day, next_step
from homewatt.control.proposals import targets, timing
from homewatt.control.proposals.approval import active_plan
from homewatt.control.proposals.model import Proposal, Scope, Target
from homewatt.control.proposals.plan_requests import Need, PlanRequest
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

_NOTICEABLE_KWH, _NOTICEABLE_PERCENT = 0.1, 1


@dataclass
class Brief:
    """What a plan is to do. Devices go by their ids."""

    devices: list[Device]  # as they will be when the running plan hands over
    scope: Scope
    asked: dict[str, Need]
    named: set[str]
    handover: datetime
    running: Proposal | None = None
    unmet: dict[str, Target] = field(default_factory=dict)
    met: dict[str, Target] = field(default_factory=dict)  # or withdrawn, and not yet due

    def kept_need(self, device_id: str) -> Need | None:
        """What is left of a need that was stated for the running plan."""
        target = self.unmet.get(device_id)
        if not (self.running and target and target.stated):
            return None
        return Need(
            device=device_id,
            target_percent=target.target_percent,
            energy_kwh=self._left_kwh(target) if target.kind == "energy" else None,
            by=target.by.isoformat(),
            not_before=target.not_before and target.not_before.isoformat(),
            max_price=target.max_price,
        )

    def _left_kwh(self, target: Target) -> float:
        assert self.running
        return round(targets.planned_kwh(self.running, target.device, self.handover, target.by), 2)

    def misses(self, day: Day, courses: list[Course], kept: set[str]) -> list[str]:
        """Of the needs that this plan replaces or leaves out, those that it would not meet."""
        found, planned_kw = [], {course.device.id: course.kw for course in courses}
        for target in self.unmet.values():
            if target.device in kept or target.kind == "hot_water" or not target.firm:
                continue
            kw = planned_kw.get(target.device, [])
            kwh = sum(p for step, p in enumerate(kw) if day.at(step) < target.by) * STEP_HOURS
            if kwh < self._left_kwh(target) - _NOTICEABLE_KWH:
                found.append(short_of(target, kwh, self._left_kwh(target)))
        return found

    def decide_by(self) -> list[datetime]:
        """The running plan goes on meanwhile, and what it does would then be done twice."""
        times = []
        for target in (each for each in self.unmet.values() if each.kind != "hot_water"):
            starts = [start for start, _, _ in self._steps(target) if start >= self.handover]
            grace = timedelta(0) if target.kind == "cycle" else timing.GRACE
            times += [start + grace for start in starts[:1]]
        return times

    def cycles_under_way_kw(self, start: datetime) -> list[float]:
        kw = [0.0] * STEPS
        for target in (t for t in self.met.values() if t.kind == "cycle" and not t.withdrawn):
            for first, _, power in self._steps(target):
                if first >= start:
                    kw[(first - start) // STEP] += power
        return kw

    def _steps(self, target: Target) -> list[tuple[datetime, datetime, float]]:
        return targets.planned_kw(self.running, target.device) if self.running else []


def short_of(target: Target, kwh: float, needed_kwh: float) -> str:
    if not kwh or target.kind == "cycle":
        return targets.missed(target, "it would not run in time")
    got = f"it would get {wording.kwh(kwh)} of the {wording.kwh(needed_kwh)} that it still needs"
    return targets.missed(target, got)


def brief_for(ctx: Context, request: PlanRequest, devices: list[Device]) -> Brief:
    """A request that states nothing plans the whole home afresh, and keeps only the needs."""
    asked = needs_by_device(request.needs, devices)
    only = {naming.named(name, devices).id for name in request.devices or []}
    without = {naming.named(name, devices).id for name in request.without}
    named = only | asked.keys()
    if both := [device.name for device in devices if device.id in named & without]:
        raise Invalid(f"{both[0]} is both asked for and left out. Choose one.")
    scope = Scope(
        devices=None if request.devices is None else sorted(only - asked.keys()),
        without=sorted(without),
        **request.model_dump(include={"comfort_min", "comfort_max", "import_limit_kw"}),
    )
    brief = Brief(devices, scope, asked, named, next_step(ctx.now))
    if (running := active_plan(ctx)) is None:
        return brief
    if request != PlanRequest():
        brief.scope = _joined(running.scope, scope, named)
    brief.running = running
    brief.devices = [_at_handover(each, running, ctx.now, brief.handover) for each in devices]
    present = {device.id: device for device in brief.devices}
    for target in running.targets:
        if (device := present.get(target.device)) and target.by > brief.handover:
            is_unmet = targets.is_open(running, target, brief.handover) or _is_low(device, target)
            (brief.unmet if is_unmet else brief.met)[target.device] = target
    return brief


def _joined(old: Scope, new: Scope, named: set[str]) -> Scope:
    comfort = old if new.comfort_min is None and new.comfort_max is None else new
    is_whole_home = old.devices is None or new.devices is None
    return Scope(
        devices=None if is_whole_home else sorted({*(old.devices or []), *(new.devices or [])}),
        without=sorted({*old.without, *new.without} - named),
        comfort_min=comfort.comfort_min,
        comfort_max=comfort.comfort_max,
        import_limit_kw=old.import_limit_kw if new.import_limit_kw is None else new.import_limit_kw,
    )


def _at_handover(device: Device, running: Proposal, now: datetime, handover: datetime) -> Device:
    """The running plan keeps a car or a battery going until the next quarter hour."""
    kwh, ratings = targets.planned_kwh(running, device.id, now, handover), device.ratings
    if not (kwh and ratings.capacity_kwh) or device.state.get("charge_percent") is None:
        return device
    stored_kwh = kwh * ratings.efficiency if kwh > 0 else kwh / ratings.efficiency
    percent = device.number("charge_percent") + 100 * stored_kwh / ratings.capacity_kwh
    charge = {"charge_percent": min(100.0, max(0.0, percent))}
    return device.model_copy(update={"state": device.state | charge})


def _is_low(device: Device, target: Target) -> bool:
    """A car that is still plugged in can be short though the plan has done all that it meant to."""
    if target.withdrawn or target.target_percent is None or device.state.get("connected") is False:
        return False
    return device.number("charge_percent", 100) < target.target_percent - _NOTICEABLE_PERCENT


def needs_by_device(needs: list[Need], devices: list[Device]) -> dict[str, Need]:
    found: dict[str, Need] = {}
    for need in needs:
        device = naming.named(need.device, devices)
        if device.id in found:
            raise Invalid(f"{device.name} has two needs. Give it one.")
        if device.kind in ("hvac", "battery") and need != Need(device=need.device):
            raise Invalid(f"{device.name} takes no amount or deadline. Name it alone.")
        if need.max_price is not None and need.is_for_heat(device):
            raise Invalid(f"A price limit could leave {device.name} cold. Give it a deadline.")
        found[device.id] = need.model_copy(update={"device": device.id})
    return found
