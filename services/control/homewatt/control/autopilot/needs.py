"""What a charger or a pump still needs, and whether that is at risk."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from homewatt.control.devices.model import Device
from homewatt.control.planning.home.jobs import full_power_kw, kwh_per_percent
from homewatt.control.proposals import timing
from homewatt.control.proposals.mandate import RegularNeed, Terms
from homewatt.shared.contracts.autopilot import NeedAtRisk, RiskCause
from homewatt.shared.domain import wording
from homewatt.shared.home import Home

HOUR = timedelta(hours=1)
CLOSE_ENOUGH_KWH = 0.9  # about a point of a car's charge, which it may round down
_NEGLIGIBLE_KWH = 0.05
_WARN_WITHIN = timedelta(hours=9)
_BEFORE_BEDTIME, _NOON = time(21), time(12)
_CAUSES: dict[RiskCause, str] = {
    "unplugged": "the car is not plugged in",
    "offline": "it is offline",
    "not_drawing": "it is switched on, but takes no power",
    "overridden": "someone else has taken it over",
    "too_little_time": "there is not enough time left",
    "mandate_ends": "autopilot's mandate ends before then",
}


@dataclass(frozen=True)
class Due:
    by: datetime
    energy_kwh: float  # from the wall, still to be given
    target_percent: float | None
    text: str  # such as `80% by Wed Jul 11, 06:30`

    @property
    def is_met(self) -> bool:
        return self.energy_kwh < _NEGLIGIBLE_KWH


def due_for(
    device: Device, terms: Terms, home: Home, now: datetime, given_kwh: float
) -> Due | None:
    """The next deadline, with whatever a later one could not get after it."""
    needs = [(need.next_due(now, home.zone), need) for need in terms.needs_of(device.id)]
    if not needs:
        return None
    by, first = min(needs, key=lambda each: (each[0], -_owed_kwh(device, each[1], given_kwh)))
    energy_kwh = max(
        _owed_kwh(device, need, given_kwh) - (at - by) / HOUR * full_power_kw(device)
        for at, need in needs
        if at == by or need.target_percent
    )
    amount = wording.kwh(first.energy_kwh) if first.energy_kwh else f"{first.hours or 0:g} h"
    amount = f"{first.target_percent:g}%" if first.target_percent else amount
    text = f"{amount} by {timing.said(by, home.zone)}"
    return Due(by, max(0, energy_kwh), first.target_percent, text)


def risk_to(device: Device, due: Due, now: datetime, cause: RiskCause) -> NeedAtRisk | None:
    """For something that stands in the way now. None while there is time for it to pass.

    `now` is in local time.
    """
    takes = due.energy_kwh / full_power_kw(device) * HOUR
    warn_from, by = due.by - takes - HOUR, due.by.astimezone(now.tzinfo)
    if cause != "overridden":
        warn_from = min(warn_from, due.by - _WARN_WITHIN)
        if by.time() < _NOON:
            eve = datetime.combine(by.date() - timedelta(1), _BEFORE_BEDTIME, now.tzinfo)
            warn_from = min(warn_from, eve)
    is_early = now < warn_from and cause not in ("too_little_time", "mandate_ends")
    if is_early or due.energy_kwh < CLOSE_ENOUGH_KWH:
        return None
    text = f"{device.name} may miss {due.text}: {_CAUSES[cause]}."
    if cause != "too_little_time" and due.by - takes > now:
        text += f" It needs about {max(0.1, round(takes / HOUR, 1)):g} h."
    return NeedAtRisk(device=device.id, by=due.by, cause=cause, text=text)


def _owed_kwh(device: Device, need: RegularNeed, given_kwh: float) -> float:
    if not need.target_percent:
        return (need.energy_kwh or (need.hours or 0) * full_power_kw(device)) - given_kwh
    target = need.target_percent
    if not device.can("set_charge_limit"):
        target = min(target, device.number("charge_limit_percent", 100))
    if per_percent := kwh_per_percent(device):
        return (target - device.number("charge_percent")) * per_percent
    return target / 100 * (device.ratings.capacity_kwh or 0) - given_kwh  # unknown, so empty
