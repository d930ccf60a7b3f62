"""Guessing which of a hub's entities are a charger or a battery. A person confirms each guess."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from homewatt.control.devices.wiring import PARTS, Meaning, Role, WiredKind, Wiring
from homewatt.shared.domain.home_assistant import Entity, Registered

_NAMED: dict[Role, str] = {
    "switch": r"charg|pause|enable",
    "mode": r"mode|command|force|control",
    "current": r"current|amp|limit|rate",
    "charge_power": r"(?<!dis)charge",
    "discharge_power": r"discharge",
    "signed_power": r"set ?point|target",
    "charge_limit": r"limit|target",
    "reserve": r"reserve|backup|min",
    "power": r"power",
    "charge_level": r"\bsoc\b|state of charge|level|battery",
    "plugged_in": r"plug|cable|connected",
}
_OPTIONS: dict[Meaning, str] = {
    "charge": r"(?<!dis)charge",
    "discharge": r"discharge",
    "hold": r"hold|idle|stand ?by",
    "auto": r"self.?(consum|use|power)|^auto",
}


class Suggestion(BaseModel):
    kind: WiredKind
    name: str
    wiring: Wiring
    brand: str | None = Field(None, description="The integration, if Homewatt knows its parts.")


def suggest(entities: list[Entity], registry: dict[str, Registered]) -> list[Suggestion]:
    """Entities belong together if they share one of the hub's devices, or else a first word."""
    groups: dict[str, list[Entity]] = {}
    for entity in entities:
        device_id = registry.get(entity.entity_id, Registered()).device_id
        groups.setdefault(device_id or _words(entity).split()[0], []).append(entity)
    found = (_of_group(key, group, registry) for key, group in groups.items())
    return [suggestion for suggestion in found if suggestion]


def _of_group(key: str, group: list[Entity], registry: dict[str, Registered]) -> Suggestion | None:
    known = [registry.get(entity.entity_id, Registered()) for entity in group]
    name = (known[0].device_name or key.capitalize())[:80]
    for brand in (each for each in _brands() if known[0].platform in each["platforms"]):
        kind: WiredKind = brand["kind"]
        parts = {
            role: entity.entity_id
            for role, translation_key in brand["parts"].items()
            for entity, registered in zip(group, known, strict=True)
            if registered.translation_key == translation_key and PARTS[kind][role].fits(entity)
        }
        if parts.keys() & {"switch", "mode"}:
            sensors = {r: e for r, e in _guessed(kind, group).items() if r == "power"}
            more = {field: brand[field] for field in ("options", "reversed") if field in brand}
            wiring = Wiring(parts=sensors | parts, **more)
            return Suggestion(kind=kind, name=name, wiring=wiring, brand=known[0].platform)
    return _battery(name, group) or _charger(name, group)


def _battery(name: str, group: list[Entity]) -> Suggestion | None:
    parts, options = _guessed("battery", group), {}
    parts.pop("mode", None)
    for entity in filter(PARTS["battery"]["mode"].fits, group):
        if {"charge", "discharge"} <= (meanings := _meanings(entity)).keys():
            parts["mode"], options = entity.entity_id, meanings
    by_mode = {"mode", "charge_power"} <= parts.keys()
    unused = ("signed_power",) if by_mode else ("charge_power", "discharge_power")
    parts = {role: entity_id for role, entity_id in parts.items() if role not in unused}
    if not (by_mode or "signed_power" in parts):  # a Powerwall is steered by its reserve alone
        parts, options = {role: parts[role] for role in parts if role != "mode"}, {}
        if "backup_reserve" not in parts.get("reserve", ""):
            return None
    if "charge_level" not in parts:
        return None
    return Suggestion(kind="battery", name=name, wiring=Wiring(parts=parts, options=options))


def _charger(name: str, group: list[Entity]) -> Suggestion | None:
    parts = _guessed("ev_charger", group)
    parts.pop("mode", None)
    in_amps = any(e.entity_id == parts.get("current") and e.unit == "A" for e in group)
    if "switch" not in parts or not (in_amps or "plugged_in" in parts):
        return None
    return Suggestion(kind="ev_charger", name=name, wiring=Wiring(parts=parts))


def _guessed(kind: WiredKind, group: list[Entity]) -> dict[Role, str]:
    """Of several that could play a part, the one with the plainest name."""
    parts: dict[Role, str] = {}
    for role, part in PARTS[kind].items():
        fitting = (
            e.entity_id for e in group if part.fits(e) and re.search(_NAMED[role], _words(e))
        )
        if free := [entity_id for entity_id in fitting if entity_id not in parts.values()]:
            parts[role] = min(free, key=len)
    return parts


def _meanings(select: Entity) -> dict[Meaning, str]:
    offered = sorted(map(str, select.attributes.get("options") or []), key=len, reverse=True)
    return {
        meaning: option
        for meaning, pattern in _OPTIONS.items()
        for option in offered
        if re.search(pattern, option.lower())
    }


def _words(entity: Entity) -> str:
    return f"{entity.entity_id.partition('.')[2]} {entity.name}".lower().replace("_", " ")


@cache
def _brands() -> list[dict[str, Any]]:
    return list(tomllib.loads(Path(__file__).with_name("brands.toml").read_text())["brands"])
