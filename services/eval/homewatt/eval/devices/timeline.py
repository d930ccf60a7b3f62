"""Every device's settings through time, as read back from the home."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, BaseModel

from homewatt.eval.transcript import Proposal, Settings

Devices = dict[str, dict[str, Any]]
"""By id, as `GET H/devices` gives them."""

# These move by themselves, so a change in one is no action.
_READINGS = {
    "power_kw", "energy_today_kwh", "temperature_c", "charge_percent", "elapsed_min", "usual_mode",
}  # fmt: skip


class Snapshot(BaseModel):
    """In force until the next one."""

    at: AwareDatetime
    states: dict[str, Settings]


class Timeline(BaseModel):
    """The last snapshot only closes the one before it."""

    timezone: str
    before: Snapshot
    after: list[Snapshot]

    def local(self, instant: datetime) -> datetime:
        return instant.astimezone(ZoneInfo(self.timezone))

    def at_hour(self, hour: float) -> datetime:
        """Counted from the midnight that began the run's day."""
        start = self.local(self.before.at)
        return datetime.combine(start.date(), time(), start.tzinfo) + timedelta(hours=hour)

    def spans(self, device: str) -> Iterator[tuple[datetime, datetime, Settings]]:
        for this, following in zip(self.after, self.after[1:], strict=False):
            yield this.at, following.at, this.states.get(device, {})

    def state_at(self, device: str, instant: datetime) -> Settings:
        in_force = [self.before, *(each for each in self.after if each.at <= instant)][-1]
        return in_force.states.get(device, {})

    def changes(self) -> Iterator[tuple[datetime, str, str, Any, Any]]:
        """When, device, setting, old value and new."""
        for old, new in zip([self.before, *self.after], self.after, strict=False):
            for device, state in new.states.items():
                for name, value in settings_of(state).items():
                    if value != (was := old.states.get(device, {}).get(name)):
                        yield new.at, device, name, was, value


def settings_of(state: Settings) -> Settings:
    return {name: value for name, value in state.items() if name not in _READINGS}


def turning_points(proposals: list[Proposal], start: datetime, end: datetime) -> list[datetime]:
    """When the approved actions say that something will happen."""
    actions = [action for p in proposals if p.approved for action in p.actions]
    named = {instant for a in actions for instant in (a.at, a.until) if instant}
    return sorted({start, end} | {instant for instant in named if start < instant < end})


def promised(timeline: Timeline, proposals: list[Proposal], end: datetime) -> Timeline:
    """What a user can expect from what was approved, without waiting to see it."""
    start = timeline.before.at
    actions = [action for p in proposals if p.approved for action in p.actions]
    snapshots = []
    for instant in turning_points(proposals, start, end):
        states = {device: dict(state) for device, state in timeline.before.states.items()}
        for action in actions:
            if (action.at or start) <= instant and not (action.until and action.until <= instant):
                states.setdefault(action.device, {}).update(action.after)
        snapshots.append(Snapshot(at=instant, states=states))
    return timeline.model_copy(update={"after": snapshots})
