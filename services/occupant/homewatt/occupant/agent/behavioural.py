"""Deciding with no language model, from comfort, income, price, habit and fatigue.

Every figure here is an assumption. docs/occupant-agents.md states the rules.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from homewatt.occupant import willingness
from homewatt.occupant.agent.memory import Entry
from homewatt.occupant.agent.minds import CAN_WAIT, THERMOSTAT_PATIENCE_HOURS, Decision, Situation
from homewatt.occupant.agent.persona import Persona
from homewatt.occupant.agent.wire import Action, SignalResponse, settable_c
from homewatt.occupant.strata import AWAY_SETBACK_C
from homewatt.occupant.survey.codes import ACTIVITY_DEVICES, devices_for
from homewatt.shared.domain import wording

_CYCLES, _CYCLE = ("washer", "dryer", "dishwasher"), timedelta(hours=1)
_DAYLIGHT_HOURS = range(7, 18)
_HEATING_BELOW_OUTDOOR_C = 16
_TOLERANCE_C = 0.5  # past the band, before discomfort wins
_COMFORT_NUDGE_C, _FURTHEST_NUDGE_C = 1.0, 2.0
_THRIFTY_DAYS_AT_LOWEST_INCOME = 0.7

_FOR = {
    "A": "I will do as I am asked.",
    "B": "The saving is worth it to me.",
    "C": "If homes like mine manage it, so can I.",
}
_AGAINST = {
    "appeal": "That is not reason enough for me.",
    "price": "At this price there is little to save.",
    "comfort": "It would be too uncomfortable.",
    "fatigue": "I have been asked too often lately.",
    "habit": "I would rather keep to my routine.",
}


class BehaviouralMind:
    name = "behavioural"

    def decide(self, situation: Situation) -> Decision:
        action = _thermostat(situation) or _pause(situation) or _room(situation)
        action = action or _switch(situation) or Action(reasoning="Nothing needs changing.")
        return Decision(action)

    def respond(
        self, situation: Situation, signal: willingness.SignalType, content: str
    ) -> SignalResponse:
        """It goes by the signal's type, and does not read its words."""
        if situation.at_home and not situation.awake_at_home:
            return SignalResponse(response="deferred", reasoning="I am asleep.")
        if not (situation.at_home or situation.has_smart_thermostat):
            return SignalResponse(response="deferred", reasoning="I am not at home.")
        persona, environment = situation.persona, situation.environment
        discomfort_c = _saving_direction(situation) * (
            environment.zone_temp_c - situation.usual_setpoint_c
        )
        causes = willingness.leanings(
            signal,
            income_bracket=persona.income_bracket,
            comfort_band_c=persona.comfort_band_c,
            habit=persona.habit,
            price=environment.tou_rate,
            outdoor_c=environment.outdoor_temp_c,
            discomfort_c=max(discomfort_c, 0) * situation.at_home,
            fatigue=situation.bearing.fatigue,
        )
        if situation.chance("signal", situation.now) < willingness.chance_of_agreeing(causes):
            return SignalResponse(response="accepted", reasoning=_FOR[signal])
        weightiest = min(causes, key=lambda cause: float(causes[cause]))
        return SignalResponse(response="rejected", reasoning=_AGAINST[weightiest])

    def reflect(self, persona: Persona, entries: Sequence[Entry]) -> list[str]:
        seen = [entry.content for entry in entries if entry.memory_type == "observation"]
        signals = [entry.content for entry in entries if entry.memory_type == "signal_received"]
        doing = Counter(note.partition(":")[0].lower() for note in seen).most_common(1)
        adjustments = sum("Set the thermostat" in note for note in seen)
        agreed = sum(note.startswith("Accepted") for note in signals)
        return [
            *(f"Lately most of my time has gone on: {activity}." for activity, _ in doing),
            f"Lately I changed the thermostat {wording.count(adjustments, 'time')}."
            if adjustments
            else "Lately I have left the thermostat alone.",
            f"Lately I accepted {agreed} of {wording.count(len(signals), 'request')} to cut back."
            if signals
            else "Lately nobody has asked me to cut back.",
        ]


def _saving_direction(situation: Situation) -> int:
    """Up when cooling, down when heating."""
    return -1 if situation.environment.outdoor_temp_c < _HEATING_BELOW_OUTDOOR_C else 1


