"""`homewatt plan ...`"""

import re
from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.commands.proposals import send_proposal, show_how_to_approve
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.domain.wording import money
from homewatt.shared.errors import Invalid

_NEED = re.compile(
    r"(?P<device>.*?\S)(?:\s+(?P<amount>\d+(?:\.\d+)?)\s*(?P<unit>kwh|h|hours?|%))?"
    r"(?:\s+(?:after\s+(?P<not_before>\S+)|by\s+(?P<by>\S+)"
    r"|under\s+[$£€]?(?P<max_price>-?(?:\d*\.)?\d+))){0,3}",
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

commands = Commands("Act")
plan = commands.group("plan")


@plan.derive(
    "",
    "control.plans.propose_energy_plan",
    "--only=devices --limit=import_limit_kw ...",
    '--need "car 80% by 07:00" --need "dishwasher by 06:00"',
)
def propose_plan(call: Call, needs: NeedOption = None) -> None:
    """Propose the cheapest way to run your devices for the next 24 hours.

    For a car or an appliance that is not smart, see `homewatt when`.
    """
    _show(
        call,
        send_proposal(call, {"needs": [_read_need(text) for text in needs or []]}),
        by_device=True,
    )


@plan.derive(
    "vacation", "control.plans.propose_vacation_plan", "--until --start", "--until 2027-07-14T15:00"
)
def vacation(call: Call) -> None:
    """Propose setting the home back while you are away."""
    _show(call, send_proposal(call))


@plan.derive(
    "event",
    "control.plans.propose_event_plan",
    "--start --hours --offset-c",
    "--start 16:00 --hours 3",
)
def event(call: Call) -> None:
    """Propose drawing less during a demand-response event."""
    _show(call, send_proposal(call))


@plan.derive("withdraw", "control.plans.withdraw_need", "DEVICE", "dishwasher")
def withdraw(call: Call) -> None:
    """Take a device's need out of the running plan. The rest goes on."""
    call.answer()
    terminal.say("Withdrawn. The rest of the plan goes on.")


@plan.derive(
    "settings",
    "control.plan_settings.change_plan_settings",
    "--import-limit=import_limit_kw --export-limit=export_limit_kw --evening=evening_at ...",
    "--import-limit 7 --evening 20:00",
)
def settings(call: Call, needs: NeedOption = None) -> None:
    """Show or change what every plan follows.

    --comfort-band-c is how far from its setpoint a room may go, in °C. --evening HH:MM proposes a
    plan every day at that time. `off` clears a limit, the evening plan or the standing needs.
    """
    change = {name: None if value == "off" else value for name, value in call.given.items()}
    if needs:
        change["needs"] = [_read_need(text) for text in needs if text != "off"]
    path = f"{call.home_path}/plan-settings"
    result = call.api.send("PATCH", path, json=change).json() if change else call.api.get(path)
    if change.get("evening_at") and not call.api.has_server:
        terminal.warn("Evening plans are proposed only while `homewatt serve` is running.")
    for note in call.end_if_json(result).pop("notes", []):
        terminal.warn(note)
    kept = (", ".join(f"{k} {v}" for k, v in n.items() if v is not None) for n in result["needs"])
    terminal.table(["Setting", "Value"], (result | {"needs": "; ".join(kept) or None}).items())


def _read_need(text: str) -> Json:
    found = _NEED.fullmatch(text.strip()[:300])
    if not found:
        raise Invalid('A need names a device. Write it as --need "car 30kWh by 07:00".')
    need = {name: found[name] for name in ("device", "by", "not_before", "max_price")}
    if found["unit"]:
        need[_AMOUNTS[found["unit"][0].lower()]] = float(found["amount"])
    return need


def _show(call: Call, proposal: Json, by_device: bool = False) -> None:
    terminal.say(f"{proposal['label']}: {proposal['title']}\n", "bold")
    timeline, cost = proposal["details"], proposal["cost"]
    if by_device:
        terminal.table(["Device", "Plan"], ([x["name"], x["reason"]] for x in timeline["loads"]))
    else:
        terminal.say("\n".join(f"- {action['text']}" for action in proposal["actions"]) + "\n")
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
    show_how_to_approve(call, proposal)


def _chart(timeline: Json) -> str:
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
