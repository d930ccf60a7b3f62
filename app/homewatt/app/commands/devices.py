"""`homewatt devices ...` and `homewatt rules ...`"""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from homewatt.app.commands.proposals import show_proposal, warn_if_stranded
from homewatt.app.files import read_file
from homewatt.app.home_calls import call
from homewatt.app.options import ForceOption, HomeOption, JsonOption, forced
from homewatt.shared.errors import Invalid

_CONDITION = re.compile(r"\s*([^.]+)\.(\w+)\s*([<>=])\s*(.+?)\s*")
_OPERATORS = {"<": "less_than", ">": "greater_than", "=": "equals"}
_NEGATIVE_VALUES = {"ignore_unknown_options": True}

ValueArgument = Annotated[str | None, typer.Argument(help="Such as 78, 21C or cool.")]
AtOption = Annotated[str | None, typer.Option(metavar="TIME", help="HH:MM or an ISO time.")]
RepeatOption = Annotated[
    str | None, typer.Option(metavar="DAYS", help="daily, weekdays, weekends or such as mon,thu.")
]

commands, device_commands, rule_commands = typer.Typer(), typer.Typer(), typer.Typer()
commands.add_typer(device_commands, name="devices", rich_help_panel="Act")
commands.add_typer(rule_commands, name="rules", rich_help_panel="Act")


@device_commands.callback(
    invoke_without_command=True, epilog="Example: homewatt devices --home demo"
)
def devices(
    context: typer.Context, home: HomeOption = "default", as_json: JsonOption = False
) -> None:
    """List devices with their state, or add, change and command them."""
    from homewatt.app import terminal

    if _is_for_subcommand(context, home, as_json):
        return
    result = call("control", "GET", home, "/devices")
    if not as_json and result["devices"]:
        rows = (
            [d["id"], d["name"], d["summary"], _kwh(d["state"].get("energy_today_kwh"))]
            for d in result["devices"]
        )
        terminal.table(["Id", "Name", "State", "kWh today"], rows)
    terminal.show_result(result, as_json)


