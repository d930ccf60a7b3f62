"""Threads that repeat a step until told to stop, and outlive its failures."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable

PAUSE_AFTER_FAILURE_S = 5
MOST_ASIDE = 32

log = logging.getLogger(__name__)


class Background:
    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._room: dict[str, threading.Semaphore] = defaultdict(
            lambda: threading.Semaphore(MOST_ASIDE)
        )

    def repeat(
        self, name: str, step: Callable[[], None], *, threads: int = 1, pause_s: float = 0
    ) -> None:
        def run() -> None:
            while not self._stopping.is_set():
                try:
                    step()
                    self._stopping.wait(pause_s)
                except Exception:
                    log.exception("The %s worker failed, and will go on", name)
                    self._stopping.wait(PAUSE_AFTER_FAILURE_S)

        for _ in range(threads):
            self._threads.append(threading.Thread(target=run, name=name, daemon=True))
            self._threads[-1].start()

    def aside(self, lane: str, step: Callable[[], None]) -> None:
        """Run a step on a thread of its own, once its lane has room for one more."""
        room = self._room[lane]

        def run() -> None:
            try:
                step()
            except Exception:
                log.exception("A step in the %s lane failed", lane)
            finally:
                room.release()

        room.acquire()
        threading.Thread(target=run, name=lane, daemon=True).start()

    def stop(self, wake: Callable[[], None]) -> None:
        """A step that is still running is abandoned: its event is safe in its queue."""
        self._stopping.set()
        for thread in self._threads:
            wake()
            thread.join(0.2)
