"""When to start what Homewatt cannot switch. Nothing is proposed: a person sets the timer."""

import math
from datetime import datetime, timedelta

from pydantic import AwareDatetime, Field

from homewatt.control.planning.home.day import (
    STEP,
    STEP_HOURS,
    STEPS,
    Day,
    flows,
    load_day,
    next_step,
)
from homewatt.control.planning.home.jobs import window_of
from homewatt.control.planning.home.own_loads import OwnLoad, Run, run_of, span
from homewatt.control.planning.validator import cost_of
from homewatt.control.proposals import timing
from homewatt.control.proposals.approval import active_plan
from homewatt.control.proposals.model import Cost
from homewatt.control.proposals.plan_requests import Need, read_settings
from homewatt.control.proposals.views import cost_facts
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid
from homewatt.shared.results import Chart, ChartSeries, Fact, Result

NOT_SWITCHED = "Homewatt switches nothing here: you start it, or set its own timer."
_WORTH_WAITING = 0.005  # of the currency


class BestTime(Result):
    name: str
    start: AwareDatetime
    end: AwareDatetime
    in_time: bool = Field(description="False if even the soonest start ends after the deadline.")
    energy_kwh: float
    cost: Cost = Field(
        description="Of the run: `before` at the soonest start, `after` at this one."
    )
    currency: str
    basis: str = Field(description="The energy and time that it is taken to need.")


def day_for(ctx: Context, loads: list[OwnLoad]) -> Day:
    """The 24 hours from when the first is ready, with what the running plan will draw."""
    ready = min(_ready_at(ctx, load) for load in loads)
    kinds = [load.kind for load in loads]
    day = load_day(ctx, next_step(max(ctx.now, ready)), read_settings(ctx)[0], [], kinds)
    if (plan := active_plan(ctx)) and (details := plan.details):
        done = (day.start - datetime.fromisoformat(details["start"])) // STEP
        day.base_load_kw = [
            details["import_kw"][done + step] - details["export_kw"][done + step] + solar_kw
            if 0 <= done + step < STEPS
            else base_kw
            for step, (base_kw, solar_kw) in enumerate(
                zip(day.base_load_kw, day.solar_kw, strict=True)
            )
        ]
    return day


def _ready_at(ctx: Context, load: OwnLoad) -> datetime:
    """A time of day falls within the coming 24 hours, so only a date moves them."""
    if not load.not_before or timing.clock_in(load.not_before):
        return ctx.now
    return timing.read_time(load.not_before, ctx.now, ctx.home.zone)


def best_time(ctx: Context, load: OwnLoad, day: Day) -> BestTime:
    """The soonest of the cheapest starts. Its run joins the day's base load, for the next one."""
    run, problem = run_of(load), day.problem()
    first, stop = window_of(
        Need(device="", by=load.by, not_before=load.not_before), day, ctx.now, None
    )
    length = math.ceil(run.hours / STEP_HOURS - 1e-6)
    if first + length > STEPS:
        raise Invalid(
            f"{load.called} needs {span(run.hours)}, and would not be done by {day.said(STEPS)}, "
            "which is as far as Homewatt looks ahead. Ask nearer the time, or for a shorter run."
        )
    starts = range(first, max(first, min(stop, STEPS) - length) + 1)
    idle = [0.0] * STEPS
    grid = {start: flows(problem, {"": _power_kw(run, start)}, idle) for start in starts}
    without = cost_of(problem, flows(problem, {}, idle))
    costs = {start: cost_of(problem, grid[start]) - without for start in starts}
    allowed = [
        s for s in starts if max(grid[s].import_kw[s : s + length]) <= problem.import_limit_kw
    ]
    least = min(costs[start] for start in allowed or starts)
    best = next(start for start in allowed or starts if costs[start] < least + _WORTH_WAITING)
    day.base_load_kw = list(map(sum, zip(day.base_load_kw, _power_kw(run, best), strict=True)))

    baseline = f"starting {_soonest(ctx, day, first)}"
    cost = Cost(
        before=round(costs[first], 4),
        after=round(costs[best], 4),
        baseline=baseline,
        period="one run",
    )
    end, currency = day.at(best) + timedelta(hours=run.hours), ctx.home.currency
    in_time = first + length <= stop
    facts = cost_facts(cost, currency)
    notes = [NOT_SWITCHED, *day.notes]
    if not allowed:
        notes.append(
            f"At any start it takes the home over its {problem.import_limit_kw:g} kW limit."
        )
    if problem.demand_charges:
        notes.append("Costs include any rise in this cycle's demand charge, paid once a cycle.")
    found = BestTime(
        summary="",
        facts=[Fact(name="start", value=day.clock(best)), *facts],
        notes=notes,
        chart=Chart(
            kind="line",
            title="Price of a kWh",
            unit=f"{currency}/kWh",
            x=[day.clock(step) for step in range(STEPS)],
            series=[ChartSeries(name="Price", values=[*day.prices.import_price])],
        ),
        name=load.called,
        start=ctx.home.local(day.at(best)),
        end=ctx.home.local(end),
        in_time=in_time,
        energy_kwh=round(run.power_kw * run.hours, 2),
        cost=cost,
        currency=currency,
        basis=run.basis,
    )
    is_flat = max(costs.values()) - least < _WORTH_WAITING
    found.summary = f"{_advice(ctx, found, day, (first, best, stop), is_flat)} {run.basis}"
    return found


def _soonest(ctx: Context, day: Day, step: int) -> str:
    return "now" if day.at(step) - ctx.now < STEP else f"at {day.clock(step)}"


def _power_kw(run: Run, start: int) -> list[float]:
    steps = run.hours / STEP_HOURS
    return [run.power_kw * min(1, max(0, start + steps - n)) * (n >= start) for n in range(STEPS)]


def _advice(
    ctx: Context, found: BestTime, day: Day, steps: tuple[int, int, int], is_flat: bool
) -> str:
    first, best, stop = steps
    price = wording.money(found.cost.after, found.currency)
    done = timing.said(found.end, ctx.home.zone, found.start)
    soonest = _soonest(ctx, day, first)
    if not found.in_time:
        return (
            f"{found.name}: start it {soonest}. Even so it is not done until {done}, later than "
            f"{day.clock(stop)}. It costs about {price}."
        )
    if best == first:
        why = "every start in that time costs the same" if is_flat else "waiting would save nothing"
        return f"{found.name}: start it {soonest}, since {why}. It costs about {price}."
    change = found.facts[1]
    amount = wording.money(float(change.value or 0), found.currency)
    worth = f"that saves {amount} against {found.cost.baseline}"
    if change.name != "saving":
        worth = f"that keeps to your import limit, for {amount} more than {found.cost.baseline}"
    wait = span((found.start - ctx.now) / timedelta(hours=1))
    return (
        f"{found.name}: set your timer for {day.clock(best)} (in {wait}); {worth}. It is done at "
        f"{done}, and costs about {price}."
    )
