"""`homewatt usage`, `compare`, `query`, `why`, `advice`, `insight ...` and `what-if ...`"""

import json
from typing import Annotated, Any, Literal

import typer

from homewatt.app.home_calls import call
from homewatt.app.options import FromOption, HomeOption, JsonOption, ToOption

PANEL = "Understand"
commands = typer.Typer()
what_if_commands = typer.Typer(help="Price a change to your home.", no_args_is_help=True)
commands.add_typer(what_if_commands, name="what-if", rich_help_panel=PANEL)

PeriodOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Such as last-month, last-30-days or 2024-07.")
]
CircuitsOption = Annotated[
    list[str] | None,
    typer.Option("--circuit", metavar="NAME", help="A circuit, or solar, import or export."),
]
HoursOption = Annotated[str | None, typer.Option(metavar="16-21", help="May wrap, as in 22-6:30.")]
DaysOption = Annotated[str | None, typer.Option(help="weekday, weekend, or a day's name.")]
ByOption = Annotated[
    str | None, typer.Option(help="15min, hour, day, week, month, season or year.")
]
AgainstOption = Annotated[
    str | None,
    typer.Option(
        metavar="PERIOD", help="A period's name, or FIRST..LAST. Default: the one before."
    ),
]
PriceOption = Annotated[float | None, typer.Option(help="Installed cost, for a payback time.")]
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


