"""The best time to start a car or an appliance that is not smart. None of these switches one."""

from pydantic import BaseModel, Field

from homewatt.control.planning.home.own_loads import PREFIX, OwnLoad, SavedLoad, run_of, saved_loads
from homewatt.control.planning.home.timers import BestTime, best_time, day_for
from homewatt.control.planning.problem import refusing_figures_out_of_range
from homewatt.control.proposals import timing
from homewatt.control.proposals.model import Word
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Invalid, NotFound, Refusal
from homewatt.shared.records import Delete, Put
from homewatt.shared.skills import Input, Nothing, skill

MOST_SAVED = 20


class Description(OwnLoad):
    id: Word | None = Field(None, description="Of the one to replace. Else its namesake is.")


class TimerId(Input):
    id: Word


class Timer(SavedLoad):
    name: str
    advice: BestTime | None = None
    problem: str | None = Field(None, description="Why there is no advice.")
    code: str | None = Field(None, description="Of that refusal, such as NO_TARIFF.")


class TimerList(BaseModel):
    timers: list[Timer]


@skill("read", "POST /v1/homes/{home}/best-time", mcp=True)
def find_best_time(ctx: Context, load: OwnLoad) -> BestTime:
    """When to start a car's charge or an appliance in the next 24 hours. It needs no device."""
    with refusing_figures_out_of_range():
        return best_time(ctx, load, day_for(ctx, [load]))


@skill("read", "GET /v1/homes/{home}/timers", mcp=True)
def list_timers(ctx: Context, _: Nothing) -> TimerList:
    """The home's own cars and appliances, as they were described, and when to start each."""
    timers = [Timer(**dict(each), name=each.load.called) for each in saved_loads(ctx)]
    day = None
    for timer in sorted(timers, key=lambda timer: -run_of(timer.load).power_kw):
        try:
            with refusing_figures_out_of_range():
                day = day or day_for(ctx, [each.load for each in timers])
                timer.advice = best_time(ctx, timer.load, day)
        except Refusal as refusal:
            if refusal.status >= 500:
                raise
            timer.problem, timer.code = refusal.detail, refusal.code
    return TimerList(timers=timers)


@skill("write", "POST /v1/homes/{home}/timers")
def save_timer(ctx: Context, described: Description) -> Timer:
    """Remember a car or an appliance, and the hours between which it runs each day."""
    load = OwnLoad(**described.model_dump(exclude={"id"}))
    run_of(load)
    if not all(timing.clock_in(text) for text in (load.not_before, load.by) if text is not None):
        raise Invalid("What is remembered holds for every day. Give times of day, such as 07:00.")
    names = {each.id: each.load.called.casefold() for each in saved_loads(ctx)}
    if described.id is not None and described.id not in names:
        raise NotFound("That one has been removed. Describe it as a new one.")
    namesake = next((key for key, name in names.items() if name == load.called.casefold()), None)
    if described.id and namesake not in (None, described.id):
        raise Conflict(f"Another is called {load.called}. Choose a different name.")
    saved = SavedLoad(id=described.id or namesake or new_id(), load=load)
    if saved.id not in names and len(names) >= MOST_SAVED:
        raise Conflict(f"This home has {MOST_SAVED} of these. Remove one first.")
    ctx.commit(Put(PREFIX + saved.id, saved))
    return next(each for each in list_timers(ctx, Nothing()).timers if each.id == saved.id)


@skill("write", "DELETE /v1/homes/{home}/timers/{id}")
def remove_timer(ctx: Context, which: TimerId) -> SavedLoad:
    """Forget a car or an appliance that was described."""
    if (saved := ctx.records.get(SavedLoad, PREFIX + which.id)) is None:
        raise NotFound("Nothing that was described has that id. List the timers to see theirs.")
    ctx.commit(Delete(PREFIX + which.id))
    return saved
