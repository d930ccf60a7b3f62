"""A message that changes the last request, as "actually make it 1 am" does."""

import re
from datetime import time

from homewatt.router.understanding import mood
from homewatt.router.understanding.commands import timings
from homewatt.router.understanding.commands.amending import correct, corrected_timing
from homewatt.router.understanding.commands.orders import Draft, Gathered, gather
from homewatt.router.understanding.commands.requests import (
    Acting,
    doubt_of,
    finished,
    setback_timing,
)
from homewatt.router.understanding.commands.tagging import Clause, is_same_device
from homewatt.router.understanding.commands.vocabulary import Setting
from homewatt.router.understanding.said import Reading, Said
from homewatt.shared.contracts.commands import Amount, Command, Moment, Order, Setback, Timing

_CLOCKS = ("start", "by", "not_before", "end")
_NUDGES = {"warmer": 2, "up": 2, "cooler": -2, "down": -2}


def corrected(
    said: Said, request: Acting, clauses: list[Clause], setting: Setting
) -> Reading | None:
    """None if the message starts afresh."""
    for clause in clauses:
        is_offer = re.match(r"(?:what|how) about\b", clause.core) or not mood.opens_request(
            clause.text
        )
        is_view = clause.role == "background" and clause.has("rather") and not clause.unread
        if (clause.role == "question" and is_offer) or (is_view and not clause.device):
            clause.role = "order"  # "6 pm?", "122 is better", "actually I'm leaving at 6"
    if any(clause.role == "question" for clause in clauses):
        return None
    is_asked = bool(said.last and said.last.asks)
    is_cued = is_asked or any(
        c.has("rather", "later", "earlier") or c.role == "negation" for c in clauses
    )
    if isinstance(request, Setback):
        is_moved = _moves(request, clauses, setting, said.last.awaits if said.last else "", is_cued)
        return finished(said, request, setting) if is_moved else None
    if not request.orders:
        return None
    bounds = [
        c for c in clauses if c.role == "condition" or (c.role == "negation" and not c.device)
    ]
    if bounds and all(c in bounds or c.role == "filler" for c in clauses):
        found = gather(clauses, Timing(), request.orders[-1])  # "only if it's under 40%"
    else:
        found = gather(clauses, Timing())
        if not found.drafts or not all(_applies(request, d, found, is_cued) for d in found.drafts):
            return None
    if isinstance(request, Command):
        request.provisos += [proviso for draft in found.drafts for proviso in draft.provisos]
    unread = [words for clause in clauses if clause.role == "order" for words in clause.unread]
    found.unread += unread
    return None if unread and not is_cued else finished(said, request, setting, doubt_of(found))


def _applies(request: Acting, draft: Draft, found: Gathered, is_cued: bool) -> bool:
    """Work the draft into the request, if it changes or echoes it."""
    new, last = draft.order, request.orders[-1]
    is_added = draft.has("too") or draft.clauses[0].joint in ("and", "then")
    same = [o for o in request.orders if not o.device or is_same_device(o.device, new.device)]
    if new.device and not same:
        is_alike = new.verb in ("set", last.verb) or (new.verb == "on" and not last.amounts)
        is_echo = is_added and not new.timing.is_said  # "and the dryer too"
        is_swap = not is_added and (found.spared or draft.has("rather"))  # "I meant the dryer"
        if not is_alike or new.amounts or not (is_echo or is_swap):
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
    is_fragment = not new.device and new.verb in ("set", last.verb) and not new.timing.last_day
    is_another = is_added and new.says_what and new.timing.is_said  # "and 75 at 10 pm"
    if not (new.says_what or new.timing.is_said) or not (
        is_cued or (is_fragment and not is_another)
    ):
        return False
    targets = same if new.device else request.orders
    targets = [order for order in targets if _is_like(order, new)] or targets
    if len(targets) > 1 and (new.amounts or any(o.timing != last.timing for o in targets)):
        found.unread.append(draft.text)
        return True
    for order in targets:
        correct(order, _in_context(order, new.model_copy(deep=True), draft))
    return True


def _is_like(old: Order, new: Order) -> bool:
    """Of several orders, "make it 73" is for the one whose figure is near."""
    if new.amounts:
        return any(0.75 < each.value / (new.amounts[0].value or 1) < 1.33 for each in old.amounts)
    return old.timing.is_said


def _in_context(old: Order, new: Order, draft: Draft) -> Order:
    """What "make it 11" and "an hour later" mean depends on the order that they correct."""
    was, said = old.timing, new.timing
    clocks: dict[str, Moment] = {s: getattr(was, s) for s in _CLOCKS if getattr(was, s)}
    bare = next((a.value for a in new.amounts if not (a.unit or a.is_change)), 0)
    if 0 < bare <= 12 and (clocks or was.minutes) and not any(a.value <= 12 for a in old.amounts):
        hour = Moment(clock=time(int(bare) % 12), ambiguous=True)
        new.amounts = []
        said.start, said.minutes = (hour, said.minutes) if clocks else (None, 60 * bare)
    if new.verb in _NUDGES and old.amounts and not new.amounts:
        new.amounts = [Amount(value=_NUDGES[new.verb], is_change=True)]
    step = (said.minutes or said.delay_minutes or 0) * (-1 if draft.has("earlier") else 1)
    slot = next(iter(clocks), "start")
    if clocks and step and draft.has("later", "earlier", "delay"):
        return Order(timing=Timing(**{s: timings.shifted(m, step) for s, m in clocks.items()}))
    if said.minutes and was.delay_minutes and not (was.minutes or "for " in draft.text):
        said.delay_minutes, said.minutes = said.minutes, None
    if said.start and was.start and new.verb == "off" != old.verb:  # "actually stop at 4"
        return Order(timing=Timing(end=said.start))
    if said.start and slot != "start" and not (said.end or re.search("start|from", draft.text)):
        setattr(said, slot, said.start.model_copy(update={"day": said.day or clocks[slot].day}))
        said.start = said.day = None
    for name, former in clocks.items():
        if (moment := getattr(said, name)) and not (former.ambiguous or said.part):
            timings.put_after(moment, timings.shifted(former, -6 * 60))  # the nearer of the two
    if said.start and was.start and was.end and not (said.end or said.minutes):
        is_past_its_end = not 0 < timings.minutes_between(said.start, was.end) <= 12 * 60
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
