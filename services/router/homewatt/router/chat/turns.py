"""A turn's life: stored, then answered or failed, whatever happens to the process in between."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from datetime import timedelta

from pydantic import Field

from homewatt.router.chat.records import (
    CONVERSATIONS,
    Conversation,
    Question,
    Reply,
    Turn,
    TurnPointer,
    pointer_key,
)
from homewatt.router.chat.replying import reply_to
from homewatt.shared import settings
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context, RunningService
from homewatt.shared.contracts.turns import Exchange
from homewatt.shared.errors import Conflict, NotFound
from homewatt.shared.messages import Event
from homewatt.shared.records import NEW, Change, Later, Put, until_committed, version_of
from homewatt.shared.runtime.erasing import leaving_nothing_deleted

_TITLE_CHARACTERS = 60
_RECENT_EXCHANGES = 3
_REMEMBERED_CHARACTERS = 600
UNFINISHED = Reply(
    text="I could not finish that answer. No device was changed; please ask again.", status="failed"
)

log = logging.getLogger(__name__)


class ChatSettings(settings.Settings):
    chat_wait_s: float = Field(25, ge=0, le=600)
    chat_deadline_s: float = Field(90, ge=1, le=840)
    chat_quick_start: bool = True


class TurnOverdue(Event):
    key: str


class TurnOutlasted(Event):
    """The request that began a turn has ended, and with it a Lambda's share of the processor."""

    key: str


def chat_settings(_: RunningService) -> ChatSettings:
    return settings.load(ChatSettings)


def _workers(_: RunningService) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(40, "turn")


def take_turn(
    ctx: Context,
    message: str,
    conversation: str | None,
    idempotency_key: str | None = None,
    *,
    to_the_end: bool = False,
    request: Question | None = None,
) -> Turn:
    """The turn is still pending if it outlasts the wait, which `to_the_end` lifts."""
    limits = ctx.resource(chat_settings)
    turn, is_new = until_committed(
        lambda: _begin(ctx, message, request, conversation, idempotency_key)
    )
    if is_new:
        work = ctx.resource(_workers).submit(copy_context().run, answer, ctx, turn)
        with suppress(TimeoutError):
            return work.result(limits.chat_deadline_s if to_the_end else limits.chat_wait_s)
        if to_the_end:
            return finish(ctx, turn, UNFINISHED)
        if ctx.runtime.ports.halts_after_reply:
            ctx.commit(TurnOutlasted(key=turn.key))
    return current(ctx, turn.key)


def current(ctx: Context, key: str) -> Turn:
    turn = ctx.records.get(Turn, key)
    if turn is None:
        raise NotFound("There is no such turn. Its conversation may have been deleted.")
    return unless_overdue(ctx, turn)


def unless_overdue(ctx: Context, turn: Turn) -> Turn:
    """A command with no server runs no timers, so reading a turn also ends an abandoned one."""
    overdue = turn.status == "pending" and turn.deadline <= ctx.runtime.now()
    return finish(ctx, turn, UNFINISHED) if overdue else turn


def answer(ctx: Context, turn: Turn) -> Turn:
    try:
        conversation = ctx.records.get(Conversation, CONVERSATIONS + turn.conversation)
        if conversation is not None:
            quick_start = ctx.resource(chat_settings).chat_quick_start
            with leaving_nothing_deleted(ctx):  # a turn can outlast its request
                reply = reply_to(ctx, turn, conversation, quick_start)
                return finish(ctx, turn, reply, conversation)
    except Exception:
        log.exception("A turn failed")
    return finish(ctx, turn, UNFINISHED)


def finish(ctx: Context, turn: Turn, reply: Reply, memory: Conversation | None = None) -> Turn:
    """The first ending stands."""
    ended = turn.model_copy(update=dict(reply))
    exchange = Exchange(message=turn.message, reply=reply.text[:_REMEMBERED_CHARACTERS])

    def commit() -> Turn:
        stored = ctx.records.find(Turn, turn.key)
        found = ctx.records.find(Conversation, CONVERSATIONS + turn.conversation)
        if stored is None or found is None:  # deleted meanwhile, and so it stays
            return ended
        if stored.value.status != "pending":
            return stored.value
        conversation = found.value
        if memory:
            conversation.thread, conversation.explained = memory.thread, memory.explained
            conversation.noted = memory.noted
            conversation.recent = [*conversation.recent, exchange][-_RECENT_EXCHANGES:]
        ctx.commit(
            Put(turn.key, ended, stored.version), Put(found.key, conversation, found.version)
        )
        return ended

    return until_committed(commit)


def _begin(
    ctx: Context,
    message: str,
    request: Question | None,
    conversation_id: str | None,
    idempotency_key: str | None,
) -> tuple[Turn, bool]:
    if idempotency_key and (seen := ctx.records.get(TurnPointer, pointer_key(idempotency_key))):
        turn = current(ctx, seen.key)
        if turn.message != message or conversation_id not in (None, turn.conversation):
            raise Conflict("That idempotency key was used for another message. Use a new key.")
        return turn, False
    now = ctx.runtime.now()
    turn = Turn(
        turn=new_id(),
        conversation=conversation_id or new_id(),
        message=message,
        request=request,
        asked_at=now,
        deadline=now + timedelta(seconds=ctx.resource(chat_settings).chat_deadline_s),
        idempotency_key=idempotency_key,
    )
    key = CONVERSATIONS + turn.conversation
    found = ctx.records.find(Conversation, key)
    title = " ".join(message.split())
    title = title if len(title) <= _TITLE_CHARACTERS else title[: _TITLE_CHARACTERS - 1] + "…"
    fresh = Conversation(id=turn.conversation, title=title, created_at=now, updated_at=now)
    conversation = found.value if found else fresh
    conversation.updated_at, conversation.turn_count = now, conversation.turn_count + 1
    changes: list[Change] = [Put(turn.key, turn, NEW), Put(key, conversation, version_of(found))]
    if idempotency_key:
        changes.append(Put(pointer_key(idempotency_key), TurnPointer(key=turn.key), NEW))
    if not ctx.home.clock:  # a sandbox's timers follow its own clock, which may never move
        changes.append(Later(turn.deadline, TurnOverdue(key=turn.key)))
    ctx.commit(*changes)
    return turn, True
