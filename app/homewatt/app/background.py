"""Threads that repeat a step until told to stop, and outlive its failures."""

import logging
import threading
from collections.abc import Callable

PAUSE_AFTER_FAILURE_S = 5

log = logging.getLogger(__name__)


class Background:
    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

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

    def stop(self, wake: Callable[[], None]) -> None:
        """A step that is still running is abandoned: its event is safe in its queue."""
        self._stopping.set()
        for thread in self._threads:
            wake()
            thread.join(0.2)
