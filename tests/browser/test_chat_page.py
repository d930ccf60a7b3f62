import pytest
from playwright.sync_api import expect

from tests.browser.pages import follow, june_by_the_hour, press, say, show

pytestmark = pytest.mark.browser


def test_what_was_understood_is_shown_and_can_be_changed(site, visit):
    site.api.put("/v1/homes/chips", {"timezone": "America/Denver"})
    readings = june_by_the_hour("time,kWh", 1).encode()
    site.api.upload("POST", "/v1/homes/chips/readings", {"file": ("june.csv", readings)})
    page = visit(site, "chips")
    show(page, "#/chips/chat")

    say(page, "how much did we use between 4 and 9pm in June")
    expect(page.locator(".markdown").last).to_contain_text("150.0 kWh")  # 30 days of 5 hours
    page.locator(".understood").last.get_by_role("button", name="4 pm to 9 pm").click()
    page.get_by_label("Hours from").fill("18:00")
    press(page, "Ask this")
    expect(page.locator(".markdown").last).to_contain_text("90.0 kWh")
    expect(page.locator(".understood").last).to_contain_text("6 pm to 9 pm")

    say(page, "what did that cost?")
    expect(page.locator(".reply").last).not_to_contain_text("homewatt tariff")
    follow(page, "Set your tariff")
    assert page.url.endswith("bills/tariff")


def test_a_long_note_is_folded_after_its_first_sentence(site, visit):
    site.api.put("/v1/homes/noted", {"timezone": "America/Denver"})
    readings = june_by_the_hour("time,kWh", 1).encode()
    site.api.upload("POST", "/v1/homes/noted/readings", {"file": ("june.csv", readings)})
    page = visit(site, "noted")
    show(page, "#/noted/chat")
    say(page, "what uses the most energy?")
    expect(page.get_by_text("Note: ")).to_be_visible()
    folded = page.get_by_text("refrigeration, networking and standby")
    expect(folded).to_be_hidden()
    page.get_by_text("More assumptions and notes").click()
    expect(folded).to_be_visible()
