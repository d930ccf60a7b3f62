"""The limits that every plan keeps to, and the plan that is proposed each evening."""

from datetime import datetime, timedelta

from pydantic import AwareDatetime, Field

from homewatt.control.devices.inventory import stored_devices
from homewatt.control.planning.home.joining import needs_by_device
from homewatt.control.proposals import approval, audit, timing
from homewatt.control.proposals.filing import keep, only_once
from homewatt.control.proposals.model import Proposal
from homewatt.control.proposals.outlook import STEP
from homewatt.control.proposals.plan_requests import (
    SETTINGS_KEY,
    BandC,
    LimitKw,
    Need,
    PlanSettings,
    read_settings,
)
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeChanged
from homewatt.shared.domain import wording
from homewatt.shared.errors import Refusal
from homewatt.shared.messages import Event
from homewatt.shared.records import Change, Later, Put, until_committed
from homewatt.shared.skills import Input, Nothing, listener, skill

TOO_LATE = timedelta(hours=6)
_OVER = "The running plan goes over the new import limit"


class SettingsChange(Input):
    """What is left out stays as it is. Null removes a limit, or ends the evening plan."""

    import_limit_kw: LimitKw | None = None
    export_limit_kw: LimitKw | None = None
    comfort_band_c: BandC = 0
    battery_may_export: bool = False
    evening_at: str | None = Field(None, pattern=r"^([01]?[0-9]|2[0-3]):[0-5][0-9]$")
    needs: list[Need] = Field([], max_length=20)


class ChangedSettings(PlanSettings):
    notes: list[str] = Field(description="What the change means for the running plan.")


class EveningCame(Event):
    at: AwareDatetime


@skill("read", "GET /v1/homes/{home}/plan-settings")
def get_plan_settings(ctx: Context, _: Nothing) -> PlanSettings:
    """Show the limits, comfort band and standing needs that plans follow."""
    return read_settings(ctx)[0]


@skill("write", "PATCH /v1/homes/{home}/plan-settings", human_only=True)
def change_plan_settings(ctx: Context, change: SettingsChange) -> ChangedSettings:
    """Change the limits, comfort band, standing needs or evening time that plans follow."""
    change.needs[:] = needs_by_device(change.needs, stored_devices(ctx)).values()
    for need in change.needs:
        for text in filter(None, (need.by, need.not_before)):
            timing.read_time(text, ctx.now, ctx.home.zone, exact=False)
    given = {name: value for name, value in change if name in change.model_fields_set}

    def attempt() -> ChangedSettings:
        earlier, version = read_settings(ctx)
        settings = earlier.model_copy(update=given)
        changes: list[Change] = [
            Put(SETTINGS_KEY, settings, version),
            *_next_evening(ctx, settings),
        ]
        if said := _changes_in_words(ctx, earlier, settings):
            changes.append(audit.entry(ctx, "plan_settings_changed", said))
        plan, notes = approval.active_plan(ctx), []
        if plan and settings.import_limit_kw != earlier.import_limit_kw:
            notes = _over_the_limit(ctx, plan, settings.import_limit_kw)
            for note in notes:
                changes += approval.flagging(ctx, approval.find_proposal(ctx, plan.id), note, _OVER)
        ctx.commit(*changes)
        return ChangedSettings(**dict(settings), notes=notes)

    return until_committed(attempt)


def _changes_in_words(ctx: Context, earlier: PlanSettings, settings: PlanSettings) -> str:
    unit = ctx.home.temperature_unit

    def described(of: PlanSettings) -> dict[str, str]:
        limits_kw = {"Import limit": of.import_limit_kw, "Export limit": of.export_limit_kw}
        band = of.comfort_band_c * (1.8 if unit == "F" else 1)
        needs = [
            " ".join(
                f"{name.replace('_', ' ')} {value}" for name, value in need if value is not None
            )
            for need in of.needs
        ]
        return {name: "none" if kw is None else f"{kw:g} kW" for name, kw in limits_kw.items()} | {
            "Comfort band": f"{round(band, 1):g} °{unit}",
            "Selling from the battery": "allowed" if of.battery_may_export else "not allowed",
            "Daily plan": of.evening_at or "off",
            "Standing needs": "; ".join(needs) or "none",
        }

    old, new = described(earlier), described(settings)
    return " ".join(
        f"{name}: {new[name]} (was {old[name]})." for name in new if new[name] != old[name]
    )


def _over_the_limit(ctx: Context, plan: Proposal, limit_kw: float | None) -> list[str]:
    """The plan goes on, since only a person may stop what a person approved."""
    if limit_kw is None or "start" not in plan.details:
        return []
    step = max(0, (ctx.now - datetime.fromisoformat(plan.details["start"])) // STEP)
    peak_kw = max(plan.details["import_kw"][step:], default=0)
    if peak_kw <= limit_kw + 0.01:
        return []
    return [
        f"{_OVER} of {limit_kw:g} kW: it draws up to {wording.number(peak_kw)} kW. It goes on "
        "until you plan again, and a new plan names any need that the limit makes it miss."
    ]


@listener
def follow_the_home_clock(ctx: Context, _: HomeChanged) -> None:
    if timers := _next_evening(ctx, read_settings(ctx)[0]):
        ctx.commit(*timers)


@listener
def propose_evening_plan(ctx: Context, evening: EveningCame) -> None:
    from homewatt.control.planning.home.evening import evening_plan

    settings = read_settings(ctx)[0]
    clock, zone = timing.clock_in(settings.evening_at or ""), ctx.home.zone
    if not clock or timing.instant_of(ctx.home.local(evening.at).date(), clock, zone) != evening.at:
        return
    ctx.commit(*_next_evening(ctx, settings))
    if ctx.now - evening.at > TOO_LATE:
        return
    try:
        plan = evening_plan(ctx)
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        _report(ctx, refusal)
        return
    with only_once(f"evening plan at {evening.at.isoformat()}"):
        keep(ctx, plan)


def _next_evening(ctx: Context, settings: PlanSettings) -> list[Later]:
    if not settings.evening_at:
        return []
    at = timing.read_time(settings.evening_at, ctx.now, ctx.home.zone, exact=False)
    return [Later(at, EveningCame(at=at))]


def _report(ctx: Context, refusal: Refusal) -> None:
    entry = audit.entry(ctx, "plan_not_proposed", f"No plan was proposed. {refusal.detail}")
    is_trouble = refusal.code != "NOTHING_TO_PLAN"
    ctx.commit(entry, *([audit.notice(entry, "no_plan")] if is_trouble else []))
