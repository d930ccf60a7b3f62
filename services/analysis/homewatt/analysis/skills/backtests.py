"""What autopilot would have saved on past days, and the bills behind its ledger."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field

from homewatt.analysis.backtest import days_of_flows, has_price_series, run_battery
from homewatt.analysis.billing.span_costs import SpanBiller, known_flows
from homewatt.analysis.readings.cuts import Cuts
from homewatt.analysis.readings.flows import Flows, flows_of
from homewatt.analysis.readings.series import Floats, Mask, Readings
from homewatt.analysis.readings.wall_clock import day_end_s, local_day, midnight_s
from homewatt.analysis.readings_store import load_readings
from homewatt.analysis.tariffs.store import load_tariff
from homewatt.shared.context import Context
from homewatt.shared.contracts.autopilot import (
    BillDays,
    DailyCosts,
    GetMeteredUse,
    MeteredUse,
)
from homewatt.shared.contracts.query import Day
from homewatt.shared.domain import wording
from homewatt.shared.domain.battery.policy import Storage
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.results import Chart, ChartSeries, Fact, Result
from homewatt.shared.skills import Input, skill

USUAL_DAYS = 28
_QUARTER_S = 900
_METHOD = (
    "Each mode was chosen before its reading was known, on forecasts from earlier days alone. "
    "The battery starts with nothing to give, and fixed charges are left out."
)


class Battery(Input):
    capacity_kwh: float = Field(ge=0.1, le=1000)
    power_kw: float = Field(ge=0.1, le=1000)
    efficiency: float = Field(0.9, ge=0.5, le=1, description="Of the round trip.")
    reserve_percent: float = Field(0, ge=0, le=100, description="It starts at this charge.")
    wear_per_kwh: float = Field(0, ge=0, le=100_000, description="A price on what it gives out.")
    may_export: bool = Field(False, description="Whether stored energy may be sold.")

    def as_storage(self) -> Storage:
        return Storage(
            capacity_kwh=self.capacity_kwh,
            power_kw=self.power_kw,
            efficiency=self.efficiency**0.5,
            reserve_kwh=self.capacity_kwh * self.reserve_percent / 100,
            wear_per_kwh=self.wear_per_kwh,
            may_export=self.may_export,
        )


class BacktestRequest(Input):
    first: Day | None = Field(None, alias="from", description="By default, four weeks in all.")
    last: Day | None = Field(None, alias="to", description="By default, the last day of readings.")
    battery: Battery
    prices_known_ahead: bool = Field(
        False, description="For a price series that is a fixed schedule, not published daily."
    )


class BacktestStep(BaseModel):
    start: AwareDatetime
    battery_kwh: float = Field(description="On the house side, positive when charging.")


class Backtest(Result):
    first_day: date
    last_day: date
    cost: float = Field(description="Of energy alone, with the battery on autopilot.")
    cost_without_battery: float
    cost_without_autopilot: float = Field(description="With a battery that only stores solar.")
    saving: float = Field(description="On the bills, demand charges included, against no battery.")
    supplied_kwh: float
    mode_changes_per_day: float
    steps: list[BacktestStep]


@skill("read", "POST /v1/homes/{home}/backtests")
def backtest_battery(ctx: Context, asked: BacktestRequest) -> Backtest:
    """Replay past days with a battery on autopilot, knowing only what was known at the time."""
    readings, tariff = load_readings(ctx), load_tariff(ctx)
    flows, notes = _without_a_battery(readings)
    home, (first, last) = ctx.home, _days_within(ctx, flows, asked)
    battery, known = asked.battery.as_storage(), asked.prices_known_ahead
    run = run_battery(home, tariff, flows, battery, first, last, prices_known_ahead=known)
    span = days_of_flows(flows, first, last, home)
    biller, net_kwh = SpanBiller(tariff, home, flows, span), span.import_kwh - span.export_kwh
    ways = net_kwh, net_kwh + run.unaided_kwh, net_kwh + run.battery_kwh
    without, unaided, piloted = map(biller.cost, ways)
    energy_costs = [round(biller.cost(kwh) - biller.demand_cost(kwh), 4) for kwh in ways]
    days, saving = (last - first).days + 1, round(without - piloted, 4)
    supplied_kwh = -sum(min(0, kwh) for kwh in run.battery_kwh)

    def money(amount: float) -> str:
        return wording.money(amount, home.currency)

    summary = (
        f"From {wording.day(first)} to {wording.day(last)}, a {asked.battery.capacity_kwh:g} kWh "
        f"battery on autopilot would have {'saved' if saving >= 0 else 'cost you'} "
        f"{money(abs(saving))}: {money(piloted)} in place of {money(without)}, before fixed "
        "charges."
    )
    if first == local_day(int(flows.start_s[0]), home.zone) and _bought_earlier(readings, flows):
        summary += " Earlier readings do not tell the home's use from your own battery's."
    if any(run.unaided_kwh):
        effect = "saved" if unaided <= without else "cost you"
        amount = money(abs(without - unaided))
        summary += f" Only storing spare solar, it would have {effect} {amount}."
    if wear := asked.battery.wear_per_kwh * supplied_kwh:
        summary += f" Its wear, which is not on the bills, comes to {money(wear)}."
    notes += [_METHOD, *flows.notes]
    if has_price_series(tariff) and not known:
        notes.append("Each day's prices are taken to have been published at 16:00 the day before.")
    if span.start_s[0] - flows.start_s[0] < 7 * 86_400:
        notes.append("The first days had under a week of readings to learn from, so saved less.")
    measured_h = (span.end_s - span.start_s).sum() / 3600
    if (missing_h := round(24 * days - measured_h)) > 1:
        notes.append(f"{wording.count(missing_h, 'hour')} with no readings are left out.")
    return Backtest(
        summary=summary,
        facts=[
            Fact(name="saving", value=saving, unit=home.currency, source="against no battery"),
            Fact(name="saving a day", value=saving * 24 / measured_h, unit=home.currency),
            Fact(name="supplied by the battery", value=supplied_kwh, unit="kWh"),
        ],
        notes=notes,
        chart=_chart(ctx, biller, span, ways[0], ways[2], first, days),
        first_day=first,
        last_day=last,
        cost_without_battery=energy_costs[0],
        cost_without_autopilot=energy_costs[1],
        cost=energy_costs[2],
        saving=saving,
        supplied_kwh=supplied_kwh,
        mode_changes_per_day=round(run.mode_changes / days, 1),
        steps=[
            BacktestStep(
                start=datetime.fromtimestamp(start_s, home.zone), battery_kwh=round(kwh, 6)
            )
            for start_s, kwh in zip(span.start_s.tolist(), run.battery_kwh, strict=True)
        ],
    )


def _without_a_battery(readings: Readings) -> tuple[Flows, list[str]]:
    if not readings.has_battery:
        return flows_of(readings), []
    if readings.consumption is None:
        note = "The readings include what your own battery did, so this is for a second one."
        return flows_of(readings), [note]
    bare = replace(readings, imported=None, exported=None, has_battery=False)
    return flows_of(bare), ["This battery takes the place of the one that the readings show."]


def _bought_earlier(readings: Readings, flows: Flows) -> bool:
    """As when a year's meter file is followed by a few days from Home Assistant."""
    bought = readings.imported if readings.has_battery else None
    return bool(bought and bought.start_s[0] < flows.start_s[0] - 86_400)


