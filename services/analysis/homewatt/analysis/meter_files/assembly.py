"""Tracks with settled roles become channels in kWh: parts are added, and signs sorted out."""

from itertools import pairwise

import numpy as np

from homewatt.analysis.channels import (
    CIRCUIT,
    Channels,
    disagreement,
    merge,
    overlaps,
    same_times,
    select,
)
from homewatt.analysis.channels import signed_sum as exact_sum
from homewatt.analysis.meter_files import counters, limits, vocabulary
from homewatt.analysis.meter_files.labels import anonymous, circuit_names, mentions
from homewatt.analysis.meter_files.options import ReadOptions, ambiguous, quoted
from homewatt.analysis.meter_files.tracks import POWER_UNITS, Findings, Track
from homewatt.analysis.series import Series
from homewatt.shared.tables import unreadable, within
from homewatt.shared.wording import count

_FAR_ABOVE_A_HOME_KW, _FAR_BELOW_A_HOME_KW = 100, 0.005


def assemble(tracks: list[Track], options: ReadOptions, findings: Findings) -> Channels:
    circuits = [track.label for track in tracks if track.role == "circuit"]
    names = dict(zip(circuits, circuit_names(circuits, [t.label for t in tracks]), strict=True))
    by_channel: dict[str, list[Track]] = {}
    for track in tracks:
        if track.role == "battery":
            findings.ignored[anonymous(track.label)] = "a battery, whose flows are not use"
        else:
            name = CIRCUIT + names[track.label] if track.role == "circuit" else str(track.role)
            by_channel.setdefault(name, []).append(track)
    within(len(by_channel), limits.MAX_CHANNELS, "channels")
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
            _note_missing_parts(parts, findings)
            findings.assumed("It has no total, so the home's use is the sum of its appliances.")
        else:
            findings.assumed("It has only circuits. If one is the whole home, use `column`.")
    if not (options.unit or options.values):
        _refuse_implausible(channels)
    if not options.unit and all(track.unit in ("Wh", "W") for track in tracks):
        _refuse_next_to_nothing(channels)
    return {name: series for name, series in channels.items() if len(series.kwh)}


def _refuse_implausible(channels: Channels) -> None:
    for name, series in channels.items():
        mean_kw = 3600 * abs(series.kwh.sum()) / max(1, (series.end_s - series.start_s).sum())
        if mean_kw > _FAR_ABOVE_A_HOME_KW:
            raise ambiguous(
                f"Its {quoted(name.removeprefix(CIRCUIT))} would average {mean_kw:,.0f} kW, far "
                "above a home's. Set `unit` to correct or confirm the unit, or `values` to counter "
                "if it is a running total.",
                "unit",
            )


def _refuse_next_to_nothing(channels: Channels) -> None:
    """As when a feed in kWh lacks the multiplier that says so."""
    if not (home := channels.get("import") or channels.get("consumption")):
        return
    hours = (home.end_s - home.start_s).sum() / 3600
    most_kwh = max(np.abs(series.kwh).sum() for series in channels.values())
    if hours >= 24 and 0 < most_kwh < _FAR_BELOW_A_HOME_KW * hours:
        raise ambiguous(
            f"It would average {1000 * most_kwh / hours:.2g} W, far below a home's. Set `unit` to "
            "correct or confirm the unit.",
            "unit",
        )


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
        extras = [_of_one_label(same) for same in families.pop("extra", {}).values()]
        wholes = _wholes(name, families.pop(None, {}), findings)
        if extras and wholes and _has_total(own, wholes[-1], add(extras)):
            extras = []
        _note_missing_parts(
            [_of_one_label(s) for s in families.get("phase", {}).values()], findings
        )
        sums = [add(list(map(_of_one_label, family.values()))) for family in families.values()]
        meters.append(add([*_alternatives([*sums, *wholes]), *extras]))
    return add(meters)


def _note_missing_parts(parts: list[Series], findings: Findings) -> None:
    """Phases and appliances run all the time, so a sum that lacks one is too low."""
    counts = [len(part.kwh) for part in parts if part.kwh.any()]
    if counts and (short := max(counts) - min(counts)):
        findings.repaired(
            f"One of the columns that were added up lacks {count(short, 'reading')} that another "
            "has, so the total is too low at those times."
        )


