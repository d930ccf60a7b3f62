"""Autopilot: proposing and approving a mandate, pausing it, and asking what it does and saved."""

from datetime import date, timedelta

from pydantic import Field

from homewatt.control.autopilot import recalling, views
from homewatt.control.autopilot.drafting import draft_mandate
from homewatt.control.autopilot.views import AutopilotView, Explanation, Savings
from homewatt.control.devices import naming
from homewatt.control.devices.inventory import read_devices, stored_devices
from homewatt.control.proposals import audit
from homewatt.control.proposals.events import LookCameDue
from homewatt.control.proposals.filing import LIFE
from homewatt.control.proposals.mandate import (
    KEY,
    PROPOSED_KEY,
    Mandate,
    Status,
    Terms,
    find_mandate,
    switching,
)
from homewatt.control.proposals.model import Word
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import ReadingsImported, TariffChanged
from homewatt.shared.contracts.autopilot import Activity
from homewatt.shared.contracts.control import ProposalApproved
from homewatt.shared.contracts.query import Day
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.records import Delete, Found, Put, until_committed
from homewatt.shared.skills import Input, Nothing, listener, skill

MOST_DAYS, MOST_DAYS_RECALLED = 366, 31


class Approval(Input):
    id: Word = Field(description="Of the proposed mandate, so that what was read is what counts.")
    watch_only: bool = Field(False, description="Plan and explain, but touch nothing.")


class Which(Input):
    device: Word | None = Field(None, description="By default, every device of the mandate.")
    first: Day | None = Field(None, alias="from", description="For the reasons of past days.")
    last: Day | None = Field(None, alias="to", description="By default, the same day.")
    overnight: bool = Field(False, description="Only the night that began on the first day.")
    activity: Activity | None = Field(None, description="Of past reasons, only those for this.")


class Days(Input):
    first: Day | None = Field(None, alias="from", description="By default, seven days in all.")
    last: Day | None = Field(None, alias="to", description="By default, today.")


@skill("read", "GET /v1/homes/{home}/autopilot", model=True, mcp=True)
def get_autopilot(ctx: Context, _: Nothing) -> AutopilotView:
    """Whether autopilot is on, its mandate, what each device is doing, and any need at risk."""
    return views.view_of(ctx)


@skill("read", "GET /v1/homes/{home}/autopilot/why", model=True, mcp=True)
def explain_autopilot(ctx: Context, which: Which) -> Explanation:
    """Why autopilot has the battery, the car or another device doing what it does, or did."""
    device = naming.named(which.device, stored_devices(ctx)) if which.device else None
    if not (first := which.first or which.last):
        return views.explanation_of(ctx, device)
    if not 0 <= ((last := which.last or first) - first).days < MOST_DAYS_RECALLED:
        raise Invalid(
            f"Choose from one to {MOST_DAYS_RECALLED} days, with the first before the last."
        )
    span = recalling.span_of(ctx, first, last, overnight=which.overnight)
    return recalling.recalled(ctx, device, span, which.activity)


@skill("read", "GET /v1/homes/{home}/autopilot/ledger", model=True, mcp=True)
def autopilot_savings(ctx: Context, days: Days) -> Savings:
    """What autopilot saved on some days, losses included, against devices left to themselves."""
    last: date = days.last or max(ctx.today, days.first or ctx.today)
    first = days.first or last - timedelta(6)
    if not 0 <= (last - first).days < MOST_DAYS:
        raise Invalid(f"Choose from one to {MOST_DAYS} days, with the first before the last.")
    return views.savings_of(ctx, first, last)


@skill("propose", "PUT /v1/homes/{home}/autopilot", mcp=True)
def propose_mandate(ctx: Context, terms: Terms) -> AutopilotView:
    """Propose the devices, needs and bounds that autopilot may work within, once it is approved."""
    mandate = draft_mandate(ctx, terms, read_devices(ctx))
    logged = audit.entry(ctx, "autopilot_changed", f"A mandate was proposed. {_all_of(mandate)}")
    ctx.commit(Put(PROPOSED_KEY, mandate), logged, audit.notice(logged, "approval_pending"))
    return views.view_of(ctx)


