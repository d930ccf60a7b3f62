"""Importing meter files, listing and undoing imports, and taking readings out again."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.analysis import readings_store as store
from homewatt.analysis.channels import CIRCUIT, channels_of, merge, readings_of, select
from homewatt.analysis.import_report import ImportReport, file_notes, file_report, import_report
from homewatt.analysis.meter_files.options import ReadOptions
from homewatt.analysis.readings_csv import readings_csv
from homewatt.analysis.series import Readings
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.home import DEMO_HOME, ZoneName
from homewatt.shared.results import Result
from homewatt.shared.skills import Download, HomeExport, Input, Nothing, Upload, skill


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
    """Import meter files: CSV, xlsx, Green Button XML or NEM12, also in a zip or gzip.

    If a file cannot be read without an answer, the refusal is AMBIGUOUS_FILE and its `needs` names
    the options to give. Nothing is stored unless every file is read.
    """
    from homewatt.analysis.meter_files.labels import storable_name
    from homewatt.analysis.meter_files.reader import read_meter_files

    if ctx.home.name == DEMO_HOME and not upload.dry_run:
        raise Conflict("The demo home holds only synthetic data. Import into another home.")
    zone = ctx.home.zone
    files = read_meter_files([(f.name, f.content) for f in upload.file], upload, zone)
    read = [file.readings for file in files]
    reports = [
        file_report(f.name, f.readings, f.findings, zone, known=_has(ctx, f.readings))
        for f in files
    ]
    held = _held(ctx)
    for report, readings in zip(reports, read, strict=True):
        report.conflict = _conflict(held[0], readings) if held else None
    home = _together([*held, *read])
    if not upload.dry_run:
        new = [
            store.NewImport(storable_name(report.name), readings, file_notes(report))
            for report, readings in zip(reports, read, strict=True)
        ]
        for report, stored in zip(reports, store.store_imports(ctx, new), strict=True):
            report.id = stored.id
    return import_report(reports, read, home, zone, upload.dry_run)


@skill("read", "POST /v1/readings/preview")
def preview_readings(_ctx: Context, upload: FilesToPreview) -> ImportReport:
    """A dry run that needs no home: how meter files would be read in a time zone."""
    from homewatt.analysis.meter_files.reader import read_meter_files

    zone = ZoneInfo(upload.timezone)
    files = read_meter_files([(f.name, f.content) for f in upload.file], upload, zone)
    read = [file.readings for file in files]
    reports = [file_report(f.name, f.readings, f.findings, zone, known=False) for f in files]
    return import_report(reports, read, _together(read), zone, dry_run=True)


def _conflict(held: Readings, new: Readings) -> str | None:
    from homewatt.analysis.meter_files.several_meters import clashing_flow

    return clashing_flow(channels_of(held), channels_of(new))


def _has(ctx: Context, readings: Readings) -> bool:
    return store.find_import(ctx, store.import_id_of(readings)) is not None


def _held(ctx: Context) -> list[Readings]:
    has_any = any(record.channels for record in store.list_imports(ctx))
    return [store.load_readings(ctx)] if has_any else []


def _together(layers: list[Readings]) -> Readings:
    """The flows alone, which is all that the report asks about."""
    flows = (
        {
            name: series
            for name, series in channels_of(layer).items()
            if not name.startswith(CIRCUIT)
        }
        for layer in layers
    )
    return readings_of(merge(flows), any(layer.has_battery for layer in layers))


@skill("read", "GET /v1/homes/{home}/imports", mcp=True)
def list_imports(ctx: Context, _: Nothing) -> ImportList:
    """The meter files that were imported, with the days and channels of each."""
    imports = [_summary(ctx, record) for record in reversed(store.list_imports(ctx))]
    summary = f"This home has {wording.count(len(imports), 'import')}."
    if not imports:
        summary = "Nothing has been imported yet. Run `homewatt import FILE`."
    return ImportList(summary=summary, imports=imports)


@skill("write", "DELETE /v1/homes/{home}/imports/{id}", human_only=True)
def undo_import(ctx: Context, which: ImportId) -> Undone:
    """Remove one import. Older readings that it had replaced come back."""
    if ctx.home.name == DEMO_HOME:
        raise Conflict("The demo home keeps its synthetic readings. Delete the home instead.")
    undone = _summary(ctx, store.undo_import(ctx, which.id))
    return Undone(summary=f"Undid the import of {undone.name}.", undone=undone)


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
    channels = {
        name: select(series, (series.start_s >= start_s) & (series.start_s < end_s))
        for name, series in channels_of(store.load_readings(ctx)).items()
    }
    return Download(
        name=f"{ctx.home.name}-{'synthetic-' * ctx.home.synthetic}readings.csv",
        media_type="text/csv",
        content=readings_csv(channels, ctx.home.zone),
    )


@HomeExport
def export_readings(ctx: Context) -> dict[str, bytes]:
    held = _held(ctx)
    return {"readings.csv": readings_csv(channels_of(held[0]), ctx.home.zone)} if held else {}
