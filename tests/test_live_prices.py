"""From a hub's price sensors and solar forecast to what the planner is told."""

from datetime import UTC, datetime, timedelta
from functools import partial

import httpx2
import pytest

from homewatt.shared.contracts.analysis import GetForecast, GetPrices
from homewatt.shared.errors import Forbidden, Invalid
from tests import home_assistant_stand_in
from tests import price_integrations as integrations
from tests.home_assistant_stand_in import StandIn
from tests.meter_year import steady_csv
from tests.price_integrations import add

MIDNIGHT = datetime(2025, 1, 15, tzinfo=UTC)
NOW, HOUR = MIDNIGHT + timedelta(hours=14), timedelta(hours=1)
TAXED = {"energy": 0.30, "fixed": 10, "taxes": [{"percent": 20}]}


def price(instant):
    """Below zero in the small hours, and a cent dearer each day."""
    return round(0.01 * (instant.hour - 3 + instant.day - 15), 4)


@pytest.fixture(scope="module")
def server():
    hub = StandIn()
    with home_assistant_stand_in.running(hub) as (url, token):
        yield hub, {"url": url, "token": token}


@pytest.fixture
def house(start, server):
    """Its skills are called directly, since building the web app would outweigh a test."""
    house = start("analysis", now=NOW)
    house.hub, house.connection = server
    house.hub.__init__(clock=house.clock)

    def call(name, **arguments):
        skill = house.host.runtime("analysis").service.skills[name]
        return skill(house.context("analysis"), skill.parse(arguments))

    def settle_in(currency):
        house.path = house.home(timezone="UTC", currency=currency)
        call("connect_price_sensors", **house.connection)

    house.call, house.settle_in = call, settle_in
    house.follow = partial(call, "follow_price_sensors")
    return house


def told(house, start=NOW, hours=30):
    return house.context("analysis").ask(GetPrices(start=start, steps=hours, step_minutes=60))


def expected(start=NOW, hours=30, of=price):
    return pytest.approx([of(start + n * HOUR) for n in range(hours)], abs=1e-6)


@pytest.mark.parametrize(
    "integration, currency",
    [
        (integrations.nord_pool, "EUR"),
        (integrations.nord_pool_community, "EUR"),
        (partial(integrations.nord_pool_community, label="EUR/MWh", scale=1000), "EUR"),
        (partial(integrations.nord_pool_community, label="EUR/Wh", scale=0.001), "EUR"),
        (partial(integrations.nord_pool_community, label="Öre/kWh", currency="SEK"), "SEK"),
        (integrations.tibber, "EUR"),
        (integrations.amber, "AUD"),
        (integrations.octopus, "GBP"),
        (integrations.entso_e, "EUR"),
    ],
)
def test_each_integration_reaches_the_planner_in_whole_units(house, integration, currency):
    house.settle_in(currency)
    sensor = integration(house.hub, price, MIDNIGHT, 45)
    assert sensor in [
        s.entity_id for s in house.call("list_price_sensors").sensors if s.looks_ahead
    ]
    assert house.follow(import_sensor=sensor).facts[0].value == pytest.approx(0.11)
    prices = told(house, hours=33)
    assert prices.import_price[:31] == expected(hours=31)
    assert prices.estimated == [False] * 31 + [True] * 2


def test_new_prices_arrive_by_themselves_and_a_silent_sensor_loses_nothing(house):
    house.settle_in("GBP")
    house.follow(import_sensor=(sensor := integrations.octopus(house.hub, price, MIDNIGHT, 24)))
    assert told(house).estimated[-1]
    add(house.hub, sensor, "unavailable")
    house.advance(minutes=16)
    assert "has no price for now" in house.call("get_live_prices").problem
    integrations.octopus(house.hub, price, MIDNIGHT, 48)
    house.restart()
    house.advance(minutes=15)
    assert told(house).import_price == expected() and not house.call("get_live_prices").problem


