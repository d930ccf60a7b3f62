"""A battery's least-cost use over a long series, solved a few days at a time."""

import math
import time

from homewatt.control.planning.model import Model
from homewatt.control.planning.problem import MOST_STEPS, Battery, Problem
from homewatt.control.planning.search import search
from homewatt.shared.contracts.control import BatteryDispatch, DispatchBattery
from homewatt.shared.errors import Invalid, Unavailable

_LONGEST_SERIES = 220_000  # two years of five-minute steps
_STEPS_KEPT = 480
_TIME_LIMIT_S = 22
_NO_LIMIT_KW = 1e5


def dispatch(request: DispatchBattery) -> BatteryDispatch:
    """The battery starts empty. Each stretch is solved with the next day in view."""
    _check(request)
    steps, hours = len(request.net_load_kw), request.step_minutes / 60
    window = min(MOST_STEPS, _STEPS_KEPT + math.ceil(24 / hours))
    efficiency, soc = math.sqrt(request.round_trip_efficiency), 0.0
    deadline = time.monotonic() + _TIME_LIMIT_S
    found = BatteryDispatch(charge_kw=[], discharge_kw=[])
    for first in range(0, steps, _STEPS_KEPT):
        stretch = slice(first, first + window)
        problem = Problem.model_construct(
            step_minutes=request.step_minutes,
            import_price=request.import_price[stretch],
            export_price=request.export_price[stretch],
            base_load_kw=request.net_load_kw[stretch],
            solar_kw=[0.0] * min(window, steps - first),
            import_limit_kw=_NO_LIMIT_KW,
            export_limit_kw=_NO_LIMIT_KW,
            battery=Battery(
                capacity_kwh=request.capacity_kwh,
                soc_start=soc,
                soc_end=None,
                soc_min=0,
                soc_max=1,
                charge_kw=request.power_kw,
                discharge_kw=request.power_kw,
                charge_efficiency=efficiency,
                discharge_efficiency=efficiency,
                may_export=request.may_export,
            ),
        )
        model = Model(problem)
        values = search(model.program, deadline, first_will_do=True).values
        if values is None:
            raise Unavailable(
                "Dispatching the battery took too long. Try a shorter period.", code="TIME_LIMIT"
            )
        schedule = model.schedule(values)
        charge, discharge = schedule.charge_kw[:_STEPS_KEPT], schedule.discharge_kw[:_STEPS_KEPT]
        found.charge_kw += charge
        found.discharge_kw += discharge
        gained_kwh = (sum(charge) * efficiency - sum(discharge) / efficiency) * hours
        soc = min(1.0, max(0.0, soc + gained_kwh / request.capacity_kwh))
    return found


def _check(request: DispatchBattery) -> None:
    series = (request.net_load_kw, request.import_price, request.export_price)
    rules = {
        "one load and two prices for each step": len(set(map(len, series))) == 1,
        f"at most {_LONGEST_SERIES:,} steps": len(request.net_load_kw) <= _LONGEST_SERIES,
        "steps of 1 to 1,440 minutes": 1 <= request.step_minutes <= 1440,
        "a capacity of 0.01 to 100,000 kWh": 0.01 <= request.capacity_kwh <= 100_000,
        "a power of 0 to 10,000 kW": 0 <= request.power_kw <= 10_000,
        "an efficiency of 0.1 to 1": 0.1 <= request.round_trip_efficiency <= 1,
        "loads and prices within 50,000 of zero": all(abs(x) <= 50_000 for s in series for x in s),
    }
    for rule, holds in rules.items():
        if not holds:
            raise Invalid(f"Dispatching a battery needs {rule}. Correct the input.")
