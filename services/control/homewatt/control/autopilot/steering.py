"""Keeping orders in force, as temporary actions of one approved proposal a day.

Each action is checked against the mandate's standing approvals, and lasts only as long as its lease
is renewed. So if autopilot stops looking, the usual returns to normal run by themselves.
"""

import logging
from collections.abc import Iterator
from datetime import timedelta

from homewatt.control.autopilot.orders import Order
from homewatt.control.devices import units
from homewatt.control.devices.model import Device
from homewatt.control.devices.watchdog import SILENCE
from homewatt.control.proposals import audit, steps
from homewatt.control.proposals.actions import build_action
from homewatt.control.proposals.agenda import KEY, read_agenda
from homewatt.control.proposals.approval import find_proposal, live_proposals
from homewatt.control.proposals.mandate import Mandate
from homewatt.control.proposals.model import Action, ActionRequest, Decision, Proposal
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.records import NEW, Change, Found, Put

LEASE, _RENEW_WITHIN = SILENCE, timedelta(minutes=11)
_TRY_AGAIN_AFTER = timedelta(minutes=15)
_MOST_ACTIONS = 120  # in one proposal, so that its record stays small

log = logging.getLogger(__name__)


class Steering:
    """Autopilot's proposals as they were read, and the changes to them that make one commit."""

    def __init__(self, ctx: Context, latest_id: str | None = None) -> None:
        self._ctx, self.latest_id = ctx, latest_id
        self.agenda, self._version = read_agenda(ctx)
        live = live_proposals(ctx, self.agenda)
        self.others = [found.value for found in live if found.value.kind != "autopilot"]
        self._own = {found.value.id: found for found in live if found.value.kind == "autopilot"}
        if latest_id and latest_id not in self._own:
            self._own[latest_id] = find_proposal(ctx, latest_id)
        self._touched: set[str] = set()
        self._logged: list[Change] = []

    @property
    def held(self) -> list[Order]:
        return [_order_of(action) for _, action in self._running()]

    def keep(self, orders: list[Order], mandate: Mandate, devices: list[Device]) -> None:
        """End every action but those for these orders, and start what is missing."""
        now, missing = self._ctx.now, list(orders)
        for proposal, action in list(self._running()):
            order = next((each for each in missing if _is_for(action, each)), None)
            renewed = self._leased(action.model_copy(), mandate)
            if order is None or not self._is_covered(renewed, mandate):
                self._end(proposal, action)
                continue
            missing.remove(order)
            if action.until and action.until - now < _RENEW_WITHIN:
                action.until = renewed.until
                self._touched.add(proposal.id)
        for order in (each for each in missing if not self._has_just_failed(each)):
            action = self._leased(self._action(order, devices), mandate)
            if self._is_covered(action, mandate):
                self._todays(mandate).actions.append(action)
            else:
                log.error("Autopilot left out an action beyond its mandate: %s", action.text)

    def release(self, device_id: str | None = None) -> None:
        """End what is held, on one device or on all."""
        for proposal, action in list(self._running()):
            if device_id in (None, action.device):
                self._end(proposal, action)

    def changes(self) -> list[Change]:
        changes = list(self._logged)
        for found in (self._own[proposal_id] for proposal_id in self._touched):
            changes.append(Put(found.key, found.value, found.version))
            changes += steps.reschedule(self.agenda, found.value)
        return [*changes, Put(KEY, self.agenda, self._version)] if changes else []

    def _running(self) -> Iterator[tuple[Proposal, Action]]:
        for proposal in (found.value for found in self._own.values() if not found.value.stopped_at):
            for action in proposal.actions:
                if action.stage != "over" and action.until and action.until > self._ctx.now:
                    yield proposal, action

    def _end(self, proposal: Proposal, action: Action) -> None:
        action.until, action.retry_at = self._ctx.now, None
        if action.stage == "waiting":
            action.stage = "over"
        self._touched.add(proposal.id)

    def _leased(self, action: Action, mandate: Mandate) -> Action:
        last_moment = mandate.ends_at(self._ctx.home.zone) - timedelta(seconds=1)
        action.until = min(self._ctx.now + LEASE, last_moment)
        return action

    def _is_covered(self, action: Action, mandate: Mandate) -> bool:
        ctx = self._ctx
        covering = (grant.covers(action, ctx.home, ctx.now) for grant in mandate.grants)
        return mandate.status == "on" and any(covering)

    def _has_just_failed(self, order: Order) -> bool:
        return any(
            _is_for(action, order)
            and action.outcome
            and action.outcome.result == "failed"
            and not action.ending
            and self._ctx.now - action.outcome.at < _TRY_AGAIN_AFTER
            for found in self._own.values()
            for action in found.value.actions
        )

    def _action(self, order: Order, devices: list[Device]) -> Action:
        ctx, value = self._ctx, order.value
        if order.action == "set_temperature" and value is not None:
            value = units.in_unit(value, ctx.home.temperature_unit)
        request = ActionRequest(device=order.device, action=order.action, value=value)
        action = build_action(
            request, [d for d in devices if d.id == order.device], ctx.home, ctx.now
        )
        action.at, action.text = ctx.now, f"{action.text}, from {ctx.home.local(ctx.now):%H:%M}"
        return action

    def _todays(self, mandate: Mandate) -> Proposal:
        ctx = self._ctx
        latest = self._own[self.latest_id].value if self.latest_id else None
        if not (
            latest
            and not latest.stopped_at
            and latest.decision
            and latest.decision.standing_approvals == [mandate.id]
            and ctx.home.local(latest.created_at).date() == ctx.today
            and len(latest.actions) < _MOST_ACTIONS
        ):
            latest = self._open(mandate)
        self._touched.add(latest.id)
        return latest

    def _open(self, mandate: Mandate) -> Proposal:
        ctx, title = self._ctx, f"Autopilot on {wording.day(self._ctx.today)}"
        self.latest_id = new_id()
        approved = audit.entry(ctx, "proposal_approved", f"{title} (mandate)", self.latest_id)
        proposal = Proposal(
            id=self.latest_id,
            kind="autopilot",
            title=title,
            reason="What autopilot did within its mandate. Cancelling this pauses autopilot.",
            status="applied",
            created_at=ctx.now,
            proposed_by="autopilot",
            expires_at=ctx.now,
            actions=[],
            decision=Decision(
                at=ctx.now,
                actor=mandate.approved_by,
                event_id=audit.id_of(approved),
                standing_approvals=[mandate.id],
            ),
        )
        self._own[proposal.id] = Found(proposal.key, proposal, NEW)
        self._logged.append(approved)
        return proposal


def _order_of(action: Action) -> Order:
    return Order(
        action.device, action.action, action.value if isinstance(action.value, float) else None
    )


def _is_for(action: Action, order: Order) -> bool:
    """A temperature is sent to a tenth of a degree."""
    held = _order_of(action)
    return held[:2] == order[:2] and abs((held.value or 0) - (order.value or 0)) < 0.06
