import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from homewatt.analysis.readings.series import Readings
from homewatt.analysis.tariffs.store import StoredTariff
from homewatt.shared.contracts.analysis import GetPrices, TariffChanged
from homewatt.shared.errors import Refusal
from homewatt.shared.records import Put
from homewatt.shared.skills import listener
from services.analysis.tests.billing.building import CHICAGO, PEAK, TIME_OF_USE, only_at, steady
from tests.analysis_shortcuts import store_readings

H = "/v1/homes/default"
NOW = datetime(2018, 7, 16, tzinfo=CHICAGO)
SUMMER = steady("2018-06-01", "2018-07-16")
TIERS = {"tiers": [{"up_to": 500, "price": 0.1}, {"price": 0.2}]}


@pytest.fixture
def home(start):
    changes = []

    @listener
    def hear(_: object, change: TariffChanged) -> None:
        changes.append(change.fingerprint)

    harness = start("analysis", stand_ins={"control": [hear]}, now=NOW)
    harness.home()
    harness.changes = changes
    return harness


def given(home, tariff, imported=SUMMER, **channels):
    store_readings(home.context("analysis"), Readings(imported, **channels))
    return home.api.put(f"{H}/tariff", {"tariff": tariff})


def prices(home, steps=24, start=NOW):
    return home.context("control").ask(GetPrices(start=start, steps=steps, step_minutes=60))


def refusal_of(call, *arguments):
    with pytest.raises(Refusal) as caught:
        call(*arguments)
    return caught.value


def test_a_home_without_a_tariff_is_told_how_to_set_one(home):
    refusal = refusal_of(prices, home)
    assert refusal.code == "NO_TARIFF" and "from one paper bill" in refusal.detail


def test_a_demo_home_starts_with_a_time_of_use_tariff_even_if_its_readings_fail(home):
    path = home.home("demo", template="demo")
    assert home.api.get(f"{path}/tariff")["varies_by_hour"]


def test_an_agent_may_not_remove_the_tariff(home):
    given(home, {"energy": 0.1})
    assert refusal_of(home.api_as("agent").delete, f"{H}/tariff").status == 403


def test_an_export_price_is_used_or_said_not_to_be(home):
    netted = {"tariff": {"energy": 0.2, "metering": "net_metering"}, "export_price": 0.05}
    assert "Exports earn $0.05" in home.api.put(f"{H}/tariff", netted)["summary"]
    kept = home.api.put(f"{H}/tariff", netted | {"metering": "net_metering"})
    assert any("export price is not used" in note for note in kept["notes"])


def test_one_price_typed_in_cents_among_others_in_dollars_is_queried(home):
    energy = [PEAK | {"price": 28}, {"hours": "0-6", "price": 0.08}, {"price": 0.12}]
    assert "A price of 28 USD" in refusal_of(given, home, {"energy": energy}).detail


def test_only_a_real_change_is_announced_and_it_outlasts_a_restart(home):
    for price in (0.1, 0.1, 0.2):
        given(home, {"energy": price})
    home.settle()
    home.restart()
    assert len(home.changes) == 2
    assert home.api.get(f"{H}/tariff")["facts"][0]["value"] == 0.2
    home.api.delete(f"{H}/tariff")
    assert refusal_of(home.api.get, f"{H}/bills").code == "NO_TARIFF"


def test_a_dated_tariff_keeps_earlier_bills_and_an_undated_one_replaces_all(home):
    given(home, {"energy": 0.1})
    home.api.put(f"{H}/tariff", {"tariff": {"energy": 0.2}, "effective_from": "2018-07-01"})
    june, july = home.api.get(f"{H}/bills")["bills"]
    assert (june["from"], june["to"], june["total"]) == ("2018-06-01", "2018-06-30", 72)
    assert (july["total"], july["partial"]) == (72, True)
    home.api.put(f"{H}/tariff", {"tariff": {"energy": 0.3, "effective_from": "2030-01-01"}})
    assert home.api.get(f"{H}/bills", {"period": "last-month"})["total"] == 216


