"""The `homewatt` command."""

import importlib
import io
import json
import pkgutil
import sys
from typing import Annotated

import typer

from homewatt.app import commands, options
from homewatt.app.overview import Overview
from homewatt.shared import version
from homewatt.shared.errors import Refusal


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"homewatt {version()}")
        raise typer.Exit


def _before_command(
    url: Annotated[
        str | None, typer.Option(help="A server to use, not this machine's data.")
    ] = None,
    token: Annotated[str | None, typer.Option(help="Its token; HOMEWATT_TOKEN is safer.")] = None,
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A home-energy assistant: exact bills, plain answers, and plans that you approve."""
    options.remote = options.Remote(url, token)


def build() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, cls=Overview
    )
    app.callback()(_before_command)
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        app.add_typer(importlib.import_module(module.name).commands)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a legacy console lacks some of our characters
            stream.reconfigure(errors="replace")
    try:
        build()(prog_name="homewatt")
    except Refusal as refusal:
        from homewatt.app import terminal

        if "--json" in sys.argv:
            typer.echo(json.dumps(refusal.body(), default=str))
        terminal.warn(refusal.detail, "red")
        sys.exit(1)
