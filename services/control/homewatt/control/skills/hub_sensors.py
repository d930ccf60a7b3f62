"""Keeping Homewatt's own sensors in Home Assistant up to date."""

from pydantic import Field

from homewatt.control.devices.hub import client_of
from homewatt.control.notices import sensors
from homewatt.control.notices.sensors import EVERY, KEY, Published
from homewatt.shared.clock import next_multiple
from homewatt.shared.context import Context
from homewatt.shared.contracts.autopilot import AutopilotPlanned
from homewatt.shared.domain import wording
from homewatt.shared.errors import Refusal
from homewatt.shared.messages import Event
from homewatt.shared.records import Later, Put, until_committed
from homewatt.shared.results import Result
from homewatt.shared.skills import Nothing, listener, skill

ROUTE = "/v1/homes/{home}/home-assistant/sensors"


class HubSensors(Result, Published):
    is_on: bool = Field(description="Whether they are being published.")


class SensorsCameDue(Event):
    LANE = "hub"


@skill("read", f"GET {ROUTE}")
def get_hub_sensors(ctx: Context, _: Nothing) -> HubSensors:
    """The sensors that Homewatt keeps in Home Assistant, and whether the last update worked."""
    if (published := ctx.records.get(Published, KEY)) is None:
        return HubSensors(summary="Homewatt keeps no sensors in Home Assistant.", is_on=False)
    summary = f"Homewatt keeps {wording.count(len(published.entities), 'sensor')} up to date."
    if published.problem:
        summary = f"The sensors could not be updated. {published.problem}"
    return HubSensors(**dict(published), summary=summary, is_on=True)


@skill("write", f"PUT {ROUTE}", human_only=True)
def publish_hub_sensors(ctx: Context, _: Nothing) -> HubSensors:
    """Publish the plan and savings as sensors in Home Assistant, now and every five minutes."""
    before = (ctx.records.get(Published, KEY) or Published()).entities
    ctx.commit(Put(KEY, Published(entities=sensors.publish(ctx, before))), _next_update(ctx))
    return get_hub_sensors(ctx, Nothing())


@skill("write", f"DELETE {ROUTE}", human_only=True)
def withdraw_hub_sensors(ctx: Context, _: Nothing) -> HubSensors:
    """Remove those sensors from Home Assistant."""
    if ctx.records.get(Published, KEY):
        sensors.withdraw(ctx, client_of(ctx))
    return get_hub_sensors(ctx, Nothing())


@listener
def update_sensors(ctx: Context, _: SensorsCameDue) -> None:
    def attempt() -> None:
        if (found := ctx.records.find(Published, KEY)) is None:
            return
        ctx.commit(_next_update(ctx))
        try:
            published = Published(entities=sensors.publish(ctx, found.value.entities))
        except Refusal as refusal:
            published = Published(entities=found.value.entities, problem=refusal.detail)
        if published != found.value:
            ctx.commit(Put(KEY, published, found.version))

    until_committed(attempt)


@listener
def follow_autopilot(ctx: Context, _: AutopilotPlanned) -> None:
    if ctx.records.get(Published, KEY):
        ctx.commit(SensorsCameDue())


def _next_update(ctx: Context) -> Later:
    return Later(next_multiple(ctx.now, EVERY), SensorsCameDue())
