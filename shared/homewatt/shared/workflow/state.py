"""What is kept of a job: one record, and blobs for its items and their outcomes."""

from dataclasses import dataclass
from typing import Any, Literal

from homewatt.shared.context import Context
from homewatt.shared.errors import NewerFormat
from homewatt.shared.home import Caller
from homewatt.shared.records import Found
from homewatt.shared.stored import Stored
from homewatt.shared.workflow.port import RoundEvent

Status = Literal["running", "finishing", "cancelling", "finished", "cancelled", "failed"]
Shelf = Literal["items", "done", "failed", "tried"]

ITEMS_PER_BLOB = 50


class FanOutJob(Stored):
    FORMAT = 2

    work: str
    caller: Caller
    total: int
    concurrency: int
    status: Status = "running"
    detail: str | None = None
    round: str = ""
    indexes: list[int] = []

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        return body  # format 2 only adds the caller's token id


class JobStopping(RoundEvent):
    """Its items are done with, or it was cancelled. The finishing hook is next."""


class Entry(Stored):
    """A blob: some items, one result, or why an item failed."""

    value: Any = None
    error: str | None = None
    attempts: int = 0


class _Versioned(Entry):
    format: int


@dataclass(frozen=True)
class JobFiles:
    """An item's blob on the `done` or `failed` shelf is its checkpoint."""

    ctx: Context
    job: str

    def put(self, shelf: Shelf, index: int, entry: Entry) -> None:
        content = _Versioned(format=Entry.FORMAT, **dict(entry)).model_dump_json()
        self.ctx.blobs.put(self._key(shelf, index), content.encode())

    def get(self, shelf: Shelf, index: int) -> Entry | None:
        content = self.ctx.blobs.get(self._key(shelf, index))
        entry = _Versioned.model_validate_json(content) if content else None
        if entry and entry.format > Entry.FORMAT:
            raise NewerFormat("This job", entry.format, Entry.FORMAT)
        return entry

    def item(self, index: int) -> Any:
        batch = self.get("items", index // ITEMS_PER_BLOB)
        return batch.value[index % ITEMS_PER_BLOB] if batch else None

    def indexes(self, shelf: Shelf) -> set[int]:
        keys = self.ctx.blobs.keys(f"{job_key(self.job)}/{shelf}/")
        return {int(key.rpartition("/")[2]) for key in keys}

    def unfinished(self, total: int) -> list[int]:
        return sorted(set(range(total)) - self.indexes("done") - self.indexes("failed"))

    def clear(self, *shelves: Shelf) -> None:
        for shelf in shelves:
            for index in self.indexes(shelf):
                self.ctx.blobs.delete(self._key(shelf, index))

    def _key(self, shelf: Shelf, index: int) -> str:
        return f"{job_key(self.job)}/{shelf}/{index}"


def job_key(job: str) -> str:
    return f"fan-out/{job}"


def current(ctx: Context, event: RoundEvent, *statuses: Status) -> Found[FanOutJob] | None:
    """The event's job, unless that has moved on."""
    found = ctx.records.find(FanOutJob, job_key(event.job))
    applies = found and found.value.round == event.round and found.value.status in statuses
    return found if applies else None
