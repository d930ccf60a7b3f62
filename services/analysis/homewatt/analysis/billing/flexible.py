"""The loads that can wait for cheaper hours: metered, estimated, and the household's chores."""

import numpy as np

from homewatt.analysis.billing.shifting import FLEXIBLE_KINDS, FlexibleLoad
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.series import Readings

CHORES = (
    "Laundry and dishes have no circuit, so they are taken to be half of the unexplained use that "
    "is more than 0.5 kW above your usual level, and at most 3 kWh a day."
)
_ABOVE_USUAL_KW, _CHORES_SHARE, _MOST_KWH_A_DAY, _CHORES_KW = 0.5, 0.5, 3.0, 2.0


def chores(readings: Readings, flows: Flows) -> FlexibleLoad | None:
    """None where a monitor would show them, or where the readings tell no time of day."""
    metered = readings.circuits.keys() - readings.estimates.keys()
    hours = (flows.end_s - flows.start_s) / 3600
    fine = hours <= 1
    if len(metered) > 2 or FLEXIBLE_KINDS.keys() & map(circuit_kind, metered) or not fine.any():
        return None
    named_kwh = sum(map(flows.on_intervals, readings.circuits.values()), np.zeros(len(hours)))
    rest_kw = (flows.import_kwh - named_kwh) / hours
    above_kw = rest_kw - max(float(np.median(rest_kw[fine])), 0) - _ABOVE_USUAL_KW
    kwh = _CHORES_SHARE * np.maximum(above_kw, 0) * hours * fine
    most_kwh = _MOST_KWH_A_DAY * hours[fine].sum() / 24
    kwh *= most_kwh / max(most_kwh, kwh.sum())
    return FlexibleLoad("laundry and dishes", kwh, _CHORES_KW, assumed=True)
