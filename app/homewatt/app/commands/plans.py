"""`homewatt plan ...`"""

import re
from typing import Annotated, Any

import typer

from homewatt.app.commands.proposals import show_how_to_approve, warn_if_stranded
from homewatt.app.options import HomeOption, JsonOption
from homewatt.shared.errors import Invalid

_NEED = re.compile(
    r"(?P<device>.+?)(?:\s+(?P<amount>\d+(?:\.\d+)?)\s*(?P<unit>kwh|h|hours?|%))?"
    r"(?:\s+(?:after\s+(?P<not_before>\S+)|by\s+(?P<by>\S+)"
    r"|under\s+[$£€]?(?P<max_price>-?\d*\.?\d+))){0,3}",
    re.IGNORECASE,
)
_AMOUNTS = {"k": "energy_kwh", "h": "hours", "%": "target_percent"}
_BARS = " ▁▂▃▄▅▆▇█"

NeedOption = Annotated[
    list[str] | None,
    typer.Option(
        "--need", metavar="TEXT", help="DEVICE [30kWh|4h|80%] [after TIME] [by TIME] [under PRICE]."
    ),
]
StartOption = Annotated[
    str | None, typer.Option(metavar="TIME", help="HH:MM, a date or an ISO time. Default: now.")
]

commands = typer.Typer()
plan_commands = typer.Typer()
commands.add_typer(plan_commands, name="plan", rich_help_panel="Act")


