"""The limits on an action, whichever mind chose it."""

from homewatt.occupant.agent.minds import Situation
from homewatt.occupant.agent.wire import Action, settable_c


def allowed(action: Action, situation: Situation) -> Action:
    """The action within its limits, or else doing nothing, with the reason."""
    environment, target = situation.environment, action.target_id
    match action.action_type:
        case "adjust_thermostat":
            if action.value is None or isinstance(action.value, bool):
                return Action(reasoning="The thermostat was given no temperature.")
            if not situation.can_adjust:
                return Action(reasoning="The thermostat was just changed, or is out of reach.")
            setpoint_c = settable_c(action.value)
            listed = environment.thermostat
            target = target or (listed.device_id if listed else "thermostat")
            return action.model_copy(update={"target_id": target, "value": setpoint_c})
        case "toggle_device":
            if target not in environment.switches:
                return Action(reasoning="There is no such device to switch.")
            return action.model_copy(update={"value": action.value is None or bool(action.value)})
        case "move_room":
            if all(room.room_id != target for room in environment.rooms):
                return Action(reasoning="There is no such room.")
            if not situation.at_home and target != situation.fitting_room:
                return Action(reasoning="I am not at home.")
            return action.model_copy(update={"value": None})
    return Action(reasoning=action.reasoning)


def in_words(action: Action) -> str:
    match action.action_type:
        case "adjust_thermostat":
            return f"Set the thermostat to {action.value:g} °C"
        case "toggle_device":
            return f"Turned {action.target_id} {'on' if action.value else 'off'}"
        case "move_room":
            return f"Went to {action.target_id}"
    return "Changed nothing"
