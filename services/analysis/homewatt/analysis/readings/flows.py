"""The flows that a bill is worked out from, all on the same intervals."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.readings.cuts import Cuts
from homewatt.analysis.readings.series import Floats, Readings, Seconds, Series
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict


@dataclass(frozen=True, eq=False)
class Flows:
    """kWh through the meter, and from the panels where that is known. Gaps are absent."""

    start_s: Seconds
    end_s: Seconds
    import_kwh: Floats
    export_kwh: Floats
    solar_kwh: Floats | None = None
    notes: tuple[str, ...] = ()
    controlled_kwh: Floats | None = None  # the part of the import on a controlled-load register

    def changed(self, load_kwh: Floats | float = 0.0, solar_kwh: Floats | None = None) -> "Flows":
        """With more load (less, where negative) or more solar in each interval.

        More load first eats into exports, and less load first lowers imports. A controlled
        load has a meter of its own, which panels do not feed, and it is the last to be lowered.
        """
        if self.controlled_kwh is not None:
            loaded = replace(self, controlled_kwh=None).changed(load_kwh)
            controlled = np.minimum(self.controlled_kwh, loaded.import_kwh)
            rest = replace(loaded, import_kwh=loaded.import_kwh - controlled).changed(0, solar_kwh)
            return replace(rest, import_kwh=rest.import_kwh + controlled, controlled_kwh=controlled)
        extra = load_kwh if solar_kwh is None else load_kwh - solar_kwh
        solar = self.solar_kwh
        if solar_kwh is not None and (solar is not None or not self.export_kwh.any()):
            solar = solar_kwh if solar is None else solar + solar_kwh
        return replace(
            self,
            import_kwh=_pushed(self.import_kwh, extra, self.export_kwh),
            export_kwh=_pushed(self.export_kwh, -extra, self.import_kwh),
            solar_kwh=solar,
        )

    def mapped(
        self,
        change: Callable[[Floats], Floats],
        start_s: Seconds | None = None,
        end_s: Seconds | None = None,
    ) -> "Flows":
        """With one change made to every channel, which may move them to other intervals."""
        return Flows(
            self.start_s if start_s is None else start_s,
            self.end_s if end_s is None else end_s,
            change(self.import_kwh),
            change(self.export_kwh),
            None if self.solar_kwh is None else change(self.solar_kwh),
            self.notes,
            None if self.controlled_kwh is None else change(self.controlled_kwh),
        )

    def between(self, start_s: int, end_s: int) -> "Flows":
        """The intervals that start in a half-open span."""
        kept = slice(*np.searchsorted(self.start_s, [start_s, end_s]))
        return self.mapped(lambda kwh: kwh[kept], self.start_s[kept], self.end_s[kept])

    def within(self, start_s: int, end_s: int) -> "Flows":
        """Just that span: an interval that crosses either end keeps its share of the energy."""
        first = np.searchsorted(self.end_s, start_s, "right")
        kept = self.between(int(self.start_s[first]) if first < len(self.start_s) else end_s, end_s)
        starts, ends = np.maximum(kept.start_s, start_s), np.minimum(kept.end_s, end_s)
        share = (ends - starts) / (kept.end_s - kept.start_s)
        return kept.mapped(lambda kwh: kwh * share, starts, ends)

    def then(self, later: "Flows") -> "Flows":
        def joined(first: Floats | None, second: Floats | None) -> Floats | None:
            return None if first is None or second is None else np.append(first, second)

        return Flows(
            np.append(self.start_s, later.start_s),
            np.append(self.end_s, later.end_s),
            np.append(self.import_kwh, later.import_kwh),
            np.append(self.export_kwh, later.export_kwh),
            joined(self.solar_kwh, later.solar_kwh),
            self.notes,
            joined(self.controlled_kwh, later.controlled_kwh),
        )

    def on_intervals(self, series: Series) -> Floats:
        """Another series' kWh in each of these intervals; zero where it has no reading."""
        return regrid(series, self.start_s, self.end_s)


def _pushed(flow_kwh: Floats, by_kwh: Floats | float, opposite_kwh: Floats) -> Floats:
    """A rise first cancels the opposite flow, and a fall stops at zero. In place, for speed."""
    kwh = by_kwh - opposite_kwh
    np.maximum(kwh, 0, out=kwh)
    np.minimum(kwh, by_kwh, out=kwh)
    kwh += flow_kwh
    np.maximum(kwh, 0, out=kwh)
    return kwh


def regrid(series: Series, start_s: Seconds, end_s: Seconds) -> Floats:
    if _same_intervals(series, start_s, end_s):
        return series.kwh
    first = int(series.start_s.searchsorted(start_s[0])) if len(start_s) else 0
    run = slice(first, first + len(start_s))
    if np.array_equal(series.start_s[run], start_s) and np.array_equal(series.end_s[run], end_s):
        return series.kwh[run]
    if not len(series.kwh):
        return np.zeros(len(start_s))
    edges = np.column_stack([start_s, end_s]).ravel()
    return Cuts(series.start_s, series.end_s, edges).between(series.kwh)[::2]


