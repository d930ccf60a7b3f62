"""Learning a room, against a house that is simulated by the minute with known figures."""

import math
import random
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest

from homewatt.control.devices.inventory import stored_devices
from homewatt.control.devices.kinds import typical_device
from homewatt.control.planning.home import thermal
from homewatt.control.rooms import fitting
from homewatt.control.rooms.fitting import Figures, History
from homewatt.shared.contracts.knowledge import GetWeather, HourlyWeather
from homewatt.shared.domain.home_assistant import Connection, HomeAssistant
from homewatt.shared.home import Home
from homewatt.shared.skills import skill
from tests import home_assistant_stand_in
from tests.home_assistant_stand_in import StandIn

NOW = datetime(2025, 1, 15, tzinfo=UTC)
START, HEAT_KW = NOW - timedelta(days=10), 3.5 * 3
SNUG = {"loss": 0.15, "capacity": 12, "gains": 0.5}


def outdoor_c(hour):
    return 4 * math.sin(hour * math.pi / 12) + 6 * math.sin(hour / 35)


def lived(loss, capacity, gains, days=10):
    """Each minute's temperature and whether it heated, under a thermostat with a night setback."""
    indoor_c, is_on, minutes, chance = 20.0, False, [], random.Random(1)
    for minute in range(days * 1440):
        setpoint_c = 20.5 if 6 <= minute // 60 % 24 < 22 else 17
        is_on = indoor_c < setpoint_c + (0.3 if is_on else -0.3)
        minutes.append((indoor_c, is_on))
        leak_kw = loss * (outdoor_c(minute / 60) - indoor_c)
        indoor_c += (leak_kw + gains + chance.gauss(0, 2) + HEAT_KW * is_on) / 60 / capacity
    return minutes


def history_of(minutes):
    indoor_c, is_on = np.array(minutes).T.reshape(2, -1, 15)
    outside_c = np.array([outdoor_c((step + 0.5) / 4) for step in range(len(indoor_c))])
    return History(indoor_c[:, 0], outside_c, HEAT_KW * is_on.mean(axis=1))


def recorded(minutes, with_action=True):
    """As the recorder has it: whole degrees Fahrenheit, and a row only for a change."""
    rows = []
    for minute, (indoor_c, is_on) in enumerate(minutes):
        attributes = {"current_temperature": round(indoor_c * 1.8 + 32)}
        attributes |= {"hvac_action": "heating" if is_on else "idle"} if with_action else {}
        row = (
            {"s": "unavailable", "a": {}}
            if 3000 <= minute < 3600
            else {"s": "heat", "a": attributes}
        )
        if not rows or rows[-1]["a"] != row["a"]:
            rows.append(row | {"lu": START.timestamp() + 60 * minute})
    return rows


@skill("read")
def weather(ctx: object, request: GetWeather) -> HourlyWeather:
    """Of the simulated days."""
    first = (request.start - START) / timedelta(hours=1)
    hours = [outdoor_c(first + n + 0.5) for n in range(request.hours)]
    no_sun = dict.fromkeys(("ghi_w_m2", "dni_w_m2", "dhi_w_m2"), [None] * request.hours)
    return HourlyWeather(start=request.start, temperature_c=hours, source="", **no_sun)


@pytest.fixture
def house(start):
    house = start("control", stand_ins={"knowledge": [weather]}, now=NOW)
    house.hub, house.path = StandIn(clock=house.clock), house.home(timezone="UTC")

    def connect():
        house.api.put(f"{house.path}/home-assistant", connection | {"entities": ["climate.hvac"]})

    def room():
        house.settle()
        return house.api.get(f"{house.path}/home-assistant/rooms")["rooms"][0]

    with home_assistant_stand_in.running(house.hub) as (url, token):
        connection, house.connect, house.room = {"url": url, "token": token}, connect, room
        yield house


