"""Which columns hold figures, and which say what their rows are."""

from dataclasses import dataclass, field, replace

from homewatt.analysis.meter_files import limits, vocabulary
from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.labels import (
    Meaning,
    anonymous,
    is_only,
    meaning_of,
    mentions,
    unit_in,
    words,
)
from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.meter_files.numbers import FRACTION, NUMBER
from homewatt.analysis.meter_files.options import quoted
from homewatt.analysis.meter_files.table import Table
from homewatt.analysis.meter_files.time_columns import sample_of
from homewatt.shared.domain.cells import Cells, cells_of, matches, unique
from homewatt.shared.domain.file_refusals import unreadable, within

_MISSING = vocabulary.MISSING | {"unavailable", "unknown"}
_MOST_KINDS = 24
_UNIT_IN_CELL = r"\d ?[km]?wh?$"


@dataclass(eq=False)
class ValueColumn:
    label: str
    place: int
    cells: Cells
    meaning: Meaning


@dataclass
class SortedColumns:
    values: list[ValueColumn] = field(default_factory=list)
    naming: Cells | None = None
    naming_word: str = "code"
    describing: list[Cells] = field(default_factory=list)
    """Cells such as "Export", "kWh" or "Gas"."""
    meters: Cells | None = None
    devices: Cells | None = None
    others: list[tuple[str, Cells]] = field(default_factory=list)
    """Words or codes that mean nothing to the vocabulary, and may yet tell rows apart."""
    has_account: bool = False


def sort_columns(table: Table, skip: set[int], layout: Layout, findings: Findings) -> SortedColumns:
    found, naming_rank = SortedColumns(), len(vocabulary.NAMING)
    units: list[tuple[str, int, Cells]] = []
    for index, (header, cells) in enumerate(zip(table.labels, table.columns, strict=True)):
        sample = sample_of(cells, _MISSING)
        if index in skip or not (header or len(sample)):
            continue
        place = table.first_place + index
        label, role = header or f"column {place}", layout.role_of(header, str(place))
        meaning = meaning_of(label)
        is_numeric = len(sample) and matches(sample, NUMBER).mean() > 0.5
        are_fractions = matches(sample, FRACTION).any()
        rank = next((r for r, p in enumerate(vocabulary.NAMING) if is_only(label, p)), None)
        is_better_name = rank is not None and rank < naming_rank
        is_identity = mentions(label, vocabulary.IDENTITY) and not meaning.unit
        is_identity &= meaning.role != "circuit" and not are_fractions
        if not len(sample):
            findings.ignored[anonymous(label)] = "empty"
        elif role and is_numeric and not is_only(label, vocabulary.DIRECTION):
            found.values.append(_value(label, place, cells, sample))
        elif role == "circuit" or (is_better_name and _names(label, cells)):
            found.naming, naming_rank = cells, -1 if role or rank is None else rank
            found.naming_word = "Circuit" if mentions(label, "circuit") else "code"
            findings.names_devices |= not role and mentions(label, "circuit|appliance|device|name")
        elif is_only(label, vocabulary.METER) and not are_fractions:
            found.meters = cells if found.meters is None else found.meters
            found.has_account = True
        elif is_only(label, r"(device|sensor|circuit|channel) id"):
            found.devices = cells
        elif is_numeric and not (is_identity or _is_code(header, cells) or _sorts(label, sample)):
            found.values.append(_value(label, place, cells, sample))
            if not are_fractions and not meaning.unit and meaning.role in (None, "named"):
                found.others.append((label, cells))
        elif not is_identity and meaning.set_aside != vocabulary.NO_READING and _describes(cells):
            found.describing.append(cells)
            if all(is_only(t, vocabulary.ANY_UNIT) for t in unique(sample)):
                units.append((label, len(found.values), cells))
        else:
            found.has_account |= mentions(label, r"account\w*|customer")
            found.others.append((label, cells))
            findings.ignored[anonymous(label)] = vocabulary.NO_READING
    if len(units) > 1 and all(before for _, before, _ in units):
        _give_units(found, units)
    within(len(found.values), limits.MAX_CHANNELS, "columns of readings")
    return found


def _value(label: str, place: int, cells: Cells, sample: Cells) -> ValueColumn:
    meaning = meaning_of(label)
    if not meaning.set_aside and matches(sample, "[$€£¥%]").any():
        meaning = replace(meaning, set_aside="a share" if "%" in sample[0] else "money")
    has_units = matches(sample, _UNIT_IN_CELL).any()
    suffixed = cells[matches(cells, _UNIT_IN_CELL)] if has_units else ()
    if len(units := {unit_in(text.lstrip("0123456789.,-+ ")) for text in suffixed}) > 1:
        raise unreadable(f"{quoted(anonymous(label))} mixes units. Give all its rows one unit.")
    meaning = replace(meaning, unit=meaning.unit or next(iter(units), None))
    return ValueColumn(label, place, cells, meaning)


def _give_units(found: SortedColumns, units: list[tuple[str, int, Cells]]) -> None:
    """Each of several unit columns is about the figures that it names, or those to its left."""
    for label, before, cells in units:
        named = (value for value in found.values if words(label) == f"{words(value.label)} unit")
        value = next(named, found.values[before - 1])
        said = meaning_of(max(unique(cells)))
        aside = value.meaning.set_aside or said.set_aside
        value.meaning = replace(value.meaning, unit=said.unit, set_aside=aside)
        found.describing = [other for other in found.describing if other is not cells]


def _is_code(header: str, cells: Cells) -> bool:
    """Row numbers, or one long number throughout, which is an account's or a product's."""
    if header in ("", "#") and cells[:3].tolist() in (["0", "1", "2"], ["1", "2", "3"]):
        return True
    return bool(matches(cells[:100], r"^\d{10,}$").all()) and len(unique(cells)) <= 8


def _sorts(label: str, sample: Cells) -> bool:
    """Codes that look like numbers."""
    is_direction = is_only(label, vocabulary.DIRECTION) and matches(sample, r"^-?\d\d?$").all()
    return bool(is_direction or matches(sample, r"^\d\.\d+\.\d\d?$").all())


def _names(label: str, cells: Cells) -> bool:
    """A lone value under "Name" is the customer's, and figures name nothing."""
    kinds = cells_of(unique(cells))
    return not matches(kinds, FRACTION).any() and (len(kinds) > 1 or not is_only(label, "name"))


def _describes(cells: Cells) -> bool:
    texts = unique(cells)
    if len(texts) > _MOST_KINDS:
        return False
    meanings = [meaning_of(text) for text in texts if len(text) > 1 or text == "W"]
    return any(
        (not meaning.set_aside and (meaning.unit or meaning.role not in (None, "named", "circuit")))
        or meaning.set_aside in (*vocabulary.FUELS, "reactive or apparent power")
        for meaning in meanings
    ) or (len(meanings) > 1 and all(meaning.part for meaning in meanings))
