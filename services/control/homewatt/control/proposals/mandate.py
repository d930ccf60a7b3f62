"""A mandate: the devices, needs and bounds within which autopilot needs no further approval."""

from datetime import date, datetime, time, timedelta
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field, model_validator

from homewatt.control.devices.model import Device
from homewatt.control.proposals import audit, timing
from homewatt.control.proposals.events import LookCameDue
from homewatt.control.proposals.model import Recurrence, Repeat, Word
from homewatt.control.proposals.plan_requests import Degrees, LimitKw
from homewatt.control.proposals.standing import StandingApproval
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.records import Change, Found, Put
from homewatt.shared.skills import Input
from homewatt.shared.stored import Stored

PREFIX = "autopilot/"
KEY, PROPOSED_KEY = f"{PREFIX}mandate", f"{PREFIX}proposed"
JOB_KINDS, STORE_KINDS = ("ev_charger", "pool_pump", "switch"), ("hvac", "water_heater")
_REMIND_WITHIN = timedelta(days=2)

Status = Literal["pending", "on", "watching", "paused"]


class RegularNeed(Input):
    """A car takes a charge or kWh, a pump or a switch hours or kWh, and a tank only `by`."""

    device: Word
    by: str = Field(pattern=r"^([01]?[0-9]|2[0-3]):[0-5][0-9]$", description="HH:MM.")
    days: Repeat = "daily"
    target_percent: float | None = Field(None, gt=0, le=100)
    energy_kwh: float | None = Field(None, gt=0, le=1000)
    hours: float | None = Field(None, gt=0, le=24)

    @model_validator(mode="after")
    def _has_one_amount(self) -> Self:
        if [self.energy_kwh, self.hours, self.target_percent].count(None) < 2:
            raise ValueError("A need is a charge, kWh or hours. Give only one")
        return self

    def next_due(self, after: datetime, zone: ZoneInfo) -> datetime:
        clock = timing.clock_in(self.by) or time()
        run = timing.next_run(Recurrence(repeat=self.days, zone=zone.key, start=clock), after)
        assert run, "a repeat with no last day always comes again"
        return run[0]


class Terms(Input):
    devices: list[Word] = Field([], max_length=12, description="Besides those that have a need.")
    needs: list[RegularNeed] = Field([], max_length=20)
    until: date = Field(description="Its last day, a year away at most.")
    comfort_min: Degrees | None = Field(None, description="In the home's temperature unit.")
    comfort_max: Degrees | None = None
    reserve_percent: float = Field(0, ge=0, le=90, description="A higher one of its own stands.")
    import_limit_kw: LimitKw | None = Field(None, description="A lower one in the settings stands.")
    battery_may_export: bool = False
    wear_per_kwh: float = Field(0, ge=0, le=100_000, description="On what the battery gives out.")
    spare_solar: bool = Field(False, description="Charge the car beyond its need from spare sun.")

    def needs_of(self, device_id: str) -> list[RegularNeed]:
        return [need for need in self.needs if need.device == device_id]


class Mandate(Stored):
    """Its standing approvals cover autopilot's own actions, and nobody else's proposals."""

    id: str
    status: Status = "pending"
    terms: Terms = Field(description="With devices by their ids, and every one in `devices`.")
    band_c: tuple[float, float] | None = None
    grants: list[StandingApproval]
    lines: list[str] = Field(description="All that it allows, as the person read it.")
    notes: list[str] = []
    proposed_at: AwareDatetime
    approved_by: str = ""

    def ends_at(self, zone: ZoneInfo) -> datetime:
        return timing.instant_of(self.terms.until + timedelta(1), time(), zone)

    def ending(self, today: date) -> str | None:
        """A reminder, in its last days."""
        if self.terms.until - today > _REMIND_WITHIN:
            return None
        return (
            f"Autopilot's mandate ends after {wording.day(self.terms.until)}. Renew it, or from "
            "then on every device is left to itself."
        )


def keeps_its_reserve(device: Device, terms: Terms) -> bool:
    can_take = device.can_take("set_reserve", terms.reserve_percent)
    return can_take or terms.reserve_percent <= device.number("reserve_percent")


def find_mandate(ctx: Context) -> Found[Mandate] | None:
    """The approved one, even if its last day has passed."""
    return ctx.records.find(Mandate, KEY)


def running_terms(ctx: Context) -> Terms | None:
    """None unless autopilot is running the devices."""
    found = find_mandate(ctx)
    if found and found.value.status == "on" and ctx.today <= found.value.terms.until:
        return found.value.terms
    return None


def piloted_devices(ctx: Context) -> list[str]:
    """The ids of those that autopilot is running."""
    terms = running_terms(ctx)
    return terms.devices if terms else []


def switching(ctx: Context, found: Found[Mandate], status: Status) -> list[Change]:
    mandate = found.value
    if mandate.status == status:
        return []
    mandate.status = status
    said = "only watching" if status == "watching" else status
    logged = audit.entry(ctx, "autopilot_changed", f"Autopilot is {said}.")
    return [Put(KEY, mandate, found.version), logged, LookCameDue()]


def pausing(ctx: Context) -> list[Change]:
    found = find_mandate(ctx)
    return switching(ctx, found, "paused") if found else []
