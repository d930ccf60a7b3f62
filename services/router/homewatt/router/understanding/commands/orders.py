"""From clauses to orders. Each value, time and condition goes to the order that it belongs to."""

from dataclasses import dataclass, field
from itertools import pairwise

from homewatt.router.understanding.commands import conditions
from homewatt.router.understanding.commands.order_edits import as_hour, correct
from homewatt.router.understanding.commands.tagging import (
    Clause,
    is_same_device,
    kinds_of,
    runs_a_cycle,
)
from homewatt.router.understanding.commands.timings import filled, merged, put_in_part
from homewatt.shared.contracts.commands import STARTING, STOPPING, Amount, Order, Proviso, Timing


@dataclass(eq=False)
class Draft:
    """An order, with the clauses that it was read from."""

    order: Order
    clauses: list[Clause]
    provisos: list[Proviso] = field(default_factory=list)

    def has(self, *tags: str) -> bool:
        return any(clause.has(*tags) for clause in self.clauses)

    @property
    def text(self) -> str:
        return " ".join(clause.text for clause in self.clauses)

    @property
    def is_named(self) -> bool:
        """Its device was said, and not only inferred."""
        return bool(self.order.device) and self.order.device in self.text


@dataclass
class Gathered:
    drafts: list[Draft] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    """Conditions and exceptions that no order can carry."""


def gather(clauses: list[Clause], scene: Timing, earlier: Order | None = None) -> Gathered:
    """`earlier` is an order from a past message, to which these clauses add."""
    found = Gathered([Draft(earlier, [Clause("")])] if earlier else [])
    attached: list[tuple[Clause, Draft]] = []
    fronted: list[Clause] = []  # said ahead of an order, they hold for the rest of its sentence
    is_waiting = False
    for at, clause in enumerate(clauses):
        last, rest = found.drafts[-1] if found.drafts else None, clauses[at + 1 :]
        if clause.role == "retraction":
            # What follows may only mend the order: "at 9 pm, scratch that, 2 am".
            after = next((each for each in rest if each.role == "order"), None)
            if after is None:
                found.drafts = []
            elif (
                last
                and after.says_what
                and not is_same_device(after.device or last.order.device, last.order.device)
            ):
                found.drafts.pop()
        elif clause.has("only") and (kept := _singled_out(clause, found.drafts)):
            found.drafts = kept
        elif clause.role == "sparing" or _is_exception(clause, last):
            found.spared += [clause.device] if clause.device else []
        elif clause.role in ("condition", "negation") or _is_detail(clause):
            if last and not _looks_ahead(clause, rest):
                attached.append((clause, last))
            else:
                fronted, is_waiting = [*fronted, clause] if is_waiting else [clause], True
        elif clause.role == "order":
            draft = _add(found, clause)
            is_covered = draft is not last and clause.joint != "." and not clause.timing.has_hours
            fronted = fronted if is_waiting or is_covered or draft is last else []
            attached += [(each, draft) for each in fronted if is_waiting or is_covered]
            is_waiting = False
    if is_waiting and not found.drafts and any(each.role == "order" for each in fronted):
        found.drafts.append(Draft(Order(), fronted[:1]))
    attached += [(each, draft) for each in fronted if is_waiting for draft in found.drafts[-1:]]
    for clause, draft in sorted(attached, key=lambda pair: pair[0].role != "order"):
        if draft in found.drafts:
            _attach(found, clause, draft, scene)
    for first, second in pairwise(found.drafts):
        _share(found, first, second)
    return found


