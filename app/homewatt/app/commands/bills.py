"""`homewatt bill ...`"""

from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.domain.wording import money

commands = Commands("Understand")
bill = commands.group("bill")


@bill.derive("", "analysis.bills.get_bills", "--from --to --period", "--period last-month")
def show_bills(
    call: Call,
    itemise: Annotated[bool, typer.Option("--lines", help="Itemise every bill.")] = False,
) -> None:
    """Show your bills, itemised; project, split or check one."""
    result = call.answer()
    bills, currency = result["bills"], result["currency"]
    flows = {"import_kwh": "kWh"}
    if any(each["export_kwh"] for each in bills):
        flows = {"import_kwh": "kWh bought", "export_kwh": "kWh sold"}

    def cells(row: Json) -> list[str]:
        figures = *(f"{row[flow]:,.1f}" for flow in flows), money(row["total"], currency)
        return [row["from"], row["to"], *figures, "partial" * row["partial"]]

    if len(bills) > 1:
        terminal.table(["From", "To", *flows.values(), "Total", ""], map(cells, bills))
    for each in bills if itemise else bills[-1:]:
        _show_lines(each, currency)
    terminal.say(f"\n{result['summary']}" if bills else result["summary"])
    terminal.show_notes(result["notes"])


bill.plain("project", "Estimate this cycle's bill.", "analysis.bills.project_bill")


@bill.derive("solar", "analysis.bills.get_solar_statement", "--on", "--on 2026-03-01")
def show_solar_statement(call: Call) -> None:
    """Show imports, exports, the bank and the running true-up."""
    result = call.answer()
    columns = {"import_kwh": "kWh in", "export_kwh": "kWh out", "energy_charges": "Energy"}
    columns |= {
        "net_metering": {"banked_kwh": "kWh banked"},
        "net_value": {"banked_value": "Bank"},
    }.get(result["metering"], {})
    columns |= {"true_up_so_far": "True-up"} if result["true_up_on"] else {"total": "Bill"}

    def cells(row: Json) -> list[str]:
        figures = (
            f"{row[key]:,.0f}" if key.endswith("_kwh") else money(row[key], result["currency"])
            for key in columns
        )
        return [row["to"], *figures, "estimate" if row["estimated"] else "partial" * row["partial"]]

    terminal.table(["Bill to", *columns.values(), ""], map(cells, result["rows"]))
    terminal.say(f"\n{result['summary']}")
    terminal.show_notes(result["notes"])


bill.plain(
    "split",
    "Show the cost of any days, by appliance.",
    "analysis.bills.cost_by_appliance",
    "CIRCUITS ...",
    "--period 2026-07",
)


@bill.derive(
    "check",
    "analysis.bills.check_paper_bill",
    "...",
    "--from 2026-06-14 --to 2026-07-13 --total 98.40 --kwh 712",
)
def check_bill(call: Call) -> None:
    """Compare a paper bill with ours, and find the likely reason for a difference."""
    result = call.answer()
    _show_lines(result["bill"], result["facts"][0]["unit"])
    terminal.say("")
    terminal.show_result(result)


def _show_lines(bill: Json, currency: str) -> None:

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
