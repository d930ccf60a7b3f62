import pytest
from playwright.sync_api import expect

from tests.browser.pages import press, settle, show
from tests.browser.test_plans_page import own_home
from tests.meter_year import steady_csv

pytestmark = pytest.mark.browser


def test_a_mandate_is_set_up_watched_run_accounted_for_and_paused(site, visit):
    home = own_home(site, "piloted", "ev_charger", "battery", "hvac")
    site.api.upload(
        "POST", f"{home}/readings", {"file": ("m.csv", steady_csv("2025-06-20", days=20))}
    )
    page = visit(site, "piloted", refusals=[404, 409])
    main = page.locator("main")
    show(page, "#/piloted/plans/autopilot")
    press(page, "Set up autopilot")
    page.get_by_label("Weekdays: by").fill("06:30")
    page.get_by_label("Thermostat").check()
    page.get_by_label("Warmest setting").fill("78")
    press(page, "Review it")
    expect(main).to_contain_text("80% by 06:30 on weekdays")
    expect(main).to_contain_text("between 73 and 78 °F")
    press(page, "Watch only")
    expect(main).to_contain_text("EV charger would be waiting")
    press(page, "Let it run the devices")
    expect(main).to_contain_text("EV charger is waiting")

    show(page, "#/piloted/plans/permissions")
    expect(main).to_contain_text("Autopilot runs its devices without asking")
    show(page, "#/piloted/plans/autopilot")

    site.api.put(home, {"clock": "2025-07-11T03:00:00Z"})
    page.reload()
    settle(page)
    expect(main).to_contain_text("EV charger is charging at")
    expect(main).to_contain_text("Autopilot would have saved you $")
    press(page, "Pause")
    expect(main).to_contain_text("Every device is left to itself")
    assert not site.api.get(f"{home}/devices/ev_charger")["device"]["state"]["charging"]

    press(page, "Replay")
    expect(main).to_contain_text("a 10 kWh battery on autopilot would have saved $")
