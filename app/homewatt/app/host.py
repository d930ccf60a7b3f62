"""All services in one process, on one data folder. A service loads when it is first needed."""

import logging
import os
import secrets
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import httpx2
from fastapi import FastAPI

from homewatt.app import backups, housekeeping
from homewatt.app.background import Background
from homewatt.app.disk import DataDisk
from homewatt.app.in_process import in_process_client
from homewatt.shared import settings
from homewatt.shared.clock import Clock, real_time
from homewatt.shared.contracts.control import RunOverdueSteps
from homewatt.shared.embedded.blobs import FileBlobs
from homewatt.shared.embedded.bus import SqliteBus
from homewatt.shared.embedded.database import Database
from homewatt.shared.embedded.schema import MIGRATIONS
from homewatt.shared.embedded.store import SqliteStore
from homewatt.shared.errors import Refusal, Unavailable
from homewatt.shared.home import Home
from homewatt.shared.hosting.directory import Directory
from homewatt.shared.hosting.ports import Ports
from homewatt.shared.http.access import Policy
from homewatt.shared.http.app import build_app
from homewatt.shared.messages import SERVICES, ServiceName
from homewatt.shared.ports.bus import Envelope, Outcome
from homewatt.shared.runtime import idle
from homewatt.shared.runtime.running import Runtime
from homewatt.shared.runtime.service import Service, discover

WORKERS_PER_SERVICE = 2  # so that one long job leaves a service's other events moving
TICK_S = 1.0
RESCUE_S = 20
RELEASE_S = 30
# A thread gives up the GIL at each SQL statement. By default a busy one then keeps it for 5 ms.
THREAD_TURN_S = 0.001

log = logging.getLogger(__name__)


