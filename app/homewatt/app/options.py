"""Options that many commands share."""

from dataclasses import dataclass
from typing import Annotated

import typer

HomeOption = Annotated[str, typer.Option("--home", metavar="NAME", help="Which home.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Even if a real device is not seen back to normal.")
]


@dataclass
class Remote:
    url: str | None = None
    token: str | None = None


remote = Remote()
"""From `--url` and `--token`, which come before the command."""
