"""A first tariff from a price or a bill, quick changes to it, and undoing them."""

from datetime import UTC, datetime

import numpy as np
import pytest

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.tariffs.store import MOST_STEPS
from homewatt.shared.errors import Refusal
from homewatt.shared.home import Home
from homewatt.shared.records import Put
from tests.analysis_shortcuts import store_readings

H = "/v1/homes/default"
JUNE = {"from": "2024-06-01", "to": "2024-06-30"}
TIME_OF_USE = {
    "name": "Evenings",
    "energy": [
        {"name": "Peak", "hours": "16-21", "price": 0.5},
        {"name": "Off-peak", "price": 0.2},
    ],
    "fixed": 10,
}


@pytest.fixture
def home(start):
    """It bought 1 kWh in each hour of June 2024, 720 in all."""
    world = start("analysis", now=datetime(2024, 7, 1, 12, tzinfo=UTC))
    world.home(timezone="UTC")
    start_s = int(datetime(2024, 6, 1, tzinfo=UTC).timestamp()) + 3600 * np.arange(720)
    readings = Readings(imported=Series(start_s, start_s + 3600, np.ones(720)))
    store_readings(world.context("analysis"), readings, "june.csv")
    return world.api


def solar_home(start, tariff, export_kw=0.25):
    """The same home, which also exported, and whose file prices each kWh bought at 0.30."""
    world = start("analysis", now=datetime(2024, 7, 1, 12, tzinfo=UTC))
    world.home(timezone="UTC")
    start_s = int(datetime(2024, 6, 1, tzinfo=UTC).timestamp()) + 3600 * np.arange(720)
    bought, sold, cost = (
        Series(start_s, start_s + 3600, np.full(720, x)) for x in (1.0, export_kw, 0.3)
    )
    store_readings(
        world.context("analysis"), Readings(bought, sold, extras={"cost": cost}), "a.csv"
    )
    world.api.put(f"{H}/tariff", {"tariff": tariff})
    return world.api


def june(home):
    return home.get(f"{H}/bills")["total"]


def test_a_draft_is_priced_and_stored_only_when_it_is_kept(home):
    typed = {"price": "12.9c", "fixed_per_month": 9.95}
    draft = home.get(f"{H}/tariff/draft", typed)
    assert (draft["cost"], draft["exactness"]) == (102.83, "as_typed")
    assert "$0.129 a kWh at all hours, plus $9.95 a month" in draft["summary"]
    with pytest.raises(Refusal, match="no tariff yet"):
        june(home)
    home.put(f"{H}/tariff/draft", typed)
    assert june(home) == 102.83


@pytest.mark.parametrize("fixed", [{}, {"fixed_per_month": 12}, {"fixed_per_day": 0.4}])
def test_a_tariff_from_one_bill_gives_that_bill_and_says_that_it_is_rough(home, fixed):
    home.put(f"{H}/tariff/draft", {"bill_total": 156, **JUNE, **fixed})
    bills = home.get(f"{H}/bills")
    assert bills["total"] == pytest.approx(156, abs=0.01)
    assert any("costs are rough" in note for note in bills["notes"])


def test_a_bill_outside_the_readings_needs_its_kwh(home):
    bill = {"bill_total": 100, "from": "2024-03-01", "to": "2024-03-31"}
    with pytest.raises(Refusal, match="Give the kWh"):
        home.get(f"{H}/tariff/draft", bill)
    assert home.get(f"{H}/tariff/draft", {**bill, "bill_kwh": 500})["cost"] == 144


def test_a_new_off_peak_price_changes_nothing_else_and_no_past_bill(home):
    home.put(f"{H}/tariff", {"tariff": TIME_OF_USE})
    change = {"price": 0.3, "period": "off_peak"}
    draft = home.get(f"{H}/tariff/draft", change)
    assert (draft["present_cost"], draft["cost"]) == (199, 256)  # 150 kWh at peak and 570 off it
    kept = home.put(f"{H}/tariff/draft", change)
    assert [period["prices"] for period in kept["periods"]] == [[0.5], [0.3]]
    assert june(home) == 199
    home.put(f"{H}/tariff/draft", {**change, "all_dates": True})
    assert june(home) == 256


