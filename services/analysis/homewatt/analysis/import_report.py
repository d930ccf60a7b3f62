"""What an import held, in figures and in words."""

from dataclasses import asdict
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field

from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.sheet import Sheet
from homewatt.analysis.readings.channels import CIRCUIT, channels_of, merge
from homewatt.analysis.readings.series import Readings, Series
from homewatt.shared.domain import wording
from homewatt.shared.results import Fact, Result

_VERBS = {"import": "bought", "export": "exported", "solar": "generated", "consumption": "used"}
_EXTRAS = {"controlled": "the controlled load", "cost": "the cost", "credit": "what export earned"}
_LISTED = 20


class Gap(BaseModel):
    start: AwareDatetime
    end: AwareDatetime


class ChannelReport(BaseModel):
    name: str = Field(description="import, export, solar, consumption, or a circuit's name.")
    is_circuit: bool
    kwh: float
    readings: int
    interval_minutes: list[float] = Field(description="The usual lengths, commonest first.")
    first_day: date
    last_day: date
    coverage: float = Field(description="The share of its span that has readings, 0-100.")
    gap_count: int
    gaps: list[Gap] = Field(description=f"The longest {_LISTED}, in time order.")


class ColumnBook(BaseModel):
    """In the column's own figures: `in_file` equals `stored` and all that was `set_aside`."""

    column: str
    in_file: float = Field(description="Its sum; for a counter, its last figure less its first.")
    stored: float
    stored_kwh: float | None
    set_aside: dict[str, float] = Field(description="By reason.")


class FileReport(BaseModel):
    id: str | None = Field(description="What undoes this import; null in a dry run.")
    name: str
    format: str
    already_imported: bool
    conflict: str | None = Field(
        None, description="A flow that the home already had for these times, with other readings."
    )
    read_as: dict[str, str]
    columns: dict[str, str] = Field(description="What each column that was used was taken for.")
    channels: list[ChannelReport]
    thresholds_kw: dict[str, float]
    stated_cost: float | None = Field(description="The file's own costs of import, added up.")
    duplicates: int
    repairs: list[str]
    assumptions: list[str]
    ignored: dict[str, str] = Field(description="What was left out, and why.")
    warnings: list[str] = Field([], description="Signs that it may have been misread.")
    books: list[ColumnBook] = []
    sheet: Sheet | None = Field(None, description="In a dry run: its columns, to correct.")


class ImportReport(Result):
    dry_run: bool
    first_day: date | None
    last_day: date | None
    channels: list[ChannelReport] = Field(description="Of all the files together.")
    files: list[FileReport]


def channel_report(name: str, series: Series, zone: ZoneInfo) -> ChannelReport:
    length_s, pause_s = series.end_s - series.start_s, series.start_s[1:] - series.end_s[:-1]
    lengths_s, counts = np.unique(length_s, return_counts=True)
    usual = [i for i in np.argsort(-counts)[:3] if counts[i] >= 0.05 * counts.max()]
    gaps = np.flatnonzero(pause_s)
    longest = np.sort(gaps[np.argsort(-pause_s[gaps], kind="stable")[:_LISTED]])

    def local(instant_s: int) -> datetime:
        return datetime.fromtimestamp(instant_s, zone)

    return ChannelReport(
        name=name.removeprefix(CIRCUIT),
        is_circuit=name.startswith(CIRCUIT),
        kwh=round(series.kwh.sum(), 6),
        readings=len(series.kwh),
        interval_minutes=[round(lengths_s[index] / 60, 2) for index in usual],
        first_day=local(series.start_s[0]).date(),
        last_day=local(series.end_s[-1] - 1).date(),
        coverage=np.floor(1e4 * length_s.sum() / (series.end_s[-1] - series.start_s[0])) / 100,
        gap_count=len(gaps),
        gaps=[Gap(start=local(series.end_s[i]), end=local(series.start_s[i + 1])) for i in longest],
    )


def file_report(
    name: str, readings: Readings, findings: Findings, zone: ZoneInfo, *, known: bool
) -> FileReport:
    return FileReport(
        id=None,
        name=name,
        format=findings.format,
        already_imported=known,
        read_as=findings.read_as,
        columns=findings.columns,
        channels=[channel_report(n, series, zone) for n, series in channels_of(readings).items()],
        thresholds_kw=readings.thresholds_kw,
        stated_cost=findings.cost,
        duplicates=findings.duplicates,
        repairs=findings.repairs,
        assumptions=findings.assumptions,
        ignored=findings.ignored,
        warnings=findings.warnings,
        books=[ColumnBook(**asdict(book)) for book in findings.books],
    )


