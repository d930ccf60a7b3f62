"""`homewatt simulate`. It needs no home, and computes in this process unless it is queued."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from homewatt.app.files import read_file
from homewatt.app.options import JsonOption
from homewatt.shared.errors import Conflict, Invalid

if TYPE_CHECKING:
    from homewatt.occupant.population.plan import Population
    from homewatt.occupant.population.report import PopulationReport
    from homewatt.occupant.population.totals import Summary

commands = typer.Typer()

StrataOption = Annotated[
    list[str] | None,
    typer.Option(
        "--stratum",
        metavar="NAME",
        help="O1 employed single, O2 retired couple, O3 employed parents, O4 not employed, "
        "or a plug-in's. Repeat it for a mix; without it, all four.",
    ),
]
HomesOption = Annotated[int, typer.Option(help="Shared evenly among the strata.")]
DaysOption = Annotated[int, typer.Option(help="How many days.")]
StartOption = Annotated[str, typer.Option(metavar="YYYY-MM-DD", help="The first day.")]
SeedOption = Annotated[int, typer.Option(help="The same seed gives the same result.")]
ZoneOption = Annotated[str, typer.Option(metavar="ZONE", help="The homes' time zone.")]
WeatherOption = Annotated[
    Path | None, typer.Option(help="An EPW or CSV file; without it, synthetic Austin weather.")
]
TablesOption = Annotated[
    Path | None, typer.Option(help="A folder from `homewatt occupant tables rebuild`.")
]
OwnOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="THING=SHARE",
        help="Of homes that own it, such as ev_charger=0.5 or air_conditioning=0. Repeatable.",
    ),
]
ChargingOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="WAY=SHARE",
        help="Of cars that charge on arrival, by a night timer or slow, such as timer=0.8.",
    ),
]
EditionOption = Annotated[int, typer.Option(help="Of the model; 1 repeats earlier results.")]
EventFromOption = Annotated[int, typer.Option(metavar="HOUR", help="When an event starts.")]
EventToOption = Annotated[int, typer.Option(metavar="HOUR", help="When it ends.")]
EventEveryOption = Annotated[int, typer.Option(metavar="DAYS", help="Days from one to the next.")]
EventPriceOption = Annotated[float, typer.Option(help="Dollars a kWh during an event.")]


@commands.command(
    rich_help_panel="Research",
    epilog="Example: homewatt simulate --stratum O3 --homes 1 --days 365 --meters home.csv",
)
def simulate(
    strata: StrataOption = None,
    homes: HomesOption = 100,
    days: DaysOption = 7,
    start: StartOption = "2025-08-11",
    seed: SeedOption = 0,
    timezone: ZoneOption = "America/Chicago",
    solar_share: Annotated[float, typer.Option(help="Of homes that have panels, 0 to 1.")] = 0,
    own: OwnOption = None,
    charging: ChargingOption = None,
    edition: EditionOption = 2,
    weather: WeatherOption = None,
    tables: TablesOption = None,
    activities: Annotated[
        Path | None, typer.Option(help="Write what each adult does every 15 minutes, as CSV.")
    ] = None,
    meters: Annotated[
        Path | None,
        typer.Option(help="Write files for `homewatt import`: a folder, or a .csv for one home."),
    ] = None,
    signal: Annotated[
        str | None,
        typer.Option(metavar="A|B|C", help="Hold events: A orders, B explains, C compares."),
    ] = None,
    event_from: EventFromOption = 16,
    event_to: EventToOption = 19,
    event_every: EventEveryOption = 3,
    event_price: EventPriceOption = 0.22,
    queue: Annotated[
        bool, typer.Option("--queue", help="Run as a job, on the server if there is one.")
    ] = False,
    resume: Annotated[
        str | None, typer.Option(metavar="ID", help="Finish a queued job, or show it again.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Simulate people and their homes, from one to a million."""
    plan: dict[str, Any] = {"strata": strata, "homes": homes, "days": days, "start": start}
    plan |= {"seed": seed, "timezone": timezone, "solar_share": solar_share}
    plan |= habits_plan(own, charging, edition)
    if signal:
        plan["events"] = event_plan(event_from, event_to, event_every, event_price)
        plan["events"]["signals"] = [signal.upper()]
    if queue or resume:
        files = {"weather": weather, "tables": tables, "activities": activities, "meters": meters}
        result = run_queued(plan, resume, [name for name, path in files.items() if path])
    else:
        result = run_population(plan, weather, tables, activities, meters)
    show_population(result, as_json, [path for path in (activities, meters) if path])


def habits_plan(own: list[str] | None, charging: list[str] | None, edition: int) -> dict[str, Any]:
    ownership, ways = _shares("--own", own or []), _shares("--charging", charging or [])
    return {"ownership": ownership, "charging": ways, "edition": edition}


