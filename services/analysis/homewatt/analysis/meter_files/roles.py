"""Settling what each track is, from its label, the tracks beside it and the time of day."""

from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.circuits import circuit_kind
from homewatt.analysis.meter_files.labels import anonymous, own_words
from homewatt.analysis.meter_files.options import ReadOptions, ambiguous, quoted
from homewatt.analysis.meter_files.tracks import Findings, Track
from homewatt.analysis.meter_files.wall_clock import wall_of
from homewatt.shared.wording import listing

_MAIN_FIRST = (
    *("import", "grid", "usage", "total usage", "net", "consumption", None),
    *("export", "generation", "solar", "named", "circuit"),
)
_READING_ROLES = (*_MAIN_FIRST, "battery")
_HOME_ROLES = {"import", "grid", "usage", "total usage", "net", "consumption"}
_STRAY_SHARE = 0.03  # what an inverter on standby may show at night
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
    tracks = _without_strays(tracks, findings)
    _find_circuits(tracks)
    doubt = None
    if options.flow:
        _give_flow(tracks, options.flow)
    else:
        doubt = _doubt_of_flow(tracks, zone, findings)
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
    _face_the_grid(tracks, zone, findings)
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


def _without_strays(tracks: list[Track], findings: Findings) -> list[Track]:
    """Beside columns with a unit, one with no unit and no meaning of its own is no energy."""
    measured = {(track.role, track.part) for track in tracks if track.unit}
    kept = []
    for track in tracks:
        is_stray = track.role in (None, "named") or (track.role, track.part) in measured
        if measured and not track.unit and is_stray and not track.by_hand:
            _leave_out(track, "no unit", findings)
        else:
            kept.append(track)
    return kept


def _leave_out(track: Track, lack: str, findings: Findings) -> None:
    findings.ignored[anonymous(track.label)] = lack
    if track.values.any() and not track.part:
        findings.assumed(
            f"{quoted(anonymous(track.label))} was left out, having {lack}. If it is energy, name "
            "it with `column`."
        )


def _find_circuits(tracks: list[Track]) -> None:
    """ "Shed usage" is a circuit if another column could be the home."""
    homes = [track for track in tracks if track.role in _HOME_ROLES and not track.by_hand]
    if len({track.label for track in homes}) < 2:
        return
    own = {track.label: own_words(track.label) for track in tracks}
    shared = set.intersection(*(own[track.label] for track in homes))
    for track in homes:
        if track.role in ("usage", "consumption") and own[track.label] - shared and not track.part:
            wholes = (other for other in homes if not own[other.label] - shared)
            is_beside_whole = any(np.isin(track.start_s, other.start_s).any() for other in wholes)
            track.role = "circuit" if is_beside_whole else track.role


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
    if not main or roles & _HOME_ROLES or findings.circuits_are_whole:
        return None
    role, label = main[0].role, quoted(anonymous(main[0].label))
    at_night = _night_share(main, zone)
    if role in ("export", "solar", "generation"):
        if at_night is not None and at_night > _STRAY_SHARE and "battery" not in roles:
            return f"{label} is labelled as generation or export, yet runs at night in {zone.key}."
        if roles == {"generation"} and not findings.from_utility:
            return f"{label} may be all that the panels made, or only what was sent to the grid."
        return None
    if role == "circuit" or (role == "named" and any(circuit_kind(t.label) for t in tracks)):
        return None
    if role is None and at_night is not None and at_night > _STRAY_SHARE:
        findings.assumed(
            f"{label} was taken as energy bought from the grid: the file does not say, but it "
            "shows use at night. If it is something else, undo this and set `flow`."
        )
        for track in main:
            track.role = "usage"
        return None
    return f"It does not say what {label} measures."


def _at_night(track: Track, zone: ZoneInfo) -> NDArray[np.bool_]:
    hours = wall_of(track.start_s, zone) // 3600 % 24
    return (track.end_s - track.start_s <= 2 * 3600) & ((hours >= 23) | (hours < 4))


def _face_the_grid(tracks: list[Track], zone: ZoneInfo, findings: Findings) -> None:
    """Some inverters count export as positive. With no battery, a home can only buy at night."""
    solar_at_night = _night_share([track for track in tracks if track.role == "solar"], zone)
    if (solar_at_night or 0) > _STRAY_SHARE or any(track.role == "battery" for track in tracks):
        return
    for track in tracks:
        if track.role in ("import", "net") and (track.values < 0).any():
            dark = _at_night(track, zone)
            if dark.sum() >= 10 and (track.values[dark] < 0).mean() > 0.9:
                track.values = 0.0 - track.values
                findings.assumed(
                    f"{quoted(anonymous(track.label))} is negative at night, so its negative "
                    "figures were taken as energy bought."
                )


def _night_share(tracks: list[Track], zone: ZoneInfo) -> float | None:
    """Of all the energy, the share from 23:00 to 04:00; None if the readings cannot show it."""
    night = total = 0.0
    seen = False
    for track in tracks:
        dark = _at_night(track, zone)
        seen |= bool(dark.any())
        night += np.abs(track.values[dark]).sum()
        total += np.abs(track.values).sum()
    return night / total if seen and total > 0.05 else None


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
    rename("grid", "import")
    usage, solar = having("usage"), having("solar")
    bought = [track for track in having("import") if track.part != "extra"]
    if usage and solar and not bought and not having("export") and _take_turns(usage[0], solar[0]):
        findings.assumed(
            f"{quoted(anonymous(solar[0].label))} was taken as energy sent to the grid, because "
            "use stops while it runs, as on a utility's meter. If not, undo this and use `column`."
        )
        rename("solar", "export")
    rename("usage", "consumption" if bought or having("solar", "battery") else "import")
    for track in having(None):
        if having("import", "net", "consumption") or findings.circuits_are_whole:
            track.role = "circuit" if any(map(str.isdigit, track.label)) else None
        if track.role is None:
            _leave_out(track, "no clear meaning", findings)
    tracks[:] = [track for track in tracks if track.role]


def _take_turns(usage: Track, solar: Track) -> bool:
    """A home never stops using power, but a grid meter stops while the home exports."""
    _, mine, theirs = np.intersect1d(usage.start_s, solar.start_s, return_indices=True)
    running = solar.values[theirs] > 0
    return bool(running.sum() >= 4 and (usage.values[mine][running] == 0).mean() > 0.3)
