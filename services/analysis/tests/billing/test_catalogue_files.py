"""Plans as each catalogue writes them, against bills worked by hand."""

import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.tariff_files import read_tariff
from homewatt.analysis.tariffs.options import TariffOptions
from homewatt.shared.errors import Invalid
from homewatt.shared.home import Home
from homewatt.shared.skills import Upload
from tests.analysis_shortcuts import bill_readings
from tests.made_up_plans import (
    ALL_DAY,
    EVENINGS,
    EVERY_DAY,
    PRODUCTS,
    cdr_plan,
    rate,
    ratebook_plan,
    tariff_period,
    times,
    urdb_record,
)

SYDNEY = ZoneInfo("Australia/Sydney")
HOME = Home(id="home", name="default", timezone=SYDNEY.key, currency="AUD")
PEAK = rate(0.5, times("15:00", "20:59"), kind="PEAK")
OFF_PEAK = rate(0.2, times("21:00", "14:59"), kind="OFF_PEAK")


def read(document, name="plan.json"):
    file = Upload(name=name, content=json.dumps(document).encode())
    return read_tariff(file, TariffOptions(), HOME)


def australian(*periods, **contract):
    return read({"data": cdr_plan("Plan", *periods, **contract)})


def bill(tariff, first="2024-01-01", days=31, kw=lambda at: 1, export_kw=None, controlled_kw=None):
    midnight = datetime.fromisoformat(first).replace(tzinfo=SYDNEY)
    moments = [midnight + timedelta(minutes=30 * n) for n in range(48 * days)]
    start_s = np.array([int(at.timestamp()) for at in moments])

    def series(power):
        return power and Series(start_s, start_s + 1800, np.array([power(t) / 2 for t in moments]))

    extras = {"controlled": series(controlled_kw)} if controlled_kw else {}
    readings = Readings(imported=series(kw), exported=series(export_kw), extras=extras)
    [only] = bill_readings(readings, tariff, SYDNEY)
    return only.total


def caveats(tariff):
    return " ".join(tariff.versions[0].caveats)


@pytest.mark.parametrize(
    ("observance", "peak_days"), [("sunday_to_monday", 21), ("actual_day", 22)]
)
def test_a_ratebook_holiday_on_a_sunday_moves_as_the_plan_says(observance, peak_days):
    holidays = {"holiday_policy": "as_weekend", "holidays": ["independence_day"]}
    schedule = {**holidays, "holiday_observance": observance}
    tariff = read(ratebook_plan("P", [0.1, 1.1], EVENINGS, ALL_DAY, schedule=schedule))
    assert bill(tariff, "2021-07-01") == pytest.approx(74.4 + 15.5 + 5 * peak_days)


def test_part_of_a_bill_is_not_taken_for_the_whole():
    assert "covers delivery only" in caveats(
        read(urdb_record("a", "P", 0.1, servicetype="Delivery"))
    )
    assert "probably covers delivery only" in caveats(read(ratebook_plan("P", [0.05])))
    unsupported = [{"kind": "demand_charge", "detail": "of $5"}]
    assert "Not billed: demand charge of $5" in caveats(
        read(ratebook_plan("P", [0.2], unsupported=unsupported))
    )


def test_gst_follows_discounts_and_spares_exports():
    tariff = australian(
        tariff_period(PEAK, OFF_PEAK),
        discounts=[
            {"type": "GUARANTEED", "percentOfUse": {"rate": "0.1"}},
            {"type": "CONDITIONAL", "displayName": "On time", "percentOfBill": {"rate": "0.5"}},
        ],
        controlledLoad=None,
        fees=[{"type": "MEMBERSHIP", "term": "FIXED", "description": "Just $11 per month."}],
        solarFeedInTariff=[
            {"payerType": "GOVERNMENT", "singleTariff": rate(0.44)},
            {"payerType": "RETAILER", "singleTariff": rate(0.12)},
            {"payerType": "RETAILER", "singleTariff": rate(0.05)},
        ],
    )
    energy = 31 * (6 * 0.5 + 18 * 0.2)
    expected = (0.9 * energy + 31 + 10) * 1.1 - 31 * 2 * 0.05
    assert bill(tariff, export_kw=lambda at: 2 * (at.hour == 12)) == pytest.approx(
        expected, abs=0.01
    )
    assert all(words in caveats(tariff) for words in ("On time", "government", "12c"))


@pytest.mark.parametrize(("zone", "price"), [("LOCAL", 0.5), ("AEST", 0.2)])
def test_hours_in_standard_time_do_not_move_in_summer(zone, price):
    tariff = australian(tariff_period(PEAK, OFF_PEAK, dailySupplyCharge="0"), timeZone=zone)
    assert bill(tariff, days=1, kw=lambda at: 100 * (at.hour == 15)) == pytest.approx(110 * price)


