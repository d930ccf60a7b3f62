"""What a comparison of plans says about the loads that it moved."""

import numpy as np
import pytest

from homewatt.analysis.billing.shifting import FlexibleLoad, shifting_assumption
from homewatt.analysis.end_uses.as_circuits import CIRCUIT_NAMES
from homewatt.analysis.readings.circuits import circuit_label


@pytest.mark.parametrize(
    ("circuit", "has_car", "has_tank"),
    [
        ("dryer", False, False),
        ("car1", True, False),
        ("waterheater1", False, True),
        (CIRCUIT_NAMES["ev"], True, False),
        (CIRCUIT_NAMES["water_heater"], False, True),
    ],
)
def test_only_the_limits_of_what_the_home_has_are_named(circuit, has_car, has_tank):
    said = shifting_assumption([FlexibleLoad(circuit_label(circuit), np.ones(1), 1.0)])
    assert ("A car charges only" in said, "Only half" in said) == (has_car, has_tank)
