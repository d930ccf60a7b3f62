"""A home's split, worked out once for each state of its readings, weather and equipment."""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

from homewatt.analysis.end_uses.equipment import Equipment, StoredEquipment
from homewatt.analysis.end_uses.split import EndUse, Split, split
from homewatt.analysis.readings.recent_cache import RecentCache
from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.loading import load_weather
from homewatt.analysis.study.selection import Household, Study, study
from homewatt.analysis.study.site import site_of
from homewatt.analysis.study.weather import Weather
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid

EQUIPMENT_KEY = "equipment"
_CACHE_BYTES, _USES_CACHE_BYTES = 64_000_000, 1_000_000
_USUAL_LATITUDE = 40


class _Basis(NamedTuple):
    whole: Study
    has: Equipment
    weather: Weather | None
    revision: str
    """Changes with anything that the split depends on."""


def _cache(_runtime: object) -> RecentCache[Split]:
    return RecentCache(_CACHE_BYTES)


def _estimated_uses(_runtime: object) -> RecentCache[set[EndUse]]:
    return RecentCache(_USES_CACHE_BYTES)


def load_equipment(ctx: Context) -> Equipment:
    return (ctx.records.get(StoredEquipment, EQUIPMENT_KEY) or StoredEquipment()).has


def load_split(ctx: Context, household: Household) -> Split:
    """Of all the readings, so that a month's figures do not depend on the dates asked for."""
    return _split(ctx, _basis(ctx, household))


def load_split_with_estimates(
    ctx: Context, household: Household, uses: Collection[EndUse]
) -> Split | None:
    """None if circuits leave none of these to estimate, which is remembered without the split."""
    basis, known = _basis(ctx, household), ctx.resource(_estimated_uses)
    estimated = known.get(ctx.home.id, basis.revision) if household.revision else None
    if estimated is not None and estimated.isdisjoint(uses):
        return None
    found = _split(ctx, basis)
    estimated = {use for use, part in found.parts.items() if not part.circuits}
    known.put(ctx.home.id, estimated, len(basis.revision), basis.revision)
    return None if estimated.isdisjoint(uses) else found


def _basis(ctx: Context, household: Household) -> _Basis:
    whole = study(household, Dates())
    if whole.subject.flow in ("solar", "export"):
        raise Invalid(
            "These readings show only what your panels made or sent out, not what the home used. "
            "Import your utility's file.",
            code="NOT_METERED",
        )
    has = load_equipment(ctx)
    weather = load_weather(ctx, whole.period, actual_only=True, with_sun=False)
    temperatures = hashlib.sha256(weather.temperature_c.tobytes() if weather else b"").hexdigest()
    readings = household.revision, [*household.readings.circuits]
    return _Basis(whole, has, weather, repr((ctx.home, readings, whole.period, has, temperatures)))


def _split(ctx: Context, basis: _Basis) -> Split:
    whole, cache = basis.whole, ctx.resource(_cache)
    found = cache.get(ctx.home.id, basis.revision)
    if found is None or found.whole.readings is not whole.readings:
        site = site_of(ctx.home)
        found = split(whole, basis.weather, basis.has, site.latitude if site else _USUAL_LATITUDE)
        # It keeps the readings alive, and each of their series again on the grid.
        arrays = 3 * len(found.parts) + 2 * len(whole.household.all_series) + 5
        cache.put(ctx.home.id, found, arrays * whole.load.kwh.nbytes, basis.revision)
    return found