def test_feed_in_hours_need_not_match_those_of_use():
    evening = {"rates": [{"unitPrice": "0.3"}], "timeVariations": [times("18:00", "21:59")]}
    feed_in = [{"timeVaryingTariffs": evening}]
    tariff = australian(tariff_period(PEAK, OFF_PEAK), solarFeedInTariff=feed_in)
    assert bill(tariff, days=1, export_kw=lambda at: 1) == pytest.approx(7.6 * 1.1 - 4 * 0.3)


def test_steps_are_sizes_and_a_peaks_steps_fill_only_at_peak():
    steps = [
        {"unitPrice": "0.1", "volume": 2},
        {"unitPrice": "0.2", "volume": 3},
        {"unitPrice": "1"},
    ]
    daily = {"rates": steps, "period": "P1D"}
    assert bill(australian(tariff_period(daily)), days=10) == pytest.approx(11 * (0.8 + 19 + 1))
    at_peak = australian(tariff_period(PEAK | daily, OFF_PEAK))
    assert bill(at_peak, days=10) == pytest.approx(11 * (0.8 + 1 + 3.6 + 1))
    quarterly = {"rates": [{"unitPrice": "0.1", "volume": 900}, steps[-1]], "period": "P3M"}
    assert bill(australian(tariff_period(quarterly))) == pytest.approx(1.1 * (30 + 444 + 31))


def test_a_controlled_load_and_seasons_have_their_own_prices():
    summer = tariff_period(rate(0.4), startDate="11-01", endDate="03-31", dailySupplyCharge="2")
    winter = tariff_period(rate(0.3), startDate="04-01", endDate="10-31")
    loads = [{"singleRate": rate(0.1, dailySupplyCharge="0.5")}, {"singleRate": rate(0.2)}]
    tariff = australian(summer, winter, controlledLoad=loads)
    for first, a_day in (("2024-01-01", 18 * 0.4 + 2), ("2024-07-01", 18 * 0.3 + 1)):
        total = bill(tariff, first, 10, controlled_kw=lambda at: 0.25)
        assert total == pytest.approx(11 * (a_day + 6 * 0.1 + 0.5))
    assert "second controlled load" in caveats(tariff)


def demand(amount, description, start="00:00", end="00:00", per="DAY"):
    hours = {"startTime": start, "endTime": end}
    return {"amount": str(amount), "description": description, "chargePeriod": per, **hours}


def test_demand_whose_window_is_only_described_is_billed_in_that_window():
    charges = [
        demand(0.4, "Highest use in Nov - Mar, Mon - Fri, 16:00 - 20:00."),
        demand(0.1, "April to October, 4pm to 8pm", per="MONTH"),
    ]
    tariff = australian(tariff_period(rate(0), dailySupplyCharge="0", demandCharges=charges))

    def kw(at):
        return 9 if at.hour == 12 else 5 if at.weekday() == 6 else 2

    assert bill(tariff, kw=kw) == pytest.approx(2 * 0.4 * 31 * 1.1)
    assert bill(tariff, "2024-07-01", kw=kw) == pytest.approx(5 * 0.1 * 31 * 1.1, abs=0.01)


def _australian(*rates, **fields):
    return cdr_plan("Plan", tariff_period(*rates, **fields))


_PRICES = [{"value_inc_vat": 15, "valid_from": "2024-01-01T00:00:00Z"}]
_LINK = "https://octopus.invalid/v1/products/{}/electricity-tariffs/x/{}/?page=2"


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (_australian(PEAK), "no price for 00:00 on Mondays"),
        (
            _australian(PEAK, rate(0.2, times("00:00", "23:59", EVERY_DAY), kind="OFF_PEAK")),
            "two prices for 15:00",
        ),
        (_australian(PEAK | {"timeOfUse": [times("3pm", "9pm")]}), "start time"),
        (_australian(rate("n/a")), "unit price"),
        (_australian(rate(0.2), endDate="02-31"), "end date"),
        (_australian(rate(0.2), demandCharges=[demand(0.3, "Peak demand")]), "hours are not given"),
        (_australian(rate(0.2), demandCharges=[demand(9, "Over 12 months")]), "looks back"),
        ({"data": {"planId": "GAS1", "gasContract": {}}}, "electricity contract"),
        ({"data": {"plans": []}}, "list of plans"),
        (ratebook_plan("P", [0.2], schema_version=1), "schema_version"),
        (ratebook_plan("P", [0.2], EVENINGS), "no energy price for 16:00"),
        (PRODUCTS[0], "by your postcode"),
        (
            {"results": _PRICES, "next": _LINK.format("OUTGOING-1", "standard-unit-rates")},
            "exports",
        ),
        ({"results": _PRICES, "next": _LINK.format("VAR-1", "night-unit-rates")}, "day and night"),
    ],
)
def test_what_cannot_be_billed_is_refused_with_its_reason(document, reason):
    with pytest.raises(Invalid, match=reason):
        read(document)


def test_one_page_of_octopus_prices_says_that_there_are_more():
    reply = {"results": _PRICES, "next": _LINK.format("AGILE-1", "standard-unit-rates")}
    assert "one page" in caveats(read(reply))
