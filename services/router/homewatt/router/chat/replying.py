"""Sending each request of a message to its specialist, and joining what they answer."""

import logging
import re
from collections.abc import Container
from contextlib import suppress

from homewatt.router.chat import general
from homewatt.router.chat.profiles import learn_profile
from homewatt.router.chat.records import Conversation, Reply, Turn
from homewatt.router.understanding.intents import ROUTES, describe
from homewatt.router.understanding.lookups import from_documents
from homewatt.router.understanding.mood import is_question
from homewatt.router.understanding.reading import understand
from homewatt.router.understanding.said import Reading, Said, Thread
from homewatt.router.voting import vote
from homewatt.shared.context import Context
from homewatt.shared.contracts.knowledge import MatchDocuments
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.errors import Refusal
from homewatt.shared.glossary import terms_in
from homewatt.shared.language import Words

_TERMS_A_REPLY = 2
_SUGGESTIONS = 3
_NOTES_KEPT = 30
_MOST_NAMES = 10
_MAY_NAME_A_DOCUMENT = ("tariff_explain", "always_on", "what_if")
_DOCUMENTS_WAIT_S = 5
_WORK = {
    "analysis": "works out use and bills",
    "knowledge": "looks up explanations, documents and the weather",
    "control": "looks after your devices",
}
_ASKS_MEANING = r"\bwhat\b[^.?]*\b(?:means?|stands? for)\b|\bwhat(?:'s|(?: \w+){0,2} is) that\b"

log = logging.getLogger(__name__)


def reply_to(ctx: Context, turn: Turn, conversation: Conversation) -> Reply:
    """Also brings the conversation's thread and explained terms up to date, unsaved."""
    from homewatt.router.understanding.classifier import intent_classifier

    ctx, noted = learn_profile(ctx, turn.message)
    reply = Reply(status="answered")

    def ask_models(message: str, intents: list[str]) -> list[str]:
        result = vote(ctx, message, conversation.recent, {i: describe(i) for i in intents})
        reply.tokens += result.tokens
        return result.leaders

    classifier = ctx.resource(intent_classifier)
    readings = understand(ctx, turn.message, conversation.thread, classifier, ask_models)
    failures = 0
    for index, heard in enumerate(readings):
        reading = _with_documents(ctx, heard, classifier.term_rows)
        try:
            answer = _answer(ctx, turn, conversation, reading, index, len(readings) - index)
            answer.text += f"\n\nNote: {' '.join(answer.notes)}" * bool(answer.notes)
            answer.text = _less_repeated_notes(answer.text, conversation)
        except Refusal as refusal:
            answer = Answer(text=_apology(reading, refusal))
            failures += refusal.status >= 500
        else:
            _remember(conversation, reading, answer, keep_question=reply.asks)
        _join(reply, reading, answer)
    if failures == len(readings):
        reply.status = "failed"
    if "concept" not in reply.intents and re.search(_ASKS_MEANING, turn.message, re.IGNORECASE):
        reply.text = f"{_jargon(turn.message, conversation)}\n\n{reply.text}".strip()
    if ctx.home.profile.level == "beginner" and reply.route in ("analysis", "control"):
        reply.text += _jargon(reply.text, conversation)
    if noted and readings[0].topic != "profile":
        reply.text += f"\n\n{noted}"
    return reply


def _with_documents(ctx: Context, reading: Reading, known: Container[str]) -> Reading:
    """Only the home's documents can tell that "who pays for water?" is about them."""
    is_lost = reading.choices or (
        reading.intent == "out_of_scope" and reading.topic in ("", "utility")
    )
    text = Words(reading.message).text
    names = [word for word in re.findall(r"[a-z]{4,}", text) if word not in known]
    names = names[:_MOST_NAMES] if reading.intent in _MAY_NAME_A_DOCUMENT else []
    if names or (is_lost and is_question(text)):
        with suppress(Refusal):
            asked = MatchDocuments(question=reading.message, names=[] if is_lost else names)
            if ctx.ask(asked, timeout_s=_DOCUMENTS_WAIT_S).answers:
                return from_documents(Said(ctx, reading.message, reading.intent))
    return reading


