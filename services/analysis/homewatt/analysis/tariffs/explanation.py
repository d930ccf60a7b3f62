"""A tariff in plain words, figures and a picture."""

from datetime import date, datetime, time, timedelta
from statistics import fmean
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.readings.wall_clock import midnight_s
from homewatt.analysis.study.report import HOURS, Report, chart
from homewatt.analysis.tariffs.model import (
    Fixed,
    Metering,
    Period,
    Priced,
    PriceSeries,
    Rates,
    Tariff,
)
from homewatt.analysis.tariffs.own_format import document_of
from homewatt.analysis.tariffs.price_series import quote
from homewatt.analysis.tariffs.windows import MONTHS, Window, day_of_leap_year
from homewatt.shared.domain import wording
from homewatt.shared.home import Home
from homewatt.shared.results import Chart, Fact, Result

_MOST_PERIODS_SPOKEN = 5
_BASES = {"bill": "the bill", "energy": "the energy", "charges": "the charges, export credit apart"}


class PeriodView(BaseModel):
    name: str
    when: str
    prices: list[float] = Field(description="For each kWh, by tier; before riders and tax.")
    in_season: bool


class TariffView(Result):
    name: str
    utility: str
    currency: str
    metering: Metering
    effective_from: date | None
    as_of: date | None
    varies_by_hour: bool
    periods: list[PeriodView]
    tariff: dict[str, Any] = Field(description="In Homewatt's own format, less any price series.")
    fingerprint: str


def explain(tariff: Tariff, home: Home, day: date) -> TariffView:
    rates = tariff.on(day)
    schedule, report = rates.schedule(), Report(home)
    in_season = set(schedule.period[_season(rates, day)].ravel().tolist())
    report.say(f"Your tariff is {rates.name}.")
    if rates.series:
        _say_series(report, rates.series, day)
    _say_energy(report, rates, in_season)
    _say_clock(report, rates, day)
    _say_riders(report, rates)
    _say_controlled_load(report, rates)
    _say_demand(report, rates)
    _say_fixed(report, rates)
    _say_credits(report, rates)
    _say_taxes(report, rates)
    _say_metering(report, rates)
    report.note(*rates.caveats)
    if rates.source:
        dated = f" (as of {wording.day(rates.as_of)})" if rates.as_of else ""
        stop = "" if "://" in rates.source or rates.source.endswith(".") else "."
        report.note(f"Source{dated}: {rates.source}{stop}")
    for before, other in zip((None, *tariff.versions), tariff.versions, strict=False):
        if other.effective_from:
            what = "new prices" if before and before.name == other.name else other.name
            report.note(f"From {wording.day(other.effective_from)}: {what}.")
    if not rates.series and not any(any(priced.prices) for priced in rates.energy):
        report.note("Energy has no price yet. Add a file of prices to the tariff.")
    return TariffView(
        **report.fields(_chart(rates, home, day)),
        name=rates.name,
        utility=rates.utility,
        currency=home.currency,
        metering=rates.metering,
        effective_from=rates.effective_from,
        as_of=rates.as_of,
        varies_by_hour=rates.varies_by_hour,
        periods=[
            PeriodView(name=p.name, when=_when(p, rates), prices=p.prices, in_season=i in in_season)
            for i, p in enumerate(rates.energy)
        ],
        tariff=document_of(tariff, with_series=False),
        fingerprint=tariff.fingerprint(),
    )


def explain_charge(rates: Rates, home: Home, charge: str) -> Result:
    """Just its `export` credit, `demand` charge or `fixed` charge."""
    say, otherwise = {
        "export": (_say_metering, "pays nothing for exports"),
        "demand": (_say_demand, "has no demand charge"),
        "fixed": (_say_fixed, "has no fixed charge"),
    }[charge]
    report = Report(home)
    say(report, rates)
    if not report.sentences:
        report.notes.clear()
        report.say(f"Your tariff, as it is set here, {otherwise}. If your bill has one, add it.")
    return Result(**report.fields())


def unit_price(amount: float, currency: str) -> str:
    """With as many decimals as the tariff gives, up to five."""
    decimals = len(f"{abs(amount):.5f}".rstrip("0").partition(".")[2])
    return wording.money(amount, currency, max(decimals, wording.minor_digits(currency)))


def _say_energy(report: Report, rates: Rates, in_season: set[int]) -> None:
    periods = sorted(
        enumerate(rates.energy), key=lambda entry: (entry[0] not in in_season, -entry[1].prices[0])
    )
    if rates.series and [period.price for period in rates.energy] == [0]:
        return
    spoken = periods if len(periods) <= _MOST_PERIODS_SPOKEN else periods[: len(in_season)][:12]
    for _, period in spoken:
        price = _price_words(report, period, "kWh")
        when = _aside(_when(period, rates))
        report.say(f"{period.name}{when} {'adds' if rates.series else 'costs'} {price}.")
    if others := [price for _, period in periods[len(spoken) :] for price in period.prices]:
        low, high = (
            _price(report, "Lowest other price", min(others)),
            _price(report, "Highest other price", max(others)),
        )
        report.say(f"Its other prices run from {low} to {high} a kWh.")
    if not rates.varies_by_hour:
        report.say("The price is the same at every hour of the day.")
    elif rates.holidays:
        named = any("hol" in window.days.lower() for p in rates.energy for window in p.when)
        listed = "; ".join(rates.holidays[:20])
        report.note(f"Holidays{'' if named else ' are priced as Sundays'}: {listed}.")