@pytest.mark.parametrize(
    ("known", "reason"),
    [
        ({}, "one thing to go on"),
        ({"price": 12.9}, "If you mean 12.9 cents, give it as 0.129"),
        ({"price": 0.2, "fixed_per_day": 53}, "a day is unlikely"),
        ({"fixed_per_month": 10}, "needs a price"),
        ({"price": 0.2, "period": "peak"}, "no tariff yet"),
        ({"bill_total": 100}, "first and the last day"),
        ({"bill_total": 15600, **JUNE}, "unlikely"),
        ({"from_costs": True}, "no costs"),
    ],
)
def test_what_makes_no_tariff_is_refused_with_the_reason(home, known, reason):
    with pytest.raises(Refusal, match=reason):
        home.put(f"{H}/tariff/draft", known)


def test_changes_are_undone_one_by_one_or_back_to_any_of_them(home):
    for price in (0.1, 0.2, 0.3):
        home.put(f"{H}/tariff", {"tariff": {"name": f"At {price}", "energy": price}})
    home.delete(f"{H}/tariff")
    home.post(f"{H}/tariff/undo", {})
    assert june(home) == 216
    changes = home.get(f"{H}/tariff/history")["changes"]
    assert changes[1]["what"] == "Set At 0.2 on all dates"
    home.post(f"{H}/tariff/undo", {"change": changes[1]["id"]})
    assert june(home) == 72
    assert "has no tariff" in home.post(f"{H}/tariff/undo", {})["summary"]
    with pytest.raises(Refusal, match="no such change"):
        home.post(f"{H}/tariff/undo", {})


def test_the_oldest_change_that_is_remembered_can_still_be_undone(home):
    for cents in range(1, MOST_STEPS + 4):
        home.put(f"{H}/tariff", {"tariff": {"energy": cents / 100}})
    changes = home.get(f"{H}/tariff/history")["changes"]
    home.post(f"{H}/tariff/undo", {"change": changes[-1]["id"]})
    assert (len(changes), june(home)) == (MOST_STEPS, 21.6)


def test_a_tariff_that_starts_later_is_not_announced_as_the_present_one(home):
    home.put(f"{H}/tariff", {"tariff": TIME_OF_USE})
    later = {"tariff": {"name": "Flat", "energy": 0.3}, "effective_from": "2025-01-01"}
    summary = home.put(f"{H}/tariff", later)["summary"]
    assert summary.startswith("From Jan 1, 2025 your tariff will be Flat; today it is Evenings.")


def test_an_edit_is_a_switch_or_a_correction_and_keeps_the_other_fields(home):
    home.put(f"{H}/tariff", {"tariff": {**TIME_OF_USE, "taxes": 10}})
    home.patch(f"{H}/tariff", {"fields": {"fixed": 20}, "effective_from": "2024-07-01"})
    assert june(home) == 218.9
    home.patch(f"{H}/tariff", {"fields": {"taxes": None}})
    assert june(home) == 199  # the tax was wrong all along, and June keeps its fixed charge
    with pytest.raises(Refusal, match="Nothing was changed"):
        home.patch(f"{H}/tariff", {"fields": {"fixed": 20}})
    with pytest.raises(Refusal, match="a day is unlikely"):
        home.patch(f"{H}/tariff", {"fields": {"fixed": {"amount": 53, "per": "day"}}})


