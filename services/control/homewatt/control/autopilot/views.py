"""Autopilot as every surface shows it: its state, its reasons and its savings."""

from datetime import date, timedelta
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.control.autopilot.ledger import LedgerDay, ledger_of
from homewatt.control.autopilot.memory import WATCHED_DAYS, Happening, Memory, find_day, find_memory
from homewatt.control.autopilot.plan import Plan
from homewatt.control.devices.inventory import stored_devices
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.day import STEP, STEPS
from homewatt.control.proposals import timing
from homewatt.control.proposals.filing import LIFE
from homewatt.control.proposals.mandate import (
    PROPOSED_KEY,
    STORE_KINDS,
    Mandate,
    Terms,
    find_mandate,
)
from homewatt.control.proposals.views import APPROVAL_REQUIRED
from homewatt.shared.context import Context
from homewatt.shared.contracts.autopilot import DeviceIntent, NeedAtRisk
from homewatt.shared.domain import wording
from homewatt.shared.results import Chart, ChartSeries, Fact, Result

State = Literal["off", "on", "watching", "paused", "ended"]

BASELINE = "the same devices left to themselves"
_STALE = timedelta(minutes=20)
_MOST_HAPPENINGS = 40
_SUMMARIES: dict[State, str] = {
    "off": "Autopilot is not set up.",
    "on": "Autopilot is on.",
    "watching": "Autopilot is only watching: it plans, and touches nothing.",
    "paused": "Autopilot is paused, and leaves every device to itself.",
    "ended": "Autopilot's mandate has run out, so it leaves every device to itself.",
}


class MandateView(BaseModel):
    id: str
    terms: Terms
    lines: list[str]
    notes: list[str]


class AutopilotView(Result):
    status: State
    mandate: MandateView | None
    proposed: MandateView | None = Field(description="It waits for a person's approval.")
    looked_at: AwareDatetime | None
    devices: list[DeviceIntent]
    risks: list[NeedAtRisk]
    warnings: list[str]
    happenings: list[Happening] = Field(description="Of today and yesterday, newest first.")


class Explanation(Result):
    devices: list[DeviceIntent]


class Savings(Result):
    saving: float | None = Field(description="Null if autopilot ran nothing on these days.")
    baseline: str = BASELINE
    watch_only: bool = Field(False, description="These are days on which it only watched.")
    days: list[LedgerDay]


def view_of(ctx: Context) -> AutopilotView:
    (state, mandate), memory = _state(ctx), find_memory(ctx).value
    proposed = ctx.records.get(Mandate, PROPOSED_KEY)
    proposed = proposed if proposed and ctx.now < proposed.proposed_at + LIFE else None
    is_running = state in ("on", "watching")
    memory = memory if is_running else Memory()
    intents, warnings = _intents(memory), _warnings(ctx, memory)
    if mandate and is_running and (ending := mandate.ending(ctx.today)):
        warnings.append(ending)
    sentences = [_SUMMARIES[state], *(risk.text for risk in memory.risks), *warnings]
    sentences += [_doing(ctx, intent, state) for intent in intents]
    if proposed:
        sentences.append(f"{APPROVAL_REQUIRED} for a new mandate. {' '.join(proposed.lines)}")
    days = (find_day(ctx, ctx.today - timedelta(back)).value for back in (1, 0))
    facts = []
    if memory.plan:
        saving, source = round(memory.plan.expected_saving, 2), f"against {BASELINE}"
        name = "expected saving to the end of tomorrow"
        facts.append(Fact(name=name, value=saving, unit=ctx.home.currency, source=source))
    return AutopilotView(
        summary=" ".join(sentences),
        facts=facts,
        notes=memory.notes,
        chart=_chart(ctx, memory.plan) if memory.plan else None,
        status=state,
        mandate=MandateView(**dict(mandate)) if mandate else None,
        proposed=MandateView(**dict(proposed)) if proposed else None,
        looked_at=memory.looked_at,
        devices=intents,
        risks=memory.risks,
        warnings=warnings,
        happenings=[each for day in days for each in day.happenings][::-1][:_MOST_HAPPENINGS],
    )


