"""From one bill to another, one change at a time, each billed by the real engine."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from homewatt.analysis.billing.engine import Bill, Biller
from homewatt.analysis.billing.flows import Flows
from homewatt.analysis.billing.wall_clock import DAY_S, wall_seconds
from homewatt.analysis.insight.periods import Period
from homewatt.analysis.insight.timeline import Load
from homewatt.analysis.series import Floats
from homewatt.analysis.tariffs.model import Fixed, Priced, Rates, Tariff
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
        return Period(self.bill.first, self.bill.last)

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
    """Days, amount, timing, prices and carried credit. They add up to the bills' difference.

    The old bill is first stretched to the new one's length, then given its kWh, then its hours;
    all that is then left between them is the prices.
    """
    longer = new.hours / old.hours
    days = new.bill.days / old.bill.days
    months = days * old.bill.cycle.days / new.bill.cycle.days
    versions = tuple(_stretched(rates, days, months, longer) for rates in tariff.versions)
    stretched = old.alone(tariff.model_copy(update={"versions": versions}), home)
    old_biller, new_biller = old.alone(tariff, home), new.alone(tariff, home)

    columns: list[dict[str, Floats]] = [{}, {}, {}]
    for name in ("import_kwh", "export_kwh", "solar_kwh"):
        if (old_kwh := getattr(old.flows, name)) is not None:
            new_kwh = getattr(new.flows, name)
            replayed = _replayed(new_kwh, new, old, home)
            columns[0][name] = old_kwh * longer
            columns[1][name] = _shaped(new_kwh.sum(), old_kwh, replayed)
            columns[2][name] = _shaped(new_kwh.sum(), replayed, old_kwh)
    between = [stretched.total(replace(old.flows, **changed)) for changed in columns]  # type: ignore[arg-type]
    totals = [old_biller.total(), *between, new_biller.total()]
    parts = dict(zip(("days", "amount", "timing", "prices"), np.diff(totals).tolist(), strict=True))
    parts["credit"] = (new.bill.total - totals[-1]) - (old.bill.total - totals[0])

    # Rounding and the calendars' misfit must not show as a cause that cannot be one.
    both = [meter.timeline.rates for biller in (old_biller, new_biller) for meter in biller.meters]
    is_timed = old.imported.timed.any() and new.imported.timed.any()
    timing_counts = is_timed and any(rates.varies_by_hour or rates.demand for rates in both)
    if len(_prices_in(old_biller) | _prices_in(new_biller)) == 1 and not both[0].series:
        parts["timing"] += parts["prices"]
        parts["prices"] = 0.0
    if not timing_counts:
        parts["prices" if parts["prices"] else "amount"] += parts["timing"]
        parts["timing"] = 0.0
    return parts


def _prices_in(biller: Biller) -> set[tuple[object, int]]:
    """Each version of the tariff, and each of its seasons, that the bill falls in."""
    return {
        (meter.timeline.rates.effective_from, season)
        for meter in biller.meters
        for season in meter.timeline.season_of_day.tolist()
    }


def _shaped(total_kwh: float, *shapes: Floats) -> Floats:
    """That many kWh, in the first of the shapes that has any."""
    shape = next((one for one in shapes if one.sum() > 1e-9), np.ones(len(shapes[0])))
    return shape * (total_kwh / float(shape.sum()))


def _replayed(new_kwh: Floats, new: Billed, old: Billed, home: Home) -> Floats:
    """The new bill's kWh in the old one's slots, at the same weekday and time on the clock."""
    new_wall_s = np.maximum.accumulate(wall_seconds(new.flows.start_s, home.zone))
    days = new.bill.days
    first_s, loop_s = new_wall_s[0] // DAY_S * DAY_S, DAY_S * (days - days % 7 or days)
    wanted_s = first_s + (wall_seconds(old.flows.start_s, home.zone) - first_s) % loop_s
    found = np.minimum(np.searchsorted(new_wall_s, wanted_s), len(new_kwh) - 1)
    return np.where(new_wall_s[found] == wanted_s, new_kwh[found], 0)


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
            "demand": tuple(_scaled(charge, energy, months / energy) for charge in rates.demand),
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
