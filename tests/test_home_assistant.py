"""One contract, against a stand-in and, with `make test-home-assistant`, the real thing."""

import json
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import accumulate

import httpx2
import pytest

from homewatt.analysis.skills.home_assistant import FEED, StatisticsCameDue
from homewatt.control.devices import hub as driver
from homewatt.shared.domain.home_assistant import KEY, Connection, HomeAssistant
from homewatt.shared.errors import Conflict, Forbidden, Invalid, Unavailable
from homewatt.shared.ports.store import Write
from homewatt.shared.records import Put
from tests import home_assistant_stand_in
from tests.home_assistant_devices import Entity, as_templates, demo, garage
from tests.home_assistant_stand_in import StandIn
from tests.hub_home import BATTERY, CHARGER
from tests.meter_year import steady_csv

HOUR = timedelta(hours=1)
DAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=3)
ENTITIES = ["climate.hvac", "water_heater.demo_water_heater", "switch.ac", "number.volume"]


@pytest.fixture(
    scope="module", params=["stand-in", pytest.param("real", marks=pytest.mark.home_assistant)]
)
def hub(request, tmp_path_factory):
    if request.param == "real":
        from infra import home_assistant

        folder = tmp_path_factory.mktemp("home-assistant")
        server = home_assistant.running(folder, as_templates(garage(), lag_s=1))
    else:
        server = home_assistant_stand_in.running(StandIn([*demo(), *garage()]))
    with server as (url, token):
        yield {"url": url, "token": token}


@pytest.fixture
def house(start):
    house = start("control", "analysis", now=DAY + 30 * HOUR)
    house.path = house.home(timezone="UTC")
    return house


def entity(hub, entity_id):
    return next(e for e in HomeAssistant(Connection(**hub)).entities() if e.entity_id == entity_id)


def conjure(hub, entity_id, state):
    headers = {"Authorization": f"Bearer {hub['token']}"}
    url = f"{hub['url']}/api/states/{entity_id}"
    httpx2.post(url, json={"state": state}, headers=headers, trust_env=False).raise_for_status()


def carried_out(house, device, action, value=None, **more):
    request = {"device": device, "action": action, "value": value, **more}
    proposal = house.api.post(f"{house.path}/proposals", {"actions": [request]})
    return house.api.post(f"{house.path}/proposals/{proposal['id']}/approve")


def record(hub, statistic, totals_by_hour, unit="kWh"):
    metadata = {"has_sum": True, "mean_type": 0, "name": None, "source": "test"}
    metadata |= {"statistic_id": statistic, "unit_of_measurement": unit}
    metadata["unit_class"] = "energy" if unit.endswith("Wh") else "volume"
    rows = [{"start": (DAY + h * HOUR).isoformat(), "sum": s} for h, s in totals_by_hour.items()]
    query = {"start_time": rows[-1]["start"], "statistic_ids": [statistic], "period": "hour"}
    with HomeAssistant(Connection(**hub)).commands() as ask:
        ask("recorder/import_statistics", metadata=metadata, stats=rows)
        for _ in range(200):  # the real recorder writes in its own time
            if ask("recorder/statistics_during_period", **query).get(statistic):
                return
            time.sleep(0.05)


def test_entities_are_discovered_with_their_limits(house, hub):
    found = house.api.put(f"{house.path}/home-assistant", hub)["devices"]
    kinds = {device["address"]: device["kind"] for device in found}
    assert [kinds[name] for name in ENTITIES] == ["hvac", "water_heater", "switch", "number"]
    assert "light.bed_light" not in kinds
    with pytest.raises(Invalid, match="45 °F to 95 °F"):
        carried_out(house, "climate_hvac", "set_temperature", 120)


def test_each_domain_acts_and_is_read_back(house, hub):
    house.api.put(f"{house.path}/home-assistant", hub | {"entities": ENTITIES})
    tank = "water_heater_demo_water_heater"
    results = [
        carried_out(house, "climate_hvac", "set_temperature", 25, unit="C"),
        carried_out(house, "climate_hvac", "set_mode", "heat"),
        carried_out(house, tank, "set_temperature", 125),
        carried_out(house, tank, "set_mode", "electric"),
        carried_out(house, tank, "enable_vacation_mode"),
        carried_out(house, "switch_ac", "turn_on"),
        carried_out(house, "number_volume", "set_value", 7),
    ]
    assert [result["progress"] for result in results] == ["done"] * 7
    climate, heater, switch, number = (entity(hub, name) for name in ENTITIES)
    assert (climate.state, climate.attributes["temperature"]) == ("heat", 77)
    assert (heater.state, heater.attributes["temperature"]) == ("electric", 125)
    assert (heater.attributes["away_mode"], switch.state, float(number.state)) == ("on", "on", 7)