@device_commands.command(epilog="Example: homewatt devices show thermostat")
def show(device: str, home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """Show one device's state, energy, actions and schedule."""
    from homewatt.app import terminal
    from homewatt.shared.http.client import segment

    result = call("control", "GET", home, f"/devices/{segment(device)}")
    terminal.show_result(result, as_json)
    for heading in () if as_json else ("actions", "schedule"):
        if result[heading]:
            terminal.say("\n  ".join([f"{heading.capitalize()}:", *result[heading]]))


@device_commands.command(
    context_settings=_NEGATIVE_VALUES,
    epilog="Example: homewatt devices do pump turn_on --at 23:00 --until 05:00 --repeat daily",
)
def do(
    device: str,
    action: str,
    value: ValueArgument = None,
    at: AtOption = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Then back to normal.")] = None,
    repeat: RepeatOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Propose an action. It happens once a person approves it."""
    request = _action(device, action, value, at, repeat) | {"until": until}
    _propose(home, "proposals", {"actions": [request]}, as_json)


@device_commands.command(epilog="Example: homewatt devices add ev_charger --power-kw 11")
def add(
    kind: Annotated[str, typer.Argument(help="Such as hvac, water_heater or battery.")],
    device_id: Annotated[str | None, typer.Option("--id", help="By default, the kind.")] = None,
    name: str | None = None,
    power_kw: float | None = None,
    capacity_kwh: float | None = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Add a simulated device."""
    body = {"kind": kind, "name": name, "power_kw": power_kw, "capacity_kwh": capacity_kwh}
    _put(home, device_id or kind, body, as_json)


@device_commands.command("set", epilog="Example: homewatt devices set pool_pump --power-kw 1.1")
def change(
    device_id: Annotated[str, typer.Argument(metavar="ID")],
    name: str | None = None,
    power_kw: float | None = None,
    capacity_kwh: float | None = None,
    run_hours_per_day: float | None = None,
    online: Annotated[bool | None, typer.Option("--online/--offline", help="If simulated.")] = None,
    climate: Annotated[
        str | None,
        typer.Option(metavar="electric|fuel|not_a_room", help="What a real thermostat runs."),
    ] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Change a device's name or ratings."""
    body = {"name": name, "power_kw": power_kw, "capacity_kwh": capacity_kwh, "online": online}
    _put(
        home,
        device_id,
        body | {"run_hours_per_day": run_hours_per_day, "climate": climate},
        as_json,
    )


@device_commands.command()
def remove(
    device: str,
    home: HomeOption = "default",
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Remove a device."""
    from homewatt.app import terminal
    from homewatt.shared.http.client import segment

    path = forced(f"/devices/{segment(device)}", force)
    terminal.show_result(call("control", "DELETE", home, path), as_json)


@device_commands.command("import", epilog="Example: homewatt devices import devices.json")
def import_file(file: Path, home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """Add the devices of a HEMA device file, simulated, and propose its rules."""
    from homewatt.app import terminal

    result = call("control", "POST", home, "/devices", files={"file": read_file(file)})
    if not as_json:
        terminal.table(["Id", "State"], ([d["id"], d["summary"]] for d in result["devices"]))
    terminal.show_result(result, as_json)


@rule_commands.callback(invoke_without_command=True, epilog="Example: homewatt rules --home demo")
def rules(
    context: typer.Context, home: HomeOption = "default", as_json: JsonOption = False
) -> None:
    """List the approved rules and repeating schedules. `homewatt cancel ID` ends one."""
    from homewatt.app import terminal

    if _is_for_subcommand(context, home, as_json):
        return
    result = call("control", "GET", home, "/rules")
    lines = [f"{rule['id']}  {a['text']}" for rule in result["rules"] for a in rule["actions"]]
    terminal.print_json(result) if as_json else terminal.say("\n".join(lines) or "None in force.")


@rule_commands.command(
    "add",
    context_settings=_NEGATIVE_VALUES,
    epilog='Example: homewatt rules add pump turn_off --when "ev_charger.charging = true"',
)
def add_rule(
    device: str,
    action: str,
    value: ValueArgument = None,
    when: Annotated[str | None, typer.Option(help="DEVICE.KEY, one of < > =, a value.")] = None,
    at: AtOption = None,
    repeat: RepeatOption = None,
    only_if: Annotated[list[str] | None, typer.Option("--if", help="As --when.")] = None,
    name: str | None = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Propose a rule that fires when a condition becomes true, or at a time of day."""
    if not (when or at):
        raise Invalid("A rule needs a trigger. Give --when or --at.")
    body = {
        "name": name or f"{device} {action}",
        "actions": [_action(device, action, value, at, repeat)],
        "when": _condition(when) if when else None,
        "only_if": [_condition(text) for text in only_if or []],
    }
    _propose(home, "rules", body, as_json)


def _is_for_subcommand(context: typer.Context, home: str, as_json: bool) -> bool:
    if context.invoked_subcommand and (as_json or home != "default"):
        raise Invalid(f"Put options after `{context.invoked_subcommand}`, not before it.")
    return context.invoked_subcommand is not None


def _kwh(energy_kwh: float | None) -> str | None:
    return None if energy_kwh is None else f"{energy_kwh:.2f}"


def _action(
    device: str, action: str, value: str | None, at: str | None, repeat: str | None
) -> dict[str, Any]:
    is_named = repeat is None or repeat in ("daily", "weekdays", "weekends")
    days = repeat if is_named else [day.strip().lower()[:3] for day in (repeat or "").split(",")]
    return {"device": device, "action": action, "value": value, "at": at, "repeat": days}


def _condition(text: str) -> dict[str, Any]:
    found = _CONDITION.fullmatch(text)
    if not found:
        raise Invalid(f"{text!r} is not a condition. Write it as hvac.temperature_c > 26.")
    device, key, operator, given = found.groups()
    value: Any = {"true": True, "false": False}.get(given.lower(), given)
    if re.fullmatch(r"-?\d{1,9}(\.\d+)?", given):
        value = float(given)
    return {"device": device, "property": key, "operator": _OPERATORS[operator], "value": value}


def _propose(home: str, route: str, body: dict[str, Any], as_json: bool) -> None:
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect("control") as api:
        result = api.post(f"{home_path(home)}/{route}", body)
        warn_if_stranded(result, api.has_server)
    terminal.print_json(result) if as_json else show_proposal(result, home)


def _put(home: str, device_id: str, body: dict[str, Any], as_json: bool) -> None:
    from homewatt.app import terminal
    from homewatt.shared.http.client import segment

    result = call("control", "PUT", home, f"/devices/{segment(device_id)}", body)
    terminal.show_result(result, as_json)
