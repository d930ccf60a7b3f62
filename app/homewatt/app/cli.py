"""The `homewatt` command. However it ends, a person sees a sentence and never a traceback."""

import io
import json
import os
import sys
from typing import NoReturn

from homewatt.app.cli_errors import UnreadableFlag
from homewatt.shared.errors import Invalid, Refusal, Unavailable

INTERRUPTED = 130  # as a shell reports Ctrl+C

_NEXT_STEPS = {
    "DEVICES_NOT_BACK": " To go ahead, add --force.",
    "NO_DATA": " See `homewatt import --help`.",
    "NO_LOCATION": " See `homewatt home set --help`.",
    "NO_SUCH_HOME": " See `homewatt import`, `homewatt demo` and `homewatt home list`.",
    "NO_TARIFF": " See `homewatt tariff --help`: `quick`, `find` or `set`.",
    "NO_WEATHER": " See `homewatt weather place` and `homewatt weather import`.",
    "UNLIKELY_PRICE": " To confirm it, add --confirmed.",
}


def main() -> None:
    try:
        _prepare_streams()
        from homewatt.app.command_tree import build  # here, so that Ctrl+C is caught while it loads

        try:
            build()(prog_name="homewatt")
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        _drop_output()
        sys.exit(1)
    except Refusal as refusal:
        refusal.detail += _NEXT_STEPS.get(refusal.code, "")
        _fail(refusal)
    except Exception as error:
        if os.environ.get("HOMEWATT_LOG_LEVEL") == "DEBUG":
            raise
        _fail(_explained(error))


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # closed by whoever started us
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            stream.reconfigure(errors="replace")  # a legacy console lacks some of our characters


def _explained(error: Exception) -> Refusal:
    if isinstance(error, UnicodeEncodeError):
        return Invalid(
            "Some of what was typed is not text in this terminal's encoding. Set the terminal to "
            "UTF-8, or use plain letters."
        )
    if isinstance(error, OSError) and error.strerror:
        return Unavailable(
            f"Cannot use {error.filename or 'a file or the output'} ({error.strerror}). Check the "
            "path, its permissions and the free space."
        )
    return Refusal(
        f"Homewatt hit a fault of its own ({type(error).__name__}). Run the command again with "
        "HOMEWATT_LOG_LEVEL=DEBUG, and report what it prints."
    )


def _fail(refusal: Refusal) -> NoReturn:
    from homewatt.app import terminal

    try:
        if "--json" in sys.argv:
            print(json.dumps(refusal.body(), default=str))
        sys.stdout.flush()
    except OSError:
        _drop_output()
    terminal.warn(refusal.detail, "red")
    sys.exit(2 if isinstance(refusal, UnreadableFlag) else 1)


def _drop_output() -> None:
    """Or Python would try to write it again as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
