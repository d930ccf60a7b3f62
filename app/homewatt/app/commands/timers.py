"""`homewatt when` and `homewatt timers`"""

from typing import Annotated, Literal

import typer

from homewatt.app.options import HomeOption, JsonOption
from homewatt.shared.errors import NotFound

_KINDS = {
    "car": "ev_charger",
    "washer": "washing_machine",
    "dryer": "clothes_dryer",
    "pump": "pool_pump",
}

commands = typer.Typer()


@commands.command(
    rich_help_panel="Act",
    epilog="Example: homewatt when car --battery 60 --charge 30 --to 80 --kw 7 --by 07:00 --save",
)
def when(
    kind: Literal["car", "dishwasher", "washer", "dryer", "pump", "other"],
    by: Annotated[str | None, typer.Option(metavar="TIME", help="When it must be done.")] = None,
    after: Annotated[str | None, typer.Option(metavar="TIME", help="When it is ready.")] = None,
    kw: Annotated[float | None, typer.Option(help="Its power, or the charger's.")] = None,
    hours: Annotated[float | None, typer.Option(help="How long it runs.")] = None,
    kwh: Annotated[float | None, typer.Option(help="What one run uses.")] = None,
    battery: Annotated[float | None, typer.Option(help="A car's battery, in kWh.")] = None,
    charge: Annotated[float | None, typer.Option(help="Its charge when plugged in, in %.")] = None,
    to: Annotated[float | None, typer.Option(help="The charge that it needs, in %.")] = None,
    name: str | None = None,
    save: Annotated[bool, typer.Option("--save", help="Keep it for `homewatt timers`.")] = False,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Say when to start a car or an appliance that is not smart."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    load = {
        "kind": _KINDS.get(kind, kind),
        "name": name,
        "power_kw": kw,
        "hours": hours,
        "energy_kwh": kwh,
        "capacity_kwh": battery,
        "charge_percent": charge,
        "target_percent": to,
        "not_before": after,
        "by": by,
    }
    with connect("control") as api:
        result = api.post(f"{home_path(home)}/{'timers' if save else 'best-time'}", load)
    if as_json:
        terminal.print_json(result)
    elif advice := result["advice"] if save else result:
        terminal.say(advice["summary"])
        terminal.show_notes(advice["notes"])
    else:
        terminal.warn(f"Saved. {result['problem']}")


@commands.command(rich_help_panel="Act", epilog="Example: homewatt timers --forget Car")
def timers(
    forget: Annotated[str | None, typer.Option(metavar="NAME", help="Remove this one.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Say when to start each car and appliance that was saved."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    path = f"{home_path(home)}/timers"
    with connect("control") as api:
        result = api.get(path)
        if forget is not None:
            ids = {each["name"].casefold(): each["id"] for each in result["timers"]}
            if forget.casefold() not in ids:
                raise NotFound(f"None is called {forget!r}. `homewatt timers` lists them.")
            api.delete(f"{path}/{ids[forget.casefold()]}")
            result = api.get(path)
    if as_json:
        terminal.print_json(result)
        return
    for each in result["timers"]:
        terminal.say(
            each["advice"]["summary"] if each["advice"] else f"{each['name']}: {each['problem']}"
        )
    if not result["timers"]:
        terminal.say("None is saved. Describe one with `homewatt when KIND --save`.")