def test_a_rooms_figures_are_learnt_from_the_hub_and_reach_its_device(house):
    house.hub.history["climate.hvac"] = recorded(lived(**SNUG))
    house.connect()
    room = house.room()
    assert room["text"].startswith("Plans use figures learnt from its history.")
    assert room["errors"]["own_c"] < room["errors"]["no_change_c"] / 2
    [device] = stored_devices(house.context("control"))
    assert device.ratings.heat_loss_kw_per_c == pytest.approx(0.15, rel=0.2)
    assert device.ratings.heat_capacity_kwh_per_c == pytest.approx(12, rel=0.1)

    # The history shows only when it ran, so half the power means half the house.
    house.api.put(f"{house.path}/devices/climate_hvac", {"power_kw": 1.75})
    halved = house.room()["figures"]
    assert halved == pytest.approx({k: value / 2 for k, value in room["figures"].items()}, rel=0.02)

    house.hub.history.clear()
    house.advance(days=1)
    assert house.room()["figures"] == halved and "learnt from it earlier" in house.room()["text"]


def test_a_thermostat_that_never_says_when_it_runs_keeps_the_typical_figures(house):
    house.hub.history["climate.hvac"] = recorded(lived(**SNUG), with_action=False)
    house.connect()
    assert house.room()["text"].endswith("it does not report when it is running.")
    assert stored_devices(house.context("control"))[0].ratings.heat_loss_kw_per_c == 0.35


def test_figures_that_fail_on_the_held_out_days_are_not_used():
    was_snug, is_typical = lived(**SNUG, days=7), lived(0.35, 6, 0.8)[7 * 1440 :]
    verdict = fitting.learn(history_of(was_snug + is_typical))
    assert verdict.figures is None and verdict.errors.own_c > verdict.errors.typical_c


@pytest.mark.parametrize(
    "minutes, why",
    [
        ([], "under 5 whole days"),
        (lived(**SNUG, days=4), "under 5 whole days"),
        ([(20, False)] * 14_400, "hardly run"),
        ([(20, True)] * 14_400, "hardly rested"),
        ([(20, minute // 200 % 2) for minute in range(14_400)], "do not follow"),  # a stuck sensor
    ],
    ids=range(5),
)
def test_a_history_that_cannot_teach_says_why(minutes, why):
    history = history_of(minutes) if minutes else History(*[np.full(960, np.nan)] * 3)
    verdict = fitting.learn(history)
    assert verdict.figures is None and why in verdict.why_not


def test_the_planner_predicts_just_what_was_judged():
    figures = Figures(heat_loss_kw_per_c=0.15, heat_capacity_kwh_per_c=12, heat_gains_kw=2)
    device = typical_device("hvac", NOW)
    device.ratings = device.ratings.model_copy(update=dict(figures))
    device.state |= {"mode": "heat", "temperature_c": 18.0, "setpoint_c": 20.0}
    day = SimpleNamespace(
        settings=SimpleNamespace(comfort_band_c=1), home=Home(id="", name="", timezone="UTC")
    )
    outside_c = [outdoor_c(step / 4) for step in range(96)]
    power_kw, reached_c = thermal.room(device, day, outside_c, (18, 22)).replay([20] * 96)
    planned = History(np.array([18, *reached_c[:-1]]), np.array(outside_c), 3 * np.array(power_kw))
    assert np.abs(planned.spans().misses_c(figures)).max() < 1e-6


@pytest.mark.home_assistant
def test_a_real_hub_gives_a_thermostats_history_with_its_action(tmp_path):
    from infra import home_assistant

    with home_assistant.running(tmp_path, {"history": None}) as (url, token):
        hub, since = HomeAssistant(Connection(url=url, token=token)), datetime.now(UTC)
        hub.call("climate.hvac", "set_temperature", temperature=77)
        for _ in range(100):  # the recorder writes in its own time
            states = hub.history("climate.hvac", since - timedelta(days=10))
            if states and states[-1].attributes["temperature"] == 77:
                break
            time.sleep(0.2)
    first, *_, last = states
    assert first.since_s < since.timestamp() < last.since_s and last.state == "cool"
    assert (last.attributes["hvac_action"], last.attributes["current_temperature"]) == (
        "cooling",
        72,
    )
