"""The engine against a slow reckoning that asks the clock about every quarter of an hour."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from homewatt.analysis.billing.engine import Biller
from homewatt.analysis.billing.prices import interval_prices
from homewatt.analysis.billing.shifting import FlexibleLoad, Shifter
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.tariffs.catalogue import examples
from homewatt.analysis.tariffs.own_format import tariff_from

# Among them: clocks that change at midnight, or by half an hour, and a quarter-hour offset.
ZONES = "UTC America/Chicago America/Havana America/Santiago Australia/Lord_Howe Asia/Kathmandu"
zones = st.sampled_from(ZONES.split()).map(ZoneInfo)
billing_days = st.integers(1, 31)


@st.composite
def flows(draw, steps_s=(900, 1800, 3600, 86_400)):
    """Up to ten weeks near a clock change, with gaps."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    first_s = draw(st.sampled_from([1_519_862_400, 1_537_000_200, 1_708_000_200]))
    step_s = draw(st.sampled_from(steps_s))
    start_s = np.arange(first_s, first_s + 86_400 * draw(st.integers(1, 70)), step_s)
    start_s = start_s[np.append(True, random.random(len(start_s) - 1) > 0.1)]
    imported, exported = random.random((2, len(start_s)))
    return Flows(start_s, start_s + step_s, imported, exported * (exported > 0.7))


