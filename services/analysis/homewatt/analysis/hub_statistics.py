"""Home Assistant's hourly energy statistics as readings."""

from datetime import datetime
from typing import Any

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError

from homewatt.analysis.series import Readings, Series
from homewatt.shared.errors import Invalid
from homewatt.shared.home_assistant import HomeAssistant

HOUR_MS = 3_600_000


class _Row(BaseModel):
    start: float
    end: float
    sum: float | None = None


def dashboard_sources(hub: HomeAssistant) -> dict[str, Any]:
    """What its Energy dashboard is set to show, in either of the layouts that it has had."""
    try:
        with hub.commands() as ask:
            preferences = ask("energy/get_prefs") or {}
    except Invalid as refusal:
        if refusal.code != "REFUSED":
            raise
        return {}
    sources = preferences.get("energy_sources") or []

    def ids(kind: str, key: str, older_list: str = "") -> list[str]:
        of_kind = [source for source in sources if source.get("type") == kind]
        entries = of_kind + [entry for source in of_kind for entry in source.get(older_list, [])]
        return [entry[key] for entry in entries if entry.get(key)]

    circuits: dict[str, str] = {}
    for device in preferences.get("device_consumption") or []:
        statistic = device["stat_consumption"]
        if not device.get("included_in_stat"):  # it would be counted twice
            name = device.get("name") or statistic.replace(":", ".").partition(".")[2]
            circuits[(statistic if name in circuits else name)[:80]] = statistic
    return {
        "import": ids("grid", "stat_energy_from", "flow_from"),
        "export": ids("grid", "stat_energy_to", "flow_to"),
        "solar": ids("solar", "stat_energy_from"),
        "consumption": ids("home", "stat_energy_to"),
        "circuits": circuits,
        "has_battery": any(source.get("type") == "battery" for source in sources),
    }


def read_statistics(
    hub: HomeAssistant,
    flows: dict[str, list[str]],
    circuits: dict[str, str],
    has_battery: bool,
    start: datetime,
) -> tuple[Readings, int | None, list[str]]:
    """The readings, the epoch second at which they end, and notes. `flows` are Readings' fields."""
    wanted = list(dict.fromkeys([*(i for ids in flows.values() for i in ids), *circuits.values()]))
    hours: dict[str, dict[int, float]] = {}
    notes = []
    with hub.commands() as ask:
        known = ask("recorder/get_statistics_metadata", statistic_ids=wanted) or []
        energy = {m["statistic_id"] for m in known if m["has_sum"] and m["unit_class"] == "energy"}
        for statistic in wanted:
            if statistic not in energy:
                notes.append(f"{statistic} is not an energy statistic there, so it was left out.")
                continue
            reply = ask(
                "recorder/statistics_during_period",
                start_time=start.isoformat(),
                statistic_ids=[statistic],
                period="hour",
                types=["sum"],
                units={"energy": "kWh"},
            )
            hours[statistic] = _hourly_kwh(statistic, (reply or {}).get(statistic, []), notes)
    if not hours:
        raise Invalid(f"{notes[0].partition(', so')[0]}. Name sensors that total kWh.")
    fields: dict[str, Any] = {flow: _added(ids, hours) for flow, ids in flows.items()}
    by_name = {name: series for name, i in circuits.items() if (series := _added([i], hours))}
    ends = [int(s.end_s[-1]) for s in (*fields.values(), *by_name.values()) if s]
    readings = Readings(**fields, circuits=by_name, has_battery=has_battery)
    return readings, max(ends, default=None), notes


def _hourly_kwh(statistic: str, given: object, notes: list[str]) -> dict[int, float]:
    """By each hour's first second. Home Assistant's own `change` books all that was used during
    an outage to the hour after it, so the running total is differenced here, and gaps stay gaps.
    """
    try:
        rows = TypeAdapter(list[_Row]).validate_python(given)
    except ValidationError:
        raise Invalid(
            f"The statistics of {statistic} cannot be read. Upgrade Home Assistant."
        ) from None
    totals = {int(row.start): row.sum for row in rows if row.sum is not None}
    steps = {
        start_ms // 1000: total - totals[start_ms - HOUR_MS]
        for start_ms, total in totals.items()
        if start_ms - HOUR_MS in totals
    }
    sound = {start_s: kwh for start_s, kwh in steps.items() if 0 <= kwh < np.inf}
    if left_out := len(totals) - len(sound) - bool(totals):
        notes.append(f"{statistic}: hours after a gap or a falling total left out: {left_out}.")
    if not sound:
        notes.append(f"{statistic} has no readings yet.")
    return sound


def _added(statistics: list[str], hours: dict[str, dict[int, float]]) -> Series | None:
    """Over the hours that every one of them has: a part of a total is not the total."""
    parts = [hours.get(statistic, {}) for statistic in statistics]
    starts = sorted(set.intersection(*map(set, parts))) if parts else []
    if not starts:
        return None
    start_s = np.array(starts, dtype=np.int64)
    kwh = np.array([sum(part[start] for part in parts) for start in starts])
    return Series(start_s, start_s + HOUR_MS // 1000, kwh)
