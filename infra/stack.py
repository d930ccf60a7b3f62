"""`make stack`: six services as separate processes, behind a gateway, on an AWS emulator."""

import argparse
import json
import os
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from homewatt.app.aws.first_token import first_token
from homewatt.shared.messages import SERVICES, ServiceName
from infra import emulators
from infra.demo import show_demo
from infra.processes import Server, free_port
from infra.provision import bucket_name, provision
from infra.resources import data_plane
from infra.routes import subscriptions

STACK = "homewatt"
CHECKOUT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Stack:
    url: str
    token: str
    servers: dict[str, Server]


@contextmanager
def emulated_aws(
    folder: Path, listens_to: Mapping[ServiceName, Sequence[str]], on_localstack: bool = False
) -> Iterator[str]:
    """The bucket's name. While it runs, this process's own AWS clients reach the emulator."""
    with ExitStack() as running:
        endpoint = running.enter_context(emulators.ministack(folder))
        aws = emulators.DUMMY_ACCOUNT | {"AWS_ENDPOINT_URL": endpoint}
        if on_localstack:
            aws["AWS_ENDPOINT_URL_DYNAMODB"] = endpoint
            aws["AWS_ENDPOINT_URL"] = running.enter_context(emulators.localstack(folder))
        running.enter_context(patch.dict(os.environ, aws))
        for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN"):
            os.environ.pop(name, None)
        provision(data_plane(listens_to), STACK)
        yield bucket_name(STACK)


@contextmanager
def running_stack(
    folder: Path, port: int, settings: Mapping[str, str], on_localstack: bool = False
) -> Iterator[Stack]:
    with ExitStack() as running:
        bucket = running.enter_context(emulated_aws(folder, subscriptions(), on_localstack))
        url, servers = f"http://127.0.0.1:{port}", {}
        common = {
            "PYTHONPATH": str(CHECKOUT),
            "HOMEWATT_STACK": STACK,
            "HOMEWATT_BUCKET": bucket,
            "HOMEWATT_PUBLIC_URL": url,
            **settings,
        }

        def launch(name: str, port: int, module: str, *options: str) -> None:
            command = [sys.executable, "-m", module, "--port", str(port), *options]
            environment = common | {"HOMEWATT_SERVICE": name}
            health_url = f"http://127.0.0.1:{port}/health"
            servers[name] = Server(command, environment, health_url, folder / f"{name}.log").start()
            running.callback(servers[name].kill)

        ports = {service: free_port() for service in SERVICES}
        for service, own_port in ports.items():
            launch(service, own_port, "homewatt.app.aws.process")
        upstreams = {service: f"http://127.0.0.1:{own}" for service, own in ports.items()}
        launch("gateway", port, "infra.gateway", "--upstreams", json.dumps(upstreams))
        for server in servers.values():
            server.wait_until_healthy()
        yield Stack(url, first_token(STACK), servers)


def main() -> None:
    from infra.opensearch import opensearch

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    port = parser.parse_args().port
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory() as folder,
        opensearch() as search,
        running_stack(Path(folder), port, {"HOMEWATT_OPENSEARCH_URL": search}) as stack,
    ):
        show_demo(stack.url, stack.url, stack.token)
        print(f"Logs are in {folder}. Ctrl+C stops the stack, which forgets its data.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
