"""Settling what each track is, from its label, the tracks beside it and the time of day."""

import re
from dataclasses import replace
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.circuits import circuit_kind
from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.direction import (
    STRAY_SHARE,
    dark_share,
    face_the_grid,
    never_stops,
    refuse_swapped,
    runs_only_by_day,
    take_turns,
)
from homewatt.analysis.meter_files.doubts import (
    refuse_two_panels,
    refuse_unknown_beside_export,
    refuse_unknown_by_day,
)
from homewatt.analysis.meter_files.labels import anonymous, first_match, mentions, own_words, words
from homewatt.analysis.meter_files.options import ReadOptions, ambiguous, quoted
from homewatt.analysis.meter_files.tracks import HOME_ROLES, Findings, Track
from homewatt.shared.wording import listing

_MAIN_FIRST = (
    *("import", "grid", "usage", "total usage", "net", "net-export", "consumption", None),
    *("export", "generation", "solar", "named", "circuit"),
)
_READING_ROLES = (*_MAIN_FIRST, "battery")
_FLOWS = "import, export, solar or consumption"


def settle_roles(
    tracks: list[Track], options: ReadOptions, zone: ZoneInfo, findings: Findings
) -> list[Track]:
    """Each comes back as import, export, net, solar, consumption, battery or circuit, with a unit.

    A question about the unit and one about the flow are asked together.
    """
    for track in tracks:  # Green Button's channels and NEM12's streams, by their labels
        if role := options.role_of(track.label):
            track.role, track.part, track.by_hand = role, "extra", True
    tracks = _one_meter([track for track in tracks if track.role in _READING_ROLES], options)
    refuse_unknown_by_day(tracks, zone, findings)
    tracks = _without_idle_usage(tracks, findings)
    tracks = _without_copies(_without_strays(_routed(tracks), findings), findings)
    _find_circuits(tracks)
    _find_deliveries(tracks, zone, findings)
    refuse_two_panels(tracks)
    doubt = None
    if options.flow:
        _give_flow(tracks, options.flow)
    else:
        doubt = _doubt_of_flow(tracks, zone, findings)
        refuse_unknown_beside_export(tracks)
    unitless = [track for track in tracks if not track.unit]
    needs = {}
    if unitless and not options.unit:
        needs["unit"] = (
            f"It gives no unit for {quoted(anonymous(unitless[0].label))}. Set `unit` to kWh or Wh "
            "for energy, or kW or W for mean power."
        )
    if doubt:
        needs["flow"] = f"{doubt} Set `flow` to {_FLOWS}."
    if needs:
        raise ambiguous(" ".join(needs.values()), *needs)
    for track in unitless or (tracks if len({t.unit for t in tracks}) == 1 else ()):
        track.unit = options.unit or track.unit
    _settle_by_company(tracks, findings)
    refuse_swapped(tracks, zone)
    face_the_grid(tracks, zone, findings)
    return tracks


def _one_meter(tracks: list[Track], options: ReadOptions) -> list[Track]:
    """Meters that follow one another are one; those that run side by side need a choice."""
    meters = list(dict.fromkeys(track.meter for track in tracks))
    if len(meters) < 2 or options.meter == "all":
        return tracks
    if options.meter in meters:
        return [track for track in tracks if track.meter == options.meter]
    spans = sorted((str(t.role), t.start_s[0], t.end_s[-1], t.meter) for t in tracks)
    side_by_side = any(
        one[0] == other[0]
        and one[3] != other[3]
        and other[1] < one[2] - 86_400 * (one[1] < other[1])
        for one, other in pairwise(spans)
    )
    if side_by_side or options.meter:
        raise ambiguous(
            f"It holds several meters or homes: {listing([quoted(m) for m in meters[:8]])}. Set "
            "`meter` to one of them, or to all to add them up.",
            "meter",
        )
    return tracks


