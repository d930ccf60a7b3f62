"""One running service: its definitions on a host's ports, answering requests and hearing events."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime, timedelta
from typing import Any, cast

from homewatt.shared.clock import id_prefix, real_time
from homewatt.shared.context import SYSTEM, Context, Definition, Resource, RunningService
from homewatt.shared.contracts.homes import HomeDeleted
from homewatt.shared.contracts.runtime import Deliver
from homewatt.shared.errors import NewerFormat, Refusal, Unavailable
from homewatt.shared.home import Caller, Home
from homewatt.shared.hosting.outbox import Outbox
from homewatt.shared.hosting.ports import Ports
from homewatt.shared.ports.bus import Delivery, Envelope, Outcome
from homewatt.shared.ports.store import MAX_WRITES, Write, delete_rows
from homewatt.shared.runtime.erasing import leaving_nothing_deleted
from homewatt.shared.runtime.logs import correlated
from homewatt.shared.runtime.service import Service
from homewatt.shared.runtime.sweeping import sweep, take_turn_to_sweep

HEARD = "heard"
REMEMBER_HEARD = timedelta(days=15)  # a day beyond the longest that SQS keeps a message
FORGET_PAGES_A_TICK = 50  # on AWS a tick comes once a minute, and must keep up

log = logging.getLogger(__name__)


class Runtime:
    def __init__(self, service: Service, ports: Ports) -> None:
        self.name, self.service, self.ports = service.name, service, ports
        self.outbox = Outbox(ports.store, ports.bus)
        self._building: dict[Callable[..., Any], threading.Lock] = {}

    def now(self, home: Home | None = None) -> datetime:
        return home.clock if home and home.clock else self.ports.clock()

    def context(self, home: Home | None = None, caller: Caller = SYSTEM) -> Context:
        return Context(self, home, self.now(home), caller)

    def defined(self, kind: type[Definition]) -> list[Definition]:
        return self.service.defined(kind)

    def resource(self, build: Callable[[RunningService], Resource]) -> Resource:
        with self._building.setdefault(build, threading.Lock()):
            try:
                return cast(Resource, self.ports.resources[build])
            except KeyError:
                pass
            built = self.ports.resources[build] = build(self)
            return built

    @contextmanager
    def working(self, name: str, correlation_id: str) -> Iterator[None]:
        """Log and measure one piece of work, and turn a bug into a refusal that leaks nothing."""
        began_s, failed = time.perf_counter(), False
        with correlated(self.name, correlation_id):
            try:
                yield
            except Refusal as refusal:
                failed = refusal.status >= 500
                raise
            except Exception as error:
                failed = True
                log.exception("%s failed", name)
                raise Refusal(
                    f"Homewatt hit a fault of its own in {name}. Try again; if it repeats, report "
                    f"it with the log lines marked {correlation_id}."
                ) from error
            finally:
                took_s = time.perf_counter() - began_s
                log.info("%s", name, extra={"duration_ms": round(1000 * took_s, 1)})
                if self.ports.measure:
                    self.ports.measure(name, took_s, failed)

    def answer(self, request: Envelope) -> Outcome:
        try:
            with self.working(request.type, request.correlation_id):
                return Outcome(body=self._answer(request))
        except Refusal as refusal:
            return Outcome(status=refusal.status, body=json.dumps(refusal.body(), default=str))

    def _answer(self, request: Envelope) -> str:
        handler = self.service.request_handlers.get(request.type)
        if handler is None:
            raise Unavailable(f"The {self.name} service cannot answer {request.type}. Upgrade it.")
        if request.version > handler.input_type.VERSION:
            raise NewerFormat(request.type, request.version, handler.input_type.VERSION)
        if request.deadline and request.deadline < real_time():
            raise Unavailable(f"The {self.name} service was reached too late. Try again.")
        ctx = Context(
            self,
            request.home,
            request.now,
            request.caller or SYSTEM,
            request.correlation_id,
            request.deadline,
            tuple(service for service in request.waiting if service != self.name),
        )
        with nullcontext() if handler.input_type is Deliver else leaving_nothing_deleted(ctx):
            reply: str = handler(ctx, handler.parse(request.body)).model_dump_json()
        return reply

    def hear(self, event: Envelope, as_of: datetime | None = None) -> None:
        """Run an event's listeners, unless it was heard before or its home is gone."""
        listeners = self.service.listeners.get(event.type)
        if not listeners or self.ports.store.get(HEARD, event.id):
            return
        home = event.home
        if home and event.type != HomeDeleted.__name__:
            home = self.ports.directory.current(home)
            if home is None:
                return
        ctx = Context(self, home, as_of or self.now(home), correlation_id=event.correlation_id)
        guard = (
            nullcontext() if event.type == HomeDeleted.__name__ else leaving_nothing_deleted(ctx)
        )
        with self.working(event.type, event.correlation_id), guard:
            for listener in listeners:
                if event.version > listener.event_type.VERSION:
                    raise NewerFormat(event.type, event.version, listener.event_type.VERSION)
                listener.function(ctx, listener.event_type.model_validate_json(event.body))
        self.ports.store.commit([Write("put", HEARD, event.id, "{}")])

    def consume(self, delivery: Delivery) -> None:
        """Hear a queued event, and settle it or have it retried after a growing pause."""
        try:
            self.hear(delivery.envelope)
        except Refusal as refusal:
            with correlated(self.name, delivery.envelope.correlation_id):
                log.warning("%s will be retried: %s", delivery.envelope.type, refusal.detail)
            self.ports.bus.retry(self.name, delivery, retry_delay_s(delivery.attempt))
        else:
            self.ports.bus.settle(self.name, delivery)

    def tick(self) -> None:
        now = self.now()
        self.outbox.sweep(now)
        too_old = id_prefix(now - REMEMBER_HEARD)
        for _ in range(FORGET_PAGES_A_TICK):
            oldest = self.ports.store.page(HEARD, "", None, MAX_WRITES)
            forgotten = [row.key for row in oldest if row.key < too_old]
            delete_rows(self.ports.store, HEARD, forgotten)
            if len(forgotten) < MAX_WRITES:
                break
        # A host with a disk sweeps on a thread of its own, and never during a restore.
        if self.ports.disk is None and take_turn_to_sweep(self.context()):
            sweep(self.context())


def retry_delay_s(attempt: int) -> int:
    """Five attempts outlast a short outage."""
    delays_s = (2, 8, 32, 128, 512)
    return delays_s[min(attempt, len(delays_s)) - 1]
