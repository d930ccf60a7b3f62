"""A service is whatever the modules of its `skills` package define."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

from homewatt.shared.context import Context, Definition
from homewatt.shared.contracts.runtime import DescribeService, Manifest, SkillInfo
from homewatt.shared.messages import Request, ServiceName
from homewatt.shared.runtime import builtin_skills, jobs
from homewatt.shared.skills import Download, Listener, Pollable, Skill, skill
from homewatt.shared.workflow import FanOut
from homewatt.shared.workflow import listeners as workflow_listeners


class Service:
    def __init__(self, name: ServiceName, definitions: Iterable[object]) -> None:
        self.name = name
        self.skills: dict[str, Skill[Any, Any]] = {}
        self.request_handlers: dict[str, Skill[Any, Any]] = {}
        self.listeners: dict[str, list[Listener[Any]]] = {}
        self._by_kind: dict[type, list[Any]] = {Service: [self]}
        # Built-in listeners come last, so a home's records outlast its own service's farewell.
        built_in = (describe_service, *vars(jobs).values(), *vars(builtin_skills).values())
        everything = (*definitions, *built_in)
        for definition in {id(definition): definition for definition in everything}.values():
            self._add(definition)
        for definition in vars(workflow_listeners).values() if self.defined(FanOut) else ():
            self._add(definition)

    def defined(self, kind: type[Definition]) -> list[Definition]:
        return self._by_kind.get(kind, [])

    def _add(self, definition: object) -> None:
        self._by_kind.setdefault(type(definition), []).append(definition)
        if isinstance(definition, Skill):
            if self.skills.setdefault(definition.name, definition) is not definition:
                raise TypeError(f"{self.name} has two skills named {definition.name}")
            if issubclass(definition.input_type, Request):
                self.request_handlers[definition.input_type.__name__] = definition
        elif isinstance(definition, Listener):
            self.listeners.setdefault(definition.event_type.__name__, []).append(definition)

    @cached_property
    def lanes(self) -> dict[str, list[str]]:
        """The types of event in each lane that has a name."""
        lanes: dict[str, list[str]] = {}
        for event_type, listeners in self.listeners.items():
            if lane := listeners[0].event_type.LANE:
                lanes.setdefault(lane, []).append(event_type)
        return lanes

    @cached_property
    def manifest(self) -> Manifest:
        offered = (one for one in self.skills.values() if one.path or one.mcp or one.model)
        skills = [_describe(one) for one in offered]
        return Manifest(service=self.name, skills=skills, listens_to=sorted(self.listeners))


@skill("read", scope="any")
def describe_service(ctx: Context, _: DescribeService) -> Manifest:
    """List this service's skills and the events that it hears."""
    [service] = ctx.runtime.defined(Service)
    return service.manifest


@cache
def discover(name: ServiceName) -> Service:
    package = importlib.import_module(f"homewatt.{name}.skills")
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    modules = [importlib.import_module(module.name) for module in found]
    return Service(name, (value for module in modules for value in vars(module).values()))


def _describe(skill: Skill[Any, Any]) -> SkillInfo:
    return SkillInfo(
        name=skill.name,
        description=skill.description,
        effect=skill.effect,
        method=skill.method,
        path=skill.path,
        scope=skill.scope,
        human_only=skill.human_only,
        model=skill.model,
        mcp=skill.mcp,
        upload_fields=skill.upload_fields,
        returns_file=issubclass(skill.output_type, Download),
        may_be_unfinished=issubclass(skill.output_type, Pollable),
        input_schema=skill.input_type.model_json_schema(),
        output_schema=skill.output_type.model_json_schema(mode="serialization"),
    )
