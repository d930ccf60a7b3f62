"""Finding a plan, using it, and comparing only with what the home can buy."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from homewatt.analysis.catalogues import offers
from homewatt.analysis.readings.series import Readings, Series
from homewatt.shared.errors import Refusal
from tests.analysis_shortcuts import store_readings
from tests.catalogue_server import URDB_KEY
from tests.made_up_plans import made_up_catalogues, ratebook_plan

H = "/v1/homes/default"
NOW = datetime(2024, 7, 1, 12, tzinfo=UTC)
ZONES = {"USD": "America/Los_Angeles", "GBP": "Europe/London", "AUD": "Australia/Sydney"}


@pytest.fixture
def publishers(monkeypatch):
    with made_up_catalogues() as server:
        for name, value in server.settings.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def home_in(start, publishers):
    """A home that bought 1 kWh in each hour of June 2024, 720 in all."""

    def home_in(currency="USD", export_kw=None, hours=1, circuits=()):
        zone = ZONES.get(currency, "Europe/Paris")
        world = start("analysis", now=NOW)
        world.home(timezone=zone, currency=currency)
        first_s = int(datetime(2024, 6, 1, tzinfo=ZoneInfo(zone)).timestamp())
        start_s = first_s + 3600 * np.arange(0, 720, hours)

        def steady(kw):
            return kw and Series(start_s, start_s + 3600 * hours, np.full(len(start_s), kw * hours))

        parts = {name: steady(0.1) for name in circuits}
        readings = Readings(imported=steady(1.0), exported=steady(export_kw), circuits=parts)
        store_readings(world.context("analysis"), readings, "june.csv")
        return world

    return home_in


def find(home, q="", **more):
    return home.api.get(f"{H}/tariff/catalogue", {"q": q, **more})


def choose(home, plan, **options):
    return home.api.put(f"{H}/tariff/plan", {"plan": plan, **options})


def june(home):
    return home.api.get(f"{H}/bills")["total"]


def compared(home):
    ranking = home.api.get(f"{H}/tariff/comparison")
    return ranking, [(each["name"], each["cost"]) for each in ranking["tariffs"]]


def reasons(ranking):
    return {each["name"]: each["reason"] for each in ranking["left_out"]}


def refusal_of(call, *arguments, **options):
    with pytest.raises(Refusal) as raised:
        call(*arguments, **options)
    return raised.value


def test_a_utility_is_found_by_zip_code_name_initials_or_near_spelling(home_in):
    home = home_in()
    for query in ("94001", "94001-1234", "bayside", "BG&E", "bayside gas and electrik", "Bay CA"):
        assert find(home, query)["utilities"][0]["id"] == "us-11-CA", query
    both = find(home, "94000")
    assert [(u["name"], u["has_plans"]) for u in both["utilities"]] == [
        ("Bayside Gas & Electric", True),
        ("Town of Fogbank", False),
    ]
    assert both["plans"] == [] and "search by its name" in both["notes"][0]
    assert "No utility was found" in find(home, "99999")["summary"]


def test_the_zip_tables_mistakes_and_a_utilitys_other_states_are_allowed_for(home_in):
    home = home_in()
    assert find(home, "94002")["utility"]["id"] == "us-11-CA"  # listed under a wrong number
    assert [each["place"] for each in find(home, "94003")["utilities"]] == ["CA", "CA, nearby"]
    oregon = find(home, "97000")
    assert (oregon["utility"]["id"], oregon["plans"]) == ("us-11-OR", [])


def test_each_plan_shows_its_date_source_and_warnings(home_in):
    home = home_in()
    plans = {plan["name"]: plan for plan in find(home, "bayside ca")["plans"]}
    tiered = plans["B-1 Tiered"]
    assert (tiered["as_of"], tiered["catalogue"], tiered["warnings"]) == (
        "2024-06-01",
        "Ratebook",
        [],
    )
    assert tiered["prices"] == "$0.30 to $0.40 a kWh and $0.50 a day"
    assert plans["B-0 Original"]["warnings"] == ["These prices ended on Jan 1, 2020."]
    assert "covers delivery only" in plans["B-D"]["warnings"][0]
    home.advance(days=400)
    assert "date from Jun 1, 2024" in choose(home, tiered["id"])["notes"][0]


def test_only_the_utilitys_own_open_plans_are_compared(home_in, publishers):
    home = home_in()
    choose(home, "us-11-CA/tiered")
    assert june(home) == 273  # 300 x 0.30 + 420 x 0.40 + 15
    publishers.asked.clear()
    ranking, costs = compared(home)
    assert costs == [("B-TOU Evenings", 232.5), ("B-1 Tiered", 273)]  # 570 x 0.25 + 150 x 0.5 + 15
    assert ranking["facts"][0]["value"] == 40.5 and ranking["cautions"] == []
    assert reasons(ranking) == {
        "Home Charging EV2": "It is for homes with an electric car.",
        "B-0 Original": "These prices ended on Jan 1, 2020.",
        "B-D": "It covers delivery only: the energy itself is not in these bills.",
    }
    assert "B-TOU Evenings" in str(home.api.get(f"{H}/advice")) and publishers.asked == []

    home.api.put(f"{H}/tariff/eligibility", {"plan": "us-11-CA/car", "eligible": True})
    home.api.put(f"{H}/tariff/eligibility", {"plan": "us-11-CA/evenings", "eligible": False})
    assert compared(home)[1] == [("Home Charging EV2", 190.5), ("B-1 Tiered", 273)]

    choose(home, "us-33-TX/prairie")  # a move to another state
    assert compared(home)[0]["alone"]


def test_new_prices_of_ones_own_plan_are_offered_and_are_no_saving(home_in, publishers):
    home = home_in()
    choose(home, "us-11-CA/tiered")
    choose(home, "us-11-CA/evenings", effective_from="2024-09-01")
    assert [name for name, _ in compared(home)[1]] == ["B-TOU Evenings", "B-1 Tiered"]
    choose(home, "us-11-CA/tiered")
    publishers.files["/ratebook/tariffs/tiered.json"] = ratebook_plan("B-1 Tiered", [0.2])
    home.advance(days=8)
    home.api.post(f"{H}/tariff/suppliers", {"utility": "us-11-CA"})
    ranking, costs = compared(home)
    assert costs == [("B-TOU Evenings", 232.5), ("B-1 Tiered", 273)]
    assert [ranking["left_out"][0][key] for key in ("id", "remedy")] == [
        "us-11-CA/tiered",
        "switch",
    ]


def test_a_name_is_found_without_the_list_of_zip_codes(home_in, publishers):
    del publishers.files["/zip.csv"]
    home = home_in()
    assert len(find(home, "bayside")["plans"]) == 5
    assert "could not be downloaded" in find(home, "94001")["notes"][0]


def test_a_metered_car_opens_the_plans_for_cars(home_in):
    home = home_in(circuits=["ev_charger"])
    choose(home, "us-11-CA/tiered")
    assert compared(home)[1][0] == ("Home Charging EV2", 190.5)


def test_with_no_plan_known_the_search_is_offered_and_no_example_is(home_in):
    home = home_in()
    home.api.put(f"{H}/tariff", {"tariff": {"energy": 0.5}})
    home.api.post(f"{H}/tariff/candidates", {"tariff": {"energy": 0.1, "currency": "EUR"}})
    alone = compared(home)[0]
    assert (alone["alone"], "Search" in alone["summary"]) == (True, True)
    assert alone["left_out"][0]["reason"] == "Its prices are in EUR."
    home.api.put(f"{H}/tariff", {"example": "austin-energy"})
    assert {each["utility"] for each in compared(home)[0]["tariffs"]} == {"Austin Energy"}


def test_taxes_and_solar_terms_follow_the_home_into_a_comparison_and_a_switch(home_in):
    home = home_in(export_kw=0.5)
    own = {"energy": 0.4, "taxes": 10, "metering": "net_billing", "export_price": 0.05}
    home.api.put(f"{H}/tariff", {"tariff": own})
    assert find(home, "bayside ca")["has_exports"]
    home.api.post(f"{H}/tariff/suppliers", {"utility": "us-11-CA"})
    assert compared(home)[1][0] == ("B-TOU Evenings", 235.95)  # (232.50 - 360 x 0.05) x 1.1
    choose(home, "us-11-CA/evenings", effective_from="2024-06-16")
    assert june(home) == pytest.approx((297 + 235.95) / 2, abs=0.02)
    assert [name for name, _ in compared(home)[1]] == ["B-TOU Evenings", "B-1 Tiered"]
    home.api.delete(f"{H}/tariff/suppliers")
    assert compared(home)[0]["alone"]


def test_charges_that_exports_cannot_cancel_follow_the_home_too(home_in):
    home = home_in(export_kw=0.5)
    rider = {"name": "Non-bypassable", "price": 0.03, "of": "imports"}
    own = {"energy": 0.4, "riders": rider, "metering": "net_value"}
    home.api.put(f"{H}/tariff", {"tariff": own})
    home.api.post(f"{H}/tariff/suppliers", {"utility": "us-11-CA"})
    assert dict(compared(home)[1])["B-TOU Evenings"] == 134.55  # 217.50 / 2 + 15 + 360 x 0.03


def test_a_californian_solar_home_is_netted_in_money_unless_it_says_otherwise(home_in, monkeypatch):
    monkeypatch.setattr(offers, "_NETTING_IN_MONEY", ("us-11-CA/",))
    home = home_in(export_kw=0.5)
    assert offers.NEM_ASSUMED in choose(home, "us-11-CA/evenings")["notes"]
    assert june(home) == 123.75  # 217.50 / 2 + 15
    assert offers.NEM_ASSUMED not in choose(home, "us-11-CA/evenings", export_price=0.05)["notes"]
    assert june(home) == 214.5
    home.api.delete(f"{H}/tariff")
    choose(home, "us-11-CA/evenings")
    terms = {"metering": "net_billing", "export_price": 0.05}
    assert offers.NEM_ASSUMED not in home.api.patch(f"{H}/tariff", {"fields": terms})["notes"]


def test_a_price_typed_over_a_plan_is_not_credited_to_it_and_says_that_tax_is_added(home_in):
    home = home_in("AUD")
    assert "Energy Made Easy" in str(choose(home, "au-wattle-2000/Basic@EME")["notes"])
    typed = home.api.put(f"{H}/tariff/draft", {"price": 0.2, "all_dates": True})
    assert "adds GST (10%) on top" in typed["summary"] and june(home) == 191.4  # 174 x 1.1
    assert "Energy Made Easy" not in str(typed["notes"]) and "began on" not in str(typed["notes"])


def test_a_candidate_can_be_switched_to(home_in):
    home = home_in()
    added = home.api.post(f"{H}/tariff/candidates", {"tariff": {"energy": 0.1}})
    choose(home, added["candidates"][0]["id"])
    assert june(home) == 72
    for wrong in ("nothing", "us-11-CA/nothing", "us-99-CA/tiered", "gb-C/VAR-1"):
        assert refusal_of(choose, home, wrong).status == 404


def test_a_tariff_estimated_from_one_bill_is_no_firm_baseline(home_in):
    home = home_in()
    home.api.put(f"{H}/tariff/draft", {"bill_total": 360, "from": "2024-06-01", "to": "2024-06-30"})
    home.api.post(f"{H}/tariff/suppliers", {"utility": "us-11-CA"})
    opening = "This rests mostly on estimated prices: the real ones of your own tariff"
    assert compared(home)[0]["summary"].startswith(opening)
    assert "B-TOU" not in str(home.api.get(f"{H}/advice"))


def test_daily_readings_cannot_vouch_for_a_plan_with_hours(home_in):
    home = home_in(hours=24)
    choose(home, "us-11-CA/tiered")
    assert compared(home)[0]["summary"].startswith("This is only an estimate")


def test_urdb_adds_the_newest_version_of_plans_that_ratebook_lacks(home_in, monkeypatch):
    monkeypatch.setenv("HOMEWATT_URDB_KEY", URDB_KEY)
    home = home_in()
    from_urdb = [p["name"] for p in find(home, "bayside ca")["plans"] if p["catalogue"] == "URDB"]
    assert from_urdb == ["B-2 Flat"]
    home.api.put(f"{H}/tariff", {"tariff": {"energy": 0.5}})
    assert home.api.post(f"{H}/tariff/suppliers", {"utility": "us-22-CA"})["areas"] == [
        "Zone 1",
        "Zone 2",
    ]
    assert compared(home)[0]["alone"]
    home.api.patch(f"{H}/tariff/suppliers", {"area": "Zone 2"})
    assert compared(home)[1][:-1] == [("Home, Zone 2", 108)]
    assert "no `rate`" in refusal_of(choose, home, "us-22-CA/odd").detail
    choose(home, "us-22-CA/new")
    ranking, costs = compared(home)
    assert costs == [("Saver, Zone 1", 129.6), ("Home, Zone 1", 144)]
    assert "from Jan 1, 2016 and yours from Jan 1, 2024" in ranking["summary"]
    assert set(reasons(ranking)) == {"Home, Zone 2", "Home CARE, Zone 1", "Supply", "Farmhouse"}
    assert "Saver" not in str(home.api.get(f"{H}/advice"))


def test_a_wrong_key_is_not_echoed_and_ratebook_still_answers(home_in, monkeypatch):
    monkeypatch.setenv("HOMEWATT_URDB_KEY", "not-the-key")
    home = home_in()
    found, refusal = find(home, "bayside ca"), refusal_of(find, home, "fogbank")
    assert len(found["plans"]) == 5 and "403" in found["notes"][0] and refusal.status == 503
    assert "not-the-key" not in f"{found} {refusal.detail}"


@pytest.mark.parametrize("failure", [(500, {}), (200, b"<html>Sign in to the Wi-Fi</html>")])
def test_downloads_are_kept_and_outlast_their_publisher(home_in, publishers, failure):
    home = home_in()
    publishers.failure = failure
    assert refusal_of(find, home, "bayside ca").status == 503
    publishers.failure = None
    plans = find(home, "bayside ca")["plans"]
    publishers.failure, publishers.asked = failure, []
    home.restart()
    assert find(home, "bayside ca")["plans"] == plans and publishers.asked == []
    home.advance(days=10)
    stale = find(home, "bayside ca")
    assert stale["plans"] == plans and "its copy of Jul 1, 2024 is used" in stale["notes"][0]


def test_a_country_with_no_catalogue_is_told_so(home_in, publishers):
    assert refusal_of(find, home_in("EUR"), "75001").code == "NO_CATALOGUE"
    assert publishers.asked == []


def test_octopus_products_are_priced_for_the_postcodes_region(home_in):
    home = home_in("GBP")
    found = find(home, "sw1a 1aa")
    assert (found["utility"]["place"], len(found["plans"]), len(found["export_plans"])) == (
        "London",
        4,
        2,
    )
    for plan, total in (
        ("GO-1", 186.6),  # 30 x (5 x 0.08 + 19 x 0.28 + 0.50)
        ("VAR-1-E7", 193.2),  # 30 x (7 x 0.12 + 17 x 0.30 + 0.50)
        ("VAR-1", 195),
    ):
        tariff = choose(home, f"gb-C/{plan}")["tariff"]
        assert (june(home), tariff.get("hours_zone")) == (total, "UTC" if "E7" in plan else None)
    ranking, costs = compared(home)
    assert costs == [("Agile Octopus", 159), ("Flexible Octopus", 195)]
    assert ranking["summary"].startswith("This rests mostly on estimated prices")
    assert ranking["tariffs"][0]["estimated_percent"] == 66.7  # published from 21 June
    assert set(reasons(ranking)) == {"Octopus Go", "Flexible Octopus, Economy 7"}


def test_an_octopus_export_product_pays_for_exports_and_is_never_the_import_price(home_in):
    home = home_in("GBP", export_kw=0.5)
    choose(home, "gb-C/VAR-1", export_plan="gb-C/OUTGOING-1")
    assert june(home) == 195 - 54
    choose(home, "gb-C/VAR-1", export_plan="gb-C/AGILE-OUTGOING-1")
    assert june(home) == 195 - 18 and compared(home)[1][0] == ("Agile Octopus", 159 - 18)
    assert refusal_of(choose, home, "gb-C/OUTGOING-1").status == 404
    feed = {"tariff": {"octopus": {"product": "OUTGOING-1", "region": "C"}}}
    assert "pays for exports" in refusal_of(home.api.put, f"{H}/tariff", feed).detail
    home.advance(to=NOW + timedelta(hours=2))
    assert june(home) == 195 - 18


def test_australian_retailers_compete_for_one_postcode_and_network(home_in, publishers):
    home, publishers.most_in_a_page = home_in("AUD"), 2
    assert "Add your postcode" in refusal_of(find, home, "wattle").detail
    assert len(find(home, "2000")["utilities"]) == 3
    assert [plan["name"] for plan in find(home, "Wattle 2850")["plans"]] == ["Country"]
    choose(home, "au-wattle-2000/Basic@EME")
    assert june(home) == 270.6  # (720 x 0.30 + 30) x 1.1
    assert reasons(compared(home)[0]) == {
        "Club": "Its terms say: Motor club members",
        "Over the road": "It is for the area called Westgrid.",
        "Tank (controlled load)": "It is for homes with a controlled load.",
        "Welcome": "It is for new customers only.",
    }
    home.api.post(f"{H}/tariff/suppliers", {"utility": "au-gum-2000"})
    ranking, costs = compared(home)
    assert costs == [("Hello", 231), ("Basic", 270.6)] and "from Gum Energy" in ranking["summary"]
    home.api.post(f"{H}/tariff/suppliers", {"utility": "au-opal-2000"})
    assert compared(home)[0]["summary"].startswith("This rests mostly on estimated prices")
