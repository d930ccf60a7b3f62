"""`homewatt import` and `homewatt imports`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from homewatt.app.files import read_file, write_file
from homewatt.app.options import FromOption, HomeOption, JsonOption, ToOption
from homewatt.shared.errors import Invalid, NotFound, Refusal

if TYPE_CHECKING:
    from homewatt.shared.http.client import Api, Json

commands = typer.Typer()
import_commands = typer.Typer(epilog="Example: homewatt imports undo 3f2a9c0d41be")
commands.add_typer(import_commands, name="imports", rich_help_panel="Set up")

_OPTIONS = (
    "unit|flow|column|date_order|stamps|values|decimal|interval_minutes|file_timezone|meter"
    "|offsets|repeated|layout|confirm"
)


def _answer(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="If the file leaves it unclear")


@commands.command(
    "import",
    rich_help_panel="Set up",
    epilog="Example: homewatt import usage.csv --timezone America/Los_Angeles",
)
def import_files(
    files: Annotated[list[Path], typer.Argument(help="CSV, workbook, XML, NEM12, zip or gzip.")],
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="A new home's; by default this computer's.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files are read, and store nothing.")
    ] = False,
    unit: Annotated[str | None, _answer("UNIT", "kWh, Wh, MWh, kW or W.")] = None,
    flow: Annotated[str | None, _answer("WHAT", "import, export, solar or consumption.")] = None,
    column: Annotated[
        list[str] | None,
        _answer(
            "NAME=ROLE", "A flow, net, battery, circuit, cost or ignore; then ,UNIT or ,counter."
        ),
    ] = None,
    date_order: Annotated[str | None, _answer("ORDER", "dmy, mdy or ymd.")] = None,
    stamps: Annotated[str | None, _answer("start|end", "Which a row's time is.")] = None,
    values: Annotated[
        str | None, _answer("KIND", "amounts, or counter for running totals.")
    ] = None,
    decimal: Annotated[str | None, _answer("MARK", "point or comma.")] = None,
    interval_minutes: Annotated[int | None, _answer("N", "How long each row lasts.")] = None,
    file_timezone: Annotated[str | None, _answer("ZONE", "If it is not the home's.")] = None,
    meter: Annotated[
        str | None, _answer("ID", "One of several meters, or all to add them.")
    ] = None,
    offsets: Annotated[
        str | None, _answer("stated|ignored", "Ignored, for local times marked as UTC.")
    ] = None,
    repeated: Annotated[str | None, _answer("add|last", "For rows that share a time.")] = None,
    layout: Annotated[Path | None, _answer("FILE", "From `homewatt imports layout`.")] = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Store it even if it does not look like a home's.")
    ] = False,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Import meter files, creating the home if need be."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect

    uploads = [("file", read_file(path)) for path in files]
    uploads += [("layout", read_file(layout))] if layout else []
    form = {
        "unit": unit,
        "flow": flow,
        "column": column,
        "date_order": date_order,
        "stamps": stamps,
        "values": values,
        "decimal": decimal,
        "interval_minutes": interval_minutes,
        "file_timezone": file_timezone,
        "meter": meter,
        "offsets": offsets,
        "repeated": repeated,
        "confirm": confirm or None,
    }
    given = {name: value for name, value in form.items() if value is not None}
    try:
        with connect("analysis") as api, terminal.working("Reading"):
            report = _import(api, home, timezone, {"files": uploads, "data": given}, dry_run)
    except Refusal as refusal:
        refusal.detail = _with_flags(refusal.detail)
        if (
            not as_json
            and "column" in refusal.fields.get("needs", ())
            and "sheet" in refusal.fields
        ):
            _show_sheet(refusal.fields["sheet"])
        raise
    terminal.print_json(report) if as_json else _show_report(report)


def _import(api: "Api", home: str, timezone: str | None, form: "Json", dry_run: bool) -> "Json":
    from homewatt.shared.http.client import home_path

    def send(path: str, **more: object) -> "Json":
        return api.upload("POST", path, form["files"], form["data"] | more)

    path, zone = home_path(home), _zone(timezone) if timezone else None
    try:
        own_zone = api.get(path)["timezone"]
    except NotFound:
        own_zone = None
    if own_zone:
        if zone not in (None, own_zone):
            raise Invalid(
                f"The home {home} is in {own_zone}. Use --file-timezone if only the file's times "
                f"are in {zone}, or `homewatt home set --timezone` to move the home."
            )
        return send(f"{path}/readings", dry_run=dry_run)
    zone = zone or _own_zone()
    report = send("/v1/readings/preview", timezone=zone)  # so that a refusal leaves no home
    if not dry_run:
        api.put(path, {"timezone": zone})
        report = send(f"{path}/readings")
    if not timezone:
        report["notes"].append(
            f"The home takes this computer's time zone, {zone}. If that is wrong, "
            f"{'' if dry_run else 'delete the home and '}import with --timezone."
        )
    return report


def _zone(name: str) -> str:
    from homewatt.shared.home import known_zone

    try:
        return known_zone(name)
    except ValueError as error:
        raise Invalid(f"{error}.") from None


def _own_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return _zone(get_localzone_name() or "")
    except (Invalid, LookupError, ValueError):
        raise Invalid(
            "A new home needs a time zone. Add --timezone, such as Europe/Berlin."
        ) from None


def _with_flags(text: str) -> str:
    return re.sub(f"`({_OPTIONS})`", lambda found: f"--{found[1].replace('_', '-')}", text)


def _show_sheet(sheet: "Json") -> None:
    from homewatt.app import terminal

    def row(column: "Json") -> list[object]:
        figures = [f"{figure:.10g}" for figure in column["figures"] if figure is not None]
        role = (
            "?"
            if {"column", "flow"} & {*column["asks"]}
            else sheet["layout"]["columns"][column["name"]]["role"]
        )
        return [column["name"], ", ".join(figures[:3]), role]

    terminal.table(["Column", "First figures", "Read as"], map(row, sheet["columns"]))


def _show_report(report: "Json") -> None:
    from homewatt.app import terminal

    terminal.say(report["summary"])
    for file in report["files"]:
        how = "".join(f"; {what}: {value}" for what, value in file["read_as"].items())
        undo = f" (import {file['id']})" if file["id"] else ""
        terminal.say(f"\n{file['name']}{undo}", "bold")
        terminal.say(f"{file['format']}{how}", "dim")
        if file["books"]:
            headers = ["Column", "Read as", "In the file", "Stored", "Set aside"]
            terminal.table(headers, (_book_row(book, file["columns"]) for book in file["books"]))
            terminal.say("")
        if file["channels"]:
            headers = ["Channel", "kWh", "Minutes", "From", "To", "Covered", "Gaps"]
            terminal.table(headers, map(_channel_row, file["channels"]))
        booked = {book["column"] for book in file["books"]}
        if others := {name: why for name, why in file["ignored"].items() if name not in booked}:
            ignored = "; ".join(f"{name} ({why})" for name, why in others.items())
            terminal.say(_with_flags(f"Ignored: {ignored}."), "dim")
    terminal.show_notes(map(_with_flags, report["notes"]))


def _book_row(book: "Json", read_as: dict[str, str]) -> list[object]:
    aside = "; ".join(f"{figure:z,.3f}: {why}" for why, figure in book["set_aside"].items())
    figures = (f"{book[part]:z,.3f}" for part in ("in_file", "stored"))
    return [book["column"], read_as.get(book["column"], ""), *figures, aside]


def _channel_row(channel: "Json") -> list[object]:
    return [
        channel["name"],
        f"{channel['kwh']:,.3f}",
        ", ".join(f"{minutes:g}" for minutes in channel["interval_minutes"]),
        channel["first_day"],
        channel["last_day"],
        f"{channel['coverage']:g}%",
        channel["gap_count"],
    ]


@import_commands.callback(invoke_without_command=True)
def list_imports(
    context: typer.Context, home: HomeOption = "default", as_json: JsonOption = False
) -> None:
    """List imports, undo one, or save the readings as CSV."""
    if context.invoked_subcommand:
        if home != "default" or as_json:
            raise Invalid(f"Put --home and --json after `{context.invoked_subcommand}`.")
        return
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.domain.wording import count, kwh
    from homewatt.shared.http.client import home_path

    with connect("analysis") as api:
        result = api.get(f"{home_path(home)}/imports")
    if as_json or not result["imports"]:
        terminal.show_result(result, as_json)
        return

    def row(one: "Json") -> list[object]:
        circuits = [count(len(one["circuits"]), "circuit")] if one["circuits"] else []
        flows = [f"{flow} {kwh(one['kwh'][flow])}" if one["kwh"] else flow for flow in one["flows"]]
        held = ", ".join([*flows, *circuits]) or "thresholds"
        days = one["first_day"], one["last_day"]
        return [one["id"], one["imported_at"][:10], one["name"], *days, held]

    terminal.table(["Import", "On", "File", "From", "To", "Holds"], map(row, result["imports"]))
    if any(one["read_in_zone"] for one in result["imports"]):
        terminal.say(f"{result['summary']} `homewatt imports reread` reads them again.")


@import_commands.command("undo", epilog="Example: homewatt imports undo 3f2a9c0d41be")
def undo_import(
    import_id: Annotated[str, typer.Argument(metavar="ID", help="From `homewatt imports`.")],
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Remove one import. Older readings that it had replaced come back."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path, segment

    with connect("analysis") as api:
        result = api.delete(f"{home_path(home)}/imports/{segment(import_id)}")
    terminal.show_result(result, as_json)


@import_commands.command("reread", epilog="Example: homewatt imports reread --home cabin")
def reread_imports(home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """After correcting the home's time zone, read its files' clock times again."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect("analysis") as api:
        result = api.post(f"{home_path(home)}/imports/reread", {})
    terminal.show_result(result, as_json)


