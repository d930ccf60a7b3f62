"""`homewatt home ...` and `homewatt profile`"""

from pathlib import Path
from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.options import YesOption
from homewatt.app.skill_call import Call, Json

commands = Commands("Set up")
home = commands.group("home", "List, set up, export and delete homes.")


@home.derive("list", "router.homes.list_homes")
def list_homes(call: Call) -> None:
    """List your homes."""
    _show(call.answer()["homes"])


@home.derive(
    "set",
    "router.homes.put_home",
    "--timezone --currency --temperature-unit --billing-day --latitude=location.latitude "
    "--longitude=location.longitude",
    "--billing-day 14",
)
def set_home(call: Call) -> None:
    """Create a home, or change its settings.

    The billing day is the day on which a cycle starts. The location is for weather and solar, and
    west is negative.
    """
    _show([call.answer()])


@home.derive("export", "router.homes.export_home")
def export_home(
    call: Call, file: Annotated[Path, typer.Argument(help="The zip file to write.")]
) -> None:
    """Save everything that is kept about a home."""
    call.save(file)
    terminal.say(f"Saved {call.home} to {file}.")


@home.derive("delete", "router.homes.delete_home", "--force", takes_home=False)
def delete_home(call: Call, name: str, yes: YesOption = False) -> None:
    """Put a home's real devices back to normal, and delete it and all its data for good."""
    call.home = name
    call.api.get(call.home_path)
    if not yes:
        typer.confirm(f"Delete {name} and all its data?", abort=True, err=True)
    result = call.send()
    for warning in result.get("left_changed", []):
        terminal.warn(warning)
    call.end_if_json(result)
    terminal.say(f"Deleted {name}.")


@commands.derive(
    "profile",
    "router.homes.put_home",
    "--level=profile.level --priority=profile.priorities --constraint=profile.constraints",
    "--level beginner --constraint renter",
)
def profile(call: Call) -> None:
    """Show or change who lives here, which shapes replies and advice. `none` empties a list."""
    result = call.api.get(call.home_path)["profile"]
    if changes := call.given.get("profile"):
        for name in changes.keys() - {"level"}:
            changes[name] = [value for value in changes[name] if value != "none"]
        result = call.send({"profile": result | changes})["profile"]
    call.end_if_json(result)
    terminal.say(f"Level: {result['level']}")
    for name in ("priorities", "constraints"):
        terminal.say(f"{name.title()}: {', '.join(result[name]) or 'none'}")


def _show(homes: list[Json]) -> None:
    def row(home: Json) -> list[object]:
        name, place = home["name"] + (" (synthetic)" if home["template"] else ""), home["location"]
        where = place and (place["name"] or f"{place['latitude']}, {place['longitude']}")
        return [name, home["timezone"], home["currency"], home["billing_day"], where]

    none = "There are no homes yet. Run `homewatt import FILE` or `homewatt demo`."
    terminal.table(
        ["Home", "Time zone", "Currency", "Billing day", "Location"], map(row, homes), empty=none
    )
