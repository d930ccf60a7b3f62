"""`homewatt home-assistant ...`"""

import shlex
from typing import Annotated, Any
from urllib.parse import quote

import typer

from homewatt.app.options import ForceOption, HomeOption, JsonOption, forced
from homewatt.shared.errors import Invalid, NotFound

_FLOWS = ("import", "export", "solar", "consumption", "battery_in", "battery_out")

commands = typer.Typer()
hub_commands = typer.Typer(help="Use Home Assistant's devices and energy.", no_args_is_help=True)
commands.add_typer(hub_commands, name="home-assistant", rich_help_panel="Set up")


@hub_commands.command(
    "connect", epilog="Example: homewatt home-assistant connect http://homeassistant.local:8123"
)
def connect_hub(
    url: str,
    access_token: Annotated[
        str,
        typer.Option(
            envvar="HOMEWATT_HOME_ASSISTANT_TOKEN",
            prompt="Long-lived access token",
            hide_input=True,
            help="From your profile's Security page in Home Assistant.",
        ),
    ],
    entity: Annotated[
        list[str] | None, typer.Option(metavar="ID[=KIND]", help="Only these; by default all.")
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=STATISTIC",
            help=f"NAME is {', '.join(_FLOWS)} or a circuit.",
        ),
    ] = None,
    devices: Annotated[bool, typer.Option(help="Discover its devices.")] = True,
    energy: Annotated[bool, typer.Option(help="Read its energy statistics every hour.")] = True,
    timezone: Annotated[str | None, typer.Option(help="To create the home, if it is new.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Discover its devices, and keep readings fresh from its energy statistics."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    path, hub = f"{home_path(home)}/home-assistant", {"url": url, "token": access_token.strip()}
    pairs = [text.partition("=") for text in entity or []]
    chosen = {"entities": [p[0] for p in pairs], "kinds": {p[0]: p[2] for p in pairs if p[2]}}
    sources, results = _sources(source) if source else None, {}
    with connect("control", "analysis") as api, terminal.working("Asking Home Assistant"):
        try:
            api.get(home_path(home))
        except NotFound:
            if timezone is None:
                raise Invalid(
                    "This home is new. Add --timezone, such as --timezone America/Chicago."
                ) from None
            api.put(home_path(home), {"timezone": timezone})
        if devices:
            results["devices"] = api.put(path, hub | chosen)
        try:
            if energy:
                results["energy"] = api.put(f"{path}/energy", hub | {"sources": sources})
                if not api.has_server:
                    terminal.warn("Readings are kept fresh only while `homewatt serve` runs.")
        except Invalid as refusal:
            if refusal.code != "NO_SOURCES" or not devices:
                raise
            terminal.warn("No energy was read: set up its Energy dashboard, or give --source.")
    _show(results, as_json)


@hub_commands.command()
def suggest(home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """Look for chargers and batteries among its entities."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect("control") as api, terminal.working("Asking Home Assistant"):
        found = api.get(f"{home_path(home)}/home-assistant/parts")
    if as_json:
        terminal.print_json(found)
        return
    terminal.say(found["summary"])
    for each in found["suggestions"]:
        wiring = each["wiring"]
        words = ["homewatt", "home-assistant", "add", each["kind"], "--name", each["name"]]
        for flag, pairs in (("--part", wiring["parts"]), ("--option", wiring["options"])):
            words += [word for pair in pairs.items() for word in (flag, "=".join(pair))]
        words += [word for role in wiring["reversed"] for word in ("--reversed", role)]
        words += ["--capacity-kwh", "KWH"] if "charge_level" in wiring["parts"] else []
        typer.echo(f"\n{shlex.join([*words, '--home', home])}")


@hub_commands.command(
    epilog="Example: homewatt home-assistant add ev_charger --part switch=switch.charge "
    "--part current=number.amps --phases 3"
)
def add(
    kind: Annotated[str, typer.Argument(metavar="ev_charger|battery")],
    part: Annotated[list[str], typer.Option(metavar="PART=ENTITY", help="See `suggest`.")],
    option: Annotated[
        list[str] | None, typer.Option(metavar="MEANING=OPTION", help="Of the mode select.")
    ] = None,
    reversed_parts: Annotated[
        list[str] | None, typer.Option("--reversed", help="A part that works the other way.")
    ] = None,
    phases: Annotated[int, typer.Option(help="That the car charges on.")] = 1,
    volts: Annotated[float | None, typer.Option(help="Of one phase.")] = None,
    capacity_kwh: float | None = None,
    power_kw: Annotated[float | None, typer.Option(help="If less than its entities allow.")] = None,
    name: str | None = None,
    device: Annotated[str | None, typer.Option("--id", help="By default, its kind.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Make a charger or a battery out of its entities."""
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    wiring = {"parts": _pairs("--part", part), "options": _pairs("--option", option or [])}
    more = {"reversed": reversed_parts or [], "phases": phases, "volts": volts}
    ratings = {"capacity_kwh": capacity_kwh, "power_kw": power_kw}
    path = f"{home_path(home)}/home-assistant/devices/{quote(device or kind, safe='')}"
    with connect("control") as api:
        result = api.put(path, {"kind": kind, "name": name, "wiring": wiring | more, **ratings})
    _show({"devices": result}, as_json)


@hub_commands.command()
def status(home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """Show whether its devices answer, and how far its readings reach."""
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect("control", "analysis") as api:
        every = api.get(f"{home_path(home)}/devices")["devices"]
        its = [device for device in every if device["driver"] == "home_assistant"]
        summary = f"Devices: {len(its)}, of which {sum(d['online'] for d in its)} online."
        results = {"devices": {"summary": summary, "devices": its}}
        try:
            results["energy"] = api.get(f"{home_path(home)}/home-assistant/energy")
        except NotFound as refusal:
            results["energy"] = {"summary": refusal.detail}
    _show(results, as_json)


@hub_commands.command()
def disconnect(
    home: HomeOption = "default", force: ForceOption = False, as_json: JsonOption = False
) -> None:
    """Remove its devices and forget its token. The readings stay."""
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect("control", "analysis") as api:
        removed = api.delete(forced(f"{home_path(home)}/home-assistant", force))
        api.delete(f"{home_path(home)}/home-assistant/energy")
    _show({"devices": removed}, as_json)


def _pairs(flag: str, given: list[str]) -> dict[str, str]:
    if wrong := [text for text in given if "=" not in text]:
        raise Invalid(f"Write each {flag} as NAME=VALUE, and not as {wrong[0]}.")
    return dict(text.split("=", 1) for text in given)


def _sources(given: list[str]) -> dict[str, Any]:
    sources: dict[str, Any] = {"circuits": {}}
    for name, _, statistic in (text.partition("=") for text in given):
        if not statistic:
            raise Invalid("Write each --source as NAME=STATISTIC, such as import=sensor.grid_kwh.")
        if name in _FLOWS:
            sources.setdefault(name, []).append(statistic)
        else:
            sources["circuits"][name] = statistic
    return sources


def _show(results: dict[str, Any], as_json: bool) -> None:
    from homewatt.app import terminal

    if as_json:
        terminal.print_json(results)
        return
    for result in results.values():
        terminal.show_result(result)
