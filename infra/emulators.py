"""AWS emulators that need no Docker, each in an environment of its own and on loopback only."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.peers import peer_python
from infra.processes import Server, free_port

DUMMY_ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


@contextmanager
def ministack(folder: Path) -> Iterator[str]:
    """Its DynamoDB transactions are atomic, which moto's are not."""
    port = free_port()
    settings = {
        "BIND_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "MINISTACK_HOST": "127.0.0.1",
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "LOG_LEVEL": "WARNING",
    }
    command = [peer_python("ministack==1.5.33").with_name("ministack")]
    yield from _running(command, settings, port, "/_ministack/health", folder / "ministack.log")


@contextmanager
def localstack(folder: Path) -> Iterator[str]:
    """Host mode. Its DynamoDB must be downloaded at run time, so it is left out."""
    port = free_port()
    settings = {
        "FILESYSTEM_ROOT": str(folder / "localstack"),
        "GATEWAY_LISTEN": f"127.0.0.1:{port}",
        "GATEWAY_SERVER": "hypercorn",  # the default one listens on every interface
        "LOCALSTACK_HOST": f"127.0.0.1:{port}",
        "DNS_ADDRESS": "0",
        "DISABLE_EVENTS": "1",
        "SKIP_SSL_CERT_DOWNLOAD": "1",
        "SQS_ENDPOINT_STRATEGY": "path",
        "SERVICES": "sqs,events,stepfunctions,s3,iam,sts,logs",
    }
    command: list[str | Path] = [_localstack_python(), "-m", "localstack.runtime.main"]
    yield from _running(command, settings, port, "/_localstack/health", folder / "localstack.log")


def _running(
    command: list[str | Path] | list[Path],
    settings: dict[str, str],
    port: int,
    health: str,
    log: Path,
) -> Iterator[str]:
    url = f"http://127.0.0.1:{port}"
    # Both would otherwise find the machine's Docker engine, and start and reap containers on it.
    no_docker = {"DOCKER_HOST": f"unix://{log.parent}/no-docker.sock", "TMPDIR": str(log.parent)}
    environment = DUMMY_ACCOUNT | no_docker | {"AWS_ENDPOINT_URL": url} | settings
    server = Server(command, environment, url + health, log).start()
    try:
        server.wait_until_healthy()
        yield url
    finally:
        server.kill()


def _localstack_python() -> Path:
    prefix = user_cache_path("homewatt-dev") / "localstack-4.14.0"
    python = prefix / "bin" / "python"
    if not (prefix / "ready").exists():
        if not shutil.which("micromamba"):
            sys.exit("LocalStack needs Python 3.13, which micromamba installs. Install micromamba.")
        create = ["micromamba", "create", "-q", "-y", "-p", str(prefix), "-c", "conda-forge"]
        subprocess.run([*create, "python=3.13", "pip"], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "uv"], check=True)
        install = ["-m", "uv", "pip", "install", "-q", "--python", str(python)]
        pinned = ["--exclude-newer", "2026-03-01", "localstack-core[runtime]==4.14.0"]
        subprocess.run([python, *install, *pinned], check=True)
        (prefix / "ready").touch()
    return python
