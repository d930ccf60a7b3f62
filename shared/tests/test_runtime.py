import json
import logging
from datetime import UTC, datetime, timedelta

import pytest

from homewatt.shared.errors import NewerFormat, Refusal, Unavailable
from homewatt.shared.messages import Event, Request
from homewatt.shared.records import Later, Put
from homewatt.shared.runtime import logs
from homewatt.shared.skills import Context, Input, Nothing, Upload, listener, skill
from homewatt.shared.stored import Stored

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


class Reading(Stored):
    wh: float = 0


class NewReading(Stored):
    FORMAT = 2
    kwh: float

    @classmethod
    def upgrade(cls, body, from_format):
        return {"kwh": body["wh"] / 1000}


class Rang(Event):
    hour: int


class Echo(Request[Reading]):
    OWNER = "control"
    back: bool = False


class Sent(Input):
    file: Upload
    scale: int = 1


@skill("write", "POST /v1/homes/{home}/weigh")
def weigh(ctx: Context, sent: Sent) -> Reading:
    """Count a file's bytes."""
    return Reading(wh=sent.scale * len(sent.file.content))


@skill("read")
def echo(ctx: Context, request: Echo) -> Reading:
    """Fail, or ask the asker."""
    return ctx.ask(Echo(), service="analysis") if request.back else Reading(wh=1 / 0)


@skill("read", "GET /v1/homes/{home}/relay")
def relay(ctx: Context, _: Nothing) -> Reading:
    """Ask control."""
    return ctx.ask(Echo())


@pytest.fixture
def world(start, monkeypatch):
    monkeypatch.setenv("HOMEWATT_MAX_UPLOAD_MB", "1")
    world = start("router", stand_ins={"analysis": [weigh, relay], "control": [echo]})
    world.home()
    return world


def test_an_old_record_is_migrated_and_a_newer_one_refused(world):
    ctx = world.context("analysis")
    ctx.commit(Put("old", Reading(wh=1500)), Put("new", NewReading(kwh=2)))
    assert ctx.records.get(NewReading, "old").kwh == 1.5
    with pytest.raises(NewerFormat, match="Upgrade Homewatt"):
        ctx.records.get(Reading, "new")


def test_a_full_disk_is_named_and_loses_nothing(world):
    ctx = world.context("analysis")
    ctx.commit(Put("kept", Reading(wh=1)))
    with world.host.database.reading() as connection:
        connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(Unavailable, match="disk is full"):
        ctx.commit(Put("kept", Reading(wh=2)), *(Put(f"{n:0900}", Reading()) for n in range(90)))
    assert ctx.records.get(Reading, "kept").wh == 1


def test_a_bug_leaks_nothing_and_its_log_lines_share_one_id_across_services(world):
    lines, handler = [], logging.Handler()
    handler.emit = lambda record: lines.append(json.loads(handler.format(record)))
    logs.configure("INFO", handler)
    token = world.token("agent")
    reply = world.client.get(
        "/v1/homes/default/relay", headers={"Authorization": f"Bearer {token}"}
    )
    logs.configure("WARNING", logging.NullHandler())
    assert reply.status_code == 500 and "division" not in reply.text
    marked = {(line["service"], line["correlation_id"]) for line in lines}
    assert marked == {(name, reply.headers["X-Correlation-Id"]) for name in ("analysis", "control")}
    assert "division" in str(lines) and token not in str(lines)


def test_a_request_may_not_lead_back_to_its_asker(world, caplog):
    with pytest.raises(Refusal, match="fault of its own"):
        world.context("analysis").ask(Echo(back=True))


def test_a_sandbox_lives_through_its_timers_when_its_clock_is_set(start):
    rang = []

    @listener
    def ring(ctx: Context, bell: Rang) -> None:
        rang.append((bell.hour, ctx.now.hour))
        ctx.commit(Later(ctx.now + timedelta(hours=2), Rang(hour=bell.hour + 2)))

    world = start("router", stand_ins={"control": [ring]})
    path = world.home(clock=NOON)
    world.context("control").commit(Later(NOON + timedelta(hours=1), Rang(hour=13)))
    world.advance(days=1)
    assert rang == []
    world.api.put(path, {"clock": (NOON + timedelta(hours=6)).isoformat()})
    world.settle()
    assert rang == [(13, 13), (15, 15), (17, 17)]


def test_a_staged_file_is_read_from_the_queue(world):
    world.host.runtime("analysis").ports.blobs.put(f"uploads/{'a' * 32}", b"12345")

    def weigh_staged(upload_id):
        staged = {"file": f"staged:{upload_id}:year.csv", "scale": 2}
        queued = world.api.post("/v1/homes/default/weigh", staged, wait=False)
        assert world.api.send("GET", queued["poll_at"]).status_code == 202
        world.settle()
        return world.api.follow(queued)

    assert weigh_staged("a" * 32)["wh"] == 10
    with pytest.raises(Refusal, match="never staged"):
        weigh_staged("b" * 32)


@pytest.mark.parametrize(
    ("content", "status", "words"),
    [
        ({"content": b"{"}, 422, "multipart field `file`"),
        ({"content": b"[" * 100_000}, 422, "multipart field `file`"),
        ({"json": []}, 422, "not an object"),
        ({"content": b" " * 4_000_001}, 413, "limit of 4 MB"),
        ({"files": {"file": b"x" * 1_000_001}}, 413, "limit of 1 MB"),
        ({"files": {"file": b"x"}, "data": {"scael": "2"}}, 422, "`scael` is not an option"),
        ({"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}, 422, "not be read"),
        ({"headers": {"Host": "rebound.example"}}, 403, "HOMEWATT_ALLOWED_HOSTS"),
        ({"headers": {"Origin": "http://localhost:9"}}, 403, "other sites"),
    ],
)
def test_a_bad_request_gets_its_reason(world, content, status, words):
    headers = {"Authorization": f"Bearer {world.token('agent')}", **content.get("headers", {})}
    reply = world.client.post("/v1/homes/default/weigh", **content | {"headers": headers})
    assert (reply.status_code, words in reply.json()["detail"]) == (status, True)


def test_a_token_is_limited_in_rate(start, monkeypatch):
    monkeypatch.setenv("HOMEWATT_REQUESTS_PER_SECOND", "1")
    world = start("router")
    headers = {"Authorization": f"Bearer {world.token('agent')}"}
    statuses = [world.client.get("/v1/homes", headers=headers).status_code for _ in range(30)]
    assert statuses[:9] == [200] * 9 and 429 in statuses
    assert world.api_as("agent").get("/v1/homes") == {"homes": []}


def test_open_admits_only_local_callers_as_the_default_homes_agent(start):
    world = start("router", open_to_loopback=True)
    world.home(), world.home("other")
    assert world.client.get("/v1/homes/default").status_code == 200
    assert world.client.get("/v1/homes/other").status_code == 403
    assert world.client.delete("/v1/homes/default").status_code == 403
    proxied = world.client.get("/v1/homes/default", headers={"X-Forwarded-For": "192.0.2.1"})
    assert proxied.status_code == 401