def test_turning_a_thermostat_back_on_finds_the_mode_that_it_left(house, hub):
    house.api.put(f"{house.path}/home-assistant", hub | {"entities": ENTITIES})
    for action, value in (("set_mode", "cool"), ("turn_off", None), ("turn_on", None)):
        carried_out(house, "climate_hvac", action, value)
    assert entity(hub, "climate.hvac").state == "cool"


def test_an_override_returns_to_normal_after_a_restart(house, hub):
    house.api.put(f"{house.path}/home-assistant", hub | {"entities": ENTITIES})
    carried_out(house, "climate_hvac", "set_temperature", 71)
    carried_out(house, "climate_hvac", "set_temperature", 80, until="09:00")
    with pytest.raises(Conflict, match="Cancel it first"):
        house.api.delete(f"{house.path}/home-assistant")
    house.restart()
    house.api.get(f"{house.path}/devices")
    house.advance(hours=4)
    assert entity(hub, "climate.hvac").attributes["temperature"] == 71


def test_a_call_that_is_accepted_but_changes_nothing_is_a_failure(house, hub, monkeypatch):
    monkeypatch.setattr(driver, "SETTLE_S", 0)
    conjure(hub, "switch.ghost", "off")
    house.api.put(f"{house.path}/home-assistant", hub | {"entities": ["switch.ghost"]})
    result = carried_out(house, "switch_ghost", "turn_on")
    assert (result["progress"], "not yet confirmed" in result["summary"]) == ("unconfirmed", True)
    house.advance(minutes=5)
    result = house.api.get(f"{house.path}/proposals/{result['id']}")
    assert (result["progress"], "it is still off" in result["summary"]) == ("failed", True)
    conjure(hub, "switch.ghost", "unavailable")
    assert "it is offline" in carried_out(house, "switch_ghost", "turn_on")["summary"]


