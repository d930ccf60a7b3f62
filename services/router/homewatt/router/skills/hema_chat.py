"""HEMA's chat and session routes. A session is a conversation in the token's home."""

import hashlib
import re
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from homewatt.router.chat.records import (
    CONVERSATIONS,
    ID_PATTERN,
    Conversation,
    Message,
    Turn,
    turns_of,
)
from homewatt.router.chat.turns import take_turn
from homewatt.router.skills.chat import WhichConversation, delete_conversation
from homewatt.router.skills.hema_files import list_data_files
from homewatt.shared.context import Context
from homewatt.shared.errors import NotFound, Refusal
from homewatt.shared.http.web_routes import WebRoutes
from homewatt.shared.skills import Input, Nothing, skill

if TYPE_CHECKING:
    from fastapi import FastAPI

    from homewatt.shared.http.access import Gate

_PRIORITIES = {
    "cost": "cost_savings",
    "environment": "environmental",
    "comfort": "comfort",
    "convenience": "convenience",
}


class HemaSession(Input):
    model_config = ConfigDict(extra="ignore")

    session_id: str = Field("default", max_length=500)

    @property
    def conversation(self) -> str:
        if re.fullmatch(ID_PATTERN, self.session_id):
            return self.session_id
        return hashlib.sha256(self.session_id.encode()).hexdigest()[:32]


class HemaMessage(HemaSession):
    message: Message


class Workflow(BaseModel):
    data_loaded: bool = False
    analysis_completed: bool = False
    workflow_step: str = "start"
    energy_data_path: str | None = None
    rate_data_path: str | None = None


class HemaReply(BaseModel):
    response: str
    query_type: str
    workflow_status: Workflow
    session_id: str
    error: str | None = None


class SessionState(Workflow):
    session_id: str
    user_profile: dict[str, Any] = {}
    created_at: datetime | None = None
    last_updated: datetime | None = None


class Said(BaseModel):
    role: Literal["user", "assistant"]
    content: str
    timestamp: datetime


class SessionHistory(BaseModel):
    session_id: str
    messages: list[Said]
    total_messages: int


class SessionProfile(BaseModel):
    session_id: str
    profile: dict[str, Any]


class SessionCleared(BaseModel):
    session_id: str
    success: bool = True
    message: str = "The session was cleared."


class HemaHealth(BaseModel):
    status: str = "healthy"
    service: str = "energy-analysis-api"


@skill("read", "GET /api/health", scope="public", compatible=True)
def hema_health(_ctx: Context, _: Nothing) -> HemaHealth:
    """HEMA's health check."""
    return HemaHealth()


@skill("propose", "POST /api/chat", scope="home", compatible=True)
def hema_chat(ctx: Context, said: HemaMessage) -> HemaReply:
    """HEMA's chat. A turn that fails is still 200, with `query_type` error."""
    turn = take_turn(ctx, said.message, said.conversation, to_the_end=True)
    failed, text = turn.status == "failed", turn.text
    if turn.suggestions and not (turn.asks or turn.proposals):
        text += f'\n\nYou could ask next: "{turn.suggestions[0]}"'
    return HemaReply(
        response=text,
        query_type="error" if failed else next(iter(turn.intents), "clarification"),
        workflow_status=_workflow(ctx, said),
        session_id=said.session_id,
        error=turn.text if failed else None,
    )


@skill("read", "GET /api/session/{session_id}", scope="home", compatible=True)
def hema_session(ctx: Context, session: HemaSession) -> SessionState:
    """HEMA's session state. An unknown session has the defaults."""
    held = _conversation(ctx, session)
    if held is None:
        return SessionState(session_id=session.session_id)
    return SessionState(
        **dict(_workflow(ctx, session)),
        session_id=session.session_id,
        user_profile=_profile(ctx, held),
        created_at=held.created_at,
        last_updated=held.updated_at,
    )


@skill("read", "GET /api/session/{session_id}/history", scope="home", compatible=True)
def hema_history(ctx: Context, session: HemaSession) -> SessionHistory:
    """HEMA's session history: the latest 1,000 exchanges, oldest first."""
    messages = []
    for turn in _latest_turns(ctx, session, 1000):
        messages.append(Said(role="user", content=turn.message, timestamp=turn.asked_at))
        if turn.text:
            messages.append(Said(role="assistant", content=turn.text, timestamp=turn.asked_at))
    return SessionHistory(
        session_id=session.session_id, messages=messages, total_messages=len(messages)
    )


