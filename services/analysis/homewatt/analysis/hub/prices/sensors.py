"""Reading a price sensor, in the shape that its integration gives."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from homewatt.analysis.hub.prices import units
from homewatt.analysis.hub.prices.units import PriceUnit
from homewatt.analysis.tariffs.price_rows import PriceRow
from homewatt.shared.domain.home_assistant import Entity, HomeAssistant, Registered
from homewatt.shared.errors import Invalid, Refusal, Unavailable
from homewatt.shared.home import Home

SLOT_S = 900
_LISTS = ["raw_today", "raw_tomorrow"]  # Nord Pool's community integration
_LISTS += ["prices_today", "prices_tomorrow", "prices", "rates", "forecasts"]  # and the others
_STARTS, _ENDS = ("start", "start_time", "time", "hour"), ("end", "end_time")
_PRICES = ("value_inc_vat", "per_kwh", "value", "price")
_OCTOPUS_TODAY = "_current_day_rates"
_NORD_POOL, _TIBBER = ("nordpool", "current_price"), ("tibber", "electricity_price")
_MARKET_ZONE, _AUCTION_ENDS = ZoneInfo("CET"), time(12, 45)


@dataclass(frozen=True)
class Quoted:
    """In the home's currency for a kWh."""

    name: str
    label: str
    rows: list[PriceRow]
    looks_ahead: bool
    is_wholesale: bool = False


class PriceSensors:
    def __init__(self, hub: HomeAssistant, home: Home, now: datetime) -> None:
        self._hub, self._home, self._now = hub, home, now
        self._entities = {entity.entity_id: entity for entity in hub.entities()}

    @cached_property
    def _registry(self) -> dict[str, Registered]:
        return self._hub.registry()

    def candidates(self) -> list[tuple[Entity, bool]]:
        """Each with whether it gives prices ahead. Those that do come first."""
        found = []
        for entity_id, entity in self._entities.items():
            is_other_day = entity_id.endswith(("_next_day_rates", "_previous_day_rates"))
            if is_other_day or "gas" in entity_id.replace(".", "_").split("_"):
                continue
            looks_ahead = bool(self._listed(entity)) or self._kind(entity) in (_NORD_POOL, _TIBBER)
            if looks_ahead or units.is_price(entity.unit):
                found.append((entity, looks_ahead))
        return sorted(found, key=lambda pair: (not pair[1], pair[0].name.lower()))

    def read(self, entity_id: str, unit: PriceUnit | None, *, may_be_low: bool) -> Quoted:
        """A `unit` that the user gave overrules the sensor's label, and is not questioned."""
        entity, currency = self._entities.get(entity_id), self._home.currency
        if entity is None:
            raise Invalid(f"Home Assistant has no {entity_id}. Choose another sensor.")
        listed = self._listed(entity)
        is_octopus = any("value_inc_vat" in each for each in listed)
        label = "GBP/kWh" if is_octopus else entity.unit
        if isinstance(named := entity.attributes.get("currency"), str) and len(named) == 3:
            units.check_currency(entity.name, (named.upper(),), currency)
        stated = units.stated_scale(entity.name, label, currency)
        if (scale := units.TO_WHOLE_PER_KWH[unit] if unit else stated) is None:
            if not listed and not entity.is_available:
                raise _silent(entity)
            raise units.ask_for_unit(f"{entity.name} gives no unit that is a price of energy.")

        kind = None if listed else self._kind(entity)
        if kind == _NORD_POOL:
            listed = self._of_nord_pool(entity_id)
        elif kind == _TIBBER:
            listed = self._of_tibber(entity)
        state, now_s = _number(entity.state), int(self._now.timestamp())
        rows = _rows(listed, self._home.zone)
        if looks_ahead := bool(listed):
            if rows and state is not None and not unit:
                units.check_against_state(entity.name, rows, state, now_s)
        elif state is not None:
            rows = [PriceRow(start_s := now_s - now_s % SLOT_S, start_s + SLOT_S, state)]
        if not rows or rows[-1].end_s <= now_s:
            raise _silent(entity)
        rows = [row._replace(price=row.price * scale) for row in rows]
        if not unit:
            units.check_likely(entity.name, rows, currency, may_be_low=may_be_low)
        return Quoted(entity.name, label, rows, looks_ahead, is_wholesale=kind == _NORD_POOL)

    def _kind(self, entity: Entity) -> tuple[str, str]:
        registered = self._registry.get(entity.entity_id, Registered())
        return registered.platform, registered.translation_key

    def _listed(self, entity: Entity) -> list[dict[str, Any]]:
        """Octopus has an entity for each day, and Amber one for now and one for what is ahead."""
        entity_id, entries = entity.entity_id, list[Any]()
        family = [entity_id]
        if entity_id.endswith(_OCTOPUS_TODAY):
            family += [
                entity_id.replace("_current_day", day) for day in ("_previous_day", "_next_day")
            ]
        elif "channel_type" in entity.attributes:
            stem = entity_id.removesuffix("_forecast").removesuffix("_price")
            family += [f"{stem}_forecast", f"{stem}_price"]
        for member in filter(None, map(self._entities.get, family)):
            for value in (*map(member.attributes.get, _LISTS), [member.attributes]):
                entries += value if isinstance(value, list) else []
        return [e for e in entries if isinstance(e, dict) and _any(e, _STARTS) and _any(e, _PRICES)]

    def _of_nord_pool(self, entity_id: str) -> list[dict[str, Any]]:
        """Its action gives prices for a MWh, though its sensors are labelled for a kWh."""
        with self._hub.commands() as ask:
            registered = ask("config/entity_registry/get", entity_id=entity_id)
        area, entry = registered["unique_id"].rpartition("-")[0], registered["config_entry_id"]

        def of_day(offset: int) -> list[dict[str, Any]]:
            day = (market_now + timedelta(days=offset)).date().isoformat()
            found = self._hub.answer("nordpool.get_prices_for_date", config_entry=entry, date=day)
            return [each | {"price": each["price"] / 1000} for each in found.get(area, [])]

        market_now = self._now.astimezone(_MARKET_ZONE)
        entries = of_day(0)
        for offset in (-1, 1) if market_now.time() >= _AUCTION_ENDS else (-1,):
            with suppress(Refusal):  # the auction may be late
                entries += of_day(offset)
        return entries

    def _of_tibber(self, entity: Entity) -> list[dict[str, Any]]:
        end = (self._now + timedelta(days=2)).isoformat()
        homes = self._hub.answer("tibber.get_prices", end=end).get("prices", {})
        device = self._registry[entity.entity_id].device_name
        for name in (
            entity.attributes.get("app_nickname"),
            device,
            *(homes if len(homes) == 1 else ()),
        ):
            if name in homes:
                return list(homes[name])
        raise Invalid(
            f"It is not clear which of your Tibber homes {entity.name} is for. Give that home a "
            "nickname in Tibber's app."
        )