@skill("decide", "POST /v1/homes/{home}/autopilot/approve")
def approve_mandate(ctx: Context, approval: Approval) -> AutopilotView:
    """Approve the proposed mandate, in place of any earlier one, and start."""

    def attempt() -> None:
        proposed, present = ctx.records.find(Mandate, PROPOSED_KEY), find_mandate(ctx)
        if present and present.value.id == approval.id:
            return
        if not proposed or proposed.value.id != approval.id:
            raise Conflict(
                "That mandate is no longer the one proposed. Look again.", code="STALE_PROPOSAL"
            )
        mandate = proposed.value
        if ctx.now >= mandate.proposed_at + LIFE or ctx.today > mandate.terms.until:
            raise Conflict("That mandate has expired. Propose it again.", code="STALE_PROPOSAL")
        mandate.status = "watching" if approval.watch_only else "on"
        mandate.approved_by = ctx.caller.actor
        for grant in mandate.grants:
            grant.granted_by, grant.granted_at = ctx.caller.actor, ctx.now
        how = "approved, to watch only" if approval.watch_only else "approved"
        logged = audit.entry(ctx, "autopilot_changed", f"A mandate was {how}. {_all_of(mandate)}")
        ctx.commit(Put(KEY, mandate), Delete(PROPOSED_KEY, proposed.version), logged, LookCameDue())

    until_committed(attempt)
    return _after_a_look(ctx)


@skill("decide", "POST /v1/homes/{home}/autopilot/reject")
def reject_mandate(ctx: Context, _: Nothing) -> AutopilotView:
    """Discard the proposed mandate. One that is approved goes on."""
    if proposed := ctx.records.find(Mandate, PROPOSED_KEY):
        logged = audit.entry(ctx, "autopilot_changed", "A proposed mandate was rejected.")
        ctx.commit(Delete(PROPOSED_KEY, proposed.version), logged)
    return views.view_of(ctx)


@skill("decide", "POST /v1/homes/{home}/autopilot/pause")
def pause_autopilot(ctx: Context, _: Nothing) -> AutopilotView:
    """Put every device back to normal at once, and do nothing more until resumed."""
    return _switch(ctx, "paused")


@skill("decide", "POST /v1/homes/{home}/autopilot/resume")
def resume_autopilot(ctx: Context, _: Nothing) -> AutopilotView:
    """Run the devices within the mandate, after a pause or after only watching."""
    return _switch(ctx, "on")


@skill("decide", "POST /v1/homes/{home}/autopilot/watch")
def watch_autopilot(ctx: Context, _: Nothing) -> AutopilotView:
    """Put every device back to normal, and only show what autopilot would do."""
    return _switch(ctx, "watching")


@skill("decide", "DELETE /v1/homes/{home}/autopilot")
def end_mandate(ctx: Context, _: Nothing) -> AutopilotView:
    """Put every device back to normal, and withdraw the mandate. The ledger is kept."""
    if find_mandate(ctx):
        logged = audit.entry(ctx, "autopilot_changed", "The mandate was ended.")
        ctx.commit(Delete(KEY), logged, LookCameDue())
    return _after_a_look(ctx)


@listener
def take_a_look(ctx: Context, due: LookCameDue) -> None:
    from homewatt.control.autopilot.loop import look

    look(ctx, has_news=due.has_news)


@listener
def follow_new_prices(ctx: Context, _: TariffChanged) -> None:
    _look_soon(ctx)


@listener
def follow_new_readings(ctx: Context, _: ReadingsImported) -> None:
    _look_soon(ctx)


@listener
def make_way(ctx: Context, _: ProposalApproved) -> None:
    _look_soon(ctx)


def _look_soon(ctx: Context) -> None:
    if (found := find_mandate(ctx)) and found.value.status != "paused":
        ctx.commit(LookCameDue(has_news=True))


def _switch(ctx: Context, status: Status) -> AutopilotView:
    def attempt() -> None:
        if changes := switching(ctx, _in_force(ctx), status):
            ctx.commit(*changes)

    until_committed(attempt)
    return _after_a_look(ctx)


def _in_force(ctx: Context) -> Found[Mandate]:
    found = find_mandate(ctx)
    if found is None or ctx.today > found.value.terms.until:
        raise Conflict("Autopilot has no mandate in force. Set one up and approve it.")
    return found


def _after_a_look(ctx: Context) -> AutopilotView:
    from homewatt.control.autopilot.loop import look

    look(ctx)
    return views.view_of(ctx)


def _all_of(mandate: Mandate) -> str:
    return " ".join(mandate.lines)
