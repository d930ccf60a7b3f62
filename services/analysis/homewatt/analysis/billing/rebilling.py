"""A home's own days, ready to be changed and billed again by the real engine."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from homewatt.analysis.billing.engine import Bill, Biller, notes_of
from homewatt.analysis.billing.prices import IntervalPrices, interval_prices
from homewatt.analysis.readings.flows import Flows, flows_of
from homewatt.analysis.readings.series import Floats, Indices, Mask, Series
from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.periods import month_start
from homewatt.analysis.study.selection import Household, Study, study
from homewatt.analysis.study.short_year import NEARLY_A_YEAR_DAYS
from homewatt.analysis.study.slot_grid import WHOLE, Gridder, Load, days_of
from homewatt.analysis.tariffs.model import Rates, Tariff
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import cycle_of
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.errors import Invalid
from homewatt.shared.home import Home

_CREDIT_CARRIED_ROUND = (
    "Net-metering credit left at the end of these days is carried into their start, as it would "
    "be into the next year."
)
YEAR_H = 8760
_CHARGED_BY_THE_DAY = ("fixed", "demand", "minimum", "credit")


def biller_for(household: Household, tariff: Tariff, flows: Flows) -> Biller:
    home = household.home
    return Biller(tariff, flows, home.zone, home.billing_day, home.currency)


def yearly_biller(home: Home, rates: Rates, flows: Flows) -> Biller:
    """For days that stand for any year, all at one set of rates."""
    tariff = Tariff.of(rates)
    return Biller(tariff, flows, home.zone, home.billing_day, home.currency, repeats=True)


def yearly_notes(bills: list[Bill]) -> list[str]:
    return notes_of(bills) + ([_CREDIT_CARRIED_ROUND] if bills[-1].banked_kwh else [])


def on_grid(flows: Flows, grid: Gridder) -> tuple[Flows, Load]:
    """The flows in the grid's measured slots, and the import in all of its slots."""

    def load(kwh: Floats) -> Load:
        return grid(Series(flows.start_s, flows.end_s, kwh))

    imported, edges_s = load(flows.import_kwh), grid.timeline.edges_s
    kept = imported.measured

    def in_slots(kwh: Floats) -> Floats:
        return (imported if kwh is flows.import_kwh else load(kwh)).kwh[kept]

    return flows.mapped(in_slots, edges_s[:-1][kept], edges_s[1:][kept]), imported


