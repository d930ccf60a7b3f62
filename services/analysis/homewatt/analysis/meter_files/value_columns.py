"""Which columns hold readings, and which sort the rows of a long table into channels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from homewatt.analysis.meter_files import limits, vocabulary
from homewatt.analysis.meter_files.labels import (
    anonymous,
    is_only,
    meaning_of,
    mentions,
    unit_in,
    words,
)
from homewatt.analysis.meter_files.numbers import NUMBER
from homewatt.analysis.meter_files.options import ReadOptions, ambiguous, quoted
from homewatt.analysis.meter_files.table import Table
from homewatt.analysis.meter_files.time_columns import sample_of
from homewatt.analysis.meter_files.tracks import Findings, Meaning
from homewatt.shared.tables import Rows, distinct, matches, within

_MISSING = pa.array(sorted(vocabulary.MISSING | {"unavailable", "unknown"}))
_MOST_KINDS = 24


@dataclass(eq=False)
class ValueColumn:
    label: str
    cells: pa.Array
    meaning: Meaning
    by_hand: str | None


@dataclass
class Columns:
    values: list[ValueColumn] = field(default_factory=list)
    naming: pa.Array | None = None
    describing: list[pa.Array] = field(default_factory=list)
    """Cells such as "Export", "kWh" or "Gas"."""
    meters: pa.Array | None = None
    devices: pa.Array | None = None
    has_account: bool = False


@dataclass(frozen=True)
class Group:
    """The rows of one channel."""

    rows: Rows
    name: str
    description: str
    meter: str


def sort_columns(table: Table, skip: set[int], options: ReadOptions, findings: Findings) -> Columns:
    found, naming_rank = Columns(), len(vocabulary.NAMING)
    for index, (header, cells) in enumerate(zip(table.labels, table.columns, strict=True)):
        sample = sample_of(cells)
        sample = sample.filter(pc.invert(pc.is_in(pc.utf8_lower(sample), _MISSING)))
        if index in skip or not (header or len(sample)):
            continue
        label, role = header or f"column {index + 1}", options.role_of(header, str(index + 1))
        shown, meaning = anonymous(label), meaning_of(label)
        is_numeric = len(sample) and matches(sample, NUMBER).mean() > 0.5
        rank = next((r for r, p in enumerate(vocabulary.NAMING) if is_only(label, p)), None)
        is_identity = mentions(label, vocabulary.IDENTITY) and not meaning.unit
        if role == "ignore" or not len(sample):
            findings.ignored[shown] = "as asked" if role else "empty"
        elif role and is_numeric:
            unit = unit_in(label) or _unit_of_cells(sample)
            found.values.append(ValueColumn(label, cells, Meaning(role, unit), role))
        elif role or (rank is not None and rank < naming_rank and _names_things(label, cells)):
            found.naming, naming_rank = cells, -1 if role or rank is None else rank
        elif is_only(label, vocabulary.METER) and not _are_fractions(sample):
            found.meters = cells if found.meters is None else found.meters
            found.has_account = True
        elif is_only(label, r"(device|sensor|circuit|channel) id"):
            found.devices = cells
        elif _is_superseded(label, table.labels):
            findings.ignored[shown] = "another column gives the whole of it"
        elif (is_identity and meaning.role != "circuit") or rank == 0 or _is_code(header, cells):
            found.has_account |= mentions(label, r"account\w*|customer")
            findings.ignored[shown] = "not a reading"
        elif is_only(label, vocabulary.DIRECTION) and _are_codes(sample) and not _describes(cells):
            raise ambiguous(
                f"{quoted(shown)} gives each row's direction as a code, such as "
                f"{quoted(anonymous(sample[0].as_py()))}. Use `column` to set {quoted(shown)} to "
                "circuit, and each code to import or export.",
                "column",
            )
        elif not is_numeric or is_only(label, r"obis ?(code)?"):
            if meaning.set_aside != "not a reading" and _describes(cells):
                found.describing.append(cells)
            else:
                findings.ignored[shown] = "not a reading"
        elif meaning.set_aside or matches(sample, "[$€£¥%]").any():
            findings.ignored[shown] = meaning.set_aside or "not energy"
            if mentions(label, "multiplier") and not matches(sample, r"^[01]([.,]0*)?$").all():
                findings.assumed(
                    f"{quoted(shown)} is not 1, and the readings were taken to include it already. "
                    "Check the total against a bill."
                )
        else:
            meaning = replace(meaning, unit=meaning.unit or _unit_of_cells(sample))
            found.values.append(ValueColumn(label, cells, meaning, None))
    unused = [c for c in found.values if c.meaning.counter and not matches(c.cells, "[1-9]").any()]
    if len(unused) < len(found.values):
        found.values = [c for c in found.values if c.meaning.role or c not in unused]
    within(len(found.values), limits.MAX_CHANNELS, "columns of readings")
    return found


def _is_superseded(label: str, labels: list[str]) -> bool:
    return any(
        re.search(lesser, label) and any(re.search(whole, o) for o in labels if o != label)
        for lesser, whole in vocabulary.SUPERSEDED.items()
    )


def _is_code(header: str, cells: pa.Array) -> bool:
    """Row numbers, or one long number throughout, which is an account's or a product's."""
    if header in ("", "#") and cells[:3].to_pylist() in (["0", "1", "2"], ["1", "2", "3"]):
        return True
    return bool(matches(cells[:100], r"^\d{10,}$").all()) and len(pc.unique(cells)) <= 2


def _are_codes(sample: pa.Array) -> bool:
    return 1 < len(pc.unique(sample)) <= 4 and not _are_fractions(sample)


def _are_fractions(sample: pa.Array) -> bool:
    return bool(matches(sample, r"^-?\d*[.,]\d+$").any())


def _unit_of_cells(sample: pa.Array) -> str | None:
    return unit_in(sample[0].as_py().lstrip("0123456789.,-+ "))


def _names_things(label: str, cells: pa.Array) -> bool:
    """A lone value under "Name" is the customer's."""
    return not is_only(label, "name") or len(pc.unique(cells)) > 1


