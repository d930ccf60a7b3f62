"""From a message and the conversation so far to the requests that it makes."""

from collections.abc import Callable
from dataclasses import replace

from homewatt.router.understanding import commands, cues, follow_ups, mood
from homewatt.router.understanding.classifier import Classifier, Guess
from homewatt.router.understanding.features import is_about_own_home, names_document, outline
from homewatt.router.understanding.intents import COMMANDS, ROUTES
from homewatt.router.understanding.readers import READERS
from homewatt.router.understanding.said import Reading, Said, Thread
from homewatt.router.understanding.small_talk import without_small_talk
from homewatt.router.understanding.splitting import split
from homewatt.shared.context import Context
from homewatt.shared.language import Words

SURE = 0.7
"""Below this confidence in the intent, a language model is asked, if there is one."""
UNSURE_OF_ROUTE = 0.4
"""Below this confidence in the route, the user is."""
_CANDIDATES = 6
_ALSO_IN_DOCUMENTS = ("tariff_explain", "always_on", "anomaly", "out_of_scope")
_DOABLE_WHAT_IFS = {"move_load": "device_schedule", "setpoint": "device_set"}

Vote = Callable[[str, list[str]], list[str]]
"""Given a message and candidate intents: the winner, those that tied, or none."""


def understand(
    ctx: Context, message: str, thread: Thread | None, classifier: Classifier, vote: Vote
) -> list[Reading]:
    if not (thread and thread.asks):
        message = without_small_talk(message)
    if thread and thread.request:
        said = Said(ctx, message, thread.intent, thread.topic, thread)
        if reading := READERS[ROUTES[thread.intent]].patch(said, thread):
            return [reading]
    elif thread and _takes_up_what_if(message, thread):
        return [commands.order_from(Said(ctx, thread.message, _DOABLE_WHAT_IFS[thread.topic]))]
    elif thread and (reading := _continuation(message, thread, classifier)):
        return [_typed(ctx, reading, thread)]
    if commands.is_command(ctx, message):
        intent = next(g.intent for g in classifier.guesses(message) if g.intent in COMMANDS)
        return [_typed(ctx, Reading(message, intent), thread)]
    pieces = _requests(message, classifier)
    readings: list[Reading] = []
    for piece, guesses in pieces:
        last = readings[-1].intent if readings else thread.intent if thread else None
        if readings and readings[-1].route == "analysis" and follow_ups.asks_how_much_again(piece):
            readings.append(replace(readings[-1], message=piece, follows="answer"))
            continue
        readings.append(_read(piece, guesses, last, vote, may_ask=len(pieces) == 1))
    return [_typed(ctx, reading, thread) for reading in readings]


def _typed(ctx: Context, reading: Reading, thread: Thread | None) -> Reading:
    if reading.choices or reading.route not in READERS:
        return reading
    said = Said(ctx, reading.message, reading.intent, reading.topic, thread)
    return READERS[reading.route].read(said)


def _takes_up_what_if(message: str, thread: Thread) -> bool:
    text = Words(message).text
    agrees = follow_ups.decides(text) and follow_ups.agrees(text) and mood.may_propose(text)
    return agrees and thread.topic in _DOABLE_WHAT_IFS and not (thread.offer or thread.asks)


def _continuation(message: str, thread: Thread, classifier: Classifier) -> Reading | None:
    text = Words(message).text
    carried = Reading(message, thread.intent, thread.topic, "answer")
    if thread.offer and follow_ups.accepts(text):
        return replace(carried, message=thread.offer)
    if thread.asks and follow_ups.declines(text):
        return Reading(message, "greeting", "declined")
    if thread.choices:
        return _choice(text, thread, classifier)
    if carried.route == "control":  # stored before requests were typed
        return None
    if thread.asks and not _is_new_request(message, text, thread, classifier):
        # "Upstairs?" still answers the question, so only its own question mark is overlooked.
        allowed = thread.may_propose and mood.may_propose(text.rstrip("?"))
        return replace(carried, follows="question", may_propose=allowed)
    if follow_ups.asks_why(text):
        return replace(carried, topic="why")
    if follow_ups.is_fragment(message):
        allowed = thread.may_propose and mood.may_propose(text)
        # After a question, "AC to 70" is an order and not more of that question.
        if allowed or not (mood.may_propose(text) and _sure_command(message, classifier)):
            is_appliance = thread.intent == "usage_total" and "<appliance>" in outline(message)[1]
            intent = "appliance_usage" if is_appliance else thread.intent
            return replace(carried, intent=intent, may_propose=allowed)
    if carried.route == "analysis" and (
        follow_ups.changes_measure(message) or follow_ups.asks_how_much_again(message)
    ):
        return carried
    return None


