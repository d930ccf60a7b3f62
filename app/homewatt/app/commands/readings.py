"""`homewatt import` and `homewatt imports ...`"""

from pathlib import Path
from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.domain.wording import count, kwh
from homewatt.shared.errors import Invalid, NotFound, Refusal

commands = Commands("Set up")
imports = commands.group("imports")


@commands.derive(
    "import",
    "analysis.readings.import_readings",
    "FILES=file --dry-run ...",
    "usage.csv --timezone America/Los_Angeles",
)
def import_files(
    call: Call,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="A new home's; by default this computer's.")
    ] = None,
) -> None:
    """Import meter files, creating the home if need be.

    Files may be CSV, workbooks, XML, NEM12, zip or gzip. Most options are needed only if a file
    leaves something unclear, and then the import says which.

    A column's ROLE is a flow, net, battery, circuit, cost or ignore; then ,UNIT or ,counter.
    A counter is a running total. `homewatt imports layout` saves a layout.
    """
    try:
        with terminal.working("Reading"):
            report = _import(call, timezone)
    except Refusal as refusal:
        sheet = refusal.fields.get("sheet")
        if sheet and "column" in refusal.fields.get("needs", ()) and not call.as_json:
            _show_sheet(sheet)
        raise
    _show_report(call, call.end_if_json(report))


def _import(call: Call, timezone: str | None) -> Json:
    zone = _zone(timezone) if timezone else None
    try:
        own_zone = call.api.get(call.home_path)["timezone"]
    except NotFound:
        own_zone = None
    if own_zone:
        if zone not in (None, own_zone):
            raise Invalid(
                f"The home {call.home} is in {own_zone}. Use --file-timezone if only the file's "
                f"times are in {zone}, or `homewatt home set --timezone` to move the home."
            )
        return call.send()
    zone, dry_run = zone or _own_zone(), call.given.pop("dry_run", False)
    # Tried first, so that a refusal leaves no home.
    report = call.send({"timezone": zone}, instead="analysis.readings.preview_readings")
    if not dry_run:
        call.api.put(call.home_path, {"timezone": zone})
        report = call.send()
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


def _show_sheet(sheet: Json) -> None:

    def row(column: Json) -> list[object]:
        figures = [f"{figure:.10g}" for figure in column["figures"] if figure is not None]
        role = (
            "?"
            if {"column", "flow"} & {*column["asks"]}
            else sheet["layout"]["columns"][column["name"]]["role"]
        )
        return [column["name"], ", ".join(figures[:3]), role]

    terminal.table(["Column", "First figures", "Read as"], map(row, sheet["columns"]))


def _show_report(call: Call, report: Json) -> None:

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
            terminal.say(call.in_flags(f"Ignored: {ignored}."), "dim")
    terminal.show_notes(map(call.in_flags, report["notes"]))


def _book_row(book: Json, read_as: dict[str, str]) -> list[object]:
    aside = "; ".join(f"{figure:z,.3f}: {why}" for why, figure in book["set_aside"].items())
    figures = (f"{book[part]:z,.3f}" for part in ("in_file", "stored"))
    return [book["column"], read_as.get(book["column"], ""), *figures, aside]


def _channel_row(channel: Json) -> list[object]:
    return [
        channel["name"],
        f"{channel['kwh']:,.3f}",
        ", ".join(f"{minutes:g}" for minutes in channel["interval_minutes"]),
        channel["first_day"],
        channel["last_day"],
        f"{channel['coverage']:g}%",
        channel["gap_count"],
    ]


@imports.derive("", "analysis.readings.list_imports")
def list_imports(call: Call) -> None:
    """List imports, undo one, or save the readings as CSV."""
    result = call.answer()

    def row(one: Json) -> list[object]:
        circuits = [count(len(one["circuits"]), "circuit")] if one["circuits"] else []
        flows = [f"{flow} {kwh(one['kwh'][flow])}" if one["kwh"] else flow for flow in one["flows"]]
        held = ", ".join([*flows, *circuits]) or "thresholds"
        days = one["first_day"], one["last_day"]
        return [one["id"], one["imported_at"][:10], one["name"], *days, held]

    headers = ["Import", "On", "File", "From", "To", "Holds"]
    terminal.table(headers, map(row, result["imports"]), empty=result["summary"])
    if any(one["read_in_zone"] for one in result["imports"]):
        terminal.say(f"{result['summary']} `homewatt imports reread` reads them again.")


imports.plain(
    "undo",
    "Remove one import. Older readings that it had replaced come back.",
    "analysis.readings.undo_import",
    "ID",
    "3f2a9c0d41be",
)
imports.plain(
    "reread",
    "After correcting the home's time zone, read its files' clock times again.",
    "analysis.readings.reread_imports",
)


@imports.derive("layout", "analysis.readings.download_layout", "ID", "3f2a9c0d41be mine.yaml")
def save_layout(
    call: Call, file: Annotated[Path, typer.Argument(help="The YAML file to write.")]
) -> None:
    """Save the layout that was confirmed for an import, to use elsewhere or to contribute."""
    call.save(file)
    terminal.say(f"Saved the layout to {file}.")


@imports.derive(
    "save", "analysis.readings.download_readings", "--from --to", "july.csv --from 2024-07-01"
)
def save_readings(
    call: Call, file: Annotated[Path, typer.Argument(help="The CSV file to write.")]
) -> None:
    """Save the readings of all imports, merged, as one CSV file."""
    call.save(file)
    terminal.say(f"Saved the readings to {file}.")
