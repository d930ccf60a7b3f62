"""Home Assistant's energy statistics as readings, each source read from where it left off."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.hub import rows as hub_rows
from homewatt.analysis.hub.feed import Cursor, Feed
from homewatt.analysis.readings.channels import merge, select, signed_sum
from homewatt.analysis.readings.series import Readings, Series
from homewatt.shared.domain.home_assistant import HomeAssistant
from homewatt.shared.errors import Invalid

SENSOR_OVERLAP = timedelta(hours=48)  # it corrects recent hours, and cloud sensors report late
UTILITY_OVERLAP = timedelta(days=32)  # Opower corrects the 30 days before its newest row
CHANGE_OVER = timedelta(days=2)  # how long an old meter and its successor may both report
METER_NOISE_KWH = 0.05
_USE = {"imported": 1, "solar": 1, "battery_out": 1, "exported": -1, "battery_in": -1}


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
        "battery_in": ids("battery", "stat_energy_to")
        + ids("battery", "stat_energy_from_grid")
        + ids("battery", "stat_energy_from_solar"),
        "battery_out": ids("battery", "stat_energy_from")
        + ids("battery", "stat_energy_to_home")
        + ids("battery", "stat_energy_to_grid"),
        "circuits": circuits,
        "has_battery": any(source.get("type") == "battery" for source in sources),
    }


class Pull:
    """One reading of a feed's statistics. It moves the feed's cursors on, and sets its notes."""

    def __init__(self, ask: Callable[..., Any], feed: Feed, zone: ZoneInfo) -> None:
        self._ask, self._feed, self._zone = ask, feed, zone
        self._series: dict[str, Series | None] = {}
        self._read_from: dict[str, datetime] = {}
        self._notes: dict[str, str] = {}

    def readings(self) -> Readings:
        feed, flows = self._feed, self._feed.sources.flows
        wanted = list(feed.sources.roles)
        known = self._ask("recorder/get_statistics_metadata", statistic_ids=wanted) or []
        energy = {m["statistic_id"] for m in known if m["has_sum"] and m["unit_class"] == "energy"}
        if not energy:
            raise Invalid(
                f"{wanted[0]} is not an energy statistic there. Name sensors that total kWh."
            )
        for statistic in wanted:
            if statistic in energy:
                cursor = feed.cursors.get(statistic)
                self._read(statistic, cursor.read_from if cursor else feed.history_from)
            else:
                self._notes[statistic] = "is not an energy statistic there, so it was left out."
        feed.cursors = {name: cursor for name, cursor in feed.cursors.items() if name in energy}
        for statistics in flows.values():
            self._find_successors([name for name in statistics if name in feed.cursors])
        self._catch_up([name for ids in flows.values() for name in ids if name in feed.cursors])
        totals = {flow: self._total(statistics) for flow, statistics in flows.items() if statistics}
        if {"imported", "battery_in", "battery_out"} <= totals.keys():
            totals.setdefault("consumption", _use_of(totals))
        feed.notes = [f"{statistic} {note}" for statistic, note in self._notes.items()]
        circuits = {name: self._series.get(each) for name, each in feed.sources.circuits.items()}
        return Readings(
            imported=totals.get("imported"),
            exported=totals.get("exported"),
            solar=totals.get("solar"),
            consumption=totals.get("consumption"),
            circuits={name: series for name, series in circuits.items() if series},
            has_battery=feed.sources.has_battery or "battery_in" in totals,
        )

    def _read(self, statistic: str, start: datetime) -> None:
        reply = self._ask(
            "recorder/statistics_during_period",
            start_time=start.isoformat(),
            statistic_ids=[statistic],
            period="hour",
            types=["sum"],
            units={"energy": "kWh"},
        )
        rows = (reply or {}).get(statistic, [])
        series, left_out = hub_rows.energy_of(statistic, rows, self._zone)
        self._series[statistic], self._read_from[statistic] = series, start
        old = self._feed.cursors.get(statistic)
        if left_out:
            self._notes[statistic] = f"had hours after a gap or a fall, left out: {left_out}."
        if series is None:
            if old is None:
                self._notes[statistic] = "has no readings yet, so it was left out."
            return
        first, last, until = (
            datetime.fromtimestamp(int(s), UTC)
            for s in (series.start_s[0], series.start_s[-1], series.end_s[-1])
        )
        moved = [datetime.fromtimestamp(int(s), UTC) for s in series.end_s[series.kwh > 0][-1:]]
        moved_until = max([old.moved_until if old else first, *moved])
        overlap = UTILITY_OVERLAP if hub_rows.is_imported(statistic) else SENSOR_OVERLAP
        self._feed.cursors[statistic] = Cursor(
            since=min(first, old.since) if old else first,
            until=until,
            moved_until=moved_until,
            read_from=until - max(overlap, 4 * (until - last)),
            replaced_by=old.replaced_by if old and moved_until <= old.moved_until else None,
        )

    def _find_successors(self, statistics: list[str]) -> None:
        """A meter that fell silent about when another of its flow began has been replaced."""
        cursors = self._feed.cursors
        for old in (cursors[name] for name in sorted(statistics, key=lambda n: cursors[n].since)):
            taken = {cursors[name].replaced_by for name in statistics}
            later = [
                name
                for name in statistics
                if name not in taken
                and cursors[name].since
                >= max(old.moved_until - CHANGE_OVER, old.since + CHANGE_OVER)
                and cursors[name].moved_until > old.moved_until + CHANGE_OVER
            ]
            if later and old.replaced_by not in statistics:
                old.replaced_by = min(later, key=lambda name: cursors[name].since)

    def _catch_up(self, statistics: list[str]) -> None:
        """Flows are added and balanced, so all are read from where the latest of them needs."""
        live = [name for name in statistics if not self._feed.cursors[name].replaced_by]
        start = min((self._read_from[name] for name in live), default=None)
        for name in statistics:
            if start and start < self._read_from[name]:
                self._read(name, start)

    def _total(self, statistics: list[str]) -> Series | None:
        """Over the time that every meter has: a part of a total is not the total."""
        cursors, meters = self._feed.cursors, dict[str, list[Series]]()
        for name in sorted(cursors.keys() & statistics, key=lambda name: cursors[name].since):
            latest = name
            while (successor := cursors[latest].replaced_by) in cursors.keys() & statistics:
                latest = str(successor)
            meters.setdefault(latest, []).extend(filter(None, [self._series[name]]))
        if not meters or not all(meters.values()):
            return None
        joined = [merge({"": piece} for piece in pieces)[""] for pieces in meters.values()]
        total = signed_sum([(1, series) for series in joined])
        return total if len(total.kwh) else None


def _use_of(totals: dict[str, Series | None]) -> Series | None:
    """What the home used: all that came in, less what was exported or stored."""
    terms = [(sign, totals[flow]) for flow, sign in _USE.items() if flow in totals]
    known = [(sign, series) for sign, series in terms if series]
    if len(known) < len(terms):
        return None
    use = signed_sum(known)
    use = select(use, use.kwh > -METER_NOISE_KWH)
    return Series(use.start_s, use.end_s, np.maximum(use.kwh, 0)) if len(use.kwh) else None
