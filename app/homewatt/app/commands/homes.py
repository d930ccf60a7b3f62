"""`homewatt home ...`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from homewatt.app.files import write_file
from homewatt.app.options import ForceOption, HomeOption, JsonOption, YesOption, forced

commands = typer.Typer()
home_commands = typer.Typer(help="List, set up, export and delete homes.", no_args_is_help=True)
commands.add_typer(home_commands, name="home", rich_help_panel="Set up")


@home_commands.command("list")
def list_homes(as_json: JsonOption = False) -> None:
    """List your homes."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect

    with connect() as api:
        result = api.get("/v1/homes")
    if as_json:
        terminal.print_json(result)
    elif result["homes"]:
        _show(result["homes"])
    else:
        terminal.say("There are no homes yet. Run `homewatt import FILE` or `homewatt demo`.")


@home_commands.command("set", epilog="Example: homewatt home set --billing-day 14")
def set_home(
    timezone: Annotated[str | None, typer.Option(help="Such as America/Chicago.")] = None,
    currency: Annotated[str | None, typer.Option(help="Such as USD or EUR.")] = None,
    temperature_unit: Annotated[str | None, typer.Option(metavar="F|C")] = None,
    billing_day: Annotated[int | None, typer.Option(help="The day a billing cycle starts.")] = None,
    latitude: Annotated[float | None, typer.Option(help="For weather and solar.")] = None,
    longitude: Annotated[float | None, typer.Option(help="West is negative.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Create a home, or change its settings."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    place = {"latitude": latitude, "longitude": longitude}
    settings = {
        "timezone": timezone,
        "currency": currency,
        "temperature_unit": temperature_unit and temperature_unit.upper(),
        "billing_day": billing_day,
        "location": {name: value for name, value in place.items() if value is not None} or None,
    }
    with connect() as api:
        result = api.put(home_path(home), settings)
    terminal.print_json(result) if as_json else _show([result])


@home_commands.command("export")
def export_home(
    file: Annotated[Path, typer.Argument(help="The zip file to write.")],
    home: HomeOption = "default",
) -> None:
    """Save everything that is kept about a home."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect() as api, terminal.working("Exporting"):
        write_file(file, api.send("GET", f"{home_path(home)}/export").content)
    terminal.say(f"Saved {home} to {file}.")


@home_commands.command("delete")
def delete_home(
    name: str, yes: YesOption = False, force: ForceOption = False, as_json: JsonOption = False
) -> None:
    """Put a home's real devices back to normal, and delete it and all its data for good."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect() as api:
        api.get(home_path(name))
        if not yes:
            typer.confirm(f"Delete {name} and all its data?", abort=True, err=True)
        result = api.delete(forced(home_path(name), force))
    for warning in result.get("left_changed", []):
        terminal.warn(warning)
    terminal.print_json(result) if as_json else terminal.say(f"Deleted {name}.")


def _show(homes: list[dict[str, Any]]) -> None:
    from homewatt.app import terminal

    def row(home: dict[str, Any]) -> list[object]:
        place = home["location"]
        return [
            home["name"] + (" (synthetic)" if home["template"] else ""),
            home["timezone"],
            home["currency"],
            home["billing_day"],
            place and (place["name"] or f"{place['latitude']}, {place['longitude']}"),
        ]

    terminal.table(["Home", "Time zone", "Currency", "Billing day", "Location"], map(row, homes))
