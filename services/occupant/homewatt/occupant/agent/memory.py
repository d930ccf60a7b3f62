"""An occupant's memory stream, scored by recency and importance, with reflection."""

import heapq
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Literal, Protocol

from pydantic import BaseModel, Field

MemoryType = Literal["observation", "signal_received", "reflection"]
Condense = Callable[[Sequence["Entry"]], list[str]]

REFLECT_AT_IMPORTANCE = 100
REFLECT_ON_LATEST = 30
INSIGHTS, INSIGHT_IMPORTANCE = 3, 9
_HALF_LIFE_S = 24 * 3600
_QUICK_RECALL = 5


class Entry(BaseModel):
    memory_id: int
    content: str
    sim_time: datetime
    importance: float = Field(ge=0, le=10)
    memory_type: MemoryType = "observation"
    access_count: int = 0
    last_accessed: datetime | None = None

    def score(self, now: datetime) -> float:
        age_s = max((now - self.sim_time).total_seconds(), 0)
        return float(0.5 * 0.5 ** (age_s / _HALF_LIFE_S) + 0.5 * self.importance / 10)


class Memory(Protocol):
    """Times have no offset. `save` gives JSON values, from which `restore` carries on exactly."""

    @property
    def entries(self) -> Sequence[Entry]:
        """Oldest first."""

    def __len__(self) -> int:
        """How many were ever added."""

    def add(
        self, content: str, sim_time: datetime, importance: float, memory_type: MemoryType
    ) -> Entry: ...

    def retrieve(self, now: datetime, count: int) -> list[Entry]:
        """The best scored, and among them the newest."""

    def should_reflect(self) -> bool: ...

    def reflect(self, now: datetime, condense: Condense) -> list[Entry]:
        """Add what `condense` makes of the latest entries. If it raises, nothing changes."""

    def save(self) -> dict[str, Any]: ...

    def restore(self, saved: dict[str, Any]) -> None: ...


class _Saved(BaseModel):
    entries: list[Entry] = []
    added: int = 0
    unreflected: float = 0
    outranked: dict[int, int] = Field({}, description="By how many, for each contender.")


class MemoryStream:
    """Recalling five entries takes the same time however many there are.

    Once five later entries are at least as important as an entry, it can never again be among the
    best five. So only the others, the contenders, are scored, and the result is still exact.
    Without `keep_all`, entries that neither recall nor reflection can reach are let go.
    """

    def __init__(self, *, keep_all: bool = True) -> None:
        self._keep_all = keep_all
        self._state = _Saved()
        self._contenders: list[Entry] = []

    @property
    def entries(self) -> Sequence[Entry]:
        return self._state.entries

    def __len__(self) -> int:
        return self._state.added

    def add(
        self,
        content: str,
        sim_time: datetime,
        importance: float,
        memory_type: MemoryType = "observation",
    ) -> Entry:
        state, outranked = self._state, self._state.outranked
        entry = Entry(
            memory_id=state.added + 1,
            content=content,
            sim_time=sim_time,
            importance=importance,
            memory_type=memory_type,
        )
        for older in self._contenders:
            if older.importance <= importance and older.sim_time <= sim_time:
                outranked[older.memory_id] += 1
                if outranked[older.memory_id] == _QUICK_RECALL:
                    del outranked[older.memory_id]
        outranked[entry.memory_id] = 0
        self._contenders = [e for e in (*self._contenders, entry) if e.memory_id in outranked]
        state.entries.append(entry)
        state.added += 1
        state.unreflected += importance
        if not self._keep_all:
            recent = state.added - REFLECT_ON_LATEST
            state.entries = [
                e for e in state.entries if e.memory_id > recent or e.memory_id in outranked
            ]
        return entry

    def retrieve(self, now: datetime, count: int = _QUICK_RECALL) -> list[Entry]:
        pool = self._contenders if count <= _QUICK_RECALL else self._state.entries
        best = heapq.nlargest(count, pool, key=lambda entry: (entry.score(now), entry.memory_id))
        if best and all(entry is not pool[-1] for entry in best):
            best[-1] = pool[-1]
        for entry in best:
            entry.access_count, entry.last_accessed = entry.access_count + 1, now
        return best

    def should_reflect(self) -> bool:
        return self._state.unreflected >= REFLECT_AT_IMPORTANCE

    def reflect(self, now: datetime, condense: Condense) -> list[Entry]:
        insights = condense(self._state.entries[-REFLECT_ON_LATEST:])[:INSIGHTS]
        added = [self.add(insight, now, INSIGHT_IMPORTANCE, "reflection") for insight in insights]
        self._state.unreflected = 0
        return added

    def save(self) -> dict[str, Any]:
        return self._state.model_dump(mode="json")

    def restore(self, saved: dict[str, Any]) -> None:
        self._state = _Saved.model_validate(saved)
        self._contenders = [e for e in self._state.entries if e.memory_id in self._state.outranked]