def _sure_command(message: str, classifier: Classifier) -> bool:
    best = classifier.guesses(message)[0]
    leans = Words(message).text.startswith(("and ", "same ", "now ", "just ", "only "))
    return best.intent in COMMANDS and best.confidence > SURE and not leans


def _is_new_request(message: str, text: str, thread: Thread, classifier: Classifier) -> bool:
    if follow_ups.is_fragment(message):
        return False
    best = classifier.guesses(message)[0]
    if best.intent == "greeting" and best.confidence > SURE:
        return not text.startswith(("ok", "yes", "sure", "fine"))
    return len(text.split()) > 3 and any(map(mood.opens_request, mood.clauses(text)))


def _choice(text: str, thread: Thread, classifier: Classifier) -> Reading | None:
    index = follow_ups.numbered_choice(text, len(thread.choices))
    if index is not None:
        intent = thread.choices[index]
    elif len(text.split()) > 3 and mood.opens_request(text):
        return None
    else:
        guesses = classifier.guesses(text)
        weights = {
            guess.intent: guess.confidence + guess.route_confidence
            for guess in guesses
            if guess.intent in thread.choices
        }
        intent = max(weights, key=weights.__getitem__)
        if weights[intent] < UNSURE_OF_ROUTE / 2:
            return None
    topic = next(g.topic for g in classifier.guesses(thread.message) if g.intent == intent)
    allowed = thread.may_propose and intent in COMMANDS and not mood.holds_back(text)
    return Reading(thread.message, intent, topic, may_propose=allowed)


def _requests(message: str, classifier: Classifier) -> list[tuple[str, list[Guess]]]:
    """Pieces that turn out to be one request are put together again."""
    pieces = [(piece, classifier.guesses(piece)) for piece in split(message)]
    if len(pieces) == 1:
        return pieces
    best = [guesses[0] for _, guesses in pieces]
    intents = {guess.intent for guess in best}
    vague = any(g.route_confidence < SURE or g.intent in ("greeting", "help") for g in best)
    leaning = all(follow_ups.points_back(Words(piece).text) for piece, _ in pieces[1:])
    one_subject = len(intents) == 1 and best[0].route == "knowledge" and leaning
    if one_subject or intents <= COMMANDS or (vague and not leaning):
        return [(message, classifier.guesses(message))]
    return pieces


def _read(
    message: str, guesses: list[Guess], last_intent: str | None, vote: Vote, may_ask: bool
) -> Reading:
    text, best = Words(message).text, guesses[0]
    if cues.asks_weather_effect(text):
        return Reading(message, "trend", "weather")
    if best.intent in COMMANDS and cues.announces_trip(text):
        best = next(guess for guess in guesses if guess.intent == "vacation")
    leans = last_intent is not None and follow_ups.points_back(text)
    if leans and last_intent and best.route_confidence < SURE:
        best = next(guess for guess in guesses if guess.route == ROUTES[last_intent])
    choices: list[str] = []
    if best.confidence < SURE:
        leaders = vote(message, [guess.intent for guess in guesses[:_CANDIDATES]])
        if leaders:
            best = next(guess for guess in guesses if guess.intent in leaders)
            choices = leaders if len(leaders) > 1 else []
        elif best.route_confidence < UNSURE_OF_ROUTE and not leans:
            other = next(guess for guess in guesses if guess.route != best.route)
            choices = [best.intent, other.intent]
            own = [guess for guess in (best, other) if guess.route == "analysis"]
            if own and "concept" in choices and is_about_own_home(message):
                best, choices = own[0], []  # the home's own figure serves better than a general one
    follows = leans and last_intent is not None and ROUTES[last_intent] == best.route
    if best.intent in _ALSO_IN_DOCUMENTS and names_document(text) and not choices:
        return Reading(message, "concept", "document", "answer" if leans else "nothing")
    return Reading(
        message,
        best.intent,
        best.topic,
        "answer" if follows else "nothing",
        may_propose=not COMMANDS.isdisjoint([best.intent, *choices]) and mood.may_propose(text),
        choices=choices if may_ask else [],
    )
