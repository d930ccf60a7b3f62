"""From an upload's bytes to readings. The content decides the format, never the name."""

import re
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from homewatt.analysis.channels import readings_of
from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.assembly import assemble
from homewatt.analysis.meter_files.containers import Unpacker, refuse_other_kinds
from homewatt.analysis.meter_files.green_button import green_button_tracks
from homewatt.analysis.meter_files.labels import anonymous
from homewatt.analysis.meter_files.layout import find_tables
from homewatt.analysis.meter_files.nem12 import is_nem12, nem12_tracks
from homewatt.analysis.meter_files.options import (
    NO_READINGS,
    ReadOptions,
    no_readings,
    quoted,
)
from homewatt.analysis.meter_files.roles import settle_roles
from homewatt.analysis.meter_files.several_meters import as_one_home
from homewatt.analysis.meter_files.table_tracks import table_tracks
from homewatt.analysis.meter_files.thresholds import read_thresholds
from homewatt.analysis.meter_files.tracks import Findings, MeterFile, Track
from homewatt.shared.errors import Invalid, Refusal
from homewatt.shared.tables import (
    DELIMITERS,
    Grid,
    is_workbook,
    text_grid,
    unreadable,
    workbook_grids,
)
from homewatt.shared.text_files import decoded
from homewatt.shared.wording import listing


def read_meter_files(
    uploads: Sequence[tuple[str, bytes]], options: ReadOptions, zone: ZoneInfo
) -> list[MeterFile]:
    """One for each file, those in archives too. If one is refused, all are.

    Only an archive's member with no electricity in it, such as the gas file that many utilities
    pack beside the electric one, is set aside with a note.
    """
    unpacker, files = Unpacker(), list[MeterFile]()
    for upload_name, upload in uploads:
        name, found, set_aside = upload_name, list[MeterFile](), dict[str, Refusal]()
        try:
            for name, content in unpacker.unpack(upload_name, upload):
                try:
                    found.append(_read(name, content, options, zone))
                except Invalid as refusal:
                    if refusal.code != NO_READINGS:
                        raise
                    set_aside[name] = refusal
            if not found:
                name = upload_name
                raise next(iter(set_aside.values()), unreadable("It is an empty archive."))
        except Refusal as refusal:
            detail = f"Cannot import {name}. {refusal.detail}"
            raise type(refusal)(detail, code=refusal.code, **refusal.fields) from refusal
        found[0].findings.ignored |= dict.fromkeys(
            map(anonymous, set_aside), "no electricity in it"
        )
        files += found
    _refuse_unknown_columns(files, options)
    return as_one_home(files, options)


def _read(name: str, content: bytes, options: ReadOptions, zone: ZoneInfo) -> MeterFile:
    findings, tracks, thresholds_kw = Findings(), list[Track](), dict[str, float]()
    grids: list[Grid] = []
    if is_workbook(content):
        findings.format, grids = "Workbook", workbook_grids(content)
    else:
        refuse_other_kinds(content)
        if (text := decoded(content)) is None:
            raise unreadable("It is not text. Import a CSV, xlsx, Green Button XML or NEM12 file.")
        if re.match(r"(?i)\s*<(!doctype html|html|table)", text):
            raise no_readings(
                "It is a web page. If it shows a table, open it in a spreadsheet and save it as "
                "CSV; otherwise sign in and download your usage again."
            )
        if re.match(r"\s*<[?!\w]", text):
            tracks = green_button_tracks(text.lstrip(), options, zone, findings)
        elif re.match(r'\s*(\{|\[\s*[\[{"])', text):
            raise no_readings("It is JSON. Download your usage as CSV or Green Button XML.")
        else:
            findings.format, grids = "Table", [text_grid(text)]
            findings.read_as["delimiter"] = DELIMITERS[grids[0].delimiter]
    for grid in grids:
        if is_nem12(grid):
            tracks += nem12_tracks(grid, findings)
        elif thresholds := read_thresholds(grid, options):
            findings.format, thresholds_kw = "Appliance thresholds", thresholds_kw | thresholds
        else:
            for table in find_tables(grid, grid.title, options, findings):
                findings.headers |= {*table.labels, *map(str, range(1, len(table.labels) + 1))}
                tracks += table_tracks(table, grid.delimiter, options, zone, findings)
    findings.headers |= {track.label for track in tracks}
    tracks = settle_roles(tracks, options, zone, findings)
    channels = assemble(tracks, options, findings)
    if not channels and not thresholds_kw:
        raise _nothing_found(findings)
    has_battery = any(track.role == "battery" and track.values.any() for track in tracks)
    return MeterFile(anonymous(name), readings_of(channels, has_battery, thresholds_kw), findings)


def _nothing_found(findings: Findings) -> Invalid:
    if fuels := [fuel for fuel in vocabulary.FUELS if fuel in findings.ignored.values()]:
        return no_readings(
            f"It holds only {fuels[0]} readings, and Homewatt reads electricity. Download the "
            "electricity file."
        )
    names = [f"{quoted(name)} ({why})" for name, why in findings.ignored.items()][:6]
    if names and findings.format in ("Green Button XML", "NEM12"):
        return no_readings(
            f"It holds no usable energy: it has {listing(names)}. Download your usage as CSV."
        )
    if findings.headers:
        return no_readings(
            f"No column holds energy or power{': it has ' + listing(names) if names else ''}. If "
            "one does, name it with `column`, as NAME=import."
        )
    return no_readings(
        "It has no rows with both a date and a reading. Import a table of dated readings (CSV or "
        "xlsx), Green Button XML or NEM12."
    )


def _refuse_unknown_columns(files: list[MeterFile], options: ReadOptions) -> None:
    known = {name.casefold() for f in files for name in (*f.findings.headers, *f.findings.ignored)}
    for mapping in options.column:
        if (name := mapping.rpartition("=")[0]).casefold() not in known:
            raise Invalid(f"No column is headed {quoted(name)}. A dry run lists the columns.")