def _days_within(ctx: Context, flows: Flows, asked: BacktestRequest) -> tuple[date, date]:
    oldest, newest = (local_day(int(s), ctx.home.zone) for s in flows.start_s[[0, -1]])
    if asked.first and asked.last and asked.first > asked.last:
        raise Invalid("The first day is after the last. Swap them.")
    usual = timedelta(USUAL_DAYS - 1)
    last = min(newest, asked.last or (asked.first + usual if asked.first else newest))
    first = max(oldest, asked.first or last - usual)
    if first > last:
        raise Conflict(
            f"The readings run from {wording.day(oldest)} to {wording.day(newest)}. Choose days "
            "among those.",
            code="NO_DATA",
        )
    return first, last


def _chart(
    ctx: Context,
    biller: SpanBiller,
    span: Flows,
    without_kwh: Floats,
    with_kwh: Floats,
    first: date,
    days: int,
) -> Chart:
    every = 1 if days <= 62 else 7
    ends = [first + timedelta(n) for n in range(days - 1, -1, -every)][::-1]
    counts = np.searchsorted(span.start_s, [day_end_s(day, ctx.home.zone) for day in ends])
    saved = [round(biller.cost(without_kwh, n) - biller.cost(with_kwh, n), 2) for n in counts]
    return Chart(
        kind="line",
        title="Saved so far",
        unit=ctx.home.currency,
        x=[day.isoformat() for day in ends],
        series=[ChartSeries(name="Saving", values=[*saved])],
    )


