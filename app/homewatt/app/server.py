"""Serving every service on one port, and letting commands find the server."""

import json
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from homewatt.shared.embedded.blobs import write_atomically
from homewatt.shared.errors import Conflict

if TYPE_CHECKING:
    from homewatt.app.host import Host

LOCK_FILE, ADDRESS_FILE = "server.lock", "server.json"


@dataclass(frozen=True)
class Address:
    url: str
    secret: str


def running_server(folder: Path) -> Address | None:
    """The server that owns this data folder. Its lock dies with it, so a leftover is ignored."""
    if not (folder / ADDRESS_FILE).exists():
        return None
    try:
        with FileLock(folder / LOCK_FILE, timeout=0):
            return None
    except Timeout:
        try:
            return Address(**json.loads((folder / ADDRESS_FILE).read_text()))
        except FileNotFoundError:
            return None


@contextmanager
def sole_owner(folder: Path) -> Iterator[None]:
    """Hold the folder against a server, or another one."""
    lock = FileLock(folder / LOCK_FILE, timeout=1)
    try:
        lock.acquire()
    except Timeout:
        other = running_server(folder)
        where = f" at {other.url}" if other else ""
        raise Conflict(f"Homewatt is already serving {folder}{where}. Stop that first.") from None
    try:
        (folder / ADDRESS_FILE).unlink(missing_ok=True)
        yield
    finally:
        (folder / ADDRESS_FILE).unlink(missing_ok=True)
        lock.release()


def listen(interface: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in interface else socket.AF_INET
    try:
        listener = socket.create_server((interface, port), family=family, backlog=1024)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise Conflict(
            f"Cannot listen on {interface} port {port} ({cause}). Choose another with --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply can wait 40 ms
    return listener


def url_of(listener: socket.socket) -> str:
    interface, port = listener.getsockname()[:2]
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(interface, interface)
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def serve(host: "Host", listener: socket.socket) -> None:
    """Serve until interrupted. The caller is the folder's `sole_owner`."""
    import uvicorn

    host.policy.bound_addresses.append(listener.getsockname()[0])
    app, ingress = host.app(), host.policy.ingress
    config = uvicorn.Config(
        ingress.around(app) if ingress else app,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=5,
    )
    address = {"url": url_of(listener), "secret": host.operator_secret}
    write_atomically(host.folder / ADDRESS_FILE, json.dumps(address).encode())
    host.start(timers=True)
    threading.Thread(target=_warm_up, args=(host,), daemon=True).start()
    # uvicorn raises the signal again once it has stopped, which would end us with no clean-up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    uvicorn.Server(config).run([listener])


def _warm_up(host: "Host") -> None:
    """Start fitting the classifier, if that is needed, before the first question."""
    from homewatt.router.chat.first_start import Classifiers

    host.runtime("router").resource(Classifiers)
