"""Across services, on the demo home: weather's effect, paybacks, and setbacks of named devices."""

import pytest

from tests.harness import Harness

HOME = "/v1/homes/sample"


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    harness = Harness(tmp_path_factory.mktemp("sample"), ())
    harness.api.put(HOME, {"template": "demo", "clock": "2026-07-14T15:00:00Z"})
    yield harness.api
    harness.host.close()


def test_the_weather_accounts_for_about_what_the_hvac_circuit_used(api):
    facts = {f["name"]: f["value"] for f in api.get(f"{HOME}/insights/weather-effect")["facts"]}
    usage = api.get(f"{HOME}/usage")
    hvac_percent = 100 * usage["circuits"]["hvac"] / usage["consumption_kwh"]
    assert facts["due to weather"] == pytest.approx(hvac_percent, abs=8)
    assert facts["cooling a day for each degree"] > 0


def test_an_upgrade_carries_the_price_that_its_payback_assumes(api):
    items = api.get(f"{HOME}/advice")["items"]
    assert all(bool(item["assumed_price"]) == (item["kind"] == "equipment") for item in items)


@pytest.mark.parametrize(
    ("message", "devices"),
    [
        ("We are away for a week", {"hvac", "water_heater", "refrigerator"}),
        ("We are away for a week, so set back the water heater", {"water_heater"}),
        ("There is a demand response event from 4 to 7 pm. Just ease the thermostat", {"hvac"}),
    ],
)
def test_a_setback_touches_only_the_devices_that_were_named(api, message, devices):
    proposal = api.post(f"{HOME}/chat", {"message": message})["proposal"]
    assert {action["device"] for action in proposal["actions"]} == devices


def test_sparing_a_device_does_not_call_off_the_trip(api):
    message = "We are away for a week. Set the house back, but don't touch the refrigerator."
    proposal = api.post(f"{HOME}/chat", {"message": message})["proposal"]
    assert {action["device"] for action in proposal["actions"]} == {"hvac", "water_heater"}


def test_how_use_follows_the_weather_is_answered_from_the_readings(api):
    reply = api.post(f"{HOME}/chat", {"message": "Does cold weather increase my usage?"})
    assert "measure_weather_effect" in reply["skills"]
