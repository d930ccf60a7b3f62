"""What America's homes own, and how they are run.

Shares are national, from the housing characteristics of NREL's ResStock, which takes most of them
from the 2020 Residential Energy Consumption Survey (RECS). What is assumed says so.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from homewatt.occupant.draws import Flags, Floats, Ints, Keys, between, uniform
from homewatt.occupant.homes.households import RATED_KW, Habits, Households
from homewatt.occupant.homes.options import Charging, Owned
from homewatt.shared.domain.temperatures import change_in_celsius

_SHARES: dict[Owned, float] = {
    "air_conditioning": 1.0,  # assumed, for Austin; 0.89 nationally
    "electric_range": 0.62,
    "second_refrigerator": 0.26,
    "freezer": 0.33,
}
_ELECTRIC_DRYER_SHARE = 0.82  # of dryers
_GAS_KITCHEN_SHARE = 0.3  # assumed: the microwave, kettle and toaster
_FREEZER_AS_REFRIGERATORS = 0.8  # assumed

_C_PER_F = change_in_celsius(1, "F")
# 68 stands for 68 °F and below.
_COOLING_F = {68: 0.218, 70: 0.190, 72: 0.198, 75: 0.188, 76: 0.080, 78: 0.079, 80: 0.047}
_NIGHT_COOLING_WAYS = {-1: 0.245, 1: 0.082, 0: 0.673}  # down, up, or left alone
_NIGHT_HEATING_WAYS = {-1: 0.406, 0: 0.594}
_NIGHT_HEATING_STEP_F = {3: 0.611, 6: 0.276, 12: 0.113}
_NIGHT_COOLING_STEP_C = 3 * _C_PER_F  # assumed: the commonest step for heating

# 59% of cars charge at level 1. That half of the others have a timer is assumed.
_CHARGING_SHARES: dict[Charging, float] = {"slow": 0.59, "timer": 0.205, "arrival": 0.205}
_LEVEL_1_KW = 1.44  # 12 A at 120 V
_TIMER_HOURS = dict.fromkeys((22, 23, 0, 1), 0.25)  # assumed

_FT2_PER_M2 = 10.764
_PLUGS_AT_NIGHT_SHARE = 0.036  # of the day's energy, in each hour; OpenStudio-HPXML's schedule


def with_habits(
    homes: Households, ownership: Mapping[Owned, float], charging: Mapping[Charging, float]
) -> Households:
    """A share in `ownership` holds for every stratum and income."""
    keys = homes.keys
    wanted = (*_SHARES.items(), *ownership.items())
    owns: dict[str, Flags] = {name: uniform(keys, name) < share for name, share in wanted}
    has = {name: owns.get(name, kw > 0) for name, kw in homes.appliance_kw.items()}
    if "dryer" not in ownership:
        has["dryer"] &= uniform(keys, "dryer fuel") < _ELECTRIC_DRYER_SHARE
    shares = _charging_shares(charging)
    way = np.array(list(shares))[_drawn(keys, "charging", dict(enumerate(shares.values())))]
    appliance_kw = {name: RATED_KW[name] * has[name] for name in has}
    appliance_kw["ev_charger"] = np.where(way == "slow", _LEVEL_1_KW, RATED_KW["ev_charger"])
    appliance_kw["ev_charger"] *= has["ev_charger"]
    heating_step_c = _drawn(keys, "night step", _NIGHT_HEATING_STEP_F) * _C_PER_F
    return replace(
        homes,
        smart_thermostat=owns.get("smart_thermostat", homes.smart_thermostat),
        heat_pump=owns.get("heat_pump", homes.heat_pump),
        cooled=owns["air_conditioning"] & (homes.cooled | ("air_conditioning" in ownership)),
        cooling_setpoint_c=(_drawn(keys, "cooling", _COOLING_F) - 32) * _C_PER_F,
        always_on_kw=_plugs_at_night_kw(homes) * between(keys, "always on", 0.6, 1.4),
        appliance_kw=appliance_kw,
        kitchen_share=np.where(owns["electric_range"], 1, _GAS_KITCHEN_SHARE),
        refrigerators=1 + owns["second_refrigerator"] + _FREEZER_AS_REFRIGERATORS * owns["freezer"],
        habits=Habits(
            night_cooling_c=_drawn(keys, "night", _NIGHT_COOLING_WAYS) * _NIGHT_COOLING_STEP_C,
            night_heating_c=_drawn(keys, "night", _NIGHT_HEATING_WAYS) * heating_step_c,
            has_car_timer=way == "timer",
            car_timer_hour=_drawn(keys, "car timer", _TIMER_HOURS),
        ),
    )


def _plugs_at_night_kw(homes: Households) -> Floats:
    """OpenStudio-HPXML's regression on RECS 2020, for a detached house's small plug loads."""
    people = homes.stratum.adults + homes.stratum.children
    yearly_kwh = 786.9 + 241.8 * people + 0.33 * _FT2_PER_M2 * homes.floor_area_m2
    return yearly_kwh / 365 * _PLUGS_AT_NIGHT_SHARE


def _charging_shares(given: Mapping[Charging, float]) -> dict[Charging, float]:
    """The ways that are not given share the other cars, in their usual proportions."""
    usual = sum(share for way, share in _CHARGING_SHARES.items() if way not in given)
    left = max(1 - sum(given.values()), 0)
    return {
        way: given[way] if way in given else left * share / usual
        for way, share in _CHARGING_SHARES.items()
    }


def _drawn(keys: Keys, purpose: str, shares: Mapping[int, float]) -> Ints:
    totals = np.cumsum(list(shares.values()))
    chosen = np.searchsorted(totals / totals[-1], uniform(keys, purpose), "right")
    return np.asarray(np.array(list(shares))[chosen])
