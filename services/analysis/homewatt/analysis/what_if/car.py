"""Adding an electric car that charges at home, against one that burns petrol."""

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.billing.shifting import OVERNIGHT
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.slot_grid import SLOT_H, sums
from homewatt.analysis.what_if.best_hours import best_hours
from homewatt.analysis.what_if.fuels import (
    Burnt,
    FuelPrice,
    find_price,
    kwh_in,
    litres_a_gallon,
    price_of,
)
from homewatt.analysis.what_if.item import Item
from homewatt.analysis.what_if.moving import days_from, fill
from homewatt.analysis.what_if.outcome import effect_of, is_priced, saving_of
from homewatt.shared.contracts.purchases import AddCar
from homewatt.shared.domain.wording import clock
from homewatt.shared.errors import Invalid
from homewatt.shared.home import Home

_KWH_A_MILE = 0.33  # at the wall, so with charging losses
_KM_A_MILE = 1.609344
_USUAL_A_YEAR = {"miles": 10_000, "km": 15_000}
_USUAL_MPG = {"USD": 28, "GBP": 40}
_USUAL_LITRES_A_100_KM = 7.5


class Car(Item):
    label = "electric car"

    def __init__(self, home: Home, asked: AddCar, *, needs_fuel: bool = False) -> None:
        """`needs_fuel`: a payback time or the change in carbon is wanted."""
        if asked.miles_per_year and asked.km_per_year:
            raise Invalid("The distance was given twice. Give it in miles or in km.")
        self.purchase = self.asked = asked
        drives_miles = home.temperature_unit == "F" or home.currency == "GBP"
        self.unit = (
            "km" if asked.km_per_year or not (asked.miles_per_year or drives_miles) else "miles"
        )
        km_each = 1 if self.unit == "km" else _KM_A_MILE
        self.leads_with_saving = asked.against_fuel or bool(
            asked.fuel_price or asked.mpg or asked.litres_per_100_km
        )
        litres_a_km, economy = _thirst(asked, home.currency)
        fuel_kwh_each = km_each * litres_a_km * kwh_in("petrol", "litre", home.currency)
        pricing = (home.currency, asked.fuel_price, asked.fuel_unit)
        spent, price = asked.fuel_per_year, find_price("petrol", *pricing)

        distance = asked.miles_per_year or asked.km_per_year
        if spent and price and not distance and self.leads_with_saving:
            distance = round(spent / price.a_kwh / fuel_kwh_each)
        self.distance = distance or _USUAL_A_YEAR[self.unit]
        kwh_each = km_each * _kwh_a_km(asked)
        self.yearly_kwh = self.distance * kwh_each
        if (hours := self.yearly_kwh / 365 / asked.charger_kw) > 24:
            raise Invalid(
                f"That distance needs {hours:.0f} hours of charging a day at {asked.charger_kw:g} "
                "kW. Choose a faster charger or a shorter distance."
            )
        self.assumptions = [
            f"The car takes {100 * kwh_each:.0f} kWh for 100 {self.unit}, the same every day, "
            f"all at home at {asked.charger_kw:g} kW."
        ]
        fuel_kwh = self.distance * fuel_kwh_each
        if price is None and spent:  # no price is known here, so the distance gives the litres
            litres = self.distance * km_each * litres_a_km
            price = FuelPrice("petrol", home.currency, spent / litres, "litre", is_given=False)
        if spent is not None and price:
            self.fuel = Burnt(spent / price.a_kwh, price)
        elif spent is None and (self.leads_with_saving or needs_fuel or asked.price is not None):
            self.fuel = Burnt(fuel_kwh, price_of("petrol", *pricing))
        if self.fuel:
            self.assumptions.append(self.fuel.price.assumption)
        if self.fuel and (spent is None or distance != (asked.miles_per_year or asked.km_per_year)):
            self.assumptions.append(f"The car that it replaces {economy}.")
        if self.fuel and asked.price is not None:
            self.assumptions.append(
                "Its price is what it costs over keeping a car that burns fuel."
            )

    def apply(self, before: Scenario) -> Scenario:
        return _charged(before, self.yearly_kwh, self.asked.charger_kw, self.asked.start_hour)

    def subject(self, report: Report) -> str:
        driven = report.amount("distance a year", self.distance, self.unit)
        return f"an electric car driven {driven} a year"

    def answer(self, report: Report, before: Scenario, after: Scenario) -> None:
        if not is_priced(before):
            return super().answer(report, before, after)
        cost = -saving_of(before, after)
        if self.leads_with_saving:
            result = effect_of(report, before, after, self.other_saving)
            report.say(f"{self.subject(report)} {result}, counting fuel.")
        added = report.money("added to bills a year", cost)
        if self.asked.start_hour is not None:
            when = f"from {clock(self.asked.start_hour)}"
        elif before.rates.varies_by_hour:
            when = f"overnight, {best_hours(before, after, OVERNIGHT)}"
        else:
            when = "overnight"
        subject = "it" if self.leads_with_saving else self.subject(report)
        report.say(f"{subject} would add {added} a year to your bills, charged {when}.")
        each = report.price("price of charging", cost / self.yearly_kwh)
        report.say(f"That is {report.kwh('charging a year', self.yearly_kwh)} at {each}.")
        self._say_other_hours(report, before, cost)
        return self.explain(report, before, after)

    def explain(self, report: Report, before: Scenario, after: Scenario) -> None:
        if self.fuel:
            self.say_fuel(report, before, after)
        if self.other_saving and is_priced(before) and not self.leads_with_saving:
            report.say(f"In all it {effect_of(report, before, after, self.other_saving)}.")

    def _say_other_hours(self, report: Report, before: Scenario, cost: float) -> None:
        hour = OVERNIGHT[0] if self.asked.start_hour is None else None
        other = -saving_of(before, _charged(before, self.yearly_kwh, self.asked.charger_kw, hour))
        if abs(other - cost) > 0.02 * abs(cost) + 1:
            way = "in the cheapest hours" if hour is None else f"from {clock(hour)}"
            report.say(f"Charging {way} would add {report.money(f'charging {way}', other)}.")


def _kwh_a_km(asked: AddCar) -> float:
    if asked.kwh_per_100_km:
        return asked.kwh_per_100_km / 100
    return (1 / asked.miles_per_kwh if asked.miles_per_kwh else _KWH_A_MILE) / _KM_A_MILE


def _thirst(asked: AddCar, currency: str) -> tuple[float, str]:
    """The old car's litres a km, and the same in words."""
    mpg = asked.mpg or (None if asked.litres_per_100_km else _USUAL_MPG.get(currency))
    if mpg:
        return litres_a_gallon(currency) / mpg / _KM_A_MILE, f"does {mpg:g} miles a gallon"
    litres = asked.litres_per_100_km or _USUAL_LITRES_A_100_KM
    return litres / 100, f"takes {litres:g} litres for 100 km"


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