@plan_commands.callback(
    invoke_without_command=True,
    epilog='Example: homewatt plan --need "car 80% by 07:00" --need "dishwasher by 06:00"',
)
def plan(
    context: typer.Context,
    need: NeedOption = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="DEVICE", help="Plan only this, and any --need.")
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="DEVICE", help="Leave this out, need and all.")
    ] = None,
    comfort_min: Annotated[float | None, typer.Option(help="In the home's unit.")] = None,
    comfort_max: Annotated[float | None, typer.Option(help="In the home's unit.")] = None,
    limit: Annotated[float | None, typer.Option(help="Import at most this many kW.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Propose the cheapest way to run your devices for the next 24 hours."""
    if context.invoked_subcommand:
        if any((need, only, without, as_json, home != "default", limit, comfort_min, comfort_max)):
            raise Invalid(f"Put options after `{context.invoked_subcommand}`, not before it.")
        return
    body = {
        "needs": [_read_need(text) for text in need or []],
        "devices": only or None,
        "without": without or [],
        "comfort_min": comfort_min,
        "comfort_max": comfort_max,
        "import_limit_kw": limit,
    }
    _propose(home, "", body, as_json)


@plan_commands.command(epilog="Example: homewatt plan vacation --until 2027-07-14T15:00")
def vacation(
    until: Annotated[str, typer.Option(metavar="TIME", help="When all is back to normal.")],
    start: StartOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Propose setting the home back while you are away."""
    _propose(home, "/vacation", {"until": until, "start": start}, as_json)


@plan_commands.command(epilog="Example: homewatt plan event --start 16:00 --hours 3")
def event(
    start: StartOption = None,
    hours: Annotated[float, typer.Option(help="How long it lasts.")] = 3,
    offset_c: Annotated[float, typer.Option(help="How far the thermostat eases off, in °C.")] = 2,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Propose drawing less during a demand-response event."""
    _propose(home, "/event", {"start": start, "hours": hours, "offset_c": offset_c}, as_json)


@plan_commands.command(epilog="Example: homewatt plan withdraw dishwasher")
def withdraw(device: str, home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """Take a device's need out of the running plan. The rest goes on."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path, segment

    with connect("control") as api:
        running = api.delete(f"{home_path(home)}/needs/{segment(device)}")
    terminal.print_json(running) if as_json else terminal.say(
        "Withdrawn. The rest of the plan goes on."
    )


@plan_commands.command(epilog="Example: homewatt plan settings --import-limit 7 --evening 20:00")
def settings(
    import_limit: Annotated[str | None, typer.Option(metavar="KW|off")] = None,
    export_limit: Annotated[str | None, typer.Option(metavar="KW|off")] = None,
    comfort_band_c: Annotated[
        float | None, typer.Option(help="How far from its setpoint a room may go, in °C.")
    ] = None,
    battery_may_export: Annotated[bool | None, typer.Option(help="Sell stored energy.")] = None,
    evening: Annotated[
        str | None, typer.Option(metavar="HH:MM|off", help="Propose a plan every day at this time.")
    ] = None,
    need: NeedOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show or change what every plan follows. `--need off` clears the standing needs."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    given = {
        "import_limit_kw": import_limit,
        "export_limit_kw": export_limit,
        "comfort_band_c": comfort_band_c,
        "battery_may_export": battery_may_export,
        "evening_at": evening,
        "needs": [_read_need(text) for text in need if text != "off"] if need else None,
    }
    change = {
        k: None if value == "off" else value for k, value in given.items() if value is not None
    }
    path = f"{home_path(home)}/plan-settings"
    with connect("control") as api:
        result = api.send("PATCH", path, json=change).json() if change else api.get(path)
        if change.get("evening_at") and not api.has_server:
            terminal.warn("Evening plans are proposed only while `homewatt serve` is running.")
    if as_json:
        terminal.print_json(result)
        return
    for note in result.pop("notes", []):
        terminal.warn(note)
    needs = (", ".join(f"{k} {v}" for k, v in n.items() if v is not None) for n in result["needs"])
    terminal.table(["Setting", "Value"], (result | {"needs": "; ".join(needs) or None}).items())


def _read_need(text: str) -> dict[str, Any]:
    found = _NEED.fullmatch(text.strip()[:300])
    if not found:
        raise Invalid('A need names a device. Write it as --need "car 30kWh by 07:00".')
    need = {name: found[name] for name in ("device", "by", "not_before", "max_price")}
    if found["unit"]:
        need[_AMOUNTS[found["unit"][0].lower()]] = float(found["amount"])
    return need


def _propose(home: str, kind: str, body: dict[str, Any], as_json: bool) -> None:
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.domain.wording import money
    from homewatt.shared.http.client import home_path

    with connect("control") as api:
        proposal = api.post(f"{home_path(home)}/plans{kind}", body)
        warn_if_stranded(proposal, api.has_server)
    if as_json:
        terminal.print_json(proposal)
        return
    terminal.say(f"{proposal['label']}: {proposal['title']}\n", "bold")
    timeline, cost = proposal["details"], proposal["cost"]
    if kind:
        terminal.say("\n".join(f"- {action['text']}" for action in proposal["actions"]) + "\n")
    else:
        terminal.table(["Device", "Plan"], ([x["name"], x["reason"]] for x in timeline["loads"]))
    if timeline:
        terminal.say(_chart(timeline))
    if cost:
        after, before = (money(cost[name], proposal["currency"]) for name in ("after", "before"))
        terminal.say(
            f"Over {cost['period']}: {after} and a peak of {timeline['peak_kw']:g} kW, against "
            f"{before} and {timeline['baseline_peak_kw']:g} kW for {cost['baseline']}.",
            "bold",
        )
    terminal.show_notes(proposal["notes"])
    for miss in proposal["misses"]:
        terminal.warn(miss)
    show_how_to_approve(proposal, home)


def _chart(timeline: dict[str, Any]) -> str:
    """A row of bars for the price, for each load and for the grid; a bar is two steps."""
    rows = [("Price", timeline["import_price"])]
    rows += [(load["name"], load["kw"]) for load in timeline["loads"]]
    rows.append(("From the grid", timeline["import_kw"]))
    lines = [" " * 21 + "".join(f"{time:<8}" for time in timeline["times"][::16])]
    for name, values in rows:
        top = max(map(abs, values)) or 1
        means = ((a + b) / 2 / top for a, b in zip(values[::2], values[1::2], strict=True))
        bars = "".join("▾" if mean < 0 else _BARS[-int(-8 * mean // 1)] for mean in means)
        lines.append(f"{name[:20]:<21}{bars}")
    return "\n" + "\n".join(lines) + "\n"
