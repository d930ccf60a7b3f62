"""What is deleted leaves no trace in the data folder, and what nothing refers to is swept."""

import io
import json
import os
import re
import threading
import zipfile
from datetime import timedelta

import pytest

from homewatt.analysis import readings_store
from homewatt.app import housekeeping
from homewatt.shared.clock import id_prefix, new_id, real_time
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeDeleted
from homewatt.shared.embedded.blobs import FileBlobs
from homewatt.shared.errors import NotFound, Unavailable
from homewatt.shared.home import Home
from homewatt.shared.hosting.directory import Directory
from homewatt.shared.hosting.ports import Ports
from homewatt.shared.messages import Done, Event, Request
from homewatt.shared.records import Delete, Later, Put
from homewatt.shared.runtime import sweeping
from homewatt.shared.runtime.running import Runtime
from homewatt.shared.runtime.service import Service
from homewatt.shared.skills import Nothing, listener, skill
from homewatt.shared.stored import Stored
from services.analysis.tests.meter_samples import plain

HOME = "/v1/homes/zebrahouse"


class Note(Stored):
    text: str


class Noted(Event):
    text: str = ""


class WriteNote(Request[Done]):
    OWNER = "control"


def holding(folder, *words):
    """The files that hold any of the words, as grep would find them."""
    pattern = re.compile("|".join(words).encode(), re.IGNORECASE)
    paths = folder.rglob("*")
    return [path.name for path in paths if path.is_file() and pattern.search(path.read_bytes())]


def old_id():
    return id_prefix(real_time() - timedelta(hours=2)) + new_id()[-8:]


def import_file(world, home=HOME, text=None):
    files = {"file": ("a.csv", (text or plain()).encode())}
    return world.api.upload("POST", f"{home}/readings", files)


@pytest.fixture
def no_embedder(monkeypatch):
    monkeypatch.setenv("HOMEWATT_EMBEDDER", "off")


def test_a_home_deleted_during_an_import_leaves_nothing(start, monkeypatch):
    world = start("router", "analysis", "control")
    world.api.put(HOME, {"timezone": "UTC", "title": "Quokka Lane"})
    put = FileBlobs.put

    def put_after_deletion(blobs, key, content):
        deleting = threading.Thread(target=world.api.delete, args=[HOME])
        deleting.start()
        deleting.join()
        put(blobs, key, content)

    monkeypatch.setattr(FileBlobs, "put", put_after_deletion)
    import_file(world)
    assert not list(world.folder.glob("blobs/*/home-*"))
    assert holding(world.folder, "zebrahouse", "quokka", "readings/") == []


@pytest.mark.parametrize("work", ["route", "request", "event"])
def test_any_work_that_outlives_its_home_leaves_nothing(start, work):
    def write_late(ctx):
        world.api.delete(HOME)
        ctx.blobs.put("note", b"marmalade")
        event = Noted(text="marmalade")
        ctx.commit(Put("note", Note(text="marmalade")), Later(ctx.now + timedelta(days=30), event))
        return Done()

    @skill("write", "POST /v1/homes/{home}/notes")
    def by_route(ctx: Context, _: Nothing) -> Done:
        """Write a note."""
        return write_late(ctx)

    @skill("write")
    def by_request(ctx: Context, _: WriteNote) -> Done:
        """Write a note."""
        return write_late(ctx)

    @listener
    def by_event(ctx: Context, _: Noted) -> None:
        write_late(ctx)

    world = start("router", stand_ins={"control": [by_route, by_request, by_event]})
    world.home("zebrahouse", template="demo")
    asker = world.context("analysis", "zebrahouse")
    if work == "route":
        world.api.post(f"{HOME}/notes")
    elif work == "request":
        asker.ask(WriteNote())
    else:
        asker.commit(Noted())
        world.settle()
    assert world.api.get("/v1/homes")["homes"] == []
    assert holding(world.folder, "zebrahouse", "marmalade") == []


def test_work_that_fails_because_its_home_has_gone_says_so(start):
    @skill("write", "POST /v1/homes/{home}/notes")
    def write(ctx: Context, _: Nothing) -> Done:
        """Write a note."""
        world.api.delete(HOME)
        raise Unavailable("Its folder has gone.")

    world = start("router", stand_ins={"control": [write]})
    world.home("zebrahouse", template="demo")
    with pytest.raises(NotFound, match="deleted meanwhile"):
        world.api.post(f"{HOME}/notes")


def test_a_listener_that_meets_an_outage_still_has_the_records_when_it_is_retried(start):
    seen = []

    @listener
    def release(ctx: Context, _: HomeDeleted) -> None:
        seen.append(ctx.records.get(Note, "note"))
        if len(seen) == 1:
            raise Unavailable("The hub is down.")

    world = start("router", stand_ins={"control": [release]})
    world.home("zebrahouse", template="demo")
    ctx = world.context("control", "zebrahouse")
    ctx.commit(Put("note", Note(text="device")))
    world.api.delete(HOME)
    world.settle()
    assert seen == [Note(text="device")] * 2
    assert ctx.records.get(Note, "note") is None


def test_deleted_records_cannot_be_found_though_sqlite_moved_them_between_pages(start):
    @skill("write", "DELETE /v1/homes/{home}/notes")
    def forget(ctx: Context, _: Nothing) -> Done:
        """Delete the secrets."""
        ctx.commit(*(Delete(f"secret/{number}") for number in range(100)))
        return Done()

    world = start("router", stand_ins={"control": [forget]})
    world.home("zebrahouse")
    ctx = world.context("control", "zebrahouse")
    for round_ in range(1, 12):
        for key, word in (("secret", "marmalade"), ("kept", "quince")):
            notes = {n: Note(text=word * (n * round_ * 37 % 90 + 1)) for n in range(100)}
            ctx.commit(*(Put(f"{key}/{number}", note) for number, note in notes.items()))
    world.api.delete(f"{HOME}/notes")
    assert holding(world.folder, "marmalade") == []
    assert holding(world.folder, "quince") == ["homewatt.db"]


