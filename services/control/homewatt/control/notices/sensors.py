"""The plan and its savings, published as sensors in Home Assistant."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field

from homewatt.control.autopilot import views
from homewatt.control.autopilot.ledger import LedgerDay, ledger_of
from homewatt.control.devices.hub import client_of
from homewatt.control.proposals import approval
from homewatt.control.proposals.model import PREFIX, Proposal
from homewatt.control.proposals.views import status_at
from homewatt.shared.context import Context
from homewatt.shared.domain.home_assistant import BAD_TOKEN, HomeAssistant
from homewatt.shared.errors import Invalid, Refusal
from homewatt.shared.home import DEFAULT_HOME
from homewatt.shared.records import Delete
from homewatt.shared.stored import Stored

KEY = "hub-sensors"
EVERY = timedelta(minutes=5)  # the hub forgets them when it restarts
MOST_STATE_CHARACTERS = 255
MOST_LISTED = 40  # the hub records no more than 16 KB of attributes
_RECENT_PROPOSALS = 50


class Published(Stored):
    entities: list[str] = []
    problem: str | None = Field(None, description="Why the latest update failed.")


@dataclass(frozen=True)
class Sensor:
    name: str
    state: object
    """None is unknown, which is not zero."""
    attributes: dict[str, Any] = field(default_factory=dict)


def publish(ctx: Context, before: list[str]) -> list[str]:
    """Gives the entities' ids. Those of `before` that no longer apply are removed."""
    hub, sensors = client_of(ctx), _sensors(ctx)
    home = "" if ctx.home.name == DEFAULT_HOME else ctx.home.name
    stale_after = (ctx.now + 3 * EVERY).isoformat(timespec="seconds")
    published = []
    for key, sensor in sensors.items():
        entity_id = "sensor." + "_".join(re.findall("[a-z0-9]+", f"homewatt {home} {key}".lower()))
        state = "unknown" if sensor.state is None else str(sensor.state)[:MOST_STATE_CHARACTERS]
        named = {"friendly_name": " ".join(filter(None, ("Homewatt", home, sensor.name)))}
        fresh = {"stale_after": stale_after} if key == "plan" else {}
        try:
            hub.set_state(entity_id, state, sensor.attributes | named | fresh)
        except Invalid as refusal:
            if refusal.detail == BAD_TOKEN and hub.temperature_unit():  # it can still read
                raise Invalid(
                    "Only an administrator's token can make sensors in Home Assistant. Connect "
                    "again with one."
                ) from None
            raise
        published.append(entity_id)
    _remove(hub, [entity_id for entity_id in before if entity_id not in published])
    return published


def withdraw(ctx: Context, hub: HomeAssistant) -> None:
    """If the hub cannot be reached, they go when it next restarts."""
    if published := ctx.records.get(Published, KEY):
        ctx.commit(Delete(KEY))
        with suppress(Refusal):
            _remove(hub, published.entities)


def _remove(hub: HomeAssistant, entities: list[str]) -> None:
    for entity_id in entities:
        hub.remove_state(entity_id)


def _sensors(ctx: Context) -> dict[str, Sensor]:
    recent = ctx.records.page(Proposal, PREFIX, limit=_RECENT_PROPOSALS, descending=True)
    waiting = [f.value.title for f in recent if status_at(f.value, ctx.now) == "pending"]
    piloting = views.view_of(ctx)
    waiting += ["A mandate for autopilot"] if piloting.proposed else []
    counted = {"icon": "mdi:check-decagram", "proposals": waiting[:MOST_LISTED]}
    sensors = {"approvals_waiting": Sensor("approvals waiting", len(waiting), counted)}
    sensors |= _of_plan(ctx)
    return sensors if piloting.status == "off" else sensors | _of_autopilot(ctx, piloting)


def _of_autopilot(ctx: Context, view: views.AutopilotView) -> dict[str, Sensor]:
    risks = [risk.text for risk in view.risks]
    sensors = {
        "autopilot": Sensor("autopilot", view.status, {"warnings": view.warnings}),
        "needs_at_risk": Sensor("needs at risk", len(risks), {"risks": risks}),
    }
    if view.status == "on":  # the plan that runs is then its own
        ends = [(intent.until, intent.name) for intent in view.devices if intent.until]
        soonest, name = min(ends, default=(None, None))
        timestamp = {"device_class": "timestamp", "what": name}
        sensors["next_change"] = Sensor("next change", _iso(soonest), timestamp)
        expected = next((f.value for f in view.facts if isinstance(f.value, float)), None)
        sensors["expected_saving"] = _money(ctx, "expected saving", expected)
    for intent in view.devices:
        about = {"why": intent.why, "until": _iso(intent.until), "watch_only": view.status != "on"}
        sensors[f"{intent.device}_plan"] = Sensor(f"{intent.name} plan", intent.doing, about)
    return sensors | _of_ledger(ctx)


def _of_ledger(ctx: Context) -> dict[str, Sensor]:
    days: list[LedgerDay] = []
    with suppress(Refusal):  # with no tariff, say, a saving is unknown
        days = ledger_of(ctx, ctx.today - timedelta(days=6), ctx.today).days
    sensors = {}
    for name, days_ago in (("today", [0]), ("yesterday", [1]), ("in 7 days", range(7))):
        counted = [day for day in days if (ctx.today - day.day).days in days_ago]
        saving = sum(day.saving for day in counted) if counted else None
        sensor = sensors[f"saved {name}"] = _money(ctx, f"saved {name}", saving)
        sensor.attributes["estimated"] = any(day.estimated for day in counted)
    return sensors


def _of_plan(ctx: Context) -> dict[str, Sensor]:
    plan = approval.active_plan(ctx)
    live = [a for f in approval.live_proposals(ctx) for a in f.value.actions if a.stage != "over"]
    timed = [(at, a) for a in live if (at := a.at if a.stage == "waiting" else a.until)]
    timed.sort(key=lambda pair: pair[0])
    actions = [
        {"device": a.device_name, "what": a.text, "from": _iso(a.at), "until": _iso(a.until)}
        for _, a in timed[:MOST_LISTED]
    ]
    state = "running" if plan else "scheduled" if live else "none"
    next_change = {"device_class": "timestamp", "what": timed[0][1].text if timed else None}
    saving = plan.cost.before - plan.cost.after if plan and plan.cost else None
    return {
        "plan": Sensor("plan", state, {"icon": "mdi:calendar-clock", "actions": actions}),
        "next_change": Sensor("next change", _iso(timed[0][0]) if timed else None, next_change),
        "expected_saving": _money(ctx, "expected saving", saving),
    }


def _money(ctx: Context, name: str, amount: float | None) -> Sensor:
    kind = {"device_class": "monetary", "unit_of_measurement": ctx.home.currency}
    return Sensor(name, None if amount is None else f"{amount:z.2f}", kind)


def _iso(instant: datetime | None) -> str | None:
    return instant.isoformat(timespec="seconds") if instant else None
