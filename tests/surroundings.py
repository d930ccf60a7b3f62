"""Loopback stand-ins for all that Homewatt calls, so that a hard test reaches nothing else."""

import socket
from contextlib import contextmanager
from datetime import UTC, datetime
from unittest.mock import patch
from urllib.parse import urlsplit

from services.knowledge.tests.open_meteo_server import OpenMeteoServer
from tests.catalogue_server import settings_for
from tests.model_servers import PROVIDERS, ModelServer


@contextmanager
def stand_ins(today=lambda: datetime.now(UTC).date()):
    """Yields the settings that point at them. With no keys, chat takes its local path."""
    weather = OpenMeteoServer(today)
    try:
        with ModelServer(lambda _: "Hello") as other:  # it refuses what is not a model call
            other._server.handle_error = lambda *_: None
            keyed = [name for name in PROVIDERS if name != "ollama"]
            yield {
                "HOMEWATT_OPEN_METEO_URL": weather.url,
                **settings_for(other.url),
                "HOMEWATT_PROVIDERS": "local",
                "HOMEWATT_CHAT_QUICK_START": "false",
                "HF_HUB_OFFLINE": "1",
                **{f"HOMEWATT_{name.upper()}_URL": other.url for name in keyed},
            }
    finally:
        weather.shutdown()
        weather.server_close()


@contextmanager
def confined_to(settings):
    """This process can look up only the addresses in `settings`. Yields any others it tried."""
    allowed = {(url.hostname, url.port) for url in map(urlsplit, settings.values()) if url.port}
    allowed |= {(host, None) for host, _ in allowed}
    look_up, strays = socket.getaddrinfo, []

    def guarded(host, port, *rest, **options):
        if (host, port) not in allowed:
            strays.append((host, port))
            raise socket.gaierror("Tests reach only their own stand-ins")
        return look_up(host, port, *rest, **options)

    with patch("socket.getaddrinfo", guarded):
        yield strays
