"""Replaying past days through autopilot's battery controller, on what was known at the time."""

from datetime import UTC, date, datetime, timedelta

import numpy as np

from homewatt.analysis import forecast
from homewatt.analysis.battery_replay import BatteryRun, PastDays, replay
from homewatt.analysis.billing.outlook import price_outlook
from homewatt.analysis.forecast import HOUR_S, Hours, hourly_kw
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.series import Floats, Series
from homewatt.analysis.readings.wall_clock import day_end_s, midnight_s
from homewatt.analysis.spread import LOAD, SOLAR, levels_of, spread_of
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.contracts.analysis import GetPrices, Prices, Spread
from homewatt.shared.domain import wording
from homewatt.shared.domain.battery.policy import Storage
from homewatt.shared.domain.battery.unpublished import PRICE_HISTORY_DAYS
from homewatt.shared.domain.billing_cycles import cycles_between
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.home import Home

MOST_DAYS, MOST_READINGS = 366, 110_000
_LEAST_HISTORY_H = 20


def run_battery(
    home: Home,
    tariff: Tariff,
    flows: Flows,
    battery: Storage,
    first: date,
    last: date,
    *,
    prices_known_ahead: bool = False,
    shortest_step_s: int = 900,
) -> BatteryRun:
    """For each of `days_of_flows(...)`. Earlier flows are what the forecasts learn from."""
    zone, days = home.zone, [first + timedelta(n) for n in range((last - first).days + 1)]
    span = days_of_flows(flows, first, last, home)
    lengths_s = span.end_s - span.start_s
    if not len(lengths_s):
        raise Conflict(
            f"There are no readings from {wording.day(first)} to {wording.day(last)}. Choose "
            "other days, or import a meter file.",
            code="NO_DATA",
        )
    if len(days) > MOST_DAYS or len(lengths_s) > MOST_READINGS:
        raise Invalid(
            f"A backtest covers up to {MOST_DAYS} days and {MOST_READINGS:,} readings. Choose "
            "fewer days."
        )
    if lengths_s.max() > HOUR_S:
        raise Invalid(
            "A backtest needs a reading for every hour or less, and some of these cover longer. "
            "Choose other days, or import a finer file.",
            code="TOO_COARSE",
        )
    midnights_s = [*(midnight_s(day, zone) for day in days), day_end_s(last, zone)]
    step_s = max(
        each
        for each in (900, 1800, HOUR_S)
        if each <= max(shortest_step_s, np.median(lengths_s))
        and not (np.diff(midnights_s) % each).any()
    )
    come_daily = has_price_series(tariff) and not prices_known_ahead
    past = PastDays(
        start_s=span.start_s.tolist(),
        end_s=span.end_s.tolist(),
        net_kwh=servable_kwh(span).tolist(),
        prices=_prices(tariff, flows, home, first, last, step_s),
        earlier_prices=_prices_before(tariff, home, first, step_s) if come_daily else None,
        prices_come_daily=come_daily,
        midnights_s=midnights_s,
        spreads=_spreads(flows, days, home),
    )
    return replay(battery, past)


def has_price_series(tariff: Tariff) -> bool:
    return any(rates.series for rates in tariff.versions)


def days_of_flows(flows: Flows, first: date, last: date, home: Home) -> Flows:
    return flows.between(midnight_s(first, home.zone), day_end_s(last, home.zone))


def servable_kwh(flows: Flows) -> Floats:
    """Import less export, but for a controlled load: that has a circuit which no battery feeds."""
    controlled_kwh = 0 if flows.controlled_kwh is None else flows.controlled_kwh
    return flows.import_kwh - flows.export_kwh - controlled_kwh


def _spreads(flows: Flows, days: list[date], home: Home) -> list[Spread | None]:
    """With no weather, since the archive holds what came and not what was forecast."""
    solar = None if flows.solar_kwh is None else Series(flows.start_s, flows.end_s, flows.solar_kwh)
    load = Series(flows.start_s, flows.end_s, servable_kwh(flows) + (solar.kwh if solar else 0))

    def spread_on(day: date) -> Spread | None:
        past, ahead = forecast.history_for(load, day, home.zone), Hours.of_days(day, 2, home.zone)
        if past is None or np.isfinite(kw := hourly_kw(load, past)).sum() < _LEAST_HISTORY_H:
            return None
        made = levels_of(hourly_kw(solar, past), past, ahead, SOLAR) if solar else None
        return spread_of(ahead, levels_of(kw, past, ahead, LOAD), made)

    return [spread_on(day) for day in days]


def _prices_before(tariff: Tariff, home: Home, first: date, step_s: int) -> Prices | None:
    day = max(first - timedelta(PRICE_HISTORY_DAYS), tariff.versions[0].effective_from or date.min)
    end_s = midnight_s(first, home.zone)
    steps = (end_s - midnight_s(day, home.zone)) // step_s
    if steps <= 0:
        return None
    start = datetime.fromtimestamp(end_s - steps * step_s, UTC)
    request = GetPrices(start=start, steps=steps, step_minutes=step_s // 60)
    return price_outlook(tariff, None, home, request)


def _prices(
    tariff: Tariff, flows: Flows, home: Home, first: date, last: date, step_s: int
) -> Prices:
    """Each cycle's, at the tier that the readings before it gave cause to expect."""
    parts = []
    for cycle in cycles_between(first, last, home.billing_day):
        start_s = midnight_s(max(first, cycle.first), home.zone)
        request = GetPrices(
            start=datetime.fromtimestamp(start_s, UTC),
            steps=(day_end_s(min(last, cycle.last), home.zone) - start_s) // step_s,
            step_minutes=step_s // 60,
        )
        earlier = flows.between(0, start_s)
        parts.append(
            price_outlook(tariff, earlier if len(earlier.start_s) else None, home, request)
        )
    whole, *later = parts
    for part in later:
        for charge in whole.demand_charges:
            charge.applies += [False] * len(part.import_price)
        for charge in part.demand_charges:
            charge.applies[:0] = [False] * len(whole.import_price)
        whole.demand_charges += part.demand_charges
        whole.import_price += part.import_price
        whole.export_price += part.export_price
        whole.estimated += part.estimated
    return whole
