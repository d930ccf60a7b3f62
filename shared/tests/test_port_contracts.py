"""One contract for both columns: SQLite and files, and DynamoDB, S3, EventBridge and SQS."""

import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest

from homewatt.shared.clock import new_id, real_time
from homewatt.shared.embedded.blobs import FileBlobs
from homewatt.shared.embedded.bus import SqliteBus
from homewatt.shared.embedded.database import Database
from homewatt.shared.embedded.schema import MIGRATIONS
from homewatt.shared.embedded.store import SqliteStore
from homewatt.shared.errors import NotFound, TooLarge, Unavailable, VersionConflict
from homewatt.shared.hosting.directory import Directory
from homewatt.shared.hosting.ports import Ports
from homewatt.shared.messages import SERVICES, Event, Request
from homewatt.shared.ports.bus import MAX_ATTEMPTS
from homewatt.shared.ports.store import MAX_BODY_BYTES, MAX_WRITES, NEW, Write, scan
from homewatt.shared.records import Later, Put
from homewatt.shared.runtime.running import Runtime
from homewatt.shared.runtime.service import Service
from homewatt.shared.skills import Context, listener, skill
from homewatt.shared.stored import Stored
from infra.resources import data_plane
from tests.moto_aws import moto_aws


class Note(Stored):
    text: str


class Noted(Event):
    text: str = ""


class Shout(Request[Note]):
    OWNER = "control"
    text: str


@skill("read", scope="any")
def shout(ctx: Context, request: Shout) -> Note:
    """Say it louder."""
    if not request.text:
        raise NotFound("There is nothing to shout.", code="SILENCE", needs=["text"])
    return Note(text=request.text.upper())


@pytest.fixture(scope="module")
def aws():
    with moto_aws(data_plane(dict.fromkeys(SERVICES, ("Noted",))), "contract") as aws:
        yield aws


@pytest.fixture(params=["embedded", "aws"])
def column(request, tmp_path):
    heard, runtimes, now = [], {}, [real_time()]

    @listener
    def hear(ctx: Context, event: Noted) -> None:
        heard.append(event.text)

    if request.param == "aws":
        aws = request.getfixturevalue("aws")
        store_of, blobs, bus = aws.store, aws.blobs, aws.bus
    else:
        database, blobs = Database(tmp_path / "test.db", MIGRATIONS), FileBlobs(tmp_path / "blobs")
        bus = SqliteBus(database, lambda service, envelope: runtimes[service].answer(envelope))

        def store_of(service):
            return SqliteStore(database, service)

    for name in ("analysis", "control"):
        ports = Ports(
            store_of(name), blobs, bus, Directory(store_of("router")), None, lambda: now[0]
        )
        runtimes[name] = Runtime(Service(name, [shout, hear]), ports)

    def hear_all(name):
        while delivery := bus.receive(name):
            runtimes[name].consume(delivery)

    def ask(question):
        def answer_one():
            bus.serve_request(bus.take_request("control", 5), runtimes["control"].answer)

        if request.param == "aws":
            threading.Thread(target=answer_one).start()
        return runtimes["analysis"].context().ask(question)

    yield SimpleNamespace(
        store=store_of("analysis"),
        other_store=store_of("control"),
        blobs=blobs,
        bus=bus,
        ctx=runtimes["analysis"].context(),
        heard=heard,
        hear_all=hear_all,
        ask=ask,
        now=now,
        own=new_id(),
    )
    for name in runtimes:
        hear_all(name)


def put(partition, key, body="{}", expected=None):
    return Write("put", partition, key, body, expected)


def test_versions_count_writes_and_a_stale_one_is_refused(column):
    store, own = column.store, column.own
    store.commit([put(own, "a", "1", NEW)])
    store.commit([put(own, "a", "2", 1)])
    store.commit([put(own, "a", "é")])
    for stale in (put(own, "a", "x", NEW), put(own, "a", "x", 2), Write("delete", own, "a", "", 1)):
        with pytest.raises(VersionConflict):
            store.commit([stale])
    assert (store.get(own, "a").body, store.get(own, "a").version) == ("é", 3)
    assert column.other_store.get(own, "a") is None
    store.commit([Write("delete", own, "a", "", 3), Write("delete", own, "never there")])
    assert store.get(own, "a") is None


def test_a_failed_check_undoes_the_whole_commit(column):
    store, own = column.store, column.own
    store.commit([put(own, "read")])
    with pytest.raises(VersionConflict):
        store.commit([put(own, "new"), Write("check", own, "read", "", 7)])
    assert store.get(own, "new") is None
    store.commit([put(own, "new"), Write("check", own, "read", "", 1)])
    assert [row.version for row in scan(store, own)] == [1, 1]


@pytest.mark.parametrize(
    ("prefix", "after", "descending", "expected"),
    [
        ("b/", None, False, ["b/1", "b/2"]),
        ("b/", "b/2", False, ["b/é"]),
        ("b/", None, True, ["b/é", "b/2"]),
        ("b/", "b/2", True, ["b/1"]),
        ("b/", "a", False, ["b/1", "b/2"]),
        ("b/", "z", False, []),
        ("", "b/é", False, ["c"]),
    ],
)
def test_pages_follow_key_order_within_a_prefix(column, prefix, after, descending, expected):
    column.store.commit([put(column.own, key) for key in ("c", "b/é", "b/2", "b/1", "a")])
    rows = column.store.page(column.own, prefix, after, 2, descending)
    assert [row.key for row in rows] == expected


