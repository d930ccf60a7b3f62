"""`homewatt backup`, `restore` and `doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from homewatt.app.options import ForceOption, JsonOption, YesOption

commands = typer.Typer()


@commands.command(rich_help_panel="Run", epilog="Example: homewatt backup ~/homewatt.zip")
def backup(file: Annotated[Path, typer.Argument(help="The zip file to write.")]) -> None:
    """Save all homes, tokens and credentials to one file. The server may keep running."""
    from homewatt.app import backups, terminal

    with terminal.working("Backing up"):
        backups.back_up(_own_folder(), file)
    terminal.say(f"Saved to {file}. It holds credentials, so keep it private.")


@commands.command(rich_help_panel="Run")
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `homewatt backup`.")],
    yes: YesOption = False,
    force: ForceOption = False,
) -> None:
    """Go back to a backup. What is there now is set aside, not lost."""
    import time

    from homewatt.app import restoring, terminal
    from homewatt.app.host import TICK_S, prepare_folder
    from homewatt.app.server import running_server

    folder = prepare_folder(_own_folder())
    if not yes:
        typer.confirm(f"Replace everything in {folder} with {file}?", abort=True, err=True)
    with terminal.working("Restoring"):
        set_aside, warnings = restoring.restore(file, folder, force=force)
        if running_server(folder):
            time.sleep(1.5 * TICK_S)  # until it has noticed
    terminal.say(
        f"Restored. What was there before is in {set_aside}." if set_aside else "Restored."
    )
    for warning in warnings:
        terminal.warn(warning)
    if set_aside and set_aside.is_dir() and running_server(folder):
        terminal.warn("The old database was damaged, so restart the server to open the new one.")


@commands.command(rich_help_panel="Run")
def doctor(
    retry: Annotated[bool, typer.Option("--retry", help="Queue dead letters afresh.")] = False,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Remove what nothing refers to, and give space back.")
    ] = False,
    ask_providers: Annotated[
        bool, typer.Option("--ask-providers", help="Send each model provider one short prompt.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check the data and its disk, the models, the providers and the dead letters."""
    from dataclasses import asdict

    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.app.doctor import examine
    from homewatt.app.host import Host
    from homewatt.app.housekeeping import sweep_now

    with terminal.working("Checking"):
        if sweep:
            with Host(_own_folder()) as host:
                sweep_now(host)
        if retry:
            with connect() as api:
                api.post("/v1/dead-letters/retry")
        findings = [asdict(finding) for finding in examine(ask_providers)]
    if as_json:
        terminal.print_json({"findings": findings})
    else:
        terminal.table(["Subject", "State", "Detail"], (list(f.values()) for f in findings))
    raise typer.Exit(any(finding["state"] == "problem" for finding in findings))


def _own_folder() -> Path:
    from homewatt.app import options
    from homewatt.shared import settings
    from homewatt.shared.errors import Invalid

    configured = settings.load(settings.HostSettings)
    if options.remote.url or configured.url:
        raise Invalid(
            "This works on a data folder, not through a URL. Run it on the server itself."
        )
    return configured.data
