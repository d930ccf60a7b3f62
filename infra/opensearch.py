"""A real OpenSearch on loopback, with no Docker: `with opensearch() as url`.

The first use installs conda-forge's build (740 MB) with micromamba. Its data lasts as long as the
block. `python -m infra.opensearch` runs one until Ctrl+C.
"""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from infra.processes import Server, free_port

PREFIX = user_cache_path("homewatt-dev") / "opensearch"
PACKAGE = "opensearch=3.5"
_NOBODY = 65534


@contextmanager
def opensearch() -> Iterator[str]:
    prefix = _installed()
    with tempfile.TemporaryDirectory(prefix="opensearch-") as name:
        folder, port = Path(name), free_port()
        server = _server(prefix, folder, port).start()
        try:
            server.wait_until_healthy(timeout_s=300)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _installed() -> Path:
    plugins = PREFIX / "libexec" / "opensearch" / "plugins"
    PREFIX.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(PREFIX.with_suffix(".lock")):
        if not plugins.exists():
            if not shutil.which("micromamba"):
                raise SystemExit(
                    "OpenSearch is installed with micromamba, which was not found. Install it, or "
                    "set HOMEWATT_TEST_OPENSEARCH_URL to a server of your own."
                )
            create = ["create", "-y", "-q", "-p", str(PREFIX), "-c", "conda-forge", PACKAGE]
            subprocess.run(["micromamba", *create], check=True)
            plugins.mkdir(exist_ok=True)  # it will not start without this; made last, as a marker
    return PREFIX


def _server(prefix: Path, folder: Path, port: int) -> Server:
    as_user: list[str] = []
    if os.geteuid() == 0:  # OpenSearch refuses root, and no other user can enter root's home
        prefix = _linked_copy(prefix, folder / "install")
        as_user = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
    program, work = prefix / "libexec" / "opensearch", folder / "work"
    shutil.copytree(program / "config", work / "config")
    jvm_options = work / "config" / "jvm.options"  # by default it logs into its own installation
    jvm_options.write_text(re.sub(r"(?m)^.*(logs/|HeapDump).*$", "", jvm_options.read_text()))
    if as_user:
        folder.chmod(0o711)
        for path in (work, *work.rglob("*")):
            os.chown(path, _NOBODY, _NOBODY)
    settings = {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port(),
        "path.data": work / "data",
        "path.logs": work / "logs",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    environment = {
        "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
        "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m",
        "OPENSEARCH_PATH_CONF": str(work / "config"),
        "OPENSEARCH_TMPDIR": str(work),
    }
    options = [f"-E{name}={value}" for name, value in settings.items()]
    health = f"http://127.0.0.1:{port}/_cluster/health?wait_for_status=yellow&timeout=1s"
    command = [*as_user, str(program / "bin" / "opensearch"), *options]
    return Server(command, environment, health, folder / "opensearch.log")


def _linked_copy(source: Path, target: Path) -> Path:
    def link_or_copy(original: str, copy: str) -> None:
        try:
            os.link(original, copy)
        except OSError:
            shutil.copy2(original, copy)

    for part in ("lib", "libexec"):
        shutil.copytree(source / part, target / part, symlinks=True, copy_function=link_or_copy)
    return target


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), opensearch() as url:
        print(url, flush=True)
        signal.pause()
