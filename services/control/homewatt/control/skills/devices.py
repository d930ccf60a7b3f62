"""Reading devices, and the state of the home as a whole."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from homewatt.control.devices import descriptions, naming
from homewatt.control.devices.inventory import read_devices, stored_devices
from homewatt.control.devices.model import Device
from homewatt.control.devices.thermostats import essential
from homewatt.control.proposals import approval
from homewatt.control.proposals.agenda import Watch, read_agenda
from homewatt.control.proposals.model import Word
from homewatt.control.proposals.outlook import DAY_STEPS, outlook_from
from homewatt.control.proposals.standing import standing_approvals
from homewatt.control.proposals.views import Fingerprints
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetForecast
from homewatt.shared.domain import wording
from homewatt.shared.errors import Refusal
from homewatt.shared.results import Fact, Result
from homewatt.shared.skills import Input, Nothing, skill

SIMULATED = "Simulated devices stand in for real ones: their figures are modelled, not measured."


class DeviceName(Input):
    device: Word


class DeviceView(Device):
    summary: str = Field(description="Its state in words.")
    command: Literal["confirmed", "sent", "failed"] | None = Field(
        None, description="Of what Homewatt is holding it at, or has yet to see it take."
    )


class DeviceList(Result):
    devices: list[DeviceView]


class DeviceStatus(Result):
    device: DeviceView
    actions: list[str] = Field(description="With their ranges and choices, in the home's units.")
    schedule: list[str] = Field(description="Its approved actions that are running or to come.")


class RunningProposal(BaseModel):
    id: str
    kind: str
    title: str
    flags: list[str]


class HomeState(DeviceList):
    now: datetime
    currency: str
    temperature_unit: str
    tariff: str | None
    hourly_price: list[float] = Field(description="Of a kWh, in each of the next 24 hours.")
    consumption_kwh: float | None = Field(description="Expected over the next 24 hours.")
    active_plan: RunningProposal | None
    running: list[RunningProposal] = Field(description="All that is approved and unfinished.")
    standing_approvals: list[str]
    fingerprints: Fingerprints


def view_of_device(ctx: Context, device: Device) -> DeviceView:
    unit = ctx.home.temperature_unit
    view = DeviceView(**dict(device), summary=descriptions.state_in_words(device, unit))
    watch = read_agenda(ctx)[0].watches.get(device.id, Watch()) if device.is_remote else Watch()
    statuses = {command.status for command in watch.commands}
    view.command = next((s for s in ("failed", "sent", "confirmed") if s in statuses), None)
    if watch.on_the_way:
        wanted = descriptions.settings_in_words(essential(watch.on_the_way), unit)
        how = "has failed so far" if view.command == "failed" else "is sent, but not yet confirmed"
        view.summary += f"; it should be {wanted}, which {how}"
    return view


@skill("read", "GET /v1/homes/{home}/devices", model=True, mcp=True)
def list_devices(ctx: Context, _: Nothing) -> DeviceList:
    """Every device, with its state and power."""
    devices = [view_of_device(ctx, device) for device in read_devices(ctx)]
    if not devices:
        summary = (
            "This home has no devices yet. Connect real ones through Home Assistant, or add "
            "simulated ones."
        )
        return DeviceList(summary=summary, devices=[])
    powers_kw = [d.number("power_kw") for d in devices if d.online and "power_kw" in d.state]
    drawn_kw = round(sum(kw for kw in powers_kw if kw > 0), 2)
    offline = [d.name for d in devices if not d.online and d.capabilities]
    summary = f"This home has {wording.count(len(devices), 'device')}"
    facts = [Fact(name="devices", value=len(devices))]
    if powers_kw:
        some = "" if len(powers_kw) == len(devices) else "; those that report it are"
        summary += f"{some or ','} drawing {drawn_kw:g} kW in all"
        facts.append(Fact(name="power", value=drawn_kw, unit="kW"))
    return DeviceList(
        summary=summary + (f". Offline: {wording.listing(offline)}." if offline else "."),
        facts=facts,
        notes=[SIMULATED] if any(d.driver == "simulated" for d in devices) else [],
        devices=devices,
    )


@skill("read", "GET /v1/homes/{home}/devices/{device}", model=True, mcp=True)
def get_device(ctx: Context, which: DeviceName) -> DeviceStatus:
    """One device's state, energy today, allowed actions and schedule."""
    (device,) = read_devices(ctx, [naming.named(which.device, stored_devices(ctx))])
    view, unit = view_of_device(ctx, device), ctx.home.temperature_unit
    summary = f"{device.name} is {view.summary}."
    if device.online and "energy_today_kwh" in device.state:
        energy_kwh = device.number("energy_today_kwh")
        verb = "used" if energy_kwh >= 0 else "supplied"
        summary += f" It has {verb} {abs(energy_kwh):.2f} kWh today."
    return DeviceStatus(
        summary=summary,
        facts=descriptions.state_facts(device, unit),
        notes=[SIMULATED] if device.driver == "simulated" else [],
        device=view,
        actions=[descriptions.capability_in_words(each, unit) for each in device.capabilities],
        schedule=[
            action.text
            for found in approval.live_proposals(ctx)
            for action in found.value.actions
            if action.device == device.id and action.stage != "over"
        ],
    )


@skill("read", "GET /v1/homes/{home}/state", mcp=True)
def get_home_state(ctx: Context, _: Nothing) -> HomeState:
    """Read this before proposing: devices, prices, expected use, active plan and fingerprints."""
    devices, (agenda, _version) = list_devices(ctx, Nothing()), read_agenda(ctx)
    outlook = outlook_from(ctx, ctx.now)
    try:
        start = outlook.start if outlook else ctx.now.replace(minute=0, second=0, microsecond=0)
        forecast = ctx.ask(GetForecast(start=start, steps=DAY_STEPS))
    except Refusal as refusal:
        forecast = None
        devices.notes.append(refusal.detail)
    running = [RunningProposal(**dict(f.value)) for f in approval.live_proposals(ctx, agenda)]
    return HomeState(
        **dict(devices),
        now=ctx.home.local(ctx.now),
        currency=ctx.home.currency,
        temperature_unit=ctx.home.temperature_unit,
        tariff=outlook.prices.tariff_name if outlook else None,
        hourly_price=[round(p, 5) for p in outlook.day(typical=False)[::4]] if outlook else [],
        consumption_kwh=round(sum(forecast.base_load_kw) / 4, 2) if forecast else None,
        active_plan=next((each for each in running if each.id == agenda.plan_id), None),
        running=running,
        standing_approvals=[found.value.text for found in standing_approvals(ctx)],
        fingerprints=Fingerprints(
            tariff=outlook.prices.fingerprint if outlook else None,
            consumption=forecast.fingerprint if forecast else None,
            active_plan=agenda.plan_fingerprint,
        ),
    )
