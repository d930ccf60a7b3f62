"""A real `homewatt serve` process on loopback."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace

import httpx2

from homewatt.app.host import Host
from homewatt.app.in_process import in_process_client
from homewatt.shared.http.client import Api
from infra.processes import Server, free_port


@contextmanager
def served(folder, *options, settings=None):
    with Host(folder) as host:
        owner = Api(in_process_client(host.app(["router"])), host.operator_secret)
        token = owner.post("/v1/tokens", {"role": "human"})["token"]
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "homewatt.app", "serve", "--port", str(port), *options]
    environment = {"HOMEWATT_DATA": str(folder), **(settings or {})}
    server = Server(command, environment, f"{url}/health", folder.parent / "server.log").start()
    try:
        server.wait_until_healthy()
        with httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
            yield SimpleNamespace(url=url, token=token, api=Api(client, token), server=server)
    finally:
        server.kill()