def test_dates_without_readings_give_no_bill_and_name_the_latest(home):
    given(home, {"energy": 0.1})
    result = home.api.get(f"{H}/bills", {"period": "2017"})
    assert (result["bills"], result["total"]) == ([], None)
    assert "June 2018" in result["summary"]


def test_the_explanation_gives_the_peak_price_first_with_its_hours(home):
    view = given(home, {"energy": TIME_OF_USE, "fixed": 12})
    assert view["facts"][0]["value"] == 0.30
    assert "Peak, weekdays 14:00-20:00, costs $0.30 a kWh" in view["summary"]


def test_prices_ahead_are_at_the_tier_that_the_cycle_will_reach(home):
    given(home, {"energy": TIERS, "taxes": 10})  # 360 kWh so far, and 744 by the end
    assert set(prices(home).import_price) == {0.22}


def test_a_kwh_that_would_stay_banked_is_worth_only_its_true_up_price(home):
    tariff = {"energy": 0.2, "metering": "net_metering", "true_up_price": 0.03}
    given(home, tariff, exported=steady("2018-06-01", "2018-07-16", kw=2))
    found = prices(home)
    assert set(found.import_price) == set(found.export_price) == {0.03}


def test_demand_charges_come_with_their_steps_and_the_peak_so_far(home):
    use = only_at(SUMMER, {"2018-06-05 15:00": 9, "2018-07-05 15:00": 4, "2018-07-05 03:00": 7})
    given(home, {"energy": 0.1, "demand": {**PEAK, "price": 8}}, use)
    [charge] = prices(home).demand_charges
    assert (charge.price_per_kw, charge.peak_so_far_kw) == (8, 4)
    assert charge.applies == [14 <= hour < 20 for hour in range(24)]


def test_the_fingerprint_follows_these_hours_prices_and_nothing_else(home):
    def publish(day, price):
        rows = "".join(f"\n2018-07-{day} {hour:02}:00,{price}" for hour in range(24))
        home.api.upload(
            "POST", f"{H}/tariff/prices", {"file": ("p.csv", f"start,price{rows}".encode())}
        )
        return prices(home)

    given(home, {"energy": 0.05})
    first = publish(16, 0.07)
    assert set(first.import_price) == {0.12} and not any(first.estimated)
    assert prices(home, 48).estimated == [False] * 24 + [True] * 24
    assert publish(17, 0.5).fingerprint == first.fingerprint
    assert publish(16, 0.27).fingerprint != first.fingerprint
    document = home.api.get(f"{H}/tariff")["tariff"]
    assert (
        "not in this file" in refusal_of(home.api.put, f"{H}/tariff", {"tariff": document}).detail
    )


def test_the_projection_carries_recent_use_to_the_end_of_the_cycle(home):
    given(home, {"energy": TIERS, "fixed": 31})
    result = home.api.get(f"{H}/bills/projection")
    assert (result["total"], result["previous_total"]) == (31 + 50 + 48.8, 31 + 50 + 44)
    home.advance(days=90)
    assert refusal_of(home.api.get, f"{H}/bills/projection").code == "NO_DATA"


def test_appliance_costs_add_up_to_the_bill(home):
    circuits = {"dryer": only_at(SUMMER, {"2018-06-05 15:00": 1, "2018-06-09 15:00": 1})}
    given(home, {"energy": TIME_OF_USE, "fixed": 10}, circuits=circuits)
    result = home.api.get(f"{H}/costs", {"period": "2018-06"})
    costs = {part["name"]: part["cost"] for part in result["parts"]}
    assert costs == {"Dryer": 0.40, "Not metered": 96.80, "Fixed charges": 10}
    assert result["total"] == home.api.get(f"{H}/bills")["bills"][0]["total"] == 107.20
    one_day = {"from": "2018-06-05", "to": "2018-06-05", "circuits": "dryer"}
    assert home.api.get(f"{H}/costs", one_day)["facts"][0]["value"] == 0.30


