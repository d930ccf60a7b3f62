"""Answers that change nothing: how devices are, and what became of a proposal."""

import re

from homewatt.control.chat.hearing import Focus, Heard
from homewatt.control.chat.requests import ASKED_FOR
from homewatt.control.devices.descriptions import is_on, state_in_words
from homewatt.control.devices.model import Device
from homewatt.control.proposals import approval, views
from homewatt.control.proposals.model import PREFIX, Proposal
from homewatt.control.skills.devices import DeviceName, get_device, list_devices
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.results import Fact
from homewatt.shared.skills import Nothing

SCHEDULES = r"rules?|automations?|schedul\w+|coming up|planned|timers?"
_ABILITIES = (
    r"can (?:it|the|my|you|i)\b.*\b(?:do|control|change)|actions|options|modes|range|limits"
)
_IS_IT_ON = re.compile(
    r"\b(?:is|are|did (?:i|we) leave)\b.*\b(on|off|running|going|charging|charged|done|finished"
    r"|plugged in)\b"
    r"(?! \w+ mode)"
)
_FIRST_FACT = {
    "set to|setpoint|setting|set at": "setpoint",
    "today|energy|kwh": "energy_today",
    "power|draw\\w*|using|kw|watts|produc\\w+|making": "power",
    "how (?:hot|warm|cold)|temp\\w*": "temperature",
    "charged?|level|full|percent": "charge",
    "speed|fast": "speed",
}
MOST_ACTIONS_LISTED = 8


def safe(text: str) -> str:
    """Names come from files and hubs, and must not become Markdown."""
    return re.sub(r"([\\`*_\[\]<>|])", r"\\\1", " ".join(text.split()))


def presently(ctx: Context, devices: list[Device]) -> str:
    unit = ctx.home.temperature_unit
    return " ".join(safe(f"{d.name} is {state_in_words(d, unit)}.") for d in devices)


def status(ctx: Context, heard: Heard, devices: list[Device]) -> Answer:
    paragraphs, facts = [], []
    for device in devices:
        found = get_device(ctx, DeviceName(device=device.id))
        lines = [_yes_or_no(heard, found.device) * (len(devices) == 1) + safe(found.summary)]
        if heard.has(_ABILITIES) and found.actions:
            lines.append(f"It can {safe(wording.listing(found.actions).replace('_', ' '))}.")
        if found.schedule or heard.has(SCHEDULES):
            lines.append(bullets("Approved:", found.schedule) or "Nothing is scheduled for it.")
        paragraphs.append("\n\n".join(lines))
        facts += found.facts
    if wanted := next((name for said, name in _FIRST_FACT.items() if heard.has(said)), None):
        facts.sort(key=lambda fact: not fact.name.endswith(wanted))
    return Answer(
        text="\n\n".join(paragraphs),
        facts=facts,
        suggestions=["What is using power right now?", "Plan the next 24 hours"],
        focus=Focus(devices=[device.id for device in devices]).model_dump(),
    )


def overview(ctx: Context, heard: Heard) -> Answer:
    listed = list_devices(ctx, Nothing())
    if not listed.devices:
        return Answer(text=listed.summary)
    if heard.has(SCHEDULES):
        live = approval.live_proposals(ctx)
        actions = [a.text for found in live for a in found.value.actions if a.stage != "over"]
        text = bullets("Approved, and running or to come:", actions)
        return Answer(text=text or "No schedule or rule is in force.")
    shown = sorted(listed.devices, key=lambda device: -device.number("power_kw"))
    lead, facts = safe(listed.summary), listed.facts
    if heard.has("offline|disconnected|unreachable"):
        shown = [device for device in shown if not device.online and device.capabilities]
        lead = lead if shown else "No device is offline."
    elif heard.has("on|running|using|drawing|most|active") and not heard.has(
        "all|each|status|list"
    ):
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
        text="\n\n".join(filter(None, [lead, lines, *listed.notes])),
        facts=facts,
        suggestions=["Plan the next 24 hours", "What is scheduled?"],
    )


def latest_proposal(ctx: Context, focus: Focus) -> Proposal | None:
    if focus.proposal_id:
        return ctx.records.get(Proposal, PREFIX + focus.proposal_id)
    newest = ctx.records.page(Proposal, PREFIX, limit=1, descending=True)
    return newest[0].value if newest else None


def described(view: views.ProposalView, heading: str) -> list[str]:
    """What, why and at what cost."""
    texts = [action.text for action in view.actions]
    what = f"{heading} {safe(texts[0])}." if len(texts) == 1 else bullets(heading, texts)
    cost = views.cost_in_words(view.cost, view.currency) if view.cost else ""
    lines = view.reason.removeprefix(ASKED_FOR).splitlines()
    reasons = [line.removeprefix("- ") for line in lines if line.strip()]
    why = bullets("Why:", reasons) if len(reasons) != 1 else f"Why: {safe(reasons[0])}"
    return [what, why, " ".join(filter(None, [cost, *map(safe, view.notes)]))]


def by_the_month(view: views.ProposalView) -> tuple[str, list[Fact]]:
    if view.cost is None or view.cost.period != "a day":
        return "", []
    amount = round(abs(view.cost.before - view.cost.after) * 30, 2)
    word = "less" if view.cost.after < view.cost.before else "more"
    text = f"About {wording.money(amount, view.currency)} {word} over 30 days like this one."
    return text, [Fact(name=f"{word}_in_30_days", value=amount, unit=view.currency)]


def how_to_decide(view: views.ProposalView) -> str:
    return (
        f"**{views.APPROVAL_REQUIRED}.** Nothing changes until you approve it, with the Approve "
        f"button or `homewatt approve {view.id}`."
    )


def bullets(heading: str, items: list[str]) -> str:
    lines = [f"- {safe(item)}" for item in items[:MOST_ACTIONS_LISTED]]
    lines += [f"- and {len(items) - len(lines)} more"] * (len(items) > len(lines))
    return "\n".join([heading, "", *lines]) if items else ""


def _yes_or_no(heard: Heard, device: Device) -> str:
    asked = _IS_IT_ON.search(heard.text)
    if not asked or not device.online or not device.state or heard.has("what|which|when|how|why"):
        return ""
    holds = is_on(device)
    if "mode" in device.state and asked[1] in ("on", "off"):
        holds = device.state["mode"] != "off"
    if asked[1] == "plugged in":
        holds = bool(device.state.get("connected", True))
    if asked[1] == "charged":
        holds = device.number("charge_percent") >= device.number("charge_limit_percent", 100) - 1
    return "Yes. " if holds != (asked[1] in ("off", "done", "finished")) else "No. "
