"""`homewatt autopilot ...` and `homewatt backtest`"""

import re
from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.errors import Invalid

_NEED = re.compile(
    r"(?P<device>.*?\S)(?:\s+(?P<amount>\d+(?:\.\d+)?)\s*(?P<unit>kwh|h|hours?|%))?"
    r"\s+by\s+(?P<by>\d\d?:\d\d)(?:\s+(?:on\s+|at\s+)?(?P<days>[a-z,]+))?",
    re.IGNORECASE,
)
_AMOUNTS = {"k": "energy_kwh", "h": "hours", "%": "target_percent"}

commands = Commands("Understand")
autopilot = commands.group("autopilot", panel="Act")


@autopilot.derive("", "control.autopilot.get_autopilot")
def show_autopilot(call: Call) -> None:
    """Run your devices at least cost, within bounds that you approve once."""
    view = _show(call)
    if view["status"] == "off" and not view["proposed"]:
        terminal.hint("autopilot propose --help")


@autopilot.derive(
    "propose",
    "control.autopilot.propose_mandate",
    "DEVICES --until --limit=import_limit_kw --reserve=reserve_percent --wear=wear_per_kwh "
    "--sell=battery_may_export ...",
    'battery --need "car 80% by 06:30 weekdays" --until 2027-06-30',
)
def propose(
    call: Call,
    needs: Annotated[
        list[str] | None,
        typer.Option(
            "--need", metavar="TEXT", help="DEVICE [80%|20kWh|4h] by TIME [weekdays|sat,sun]."
        ),
    ] = None,
) -> None:
    """Propose a mandate. Nothing moves until it is approved."""
    _show(call, {"needs": [_read_need(text) for text in needs or []]})


@autopilot.derive(
    "approve", "control.autopilot.approve_mandate", "ID --watch-only", "ID --watch-only"
)
def approve(call: Call) -> None:
    """Approve the proposed mandate, and start."""
    _start(call)


@autopilot.derive("reject", "control.autopilot.reject_mandate")
def reject(call: Call) -> None:
    """Drop the proposed mandate. One that is in force goes on."""
    _show(call)


@autopilot.derive("pause", "control.autopilot.pause_autopilot")
def pause(call: Call) -> None:
    """Put every device back to normal, until you resume."""
    _show(call)


@autopilot.derive("resume", "control.autopilot.resume_autopilot")
def resume(call: Call) -> None:
    """Run the devices, after a pause or after only watching."""
    _start(call)


@autopilot.derive("watch", "control.autopilot.watch_autopilot")
def watch(call: Call) -> None:
    """Put every device back to normal, and only show what autopilot would do."""
    _start(call)


@autopilot.derive("end", "control.autopilot.end_mandate")
def end(call: Call) -> None:
    """Put every device back to normal, and withdraw the mandate."""
    _show(call)


autopilot.plain(
    "why",
    "Say why a device is doing what it is doing.",
    "control.autopilot.explain_autopilot",
    "DEVICE",
    "battery",
)


@autopilot.derive(
    "savings", "control.autopilot.autopilot_savings", "--from --to", "--from 2027-01-01"
)
def savings(call: Call) -> None:
    """Show the ledger: each day's planned, actual and baseline cost."""
    ledger = call.answer()
    terminal.show_result(ledger | {"chart": None})
    costs = "planned", "actual", "baseline", "saving"
    rows = ([day["day"], *(f"{day[name]:.2f}" for name in costs)] for day in ledger["days"])
    terminal.table(["Day", *map(str.title, costs)], rows)


commands.plain(
    "backtest",
    "Replay your past readings to see what a battery on autopilot would have saved.",
    "analysis.backtests.backtest_battery",
    "--kwh=battery.capacity_kwh --kw=battery.power_kw --efficiency=battery.efficiency "
    "--reserve=battery.reserve_percent --wear=battery.wear_per_kwh --sell=battery.may_export "
    "--from --to",
    "--kwh 10 --kw 5",
)


def _read_need(text: str) -> Json:
    if not (found := _NEED.fullmatch(text.strip())):
        raise Invalid(f'{text!r} is not a need. Write it as "car 80% by 06:30 weekdays".')
    days = (found["days"] or "daily").lower()
    named = days if days in ("daily", "weekdays", "weekends") else [d[:3] for d in days.split(",")]
    amount = {_AMOUNTS[found["unit"][0].lower()]: float(found["amount"])} if found["unit"] else {}
    return {"device": found["device"], "by": found["by"], "days": named} | amount


def _show(call: Call, more: Json | None = None) -> Json:
    view = call.answer(more)
    terminal.show_result(view | {"chart": None})
    if proposed := view["proposed"]:
        terminal.show_notes(proposed["notes"])
        terminal.say(f"To start: {call.command_line('autopilot approve', proposed['id'])}")
    return view


def _start(call: Call) -> None:
    if _show(call)["status"] in ("on", "watching"):
        terminal.say("It goes on only while `homewatt serve` is running.")
