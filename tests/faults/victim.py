"""A real server that starts in milliseconds, being forked from a process that has loaded it all."""

import multiprocessing
import os
import sys
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import httpx2

from homewatt.app import server
from homewatt.app.host import Host
from homewatt.shared.clock import real_time
from homewatt.shared.http.client import Api
from homewatt.shared.runtime import logs

RESOURCES = {}  # built before the fork
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.faults.preload"])


def _serve(folder, ahead, pipe):
    sys.stderr = (folder.parent / "server.log").open("a", buffering=1)
    logs.configure("WARNING")
    with (
        Host(folder, clock=lambda: real_time() + ahead) as host,
        server.sole_owner(folder),
        server.listen("127.0.0.1", 0) as listener,
    ):
        host.resources.update(RESOURCES)
        pipe.send((server.url_of(listener), host.operator_secret))
        server.serve(host, listener)


@contextmanager
def victim(folder, ahead=timedelta()):
    """`ahead` moves its clock on, so that a test need not wait for the last one's leases."""
    ours, theirs = _forks.Pipe()
    process = _forks.Process(target=_serve, args=(folder, ahead, theirs))
    with _from_the_checkout():
        process.start()
    theirs.close()
    try:
        url, secret = ours.recv()
        with httpx2.Client(base_url=url, timeout=120, trust_env=False) as client:
            yield SimpleNamespace(api=Api(client, secret), kill=process.kill)
    finally:
        process.kill()
        process.join()
        ours.close()


@contextmanager
def _from_the_checkout():
    """The fork server finds what to load only through its environment."""
    root, earlier = Path(__file__).parents[2], os.environ.get("PYTHONPATH", "")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), earlier]))
    try:
        yield
    finally:
        os.environ["PYTHONPATH"] = earlier
