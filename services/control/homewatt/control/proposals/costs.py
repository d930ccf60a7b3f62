"""What a command is likely to cost: its devices simulated for a day, with it and without."""

from contextlib import suppress
from datetime import datetime
from statistics import fmean

from homewatt.control.devices import simulation
from homewatt.control.devices.kinds import typical_device
from homewatt.control.devices.model import STARTS, Device, DeviceFailure, State
from homewatt.control.proposals.model import Action, Cost, Proposal
from homewatt.control.proposals.outlook import DAY_STEPS, STEP, Outlook, outlook_from
from homewatt.shared.context import Context
from homewatt.shared.contracts.knowledge import GetWeather
from homewatt.shared.domain import wording
from homewatt.shared.errors import Refusal

_THERMAL = ("hvac", "water_heater", "refrigerator")
# Their effect on the bill depends on the rest of the house, which only a plan takes in.
_UNPRICED = ("battery", "solar_inverter", "number", "oven", "cooktop")


def add_cost(ctx: Context, proposal: Proposal, devices: list[Device]) -> None:
    """Give the proposal its tariff fingerprint, and its cost or the reason that it has none."""
    actions = proposal.actions
    outlook = outlook_from(ctx, max(ctx.now, actions[0].at or ctx.now))
    if outlook is None:
        proposal.notes.append("The cost effect is unknown, because no prices could be had.")
        return
    proposal.basis.prices, proposal.basis.tariff = outlook.request, outlook.prices.fingerprint
    proposal.basis.import_price = outlook.prices.import_price
    used = [device for device in devices if any(a.device == device.id for a in actions)]
    is_beyond = any(a.at and a.at >= outlook.start + DAY_STEPS * STEP for a in actions)
    if is_beyond or actions[0].when or not all(map(_can_price, used)):
        return
    are_runs = all(d.kind not in _THERMAL for d in used) and all(
        action.action in STARTS for action in actions
    )
    lasting = all(d.kind in _THERMAL for d in used) and not any(a.until for a in actions)
    typical = lasting or all(action.recurrence for action in actions)
    outdoor_c = _outdoor_c(ctx, outlook) if any(d.kind == "hvac" for d in used) else None

    def day_kwh(doing: list[Action]) -> list[float]:
        each = [_kwh(ctx, device, doing, outlook.start, outdoor_c, typical) for device in used]
        return [sum(step) for step in zip(*each, strict=True)]

    prices, kwh = outlook.day(typical=typical), day_kwh(actions)
    period = "a day" if typical else "24 hours"
    before, baseline = _priced(day_kwh([]), prices), "leaving things as they are"
    if are_runs and any(kwh):
        shifted = [_priced(kwh[-by:] + kwh[:-by], prices) for by in range(DAY_STEPS)]
        if outlook.is_flat(typical=typical):
            before, baseline = shifted[0], "at any other hour, since the price does not vary"
        elif actions[0].at:
            before, baseline = fmean(shifted), "running it at an average time of day"
        if (extra := shifted[0] - min(shifted)) >= 0.05:
            cheapest = outlook.clock(outlook.best_start(sum(map(bool, kwh)), typical=typical))
            saving = wording.money(extra, ctx.home.currency)
            proposal.notes.append(f"Starting at {cheapest:%H:%M} would cost about {saving} less.")
    after = _priced(kwh, prices)
    if before or after:
        proposal.cost = Cost(
            before=round(before, 4), after=round(after, 4), baseline=baseline, period=period
        )
        weather = ", in typical weather" if outdoor_c == [] else ""
        proposal.notes.append(
            f"The cost is an estimate from a simple model of the device, at grid prices{weather}."
        )


def _can_price(device: Device) -> bool:
    return device.online and device.kind not in _UNPRICED and bool(device.ratings.power_kw)


def _priced(kwh: list[float], prices: list[float]) -> float:
    return sum(energy * price for energy, price in zip(kwh, prices, strict=True))


def _outdoor_c(ctx: Context, outlook: Outlook) -> list[float | None]:
    try:
        hourly = ctx.ask(GetWeather(start=outlook.start.replace(minute=0), hours=25), timeout_s=5)
    except Refusal:
        return []
    return [hourly.temperature_c[(s + outlook.start.minute // 15) // 4] for s in range(DAY_STEPS)]


def _kwh(
    ctx: Context,
    device: Device,
    actions: list[Action],
    start: datetime,
    outdoor_c: list[float | None] | None,
    settled: bool,
) -> list[float]:
    """With `settled`, the second of two like days: stored heat or charge is no daily saving."""
    known = {key: value for key, value in device.state.items() if value is not None}
    model = device.model_copy(update={"state": typical_device(device.kind, start).state | known})
    changes: dict[int, State] = {}
    for action in (each for each in actions if each.device == device.id):
        first = max(0, round(((action.at or start) - start) / STEP))
        changes.setdefault(first, {}).update(action.after)
        if action.until or action.minutes:
            length = round((action.minutes or 0) / 15)
            end = round((action.until - start) / STEP) if action.until else first + length
            ending = device.can(action.then or "")
            normal = ending.settings(None, device.state) if ending else action.before
            end = max(end, first + 1)
            changes[end] = normal | changes.get(end, {})
    kwh = []
    for step in [*range(DAY_STEPS)] * (2 if settled else 1):
        with suppress(DeviceFailure):
            simulation.change(model, changes.get(step, {}))
        at = start + step * STEP
        outside_c = outdoor_c[step] if outdoor_c else None
        kwh.append(simulation.run(model, ctx.home, at, at + STEP, outside_c))
    return kwh[-DAY_STEPS:]
