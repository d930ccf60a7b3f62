"""`homewatt bill`"""

from typing import Annotated, Any

import typer

from homewatt.app.home_calls import call
from homewatt.app.options import FromOption, HomeOption, JsonOption, ToOption

commands = typer.Typer()
bill_commands = typer.Typer()
commands.add_typer(bill_commands, name="bill", rich_help_panel="Understand")

PeriodOption = Annotated[str | None, typer.Option(help="Such as last-month, 2026-07 or 2026.")]


@bill_commands.callback(
    invoke_without_command=True, epilog="Example: homewatt bill --period last-month"
)
def show_bills(
    invocation: typer.Context,
    first: FromOption = None,
    last: ToOption = None,
    period: PeriodOption = None,
    itemise: Annotated[bool, typer.Option("--lines", help="Itemise every bill.")] = False,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show your bills, itemised; project, split or check one."""
    from homewatt.app import terminal
    from homewatt.shared.domain import wording
    from homewatt.shared.errors import Invalid

    if invocation.invoked_subcommand:
        if first or last or period or itemise or as_json or home != "default":
            raise Invalid(f"Put the options after `{invocation.invoked_subcommand}`.")
        return
    result = call("analysis", "GET", home, "/bills", {"from": first, "to": last, "period": period})
    if as_json:
        terminal.print_json(result)
        return
    bills, currency = result["bills"], result["currency"]
    if len(bills) > 1:
        flows = {"import_kwh": "kWh"}
        if any(b["export_kwh"] for b in bills):
            flows = {"import_kwh": "kWh bought", "export_kwh": "kWh sold"}
        terminal.table(
            ["From", "To", *flows.values(), "Total", ""],
            (
                [
                    b["from"],
                    b["to"],
                    *(f"{b[flow]:,.1f}" for flow in flows),
                    wording.money(b["total"], currency),
                    "partial" * b["partial"],
                ]
                for b in bills
            ),
        )
    for bill in bills if itemise else bills[-1:]:
        _show_lines(bill, currency)
    terminal.say(f"\n{result['summary']}".removeprefix("\n" * (not bills)))
    terminal.show_notes(result["notes"])


@bill_commands.command("project", epilog="Example: homewatt bill project --home demo")
def project_bill(home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """Estimate this cycle's bill."""
    from homewatt.app import terminal

    terminal.show_result(call("analysis", "GET", home, "/bills/projection"), as_json)


@bill_commands.command("solar", epilog="Example: homewatt bill solar --on 2026-03-01")
def show_solar_statement(
    on: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="A day of an earlier true-up year.")
    ] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show imports, exports, the bank and the running true-up."""
    from homewatt.app import terminal
    from homewatt.shared.domain.wording import money

    result = call("analysis", "GET", home, "/bills/solar-statement", {"on": on})
    if as_json:
        terminal.print_json(result)
        return
    columns = {"import_kwh": "kWh in", "export_kwh": "kWh out", "energy_charges": "Energy"}
    columns |= {
        "net_metering": {"banked_kwh": "kWh banked"},
        "net_value": {"banked_value": "Bank"},
    }.get(result["metering"], {})
    columns |= {"true_up_so_far": "True-up"} if result["true_up_on"] else {"total": "Bill"}

    def cells(row: dict[str, Any]) -> list[str]:
        figures = (
            f"{row[key]:,.0f}" if key.endswith("_kwh") else money(row[key], result["currency"])
            for key in columns
        )
        return [row["to"], *figures, "estimate" if row["estimated"] else "partial" * row["partial"]]

    terminal.table(["Bill to", *columns.values(), ""], map(cells, result["rows"]))
    terminal.say(f"\n{result['summary']}")
    terminal.show_notes(result["notes"])


@bill_commands.command("split", epilog="Example: homewatt bill split --period 2026-07")
def split_bill(
    circuits: Annotated[list[str] | None, typer.Argument(help="Just these appliances.")] = None,
    first: FromOption = None,
    last: ToOption = None,
    period: PeriodOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show the cost of any days, by appliance."""
    from homewatt.app import terminal

    query = {"from": first, "to": last, "period": period, "circuits": circuits}
    terminal.show_result(call("analysis", "GET", home, "/costs", query), as_json)


@bill_commands.command(
    "check",
    epilog="Example: homewatt bill check --from 2026-06-14 --to 2026-07-13 --total 98.40 --kwh 712",
)
def check_bill(
    first: Annotated[str, typer.Option("--from", metavar="YYYY-MM-DD", help="Its first day.")],
    last: Annotated[str, typer.Option("--to", metavar="YYYY-MM-DD", help="Its last day.")],
    total: Annotated[float, typer.Option(help="Its charges, without any past balance.")],
    kwh: Annotated[float | None, typer.Option(help="The energy that it bills.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Compare a paper bill with ours, and find the likely reason for a difference."""
    from homewatt.app import terminal

    paper = {"from": first, "to": last, "total": total, "kwh": kwh}
    result = call("analysis", "GET", home, "/bills/check", paper)
    if not as_json:
        _show_lines(result["bill"], result["facts"][0]["unit"])
        terminal.say("")
    terminal.show_result(result, as_json)


def _show_lines(bill: dict[str, Any], currency: str) -> None:
    from homewatt.app import terminal
    from homewatt.shared.domain.wording import money

    rows = []
    for line in bill["lines"]:
        digits = 5 if line["unit"] in ("kWh", "day", "kW-day") else None
        quantity, price = f"{line['quantity']:,.2f}", money(line["price"], currency, digits)
        unit = "" if line["unit"] == "subtotal" else line["unit"]
        if not unit:
            quantity, price = money(line["quantity"], currency), f"{100 * line['price']:g}%"
        rows.append([line["name"], quantity, unit, price, money(line["amount"], currency)])
    rows.append(["Total", "", "", "", money(bill["total"], currency)])
    title = f"\n{bill['from']} to {bill['to']}{' (partial)' * bill['partial']}"
    terminal.table(["Charge", "Quantity", "", "Price", "Amount"], rows, title)