def test_deleting_a_home_gives_its_space_back(start):
    world = start("router")
    world.home("zebrahouse", template="demo")
    notes = (Put(f"note/{number}", Note(text="x" * 30_000)) for number in range(100))
    world.context("control", "zebrahouse").commit(*notes)
    assert housekeeping.size_bytes_of(world.folder) > 3_000_000
    world.api.delete(HOME)
    assert sum(path.stat().st_size for path in world.folder.glob("homewatt.db*")) < 100_000


def test_a_sweep_takes_only_what_nothing_refers_to(start, cli, monkeypatch, no_embedder):
    world = start("router", "analysis", "knowledge")
    home = world.home()
    import_file(world, home)
    for price in (0.2, 0.3):  # the first is then named only by the history
        world.api.put(f"{home}/tariff", {"tariff": {"energy": price}})
    document = {"file": ("notes.md", b"# Boiler\n\nIt was serviced in May.")}
    world.api.send("POST", f"{home}/documents", files=document)
    world.settle()
    blobs = world.context("analysis").blobs
    blobs.put("weather/home-2024.npz", b"a cache")
    blobs.put(f"readings/2024-01-{new_id()}.npz", b"an import in flight")
    wanted = blobs.blobs.keys("")

    blobs.put(f"readings/2024-01-{old_id()}.npz", bytes(200_000))
    half_written = world.folder / "blobs" / blobs.prefix / "readings/.unfinished"
    half_written.write_bytes(bytes(100_000))
    os.utime(half_written, (0, 0))
    gone = world.host.runtime("knowledge").context(Home(id=new_id(), name="x", timezone="UTC"))
    gone.commit(Put("note", Note(text="marmalade")))

    def leftovers(*options):
        findings = json.loads(cli("doctor", "--json", *options)[1])["findings"]
        return next(found["detail"] for found in findings if found["subject"] == "Leftovers")

    assert leftovers().startswith("Nothing refers to 2 files (0.3 MB) and 1 record.")
    assert leftovers("--sweep").startswith("Nothing is left")
    assert blobs.blobs.keys("") == wanted and not half_written.exists()
    assert holding(world.folder, "marmalade") == []

    monkeypatch.setattr(sweeping, "IN_FLIGHT", timedelta())
    housekeeping.keep_house(world.host)
    [abandoned] = set(wanted) - set(blobs.blobs.keys(""))
    assert re.search("readings/2024-01-", abandoned)
    world.restart()
    assert readings_store.load_readings(world.context("analysis")).imported.kwh.sum() == 24


def test_nothing_is_swept_while_the_database_has_no_homes(start):
    world = start("router")
    blobs = world.context("analysis", home=None).blobs.blobs
    blobs.put(f"analysis/home-{old_id()}/readings/{old_id()}.npz", b"its database is being mended")
    housekeeping.sweep_now(world.host)
    assert len(blobs.keys("")) == 1


def test_on_aws_a_daily_sweep_finds_what_killed_workers_left():
    from infra.resources import data_plane
    from tests.moto_aws import moto_aws

    with moto_aws(data_plane(dict.fromkeys(("router", "analysis"), ("Noted",))), "sweep") as aws:
        now, directory = [real_time()], Directory(aws.store("router"))
        ports = Ports(aws.store("analysis"), aws.blobs, aws.bus, directory, None, lambda: now[0])
        runtime = Runtime(Service("analysis", []), ports)
        kept, deleted = (
            runtime.context(Home(id=new_id(), name=name, timezone="UTC")) for name in "ab"
        )
        directory.homes.store.commit([directory.homes.write(Put("a", kept.home))])
        runtime.hear(deleted.envelope(HomeDeleted()))
        runtime.tick()

        named = f"readings/{old_id()}.npz"
        for key in (named, f"readings/{old_id()}.npz"):
            kept.blobs.put(key, b"readings")
        for ctx in (kept, deleted):
            ctx.commit(Put("note", Note(text=named)))
        runtime.tick()
        assert len(kept.blobs.keys()) == 2
        now[0] += timedelta(days=1)
        runtime.tick()
        assert kept.blobs.keys() == [named] and kept.records.get(Note, "note")
        assert deleted.records.get(Note, "note") is None
        assert ports.store.page("deleted-homes", "", None, 1) == []


def test_control_characters_in_names_reach_no_export(start):
    name = "Sau\x1b\x07\x7f\x9b\u202ena"
    world = start("router", "analysis")
    place = {"latitude": 1, "longitude": 1, "name": name}
    world.api.put(HOME, {"timezone": "UTC", "title": name, "location": place})
    import_file(world, text=plain("1,0.5", f"Mains kWh,{name} kWh"))
    world.api.put(f"{HOME}/tariff", {"tariff": {"name": name, "energy": 0.2}})
    with zipfile.ZipFile(io.BytesIO(world.api.send("GET", f"{HOME}/export").content)) as archive:
        texts = {n: archive.read(n).decode() for n in archive.namelist() if not n.endswith(".npz")}
    texts["download"] = world.api.send("GET", f"{HOME}/readings.csv").text
    controls = re.compile(r"[\x1b\x07\x7f\x9b\u202e]|\\u(001b|0007|007f|009b|202e)")
    assert [file for file, text in texts.items() if controls.search(text)] == []
    assert all("Sauna" in texts[file] for file in ("home.json", "download"))
