"""Tracks with settled roles become channels in kWh: parts are added, and signs sorted out."""

from itertools import pairwise

import numpy as np

from homewatt.analysis.channels import CIRCUIT, Channels, merge, overlaps, same_times, select
from homewatt.analysis.channels import signed_sum as exact_sum
from homewatt.analysis.meter_files import counters, limits
from homewatt.analysis.meter_files.labels import anonymous, circuit_names
from homewatt.analysis.meter_files.options import ambiguous, quoted, unreadable
from homewatt.analysis.meter_files.tracks import KWH_EACH, POWER_UNITS, Findings, Track
from homewatt.analysis.series import Series

_FAR_ABOVE_A_HOME_KW = 100


def assemble(tracks: list[Track], findings: Findings) -> Channels:
    circuits = [track.label for track in tracks if track.role == "circuit"]
    names = dict(zip(circuits, circuit_names(circuits, [t.label for t in tracks]), strict=True))
    by_channel: dict[str, list[Track]] = {}
    for track in tracks:
        if track.role == "battery":
            findings.ignored[anonymous(track.label)] = "a battery, whose flows are not use"
        else:
            name = CIRCUIT + names[track.label] if track.role == "circuit" else str(track.role)
            by_channel.setdefault(name, []).append(track)
    limits.within(len(by_channel), limits.MAX_CHANNELS, "channels")
    if {"import", "export", "net"} <= by_channel.keys():
        for track in by_channel.pop("net"):
            findings.ignored[anonymous(track.label)] = "follows from import and export"
    channels = {name: _channel(name, own, findings) for name, own in by_channel.items()}
    _sort_signs(channels, findings)
    if findings.lists_devices_when_on and "consumption" in channels:
        _fill_hours_off(channels, findings)
    parts = [series for name, series in channels.items() if name.startswith(CIRCUIT)]
    if parts and not channels.keys() & {"import", "consumption"}:
        if findings.circuits_are_whole:
            channels["consumption"] = add(parts)
            findings.assumed("It has no total, so the home's use is the sum of its appliances.")
        else:
            findings.assumed("It has only circuits. If one is the whole home, use `column`.")
    for name, series in channels.items():
        mean_kw = 3600 * abs(series.kwh.sum()) / max(1, (series.end_s - series.start_s).sum())
        if mean_kw > _FAR_ABOVE_A_HOME_KW:
            findings.assumed(
                f"Its {name.removeprefix(CIRCUIT)} averages {mean_kw:,.0f} kW, far above a home's. "
                "If the unit is wrong, undo this and set `unit`."
            )
    return {name: series for name, series in channels.items() if len(series.kwh)}


def _channel(name: str, tracks: list[Track], findings: Findings) -> Series:
    """Meters add up, as do the parts of one family. A stated total stands over its parts."""
    meters = []
    for meter in dict.fromkeys(track.meter for track in tracks):
        own = _best_form([track for track in tracks if track.meter == meter], findings)
        families: dict[str | None, dict[str, list[Series]]] = {}
        for track in own:
            family = "extra" if name.startswith(CIRCUIT) else track.part
            families.setdefault(family, {}).setdefault(track.label, []).append(_in_kwh(track))
            form = " (a counter)" if track.form == "counter" else ""
            findings.columns[anonymous(track.label)] = (
                f"{name.partition(':')[0]}, in {track.unit}{form}"
            )
        extras = [series for same in families.pop("extra", {}).values() for series in same]
        wholes = {label: _merged(same) for label, same in families.pop(None, {}).items()}
        _refuse_rivals(name, wholes)
        sums = [add([s for same in family.values() for s in same]) for family in families.values()]
        layers = [*sums, *wholes.values()]
        meters.append(add([*([_merged(layers)] if layers else []), *extras]))
    return add(meters)


def _best_form(tracks: list[Track], findings: Findings) -> list[Track]:
    """Where one thing is given twice, amounts of energy are best, then counters, then power."""

    def rank(track: Track) -> int:
        return 2 if track.unit in POWER_UNITS else int(track.form == "counter")

    kept: list[Track] = []
    for track in sorted(tracks, key=rank):
        better = (other for other in kept if rank(other) < rank(track))
        if any(o.start_s[0] < track.end_s[-1] and track.start_s[0] < o.end_s[-1] for o in better):
            if all(track.label != other.label for other in kept):
                findings.ignored[anonymous(track.label)] = "another column gives the same energy"
        else:
            kept.append(track)
    return kept


