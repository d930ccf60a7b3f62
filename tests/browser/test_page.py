import pytest
from playwright.sync_api import expect

from tests import home_assistant_stand_in
from tests.browser.pages import choose_file, follow, june_by_the_hour, press, say, settle, show
from tests.home_assistant_devices import Nest, garage

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)><b>Sauna</b>"
VIEWS = [
    "chat",
    "overview",
    "bills",
    "bills/tariff",
    "bills/savings",
    "bills/buy",
    "plans",
    "plans/devices",
    "plans/permissions",
    "plans/log",
    "settings",
    "settings/data",
    "settings/documents",
    "settings/home-assistant",
    "settings/access",
]


def demo_home(site, name):
    site.api.put(f"/v1/homes/{name}", {"template": "demo"})
    return f"/v1/homes/{name}"


def setpoint_c(site, home):
    return site.api.get(f"{home}/devices/hvac")["device"]["state"]["setpoint_c"]


def test_a_first_run_goes_from_a_file_to_a_bill_with_no_terminal(new_site, visit):
    page = visit(new_site, refusals=[422])
    expect(page.get_by_label("Time zone")).to_have_value("America/Denver")
    assert "sign-in" not in page.url and page.evaluate("document.cookie") == ""
    press(page, "Set up my home")

    choose_file(page, "june.csv", june_by_the_hour("time,usage", 1, without_days=range(10, 17)))
    page.get_by_label("Figures of usage").select_option(label="kWh in each row: 552 kWh")
    press(page, "Read it this way")
    expect(page.locator(".figure")).to_contain_text("552 kWh")  # 23 days of 24 kWh
    assert new_site.api.get("/v1/homes/default/imports")["imports"] == []
    press(page, "Keep these readings")

    page.get_by_label("Price ($ a kWh)").fill("10")
    assert "as 0.1." in page.get_by_label("Price ($ a kWh)").evaluate("e => e.validationMessage")
    page.get_by_label("Price ($ a kWh)").fill("0.10")
    press(page, "A price for certain hours")
    page.get_by_label("Its price").fill("0.30")
    press(page, "Use this tariff")
    expect(page.locator(".figure")).to_contain_text("$78.20")  # 23 x (5 x 0.30 + 19 x 0.10)

    follow(page, "Go to the overview")
    daily = page.locator(".card", has_text="Day by day")
    expect(daily).to_contain_text("24 kWh of home use a day")
    expect(daily.locator(".shapelayer path")).to_have_count(1)
    daily.get_by_text("Show as a table").click()
    expect(daily.get_by_role("row", name="Jun 12")).to_contain_text("No data")


def test_a_question_is_answered_with_a_chart_and_its_sources_and_is_kept(site, visit):
    home = demo_home(site, "asking")
    total_kwh = site.api.get(f"{home}/usage")["consumption_kwh"]
    page = visit(site, "asking")
    expect(page.get_by_text("Its data is synthetic")).to_be_visible()
    page.get_by_label("Ask a question").fill("Show my usage by month")
    page.keyboard.press("Enter")

    expect(page.locator(".markdown")).to_contain_text(f"{total_kwh:,.1f} kWh")
    expect(page.locator(".reply .plot .point").nth(11)).to_be_visible()
    page.locator(".reply .plot").hover()
    expect(page.locator(".hoverlayer")).to_contain_text("kWh")
    page.get_by_text("Where these figures came from").click()
    expect(page.get_by_role("row", name="Total")).to_contain_text("readings")

    page.reload()
    expect(page.locator(".said")).to_have_text("You: Show my usage by month")
    press(page, "New conversation")
    expect(page.locator(".said")).to_have_count(0)


def test_a_stale_plan_says_what_changed_and_a_fresh_one_is_approved(site, visit):
    home = demo_home(site, "planning")
    page = visit(site, "planning", refusals=[409])
    follow(page, "Plans")
    press(page, "Plan the next 24 hours")
    expect(page.locator(".proposal .plot[data-drawn]")).to_contain_text("EV charger")

    show(page, "#/planning/bills/tariff")
    press(page, "Change tariff")
    page.get_by_text("An example", exact=True).click()
    page.get_by_role("radio", name="Demo EV nights").check()
    press(page, "Use this tariff")
    expect(page.get_by_role("heading", name="Demo EV nights")).to_be_visible()

    follow(page, "Plans")
    expect(page.get_by_role("alert")).to_contain_text("tariff")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    press(page, "Propose it afresh")
    expect(page.locator(".proposal")).to_contain_text("Needs your approval")

    def statuses():
        return [each["status"] for each in site.api.get(f"{home}/proposals")["proposals"]]

    assert statuses() == ["pending", "stale"]
    press(page, "Approve")
    expect(page.locator(".proposal > header")).to_contain_text("Approved")
    assert statuses() == ["applied", "stale"]
    follow(page, "Audit log")
    expect(page.locator(".events")).to_contain_text("Proposal approved by Chrome on Linux")


