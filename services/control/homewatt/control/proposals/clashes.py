"""What a command, vacation or event would do to the running plan, which lies under them all."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from homewatt.control.devices import simulation, units
from homewatt.control.devices.kinds import typical_device
from homewatt.control.devices.model import STARTS, Device, DeviceFailure, State
from homewatt.control.proposals import approval, targets, timing
from homewatt.control.proposals.agenda import as_normal
from homewatt.control.proposals.model import Action, ActionRequest, Target
from homewatt.shared.context import Context
from homewatt.shared.domain import wording

_STEP = timedelta(minutes=5)
_NOTICEABLE_KWH, _NOTICEABLE_PERCENT, _NOTICEABLE_C = 0.1, 0.5, 1


@dataclass(frozen=True)
class _Result:
    drawn_kwh: float
    supplied_kwh: float
    device: Device


def misses_of(ctx: Context, actions: list[Action], devices: list[Device]) -> list[str]:
    """Each device that the plan counts on is simulated, with these actions and without them."""
    if (plan := approval.active_plan(ctx)) is None:
        return []
    others = [found.value for found in approval.live_proposals(ctx) if found.value.kind != "plan"]
    others.sort(key=lambda proposal: proposal.decision.event_id if proposal.decision else "")
    approved = [action for proposal in (plan, *others) for action in proposal.actions]
    due = {each.device: each for each in plan.targets if targets.is_open(plan, each, ctx.now)}
    misses = []
    for device in as_normal(ctx, devices):
        own = [action for action in actions if action.device == device.id]
        steps = targets.planned_kw(plan, device.id)
        if own and (target := due.get(device.id)) and target.firm:
            without, with_it = (_run(ctx, device, approved + more, target.by) for more in ([], own))
            if why := _shortfall(ctx, target, without, with_it):
                misses.append(targets.missed(target, why))
        elif steps and any(action.action == "set_reserve" for action in own):
            planned_kwh, kwh = (
                _run(ctx, device, approved + more, steps[-1][1]).supplied_kwh for more in ([], own)
            )
            if kwh < planned_kwh - _NOTICEABLE_KWH:
                misses.append(
                    f"{device.name} would give {wording.kwh(kwh)} of the "
                    f"{wording.kwh(planned_kwh)} that the running plan counts on."
                )
    return misses


def _shortfall(ctx: Context, target: Target, without: _Result, with_it: _Result) -> str | None:
    if target.kind == "charge":
        planned, reached = (each.device.number("charge_percent") for each in (without, with_it))
        is_short = reached < min(planned, target.target_percent or 100) - _NOTICEABLE_PERCENT
        return f"the car would reach about {reached:.0f}%" if is_short else None
    if target.kind == "hot_water":
        planned, reached = (each.device.number("temperature_c") for each in (without, with_it))
        degrees = units.shown(round(reached), "C", ctx.home.temperature_unit)
        return (
            f"the water would be at about {degrees}" if reached < planned - _NOTICEABLE_C else None
        )
    if with_it.drawn_kwh < without.drawn_kwh - _NOTICEABLE_KWH:
        return f"it would get {with_it.drawn_kwh / without.drawn_kwh:.0%} of what is left"
    return None


def _run(ctx: Context, device: Device, actions: list[Action], end: datetime) -> _Result:
    """`actions` are in order of approval."""
    known = {key: value for key, value in device.state.items() if value is not None}
    model = typical_device(device.kind, ctx.now)
    model.state |= {"max_rate_kw": device.ratings.power_kw, "charge_limit_percent": 100.0} | known
    model.ratings = device.ratings.model_copy()
    if device.kind == "ev_charger" and "charge_percent" not in known:
        model.ratings.capacity_kwh = 10_000  # so that it takes whatever it is given
    if device.kind == "ev_charger" and device.driver != "simulated":
        model.ratings.daily_kwh = 0
    own = [a for a in actions if a.device == device.id and a.stage != "over" and not a.when]
    normal, at, kwh = dict(model.state), ctx.now, []
    sent: State = {}
    while at < end:
        settings = _settings_at(own, at, ctx.now)
        settings.pop("speed_rpm", None)  # a slower pump still runs its hours
        changes = {key: normal.get(key) for key in sent.keys() - settings.keys()}
        changes |= {key: value for key, value in settings.items() if sent.get(key) != value}
        with suppress(DeviceFailure):
            simulation.change(model, changes)
        sent, after = settings, min(end, at + _STEP - timedelta(seconds=at.timestamp() % 300))
        kwh.append(simulation.run(model, ctx.home, at, after))
        at = after
    return _Result(sum(max(0, each) for each in kwh), -sum(min(0, each) for each in kwh), model)


def _settings_at(actions: list[Action], instant: datetime, now: datetime) -> State:
    """A temporary setting lies over lasting ones, but for those approved and made after it."""
    begun = [(action, action.at or now) for action in actions if (action.at or now) <= instant]
    lasting = [(n, a, at) for n, (a, at) in enumerate(begun) if not (a.until or a.minutes)]
    lasting.sort(key=lambda each: each[2])
    settings = {key: value for _, action, _ in lasting for key, value in action.after.items()}
    for rank, (action, start) in enumerate(begun):
        if instant < (action.until or start + timedelta(minutes=action.minutes or 0)):
            settings |= action.after
            for _, later, _ in (each for each in lasting if each[0] > rank and each[2] >= start):
                settings |= {
                    key: value for key, value in later.after.items() if key in action.after
                }
    return settings


def full_rate_for(
    ctx: Context, actions: list[Action], devices: list[Device]
) -> list[ActionRequest]:
    """Someone who starts a charger wants its own rate, not the one that the plan has chosen."""
    starts = [a for a in actions if a.action == "start_charging" and not (a.recurrence or a.when)]
    if not starts or (plan := approval.active_plan(ctx)) is None:
        return []
    lifts, normal = [], {device.id: device for device in as_normal(ctx, devices)}
    for start in starts:
        device, at = normal[start.device], start.at or ctx.now
        rate_kw = device.number("max_rate_kw")
        if not rate_kw or any(_is_cap(action, device) for action in actions):
            continue
        end = start.until or at + _time_to_fill(device, rate_kw)
        caps = [a for a in plan.actions if _is_cap(a, device) and a.stage != "over"]
        if ends := [a.until for a in caps if a.at and a.until and a.at < end and a.until > at]:
            lifts.append(
                ActionRequest(
                    device=device.id,
                    action="set_max_rate",
                    value=rate_kw,
                    at=start.at and start.at.isoformat(),
                    until=min(end, max(ends)).isoformat(),
                )
            )
    return lifts


def _is_cap(action: Action, device: Device) -> bool:
    return (action.device, action.action) == (device.id, "set_max_rate")


def _time_to_fill(device: Device, rate_kw: float) -> timedelta:
    """To the next whole hour, or a day if the car does not say how full it is."""
    ratings = device.ratings
    if not ratings.capacity_kwh or device.state.get("charge_percent") is None:
        return timedelta(days=1)
    kwh = (100 - device.number("charge_percent")) / 100 * ratings.capacity_kwh / ratings.efficiency
    return timedelta(hours=kwh // rate_kw + 1)


def later_starts(ctx: Context, actions: list[Action]) -> list[str]:
    """Running an appliance now, or stopping a device, does not take it out of the plan."""
    final = ("start_cycle", "cancel_cycle", "stop_charging", "turn_off")
    touched = {a.device for a in actions if a.action in final and not (a.until or a.when)}
    plan = approval.active_plan(ctx) if touched else None
    needed = touched & {target.device for target in plan.targets} if plan else set()
    notes = {
        action.device: f"The running plan will still start {action.device_name} on "
        f"{timing.said(action.at, ctx.home.zone)}. Withdraw that need if you do not want it to."
        for action in reversed(plan.actions if plan else [])
        if action.device in needed
        and action.action in STARTS
        and action.stage == "waiting"
        and action.at
    }
    return list(notes.values())
