"""What chat asks of control. A device is named as the user named it, and control finds it."""

from datetime import date, time
from typing import Literal, get_args

from pydantic import BaseModel, Field

from homewatt.shared.contracts.autopilot import Activity

Verb = Literal[
    "set", "on", "off", "pause", "up", "down", "warmer", "cooler", "save", "charge", "discharge",
    "ready",
]  # fmt: skip
STARTING: tuple[Verb, ...] = ("on", "charge", "ready")
STOPPING: tuple[Verb, ...] = ("off", "pause")
PartOfDay = Literal["morning", "afternoon", "evening", "night"]
HOURS_OF: dict[PartOfDay, tuple[int, int]] = {
    "morning": (6, 12), "afternoon": (12, 18), "evening": (18, 22), "night": (22, 6),
}  # fmt: skip
OwnKind = Literal[
    "ev_charger", "dishwasher", "washing_machine", "clothes_dryer", "pool_pump", "other"
]
_OWN_KINDS: dict[str, OwnKind] = {kind: kind for kind in get_args(OwnKind)}
_OWN_KINDS |= {"washer": "washing_machine", "dryer": "clothes_dryer"}


class Moment(BaseModel):
    """Local wall time. With no day, it is the next time that the clock shows it."""

    clock: time | None = None
    day: date | None = None
    ambiguous: bool = Field(False, description="Neither am nor pm was said.")


class Timing(BaseModel):
    """With nothing filled in, it is on approval and for good."""

    now: bool = False
    day: date | None = Field(None, description="On which it starts.")
    part: PartOfDay | None = None
    start: Moment | None = None
    delay_minutes: float | None = Field(None, description="After `start`, or else from now.")
    end: Moment | None = None
    minutes: float | None = Field(None, description="How long it lasts.")
    not_before: Moment | None = None
    by: Moment | None = Field(None, description="When it must be done.")
    prices: Literal["cheap", "dear"] | None = Field(None, description="In which hours it runs.")
    weekdays: list[int] = Field([], description="On which it repeats. Monday is 0.")
    last_day: date | None = None

    @property
    def is_said(self) -> bool:
        return any(value for _, value in self)

    @property
    def has_hours(self) -> bool:
        """It says when to start, or leaves that to the prices."""
        return any((self.now, self.start, self.delay_minutes, self.not_before, self.prices))

    @property
    def is_stretch(self) -> bool:
        return any((self.end, self.minutes, self.last_day))


class Amount(BaseModel):
    value: float
    unit: str | None = Field(None, description="F, C, degrees, %, kWh, kW, W or rpm.")
    is_change: bool = False


class Proviso(BaseModel):
    """A test of a device's state, on which an order depends."""

    device: str
    test: Literal["above", "below", "running", "stopped", "plugged_in", "unplugged"]
    amount: Amount | None = None
    triggers: bool = Field(False, description="The order runs each time that it turns true.")


class Order(BaseModel):
    """What is wanted of one device."""

    device: str = Field("", description="Empty if none was named.")
    every: bool = Field(False, description="All the devices of that name, or all that are on.")
    verb: Verb = "set"
    amounts: list[Amount] = []
    options: list[str] = Field([], description="Modes, cycles and settings: `eco`, `reserve`.")
    timing: Timing = Timing()

    @property
    def says_what(self) -> bool:
        return bool(self.verb != "set" or self.amounts or self.options)


class AboutDevices(BaseModel):
    choices: list[str] = Field([], description="The devices that the user is asked to pick from.")
    chosen: list[str] = Field([], description="The user's replies to such questions.")


class Proposing(AboutDevices):
    orders: list[Order] = []
    spared: list[str] = Field([], description="Devices to leave alone.")
    proposal_id: str | None = Field(None, description="Its proposal, which a correction replaces.")


class Command(Proposing):
    kind: Literal["command"] = "command"
    provisos: list[Proviso] = []


class Plan(Proposing):
    """The cheapest 24 hours, for the devices in `orders` or for all."""

    kind: Literal["plan"] = "plan"
    everything: bool = False
    limits: list[Amount] = Field([], description="On the home's draw, or the two ends of comfort.")
    timing: Timing = Timing()


class Setback(Proposing):
    """Using less for a time, with the devices in `orders` or with all."""

    kind: Literal["trip", "grid_event"]
    timing: Timing = Timing()
    temperature: Amount | None = None


class Status(AboutDevices):
    kind: Literal["status"] = "status"
    devices: list[str] = Field([], description="With none, the whole home.")
    about: Literal["state", "abilities", "schedule", "offline", "running"] = "state"
    figure: str = Field("", description="The one that was asked for, such as `setpoint`.")
    whether: Literal["", "on", "off", "plugged_in", "charged"] = ""


class ProposalTalk(BaseModel):
    """Words about a proposal. They never decide one."""

    kind: Literal["proposal_talk"] = "proposal_talk"
    about: Literal["outcome", "why", "cost", "monthly_cost", "cancel", "end_trip", "hold_back"]
    devices: list[str] = []
    subject: Command | Plan | Setback | None = Field(None, description="What made the proposal.")


class AutopilotTalk(BaseModel):
    """A question on autopilot. A wish to `manage` it is shown where that is done."""

    kind: Literal["autopilot"] = "autopilot"
    about: Literal["saved", "why", "status", "manage"]
    device: str = ""
    first: date | None = None
    last: date | None = None
    overnight: bool = False
    activity: Activity | None = None


class BestStart(BaseModel):
    """When to start things by hand or on their own timers. With none, all that were described."""

    kind: Literal["best_start"] = "best_start"
    things: list[OwnKind] = []
    timing: Timing = Timing()
    power_kw: float | None = None
    hours: float | None = None
    energy_kwh: float | None = None
    capacity_kwh: float | None = None
    charge_percent: float | None = None
    target_percent: float | None = None
    is_described: bool = Field(False, description="It says what the thing is like, to be kept.")


def own_kind(kinds: tuple[str, ...]) -> OwnKind | None:
    """From the kinds of a thing in the lexicon, or of a device."""
    return next((_OWN_KINDS[kind] for kind in kinds if kind in _OWN_KINDS), None)


ControlRequest = Command | Plan | Setback | Status | ProposalTalk | BestStart | AutopilotTalk
