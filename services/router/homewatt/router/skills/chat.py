"""Taking a turn, and keeping conversations."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from homewatt.router.chat import turns
from homewatt.router.chat.records import (
    CONVERSATIONS,
    Conversation,
    ConversationId,
    ConversationSummary,
    Message,
    Question,
    Turn,
    pointer_key,
    turns_of,
)
from homewatt.router.skills.homes import Deleted
from homewatt.shared.context import Context
from homewatt.shared.errors import NotFound
from homewatt.shared.ports.store import delete_rows
from homewatt.shared.records import Found, Put, until_committed
from homewatt.shared.skills import Input, Pollable, listener, skill


class ChatMessage(Input):
    message: Message
    conversation: ConversationId | None = Field(
        None, description="From an earlier reply, or a new id of your own. Without it, a new one."
    )
    request: Question | None = Field(
        None, description="Run in place of reading `message`, which then only labels the turn."
    )
    idempotency_key: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9_.:-]{1,128}$",
        description="Sending the same key again gives the same turn, and does nothing twice.",
    )


class ChatReply(Turn, Pollable):
    """One turn. While `status` is pending, `poll_at` is where it will end."""


class WhichConversation(Input):
    id: str


class WhichTurn(WhichConversation):
    turn: str


class Listing(Input):
    limit: int = Field(100, ge=1, le=1000)


class TurnPage(WhichConversation, Listing):
    before: str | None = Field(None, max_length=64, description="A turn's id, for earlier ones.")


class NewTitle(WhichConversation):
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]


class ConversationList(BaseModel):
    conversations: list[ConversationSummary]


class Transcript(ConversationSummary):
    turns: list[Turn] = Field(description="The latest `limit`, oldest first.")


@skill("propose", "POST /v1/homes/{home}/chat")
def chat(ctx: Context, said: ChatMessage) -> ChatReply:
    """Ask a question or give a command in plain language. A command only makes a proposal."""
    key = said.idempotency_key
    turn = turns.take_turn(ctx, said.message, said.conversation, key, request=said.request)
    return _shown(ctx, turn)


@skill("read", "GET /v1/homes/{home}/conversations/{id}/turns/{turn}")
def get_turn(ctx: Context, which: WhichTurn) -> ChatReply:
    """One turn. It answers 202 until it is answered or has failed."""
    return _shown(ctx, turns.current(ctx, turns_of(which.id) + which.turn))


@skill("read", "GET /v1/homes/{home}/conversations")
def list_conversations(ctx: Context, listing: Listing) -> ConversationList:
    """The home's conversations, the most recently used first."""
    held = [found.value for found in ctx.records.all(Conversation, CONVERSATIONS)]
    held.sort(key=lambda conversation: (conversation.updated_at, conversation.id), reverse=True)
    return ConversationList(conversations=[_summary(one) for one in held[: listing.limit]])


@skill("read", "GET /v1/homes/{home}/conversations/{id}")
def get_conversation(ctx: Context, page: TurnPage) -> Transcript:
    """A conversation with its messages and replies."""
    conversation, prefix = _find(ctx, page.id).value, turns_of(page.id)
    after = prefix + page.before if page.before else None
    latest = ctx.records.page(Turn, prefix, limit=page.limit, after=after, descending=True)
    in_order = [turns.unless_overdue(ctx, found.value) for found in reversed(latest)]
    return Transcript(**dict(_summary(conversation)), turns=in_order)


@skill("write", "PATCH /v1/homes/{home}/conversations/{id}")
def rename_conversation(ctx: Context, new: NewTitle) -> ConversationSummary:
    """Give a conversation a title."""

    def rename() -> ConversationSummary:
        found = _find(ctx, new.id)
        found.value.title = new.title
        ctx.commit(Put(found.key, found.value, found.version))
        return _summary(found.value)

    return until_committed(rename)


@skill("write", "DELETE /v1/homes/{home}/conversations/{id}")
def delete_conversation(ctx: Context, which: WhichConversation) -> Deleted:
    """Delete a conversation for good. Proposals that it made stay."""
    key, held = _find(ctx, which.id).key, ctx.records.all(Turn, turns_of(which.id))
    pointers = [pointer_key(k) for found in held if (k := found.value.idempotency_key)]
    # The conversation goes last, so that a delete that is cut short can be repeated.
    keys = [*pointers, *(found.key for found in held), key]
    delete_rows(ctx.records.store, ctx.records.partition, keys)
    return Deleted(deleted=which.id)


@listener
def fail_overdue_turn(ctx: Context, overdue: turns.TurnOverdue) -> None:
    if turn := _pending(ctx, overdue.key):
        turns.finish(ctx, turn, turns.UNFINISHED)


@listener
def carry_on_turn(ctx: Context, outlasted: turns.TurnOutlasted) -> None:
    if turn := _pending(ctx, outlasted.key):
        turns.answer(ctx, turn)


def _pending(ctx: Context, key: str) -> Turn | None:
    turn = ctx.records.get(Turn, key)
    return turn if turn and turn.status == "pending" else None


def _shown(ctx: Context, turn: Turn) -> ChatReply:
    path = f"/v1/homes/{ctx.home.name}/conversations/{turn.conversation}/turns/{turn.turn}"
    return ChatReply(**dict(turn), poll_at=path if turn.status == "pending" else None)


def _summary(conversation: Conversation) -> ConversationSummary:
    return ConversationSummary.model_validate(dict(conversation))


def _find(ctx: Context, conversation_id: str) -> Found[Conversation]:
    found = ctx.records.find(Conversation, CONVERSATIONS + conversation_id)
    if found is None:
        raise NotFound("No conversation has that id. Choose one from the list of conversations.")
    return found
