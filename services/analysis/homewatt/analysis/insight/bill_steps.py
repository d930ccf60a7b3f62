"""From one bill to another, one change at a time, each billed by the real engine."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from homewatt.analysis.billing.engine import Bill, Biller
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.readings.wall_clock import midnight_s
from homewatt.analysis.study.slot_grid import Load
from homewatt.analysis.tariffs.model import Fixed, Priced, PriceSeries, Rates, Tariff
from homewatt.analysis.tariffs.schedule import Schedule
from homewatt.analysis.tariffs.windows import day_of_leap_year, in_season
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.home import Home

Charge = TypeVar("Charge", bound=Priced)


@dataclass(frozen=True, eq=False)
class Billed:
    """A bill with the quarter hours behind it."""

    bill: Bill
    flows: Flows
    imported: Load

    @property
    def period(self) -> Period:
        return Period.of(self.bill)

    @property
    def hours(self) -> float:
        return float(self.imported.hours.sum())

    @property
    def net_kwh(self) -> float:
        return float(self.flows.import_kwh.sum() - self.flows.export_kwh.sum())

    def alone(self, tariff: Tariff, home: Home) -> Biller:
        """With no credit carried in from earlier bills, and none paid out."""
        versions = [rates.model_copy(update={"true_up_month": None}) for rates in tariff.versions]
        tariff = tariff.model_copy(update={"versions": tuple(versions)})
        return Biller(tariff, self.flows, home.zone, home.billing_day, home.currency)


def steps(old: Billed, new: Billed, tariff: Tariff, home: Home) -> dict[str, float]:
    """Days, amount, timing, prices, bill credits and carried credit: the bills' whole difference.

    The old bill is stretched to the new one's length, then given its kWh. Then the new bill's
    own readings are billed at the old prices, and last at their own. Credits for a whole bill
    are won or lost at a stroke, so they are left out of those steps.
    """
    with_credits = [billed.alone(tariff, home).total() for billed in (old, new)]
    tariff = tariff.model_copy(update={"versions": tuple(map(_without_credits, tariff.versions))})
    longer = new.hours / old.hours
    days = new.bill.days / old.bill.days
    months = days * old.bill.cycle.days / new.bill.cycle.days
    versions = tuple(_stretched(rates, days, months, longer) for rates in tariff.versions)
    stretched = old.alone(tariff.model_copy(update={"versions": versions}), home)
    before, after = old.flows, new.flows
    lengthened = before.mapped(lambda kwh: kwh * longer)
    resized = replace(
        before,
        import_kwh=_resized(before.import_kwh, after.import_kwh),
        export_kwh=_resized(before.export_kwh, after.export_kwh),
        solar_kwh=None
        if before.solar_kwh is None or after.solar_kwh is None
        else _resized(before.solar_kwh, after.solar_kwh),
    )
    if before.controlled_kwh is not None and after.controlled_kwh is not None:
        controlled = _resized(before.controlled_kwh, after.controlled_kwh)
        rest = _resized(
            before.import_kwh - before.controlled_kwh, after.import_kwh - after.controlled_kwh
        )
        resized = replace(resized, import_kwh=rest + controlled, controlled_kwh=controlled)
    totals = [
        old.alone(tariff, home).total(),
        stretched.total(lengthened),
        stretched.total(resized),
        new.alone(_moved(tariff, old.period, new.period, home), home).total(),
        new.alone(tariff, home).total(),
    ]
    parts = dict(zip(("days", "amount", "timing", "prices"), np.diff(totals).tolist(), strict=True))
    parts["bill_credits"] = (with_credits[1] - totals[-1]) - (with_credits[0] - totals[0])
    parts["credit"] = (new.bill.total - with_credits[1]) - (old.bill.total - with_credits[0])

    rates = tariff.on(old.bill.last)
    is_timed = old.imported.timed.any() and new.imported.timed.any()
    if not (is_timed and (rates.varies_by_hour or rates.demand)):  # rounding must not pass for it
        parts["amount"] += parts["timing"]
        parts["timing"] = 0.0
    return parts


def _without_credits(rates: Rates) -> Rates:
    fixed = tuple(each for each in rates.fixed if not (each.months and each.amount < 0))
    return rates.model_copy(update={"credits": (), "fixed": fixed})


def _resized(old_kwh: Floats, new_kwh: Floats) -> Floats:
    """The new total in the old shape, or spread evenly if there was none."""
    shape = old_kwh if old_kwh.sum() > 1e-9 else np.ones(len(old_kwh))
    return shape * float(new_kwh.sum() / shape.sum())


class _MovedRates(Rates):
    """Rates under which each day of one period has the season of the like day of another."""

    source_days: tuple[int, ...]
    target_days: tuple[int, ...]

    def schedule(self) -> Schedule:
        schedule = super().schedule()
        seasons = schedule.season_of_day.copy()
        seasons[list(self.target_days)] = schedule.season_of_day[list(self.source_days)]
        return replace(schedule, season_of_day=seasons)


def _moved(tariff: Tariff, old: Period, new: Period, home: Home) -> Tariff:
    """The old period's prices, day for day, on the new period's dates."""
    later = new.first - old.first
    later_s = midnight_s(new.first, home.zone) - midnight_s(old.first, home.zone)
    days = [index * DAY for index in range(new.days)]
    changes = [
        r for r in tariff.versions if old.first < (r.effective_from or old.first) <= old.last
    ]
    versions: list[Rates] = []
    for rates in [tariff.on(old.first), *changes]:
        fields: dict[str, Any] = dict(rates) | {
            "effective_from": (rates.effective_from or old.first) + later if versions else None,
            "series": rates.series and _moved_series(rates.series, old, later_s, home),
            "fixed": tuple(_as_in(charge, old) for charge in rates.fixed),
            "source_days": tuple(day_of_leap_year(min(old.first + day, old.last)) for day in days),
            "target_days": tuple(day_of_leap_year(new.first + day) for day in days),
        }
        versions.append(_MovedRates.model_construct(**fields))
    return tariff.model_copy(update={"versions": tuple(versions)})


def _as_in(charge: Fixed, old: Period) -> Fixed:
    """A charge of named months, as it fell in the old period, whatever the month."""
    if not charge.months:
        return charge
    days = range(old.days) if charge.per == "day" else [old.days - 1]
    share = fmean(in_season(old.first + day * DAY, charge.months) for day in days)
    return charge.model_copy(update={"amount": charge.amount * share, "months": ""})


def _moved_series(series: PriceSeries, old: Period, later_s: int, home: Home) -> PriceSeries:
    """The prices in and near the old period; the engine estimates any that they lack."""
    first = bisect_left(series.end_s, midnight_s(old.first - 7 * DAY, home.zone))
    stop = bisect_left(series.start_s, midnight_s(old.last + 7 * DAY, home.zone))
    near = slice(first, stop) if first < stop else slice(None)
    return PriceSeries.model_construct(
        start_s=tuple(second + later_s for second in series.start_s[near]),
        end_s=tuple(second + later_s for second in series.end_s[near]),
        price=series.price[near],
        export_price=series.export_price and series.export_price[near],
    )


def _stretched(rates: Rates, days: float, months: float, energy: float) -> Rates:
    """Rates under which a bill stands for one with `days` times its days.

    Its kWh are to be multiplied by `energy`, which must leave its demand charge as it was.
    """

    def fixed(charge: Fixed) -> Fixed:
        scale = days if charge.per == "day" else months
        return charge.model_copy(update={"amount": charge.amount * scale})

    def allowance(charge: Charge) -> Charge:
        return _scaled(charge, days if charge.tiers_per == "day" else months, 1)

    return rates.model_copy(
        update={
            "fixed": tuple(map(fixed, rates.fixed)),
            "minimum": rates.minimum and fixed(rates.minimum),
            "energy": tuple(map(allowance, rates.energy)),
            "riders": tuple(map(allowance, rates.riders)),
            "controlled_load": tuple(map(allowance, rates.controlled_load)),
            "demand": tuple(
                _scaled(charge, energy, (days if charge.per == "day" else months) / energy)
                for charge in rates.demand
            ),
        }
    )


def _scaled(charge: Charge, bounds: float, prices: float) -> Charge:
    tiers = tuple(
        tier.model_copy(
            update={"up_to": tier.up_to and tier.up_to * bounds, "price": tier.price * prices}
        )
        for tier in charge.tiers
    )
    return charge.model_copy(
        update={"tiers": tiers, "price": charge.price and charge.price * prices}
    )
