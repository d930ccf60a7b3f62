"""The live loop. Every five minutes it looks at the devices, and each quarter hour it plans."""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from homewatt.control.autopilot import gathering, observing
from homewatt.control.autopilot.controller import decide
from homewatt.control.autopilot.journal import Journal
from homewatt.control.autopilot.memory import Seen, find_memory
from homewatt.control.autopilot.needs import CLOSE_ENOUGH_KWH, Due, due_for, risk_to
from homewatt.control.autopilot.orders import (
    Order,
    for_a_job,
    keeping,
    orders_for,
    safe_state,
    switched,
)
from homewatt.control.autopilot.plan import Plan, Situation
from homewatt.control.autopilot.steering import Steering
from homewatt.control.devices import watchdog
from homewatt.control.devices.inventory import read_devices, stored_devices, write_device
from homewatt.control.devices.model import Device, DeviceFailure
from homewatt.control.planning.home.day import STEP, STEP_HOURS, STEPS
from homewatt.control.planning.home.jobs import full_power_kw
from homewatt.control.planning.problem import refusing_figures_out_of_range
from homewatt.control.proposals import audit, execution
from homewatt.control.proposals.agenda import Holds, Watch, as_normal, read_agenda
from homewatt.control.proposals.events import LookCameDue
from homewatt.control.proposals.mandate import JOB_KINDS, Mandate, find_mandate
from homewatt.control.proposals.plan_requests import read_settings
from homewatt.shared.context import SYSTEM, Context
from homewatt.shared.contracts.autopilot import (
    AutopilotPlanned,
    DeviceIntent,
    RiskCause,
)
from homewatt.shared.errors import Refusal
from homewatt.shared.records import Change, Found, Later, Put, Unchanged, until_committed

LOOK_EVERY = timedelta(minutes=5)
_OUTAGE = watchdog.SILENCE - timedelta(minutes=1)
_CALL_OFF_AGAIN = timedelta(minutes=1)
_IDLE_TOO_LONG = timedelta(minutes=15)
_LEFT_READY_WITHIN = timedelta(hours=3)  # a car that leaves this early, charged, has had its need
_NO_PLAN = "Autopilot could not plan, so it only charges and runs what must."

log = logging.getLogger(__name__)


