"""From an upload's bytes to readings. The content decides the format, never the name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from zoneinfo import ZoneInfo

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.applying import Applied, apply
from homewatt.analysis.meter_files.blocks import find_tables
from homewatt.analysis.meter_files.choosing import Choice, choose_layout
from homewatt.analysis.meter_files.columns import Column, name_columns
from homewatt.analysis.meter_files.containers import Unpacker, grids_or_xml
from homewatt.analysis.meter_files.findings import Doubt, Findings
from homewatt.analysis.meter_files.green_button import green_button_columns
from homewatt.analysis.meter_files.labels import anonymous, first_match, mentions
from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.meter_files.nem12 import is_nem12, nem12_columns
from homewatt.analysis.meter_files.options import (
    ADVICE,
    NO_READINGS,
    ReadOptions,
    ambiguous,
    no_readings,
    quoted,
)
from homewatt.analysis.meter_files.physics import doubts_of
from homewatt.analysis.meter_files.previewing import first_rows, sheet_of
from homewatt.analysis.meter_files.several_meters import MeterFile, as_one_home
from homewatt.analysis.meter_files.shapes import Shape
from homewatt.analysis.meter_files.suggesting import suggest
from homewatt.analysis.meter_files.table_columns import table_columns
from homewatt.analysis.meter_files.thresholds import read_thresholds
from homewatt.analysis.readings.channels import readings_of
from homewatt.shared.domain.file_refusals import unreadable
from homewatt.shared.domain.wording import listing
from homewatt.shared.domain.workbook_process import Allowance
from homewatt.shared.errors import Invalid, Refusal

_FLOW_WORDS = {role: vocabulary.ROLES[role] for role in ("import", "usage", "solar", "generation")}


@dataclass
class _Request:
    options: ReadOptions
    zone: ZoneInfo
    remembered: Sequence[Layout]
    workbook_allowance: Allowance
    unmatched: set[str] = field(default_factory=set)
    """The names in `column` that no file has had so far."""


def read_meter_files(
    uploads: Sequence[tuple[str, bytes]],
    options: ReadOptions,
    zone: ZoneInfo,
    remembered: Sequence[Layout] = (),
) -> list[MeterFile]:
    """One for each file, those in archives too. If one is refused, all are.

    Only an archive's member with no electricity in it, such as the gas file that many utilities
    pack beside the electric one, is set aside with a note.
    """
    size_bytes = sum(len(upload) for _, upload in uploads)
    unpacker, files = Unpacker(size_bytes), list[MeterFile]()
    allowance = Allowance.for_upload(size_bytes)
    request = _Request(options, zone, remembered, allowance, set(options.columns()))
    for upload_name, upload in uploads:
        name, found, set_aside = upload_name, list[MeterFile](), dict[str, Refusal]()
        try:
            for name, content in unpacker.unpack(upload_name, upload):
                try:
                    found.append(_read(name, content, request))
                except Invalid as refusal:
                    if refusal.code != NO_READINGS:
                        raise
                    set_aside[name] = refusal.with_traceback(None)  # its frames hold the table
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
    if request.unmatched:
        name = quoted(min(request.unmatched))
        raise Invalid(f"No column is headed {name}. A dry run lists the columns.")
    if options.layout and not any(file.is_answered for file in files):
        raise Invalid("The layout is for another header than this file's. Import without it.")
    return as_one_home(files, options)


def _read(name: str, content: bytes, request: _Request) -> MeterFile:
    findings, options, zone = Findings(), request.options, request.zone
    columns, tables, thresholds_kw = list[Column](), [], dict[str, float]()
    if isinstance(grids := grids_or_xml(content, findings, request.workbook_allowance), str):
        columns, grids = green_button_columns(grids, zone, findings), []
    for grid in grids:
        if is_nem12(grid):
            columns += nem12_columns(grid, findings)
        elif thresholds := read_thresholds(grid, options):
            findings.format, thresholds_kw = "Appliance thresholds", thresholds_kw | thresholds
        else:
            tables += find_tables(grid, Layout(columns=options.columns()), findings)
    labels = [f"{findings.format}: {c.label}, {c.meaning.role}" for c in columns]
    labels += [label for table in tables for label in table.header]
    header = list(dict.fromkeys(anonymous(label)[:300] for label in labels if label))
    choice = choose_layout(anonymous(name), header, options, request.remembered)
    for table in tables:
        try:
            columns += table_columns(table, choice.layout, zone, findings)
        except Invalid as unclear:
            unclear.fields |= {"rows": first_rows(table)} if "needs" in unclear.fields else {}
            raise
    name_columns(columns)
    names = [*labels, *(alias for c in columns for alias in c.aliases)]
    names += [str(place) for table in tables for place in range(1, len(table.labels) + 1)]
    folded = set(map(str.casefold, names))
    request.unmatched = {each for each in request.unmatched if each.casefold() not in folded}

    draft = suggest(columns, choice.layout, options, zone, findings)
    layout, doubts = draft.layout(), draft.doubts
    doubts += [d for c in columns if layout.columns[c.name].role != "ignore" for d in c.doubts]
    is_unrelated = _is_about_other_things(columns, header) and not choice.answered(columns)
    done = Applied()
    if not is_unrelated and not any(doubt.needs for doubt in doubts):
        done = apply(columns, layout)
        doubts += [doubt for energy in done.energies.values() for doubt in energy.doubts]
        checks = [*doubts_of(done, columns, layout, zone), *_doubts_of_name(name, done, zone)]
        doubts += choice.still_open(checks, columns, layout)
    questions = [doubt for doubt in doubts if doubt.needs]
    if is_unrelated or questions or not (done.channels or thresholds_kw):
        refusal = _nothing_found(columns, layout, is_unrelated, findings)
        refusal = _asking(questions) if questions and not is_unrelated else refusal
        if columns:
            sheet = sheet_of(anonymous(name), columns, layout, questions, zone)
            refusal.fields["sheet"] = sheet.model_dump(mode="json")
        raise refusal
    _report(findings, columns, layout, done, doubts, choice)
    layout.accepted = sorted({*layout.accepted, *(doubt.kind for doubt in doubts)})
    readings = readings_of(done.channels, done.has_battery, thresholds_kw, done.extras)
    digest = sha256(content).hexdigest()[:16]
    return MeterFile(
        anonymous(name), readings, findings, columns, [layout], choice.is_answered, digest
    )


def _doubts_of_name(name: str, done: Applied, zone: ZoneInfo) -> Iterator[Doubt]:
    """A file's name decides nothing, but may be the only sign of what look-alike figures are."""
    if mentions(name, "gas") and not mentions(name, r"elec\w*|power|strom|stroom|kwh"):
        yield Doubt("gas", "Its name mentions gas, but it is read as electricity.", needs=())
    is_sunny = first_match(name, _FLOW_WORDS) in ("solar", "generation")
    bought = done.channels.get("import") if len(done.channels) == 1 else None
    if is_sunny and bought and not Shape(bought, zone).never_stops:
        text = "Its name mentions solar or generation, but its header reads as energy bought."
        yield Doubt("named solar", text, tuple(done.sources["import"]), ("flow",))