def test_a_command_in_chat_is_decided_outside_it_and_read_back(site, visit):
    home = demo_home(site, "commanding")
    before_c = setpoint_c(site, home)
    page = visit(site, "commanding")
    show(page, "#/commanding/chat")
    say(page, "Set the thermostat to 72")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    follow(page, "Review in Plans")
    press(page, "Reject")
    expect(page.locator(".proposal > header")).to_contain_text("Rejected")
    assert setpoint_c(site, home) == before_c

    follow(page, "Devices")
    press(page, "Change Thermostat")
    page.get_by_label("To (°F)").fill("77")
    press(page, "Propose this change")
    press(page, "Approve")
    expect(page.locator(".proposal .items .badge")).to_have_text("Done")
    assert setpoint_c(site, home) == pytest.approx(25)


def test_markup_in_a_circuit_a_message_a_device_and_a_document_stays_text(site, visit):
    home = "/v1/homes/marked"
    site.api.put(home, {"timezone": "UTC"})
    readings = june_by_the_hour(f"time,consumption (kWh),{MARKUP} (kWh)", "2,1").encode()
    site.api.upload("POST", f"{home}/readings", {"file": (f"{MARKUP}.csv", readings)})
    site.api.put(f"{home}/tariff", {"tariff": {"name": MARKUP, "energy": 0.2}})
    site.api.put(f"{home}/devices/pump", {"kind": "pool_pump", "name": "<b>Pump</b>"})
    page = visit(site, "marked")

    def elements_from_markup():
        return page.locator("main :is(img, b, a[href^=javascript], tspan[style*=bold])").count()

    expect(page.locator(".bars", has_text="Sauna")).to_contain_text(
        "<img src=x onerror=alert(1)><b>"
    )
    assert elements_from_markup() == 0

    show(page, "#/marked/settings/documents")
    choose_file(page, "lease.txt", f"The zorblat deposit is refunded in March. {MARKUP} is extra.")
    expect(page.get_by_text("You can now ask about")).to_be_visible()

    show(page, "#/marked/chat")
    message = f"{MARKUP} [here](javascript:alert(1))"
    expect(say(page, message).locator(".said")).to_contain_text(message)
    expect(say(page, "Which appliances use the most?").locator(".markdown")).to_contain_text("<img")
    say(page, "What is the zorblat deposit?").locator(".citation").click()
    expect(page.get_by_role("dialog")).to_contain_text("refunded in March")
    assert elements_from_markup() == 0


