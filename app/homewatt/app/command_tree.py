"""Every module of `commands`, under the options that they share."""

import importlib
import pkgutil
from typing import Annotated

import typer

from homewatt.app import commands, options
from homewatt.app.overview import Overview
from homewatt.shared import version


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
        cls=Overview,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich would take [text in brackets] for markup, and drop it
        context_settings={"max_content_width": 100},
    )
    app.callback()(_before_command)
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        app.add_typer(importlib.import_module(module.name).commands)
    return app