class Host:
    def __init__(
        self,
        folder: Path,
        *,
        clock: Clock = real_time,
        open_to_loopback: bool = False,
        define: Callable[[ServiceName], Service] = discover,
    ) -> None:
        idle.share_one_heap()
        # Before numpy loads. The matrices are small, and BLAS's threads spin after each product.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        self.folder = prepare_folder(folder)
        self.disk = DataDisk(folder)
        self.database = Database(folder / backups.DATABASE, MIGRATIONS)
        self.bus = SqliteBus(self.database, self._answer, self._ignores)
        self.directory = Directory(SqliteStore(self.database, "router"))
        self.operator_secret = secrets.token_urlsafe(32)
        self.policy = Policy.configured(self.operator_secret, open_to_loopback)
        self.resources: dict[Callable[..., Any], Any] = {}
        self._restore = backups.last_restore(folder)
        self._clock, self._define = clock, define
        self._runtimes: dict[ServiceName, Runtime] = {}
        self._background = Background()
        self._loading = threading.RLock()
        self._working = False
        self._busy = threading.Condition()
        self._events_in_hand = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def runtime(self, name: ServiceName) -> Runtime:
        if name not in self._runtimes:
            with self._loading:
                if name not in self._runtimes:
                    self._runtimes[name] = Runtime(self._define(name), self._ports(name))
                    if self._working:
                        self._start_workers(name)
        return self._runtimes[name]

    def app(self, services: Iterable[ServiceName] = SERVICES) -> FastAPI:
        app = build_app([self.runtime(name) for name in dict.fromkeys(services)], self.policy)
        settings.check_all()
        return app

    def start(self, *, timers: bool) -> None:
        """Hear events in the background. Only a server, the folder's one owner, runs timers."""
        self.disk.keep_reserve()
        if timers:
            sys.setswitchinterval(THREAD_TURN_S)
            self.bus.free_leases()
            self._background.repeat("tick", self.tick, pause_s=TICK_S)
            self._background.repeat("rescue", self.rescue_devices, pause_s=RESCUE_S)
            keep_house = partial(housekeeping.keep_house, self)
            self._background.repeat("housekeeping", keep_house, pause_s=housekeeping.EVERY_S)
        self._background.repeat("queues", self.bus.wake_for_ready, pause_s=TICK_S)
        self._background.repeat("release", idle.release_unused, pause_s=RELEASE_S)
        with self._loading:
            self._working = True
            for name in self._runtimes:
                self._start_workers(name)

    def tick(self) -> None:
        if (restore := backups.last_restore(self.folder)) != self._restore:
            self._restore = restore
            self.resources.clear()
            self.bus.free_leases()
        for runtime in list(self._runtimes.values()):
            runtime.tick()

    def rescue_devices(self) -> None:
        """Timers need a database that can be written, and a return to normal must not."""
        control = self._runtimes.get("control")
        rescue = control and control.service.request_handlers.get(RunOverdueSteps.__name__)
        if control and rescue:
            for home in (found.value for found in self.directory.homes.all(Home, "")):
                try:
                    rescue(control.context(home), RunOverdueSteps())
                except Refusal as refusal:  # the next home still needs its turn
                    log.warning("Overdue steps of %s failed: %s", home.name, refusal.detail)

    def settle(self) -> None:
        """Return once the loaded services have heard every event that is ready for them."""
        while True:
            if any([self._hear_one(name) for name in list(self._runtimes)]):  # noqa: C419
                continue
            with self._busy:
                if not self._events_in_hand:
                    return
                self._busy.wait(TICK_S)

    def close(self) -> None:
        self._background.stop(self._wake_workers)
        for resource in self.resources.values():
            with suppress(AttributeError):
                resource.close()
        self.database.close()

    def _ports(self, name: ServiceName) -> Ports:
        return Ports(
            store=SqliteStore(self.database, name),
            blobs=FileBlobs(self.folder / backups.BLOBS),
            bus=self.bus,
            directory=self.directory,
            public_api=self._public_api,
            clock=self._clock,
            data_folder=self.folder,
            disk=self.disk,
            resources=self.resources,
        )

    @cached_property
    def _whole_app(self) -> FastAPI:
        return self.app()

    def _public_api(self) -> httpx2.Client:
        return in_process_client(self._whole_app)

    def _answer(self, service: ServiceName, request: Envelope) -> Outcome:
        return self.runtime(service).answer(request)

    def _ignores(self, service: ServiceName, event_type: str) -> bool:
        """Publishing loads no service, so one that is not loaded is sent everything."""
        runtime = self._runtimes.get(service)
        return runtime is not None and event_type not in runtime.service.listeners

    def _take(self, name: ServiceName, types: list[str], wanted: bool) -> Callable[[], None] | None:
        """Lease an event, and give the step that hears it."""
        with self._busy:
            delivery = self.bus.take(name, types, wanted=wanted)
            if delivery is None:
                return None
            self._events_in_hand += 1

        def hear() -> None:
            try:
                self._runtimes[name].consume(delivery)
            finally:
                with self._busy:
                    self._events_in_hand -= 1
                    self._busy.notify_all()

        return hear

    def _hear_one(self, name: ServiceName, other_than: list[str] | None = None) -> bool:
        if hear := self._take(name, other_than or [], wanted=False):
            hear()
        return hear is not None

    def _start_workers(self, name: ServiceName) -> None:
        lanes = self._runtimes[name].service.lanes
        in_lanes = [event_type for types in lanes.values() for event_type in types]

        def work() -> None:
            if not self._hear_one(name, in_lanes):
                self.bus.wait(name)

        def hand_out(lane: str) -> None:
            if hear := self._take(name, lanes[lane], wanted=True):
                self._background.aside(lane, hear)
            else:
                self.bus.wait(name)

        self._background.repeat(name, work, threads=WORKERS_PER_SERVICE)
        for lane in lanes:
            self._background.repeat(lane, partial(hand_out, lane))

    def _wake_workers(self) -> None:
        for name in SERVICES:
            self.bus.wake(name)


def prepare_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable(
            f"The data folder {folder} cannot be made ({error.strerror}). Set HOMEWATT_DATA to a "
            "folder that you can write to."
        ) from error
    return folder
