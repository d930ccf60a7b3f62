"""Heat pumps, for the rooms or for hot water, against what heats them now."""

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.site import site_of
from homewatt.analysis.study.slot_grid import SLOT_H, SlotGrid, sums
from homewatt.analysis.study.weather import Weather
from homewatt.analysis.what_if.evidence import Evidence, Use
from homewatt.analysis.what_if.fuels import Burnt, kwh_in, price_of, usual_unit
from homewatt.analysis.what_if.item import Item, spread
from homewatt.analysis.what_if.moving import days_from, fill
from homewatt.analysis.what_if.outcome import is_priced, saving_of
from homewatt.analysis.what_if.panels import solar_year
from homewatt.shared.contracts.purchases import AddHeatPump, AddWaterHeater, Fuel
from homewatt.shared.domain.wording import clock
from homewatt.shared.errors import Invalid

_HEATS_BELOW_C = 15.5
_SUPPLY_C = 45
_FIELD_COP = 2.7  # Gibb and others, 2023: the mean of about 550 heat pumps, above -10 °C
_FURNACE_PERCENT = {"gas": 80, "oil": 80, "propane": 80, "resistance": 100}
_TANK_PERCENT = {"gas": 60, "oil": 60, "propane": 60, "resistance": 92}
_TANK_COP, _TANK_KW = 2.8, 0.5
_PEOPLE, _HOT_WATER_KWH_A_DAY_EACH = 3, 2.8  # 60 litres, warmed by 40 °C
_DRAW_HOURS = ((6, 11), (17, 23))


def air_source_cop(outdoor_c: Floats) -> Floats:
    """The fit to makers' data of Staffell and others (2012), for a lift of 15 to 60 °C."""
    lift_c = np.clip(_SUPPLY_C - outdoor_c, 15, 60)
    return 6.81 - 0.121 * lift_c + 0.00063 * lift_c**2


class _HeatPump(Item):
    """It gives the heat that the old heater gave: that one's fuel times its efficiency."""

    cop: float
    old_kwh: float
    added_kwh: Floats

    def __init__(self, asked: AddHeatPump, efficiencies: dict[str, int], question: str) -> None:
        if asked.replaces is None:
            raise Invalid(question, needs=["replaces"])
        self.purchase = self.asked = asked
        self.replaces: Fuel = asked.replaces
        self.efficiency = (asked.old_efficiency_percent or efficiencies[asked.replaces]) / 100
        self.assumptions = [f"The old heater turns {self.efficiency:.0%} of its fuel into heat."]

    def apply(self, before: Scenario) -> Scenario:
        return before.with_load(self.added_kwh)

    def subject(self, report: Report) -> str:
        old = "electric resistance" if self.replaces == "resistance" else self.replaces
        return f"a {self.label} in place of {old}"

    def explain(self, report: Report, before: Scenario, after: Scenario) -> None:
        if is_priced(before):  # otherwise the answer was this figure
            kwh = float(self.added_kwh.sum()) * before.to_a_year
            amount = report.amount("change in kWh a year", kwh, "kWh", signed=False)
            cost = ""
            if self.fuel:
                cost = f", for {report.money('added to bills a year', -saving_of(before, after))}"
            report.say(f"You would use {amount} {'more' if kwh > 0 else 'less'} electricity{cost}.")
        if self.replaces == "resistance":
            old = report.kwh("the old heater's use a year", self.old_kwh)
            report.say(f"That takes the old one to use {old} a year.")
        self.say_fuel(report, before, after)

    def _fuel_given_kwh(self, lived: Scenario) -> float | None:
        """The old heater's fuel in a year, if the household said."""
        asked, currency = self.asked, lived.household.home.currency
        if asked.fuel_used is None and asked.fuel_per_year is None:
            return None
        if self.replaces == "resistance":
            kwh = _electricity_kwh(lived, asked)
        else:
            unit = asked.fuel_unit or asked.fuel_price_unit or usual_unit(self.replaces, currency)
            if asked.fuel_used and asked.fuel_per_year and not asked.fuel_price:
                paid = {
                    "fuel_price": asked.fuel_per_year / asked.fuel_used,
                    "fuel_price_unit": unit,
                }
                self.asked = asked.model_copy(update=paid)
            kwh = (asked.fuel_used or 0) * kwh_in(self.replaces, unit, currency)
            kwh = kwh or (asked.fuel_per_year or 0) / self._burn(1, currency).yearly_cost
        self.assumptions.append(
            f"The {self.label} replaces {asked.share_percent:g}% of the fuel that you gave. Leave "
            "out what goes on anything else, and any fixed charge."
        )
        return kwh * asked.share_percent / 100

    def _burn(self, kwh: float, currency: str) -> Burnt:
        assert self.replaces != "resistance"
        unit = self.asked.fuel_price_unit or self.asked.fuel_unit
        return Burnt(kwh, price_of(self.replaces, currency, self.asked.fuel_price, unit))

    def _without_old(self, lived: Scenario, yearly_kwh: float, shape: Floats) -> Floats:
        """Stop the old heater, and give the electricity that this frees in each slot."""
        self.old_kwh = yearly_kwh
        if self.replaces != "resistance":
            self.fuel = self._burn(yearly_kwh, lived.household.home.currency)
            self.assumptions.append(self.fuel.price.assumption)
            return np.zeros(len(shape))
        if yearly_kwh > lived.use_kwh.sum() * lived.to_a_year and not lived.is_short:
            raise Invalid(
                f"The old heater would use {yearly_kwh:,.0f} kWh a year, which is more than the "
                "whole home did. How many kWh a year does it use?",
                needs=["fuel_used"],
            )
        return spread(lived, yearly_kwh, shape)


