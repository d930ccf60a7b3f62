"""A linear program with either-or choices, built in blocks and handed to HiGHS."""

from typing import Any

import highspy
import numpy as np
from numpy.typing import ArrayLike

from homewatt.control.planning.points import Floats, Ints


class Program:
    """Minimise cost. Each choice has two sides, sets of columns of which only one may be used.

    The columns of one side never sum to more than 1. Side `2c` and side `2c + 1` form choice `c`.
    """

    def __init__(self) -> None:
        self.column_count = self.row_count = self.choice_count = 0
        self._columns: list[Floats] = []
        self._rows: list[Floats] = []
        self._entries: list[Floats] = [np.empty((3, 0))]
        self._sides: list[Ints] = [np.empty((2, 0), dtype=np.int64)]

    def columns(
        self, count: int, cost: ArrayLike = 0, low: ArrayLike = 0, high: ArrayLike = 1
    ) -> Ints:
        self._columns.append(_block(count, cost, low, high))
        self.column_count += count
        return np.arange(self.column_count - count, self.column_count)

    def rows(self, count: int, low: ArrayLike = 0, high: ArrayLike | None = None) -> Ints:
        """Equalities, unless `high` is given."""
        self._rows.append(_block(count, low, low if high is None else high))
        self.row_count += count
        return np.arange(self.row_count - count, self.row_count)

    def add(self, rows: ArrayLike, columns: Ints, values: ArrayLike = 1) -> None:
        self._entries.append(_block(len(columns), rows, columns, values))

    def choices(self, count: int) -> Ints:
        self.choice_count += count
        return np.arange(self.choice_count - count, self.choice_count)

    def put_on_side(self, choices: Ints, side: ArrayLike, columns: Ints) -> None:
        self._sides.append(np.array([2 * choices + np.asarray(side, dtype=np.int64), columns]))

    def sides(self) -> tuple[Ints, Ints]:
        """Each membership: the side, and the column."""
        side, column = np.concatenate(self._sides, axis=1)
        return side, column

    def bounds(self) -> tuple[Floats, Floats, Floats]:
        """Each column's cost, least value and greatest value."""
        cost, low, high = np.concatenate(self._columns, axis=1)
        return cost, low, high

    def relaxation(self) -> Any:
        """HiGHS, loaded with everything but the choices."""
        entries = np.concatenate(self._entries, axis=1)
        entries = entries[:, np.abs(entries[2]) > 1e-9]
        row, column, value = entries[:, np.argsort(entries[1], kind="stable")]
        highs = highspy.Highs()
        for option, setting in (("output_flag", False), ("presolve", "off"), ("threads", 1)):
            highs.setOptionValue(option, setting)
        highs.passModel(
            self.column_count,
            self.row_count,
            len(value),
            int(highspy.MatrixFormat.kColwise),
            int(highspy.ObjSense.kMinimize),
            0.0,
            *map(np.ascontiguousarray, self.bounds()),
            *map(np.ascontiguousarray, np.concatenate(self._rows, axis=1)),
            np.searchsorted(column, np.arange(self.column_count)).astype(np.int32),
            row.astype(np.int32),
            np.ascontiguousarray(value),
            np.zeros(self.column_count, dtype=np.int32),
        )
        return highs


def _block(count: int, *fields: ArrayLike) -> Floats:
    block = np.empty((len(fields), count))
    for line, field in zip(block, fields, strict=True):
        line[:] = field
    return block
