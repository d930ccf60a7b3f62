"""When the user is out, or the grid is short, as the clauses around an order tell it."""

from datetime import datetime, time, timedelta

from homewatt.router.understanding.commands.orders import Draft
from homewatt.router.understanding.commands.tagging import SCENERY, Clause, kinds_of
from homewatt.router.understanding.commands.timings import (
    DAY_MINUTES,
    merged,
    moment_of,
    put_in_half,
    put_in_part,
)
from homewatt.shared.contracts.commands import HOURS_OF, STARTING, Moment, Timing

_DAY = timedelta(days=1)


def scene_of(clauses: list[Clause], now: datetime) -> Timing:
    """A time in a clause such as "back on Monday" is the end, and any other the start."""
    scene = Timing()
    for clause in clauses:
        said, is_out = clause.timing, clause.has("away", "leaving")
        is_return = clause.has("back") and not (is_out and clause.tags["back"] == "home")
        if is_return and not (said.end or (is_out and said.last_day)):
            said = _as_return(said, now)
        scene = merged(said, scene)
    return scene


def lean_on(draft: Draft, background: list[Clause], scene: Timing, now: datetime) -> list[str]:
    """Give an order the background's time where it needs one, as in "I'm out until 6, AC to 80".

    Returns the words of any time that may be the order's, and may not.
    """
    order, timing, kinds = draft.order, draft.order.timing, kinds_of(draft.order.device)
    is_out = any(clause.has("away", "event") for clause in background)
    then = next((clause.tags["then"] for clause in draft.clauses if clause.has("then")), "")
    is_free = order.verb == "ready" or ("ev_charger" in kinds and (timing.prices or timing.part))
    is_leaving = then or any(clause.has("leaving") for clause in background)
    if order.verb == "ready" and timing.delay_minutes:  # "ready in 3 hours"
        timing.by, timing.delay_minutes = _opening(timing, now), None
    elif then.startswith(("by", "before")) or (is_free and is_leaving and not timing.now):
        timing.by = timing.by or _opening(scene, now) or scene.end
        return [then] if then and not timing.by else []
    elif then:
        more = Timing(end=scene.end or _opening(scene, now)) if "until" in then else scene
        order.timing = merged(more, timing)
        return [] if more.is_said or timing.start else [then]
    elif timing.start and timing.start.clock and not timing.part:
        if any(clause.has("bed") and not clause.timing.start for clause in background):
            put_in_part(timing.start, "night")
        elif is_out and timing.end and timing.start.clock.hour >= 7:  # "10 to 6, we're at work"
            put_in_half(timing.start, pm=False)
    elif not (timing.is_said or draft.provisos):
        if is_out and scene.is_stretch and (order.verb not in STARTING or "hvac" in kinds):
            order.timing = scene.model_copy(deep=True)
        else:
            is_later = (
                "hvac" in kinds and scene.day and scene.day > now.date()
            )  # "guests on Friday"
            return [
                c.text for c in background if _may_be_its_time(c) or (is_later and c.timing.day)
            ]
    return [clause.text for clause in background if may_be_its_day(clause, timing, now)]


def _may_be_its_time(clause: Clause) -> bool:
    """A stretch of hours, an occasion such as "I get home at 6", or a time with no verb."""
    timing, is_read = clause.timing, not (clause.unread or clause.has(*SCENERY))
    is_occasion = clause.has("back", "bed", "waking") or timing.prices or is_read
    is_stated = clause.is_stated or clause.has("leaving")
    is_ahead = (timing.start or timing.not_before) and not clause.holds("report")
    return bool(is_ahead and (timing.end or is_occasion or not is_stated))


def may_be_its_day(clause: Clause, timing: Timing, now: datetime) -> bool:
    """In "we have guests on Saturday, AC to 72 at 5 pm" it is hardly today's 5 pm."""
    clock = timing.start.clock if timing.start else None
    if not (clock and clause.timing.day) or timing.day or timing.weekdays or timing.part == "night":
        return False
    last = timing.end.clock if timing.end and timing.end.clock else clock
    day = now.date() + timedelta(days=max(clock, last) < now.time())
    return clause.timing.day > day and (6 <= clock.hour < 20 or clause.timing.day > day + _DAY)


def _opening(timing: Timing, now: datetime) -> Moment | None:
    if timing.delay_minutes:
        return moment_of(now + timedelta(minutes=timing.delay_minutes))
    moment = timing.start or timing.by
    if moment and timing.part:
        put_in_part(moment, timing.part)
    return moment and moment.model_copy(update={"day": moment.day or timing.day})


def _as_return(said: Timing, now: datetime) -> Timing:
    moment = _opening(said, now) or Moment(day=said.day)
    if (said.delay_minutes or 0) >= DAY_MINUTES:
        moment.clock = None
    elif said.part and not moment.clock:
        moment.clock = time(HOURS_OF[said.part][0])
    return Timing(end=moment) if moment.day or moment.clock else said
