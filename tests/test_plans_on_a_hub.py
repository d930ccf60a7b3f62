"""Plans for devices on the stand-in hub."""

from datetime import timedelta

import pytest

from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import Forecast, GetForecast, GetPrices, Prices
from homewatt.shared.errors import Conflict
from homewatt.shared.skills import skill
from tests.home_assistant_devices import Ecobee, Nest, garage
from tests.hub_home import HubHome


@skill("read")
def no_prices(ctx: Context, _: GetPrices) -> Prices:
    """Stands in for analysis."""
    raise Conflict("There is no tariff.", code="NO_TARIFF")


@skill("read")
def cheap_from_eight(ctx: Context, asked: GetPrices) -> Prices:
    """Stands in for analysis. It is 06:00, and power is cheap from 08:00 to 12:00."""
    hours = [(asked.start + n * timedelta(minutes=15)).hour for n in range(asked.steps)]
    return Prices(
        start=asked.start,
        step_minutes=15,
        import_price=[0.1 if 8 <= hour < 12 else 0.3 for hour in hours],
        export_price=[0] * asked.steps,
        estimated=[False] * asked.steps,
        tariff_name="test",
        fingerprint="test",
    )


@skill("read")
def one_kilowatt(ctx: Context, asked: GetForecast) -> Forecast:
    """Stands in for analysis."""
    series = {"base_load_kw": [1] * asked.steps, "solar_kw": [0] * asked.steps}
    return Forecast(start=asked.start, step_minutes=15, fingerprint="test", **series)


def test_a_charger_keeps_whole_amps_through_a_handover_and_a_withdrawal(tmp_path, monkeypatch):
    home = HubHome(tmp_path, monkeypatch, garage(), [cheap_from_eight, one_kilowatt])
    home.add_garage()

    def approve(name, **arguments):
        proposal = home.call(name, **arguments)
        assert proposal.misses == [] and proposal.simulation_note is None
        return home.call("approve_energy_plan", proposal_id=proposal.id)

    def charger():
        names = "switch.garage_charging", "number.garage_current"
        return tuple(home.hub.entities[name]["state"] for name in names)

    need = {"device": "car", "energy_kwh": 22.08, "by": "12:00"}  # 8 A on three phases for 4 h
    approve("propose_energy_plan", needs=[need], devices=[], import_limit_kw=7)
    home.wait(minutes=125)
    assert charger() == ("on", "8.0")
    (miss,) = home.call("propose_event_plan", start="10:00", hours=2, devices=["car"]).misses
    assert "49% of what is left" in miss  # 115 of 235 minutes

    calls = len(home.hub.calls)
    approve("propose_energy_plan", devices=["battery"])
    home.wait(minutes=30)
    assert charger()[0] == "on"
    assert not [call for call in home.hub.calls[calls:] if "switch" in call["entity_id"]]
    home.call("withdraw_need", device="car")
    assert charger() == ("off", "16.0")
    home.host.close()


@pytest.fixture
def garage_home(tmp_path, monkeypatch):
    home = HubHome(tmp_path, monkeypatch, garage(), [cheap_from_eight, one_kilowatt])
    home.add_garage()
    yield home
    home.host.close()


@pytest.mark.parametrize(
    ("percent", "is_withdrawn", "progress"),
    [("52", False, "failed"), ("78", False, "done"), ("52", True, "done")],
)
def test_a_car_that_ends_short_of_its_target_is_reported(
    garage_home, percent, is_withdrawn, progress
):
    home, need = garage_home, {"device": "car", "target_percent": 80, "by": "12:00"}
    plan = home.call("propose_energy_plan", needs=[need], devices=[])
    home.call("approve_energy_plan", proposal_id=plan.id)
    home.wait(hours=4)
    home.hub.entities["sensor.garage_battery_level"]["state"] = percent
    home.hub.entities["binary_sensor.garage_plugged_in"]["state"] = "off"
    if is_withdrawn:
        home.call("withdraw_need", device="car")
    home.wait(hours=3)
    flag = (
        "It fell short of a need (Garage at 80% by Wed Jan 15, 12:00): after its planned charging "
        "the car shows 52%, and is not plugged in."
    )
    logged = [event.detail for event in home.log() if event.type == "proposal_flagged"]
    assert home.view(plan).progress == progress
    assert home.view(plan).flags == logged == [flag] * (progress == "failed")


def test_what_is_not_known_of_a_battery_is_said(garage_home):
    assert "It reports no reserve" in garage_home.call("propose_energy_plan").reason
    garage_home.hub.unavailable.add("sensor.inverter_state_of_charge")
    notes = garage_home.call("propose_energy_plan").notes
    assert "Inverter is left alone: it is not reporting its charge." in notes


@pytest.mark.parametrize(
    ("name", "arguments", "held"),
    [
        ("propose_vacation_plan", {"until": "09:00"}, (62.6, 85)),  # in half degrees C
        ("propose_event_plan", {"hours": 3}, (68 - 3.6, 76 + 3.6)),
    ],
)
def test_a_setback_widens_both_ends_of_a_range(tmp_path, monkeypatch, name, arguments, held):
    nest = Nest(mode="heat_cool")
    home = HubHome(tmp_path, monkeypatch, [nest, Ecobee(mode="off")], [no_prices])
    proposal = home.call(name, **arguments)
    assert "Ecobee is left alone" in " ".join(proposal.notes)
    home.call("approve_energy_plan", proposal_id=proposal.id)
    assert (nest.setpoints["low"], nest.setpoints["high"]) == pytest.approx(held, abs=0.9)
    home.wait(minutes=185)
    assert (nest.setpoints["low"], nest.setpoints["high"]) == (68, 76)
    home.host.close()
