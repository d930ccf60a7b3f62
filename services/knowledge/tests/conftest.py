from datetime import UTC, datetime

import pytest

from homewatt.shared.models.embedder import local_embedder, why_unavailable
from services.knowledge.tests.open_meteo_server import OpenMeteoServer

NOW = datetime(2026, 12, 25, 15, 10, tzinfo=UTC)


@pytest.fixture(autouse=True)
def no_real_weather(monkeypatch):
    monkeypatch.setenv("HOMEWATT_OPEN_METEO_URL", "http://127.0.0.1:9")


@pytest.fixture
def embedder():
    return local_embedder() or pytest.skip(why_unavailable())


@pytest.fixture
def knowledge(start):
    return start("knowledge", now=NOW)


@pytest.fixture
def meteo(knowledge, monkeypatch):
    with OpenMeteoServer(lambda: knowledge.clock().date()) as server:
        monkeypatch.setenv("HOMEWATT_OPEN_METEO_URL", server.url)
        yield server
        server.shutdown()