def flows_of(readings: Readings) -> Flows:
    """Import and export as metered; where import is not, consumption less any solar.

    Refused with NO_DATA if the readings hold nothing that can be billed.
    """
    imported, exported, solar, consumption = (
        series if series is not None and len(series.kwh) else None
        for series in (readings.imported, readings.exported, readings.solar, readings.consumption)
    )
    billable = [series for series in (imported, consumption) if series]
    if not billable:
        raise Conflict(
            "There are no readings of whole-home use to bill. Import a meter file from your "
            "utility.",
            code="NO_DATA",
        )
    start_s, end_s = _common_intervals([*billable, *([exported] if exported else [])])
    solar_kwh = regrid(solar, start_s, end_s) if solar else None
    metered = _covers(imported, start_s, end_s)
    export_metered = _covers(exported, start_s, end_s)
    if consumption and not metered.all():
        import_kwh, export_kwh = netted(regrid(consumption, start_s, end_s), solar_kwh)
        if imported:
            export_kwh[metered] = 0
        for series, kwh, known in (
            (imported, import_kwh, metered),
            (exported, export_kwh, export_metered),
        ):
            if series:
                kwh[known] = regrid(series, start_s, end_s)[known]
    else:
        import_kwh = regrid(billable[0], start_s, end_s)
        export_kwh = regrid(exported, start_s, end_s) if exported else np.zeros(len(start_s))

    notes = []
    if solar and consumption and not _same_intervals(solar, start_s, end_s):
        notes += _missing("Solar", ~metered & ~_covers(solar, start_s, end_s), start_s, end_s)
    if exported:
        notes += _missing("Export", metered & ~export_metered, start_s, end_s)
        unknown = ~metered & ~_covers(consumption, start_s, end_s)
        notes += _missing("Import", unknown, start_s, end_s)
    elif solar and not consumption:
        notes.append("Export is not metered, so all solar production is taken as used at home.")
    if readings.has_battery and not metered.all():
        notes.append("Import is not metered, so the bills leave out what the battery did.")
    controlled_kwh = None
    if (controlled := readings.extras.get("controlled")) and controlled.kwh.any():
        controlled_kwh = np.minimum(regrid(controlled, start_s, end_s), import_kwh)
    return Flows(start_s, end_s, import_kwh, export_kwh, solar_kwh, tuple(notes), controlled_kwh)


def netted(use_kwh: Floats, solar_kwh: Floats | None) -> tuple[Floats, Floats]:
    """Import and export, interval by interval."""
    flows = np.empty((2, len(use_kwh)))  # one allocation, which matters at this speed
    made_kwh = 0.0 if solar_kwh is None else solar_kwh
    np.maximum(use_kwh, made_kwh, out=flows[1])
    np.subtract(flows[1], made_kwh, out=flows[0])
    flows[1] -= use_kwh
    return flows[0], flows[1]


def _same_intervals(series: Series, start_s: Seconds, end_s: Seconds) -> bool:
    return (series.start_s is start_s and series.end_s is end_s) or (
        np.array_equal(series.start_s, start_s) and np.array_equal(series.end_s, end_s)
    )


def _common_intervals(all_series: list[Series]) -> tuple[Seconds, Seconds]:
    """The first series' intervals, and the others' wherever those before have none."""
    start_s, end_s = all_series[0].start_s, all_series[0].end_s
    for series in all_series[1:]:
        if _same_intervals(series, start_s, end_s):
            continue
        edges = np.unique(np.concatenate([start_s, end_s, series.start_s, series.end_s]))
        starts, ends = edges[:-1], edges[1:]
        known = _covers(Series(start_s, end_s, np.empty(0)), starts, ends)
        new = _covers(series, starts, ends) & ~known
        start_s = np.sort(np.concatenate([start_s, starts[new]]))
        end_s = np.sort(np.concatenate([end_s, ends[new]]))
    return start_s, end_s


def _covers(series: Series | None, start_s: Seconds, end_s: Seconds) -> NDArray[np.bool_]:
    """Whether the series has a reading at the start of each interval."""
    if series is None or _same_intervals(series, start_s, end_s):
        return np.full(len(start_s), series is not None)
    index = np.searchsorted(series.start_s, start_s, "right") - 1
    return np.asarray((index >= 0) & (series.end_s[index] > start_s))


def _missing(
    channel: str, absent: NDArray[np.bool_], start_s: Seconds, end_s: Seconds
) -> list[str]:
    if not absent.any():
        return []
    hours = wording.number((end_s - start_s)[absent].sum() / 3600)
    return [f"{channel} readings are missing for {hours} hours; none is counted in those."]
