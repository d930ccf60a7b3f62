from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.pages import follow, press, show

pytestmark = pytest.mark.browser


def test_a_solar_home_sees_its_bank_and_true_up_year_by_year(site, visit):
    home = "/v1/homes/solar"
    site.api.put(home, {"timezone": "UTC"})
    hours = (datetime(2024, 5, 1) + timedelta(hours=hour) for hour in range(24 * 92))
    rows = [f"{at:%Y-%m-%d %H:%M},{int(at.hour > 17)},{8 * (at.hour == 12)}" for at in hours]
    meter = "\n".join(["start,import (kWh),export (kWh)", *rows]).encode()
    site.api.upload("POST", f"{home}/readings", {"file": ("meter.csv", meter)})
    tariff = {"energy": 0.5, "metering": "net_value", "true_up_month": 6, "true_up_price": 0.03}
    site.api.put(f"{home}/tariff", {"tariff": tariff})

    page = visit(site, "solar", refusals=[422])
    follow(page, "Bills")
    statement = page.get_by_role("region", name="Solar statement, bill by bill")
    expect(statement.get_by_role("row", name="Jul 31, 2024")).to_contain_text("$31.00")
    page.get_by_label("Statement year").select_option("2024-06-30")
    expect(page.get_by_text("$3.66 paid to you at the true-up on Jun 30, 2024")).to_be_visible()
    expect(statement.get_by_role("row", name="Jun 30, 2024")).to_contain_text("$61.00")


def test_a_home_that_exports_is_asked_how_they_are_paid_and_then_sees_them(site, visit):
    home = "/v1/homes/exporting"
    site.api.put(home, {"timezone": "UTC"})
    # As in a NEM12 file, it starts an hour into one month and ends an hour into the next.
    hours = (datetime(2024, 6, 1, 1) + timedelta(hours=hour) for hour in range(24 * 30))
    rows = [f"{at:%Y-%m-%d %H:%M},{int(at.hour != 12)},{8 * (at.hour == 12)}" for at in hours]
    meter = "\n".join(["start,import (kWh),export (kWh)", *rows]).encode()
    site.api.upload("POST", f"{home}/readings", {"file": ("meter.csv", meter)})

    page = visit(site, "exporting", refusals=[409])
    show(page, "#/exporting/start/tariff")
    solar = page.get_by_label("Solar", exact=True)
    expect(solar).to_be_visible()
    page.get_by_label("Price ($ a kWh)").fill("0.3")
    press(page, "Use this tariff")
    expect(solar).to_be_focused()
    solar.select_option("net_billing")
    page.get_by_label("Exports earn ($ a kWh)").fill("0.05")
    press(page, "Use this tariff")
    follow(page, "Go to the overview")
    expect(page.locator(".hero")).to_contain_text("$194.70")  # 689 kWh bought, 240 sent back
    expect(page.get_by_text("of spare solar")).to_be_visible()
