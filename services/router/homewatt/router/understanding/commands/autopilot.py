"""Questions on autopilot: what it saved, why it does what it does, and how to run it."""

import re
from datetime import timedelta

from homewatt.router.understanding.commands.vocabulary import first_in, pattern
from homewatt.router.understanding.said import Doubt, Reading, Said
from homewatt.shared.contracts.commands import AutopilotTalk
from homewatt.shared.domain.language import Calendar, Words, read_periods
from homewatt.shared.domain.language.things import read_things

_ONE_AT_A_TIME = Doubt(
    "I can tell what autopilot saved in all, over one run of days. Which days?",
    ["How much did you save me last week?"],
)
_ALL_TIME = r"\b(?:so far|in total|in all|altogether|overall|ever|to date)\b"
_ACTIVITIES = {r"\bcharg(e|ing)\b": "charging", "export|sell": "selling", r"\bhold": "holding"}


def read_autopilot(said: Said) -> Reading | None:
    """None if the message is not about it. After a saving, "and last month?" is."""
    words, last = Words(said.message), said.last.request if said.last else None
    about = first_in(words.text, "autopilot")
    if not (about or isinstance(last, AutopilotTalk)):
        return None
    periods = read_periods(words, Calendar.of(said.ctx.home, said.ctx.today))
    things = [words.text[span.start : span.end] for span in read_things(words)]
    if not about and isinstance(last, AutopilotTalk):
        is_bare = not re.search(r"\w", pattern("echo", "best_start").sub("", words.rest))
        about = last.about if is_bare and (periods if last.about == "saved" else things) else ""
    if not about or (about == "why" and len(periods) > 1):
        return None
    if about == "saved" and (things or len(periods) > 1):
        return Reading(said.message, "device_status", doubt=_ONE_AT_A_TIME)
    days = {"first": periods[0].value.first, "last": periods[0].value.last} if periods else {}
    overnight = bool(re.search(r"\b(last night|overnight|in the night)\b", said.message.lower()))
    if about == "saved" and not days and re.search(_ALL_TIME, words.text):
        days = {"first": said.ctx.today - timedelta(365), "last": said.ctx.today}
    if about == "why":  # only the past tense asks for what was recorded
        lately = {"first": said.ctx.today - timedelta(1), "last": said.ctx.today}
        days = (days or lately) if re.search(r"\b(did|was)(n't)?\b", words.text) else {}
    if days and overnight:  # most of a night's saving is after midnight
        days["last"] = max(days["last"], days["first"] + timedelta(1))
    device = things[0] if len(things) == 1 else ""
    named = (name for stem, name in _ACTIVITIES.items() if re.search(stem, words.text))
    asked = {"about": about, "device": device, "overnight": overnight}
    request = AutopilotTalk.model_validate(asked | days | {"activity": next(named, None)})
    return Reading(said.message, "device_status", request=request, things=things)
