"""The levels that a battery plans on."""

from datetime import date
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from homewatt.analysis.forecast import Hours
from homewatt.analysis.spread import LOAD, SOLAR, levels_of, spread_of

ZONE = ZoneInfo("UTC")
PAST, AHEAD = Hours.of_days(date(2025, 5, 1), 42, ZONE), Hours.of_days(date(2025, 6, 12), 2, ZONE)
CLEAR_KW = 4.0 * ((PAST.hour >= 9) & (PAST.hour < 16))


def test_a_steady_home_has_one_level_even_in_an_hour_that_was_never_measured():
    load = levels_of(np.where(PAST.hour == 3, np.nan, 5), PAST, AHEAD, LOAD)
    spread = spread_of(AHEAD, load, levels_of(CLEAR_KW, PAST, AHEAD, SOLAR))
    assert (spread.levels_kw[3], spread.levels_kw[12]) == ([5] * 7, [1] * 7)


def test_a_dull_spell_is_expected_to_go_on_and_then_to_fade():
    sky = np.random.default_rng(0).uniform(0.2, 1, 42)

    def noons_kw(yesterday):
        made_kw = CLEAR_KW * np.append(sky[:-1], yesterday).repeat(24)
        return levels_of(made_kw, PAST, AHEAD, SOLAR).kw.mean(axis=1)[[12, 36]]

    today_kw, tomorrow_kw = noons_kw(1) - noons_kw(0.2)
    assert today_kw > tomorrow_kw > 0 and today_kw > 1


def test_one_huge_hour_hardly_moves_the_next_day():
    usual_kw = np.random.default_rng(1).uniform(0.2, 0.6, len(PAST.hour))
    spiked_kw = np.append(usual_kw[:-1], 11)
    usual, spiked = (levels_of(kw, PAST, AHEAD, LOAD).kw[6:20] for kw in (usual_kw, spiked_kw))
    assert spiked.mean() == pytest.approx(usual.mean(), abs=0.03)


def test_a_weather_forecast_moves_solar_but_never_below_nothing():
    made_kw = CLEAR_KW * np.random.default_rng(2).uniform(0.2, 1, 42).repeat(24)
    dull = levels_of(made_kw, PAST, AHEAD, SOLAR).around(np.full(48, 0.5)).kw[12]
    assert dull[0] == 0 and dull[-1] < 2.5
