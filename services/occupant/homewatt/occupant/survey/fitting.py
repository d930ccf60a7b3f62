"""Fitting the activity process, so that it keeps the survey's hourly shares and episode lengths.

The whole distribution of positions is carried through the week, so nothing is sampled. At each
step, iterative proportional fitting finds the pulls that give the survey's shares; after each week,
the odds of leaving are corrected towards its episode lengths, and places towards its home shares.
"""

from pathlib import Path

import numpy as np

from homewatt.occupant.draws import Floats
from homewatt.occupant.saving import write_text
from homewatt.occupant.steps import STEP_MINUTES, STEPS_PER_DAY
from homewatt.occupant.survey.codes import CATEGORIES
from homewatt.occupant.survey.process import (
    AGES,
    CATEGORY_OF_CHOICE,
    KIND_OF_WEEKDAY,
    NEXT_POSITION,
    POSITIONS,
    Fit,
    choice_weights,
    fit_path,
    load_process,
    target_minutes,
    target_shares,
)
from homewatt.occupant.survey.reading import Survey, read_survey
from homewatt.occupant.survey.states import CATEGORY_OF_STATE, IS_HOME

_SCALINGS_PER_STEP = 60
_CLOSE_ENOUGH = 1e-4
_LEADS_TO = np.eye(len(CATEGORIES))[CATEGORY_OF_CHOICE]  # [position, choice, category]


def fit_process(survey: Survey, weeks: int = 25) -> Fit:
    shares, minutes = target_shares(survey), target_minutes(survey)
    odds, home_pull = 0.6 * STEP_MINUTES / minutes, np.ones(len(CATEGORIES))
    pulls = np.ones_like(shares)
    at_midnight = np.empty((len(shares), POSITIONS))
    chances = np.eye(POSITIONS)[AGES - 1]  # long asleep
    for week in range(weeks):
        weights = choice_weights(survey, odds, home_pull)
        by_category = np.einsum("ktpc,pcg->ktpg", weights, _LEADS_TO)
        time_spent = np.zeros(POSITIONS)
        for kind, days in enumerate(np.bincount(KIND_OF_WEEKDAY)):
            at_midnight[kind] = chances
            for step in range(STEPS_PER_DAY):
                at = kind, step
                pulls[at] = _scale(chances, by_category[at], shares[at], pulls[at])
                flows = weights[at] * pulls[at][CATEGORY_OF_CHOICE]
                flows *= (chances / flows.sum(axis=1))[:, None]
                chances = np.bincount(NEXT_POSITION.ravel(), flows.ravel(), POSITIONS).astype(float)
                time_spent += days * chances
        if week < weeks - 1:
            by_state = time_spent.reshape(-1, AGES)
            total = _by_category(by_state.sum(axis=1))
            odds *= np.clip(STEP_MINUTES * total / _by_category(by_state[:, 0]) / minutes, 0.5, 2)
            odds = np.clip(odds, 1e-3, 20)
            at_home = _by_category(by_state.sum(axis=1) * IS_HOME) / total
            for category, wanted in survey.home_shares.items():
                index = CATEGORIES.index(category)
                home_pull[index] *= np.clip(_odds(wanted) / _odds(at_home[index]), 0.5, 2)
            home_pull = np.clip(home_pull, 0.05, 20)
    return Fit(
        leaving_odds=odds.round(6).tolist(),
        home_pull=home_pull.round(4).tolist(),
        log_pull=np.log(pulls).round(2).tolist(),
        at_midnight=at_midnight.round(5).tolist(),
    )


def write_fit(stratum: str, folder: Path) -> None:
    fit = fit_process(read_survey(stratum, folder))
    write_text(fit_path(stratum, folder), fit.model_dump_json() + "\n")
    load_process.cache_clear()


def _scale(chances: Floats, weights: Floats, wanted: Floats, pull: Floats) -> Floats:
    for _ in range(_SCALINGS_PER_STEP):
        reached = pull * ((chances / (weights @ pull)) @ weights)
        if np.abs(reached - wanted).max() < _CLOSE_ENOUGH:
            break
        pull = pull * wanted / reached
    return np.asarray(np.maximum(pull / pull.max(), 1e-6))


def _by_category(by_state: Floats) -> Floats:
    return np.bincount(CATEGORY_OF_STATE, by_state).astype(float)


def _odds(share: float) -> float:
    return (share + 1e-3) / (1 - share + 1e-3)
