"""The states of a day, each a category of activity in a place, and which may follow which.

Places make days hang together: nobody gets from home to work without travelling, and lunch at the
workplace mostly leads back to work. The weights here are assumptions; the fit corrects them to the
survey, and real transition counts replace `_LIKELY_NEXT` where the tables have them.
"""

import numpy as np

from homewatt.occupant.draws import Floats
from homewatt.occupant.survey.codes import CATEGORIES

STATES = (
    *((category, "home") for category in CATEGORIES if category != "travel"),
    ("travel", "leaving"),
    ("travel", "onward"),
    *((category, "workplace") for category in ("work", "eating", "other")),
    *((category, "out") for category in ("eating", "exercise", "other")),
)
CATEGORY_OF_STATE = np.array([CATEGORIES.index(category) for category, _ in STATES])
IS_HOME = np.array([place == "home" for _, place in STATES])
LEAVING, ONWARD = STATES.index(("travel", "leaving")), STATES.index(("travel", "onward"))

_NEXT_PLACES = {
    "home": {"home": 1.0, "leaving": 1.0},
    "leaving": {"workplace": 1.0, "out": 1.0},
    "onward": {"home": 1.0, "workplace": 0.5, "out": 0.3},
    "workplace": {"workplace": 1.0, "onward": 1.0},
    "out": {"out": 0.3, "onward": 1.0},
}
_LIKELY_NEXT = {
    ("food_prep", "eating"): 8.0,
    ("eating", "food_prep"): 0.7,
    ("eating", "tv"): 2.0,
    ("tv", "sleeping"): 2.0,
    ("sleeping", "other"): 3.0,
    ("sleeping", "travel"): 0.2,
    ("travel", "sleeping"): 0.2,
    ("work", "sleeping"): 0.3,
    ("work", "eating"): 2.0,
    ("work", "other"): 0.3,
}
_BACK_TO_WORK = 20.0


def succession_weights(transitions: Floats | None) -> Floats:
    """[from, to]: how much likelier a state is after another than its frequency alone suggests."""
    lift = _assumed_lift() if transitions is None else _counted_lift(transitions)
    weights: Floats = lift[np.ix_(CATEGORY_OF_STATE, CATEGORY_OF_STATE)]
    for origin, (category, place) in enumerate(STATES):
        for target, (next_category, next_place) in enumerate(STATES):
            weight = _NEXT_PLACES[place].get(next_place, 0.0) * (category != next_category)
            if next_place == "workplace" and next_category != "work":
                weight *= place == "workplace"  # a break is taken from work
            elif next_place == place == "workplace":
                weight *= _BACK_TO_WORK
            weights[origin, target] *= weight
    return weights


def _assumed_lift() -> Floats:
    return np.array([[_LIKELY_NEXT.get((a, b), 1.0) for b in CATEGORIES] for a in CATEGORIES])


def _counted_lift(transitions: Floats) -> Floats:
    counts = transitions + 0.5  # unseen is rare, not impossible
    return np.asarray(counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0)))