def test_a_page_is_whole_beyond_a_megabyte(column):
    column.store.commit([put(column.own, str(n), "x" * 300_000) for n in range(5)])
    assert len(column.store.page(column.own, "", None, 10)) == 5


def test_size_limits_are_the_same_everywhere(column):
    store, own = column.store, column.own
    store.commit([put(own, "largest", "x" * MAX_BODY_BYTES)])
    for writes in (
        [put(own, "a", "x" * (MAX_BODY_BYTES + 1))],
        [put(own, str(n)) for n in range(MAX_WRITES + 1)],
        [put(own, str(n), "x" * MAX_BODY_BYTES) for n in range(11)],
    ):
        with pytest.raises(TooLarge):
            store.commit(writes)
    with pytest.raises(TooLarge):
        column.ctx.commit(Noted(text="x" * 300_000))


def test_blobs_are_replaced_listed_and_deleted(column):
    blobs, own = column.blobs, column.own
    for key, content in (("b/2", b"old"), ("b/2", b"\0new"), ("b/1", b""), ("c", b"c")):
        blobs.put(f"{own}/{key}", content)
    assert (blobs.get(f"{own}/b/2"), blobs.get(f"{own}/b/1"), blobs.get(f"{own}/d")) == (
        b"\0new",
        b"",
        None,
    )
    blobs.delete(f"{own}/b/1")
    blobs.delete(f"{own}/never")
    assert blobs.keys(f"{own}/") == [f"{own}/b/2", f"{own}/c"]
    with pytest.raises(ValueError, match="not a blob key"):
        blobs.put("../outside", b"")


def test_an_event_is_published_only_with_its_state(column):
    column.ctx.commit(Put(column.own, Note(text="first"), NEW), Noted(text="first"))
    with pytest.raises(VersionConflict):
        column.ctx.commit(Put(column.own, Note(text="second"), NEW), Noted(text="second"))
    column.now[0] += timedelta(minutes=1)
    column.ctx.runtime.tick()
    column.hear_all("control")
    assert column.heard == ["first"]


def test_an_event_outlasts_a_bus_that_is_down(column, monkeypatch):
    def down(_):
        raise Unavailable("The bus is down.")

    with monkeypatch.context() as patch:
        patch.setattr(column.bus, "publish", down)
        column.ctx.commit(Noted(text="kept"))
    assert column.bus.receive("control") is None
    column.now[0] += timedelta(minutes=1)
    column.ctx.runtime.tick()
    column.hear_all("control")
    assert column.heard == ["kept"]


def test_a_duplicate_is_heard_once_by_each_service(column):
    column.bus.publish([column.ctx.envelope(Noted(text="once"))] * 4)
    column.hear_all("control")
    column.hear_all("analysis")
    assert column.heard == ["once", "once"]


def test_a_timer_fires_when_due_once_and_only_for_its_own_service(column):
    timer = Later(column.now[0] + timedelta(hours=1), Noted(text="due"))
    column.ctx.commit(timer, timer)
    column.ctx.commit(timer)
    for expected in ([], ["due"], ["due"]):
        column.now[0] += timedelta(minutes=45)
        column.ctx.runtime.tick()
        column.hear_all("analysis")
        column.hear_all("control")
        assert column.heard == expected


def test_an_event_that_keeps_failing_is_a_dead_letter_until_redriven(column):
    bus = column.bus
    bus.publish([column.ctx.envelope(Noted(text="stubborn"), "control")])
    for attempt in range(1, MAX_ATTEMPTS + 1):
        delivery = bus.receive("control")
        assert delivery.attempt == attempt
        assert bus.receive("control") is None, "it is leased"
        bus.retry("control", delivery, 0)
    assert bus.receive("control") is None
    assert [e.type for e in bus.dead_letters("control")] == ["Noted"]
    assert bus.redrive("control") == 1
    column.hear_all("control")
    assert (column.heard, bus.dead_letters("control")) == (["stubborn"], [])


@pytest.mark.parametrize("text", ["hello", '"' * 1_200_000], ids=["short", "long"])
def test_a_request_of_any_size_gets_its_reply(column, text):
    assert column.ask(Shout(text=text)).text == text.upper()


def test_a_refusal_crosses_the_bus_whole(column):
    with pytest.raises(NotFound) as refused:
        column.ask(Shout(text=""))
    assert (refused.value.code, refused.value.fields) == ("SILENCE", {"needs": ["text"]})


def test_a_duplicated_request_runs_once_and_an_unanswered_one_names_the_service(aws):
    ports = Ports(aws.store("analysis"), aws.blobs, aws.bus, Directory(aws.store("router")), None)
    ctx, answered = Runtime(Service("analysis", [shout]), ports).context(), []
    with pytest.raises(Unavailable, match="control service is unavailable"):
        ctx.ask(Shout(text="anyone?"), timeout_s=0.05)
    request = aws.bus.take_request("control", 1)
    request.deadline = real_time() + timedelta(minutes=1)
    for _ in range(2):
        aws.bus.serve_request(request, lambda e: answered.append(e) or ctx.runtime.answer(e))
    assert len(answered) == 1
