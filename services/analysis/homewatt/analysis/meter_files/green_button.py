"""Green Button (NAESB ESPI) XML, and the utilities' dialects of it."""

from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files import limits
from homewatt.analysis.meter_files.columns import Column, column_of
from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.labels import Meaning, meaning_of, unit_in
from homewatt.analysis.meter_files.numbers import parse_numbers
from homewatt.analysis.meter_files.options import no_readings
from homewatt.analysis.meter_files.row_order import RowTimes, ordered_rows
from homewatt.analysis.meter_files.stamps import DAY_S, parse_stamps
from homewatt.analysis.meter_files.xml_elements import closed_elements
from homewatt.analysis.readings.series import Floats
from homewatt.shared.domain import tables
from homewatt.shared.domain.cells import cells_of
from homewatt.shared.domain.file_refusals import unreadable, within
from homewatt.shared.domain.wording import count

_UNITS = {"72": "Wh", "38": "W"}
_OTHER_UNITS = {"169": "gas", "119": "gas or water", "42": "gas or water", "128": "water"}
_ROLES = {"1": "import", "4": "net", "19": "export"}
_SERVICES = {"1": "gas", "2": "water", "GAS": "gas", "WATER": "water"}
_COMMODITIES = {"7": "gas", "8": "gas", "9": "water", "10": "water", "11": "water"}
_RUNNING_TOTALS = {"1", "2", "3", "9"}  # accumulationBehaviour
_PHASES = {"128", "64", "32", "129", "65", "33"}  # A, B and C, alone or to neutral
_EXTREMES = {"8", "9"}  # dataQualifier
_RISES_OF_A_COUNTER = 12
_COST_UNITS = 100_000
_DIALECT_FIELDS = ("unitOfMeasure", "secondsPerInterval", "serviceType")  # Duke Energy's
_SPARE_ELEMENTS, _ELEMENTS_A_READING = 100_000, 50  # all but the readings' stay in memory
_MOST_LINK_COMPARISONS = 30_000_000
_NOT_GREEN_BUTTON = (
    "It is XML, but holds no Green Button readings. Download your usage again, as Green Button "
    "XML or CSV."
)

_Rows = list[tuple[str, ...]]
"""Each reading's start, duration, value and cost."""


@dataclass
class _Entry:
    links: dict[str, list[str]] = field(default_factory=dict)
    kinds: dict[str, dict[str, str]] = field(default_factory=dict)
    readings: _Rows = field(default_factory=list)
    title: str = ""

    @property
    def address(self) -> str:
        return self.links.get("self", [""])[0]


def green_button_columns(text: str, zone: ZoneInfo, findings: Findings) -> list[Column]:
    findings.format, findings.from_utility = "Green Button XML", True
    entries = _entries(text)
    if not any(entry.readings for entry in entries):
        raise no_readings(_NOT_GREEN_BUTTON)
    columns, channels = [], _channels(entries)
    meters = _meter_names([point for _, point, _ in channels])
    for index, (kind, point, rows) in enumerate(channels, 1):
        meaning = _meaning(kind, point)
        label = f"channel {index}"
        if meaning.set_aside:
            findings.ignored[label] = meaning.set_aside
            continue
        starts, lengths, values, costs = map(cells_of, zip(*rows, strict=True))
        stamps = parse_stamps(starts, None)
        real = (stamps.wall_s >= limits.FIRST_S) & (stamps.wall_s < limits.LAST_S)
        if not real.all():
            findings.ignored[count(int((~real).sum()), "reading")] = "no usable time"
        length_s = parse_numbers(lengths, "point")
        usual_s = _integer(kind.get("intervalLength") or kind.get("secondsPerInterval"), 10**8)
        length_s = np.where(length_s >= 1, length_s, usual_s if usual_s > 0 else np.nan)
        length_s = _as_spaced(stamps.wall_s, length_s)
        times = RowTimes(stamps.wall_s, stamps.offset_s, length_s, False, zone)
        ordered = ordered_rows(times.take(np.flatnonzero(real)))
        scale = 10.0 ** _integer(kind.get("powerOfTenMultiplier"), 12)
        amounts = scale * parse_numbers(values, "point")[real][ordered.order]
        column = column_of(label, meaning, ordered, amounts, zone, None)
        is_total = kind.get("accumulationBehaviour") in _RUNNING_TOTALS
        steps = np.diff(column.values)  # some feeds give a counter without saying so
        if meaning.unit == "W" and (length_s > DAY_S / 2).all():
            column.meaning = replace(meaning, set_aside="a peak, not a mean")
        elif is_total and len(column.values) == 1 and len(channels) > 1:
            column.meaning = replace(meaning, set_aside="one reading of a counter")
        elif not (is_total or ((steps >= 0).all() and (steps > 0).sum() >= _RISES_OF_A_COUNTER)):
            column.meaning = replace(meaning, form="amounts")
        cost = parse_numbers(costs, "point")[real][ordered.order] / _COST_UNITS
        cost = cost if meaning.role != "net" and meaning.unit != "W" else cost * np.nan
        money = Meaning(meaning.role, set_aside="money")
        for each in (column, column_of(f"{label} cost", money, ordered, cost, zone, None)):
            each.meter, each.rows_of = meters[point.address], ("", f"#{index}")
            columns += [each] if len(each.values) else []
    return columns