@skill("read")
def get_metered_use(ctx: Context, asked: GetMeteredUse) -> MeteredUse:
    """Import less export in each quarter hour of some days."""
    known = known_flows(ctx)
    quarters, is_metered = _in_quarters(ctx, known, asked.first_day, asked.last_day)
    net_kwh = (quarters.import_kwh - quarters.export_kwh).tolist()
    own = known and days_of_flows(known, asked.first_day, asked.last_day, ctx.home)
    lengths_s = own.end_s - own.start_s if own and len(own.start_s) else [_QUARTER_S]
    return MeteredUse(
        net_kwh=[
            kwh if metered else None for kwh, metered in zip(net_kwh, is_metered, strict=True)
        ],
        reading_minutes=round(float(np.median(lengths_s)) / 60),
    )


@skill("read")
def bill_days(ctx: Context, asked: BillDays) -> DailyCosts:
    """What each of some days adds to the bills, for several versions of their use."""
    known, days = known_flows(ctx), (asked.last_day - asked.first_day).days + 1
    quarters, _ = _in_quarters(ctx, known, asked.first_day, asked.last_day)
    biller = SpanBiller(load_tariff(ctx), ctx.home, known, quarters)
    ends_s = [day_end_s(asked.first_day + timedelta(n), ctx.home.zone) for n in range(days)]
    costs = {}
    for name, given in asked.net_kwh.items():
        kwh = np.array(given, dtype=float)
        kwh = np.where(np.isnan(kwh), quarters.import_kwh - quarters.export_kwh, kwh)
        so_far = [biller.cost(kwh, count) for count in np.searchsorted(quarters.start_s, ends_s)]
        costs[name] = np.diff([0, *so_far]).round(4).tolist()
    return DailyCosts(costs=costs)


def _in_quarters(ctx: Context, known: Flows | None, first: date, last: date) -> tuple[Flows, Mask]:
    """Every quarter hour of these days, and whether readings of an hour or less cover it."""
    zone = ctx.home.zone
    edges_s = np.arange(midnight_s(first, zone), day_end_s(last, zone) + 1, _QUARTER_S)
    starts_s, ends_s = edges_s[:-1], edges_s[1:]
    if known is None:
        nothing = np.zeros(len(starts_s))
        return Flows(starts_s, ends_s, nothing, nothing), nothing > 0
    cuts, lengths_s = Cuts(known.start_s, known.end_s, edges_s), known.end_s - known.start_s
    finely_read_s = cuts.between(np.where(lengths_s <= 3600, lengths_s, 0.0))
    return known.mapped(cuts.between, starts_s, ends_s), finely_read_s > _QUARTER_S - 1