def look(ctx: Context, *, has_news: bool = False) -> None:
    ctx, found = replace(ctx, caller=SYSTEM), find_mandate(ctx)
    if not (found and is_running(ctx, found.value)):
        stand_down(ctx)
        return
    every_s = LOOK_EVERY.seconds
    next_look = datetime.fromtimestamp((ctx.now.timestamp() // every_s + 1) * every_s, UTC)
    ctx.commit(Later(next_look, LookCameDue()))
    looked_at = find_memory(ctx).value.looked_at
    if looked_at and ctx.now - looked_at > _OUTAGE:  # the watchdog has moved what was being held
        stand_down(ctx)
    execution.run_due(ctx, wait=True)

    def attempt() -> _Look | None:
        found = find_mandate(ctx)
        return _Look(ctx, found).run(has_news) if found and is_running(ctx, found.value) else None

    if done := until_committed(attempt):
        execution.run_due(ctx, wait=True)
        done.guard()


def is_running(ctx: Context, mandate: Mandate) -> bool:
    return mandate.status in ("on", "watching") and ctx.today <= mandate.terms.until


def stand_down(ctx: Context) -> None:
    """Put back all that autopilot holds, and forget its plan."""

    def attempt() -> datetime | None:
        steering, found = Steering(ctx), find_memory(ctx)
        steering.release()
        memory = found.value
        if memory.is_guarded is not None:
            memory.script_until = ctx.now + watchdog.SILENCE
        if memory.looked_at or steering.changes():
            memory.plan = memory.looked_at = memory.is_guarded = None
            memory.aside, memory.risks, memory.audit_key, memory.problem = [], [], "", ""
            ctx.commit(*steering.changes(), Put(found.key, memory, found.version))
        return memory.script_until

    script_until = until_committed(attempt)
    execution.run_due(ctx, wait=True)
    if script_until and ctx.now < script_until and not watchdog.call_off(ctx):
        ctx.commit(Later(ctx.now + _CALL_OFF_AGAIN, LookCameDue()))


class _Look:
    """One look, and its one commit."""

    def __init__(self, ctx: Context, mandate: Found[Mandate]) -> None:
        self.ctx, self._found, self.mandate = ctx, mandate, mandate.value
        self._memory = find_memory(ctx)
        self.memory, self.is_on = self._memory.value, mandate.value.status == "on"
        self.steering = Steering(ctx, self.memory.proposal_id)
        stored = [each for each in stored_devices(ctx) if each.id in self.mandate.terms.devices]
        self.readings = read_devices(ctx, stored)
        self.devices = as_normal(ctx, self.readings)
        self.steered: list[Device] = []
        self.dues: dict[str, Due] = {}
        self._journal = Journal(ctx, is_watching=not self.is_on)
        self._changes: list[Change] = []

    def run(self, has_news: bool) -> "_Look":
        ctx, memory = self.ctx, self.memory
        for reading, device in zip(self.readings, self.devices, strict=True):
            self._observe(reading, device, memory.seen.setdefault(device.id, Seen()))
        for device_id in observing.note_other_hands(ctx, memory):
            self.steering.release(device_id)
        causes = self._choose_devices()
        planned_on = self._planned_on()
        if has_news or planned_on != memory.planned_on or self._is_overtaken():
            memory.planned_on = planned_on
            self._plan()
        self.steering.keep(self._orders(causes) if self.is_on else [], self.mandate, self.readings)
        self._announce_risks(causes)
        self._announce_the_end()
        memory.looked_at, memory.proposal_id = ctx.now, self.steering.latest_id
        ctx.commit(
            Unchanged(self._found.key, self._found.version),
            Put(self._memory.key, memory, self._memory.version),
            *self._journal.changes(),
            *self.steering.changes(),
            *self._changes,
        )
        return self

    def guard(self) -> None:
        """Give the hub what to do if this look turns out to be the last."""
        ctx, plan, holds = self.ctx, self.memory.plan, read_agenda(self.ctx)[0].holds
        ours = {order.device for order in self.steering.held} | {d.id for d in self.steered}
        real = [d for d in self.devices if self.is_on and d.id in ours and d.is_remote and d.online]
        may_be_waiting = self.memory.script_until and ctx.now < self.memory.script_until
        if not (real or may_be_waiting) and self.memory.is_guarded is None:
            return
        safe = []
        for device in real:
            normal = holds.get(device.id, Holds()).normal
            safe.append((device, safe_state(device, normal, plan, self.mandate.terms)))
        try:
            watchdog.arm(ctx, [(device, state) for device, state in safe if state])
            is_guarded = True if real else None
        except (Refusal, DeviceFailure):
            is_guarded = False

        def note() -> None:
            found = find_memory(ctx)
            found.value.is_guarded = is_guarded
            ctx.commit(Put(found.key, found.value, found.version))

        if is_guarded != self.memory.is_guarded:
            until_committed(note)
        if real and not ((found := find_mandate(ctx)) and found.value.status == "on"):
            watchdog.call_off(ctx)  # it was paused during this look

    def _observe(self, reading: Device, device: Device, seen: Seen) -> None:
        plan, since = self.memory.plan, self.memory.looked_at
        percent = seen.percent if seen.imagined_percent is None else seen.imagined_percent
        hours = observing.hours_between(since, self.ctx.now)
        kwh = own_kwh = observing.drawn_kwh(reading, seen, hours)
        was_steered = plan is not None and any(each.device == device.id for each in plan.intents)
        has_arrived = observing.note_reading(reading, seen, self.ctx.now)
        if device.kind == "battery":
            sent = self.steering.agenda.watches.get(device.id, Watch()).commands
            if all(each.status == "confirmed" for each in sent):
                observing.note_mode(device, seen, self.ctx.now, was_seen=since is not None)
        elif device.kind in JOB_KINDS and device.ratings.power_kw:
            if seen.percent is not None:
                device.state["charge_percent"] = seen.percent
            seen.given_kwh += kwh
        else:
            return
        if self.is_on:
            seen.forget_what_was_imagined()
        else:
            followed = plan if was_steered else None
            kwh = observing.imagine_obeying(device, seen, followed, hours, own_kwh)
        if device.kind != "battery":
            has_arrived |= self._follow_need(device, seen)
        if was_steered and since:
            self._journal.enter_draw(device, since, kwh, percent, has_arrived)
            if not self.is_on:
                self._journal.enter_own_draw(device, since, own_kwh)

    def _follow_need(self, device: Device, seen: Seen) -> bool:
        """Returns whether a deadline has just passed."""
        ctx, terms = self.ctx, self.mandate.terms
        has_passed = seen.due_at is not None and ctx.now >= seen.due_at
        if seen.due_at and has_passed:
            old = due_for(device, terms, ctx.home, seen.due_at - LOOK_EVERY, seen.given_kwh)
            if old and self.is_on and ctx.now - seen.due_at < _OUTAGE:
                self._close_need(device, old, seen)
            seen.given_kwh, seen.imagined_kwh, seen.met_at = 0, 0, None
        if due := due_for(device, terms, ctx.home, ctx.now, seen.given_kwh):
            self.dues[device.id], seen.due_at = due, due.by
            seen.met_at = ctx.now if due.energy_kwh < CLOSE_ENOUGH_KWH else seen.met_at
        return has_passed

    def _close_need(self, device: Device, due: Due, seen: Seen) -> None:
        is_met = due.energy_kwh < CLOSE_ENOUGH_KWH or _left_ready(due, seen)
        self._journal.count_need(is_met=is_met)
        self._journal.tell(device.id, f"{device.name} {'got' if is_met else 'missed'} {due.text}.")

    def _choose_devices(self) -> dict[str, RiskCause]:
        """Gives what stands in the way of each of the others."""
        causes, self.memory.aside = {}, []
        for device in self.devices:
            seen, others = self.memory.seen[device.id], self.steering.others
            if obstacle := observing.obstacle_to(self.ctx, device, seen, self.mandate, others):
                causes[device.id] = obstacle[0]
                self.memory.aside.append(_left_alone(device, obstacle[1]))
            else:
                self.steered.append(device)
        return causes

    def _is_overtaken(self) -> bool:
        if (plan := self.memory.plan) is None or any(map(self._falls_short, self.dues)):
            return True
        battery = plan.battery
        return bool(battery and battery.must_stop(self.memory.seen[battery.device].percent or 0))

    def _planned_on(self) -> str:
        return repr(
            (
                gathering.horizon(self.ctx)[0].timestamp(),
                self.mandate.id,
                self.mandate.status,
                [(name, due.is_met) for name, due in self.dues.items()],
                [(d.id, d.state.get("setpoint_c"), d.state.get("mode")) for d in self.steered],
            )
        )

    def _plan(self) -> None:
        ctx, memory = self.ctx, self.memory
        rooms = [device for device in self.steered if device.kind == "hvac"]
        outdoor_c = gathering.weather_ahead(ctx, rooms)
        devices = [device for device in self.steered if outdoor_c or device not in rooms]
        (prices, problem), last = gathering.prices_ahead(ctx), memory.plan
        # A charger's circuit is no part of the home's use even while its car is away.
        apart = [d for d in self.devices if d in devices or d.kind == "ev_charger"]
        forecast = gathering.forecast_ahead(ctx, apart)
        unsteered = (d for d in self.readings if d.kind == "ev_charger" and d.online)
        limits_kw = self.mandate.terms.import_limit_kw, read_settings(ctx)[0].import_limit_kw
        situation = Situation(
            home=ctx.home,
            now=ctx.now,
            mandate=self.mandate,
            devices=devices,
            prices=prices,
            forecast=forecast,
            import_limit_kw=min((kw for kw in limits_kw if kw is not None), default=None),
            outdoor_c=outdoor_c,
            given_kwh={name: seen.given_kwh for name, seen in memory.seen.items()},
            others_kw=sum(
                observing.drawing_kw(d) for d in unsteered if all(d.id != s.id for s in devices)
            ),
            last=last,
            price_history=gathering.price_history(ctx),
        )
        try:
            with refusing_figures_out_of_range():
                memory.plan = decide(situation)
        except Refusal as refusal:
            memory.plan, problem = None, f"{_NO_PLAN} {refusal}"
        except Exception:  # needs must still be met, and someone told
            log.exception("Autopilot's controller failed")
            memory.plan, problem = None, f"{_NO_PLAN} The cause is in Homewatt's log."
        memory.notes = forecast.notes + [
            f"{room.name} is left alone: there is no weather forecast for this home."
            for room in rooms
            if not outdoor_c
        ]
        if problem and not memory.problem:
            logged = audit.entry(ctx, "plan_not_proposed", problem)
            self._changes += [logged, audit.notice(logged, "no_plan")]
        memory.problem = problem
        if memory.plan:
            self._record(memory.plan, last, devices)

    def _record(self, plan: Plan, last: Plan | None, devices: list[Device]) -> None:
        ctx, before = self.ctx, {each.device: each for each in (last.intents if last else [])}
        for intent in plan.intents:
            if intent.device not in before or before[intent.device].doing != intent.doing:
                verb = "is" if self.is_on else "would be"
                text = f"{intent.name} {verb} {intent.doing}. {intent.why}"
                self._journal.tell(intent.device, text, intent.doing)
        if _outline(plan) != _outline(last):
            self._changes.append(
                AutopilotPlanned(
                    at=ctx.now,
                    watch_only=not self.is_on,
                    expected_saving=plan.expected_saving,
                    devices=[*plan.intents, *self.memory.aside],
                )
            )
        self._journal.enter_plan(plan, devices, self.mandate.terms)
        for device in (d for d in devices if d.kind == "battery" and not d.is_remote):
            if self.is_on and plan.battery:  # a simulated one has no home of its own to follow
                with suppress(DeviceFailure):
                    write_device(ctx, device, {"home_kw": plan.grid_kw[0] - plan.battery.kw[0]})

    def _orders(self, causes: dict[str, RiskCause]) -> list[Order]:
        plan, held, orders = self.memory.plan, self.steering.held, []
        for device in self.devices:
            due = self.dues.get(device.id)
            if plan and any(intent.device == device.id for intent in plan.intents):
                orders += orders_for(device, plan, self.mandate.terms, due, held)
            elif device in self.steered and due and not due.is_met:
                orders += for_a_job(device, full_power_kw(device), due)
            elif device in self.steered and device.kind == "battery":
                orders += keeping(device, self.mandate.terms.reserve_percent)
            elif causes.get(device.id) == "unplugged" and switched(device, on=False) in held:
                orders.append(switched(device, on=False))  # or the next car would start at once
            elif causes.get(device.id) == "offline" and not device.online:
                orders += [order for order in held if order.device == device.id]
        return orders

    def _announce_risks(self, causes: dict[str, RiskCause]) -> None:
        ctx, memory = self.ctx, self.memory
        memory.risks, memory.announced = [], [x for x in memory.announced if x.by > ctx.now]
        for device in (each for each in self.devices if each.id in self.dues):
            due, seen = self.dues[device.id], memory.seen[device.id]
            cause = causes.get(device.id) or self._shortcoming(device.id, seen)
            if due.by > self.mandate.ends_at(ctx.home.zone):
                cause = "mandate_ends"
            risk = risk_to(device, due, ctx.home.local(ctx.now), cause) if cause else None
            if risk is None or _left_ready(due, seen):
                continue
            memory.risks.append(risk)
            told = [(each.device, each.by, each.cause) for each in memory.announced]
            if self.is_on and (risk.device, risk.by, risk.cause) not in told:
                logged = audit.entry(ctx, "need_at_risk", risk.text)
                self._changes += [logged, audit.notice(logged, "need_at_risk"), risk]
                memory.announced.append(risk)
                self._journal.tell(device.id, risk.text)

    def _announce_the_end(self) -> None:
        ctx, mandate = self.ctx, self.mandate
        is_news = ctx.home.local(mandate.proposed_at).date() < ctx.today
        is_news &= self.is_on and self.memory.reminded_of != mandate.id
        if is_news and (text := mandate.ending(ctx.today)):
            logged = audit.entry(ctx, "autopilot_changed", text)
            self._changes += [logged, audit.notice(logged, "mandate_ending")]
            self.memory.reminded_of = mandate.id

    def _shortcoming(self, device_id: str, seen: Seen) -> RiskCause | None:
        if self.is_on and seen.idle_since and self.ctx.now - seen.idle_since >= _IDLE_TOO_LONG:
            return "not_drawing"
        return "too_little_time" if self._falls_short(device_id) else None

    def _falls_short(self, device_id: str) -> bool:
        plan, due = self.memory.plan, self.dues[device_id]
        if not (plan and device_id in plan.courses) or due.by - plan.start > STEPS * STEP:
            return False
        return sum(plan.courses[device_id].kw) * STEP_HOURS < due.energy_kwh - CLOSE_ENOUGH_KWH


def _left_ready(due: Due, seen: Seen) -> bool:
    was_met_lately = seen.met_at is not None and due.by - seen.met_at <= _LEFT_READY_WITHIN
    return was_met_lately and not seen.is_plugged_in


def _left_alone(device: Device, why: str) -> DeviceIntent:
    return DeviceIntent(device=device.id, name=device.name, doing="left alone", why=why)


def _outline(plan: Plan | None) -> list[object]:
    return [(each.device, each.doing, each.until) for each in plan.intents] if plan else []
