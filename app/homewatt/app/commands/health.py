"""`homewatt health ...`, `budget ...`, `end-uses` and `equipment`"""

from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call

commands = Commands("Understand")
health, budget = commands.group("health"), commands.group("budget")


@health.derive("", "analysis.health.check_health", "--circuit=circuits", "--circuit solar")
def check_health(call: Call) -> None:
    """Look for what is broken: a circuit stuck on, solar down, load that grew."""
    result = call.answer()
    terminal.show_result(result)
    rows = [[each["id"], each["title"], ""] for each in result["findings"]]
    rows += [[each["id"], each["title"], "dismissed"] for each in result["dismissed"]]
    terminal.table(["Id", "Finding", ""], rows, "\nFor `homewatt health dismiss ID`")


@health.derive("dismiss", "analysis.health.dismiss_finding", "ID=finding_id")
def dismiss(
    call: Call, undo: Annotated[bool, typer.Option("--undo", help="Show it again.")] = False
) -> None:
    """Put a finding aside for as long as it lasts."""
    call.show({"dismissed": not undo})


@budget.derive("", "analysis.health.get_budget")
def show_budget(call: Call) -> None:
    """Show or set the most that one bill should come to."""
    result = call.answer()
    terminal.show_result(result)
    if result["amount"] is None:
        terminal.hint("budget set AMOUNT")


budget.plain("set", "Set the budget.", "analysis.health.set_budget", "AMOUNT", "150")
budget.plain("remove", "Remove the budget.", "analysis.health.remove_budget")

commands.plain(
    "end-uses",
    "Split your use into heating, cooling, a car and more. `homewatt equipment` corrects it.",
    "analysis.end_uses.split_end_uses",
    "...",
    "--period last-month",
)


@commands.derive("equipment", "analysis.end_uses.set_equipment", "...", "--ev --no-heating")
def equipment(call: Call) -> None:
    """Show or say what your home has and lacks, so that estimates keep to it."""
    if call.given:
        call.show()
    else:
        call.show(instead="analysis.end_uses.get_equipment")
        terminal.hint("equipment --help")