@given(flows(), zones, billing_days, st.integers(0, 95), st.integers(1, 95))
def test_every_kwh_is_billed_once_in_the_period_that_the_wall_clock_shows(
    use, zone, billing_day, start, length
):
    ends = [f"{quarter % 96 // 4}:{quarter % 4 * 15:02}" for quarter in (start, start + length)]
    peak = {"name": "Peak", "days": "weekdays", "hours": "-".join(ends), "price": 1}
    tariff = tariff_from({"energy": [peak, {"name": "Other", "price": 1}]})
    expected = {"Peak": 0, "Other": 0}
    for start_s, end_s, kwh in zip(
        use.start_s.tolist(), use.end_s.tolist(), use.import_kwh.tolist(), strict=True
    ):
        for at in range(start_s, end_s, 900):
            wall = datetime.fromtimestamp(at, zone)
            inside = (
                wall.weekday() < 5 and (4 * wall.hour + wall.minute // 15 - start) % 96 < length
            )
            expected["Peak" if inside else "Other"] += kwh * 900 / (end_s - start_s)
    lines = [line for bill in Biller(tariff, use, zone, billing_day).bills() for line in bill.lines]
    billed = {name: sum(line.quantity for line in lines if line.name == name) for name in expected}
    assert billed == pytest.approx(expected)


@given(flows(), zones, billing_days, st.sampled_from(sorted(examples())))
def test_lines_are_whole_cents_that_add_up_to_the_total(use, zone, billing_day, name):
    for bill in Biller(examples()[name], use, zone, billing_day).bills():
        assert sum(Decimal(str(line.amount)) for line in bill.lines) == Decimal(str(bill.total))
        assert all(abs(x.amount - x.quantity * x.price) < 0.005001 for x in bill.lines)
        assert 0 < bill.coverage <= 1


@given(flows(), zones, st.integers(0, 999), st.sampled_from(["none", "net_metering"]))
def test_the_marginal_price_is_what_a_little_more_adds_to_the_bill(use, zone, place, metering):
    tiers = [{"up_to": 40, "price": 1e5}, {"price": 3e5}]  # dear, so that rounding is nothing
    energy = [{"name": "Peak", "hours": "14-20", "tiers": tiers}, {"price": 5e4}]
    tariff = tariff_from(
        {"energy": energy, "taxes": 8, "metering": metering, "true_up_month": None}
    )
    use = Flows(use.start_s, use.end_s, use.import_kwh + 0.1, 0.05 * use.export_kwh)
    biller, place = Biller(tariff, use, zone), place % len(use.start_s)
    more = use.import_kwh + 0.001 * (np.arange(len(use.start_s)) == place)
    added = biller.total(Flows(use.start_s, use.end_s, more, use.export_kwh)) - biller.total()
    assert added / 0.001 == pytest.approx(interval_prices(biller).marginal[place], rel=0.01)


PAPER_RULES = {  # dear, so that rounding is nothing
    "hours_zone": "Australia/Brisbane",
    "energy": [
        {"name": "Peak", "hours": "14-20", "tiers": [{"up_to": 40, "price": 1e5}, {"price": 3e5}]},
        {"price": 5e4},
    ],
    "riders": [
        {"name": "Gross", "of": "imports", "days": "weekdays", "price": 2e4},
        {
            "name": "Baseline",
            "season": "Mar 10-Oct 5",
            "tiers_per": "day",
            "tiers": [{"up_to": 9, "price": -1e4}, {"price": 0}],
        },
    ],
    "fixed": 1e6,
    "export_price": 1e3,
    "true_up_price": 3e3,
    "discounts": {"percent": 10, "of": "energy"},
    "taxes": {"percent": 8, "of": "charges"},
}


@given(flows(), zones, st.integers(0, 999), st.sampled_from([0.05, 1, 6]), st.booleans())
def test_prices_under_paper_rules_are_what_a_little_more_does_to_the_bills(
    use, zone, place, sunshine, in_money
):
    tariff = tariff_from(PAPER_RULES | {"metering": "net_value" if in_money else "net_billing"})
    use = replace(use, import_kwh=use.import_kwh + 0.1, export_kwh=sunshine * use.export_kwh)
    biller, place = Biller(tariff, use, zone, repeats=True), place % len(use.start_s)
    prices, more = interval_prices(biller), 0.001 * (np.arange(len(use.start_s)) == place)
    for flow, price in (("import_kwh", prices.marginal), ("export_kwh", -prices.export)):
        added = biller.total(replace(use, **{flow: getattr(use, flow) + more})) - biller.total()
        assert added / 0.001 == pytest.approx(price[place], rel=0.01, abs=100)


@given(flows(), zones, st.integers(0, 23))
def test_hours_in_another_zone_are_read_on_that_zones_clock(use, zone, hour):
    peak = {"name": "Peak", "days": "Mon", "hours": f"{hour}-{hour + 1}", "price": 1}
    tariff = tariff_from({"hours_zone": "Pacific/Auckland", "energy": [peak, {"price": 1}]})
    expected = 0
    for start_s, end_s, kwh in zip(use.start_s, use.end_s, use.import_kwh, strict=True):
        for at in range(start_s, end_s, 900):
            wall = datetime.fromtimestamp(at, ZoneInfo("Pacific/Auckland"))
            expected += kwh * 900 / (end_s - start_s) * (wall.weekday() == 0 and wall.hour == hour)
    lines = [line for bill in Biller(tariff, use, zone).bills() for line in bill.lines]
    assert sum(line.quantity for line in lines if line.name == "Peak") == pytest.approx(expected)
    assert sum(line.quantity for line in lines) == pytest.approx(use.import_kwh.sum())


@given(flows(steps_s=(900, 3600)), zones, st.sampled_from(sorted(examples())))
def test_moving_a_load_conserves_energy_and_never_costs_more(use, zone, name):
    biller = Biller(examples()[name], use, zone)
    moved = Shifter(use, [FlexibleLoad("Pump", use.import_kwh / 2, 3)], zone).move(biller)
    net_kwh = [(each.import_kwh - each.export_kwh).sum() for each in (use, moved.flows)]
    assert net_kwh[0] == pytest.approx(net_kwh[1])
    assert moved.total == biller.total(moved.flows) <= biller.total()
    assert min(moved.flows.import_kwh.min(), moved.flows.export_kwh.min()) >= 0