def _thermostat(situation: Situation) -> Action | None:
    asleep = situation.at_home and not situation.awake_at_home
    if asleep or not situation.can_adjust:
        return None
    bearing, band_c = situation.bearing, situation.persona.comfort_band_c
    usual_c, saving = situation.usual_setpoint_c, _saving_direction(situation)
    current_c = situation.environment.setpoint_c or bearing.chosen_setpoint_c or usual_c
    patient = situation.hours_since_adjusting < THERMOSTAT_PATIENCE_HOURS
    off_by_c = situation.environment.zone_temp_c - usual_c

    if situation.at_home and abs(off_by_c) > band_c + _TOLERANCE_C:
        relief = -1 if off_by_c > 0 else 1
        past_usual_c = relief * (current_c - usual_c)
        if past_usual_c < 0:  # the setting itself is to blame, so it is undone at once
            wanted_c = usual_c
        elif relief == -saving and past_usual_c < _FURTHEST_NUDGE_C and not patient:
            wanted_c = usual_c + relief * min(past_usual_c + _COMFORT_NUDGE_C, _FURTHEST_NUDGE_C)
        else:
            return None
        why = f"It is too {'warm' if off_by_c > 0 else 'cold'} in here."
    elif situation.cutting_back:
        wanted_c, why = usual_c + saving * band_c, "I agreed to cut back."
        if saving * (current_c - wanted_c) > 0:
            return None
    elif patient and situation.at_home == bearing.at_home and not bearing.cutting_back_until:
        return None
    elif not situation.at_home and situation.has_smart_thermostat:
        wanted_c, why = usual_c + saving * AWAY_SETBACK_C, "I am out."
    elif _minds_the_price(situation):
        wanted_c, why = usual_c + saving * band_c / 2, "Power is dear just now."
    elif bearing.chosen_setpoint_c is not None:
        wanted_c, why = usual_c, "Back to my usual setting."
    else:
        return None  # someone else's setting stands for as long as it is comfortable
    if abs(settable_c(wanted_c) - current_c) < 0.25:
        return None
    return Action(action_type="adjust_thermostat", value=round(wanted_c, 1), reasoning=why)


def _minds_the_price(situation: Situation) -> bool:
    if situation.environment.tou_rate <= willingness.PEAK_PRICE:
        return False
    thrift = float(willingness.thrift(situation.persona.income_bracket))
    today = situation.chance("thrift", situation.environment.timestep.date())
    return today < _THRIFTY_DAYS_AT_LOWEST_INCOME * thrift


def _pause(situation: Situation) -> Action | None:
    if not situation.awake_at_home:
        return None
    for device, on in situation.environment.switches.items():
        if situation.cutting_back and on and device in CAN_WAIT:
            return _toggle(device, False, "It can wait until the event is over.")
        if not (situation.cutting_back or on) and device in situation.bearing.paused:
            return _toggle(device, True, "The event is over.")
    return None


def _room(situation: Situation) -> Action | None:
    room = situation.fitting_room
    if room in (None, situation.environment.room):
        return None
    return Action(action_type="move_room", target_id=room, reasoning="It suits what I am doing.")


def _switch(situation: Situation) -> Action | None:
    """On before off: with one action a step, things get left on, as they do."""
    switches = situation.environment.switches
    needed = {name: _is_needed(situation, name) for name in switches}
    for name, on in switches.items():
        if needed[name] and not on:
            return _toggle(name, True, "I need it for what I am doing.")
    for name, on in switches.items():
        if not on or needed[name]:
            continue
        if name in _CYCLES:
            if situation.now - situation.bearing.on_since[name] >= _CYCLE:
                return _toggle(name, False, "Its cycle is done.")
        elif name in ACTIVITY_DEVICES or name.startswith("light"):
            return _toggle(name, False, "I have finished with it.")
    return None


def _is_needed(situation: Situation, device: str) -> bool:
    if not situation.awake_at_home or (situation.cutting_back and device in CAN_WAIT):
        return False
    if device.startswith("light"):
        is_here = device.partition("_")[2] in (situation.environment.room or "")
        return is_here and situation.environment.timestep.hour not in _DAYLIGHT_HOURS
    return device in devices_for(situation.code)


def _toggle(device: str, on: bool, why: str) -> Action:
    return Action(action_type="toggle_device", target_id=device, value=on, reasoning=why)
