"""Writing a look into the records of its days: what was planned, drawn and done."""

from datetime import date, datetime

from homewatt.control.autopilot.memory import (
    DAYS,
    WATCHED_DAYS,
    DayRecord,
    Happening,
    Quarter,
    Steered,
    find_day,
    quarter_of,
)
from homewatt.control.autopilot.plan import Plan
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.day import STEP_HOURS
from homewatt.control.planning.home.jobs import full_power_kw
from homewatt.control.proposals.mandate import JOB_KINDS, Terms
from homewatt.shared.context import Context
from homewatt.shared.domain.battery.policy import FOLLOW
from homewatt.shared.records import Found, Put

_MOST_HAPPENINGS = 300
_MOST_QUARTERS = 100  # of the day on which the clocks go back


class Journal:
    def __init__(self, ctx: Context, *, is_watching: bool) -> None:
        self._ctx, self._is_watching = ctx, is_watching
        self._book = WATCHED_DAYS if is_watching else DAYS
        self._days: dict[tuple[str, date], Found[DayRecord]] = {}

    def changes(self) -> list[Put]:
        return [Put(found.key, found.value, found.version) for found in self._days.values()]

    def tell(self, device_id: str, text: str, doing: str = "") -> None:
        happenings = self._day(self._ctx.now, DAYS).happenings
        happenings.append(Happening(at=self._ctx.now, device=device_id, text=text, doing=doing))
        del happenings[:-_MOST_HAPPENINGS]

    def count_need(self, *, is_met: bool) -> None:
        record = self._day(self._ctx.now, DAYS)
        record.needs_met += is_met
        record.needs_missed += not is_met

    def enter_plan(self, plan: Plan, devices: list[Device], terms: Terms) -> None:
        record = self._day(self._ctx.now, self._book)
        first = quarter_of(self._ctx.now, record.day, self._ctx.home)
        expected_kwh = round(plan.home_kw[0] * STEP_HOURS, 4)
        fresh = Quarter(expected_kwh=expected_kwh, battery_follows=True)
        quarter = record.quarters.setdefault(first, fresh)
        setting = plan.battery.settings[0] if plan.battery else None
        quarter.battery_follows &= setting == FOLLOW and not self._is_watching
        quarter.imagined_setting = setting if self._is_watching else None
        for step, kw in enumerate(plan.grid_kw[: _MOST_QUARTERS - first]):
            record.planned_kwh.setdefault(first + step, round(kw * STEP_HOURS, 4))
        for device in devices:
            described = _described(device, terms)
            if self._is_watching and device.is_remote:
                record.devices[device.id] = described.model_copy(update={"is_watched": True})
                described.is_metered = described.is_assumed = False
            record.devices[self._entered_as(device)] = described
            if (course := plan.courses.get(device.id)) and course.setpoints_c:
                quarter.kwh[self._entered_as(device)] = round(course.extra_kw * STEP_HOURS, 4)

    def enter_draw(
        self, device: Device, since: datetime, kwh: float, percent: float | None, has_arrived: bool
    ) -> None:
        """What a battery, a charger or a pump drew from the last look, when it had this charge."""
        if (quarter := self._quarter(since)) is None:
            return
        name = self._entered_as(device)
        quarter.kwh[name] = round(quarter.kwh.get(name, 0) + kwh, 4)
        if device.kind == "battery" and quarter.battery_percent is None:
            quarter.battery_percent = percent
        if device.kind != "battery" and name not in quarter.ready:
            quarter.ready.append(name)
        if has_arrived:
            quarter.arrived.append(name)

    def enter_own_draw(self, device: Device, since: datetime, kwh: float) -> None:
        """What a real device that is only watched drew, and so what the meter holds of it."""
        if device.is_remote and (quarter := self._quarter(since)):
            quarter.kwh[device.id] = round(quarter.kwh.get(device.id, 0) + kwh, 4)

    def _quarter(self, instant: datetime) -> Quarter | None:
        record = self._day(instant, self._book)
        return record.quarters.get(quarter_of(instant, record.day, self._ctx.home))

    def _day(self, instant: datetime, book: str) -> DayRecord:
        day = self._ctx.home.local(instant).date()
        if (book, day) not in self._days:
            self._days[book, day] = find_day(self._ctx, day, book)
        return self._days[book, day].value

    def _entered_as(self, device: Device) -> str:
        """A real device may later take a simulated one's id, and must not inherit its savings."""
        is_real = device.is_remote and not self._is_watching
        return device.id if is_real else f"{device.id} (simulated)"


def _described(device: Device, terms: Terms) -> Steered:
    ratings = device.ratings
    return Steered(
        kind=device.kind,
        is_metered=device.is_remote,
        is_assumed=device.is_remote and device.kind in JOB_KINDS and "power_kw" not in device.state,
        power_kw=full_power_kw(device) if device.kind in JOB_KINDS else ratings.power_kw or 0,
        capacity_kwh=ratings.capacity_kwh or 0,
        efficiency=ratings.efficiency,
        reserve_percent=max(terms.reserve_percent, device.number("reserve_percent")),
    )