@pytest.mark.parametrize(
    ("total", "kwh", "reasons"),
    [
        (72.00, 720, []),
        (84.50, 720, ["fixed_charge"]),
        (77.94, 720, ["tax"]),
        (69.60, 696, ["dates"]),
        (90.00, 900, ["kwh"]),
        (64.80, 720, ["prices"]),
    ],
)
def test_a_paper_bill_is_given_the_likely_reason_for_its_difference(home, total, kwh, reasons):
    given(home, {"energy": 0.1})
    paper = {"from": "2018-06-10", "to": "2018-07-09", "total": total, "kwh": kwh}
    result = home.api.get(f"{H}/bills/check", paper)
    assert (result["reasons"], result["difference"]) == (reasons, round(total - 72, 2))


@pytest.mark.parametrize(
    ("last", "months"), [("2018-06-15", 0.49), ("2018-07-03", 1), ("2018-07-31", 2)]
)
def test_a_paper_bill_has_as_many_monthly_charges_as_its_length(home, last, months):
    given(home, {"energy": 0, "fixed": 1}, steady("2018-06-01", "2018-08-01"))
    result = home.api.get(f"{H}/bills/check", {"from": "2018-06-01", "to": last, "total": 1})
    assert result["bill"]["total"] == months


def test_the_cheapest_tariff_changes_once_the_car_charges_at_night(home):
    car = only_at(SUMMER, {f"2018-06-{day:02} 18:00": 7 for day in range(4, 14)})
    given(home, {"name": "Flat", "energy": 0.15}, car, circuits={"ev_charger": car})
    nights = [{"name": "Night", "hours": "00:00-06:00", "price": 0.05}, {"price": 0.3}]
    added = home.api.post(
        f"{H}/tariff/candidates", {"tariff": {"name": "Nights", "energy": nights}}
    )
    ranked = home.api.get(f"{H}/tariff/comparison")["tariffs"]
    costs = [(each["name"], each["cost"], each["cost_if_moved"]) for each in ranked]
    assert costs == [("Flat", 10.50, 10.50), ("Nights", 21.00, 3.50)]
    assert home.api.delete(f"{H}/tariff/candidates/{added['candidates'][0]['id']}") == {
        "candidates": []
    }


def test_moving_loads_saves_nothing_on_a_tariff_with_tiers_and_seasons_only(home):
    energy = [{"name": "July", "season": "Jul", "price": 0.05}, TIERS]
    given(
        home,
        {"energy": energy},
        circuits={
            "pool_pump": steady("2018-06-01", "2018-07-16", 0.5),
            "dryer": only_at(SUMMER, {"2018-06-30 18:00": 1}),
        },
    )
    [own] = home.api.get(f"{H}/tariff/comparison", {"examples": False})["tariffs"]
    assert (own["saving_if_moved"], own["moved_kwh"]) == (0, 0)


