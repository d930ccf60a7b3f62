"""How a command reaches Homewatt: over HTTP if there is a server, or else by hosting it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler

import httpx2
from pydantic import HttpUrl

from homewatt.app import options
from homewatt.app.server import running_server
from homewatt.shared import settings
from homewatt.shared.errors import Invalid
from homewatt.shared.http.client import Api
from homewatt.shared.messages import ServiceName
from homewatt.shared.runtime import logs

TIMEOUT = httpx2.Timeout(600, connect=10)


class Connection(Api):
    """With no token of the user's, it acts as the data folder's owner, by `owners_secret`."""

    def __init__(
        self,
        client: httpx2.Client,
        token: str | None,
        owners_secret: str | None = None,
        has_server: bool = True,
    ) -> None:
        super().__init__(client, token or owners_secret)
        self.was_given_token = bool(token)
        self.has_server = has_server
        """False while the command is its own host, when timers do not run."""


@contextmanager
def connect(*services: ServiceName) -> Iterator[Connection]:
    """`services` own the routes that the command calls; with no server, only they are loaded."""
    configured = settings.load(settings.HostSettings)
    url = options.remote.url or configured.url
    token = options.remote.token or (
        configured.token.get_secret_value() if configured.token else None
    )
    token = token and token.strip()
    if token and not (token.isascii() and token.isprintable()):
        raise Invalid("That is not a Homewatt token. Copy it again, whole.")
    if url:
        with httpx2.Client(base_url=_web_address(url), timeout=TIMEOUT) as client:
            yield Connection(client, token)
    elif server := running_server(configured.data):
        with httpx2.Client(base_url=server.url, timeout=TIMEOUT, trust_env=False) as client:
            yield Connection(client, token, server.secret)
    else:
        yield from _hosted(configured, services, token)


def _web_address(url: str) -> str:
    try:
        return str(HttpUrl(url))
    except ValueError:
        raise Invalid(
            f"{url} is not a web address. Write it as http://NAME:PORT or https://NAME."
        ) from None


def _hosted(
    configured: settings.HostSettings, services: tuple[ServiceName, ...], token: str | None
) -> Iterator[Connection]:
    from homewatt.app.host import Host
    from homewatt.app.in_process import in_process_client

    with Host(configured.data) as host:
        log_file: logging.Handler = RotatingFileHandler(
            host.folder / "commands.log", maxBytes=1_000_000, backupCount=1, delay=True
        )
        logs.configure(configured.log_level, log_file)
        app = host.app(["router", *services])
        host.settle()  # what happened while these services were not running
        host.start(timers=False)
        yield Connection(in_process_client(app), token, host.operator_secret, has_server=False)
        host.settle()
