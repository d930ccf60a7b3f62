from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.pages import follow, june_by_the_hour, press, show

pytestmark = pytest.mark.browser

INTRICATE = {
    "name": "Intricate",
    "energy": [
        {
            "name": "Base",
            "tiers_per": "day",
            "tiers": [{"up_to": 10, "price": 0.1}, {"price": 0.2}],
        },
        {
            "name": "Peak",
            "price": 0.5,
            "export_price": 0.1,
            "when": [{"days": "Mon-Sat", "hours": "7-9, 17-20"}, {"days": "Sun", "hours": "17-19"}],
        },
    ],
    "riders": [{"name": "Baseline", "tiers": [{"up_to": 100, "price": -0.05}, {"price": 0}]}],
    "fixed": [{"name": "Meter", "amount": 0.5, "per": "day"}, {"name": "Fund", "amount": 2}],
    "minimum": 5,
    "demand": 3,
    "holidays": ["Jul 4"],
    "metering": "net_value",
    "true_up_month": None,
}


def home_with(site, name, readings=None, tariff=None):
    home = f"/v1/homes/{name}"
    site.api.put(home, {"timezone": "UTC"})
    readings = readings or june_by_the_hour("time,import (kWh)", 1)
    site.api.upload("POST", f"{home}/readings", {"file": ("june.csv", readings.encode())})
    if tariff:
        site.api.put(f"{home}/tariff", {"tariff": tariff})
    return home


def test_a_meter_files_costs_become_the_tariff_in_one_press(site, visit):
    hours = (datetime(2024, 6, 1) + timedelta(hours=n) for n in range(720))
    rows = (f"{at:%Y-%m-%d %H:%M},1.01,${0.51 if 16 <= at.hour < 21 else 0.2}" for at in hours)
    home_with(site, "costed", "\n".join(["time,import (kWh),cost", *rows]))
    page = visit(site, "costed")
    show(page, "#/costed/start/tariff")
    expect(page.locator(".question")).to_contain_text("Close fit")
    press(page, "Keep these prices")
    expect(page.locator(".figure")).to_contain_text("$190.")  # 30 x (5 x 0.51 + 19 x 0.20)


def test_advice_is_in_kwh_until_one_bill_gives_a_rough_tariff(site, visit):
    home_with(site, "billed")
    page = visit(site, "billed")
    show(page, "#/billed/bills/savings")
    expect(page.locator(".savings")).to_contain_text("1,927 kWh")
    follow(page, "Add a tariff")
    page.get_by_text("One bill's total").click()
    page.get_by_label("The bill's total").fill("144")
    page.get_by_label("First day").fill("2024-06-01")
    page.get_by_label("Last day").fill("2024-06-30")
    page.set_viewport_size({"width": 390, "height": 600})
    page.get_by_role("button", name="Work out my prices").evaluate("b => b.scrollIntoView(false)")
    press(page, "Work out my prices")
    expect(page.get_by_role("button", name="Keep these prices")).to_be_in_viewport()
    expect(page.locator(".outcome .prose")).to_contain_text("Rough The tariff would be $0.20 a kWh")
    press(page, "Keep these prices")
    expect(page.locator(".figure")).to_contain_text("$144.00")


def test_an_edit_opens_filled_in_changes_only_what_was_typed_and_is_undone(site, visit):
    home = home_with(site, "edited", tariff=INTRICATE)
    before = site.api.get(f"{home}/tariff")["tariff"]
    page = visit(site, "edited", refusals=[409])
    show(page, "#/edited/bills/tariff")
    press(page, "Change tariff")
    expect(page.get_by_label("Its price")).to_have_value("0.5")
    page.get_by_label("Meter ($)").fill("0.6")
    page.get_by_label("A correction").check()
    press(page, "Use this tariff")
    expect(page.locator("dialog")).to_have_count(0)
    dearer = [{**before["fixed"][0], "amount": 0.6}, before["fixed"][1]]
    assert site.api.get(f"{home}/tariff")["tariff"] == {**before, "fixed": dearer}

    page.get_by_text("History").click()
    press(page, "Undo: Corrected Intricate")
    press(page, "Undo it")
    expect(page.locator(".toast")).to_contain_text("Undone")
    assert site.api.get(f"{home}/tariff")["tariff"] == before


def test_a_switch_next_year_is_announced_as_that_and_leaves_past_bills(site, visit):
    home = home_with(site, "switched", tariff={"energy": 0.1})
    page = visit(site, "switched", refusals=[409])
    show(page, "#/switched/bills/tariff")
    press(page, "Change tariff")
    page.get_by_label("Starts on").fill("2150-01-01")
    for price, hours, months in (
        ("0.2", "All day", "Jun-Sep"),
        ("0.4", "4pm-9pm", "Jun-Sep"),
        ("0.05", "1am-5am", "All year"),
    ):
        press(page, "A price for certain hours")
        for label, text in (("Its price", price), ("Hours", hours), ("Months", months)):
            page.get_by_label(label).last.fill(text)

    section, delivery = page.get_by_text("Delivery, tax and solar"), page.get_by_label("Delivery")
    section.click()
    delivery.fill("8")
    section.click()
    press(page, "Use this tariff")
    expect(delivery).to_be_focused()
    delivery.fill("0.08")
    press(page, "Use this tariff")
    expect(page.locator(".toast")).to_contain_text("will be My tariff from Jan 1, 2150")
    expect(page.locator("main")).to_contain_text("From Jan 1, 2150: new prices")
    assert site.api.get(f"{home}/bills")["total"] == 72


def test_undoing_prices_from_costs_puts_the_billing_day_back(site, visit):
    rows, used = [], 0
    for at in (datetime(2024, 3, 12) + timedelta(hours=n) for n in range(24 * 122)):
        kwh = 0.6 + at.hour % 5 / 5
        used = kwh + used * ((at.day, at.hour) != (12, 0))
        rows.append(f"{at:%Y-%m-%d %H:%M},{kwh:.1f},${kwh * (0.4 if used > 400 else 0.3):.2f}")
    home = home_with(site, "tiered", "\n".join(["time,import (kWh),cost", *rows]))
    page = visit(site, "tiered", refusals=[409])
    show(page, "#/tiered/start/tariff")
    press(page, "Keep these prices")
    page.locator(".figure").wait_for()
    assert site.api.get(home)["billing_day"] == 12
    show(page, "#/tiered/bills/tariff")
    page.get_by_text("History").click()
    page.get_by_role("button", name="Undo: Set").click()
    press(page, "Undo it")
    expect(page.locator(".toast")).to_contain_text("Bills start on day 1 again")
    assert site.api.get(home)["billing_day"] == 1


def test_net_metering_in_money_is_chosen_in_the_form(site, visit):
    readings = june_by_the_hour("time,import (kWh),export (kWh)", "1,0.25")
    home = home_with(site, "netted", readings, {"energy": 0.4, "export_price": 0.1})
    page = visit(site, "netted", refusals=[409])
    show(page, "#/netted/bills/tariff")
    press(page, "Change tariff")
    page.get_by_label("A correction").check()
    page.get_by_text("Delivery, tax and solar").click()
    page.get_by_label("Solar", exact=True).select_option("net_value")
    page.get_by_label("Settled each year in").select_option("March")
    press(page, "Use this tariff")
    page.locator(".toast").wait_for()
    statement = site.api.get(f"{home}/bills/solar-statement")
    assert (statement["true_up_on"], statement["rows"][0]["total"]) == ("2025-03-31", 216)
