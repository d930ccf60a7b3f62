"""A home's split, worked out once for each state of its readings, weather and equipment."""

import hashlib

from homewatt.analysis.end_uses.equipment import Equipment, StoredEquipment
from homewatt.analysis.end_uses.split import Split, split
from homewatt.analysis.readings.recent_cache import RecentCache
from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.loading import load_weather
from homewatt.analysis.study.selection import Household, study
from homewatt.analysis.study.site import site_of
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid

EQUIPMENT_KEY = "equipment"
_CACHE_BYTES = 64_000_000
_USUAL_LATITUDE = 40


def _cache(_runtime: object) -> RecentCache[Split]:
    return RecentCache(_CACHE_BYTES)


def load_equipment(ctx: Context) -> Equipment:
    return (ctx.records.get(StoredEquipment, EQUIPMENT_KEY) or StoredEquipment()).has


def load_split(ctx: Context, household: Household) -> Split:
    """Of all the readings, so that a month's figures do not depend on the dates asked for."""
    whole = study(household, Dates())
    if whole.subject.flow in ("solar", "export"):
        raise Invalid(
            "These readings show only what your panels made or sent out, not what the home used. "
            "Import your utility's file.",
            code="NOT_METERED",
        )
    has, weather, site = (
        load_equipment(ctx),
        load_weather(ctx, whole.period, actual_only=True),
        site_of(ctx.home),
    )
    temperatures = hashlib.sha256(weather.temperature_c.tobytes() if weather else b"").hexdigest()
    cache, revision = ctx.resource(_cache), repr((ctx.home, whole.period, has, temperatures))
    found = cache.get(ctx.home.id, revision)
    if found is None or found.whole.readings is not household.readings:
        found = split(whole, weather, has, site.latitude if site else _USUAL_LATITUDE)
        arrays = 3 * len(found.parts) + len(household.all_series) + 5
        cache.put(ctx.home.id, found, arrays * whole.load.kwh.nbytes, revision)
    return found