def test_a_correction_leaves_an_earlier_plan_alone(home):
    home.put(f"{H}/tariff", {"tariff": {"name": "Old", "energy": 0.1}})
    new = {"tariff": {"name": "New", "energy": 0.2}, "effective_from": "2024-06-16"}
    home.put(f"{H}/tariff", new)
    home.patch(
        f"{H}/tariff", {"fields": {"energy": 0.3, "riders": {"name": "Wires", "price": 0.1}}}
    )
    assert june(home) == 180  # 360 kWh at 0.10 and 360 at 0.40


def test_an_edit_keeps_a_price_series(home):
    rows = (f"2024-06-{1 + n // 24:02} {n % 24:02}:00,0.{10 + n % 2 * 10}" for n in range(720))
    prices = "\n".join(["start,price", *rows]).encode()
    home.upload("PUT", f"{H}/tariff", {"file": ("prices.csv", prices)})
    home.patch(f"{H}/tariff", {"fields": {"fixed": 5}})
    assert june(home) == 113


@pytest.mark.parametrize(
    ("total", "kwh"),
    [
        (212.5, 696),  # 29 days of 24 kWh at 0.25 on average, and 1.3276 a day
        (212.5, None),
        (213.9, 702),  # and six off-peak hours more
    ],
)
def test_a_paper_bills_dates_are_blamed_for_all_that_they_explain(home, total, kwh):
    energy = [{"hours": "12-24", "price": 0.3}, {"price": 0.2}]
    home.put(
        f"{H}/tariff", {"tariff": {"energy": energy, "fixed": {"amount": 1.3276, "per": "day"}}}
    )
    check = home.get(f"{H}/bills/check", {**JUNE, "total": total, "kwh": kwh})
    assert check["reasons"] == ["dates"]


@pytest.mark.parametrize(
    ("terms", "kwh", "price"),
    [
        ({"metering": "net_metering"}, None, 0.2),  # 108 / (720 - 180)
        ({"metering": "net_value", "true_up_month": 3}, 720, 0.2),
        ({"metering": "net_value"}, 540, 0.2),
        ({"metering": "net_billing", "export_price": 0.1}, None, 0.175),  # (108 + 18) / 720
    ],
)
def test_a_tariff_from_one_bill_keeps_the_terms_for_exports(start, terms, kwh, price):
    home = solar_home(start, {"energy": 0.5, **terms})
    kept = home.put(f"{H}/tariff/draft", {"bill_total": 108, "bill_kwh": kwh, **JUNE})
    assert kept["periods"][0]["prices"] == [price] and june(home) == 108
    assert terms.items() <= kept["tariff"].items()


def test_a_bill_that_exports_cancelled_gives_no_price(start):
    home = solar_home(start, {"energy": 0.5, "metering": "net_value"}, export_kw=0.9)
    with pytest.raises(Refusal, match="darker month"):
        home.get(f"{H}/tariff/draft", {"bill_total": 20, **JUNE})


def test_a_tariff_from_costs_keeps_net_metering(start):
    home = solar_home(start, {"energy": 0.5, "metering": "net_value"})
    assert home.put(f"{H}/tariff/draft", {"from_costs": True})["metering"] == "net_value"
    assert june(home) == 162  # (720 - 180) x 0.30


def test_exports_that_would_earn_nothing_are_pointed_out(start):
    home = solar_home(start, {"energy": 0.5})
    for send in (home.get, home.put):
        assert "credits none" in str(send(f"{H}/tariff/draft", {"price": 0.2})["notes"])


def test_an_undo_gives_back_only_a_billing_day_that_the_change_moved(start):
    world = start("analysis")
    world.home(billing_day=3)
    world.api.put(f"{H}/tariff/draft", {"price": 0.1})
    world.api.put(f"{H}/tariff/draft", {"price": 0.2, "moves_billing_day": True})
    homes = world.host.directory.homes
    moved = homes.get(Home, "default").model_copy(update={"billing_day": 12})
    homes.store.commit([homes.write(Put("default", moved))])
    assert [world.api.post(f"{H}/tariff/undo")["billing_day"] for _ in range(2)] == [3, None]