@pytest.fixture
def octopus(monkeypatch):
    """Publishes `pence` for each half hour of the two days before `until`, newest first."""
    feed = {"pence": 21.0, "until": NOW + timedelta(days=1), "status": 200, "requests": 0}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            feed["requests"] += 1
            url = urlsplit(self.path)
            asked = [
                datetime.fromisoformat(parse_qs(url.query)[k][0])
                for k in ("period_from", "period_to")
            ]
            half_hour = timedelta(minutes=30)
            starts = [feed["until"].astimezone(UTC) - n * half_hour for n in range(1, 97)]
            results = [
                {
                    "value_inc_vat": feed["pence"],
                    "valid_from": at.isoformat(),
                    "valid_to": (at + half_hour).isoformat(),
                }
                for at in starts
                if asked[0] <= at < asked[1]
            ]
            known = "/E-1R-AGILE-24-10-01-C/standard-unit-rates/" in url.path
            self.send_response(feed["status"] if known else 404)
            self.end_headers()
            self.wfile.write(json.dumps({"results": results}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HOMEWATT_OCTOPUS_URL", f"http://127.0.0.1:{server.server_port}")
        yield feed
        server.shutdown()


def test_octopus_prices_are_refreshed_until_the_tariff_is_replaced(home, octopus):
    wrong = {"tariff": {"octopus": {"product": "AGILE-99", "region": "C"}}}
    assert "Check the product" in refusal_of(home.api.put, f"{H}/tariff", wrong).detail
    given(home, {"octopus": {"product": "AGILE-24-10-01", "region": "C"}})
    assert set(prices(home).import_price) == {0.21} and prices(home, 25).estimated[-1]

    octopus["status"] = 500
    home.advance(hours=1)
    octopus.update(status=200, pence=-4.2, until=NOW + timedelta(days=2))
    home.advance(hours=1)
    assert set(prices(home, 48).import_price) == {-0.042}
    assert prices(home, 1, NOW - timedelta(hours=5)).import_price == [0.21]

    given(home, {"energy": 0.1})
    requests = octopus["requests"]
    home.advance(hours=3)
    assert octopus["requests"] == requests


def test_a_tariff_stored_in_format_1_opens_whole_and_bills_as_it_did(home):
    stored = """{"format":1,"data":{"versions":[{"name":"Old","utility":"","currency":null,
    "source":"","as_of":null,"effective_from":null,"holidays":["Jul 4 observed"],"energy":[{"name":
    "Energy","price":0.1,"tiers":[],"tiers_per":"month","when":[],"export_price":null}],"series":
    null,"octopus":null,"riders":[{"name":"Delivery","price":0.05,"tiers":[],"tiers_per":"month"}],
    "demand":[{"name":"Demand","price":8.0,"tiers":[],"tiers_per":"month","when":[]}],
    "demand_minutes":null,"fixed":[{"name":"Fixed charge","amount":12.0,"per":"month"}],"minimum":
    null,"taxes":[{"name":"Off","percent":-10.0,"of":"energy"}],"metering":"none","export_price":
    null,"true_up_price":0.0,"true_up_month":12,"caveats":[]}]}}"""
    ctx = home.context("analysis")
    store_readings(ctx, Readings(SUMMER))
    ctx.blobs.put("tariffs/old.json", stored.encode())
    ctx.commit(
        Put("tariff", StoredTariff(blob="tariffs/old.json", fingerprint="d973b7abca1a31e34a99"))
    )
    assert home.api.get(f"{H}/bills")["bills"][0]["total"] == 12 + 108 + 8 - 10.8
    view = home.api.get(f"{H}/tariff")
    assert view["fingerprint"] == "d973b7abca1a31e34a99"
    saved_by_the_release = view["tariff"] | {"format": 1}
    again = home.api.put(f"{H}/tariff", {"tariff": saved_by_the_release})
    assert again["fingerprint"] == view["fingerprint"]


def test_planning_prices_follow_a_rider_by_the_hour_and_a_discount(home):
    rider = {"name": "Delivery", "hours": "5am-8pm", "price": 0.1}
    tariff = {"energy": 0.2, "riders": rider, "discounts": 50, "demand": {"price": 1, "per": "day"}}
    assert given(home, tariff)["varies_by_hour"]
    ahead = prices(home)
    assert ahead.import_price == [0.1] * 5 + [0.15] * 15 + [0.1] * 4
    assert ahead.demand_charges[0].price_per_kw == 15.5


def test_an_appliance_on_a_controlled_load_costs_its_price(home):
    heater = only_at(SUMMER, {"2018-06-10 01:00": 1})
    tariff = {"energy": 0.3, "controlled_load": 0.1, "credits": 20}
    given(home, tariff, circuits={"water_heater": heater}, extras={"controlled": heater})
    parts = home.api.get(f"{H}/costs", {"period": "2018-06"})["parts"]
    assert [part["cost"] for part in parts] == [0.1, 215.7, -20]