def _without_idle_usage(tracks: list[Track], findings: Findings) -> list[Track]:
    """A monitor that is fitted only to the panels still writes the home's use, as zeros."""
    if not any(track.role == "solar" and track.values.any() for track in tracks):
        return tracks
    homes = [track for track in tracks if track.role in HOME_ROLES]
    if findings.from_grid_meter or any(t.by_hand or t.values.any() for t in homes):
        return tracks
    findings.ignored |= {anonymous(track.label): "only zeros" for track in homes}
    return [track for track in tracks if track.role not in HOME_ROLES]


def _routed(tracks: list[Track]) -> list[Track]:
    """Where a file gives each path, such as "PV to battery", a path counts at both its ends."""
    ends = []
    for track in tracks:
        source, _, sink = words(track.label).partition(" to ")
        roles = first_match(source, vocabulary.SOURCES), first_match(sink, vocabulary.SINKS)
        ends.append(roles if all(roles) and not track.by_hand else ())
    if not any(roles[1:] == ("consumption",) for roles in ends):
        return tracks
    return [
        each
        for track, roles in zip(tracks, ends, strict=True)
        for each in [replace(track, role=role, part="path") for role in roles] or [track]
    ]


def _without_copies(tracks: list[Track], findings: Findings) -> list[Track]:
    """A column with only a unit that adds up to a labelled one says the same thing again."""
    bare = [t for t in tracks if t.role is None and t.unit and not re.search(r"\d", t.label)]
    if not bare:
        return tracks
    known_kwh = [t.kwh.sum() for t in tracks if t.unit and t.role not in (None, "named", "circuit")]
    copies = {id(t) for t in bare if np.isclose(t.kwh.sum(), known_kwh, rtol=0.02).any()}
    for track in tracks:
        if id(track) in copies:
            findings.ignored[anonymous(track.label)] = "another column gives the same energy"
    return [track for track in tracks if id(track) not in copies]


def _without_strays(tracks: list[Track], findings: Findings) -> list[Track]:
    """Beside columns with a unit, one with no unit and no meaning of its own is no energy.

    One `unit` cannot answer for both power and energy, so of those the energy is kept.
    """
    measured = {(track.role, track.part) for track in tracks if track.unit}
    has_energy = any(not t.unit and mentions(t.label, "energy") for t in tracks)
    kept = []
    for track in tracks:
        is_stray = measured and (
            track.role in (None, "named") or (track.role, track.part) in measured
        )
        is_power = has_energy and words(track.label).endswith(" power")
        if (is_stray or is_power) and not track.unit and not track.by_hand:
            _leave_out(track, "no unit", findings)
        else:
            kept.append(track)
    return kept


def _leave_out(track: Track, lack: str, findings: Findings) -> None:
    findings.ignored[anonymous(track.label)] = lack
    if track.values.any() and not (track.part or mentions(track.label, "demand|(start|end) read")):
        findings.assumed(
            f"{quoted(anonymous(track.label))} was left out, having {lack}. If it is energy, name "
            "it with `column`."
        )


def _find_circuits(tracks: list[Track]) -> None:
    """ "Shed usage" is a circuit if another column could be the home."""
    if any(mentions(track.label, vocabulary.MAINS) for track in tracks):
        for track in tracks:
            is_room = mentions(track.label, vocabulary.ROOM) and track.role in ("grid", "net")
            if is_room and not (track.by_hand or mentions(track.label, f"grid|{vocabulary.MAINS}")):
                track.role = "circuit"
    homes = [track for track in tracks if track.role in HOME_ROLES and not track.by_hand]
    if len({track.label for track in homes}) < 2:
        return
    own = {track.label: own_words(track.label) - vocabulary.HOME for track in tracks}
    shared = set.intersection(*(own[track.label] for track in homes))
    for track in homes:
        if track.role in ("usage", "consumption") and own[track.label] - shared and not track.part:
            wholes = (other for other in homes if not own[other.label] - shared)
            is_beside_whole = any(np.isin(track.start_s, other.start_s).any() for other in wholes)
            track.role = "circuit" if is_beside_whole else track.role


