"""What the one-process bus writes, and what it syncs."""

from homewatt.shared.messages import Event
from homewatt.shared.skills import Context, listener

FULL = 2  # SQLite's number for syncing at each commit


class Rang(Event):
    pass


@listener
def hear(ctx: Context, _: Rang) -> None:
    pass


def test_an_event_is_queued_only_for_services_that_listen(start):
    world = start("router", stand_ins={"control": [hear]})
    world.context("router", None).commit(Rang())
    with world.host.database.reading() as connection:
        assert connection.execute("SELECT service FROM queue").fetchall() == [("control",)]


def test_a_commit_is_synced_even_after_one_that_was_not(start):
    database = start("router").host.database
    with database.transaction(synced=False) as unsynced:
        pass
    with database.transaction() as connection:
        assert connection is unsynced
        assert connection.execute("PRAGMA synchronous").fetchone() == (FULL,)
