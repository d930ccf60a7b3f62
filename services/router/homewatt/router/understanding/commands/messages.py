"""What kind of thing a whole message is: an order, a thought, an enquiry or talk of a proposal."""

import re
from dataclasses import replace
from datetime import time

from homewatt.router.understanding.commands import best_starts, status_questions
from homewatt.router.understanding.commands.clauses import clauses_of
from homewatt.router.understanding.commands.requests import Acting, acting, finished
from homewatt.router.understanding.commands.tagging import Clause
from homewatt.router.understanding.commands.timings import DAY_MINUTES
from homewatt.router.understanding.commands.vocabulary import (
    Setting,
    first_in,
    pattern,
    respelled,
    setting_of,
)
from homewatt.router.understanding.intents import COMMANDS
from homewatt.router.understanding.said import Doubt, Reading, Said, Thread
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import (
    STARTING,
    Amount,
    Command,
    Moment,
    Order,
    Status,
    Timing,
)
from homewatt.shared.contracts.control import DeviceNames
from homewatt.shared.contracts.what_ifs import WhatIf
from homewatt.shared.domain.language import Words

_NO_ALERTS = (
    "I can't send reminders on request, so I have proposed nothing. Notices, which you turn on "
    "in Settings, tell you of approvals, faults and, under autopilot, a car that is not plugged "
    "in. Shall I tell you what is scheduled?"
)
_NO_ORDER = (
    r"^(?:what|how|which|why)\b[^,.?]*\??$|^do (?!the |it |that |an? |my )[^,.]*\?$"
    r"|\bmonthly (?:budget|cap|target|goal|limit)|\bbudget (?:to|at|of)\b"
)
_SETTING_UNITS = (None, "F", "C", "degrees", "rpm")


def is_command(ctx: Context, message: str, *, by_own_names: bool = False) -> bool:
    """It plainly orders something of a device and asks nothing, or asks only when to start one."""
    if best_starts.claim(ctx, message):
        return True
    text = Words(message).text
    if pattern("supposing").search(text) or re.search(_NO_ORDER, text):
        return False
    clauses = clauses_of(message, setting_of(ctx, None if by_own_names else DeviceNames()))
    return all(clause.role != "question" for clause in clauses) and any(map(_is_plain, clauses))


def read(said: Said) -> Reading:
    if request := best_starts.claim(said.ctx, said.message):
        return best_starts.reading_of(said, request)
    text = Words(said.message).text
    is_once = said.intent == "vacation" or pattern("trip").search(text)
    setting = setting_of(said.ctx, repeats=not is_once or bool(pattern("habit").search(text)))
    clauses = clauses_of(said.message, setting)
    orders = [clause for clause in clauses if clause.role == "order"]
    if any(clause.has("notify") for clause in clauses):
        doubt = Doubt(_NO_ALERTS, ["What is scheduled?"])
        return Reading(said.message, said.intent, request=Status(), doubt=doubt)
    about = first_in(text, "talk")
    is_new = any(clause.amounts or clause.timing.start or clause.timing.end for clause in orders)
    told = [clause for clause in orders if about != "cancel" or clause.verb in STARTING]
    is_new = is_new or any(clause.device and clause.says_what for clause in told)
    if about and not is_new:
        return status_questions.talk(said, about, clauses)
    # "Did I leave the oven on? Turn it off" is an order, and "Turn it off, good idea?" is not.
    afterwards = clauses[clauses.index(orders[-1]) :] if orders else clauses
    if pattern("supposing").search(text) or any(c.role == "question" for c in afterwards):
        return _thought(said, clauses, setting)
    is_told = any(c.says_what and (c.is_imperative or c.has("save", "go_ahead")) for c in orders)
    if said.intent in COMMANDS or is_told:
        return acting(said, clauses, setting)
    return status_questions.status(said, clauses)


def order_from(said: Said) -> Reading:
    """The order that a what-if stands for, once the user has said to do it."""
    setting, is_whole = setting_of(said.ctx), pattern("supposing").search(Words(said.message).text)
    order = None if is_whole or not said.last else _priced(said.last)
    return finished(said, Command(orders=[order]), setting) if order else _as_order(said, setting)


def _priced(last: Thread) -> Order | None:
    """The change, where the last message was a fragment: "and at 1 am?", or the setting now."""
    for asked in (last.request, last.earlier):
        if not isinstance(asked, WhatIf):
            break
        if asked.level:
            return Order(device="thermostat", amounts=[Amount(value=asked.level)])
        if asked.change == "move":
            if len(asked.of) != 1 or asked.hour is None:
                break
            start = Moment(clock=time(*divmod(round(60 * asked.hour) % DAY_MINUTES, 60)))
            return Order(
                device=asked.of[0].replace("_", " "), verb="on", timing=Timing(start=start)
            )
    return None


def _as_order(said: Said, setting: Setting) -> Reading:
    text = respelled(Words(said.message).text, "as_order")
    said = said if said.intent in COMMANDS else replace(said, intent="device_set")
    return acting(said, clauses_of(text, setting), setting)


def _thought(said: Said, clauses: list[Clause], setting: Setting) -> Reading:
    """A change that is only asked about is worked out and shown, and never proposed."""
    if said.intent in COMMANDS:
        reading = _as_order(said, setting)
        if isinstance(reading.request, Acting) and not (reading.doubt and reading.doubt.unread):
            return replace(reading, may_propose=False)
    if said.intent in ("plan", "vacation", "demand_response"):
        for clause in clauses:  # "what should I do while I'm away?"
            clause.role = "background" if clause.role == "question" else clause.role
        return replace(acting(said, [*clauses, Clause("plan")], setting), may_propose=False)
    return status_questions.status(said, clauses)


def _is_plain(clause: Clause) -> bool:
    """No other service could take it: "set it to 72", "AC 72", "pump for 2 hours tonight"."""
    if (
        clause.role != "order"
        or clause.has("notify")
        or (clause.unread and not clause.has("narrowing"))
    ):
        return False
    if clause.verb == "save" or re.search(
        rf"\b(?:an?|new) (?:\S+ ){{0,2}}{re.escape(clause.device) or '$'}", clause.text
    ):
        return False  # advice is wanted, or a device that the home lacks
    is_setting = any(each.unit in _SETTING_UNITS and each.value > 12 for each in clause.amounts)
    is_brief = "for " in clause.text and 0 < (clause.timing.minutes or 0) < DAY_MINUTES
    is_ahead = (
        is_brief or re.search(r"\btonight|\btomorrow|(?<!right) now$", clause.text) is not None
    )
    if clause.is_imperative or clause.is_wish or clause.has("go_ahead"):
        is_aimed = bool(clause.device) or is_setting or clause.has("it", "air", "temperature")
        is_started = clause.device and clause.timing.start
        is_set = clause.device and re.search(r"\b(?:set|adjust)\b", clause.text)
        return is_aimed and bool(clause.says_what or is_ahead or is_set or is_started)
    is_switched = clause.verb in ("on", "off") and (
        clause.timing.start is not None or clause.text.endswith((" on", " off"))
    )
    return bool(clause.device) and (is_setting or is_ahead or is_switched)
