"""A message that changes the last request, as "actually make it 1 am" does."""

import re

from homewatt.router.understanding import mood
from homewatt.router.understanding.commands import remarks, timings
from homewatt.router.understanding.commands.absences_and_events import may_be_its_day
from homewatt.router.understanding.commands.order_edits import (
    CLOCKS,
    as_hour,
    correct,
    corrected_timing,
)
from homewatt.router.understanding.commands.orders import Draft, Gathered, gather
from homewatt.router.understanding.commands.requests import (
    Acting,
    doubt_of,
    finished,
    setback_timing,
)
from homewatt.router.understanding.commands.tagging import (
    SCENERY,
    Clause,
    is_same_device,
    kinds_of,
    runs_a_cycle,
)
from homewatt.router.understanding.commands.vocabulary import Setting
from homewatt.router.understanding.said import Reading, Said
from homewatt.shared.contracts.commands import (
    STARTING,
    Amount,
    Command,
    Moment,
    Order,
    Setback,
    Timing,
)

_HEATED = {"hvac", "water_heater"}
_NUDGES = {"warmer": 2, "up": 2, "cooler": -2, "down": -2}


def corrected(
    said: Said, request: Acting, clauses: list[Clause], setting: Setting
) -> Reading | None:
    """None if the message starts afresh."""
    is_cued = bool(said.last and said.last.asks) or any(map(is_cue, clauses))
    is_cued |= any(clause.has("feels_hot", "feels_cold") for clause in clauses) and any(
        kinds_of(order.device) & _HEATED for order in request.orders
    )
    is_due = isinstance(request, Setback) or any(order.timing.by for order in request.orders)
    for clause in clauses:
        is_offer = re.match(r"(?:what|how) about\b", clause.core) or not mood.opens_request(
            clause.text
        )
        is_view = clause.role == "background" and clause.has("rather") and not clause.unread
        is_view = is_view and not clause.holds("denial") and (is_due or not clause.has(*SCENERY))
        if (clause.role == "question" and is_offer) or (is_view and not clause.device):
            clause.role = "order"  # "6 pm?", "122 is better", "actually I'm leaving at 6"
    if any(clause.role == "question" for clause in clauses):
        return None
    if isinstance(request, Setback):
        is_moved = _moves(request, clauses, setting, said.last.awaits if said.last else "", is_cued)
        return finished(said, request, setting) if is_moved else None
    if not request.orders:
        return None
    last = request.orders[-1]
    if any(_reverses(clause, last) for clause in clauses):
        last.verb = "set"  # so that a new verb takes its place, and does not end it
    bounds = [
        c for c in clauses if c.role == "condition" or (c.role == "negation" and not c.device)
    ]
    if bounds and all(c in bounds or c.role == "filler" for c in clauses):
        found = gather(clauses, Timing(), last)  # "only if it's under 40%"
    else:
        found = gather(clauses, Timing())
        if not found.drafts or not all(_applies(request, d, found, is_cued) for d in found.drafts):
            return None
    if isinstance(request, Command):
        request.provisos += [proviso for draft in found.drafts for proviso in draft.provisos]
    unread = [words for clause in clauses if clause.role == "order" for words in clause.unread]
    found.unread += unread
    found.unmet += remarks.unsettling(clauses, request.orders)
    timing, background = last.timing, [c for c in clauses if c.role == "background"]
    found.unmet += [c.text for c in background if may_be_its_day(c, timing, setting.now)]
    return None if unread and not is_cued else finished(said, request, setting, doubt_of(found))


def is_cue(clause: Clause) -> bool:
    """It shows that the message goes back on the last."""
    return clause.has("rather", "later", "earlier") or clause.role in ("negation", "retraction")


def _reverses(clause: Clause, last: Order) -> bool:
    """As in "off, not on", "I meant off at 3", or "off" at the very time that it was to start."""
    if last.verb not in STARTING or last.timing.is_stretch:
        return False
    if clause.role == "negation":
        return clause.core == "not on"
    start, said = last.timing.start, clause.timing.start
    is_same_time = start and said and start.clock == said.clock
    return clause.verb == "off" and bool(is_same_time or "mean" in clause.text)


