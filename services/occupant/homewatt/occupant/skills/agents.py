"""Occupant agents, under BuildOcc's routes and MCP tool names."""

import secrets
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, Field, RootModel

from homewatt.occupant.agent import logs
from homewatt.occupant.agent.stored import Listing, Logged, Provider
from homewatt.occupant.agent.wire import (
    Action,
    ActivityCode,
    Environment,
    Name,
    SignalResponse,
    Step,
    Text,
    Wire,
)
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeDeleted
from homewatt.shared.skills import HomeExport, Nothing, listener, skill

if TYPE_CHECKING:
    from homewatt.occupant.agent.agent_store import Agents
    from homewatt.occupant.agent.occupant import Occupant

_PAGE = 1000


class NewAgent(Wire):
    stratum: Name = Field(description="O1 single, O2 retired, O3 parent, O4 not employed.")
    seed: int | None = Field(None, ge=-(2**63), lt=2**63)
    llm_provider: Provider = Field("anthropic", description="With no key, rules decide.")
    llm_model: Annotated[str, Field(pattern=r"^[\w.:/@-]{1,100}$")] | None = None
    state_fips: int = Field(48, ge=1, le=78, description="Accepted, and not used.")
    scheduler: Name = "atus"


class Created(BaseModel):
    agent_id: str
    stratum: str
    seed: int
    decided_by: str = Field(description="`provider:model`, `behavioural` or `mock`.")
    notes: list[str] = Field([], description="What was assumed of a plug-in's persona.")


class AgentId(Wire):
    agent_id: str


class _Moment(AgentId):
    atus_code: ActivityCode | None = Field(None, description="Without it, the schedule decides.")
    extra_context: Text | None = None


class _StepOptions(_Moment):
    wfh_today: bool | None = None


class _SignalOptions(_Moment):
    signal_type: Literal["A", "B", "C"] = Field(description="A orders, B explains, C compares.")
    content: Text
    duration_minutes: int = Field(120, ge=1, le=1440, description="Of cutting back, if accepted.")


class StepBody(_StepOptions):
    environment: Environment


class StepArguments(_StepOptions):
    environment_state: Environment


class SignalBody(_SignalOptions):
    environment: Environment


class SignalArguments(_SignalOptions):
    environment_state: Environment


class AgentState(BaseModel):
    agent_id: str
    stratum: str
    age: int
    work_from_home: bool
    home_gym: bool
    llm_provider: str
    decided_by: str
    memory_count: int
    action_count: int
    last_reflected_at: datetime | None
    last_action: Action | None


class Deleted(BaseModel):
    deleted: bool = True
    agent_id: str


class LogPage(AgentId):
    after: int = Field(0, ge=0, lt=10**10, description="The last `memory_count` already seen.")
    limit: int = Field(200, ge=1, le=_PAGE)


class AgentList(RootModel[list[Listing]]):
    """Oldest first."""


class AgentLog(BaseModel):
    records: list[Logged]


def _agents(ctx: Context) -> "Agents":
    from homewatt.occupant.agent.agent_store import Agents

    return Agents(ctx)


@skill("write", "POST /agents/initialize", mcp=True, compatible=True)
def initialize_agent(ctx: Context, new: NewAgent) -> Created:
    """Create a simulated occupant. The stratum and the seed fix who they are."""
    seed = secrets.randbelow(2**31) if new.seed is None else new.seed
    made, occupant = _agents(ctx).create(
        new.stratum, seed, new.scheduler, new.llm_provider, new.llm_model
    )
    assumed = occupant.persona.assumed_days if new.scheduler == "atus" else None
    notes = [assumed] if assumed else []
    return Created(**made.model_dump(), decided_by=occupant.mind.name, notes=notes)


