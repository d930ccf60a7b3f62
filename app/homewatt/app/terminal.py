"""Showing results in a terminal. Text from files and people is never read as markup or escapes.

Rich is imported at first use, since `homewatt --help` does without it.
"""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any

from homewatt.shared.domain.wording import listing

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FIGURE = re.compile(r"[-+]?[$€£¥]?[\d,.]+ ?(%|\w{1,3})?|–|")
_BAR_WIDTH = 36
_MOST_BARS = 31


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def plain(value: object) -> str:
    return "–" if value is None else _CONTROL_CHARACTERS.sub("", str(value))


def say(text: str, style: str = "") -> None:
    console().print(plain(text), style=style, soft_wrap=not console().is_terminal)


def hint(*commands: str) -> None:
    """Where to go next, which a skill's own words leave out since the page shows them too."""
    say(f"See {listing([f'`homewatt {command}`' for command in commands])}.", "dim")


def warn(text: str, style: str = "yellow") -> None:
    errors = console(stderr=True)
    errors.print(plain(text), style=style, soft_wrap=not errors.is_terminal)


def print_json(result: object) -> None:
    sys.stdout.write(json.dumps(result, indent=2) + "\n")


def working(message: str) -> AbstractContextManager[object]:
    """A spinner for as long as the block runs."""
    from rich.text import Text

    errors = console(stderr=True)
    return errors.status(Text(plain(message))) if errors.is_terminal else nullcontext()


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], title: str = "", empty: str = ""
) -> None:
    """Columns of figures are aligned to the right. With no rows, it says only `empty`."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    if not (cells := [[plain(cell) for cell in row] for row in rows]):
        if empty:
            say(empty)
        return
    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, header in enumerate(headers):
        figures = all(_FIGURE.fullmatch(row[index]) for row in cells)
        shown.add_column(
            Text(plain(header)), justify="right" if figures else "left", overflow="fold"
        )
    for row in cells:
        shown.add_row(*map(Text, row))
    if title:
        say(title, "bold")
    console().print(shown)


def show_result(result: dict[str, Any]) -> None:
    """Any skill's result: its summary, its chart if bars can show it, and its notes."""
    say(result["summary"])
    if result.get("chart"):
        show_chart(result["chart"])
    show_notes(result.get("notes", []))


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"Note: {note}", "dim")


def show_chart(chart: dict[str, Any]) -> None:
    from rich.table import Table
    from rich.text import Text

    if chart["kind"] == "heatmap" or len(chart["series"]) != 1 or len(chart["x"]) > _MOST_BARS:
        return
    values = chart["series"][0]["values"]
    longest = max((abs(value) for value in values if value), default=1)
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(justify="right")
    grid.add_column(style="cyan")
    for label, value in zip(chart["x"], values, strict=True):
        bar = ("█" if (value or 0) > 0 else "░") * round(_BAR_WIDTH * abs(value or 0) / longest)
        grid.add_row(Text(plain(label)), "no data" if value is None else f"{value:,.2f}", bar)
    say(f"\n{chart['title']} ({chart['unit']})", "bold")
    console().print(grid)
