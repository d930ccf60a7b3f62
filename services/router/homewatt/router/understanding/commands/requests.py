"""From the clauses of an order to one request, or to a question about what was not understood."""

from itertools import pairwise

from homewatt.router.understanding import mood
from homewatt.router.understanding.commands import (
    implied_device,
    remarks,
    status_questions,
    timings,
)
from homewatt.router.understanding.commands.absences_and_events import lean_on, scene_of
from homewatt.router.understanding.commands.clauses import clauses_of
from homewatt.router.understanding.commands.orders import Draft, Gathered, gather
from homewatt.router.understanding.commands.tagging import Clause, kinds_of
from homewatt.router.understanding.commands.vocabulary import Setting
from homewatt.router.understanding.said import Doubt, Reading, Said, Thread
from homewatt.shared.contracts.commands import (
    STOPPING,
    Command,
    Moment,
    Order,
    Plan,
    Setback,
    Timing,
)
from homewatt.shared.domain import wording
from homewatt.shared.domain.language import Words

Acting = Command | Plan | Setback

_HALF_DAY_MINUTES = 720
_INTENTS = {"plan": "plan", "trip": "vacation", "grid_event": "demand_response"}
# These point to a time without giving it, so the order must have one.
_VAGUE = ("later", "earlier", "delay", "occasion", "away")


def acting(said: Said, clauses: list[Clause], setting: Setting) -> Reading:
    background = [clause for clause in clauses if clause.role in ("background", "question")]
    scene = scene_of(background, setting.now)
    implied_device.fill_in(clauses, said.last)
    found, felt = gather(clauses, scene), implied_device.complaint(clauses, said.last)
    is_news = any(
        clause.has("away", "leaving", "event") for clause in clauses if clause.role != "sparing"
    )
    is_figure = any(draft.order.amounts for draft in found.drafts)
    is_setback = said.intent in ("vacation", "demand_response") and (is_news or not is_figure)
    if not found.drafts:
        # Only a trip, an event or a complaint is an order without saying so.
        told = ", ".join(clause.text for clause in clauses if clause.role == "background")
        is_refused = any(c.role in ("negation", "retraction") for c in clauses) and not found.spared
        is_meant = (is_news or scene.is_stretch) if is_setback else felt and not found.spared
        if is_refused or not is_meant or mood.holds_back(Words(told).text):
            return status_questions.talk(said, "hold_back", clauses)
        found.drafts = [Draft(felt, [])] if felt and not is_setback else []
        found.unmet = [clause.text for clause in clauses if clause.role == "condition"]
        if felt and not is_setback:
            others = [c for c in clauses if not c.has("feels_hot", "feels_cold")]
            found.unmet += remarks.unsettling(others, [felt], follows=True)
    request: Acting
    if is_setback and not any(map(_is_exact, found.drafts)):
        request = _setback(said, clauses, found, setting)
    elif _is_plan(said, found.drafts):
        request = _plan(found.drafts)
        if not (request.orders or any(draft.has("plan", "every") for draft in found.drafts)):
            found.unread += [c.text for c in background if c.device and c.says_what]  # one device?
    else:
        request = _command(found, felt)
        for draft in found.drafts:
            found.unread += lean_on(draft, background, scene, setting.now) + _open_ends(draft)
        if said.last and not any(draft.is_named for draft in found.drafts):
            found.unmet += _times_left_behind(said.last, request, setting)
        if any(draft.provisos != request.provisos for draft in found.drafts):
            found.unmet += [clause.text for clause in clauses if clause.role == "condition"]
    request.spared = found.spared
    if not isinstance(request, Setback):
        found.unmet += remarks.unsettling(clauses, [draft.order for draft in found.drafts])
    for clause in (each for each in clauses if each.role == "order"):
        is_exact = isinstance(request, Command)
        found.unread += clause.unread if is_exact else clause.unread_besides("whole_home")
    return finished(said, request, setting, doubt_of(found))


def finished(said: Said, request: Acting, setting: Setting, doubt: Doubt | None = None) -> Reading:
    """Settle am and pm, and ask about the first time that is still open."""
    unsettled: list[Moment | None] = []
    for earlier, order in pairwise([Order(), *request.orders]):
        start, before = order.timing.start, earlier.timing.start
        if start and before and not before.ambiguous:
            is_soon = 0 < timings.minutes_between(before, start) % _HALF_DAY_MINUTES <= 4 * 60
            if is_soon or earlier.device == order.device:
                timings.put_after(start, before)
        is_car = "ev_charger" in kinds_of(order.device)
        unsettled.append(timings.settle(order.timing, setting.now, overnight=is_car))
        timings.spread_over_days(order.timing, setting.now)
    if not isinstance(request, Command):
        unsettled.append(timings.settle(request.timing, setting.now, overnight=True))
    if not doubt and (clock := next((each.clock for each in unsettled if each), None)):
        hour = f"{clock.hour or 12}" + (f":{clock:%M}" if clock.minute else "")
        doubt = Doubt(f"Do you mean {hour} am or {hour} pm?", ["am", "pm"], "half_of_day")
    intent = _INTENTS.get(request.kind, said.intent)
    if request.kind == "command" and intent not in ("device_set", "device_schedule", "plan"):
        is_timed = any(order.timing.is_said for order in request.orders)
        intent = "device_schedule" if is_timed else "device_set"
    things = list(dict.fromkeys(order.device for order in request.orders if order.device))
    return Reading(
        said.message, intent, may_propose=True, request=request, doubt=doubt, things=things
    )


