"""What each device is doing under a plan, and why, in words."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from homewatt.control.autopilot.needs import Due
from homewatt.control.autopilot.plan import BatteryCourse, Course, Plan, Situation
from homewatt.control.devices import units
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.day import STEP, STEP_HOURS, STEPS
from homewatt.control.planning.home.jobs import full_power_kw
from homewatt.control.planning.points import Floats
from homewatt.control.proposals import timing
from homewatt.shared.contracts.autopilot import DeviceIntent
from homewatt.shared.domain import wording

_UNUSUAL = 0.2  # how far today's level is from the middle, as a share of all the levels
_AHEAD_STEPS = 24


def intents_of(
    situation: Situation, plan: Plan, dues: dict[str, Due], odds: Floats
) -> list[DeviceIntent]:
    words, intents = _Words(situation, plan), []
    for device in situation.devices:
        course = plan.courses.get(device.id)
        if course and course.setpoints_c:
            (doing, why), until = words.store(device, course), words.end_of(course.setpoints_c)
        elif course:
            doing, why = words.job(device, course, dues.get(device.id))
            until = words.end_of(course.drawn_kw)
        elif plan.battery:
            (doing, why), until = words.battery(plan.battery), words.end_of(plan.battery.settings)
            why += _today(odds)
        intents.append(
            DeviceIntent(device=device.id, name=device.name, doing=doing, why=why, until=until)
        )
    return intents


def _today(odds: Floats) -> str:
    level = float(odds @ (np.arange(len(odds)) + 0.5)) / len(odds) - 0.5
    if abs(level) < _UNUSUAL:
        return ""
    more = "more" if level > 0 else "less"
    return f" It allows for the home needing {more} than usual in the last few hours."


class _Words:
    def __init__(self, situation: Situation, plan: Plan) -> None:
        self._home, self._plan = situation.home, plan

    def end_of(self, values: Sequence[object]) -> datetime | None:
        step = next((step for step, value in enumerate(values) if value != values[0]), None)
        return None if step is None else self._plan.start + step * STEP

    def battery(self, course: BatteryCourse) -> tuple[str, str]:
        (mode, kw), percent, now = course.settings[0], f"{course.percent[0]:.0f}%", self._price(0)
        giving = [step for step, power_kw in enumerate(course.kw[:STEPS]) if power_kw < -0.01]
        dearest = max(giving, key=lambda step: (self._plan.import_price[step], -step), default=None)
        later = f"{self._said(dearest)}, when it costs {self._price(dearest)}" if dearest else ""
        if mode == "export":
            earns = self._money(self._plan.export_price[0])
            return (
                f"selling at {round(kw, 1):g} kW",
                f"A kWh earns {earns} now, more than it is worth kept.",
            )
        if mode == "charge":
            use = f", and it expects to use this charge {later}" if later else ""
            doing = f"charging at {round(kw, 1):g} kW" if course.kw[0] > 0.01 else "staying full"
            return doing, f"A kWh costs {now} now{use}."
        if mode == "hold":
            why = f"A kWh costs {now} now, so it keeps its {percent} for use {later}."
            if course.percent[0] <= course.floor_percent + 5:
                why = f"At {percent} it is at or close to its reserve."
            elif not later:
                why = f"At {now} a kWh, using its charge would not pay for putting it back."
            return "holding its charge", why
        if course.kw[0] > 0.01:
            earns = self._money(self._plan.export_price[0])
            earns = f"{earns} a kWh" if self._plan.export_price[0] else "nothing"
            why = f"It stores any spare solar, which would earn {earns} if it were sold."
        elif course.kw[0] < -0.01:
            why = f"It serves the home at {now} a kWh, since keeping its charge would not pay."
        elif self._plan.grid_kw[0] >= 0 and course.percent[0] > course.floor_percent + 1:
            why = "The home is not expected to need it just now."
        elif self._plan.grid_kw[0] < 0:
            why = "It is full, so spare solar goes to the grid."
        else:
            why = f"It has nothing to spare at {percent}, and charging at {now} a kWh is not best."
        buying = (step for step, each in enumerate(course.settings[:STEPS]) if each[0] == "charge")
        if (step := next(buying, None)) is not None:
            why += f" It expects to charge {self._said(step)}, for {self._price(step)} a kWh."
        return "following the home", why

    def job(self, device: Device, course: Course, due: Due | None) -> tuple[str, str]:
        kw, is_car = course.drawn_kw, device.kind == "ev_charger"
        on = f"charging at {round(kw[0], 1):g} kW" if is_car else "running"
        if kw[0] > course.kw[0]:
            return on, "There is solar to spare, which would earn less than the car's power costs."
        if due is None:
            return "waiting", "It charges only while there is solar to spare."
        if due.is_met:
            return "resting", f"It already has what it needs ({due.text})."
        left = f"{wording.number(due.energy_kwh / full_power_kw(device))} h"
        needs = f"It needs {wording.kwh(due.energy_kwh) if is_car else left} more for {due.text}"
        if not any(course.kw):
            return (
                "waiting",
                f"{needs}, and no time in the next 24 hours is clearly cheaper than later.",
            )
        is_short = sum(course.kw) * STEP_HOURS < due.energy_kwh - 0.1
        if kw[0] and is_short and due.by <= self._plan.start + STEPS * STEP:
            return on, f"{needs}, which takes all the time that is left."
        if kw[0] and self._plan.home_kw[0] < 0:
            return on, f"{needs}, and there is solar to spare."
        if kw[0]:
            return on, f"{needs}, and this is among the best times left, at {self._price(0)} a kWh."
        first = next(step for step, power_kw in enumerate(course.kw) if power_kw)
        if self._plan.home_kw[first] < 0:
            return "waiting", f"{needs}. It starts {self._said(first)}, on spare solar."
        prices = self._price(first), self._price(0)
        cost = "as it does now" if prices[0] == prices[1] else f"against {prices[1]} now"
        return (
            "waiting",
            f"{needs}. It starts {self._said(first)}, when a kWh costs {prices[0]}, {cost}.",
        )

    def store(self, device: Device, course: Course) -> tuple[str, str]:
        setpoint_c, normal_c = course.setpoints_c[0], course.normal_c or 0
        degrees = units.shown(setpoint_c, "C", self._home.temperature_unit)
        heats = device.state.get("mode") != "cool"
        if abs(setpoint_c - normal_c) < 0.01:
            return f"at its own {degrees}", "Moving it now would save next to nothing."
        ahead = self._plan.import_price[:_AHEAD_STEPS]
        if (setpoint_c > normal_c) == heats:
            step = ahead.index(max(ahead))
            later = f", against {self._price(step)} {self._said(step)}" if step else ""
            doing = f"{'pre-heating' if heats else 'pre-cooling'} to {degrees}"
            if self._plan.home_kw[0] < 0:
                return doing, "There is solar to spare, so it gets ahead while it can."
            return doing, f"A kWh costs {self._price(0)} now{later}, so it gets ahead while it can."
        why = f"A kWh costs {self._price(0)} now, and it catches up when that costs less."
        return f"easing off to {degrees}", why

    def _said(self, step: int) -> str:
        at = self._plan.start + step * STEP
        return (
            f"at {self._home.local(at):%H:%M}"
            if step < 80
            else f"on {timing.said(at, self._home.zone)}"
        )

    def _price(self, step: int) -> str:
        return self._money(self._plan.import_price[step])

    def _money(self, price: float) -> str:
        return wording.money(price, self._home.currency, 3)
