"""Reading a real thermostat's history from its hub, and giving plans what is learnt from it."""

from datetime import datetime, timedelta

import numpy as np
from pydantic import AwareDatetime, Field

from homewatt.control.devices import hub, units
from homewatt.control.devices.hub_entities import number_in
from homewatt.control.devices.model import PREFIX, Device
from homewatt.control.rooms import fitting
from homewatt.control.rooms.fitting import (
    TYPICAL_FIGURES,
    Errors,
    Figures,
    Floats,
    History,
    Verdict,
)
from homewatt.shared.context import Context
from homewatt.shared.contracts.knowledge import GetWeather
from homewatt.shared.domain.home_assistant import Recorded
from homewatt.shared.errors import Refusal
from homewatt.shared.home import Home
from homewatt.shared.records import Put, until_committed
from homewatt.shared.stored import Stored

LESSONS = "room/"
HISTORY_HOURS = 10 * 24
AGAIN_AFTER = timedelta(hours=20)
_SIGNS = {"heating": 1, "preheating": 1, "cooling": -1, "idle": 0, "off": 0, "fan": 0}
_SIGNS |= {"defrosting": 0}
_STEP_S, _SAMPLES_A_STEP = 900, 15


class Lesson(Stored):
    at: AwareDatetime
    rated_heat_kw: float = Field(description="The figures are in proportion to it.")
    figures: Figures | None
    errors: Errors | None
    why_not: str = Field(description="Completes: Typical figures are used, because ...")


def lesson_of(ctx: Context, device: Device) -> Lesson | None:
    """None if the device has since been rated anew, or connected afresh."""
    lesson = ctx.records.get(Lesson, LESSONS + device.id)
    if lesson is None or lesson.rated_heat_kw != _rated_heat_kw(device):
        return None
    figures = lesson.figures or TYPICAL_FIGURES
    return lesson if figures.heat_loss_kw_per_c == device.ratings.heat_loss_kw_per_c else None


def is_due(ctx: Context, device: Device) -> bool:
    lesson = lesson_of(ctx, device)
    return lesson is None or ctx.now - lesson.at >= AGAIN_AFTER


def learn_rooms(ctx: Context, thermostats: list[Device]) -> None:
    start = ctx.now.replace(minute=0, second=0, microsecond=0) - timedelta(hours=HISTORY_HOURS)
    outdoor_c = _outdoor_c(ctx, start)
    for device in thermostats:
        lesson = lesson_of(ctx, device)
        verdict = _verdict(ctx, device, start, outdoor_c, lesson.figures if lesson else None)
        _keep(ctx, device, verdict)


def in_words(lesson: Lesson, home: Home) -> str:
    if lesson.figures is None:
        return f"Plans take it for a typical house, because {lesson.why_not}."
    if lesson.errors is None:
        return f"Plans use what was learnt from it earlier, because now {lesson.why_not}."
    unit = home.temperature_unit
    own, typical = (
        f"{error_c * (1.8 if unit == 'F' else 1):.1f} °{unit}"
        for error_c in (lesson.errors.own_c, lesson.errors.typical_c)
    )
    return (
        f"Plans use figures learnt from its history. Four hours ahead they were usually {own} "
        f"out, and a typical house's {typical}."
    )


def _verdict(
    ctx: Context, device: Device, start: datetime, outdoor_c: Floats | None, earlier: Figures | None
) -> Verdict:
    if outdoor_c is None:
        return Verdict(earlier, why_not="the last days' weather here is not known")
    try:
        client = hub.client_of(ctx)
        states, unit = client.history(device.address or "", start), client.temperature_unit()
    except Refusal:
        return Verdict(earlier, why_not="Home Assistant did not give its history")
    if states and not any(each.attributes.get("hvac_action") for each in states):
        return Verdict(earlier, why_not="it does not report when it is running")
    indoor_c, running = _in_steps(states, unit, start, len(outdoor_c))
    return fitting.learn(History(indoor_c, outdoor_c, running * _rated_heat_kw(device)), earlier)


def _in_steps(
    states: list[Recorded], unit: str, start: datetime, steps: int
) -> tuple[Floats, Floats]:
    """The temperature at each step's start, and the share of it spent heating (+) or cooling."""
    rows = [(np.nan, np.nan)]  # before the first state
    for each in states:
        degrees = number_in(each.attributes.get("current_temperature"))
        action = "off" if each.state == "off" else str(each.attributes.get("hvac_action"))
        if degrees is None or each.state in ("unavailable", "unknown"):
            rows.append((np.nan, np.nan))
        else:
            rows.append(
                (units.celsius(degrees) if unit == "F" else degrees, _SIGNS.get(action, np.nan))
            )
    samples_s = start.timestamp() + np.arange(0, steps * _STEP_S, _STEP_S / _SAMPLES_A_STEP)
    latest = np.searchsorted([each.since_s for each in states], samples_s, "right")
    indoor_c, sign = np.array(rows)[latest].T.reshape(2, steps, _SAMPLES_A_STEP)
    return indoor_c[:, 0], sign.mean(axis=1)


def _outdoor_c(ctx: Context, start: datetime) -> Floats | None:
    try:
        weather = ctx.ask(GetWeather(start=start, hours=HISTORY_HOURS))
    except Refusal:
        return None
    hourly_c = np.array(weather.temperature_c, dtype=np.float64)
    return None if weather.typical or np.isnan(hourly_c).all() else np.repeat(hourly_c, 4)


def _keep(ctx: Context, device: Device, verdict: Verdict) -> None:
    lesson = Lesson(at=ctx.now, rated_heat_kw=_rated_heat_kw(device), **vars(verdict))

    def attempt() -> None:
        if found := ctx.records.find(Device, PREFIX + device.id):
            figures = dict(verdict.figures or TYPICAL_FIGURES)
            found.value.ratings = found.value.ratings.model_copy(update=figures)
            ctx.commit(Put(found.key, found.value, found.version), Put(LESSONS + device.id, lesson))

    until_committed(attempt)


def _rated_heat_kw(device: Device) -> float:
    return (device.ratings.power_kw or 1) * (device.ratings.cop or 1)
