"""A header with its rows, and what the titles above it say."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.labels import is_only, meaning_of, mentions, own_words, unit_in
from homewatt.analysis.meter_files.numbers import is_number
from homewatt.shared.domain.cells import Cells, Rows

ELAPSED, DURATION = "elapsed since midnight (s)", "duration (s)"
"""Headers of the columns that a wide table of numbered intervals is given."""


@dataclass(frozen=True)
class Hints:
    """Nothing else of the title rows is kept, since they name the customer."""

    unit: str | None = None
    role: str | None = None
    part: str | None = None
    part_name: str = ""
    fuel: str | None = None
    zone: str = ""
    marks_end: bool = False
    utility: bool = False
    grid_meter: bool = False


@dataclass
class Table:
    labels: list[str]
    columns: list[Cells]
    lines: Rows
    hints: Hints
    delimiter: str
    first_place: int = 1
    """Its first column's number in the file."""

    @property
    def header(self) -> list[str]:
        """What a layout is matched by: the labels, and whatever the titles add to them."""
        said = self.hints.unit, self.hints.role, self.hints.part_name, self.hints.fuel
        labels = [label or f"column {n}" for n, label in enumerate(self.labels, self.first_place)]
        return [*labels, *(f"title: {word}" for word in said if word)]

    def where(self, keep: NDArray[np.bool_]) -> "Table":
        columns = [column[keep] for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[keep])


def hints_from(titles: list[list[str]], earlier: Hints) -> Hints:
    """What an earlier block's titles said holds until a later one's say otherwise."""
    hints = earlier
    private = f"{vocabulary.IDENTITY}|{vocabulary.METER}|name|disclaimer"
    for row in titles[-60:]:
        text = " ".join(row)
        if mentions(re.split("[:=]", row[0])[0], private):
            grid_meter = hints.grid_meter or mentions(row[0], vocabulary.CONNECTION)
            hints = replace(hints, utility=True, grid_meter=grid_meter)
        elif len(text) < 120:
            hints = _with_title(hints, text, has_figures=any(map(is_number, row)))
        elif units := [cell for cell in row if is_only(cell, "|".join(vocabulary.UNITS.values()))]:
            hints = replace(hints, unit=unit_in(units[0]))
    return hints


def _with_title(hints: Hints, text: str, has_figures: bool) -> Hints:
    meaning, unit = meaning_of(text), unit_in(text)
    # Not "(UTC-06:00) Central Time", which is only that zone's winter.
    names_zone = re.search(r"(?i)\b(utc|gmt)\W*$|[a-z]/[a-z]", text)
    if names_zone and mentions(text, r"time(s|stamps| ?zone)"):
        hints = replace(hints, zone=text)
    if mentions(text, r"(interval|period|hour) ending|end of (the |each )?(interval|period|hour)"):
        hints = replace(hints, marks_end=not re.search(r"\d", text))
    is_figures_own = re.search(r"(?i)\d ?[km]?w", text) or (has_figures and mentions(text, "total"))
    if unit and not (meaning.set_aside or is_figures_own or mentions(text, "demand|capacity|size")):
        hints = replace(hints, unit=unit)
    if mentions(text, r"electric\w*|strom\w*"):
        hints = replace(hints, fuel=None)
    elif meaning.set_aside in vocabulary.FUELS and not re.search(r"\d", text):
        hints = replace(hints, fuel=meaning.set_aside)
    is_file_note = meaning.role in ("import", "export") and mentions(text, vocabulary.FILE_EXPORT)
    if has_figures or meaning.set_aside or is_file_note:
        return hints
    if meaning.role in ("import", "export", "solar", "generation", "usage"):
        hints = replace(hints, role=meaning.role)
    if not own_words(text):
        hints = replace(hints, part=meaning.part, part_name=text if meaning.part else "")
    return hints
