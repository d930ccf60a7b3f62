"""`homewatt weather ...`"""

from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call
from homewatt.shared.errors import Invalid, NotFound

commands = Commands("Understand")
weather = commands.group("weather", "The weather, and what it means for energy.")


@weather.derive("now", "knowledge.weather.current_weather", "...")
def now(call: Call) -> None:
    """The weather in this hour."""
    _show(call)


@weather.derive("forecast", "knowledge.weather.weather_forecast", "...", "--days 7")
def forecast(call: Call) -> None:
    """Each coming day's high, low, sky and rain."""
    _show(call)


@weather.derive("impact", "knowledge.weather.weather_impact", "...")
def impact(call: Call) -> None:
    """What the coming days mean for heating, cooling and solar."""
    _show(call)


@weather.derive(
    "history", "knowledge.weather.weather_history", "...", "--from 2025-07-01 --to 2025-07-31"
)
def history(call: Call) -> None:
    """Past temperatures, rain and degree days."""
    _show(call)


@weather.derive(
    "place", "knowledge.weather.find_places", "NAME=q", '"Austin, Texas"', takes_home=True
)
def set_place(
    call: Call,
    pick: Annotated[int | None, typer.Option(min=1, help="Which of several matches.")] = None,
) -> None:
    """Find a place by name, and make it the home's location. The name is sent to Open-Meteo."""
    zone, found = call.api.get(call.home_path)["timezone"], call.send()
    if not (places := found["places"]):
        raise NotFound(found["summary"])
    if pick and pick > len(places):
        raise Invalid(f"There are only {len(places)} matches. Give a lower --pick.")
    likeliest = next((place for place in places if place["timezone"] == zone), places[0])
    chosen = places[pick - 1] if pick else likeliest
    location = {part: chosen[part] for part in ("name", "latitude", "longitude")}
    call.api.put(call.home_path, {"location": location})
    call.end_if_json({"location": location, "places": places})
    terminal.say(f"The location of {call.home} is now {chosen['name']}.")
    if len(places) > 1:
        terminal.say("If that is the wrong one, run this again with --pick:")
        terminal.table(["Pick", "Place"], ([n, place["name"]] for n, place in enumerate(places, 1)))
    terminal.show_notes(found["notes"])


weather.plain(
    "import",
    "Give the home a weather file, which needs no network. It is EPW, or a CSV of temperatures.",
    "knowledge.weather_file.put_weather_file",
    "FILE ...",
    "Austin_TMY3.epw",
)
weather.plain(
    "forget", "Remove the home's weather file.", "knowledge.weather_file.delete_weather_file"
)


def _show(call: Call) -> None:
    result = call.answer()
    if result["place"]:
        terminal.say(result["place"], "bold")
    terminal.show_result(result)
