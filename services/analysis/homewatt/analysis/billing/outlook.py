"""Prices for the hours ahead, as a planner needs them."""

import hashlib
from datetime import date

import numpy as np

from homewatt.analysis.billing.engine import Biller
from homewatt.analysis.billing.expected import expected_flows
from homewatt.analysis.billing.net_metering import true_up_year
from homewatt.analysis.billing.prices import interval_prices
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.series import Seconds
from homewatt.analysis.readings.wall_clock import day_end_s, local_day, midnight_s
from homewatt.analysis.tariffs.model import Rates, Tariff
from homewatt.analysis.tariffs.price_series import quote
from homewatt.shared.contracts.analysis import DemandCharge, GetPrices, Prices
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import cycle_of
from homewatt.shared.errors import Conflict
from homewatt.shared.home import Home


def price_outlook(tariff: Tariff, known: Flows | None, home: Home, request: GetPrices) -> Prices:
    """Marginal prices, at the tier and banked balance that each cycle is expected to reach."""
    zone = home.zone
    edges_s = int(request.start.timestamp()) + 60 * request.step_minutes * np.arange(
        request.steps + 1
    )
    first, last = local_day(int(edges_s[0]), zone), local_day(int(edges_s[-1]) - 1, zone)
    if (begins := tariff.versions[0].effective_from) and first < begins:
        raise Conflict(
            f"The tariff begins on {wording.day(begins)}. Give it an earlier start, or add one "
            "for the days before that.",
            code="NO_TARIFF",
        )
    span = _days_that_matter(tariff.on(first), first, last, home.billing_day)
    flows = expected_flows(known, midnight_s(span[0], zone), day_end_s(span[1], zone), zone)
    biller = Biller(tariff, flows, zone, home.billing_day)
    prices = interval_prices(biller, edges_s[:-1], edges_s[1:])
    return Prices(
        start=request.start,
        step_minutes=request.step_minutes,
        import_price=prices.marginal.round(8).tolist(),
        export_price=prices.export.round(8).tolist(),
        estimated=prices.estimated.tolist(),
        demand_charges=_demand_charges(tariff, biller, known, home, edges_s),
        tariff_name=tariff.on(first).name,
        fingerprint=_fingerprint(tariff, home, edges_s, first, last),
    )


def _days_that_matter(rates: Rates, first: date, last: date, billing_day: int) -> tuple[date, date]:
    """The cycles of these days and, under net metering, the rest of their true-up years."""
    if rates.is_netted and (month := rates.true_up_month):
        opening, closing = (true_up_year(day, month, billing_day) for day in (first, last))
    else:
        opening, closing = cycle_of(first, billing_day), cycle_of(last, billing_day)
    return opening.first, closing.last


def _demand_charges(
    tariff: Tariff, expected: Biller, known: Flows | None, home: Home, edges_s: Seconds
) -> list[DemandCharge]:
    """One for each charge and cycle that the steps touch, with the peak that readings have set."""
    if not any(rates.demand for rates in tariff.versions):
        return []
    parts = expected.settle(expected.flows)
    peaks_kw = {}
    if known:
        recent = known.between(int(expected.flows.start_s[0]), int(edges_s[-1]))
        for part in Biller(tariff, recent, home.zone, home.billing_day).settle(recent):
            peaks_kw[part.slot.stretch.cycle, id(part.slot.rates)] = part.metered.peak_kw
    charges = []
    for slot in (part.slot for part in parts):
        timeline, rates = slot.meter.timeline, slot.rates
        first_run = np.maximum(np.searchsorted(timeline.edges_s, edges_s[:-1], "right") - 1, 0)
        after_run = np.minimum(np.searchsorted(timeline.edges_s, edges_s[1:]), len(timeline.period))
        peaks = peaks_kw.get((slot.stretch.cycle, id(rates)), [0.0] * len(rates.demand))
        for index, charge in enumerate(rates.demand):
            runs = np.append(
                0, np.cumsum(timeline.demand[index] & (timeline.stretch == slot.index))
            )
            applies = runs[after_run] > runs[first_run]
            above = (t.price for t in charge.tiers if t.up_to is None or peaks[index] < t.up_to)
            price = next(above, charge.price) or 0.0
            if price and applies.any():
                charges.append(
                    DemandCharge(
                        price_per_kw=price * slot.demand_shares[index] * rates.payable("standing"),
                        peak_so_far_kw=peaks[index],
                        applies=applies.tolist(),
                    )
                )
    return charges


def _fingerprint(tariff: Tariff, home: Home, edges_s: Seconds, first: date, last: date) -> str:
    """Of the rates in force and these steps' own prices, so other days' news changes nothing."""
    digest = hashlib.sha256(home.timezone.encode())
    for rates in tariff.versions:
        if rates is tariff.on(first) or first < (rates.effective_from or first) <= last:
            digest.update(rates.model_dump_json(exclude={"series"}, exclude_defaults=True).encode())
            if rates.series:
                quotes = quote(rates.series, np.arange(edges_s[0], edges_s[-1], 300), home.zone)
                for prices in (quotes.price, quotes.export_price):
                    if prices is not None:
                        digest.update(np.where(quotes.estimated, np.inf, prices).tobytes())
    return digest.hexdigest()[:20]