def _find_deliveries(tracks: list[Track], zone: ZoneInfo, findings: Findings) -> None:
    homes = [t for t in tracks if t.role in ("import", "usage") and not (t.part or t.by_hand)]
    if len(homes) != 2 or any(track.role in ("export", "solar") for track in tracks):
        return
    for track in homes:
        if mentions(track.label, vocabulary.EITHER_WAY) and runs_only_by_day(track, zone):
            track.role = "export"
            findings.assumed(f"{quoted(anonymous(track.label))} runs only by day, so it is export.")


def _main(tracks: list[Track]) -> list[Track]:
    """The main column, with the other parts of it."""
    free = [track for track in tracks if not track.by_hand and track.role in _MAIN_FIRST]
    if not free:
        return []
    first = min(free, key=lambda track: _MAIN_FIRST.index(track.role))
    if first.role in ("named", "circuit"):
        return [track for track in free if track.label == first.label]
    return [track for track in free if track.role == first.role]


def _give_flow(tracks: list[Track], flow: str) -> None:
    for track in _main(tracks):
        track.role = "net" if flow == "import" and track.role in ("net", "grid") else flow
        track.by_hand = True


def _doubt_of_flow(tracks: list[Track], zone: ZoneInfo, findings: Findings) -> str | None:
    main, roles = _main(tracks), {track.role for track in tracks}
    if not main or roles & HOME_ROLES or findings.circuits_are_whole:
        return None
    role, label = main[0].role, quoted(anonymous(main[0].label))
    if role in ("export", "solar", "generation"):
        if dark_share(main, zone) > STRAY_SHARE and "battery" not in roles:
            return f"{label} is labelled as generation or export, yet runs at night in {zone.key}."
        if roles == {"generation"} and not findings.from_utility:
            return f"{label} may be all that the panels made, or only what was sent to the grid."
        return None
    if role == "circuit" or (role == "named" and any(circuit_kind(t.label) for t in tracks)):
        return None
    if role is None and ("export" in roles or never_stops(main, zone)):
        findings.assumed(
            f"{label} was taken as energy bought from the grid: the file does not say, but it "
            "looks like it. If it is something else, undo this and set `flow`."
        )
        for track in main:
            track.role = "usage"
        return None
    return f"It does not say what {label} measures."


def _settle_by_company(tracks: list[Track], findings: Findings) -> None:
    def having(*roles: str | None) -> list[Track]:
        return [track for track in tracks if track.role in roles]

    def rename(old: str | None, new: str) -> None:
        for track in having(old):
            track.role = new

    rename("named", "circuit")
    is_monitor = bool(having("grid", "consumption", "solar", "battery")) or bool(
        having("circuit") and not findings.from_utility
    )
    rename("total usage", "consumption" if is_monitor else "usage")
    rename("generation", "solar" if having("export") or is_monitor else "export")
    for track in having("solar"):  # only a grid meter keeps a register for each tariff period
        track.role = "export" if track.part == "period" else track.role
    bought = [track for track in having("import", "grid") if track.part != "extra"]
    is_both_ways = having("import") and having("export")
    for track in having("grid"):
        is_net = is_both_ways or (having("export") and (track.values < 0).any())
        track.role = "net" if is_net else "import"
    usage, solar = having("usage"), having("solar")
    if solar and not solar[0].by_hand and not having("export", "net", "consumption", "battery"):
        label = quoted(anonymous(solar[0].label))
        if findings.from_grid_meter or (usage and not bought and take_turns(usage[0], solar[0])):
            findings.assumed(
                f"{label} was taken as energy sent to the grid, because the file looks like a "
                "grid meter's. If it is all that the panels made, undo this and use `column`."
            )
            rename("solar", "export")
        elif usage and not bought:
            findings.assumed(
                f"{label} was taken as all that the panels made, beside all that the home used. "
                "If they are what was exported and bought, undo this and use `column`."
            )
    rename("usage", "consumption" if bought or having("solar", "battery") else "import")
    for track in having(None):
        if having("import", "net", "consumption") or findings.circuits_are_whole:
            track.role = "circuit" if any(map(str.isdigit, track.label)) else None
        if track.role is None:
            _leave_out(track, "no clear meaning", findings)
    tracks[:] = [track for track in tracks if track.role]