def _silent(entity: Entity) -> Refusal:
    return Unavailable(f"{entity.name} has no price for now. Check it in Home Assistant.")


def _any(entry: dict[str, Any], keys: Iterable[str]) -> str | None:
    return next((key for key in keys if key in entry), None)


def _rows(entries: list[dict[str, Any]], zone: ZoneInfo) -> list[PriceRow]:
    """A price with no end lasts for the list's shortest step, so that a gap stays a gap."""
    found: dict[int, tuple[int | None, float | None]] = {}
    for entry in entries:
        start, end, price = (entry.get(_any(entry, k) or "") for k in (_STARTS, _ENDS, _PRICES))
        if start_s := _second(start, zone):
            found[start_s] = _second(end, zone), _number(price)
    starts_s = sorted(found)
    step_s = min([3600, *(later - earlier for earlier, later in pairwise(starts_s))])
    rows = []
    for start_s, next_s in pairwise([*starts_s, 2**33]):
        end_s, figure = found[start_s]
        is_whole_hour = next_s - start_s == 3600 and start_s - step_s not in found
        end_s = min(end_s or (next_s if is_whole_hour else start_s + step_s), next_s)
        if figure is not None and end_s > start_s:
            rows.append(PriceRow(start_s, end_s, figure))
    return rows


def _second(text: object, zone: ZoneInfo) -> int | None:
    """To the minute, because Amber's intervals start a second late."""
    with suppress(ValueError, OverflowError):
        instant = datetime.fromisoformat(str(text))
        second = 60 * round(instant.replace(tzinfo=instant.tzinfo or zone).timestamp() / 60)
        return second if 0 < second < 2**33 else None
    return None


def _number(value: object) -> float | None:
    with suppress(ValueError):
        return figure if math.isfinite(figure := float(str(value))) else None
    return None