@skill("write", "POST /agents/{agent_id}/step", compatible=True)
def step_agent(ctx: Context, body: StepBody) -> Step:
    """Show a simulated occupant their home, and get their one action for these 15 minutes."""

    def do(occupant: "Occupant") -> tuple[Step, logs.LogRecord]:
        done = occupant.step(body.environment, body.atus_code, body.extra_context, body.wfh_today)
        return done, logs.step_record(body.environment, done, len(occupant.memory))

    return _agents(ctx).act(body.agent_id, do)


@skill("write", "POST /agents/{agent_id}/signal", compatible=True)
def signal_agent(ctx: Context, body: SignalBody) -> SignalResponse:
    """Ask a simulated occupant to cut back. If they accept, their next steps act on it."""

    def do(occupant: "Occupant") -> tuple[SignalResponse, logs.LogRecord]:
        kind, seen = body.signal_type, body.environment
        reply = occupant.signal(
            kind, body.content, seen, body.atus_code, body.extra_context, body.duration_minutes
        )
        return reply, logs.signal_record(seen, kind, reply, len(occupant.memory))

    return _agents(ctx).act(body.agent_id, do)


@skill("write", scope="any", mcp=True)
def step(ctx: Context, given: StepArguments) -> Step:
    """Show a simulated occupant their home, and get their one action for these 15 minutes."""
    return step_agent(ctx, StepBody(**dict(given), environment=given.environment_state))


@skill("write", scope="any", mcp=True)
def send_signal(ctx: Context, given: SignalArguments) -> SignalResponse:
    """Ask a simulated occupant to cut back. If they accept, their next steps act on it."""
    return signal_agent(ctx, SignalBody(**dict(given), environment=given.environment_state))


@skill("read", "GET /agents/{agent_id}/state", mcp=True, compatible=True)
def get_state(ctx: Context, which: AgentId) -> AgentState:
    """Who a simulated occupant is, and what they last did."""
    found, occupant = _agents(ctx).open(which.agent_id)
    return AgentState(
        **found.value.model_dump(),
        age=occupant.persona.age,
        work_from_home=occupant.persona.work_from_home,
        home_gym=occupant.persona.home_gym,
        decided_by=occupant.mind.name,
        last_reflected_at=occupant.bearing.reflected_at,
        last_action=occupant.bearing.last_action,
    )


@skill("read", "GET /agents/", compatible=True)
def list_agents(ctx: Context, _: Nothing) -> AgentList:
    """The simulated occupants within the caller's reach."""
    return AgentList(_agents(ctx).all())


@skill("read", "GET /agents/{agent_id}/log")
def get_agent_log(ctx: Context, page: LogPage) -> AgentLog:
    """A simulated occupant's steps and signals, oldest first, with the memories each left."""
    return AgentLog(records=_agents(ctx).log(page.agent_id, page.after, page.limit))


@skill("write", "DELETE /agents/{agent_id}", mcp=True, compatible=True)
def reset_agent(ctx: Context, which: AgentId) -> Deleted:
    """Delete a simulated occupant, with their memories and log."""
    _agents(ctx).delete(which.agent_id)
    return Deleted(agent_id=which.agent_id)


@listener
def delete_agents_of_home(ctx: Context, _: HomeDeleted) -> None:
    for listing in _of_home(ctx):
        _agents(ctx).delete(listing.agent_id)


@HomeExport
def export_agents(ctx: Context) -> dict[str, bytes]:
    files = {}
    for listing in _of_home(ctx):
        lines, after = [listing.model_dump_json()], 0
        while page := _agents(ctx).log(listing.agent_id, after, _PAGE):
            lines += [record.model_dump_json() for record in page]
            after = page[-1].memory_count
        files[f"agents/{listing.agent_id}.jsonl"] = "\n".join([*lines, ""]).encode()
    return files


def _of_home(ctx: Context) -> list[Listing]:
    """Not those made since, for a new home of the same name."""
    listings = (found.value for found in ctx.in_home(None).records.all(Listing, "agent/"))
    return [
        listing
        for listing in listings
        if listing.home == ctx.home.name and listing.home_id in (None, ctx.home.id)
    ]