def doubt_of(found: Gathered) -> Doubt | None:
    unread = list(dict.fromkeys(each.rstrip("?") for each in found.unmet + found.unread))
    words = wording.listing([f"“{each}”" for each in unread])
    if found.unread:
        question = (
            f"I did not understand {words}, so I have proposed nothing. Can you give it as a "
            "device, a setting and a time, such as “pump on from 10 pm to 6 am”?"
        )
        return Doubt(question, awaits="wording", unread=unread)
    question = (
        f"I can't work {words} into the order, so I have proposed nothing. I can go by the clock, "
        "by prices, or by what one device reports. Will you put it another way, or shall I propose "
        "it without that?"
    )
    return Doubt(question, ["Yes, without it", "No"], "consent", unread) if unread else None


def _command(found: Gathered, felt: Order | None) -> Command:
    if any(draft.order.says_what and draft.order.device for draft in found.drafts):
        # "Help me save money" and "sort it out" add nothing to an order that says what to do.
        found.drafts = [d for d in found.drafts if d.order not in (Order(), Order(verb="save"))]
    for draft in found.drafts:
        order, timing = draft.order, draft.order.timing
        is_open = order.verb in ("set", "up", "down") and not (order.amounts or order.options)
        if felt and is_open and kinds_of(order.device or felt.device) == kinds_of(felt.device):
            order.device, order.verb = order.device or felt.device, felt.verb  # "do something"
        is_run = order.verb in ("on", "charge") or not order.says_what
        if draft.has("schedule") and is_run and not (timing.has_hours or timing.by or timing.part):
            timing.prices = "cheap"
        if "between" in draft.text and timing.prices == "cheap":
            timings.as_room(timing)
    return Command(orders=[each.order for each in found.drafts], provisos=found.drafts[0].provisos)


def _times_left_behind(last: Thread, request: Command, setting: Setting) -> list[str]:
    """An order for "it", with no time, may be meant for the time that was just spoken of."""
    order, spoken = request.orders[0], implied_device.spoken_of(last)
    if order.timing.has_hours or order.verb in STOPPING or order.device not in spoken:
        return []
    return [clause.text for clause in clauses_of(last.message, setting) if clause.timing.start]


def _open_ends(draft: Draft) -> list[str]:
    timing = draft.order.timing
    vague = [] if timing.has_hours or timing.by or timing.part else [*_VAGUE]
    vague += [] if timing.is_stretch or timing.prices else ["restore"]
    return [clause.tags[tag] for clause in draft.clauses for tag in vague if clause.has(tag)]


def _is_exact(draft: Draft) -> bool:
    """It says what to do with a device, rather than leaving that to Homewatt."""
    order = draft.order
    if {"vacation", "away"}.intersection(order.options):
        return draft.is_named and not (order.timing.day or order.timing.minutes)
    is_setting = order.options or order.verb in ("on", "charge", *STOPPING)
    is_amount = order.amounts and (draft.is_named or draft.has("air", "temperature"))
    return bool(is_amount or (is_setting and draft.is_named))


def _is_plan(said: Said, drafts: list[Draft]) -> bool:
    """It leaves the devices to Homewatt, or asks for a plan in so many words."""
    orders = [draft.order for draft in drafts]
    if any(draft.provisos or draft.order.verb in STOPPING for draft in drafts):
        return False
    if any(draft.has("plan") for draft in drafts):
        return not any(order.device and (order.timing.start or order.options) for order in orders)
    is_thrifty = any(order.verb == "save" or order.timing.prices == "cheap" for order in orders)
    return (is_thrifty or said.intent == "plan") and not any(order.device for order in orders)


def _plan(drafts: list[Draft]) -> Plan:
    plan = Plan(everything=any(draft.has("every", "air") for draft in drafts))
    for draft in drafts:
        order, kinds = draft.order, kinds_of(draft.order.device)
        is_load = draft.is_named or "ev_charger" in kinds
        needs = [a for a in order.amounts if is_load and "hvac" not in kinds and a.unit != "kW"]
        plan.limits += [amount for amount in order.amounts if amount not in needs]
        plan.timing = timings.merged(order.timing, plan.timing)
        plan.orders += [order.model_copy(update={"amounts": needs})] if is_load else []
    for order in plan.orders:
        order.timing.by = order.timing.by or plan.timing.by
    return plan


def _setback(said: Said, clauses: list[Clause], found: Gathered, setting: Setting) -> Setback:
    """Its times may be in any clause, so those that no order could carry are not lost."""
    is_event = said.intent == "demand_response"
    telling = [clause for clause in clauses if clause.role not in ("negation", "sparing")]
    amounts = [amount for draft in found.drafts for amount in draft.order.amounts]
    found.unmet = [c.text for c in clauses if c.role == "condition" and c.opens("if")]
    found.unread = [f"{amount.value:g}" for amount in amounts[is_event:]]
    is_limited = not any(draft.has("every", "air") for draft in found.drafts)
    request = Setback(
        kind="grid_event" if is_event else "trip",
        orders=[Order(device=d.order.device) for d in found.drafts if d.is_named and is_limited],
        temperature=amounts[0] if amounts and is_event else None,
    )
    request.timing = setback_timing(request, telling, setting)
    return request


def setback_timing(request: Setback, clauses: list[Clause], setting: Setting) -> Timing:
    for clause in clauses if request.kind == "grid_event" else ():
        clause.tags.pop("back", None)  # "cut back"
        if clause.timing.start and not clause.timing.part:
            timings.put_in_half(clause.timing.start, pm=True)  # grids are short late in the day
    return scene_of(clauses, setting.now)
