"""The agent: a persona, a schedule, a memory and a mind."""

import logging
import random
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Self

from homewatt.occupant import willingness
from homewatt.occupant.agent import action_limits, plugins
from homewatt.occupant.agent.base_classes import BasePersona, BaseScheduler
from homewatt.occupant.agent.behavioural import BehaviouralMind
from homewatt.occupant.agent.memory import Memory
from homewatt.occupant.agent.minds import CAN_WAIT, Bearing, Decision, Mind, Situation
from homewatt.occupant.agent.persona import Persona
from homewatt.occupant.agent.schedulers import Scheduler
from homewatt.occupant.agent.wire import Action, Environment, SignalResponse, Step, checked_code
from homewatt.occupant.steps import STEP
from homewatt.occupant.survey.codes import category_of, place_of
from homewatt.shared.errors import Invalid, NewerFormat, Unavailable

SAVE_FORMAT = 1
_RECALLED = 5
_MOVE_IMPORTANCE, _SIGNAL_IMPORTANCE = 2, 7
_MOVES_UNPROMPTED = ("sleeping", "laundry")
_LONGEST_QUOTE = 300
_REPEATED_HOURS = (1, 2, 3, 23)  # where autumn's clock change falls, around the world

log = logging.getLogger(__name__)


class Occupant:
    """A step or a signal that raises changes nothing but counts of recall, and can be retried."""

    def __init__(
        self,
        stratum: str | Persona | BasePersona = "O1",
        seed: int = 0,
        *,
        mind: Mind | None = None,
        scheduler: str | Scheduler = "atus",
        memory: Memory | str = "stream",
    ) -> None:
        if isinstance(stratum, str):
            self.persona = plugins.persona_from(plugins.STRATA.get(stratum), seed)
        else:
            self.persona = plugins.as_persona(stratum)
        self.stratum = stratum if isinstance(stratum, str) else self.persona.stratum
        self.seed = seed
        if isinstance(scheduler, str):
            self.scheduler_name, make = scheduler, plugins.SCHEDULERS.get(scheduler)
            self.scheduler = plugins.scheduler_from(make, self.persona, self.stratum, seed)
        else:
            self.scheduler_name, self.scheduler = type(scheduler).__name__, scheduler
        self.memory = plugins.MEMORIES.get(memory)() if isinstance(memory, str) else memory
        self.mind = mind or BehaviouralMind()
        self.bearing = Bearing()

    def step(
        self,
        environment: Environment,
        atus_code: str | None = None,
        extra_context: str | None = None,
        wfh_today: bool | None = None,
    ) -> Step:
        """One action. With no `atus_code`, the activity comes from the scheduler."""
        _check_order(self.bearing, environment.timestep)
        situation = self._situation(environment, atus_code, extra_context, wfh_today)
        decision = _unprompted_move(situation) or self.mind.decide(situation)
        action = action_limits.allowed(decision.action, situation)
        self.bearing = _after(situation, action)
        as_meant = action.action_type == decision.action.action_type
        note = (as_meant and decision.note) or _note(situation, action)
        self.memory.add(note, situation.now, decision.importance, "observation")
        self._reflect_if_due(situation.now)
        return Step(
            **vars(action),
            atus_code=situation.code,
            activity_category=situation.category,
            occupancy="home" if situation.at_home else "away",
            wfh_today=situation.wfh_today,
        )

    def signal(
        self,
        signal_type: willingness.SignalType,
        content: str,
        environment: Environment,
        atus_code: str | None = None,
        extra_context: str | None = None,
        duration_minutes: int = 120,
    ) -> SignalResponse:
        """Accepting changes no device now; the steps of the next `duration_minutes` act on it.

        A signal that is dated before the last step is one that arrives late. With no `atus_code`,
        it finds the occupant doing what they did in a step that has only just been taken.
        """
        if signal_type not in willingness.SIGNALS:
            raise Invalid(f"{signal_type!r} is not a type of signal. Use A, B or C.")
        situation, last = self._situation(environment, atus_code, extra_context, None), self.bearing
        if (
            not atus_code
            and last.code
            and situation.now - (last.stepped_at or situation.now) <= STEP
        ):
            situation = replace(situation, code=last.code, at_home=last.at_home)
        reply = self.mind.respond(situation, signal_type, content)
        self.bearing = situation.bearing
        self.bearing.fatigue += 1
        if reply.response == "accepted":
            until = situation.now + timedelta(minutes=duration_minutes)
            self.bearing.cutting_back_until = max(until, self.bearing.cutting_back_until or until)
        quote = content[:_LONGEST_QUOTE]
        note = f"{reply.response.capitalize()} the utility's {willingness.SIGNALS[signal_type]}"
        self.memory.add(f'{note}: "{quote}"', situation.now, _SIGNAL_IMPORTANCE, "signal_received")
        return reply

    def save(self) -> dict[str, Any]:
        """JSON values. The mind is not among them, so no key is ever saved."""
        return {
            "format": SAVE_FORMAT,
            "stratum": self.stratum,
            "seed": self.seed,
            "scheduler": self.scheduler_name,
            "bearing": self.bearing.model_dump(mode="json"),
            "memory": self.memory.save(),
        }

    @classmethod
    def restore(
        cls, saved: dict[str, Any], *, mind: Mind | None = None, memory: Memory | str = "stream"
    ) -> Self:
        """Give the same kind of memory that it was saved with."""
        if saved["format"] > SAVE_FORMAT:
            raise NewerFormat("This occupant", saved["format"], SAVE_FORMAT)
        occupant = cls(
            saved["stratum"], saved["seed"], mind=mind, scheduler=saved["scheduler"], memory=memory
        )
        occupant.bearing = Bearing.model_validate(saved["bearing"])
        occupant.memory.restore(saved["memory"])
        if isinstance(occupant.scheduler, BaseScheduler) and (last := occupant.bearing.stepped_at):
            # Its draws cannot be saved. Made afresh, it would give its first one at every request.
            for steps_ago in reversed(range(occupant.bearing.steps)):
                occupant.scheduler.sample(last - steps_ago * STEP)
        return occupant

    def _situation(
        self, environment: Environment, code: str | None, context: str | None, wfh: bool | None
    ) -> Situation:
        bearing, now = _caught_up(self.bearing, environment)
        timestep = environment.timestep
        place = None if code else self.scheduler.place(timestep)
        try:
            code = checked_code(str(code or self.scheduler.sample(timestep)))
        except ValueError as error:
            raise Invalid(f"{error}.") from None
        flag_decides = wfh is not None or self.persona.wfh_probability > 0
        if wfh is None:
            day = random.Random(f"{self.stratum} {self.seed} {timestep.date()}")
            wfh = self.persona.sample_wfh_today(day)
        if flag_decides and (place == "workplace" or category_of(code) == "work"):
            at_home = wfh
        elif place is None and code == bearing.code and category_of(code) == "eating":
            at_home = bearing.at_home  # a meal ends where it began
        else:
            gym, before = self.persona.home_gym, bearing.code
            at_home = (place or place_of(code, home_gym=gym, previous=before)) == "home"
        memories = self.memory.retrieve(now, _RECALLED)
        return Situation(
            self.persona,
            self.seed,
            environment,
            now,
            code,
            at_home,
            wfh,
            bearing,
            memories,
            context,
        )

    def _reflect_if_due(self, now: datetime) -> None:
        if self.memory.should_reflect():
            try:
                self.memory.reflect(now, partial(self.mind.reflect, self.persona))
            except Unavailable as error:
                log.warning("Reflection will be tried again at the next step: %s", error.detail)
            else:
                self.bearing.reflected_at = now


