"""Strata, schedulers and memories by name: built in, registered, or from entry points."""

import warnings
from collections.abc import Callable
from functools import cached_property, partial
from importlib.metadata import entry_points
from typing import Generic, TypeVar

from homewatt.occupant import strata
from homewatt.occupant.agent.memory import Memory, MemoryStream
from homewatt.occupant.agent.persona import Persona, built_in_persona
from homewatt.occupant.agent.schedulers import FixedScheduler, Scheduler, SurveyScheduler
from homewatt.shared.errors import Invalid

Factory = TypeVar("Factory", bound=Callable[..., object])


class Registry(Generic[Factory]):
    def __init__(self, kind: str, group: str, built_in: dict[str, Factory]) -> None:
        self._kind, self._group, self._built_in = kind, group, built_in

    def register(self, name: str, factory: Factory) -> None:
        if name in self._built_in:
            raise Invalid(f"The {self._kind} {name} is built in. Choose another name.")
        self._plugged_in[name] = factory

    def names(self) -> list[str]:
        return [*self._built_in, *sorted(self._plugged_in)]

    def get(self, name: str) -> Factory:
        if factory := self._built_in.get(name) or self._plugged_in.get(name):
            return factory
        known = ", ".join(self.names())
        raise Invalid(f"There is no {self._kind} named {name[:80]!r}. Choose from {known}.")

    @cached_property
    def _plugged_in(self) -> dict[str, Factory]:
        found = {}
        for point in entry_points(group=self._group):
            try:
                factory = point.load()
                if point.name in self._built_in or not callable(factory):
                    raise TypeError("it is not callable, or its name is built in")
            except Exception as error:  # a plug-in's import may fail in any way
                warnings.warn(f"Skipped the {self._kind} {point.name}: {error}", stacklevel=1)
            else:
                found[point.name] = factory
        return found


STRATA: Registry[Callable[[int], Persona]] = Registry(
    "stratum", "homewatt.strata", {name: partial(built_in_persona, name) for name in strata.STRATA}
)
SCHEDULERS: Registry[Callable[[Persona, int], Scheduler]] = Registry(
    "scheduler", "homewatt.schedulers", {"atus": SurveyScheduler, "fixed": FixedScheduler}
)
MEMORIES: Registry[Callable[[], Memory]] = Registry(
    "memory", "homewatt.memories", {"stream": MemoryStream}
)