def _say_series(report: Report, series: PriceSeries, day: date) -> None:
    zone = report.home.zone
    instants = np.arange(midnight_s(day, zone), midnight_s(day + timedelta(1), zone), 900)
    quotes = quote(series, instants, zone)
    published = quotes.price[~quotes.estimated].tolist()
    prices, when = (
        (published, f"On {wording.day(day)}") if published else (series.price, "Over all its dates")
    )
    mean, low, high = (
        _price(report, f"{name} price", round(pick(prices), 5))
        for name, pick in (("Mean", fmean), ("Lowest", min), ("Highest", max))
    )
    report.say(
        f"Its price changes through the day. {when} it averages {mean} a kWh, and runs from "
        f"{low} to {high}."
    )
    first, last = (
        datetime.fromtimestamp(s, zone).date() for s in (series.start_s[0], series.end_s[-1] - 1)
    )
    report.note(
        f"Prices are published from {wording.day(first)} to {wording.day(last)}. Any that is "
        "missing is estimated from the nearest week."
    )


def _say_clock(report: Report, rates: Rates, day: date) -> None:
    if not rates.hours_zone:
        return
    noon = datetime.combine(day, time(12), ZoneInfo(rates.hours_zone))
    at_home = noon.astimezone(report.home.zone)
    shift = "which your clock matches" if at_home.time() == noon.time() else ""
    shift = shift or f"whose 12:00 is {at_home:%H:%M} on your clock"
    report.note(
        f"The tariff's hours are those of {rates.hours_zone}, {shift} on {wording.day(day)}."
    )


def _say_riders(report: Report, rates: Rates) -> None:
    flat = [r for r in rates.riders if r.price is not None and not r.when and r.of == "billed"]
    for rider in rates.riders:
        if rider not in flat or len(flat) == 1:
            when, price = _aside(_windows(rider.when)), _price_words(report, rider, "kWh")
            gross = ", on all that you import, before any netting" if rider.of == "imports" else ""
            report.say(f"{rider.name}{when} adds {price}{gross}.")
    if len(flat) > 1:
        total = _price(report, "Riders", sum(rider.prices[0] for rider in flat))
        other = "Other riders" if len(flat) < len(rates.riders) else "Riders"
        report.say(f"{other} add {total} a kWh in all.")
    if flat and any(window.hours or window.days for r in rates.riders for window in r.when):
        report.note(
            "Riders add up, so those with no hours of their own apply at all hours: "
            f"{wording.listing([rider.name for rider in flat])}."
        )


def _say_controlled_load(report: Report, rates: Rates) -> None:
    for load in rates.controlled_load:
        when, price = _aside(_windows(load.when)), _price_words(report, load, "kWh")
        report.say(f"{load.name}{when} is metered apart and costs {price}.")


def _say_demand(report: Report, rates: Rates) -> None:
    for charge in rates.demand:
        when = _aside(_windows(charge.when))
        price = _price_words(report, charge, "kW")
        daily = ", for each day of the cycle" if charge.per == "day" else ""
        report.say(f"{charge.name}{when} costs {price} of the cycle's highest draw{daily}.")


def _say_fixed(report: Report, rates: Rates) -> None:
    def say(name: str, fixed: Fixed) -> None:
        report.fact(name, fixed.amount, f"{report.home.currency}/{fixed.per}")
        amount = unit_price(fixed.amount, report.home.currency)
        season = f" in {fixed.months}" if fixed.months else ""
        report.say(f"{name} is {amount} a {fixed.per}{season}.")

    for fixed in rates.fixed:
        say(fixed.name, fixed)
    if rates.minimum:
        say("The minimum bill", rates.minimum)
    if not rates.fixed and not rates.minimum:
        report.note("The tariff has no fixed or standing charge. If your bill has one, add it.")


def _say_credits(report: Report, rates: Rates) -> None:
    for credit in rates.credits:
        amount = report.money(credit.name, credit.amount)
        limits = [
            f"{bound} {report.given(f'{credit.name}, {bound}', kwh, 'kWh')}"
            for bound, kwh in (("at least", credit.from_kwh), ("at most", credit.up_to_kwh))
            if kwh
        ]
        size = f" of {' and '.join(limits)}" if limits else ""
        when = f" that ends in {credit.months}" if credit.months else ""
        report.say(f"{credit.name} takes {amount} off each bill{size}{when}.")
    for discount in rates.discounts:
        report.fact(discount.name, discount.percent, "%")
        base = "energy" if discount.of == "energy" else "charges"
        report.say(f"{discount.name} takes {discount.percent:g}% off the {base}, before tax.")