def _as_spaced(start_s: Floats, length_s: Floats) -> Floats:
    """The readings' spacing stands over a duration in minutes, a second short, or the block's."""
    steps_s = np.diff(np.unique(start_s[np.isfinite(start_s)]))
    if len(steps_s) < 3 or (length_s != length_s[0]).any():
        return length_s
    step_s, stated_s = np.median(steps_s), length_s[0]
    is_wrong = stated_s > step_s or step_s in (60 * stated_s, stated_s + 1)
    return np.full(len(length_s), step_s) if is_wrong and step_s <= 3600 else length_s


def _meter_names(points: list[_Entry]) -> dict[str, str]:
    """By address: its last part, or its place in the file if two accounts number theirs alike."""
    names = {point.address: point.address.rpartition("/")[2] for point in points}
    if len(set(names.values())) == len(names):
        return names
    return {address: str(place) for place, address in enumerate(names, 1)}


def _integer(text: str | None, most: int) -> int:
    try:
        number = int(text or 0)
    except ValueError:
        number = most + 1
    if abs(number) > most:
        raise unreadable("Its ReadingType has an impossible scale or interval. Download it again.")
    return number


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _fields(element: Element) -> dict[str, str]:
    return {_name(inner): (inner.text or "").strip() for inner in element.iter()}


def _entries(text: str) -> list[_Entry]:
    entries, reading_count = [_Entry()], 0
    for seen, element in enumerate(closed_elements(text)):
        if seen > _SPARE_ELEMENTS + _ELEMENTS_A_READING * reading_count:
            raise no_readings(_NOT_GREEN_BUTTON)
        name, entry = _name(element), entries[-1]
        if name == "IntervalReading":
            cells = _fields(element)
            entry.readings.append(
                tuple(cells.get(key, "") for key in ("start", "duration", "value", "cost"))
            )
            element.clear()
            within(reading_count := reading_count + 1, tables.MAX_ROWS, "readings")
        elif name in ("ReadingType", "UsagePoint", "MeterReading"):
            if name in entry.kinds:  # a feed that wraps nothing in entries
                entries.append(entry := _Entry())
            entry.kinds[name] = _fields(element)
        elif name in _DIALECT_FIELDS:
            entry.kinds.setdefault("ReadingType", {})[name] = (element.text or "").strip()
        elif name == "entry":
            for child in element:
                if _name(child) == "link":
                    links = entry.links.setdefault(child.get("rel", ""), [])
                    links.append(child.get("href", "").rstrip("/"))
                elif _name(child) == "title":
                    entry.title = child.text or ""
            element.clear()
            entries.append(_Entry())
    return entries


