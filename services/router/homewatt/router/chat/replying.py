"""Sending each request of a message to its specialist, and joining what they answer."""

import logging
import re

from homewatt.router.chat.asking import Asking
from homewatt.router.chat.profiles import learn_profile
from homewatt.router.chat.records import Conversation, Reply, Turn
from homewatt.router.understanding.intents import describe
from homewatt.router.understanding.questions import chips_of, reading_of
from homewatt.router.understanding.reading import understand
from homewatt.router.understanding.said import Reading, Said
from homewatt.router.voting import vote
from homewatt.shared.context import Context
from homewatt.shared.contracts.query import Scope
from homewatt.shared.contracts.questions import AnalysisRequest
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain.glossary import terms_in
from homewatt.shared.errors import Refusal

_TERMS_A_REPLY = 2
_SUGGESTIONS = 3
_NOTES_KEPT = 30
_WORK = {
    "analysis": "works out use and bills",
    "knowledge": "looks up explanations, documents and the weather",
    "control": "looks after your devices",
}
_STILL_LEARNING = (
    "I am still setting up, and for a few minutes am more likely to misread a question."
)
_ASKS_MEANING = (
    r"\bwhat\b[^.?]*\b(?:(?<!the )(?<!my )(?<!our )means?|stands? for)\b"
    r"|\bwhat(?:'s|(?: \w+){0,2} is) that\W*$"
)

log = logging.getLogger(__name__)


def reply_to(ctx: Context, turn: Turn, conversation: Conversation, quick_start: bool) -> Reply:
    """Also brings the conversation's thread and explained terms up to date, unsaved."""
    from homewatt.router.chat.first_start import Classifiers

    ctx, noted = learn_profile(ctx, turn.message)
    reply = Reply(status="answered")

    def ask_models(message: str, intents: list[str]) -> list[str]:
        result = vote(ctx, message, conversation.recent, {i: describe(i) for i in intents})
        reply.tokens += result.tokens
        return result.leaders

    is_repeatable = ctx.home.clock is not None  # an evaluation's sandbox
    classifier, is_provisional = ctx.resource(Classifiers).best(
        wait=is_repeatable or not quick_start
    )
    said = Said(ctx, turn.message, "", last=conversation.thread)
    if turn.request:
        readings = [reading_of(turn.message, turn.request)]
    else:
        readings = understand(said, classifier, ask_models)
    failures = 0
    for index, reading in enumerate(readings):
        # A silent specialist must leave the others their share of the time.
        share_s = (turn.deadline - ctx.runtime.now()).total_seconds() / (
            len(readings) - index + 0.1
        )
        asking = Asking(said, conversation.recent, f"{turn.turn}-{index}", share_s)
        try:
            reading, answer = asking.answer(reading, classifier.term_rows)
        except Refusal as refusal:
            answer = Answer(text=_apology(reading, refusal))
            failures += refusal.status >= 500
        else:
            answer.text += _new_notes(answer.notes, conversation)
            _remember(conversation, reading, answer, keep_question=reply.asks)
        _join(reply, reading, answer)
    if is_provisional:
        reply.text += _new_notes([_STILL_LEARNING], conversation)
    if reply.request:
        reply.understood = chips_of(reply.request, ctx.home)
    if failures == len(readings):
        reply.status = "failed"
    if "concept" not in reply.intents and re.search(_ASKS_MEANING, turn.message, re.IGNORECASE):
        reply.text = f"{_jargon(turn.message, conversation)}\n\n{reply.text}".strip()
    if ctx.home.profile.level == "beginner" and reply.route in ("analysis", "control"):
        reply.text += _jargon(reply.text, conversation)
    if noted and readings[0].topic != "profile":
        reply.text += f"\n\n{noted}"
    return reply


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
    elif reading.doubt and not reading.request and reading.route == "analysis":
        return  # the next try may still lean on what came before
    elif not keep_question:
        answered = {
            "request": answer.request or reading.request,
            "earlier": last.request if last else None,
            "picked": answer.picked or Scope(),
            "proposed": answer.proposal is not None,
            "asks": answer.asks,
            "awaits": answer.awaits,
            "offer": answer.offer,
        }
        conversation.thread = reading.thread().model_copy(update=answered)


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
    reply.needs = reply.needs or answer.needs
    if not reply.request and isinstance(
        request := answer.request or reading.request, AnalysisRequest
    ):
        reply.request = request
    reply.skills += answer.skills
    reply.tokens += answer.tokens
    reply.path = answer.path if reply.path == "local" else reply.path


def _new_notes(notes: list[str], conversation: Conversation) -> str:
    new = [note for note in notes if note not in conversation.noted]
    conversation.noted = [*conversation.noted, *new][-_NOTES_KEPT:]
    return f"\n\nNote: {' '.join(new)}" * bool(new)


def _jargon(text: str, conversation: Conversation) -> str:
    """Each term is explained once in a conversation."""
    unexplained = (term for term in terms_in(text) if term.name not in conversation.explained)
    terms = [term for term in unexplained if term.meaning not in text][:_TERMS_A_REPLY]
    conversation.explained += [term.name for term in terms]
    return "\n\n" + " ".join(term.meaning for term in terms) if terms else ""
