"""`homewatt tariff find` and `compare`, and what follows from them."""

from typing import Annotated, Any

import typer

from homewatt.app.commands.tariffs import ExportPrice, Metering, TrueUpMonth, tariff_commands
from homewatt.app.home_calls import call
from homewatt.app.options import HomeOption, JsonOption

commands = typer.Typer()  # its commands join those of `tariff`

PlanId = Annotated[str, typer.Argument(metavar="ID", help="From `tariff find` or `compare`.")]


@tariff_commands.command("find", epilog='Example: homewatt tariff find "PG&E"')
def find_tariffs(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="POSTCODE_OR_NAME", show_default=False)
    ] = None,
    utility: Annotated[str | None, typer.Option(metavar="ID", help="One that was listed.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Find your plan in a public catalogue: US, Britain or Australia."""
    from homewatt.app import terminal

    query = {"q": " ".join(words or []), "utility": utility}
    with terminal.working("Asking the catalogue"):
        found = call("analysis", "GET", home, "/tariff/catalogue", query)
    if as_json:
        terminal.print_json(found)
        return
    if found["utility"] or not found["utilities"]:
        terminal.say(found["summary"])
        _show_plans(found)
    else:
        rows = (
            [each["id"], each["name"], each["place"], "" if each["has_plans"] else "No plans"]
            for each in found["utilities"]
        )
        terminal.table(["Id", "Utility", "Place", ""], rows)
        terminal.say("\nList the plans of yours with `homewatt tariff find --utility ID`.")
    terminal.show_notes(found["notes"])


@tariff_commands.command("choose", epilog="Example: homewatt tariff choose us-14328-CA/pge-e-tou-c")
def choose_tariff(
    plan: PlanId,
    effective_from: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Earlier days keep the old tariff.")
    ] = None,
    metering: Metering = None,
    export_price: ExportPrice = None,
    true_up_month: TrueUpMonth = None,
    export_plan: Annotated[
        str | None, typer.Option(metavar="ID", help="Octopus's product for your exports.")
    ] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Make a plan that was found or compared your tariff."""
    from homewatt.app import terminal

    choice = {
        "plan": plan,
        "effective_from": effective_from,
        "metering": metering,
        "export_price": export_price,
        "true_up_month": true_up_month,
        "export_plan": export_plan,
    }
    terminal.show_result(call("analysis", "PUT", home, "/tariff/plan", choice), as_json)


@tariff_commands.command("compare", epilog="Example: homewatt tariff compare --home demo")
def compare_tariffs(
    examples: Annotated[bool | None, typer.Option(help="Include the shipped examples.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Find the cheapest plan that your home can buy, on your own readings."""
    from homewatt.app import terminal
    from homewatt.shared.domain.wording import money

    result = call("analysis", "GET", home, "/tariff/comparison", {"examples": examples})
    if result["alone"] and not as_json:
        result["summary"] += " See `homewatt tariff find` and `homewatt tariff add`."
    if not as_json:
        figures = ("cost", "saving", "cost_if_moved", "saving_if_moved")
        rows = (
            [t["name"], t["id"], *(money(t[figure], result["currency"]) for figure in figures)]
            for t in result["tariffs"]
        )
        terminal.table(["Tariff", "Id", "Cost", "Saving", "Loads moved", "Saving"], rows)
        terminal.say("")
        _show_left_out(result["left_out"])
    terminal.show_result(result, as_json)


@tariff_commands.command("suppliers", epilog="Example: homewatt tariff suppliers --add us-14328-CA")
def change_suppliers(
    add: Annotated[
        str | None, typer.Option(metavar="ID", help="Download or update this utility's plans.")
    ] = None,
    area: Annotated[str | None, typer.Option(help="Yours, where plans differ by area.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="First remove them all.")] = False,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show or change the utilities whose plans yours is compared with."""
    from homewatt.app import terminal

    result = call("analysis", "DELETE" if clear else "GET", home, "/tariff/suppliers")
    if add:
        result = call("analysis", "POST", home, "/tariff/suppliers", {"utility": add})
    if area:
        result = call("analysis", "PATCH", home, "/tariff/suppliers", {"area": area})
    terminal.show_result(result, as_json)


@tariff_commands.command("qualify", epilog="Example: homewatt tariff qualify us-14328-CA/pge-ev2-a")
def set_eligibility(
    plan: PlanId,
    no: Annotated[bool, typer.Option("--no", help="You cannot get it.")] = False,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Say that you can get a plan that the comparison left out."""
    from homewatt.app import terminal

    said = {"plan": plan, "eligible": not no}
    terminal.show_result(call("analysis", "PUT", home, "/tariff/eligibility", said), as_json)


def _show_left_out(plans: list[dict[str, Any]]) -> None:
    from homewatt.app import terminal

    for plan in plans:
        terminal.say(f"Left out: {plan['name']} ({plan['id']}). {plan['reason']}", "dim")
    if any(plan["remedy"] == "include" for plan in plans):
        terminal.say("If you can get one, say so with `homewatt tariff qualify ID`.\n", "dim")


def _show_plans(found: dict[str, Any]) -> None:
    """Not as a table, which would fold the ids that are to be copied."""
    from homewatt.app import terminal

    for plan in found["plans"] + found["export_plans"]:
        kind = " (for exports)" if plan in found["export_plans"] else ""
        terminal.say(f"\n{plan['name']}{kind}", "bold")
        terminal.say(f"  {plan['id']}")
        if not plan["refusal"]:
            origin = ", ".join(filter(None, (plan["catalogue"], plan["as_of"], plan["area"])))
            terminal.say(f"  {plan['prices']} ({origin})")
        for warning in filter(None, (plan["refusal"], *plan["warnings"], *plan["conditions"])):
            terminal.say(f"  {warning}", "yellow")
    if found["plans"]:
        terminal.say(
            "\nUse one with `homewatt tariff choose ID`, or compare your tariff with them all with "
            f"`homewatt tariff suppliers --add {found['utility']['id']}`."
        )
