"""Options that many commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from homewatt.shared.errors import Invalid

HomeOption = Annotated[str, typer.Option("--home", metavar="NAME", help="Which home.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
FromOption = Annotated[str | None, typer.Option("--from", metavar="YYYY-MM-DD", help="First day.")]
ToOption = Annotated[str | None, typer.Option("--to", metavar="YYYY-MM-DD", help="Last day.")]


@dataclass
class Remote:
    url: str | None = None
    token: str | None = None


remote = Remote()
"""From `--url` and `--token`, which come before the command."""


def read_file(path: Path) -> tuple[str, bytes]:
    """A file's name and content, as an upload takes them."""
    try:
        return path.name.encode(errors="replace").decode(), path.read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {path} ({error.strerror}). Check the path.") from error


def write_file(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise Invalid(f"Cannot write {path} ({error.strerror}). Choose another path.") from error
