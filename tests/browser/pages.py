"""What a person does on the page."""

from datetime import datetime, timedelta

UNSETTLED = "[aria-busy=true], .working, .plot:not([data-drawn])"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def settle(page):
    page.locator("main").wait_for()
    page.wait_for_selector(f"body:not(:has({UNSETTLED}))")


def show(page, address):
    """Go to a view, and wait until all of it is there."""
    earlier = page.locator("main").element_handle()
    page.evaluate("address => { location.hash = address }", address)
    earlier.wait_for_element_state("hidden")
    settle(page)


def say(page, message):
    page.get_by_label("Your message").fill(message)
    page.keyboard.press("Enter")
    settle(page)
    return page.locator(".exchange").last


def choose_file(page, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    page.locator("input[type=file]").first.set_input_files(file)


def june_by_the_hour(header, values, without_days=()):
    hours = (datetime(2024, 6, 1) + timedelta(hours=n) for n in range(30 * 24))
    rows = [f"{at:%Y-%m-%d %H:%M},{values}" for at in hours if at.day not in without_days]
    return "\n".join([header, *rows])
