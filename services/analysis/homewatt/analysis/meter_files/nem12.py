"""NEM12, the Australian market's interval file. Its days keep UTC+10 all year."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files import limits
from homewatt.analysis.meter_files.columns import Column, column_of
from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.labels import Meaning, unit_in
from homewatt.analysis.meter_files.layout import KWH_EACH, POWER_UNITS
from homewatt.analysis.meter_files.numbers import parse_numbers
from homewatt.analysis.meter_files.row_order import RowOrder
from homewatt.analysis.readings.series import Floats
from homewatt.shared.domain.cells import cells_of
from homewatt.shared.domain.file_refusals import unreadable, within
from homewatt.shared.domain.tables import Grid
from homewatt.shared.domain.wording import count

_MARKET_TIME = ZoneInfo("Etc/GMT-10")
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


def nem12_columns(grid: Grid, findings: Findings) -> list[Column]:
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
                day = parse_numbers(cells_of(row[2 : 2 + slots]), "point")
                quality = "".join(row[2 + slots : 3 + slots])[:1]
                if not slots or len(day) != slots or quality.isdigit() or row[1 + slots].isalpha():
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
    columns = []
    for (nmi, suffix), stream in streams.items():
        if suffix[:1] not in _ROLES or not stream.unit:
            findings.ignored[suffix[:2]] = "not an E, B or N stream of energy"
        elif stream.days and len((column := _column(nmi, suffix, stream)).values):
            columns.append(column)
    return [each for column in columns for each in _by_direction(column, columns)]


def _by_direction(net: Column, columns: list[Column]) -> list[Column]:
    """N1 is E1 less B1, and says nothing of E2."""
    own = [c for c in columns if c.meter == net.meter and c.meaning.role != "net"]
    pair = [other for other in own if other.label[1:] == net.label[1:]]
    if net.meaning.role != "net" or not own:
        return [net]
    if len(pair) == 2:
        return [replace(net, meaning=replace(net.meaning, set_aside="follows from E and B"))]
    if pair and (len(own) == 1 or not np.array_equal(pair[0].times.at_s, net.times.at_s)):
        return [net]
    known = np.zeros(len(net.values))
    ways = [("import", 1), ("export", -1)]
    if pair:
        known_kwh = pair[0].values * KWH_EACH[str(pair[0].meaning.unit)]
        known = known_kwh / KWH_EACH[str(net.meaning.unit)]
        ways = ways[:1] if pair[0].meaning.role == "export" else ways[1:]
    found = []
    for role, sign in ways:
        values = np.maximum(known + sign * net.values, 0.0)
        meaning = replace(net.meaning, role=role)
        column = column_of(f"{net.label} as {role}", meaning, net.times, values, net.zone, None)
        found.append(replace(column, meter=net.meter, header=net.label))
    return found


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


def _column(nmi: str, suffix: str, stream: _Stream) -> Column:
    days = [(at_s, _standing(stream.days[at_s], stream.unit)) for at_s in sorted(stream.days)]
    edges_s = [start_s + 86_400 // len(day) * np.arange(len(day) + 1) for start_s, day in days]
    values = np.concatenate([day for _, day in days])
    start_s = np.concatenate([edges[:-1] for edges in edges_s])
    length_s = np.concatenate([np.diff(edges) for edges in edges_s])
    ordered = RowOrder(
        np.arange(len(values)), start_s, length_s, np.zeros(len(values), bool), False
    )
    role = "controlled" if suffix[0] == "E" and suffix[1:2] > "1" else _ROLES[suffix[0]]
    meaning = Meaning(role, stream.unit, "stream", form="amounts")
    column = column_of(suffix[:2], meaning, ordered, values, _MARKET_TIME, None)
    records = [record for day in stream.days.values() for record in day]
    in_file_kwh = sum(np.nansum(record.values) * KWH_EACH[str(record.unit)] for record in records)
    in_file = in_file_kwh / KWH_EACH[str(stream.unit)]
    column.book.put_aside("replaced by a later record of the day", in_file - column.book.in_file)
    column.meter, column.book.in_file = nmi, float(in_file)
    return column