@pytest.mark.parametrize("template", ["demo", None])
def test_every_view_fits_a_phone_and_names_its_controls(site, visit, template):
    name = f"phone-{template}"
    site.api.put(f"/v1/homes/{name}", {"template": template, "timezone": "America/Chicago"})
    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}
    page = visit(site, name, refusals=[404] if template else [404, 409], **phone)
    for view in VIEWS:
        show(page, f"#/{name}/{view}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        assert page.locator(".notice.bad").count() == 0, view
        assert "`" not in page.inner_text("main"), view
        lines = [line.strip(" -:") for line in page.locator("body").aria_snapshot().splitlines()]
        assert not {"button", "link", "textbox", "combobox", "spinbutton"} & {*lines}, view


def test_home_assistant_is_connected_and_a_standing_approval_granted_and_revoked(site, visit):
    home = "/v1/homes/hub"
    site.api.put(home, {"timezone": "America/Chicago"})
    page = visit(site, "hub", refusals=[404])
    with home_assistant_stand_in.running() as (url, token):
        show(page, "#/hub/settings/home-assistant")
        page.get_by_label("Address").first.fill(url)
        page.get_by_label("Long-lived access token").first.fill(token)
        press(page, "Find devices")
        expect(page.get_by_text("Connected, with")).to_be_visible()
        energy = page.locator("form", has_text="Read my energy")
        expect(energy.get_by_label("Long-lived access token")).to_have_value(token)

        show(page, "#/hub/plans/permissions")
        press(page, "Grant an approval")
        page.get_by_label("May", exact=True).select_option("set_temperature")
        page.get_by_label("No lower than (°F)").fill("68")
        page.get_by_label("No higher than (°F)").fill("77")
        press(page, "Grant it")
        expect(page.get_by_role("dialog")).to_have_count(0)
        [granted] = site.api.get(f"{home}/standing-approvals")["standing_approvals"]
        assert (granted["minimum"], granted["maximum"]) == pytest.approx((20, 25))
        press(page, "Revoke this approval")
        press(page, "Revoke")
        expect(page.get_by_text("You have none")).to_be_visible()


def test_a_large_file_goes_to_the_storage_that_the_server_names(site, visit):
    site.api.put("/v1/homes/large", {"timezone": "UTC"})
    page = visit(site, "large")
    place = {"url": f"{site.url}/bucket", "fields": {"key": "k"}, "reference": "staged:1:big.txt"}
    page.route("**/v1/uploads", lambda route: route.fulfill(json=place))
    page.route("**/bucket", lambda route: route.fulfill(status=204))
    page.route("**/v1/jobs/*/*", lambda route: route.fulfill(json={"title": "Big", "notes": []}))
    show(page, "#/large/settings/documents")
    queued = {"status": 202, "json": {"poll_at": "/v1/jobs/knowledge/1"}}
    page.route("**/documents", lambda route: route.fulfill(**queued), times=1)

    with page.expect_request("**/documents") as sent:
        choose_file(page, "big.txt", "x" * 4_000_001)
    assert "staged:1:big.txt" in sent.value.post_data and len(sent.value.post_data) < 1000
    expect(page.get_by_text("You can now ask about “Big”")).to_be_visible()


def test_a_view_that_fails_can_be_tried_again(site, visit):
    demo_home(site, "failing")
    page = visit(site, "failing", refusals=[503])
    page.route("**/bills", lambda route: route.fulfill(status=503, body="Down"), times=1)
    follow(page, "Bills")
    press(page, "Try again")
    expect(page.get_by_role("row", name="Customer charge")).to_contain_text("$12.00")


def test_signing_out_and_in_again_with_a_pasted_token(site, visit):
    site.api.put("/v1/homes/leaving", {"timezone": "UTC"})
    page = visit(site, "leaving", refusals=[401])
    show(page, "#/leaving/settings/access")
    press(page, "Sign out")
    page.get_by_label("Link or token").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("unknown, used or expired")
    page.get_by_label("Link or token").fill(site.token)
    press(page, "Sign in")
    expect(page.get_by_text("This browser")).to_be_visible()


def test_the_api_reference_describes_a_route(site, visit):
    page = visit(site)
    settle(page)
    page.goto(f"{site.url}/docs")
    page.get_by_label("Find a route").fill("/bills/check")
    page.locator(".operation summary").click()
    expect(page.get_by_role("region", name="Query")).to_contain_text("total")


def test_a_charger_is_set_up_and_a_home_with_a_changed_device_is_deleted_knowingly(site, visit):
    home, hub = "/v1/homes/garage", home_assistant_stand_in.StandIn([Nest(), *garage()])
    site.api.put(home, {"timezone": "America/Chicago"})
    page = visit(site, "garage", refusals=[404, 409, 422])
    with home_assistant_stand_in.running(hub) as (url, token):
        site.api.put(f"{home}/home-assistant", {"url": url, "token": token})
        show(page, "#/garage/settings/home-assistant")
        page.get_by_label("Nest").select_option("fuel")
        expect(page.get_by_text("Saved Nest.")).to_be_visible()
        press(page, "Set up Garage")
        press(page, "Save")
        expect(page.get_by_text("give the battery's capacity")).to_be_visible()
        page.get_by_label("Car's battery (kWh)").fill("60")
        page.get_by_label("Phases").select_option("3")
        press(page, "Save")
        press(page, "Set up Inverter")
        page.get_by_label("Capacity (kWh)").fill("10")
        press(page, "Save")
        expect(page.get_by_role("button", name="Edit Inverter")).to_be_visible()
        charger = site.api.get(f"{home}/devices/ev_charger")["device"]
        assert charger["ratings"]["power_kw"] == 11.52

        start = {"device": "car", "action": "start_charging", "until": "00:00"}
        proposal = site.api.post(f"{home}/proposals", {"actions": [start]})
        site.api.post(f"{home}/proposals/{proposal['id']}/approve")
        hub.is_deaf = True
        show(page, "#/garage/settings")
        press(page, "Delete this home")
        press(page, "Delete")
        expect(page.get_by_text("Garage is not seen to be back to normal")).to_be_visible()
        press(page, "Delete anyway")
        expect(page.get_by_role("dialog")).to_have_count(0)
    assert "garage" not in [each["name"] for each in site.api.get("/v1/homes")["homes"]]
