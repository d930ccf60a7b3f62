"""What analysis remembers of a home never outlives the facts that it came from."""

from datetime import date

from homewatt.analysis.end_uses.as_circuits import with_all_estimates
from homewatt.analysis.readings.series import Readings
from homewatt.analysis.study.loading import load_household
from homewatt.shared.contracts.analysis import GetOutline
from services.analysis.tests.planted import plant, series
from tests.analysis_shortcuts import store_readings

SPRING = "2018-03-01", "2018-05-31"


def test_the_outline_follows_an_import(start):
    ctx = plant(start, imported=series(*SPRING, 1)).harness.context("analysis")
    assert ctx.ask(GetOutline()).last_day == date(2018, 5, 31)
    store_readings(ctx, Readings(circuits={"shed": series("2018-06-01", "2018-06-02", 1)}))
    outline = ctx.ask(GetOutline())
    assert (outline.last_day, [*outline.circuits]) == (date(2018, 6, 2), ["shed"])


def test_a_home_with_nothing_to_estimate_gains_a_car_from_corrected_readings(start):
    circuits = {"shed": series(*SPRING, 0.1)}
    ctx = plant(start, imported=series(*SPRING, 0.5), circuits=circuits).harness.context("analysis")

    def estimated():
        return [*with_all_estimates(ctx, load_household(ctx)).readings.estimates]

    assert estimated() == estimated() == []
    charging = series(*SPRING, lambda at: 0.5 + 7.2 * (at.day % 3 == 0 and 18 <= at.hour < 22))
    store_readings(ctx, Readings(imported=charging))
    assert estimated() == estimated() == ["estimated car charging"]
