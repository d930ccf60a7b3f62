"""Choosing the kind of lookup, and patching the last one with a follow-up."""

import re
from dataclasses import replace

from homewatt.router.understanding.lookups.rebates import PROGRAM, patch_rebates, read_rebates
from homewatt.router.understanding.lookups.topics import patch_topic, read_topic
from homewatt.router.understanding.lookups.vocabulary import cue, unread
from homewatt.router.understanding.lookups.weather import patch_weather, read_weather
from homewatt.router.understanding.said import Reader, Reading, Said, Thread
from homewatt.shared.contracts.lookups import Cited, Contents, Lookup, Rebates, Tips, Weather
from homewatt.shared.domain.language import Words
from homewatt.shared.domain.language.things import read_things


def from_documents(said: Said) -> Reading:
    """A question for the home's own documents, whatever its subject."""
    request = read_topic(said, in_documents=True)
    return Reading(said.message, "concept", "document", request=request)


def _read(said: Said) -> Reading:
    things = [span.value.name for span in read_things(Words(said.message))]
    reading = Reading(said.message, said.intent, said.topic, things=things)
    topic = read_topic(said)
    if isinstance(topic, Lookup) and topic.within != "documents":
        if said.intent == "weather" and (weather := read_weather(said)):
            return weather
        is_on_rebates = said.intent == "rebate" or re.search(PROGRAM, said.message)
        if is_on_rebates and said.intent != "weather" and (rebates := read_rebates(said)):
            return replace(reading, request=rebates)
    return replace(reading, request=topic)


def _patch(said: Said, last: Thread) -> Reading | None:
    request = last.request
    if not isinstance(request, Cited):
        return None
    reading = Reading(said.message, last.intent, last.topic, "answer", things=last.things)
    if not last.asks and (changes := _asks_again(said.message, request)):
        return replace(reading, request=request.model_copy(update=changes))
    if isinstance(request, Weather):
        return patch_weather(said, request)
    if isinstance(request, Rebates) and (rebates := patch_rebates(said, request)):
        return replace(reading, request=rebates)
    if isinstance(request, Lookup | Contents | Tips) and (topic := patch_topic(said, request)):
        return replace(reading, request=topic)
    return None


def _asks_again(message: str, request: Cited) -> dict[str, str | int]:
    """What "where is that from?", "put it simply", "the whole table" or "more" changes."""
    words = Words(message)
    named = [name for name in ("sources", "simpler", "whole", "more") if words.drop(cue(name))]
    if not named or unread(words, "follow_up") or re.search(r"\b(?:my|our|house)\b", words.text):
        return {}
    if named[0] != "more":
        return {"show": named[0]}
    if isinstance(request, Tips):
        return {"show": "answer", "skip": request.skip + (request.count or 0)}
    if isinstance(request, Lookup):
        return {"show": "answer", "skip": request.skip + 1}
    return {"show": "whole"}


READER = Reader(_read, _patch)
