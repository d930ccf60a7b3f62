"""Files sent together that hold different meters, phases or registers over the same days."""

from dataclasses import dataclass

from homewatt.analysis.meter_files.columns import Column
from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.meter_files.options import ReadOptions, ambiguous
from homewatt.analysis.readings.channels import (
    FLOW_FIELDS,
    Channels,
    add,
    channels_of,
    disagreement,
    merge,
    readings_of,
)
from homewatt.analysis.readings.series import Readings
from homewatt.shared.domain.wording import listing

_ANOTHER_METER = 0.1  # a second download of one meter differs by far less


@dataclass(frozen=True)
class MeterFile:
    name: str
    readings: Readings
    findings: Findings
    columns: list[Column]
    layouts: list[Layout]
    """One, unless several files were added up."""
    is_answered: bool
    digest: str


def clashing_flow(one: Channels, other: Channels) -> str | None:
    """A flow that both measure at the same times, with clearly different readings."""
    shared = (flow for flow in FLOW_FIELDS if flow in one and flow in other)
    return next((f for f in shared if disagreement(one[f], other[f]) > _ANOTHER_METER), None)


def as_one_home(files: list[MeterFile], options: ReadOptions) -> list[MeterFile]:
    """The same files, or one that adds them up if they are several meters' and that was asked."""
    if len(files) < 2:
        return files
    meters: list[Channels] = []
    for file in files:
        channels = channels_of(file.readings)
        for index, meter in enumerate(meters):
            if not (flow := clashing_flow(meter, channels)):
                meters[index] = merge([meter, channels])
                break
            if options.meter != "all":
                raise ambiguous(
                    f"Cannot import {file.name}. Its {flow} differs from another file's for the "
                    "same times. They may be different meters, phases or registers, or one may be "
                    "wrong. Set `meter` to all to add them up, or import only the right one.",
                    "meter",
                )
        else:
            meters.append(channels)
    return files if len(meters) == 1 else [_added(files, meters)]


def _summed(meters: list[Channels]) -> Channels:
    names = dict.fromkeys(name for meter in meters for name in meter)
    return {name: add([meter[name] for meter in meters if name in meter]) for name in names}


def _added(files: list[MeterFile], meters: list[Channels]) -> MeterFile:
    findings = Findings(format=files[0].findings.format, read_as=files[0].findings.read_as)
    findings.assumed(f"The readings of {len(meters)} meters were added up, as one import.")
    thresholds_kw: dict[str, float] = {}
    for file in files:
        thresholds_kw |= file.readings.thresholds_kw
        findings.columns |= file.findings.columns
        findings.ignored |= file.findings.ignored
        findings.books += file.findings.books
        findings.warnings += file.findings.warnings
        findings.duplicates += file.findings.duplicates
        findings.repairs += file.findings.repairs
        findings.assumptions += file.findings.assumptions
    findings.assumptions = list(dict.fromkeys(findings.assumptions))
    has_battery = any(file.readings.has_battery for file in files)
    name = listing([file.name for file in files])[:200]
    findings.in_home_time = all(file.findings.in_home_time for file in files)
    extras = _summed([file.readings.extras for file in files])
    readings = readings_of(_summed(meters), has_battery, thresholds_kw, extras)
    layouts = [layout for file in files for layout in file.layouts]
    return MeterFile(name, readings, findings, [], layouts, True, "".join(f.digest for f in files))
