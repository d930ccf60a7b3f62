from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import offline_server
from tests.browser.pages import choose_file, follow, press, show
from tests.made_up_plans import made_up_catalogues

pytestmark = pytest.mark.browser


@pytest.fixture
def site_with_catalogues(tmp_path):
    with (
        made_up_catalogues() as publishers,
        offline_server(tmp_path / "data", publishers.settings) as running,
    ):
        yield running


def june_as_pge_gives_it():
    title = (
        'Name,A Customer\nAddress,"1 Some St, Fogbank CA 94000"\nAccount Number,1\nService,1\n\n'
    )
    hours = (datetime(2024, 6, 1) + timedelta(hours=n) for n in range(720))
    rows = (f"Electric usage,{at:%Y-%m-%d,%H:00,%H:59},1.00,$0.36," for at in hours)
    return title + "TYPE,DATE,START TIME,END TIME,USAGE (kWh),COST,NOTES\n" + "\n".join(rows)


def test_a_new_user_gets_bills_and_a_ranking_without_typing_a_price(site_with_catalogues, visit):
    page = visit(site_with_catalogues)
    press(page, "Set up my home")
    choose_file(page, "pge_electric_usage.csv", june_as_pge_gives_it())
    press(page, "Keep these readings")

    page.get_by_label("ZIP code or utility").fill("94000")
    press(page, "Find plans")
    press(page, "Show plans of Bayside Gas & Electric, CA")
    expect(page.locator("label", has_text="B-D")).to_contain_text("covers delivery only")
    expect(page.locator("label", has_text="B-1 Tiered")).to_contain_text("Ratebook, Jun 1, 2024")
    page.get_by_label("B-1 Tiered").check()
    press(page, "Use this plan")
    expect(page.locator(".figure")).to_contain_text("$273.00")  # 300 x 0.30 + 420 x 0.40 + 15
    expect(page.get_by_role("link", name="check one against a paper bill")).to_be_visible()
    follow(page, "Go to the overview")
    expect(page.locator("main")).to_contain_text("$273")

    show(page, "#/default/bills/tariff")
    rows = page.get_by_role("region", name="Tariffs compared").locator("tbody tr")
    expect(rows).to_contain_text(["B-TOU Evenings", "B-1 Tiered"])
    expect(rows.first).to_contain_text("$40.50 less")
    expect(rows).to_have_count(2)
    page.get_by_text("3 plans left out").click()
    press(page, "I can get this: Home Charging EV2")
    expect(rows.first).to_contain_text("$82.50 less")

    press(page, "Switch to this: Home Charging EV2")
    press(page, "Switch")
    expect(page.get_by_role("heading", name="Home Charging EV2")).to_be_visible()
    expect(rows.first).to_contain_text("Yours")
    assert site_with_catalogues.api.get("/v1/homes/default/bills")["total"] == 273


def test_a_typed_tariff_is_offered_the_search_and_every_retailer(site_with_catalogues, visit):
    api, home = site_with_catalogues.api, "/v1/homes/sydney"
    api.put(home, {"timezone": "Australia/Sydney"})
    api.upload("POST", f"{home}/readings", {"file": ("june.csv", june_as_pge_gives_it().encode())})
    api.put(f"{home}/tariff", {"tariff": {"energy": 0.5}})
    page = visit(site_with_catalogues, "sydney", refusals=[409])
    show(page, "#/sydney/bills/tariff")
    expect(page.get_by_text("No other plan that this home can buy is known yet")).to_be_visible()
    page.get_by_label("Postcode and retailer").fill("2000")
    press(page, "Find plans")
    press(page, "Compare all 3 retailers")
    page.get_by_label("Your area or network").select_option("Citygrid")
    press(page, "Compare its plans")
    rows = page.get_by_role("region", name="Tariffs compared").locator("tbody tr")
    expect(rows).to_contain_text(["Welcome", "Spot", "Hello", "Basic", "My tariff"])
    expect(rows.nth(1)).to_contain_text("Estimated prices")
