"""What a skill or listener is handed: the home, the caller, the time and the ports."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Protocol, TypeVar

from pydantic_core import from_json

from homewatt.shared.clock import new_id, real_time
from homewatt.shared.errors import Invalid, Refusal
from homewatt.shared.home import Caller, Home
from homewatt.shared.hosting.outbox import Outbox
from homewatt.shared.hosting.ports import Ports
from homewatt.shared.messages import Event, Message, Reply, Request, ServiceName
from homewatt.shared.ports.blobs import Folder
from homewatt.shared.ports.bus import Envelope, Outcome
from homewatt.shared.ports.store import Write
from homewatt.shared.records import Change, Later, Records

Resource = TypeVar("Resource")
Definition = TypeVar("Definition")

SYSTEM = Caller(role="agent", actor="homewatt")
HOME_PREFIX = "home-"  # before a home's id, in the names of its partition and its folder
REQUEST_TIMEOUT_S = 25  # inside API Gateway's 30 s


class RunningService(Protocol):
    """What a skill may ask of the service that it runs in. `runtime.running.Runtime` is one."""

    name: ServiceName
    ports: Ports
    outbox: Outbox

    def now(self, home: Home | None = None) -> datetime: ...

    def defined(self, kind: type[Definition]) -> list[Definition]:
        """The service's skills, listeners or other definitions of one kind."""

    def resource(self, build: Callable[["RunningService"], Resource]) -> Resource: ...

    def working(self, name: str, correlation_id: str) -> AbstractContextManager[None]: ...

    def answer(self, request: Envelope) -> Outcome: ...

    def hear(self, event: Envelope, as_of: datetime | None = None) -> None: ...


@dataclass(frozen=True)
class Context:
    runtime: RunningService
    home_if_any: Home | None
    now: datetime
    caller: Caller = SYSTEM
    correlation_id: str = field(default_factory=new_id)
    deadline: datetime | None = None
    waiting: tuple[ServiceName, ...] = ()
    skills_run: list[str] = field(default_factory=list)

    @property
    def home(self) -> Home:
        if self.home_if_any is None:
            raise Invalid("This needs a home. Name one.")
        return self.home_if_any

    @property
    def today(self) -> date:
        return self.home.local(self.now).date()

    @property
    def records(self) -> Records:
        """This service's records for the home, or with no home the service's own."""
        return Records(self.runtime.ports.store, self._partition)

    @property
    def blobs(self) -> Folder:
        return Folder(self.runtime.ports.blobs, f"{self.runtime.name}/{self._partition}/")

    @property
    def _partition(self) -> str:
        return HOME_PREFIX + self.home_if_any.id if self.home_if_any else "service"

    def in_home(self, home: Home | None) -> "Context":
        return replace(self, home_if_any=home, now=self.runtime.now(home))

    def as_caller(self, caller: Caller) -> "Context":
        """For queued work, which is done with the rights of whoever asked for it."""
        return replace(self, caller=caller)

    def resource(self, build: Callable[[RunningService], Resource]) -> Resource:
        """What `build` makes, once in this service's life: a client, a model, a cache."""
        return self.runtime.resource(build)

    def commit(self, *changes: Change, also: Sequence[Write] = ()) -> None:
        """Write records, events and timers together, or raise VersionConflict and write none."""
        self._commit(changes, also, audience=None)

    def tell_self(self, events: Sequence[Event], *changes: Change) -> None:
        """Commit events that only this service hears."""
        self._commit([*events, *changes], (), audience=self.runtime.name)

    def _commit(
        self, changes: Sequence[Change], also: Sequence[Write], audience: ServiceName | None
    ) -> None:
        outbox, writes, events = self.runtime.outbox, list(also), []
        timers: dict[str, Write] = {}  # by key, since a commit may write a row only once
        for change in changes:
            if isinstance(change, Event):
                events.append(self.envelope(change, audience))
            elif isinstance(change, Later):
                envelope = self.envelope(change.event, self.runtime.name)
                timer = outbox.timer(envelope, change.at, self._partition)
                timers[timer.key] = timer
            else:
                writes.append(self.records.write(change))
        outbox.commit([*writes, *timers.values()], events, self.runtime.now())

    def ask(
        self,
        request: Request[Reply],
        *,
        service: ServiceName | None = None,
        timeout_s: float = REQUEST_TIMEOUT_S,
    ) -> Reply:
        """Send a request over the bus and wait. The handler's refusal is raised here."""
        target = service or request.OWNER
        if target in self.waiting:
            raise RuntimeError(f"{type(request).__name__} would lead back to {target}")
        deadline = real_time() + timedelta(seconds=timeout_s)
        envelope = self.envelope(request, target)
        envelope.caller = self.caller
        envelope.deadline = min(deadline, self.deadline or deadline)
        envelope.waiting = [*self.waiting, self.runtime.name]
        if target == self.runtime.name:
            outcome = self.runtime.answer(envelope)
        else:
            outcome = self.runtime.ports.bus.request(target, envelope)
        if outcome.status != 200:
            raise Refusal.from_body(outcome.status, from_json(outcome.body))
        return request.reply_type().model_validate_json(outcome.body)

    def envelope(self, message: Message, target: ServiceName | None = None) -> Envelope:
        return Envelope(
            id=new_id(),
            type=type(message).__name__,
            version=message.VERSION,
            body=message.model_dump_json(),
            source=self.runtime.name,
            target=target,
            correlation_id=self.correlation_id,
            home=self.home_if_any,
            now=self.now,
        )