def _say_taxes(report: Report, rates: Rates) -> None:
    for tax in rates.taxes:
        report.fact(tax.name, tax.percent, "%")
        report.say(f"{tax.name} is {tax.percent:g}% of {_BASES[tax.of]}.")


def _say_metering(report: Report, rates: Rates) -> None:
    month = rates.true_up_month and MONTHS[rates.true_up_month - 1].title()
    if rates.metering == "net_metering":
        ending = "it never expires"
        if month:
            paid = f"paid at {_price(report, 'True-up price', rates.true_up_price)} a kWh"
            ending = f"what is left in {month} is {paid if rates.true_up_price else 'lost'}"
        report.say(f"Exports offset imports and any surplus rolls over; {ending}.")
    elif rates.metering == "net_value":
        ending = f"to the true-up in {month}, when any that is left is lost"
        report.say(
            "Exports earn the retail price of their own hour, and the money is carried "
            f"{ending if month else 'from bill to bill, and never expires'}."
        )
        if month and rates.true_up_price:
            price = _price(report, "True-up price", rates.true_up_price)
            report.say(f"A year's exports beyond its imports are paid at {price} a kWh.")
    elif rates.metering != "none":
        prices = sorted(set(map(rates.export_price_of, rates.energy)))
        if prices == [0] and not (rates.series and rates.series.export_price):
            report.note("The tariff gives no export price. If you have solar, add one to it.")
            return
        earned = " to ".join(
            _price(report, "Export price", p) for p in sorted({prices[0], prices[-1]})
        )
        earned = (
            "the published price"
            if rates.series and rates.series.export_price
            else f"{earned} a kWh"
        )
        both = "All use is billed, and all solar production earns"
        report.say(f"{'Exports earn' if rates.metering == 'net_billing' else both} {earned}.")


def _price(report: Report, name: str, amount: float, unit: str = "kWh") -> str:
    report.facts.append(
        Fact(name=name, value=round(amount, 5), unit=f"{report.home.currency}/{unit}")
    )
    return unit_price(amount, report.home.currency)


def _price_words(report: Report, priced: Priced, unit: str) -> str:
    if priced.price is not None:
        return f"{_price(report, priced.name, priced.price, unit)} a {unit}"
    steps: list[str] = []
    for number, tier in enumerate(priced.tiers, 1):
        price = _price(report, f"{priced.name}, tier {number}", tier.price, unit)
        bound = "above that"
        if tier.up_to:
            bound = f"up to {report.given(f'{priced.name}, tier {number} limit', tier.up_to, unit)}"
        first = f"{price} a {unit} {bound}" + (f" a {priced.tiers_per}" if unit == "kWh" else "")
        steps.append(f"{price} {bound}" if steps else first)
    return wording.listing(steps)


def _when(period: Period, rates: Rates) -> str:
    if not period.when:
        return "all other times" if len(rates.energy) > 1 else "all times"
    on_a_clock = rates.hours_zone and any(window.hours for window in period.when)
    return _windows(period.when, period.name) + (f" {rates.hours_zone}" if on_a_clock else "")


def _aside(when: str) -> str:
    return "" if when in ("", "all day", "all times") else f", {when.removesuffix(' all day')},"


def _windows(windows: tuple[Window, ...], name: str = "") -> str:
    phrases = [str(window).replace("00:00-24:00", "all day") for window in windows]
    if len({window.season for window in windows}) == 1 and f"({windows[0].season})" in name:
        phrases = [phrase.removeprefix(windows[0].season).strip() for phrase in phrases]
    return "; ".join(phrases)


def _season(rates: Rates, day: date) -> int:
    return int(rates.schedule().season_of_day[day_of_leap_year(day)])


def _chart(rates: Rates, home: Home, day: date) -> Chart | None:
    if not rates.varies_by_hour:
        return None
    schedule, unit = rates.schedule(), f"{home.currency}/kWh"
    slots = np.searchsorted(schedule.slot_starts_min, 60 * np.arange(24), "right") - 1
    prices = rates.price_table()[:, :, slots]
    clock = f" ({rates.hours_zone})" if rates.hours_zone else ""
    if rates.series:
        zone = ZoneInfo(rates.hours_zone or home.timezone)
        hours = [datetime(day.year, day.month, day.day, h, tzinfo=zone) for h in range(24)]
        quotes = quote(rates.series, np.sort([int(hour.timestamp()) for hour in hours]), home.zone)
        row = prices[_season(rates, day), day.weekday()] + quotes.price
        values = np.where(quotes.estimated, np.nan, row)
        title = f"Price on the hour{clock}, {wording.day(day)}"
        return (
            None if quotes.estimated.all() else chart("line", title, unit, HOURS, {"Price": values})
        )
    months = {
        f"{date(2000, m, 15):%b}": prices[_season(rates, date(2000, m, 15)), 2]
        for m in range(1, 13)
    }
    return chart("heatmap", f"Weekday price by month and hour{clock}", unit, HOURS, {**months})
