"""Adding an electric car that charges at home."""

import numpy as np

from homewatt.analysis.billing.shifting import OVERNIGHT
from homewatt.analysis.insight.rebilling import Scenario
from homewatt.analysis.insight.report import Report
from homewatt.analysis.insight.timeline import SLOT_H, sums
from homewatt.analysis.what_if.best_hours import best_hours
from homewatt.analysis.what_if.inputs import AddCar
from homewatt.analysis.what_if.moving import days_from, fill
from homewatt.analysis.what_if.outcome import WhatIf, outcome, saving_of
from homewatt.shared.errors import Invalid
from homewatt.shared.wording import clock

_KWH_A_MILE = 0.33  # at the wall, so with charging losses
_KM_A_MILE = 1.609344
_USUAL_A_YEAR = {"miles": 10_000, "km": 15_000}


def _charged(lived: Scenario, yearly_kwh: float, charger_kw: float, hour: float | None) -> Scenario:
    """The same kWh every day, from an hour or else at the least cost that a night allows."""
    day = days_from(lived, 12 if hour is None else hour)
    room_kwh = np.full(len(day), charger_kw * SLOT_H)
    day_kwh = (
        sums(day, np.ones(len(day)), int(day[-1]) + 1) * yearly_kwh / lived.to_a_year / len(day)
    )
    if hour is not None:
        return lived.with_load(fill(day, day_kwh, room_kwh))
    away = ~lived.year.timeline.between(*OVERNIGHT)[lived.slots]
    price = lived.prices.marginal
    # Among equal prices the quietest slots go first, which spares a demand charge.
    ranks = [price, price + 1e-6 * lived.flows.import_kwh] if lived.rates.demand else [price]
    options = [lived.with_load(fill(day, day_kwh, room_kwh, rank + 1e7 * away)) for rank in ranks]
    return min(options, key=lambda option: option.yearly_cost)


def add_car(lived: Scenario, asked: AddCar) -> WhatIf:
    report = Report(lived.household.home)
    if asked.miles_per_year and asked.km_per_year:
        raise Invalid("The distance was given twice. Give it in miles or in km.")
    in_km = asked.km_per_year or (not asked.miles_per_year and report.home.temperature_unit == "C")
    unit = "km" if in_km else "miles"
    distance = asked.miles_per_year or asked.km_per_year or _USUAL_A_YEAR[unit]
    kwh_each = _KWH_A_MILE / (_KM_A_MILE if in_km else 1)
    yearly_kwh = distance * kwh_each
    if (hours := yearly_kwh / 365 / asked.charger_kw) > 24:
        raise Invalid(
            f"That distance needs {hours:.0f} hours of charging a day at {asked.charger_kw:g} kW. "
            "Choose a faster charger or a shorter distance."
        )

    after = _charged(lived, yearly_kwh, asked.charger_kw, asked.start_hour)
    cost = -saving_of(lived, after)
    added = report.money("added to bills a year", cost)
    if asked.start_hour is not None:
        when = f"from {clock(asked.start_hour)}"
    elif lived.rates.varies_by_hour:
        when = f"overnight, {best_hours(lived, after, OVERNIGHT)}"
    else:
        when = "overnight"
    report.say(
        f"An electric car would add {added} a year to your bills, driven "
        f"{report.amount('distance a year', distance, unit)} and charged {when}."
    )
    each = report.price("price of charging", cost / yearly_kwh)
    report.say(f"That is {report.kwh('charging a year', yearly_kwh)} at {each}.")
    other_hour = OVERNIGHT[0] if asked.start_hour is None else None
    other = -saving_of(lived, _charged(lived, yearly_kwh, asked.charger_kw, other_hour))
    if abs(other - cost) > 0.02 * abs(cost) + 1:
        way = "in the cheapest hours" if other_hour is None else f"from {clock(other_hour)}"
        report.say(f"Charging {way} would add {report.money(f'charging {way}', other)}.")
    if asked.fuel_per_year is not None:
        gain = asked.fuel_per_year - cost
        report.say(
            f"Against {report.money('fuel a year', asked.fuel_per_year)} of fuel, you would be "
            f"{report.money('saving a year', gain, signed=False)} a year "
            f"{'better' if gain >= 0 else 'worse'} off."
        )
    elif asked.price is not None:
        raise Invalid("A payback time needs what you spend on fuel now. Add `fuel_per_year`.")
    assumptions = [
        f"The car takes {100 * kwh_each:.0f} kWh for 100 {unit}, the same every day, all at home "
        f"at {asked.charger_kw:g} kW."
    ]
    return outcome(report, lived, after, assumptions, asked.price, asked.fuel_per_year or 0.0)
