"""Adding solar panels."""

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.periods import Period
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.site import Site, site_of
from homewatt.analysis.study.slot_grid import SLOT_H
from homewatt.analysis.study.weather import Weather
from homewatt.analysis.what_if import photovoltaics
from homewatt.analysis.what_if.item import Item, spread
from homewatt.analysis.what_if.outcome import is_priced, saving_of
from homewatt.analysis.what_if.switching import with_export_price
from homewatt.shared.contracts.purchases import AddSolar
from homewatt.shared.errors import Invalid

_MILD_C = 18.0


def solar_year(lived: Scenario) -> Period:
    """A whole year that holds the scenario's days, so that a short file sees every season."""
    return Period.ending(lived.year.period.last, max(365, lived.year.period.days))


def _usual_clearness(latitude: float) -> float:
    """Sunshine as a share of a clear sky's. Higher latitudes are cloudier."""
    return float(np.interp(abs(latitude), [30, 42, 52], [0.80, 0.72, 0.62]))


def hourly_output_kw(site: Site, panels: AddSolar, weather: Weather) -> Floats:
    """Mean AC power in each of the weather's hours. Unknown hours get a usual sky."""
    middles_s = weather.start_s + 3600 * (np.arange(len(weather.ghi_w_m2)) + 0.5)
    sun = photovoltaics.sun_at(middles_s, site.latitude, site.longitude)
    usual = _usual_clearness(site.latitude) * photovoltaics.clear_sky_w_m2(sun)
    ghi = np.where(np.isnan(weather.ghi_w_m2), usual, weather.ghi_w_m2)
    measured = weather.dni_w_m2, weather.dhi_w_m2
    is_measured = np.isfinite(measured).all(axis=0)
    dni, dhi = np.where(is_measured, measured, photovoltaics.direct_and_diffuse(sun, ghi))
    facing = (180 if site.latitude >= 0 else 0) if panels.azimuth is None else panels.azimuth
    light_w_m2 = photovoltaics.on_panels_w_m2(sun, panels.tilt, facing, ghi, dni, dhi)
    air_c = np.nan_to_num(weather.temperature_c, nan=_MILD_C)
    return photovoltaics.ac_power_kw(light_w_m2, air_c, panels.size_kw, panels.loss_percent)