class SpaceHeatPump(_HeatPump):
    label = "heat pump"

    def __init__(self, known: Evidence, asked: AddHeatPump) -> None:
        question = (
            "What heats your home now: gas, oil, propane or electric resistance? And about what "
            "does that cost in a year?"
        )
        super().__init__(asked, _FURNACE_PERCENT, question)
        lived, weather = known.lived, known.weather
        year = lived.household.gridder(solar_year(lived)).timeline
        if weather and np.isfinite(weather.on(year, weather.temperature_c)).mean() < 0.9:
            weather = None
        year_c = _outdoor_c(lived, year, weather)
        lived_c = _outdoor_c(lived, lived.year.timeline, weather)[lived.slots]
        year_cold, cold = (np.maximum(_HEATS_BELOW_C - c, 0) for c in (year_c, lived_c))
        self._choose_cop(year_c, year_cold, weather)

        fuel_kwh, shape = self._fuel_given_kwh(lived), cold
        if self.replaces == "resistance":
            use = known.use_of("heating")
            if use and fuel_kwh is None and cold.any():  # a season is scaled by its share of cold
                to_a_year = year_cold.sum() / cold.sum() if lived.is_short else lived.to_a_year
                fuel_kwh = float(use.kwh.sum() * to_a_year) * asked.share_percent / 100
                self.assumptions.append(use.assumption)
            shape = use.kwh if use else cold * lived.use_kwh
        if fuel_kwh is None:
            fuel = (
                "electric heating" if self.replaces == "resistance" else f"{self.replaces} heating"
            )
            raise Invalid(f"About what does your {fuel} cost in a year?", needs=["fuel_per_year"])
        freed_kwh = self._without_old(lived, fuel_kwh, shape)
        used_kwh = spread(
            lived, fuel_kwh * self.efficiency / self.cop, shape / air_source_cop(lived_c)
        )
        self.added_kwh = np.maximum(used_kwh - freed_kwh, -lived.use_kwh)
        self.assumptions.append("It needs no backup heater, and any cooling is not counted.")

    def _choose_cop(self, year_c: Floats, cold: Floats, weather: Weather | None) -> None:
        if self.asked.cop:
            self.cop, source = self.asked.cop, "as you said"
        elif weather and cold.any():
            self.cop = float(cold.sum() / (cold / air_source_cop(year_c)).sum())
            source = (
                f"by the curve of Staffell and others (2012) in your weather ({weather.source})"
            )
        else:
            self.cop, source = _FIELD_COP, "the mean in field studies (Gibb and others, 2023)"
        self.assumptions.append(f"Over a year it gives {self.cop:.2f} kWh of heat a kWh, {source}.")
        if not weather:
            self.assumptions.append(
                "Your weather is unknown, so the heat is spread over a usual winter. Set the "
                "home's location to use real weather."
            )


