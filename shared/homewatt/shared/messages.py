"""The two kinds of message. Both tolerate unknown fields, so that services deploy separately."""

from typing import ClassVar, Generic, Literal, TypeVar, get_args

from pydantic import BaseModel

ServiceName = Literal["router", "analysis", "knowledge", "control", "occupant", "eval"]
SERVICES: tuple[ServiceName, ...] = get_args(ServiceName)

Reply = TypeVar("Reply", bound=BaseModel)


class Message(BaseModel):
    """Named on the wire by its class. Raise `VERSION` only when an old reader would go wrong."""

    VERSION: ClassVar[int] = 1


class Event(Message):
    """Something that happened, in the past tense, for any number of listeners.

    One whose listeners wait on something outside, such as a hub, names a `LANE`. A lane neither
    waits behind the service's other events nor holds them up, and its events run side by side.
    """

    LANE: ClassVar[str] = ""


class Request(Message, Generic[Reply]):
    """A question for one service, `OWNER`, which answers with a `Reply` or a refusal."""

    OWNER: ClassVar[ServiceName]

    @classmethod
    def reply_type(cls) -> type[Reply]:
        generics = (getattr(base, "__pydantic_generic_metadata__", None) for base in cls.__mro__)
        return next(generic["args"][0] for generic in generics if generic and generic["args"])  # type: ignore[no-any-return]


class Done(BaseModel):
    """The reply to a request that has nothing to tell."""