def test_a_plan_charges_a_car_and_runs_a_battery(house, hub, monkeypatch):
    monkeypatch.setattr(driver, "SETTLE_S", 0)
    night = {"name": "night", "hours": "00:00-06:00", "price": 0.05}
    tariff = {"name": "Night", "energy": [night, {"name": "day", "price": 0.4}]}
    house.api.put(f"{house.path}/tariff", {"tariff": tariff})
    meter = steady_csv(str(DAY.date() - timedelta(days=13)), days=14)
    house.api.upload("POST", f"{house.path}/readings", {"file": ("meter.csv", meter)})
    house.api.put(f"{house.path}/home-assistant", hub | {"entities": ["switch.garage_charging"]})
    suggested = house.api.get(f"{house.path}/home-assistant/parts")["suggestions"]
    for device in (CHARGER, BATTERY):
        assert device["wiring"]["parts"] in [each["wiring"]["parts"] for each in suggested]
        house.api.put(f"{house.path}/home-assistant/devices/{device['kind']}", device)
    house.advance(hours=14)  # to 20:00
    need = {"device": "car", "target_percent": 80, "by": "07:00"}
    plan = house.api.post(f"{house.path}/plans", {"needs": [need]})
    house.api.post(f"{house.path}/proposals/{plan['id']}/approve")

    car_kwh, battery_kwh = Counter(), Counter()
    for _ in range(4 * 24 + 1):
        state, is_night = settled_garage(house, hub), house.now.hour < 6
        is_charging = state["switch.garage_charging"] == "on"
        assert not is_charging or float(state["number.garage_current"]) >= 6
        car_kwh[is_night] += is_charging * float(state["number.garage_current"]) * 0.69 / 4
        if (way := state["select.inverter_mode"].removeprefix("Force ")).endswith("charge"):
            battery_kwh[way, is_night] += float(state[f"number.inverter_{way}_power"]) / 4000
        house.advance(house.now.replace(minute=house.now.minute // 15 * 15, second=0) + HOUR / 4)
    # 40% of 60 kWh, at 90% efficiency
    assert (car_kwh[True], car_kwh[False]) == (pytest.approx(26.7, abs=1), 0)
    assert battery_kwh["charge", True] > 3 and battery_kwh["discharge", False] > 3
    assert settled_garage(house, hub) == {e["entity_id"]: e["state"] for e in garage()}
    plan = house.api.get(f"{house.path}/proposals/{plan['id']}")
    outcomes = [each for a in plan["actions"] for each in (a["outcome"], a["ending"]) if each]
    assert {outcome["result"] for outcome in outcomes} == {"done"}
    (flag,) = plan["flags"]  # there is no car behind the sensor
    assert "the car shows 40%" in flag


def settled_garage(house, hub):
    """The real hub's entities show a change a second late, so Homewatt must read them again."""
    for _ in range(20):
        devices = house.api.get(f"{house.path}/devices")["devices"]
        if not any(device["command"] in ("sent", "failed") for device in devices):
            break
        time.sleep(0.6)
        house.advance(seconds=30)
    ours = {each["entity_id"] for each in garage()}
    every = HomeAssistant(Connection(**hub)).entities()
    return {each.entity_id: each.state for each in every if each.entity_id in ours}


@pytest.mark.parametrize("climate", [None, "electric", "fuel"])
def test_six_valves_are_promised_no_more_than_the_meter_shows(house, climate):
    """The home takes 0.2 kW at its quietest, and 3.6 kWh a day more than that, at $0.40."""
    limits = {"min_temp": 41, "max_temp": 86, "temperature": 70, "current_temperature": 70}
    valves = [
        Entity(f"climate.valve_{n}", "heat", hvac_modes=["heat"], supported_features=1, **limits)
        for n in range(6)
    ]
    hours = (DAY + n * HOUR for n in range(-24 * 13, 24))
    rows = [f"{at.isoformat()},{0.2 + 0.6 * (at.hour >= 18)}" for at in hours]
    meter = "\n".join(["timestamp,import_kwh", *rows]).encode()
    house.api.put(f"{house.path}/tariff", {"tariff": {"name": "Flat", "energy": 0.4}})
    with home_assistant_stand_in.running(StandIn(valves)) as (url, token):
        found = house.api.put(f"{house.path}/home-assistant", {"url": url, "token": token})
        assert "Say whether these heat with electricity" in " ".join(found["notes"])
        for device in found["devices"] if climate else []:
            house.api.put(f"{house.path}/devices/{device['id']}", {"climate": climate})
        house.api.upload("POST", f"{house.path}/readings", {"file": ("meter.csv", meter)})
        house.settle()
        away = {"until": (house.now + 24 * 7 * HOUR).isoformat()}
        vacation = house.api.post(f"{house.path}/plans/vacation", away)
    saving = vacation["cost"]["before"] - vacation["cost"]["after"]
    assert len(vacation["actions"]) == 6
    assert 0 <= saving <= (0.05 if climate == "fuel" else 3.6 * 0.4)


def test_a_switch_that_feeds_an_oven_is_never_turned_on(house, hub):
    conjure(hub, "switch.kitchen_oven", "off")
    house.api.put(f"{house.path}/home-assistant", hub | {"entities": ["switch.kitchen_oven"]})
    with pytest.raises(Invalid, match="never starts"):
        carried_out(house, "oven", "turn_on")


def test_a_switch_that_turns_out_to_feed_an_oven_keeps_no_way_to_start(house, hub):
    conjure(hub, "switch.relay", "on")
    route, relay = f"{house.path}/home-assistant", hub | {"entities": ["switch.relay"]}
    house.api.put(route, relay)
    pause = {"device": "relay", "action": "turn_off", "at": "03:00", "until": "04:00"}
    filed = (house.api.post(f"{house.path}/proposals", {"actions": [pause]}) for _ in range(2))
    approved, waiting = (f"{house.path}/proposals/{each['id']}" for each in filed)
    house.api.post(f"{approved}/approve")
    with pytest.raises(Conflict, match="Cancel it first"):
        house.api.put(route, relay | {"kinds": {"switch.relay": "oven"}})
    house.api.post(f"{approved}/cancel")
    house.api.put(route, relay | {"kinds": {"switch.relay": "oven"}})
    with pytest.raises(Conflict, match="can no longer do this"):
        house.api.post(f"{waiting}/approve")


@pytest.mark.parametrize("route", ["home-assistant", "home-assistant/energy"])
def test_only_a_person_with_the_right_token_connects(house, hub, route):
    with pytest.raises(Forbidden):
        house.api_as("agent").put(f"{house.path}/{route}", hub)
    with pytest.raises(Invalid, match="refused the token"):
        house.api.put(f"{house.path}/{route}", hub | {"token": "wrong"})
    with pytest.raises(Invalid, match="whole address"):
        house.api.put(f"{house.path}/{route}", hub | {"url": "127.0.0.1"})


def test_dashboard_statistics_are_read_and_then_pulled_every_hour(house, hub):
    record(hub, "test:day", {hour: 100 + hour for hour in range(-1, 24)})
    record(hub, "test:night", {hour: 500.0 * hour for hour in range(-1, 24)}, "Wh")
    record(hub, "test:pump", {hour: 0.25 * hour for hour in range(-1, 24)})
    grid = {"type": "grid", "cost_adjustment_day": 0}
    with HomeAssistant(Connection(**hub)).commands() as ask:
        ask(
            "energy/save_prefs",
            energy_sources=[grid | {"stat_energy_from": f"test:{n}"} for n in ("day", "night")],
            device_consumption=[{"stat_consumption": "test:pump", "name": "pool_pump"}],
        )
    house.api.put(f"{house.path}/home-assistant/energy", hub)
    usage = house.api.get(f"{house.path}/usage")
    assert (usage["import_kwh"], usage["circuits"]) == (pytest.approx(36), {"pool_pump": 6})
    record(hub, "test:day", {24: 125})
    record(hub, "test:night", {24: 12_000}, "Wh")
    house.advance(hours=1)
    assert house.api.get(f"{house.path}/usage")["import_kwh"] == pytest.approx(38.5)
    house.api.delete(f"{house.path}/home-assistant/energy")
    record(hub, "test:day", {25: 130})
    record(hub, "test:night", {25: 13_000}, "Wh")
    house.advance(hours=1)
    assert house.api.get(f"{house.path}/usage")["import_kwh"] == pytest.approx(38.5)


def test_an_outage_stays_a_gap_and_gas_is_left_out(house, hub):
    record(hub, "test:gappy", {0: 0, 1: 1, 2: 2, 10: 50, 11: 51})
    record(hub, "test:gas", {0: 0, 1: 9}, "m³")
    sources = {"import": ["test:gappy"], "circuits": {"boiler": "test:gas"}}
    feed = house.api.put(f"{house.path}/home-assistant/energy", hub | {"sources": sources})
    usage = house.api.get(f"{house.path}/usage")
    assert (usage["import_kwh"], usage["circuits"]) == (3, {})
    assert sum("left out" in note for note in feed["notes"]) == 2


def follow(house, hub, **sources):
    return house.api.put(f"{house.path}/home-assistant/energy", hub | {"sources": sources})


def used(house):
    return house.api.get(f"{house.path}/usage", {"from": str(DAY.date() - timedelta(days=200))})


def test_a_utility_that_is_days_late_and_corrects_itself_is_followed_beside_a_live_plug(house, hub):
    record(hub, "test:late", {hour: 1000 + hour for hour in range(-481, -72)})
    record(hub, "test:plug", {hour: hour / 10 for hour in range(30)})
    status = follow(house, hub, **{"import": ["test:late"], "circuits": {"tv": "test:plug"}})
    assert (status["behind"], "Behind: import." in status["summary"]) == (["test:late"], True)
    assert used(house)["import_kwh"] == 408
    # A day more, and 5 kWh more in an hour of a fortnight ago.
    record(hub, "test:late", {hour: 1005 + hour for hour in range(-400, -48)})
    house.advance(hours=1)
    assert used(house)["import_kwh"] == 408 + 24 + 5


def test_a_utilitys_bills_and_days_are_kept_before_its_hours(house, hub):
    bills = {24 * day: 600.0 for day in (-160, -130, -99, -70)}
    days = {24 * day: 20.0 for day in range(-40, -2) if day != -10}
    use_kwh = bills | days | dict.fromkeys(range(-48, 0), 1.0)
    record(hub, "test:opower", dict(zip(use_kwh, accumulate(use_kwh.values()), strict=True)))
    follow(house, hub, **{"import": ["test:opower"]})
    lines = house.api.send("GET", f"{house.path}/readings.csv").text.splitlines()[1:]
    # The first row is only a total to count from.
    assert Counter(float(line.split(",")[2]) for line in lines) == {600: 3, 20: 37, 1: 48}
    assert used(house)["import_kwh"] == pytest.approx(3 * 600 + 37 * 20 + 48)


@pytest.mark.parametrize(("old", "silent_from"), [("test:gone", -120), ("test:frozen", 30)])
def test_a_replaced_meter_is_continued_by_its_successor(house, hub, old, silent_from):
    record(hub, old, {hour: 9000 + min(hour, -121) for hour in range(-241, silent_from)})
    record(hub, "test:new_meter", {hour: 2 * (hour + 120) for hour in range(-120, 29)})
    status = follow(house, hub, **{"import": [old, "test:new_meter"]})
    assert (status["behind"], "test:new_meter is taken to have" in status["notes"][0]) == ([], True)
    record(hub, "test:new_meter", {29: 298})
    house.advance(hours=1)
    assert used(house)["import_kwh"] == 120 + 298


def test_a_meter_that_is_only_late_holds_its_flow_back(house, hub):
    record(hub, "test:peak", {hour: 500 + hour for hour in range(-241, -120)})
    record(hub, "test:offpeak", {hour: 500 + hour for hour in range(-241, 29)})
    status = follow(house, hub, **{"import": ["test:peak", "test:offpeak"]})
    assert (status["behind"], used(house)["import_kwh"]) == (["test:peak"], 240)


def test_a_batterys_flows_give_what_the_home_used(house, hub):
    for name, kwh in {"in": 2, "out": 0.5, "sun": 1, "stored": 1.5, "given": 0.25}.items():
        record(hub, f"test:{name}", {hour: kwh * (hour + 1) for hour in range(-1, 24)})
    grid = {"type": "grid", "cost_adjustment_day": 0}
    sources = [
        grid | {"stat_energy_from": "test:in", "stat_energy_to": "test:out"},
        {"type": "solar", "stat_energy_from": "test:sun"},
        {"type": "battery", "stat_energy_from": "test:given", "stat_energy_to": "test:stored"},
    ]
    with HomeAssistant(Connection(**hub)).commands() as ask:
        ask("energy/save_prefs", energy_sources=sources, device_consumption=[])
    house.api.put(f"{house.path}/home-assistant/energy", hub)
    assert used(house)["consumption_kwh"] == pytest.approx(24 * (2 - 0.5 + 1 - 1.5 + 0.25))


def test_a_feed_of_format_1_recovers_the_source_that_it_had_lost(house, hub):
    record(hub, "test:lost", {hour: 500 + hour for hour in range(-241, -120)})
    records = house.context("analysis").records
    feed = {"url": hub["url"], "sources": {"import": ["test:lost"]}, "read_until": str(house.now)}
    body = json.dumps({"format": 1, "data": feed})
    records.store.commit([Write("put", records.partition, FEED, body)])
    house.context("analysis").commit(Put(KEY, Connection(**hub)), StatisticsCameDue())
    house.settle()
    assert used(house)["import_kwh"] == 120


def test_a_hub_that_goes_away_leaves_devices_offline_and_says_so(house):
    with home_assistant_stand_in.running() as (url, token):
        hub = {"url": url, "token": token}
        record(hub, "test:grid", {0: 0, 1: 1})
        house.api.put(f"{house.path}/home-assistant", hub)
        sources = {"sources": {"import": ["test:grid"]}}
        house.api.put(f"{house.path}/home-assistant/energy", hub | sources)
    house.advance(hours=1)
    assert not any(d["online"] for d in house.api.get(f"{house.path}/devices")["devices"])
    assert "did not answer" in house.api.get(f"{house.path}/home-assistant/energy")["summary"]
    with pytest.raises(Unavailable):
        house.api.put(f"{house.path}/home-assistant", hub)
