"""Agents in the service's store. Each request reads and writes a bounded amount."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar
from uuid import uuid4

from homewatt.occupant.agent.logs import LogRecord
from homewatt.occupant.agent.memory import MemoryStream
from homewatt.occupant.agent.minds import Mind
from homewatt.occupant.agent.occupant import Occupant
from homewatt.occupant.agent.providers import mind_for
from homewatt.occupant.agent.stored import Listing, Logged, Provider, SavedOccupant
from homewatt.shared.context import Context
from homewatt.shared.errors import NotFound
from homewatt.shared.home import Home
from homewatt.shared.ports.store import MAX_WRITES
from homewatt.shared.records import NEW, Delete, Found, Put, until_committed

Reply = TypeVar("Reply")


def _minds(_: object) -> Callable[[Provider, str | None], Mind]:
    return lru_cache(maxsize=32)(mind_for)


class Agents:
    """They are kept apart from homes, since a token's home need not exist yet."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx.in_home(None)
        self._records = self._ctx.records

    def create(
        self, stratum: str, seed: int, scheduler: str, provider: Provider, model: str | None
    ) -> tuple[Listing, Occupant]:
        mind = self._ctx.resource(_minds)(provider, model)
        occupant = Occupant(stratum, seed, mind=mind, scheduler=scheduler)
        home = self._ctx.runtime.ports.directory.homes.get(Home, self._ctx.caller.home or "")
        listing = Listing(
            agent_id=str(uuid4()),
            stratum=stratum,
            seed=seed,
            llm_provider=provider,
            llm_model=model,
            created_at=self._ctx.now,
            home=self._ctx.caller.home,
            home_id=home.id if home else None,
        )
        self._ctx.commit(
            Put(f"agent/{listing.agent_id}", listing, NEW),
            Put(f"state/{listing.agent_id}", SavedOccupant(occupant=occupant.save())),
        )
        return listing, occupant

    def all(self) -> list[Listing]:
        found = (found.value for found in self._records.all(Listing, "agent/"))
        return sorted(filter(self._in_reach, found), key=lambda listing: listing.created_at)

    def open(self, agent_id: str) -> tuple[Found[Listing], Occupant]:
        found = self._find(agent_id)
        saved = self._records.get(SavedOccupant, f"state/{agent_id}")
        if saved is None:
            raise _not_found(agent_id)
        mind = self._ctx.resource(_minds)(found.value.llm_provider, found.value.llm_model)
        memory = MemoryStream(keep_all=False)  # the log holds the rest
        return found, Occupant.restore(saved.occupant, mind=mind, memory=memory)

    def act(self, agent_id: str, do: Callable[[Occupant], tuple[Reply, LogRecord]]) -> Reply:
        def attempt() -> Reply:
            found, occupant = self.open(agent_id)
            known = len(occupant.memory)
            reply, record = do(occupant)
            counts = {"memory_count": len(occupant.memory), "action_count": occupant.bearing.steps}
            added = [entry for entry in occupant.memory.entries if entry.memory_id > known]
            self._ctx.commit(
                Put(found.key, found.value.model_copy(update=counts), found.version),
                Put(f"state/{agent_id}", SavedOccupant(occupant=occupant.save())),
                Put(
                    _log_key(agent_id, record.memory_count), Logged(**vars(record), memories=added)
                ),
            )
            return reply

        return until_committed(attempt)

    def log(self, agent_id: str, after: int, limit: int) -> list[Logged]:
        self._find(agent_id)
        start = _log_key(agent_id, after)
        found = self._records.page(Logged, f"log/{agent_id}/", after=start, limit=limit)
        return [row.value for row in found]

    def delete(self, agent_id: str) -> None:
        """The listing goes last, so a deletion that is cut short can be repeated."""

        def attempt() -> None:
            found = self._find(agent_id)
            while rows := self._records.page(Logged, f"log/{agent_id}/", limit=MAX_WRITES):
                self._ctx.commit(*(Delete(row.key) for row in rows))
            self._ctx.commit(Delete(f"state/{agent_id}"), Delete(found.key, found.version))

        until_committed(attempt)

    def _find(self, agent_id: str) -> Found[Listing]:
        found = self._records.find(Listing, f"agent/{agent_id}")
        if found is None or not self._in_reach(found.value):
            raise _not_found(agent_id)
        return found

    def _in_reach(self, listing: Listing) -> bool:
        return self._ctx.caller.home in (None, listing.home)


def _log_key(agent_id: str, memory_count: int) -> str:
    return f"log/{agent_id}/{memory_count:010d}"


def _not_found(agent_id: str) -> NotFound:
    return NotFound(f"Agent not found: {agent_id[:80]}")