@dataclass(frozen=True, eq=False)
class Scenario:
    """The latest year of quarter hours at one set of rates, as lived or with changes made.

    Arrays have an item for each of `slots`, the measured ones of `year.timeline`.
    """

    year: Study
    slots: Indices
    measured_h: float
    is_timed: bool
    rates: Rates
    biller: Biller
    flows: Flows
    changed_circuits: dict[str, Floats] = field(default_factory=dict)

    @property
    def household(self) -> Household:
        return self.year.household

    @property
    def is_short(self) -> bool:
        return self.measured_h < 24 * NEARLY_A_YEAR_DAYS

    @property
    def to_a_year(self) -> float:
        return YEAR_H / self.measured_h if self.measured_h < YEAR_H - 48 else 1.0

    @cached_property
    def yearly_cost(self) -> float:
        """A gap in the readings lowers a bill's kWh but not its days, so the two scale apart."""
        bills = self.biller.bills(self.flows)
        days = sum(bill.days for bill in bills)
        standing = sum(x.amount for b in bills for x in b.lines if x.kind in _CHARGED_BY_THE_DAY)
        by_use = sum(bill.total for bill in bills) - standing
        return by_use * self.to_a_year + standing * (365 / days if days < 363 else 1)

    @cached_property
    def own_biller(self) -> Biller:
        """Built on these flows, so that its prices are at the tiers that they reach."""
        return self.biller if self.biller.flows is self.flows else self.at(self.rates).biller

    @cached_property
    def billed_total(self) -> float:
        return self.own_biller.total()

    @cached_property
    def prices(self) -> IntervalPrices:
        return interval_prices(self.biller)

    @cached_property
    def spare_credit(self) -> Mask:
        """Slots in which one more kWh only uses up net-metering credit that would be left over."""
        return self.prices.spare_credit

    @cached_property
    def use_kwh(self) -> Floats:
        """Consumption, or where solar is unknown the part of it that the meter saw."""
        flows = self.flows
        if flows.solar_kwh is None:
            return flows.import_kwh
        return np.maximum(flows.import_kwh - flows.export_kwh + flows.solar_kwh, 0)

    @property
    def timing_matters(self) -> bool:
        """Whether the hour in which a kWh is used can change the bill."""
        nets = self.rates.metering == "buy_all_sell_all" or (
            self.rates.is_netted and all(rider.of == "billed" for rider in self.rates.riders)
        )
        sells_cheaply = bool(self.flows.export_kwh.any()) and not nets
        return self.rates.varies_by_hour or bool(self.rates.demand) or sells_cheaply

    @property
    def name(self) -> str:
        scaled = ", scaled to a year" if self.is_short else ""
        return f"your readings {self.year.period.during}{scaled}, on the tariff “{self.rates.name}”"

    @property
    def notes(self) -> list[str]:
        notes = [*self.flows.notes, *yearly_notes(self.biller.bills()), *self.rates.caveats]
        if self.is_short:
            notes.append(
                f"Scaled to a year from {wording.count(round(self.measured_h / 24), 'day')} of "
                "readings, so seasons that they do not cover may change the result."
            )
        elif gap := self.year.gap_note():
            notes.append(gap)
        return notes

    def circuit_kwh(self, name: str) -> Floats:
        if name in self.changed_circuits:
            return self.changed_circuits[name]
        return np.maximum(self.year.grid(self.year.readings.circuits[name]).kwh[self.slots], 0)

    def with_load(self, added_kwh: Floats, circuit: str | None = None) -> "Scenario":
        circuits = dict(self.changed_circuits)
        if circuit:
            circuits[circuit] = np.maximum(self.circuit_kwh(circuit) + added_kwh, 0)
        return replace(self, flows=self.flows.changed(added_kwh), changed_circuits=circuits)

    def with_solar(self, solar_kwh: Floats) -> "Scenario":
        return replace(self, flows=self.flows.changed(solar_kwh=solar_kwh))

    def at(self, rates: Rates) -> "Scenario":
        biller = yearly_biller(self.household.home, rates, self.flows)
        return replace(self, rates=rates, biller=biller)


def as_lived(household: Household, tariff: Tariff) -> Scenario:
    """The latest twelve whole bills, or else up to 365 days, at the rates in force today."""
    household.span()
    flows, home = flows_of(household.readings), household.home
    span = days_of(Series(flows.start_s, flows.end_s, flows.import_kwh), home.zone)
    end = cycle_of(span.last + DAY, home.billing_day).first
    a_year_before = month_start(end, -12) + (end.day - 1) * DAY
    period = Period(cycle_of(a_year_before + DAY, home.billing_day).first, end - DAY)
    if period.first < span.first:
        period = Period.ending(span.last, min(365, span.days))
    year = study(household, Dates(), period)
    flows, imported = on_grid(flows, year.grid)
    if imported.hours.sum() < WHOLE * 24:
        raise Invalid(
            "Less than a day was measured, which is too little to work out a year from. Import "
            "a longer file.",
            code="TOO_SHORT",
        )
    rates = tariff.on(household.today)
    return Scenario(
        year=year,
        slots=np.flatnonzero(imported.measured),
        measured_h=float(imported.hours.sum()),
        is_timed=bool(imported.timed.sum() > imported.measured.sum() / 2),
        rates=rates,
        biller=yearly_biller(home, rates, flows),
        flows=flows,
    )
