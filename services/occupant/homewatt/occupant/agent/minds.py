"""What decides for an occupant, and what it is told."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from pydantic import BaseModel, Field

from homewatt.occupant.agent.memory import Entry
from homewatt.occupant.agent.persona import Persona
from homewatt.occupant.agent.wire import Action, Environment, SignalResponse, settable_c
from homewatt.occupant.survey.codes import category_of
from homewatt.occupant.willingness import SignalType

STEP_IMPORTANCE = 3
STEPS_BETWEEN_ADJUSTMENTS = 2
THERMOSTAT_PATIENCE_HOURS = 2
CAN_WAIT = ("washer", "dryer", "dishwasher", "ev_charger", "pool_pump", "water_heater")

_ROOMS = {
    "sleeping": ("master_bedroom", "bedroom"),
    "laundry": ("laundry_room",),
    "food_prep": ("kitchen",),
    "eating": ("dining_room", "kitchen"),
    "tv": ("living_room",),
    "exercise": ("living_room",),
    "work": ("home_office", "living_room"),
    "other": ("living_room",),
}
_OUTSIDE = ("away", "outside")


class Bearing(BaseModel):
    """What an occupant carries from one step to the next, besides memories."""

    steps: int = 0
    now: datetime | None = None
    utc_offset_s: float | None = Field(None, description="The first seen; `now` is kept in it.")
    stepped_at: datetime | None = None
    code: str | None = None
    at_home: bool = True
    last_action: Action | None = None
    reflected_at: datetime | None = None
    usual_setpoint_c: float | None = None
    chosen_setpoint_c: float | None = None
    adjusted_at: datetime | None = None
    adjusted_on_step: int = -STEPS_BETWEEN_ADJUSTMENTS
    cutting_back_until: datetime | None = None
    fatigue: float = 0
    on_since: dict[str, datetime] = {}
    paused: list[str] = Field([], description="Switched off to cut back; to be switched on again.")


@dataclass(frozen=True)
class Situation:
    persona: Persona
    seed: int
    environment: Environment
    now: datetime
    code: str
    at_home: bool
    wfh_today: bool
    bearing: Bearing
    memories: Sequence[Entry]
    extra_context: str | None

    @property
    def category(self) -> str:
        return category_of(self.code)

    @property
    def awake_at_home(self) -> bool:
        return self.at_home and self.category != "sleeping"

    @property
    def cutting_back(self) -> bool:
        return self.now < (self.bearing.cutting_back_until or self.now)

    @property
    def usual_setpoint_c(self) -> float:
        return settable_c(self.bearing.usual_setpoint_c or self.persona.preferred_c)

    @property
    def hours_since_adjusting(self) -> float:
        then = self.bearing.adjusted_at
        return (self.now - then).total_seconds() / 3600 if then else float("inf")

    @property
    def can_adjust(self) -> bool:
        """From away, only with a smart thermostat or on the way out."""
        in_reach = self.at_home or self.bearing.at_home or self.has_smart_thermostat
        steps_since = self.bearing.steps - self.bearing.adjusted_on_step
        return in_reach and steps_since >= STEPS_BETWEEN_ADJUSTMENTS

    @property
    def has_smart_thermostat(self) -> bool:
        return "smart_thermostat" in self.persona.appliances

    @property
    def fitting_room(self) -> str | None:
        """The listed room that suits the activity. Away, that is one named away or outside."""
        listed = {room.room_id for room in self.environment.rooms}
        fitting = _ROOMS.get(self.category, ()) if self.at_home else _OUTSIDE
        return next((room for room in fitting if room in listed), None)

    def chance(self, *purpose: object) -> float:
        """In [0, 1), and the same for the same occupant and purpose."""
        return random.Random(repr((self.persona.stratum, self.seed, purpose))).random()


@dataclass(frozen=True)
class Decision:
    action: Action
    note: str | None = None
    importance: float = STEP_IMPORTANCE


class Mind(Protocol):
    @property
    def name(self) -> str: ...

    def decide(self, situation: Situation) -> Decision: ...

    def respond(self, situation: Situation, signal: SignalType, content: str) -> SignalResponse: ...

    def reflect(self, persona: Persona, entries: Sequence[Entry]) -> list[str]:
        """Up to three insights."""


class MockMind:
    """Does nothing and accepts everything, for testing what surrounds an agent."""

    name = "mock"

    def decide(self, situation: Situation) -> Decision:
        return Decision(Action(reasoning="Mock: no action."))

    def respond(self, situation: Situation, signal: SignalType, content: str) -> SignalResponse:
        return SignalResponse(response="accepted", reasoning="Mock: accepted.")

    def reflect(self, persona: Persona, entries: Sequence[Entry]) -> list[str]:
        return [f"Mock insight {number}." for number in (1, 2, 3)]
