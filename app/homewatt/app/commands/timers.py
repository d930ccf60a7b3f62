"""`homewatt when` and `homewatt timers`"""

from typing import Annotated, Literal

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call
from homewatt.shared.errors import NotFound

_KINDS = {
    "car": "ev_charger",
    "washer": "washing_machine",
    "dryer": "clothes_dryer",
    "pump": "pool_pump",
}

commands = Commands("Act")


@commands.derive(
    "when",
    "control.timers.find_best_time",
    "--by --after=not_before --kw=power_kw --hours --kwh=energy_kwh --battery=capacity_kwh "
    "--charge=charge_percent --to=target_percent --name",
    "car --battery 60 --charge 30 --to 80 --kw 7 --by 07:00 --save",
)
def when(
    call: Call,
    kind: Literal["car", "dishwasher", "washer", "dryer", "pump", "other"],
    save: Annotated[bool, typer.Option("--save", help="Keep it for `homewatt timers`.")] = False,
) -> None:
    """Say when to start a car or an appliance that is not smart.

    It is ready --after one time, runs for --hours, and must be done --by another.
    """
    instead = "control.timers.save_timer" if save else None
    result = call.answer({"kind": _KINDS.get(kind, kind)}, instead=instead)
    if advice := result["advice"] if save else result:
        terminal.say(advice["summary"])
        terminal.show_notes(advice["notes"])
    else:
        terminal.warn(f"Saved. {result['problem']}")


@commands.derive("timers", "control.timers.list_timers", example="--forget Car")
def timers(
    call: Call,
    forget: Annotated[str | None, typer.Option(metavar="NAME", help="Remove this one.")] = None,
) -> None:
    """Say when to start each car and appliance that was saved."""
    if forget is not None:
        ids = {each["name"].casefold(): each["id"] for each in call.send()["timers"]}
        if forget.casefold() not in ids:
            raise NotFound(f"None is called {forget!r}. `homewatt timers` lists them.")
        call.send({"id": ids[forget.casefold()]}, instead="control.timers.remove_timer")
    lines = (
        each["advice"]["summary"] if each["advice"] else f"{each['name']}: {each['problem']}"
        for each in call.answer()["timers"]
    )
    terminal.say(
        "\n".join(lines) or "None is saved. Describe one with `homewatt when KIND --save`."
    )
