"""Tariffs worked out from cost columns, which were priced without the billing engine."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.tariff_inference.from_costs import from_costs
from homewatt.shared.errors import Conflict
from homewatt.shared.home import Home
from services.analysis.tests.billing.priced_homes import ZONE, Plan, priced_readings, random_plan
from tests.analysis_shortcuts import bill_readings

HOME = Home(id="h", name="h", timezone=ZONE.key)


def year_on(plan, **more):
    return priced_readings(plan, np.random.default_rng(1), **more)


def with_costs(readings, costs):
    return replace(readings, extras={"cost": replace(readings.imported, kwh=costs)})


def ratio_to_costs(tariff, readings, billing_day=1):
    bills = bill_readings(readings, tariff, ZONE, billing_day)
    return sum(bill.total for bill in bills) / readings.extras["cost"].kwh.sum()


@pytest.mark.parametrize("seed", range(100, 104))
def test_a_random_tariff_is_found_well_enough_to_price_the_year_after(seed):
    rng = np.random.default_rng(seed)
    first = date(2023, 1, 1) + timedelta(int(rng.integers(365)))
    plan = replace(random_plan(rng, first), rise=(date.max, 0))
    home = HOME.model_copy(update={"billing_day": plan.billing_day})
    draft = from_costs(priced_readings(plan, rng, first), None, {}, home)
    next_year = priced_readings(plan, rng, first + timedelta(365))
    assert ratio_to_costs(draft.tariff, next_year, plan.billing_day) == pytest.approx(1, abs=0.02)
    assert draft.tariff.versions[-1].varies_by_hour == bool(plan.peak)


def test_peak_hours_seasons_and_holidays_are_named():
    plan = Plan(0.12, 0.1, (14, 19), weekdays_only=True, summer=0.08, holidays=(date(2023, 7, 4),))
    draft = from_costs(year_on(plan), None, {}, HOME)
    [rates] = draft.tariff.versions
    peaks = {str(p.when[0]): round(p.price, 2) for p in rates.energy if p.name.startswith("Peak")}
    assert peaks == {"Jun-Sep weekdays 14:00-19:00": 0.3, "Oct-May weekdays 14:00-19:00": 0.22}
    assert (rates.holidays, draft.exactness) == (("2023-07-04",), "close")


def test_tiers_show_their_allowance_and_the_billing_day():
    draft = from_costs(year_on(Plan(0.3, tiers=((400, 0.08),), billing_day=14)), None, {}, HOME)
    [period] = draft.tariff.versions[-1].energy
    assert [(t.up_to, round(t.price, 2)) for t in period.tiers] == [(400, 0.3), (None, 0.38)]
    assert draft.billing_day == 14


def test_a_price_rise_is_dated_and_is_no_season():
    before, after = from_costs(
        year_on(Plan(0.2, rise=(date(2023, 8, 17), 0.02))), None, {}, HOME
    ).tariff.versions
    assert after.effective_from == date(2023, 8, 17)
    assert [round(p.price, 2) for p in (*before.energy, *after.energy)] == [0.2, 0.22]


def test_event_days_are_billed_and_do_not_come_back():
    readings = year_on(Plan(0.4, tiers=((350, 0.1),)))
    day, hour = np.divmod(np.arange(8760), 24)
    is_event = np.isin(day, (170, 183, 184, 187, 191, 192, 240)) & (hour >= 15) & (hour < 20)
    costs = (readings.extras["cost"].kwh + 0.6 * readings.imported.kwh * is_event).round(2)
    tariff = from_costs(readings := with_costs(readings, costs), None, {}, HOME).tariff
    assert ratio_to_costs(tariff, readings) == pytest.approx(1, abs=0.003)
    assert tariff.versions[0].riders[0].price == pytest.approx(0.6, abs=0.01)
    assert not tariff.versions[-1].riders


def test_market_prices_give_an_average_that_is_called_rough():
    readings = year_on(Plan(0.2), days=50)
    prices = np.random.default_rng(2).gamma(4, 0.05, 50 * 24)
    readings = with_costs(readings, (readings.imported.kwh * prices).round(2))
    draft = from_costs(readings, None, {}, HOME)
    assert draft.exactness == "rough" and "follow no rule" in draft.basis
    assert len(draft.tariff.versions[0].energy) == 1
    assert ratio_to_costs(draft.tariff, readings) == pytest.approx(1, abs=0.002)


def test_days_that_are_not_yet_priced_are_not_taken_as_free():
    readings = year_on(Plan(0.25), days=40)
    costs = readings.extras["cost"].kwh * (np.arange(40 * 24) < 30 * 24)
    [rates] = from_costs(with_costs(readings, costs), None, {}, HOME).tariff.versions
    assert rates.energy[0].price == pytest.approx(0.25, abs=0.003)


@pytest.mark.parametrize(("count", "hours"), [(1, 1), (3, 1), (30, 1), (70, 24), (12, 730)])
def test_a_few_or_coarse_readings_give_their_one_price(count, hours):
    start_s = 1_672_552_800 + 3600 * hours * np.arange(count)
    bought = Series(start_s, start_s + 3600 * hours, hours * (1.0 + np.arange(count) % 3))
    draft = from_costs(with_costs(Readings(imported=bought), 0.2 * bought.kwh), None, {}, HOME)
    assert [p.price for p in draft.tariff.versions[0].energy] == [pytest.approx(0.2, abs=1e-3)]


def test_costs_in_cents_are_refused():
    readings = year_on(Plan(25), days=3)
    with pytest.raises(Conflict, match="another unit"):
        from_costs(readings, None, {}, HOME)