@skill("read", "GET /api/session/{session_id}/profile", scope="home", compatible=True)
def hema_profile(ctx: Context, session: HemaSession) -> SessionProfile:
    """The home's profile, under HEMA's names."""
    held = _conversation(ctx, session)
    return SessionProfile(
        session_id=session.session_id, profile=_profile(ctx, held) if held else {}
    )


@skill("write", "DELETE /api/session/{session_id}", scope="home", compatible=True)
def hema_clear_session(ctx: Context, session: HemaSession) -> SessionCleared:
    """Delete the session's conversation, if there is one."""
    with suppress(NotFound):
        delete_conversation(ctx, WhichConversation(id=session.conversation))
    return SessionCleared(session_id=session.session_id)


@WebRoutes
def hema_socket(app: "FastAPI", gate: "Gate") -> None:
    from pydantic_core import from_json
    from starlette.concurrency import run_in_threadpool
    from starlette.websockets import WebSocket, WebSocketDisconnect

    def frame(socket: WebSocket, sent: str | bytes) -> dict[str, Any]:
        ctx = gate.admit(socket, "home")  # again, so that a revoked token stops working at once
        try:
            fields = {"message": from_json(sent)["message"], **socket.path_params}
        except (ValueError, KeyError, TypeError):
            return {"error": 'Send JSON such as {"message": "What was my last bill?"}.'}
        with gate.runtime.working(hema_chat.name, ctx.correlation_id):
            reply = hema_chat(ctx, hema_chat.parse(fields))
        if reply.error:
            return {"error": reply.error}
        paths = {"energy_data_path", "rate_data_path"}
        return reply.model_dump(
            exclude={"session_id": True, "error": True, "workflow_status": paths}
        )

    async def converse(socket: WebSocket) -> None:
        try:
            await run_in_threadpool(gate.admit, socket, "home")
        except Refusal:
            await socket.close(1008)
            return
        await socket.accept()
        with suppress(WebSocketDisconnect):
            while (received := await socket.receive())["type"] == "websocket.receive":
                sent = received.get("text") or received.get("bytes") or ""
                try:
                    reply = await run_in_threadpool(frame, socket, sent)
                except Refusal as refusal:
                    reply = {"error": refusal.detail}
                await socket.send_json(reply | {"done": True})

    app.router.add_websocket_route("/api/chat/ws/{session_id}", converse)


def _conversation(ctx: Context, session: HemaSession) -> Conversation | None:
    return ctx.records.get(Conversation, CONVERSATIONS + session.conversation)


def _latest_turns(ctx: Context, session: HemaSession, limit: int) -> list[Turn]:
    page = ctx.records.page(Turn, turns_of(session.conversation), limit=limit, descending=True)
    return [found.value for found in reversed(page)]


def _workflow(ctx: Context, session: HemaSession) -> Workflow:
    turns, status = _latest_turns(ctx, session, 20), Workflow()
    with suppress(Refusal):  # the reply stands even if analysis is down
        files = list_data_files(ctx, Nothing())
        status.data_loaded = bool(files.energy_files)
        status.energy_data_path = next((file.path for file in files.energy_files), None)
        status.rate_data_path = next((file.path for file in files.rate_files), None)
    status.analysis_completed = any(turn.route == "analysis" and turn.facts for turn in turns)
    for last in turns[-1:]:
        status.workflow_step = f"{last.route.replace('general', 'fallback')}_complete"
        if last.asks or last.status == "failed":
            status.workflow_step = "awaiting_clarification" if last.asks else "agent_error"
    return status


def _profile(ctx: Context, conversation: Conversation) -> dict[str, Any]:
    profile = ctx.home.profile
    return {
        "technical_level": profile.level,
        "priorities": {_PRIORITIES[p]: 1 / len(profile.priorities) for p in profile.priorities},
        "constraints": {
            "schedule_flexibility": "low" if "fixed_schedule" in profile.constraints else None,
            "budget_flexibility": "low" if "no_budget" in profile.constraints else None,
        },
        "interaction_count": conversation.turn_count,
        "created": conversation.created_at,
        "last_updated": conversation.updated_at,
    }
