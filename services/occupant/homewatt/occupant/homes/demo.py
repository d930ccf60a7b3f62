"""The demo household: a family in Austin whose habits leave savings to find.

The car charges as soon as it is home, the pool pump runs into the evening, and the thermostat
never changes. It keeps the first edition of the model, since the manual quotes its figures.
"""

from dataclasses import replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.occupant.draws import Floats
from homewatt.occupant.homes.households import RATED_KW, Households, draw_households
from homewatt.occupant.homes.simulation import Dwellings, Residents
from homewatt.occupant.homes.weather import weather_for
from homewatt.occupant.steps import STEP_MINUTES, STEPS_PER_DAY, days_from, midnight, real_steps
from homewatt.occupant.strata import STRATA
from homewatt.shared.contracts.occupant import DemoReadings
from homewatt.shared.runtime.idle import kept_while_used

_SEED = 2024
_WARM_UP_DAYS = 1


@kept_while_used(most=2)  # demo homes that are made on one day have the same year
def demo_readings(first_day: date, last_day: date, zone: ZoneInfo) -> DemoReadings:
    """Days run side by side, each after its own warm-up, so that none depends on the range."""
    days = days_from(first_day, (last_day - first_day).days + 1)
    warm_from = first_day - timedelta(days=_WARM_UP_DAYS)
    weather = weather_for(warm_from, len(days) + _WARM_UP_DAYS, zone)
    copies, starts = _copies_of_the_home(len(days)), warm_from.toordinal() + np.arange(len(days))
    residents, dwellings = Residents(copies, starts), Dwellings(copies, starts)
    for n in range(_WARM_UP_DAYS + 1):
        lived = dwellings.run_day(residents.live_day(), weather.on(slice(n, n + len(days))))
    order = np.concatenate([real_steps(d, zone) + n * STEPS_PER_DAY for n, d in enumerate(days)])

    def metered(kwh: Floats) -> Floats:
        return np.take(kwh.T, order).round(4)

    circuits = {name: metered(kwh) for name, kwh in lived.circuits_kwh.items()}
    return DemoReadings(
        start=midnight(first_day, zone),
        step_minutes=STEP_MINUTES,
        consumption_kwh=sum(circuits.values(), metered(lived.rest_kwh)).round(4).tolist(),
        solar_kwh=metered(lived.solar_kwh).tolist(),
        circuits_kwh={name: kwh.tolist() for name, kwh in circuits.items()},
    )


def _copies_of_the_home(count: int) -> Households:
    each = np.ones(count)
    return replace(
        draw_households(STRATA["O3"], np.zeros(count, np.int64), _SEED, solar_share=0),
        smart_thermostat=np.zeros(count, bool),
        floor_area_m2=190 * each,
        heat_loss_kw_per_c=0.36 * each,
        heat_pump=np.ones(count, bool),
        cooling_setpoint_c=23.9 * each,
        heating_setpoint_c=20 * each,
        always_on_kw=0.21 * each,
        appliance_kw={name: kw * each for name, kw in RATED_KW.items()},
        pool_start_hour=12 * each,
        solar_kw=5 * each,
    )