def _has_total(tracks: list[Track], whole: Series, extra: Series) -> bool:
    """Whether the column with no part's name already holds a controlled load or second array."""
    if any(track.by_hand for track in tracks):
        return False
    is_total = any(not track.part and mentions(track.label, "total|gesamt") for track in tracks)
    is_several = sum(track.part == "extra" for track in tracks) > 1
    is_sum = disagreement(whole, extra) <= (0.02 if is_several else 0)
    return bool(overlaps(extra, whole).all()) and (
        is_total or (is_sum and tracks[0].role == "solar")
    )


def _usual_s(series: Series) -> float:
    return float(np.median(series.end_s - series.start_s))


def _of_one_label(same: list[Series]) -> Series:
    """Two legs of a circuit add up, but a sheet of days repeats a sheet of hours."""
    if len(same) == 1:
        return same[0]
    alike: dict[int, list[Series]] = {}
    for series in same:
        alike.setdefault(round(np.log2(_usual_s(series))), []).append(series)
    return _merged([add(parts) for parts in alike.values()])


def _alternatives(layers: list[Series]) -> list[Series]:
    """As one, if any. The last stands, unless it is 0: a plan that is not in force shows zeros."""
    if len(layers) < 2:
        return layers
    return [_merged([*layers, *(select(layer, layer.kwh != 0) for layer in layers)])]


def _best_form(tracks: list[Track], findings: Findings) -> list[Track]:
    """Where one thing is given twice, amounts of energy are best, then counters, then power."""

    def rank(track: Track) -> int:
        if track.unit in POWER_UNITS:
            return 3
        return 1 + mentions(track.label, vocabulary.DAILY) if track.form == "counter" else 0

    kept: list[Track] = []
    for track in sorted(tracks, key=rank):
        better = (o for o in kept if rank(o) < rank(track) and o.values.any() >= track.values.any())
        if any(o.start_s[0] < track.end_s[-1] and track.start_s[0] < o.end_s[-1] for o in better):
            if all(track.label != other.label for other in kept):
                findings.ignored[anonymous(track.label)] = "another column gives the same energy"
        else:
            kept.append(track)
    return kept


def _wholes(name: str, by_label: dict[str, list[Series]], findings: Findings) -> list[Series]:
    """Hours beside days are one channel twice; two alike that differ need a choice."""
    if name == "solar":
        for label, same in by_label.items():
            if len(same) > 1 and same_times(*same[:2]):  # two inverters, or the legs of one
                by_label[label] = [_of_one_label(same)]
                findings.assumed(f"The columns headed {quoted(anonymous(label))} were added up.")
    wholes = [(label, series) for label, same in by_label.items() for series in same]
    used = [whole for whole in wholes if whole[1].kwh.any()]
    for (label, first), (other_label, other) in pairwise(
        sorted(used, key=lambda whole: _usual_s(whole[1])) if len(used) > 1 else []
    ):
        mine, theirs = (a.kwh[overlaps(a, b)].sum() for a, b in ((first, other), (other, first)))
        if _usual_s(other) < 2 * _usual_s(first) and not np.isclose(mine, theirs, rtol=0.005):
            raise ambiguous(
                f"Both {quoted(anonymous(label))} and {quoted(anonymous(other_label))} look like "
                f"{name}, but they differ. Use `column` to set one to ignore, or both to {name} "
                "to add them up.",
                "column",
            )
    return [series for _, series in wholes]


def _merged(layers: list[Series]) -> Series:
    return merge({"": series} for series in layers)[""]


def _in_kwh(track: Track) -> Series:
    if track.start_s.min() < limits.FIRST_S - 86_400 or track.end_s.max() > limits.LAST_S + 86_400:
        raise unreadable(
            f"It has readings outside {limits.FIRST_YEAR} to {limits.LAST_YEAR}. Remove them."
        )
    length_s = track.end_s - track.start_s
    series = Series(track.start_s, track.end_s, track.kwh)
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
    if bought and sold and not net and np.minimum(bought.kwh, 0).sum() < -0.5 * sold.kwh.sum() < 0:
        net, bought = bought, None  # its negative figures are the export over again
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
    if net and (bought or sold):
        derived_kwh = channels["export" if bought else "import"].kwh
        if -np.minimum(derived_kwh, 0).sum() > 0.05 * np.abs(net.kwh).sum() > 0:
            raise ambiguous(
                f"Its net readings do not fit its {'import' if bought else 'export'}. Use `column` "
                "to say what each is, or to set one to ignore.",
                "column",
            )
