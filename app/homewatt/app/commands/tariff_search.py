"""`homewatt tariff find` and `compare`, and what follows from them."""

from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.commands.tariffs import tariff
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.domain.wording import money

commands = Commands()  # its commands join those of `tariff`


@tariff.derive("find", "analysis.tariff_search.find_tariffs", "--utility", '"PG&E"')
def find_tariffs(
    call: Call,
    words: Annotated[list[str] | None, typer.Argument(metavar="POSTCODE_OR_NAME")] = None,
) -> None:
    """Find your plan in a public catalogue: US, Britain or Australia."""
    with terminal.working("Asking the catalogue"):
        found = call.send({"q": " ".join(words or [])})
    call.end_if_json(found)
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


tariff.plain(
    "choose",
    "Make a plan that was found or compared your tariff.",
    "analysis.tariff_search.choose_tariff",
    "ID=plan --effective-from --metering --export-price --true-up-month --export-plan",
    "us-14328-CA/pge-e-tou-c",
)


@tariff.derive("compare", "analysis.tariff_choice.compare_tariffs", "--examples")
def compare_tariffs(call: Call) -> None:
    """Find the cheapest plan that your home can buy, on your own readings."""
    result = call.answer()
    if result["alone"]:
        result["summary"] += " See `homewatt tariff find` and `homewatt tariff add`."
    figures = ("cost", "saving", "cost_if_moved", "saving_if_moved")
    rows = (
        [t["name"], t["id"], *(money(t[figure], result["currency"]) for figure in figures)]
        for t in result["tariffs"]
    )
    terminal.table(["Tariff", "Id", "Cost", "Saving", "Loads moved", "Saving"], rows)
    terminal.say("")
    _show_left_out(result["left_out"])
    terminal.show_result(result)


@tariff.derive(
    "suppliers", "analysis.tariff_search.list_tariff_suppliers", example="--add us-14328-CA"
)
def change_suppliers(
    call: Call,
    add: Annotated[
        str | None, typer.Option(metavar="ID", help="Download or update this utility's plans.")
    ] = None,
    area: Annotated[str | None, typer.Option(help="Yours, where plans differ by area.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="First remove them all.")] = False,
) -> None:
    """Show or change the utilities whose plans yours is compared with."""
    path = f"{call.home_path}/tariff/suppliers"
    result = call.api.delete(path) if clear else call.send()
    if add:
        result = call.api.post(path, {"utility": add})
    if area:
        result = call.api.patch(path, {"area": area})
    terminal.show_result(call.end_if_json(result))


@tariff.derive(
    "qualify", "analysis.tariff_search.set_plan_eligibility", "ID=plan", "us-14328-CA/pge-ev2-a"
)
def set_eligibility(
    call: Call, no: Annotated[bool, typer.Option("--no", help="You cannot get it.")] = False
) -> None:
    """Say that you can get a plan that the comparison left out."""
    call.show({"eligible": not no})


def _show_left_out(plans: list[Json]) -> None:

    for plan in plans:
        terminal.say(f"Left out: {plan['name']} ({plan['id']}). {plan['reason']}", "dim")
    if any(plan["remedy"] == "include" for plan in plans):
        terminal.say("If you can get one, say so with `homewatt tariff qualify ID`.\n", "dim")


def _show_plans(found: Json) -> None:
    """Not as a table, which would fold the ids that are to be copied."""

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
