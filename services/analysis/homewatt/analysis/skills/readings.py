"""Importing meter files, listing and undoing imports, and taking readings out again."""

from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import yaml
from pydantic import AwareDatetime, BaseModel, Field

from homewatt.analysis import readings_store as store
from homewatt.analysis.import_report import (
    FileReport,
    ImportReport,
    file_notes,
    file_report,
    import_report,
)
from homewatt.analysis.meter_files.options import ReadOptions
from homewatt.analysis.readings.channels import (
    CIRCUIT,
    channels_of,
    flows_of,
    merge,
    readings_of,
    select,
)
from homewatt.analysis.readings.series import Readings
from homewatt.analysis.readings_csv import readings_csv
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid, NotFound
from homewatt.shared.home import DEMO_HOME, ZoneName
from homewatt.shared.results import Result
from homewatt.shared.skills import Download, HomeExport, Input, Nothing, Upload, skill

if TYPE_CHECKING:
    from homewatt.analysis.meter_files.several_meters import MeterFile


class Files(ReadOptions):
    file: list[Upload] = Field(min_length=1, description="Repeat it to send several.")


class FilesToImport(Files):
    dry_run: bool = Field(False, description="Report how the files are read, and store nothing.")


class FilesToPreview(Files):
    timezone: ZoneName


class ImportSummary(BaseModel):
    id: str
    name: str
    imported_at: AwareDatetime
    first_day: date | None
    last_day: date | None
    flows: list[str]
    circuits: list[str]
    notes: list[str]
    kwh: dict[str, float] = Field({}, description="By flow; empty for a live feed.")
    read_in_zone: str | None = Field(
        None, description="The home's former time zone, if its clock times were read in that."
    )
    has_layout: bool = Field(False, description="The home remembers the answers given for it.")


class ImportList(Result):
    imports: list[ImportSummary] = Field(description="Newest first.")


class ImportId(Input):
    id: str


class Undone(Result):
    undone: ImportSummary


class Days(Input):
    first_day: date | None = Field(None, alias="from", ge=date(1900, 1, 1), le=date(2200, 1, 1))
    last_day: date | None = Field(None, alias="to", ge=date(1900, 1, 1), le=date(2200, 1, 1))


@skill("write", "POST /v1/homes/{home}/readings")
def import_readings(ctx: Context, upload: FilesToImport) -> ImportReport:
    """Import meter files: CSV, xlsx, xls, ods, Green Button XML or NEM12, also in a zip or gzip.

    If a file cannot be read without an answer, the refusal is AMBIGUOUS_FILE and its `needs` names
    the options to give. The home remembers the answers for files with the same header.
    Nothing is stored unless every file is read.
    """
    from homewatt.analysis.meter_files.reader import read_meter_files

    if ctx.home.name == DEMO_HOME and not upload.dry_run:
        raise Conflict("The demo home holds only synthetic data. Import into another home.")
    zone, earlier = ctx.home.zone, store.list_imports(ctx)
    remembered = [layout for record in reversed(earlier) for layout in record.origin.layouts]
    files = read_meter_files([(f.name, f.content) for f in upload.file], upload, zone, remembered)
    read = [file.readings for file in files]
    reports = [
        _report(file, zone, _is_imported(ctx, file.readings), upload.dry_run) for file in files
    ]
    digests = {file.digest for file in files}
    outdated = [one for one in earlier if one.is_in_old_zone(ctx) and one.origin.digest in digests]
    held = store.load_flows_near(ctx, read)
    if not outdated:
        for report, readings in zip(reports, read, strict=True):
            report.conflict = _conflict(held, readings)
    home = _merged_flows([held, *read])
    if not upload.dry_run:
        new = [_new_import(ctx, *pair) for pair in zip(files, reports, strict=True)]
        for report, stored in zip(reports, store.store_imports(ctx, new, outdated), strict=True):
            report.id = stored.id
    return import_report(reports, read, home, zone, upload.dry_run)


@skill("read", "POST /v1/readings/preview")
def preview_readings(_ctx: Context, upload: FilesToPreview) -> ImportReport:
    """A dry run that needs no home: how meter files would be read in a time zone."""
    from homewatt.analysis.meter_files.reader import read_meter_files

    zone = ZoneInfo(upload.timezone)
    files = read_meter_files([(f.name, f.content) for f in upload.file], upload, zone)
    read = [file.readings for file in files]
    reports = [_report(file, zone, is_imported=False, dry_run=True) for file in files]
    return import_report(reports, read, _merged_flows(read), zone, dry_run=True)


def _report(file: "MeterFile", zone: ZoneInfo, is_imported: bool, dry_run: bool) -> FileReport:
    from homewatt.analysis.meter_files.previewing import sheet_of

    report = file_report(file.name, file.readings, file.findings, zone, known=is_imported)
    if dry_run and file.columns:
        report.sheet = sheet_of(file.name, file.columns, file.layouts[0], [], zone)
    return report


def _new_import(ctx: Context, file: "MeterFile", report: FileReport) -> store.NewImport:
    from homewatt.analysis.meter_files.choosing import to_remember
    from homewatt.analysis.meter_files.labels import storable_name

    origin = store.Origin(
        digest=file.digest,
        local_zone=ctx.home.timezone if file.findings.in_home_time else None,
        layouts=[to_remember(layout) for layout in file.layouts if file.is_answered],
    )
    return store.NewImport(storable_name(file.name), file.readings, file_notes(report), origin)