def test_a_whole_price_is_not_taxed_again_and_earlier_days_keep_their_tariff(house):
    house.settle_in("GBP")
    house.call("set_tariff", tariff=TAXED)
    bought = integrations.octopus(house.hub, price, MIDNIGHT, 48)
    sold = integrations.octopus(house.hub, lambda at: price(at) / 2, MIDNIGHT, 48, "21e_export")
    house.follow(import_sensor=bought, export_sensor=sold)
    assert told(house).import_price == expected()
    assert told(house).export_price == expected(of=lambda at: price(at) / 2)
    assert told(house, MIDNIGHT - HOUR, 1).import_price == [pytest.approx(0.36)]
    meter = steady_csv("2025-01-15", days=1, kwh=1)
    house.api.upload("POST", f"{house.path}/readings", {"file": ("meter.csv", meter)})
    [bill] = house.api.get(f"{house.path}/bills")["bills"]
    assert bill["total"] == pytest.approx(2.04 + 1.2 * 10 / 31, abs=0.02)


def test_a_market_price_takes_a_margin_and_tax_or_goes_on_top_of_the_tariff(house):
    house.settle_in("EUR")
    house.call("set_tariff", tariff=TAXED)
    sensor = integrations.nord_pool(house.hub, price, MIDNIGHT, 48)
    assert "bare price" in house.follow(import_sensor=sensor).notes[0]
    house.follow(import_sensor=sensor, export_sensor=sensor, margin=0.05, tax_percent=25)
    assert told(house).import_price == expected(of=lambda at: (price(at) + 0.05) * 1.25)
    assert told(house).export_price == expected()
    house.follow(import_sensor=sensor, on_top=True)
    assert told(house).import_price == expected(of=lambda at: (price(at) + 0.30) * 1.2)


def test_a_sensor_of_the_present_price_never_rewrites_the_past(house):
    house.settle_in("AUD")
    bought = integrations.amber(house.hub, price, MIDNIGHT, 48)
    sold = add(house.hub, "input_number.feed_in", 5, unit_of_measurement="c/kWh")
    house.follow(import_sensor=bought, export_sensor=sold)
    add(house.hub, sold, 8, unit_of_measurement="c/kWh")
    house.advance(hours=1, minutes=1)
    assert told(house, hours=3).export_price == pytest.approx([0.05, 0.08, 0.08])


def test_another_tariff_gets_no_live_prices_but_an_edited_one_does(house):
    house.settle_in("GBP")
    house.follow(import_sensor=integrations.octopus(house.hub, price, MIDNIGHT, 24))
    house.call("edit_tariff", fields={"fixed": 12, "name": "Agile"})
    integrations.octopus(house.hub, price, MIDNIGHT, 48)
    house.advance(minutes=16)
    assert told(house).import_price == expected()
    house.call("set_tariff", tariff={"energy": 0.25})
    house.advance(minutes=16)
    assert set(told(house).import_price) == {0.25}
    assert "has been replaced" in house.call("get_live_prices").summary


@pytest.mark.parametrize(
    "label, scale, state, why, unit",
    [
        ("", 100, 11, "gives no unit", "cents_per_kwh"),
        ("EUR", 1, 0.11, "gives no unit", "per_kwh"),
        ("EUR/kWh", 100, 0.11, "shows 0.11 now, but its list of prices has 11", "cents_per_kwh"),
        ("EUR/kWh", 1000, 110, "unlikely", "per_mwh"),
        ("ct/kWh", 1, 0.11, "unlikely", "per_kwh"),
    ],
)
def test_a_doubtful_unit_is_asked_about(house, label, scale, state, why, unit):
    house.settle_in("EUR")
    sensor = integrations.nord_pool_community(house.hub, price, MIDNIGHT, 48, label, scale)
    house.hub.entities[sensor]["state"] = str(state)
    with pytest.raises(Invalid, match=why) as refused:
        house.follow(import_sensor=sensor)
    assert refused.value.fields == {"needs": ["import_unit"]}
    house.follow(import_sensor=sensor, import_unit=unit)
    integrations.nord_pool_community(house.hub, price, MIDNIGHT, 48, "c/MWh", 100_000)
    house.advance(minutes=16)
    assert told(house).import_price == expected()
    assert "changed its unit" in house.call("get_live_prices").problem