@import_commands.command("layout", epilog="Example: homewatt imports layout 3f2a9c0d41be mine.yaml")
def save_layout(
    import_id: Annotated[str, typer.Argument(metavar="ID", help="From `homewatt imports`.")],
    file: Annotated[Path, typer.Argument(help="The YAML file to write.")],
    home: HomeOption = "default",
) -> None:
    """Save the layout that was confirmed for an import, to use elsewhere or to contribute."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path, segment

    with connect("analysis") as api:
        path = f"{home_path(home)}/imports/{segment(import_id)}/layout"
        write_file(file, api.send("GET", path).content)
    terminal.say(f"Saved the layout to {file}.")


@import_commands.command("save", epilog="Example: homewatt imports save july.csv --from 2024-07-01")
def save_readings(
    file: Annotated[Path, typer.Argument(help="The CSV file to write.")],
    first_day: FromOption = None,
    last_day: ToOption = None,
    home: HomeOption = "default",
) -> None:
    """Save the readings of all imports, merged, as one CSV file."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    days = {name: day for name, day in (("from", first_day), ("to", last_day)) if day}
    with connect("analysis") as api, terminal.working("Saving"):
        write_file(file, api.send("GET", f"{home_path(home)}/readings.csv", params=days).content)
    terminal.say(f"Saved the readings to {file}.")