def _conflict(held: Readings, new: Readings) -> str | None:
    from homewatt.analysis.meter_files.several_meters import clashing_flow

    return clashing_flow(channels_of(held), channels_of(new))


def _is_imported(ctx: Context, readings: Readings) -> bool:
    return store.find_import(ctx, store.import_id_of(readings)) is not None


def _merged_flows(layers: list[Readings]) -> Readings:
    """The report asks nothing about circuits."""
    flows = merge(flows_of(channels_of(layer)) for layer in layers)
    return readings_of(flows, any(layer.has_battery for layer in layers))


@skill("read", "GET /v1/homes/{home}/imports", mcp=True)
def list_imports(ctx: Context, _: Nothing) -> ImportList:
    """The meter files that were imported, with the days and channels of each."""
    imports = [_summary(ctx, record) for record in reversed(store.list_imports(ctx))]
    summary = f"This home has {wording.count(len(imports), 'import')}."
    if not imports:
        summary = "Nothing has been imported yet. Import a meter file."
    if outdated := sum(one.read_in_zone is not None for one in imports):
        summary += f" The clock times of {outdated} were read in the home's former time zone."
    return ImportList(summary=summary, imports=imports)


@skill("write", "DELETE /v1/homes/{home}/imports/{id}", human_only=True)
def undo_import(ctx: Context, which: ImportId) -> Undone:
    """Remove one import. Older readings that it had replaced come back."""
    if ctx.home.name == DEMO_HOME:
        raise Conflict("The demo home keeps its synthetic readings. Delete the home instead.")
    undone = _summary(ctx, store.undo_import(ctx, which.id))
    return Undone(summary=f"Undid the import of {undone.name}.", undone=undone)


@skill("write", "POST /v1/homes/{home}/imports/reread", human_only=True)
def reread_imports(ctx: Context, _: Nothing) -> ImportList:
    """After the home's time zone was corrected, move readings to their files' clock times."""
    from homewatt.analysis.rezoning import rezoned

    outdated = [record for record in store.list_imports(ctx) if record.is_in_old_zone(ctx)]
    for record in outdated:
        old_zone = ZoneInfo(record.origin.local_zone or ctx.home.timezone)
        readings = rezoned(store.load_import(ctx, record), old_zone, ctx.home.zone)
        origin = record.origin.model_copy(update={"local_zone": ctx.home.timezone})
        new = store.NewImport(record.name, readings, record.notes, origin)
        store.store_imports(ctx, [new], [record], in_place=True)
    imports = [_summary(ctx, record) for record in reversed(store.list_imports(ctx))]
    summary = f"Read {wording.count(len(outdated), 'import')} again in {ctx.home.timezone}."
    return ImportList(summary=summary, imports=imports)


@skill("read", "GET /v1/homes/{home}/imports/{id}/layout")
def download_layout(ctx: Context, which: ImportId) -> Download:
    """The layout that was confirmed for an import, as YAML. It holds headers, and no readings."""
    record = store.find_import(ctx, which.id)
    if record is None or not record.origin.layouts:
        raise NotFound(
            "No layout is kept for that import. Only a file that needed answers has one."
        )
    layouts = [layout.model_dump(exclude_defaults=True) for layout in record.origin.layouts]
    # Control characters are written as escapes, since a layout must match its file's header.
    content = yaml.safe_dump_all(layouts, sort_keys=False, allow_unicode=True).encode()
    return Download(name="layout.yaml", media_type="application/yaml", content=content)


def _summary(ctx: Context, record: store.StoredImport) -> ImportSummary:
    first_day, last_day = record.days(ctx) or (None, None)
    return ImportSummary(
        id=record.id,
        name=record.name,
        imported_at=ctx.home.local(record.imported_at),
        first_day=first_day,
        last_day=last_day,
        flows=[name for name in record.channels if not name.startswith(CIRCUIT)],
        circuits=[n.removeprefix(CIRCUIT) for n in record.channels if n.startswith(CIRCUIT)],
        notes=record.notes,
        kwh=record.kwh,
        read_in_zone=record.origin.local_zone if record.is_in_old_zone(ctx) else None,
        has_layout=bool(record.origin.layouts),
    )


@skill("read", "GET /v1/homes/{home}/readings.csv")
def download_readings(ctx: Context, days: Days) -> Download:
    """The measured readings as CSV, a row for each interval, in kWh."""
    first_day, last_day = days.first_day or date(1900, 1, 1), days.last_day or date(2200, 1, 1)
    if last_day < first_day:
        raise Invalid("`from` is after `to`. Swap them.")
    start_s, end_s = (
        datetime.combine(day, time(), ctx.home.zone).timestamp()
        for day in (first_day, last_day + timedelta(days=1))
    )
    readings = store.load_readings(ctx)
    channels = {
        name: select(series, (series.start_s >= start_s) & (series.start_s < end_s))
        for name, series in (channels_of(readings) | readings.extras).items()
    }
    kind = "synthetic-readings" if ctx.home.synthetic else "readings"
    return Download(
        name=f"{ctx.home.name}-{kind}.csv",
        media_type="text/csv",
        content=readings_csv(channels, ctx.home.zone),
    )


@HomeExport
def export_readings(ctx: Context) -> dict[str, bytes]:
    if not any(record.channels for record in store.list_imports(ctx)):
        return {}
    held = store.load_readings(ctx)
    return {"readings.csv": readings_csv(channels_of(held) | held.extras, ctx.home.zone)}