def _shares(flag: str, pairs: list[str]) -> dict[str, str]:
    shares = {name.strip(): share for name, _, share in (pair.partition("=") for pair in pairs)}
    if not all(shares.values()) or len(shares) < len(pairs):
        raise Invalid(f"Give {flag} each name once, with a share from 0 to 1, as NAME=0.5.")
    return shares


def event_plan(from_hour: int, to_hour: int, every_days: int, price: float) -> dict[str, Any]:
    return {"from_hour": from_hour, "to_hour": to_hour, "every_days": every_days, "price": price}


def run_population(
    plan: dict[str, Any],
    weather: Path | None,
    tables: Path | None,
    activities: Path | None = None,
    meters: Path | None = None,
) -> "PopulationReport":
    from homewatt.occupant.population.report import report

    population = checked_population(plan)
    summary, notes = summarise(population, weather, tables, activities, meters)
    return report(population, summary, notes)


def run_queued(plan: dict[str, Any], resume: str | None, files: list[str]) -> "PopulationReport":
    from rich.progress import Progress

    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.occupant.population.report import PopulationReport
    from homewatt.shared.http.client import segment

    if files:
        raise Invalid(f"A queued job cannot use --{files[0]}. Leave out one or the other.")
    population = checked_population(plan).model_dump(mode="json")
    console = terminal.console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    with connect("occupant") as api, bar:
        if resume:
            job = api.post(f"/v1/simulations/{segment(resume)}/resume", wait=False)
        else:
            job = api.post("/v1/simulations", population, wait=False)
        task = bar.add_task("Simulating", total=job["total"])
        to_resume = f"Carry on with: homewatt simulate --resume {job['id']}"
        try:
            job = api.follow(job, lambda state: bar.update(task, completed=state["done"]))
        except KeyboardInterrupt:
            api.post(f"/v1/simulations/{job['id']}/cancel", wait=False)
            terminal.warn(f"Stopped. {to_resume}")
            raise
    if job["report"] is None:
        raise Conflict(f"{job['detail'] or 'The job was cancelled.'} {to_resume}")
    return PopulationReport.model_validate(job["report"])


def checked_population(plan: dict[str, Any]) -> "Population":
    from pydantic import ValidationError

    from homewatt.occupant.population.plan import Population
    from homewatt.shared.skills import invalid_input

    built_in = Population().strata
    strata = [n.upper() if n.upper() in built_in else n for n in plan.get("strata") or built_in]
    try:
        return Population.model_validate(plan | {"strata": strata})
    except ValidationError as error:
        raise invalid_input(error) from error


def summarise(
    population: "Population",
    weather: Path | None,
    tables: Path | None = None,
    activities: Path | None = None,
    meters: Path | None = None,
) -> tuple["Summary", list[str]]:
    """Simulate with a progress bar. The notes say which weather was used."""
    from rich.progress import Progress

    from homewatt.app import terminal
    from homewatt.occupant.homes.weather import weather_notes
    from homewatt.occupant.population import files
    from homewatt.occupant.survey.reading import BUILT_IN_TABLES
    from homewatt.shared.domain.weather.files import read_weather_file

    outside = None
    if weather:
        outside = read_weather_file(read_file(weather)[1], population.zone, any_year=True)
    console = terminal.console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Simulating", total=1)
        summary = files.simulate(
            population,
            weather=outside,
            tables=tables or BUILT_IN_TABLES,
            activities=activities,
            meters=meters,
            on_progress=lambda share: bar.update(task, completed=share),
        )
    return summary, weather_notes(outside, population.zone)


def show_population(result: "PopulationReport", as_json: bool, wrote: list[Path]) -> None:
    from homewatt.app import terminal

    body = result.model_dump(mode="json")
    if as_json:
        terminal.print_json(body | {"files": list(map(str, wrote))})
        return
    terminal.say(result.summary)
    if result.responses:
        rows = (
            [
                *(row.stratum, row.signal, f"{row.accepted_percent:.0f}%"),
                f"{row.reduction_kw:.3f}",
                f"{row.reduction_low_kw:.3f} to {row.reduction_high_kw:.3f}"
                if row.homes > 1
                else None,
                f"{row.reduction_percent:.1f}%",
                None if row.rebound_kw is None else f"{row.rebound_kw:.3f}",
            ]
            for row in result.responses
        )
        headers = ["Stratum", "Signal", "Accepted", "Cut kW", "95% interval", "Cut", "Rebound kW"]
        terminal.table(headers, rows)
    else:
        terminal.show_chart(body["chart"])
        if shape := result.shape:
            terminal.say(
                f"Power from 00:00 to 05:00 is {shape.night_share:.2f} of the day's mean, and from "
                f"20:00 to 24:00 {shape.evening_share:.2f}."
            )
    terminal.show_notes(result.notes)
    for path in wrote:
        terminal.say(f"Wrote {path}")
