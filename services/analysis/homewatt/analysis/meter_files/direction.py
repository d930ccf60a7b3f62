"""Which way energy flows, as far as the time of day and the other columns show."""

from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.meter_files.labels import anonymous
from homewatt.analysis.meter_files.options import ambiguous, quoted
from homewatt.analysis.meter_files.tracks import Findings, Track
from homewatt.analysis.meter_files.wall_clock import wall_of
from homewatt.analysis.series import Floats

STRAY_SHARE = 0.03  # what an inverter on standby may show in the dark


def _at_night(track: Track, zone: ZoneInfo) -> NDArray[np.bool_]:
    hours = wall_of(track.start_s, zone) // 3600 % 24
    return (track.end_s - track.start_s <= 2 * 3600) & ((hours >= 23) | (hours < 4))


def dark_share(tracks: list[Track], zone: ZoneInfo) -> float:
    """Of all the energy, the share from 21:00 to 04:00; 0 if the readings cannot show it."""
    dark = total = 0.0
    for track in tracks:
        hours = wall_of(track.start_s, zone) // 3600 % 24
        is_dark = (track.end_s - track.start_s <= 2 * 3600) & ((hours >= 21) | (hours < 4))
        dark += np.abs(track.values[is_dark]).sum()
        total += np.abs(track.values).sum()
    return dark / total if total > 0.05 else 0


def never_stops(tracks: list[Track], zone: ZoneInfo) -> bool:
    """As a home's use does, it runs all night. Panels logged in another zone run for part of it."""
    nights = [track.values[_at_night(track, zone)] for track in tracks]
    runs = any(len(night) and (night > 0).mean() > 0.8 for night in nights)
    return runs and dark_share(tracks, zone) > STRAY_SHARE


def runs_only_by_day(track: Track, zone: ZoneInfo) -> bool:
    shows_nights = _at_night(track, zone).any() and track.values.any()
    return bool(shows_nights and dark_share([track], zone) < STRAY_SHARE)


def refuse_swapped(tracks: list[Track], zone: ZoneInfo) -> None:
    """ "Delivered" and "received" mean the opposite when a file takes the customer's side."""
    bought, sold = ([t for t in tracks if t.role == role] for role in ("import", "export"))
    if not (bought and sold) or any(t.by_hand or t.role == "battery" for t in tracks):
        return
    if never_stops(sold, zone) and all(runs_only_by_day(track, zone) for track in bought):
        raise ambiguous(
            f"{quoted(anonymous(sold[0].label))} reads as export but runs all night in {zone.key}, "
            f"and {quoted(anonymous(bought[0].label))} only by day. Use `column` to say which is "
            "import and which export, or `file_timezone` if its times are another zone's.",
            "column",
        )


def take_turns(usage: Track, solar: Track) -> bool:
    """A home never stops using power, but a grid meter stops while the home exports."""
    _, mine, theirs = np.intersect1d(usage.start_s, solar.start_s, return_indices=True)
    running = solar.values[theirs] > 0
    return bool(running.sum() >= 4 and (usage.values[mine][running] == 0).mean() > 0.3)


def face_the_grid(tracks: list[Track], zone: ZoneInfo, findings: Findings) -> None:
    """Some inverters count export as positive. Afterwards, positive is always energy bought."""
    is_stated = {"import", "export"} <= {track.role for track in tracks}
    for track in tracks:
        if track.role == "net-export":
            track.role, track.values = "net", 0.0 - track.values
        elif track.by_hand or track.role not in ("import", "net") or track.values.min() >= 0:
            continue
        elif not (is_stated and track.role == "net") and _is_reversed(track, tracks, zone):
            track.values = 0.0 - track.values
            findings.assumed(
                f"The negative figures of {quoted(anonymous(track.label))} were taken as energy "
                "bought. If they were exported, undo this and set it to net with `column`."
            )


def _is_reversed(grid: Track, tracks: list[Track], zone: ZoneInfo) -> bool:
    def beside(role: str) -> list[Floats]:
        return [t.kwh for t in tracks if t.role == role and np.array_equal(t.start_s, grid.start_s)]

    if (loads := beside("consumption")) and not grid.part:
        need_kwh, battery_kwh = loads[0] - sum(beside("solar")), sum(beside("battery")[:1])
        as_is, turned = (
            min(np.abs(need_kwh - sign * grid.kwh - way * battery_kwh).sum() for way in (1, -1))
            for sign in (1, -1)
        )
        if min(as_is, turned) < 0.5 * max(as_is, turned):
            return bool(turned < as_is)
    night = grid.values[_at_night(grid, zone)]
    if len(night) < 10 or (night < 0).mean() <= 0.9:
        return False
    solar = [track for track in tracks if track.role == "solar"]
    if dark_share(solar, zone) > STRAY_SHARE:  # the file's night is not the home's
        return False
    has_battery = any(track.role == "battery" for track in tracks)
    if (solar and not has_battery) or grid.values.max() <= 0:
        return True
    raise ambiguous(
        f"{quoted(anonymous(grid.label))} is negative at night in {zone.key}. Use `column` to set "
        "it to net if positive figures were bought, or to net-export if they were exported; and "
        "`file_timezone` if its times are another zone's.",
        "column",
    )
