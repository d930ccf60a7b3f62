"""The limits that every plan keeps to, and the plan that is proposed each evening."""

from datetime import timedelta

from pydantic import AwareDatetime, Field

from homewatt.control.devices.inventory import stored_devices
from homewatt.control.planning.home.requests import (
    SETTINGS_KEY,
    BandC,
    LimitKw,
    Need,
    PlanSettings,
    read_settings,
)
from homewatt.control.planning.home.roster import needs_by_device
from homewatt.control.proposals import audit, timing
from homewatt.control.proposals.filing import keep, only_once
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeChanged
from homewatt.shared.errors import Refusal
from homewatt.shared.messages import Event
from homewatt.shared.records import Later, Put, until_committed
from homewatt.shared.skills import Input, Nothing, listener, skill

TOO_LATE = timedelta(hours=6)


class SettingsChange(Input):
    """What is left out stays as it is. Null removes a limit, or ends the evening plan."""

    import_limit_kw: LimitKw | None = None
    export_limit_kw: LimitKw | None = None
    comfort_band_c: BandC = 0
    battery_may_export: bool = False
    evening_at: str | None = Field(None, pattern=r"^([01]?[0-9]|2[0-3]):[0-5][0-9]$")
    needs: list[Need] = Field([], max_length=20)


class EveningCame(Event):
    at: AwareDatetime


@skill("read", "GET /v1/homes/{home}/plan-settings")
def get_plan_settings(ctx: Context, _: Nothing) -> PlanSettings:
    """Show the limits, comfort band and standing needs that plans follow."""
    return read_settings(ctx)[0]


@skill("write", "PATCH /v1/homes/{home}/plan-settings", human_only=True)
def change_plan_settings(ctx: Context, change: SettingsChange) -> PlanSettings:
    """Change the limits, comfort band, standing needs or evening time that plans follow."""
    change.needs[:] = needs_by_device(change.needs, stored_devices(ctx)).values()
    for need in change.needs:
        for text in filter(None, (need.by, need.not_before)):
            timing.read_time(text, ctx.now, ctx.home.zone, exact=False)
    given = {name: value for name, value in change if name in change.model_fields_set}

    def attempt() -> PlanSettings:
        settings, version = read_settings(ctx)
        settings = settings.model_copy(update=given)
        ctx.commit(Put(SETTINGS_KEY, settings, version), *_next_evening(ctx, settings))
        return settings

    return until_committed(attempt)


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
