"""NEM12, the Australian market's interval file. Its days keep UTC+10 all year."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone

import numpy as np
import pyarrow as pa

from homewatt.analysis.meter_files import limits
from homewatt.analysis.meter_files.labels import unit_in
from homewatt.analysis.meter_files.numbers import parse_numbers
from homewatt.analysis.meter_files.tracks import KWH_EACH, POWER_UNITS, Findings, Track
from homewatt.analysis.series import Floats
from homewatt.shared.tables import Grid, unreadable, within
from homewatt.shared.wording import count

_MARKET_TIME = timezone(timedelta(hours=10))
_ROLES = {"E": "import", "B": "export", "N": "net"}
_NO_READING = "N"
_NOT_MEASURED = ("E", "S", "F")


@dataclass
class _Day:
    values: Floats
    unit: str | None
    serial: str
    updated: str


@dataclass
class _Stream:
    unit: str | None
    days: dict[int, list[_Day]] = field(default_factory=dict)
    """Every record of each day, by its start."""


def is_nem12(grid: Grid) -> bool:
    rows = [grid.row(index) for index in range(min(len(grid), 8))]
    kinds = [row[0] for row in rows]
    if rows and kinds[0] == "100" and "NEM13" in rows[0]:
        raise unreadable("It is NEM13, which has no intervals. Ask your distributor for NEM12.")
    return "200" in kinds[:3] and "300" in kinds and len(rows[kinds.index("200")]) >= 9


def nem12_tracks(grid: Grid, findings: Findings) -> list[Track]:
    findings.format, findings.from_utility = "NEM12", True
    findings.read_as["zone"] = "market time, UTC+10"
    streams: dict[tuple[str, str], _Stream] = {}
    stream, slots, day, estimated = _Stream(None), 0, np.empty(0), 0
    unit, serial = None, ""
    for index in range(len(grid)):
        row = grid.row(index)
        try:
            if row[:1] == ["200"]:
                unit, serial = unit_in(row[7]), row[6]
                stream = streams.setdefault((row[1], row[4].upper()), _Stream(unit))
                slots = 1440 // int(row[8])
                within(len(streams), limits.MAX_CHANNELS, "channels")
                is_alike = unit == stream.unit or not {unit, stream.unit} & {None, *POWER_UNITS}
                if slots * int(row[8]) != 1440 or not is_alike:
                    raise ValueError
            elif row[:1] == ["300"]:
                start = datetime.strptime(row[1], "%Y%m%d").replace(tzinfo=_MARKET_TIME)
                day = parse_numbers(pa.array(row[2 : 2 + slots], pa.string()), "point")
                quality = "".join(row[2 + slots : 3 + slots])[:1]
                if not 0 < len(day) == slots or quality.isdigit() or row[1 + slots].isalpha():
                    raise ValueError
                findings.duplicates += slots * (int(start.timestamp()) in stream.days)
                record = _Day(day, unit, serial, "".join(row[5 + slots : 6 + slots]))
                stream.days.setdefault(int(start.timestamp()), []).append(record)
                estimated += _apply_quality(day, quality)
            elif row[:1] == ["400"]:
                estimated += _apply_quality(day[int(row[1]) - 1 : int(row[2])], row[3][:1])
            elif streams and len(row) > slots:  # a day's readings under a damaged record type
                raise ValueError
        except (ValueError, IndexError, ZeroDivisionError) as error:
            raise unreadable(
                f"Line {grid.lines[index]:,} is not a whole NEM12 record. Download it again."
            ) from error
    if estimated:
        findings.assumed(f"The meter's reader estimated {count(estimated, 'reading')}.")
    tracks = []
    for (nmi, suffix), stream in streams.items():
        if suffix[:1] not in _ROLES or not stream.unit:
            findings.ignored[suffix[:2]] = "not an E, B or N stream of energy"
        elif stream.days and len((track := _track(nmi, suffix, stream)).values):
            tracks.append(track)
    return [each for track in tracks for each in _by_direction(track, tracks)]


def _by_direction(track: Track, tracks: list[Track]) -> list[Track]:
    """N1 is E1 less B1, and says nothing of E2."""
    if track.role != "net":
        return [track]
    own = [t for t in tracks if t.meter == track.meter and t.role != "net"]
    pair = [other for other in own if other.label[1:] == track.label[1:]]
    if len(pair) == 1 and len(own) > 1:
        known = pair[0]
        if np.array_equal(known.start_s, track.start_s):
            role, sign = ("export", -1) if known.role == "import" else ("import", 1)
            kwh = np.maximum(known.kwh + sign * track.kwh, 0.0)
            return [replace(track, role=role, unit="kWh", values=kwh)]
    if pair or not own:
        return [track]
    return [
        replace(track, role=role, values=np.maximum(sign * track.values, 0.0))
        for role, sign in (("import", 1), ("export", -1))
    ]


def _standing(records: list[_Day], unit: str | None) -> Floats:
    """The latest record of a day stands wherever it has a reading. On the day that a meter is
    replaced, each of the two shows zeros while the other is in place."""
    if all(record.updated.isdigit() for record in records):
        records = sorted(records, key=lambda record: record.updated)
    slots = int(np.lcm.reduce([len(record.values) for record in records]))
    day, serial = np.full(slots, np.nan), records[0].serial
    for record in records:
        parts = slots // len(record.values)
        scale = KWH_EACH[record.unit or "kWh"] / KWH_EACH[unit or "kWh"]
        values = np.repeat(record.values * scale / (1 if unit in POWER_UNITS else parts), parts)
        is_absent = np.isnan(values) | ((values == 0) & (record.serial != serial) & (day > 0))
        day, serial = np.where(is_absent, day, values), record.serial
    return day


def _apply_quality(values: Floats, quality: str) -> int:
    """Blank what was never read, and count what was estimated."""
    if quality == _NO_READING:
        values[:] = np.nan
    return len(values) * (quality in _NOT_MEASURED)


def _track(nmi: str, suffix: str, stream: _Stream) -> Track:
    days = [(at_s, _standing(stream.days[at_s], stream.unit)) for at_s in sorted(stream.days)]
    edges_s = [start_s + 86_400 // len(day) * np.arange(len(day) + 1) for start_s, day in days]
    values = np.concatenate([day for _, day in days])
    known = np.isfinite(values)
    start_s = np.concatenate([edges[:-1] for edges in edges_s])[known]
    end_s = np.concatenate([edges[1:] for edges in edges_s])[known]
    role = _ROLES[suffix[0]]
    return Track(suffix[:2], role, stream.unit, start_s, end_s, values[known], "extra", meter=nmi)
