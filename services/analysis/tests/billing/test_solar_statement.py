from calendar import monthrange

import pytest

from homewatt.analysis.readings.series import Readings
from homewatt.shared.errors import Refusal
from services.analysis.tests.billing.building import by_hour
from tests.analysis_shortcuts import store_readings

H = "/v1/homes/default"
SUNNY = range(4, 10)
IN_MONEY = {"energy": 0.5, "minimum": 10, "metering": "net_value", "true_up_price": 0.03}


@pytest.fixture
def home(start):
    harness = start("analysis")
    harness.home()
    return harness


def statement(home, tariff, first, end, **query):
    """200 kWh are imported in each month, and 300 exported in each sunny one."""

    def daily(kwh, at, hour):
        return kwh / monthrange(at.year, at.month)[1] * (at.hour == hour)

    imported = by_hour(first, end, lambda at: daily(200, at, 20))
    exported = by_hour(first, end, lambda at: daily(300, at, 12) * (at.month in SUNNY))
    store_readings(home.context("analysis"), Readings(imported, exported))
    home.api.put(f"{H}/tariff", {"tariff": tariff})
    return home.api.get(f"{H}/bills/solar-statement", query)


def column(result, name):
    return [row[name] for row in result["rows"]]


def test_a_finished_year_shows_the_bank_and_what_was_owed_at_each_bill(home):
    result = statement(home, IN_MONEY, "2017-01-01", "2018-03-01", on="2017-06-01")
    net_charges = [100, 200, 300, 250, 200, 150, 100, 50, 0, 100, 200, 300]
    assert column(result, "energy_charges_so_far") == net_charges
    assert column(result, "banked_value") == [0, 0, 0, 50, 100, 150, 200, 250, 300, 200, 100, 0]
    beyond_minimum = [max(owed - 10 * count, 0) for count, owed in enumerate(net_charges, 1)]
    assert column(result, "true_up_so_far") == beyond_minimum
    assert sum(column(result, "total")) == 300
    assert result["summary"].startswith("Your true-up on Dec 31, 2017 comes to $180.00 to pay.")
    assert [year["to"] for year in result["years"]] == ["2017-12-31", "2018-12-31"]


def test_the_true_up_ahead_is_estimated_from_the_year_before(home):
    result = statement(home, IN_MONEY, "2017-01-01", "2018-07-01")
    assert result["estimated"] and column(result, "estimated") == [False] * 6 + [True] * 6
    assert result["true_up"] == result["facts"][0]["value"] == pytest.approx(180, abs=10)
    assert "Up to Jun 30, 2018 it stands at $90.00 to pay" in result["summary"]


def test_an_estimated_true_up_comes_with_its_range(home):
    result = statement(home, IN_MONEY, "2017-01-01", "2017-12-01")
    december = 31 * 200 / 30 * 0.5  # at November's daily rate, and 30% either way
    low, high = (200 + december * share - 120 for share in (0.7, 1.3))
    assert result["true_up_range"] == pytest.approx([low, high], abs=0.02)
    assert "between $152.33 and $214.33 to pay" in result["summary"]


def test_a_true_up_of_nothing_in_kwh_is_not_passed_off_as_a_yearly_bill(home):
    result = statement(home, IN_MONEY | {"metering": "net_metering"}, "2017-01-01", "2018-01-01")
    assert result["true_up"] == 0 and result["true_up_range"] is None
    assert "bills energy once a year instead, it has $300.00 to ask for" in result["summary"]


@pytest.mark.parametrize(
    ("month", "total", "kwh", "reasons", "words"),
    [
        (2, 100, 200, [], "the same as"),
        (2, 10, 200, ["billed_yearly"], "minimum charges alone, which we make $10.00"),
        (5, -50, -100, ["billed_yearly"], "energy charges alone"),
        (10, 100, 200, ["billed_yearly"], "before any credit from earlier bills"),
        (12, 181, None, ["billed_yearly"], "year's true-up, which we make $180.00"),
        (2, 70, 200, ["prices"], "differ by $30.00"),
    ],
)
def test_a_statement_that_leaves_energy_to_the_true_up_is_not_blamed_on_prices(
    home, month, total, kwh, reasons, words
):
    statement(home, IN_MONEY, "2017-01-01", "2018-01-01")
    days = {"from": f"2017-{month:02}-01", "to": f"2017-{month:02}-{monthrange(2017, month)[1]}"}
    check = home.api.get(f"{H}/bills/check", {**days, "total": total, "kwh": kwh})
    assert check["reasons"] == reasons and words in check["summary"]


def test_a_yearly_billers_statement_is_known_on_a_tariff_that_nets_kwh_too(home):
    statement(home, IN_MONEY | {"metering": "net_metering"}, "2017-01-01", "2017-06-01")
    paper = {"from": "2017-02-01", "to": "2017-02-28", "total": 10}
    assert home.api.get(f"{H}/bills/check", paper)["reasons"] == ["billed_yearly"]


def test_a_first_summer_is_not_taken_for_the_whole_year(home):
    result = statement(home, IN_MONEY, "2018-04-01", "2018-07-01")
    assert result["true_up"] is None and column(result, "true_up_so_far") == [-3, -6, -9]
    assert "without readings of the same months" in result["summary"]
    assert "$150.00 more than your energy charges" in result["summary"]
    assert "The year began on Jan 1, 2018" in result["summary"]


def test_banked_kwh_are_paid_for_at_the_true_up(home):
    tariff = IN_MONEY | {"metering": "net_metering", "true_up_month": 6}
    result = statement(home, tariff, "2018-03-01", "2018-07-01")
    assert column(result, "banked_kwh") == [0, 100, 200, 300]
    assert result["true_up"] == -9 and "$9.00 paid to you" in result["summary"]


def test_a_tariff_that_pays_monthly_has_no_true_up(home):
    result = statement(home, {"energy": 0.5, "export_price": 0.1}, "2018-05-01", "2018-07-01")
    assert result["true_up"] is None and column(result, "total") == [70, 70]
    assert "no true-up" in result["summary"] and "earned $60.00" in result["summary"]


def test_a_home_with_no_exports_is_told_why_it_has_no_statement(home):
    with pytest.raises(Refusal, match="no exports"):
        statement(home, IN_MONEY, "2018-01-01", "2018-02-01")
