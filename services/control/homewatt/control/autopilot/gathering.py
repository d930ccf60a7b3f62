"""Asking for the prices, forecast and weather that a decision rests on, or doing without."""

from datetime import UTC, datetime, time, timedelta

from homewatt.control.devices import simulation
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.day import METERED_KINDS, STEP, STEPS, outdoor_c
from homewatt.control.proposals import timing
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import Forecast, GetForecast, GetPrices, Prices
from homewatt.shared.domain.battery.unpublished import PRICE_HISTORY_DAYS
from homewatt.shared.errors import Refusal


def horizon(ctx: Context) -> tuple[datetime, int]:
    """From the start of this quarter hour to the end of tomorrow, and a day at the least."""
    start = datetime.fromtimestamp(ctx.now.timestamp() // STEP.seconds * STEP.seconds, UTC)
    end = timing.instant_of(ctx.today + timedelta(2), time(), ctx.home.zone)
    return start, max(STEPS, (end - start) // STEP)


def prices_ahead(ctx: Context) -> tuple[Prices, str]:
    """With the problem, if there is one. Without prices every hour is alike, and needs are met."""
    start, steps = horizon(ctx)
    try:
        return ctx.ask(GetPrices(start=start, steps=steps)), ""
    except Refusal as refusal:
        why = "there is no tariff for today" if refusal.code == "NO_TARIFF" else "it has no prices"
    nothing = {
        "import_price": [0] * steps,
        "export_price": [0] * steps,
        "estimated": [True] * steps,
    }
    flat = Prices(start=start, step_minutes=15, tariff_name="", fingerprint="", **nothing)
    return flat, f"Autopilot only meets needs for now, and saves nothing, because {why}."


def price_history(ctx: Context) -> Prices | None:
    """Recent days' prices and those ahead, unless they are a schedule that is known for good."""
    start, steps = horizon(ctx)
    earlier = PRICE_HISTORY_DAYS * STEPS
    try:
        if not ctx.ask(GetPrices(start=start + steps * STEP, steps=1)).estimated[0]:
            return None
        return ctx.ask(GetPrices(start=start - earlier * STEP, steps=earlier + steps))
    except Refusal:  # such as a tariff that began since then
        return None


def forecast_ahead(ctx: Context, devices: list[Device]) -> Forecast:
    """The base load leaves out these devices' circuits."""
    start, steps = horizon(ctx)
    kinds = [kind for kind in METERED_KINDS if any(device.kind == kind for device in devices)]
    try:
        forecast = ctx.ask(
            GetForecast(start=start, steps=steps, exclude_kinds=kinds, with_spread=True)
        )
    except Refusal:
        note = "With no forecast of the home's use, plans count only the steered devices."
        nothing = {"base_load_kw": [0] * steps, "solar_kw": [0] * steps}
        return Forecast(start=start, step_minutes=15, notes=[note], fingerprint="", **nothing)
    return forecast


def weather_ahead(ctx: Context, rooms: list[Device]) -> list[float] | None:
    """With no forecast, simulated rooms keep their own climate."""
    start = horizon(ctx)[0]
    known = outdoor_c(ctx, start) if rooms else None
    if known is None and rooms and not any(room.is_remote for room in rooms):
        return [simulation.typical_outdoor_c(ctx.home, start + n * STEP) for n in range(STEPS)]
    return known
