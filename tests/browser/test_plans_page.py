import pytest
from playwright.sync_api import expect

from tests.browser.pages import follow, press, settle, show
from tests.home_assistant_devices import Entity
from tests.home_assistant_stand_in import StandIn, running

pytestmark = pytest.mark.browser

NIGHTS = [{"name": "Night", "hours": "01:00-05:00", "price": 0.1}, {"name": "Day", "price": 0.3}]


def own_home(site, name, *kinds):
    """Its clock is stopped at 19:00."""
    home = f"/v1/homes/{name}"
    site.api.put(home, {"timezone": "UTC", "clock": "2025-07-10T19:00:00Z"})
    site.api.put(f"{home}/tariff", {"tariff": {"name": "Nights", "energy": NIGHTS}})
    for kind in kinds:
        site.api.put(f"{home}/devices/{kind}", {"kind": kind})
    return home


def grant(site, home, device):
    site.api.post(f"{home}/standing-approvals", {"device": device, "until": "2025-07-20"})


def test_a_household_with_no_smart_devices_is_told_when_to_set_its_timer(site, visit):
    own_home(site, "plain")
    page = visit(site, "plain", refusals=[404, 409])
    show(page, "#/plain/plans")
    press(page, "Describe a car or an appliance")
    for label, value in {"Battery size": "60", "Charger": "7.5", "Plugged in at": "35"}.items():
        page.get_by_label(label).fill(value)
    press(page, "Tell me when")
    expect(page.locator(".timers")).to_contain_text("timer for 01:00 (in 6 h); that saves $6.00")
    press(page, "Change Car")
    page.get_by_label("Plugged in at").fill("57.5")
    press(page, "Tell me when")
    expect(page.locator(".timers")).to_contain_text("saves $3.00")


def test_a_chosen_car_is_corrected_planned_warned_about_and_withdrawn(site, visit):
    home = own_home(site, "cars", "ev_charger", "dishwasher")
    site.api.put(f"{home}/devices/van", {"kind": "ev_charger"})
    page = visit(site, "cars", refusals=[404, 409])
    show(page, "#/cars/plans/devices")
    press(page, "Correct Van")
    page.get_by_label("Battery size").fill("45")
    page.get_by_label("Charge now").fill("40")
    press(page, "Save")
    expect(page.locator(".devices")).to_contain_text("40% charge")

    show(page, "#/cars/plans")
    press(page, "Charge the car")
    page.get_by_label("Charger").select_option("van")
    press(page, "Propose a plan")
    for text in ("Van at 80% by", "Takes 20.0 kWh", "Nothing real is switched", "by Chrome"):
        expect(page.locator(".proposal")).to_contain_text(text)
    press(page, "Approve")
    expect(page.locator(".proposal > header")).to_contain_text("Approved")

    site.api.post(f"{home}/plans/event", {"start": "01:00", "hours": 3})
    show(page, "#/cars/plans")
    expect(page.get_by_role("alert")).to_contain_text("Van at 80% by")
    page.get_by_role("button", name="Withdraw Van").click()
    press(page, "Withdraw")
    expect(page.get_by_text("Withdrawn")).to_be_visible()


def test_a_stale_proposal_says_that_a_standing_approval_applied_its_successor(site, visit):
    home = own_home(site, "covered", "ev_charger")
    for _ in range(3):
        site.api.post(f"{home}/plans", {})
    page = visit(site, "covered", refusals=[404, 409])
    show(page, "#/covered/plans")
    expect(page.locator(".proposal")).to_have_count(1)
    grant(site, home, "ev_charger")
    site.api.put(f"{home}/devices/ev_charger/charge", {"charge_percent": 30})
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("a standing approval applied a fresh one")
    press(page, "See the fresh proposal")
    expect(page.locator(".proposal")).to_contain_text("Applied with no click")

    follow(page, "Permissions")
    press(page, "Revoke this approval")
    expect(page.get_by_role("dialog")).to_contain_text("This cancels what is running")


def test_a_heater_that_a_cancel_did_not_turn_off_is_shown_first(site, visit):
    hub, home = StandIn([Entity("switch.heater", "off", friendly_name="Heater")]), "/v1/homes/hub"
    with running(hub) as (url, token):
        site.api.put(home, {"timezone": "UTC"})
        site.api.put(f"{home}/home-assistant", {"url": url, "token": token})
        action = {"device": "heater", "action": "run_for_duration", "value": 60}
        proposal = site.api.post(f"{home}/proposals", {"actions": [action]})
        site.api.post(f"{home}/proposals/{proposal['id']}/approve")
        page = visit(site, "hub", refusals=[404, 409])
        show(page, "#/hub/plans/devices")
        press(page, "Remove Heater")
        press(page, "Remove")
        expect(page.get_by_role("alert")).to_have_text(
            "An approved proposal still uses Heater. Cancel it first."
        )
        page.keyboard.press("Escape")

        show(page, "#/hub/plans")
        hub.unavailable.add("switch.heater")
        press(page, "Cancel, and put devices back")
        expect(page.locator(".proposal > header")).to_contain_text("not back to normal")
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("Heater is offline; it should be off")


def test_approve_never_covers_the_title_of_what_it_approves(site, visit):
    site.api.post(f"{own_home(site, 'phone', 'ev_charger')}/plans", {})
    page = visit(site, "phone", refusals=[404, 409], viewport={"width": 390, "height": 420})
    show(page, "#/phone/plans")
    title, buttons = (page.locator(f".proposal {part}").bounding_box() for part in ("h2", "footer"))
    assert buttons["y"] >= title["y"] + title["height"]


def test_every_choice_on_the_grant_form_is_granted(site, visit):
    kinds = "pool_pump", "clothes_dryer", "ev_charger"
    home = own_home(site, "granting", *kinds)
    page = visit(site, "granting", refusals=[404, 409])
    show(page, "#/granting/plans/permissions")
    granted = 0
    for kind in kinds:
        for index in range(20):
            press(page, "Grant an approval")
            page.get_by_label("Device", exact=True).select_option(kind)
            may = page.get_by_label("May", exact=True)
            may.select_option(index=index)
            is_last = index + 1 == may.locator("option").count()
            for box in page.locator("dialog input[type=number]").all():
                box.fill(box.get_attribute("min"))
            press(page, "Grant it")
            expect(page.get_by_role("dialog")).to_have_count(0)
            settle(page)
            granted += 1
            if is_last:
                break
    assert len(site.api.get(f"{home}/standing-approvals")["standing_approvals"]) == granted == 16


def test_an_unused_link_is_shown_and_withdrawn(site, visit):
    own_home(site, "linking")
    page = visit(site, "linking", refusals=[404, 409])
    show(page, "#/linking/settings/access")
    press(page, "Sign in another device")
    page.get_by_label("Whose is it?").fill("Kitchen tablet")
    press(page, "Make a link")
    expect(page.get_by_role("heading", name="Sign-in link")).to_be_visible()
    page.keyboard.press("Escape")
    press(page, "Withdraw Unused sign-in link for Kitchen tablet")
    press(page, "Withdraw")
    expect(page.get_by_text("Kitchen tablet")).to_have_count(0)