def output_kwh(
    lived: Scenario, panels: AddSolar, weather: Weather | None, *, as_lived: bool = False
) -> tuple[Floats, float, list[str]]:
    """In each slot and in a year, and what was assumed.

    A short file gets a mean season's sun, unless the panels were there `as_lived`.
    """
    home = lived.household.home
    if (site := site_of(home)) is None:
        raise Invalid(
            "Solar output depends on where you live, so set the home's location.",
            code="NO_LOCATION",
        )
    year = lived.household.gridder(solar_year(lived)).timeline
    if weather is None:
        unknown = np.full(len(year.day) // 4 + 2, np.nan)
        weather = Weather(
            int(year.edges_s[0]) // 3600 * 3600, unknown, unknown, unknown, unknown, ""
        )
    hourly_kw = hourly_output_kw(site, panels, weather)
    yearly_kwh = SLOT_H * float(np.nansum(weather.on(year, hourly_kw)))
    kwh = SLOT_H * np.nan_to_num(weather.on(lived.year.timeline, hourly_kw))[lived.slots]
    if not as_lived and kwh.any():
        kwh = spread(lived, yearly_kwh, kwh)

    facing = "the equator" if panels.azimuth is None else f"a bearing of {panels.azimuth:g}°"
    assumptions = [
        f"The panels face {facing} at a tilt of {panels.tilt:g}°, and lose "
        f"{panels.loss_percent:g}% to dirt, wiring and shade."
    ]
    if np.isfinite(weather.ghi_w_m2).mean() > 0.9:
        assumptions.append(f"Sunshine: {weather.source}.")
    else:
        assumptions.append(
            "Your sunshine is unknown, so a usual sky for the latitude is assumed, and output "
            "could be off by a quarter. Set the home's location to use real weather."
        )
    if site.guessed_from:
        assumptions.append(f"The home has no location, so {site.guessed_from}'s is used.")
    return kwh, yearly_kwh, assumptions


def export_terms(scenario: Scenario) -> str:
    return {
        "none": "Your tariff pays nothing for exports. Give a price for them if you would be paid.",
        "net_metering": "Exports are netted against use, as your tariff says.",
        "net_value": "Exports earn their own hour's retail price, as your tariff says.",
        "net_billing": "Exports are paid at the export price.",
        "buy_all_sell_all": "All output is sold, and all use is bought, as your tariff says.",
    }[scenario.rates.metering]


def _size_to_cover_kw(lived: Scenario, asked: AddSolar, weather: Weather | None) -> float:
    _, kwh_a_kw, _ = output_kwh(lived, asked.model_copy(update={"kw": 1}), weather)
    net_kwh = float((lived.flows.import_kwh - lived.flows.export_kwh).sum()) * lived.to_a_year
    if net_kwh <= 0:
        raise Invalid("You already export as much as you buy. Give a size in kW to price more.")
    size_kw = net_kwh * (asked.covers_percent or 0) / 100 / max(1, kwh_a_kw)
    return float(np.clip(round(size_kw, 1), 0.1, 200))


class Panels(Item):
    label = "solar panels"

    def __init__(self, lived: Scenario, asked: AddSolar, weather: Weather | None) -> None:
        if asked.covers_percent and not (asked.kw or asked.panels):
            asked = asked.model_copy(update={"kw": _size_to_cover_kw(lived, asked, weather)})
        if asked.price_per_watt and asked.price is None:
            asked = asked.model_copy(update={"price": 1000 * asked.size_kw * asked.price_per_watt})
        self.purchase = self.asked = asked
        self.kwh, self.yearly_kwh, self.assumptions = output_kwh(lived, asked, weather)
        self.are_more = bool(lived.flows.export_kwh.any() or lived.year.readings.solar)
        if asked.panels and not asked.kw:
            self.assumptions.append(f"Each of {asked.panels} panels is {asked.panel_watts:g} W.")
        if asked.covers_percent:
            share = f"{asked.covers_percent:g}%"
            self.assumptions.append(
                f"They are sized to make {share} of the kWh that you would buy."
            )
        if not lived.is_timed:
            self.assumptions.append("Your readings show no time of day, so use is taken as even.")

    def apply(self, before: Scenario) -> Scenario:
        return self._repriced(before).with_solar(self.kwh)

    def subject(self, report: Report) -> str:
        size = report.given("solar size", self.asked.size_kw, "kW")
        panels = self.asked.panels or round(1000 * self.asked.size_kw / self.asked.panel_watts)
        is_counted = self.asked.covers_percent or (self.asked.panels and not self.asked.kw)
        count = f" (about {report.count('panels', panels, 'panel')})" if is_counted else ""
        return f"adding {size}{' more' * self.are_more} of solar panels{count}"

    def explain(self, report: Report, before: Scenario, after: Scenario) -> None:
        sent_kwh = (after.flows.export_kwh - before.flows.export_kwh).sum()
        kept = report.percent("used at home", 100 * (1 - sent_kwh / max(1e-9, self.kwh.sum())))
        made = report.kwh("output a year", self.yearly_kwh)
        report.say(
            f"They would make about {made} a year, and you would use {kept} of that at home."
        )
        repriced = self._repriced(before)
        if repriced is not before and before.rates.is_netted:
            report.say("That is with every export paid at your price, in place of net metering.")
        if by_terms := saving_of(before, repriced):
            amount = report.money("saving from the export price alone", by_terms, signed=False)
            report.say(
                f"It counts {amount} a year that your present exports would "
                f"{'gain' if by_terms > 0 else 'lose'} at that price."
            )

    def _repriced(self, scenario: Scenario) -> Scenario:
        price, currency = self.asked.export_price, scenario.household.home.currency
        if price is None or not is_priced(scenario):
            return scenario
        return scenario.at(with_export_price(scenario.rates, price, currency, self.asked.confirmed))