def _order_of(clause: Clause) -> Order:
    verb, timing, amounts = clause.verb, clause.timing.model_copy(deep=True), list(clause.amounts)
    if verb == "set" and "need" in clause.text and "ev_charger" in kinds_of(clause.device):
        verb = "ready"
    if clause.has("save") and verb in ("on", "up", "down") and not (amounts or timing.is_said):
        verb = "save"
    if clause.has("full"):
        verb, amounts = "charge", amounts or [Amount(value=100, unit="%")]
    if clause.has("delay"):  # "wait until 10", "delay it by an hour"
        if timing.end and not timing.end.clock:
            timing.day, timing.end = timing.end.day, None
        timing.start, timing.end = timing.start or timing.end, None
        if timing.minutes and not timing.start:
            timing.delay_minutes, timing.minutes = timing.minutes, None
    if verb == "ready" and timing.start and not clause.has("on", "charge"):  # "ready at 7"
        timing.by = timing.start.model_copy(update={"day": timing.day})
        timing.start = timing.day = None
    return Order(
        device=clause.device,
        every=clause.has("every") and bool(clause.device or verb == "off"),
        verb=verb,
        amounts=amounts,
        options=list(clause.options),
        timing=timing,
    )


def _singled_out(clause: Clause, drafts: list[Draft]) -> list[Draft]:
    """As in "start the washer and the dryer. No, only the dryer"."""
    is_bare = clause.device and not (clause.says_what or clause.timing.is_said)
    for first, second in pairwise(drafts if is_bare else []):
        _share(Gathered(), first, second)
    return [d for d in drafts if is_bare and is_same_device(d.order.device, clause.device)]


def _is_detail(clause: Clause) -> bool:
    """It says when, and nothing of what."""
    is_more = clause.device or clause.has("air", "every", "plan", "restore", "rather")
    return clause.role == "order" and not (is_more or clause.says_what or clause.is_imperative)


def _is_exception(clause: Clause, last: Draft | None) -> bool:
    """As in "everything but the fridge", "not the dryer" and "don't start the washer"."""
    if not clause.device or clause.amounts or clause.options:
        return False
    if clause.role == "negation":
        is_other = last is not None and not is_same_device(clause.device, last.order.device)
        return is_other or not (clause.timing.is_said or (clause.says_what and last is None))
    is_bare = not (clause.says_what or clause.unread or clause.timing.is_said)
    return bool(clause.joint == "but" and is_bare and last and last.has("every"))


def _looks_ahead(clause: Clause, rest: list[Clause]) -> bool:
    """In "..., and at 10 turn it off" the time is the next order's."""
    following = next((each for each in rest if each.role != "filler"), None)
    if following is None or following.role != "order" or _is_detail(following):
        return False
    is_opening = clause.joint in (".", "and", "then", "but")
    return (is_opening and following.joint == ",") or bool(clause.joint and not following.joint)


def _add(found: Gathered, clause: Clause) -> Draft:
    """A clause that goes on about the last order, or corrects it, becomes part of it."""
    new = _order_of(clause)
    if found.drafts:
        last = found.drafts[-1]
        if _is_absorbed(last, clause, new):
            last.clauses.append(clause)
            return last
        new.device = new.device or ("" if new.every else last.order.device)
    found.drafts.append(Draft(new, [clause]))
    return found.drafts[-1]


def _is_absorbed(last: Draft, clause: Clause, new: Order) -> bool:
    old = last.order
    is_same = is_same_device(old.device or new.device, new.device or old.device)
    is_same = is_same and old.every == new.every
    is_settling = clause.joint == "so" and old.amounts and not last.clauses[0].is_imperative
    if (clause.has("rather") and clause.joint not in ("and", "then")) or is_settling:
        # "72, no wait, 74", and "she wants 70 and I want 76, so make it 73".
        if is_same or not new.says_what:
            if old.timing.start:
                as_hour(old, new)
            correct(old, new)
        return is_same or not new.says_what
    if not is_same:
        return False
    if clause.joint in ("then", "and") and old.timing.minutes and not old.says_what:
        old.timing.delay_minutes, old.timing.minutes = old.timing.minutes, None  # "give it an hour"
    is_switch = (old.verb in STOPPING) != (new.verb in STOPPING) and not old.amounts
    is_undoing = is_switch and new.verb in (*STARTING, *STOPPING) and not old.timing.end
    ending, after = new.timing.start or new.timing.end, new.timing.delay_minutes
    is_ended = clause.has("restore") or (clause.core.startswith("end") and not new.device)
    if (is_ended or (is_undoing and (new.timing.start or after))) and not new.amounts:
        if ending and new.timing.part:
            put_in_part(ending, new.timing.part)
        if ending and new.timing.part != "night":
            ending.day = ending.day or new.timing.day
        more = Timing(end=ending, minutes=after, weekdays=new.timing.weekdays)
        old.timing = merged(old.timing, more)
        return True
    if not _fits(old, new):
        return False
    if "save" in (old.verb, new.verb) and (old.verb in STARTING or new.verb in STARTING):
        new.timing.prices = "cheap"
    is_weaker = new.verb in ("set", "save", "ready") or (new.verb == "on" and old.says_what)
    old.verb = old.verb if is_weaker and old.verb != "set" else new.verb
    old.device, old.timing = old.device or new.device, merged(old.timing, new.timing)
    old.amounts, old.options = old.amounts + new.amounts, old.options + new.options
    return True