def _own_time(bearing: Bearing, timestep: datetime) -> datetime:
    """In the first offset that the occupant saw. A time with none is taken to be in it."""
    offset, wall_time = timestep.utcoffset(), timestep.replace(tzinfo=None)
    if offset is None or bearing.utc_offset_s is None:
        return wall_time
    return wall_time - offset + timedelta(seconds=bearing.utc_offset_s)


def _check_order(bearing: Bearing, timestep: datetime) -> None:
    now, then = _own_time(bearing, timestep), bearing.now
    if then is None or now >= then:
        return
    same_hour = (now.date(), now.hour) == (then.date(), then.hour)
    if not (timestep.tzinfo is None and same_hour and now.hour in _REPEATED_HOURS):
        raise Invalid(
            f"Time cannot run backwards: this occupant is already at {then:%Y-%m-%d %H:%M}. "
            "Send a later timestep, or start a new agent."
        )


def _caught_up(before: Bearing, environment: Environment) -> tuple[Bearing, datetime]:
    """A copy that has seen the time pass, and what is now switched on."""
    bearing, offset = before.model_copy(), environment.timestep.utcoffset()
    if offset is not None and bearing.utc_offset_s is None:
        bearing.utc_offset_s = offset.total_seconds()
    shown = _own_time(bearing, environment.timestep)
    then = before.now or shown
    now = max(shown, then)
    bearing.now = now
    bearing.fatigue = willingness.faded(before.fatigue, (now - then) / timedelta(hours=1))
    switches = environment.switches
    bearing.on_since = {name: before.on_since.get(name, now) for name in switches if switches[name]}
    bearing.paused = [name for name in before.paused if switches.get(name) is False]
    bearing.usual_setpoint_c = before.usual_setpoint_c or environment.setpoint_c
    return bearing, now


def _unprompted_move(situation: Situation) -> Decision | None:
    room = situation.fitting_room
    if situation.category not in _MOVES_UNPROMPTED or room in (None, situation.environment.room):
        return None
    why = "It is time to sleep." if situation.category == "sleeping" else "The laundry is there."
    action = Action(action_type="move_room", target_id=room, reasoning=why)
    return Decision(action, importance=_MOVE_IMPORTANCE)


def _after(situation: Situation, action: Action) -> Bearing:
    bearing, is_pausing = situation.bearing, situation.cutting_back and situation.awake_at_home
    if not situation.cutting_back and situation.can_adjust and situation.awake_at_home:
        bearing.cutting_back_until = None  # there has been a chance to undo what was agreed
    if action.action_type == "adjust_thermostat":
        bearing.chosen_setpoint_c = action.value
        bearing.adjusted_at, bearing.adjusted_on_step = situation.now, bearing.steps
        if situation.cutting_back and action.value == round(situation.usual_setpoint_c, 1):
            bearing.cutting_back_until = None  # given up
    elif is_pausing and action.value is False and action.target_id in CAN_WAIT:
        bearing.paused = sorted({*bearing.paused, str(action.target_id)})
    bearing.steps, bearing.stepped_at = bearing.steps + 1, situation.now
    bearing.code, bearing.at_home, bearing.last_action = situation.code, situation.at_home, action
    return bearing


def _note(situation: Situation, action: Action) -> str:
    doing = f"{situation.category.replace('_', ' ')} {'at home' if situation.at_home else 'away'}"
    return (
        f"{doing}: {action_limits.in_words(action)}, at {situation.environment.zone_temp_c:.1f} °C."
    )
