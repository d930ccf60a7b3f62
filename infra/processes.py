"""Starting a server on loopback, waiting for it, and ending it."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx2


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@dataclass
class Server:
    command: Sequence[str | Path]
    environment: Mapping[str, str]
    health_url: str
    log: Path
    _process: subprocess.Popen[bytes] | None = field(default=None, init=False)

    def start(self) -> "Server":
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                self.command,
                env={**os.environ, **self.environment},
                cwd=self.log.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def wait_until_healthy(self, timeout_s: float = 120) -> None:
        give_up_s = time.monotonic() + timeout_s
        with httpx2.Client(trust_env=False, timeout=5) as client:
            while time.monotonic() < give_up_s and self._process and self._process.poll() is None:
                with suppress(httpx2.TransportError):
                    if client.get(self.health_url).is_success:
                        return
                time.sleep(0.1)
        raise RuntimeError(f"{self.log.stem} did not start:\n{self.log.read_text()[-2000:]}")

    def stop(self) -> int | None:
        """Its exit status."""
        if self._process is None:
            return None
        self._process.terminate()
        status, self._process = self._process.wait(30), None
        return status

    def kill(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None
