"""`homewatt home-assistant ...`"""

import shlex
from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.errors import Invalid, NotFound

_FLOWS = ("import", "export", "solar", "consumption", "battery_in", "battery_out")

commands = Commands("Set up")
hub = commands.group("home-assistant", "Use Home Assistant's devices and energy.")

AccessToken = Annotated[
    str,
    typer.Option(
        envvar="HOMEWATT_HOME_ASSISTANT_TOKEN",
        prompt="Long-lived access token",
        hide_input=True,
        help="From your profile's Security page in Home Assistant.",
    ),
]


@hub.derive(
    "connect",
    "control.hub_setup.connect_home_assistant",
    "URL",
    "http://homeassistant.local:8123",
    also=["analysis"],
)
def connect_hub(
    call: Call,
    access_token: AccessToken,
    entity: Annotated[
        list[str] | None, typer.Option(metavar="ID[=KIND]", help="Only these; by default all.")
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=STATISTIC", help=f"NAME is {', '.join(_FLOWS)} or a circuit."),
    ] = None,
    devices: Annotated[bool, typer.Option(help="Discover its devices.")] = True,
    energy: Annotated[bool, typer.Option(help="Read its energy statistics every hour.")] = True,
    timezone: Annotated[str | None, typer.Option(help="To create the home, if it is new.")] = None,
) -> None:
    """Discover its devices, and keep readings fresh from its energy statistics."""
    call.given["token"] = access_token.strip()
    pairs = [text.partition("=") for text in entity or []]
    chosen = {"entities": [p[0] for p in pairs], "kinds": {p[0]: p[2] for p in pairs if p[2]}}
    sources, results = _sources(source) if source else None, {}
    with terminal.working("Asking Home Assistant"):
        try:
            call.api.get(call.home_path)
        except NotFound:
            if timezone is None:
                raise Invalid(
                    "This home is new. Add --timezone, such as --timezone America/Chicago."
                ) from None
            call.api.put(call.home_path, {"timezone": timezone})
        if devices:
            results["devices"] = call.send(chosen)
        try:
            if energy:
                results["energy"] = call.api.put(_energy(call), call.given | {"sources": sources})
                if not call.api.has_server:
                    terminal.warn("Readings are kept fresh only while `homewatt serve` runs.")
        except Invalid as refusal:
            if refusal.code != "NO_SOURCES" or not devices:
                raise
            terminal.warn("No energy was read: set up its Energy dashboard, or give --source.")
    _show(call, results)


@hub.derive("suggest", "control.hub_setup.list_hub_parts")
def suggest(call: Call) -> None:
    """Look for chargers and batteries among its entities."""
    found = call.answer()
    terminal.say(found["summary"])
    for each in found["suggestions"]:
        wiring = each["wiring"]
        words = ["homewatt", "home-assistant", "add", each["kind"], "--name", each["name"]]
        for flag, pairs in (("--part", wiring["parts"]), ("--option", wiring["options"])):
            words += [word for pair in pairs.items() for word in (flag, "=".join(pair))]
        words += [word for role in wiring["reversed"] for word in ("--reversed", role)]
        words += ["--capacity-kwh", "KWH"] if "charge_level" in wiring["parts"] else []
        typer.echo(terminal.plain(f"\n{shlex.join([*words, '--home', call.home])}"))


@hub.derive(
    "add",
    "control.hub_setup.put_wired_device",
    "KIND --reversed=wiring.reversed --phases=wiring.phases --volts=wiring.volts --capacity-kwh "
    "--power-kw --name",
    "ev_charger --part switch=switch.charge --part current=number.amps --phases 3",
)
def add(
    call: Call,
    part: Annotated[list[str], typer.Option(metavar="PART=ENTITY", help="See `suggest`.")],
    option: Annotated[
        list[str] | None, typer.Option(metavar="MEANING=OPTION", help="Of the mode select.")
    ] = None,
    device: Annotated[str | None, typer.Option("--id", help="By default, its kind.")] = None,
) -> None:
    """Make a charger or a battery out of its entities."""
    wiring = call.given.setdefault("wiring", {})
    wiring |= {"parts": _pairs("--part", part), "options": _pairs("--option", option or [])}
    _show(call, {"devices": call.send({"device": device or call.given["kind"]})})


@hub.derive("status", "control.devices.list_devices", also=["analysis"])
def status(call: Call) -> None:
    """Show whether its devices answer, and how far its readings reach."""
    its = [device for device in call.send()["devices"] if device["driver"] == "home_assistant"]
    summary = f"Devices: {len(its)}, of which {sum(d['online'] for d in its)} online."
    try:
        energy = call.api.get(_energy(call))
    except NotFound as refusal:
        energy = {"summary": refusal.detail}
    _show(call, {"devices": {"summary": summary, "devices": its}, "energy": energy})


@hub.derive(
    "disconnect", "control.hub_setup.disconnect_home_assistant", "--force", also=["analysis"]
)
def disconnect(call: Call) -> None:
    """Remove its devices and forget its token. The readings stay."""
    removed = call.send()
    call.api.delete(_energy(call))
    _show(call, {"devices": removed})


def _energy(call: Call) -> str:
    return f"{call.home_path}/home-assistant/energy"


def _pairs(flag: str, given: list[str]) -> dict[str, str]:
    if wrong := [text for text in given if "=" not in text]:
        raise Invalid(f"Write each {flag} as NAME=VALUE, and not as {wrong[0]}.")
    return dict(text.split("=", 1) for text in given)


def _sources(given: list[str]) -> Json:
    sources: Json = {"circuits": {}}
    for name, _, statistic in (text.partition("=") for text in given):
        if not statistic:
            raise Invalid("Write each --source as NAME=STATISTIC, such as import=sensor.grid_kwh.")
        if name in _FLOWS:
            sources.setdefault(name, []).append(statistic)
        else:
            sources["circuits"][name] = statistic
    return sources


def _show(call: Call, results: Json) -> None:
    for result in call.end_if_json(results).values():
        terminal.show_result(result)
