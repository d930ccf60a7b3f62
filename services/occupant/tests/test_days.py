from datetime import datetime, timedelta
from itertools import groupby

import numpy as np
import pytest

from homewatt.occupant.library import Occupant
from homewatt.occupant.survey.codes import CATEGORIES, category_of, place_of
from homewatt.occupant.survey.process import STATE_OF_POSITION, load_process
from homewatt.occupant.survey.reading import read_survey
from homewatt.occupant.survey.states import CATEGORY_OF_STATE, IS_HOME

MONDAY = datetime(2025, 8, 11)


@pytest.fixture(scope="module", params=["O1", "O2", "O3", "O4"])
def week(request):
    """A stratum, and states by step and person."""
    process, random, people = load_process(request.param), np.random.default_rng(1), 600
    days = [process.begin(np.array([0]), random.random(people))[None]]
    for weekday in range(7):
        days.append(
            process.live_day(days[-1][-1], np.array([weekday]), random.random((96, people)))
        )
    return request.param, STATE_OF_POSITION[np.concatenate(days[1:])]


def test_hourly_shares_are_the_surveys(week):
    stratum, states = week
    shares = np.eye(9)[CATEGORY_OF_STATE[states[2::4]]].mean(axis=1).reshape(7, 24, 9)
    simulated = np.array([shares[:5].mean(axis=0), shares[5:].mean(axis=0)])
    assert np.abs(simulated - read_survey(stratum).shares).sum(axis=2).mean() / 2 < 0.025


@pytest.mark.parametrize(
    ("category", "minutes"),
    [("tv", (121, 135, 100, 113)), ("eating", (33, 36, 35, 34)), ("travel", (20, 20, 20, 19))],
)
def test_episodes_last_as_long_as_the_surveys(week, category, minutes):
    stratum, states = week
    doing = CATEGORY_OF_STATE[states] == CATEGORIES.index(category)
    mean = 15 * doing.sum() / (doing[1:] & ~doing[:-1]).sum()
    assert mean == pytest.approx(minutes[int(stratum[1]) - 1], rel=0.07)


def test_nobody_leaves_or_comes_home_without_travelling(week):
    _, states = week
    travelling = CATEGORY_OF_STATE[states] == CATEGORIES.index("travel")
    moved = IS_HOME[states[1:]] != IS_HOME[states[:-1]]
    assert (travelling[1:] | travelling[:-1])[moved].all()
    assert 1 < moved.sum() / 2 / states.shape[1] / 7 < 2.5
    assert IS_HOME[states[12::96]].mean() > 0.97  # at 03:00


def test_one_agents_days_hang_together_across_midnights():
    scheduler = Occupant("O1", 3).scheduler
    codes = [scheduler.sample(MONDAY + timedelta(minutes=15 * n)) for n in range(96 * 70)]
    sleeps = [len(list(s)) for name, s in groupby(map(category_of, codes)) if name == "sleeping"]
    assert 10 < len(list(groupby(codes))) / 70 < 20
    assert 15 * np.mean(sleeps) > 330


def test_the_fixed_baseline_cooks_and_watches_tv_under_the_right_codes():
    fixed = Occupant(scheduler="fixed").scheduler
    hours = {3: "sleeping", 10: "work", 12: "eating", 20: "tv", 5 * 24 + 10: "food_prep"}
    assert {h: category_of(fixed.sample(MONDAY + timedelta(hours=h))) for h in hours} == hours


@pytest.mark.parametrize(
    ("code", "given", "place"),
    [
        ("050101", {}, "away"),
        ("110101", {"previous": "181101"}, "away"),
        ("110101", {"previous": "020201"}, "home"),
        ("130133", {"home_gym": True}, "home"),
        ("130131", {"home_gym": True}, "away"),
        ("070101", {}, "away"),
    ],
)
def test_a_code_has_its_place(code, given, place):
    assert place_of(code, **given) == place