def file_notes(file: FileReport) -> list[str]:
    notes = [*file.warnings[:_LISTED], *file.assumptions[:_LISTED], *file.repairs[:_LISTED]]
    if file.conflict:
        notes.insert(
            0,
            f"The home already had other {file.conflict} readings for these times. These replace "
            "them, unless those are finer. For a second meter, phase or register, undo these "
            "imports and import the files together. Then, with `meter` set to all, they add up.",
        )
    if file.duplicates:
        notes.append(f"{wording.count(file.duplicates, 'repeated row')} counted only once.")
    if fuels := sorted({why for why in file.ignored.values() if "gas" in why or why == "water"}):
        notes.append(f"Readings of {wording.listing(fuels)} were set aside.")
    kept_as = {how.partition(",")[0] for how in file.columns.values()}
    if extras := [words for role, words in _EXTRAS.items() if role in kept_as]:
        notes.append(f"Also kept for each interval: {wording.listing(extras)}.")
    if file.thresholds_kw:
        notes.append("Thresholds say when an appliance is running. They change no total.")
    return notes


def import_report(
    files: list[FileReport], read: list[Readings], home: Readings, zone: ZoneInfo, dry_run: bool
) -> ImportReport:
    """`home` is what the home holds with these files in it."""
    channels = files[0].channels
    if len(files) > 1:
        together = merge(map(channels_of, read))
        channels = [channel_report(name, series, zone) for name, series in together.items()]
    flows = [c for flow in _VERBS for c in channels if c.name == flow and not c.is_circuit]
    notes = [
        f"{file.name}: {note}" if len(files) > 1 else note
        for file in files
        for note in file_notes(file)
    ]
    if gappy := next((channel for channel in flows or channels if channel.gap_count), None):
        longest = max(gappy.gaps, key=lambda gap: gap.end - gap.start)
        start, end = (
            f"{wording.clock(at.hour + at.minute / 60)} on {wording.day(at)}"
            for at in (longest.start, longest.end)
        )
        several = f"The longest of {wording.count(gappy.gap_count, 'gap')}"
        notes.append(
            f"Readings cover {gappy.coverage:g}% of the time. "
            f"{several if gappy.gap_count > 1 else 'The only gap'} is from "
            f"{start} to {end}; gaps count as unknown, not as zero."
        )
    if flows and home.consumption is None:
        notes.append(f"Whole-home consumption is unknown: {_missing_for_consumption(home)}.")
    first_day = min((channel.first_day for channel in channels), default=None)
    last_day = max((channel.last_day for channel in channels), default=None)
    held = [f"{wording.kwh(flow.kwh)} {_VERBS[flow.name]}" for flow in flows]
    if circuit_count := len(channels) - len(flows):
        held.append(wording.count(circuit_count, "circuit"))
    if threshold_count := sum(len(file.thresholds_kw) for file in files):
        held.append(wording.count(threshold_count, "appliance threshold"))
    span = (
        f", {wording.day(first_day)} to {wording.day(last_day)}" if first_day and last_day else ""
    )
    verb = "Would import" if dry_run else "Imported"
    if all(file.already_imported for file in files):
        verb = "Already imported:"
    summary = f"{verb} {wording.listing(held)}{span}."
    if any(file.conflict for file in files):
        summary += " It replaces different readings of the same times, unless those are finer."
    if warnings := [warning for file in files for warning in file.warnings]:
        summary += f" Check this: {warnings[0]}"
    return ImportReport(
        summary=summary,
        facts=[Fact(name=f"{flow.name}_kwh", value=flow.kwh, unit="kWh") for flow in flows],
        notes=notes,
        dry_run=dry_run,
        first_day=first_day,
        last_day=last_day,
        channels=channels,
        files=files,
    )


def _missing_for_consumption(home: Readings) -> str:
    if home.has_battery:
        return "the battery shifts energy, so import a file that measures the home's own use"
    if home.solar is None:
        return "the meter does not see solar that is used at home, so import your inverter's file"
    if home.imported is None or home.exported is None:
        return "it also needs what was bought and exported, so import your utility's file"
    return "the solar and grid readings cover different times"