def _fits(old: Order, new: Order) -> bool:
    """They could be one order, for nothing is said by both."""
    both = (old, new)
    is_opposed = (old.verb in STOPPING) != (new.verb in STOPPING)
    if is_opposed and all(order.amounts or order.verb not in ("set", "save") for order in both):
        return False
    if all(o.timing.start or o.timing.now or o.timing.delay_minutes for o in both):
        return False
    units = sorted(str(amount.unit) for order in both for amount in order.amounts)
    return not (old.amounts and new.amounts) or units == ["%", "kW"]


def _attach(found: Gathered, clause: Clause, draft: Draft, scene: Timing) -> None:
    order = draft.order
    if clause.role == "order":
        more, said = _order_of(clause).timing, filled(order.timing)
        if any(said.get(slot, v) != v for slot, v in filled(more).items() if slot != "weekdays"):
            found.unread.append(clause.text)
        order.timing = merged(order.timing, more)
        draft.clauses.append(clause)
    elif clause.role == "negation":
        found.unmet += [] if conditions.rule_out(clause, order) else [clause.text]
    elif not conditions.as_timing(clause, order, scene):
        proviso = conditions.as_proviso(clause, order)
        draft.provisos += [proviso] if proviso else []
        found.unmet += [] if proviso else [clause.text]


def _share(found: Gathered, first: Draft, second: Draft) -> None:
    """Orders under one verb, as in "start the washer and the dryer", share what either says."""
    one, other, clause = first.order, second.order, second.clauses[0]
    is_gapped = clause.verb == "set" and not clause.is_imperative
    is_listed = (is_gapped or second.has("too")) and not other.says_what
    is_unlike = one.amounts or (one.verb in STOPPING and runs_a_cycle(other.device))
    if other.timing.is_said and is_unlike and kinds_of(one.device) != kinds_of(other.device):
        is_listed = False  # "AC 76, dryer at 9 pm"
    elif is_listed:
        other.verb, other.amounts, other.options = one.verb, [*one.amounts], [*one.options]
    elif not (one.says_what or one.timing.is_said or clause.is_imperative):
        one.verb, one.amounts, one.options = other.verb, [*other.amounts], [*other.options]
        is_listed = True
    before, after, is_same = one.timing, other.timing, one.device == other.device
    if second.has("later") and before.start and not after.start:  # "an hour later"
        after.delay_minutes, after.minutes = after.delay_minutes or after.minutes, None
        after.start = before.start if after.delay_minutes else None
    if is_same and not after.is_said and (before.end or before.minutes):  # "78 until 4, then 74"
        after.start, after.delay_minutes = before.end or before.start, before.minutes
        after.weekdays = before.weekdays
    elif clause.joint == "then" and not after.has_hours and (before.has_hours or is_listed):
        found.unread.append(f"then {clause.text}")
    elif is_same and before == after and one.amounts and other.amounts:
        found.unread.append(clause.text)
    elif is_listed and not (before.is_said and after.is_said):
        one.timing, other.timing = merged(before, after), merged(before, after)
    elif (is_gapped or is_same) and before.start and after.start:
        days = before.weekdays or after.weekdays
        before.weekdays = before.weekdays or ([] if before.day else days)
        after.weekdays = after.weekdays or days
        after.day = after.day or (None if is_same and before.part == "night" else before.day)
    if is_listed:
        first.provisos = second.provisos = first.provisos or second.provisos