def _refuse_rivals(name: str, wholes: dict[str, Series]) -> None:
    """Hours beside days are one channel twice; two alike that differ need a choice."""
    for (label, first), (other_label, other) in pairwise(wholes.items()):
        mine, theirs = (
            first.kwh[overlaps(first, other)].sum(),
            other.kwh[overlaps(other, first)].sum(),
        )
        short_s, long_s = sorted(np.median(s.end_s - s.start_s) for s in (first, other))
        if long_s < 2 * short_s and not np.isclose(mine, theirs, rtol=0.005):
            raise ambiguous(
                f"Both {quoted(anonymous(label))} and {quoted(anonymous(other_label))} look like "
                f"{name}, but they differ. Use `column` to set one to ignore, or both to {name} "
                "to add them up.",
                "column",
            )


def _merged(layers: list[Series]) -> Series:
    return merge({"": series} for series in layers)[""]


def _in_kwh(track: Track) -> Series:
    if track.start_s.min() < limits.FIRST_S - 86_400 or track.end_s.max() > limits.LAST_S + 86_400:
        raise unreadable(
            f"It has readings outside {limits.FIRST_YEAR} to {limits.LAST_YEAR}. Remove them."
        )
    length_s = track.end_s - track.start_s
    hours = length_s / 3600 if track.unit in POWER_UNITS else 1
    series = Series(track.start_s, track.end_s, track.values * KWH_EACH[str(track.unit)] * hours)
    if (series.start_s[1:] < series.end_s[:-1]).any():
        series = _without_overlaps(series)
    return counters.evened(series) if track.form == "samples" or length_s.max() < 60 else series


def _without_overlaps(series: Series) -> Series:
    """A day's total among its hours gives way to them. Any other interval ends at the next."""
    size = np.log2(series.end_s - series.start_s).round()
    layers = []
    for one in np.unique(size):
        layer = select(series, size == one)
        order = np.argsort(layer.start_s, kind="stable")
        start_s, end_s = layer.start_s[order], layer.end_s[order]
        end_s = np.minimum(end_s, np.append(start_s[1:], end_s[-1]))
        layers.append(select(Series(start_s, end_s, layer.kwh[order]), end_s > start_s))
    return _merged(layers)


def add(parts: list[Series]) -> Series:
    """Wherever any part has a reading: a tariff's register is blank outside its own hours."""
    first = parts[0]
    if all(same_times(first, part) for part in parts):
        return Series(first.start_s, first.end_s, np.sum([part.kwh for part in parts], axis=0))
    edges_s = np.unique(np.concatenate([a for part in parts for a in (part.start_s, part.end_s)]))
    return counters.shared_out(parts, edges_s)


def _fill_hours_off(channels: Channels, findings: Findings) -> None:
    whole = channels["consumption"]
    off = Series(whole.start_s, whole.end_s, np.zeros(len(whole.kwh)))
    for name, series in channels.items():
        if name.startswith(CIRCUIT) and (absent := ~overlaps(off, series)).any():
            channels[name] = _merged([select(off, absent), series])
            findings.assumed("A device with no row, while the home has one, was taken to be off.")


def _sort_signs(channels: Channels, findings: Findings) -> None:
    for name in ("export", "solar", "consumption"):
        series = channels.get(name)
        if series and np.maximum(series.kwh, 0).sum() < -0.1 * series.kwh.sum() > 0.05:
            channels[name] = Series(series.start_s, series.end_s, 0.0 - series.kwh)
            findings.assumed(f"The file gives {name} as negative figures; the sign was dropped.")
    net, bought, sold = channels.pop("net", None), channels.get("import"), channels.get("export")
    if net and bought:
        channels["export"] = exact_sum([(1, bought), (-1, net)])
    elif net and sold:
        channels["import"] = exact_sum([(1, net), (1, sold)])
    elif (signed := net or bought) and (net or (not sold and (signed.kwh < 0).any())):
        for name, sign in (("import", 1), ("export", -1)):
            channels[name] = Series(
                signed.start_s, signed.end_s, np.maximum(sign * signed.kwh, 0.0)
            )
        findings.assumed("The grid readings have a sign, and were split into import and export.")
