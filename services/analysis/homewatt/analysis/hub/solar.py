"""The solar forecast of Home Assistant's Energy dashboard, such as Solcast's."""

from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from homewatt.analysis.readings.series import Floats, Seconds
from homewatt.shared.context import Context
from homewatt.shared.domain.home_assistant import HomeAssistant
from homewatt.shared.errors import Refusal
from homewatt.shared.stored import Stored

KEY = "home-assistant-solar"
FRESH = timedelta(hours=12)
_HOUR_S, _STEP_S, _DAY_S = 3600, 900, 86_400


class _Provided(BaseModel):
    wh_hours: dict[AwareDatetime, FiniteFloat] = Field(description="By each period's start.")


class SolarForecast(Stored):
    read_at: AwareDatetime
    start_s: int
    kwh: list[float] = Field(description="In each quarter hour from `start_s`.")

    def hourly_kw(self, hour_starts_s: Seconds) -> Floats:
        """NaN for an hour that it does not reach."""
        edges_s = self.start_s + _STEP_S * np.arange(len(self.kwh) + 1)
        kwh = _between(edges_s, np.cumsum([0, *self.kwh]), hour_starts_s, _HOUR_S)
        is_reached = (hour_starts_s + _HOUR_S > edges_s[0]) & (hour_starts_s < edges_s[-1])
        return np.where(is_reached, kwh, np.nan)


def fresh_forecast(ctx: Context) -> SolarForecast | None:
    forecast = ctx.records.get(SolarForecast, KEY)
    return forecast if forecast and ctx.now - forecast.read_at < FRESH else None


def read_forecast(hub: HomeAssistant, now: datetime) -> SolarForecast | None:
    """Those of all the dashboard's arrays are added, over the days that all of them have."""
    provided: dict[str, _Provided] = {}
    with suppress(Refusal, ValidationError), hub.commands() as ask:
        provided = TypeAdapter(dict[str, _Provided]).validate_python(ask("energy/solar_forecast"))
    curves = [_running_total(each.wh_hours) for each in provided.values() if each.wh_hours]
    if not curves or len(curves) < len(provided):
        return None
    first_s = max(now.timestamp() - _DAY_S, min(edges_s[0] for edges_s, _ in curves))
    last_s = min(now.timestamp() + 7 * _DAY_S, *(edges_s[-1] for edges_s, _ in curves))
    starts_s = np.arange(int(first_s) // _STEP_S * _STEP_S, int(last_s), _STEP_S)
    if last_s <= now.timestamp() or not len(starts_s):
        return None
    kwh = np.sum([_between(*curve, starts_s, _STEP_S) for curve in curves], axis=0)
    return SolarForecast(read_at=now, start_s=int(starts_s[0]), kwh=kwh.round(4).tolist())


def _running_total(wh_by_start: dict[datetime, float]) -> tuple[Seconds, Floats]:
    """A period lasts until the next, but no longer than usual: nights are left out."""
    periods = sorted((int(start.timestamp()), wh) for start, wh in wh_by_start.items())
    gaps_s = [later[0] - earlier[0] for earlier, later in pairwise(periods)]
    usual_s = min(_HOUR_S, int(np.median(gaps_s))) if gaps_s else _HOUR_S
    edges_s, totals_kwh = [], [0.0]
    for (start_s, wh), gap_s in zip(periods, [*gaps_s, usual_s], strict=True):
        edges_s += [start_s, start_s + min(gap_s, usual_s)]
        totals_kwh += [totals_kwh[-1] + max(0, wh) / 1000] * 2
    return np.array(edges_s), np.array(totals_kwh[:-1])


def _between(edges_s: Seconds, totals_kwh: Floats, starts_s: Seconds, length_s: int) -> Floats:
    before, after = (np.interp(starts_s + s, edges_s, totals_kwh) for s in (0, length_s))
    return np.asarray(after - before)