def test_a_sensor_that_is_rescaled_under_the_same_label_halts_the_feed(house):
    house.settle_in("EUR")
    sensor = integrations.nord_pool_community(house.hub, price, MIDNIGHT, 48, "EUR/kWh", 100)
    house.follow(import_sensor=sensor, import_unit="cents_per_kwh")
    for days in (0, 3):  # by then no price that it lists has been seen before
        first = MIDNIGHT + timedelta(days=days)
        integrations.nord_pool_community(house.hub, price, first, 48, "EUR/kWh", 1)
        house.advance(days=days, minutes=16)
        assert "changed its unit" in house.call("get_live_prices").problem
    assert told(house).import_price == expected()
    assert house.follow(import_sensor=sensor).problem is None


def test_another_currency_is_refused_and_only_a_person_chooses(house):
    house.settle_in("SEK")
    sensor = integrations.nord_pool(house.hub, price, MIDNIGHT, 48)
    with pytest.raises(Invalid, match="is in EUR, and this home is in SEK"):
        house.follow(import_sensor=sensor, import_unit="per_kwh")
    with pytest.raises(Invalid, match=r"give it as 0\.08"):
        house.follow(import_sensor=sensor, margin=8)
    with pytest.raises(Forbidden):
        house.api_as("agent").put(f"{house.path}/home-assistant/prices", {"import_sensor": sensor})


def test_solar_forecasts_are_added_up_and_used_only_while_fresh_and_plausible(house):
    def solar_kw():
        tomorrow = GetForecast(start=MIDNIGHT + 32 * HOUR, steps=4, step_minutes=60)
        forecast = house.context("analysis").ask(tomorrow)
        return forecast.solar_kw, " ".join(forecast.notes)

    def publish(scale):
        """Forecast.Solar starts at sunrise, and Solcast is in half hours."""
        east = {"08:30": 200, "09:00": 1000, "10:00": 1500, "11:00": 300, "11:40": 0}
        west = {"10:00": 250, "10:30": 350, "11:00": 400, "11:30": 0}
        house.hub.solar = {
            name: {"wh_hours": {f"2025-01-16T{t}:00+00:00": scale * wh for t, wh in at.items()}}
            for name, at in (("east", east), ("west", west))
        }

    house.settle_in("EUR")
    for statistic in ("sensor.use", "sensor.pv"):
        first_ms = int(1000 * (NOW - 200 * HOUR).timestamp())
        house.hub.statistics[statistic] = ("kWh", {first_ms + 3_600_000 * n: n for n in range(200)})
    publish(1)
    sources = {"consumption": ["sensor.use"], "solar": ["sensor.pv"]}
    house.call("connect_energy_statistics", **house.connection, sources=sources)
    assert solar_kw()[0] == pytest.approx([0.2, 1.0, 2.1, 0.7])
    publish(1000)
    house.advance(hours=1)
    assert solar_kw()[0] == [1] * 4 and "far above anything" in solar_kw()[1]
    publish(1)
    house.advance(hours=1)
    house.hub.solar = {}
    house.advance(hours=13)
    assert solar_kw()[0] == [1] * 4 and "Home Assistant" not in solar_kw()[1]


@pytest.mark.home_assistant
def test_a_real_hub_gives_a_sensors_list_and_an_actions_response(start, tmp_path):
    from homewatt.analysis.hub.solar import read_forecast
    from homewatt.shared.domain.home_assistant import Connection, HomeAssistant
    from infra import home_assistant

    now = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    made = StandIn(clock=lambda: now)
    sensor = integrations.nord_pool_community(made, lambda at: 0.1 + at.hour / 100, now, 30)
    script = {"sequence": [{"variables": {"r": {"a": 1}}}, {"stop": "", "response_variable": "r"}]}
    with home_assistant.running(tmp_path, {"script": {"respond": script}}) as (url, token):
        options = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False}
        httpx2.post(f"{url}/api/states/{sensor}", json=made.entities[sensor], **options)
        house, connection = start("analysis"), {"url": url, "token": token}
        path = f"{house.home(timezone='UTC', currency='EUR')}/home-assistant/prices"
        assert house.api.put(f"{path}/hub", connection)["sensors"][0]["entity_id"] == sensor
        house.api.put(path, {"import_sensor": sensor})
        hub = HomeAssistant(Connection(**connection))
        assert hub.answer("script.respond") == {"a": 1} and read_forecast(hub, now) is None
    assert told(house, now).import_price == expected(now, of=lambda at: 0.1 + at.hour / 100)
