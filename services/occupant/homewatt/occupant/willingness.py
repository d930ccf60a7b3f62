"""Who agrees to cut back when asked. One agent and a whole population use this same model.

Every weight is an assumption, in log-odds. None has been fitted to a trial of real households.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from homewatt.occupant.draws import Floats, Keys, between
from homewatt.occupant.strata import INCOME_BRACKETS

SignalType = Literal["A", "B", "C"]
SIGNALS: dict[SignalType, str] = {
    "A": "direct order",
    "B": "explanation of the cost",
    "C": "comparison with similar homes",
}
PEAK_PRICE = 0.15
FATIGUE_HALF_LIFE_HOURS = 72

_AT_LOWEST_AND_HIGHEST_INCOME = {"A": (0.1, -0.3), "B": (1.3, -0.2), "C": (0.0, 1.2)}
_PER_DOUBLING_OF_PRICE = {"A": 0.4, "B": 1.0, "C": 0.4}  # at the lowest income
_PER_COMFORT_BAND = -0.8
_PER_RECENT_SIGNAL = -0.45
_HABIT_SPREAD = 1.5
_MILD_OUTDOORS_C = (10, 30)
_DREAD_PER_OUTDOOR_C = 0.1


def thrift(income_bracket: ArrayLike) -> Floats:
    """1 at the lowest income, 0 at the highest."""
    return np.asarray((INCOME_BRACKETS - np.asarray(income_bracket)) / (INCOME_BRACKETS - 1))


def draw_habit(keys: Keys) -> Floats:
    """A lasting leaning: some people nearly always agree, and some hardly ever."""
    return between(keys, "habit", -_HABIT_SPREAD, _HABIT_SPREAD)


def faded(fatigue: float, hours: float) -> float:
    """Each signal adds 1 to fatigue, which then fades."""
    return float(fatigue * 0.5 ** (hours / FATIGUE_HALF_LIFE_HOURS))


def leanings(
    signal: SignalType,
    *,
    income_bracket: ArrayLike,
    comfort_band_c: ArrayLike,
    habit: ArrayLike,
    price: float,
    outdoor_c: float,
    discomfort_c: float,
    fatigue: float,
) -> dict[str, Floats]:
    """The log-odds of agreeing, by cause."""
    careful = thrift(income_bracket)
    poorest, richest = _AT_LOWEST_AND_HIGHEST_INCOME[signal]
    doublings = np.log2(np.clip(price / PEAK_PRICE, 0.25, 8))
    harsh_c = max(_MILD_OUTDOORS_C[0] - outdoor_c, outdoor_c - _MILD_OUTDOORS_C[1], 0)
    strain = (discomfort_c + _DREAD_PER_OUTDOOR_C * harsh_c) / np.asarray(comfort_band_c)
    return {
        "appeal": richest + (poorest - richest) * careful,
        "price": _PER_DOUBLING_OF_PRICE[signal] * careful * doublings,
        "comfort": _PER_COMFORT_BAND * strain,
        "fatigue": np.asarray(_PER_RECENT_SIGNAL * fatigue),
        "habit": np.asarray(habit, float),
    }


def chance_of_agreeing(causes: dict[str, Floats]) -> Floats:
    return np.asarray((1 + np.tanh(sum(causes.values()) / 2)) / 2)
