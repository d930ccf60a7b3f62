"""Adding solar panels. Their output is pvlib's PVWatts model (Dobos, NREL, 2014)."""

import re
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from homewatt.analysis.insight.periods import Period
from homewatt.analysis.insight.rebilling import Scenario
from homewatt.analysis.insight.report import Report
from homewatt.analysis.insight.timeline import SLOT_H
from homewatt.analysis.insight.weather import Weather
from homewatt.analysis.series import Floats
from homewatt.analysis.tariffs.likely_prices import query_unlikely
from homewatt.analysis.what_if.inputs import AddSolar
from homewatt.analysis.what_if.outcome import WhatIf, effect, outcome, saving_of
from homewatt.shared import synthetic_weather
from homewatt.shared.errors import Invalid
from homewatt.shared.home import Home

_LOSSES = 0.14
_DC_TO_AC, _INVERTER = 1.2, 0.96
_POWER_PER_DEGREE_C = -0.0037
_MILD_C = 18.0


@dataclass(frozen=True)
class Site:
    latitude: float
    longitude: float
    guessed_from: str | None = None


def site_of(home: Home) -> Site | None:
    """The home's location, or else that of the city which its time zone is named for."""
    if home.location:
        return Site(home.location.latitude, home.location.longitude)
    if home.synthetic:
        return Site(synthetic_weather.LATITUDE, synthetic_weather.LONGITUDE)
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    angles = r"([+-])(\d\d)(\d\d)\d*([+-])(\d\d\d)(\d\d)\d*"
    if not (found := re.search(rf"\t{angles}\t{re.escape(home.timezone)}\s", table)):
        return None
    latitude, longitude = (
        float(f"{found[at]}1") * (int(found[at + 1]) + int(found[at + 2]) / 60) for at in (1, 4)
    )
    return Site(latitude, longitude, home.timezone.rpartition("/")[2].replace("_", " "))


def solar_year(lived: Scenario) -> Period:
    """A whole year that holds the scenario's days, so that a short file sees every season."""
    return Period.ending(lived.year.period.last, max(365, lived.year.period.days))


def _usual_clearness(latitude: float) -> float:
    """Sunshine as a share of a clear sky's. Higher latitudes are cloudier."""
    return float(np.interp(abs(latitude), [30, 42, 52], [0.80, 0.72, 0.62]))


def hourly_output_kw(site: Site, panels: AddSolar, weather: Weather) -> Floats:
    """Mean AC power in each of the weather's hours. Unknown hours get a usual sky."""
    import pandas as pd
    from pvlib import clearsky, inverter, irradiance, pvsystem, solarposition, temperature

    middles_s = weather.start_s + 1800 + 3600 * np.arange(len(weather.ghi_w_m2))
    times = pd.to_datetime(middles_s, unit="s", utc=True)
    sun = solarposition.get_solarposition(times, site.latitude, site.longitude)
    zenith, azimuth = sun["apparent_zenith"].to_numpy(), sun["azimuth"].to_numpy()
    clear = clearsky.haurwitz(sun["apparent_zenith"])["ghi"].to_numpy()
    ghi = np.where(
        np.isnan(weather.ghi_w_m2), _usual_clearness(site.latitude) * clear, weather.ghi_w_m2
    )
    day_of_year = times.day_of_year.to_numpy()
    split = irradiance.erbs(ghi, zenith, day_of_year)
    is_split = np.isfinite(weather.dni_w_m2 + weather.dhi_w_m2)
    facing = (180 if site.latitude >= 0 else 0) if panels.azimuth is None else panels.azimuth
    on_panels = irradiance.get_total_irradiance(
        panels.tilt,
        facing,
        zenith,
        azimuth,
        np.where(is_split, weather.dni_w_m2, split["dni"]),
        ghi,
        np.where(is_split, weather.dhi_w_m2, split["dhi"]),
        dni_extra=irradiance.get_extra_radiation(day_of_year),
        model="haydavies",
    )["poa_global"]
    cell_c = temperature.faiman(on_panels, np.nan_to_num(weather.temperature_c, nan=_MILD_C))
    dc_kw = (1 - _LOSSES) * pvsystem.pvwatts_dc(on_panels, cell_c, panels.kw, _POWER_PER_DEGREE_C)
    ac_kw: Floats = np.nan_to_num(inverter.pvwatts(dc_kw, panels.kw / _DC_TO_AC / _INVERTER))
    return ac_kw


def output_kwh(
    lived: Scenario, panels: AddSolar, weather: Weather | None
) -> tuple[Floats, float, list[str]]:
    """In each slot and in a year, and what was assumed. A short file gets a mean season's sun."""
    home = lived.household.home
    if (site := site_of(home)) is None:
        raise Invalid(
            "Solar output depends on where you live. Set the home's location, for example with "
            "`homewatt home set --latitude 30.27 --longitude -97.74`.",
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
    kwh *= yearly_kwh / max(1e-9, kwh.sum() * lived.to_a_year)

    facing = "the equator" if panels.azimuth is None else f"a bearing of {panels.azimuth:g}°"
    assumptions = [
        f"Unshaded panels face {facing} at a tilt of {panels.tilt:g}°, and lose {_LOSSES:.0%} to "
        "dirt, wiring and the like."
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


def add_solar(lived: Scenario, asked: AddSolar, weather: Weather | None) -> WhatIf:
    kwh, yearly_kwh, assumptions = output_kwh(lived, asked, weather)
    report, repriced = Report(lived.household.home), lived
    if asked.export_price is not None:
        if not asked.confirmed:
            query_unlikely("An export price", asked.export_price, report.home.currency)
        periods = tuple(p.model_copy(update={"export_price": None}) for p in lived.rates.energy)
        terms = {"metering": "net_billing", "export_price": asked.export_price, "energy": periods}
        repriced = lived.at(lived.rates.model_copy(update=terms))
    after = repriced.with_solar(kwh)
    answer = effect(report, saving_of(lived, after))
    more = " more" * bool(lived.flows.export_kwh.any() or lived.year.readings.solar)
    report.say(f"Adding {report.given('size', asked.kw, 'kW')} of solar panels {answer}.")
    sent_kwh = (after.flows.export_kwh - lived.flows.export_kwh).sum()
    kept = report.percent("used at home", 100 * (1 - sent_kwh / max(1e-9, kwh.sum())))
    made = report.kwh("output a year", yearly_kwh)
    report.say(f"You would make about {made}{more} a year, and use {kept} of that at home.")
    if repriced is not lived and lived.rates.is_netted:
        report.say("That is with every export paid at your price, in place of net metering.")
    if by_terms := saving_of(lived, repriced):
        amount = report.money("saving from the export price alone", by_terms, signed=False)
        report.say(
            f"It counts {amount} a year that your present exports would "
            f"{'gain' if by_terms > 0 else 'lose'} at that price."
        )
    if not lived.is_timed:
        assumptions.append("Your readings show no time of day, so use is taken as even all day.")
    return outcome(report, lived, after, [*assumptions, export_terms(after)], asked.price)