class WaterHeatPump(_HeatPump):
    label = "heat-pump water heater"

    def __init__(self, known: Evidence, asked: AddWaterHeater) -> None:
        question = "What heats your water now: gas, oil, propane or an ordinary electric tank?"
        super().__init__(asked, _TANK_PERCENT, question)
        self.cop = asked.cop or _TANK_COP
        lived, timeline = known.lived, known.lived.year.timeline
        draws = sum(timeline.between(*hours)[lived.slots].astype(float) for hours in _DRAW_HOURS)
        shape = old_shape = np.asarray(draws)
        fuel_kwh = self._fuel_given_kwh(lived)
        use: Use | None = None
        if self.replaces == "resistance":
            use = known.use_of("water_heater")
            shape, old_shape = (use.kwh, use.kwh) if use else (shape, shape * lived.use_kwh)
        if fuel_kwh is None and use and not asked.people:
            fuel_kwh = float(use.kwh.sum()) * lived.to_a_year
            self.assumptions.append(use.assumption)
        elif fuel_kwh is None:
            people = asked.people or _PEOPLE
            fuel_kwh = 365 * people * _HOT_WATER_KWH_A_DAY_EACH / self.efficiency
            self.assumptions.append(
                f"A household of {people} draws 60 litres (16 US gallons) of hot water a day each."
            )
        freed_kwh = self._without_old(lived, fuel_kwh, old_shape)
        used_kwh = spread(lived, fuel_kwh * self.efficiency / self.cop, shape)
        when = "as the water is used"
        if asked.start_hour is not None:
            used_kwh, when = (
                _from_hour(lived, used_kwh, asked.start_hour),
                f"from {clock(asked.start_hour)}",
            )
        self.added_kwh = np.maximum(used_kwh - freed_kwh, -lived.use_kwh)
        self.assumptions.append(
            f"The new tank gives {self.cop:g} kWh of heat a kWh, and runs {when}. The heat that it "
            "takes from the room is not counted."
        )


def _electricity_kwh(lived: Scenario, asked: AddHeatPump) -> float:
    if asked.fuel_used and asked.fuel_unit in (None, "kwh") and asked.fuel_price is None:
        return asked.fuel_used
    if asked.fuel_used or asked.fuel_price or not is_priced(lived):
        raise Invalid("How many kWh a year does the old heater use?", needs=["fuel_used"])
    a_kwh = float(np.average(lived.prices.average, weights=lived.use_kwh + 1e-9))
    return (asked.fuel_per_year or 0) / max(a_kwh, 1e-3)


def _outdoor_c(lived: Scenario, timeline: SlotGrid, weather: Weather | None) -> Floats:
    """Where the weather is unknown, a temperate year that is coldest on midwinter nights."""
    site = site_of(lived.household.home)
    day_of_year = np.array([day.timetuple().tm_yday for day in timeline.dates])[timeline.day]
    winter = np.cos(2 * np.pi * (day_of_year - 20) / 365) * (
        -1 if site and site.latitude < 0 else 1
    )
    usual_c: Floats = 13 - 10 * winter - 4 * np.cos(2 * np.pi * (timeline.minute / 60 - 4) / 24)
    if weather is None:
        return usual_c
    known_c = weather.on(timeline, weather.temperature_c)
    return np.where(np.isfinite(known_c), known_c, usual_c)


def _from_hour(lived: Scenario, kwh: Floats, hour: float) -> Floats:
    day = days_from(lived, hour)
    day_kwh = sums(day, kwh, int(day[-1]) + 1)
    power_kw = max(_TANK_KW, float(day_kwh.max()) / 20)
    return fill(day, day_kwh, np.full(len(day), power_kw * SLOT_H))
