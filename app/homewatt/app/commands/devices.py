"""`homewatt devices ...` and `homewatt rules ...`"""

import re
from typing import Annotated, Any

import typer

from homewatt.app import terminal
from homewatt.app.commands.proposals import send_proposal, show_proposal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.errors import Conflict, Invalid

_CONDITION = re.compile(r"\s*+([^.]+)\.(\w+)\s*([<>=])\s*+(.*\S)\s*")
_OPERATORS = {"<": "less_than", ">": "greater_than", "=": "equals"}
_NEGATIVE_VALUES = {"ignore_unknown_options": True}

ValueArgument = Annotated[str | None, typer.Argument(help="Such as 78, 21C or cool.")]
AtOption = Annotated[str | None, typer.Option(metavar="TIME", help="HH:MM or an ISO time.")]
RepeatOption = Annotated[
    str | None, typer.Option(metavar="DAYS", help="daily, weekdays, weekends or such as mon,thu.")
]

commands = Commands("Act")
devices, rules = commands.group("devices"), commands.group("rules")


@devices.derive("", "control.devices.list_devices")
def list_devices(call: Call) -> None:
    """List devices with their state, or add, change and command them."""
    result = call.answer()
    rows = (
        [d["id"], d["name"], d["summary"], _kwh(d["state"].get("energy_today_kwh"))]
        for d in result["devices"]
    )
    terminal.table(["Id", "Name", "State", "kWh today"], rows)
    terminal.show_result(result)
    if not result["devices"]:
        terminal.hint("home-assistant connect", "devices add", "when")


@devices.derive("show", "control.devices.get_device", "DEVICE", "thermostat")
def show(call: Call) -> None:
    """Show one device's state, energy, actions and schedule."""
    result = call.answer()
    terminal.show_result(result)
    for heading in ("actions", "schedule"):
        if result[heading]:
            terminal.say("\n  ".join([f"{heading.capitalize()}:", *result[heading]]))


@devices.derive(
    "do",
    "control.proposals.propose_actions",
    example="pump turn_on --at 23:00 --until 05:00 --repeat daily",
    context_settings=_NEGATIVE_VALUES,
)
def do(
    call: Call,
    device: str,
    action: str,
    value: ValueArgument = None,
    at: AtOption = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Then back to normal.")] = None,
    repeat: RepeatOption = None,
) -> None:
    """Propose an action. It happens once a person approves it."""
    request = _action(device, action, value, at, repeat) | {"until": until}
    show_proposal(call, send_proposal(call, {"actions": [request]}))


@devices.derive(
    "add",
    "control.device_setup.put_device",
    "--name --power-kw --capacity-kwh",
    "ev_charger --power-kw 11",
)
def add(
    call: Call,
    kind: Annotated[str, typer.Argument(help="Such as hvac, water_heater or battery.")],
    device_id: Annotated[str | None, typer.Option("--id", help="By default, the kind.")] = None,
) -> None:
    """Add a simulated device."""
    call.show({"kind": kind, "device": device_id or kind})


devices.plain(
    "set",
    "Change a device's name or ratings.",
    "control.device_setup.put_device",
    "ID=device --name --power-kw --capacity-kwh --run-hours-per-day --climate "
    "--online/--offline=online",
    "pool_pump --power-kw 1.1",
)


@devices.derive("remove", "control.device_setup.remove_device", "DEVICE --force")
def remove(call: Call) -> None:
    """Remove a device."""
    try:
        call.show()
    except Conflict as refusal:
        if proposal_id := refusal.fields.get("proposal"):
            refusal.detail += f" The command is `{call.command_line('cancel', proposal_id)}`."
        raise


@devices.derive("import", "control.device_setup.import_devices", "FILE", "devices.json")
def import_file(call: Call) -> None:
    """Add the devices of a HEMA device file, simulated, and propose its rules."""
    result = call.answer()
    terminal.table(["Id", "State"], ([d["id"], d["summary"]] for d in result["devices"]))
    terminal.show_result(result)
    if result["rules"]:
        terminal.hint("proposals")


@rules.derive("", "control.proposals.list_rules")
def list_rules(call: Call) -> None:
    """List the approved rules and repeating schedules. `homewatt cancel ID` ends one."""
    lines = [f"{r['id']}  {a['text']}" for r in call.answer()["rules"] for a in r["actions"]]
    terminal.say("\n".join(lines) or "None in force.")


@rules.derive(
    "add",
    "control.proposals.propose_rule",
    example='pump turn_off --when "ev_charger.charging = true"',
    context_settings=_NEGATIVE_VALUES,
)
def add_rule(
    call: Call,
    device: str,
    action: str,
    value: ValueArgument = None,
    when: Annotated[str | None, typer.Option(help="DEVICE.KEY, one of < > =, a value.")] = None,
    at: AtOption = None,
    repeat: RepeatOption = None,
    only_if: Annotated[list[str] | None, typer.Option("--if", help="As --when.")] = None,
    name: str | None = None,
) -> None:
    """Propose a rule that fires when a condition becomes true, or at a time of day."""
    if not (when or at):
        raise Invalid("A rule needs a trigger. Give --when or --at.")
    rule = {
        "name": name or f"{device} {action}",
        "actions": [_action(device, action, value, at, repeat)],
        "when": _condition(when) if when else None,
        "only_if": [_condition(text) for text in only_if or []],
    }
    show_proposal(call, send_proposal(call, rule))


def _kwh(energy_kwh: float | None) -> str | None:
    return None if energy_kwh is None else f"{energy_kwh:.2f}"


def _action(
    device: str, action: str, value: str | None, at: str | None, repeat: str | None
) -> Json:
    is_named = repeat is None or repeat in ("daily", "weekdays", "weekends")
    days = repeat if is_named else [day.strip().lower()[:3] for day in (repeat or "").split(",")]
    return {"device": device, "action": action, "value": value, "at": at, "repeat": days}


def _condition(text: str) -> Json:
    found = _CONDITION.fullmatch(text)
    if not found:
        raise Invalid(f"{text!r} is not a condition. Write it as hvac.temperature_c > 26.")
    device, key, operator, given = found.groups()
    value: Any = {"true": True, "false": False}.get(given.lower(), given)
    if re.fullmatch(r"-?\d{1,9}(\.\d+)?", given):
        value = float(given)
    return {"device": device, "property": key, "operator": _OPERATORS[operator], "value": value}