def _asking(questions: list[Doubt]) -> Invalid:
    needs = [need for need in ADVICE if any(need in doubt.needs for doubt in questions)]
    can_confirm = any(doubt.is_firm or doubt.kind == "sun" for doubt in questions)
    first_of_kind = {doubt.kind: doubt.text for doubt in reversed(questions)}
    texts = reversed(first_of_kind.values())
    advice = [ADVICE[need] for need in ([*needs, "confirm"] if can_confirm else needs)]
    refusal = ambiguous(" ".join([*texts, *advice]), *needs)
    refusal.fields["can_confirm"] = can_confirm
    return refusal


def _is_about_other_things(columns: list[Column], header: list[str]) -> bool:
    """Such as a bank statement: nothing names electricity, and something names another subject."""
    meanings = [column.meaning for column in columns if not column.meaning.set_aside]
    if any(meaning.unit or meaning.role not in (None, "named", "net") for meaning in meanings):
        return False
    return any(mentions(label, vocabulary.OTHER_SUBJECTS) for label in header)


def _nothing_found(
    columns: list[Column], layout: Layout, is_unrelated: bool, findings: Findings
) -> Invalid:
    ignored = {name: use.why for name, use in layout.columns.items() if use.why}
    if fuels := [f for f in vocabulary.FUELS if f in (findings.ignored | ignored).values()]:
        return no_readings(
            f"It holds only {fuels[0]} readings, and Homewatt reads electricity. Download the "
            "electricity file."
        )
    names = [f"{quoted(name)} ({why})" for name, why in (ignored or findings.ignored).items()][:6]
    if names and findings.format in ("Green Button XML", "NEM12"):
        return no_readings(
            f"It holds no usable energy: it has {listing(names)}. Download your usage as CSV."
        )
    if columns:
        held = f": it has {listing(names)}" if names and not is_unrelated else ""
        return no_readings(
            f"It does not look like a meter file, since no column holds energy or power{held}. "
            "Download your usage from your utility. If a column is energy, name it with `column`."
        )
    return no_readings(
        "It does not look like a meter file: it has no rows with both a date and a reading. "
        "Import a table of dated readings, Green Button XML or NEM12."
    )


def _report(
    findings: Findings,
    columns: list[Column],
    layout: Layout,
    done: Applied,
    doubts: list[Doubt],
    choice: Choice,
) -> None:
    findings.books = list(done.books.values())
    findings.warnings += dict.fromkeys(doubt.text for doubt in doubts)
    findings.read_as |= {"layout": choice.source} if choice.source else {}
    repeats: dict[tuple[object, ...], int] = {}
    for column in columns:
        use, book = layout.columns[column.name], done.books[column.name]
        if column.name not in done.energies or (
            use.repeats and use.role != "controlled" and not book.stored
        ):
            findings.ignored[column.name] = next(reversed(book.set_aside), "only zeros")
            continue
        unit = f", in {use.unit}" if use.unit else ""
        form = " (a counter)" if use.form == "counter" else ""
        findings.columns[column.name] = f"{use.role}{unit}{form}"
        for sentence in (*column.repairs, *done.energies[column.name].repairs):
            findings.repaired(sentence)
        rows = column.meter, *column.rows_of  # columns of the same rows repeat together
        repeats[rows] = max(repeats.get(rows, 0), column.duplicates)
    findings.duplicates += sum(repeats.values())
    if "cost" in done.extras:
        findings.cost = round(float(done.extras["cost"].kwh.sum()), 6)