def _describes(cells: pa.Array) -> bool:
    texts = pc.unique(cells)
    if len(texts) > _MOST_KINDS:
        return False
    meanings = [meaning_of(text) for text in texts.to_pylist() if len(text) > 1 or text == "W"]
    return any(
        meaning.unit
        or meaning.role not in (None, "named", "circuit")
        or meaning.set_aside in (*vocabulary.FUELS, "reactive or apparent power")
        for meaning in meanings
    ) or (len(meanings) > 1 and all(meaning.part for meaning in meanings))


def groups_of(columns: Columns, row_count: int) -> Iterator[Group]:
    """In the file's order."""

    keys = [columns.naming, columns.meters, columns.devices]
    coded = [distinct(cells) if cells is not None else None for cells in keys]
    for texts, which in map(distinct, columns.describing):  # one kind, however it is spelled
        spellings = [words(text) for text in texts]
        coded.append((texts, np.array([spellings.index(same) for same in spellings])[which]))
    if coded[1] and "" in coded[1][0] and len(coded[1][0]) == 2:  # rows filled in by hand
        coded[1] = [max(coded[1][0])], np.zeros(row_count, dtype=np.int64)
    code = np.zeros(row_count, dtype=np.int64)
    for texts, which in filter(None, coded):
        if len(texts) > 1:
            code = np.unique(code * len(texts) + which, return_inverse=True)[1]
    within(int(code.max()) + 1, limits.MAX_CHANNELS, "channels or meters")
    order = np.argsort(code, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(code[order])) + 1):
        name, meter, device, *kinds = (key[0][key[1][rows[0]]] if key else "" for key in coded)
        yield Group(rows, name or device, "\n".join(kinds), meter)