def _applies(request: Acting, draft: Draft, found: Gathered, is_cued: bool) -> bool:
    """Work the draft into the request, if it changes or echoes it."""
    new, last = draft.order, request.orders[-1]
    is_added = draft.has("too") or draft.clauses[0].joint in ("and", "then")
    same = [o for o in request.orders if not o.device or is_same_device(o.device, new.device)]
    if new.device and not same:
        is_alike = new.verb in ("set", last.verb) or (new.verb == "on" and not last.amounts)
        is_echo = is_added and not new.timing.is_said  # "and the dryer too"
        is_swap = not is_added and (found.spared or draft.has("rather"))  # "I meant the dryer"
        is_figure = new.amounts and (is_echo or last.timing.is_said or not last.amounts)
        if not is_alike or is_figure or not (is_echo or is_swap):
            return False
        if is_echo:
            request.orders, request.proposal_id = [last], None
        spared = (
            o for o in request.orders if any(is_same_device(o.device, s) for s in found.spared)
        )
        correct(next(spared, last), new)
        return True
    if draft.has("only") and new.device and len(same) < len(request.orders):
        request.orders, is_cued = same, True
        if not (new.says_what or new.timing.is_said):
            return True
    if draft.has("air") and not any("hvac" in kinds_of(order.device) for order in request.orders):
        return False
    if not new.device and len(request.orders) == 1 and last.timing.start:
        as_hour(last, new)
    is_ending = new.verb == "off" and last.verb in STARTING and not runs_a_cycle(last.device)
    is_nudge = new.verb in _NUDGES and last.amounts and kinds_of(last.device) & _HEATED
    is_alike = new.verb in ("set", last.verb) or bool(is_nudge or (is_ending and new.timing.start))
    is_fragment = not new.device and is_alike and not new.timing.last_day
    is_another = is_added and new.amounts and new.timing.is_said  # "and 75 at 10 pm"
    is_cued = is_cued or bool(new.device and re.match("make|move|change|push", draft.text))
    if new.verb == "off" and last.verb in STARTING and any(a.unit == "%" for a in new.amounts):
        new.verb, is_cued = "set", True  # "and stop at 80%"
    if not (new.says_what or new.timing.is_said) or not (
        is_cued or (is_fragment and not is_another)
    ):
        return False
    targets = same if new.device else request.orders
    targets = [order for order in targets if _is_like(order, new)] or targets
    is_either = len(targets) > 1 and (new.amounts or any(o.timing != last.timing for o in targets))
    if is_either or _is_either_end(targets[0], new, draft):
        found.unread.append(draft.text)
        return True
    for order in targets:
        correct(order, _in_context(order, new.model_copy(deep=True), draft))
    return True


def _is_either_end(old: Order, new: Order, draft: Draft) -> bool:
    """After "1 to 4 pm", "make it 5" may as well move the end as the start."""
    as_hour(old, new := new.model_copy(deep=True))
    was, said = old.timing, new.timing
    if not (was.start and was.end and said.start) or said.end or said.minutes or new.verb == "off":
        return False
    start = corrected_timing(was, said).start or said.start
    is_nearer_the_end = timings.hours_apart(start, was.end) < timings.hours_apart(start, was.start)
    return is_nearer_the_end and not re.search("start|from|begin|move|push|shift", draft.text)


def _is_like(old: Order, new: Order) -> bool:
    """Of several orders, "make it 73" is for the one whose figure is near."""
    if new.amounts:
        return any(0.75 < each.value / (new.amounts[0].value or 1) < 1.33 for each in old.amounts)
    return old.timing.is_said


def _in_context(old: Order, new: Order, draft: Draft) -> Order:
    """What "make it 11" and "an hour later" mean depends on the order that they correct."""
    was, said = old.timing, new.timing
    clocks: dict[str, Moment] = {s: getattr(was, s) for s in CLOCKS if getattr(was, s)}
    as_hour(old, new)
    if new.verb in _NUDGES and old.amounts and not new.amounts:
        new.amounts = [Amount(value=_NUDGES[new.verb], is_change=True)]
    step = (said.minutes or said.delay_minutes or 0) * (-1 if draft.has("earlier") else 1)
    slot = next(iter(clocks), "start")
    if step and draft.has("later", "earlier") and (draft.has("ready") or new.verb == "off"):
        if was.minutes:  # "finish an hour later"
            return Order(timing=Timing(minutes=max(was.minutes + step, 1)))
        clocks = {name: clocks[name] for name in ("end", "by") if name in clocks}
        if not clocks:
            return Order()
    if clocks and step and draft.has("later", "earlier", "delay"):
        return Order(timing=Timing(**{s: timings.shifted(m, step) for s, m in clocks.items()}))
    if step and not said.start and re.match("move|shift|bump", draft.clauses[0].core):
        return Order()  # earlier or later?
    if said.minutes and was.delay_minutes and not (was.minutes or "for " in draft.text):
        said.delay_minutes, said.minutes = said.minutes, None
    is_ending = new.verb == "off" != old.verb or (draft.has("restore") and not new.amounts)
    is_lasting = old.verb in STARTING or was.is_stretch or (was.start and old.amounts)
    if said.start and is_ending and (is_lasting or draft.has("restore")):
        return Order(timing=Timing(end=said.start))  # "actually stop at 4"
    if said.start and slot != "start" and not (said.end or re.search("start|from", draft.text)):
        setattr(said, slot, said.start.model_copy(update={"day": said.day or clocks[slot].day}))
        said.start = said.day = None
    if said.start and was.start and was.end and not (said.end or said.minutes):
        start = corrected_timing(was, said).start or said.start
        is_past_its_end = not 0 < timings.minutes_between(start, was.end) <= 12 * 60
        said.minutes = timings.minutes_between(was.start, was.end) if is_past_its_end else None
    return new


def _moves(
    request: Setback, clauses: list[Clause], setting: Setting, awaits: str, is_cued: bool
) -> bool:
    """Give a trip or an event other times, or leave a device out of it."""
    spared = [c.device for c in clauses if c.device and c.role in ("sparing", "negation")]
    telling = [clause for clause in clauses if clause.role in ("order", "background")]
    for clause in telling:
        is_foreign = clause.unread_besides("whole_home") and not (is_cued or clause.has("back"))
        if clause.device or clause.amounts or is_foreign:
            return False
        is_end = awaits == "return" or (request.timing.end and not request.timing.day)
        clause.tags |= {"back": "back"} if is_end and not clause.has("leaving") else {}
    timing = setback_timing(request, telling, setting)
    request.timing, request.spared = (
        corrected_timing(request.timing, timing),
        request.spared + spared,
    )
    return bool(spared) or timing.is_said
