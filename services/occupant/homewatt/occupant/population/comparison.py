"""Simulated homes beside a measured one: yearly use, and the shape of the mean day."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from homewatt.occupant import metrics
from homewatt.occupant.population.totals import MWH_PER_KWH, NO_SIGNAL, Summary

_HOURS_A_YEAR = 8760


class Likeness(BaseModel):
    who: str
    kwh_a_year: int = Field(description="At the mean power of the days compared.")
    peak_hour: int
    mbe: float | None = None
    cvrmse: float | None = Field(None, description="Of the mean day's 24 hours.")
    shape_cvrmse: float | None = Field(None, description="The same, scaled to equal energy.")


def compare(measured_kw: Sequence[float], summary: Summary, days: int) -> list[Likeness]:
    """The measured home, then the mean home of each stratum. `measured_kw` is by hour."""
    measured = np.array(measured_kw)
    yearly_kwh = round(measured.mean() * _HOURS_A_YEAR)
    rows = [Likeness(who="measured", kwh_a_year=yearly_kwh, peak_hour=int(measured.argmax()))]
    for stratum, arms in summary.strata.items():
        totals = arms[NO_SIGNAL]
        by_hour_mwh = np.array(totals.by_step_mwh, float).reshape(24, -1).sum(axis=1)
        simulated = by_hour_mwh / (MWH_PER_KWH * totals.homes * days)
        rows.append(
            Likeness(
                who=stratum,
                kwh_a_year=round(simulated.mean() * _HOURS_A_YEAR),
                peak_hour=int(simulated.argmax()),
                mbe=metrics.mbe(simulated, measured),
                cvrmse=metrics.cvrmse(simulated, measured),
                shape_cvrmse=metrics.cvrmse(
                    simulated * measured.mean() / simulated.mean(), measured
                ),
            )
        )
    return rows