def explanation_of(ctx: Context, device: Device | None) -> Explanation:
    (state, mandate), memory = _state(ctx), find_memory(ctx).value
    if state not in ("on", "watching") or mandate is None:
        moved = f" It is not what moves {device.name}." if device else ""
        return Explanation(summary=_SUMMARIES[state] + moved, devices=[])
    if device and device.id not in mandate.terms.devices:
        return Explanation(summary=f"{device.name} is not in autopilot's mandate.", devices=[])
    intents = [each for each in _intents(memory) if device is None or each.device == device.id]
    sentences = [
        f"{_doing(ctx, each, state)} {each.why}{_finishing(ctx, memory.plan, each)}"
        for each in intents
    ]
    sentences += [risk.text for risk in memory.risks if device is None or risk.device == device.id]
    sentences += _warnings(ctx, memory)
    if state == "watching":
        sentences.insert(0, _SUMMARIES[state])
    summary = " ".join(sentences or memory.notes) or "Autopilot has made no plan yet."
    facts = []
    if memory.plan and not memory.problem:
        price, unit = memory.plan.import_price[0], f"{ctx.home.currency}/kWh"
        facts = [Fact(name="price now", value=price, unit=unit)]
    return Explanation(summary=summary, facts=facts, devices=intents)


def savings_of(ctx: Context, first: date, last: date) -> Savings:
    """Of the days that it ran, or if there are none, of those that it only watched."""
    ran, watched = ledger_of(ctx, first, last), ledger_of(ctx, first, last, WATCHED_DAYS)
    ledger, currency, watch_only = ran if ran.days else watched, ctx.home.currency, not ran.days
    when = f"from {wording.day(first)} to {wording.day(last)}"
    when = f"on {wording.day(first)}" if first == last else when
    if not (days := ledger.days):
        summary = f"Autopilot ran no device {when}, so it has no saving to show."
        return Savings(summary=f"{summary} {_SUMMARIES[_state(ctx)[0]]}", saving=None, days=[])
    actual, baseline = (round(sum(getattr(d, n) for d in days), 2) for n in ("actual", "baseline"))
    saving = round(baseline - actual, 2)
    amount, paid, otherwise = (wording.money(x, currency) for x in (abs(saving), actual, baseline))
    is_real = not watch_only and all(device.is_metered for device in ledger.devices.values())
    came = "came" if is_real else "would have come"
    verb = "saved you" if saving >= 0 else "cost you an extra"
    is_part = len(days) <= (last - first).days
    did = "watched" if watch_only else "ran"
    part = f"on the {wording.count(len(days), 'day')} that it {did}, " if is_part else ""
    summary = (
        f"Autopilot {verb if is_real else f'would have {verb}'} {amount} {when}: {part}your "
        f"electricity {came} to {paid}, against {otherwise} with {BASELINE}."
    )
    if watch_only:
        summary += " It was only watching, so it changed nothing."
    if len(days) > 1 and (losing := sum(day.saving < 0 for day in days)):
        summary += f" That includes {wording.count(losing, 'day')} on which it cost more."
    if missed := sum(day.needs_missed for day in days):
        summary += f" It missed {wording.count(missed, 'need')}."
    notes = [
        "Left to themselves, a car or a pump takes the same energy as soon as it can, thermostats "
        "stay put, and a battery stores spare solar for the home. A battery's losses are counted; "
        "its wear, and fixed charges, are not."
    ]
    if estimated := sum(day.estimated for day in days):
        summary += (
            f" For {wording.count(estimated, 'day')} that is an estimate until readings come."
        )
    if any(device.kind == "battery" for device in ledger.devices.values()):
        notes.append(
            "A battery's charge is paid for on the day that it is bought, and saves on the day "
            "that it is used. So a day that ends with it fuller can show a loss."
        )
    if any(device.kind in STORE_KINDS for device in ledger.devices.values()):
        notes.append("What moving a thermostat or a water heater saved comes from a model of it.")
    if any(device.is_assumed for device in ledger.devices.values()):
        notes.append(
            "A device with no power sensor is taken to draw its rated power while it is on, as "
            "far as the meter allows."
        )
    if watch_only:
        notes.append("Each device's own use is taken off the readings, and its plan's put there.")
    elif not is_real:
        notes.append("Simulated devices are added on top of the readings. They save no real money.")
    if ran.days and watched.days:
        more = sum(day.saving for day in watched.days)
        notes.append(
            f"Time in which it only watched is left out. In that, it would have "
            f"{'saved' if more >= 0 else 'lost'} {wording.money(abs(more), currency)}."
        )
    return Savings(
        summary=summary,
        watch_only=watch_only,
        facts=[
            Fact(name="saving" if saving >= 0 else "extra cost", value=abs(saving), unit=currency),
            Fact(name="cost", value=actual, unit=currency),
            Fact(name="baseline cost", value=baseline, unit=currency, source=BASELINE),
        ],
        notes=notes,
        chart=Chart(
            kind="bar",
            title="Saved each day",
            unit=currency,
            x=[day.day.isoformat() for day in days],
            series=[ChartSeries(name="Saving", values=[day.saving for day in days])],
        ),
        saving=saving,
        days=days,
    )