def _channels(entries: list[_Entry]) -> list[tuple[dict[str, str], _Entry, _Rows]]:
    """Each reading type, usage point and readings: joined by links, or else by their order."""
    kinds = [entry for entry in entries if "ReadingType" in entry.kinds]
    points = [entry for entry in entries if "UsagePoint" in entry.kinds]
    meter_readings = [entry for entry in entries if "MeterReading" in entry.kinds]
    within(max(map(len, (kinds, points, meter_readings))), 10_000, "channels")
    blocks = sum(bool(entry.readings) for entry in entries)
    within(blocks, _MOST_LINK_COMPARISONS // (1 + len(points + meter_readings)), "blocks")
    kinds_at = {_tail(entry.address): entry for entry in kinds if entry.address}
    if len(kinds_at) < len({entry.address for entry in kinds if entry.address}):
        kinds_at = {}
    kinds_at |= {entry.address: entry for entry in kinds if entry.address}
    kind, point = (kinds or [_Entry()])[0], (points or [_Entry()])[0]
    channels: dict[tuple[int, int], tuple[dict[str, str], _Entry, dict[int, _Rows]]] = {}
    guessed: list[_Entry] = []
    for entry in entries:
        kind = entry if "ReadingType" in entry.kinds else kind
        point = entry if "UsagePoint" in entry.kinds else point
        if not entry.readings:
            continue
        owner = _owner(entry, meter_readings)
        related = [link for e in (owner, entry) if e for link in e.links.get("related", [])]
        links = [*related, *map(_tail, related)]
        if not (own_kind := next((kinds_at[link] for link in links if link in kinds_at), None)):
            guessed.append(own_kind := kind)
        own_point = _owner(owner or entry, points) or point
        key = id(own_kind), id(own_point)
        by_owner = channels.setdefault(key, (_described(own_kind), own_point, {}))[2]
        by_owner.setdefault(id(owner), []).extend(entry.readings)
    within(len(channels), limits.MAX_CHANNELS, "channels")
    used = {kind_id for kind_id, _ in channels}
    _refuse_rival_kinds(guessed, [entry for entry in kinds if id(entry) not in used])
    found = [(k, p, rows) for k, p, by_owner in channels.values() for rows in _apart(by_owner)]
    within(len(found), limits.MAX_CHANNELS, "channels")
    return found


def _tail(address: str) -> str:
    """Such as ReadingType/2: one feed may write an address both in full and from some root."""
    return "/".join(address.split("/")[-2:])


def _described(kind: _Entry) -> dict[str, str]:
    return kind.kinds.get("ReadingType", {}) | {"title": kind.title}


def _refuse_rival_kinds(guessed: list[_Entry], unused: list[_Entry]) -> None:
    """Order is no guide if it leaves over a type that would give other totals."""

    def effects(kinds: list[_Entry]) -> set[tuple[Meaning, str]]:
        return {
            (meaning, kind.get("powerOfTenMultiplier") or "0")
            for kind in map(_described, kinds)
            if (meaning := _meaning(kind, _Entry())).unit == "Wh"
        }

    if guessed and effects(unused) - effects(guessed):
        raise unreadable(
            "It has several reading types, and does not say which readings are of which. Download "
            "your usage as CSV."
        )


def _apart(by_owner: dict[int, _Rows]) -> list[_Rows]:
    """Meter readings of one type are one channel, unless they differ over the same times."""
    layers: list[tuple[dict[tuple[str, ...], str], _Rows]] = []
    for rows in by_owner.values():
        values = {row[:2]: row[2] for row in rows}
        for seen, layer in layers:
            clashes = sum(seen.get(when, value) != value for when, value in values.items())
            if clashes <= 0.05 * len(values):
                seen.update(values)
                layer.extend(rows)
                break
        else:
            layers.append((values, rows))
            within(len(layers), limits.MAX_CHANNELS, "channels")
    return [rows for _, rows in layers]


def _owner(entry: _Entry, candidates: list[_Entry]) -> _Entry | None:
    up = set(entry.links.get("up", []))
    for candidate in candidates:
        if candidate.address and entry.address.startswith(candidate.address + "/"):
            return candidate
    return next((c for c in candidates if up & set(c.links.get("related", []))), None)


def _meaning(kind: dict[str, str], point: _Entry) -> Meaning:
    service = point.kinds.get("UsagePoint", {}).get("kind") or kind.get("serviceType", "").upper()
    uom = kind.get("uom", "")
    fuel = _SERVICES.get(service) or _COMMODITIES.get(kind.get("commodity", ""))
    if fuel := fuel or _OTHER_UNITS.get(uom) or meaning_of(kind.get("unitOfMeasure", "")).set_aside:
        return Meaning(set_aside=fuel)
    if uom and uom not in _UNITS:
        return Meaning(set_aside="not active energy")
    if kind.get("dataQualifier") in _EXTREMES:
        return Meaning(set_aside="a peak, not a mean")
    if kind.get("flowDirection") not in (None, "", "0", *_ROLES):
        return Meaning(set_aside="neither delivered, received nor net energy")
    is_part = any(kind.get(name, "0") not in ("", "0") for name in ("tou", "consumptionTier"))
    by_title = "export" if meaning_of(kind["title"]).role == "export" else "import"
    role = _ROLES.get(kind.get("flowDirection", ""), by_title)
    unit = _UNITS.get(uom) or unit_in(kind.get("unitOfMeasure", ""))
    part = "phase" if kind.get("phase") in _PHASES else None
    return Meaning(role, unit, "period" if is_part else part)
