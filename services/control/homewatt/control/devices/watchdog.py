"""A script that waits in Home Assistant, and makes devices safe if Homewatt falls silent.

Each look ends the last script with an event and starts another, so nothing is installed there.
"""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from homewatt.control.devices import hub
from homewatt.control.devices.hub_entities import Call
from homewatt.control.devices.model import Device, State
from homewatt.control.devices.thermostats import essential
from homewatt.shared.context import Context
from homewatt.shared.errors import Refusal

SILENCE = timedelta(minutes=20)
_EVENT = "homewatt_autopilot_alive"


def arm(ctx: Context, safe: list[tuple[Device, State]]) -> None:
    """With nothing to put back, it only ends the last script. Raises the hub's refusal."""
    client, whose = hub.client_of(ctx), {"home": ctx.home.id}
    snapshot = hub.Snapshot.of(client) if safe else hub.Snapshot()
    calls = [call for device, state in safe for call in snapshot.calls(device, essential(state))]
    with client.commands() as ask:
        ask("fire_event", event_type=_EVENT, event_data=whose)
        if calls:
            ask("execute_script", wait=False, sequence=_script(calls, whose))


def call_off(ctx: Context) -> bool:
    """Returns whether the hub was reached."""
    with suppress(Refusal):
        arm(ctx, [])
        return True
    return False


def _script(calls: list[Call], whose: dict[str, str]) -> list[dict[str, Any]]:
    return [
        {
            "wait_for_trigger": {"trigger": "event", "event_type": _EVENT, "event_data": whose},
            "timeout": {"seconds": SILENCE.total_seconds()},
        },
        {"condition": "template", "value_template": "{{ wait.trigger is none }}"},
        *map(_step, calls),
    ]


def _step(call: Call) -> dict[str, Any]:
    domain, _, service = call.service.rpartition(".")
    return {
        "action": f"{domain or call.entity_id.partition('.')[0]}.{service}",
        "data": {"entity_id": call.entity_id} | {k: _literal(v) for k, v in call.data.items()},
        "continue_on_error": True,
    }


def _literal(value: object) -> object:
    """A script reads text with braces as a template."""
    return value.replace("{", "{{ '{' }}") if isinstance(value, str) else value
