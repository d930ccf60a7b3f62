"""Writing output files whole or not at all."""

import csv
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from homewatt.shared.errors import Invalid

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def written(path: Path) -> Iterator[TextIO]:
    """An earlier file of that name stays until the new one is complete."""
    if path.exists() and not path.is_file():
        raise Invalid(f"{path} is not an ordinary file. Give a file's name.")
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding="utf-8", newline="") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise Invalid(f"Cannot write {path} ({error.strerror}). Choose another path.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    with written(path) as file:
        file.write(text)


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """As CSV, in which no text can be taken for a spreadsheet formula."""
    with written(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(rows[0] if rows else [])
        writer.writerows(map(_as_text, row.values()) for row in rows)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
