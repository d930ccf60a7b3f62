"""Varied homes built from simple physics in five-minute steps, so that each end use is known."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.end_uses.equipment import Equipment
from homewatt.analysis.end_uses.split import Split, split
from homewatt.analysis.readings.channels import readings_of
from homewatt.analysis.readings.series import Floats, Readings, Series
from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.selection import Household, study
from homewatt.analysis.study.weather import Weather
from homewatt.shared.home import Home

A_DAY, STEP_H = 288, 1 / 12


@dataclass(frozen=True)
class Plan:
    seed: int = 0
    heating: str | None = None  # gas, cycling, modulating or resistance
    cooling: bool = False
    charger_kw: float = 0
    tank: str | None = None  # timer or demand
    pool: bool = False
    solar_kw: float = 0  # which the utility's meter does not see
    southern: bool = False
    minutes: int = 60
    mean_c: float = 13
    days: int = 365
    days_after_midwinter: int = -20


def any_plan(seed: int, **fixed: object) -> Plan:
    random = np.random.default_rng([seed, 1])

    def pick(*options):
        return options[random.integers(len(options))]

    mean_c = random.uniform(7, 21)
    chosen = {
        "heating": pick(None, "gas", "gas", "cycling", "cycling", "modulating", "resistance"),
        "cooling": bool(mean_c > random.uniform(9, 16)),
        "charger_kw": pick(0, 0, 0, 0, 0, 1.4, 3.6, 7.2, 7.2, 11),
        "tank": pick(None, None, "timer", "demand"),
        "pool": pick(False, False, False, False, True),
        "solar_kw": pick(0, 0, 0, 0, 5),
        "southern": pick(False, False, False, True),
        "minutes": pick(15, 30, 60),
    }
    return Plan(seed=seed, mean_c=mean_c, **chosen | fixed)


class SimulatedHome:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.random = plan, np.random.default_rng(plan.seed)
        self.zone = "Australia/Brisbane" if plan.southern else "America/Phoenix"
        self.first = date(2023, 7 if plan.southern else 1, 20) + timedelta(
            plan.days_after_midwinter
        )
        self.start_s = int(
            datetime(*self.first.timetuple()[:3], tzinfo=ZoneInfo(self.zone)).timestamp()
        )
        time_d = np.arange(plan.days * A_DAY) / A_DAY
        self.day, self.hour = time_d.astype(int), time_d % 1 * 24
        self.summer = -np.cos(2 * np.pi * (time_d + plan.days_after_midwinter) / 365)
        daylight_h = 12 + 3 * self.summer
        self.sun = np.maximum(np.cos(np.pi * np.clip((self.hour - 12.5) / daylight_h, -1, 1)), 0)
        self.sun *= (0.8 + 0.2 * self.summer) * self.random.uniform(0.25, 1, plan.days)[self.day]
        self.outdoor_c = (
            plan.mean_c + self.random.uniform(6, 13) * self.summer + 3.5 * self._spells()
        )
        self.outdoor_c += 4.5 * np.cos(2 * np.pi * (self.hour - 15) / 24)
        away_from = self.random.integers(0, 365, 2)
        self.at_home = ~np.isin(np.arange(plan.days), away_from[:, None] + np.arange(7))
        self.kw = {
            "household": self._household(),
            "heating": self._heating(),
            "cooling": self._cooling(),
            "ev": self._car(),
            "water_heater": self._tank(),
            "pool": self._pool(),
        }
        self.use_kw = sum(self.kw.values())
        self.net_kw = self.use_kw - plan.solar_kw * self.sun

    def series(self, kw):
        kwh = (kw * STEP_H).reshape(-1, self.plan.minutes // 5).sum(axis=1).round(3)
        start_s = self.start_s + 60 * self.plan.minutes * np.arange(len(kwh))
        return Series(start_s, start_s + 60 * self.plan.minutes, kwh)

    def readings(self, **circuits: Floats) -> Readings:
        channels = {"import": self.series(np.maximum(self.net_kw, 0))}
        if self.plan.solar_kw:
            channels["export"] = self.series(np.maximum(-self.net_kw, 0))
        return readings_of(
            channels | {f"circuit:{name}": self.series(kw) for name, kw in circuits.items()}
        )

    def bought_kwh(self, use: str) -> Floats:
        """By quarter hour: that end use's share of what came from the grid."""
        kw = self.kw[use] * np.maximum(self.net_kw, 0) / self.use_kw
        return (kw * STEP_H).reshape(-1, 3).sum(axis=1)

    def split(
        self, with_weather: bool = True, readings: Readings | None = None, **has: bool
    ) -> Split:
        home = Home(id="simulated", name="simulated", timezone=self.zone)
        whole = study(Household(home, date(2026, 1, 1), readings or self.readings()), Dates())
        hourly_c = self.outdoor_c.reshape(-1, 12).mean(axis=1)
        weather = Weather(self.start_s, hourly_c, *[hourly_c * np.nan] * 3, "Simulated")
        latitude = -35 if self.plan.southern else 35
        return split(whole, weather if with_weather else None, Equipment(**has), latitude)

    def _spells(self):
        """Noise of unit size that lasts for a few days."""
        fading = 0.7 ** np.arange(15)
        daily = np.convolve(self.random.normal(size=self.plan.days + 15), fading, "valid") / 1.4
        return np.interp(self.day + self.hour / 24, np.arange(len(daily)), daily)

    def _runs(self, power_kw, chance, start_h, hours):
        """At most one run a day; `start_h` and `hours` are a number, or one for each day."""
        days = np.arange(self.plan.days)
        runs = (self.random.random(len(days)) < chance) & self.at_home
        starts = (days * 24 + start_h) / STEP_H
        changes = np.zeros(len(self.day) + 1)
        for steps, sign in ((starts, 1), (starts + hours / STEP_H, -1)):
            np.add.at(changes, np.clip(steps[runs].astype(int), 0, len(self.day)), sign)
        return power_kw * (changes.cumsum()[:-1] > 0)

    def _each_day(self, low, high):
        return self.random.uniform(low, high, self.plan.days)

    def _cycled(self, duty, cycle_h):
        rate = STEP_H / cycle_h * self.random.uniform(0.3, 1.7, len(duty))
        return rate.cumsum() % 1 < duty

    def _household(self):
        size, each = self.random.lognormal(0, 0.4), self._each_day
        kw = self.random.uniform(0.04, 0.4) + 0.1 * self._cycled(np.full(len(self.day), 0.4), 0.8)
        awake = (self.hour > each(6, 8)[self.day]) & (self.hour < each(22, 24)[self.day])
        busy = np.repeat(self.random.gamma(2, 0.5, len(self.day) // 6), 6) * np.exp(
            0.2 * self._spells()
        )
        kw += size * awake * self.at_home[self.day] * busy * (0.12 + 0.2 * (self.sun == 0))
        kw += self._runs(self.random.uniform(1.5, 3.5), 0.7, each(17, 19.5), each(0.3, 1.2))
        kw += self._runs(self.random.uniform(2, 5), 0.3 * size, each(8, 21), each(0.7, 1.5))
        kw += self._runs(1.6, 0.6 * size, each(19, 23), each(0.4, 0.8))
        return kw + sum(self._runs(2, 0.7, each(6.5, 21), 0.1) for _ in range(3))

    def _felt_c(self):
        fading = np.exp(-np.arange(2 * A_DAY) / (A_DAY / 3))[::12]
        hourly_c = np.pad((self.outdoor_c + 5 * self.sun)[::12], (len(fading) - 1, 0), "edge")
        slow_c = np.repeat(np.convolve(hourly_c, fading / fading.sum(), "valid"), 12)
        return 0.6 * slow_c + 0.4 * self.outdoor_c + 0.8 * self._spells()

    def _heating(self):
        kind, uniform = self.plan.heating, self.random.uniform
        setback_c = uniform(-2, 4) * ((self.hour < 5.5) | (self.hour > 22))
        degrees = np.maximum(uniform(13, 18) - np.maximum(setback_c, 0) - self._felt_c(), 0)
        heat_kw = uniform(0.12, 0.35) * degrees
        most_kw = max(3.0, uniform(1.1, 1.6) * np.quantile(heat_kw, 0.99))
        cop = np.clip(3 + 0.07 * self.outdoor_c, 1.5, 4.5)
        on = self._cycled(heat_kw / most_kw, uniform(0.5, 3))
        if kind == "modulating":
            least_kw = 0.25 * most_kw
            return np.maximum(heat_kw, least_kw) / cop * self._cycled(heat_kw / least_kw, 1.5)
        if kind == "resistance":
            return sum(0.2 * most_kw * self._cycled(heat_kw / most_kw, 0.5) for _ in range(3))
        return on * {"gas": uniform(0.05, 0.5), "cycling": most_kw / cop, None: 0.0}[kind]

    def _cooling(self):
        uniform = self.random.uniform
        duty = (self._felt_c() - uniform(20, 25)) / uniform(11, 17) * self.at_home[self.day]
        power_kw = uniform(1.5, 4.5) * (1 + 0.012 * (self.outdoor_c - 30))
        return self.plan.cooling * power_kw * self._cycled(duty, uniform(0.4, 1))

    def _car(self):
        if not (power_kw := self.plan.charger_kw):
            return np.zeros(len(self.day))
        on_timer, chance = self.random.random() < 0.5, self.random.uniform(0.25, 0.85)
        start_h = self.random.choice([23, 24, 25]) if on_timer else self._each_day(16.5, 22)
        kwh = self.random.gamma(4, self.random.uniform(6, 11) / chance / 4, self.plan.days)
        kw = self._runs(power_kw, chance, start_h, np.minimum(kwh / power_kw, 11))
        return kw * self.random.uniform(0.98, 1.02, len(kw))

    def _tank(self):
        each, daily_kwh = self._each_day, self.random.uniform(5, 11)
        if self.plan.tank == "timer":
            power_kw = self.random.choice([2.4, 3, 3.6, 4.8])
            hours = daily_kwh * each(0.7, 1.3) / power_kw
            return self._runs(power_kw, 1, self.random.choice([22, 23.5, 25, 26]), hours)
        draws = ((6, 8, 0.35), (18, 22, 0.3), (9, 21, 0.2), (0, 6, 0.06), (8, 24, 0.09))
        kw = sum(
            self._runs(4.5, 1, each(early, late), share * daily_kwh * each(0.5, 1.5) / 4.5)
            for early, late, share in draws
        )
        return np.minimum(kw, 4.5) * (self.plan.tank == "demand")

    def _pool(self):
        uniform = self.random.uniform
        start_h, hours = uniform(7, 11), uniform(6, 9) * np.where(self.summer > -0.3, 1, 0.6)
        is_on = (self.hour >= start_h) & (self.hour < start_h + hours)
        return self.plan.pool * uniform(0.7, 2) * is_on
