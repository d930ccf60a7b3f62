"""From a message and the conversation so far to the requests that it makes."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from homewatt.router.understanding import commands, follow_ups, lookups, mood, questions
from homewatt.router.understanding.classifier import Classifier
from homewatt.router.understanding.features import is_about_own_home, names_document
from homewatt.router.understanding.intents import COMMANDS, ROUTES, Guess, Route, taught_words
from homewatt.router.understanding.questions import what_ifs
from homewatt.router.understanding.said import Reader, Reading, Said, Thread
from homewatt.router.understanding.small_talk import without_small_talk
from homewatt.router.understanding.splitting import split
from homewatt.shared.domain.language import Words

READERS: dict[Route, Reader] = {
    "analysis": questions.READER,
    "knowledge": lookups.READER,
    "control": commands.READER,
}
SURE = 0.7
"""Below this confidence in the intent, a language model is asked, if there is one."""
UNSURE_OF_ROUTE = 0.4
"""Below this confidence in the route, the user is."""
_CANDIDATES = 6
_ALSO_IN_DOCUMENTS = ("tariff_explain", "always_on", "anomaly", "data_status", "out_of_scope")
_SWITCHES = (
    r"\b(?:can you|could you|please) (?:(?:turn|switch) (?:it|them) (?:up|down|on|off)"
    r"|(?:have|get|make) (?:it|the \w+(?: \w+)?) (?:to )?(?:go|run|start|do))\b"
)
_CALLS_OFF = r"(?:please )?(?:cancel|withdraw|stop) (?:the|that|my) (?:plan|schedule|proposal)\W*"
_DOABLE_WHAT_IFS = {"move_load": "device_schedule", "setpoint": "device_set"}

Vote = Callable[[str, list[str]], list[str]]
"""Given a message and candidate intents: the winner, those that tied, or none."""


def understand(said: Said, classifier: Classifier, vote: Vote) -> list[Reading]:
    """A follow-up first; then what grammar alone settles; the classifier sorts the rest."""
    last = said.last
    whole = said
    if reading := what_ifs.claim(said, classifier):
        return [reading]
    if not (last and last.asks):
        said = replace(said, message=without_small_talk(said.message))
    if reading := commands.read_autopilot(said) or questions.read_statement(said):
        return [reading]
    # After a proposal, "Wrong one." is no small talk.
    if last and (reading := _follow_up(whole if last.proposed else said, last, classifier)):
        return [reading]
    if commands.is_command(said.ctx, said.message):
        intent = next(g.intent for g in classifier.guesses(said.message) if g.intent in COMMANDS)
        return [_typed(said, Reading(said.message, intent))]
    if (plain := questions.spelled_out(said)) != said.message:
        said = replace(said, message=plain, points_back=True)
    is_one = questions.is_one_question(Words(said.message).text)
    is_one = is_one and not (_opens_on_an_order(said) or _is_of_a_document(said))
    of_whole = cache(partial(classifier.guesses, said.message))
    if not (is_one and questions.can_only_be_a_figure(said)):
        said = said.guessed(of_whole()[0])
    if is_one and (reading := questions.claim(said)):
        return [reading]
    pieces = _requests(said.message, of_whole(), classifier)
    readings: list[Reading] = []
    for piece, guesses in pieces:
        said = replace(said, message=piece).guessed(guesses[0])
        reading = what_ifs.claim(said, classifier) if len(pieces) > 1 else None
        reading = reading or (_patched(said) if readings else None)
        reading = reading or (questions.claim(said) if len(pieces) > 1 else None)
        reading = reading or _classified(said, guesses, vote, len(pieces) == 1)
        readings.append(reading)
        said = replace(said, last=reading.thread())
    return readings


def _is_of_a_document(said: Said) -> bool:
    return names_document(Words(said.message).text) and not questions.is_about_readings(said)


def _opens_on_an_order(said: Said) -> bool:
    """As in "kill the AC and tell me what we spent"."""
    first, *rest = split(said.message)
    return bool(rest) and commands.is_command(said.ctx, first)


def _follow_up(said: Said, last: Thread, classifier: Classifier) -> Reading | None:
    text = Words(said.message).text
    if (last.choices or last.awaits == "yes") and follow_ups.declines(text):
        return Reading(said.message, "greeting", "declined")
    if last.choices:
        chosen = _choice(text, last, classifier)
        return chosen and _typed(replace(said, sureness=1), chosen)
    if last.offer and follow_ups.accepts(text):
        return _patched(replace(said, message=last.offer))
    if last.topic in _DOABLE_WHAT_IFS and follow_ups.gives_the_go_ahead(text):
        intent = _DOABLE_WHAT_IFS[last.topic]
        return commands.order_from(Said(said.ctx, last.message, intent, last=last))
    return _patched(said)


def _patched(said: Said) -> Reading | None:
    last = said.last
    if not (last and last.request):
        return None
    return READERS[ROUTES[last.intent]].patch(
        replace(said, intent=last.intent, topic=last.topic), last
    )


def _typed(said: Said, kind: Reading) -> Reading:
    if kind.choices or kind.route == "general":
        return kind
    return READERS[kind.route].read(
        replace(said, message=kind.message, intent=kind.intent, topic=kind.topic)
    )


def _choice(text: str, last: Thread, classifier: Classifier) -> Reading | None:
    index = follow_ups.numbered_choice(text, len(last.choices))
    if index is not None:
        intent = last.choices[index]
    elif len(text.split()) > 3 and mood.opens_request(text):
        return None
    else:
        guesses = (guess for guess in classifier.guesses(text) if guess.intent in last.choices)
        best = max(guesses, key=lambda guess: guess.confidence + guess.route_confidence)
        if best.confidence + best.route_confidence < UNSURE_OF_ROUTE / 2:
            return None
        intent = best.intent
    topic = next(g.topic for g in classifier.guesses(last.message) if g.intent == intent)
    return Reading(last.message, intent, topic)


def _requests(
    message: str, of_whole: list[Guess], classifier: Classifier
) -> list[tuple[str, list[Guess]]]:
    """Pieces that turn out to be one request are put together again."""
    if len(parts := split(message)) == 1:
        return [(message, of_whole)]
    pieces = [(piece, classifier.guesses(piece)) for piece in parts]
    best = [guesses[0] for _, guesses in pieces]
    intents = {guess.intent for guess in best}
    vague = any(g.route_confidence < SURE or g.intent in ("greeting", "help") for g in best)
    leaning = all(follow_ups.points_back(Words(piece).text) for piece, _ in pieces[1:])
    one_subject = len(intents) == 1 and best[0].route == "knowledge" and leaning
    if one_subject or intents <= COMMANDS or (vague and not leaning):
        return [(message, of_whole)]
    return pieces


def _has_new_words(text: str) -> bool:
    return not taught_words().issuperset(re.findall(r"[a-z']+", text))


def _classified(said: Said, guesses: list[Guess], vote: Vote, may_ask: bool) -> Reading:
    """With `may_ask`, it may be a choice of kinds of request."""
    message, text, best = said.message, Words(said.message).text, guesses[0]
    is_cited = re.search(r"\baccording to\b|\bfile i\b", text) and best.intent != "data_status"
    if (is_cited or best.intent in _ALSO_IN_DOCUMENTS) and names_document(text):
        return _typed(said, Reading(message, "concept", "document"))
    route: Route | None = None
    if best.route in ("knowledge", "control") and questions.is_about_readings(said):
        route = None if names_document(text) else "analysis"
    elif re.fullmatch(_CALLS_OFF, text) or (re.search(_SWITCHES, text) and mood.may_propose(text)):
        route = "control"  # however much is said first of what it costs
    elif said.last and follow_ups.points_back(text) and best.route_confidence < SURE:
        route = ROUTES[said.last.intent]
    best = next(guess for guess in guesses if route in (None, guess.route))
    is_lost = best.intent == "out_of_scope" and mood.is_imperative(text)
    if is_lost and commands.is_command(said.ctx, message, by_own_names=True):
        return _typed(said, Reading(message, "device_set"))
    if best.intent in ("help", "greeting") and best.topic_confidence < SURE:
        rival = next(guess for guess in guesses if guess.route != "general")
        if _has_new_words(text):
            return Reading(message, "out_of_scope")  # "how do I tie a bow tie?"
        if best.topic in ("edit_tariff", "find_plan") and mood.is_question(text):
            best = rival  # "what is my tariff?"
        elif best.topic_confidence < UNSURE_OF_ROUTE:
            return Reading(message, "help", "lost")
    choices: list[str] = []
    if best.confidence < SURE:
        if leaders := vote(message, [guess.intent for guess in guesses[:_CANDIDATES]]):
            best = next(guess for guess in guesses if guess.intent in leaders)
            best = replace(best, topic_confidence=SURE)
            choices = leaders if len(leaders) > 1 else []
        elif best.route_confidence < UNSURE_OF_ROUTE and not route:
            other = next(guess for guess in guesses if guess.route != best.route)
            choices = [best.intent, other.intent]
            own = [guess for guess in (best, other) if guess.route == "analysis"]
            if own and "concept" in choices and is_about_own_home(message):
                best, choices = own[0], []  # the home's own figure serves better than a general one
    kind = Reading(message, best.intent, best.topic, choices=choices if may_ask else [])
    return _typed(said.guessed(best), kind)
