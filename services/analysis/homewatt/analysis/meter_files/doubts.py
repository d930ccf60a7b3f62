"""Questions about columns whose meaning could change a total."""

import re
from zoneinfo import ZoneInfo

from homewatt.analysis.meter_files.direction import runs_only_by_day
from homewatt.analysis.meter_files.labels import anonymous, own_words, words
from homewatt.analysis.meter_files.options import ambiguous, quoted
from homewatt.analysis.meter_files.tracks import HOME_ROLES, Findings, Track


def refuse_unknown_by_day(tracks: list[Track], zone: ZoneInfo, findings: Findings) -> None:
    """Energy that runs only by day may be export under a name that the vocabulary lacks."""
    if len(tracks) < 2 or any(t.role in ("export", "generation", "solar") for t in tracks):
        return
    for track in tracks:
        is_energy = findings.from_utility if track.unit else "kwh" in track.label.lower()
        if track.role == "named" and is_energy and runs_only_by_day(track, zone):
            raise ambiguous(
                f"{quoted(anonymous(track.label))} runs only by day, and its name does not say "
                "what it is. Use `column` to set it to export, solar, circuit or ignore.",
                "column",
            )


def refuse_unknown_beside_export(tracks: list[Track]) -> None:
    """A meter that counts export counts import too, whatever it calls it."""
    roles = {track.role for track in tracks}
    unknown = [track for track in tracks if track.role == "named"]
    if unknown and "export" in roles and not roles & HOME_ROLES:
        raise ambiguous(
            f"It has export but no import, and does not say what "
            f"{quoted(anonymous(unknown[0].label))} is. Use `column` to set it to import, circuit "
            "or ignore.",
            "column",
        )


def refuse_two_panels(tracks: list[Track]) -> None:
    """One may be fed from the other, and adding them would count it twice."""
    first: dict[tuple[str, ...], Track] = {}
    for track in tracks:
        phase = re.search(r"\bmains? ?([abc123])\b", words(track.label))
        if phase and track.role in HOME_ROLES and not track.by_hand:
            other = first.setdefault((phase[1], track.meter, str(track.role)), track)
            if own_words(other.label) != own_words(track.label):
                raise ambiguous(
                    f"{quoted(anonymous(other.label))} and {quoted(anonymous(track.label))} are "
                    "the mains of two panels. Use `column` to set a subpanel's to circuit, or all "
                    "to import to add them up.",
                    "column",
                )
