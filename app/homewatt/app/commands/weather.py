"""`homewatt weather ...`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from homewatt.app.files import read_file
from homewatt.app.home_calls import call
from homewatt.app.options import HomeOption, JsonOption, ToOption
from homewatt.shared.errors import Invalid, NotFound

commands = typer.Typer()
weather_commands = typer.Typer(
    help="The weather, and what it means for energy.", no_args_is_help=True
)
commands.add_typer(weather_commands, name="weather", rich_help_panel="Understand")

PlaceOption = Annotated[str | None, typer.Option(help="Somewhere other than the home.")]
DaysOption = Annotated[int, typer.Option(help="From 1 to 15.")]


def _show(home: str, route: str, query: dict[str, Any], as_json: bool) -> None:
    from homewatt.app import terminal

    try:
        result = call("knowledge", "GET", home, f"/{route}", query)
    except NotFound as refusal:
        if refusal.code != "NO_WEATHER":
            raise
        hint = "See `homewatt weather place` and `homewatt weather import`."
        raise NotFound(f"{refusal.detail} {hint}", code=refusal.code) from refusal
    if result["place"] and not as_json:
        terminal.say(result["place"], "bold")
    terminal.show_result(result, as_json)


@weather_commands.command("now")
def now(
    place: PlaceOption = None, home: HomeOption = "default", as_json: JsonOption = False
) -> None:
    """The weather in this hour."""
    _show(home, "weather", {"place": place}, as_json)


@weather_commands.command("forecast", epilog="Example: homewatt weather forecast --days 7")
def forecast(
    days: DaysOption = 3,
    place: PlaceOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Each coming day's high, low, sky and rain."""
    _show(home, "weather/forecast", {"days": days, "place": place}, as_json)


@weather_commands.command("impact")
def impact(
    days: DaysOption = 3,
    place: PlaceOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """What the coming days mean for heating, cooling and solar."""
    _show(home, "weather/impact", {"days": days, "place": place}, as_json)


@weather_commands.command(
    "history", epilog="Example: homewatt weather history --from 2025-07-01 --to 2025-07-31"
)
def history(
    first: Annotated[str, typer.Option("--from", metavar="YYYY-MM-DD", help="First day.")],
    last: ToOption = None,
    place: PlaceOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Past temperatures, rain and degree days."""
    _show(home, "weather/history", {"from": first, "to": last, "place": place}, as_json)


@weather_commands.command("place", epilog='Example: homewatt weather place "Austin, Texas"')
def set_place(
    name: Annotated[str, typer.Argument(help="A town or postal code, sent to Open-Meteo.")],
    pick: Annotated[int | None, typer.Option(min=1, help="Which of several matches.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Find a place by name, and make it the home's location."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect("knowledge") as api:
        zone = api.get(home_path(home))["timezone"]
        found = api.get("/v1/places", {"q": name})
        places = found["places"]
        if not places:
            raise NotFound(found["summary"])
        if pick and pick > len(places):
            raise Invalid(f"There are only {len(places)} matches. Give a lower --pick.")
        likeliest = next((place for place in places if place["timezone"] == zone), places[0])
        chosen = places[pick - 1] if pick else likeliest
        location = {part: chosen[part] for part in ("name", "latitude", "longitude")}
        api.put(home_path(home), {"location": location})
    if as_json:
        terminal.print_json({"location": location, "places": places})
        return
    terminal.say(f"The location of {home} is now {chosen['name']}.")
    if len(places) > 1:
        terminal.say("If that is the wrong one, run this again with --pick:")
        terminal.table(["Pick", "Place"], ([n, place["name"]] for n, place in enumerate(places, 1)))
    terminal.show_notes(found["notes"])


@weather_commands.command("import", epilog="Example: homewatt weather import Austin_TMY3.epw")
def import_file(
    file: Annotated[Path, typer.Argument(help="An EPW file, or a CSV of times and temperatures.")],
    temperature_unit: Annotated[str | None, typer.Option(metavar="F|C")] = None,
    date_order: Annotated[str | None, typer.Option(metavar="day_first|month_first")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Give the home a weather file, which needs no network."""
    from homewatt.app import terminal

    form = {
        "temperature_unit": temperature_unit and temperature_unit.upper(),
        "date_order": date_order,
    }
    upload = {"file": read_file(file)}
    result = call("knowledge", "PUT", home, "/weather/file", form, upload)
    terminal.show_result(result, as_json)


@weather_commands.command("forget")
def forget_file(home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """Remove the home's weather file."""
    from homewatt.app import terminal

    terminal.show_result(call("knowledge", "DELETE", home, "/weather/file"), as_json)