def _state(ctx: Context) -> tuple[State, Mandate | None]:
    found = find_mandate(ctx)
    if found is None or found.value.status == "pending":
        return "off", None
    return "ended" if ctx.today > found.value.terms.until else found.value.status, found.value


def _intents(memory: Memory) -> list[DeviceIntent]:
    intents = [_as_seen(each, memory) for each in (memory.plan.intents if memory.plan else [])]
    if memory.problem:  # its prices are not real
        intents = [each.model_copy(update={"why": ""}) for each in intents]
    return [*intents, *memory.aside]


def _as_seen(intent: DeviceIntent, memory: Memory) -> DeviceIntent:
    """A charger that was told to charge may take nothing."""
    seen = memory.seen.get(intent.device)
    if seen and seen.idle_since and intent.doing.startswith("charging"):
        return intent.model_copy(update={"doing": "switched on, but taking no power"})
    return intent


def _finishing(ctx: Context, plan: Plan | None, intent: DeviceIntent) -> str:
    course = plan.courses.get(intent.device) if plan else None
    if not (plan and course) or course.setpoints_c or not any(course.kw):
        return ""
    steps = 1 + max(step for step, kw in enumerate(course.kw) if kw)
    end = timing.said(plan.start + steps * STEP, ctx.home.zone, ctx.now)
    return f" Its last planned run ends at about {end}."


def _warnings(ctx: Context, memory: Memory) -> list[str]:
    warnings = [memory.problem] if memory.problem else []
    if memory.looked_at and ctx.now - memory.looked_at > _STALE and not ctx.home.clock:
        when = timing.said(memory.looked_at, ctx.home.zone)
        warnings.append(
            f"It has not looked since {when}. It runs only while Homewatt's server does."
        )
    if memory.is_guarded is False:
        warnings.append(
            "Home Assistant did not take the instructions for if Homewatt stops, so devices would "
            "stay as they are. It must be reachable, with an administrator's token."
        )
    return warnings


def _doing(ctx: Context, intent: DeviceIntent, state: State) -> str:
    until = (
        f" until about {timing.said(intent.until, ctx.home.zone, ctx.now)}" if intent.until else ""
    )
    return f"{intent.name} {'is' if state == 'on' else 'would be'} {intent.doing}{until}."


def _chart(ctx: Context, plan: Plan) -> Chart:
    names = {device.id: device.name for device in stored_devices(ctx)}
    kw = {names.get(name, name): course.drawn_kw for name, course in plan.courses.items()}
    if plan.battery:
        kw[names.get(plan.battery.device, "Battery")] = plan.battery.kw
    return Chart(
        kind="line",
        title="The next 24 hours, as now planned",
        unit="kW",
        x=[f"{ctx.home.local(plan.start + step * STEP):%H:%M}" for step in range(STEPS)],
        series=[
            ChartSeries(name=name, values=[*values[:STEPS]])
            for name, values in ({"From the grid": plan.grid_kw} | kw).items()
        ],
    )