@commands.command(
    rich_help_panel=PANEL,
    epilog="Example: homewatt usage --period last-month --circuit hvac --hours 16-21",
)
def usage(
    first: FromOption = None,
    last: ToOption = None,
    period: PeriodOption = None,
    circuits: CircuitsOption = None,
    hours: HoursOption = None,
    days: DaysOption = None,
    by: ByOption = None,
    measure: Annotated[
        str | None,
        typer.Option(help="total, daily_mean, mean_kw, peak_kw, share, highest, lowest."),
    ] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show how much you used, in all or for some circuits, hours and days."""
    narrowed = _selection(circuits, hours, days) | {"by": by, "measure": measure}
    route = "usage/query" if any(value is not None for value in narrowed.values()) else "usage"
    _show(home, route, {"from": first, "to": last, "period": period, **narrowed}, as_json)


@commands.command(
    rich_help_panel=PANEL, epilog="Example: homewatt compare --period 2024-07 --against 2023-07"
)
def compare(
    first: FromOption = None,
    last: ToOption = None,
    period: PeriodOption = None,
    against: AgainstOption = None,
    circuits: CircuitsOption = None,
    hours: HoursOption = None,
    days: DaysOption = None,
    measure: Annotated[
        str | None, typer.Option(help="total, daily_mean, mean_kw, peak_kw.")
    ] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Compare your use in two periods."""
    query = {"from": first, "to": last, "period": period, "measure": measure}
    _show(
        home,
        "usage/comparison",
        query | _other(against) | _selection(circuits, hours, days),
        as_json,
    )


@commands.command(
    "query",
    rich_help_panel=PANEL,
    epilog="""Example: homewatt query '{"by": "weekend", "statistic": "highest"}'""",
)
def run_query(
    parts: Annotated[str, typer.Argument(metavar="JSON", help="As in docs/analysis.md.")],
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Work out any figure from your readings: filtered, grouped, ranked, counted or compared."""
    from homewatt.app import terminal

    try:
        body = json.loads(parts)
    except ValueError as error:
        raise typer.BadParameter(f"That is not JSON ({error}). Put it in single quotes.") from None
    terminal.show_result(call("analysis", "POST", home, "/query", body), as_json)


@commands.command(rich_help_panel=PANEL, epilog="Example: homewatt why --period 2024-07")
def why(
    period: Annotated[
        str | None, typer.Option(metavar="2024-07", help="Default: the latest.")
    ] = None,
    against: AgainstOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Explain why a bill went up or down."""
    _show(home, "insights/bill-change", {"period": period} | _other(against), as_json)


@commands.command(rich_help_panel=PANEL, epilog="Example: homewatt insight always-on")
def insight(
    topic: Annotated[Topic, typer.Argument(help="What to look at.")] = "summary",
    first: FromOption = None,
    last: ToOption = None,
    period: PeriodOption = None,
    circuits: CircuitsOption = None,
    hours: HoursOption = None,
    days: DaysOption = None,
    by: Annotated[str | None, typer.Option(help="For variability or solar: hour, day...")] = None,
    window_days: Annotated[int | None, typer.Option(help="For trend; 7 by default.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Look into your readings: appliances, peak hours, trend, always-on load and more."""
    query = {"from": first, "to": last, "period": period, "by": by, "window_days": window_days}
    _show(home, f"insights/{topic}", query | _selection(circuits, hours, days), as_json)


@commands.command(rich_help_panel=PANEL, epilog="Example: homewatt advice --home demo")
def advice(home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """Rank the ways to cut your bills."""
    _show(home, "advice", {}, as_json)


@what_if_commands.command("move", epilog="Example: homewatt what-if move ev --start 0:30")
def move_load(
    circuit: Annotated[str | None, typer.Argument(help="Default: all that can wait.")] = None,
    start: Annotated[str | None, typer.Option(metavar="HH:MM", help="Else the cheapest.")] = None,
    kwh_per_day: Annotated[float | None, typer.Option(help="If it has no circuit.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Run an appliance at another time."""
    query = {"circuit": circuit, "to_hour": _hour(start), "kwh_per_day": kwh_per_day}
    _show(home, "what-if/move-load", query, as_json)


@what_if_commands.command(epilog="Example: homewatt what-if setpoint --degrees -2 --mode heating")
def setpoint(
    degrees: Annotated[float | None, typer.Option(help="In the home's unit; + is warmer.")] = None,
    mode: Annotated[Literal["cooling", "heating"] | None, typer.Option()] = None,
    price: PriceOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Change the thermostat's setting."""
    _show(home, "what-if/setpoint", {"degrees": degrees, "mode": mode, "price": price}, as_json)


@what_if_commands.command(epilog="Example: homewatt what-if solar --kw 6 --price 15000")
def solar(
    kw: Annotated[float | None, typer.Option(help="The panels' rating; 6 by default.")] = None,
    tilt: Annotated[float | None, typer.Option(help="Degrees; 25 by default.")] = None,
    azimuth: Annotated[float | None, typer.Option(help="Bearing; 180 is south.")] = None,
    export_price: Annotated[float | None, typer.Option(help="Default: the tariff's.")] = None,
    price: PriceOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
    confirmed: Annotated[
        bool, typer.Option("--confirmed", help="An unlikely export price is right.")
    ] = False,
) -> None:
    """Add solar panels."""
    query = {"kw": kw, "tilt": tilt, "azimuth": azimuth, "export_price": export_price}
    _show(home, "what-if/solar", query | {"price": price, "confirmed": confirmed}, as_json)


@what_if_commands.command(epilog="Example: homewatt what-if battery --kwh 10 --price 9000")
def battery(
    kwh: Annotated[float | None, typer.Option(help="Usable capacity; 13.5 by default.")] = None,
    kw: Annotated[float | None, typer.Option(help="Power; 5 by default.")] = None,
    price: PriceOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Add a battery."""
    _show(home, "what-if/battery", {"kwh": kwh, "kw": kw, "price": price}, as_json)


@what_if_commands.command(epilog="Example: homewatt what-if ev --miles 12000 --fuel 1600")
def ev(
    miles: Annotated[float | None, typer.Option(help="Driven in a year.")] = None,
    km: Annotated[float | None, typer.Option(help="Driven in a year.")] = None,
    start: Annotated[str | None, typer.Option(metavar="HH:MM", help="Else the cheapest.")] = None,
    charger_kw: Annotated[float | None, typer.Option(help="7.2 by default.")] = None,
    fuel: Annotated[float | None, typer.Option(help="What a year's fuel costs now.")] = None,
    price: PriceOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Add an electric car."""
    query = {"miles_per_year": miles, "km_per_year": km, "start_hour": _hour(start)}
    query |= {"charger_kw": charger_kw, "fuel_per_year": fuel, "price": price}
    _show(home, "what-if/ev", query, as_json)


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


def _selection(circuits: list[str] | None, hours: str | None, days: str | None) -> dict[str, Any]:
    start, dash, end = (hours or "").partition("-")
    if hours is not None and not dash:
        raise typer.BadParameter(f"{hours!r} is not a range of hours. Give one such as 16-21.")
    window = {"from_hour": _hour(start), "to_hour": _hour(end)} if dash else {}
    return {"circuits": circuits or None, "days": days and days.lower(), **window}


def _other(against: str | None) -> dict[str, Any]:
    first, dots, last = (against or "").partition("..")
    return {"other_from": first, "other_to": last} if dots else {"other_period": against}


def _show(home: str, route: str, query: dict[str, Any], as_json: bool) -> None:
    from homewatt.app import terminal

    result = call("analysis", "GET", home, f"/{route}", query)
    terminal.show_result(result, as_json)
    if route == "usage" and result["circuits"] and not as_json:
        largest_first = sorted(result["circuits"].items(), key=lambda item: -item[1])
        terminal.say("")
        terminal.table(["Circuit", "kWh"], ([name, f"{kwh:,.1f}"] for name, kwh in largest_first))
