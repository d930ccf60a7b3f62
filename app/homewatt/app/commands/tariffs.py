"""`homewatt tariff ...`"""

from pathlib import Path
from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json

commands = Commands("Set up")
tariff = commands.group("tariff", "Set, explain and compare tariffs.")

Source = Annotated[str, typer.Argument(metavar="FILE", help="Or the name of an example.")]

_OF_A_TABLE = "--price-unit --date-order --decimal"

TEMPLATE = """\
# Copy the figures from your bill, delete what it lacks, then: homewatt tariff set FILE
name: My tariff
fixed:
  - {name: Customer charge, amount: 12.00, per: month}  # or per: day
energy:  # for one price at all times, write just `energy: 14.5c`
  - {name: Peak, season: Jun-Sep, days: weekdays, hours: 14:00-20:00, price: 28c}
  - name: Off-peak  # with no season, days or hours, it covers all other times
    tiers:
      - {up_to: 500, price: 11c}
      - {price: 13c}
holidays: [Jan 1, Jul 4, fourth Thursday of November, Dec 25]
riders:  # added to every kWh
  - {name: Delivery, price: 4.2c}
taxes:
  - {name: Sales tax, percent: 6.25}
# With solar panels: net_metering, net_value (California), net_billing or buy_all_sell_all.
# metering: net_billing
# export_price: 5c
"""


@tariff.derive(
    "set",
    "analysis.tariffs.set_tariff",
    "--effective-from --metering --export-price --true-up-price --true-up-month --name --label "
    + _OF_A_TABLE,
    "my-tariff.yaml",
)
def set_tariff(call: Call, source: Source) -> None:
    """Set your tariff from URDB JSON, Homewatt's YAML, a rate table or a price series.

    --true-up-price is paid for banked kWh. --price-unit, --date-order and --decimal say how a
    table is written.
    """
    call.show(_file_or_example(source))


@tariff.derive("quick", "analysis.tariff_drafts.draft_tariff", "...", "--price 12.9c")
def quick_tariff(
    call: Call,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show it; store nothing.")] = False,
) -> None:
    """Set your tariff from your meter file's costs, one paper bill, or a price such as 12.9c."""
    if dry_run:
        call.show()
    else:
        call.show(instead="analysis.tariff_drafts.keep_drafted_tariff")
        terminal.say("`homewatt tariff undo` takes this back.", "dim")


@tariff.derive("history", "analysis.tariffs.list_tariff_changes")
def list_changes(call: Call) -> None:
    """List the changes to your tariff that can be undone."""
    rows = ([each["id"], each["at"][:10], each["what"]] for each in call.answer()["changes"])
    terminal.table(["Id", "Made on", "Change"], rows, empty="There is no change to undo.")


@tariff.derive("undo", "analysis.tariffs.undo_tariff_change", "ID=change")
def undo_change(call: Call) -> None:
    """Undo a change to your tariff, and any made after it."""
    result = call.send()
    if day := result["billing_day"]:
        call.api.put(call.home_path, {"billing_day": day})
        result["summary"] += f" Bills start on day {day} again."
    terminal.show_result(call.end_if_json(result))


@tariff.derive("show", "analysis.tariffs.get_tariff", "--on", "--yaml > mine.yaml")
def show_tariff(
    call: Call,
    as_yaml: Annotated[bool, typer.Option("--yaml", help="As a file that you can edit.")] = False,
) -> None:
    """Explain your tariff."""
    import yaml

    if as_yaml:
        typer.echo(yaml.safe_dump(call.send()["tariff"], sort_keys=False), nl=False)
    else:
        call.show()


@tariff.command("template", epilog="Example: homewatt tariff template > mine.yaml")
def print_template() -> None:
    """Print a tariff file to fill in from a paper bill."""
    typer.echo(TEMPLATE, nl=False)


@tariff.derive("examples", "analysis.tariffs.list_tariff_examples")
def list_examples(call: Call) -> None:
    """List the tariffs that ship with Homewatt. `homewatt tariff set EXAMPLE` uses one."""
    rows = ([each["example"], each["name"], each["as_of"]] for each in call.answer()["examples"])
    terminal.table(["Example", "Name", "As of"], rows)


tariff.plain(
    "prices",
    "Add dated prices to your tariff, on top of its other charges.",
    "analysis.tariffs.add_prices",
    "FILE ...",
    "day-ahead.csv",
)


@tariff.derive(
    "add",
    "analysis.tariff_choice.add_tariff_candidates",
    f"--metering --export-price --name {_OF_A_TABLE}",
    "offer.yaml",
)
def add_candidate(call: Call, source: Source) -> None:
    """Add a tariff to compare yours with."""
    _show_candidates(call.answer(_file_or_example(source)))


@tariff.derive("candidates", "analysis.tariff_choice.list_tariff_candidates")
def list_candidates(call: Call) -> None:
    """List the tariffs added for comparison."""
    _show_candidates(call.answer())


@tariff.derive("remove", "analysis.tariff_choice.remove_tariff_candidate", "ID")
def remove_candidate(call: Call) -> None:
    """Remove a tariff that was added for comparison."""
    _show_candidates(call.answer())


def _file_or_example(source: str) -> Json:
    """A bare word that names no file is taken for an example."""
    file = Path(source)
    return {"example": source} if file.stem == source and not file.exists() else {"file": file}


def _show_candidates(result: Json) -> None:
    rows = ([each["id"], each["name"], each["utility"]] for each in result["candidates"])
    none = "There are none. Add one with `homewatt tariff add FILE`."
    terminal.table(["Id", "Name", "Utility"], rows, empty=none)
