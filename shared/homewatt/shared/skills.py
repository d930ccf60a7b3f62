"""Defining skills and listeners. One definition gives every surface that a skill opts into."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError

from homewatt.shared.context import Context
from homewatt.shared.errors import Forbidden, Invalid
from homewatt.shared.home import Caller
from homewatt.shared.messages import Event

Effect = Literal["read", "write", "propose", "decide"]
Scope = Literal["home", "any", "all", "public"]
In = TypeVar("In", bound=BaseModel)
Out = TypeVar("Out", bound=BaseModel)
AnEvent = TypeVar("AnEvent", bound=Event)


class Input(BaseModel):
    """A skill's arguments: from the path, the query, a JSON body or form fields."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, validate_by_name=True, serialize_by_alias=True
    )


class Nothing(Input):
    """No arguments."""


class Upload(BaseModel):
    """An input with a field of this type is sent as multipart. `name` is never a path."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    content: bytes


def upload_name(given: str) -> str:
    """Printable and bounded. It is cut at the front, so that the file's ending survives."""
    return "".join(filter(str.isprintable, given))[-200:] or "upload"


class Download(BaseModel):
    """A result that REST sends as a file."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    media_type: str
    content: bytes


class Pollable(BaseModel):
    """A result that may be unfinished. REST answers 202 for as long as `poll_at` is set."""

    poll_at: str | None = None


@dataclass(frozen=True)
class Skill(Generic[In, Out]):
    function: Callable[[Context, In], Out]
    input_type: type[In]
    output_type: type[Out]
    effect: Effect
    method: str | None
    path: str | None
    scope: Scope
    human_only: bool
    model: bool
    mcp: bool
    compatible: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def upload_fields(self) -> list[str]:
        fields = self.input_type.model_fields.items()
        return [name for name, f in fields if Upload in (f.annotation, *get_args(f.annotation))]

    def __call__(self, ctx: Context, arguments: In) -> Out:
        self.authorize(ctx.caller)
        ctx.skills_run.append(self.name)
        return self.function(ctx, arguments)

    def authorize(self, caller: Caller) -> None:
        if self.human_only and caller.role != "human":
            raise Forbidden("Only a person may do this. Use a token with the human role.")
        if self.scope == "all" and caller.home is not None:
            raise Forbidden("This token is for one home. Use a token that covers all homes.")

    def parse(self, arguments: dict[str, Any] | str) -> In:
        try:
            if isinstance(arguments, str):
                return self.input_type.model_validate_json(arguments)
            return self.input_type.model_validate(arguments)
        except ValidationError as error:
            raise invalid_input(error) from error


def own_skills(ctx: Context) -> dict[str, Skill[Any, Any]]:
    """The skills of the service that is running, by name."""
    return {skill.name: skill for skill in ctx.runtime.defined(Skill)}


def invalid_input(error: ValidationError) -> Invalid:
    """The first few of pydantic's findings, as one message."""
    sentences = []
    for problem in error.errors()[:3]:
        field = ".".join(map(str, problem["loc"]))[:80]
        if problem["type"] == "missing":
            sentences.append(f"`{field}` is missing; add it.")
        elif problem["type"] == "extra_forbidden":
            sentences.append(f"`{field}` is not an option here; check its spelling or remove it.")
        elif problem["type"] == "value_error":
            sentences.append(problem["msg"].removeprefix("Value error, ").rstrip(".")[:400] + ".")
        else:
            sentences.append(f"`{field}`: {problem['msg']}." if field else f"{problem['msg']}.")
    return Invalid(" ".join(sentences))


def skill(
    effect: Effect,
    route: str | None = None,
    *,
    scope: Scope | None = None,
    human_only: bool = False,
    model: bool = False,
    mcp: bool = False,
    compatible: bool = False,
) -> Callable[[Callable[[Context, In], Out]], Skill[In, Out]]:
    """Make a function a skill. Its docstring tells people and models when to use it.

    `route` is such as "GET /v1/homes/{home}/usage". A skill whose input is a `Request` answers
    that request on the bus. `model` offers it to the service's language model, and `mcp` to MCP
    clients. `compatible` marks a route of another product's API, whose 422 lists each problem.

    `scope` is `home` (it works in one home: the route's, or else the token's), `any` (any token,
    no home), `all` (a token for all homes) or `public`. A route with no {home} defaults to `any`.
    """
    if effect == "decide" and model:
        raise TypeError("A language model is never given a skill that decides")
    method, path = route.split() if route else (None, None)

    def define(function: Callable[[Context, In], Out]) -> Skill[In, Out]:
        if not function.__doc__:
            raise TypeError(f"The skill {function.__name__} needs a docstring")
        _, input_type, output_type = get_type_hints(function).values()
        return Skill(
            function=function,
            input_type=input_type,
            output_type=output_type,
            effect=effect,
            method=method,
            path=path,
            scope=scope or ("any" if path and "{home}" not in path else "home"),
            human_only=human_only or effect == "decide",
            model=model,
            mcp=mcp,
            compatible=compatible,
        )

    return define


@dataclass(frozen=True)
class Listener(Generic[AnEvent]):
    function: Callable[[Context, AnEvent], None]
    event_type: type[AnEvent]


def listener(function: Callable[[Context, AnEvent], None]) -> Listener[AnEvent]:
    """Hear the event that the function's second parameter is typed as.

    Raising has the event retried, and in the end set aside as a dead letter. Most duplicates are
    filtered out, but a crash can still run a listener twice, so it must be safe to repeat.
    """
    return Listener(function, list(get_type_hints(function).values())[1])


@dataclass(frozen=True)
class HomeExport:
    """As a decorator: add files that people can read, by name, to a home's export."""

    function: Callable[[Context], dict[str, bytes]]