def _answer(
    ctx: Context, turn: Turn, conversation: Conversation, reading: Reading, index: int, to_go: int
) -> Answer:
    if reading.choices:
        return general.menu(reading.choices)
    if reading.doubt:
        doubt = reading.doubt
        return Answer(
            text=doubt.question, suggestions=doubt.suggestions, asks=True, awaits=doubt.awaits
        )
    if reading.route == "general":
        return general.answer(ctx, reading)
    thread = conversation.thread
    changes_hands = thread and ROUTES[thread.intent] != reading.route
    question = AnswerQuestion(
        request=reading.request,
        message=reading.message,
        intent=reading.intent,
        topic=reading.topic,
        follows=reading.follows,
        focus=thread.focus if thread and reading.follows != "nothing" else {},
        antecedent=thread.message if thread and changes_hands else "",
        may_propose=reading.may_propose,
        history=conversation.recent,
        turn=f"{turn.turn}-{index}",
    )
    # A silent specialist must leave the others their share of the time.
    share_s = (turn.deadline - ctx.runtime.now()).total_seconds() / (to_go + 0.1)
    return ctx.ask(question, service=reading.route, timeout_s=share_s)


def _apology(reading: Reading, refusal: Refusal) -> str:
    if refusal.status < 500:
        return refusal.detail
    log.warning("The %s specialist did not answer: %s", reading.route, refusal.detail)
    return (
        f"The part of Homewatt that {_WORK[reading.route]} (the {reading.route} service) is "
        "unavailable right now. Please ask again in a moment."
    )


def _remember(
    conversation: Conversation, reading: Reading, answer: Answer, keep_question: bool
) -> None:
    last = conversation.thread
    if reading.route == "general" and not reading.choices:  # small talk leaves the subject as it is
        conversation.thread = None if last and last.asks else last
    elif not keep_question:
        conversation.thread = Thread(
            message=reading.message,
            intent=reading.intent,
            topic=last.topic if last and reading.topic == "why" else reading.topic,
            request=answer.request or reading.request,
            things=reading.things,
            awaits=answer.awaits,
            may_propose=reading.may_propose,
            proposed=answer.proposal is not None,
            focus=answer.focus,
            asks=answer.asks,
            offer=answer.offer,
            choices=reading.choices,
        )


def _join(reply: Reply, reading: Reading, answer: Answer) -> None:
    if not reading.choices:
        reply.route = reply.route if reply.intents else reading.route
        reply.intents.append(reading.intent)
    if answer.text not in reply.text:
        reply.text = f"{reply.text}\n\n{answer.text}".strip()
        reply.facts += answer.facts
    reply.citations += answer.citations
    reply.proposals += [answer.proposal] if answer.proposal else []
    reply.proposal = reply.proposal or answer.proposal
    reply.chart = reply.chart or answer.chart
    if not reply.asks:
        reply.suggestions = (answer.suggestions or reply.suggestions)[
            : None if answer.asks else _SUGGESTIONS
        ]
    reply.asks = reply.asks or answer.asks
    reply.skills += answer.skills
    reply.tokens += answer.tokens
    reply.path = answer.path if reply.path == "local" else reply.path


def _less_repeated_notes(text: str, conversation: Conversation) -> str:
    body, _, rest = text.partition("\n\nNote: ")
    notes, _, after = rest.partition("\n\n")
    new = [n for n in re.split(r"(?<=\.) (?=[A-Z])", notes) if n and n not in conversation.noted]
    conversation.noted = [*conversation.noted, *new][-_NOTES_KEPT:]
    return "\n\n".join(filter(None, [body, f"Note: {' '.join(new)}" if new else "", after]))


def _jargon(text: str, conversation: Conversation) -> str:
    """Each term is explained once in a conversation."""
    unexplained = (term for term in terms_in(text) if term.name not in conversation.explained)
    terms = [term for term in unexplained if term.meaning not in text][:_TERMS_A_REPLY]
    conversation.explained += [term.name for term in terms]
    return "\n\n" + " ".join(term.meaning for term in terms) if terms else ""
