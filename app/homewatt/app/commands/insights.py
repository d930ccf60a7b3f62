"""`homewatt usage`, `compare`, `query`, `why`, `advice`, `insight ...` and `what-if ...`"""

import json
from typing import Annotated, Literal

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json

commands = Commands("Understand")
what_if = commands.group("what-if", "Price a change to your home.")

_SELECTION = "--from --to --period --circuit=circuits --days"

HoursOption = Annotated[str | None, typer.Option(metavar="16-21", help="May wrap, as in 22-6:30.")]
AgainstOption = Annotated[
    str | None,
    typer.Option(
        metavar="PERIOD", help="A period's name, or FIRST..LAST. Default: the one before."
    ),
]
StartOption = Annotated[
    str | None, typer.Option("--start", metavar="HH:MM", help="Else the cheapest.")
]
Topic = Literal[
    "summary",
    "data",
    "appliances",
    "profile",
    "heat-map",
    "peak-hours",
    "weekday-weekend",
    "trend",
    "frequency",
    "variability",
    "solar",
    "always-on",
    "unusual-days",
    "weather-effect",
]


@commands.derive(
    "usage",
    "analysis.usage.query_usage",
    f"{_SELECTION} --by --measure",
    "--period last-month --circuit hvac --hours 16-21",
)
def usage(call: Call, hours: HoursOption = None) -> None:
    """Show how much you used, in all or for some circuits, hours and days."""
    if hours is not None or call.given.keys() - {"from", "to", "period"}:
        call.show(_window(hours))
        return
    result = call.answer(instead="analysis.usage.get_usage")
    terminal.show_result(result)
    if largest_first := sorted(result["circuits"].items(), key=lambda item: -item[1]):
        terminal.say("")
        terminal.table(["Circuit", "kWh"], ([name, f"{used:,.1f}"] for name, used in largest_first))


@commands.derive(
    "compare",
    "analysis.usage.compare_periods",
    f"{_SELECTION} --measure",
    "--period 2024-07 --against 2023-07",
)
def compare(call: Call, against: AgainstOption = None, hours: HoursOption = None) -> None:
    """Compare your use in two periods."""
    call.show(_other(against) | _window(hours))


@commands.derive(
    "query", "analysis.usage.run_query", example="""'{"by": "weekend", "statistic": "highest"}'"""
)
def run_query(
    call: Call,
    parts: Annotated[str, typer.Argument(metavar="JSON", help="As in docs/analysis.md.")],
) -> None:
    """Work out any figure from your readings: filtered, grouped, ranked, counted or compared."""
    try:
        query = json.loads(parts)
    except ValueError as error:
        raise typer.BadParameter(f"That is not JSON ({error}). Put it in single quotes.") from None
    if not isinstance(query, dict):
        raise typer.BadParameter("That is JSON, but not an object. Write it as {...}.")
    call.show(query)


@commands.derive("why", "analysis.insights.explain_bill_change", "--period", "--period 2024-07")
def why(call: Call, against: AgainstOption = None) -> None:
    """Explain why a bill went up or down; by default, the latest."""
    call.show(_other(against))


@commands.derive("insight", "analysis.insights.load_profile", _SELECTION, "always-on")
def insight(
    call: Call,
    topic: Annotated[Topic, typer.Argument(help="What to look at.")] = "summary",
    hours: HoursOption = None,
    by: Annotated[str | None, typer.Option(help="For variability or solar: hour, day...")] = None,
    window_days: Annotated[int | None, typer.Option(help="For trend; 7 by default.")] = None,
) -> None:
    """Look into your readings: appliances, peak hours, trend, always-on load and more."""
    query = call.given | _window(hours) | {"by": by, "window_days": window_days}
    terminal.show_result(
        call.end_if_json(call.api.get(f"{call.home_path}/insights/{topic}", query))
    )


commands.plain("advice", "Rank the ways to cut your bills.", "analysis.what_if.advise_savings")


@what_if.derive(
    "move", "analysis.what_if.what_if_move_load", "CIRCUIT --kwh-per-day", "ev --start 0:30"
)
def move_load(call: Call, start: StartOption = None) -> None:
    """Run an appliance at another time."""
    call.show({"to_hour": _hour(start)})


what_if.plain(
    "setpoint",
    "Change the thermostat's setting.",
    "analysis.what_if.what_if_setpoint",
    "...",
    "--degrees -2 --mode heating",
)
what_if.plain(
    "solar",
    "Add solar panels.",
    "analysis.buying.what_if_solar",
    "--kw ...",
    "--kw 6 --price 15000",
)
what_if.plain(
    "battery",
    "Add a battery, of a usable capacity in kWh and a power in kW.",
    "analysis.buying.what_if_battery",
    "--kwh --kw ...",
    "--kwh 10 --price 9000",
)


@what_if.derive(
    "ev",
    "analysis.buying.what_if_ev",
    "--miles=miles_per_year --km=km_per_year --fuel=fuel_per_year ...",
    "--miles 12000 --fuel 1600",
)
def ev(call: Call, start_hour: StartOption = None) -> None:
    """Add an electric car."""
    call.show({"start_hour": _hour(start_hour)})


what_if.plain(
    "heat-pump",
    "Heat with a heat pump.",
    "analysis.buying.what_if_heat_pump",
    "--replaces ...",
    "--replaces gas --fuel-per-year 1200 --price 9000",
)
what_if.plain(
    "outage",
    "Size a battery for a power cut.",
    "analysis.buying.size_backup_battery",
    "--circuit=circuits ...",
    "--hours 12 --essentials",
)


def _hour(text: str | None) -> float | None:
    if text is None:
        return None
    hours, _, minutes = text.strip().partition(":")
    is_quarter = minutes in ("", "00", "15", "30", "45")
    if not (hours.isdecimal() and len(hours) <= 2 and int(hours) <= 24 and is_quarter):
        raise typer.BadParameter(
            f"{text!r} is not a time. Give a quarter hour, such as 16 or 6:30."
        )
    return int(hours) + int(minutes or 0) / 60


def _window(hours: str | None) -> Json:
    if hours is None:
        return {}
    start, dash, end = hours.partition("-")
    if not dash:
        raise typer.BadParameter(f"{hours!r} is not a range of hours. Give one such as 16-21.")
    return {"from_hour": _hour(start), "to_hour": _hour(end)}


def _other(against: str | None) -> Json:
    first, dots, last = (against or "").partition("..")
    return {"other_from": first, "other_to": last} if dots else {"other_period": against}
