"""How devices and proposals are, in words."""

import re

from homewatt.control.autopilot.views import explanation_of
from homewatt.control.chat.calls import ASKED_FOR, devices_called
from homewatt.control.devices.descriptions import abilities_in_words, is_on, state_in_words
from homewatt.control.devices.model import Device
from homewatt.control.proposals import approval, views
from homewatt.control.proposals.mandate import piloted_devices
from homewatt.control.skills.devices import DeviceList, DeviceName, get_device
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import Status
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.results import Fact

MOST_ACTIONS_LISTED = 8


def safe(text: str) -> str:
    """Names come from files and hubs, and must not become Markdown."""
    return re.sub(r"([\\`*_\[\]<>|])", r"\\\1", " ".join(text.split()))


def presently(ctx: Context, devices: list[Device]) -> str:
    unit = ctx.home.temperature_unit
    return " ".join(safe(f"{d.name} is {state_in_words(d, unit)}.") for d in devices)


def status(ctx: Context, asked: Status, listed: DeviceList) -> Answer:
    devices = [d for name in asked.devices for d in devices_called(name, [*listed.devices], asked)]
    if not devices:
        return _overview(ctx, asked, listed)
    piloted_ids = piloted_devices(ctx)
    paragraphs, facts = [], []
    for device in devices:
        found = get_device(ctx, DeviceName(device=device.id))
        opening = _yes_or_no(asked, found.device) if len(devices) == 1 else ""
        lines = [opening + safe(found.summary)]
        if asked.about == "abilities" and device.capabilities:
            lines.append(f"It can {safe(abilities_in_words(device, ctx.home.temperature_unit))}.")
        if device.id in piloted_ids:  # its holds say less than its reasons do
            lines.append(f"Under autopilot: {safe(explanation_of(ctx, device).summary)}")
            lines += filter(None, [bullets("Approved:", _approved_by_hand(ctx, device))])
        elif found.schedule or asked.about == "schedule":
            lines.append(bullets("Approved:", found.schedule) or "Nothing is scheduled for it.")
        paragraphs.append("\n\n".join(lines))
        facts += found.facts
    return Answer(
        text="\n\n".join(paragraphs),
        facts=sorted(facts, key=lambda fact: not fact.name.endswith(asked.figure)),
        suggestions=["What is using power right now?", "Plan the next 24 hours"],
    )


def _approved_by_hand(ctx: Context, device: Device) -> list[str]:
    return [
        action.text
        for found in approval.live_proposals(ctx)
        for action in found.value.actions
        if found.value.kind != "autopilot" and action.device == device.id and action.stage != "over"
    ]


def _overview(ctx: Context, asked: Status, listed: DeviceList) -> Answer:
    if asked.about == "schedule":
        live = approval.live_proposals(ctx)
        actions = [a.text for found in live for a in found.value.actions if a.stage != "over"]
        text = bullets("Approved, and running or to come:", actions)
        return Answer(text=text or "No schedule or rule is in force.")
    shown = sorted(listed.devices, key=lambda device: -device.number("power_kw"))
    lead, facts = safe(listed.summary), listed.facts
    if asked.about == "offline":
        shown = [device for device in shown if not device.online and device.capabilities]
        lead = lead if shown else "No device is offline."
    elif asked.about == "running":
        shown = [device for device in shown if is_on(device) and device.number("power_kw") >= 0]
        most = f" {safe(shown[0].name)} draws the most." if shown else " Nothing is running."
        lead, facts = lead + most, facts[::-1]
    facts += [
        Fact(name=f"{device.id}_power", value=round(abs(device.number("power_kw")), 2), unit="kW")
        for device in shown
        if device.online and device.number("power_kw")
    ]
    lines = "\n".join(f"- **{safe(device.name)}**: {safe(device.summary)}" for device in shown)
    return Answer(
        text=f"{lead}\n\n{lines}".strip(),
        notes=listed.notes,
        facts=facts,
        suggestions=["Plan the next 24 hours", "What is scheduled?"],
    )


def described(view: views.ProposalView, heading: str) -> list[str]:
    """What, why and at what cost."""
    texts = [action.text for action in view.actions]
    what = f"{heading} {safe(texts[0])}." if len(texts) == 1 else bullets(heading, texts)
    lines = view.reason.removeprefix(ASKED_FOR).splitlines()
    reasons = [line.removeprefix("- ") for line in lines if line.strip()]
    why = bullets("Why:", reasons) if len(reasons) != 1 else f"Why: {safe(reasons[0])}"
    return [what, why, views.cost_in_words(view.cost, view.currency) if view.cost else ""]


def bullets(heading: str, items: list[str]) -> str:
    lines = [f"- {safe(item)}" for item in items[:MOST_ACTIONS_LISTED]]
    if left_out := len(items) - len(lines):
        lines.append(f"- and {left_out} more")
    return "\n".join([heading, "", *lines]) if items else ""


def _yes_or_no(asked: Status, device: Device) -> str:
    needs = {"plugged_in": "connected", "charged": "charge_percent"}.get(asked.whether)
    if not (asked.whether and device.online and device.state) or needs not in (None, *device.state):
        return ""
    if device.kind == "battery" and asked.whether in ("on", "off"):
        return ""  # charging, supplying and holding are none of them just on or off
    holds = device.state["mode"] != "off" if "mode" in device.state else is_on(device)
    if asked.about == "running":
        holds = is_on(device)
    if asked.whether == "plugged_in":
        holds = bool(device.state.get("connected", True))
    if asked.whether == "charged":
        holds = device.number("charge_percent") >= device.number("charge_limit_percent", 100) - 1
    return "Yes. " if holds != (asked.whether == "off") else "No. "
