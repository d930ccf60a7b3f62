"""A home on the stand-in hub whose car, battery and room obey physics, and spring surprises.

Its own books are kept apart from Homewatt's, so that they can judge it.
"""

import math
import random
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import httpx2
import numpy as np

from homewatt.analysis import forecast
from homewatt.analysis.readings.series import Series
from homewatt.analysis.spread import LOAD, levels_of, spread_of
from homewatt.control.devices import hub as driver
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import (
    Forecast,
    GetForecast,
    GetPrices,
    Prices,
    TariffChanged,
)
from homewatt.shared.contracts.knowledge import GetWeather, HourlyWeather
from homewatt.shared.domain.home_assistant import HomeAssistant
from homewatt.shared.errors import Unavailable
from homewatt.shared.runtime.service import discover
from homewatt.shared.skills import skill
from tests.home_assistant_devices import Entity, demo, garage
from tests.home_assistant_stand_in import TOKEN, StandIn
from tests.hub_home import BATTERY, CHARGER

START = datetime(2025, 7, 7, 17, tzinfo=UTC)  # a Monday
TICK, TICK_H, HOUR = timedelta(minutes=5), 1 / 12, timedelta(hours=1)
EXPORT_PRICE, KW_PER_AMP, CAR_KWH_PER_PERCENT = 0.04, 0.69, 0.6 / 0.88
LIMIT_KW, RESERVE_PERCENT, BAND_F = 14, 20, (72, 78)
NEEDS = [
    {"device": "ev_charger", "target_percent": 80, "by": "06:30", "days": "weekdays"},
    {"device": "ev_charger", "target_percent": 60, "by": "09:00", "days": "weekends"},
]
RESERVE = "number.inverter_backup_reserve"
WITH_RESERVE = BATTERY | {
    "wiring": BATTERY["wiring"] | {"parts": BATTERY["wiring"]["parts"] | {"reserve": RESERVE}}
}
TERMS = {
    "devices": ["battery", "climate_hvac"],
    "needs": NEEDS,
    "comfort_min": BAND_F[0],
    "comfort_max": BAND_F[1],
    "reserve_percent": RESERVE_PERCENT,
    "import_limit_kw": LIMIT_KW,
    "until": "2025-09-30",
}


class ScriptingHub(StandIn):
    """It runs a script that waits for an event, and makes its calls if that does not come."""

    script = None

    @contextmanager
    def link(self):
        if self.is_down:
            raise Unavailable("Home Assistant did not answer.")

        def ask(command, wait=True, sequence=(), **_):
            if command == "auth/current_user":
                return self.current_user(None)
            self.script = None
            if command == "execute_script":
                waiting, _condition, *steps = sequence
                self.script = self.clock() + timedelta(**waiting["timeout"]), steps
            return None

        yield ask

    def catch_up(self):
        if self.script and self.script[0] <= self.clock():
            (at, steps), self.script = self.script, None
            for step in steps:
                self._reach(at, step["action"].partition(".")[2], step["data"])
        super().catch_up()


def outdoor_c(at):
    return 27 + 6 * math.cos(2 * math.pi * (at.hour - 15) / 24)


class PilotedHome:
    def __init__(self, start, patch, seed=0, battery=WITH_RESERVE, days=1):
        reserve = Entity(RESERVE, "5.0", unit_of_measurement="%", min=0, max=100, step=1)
        self.seed, self.now, self.spikes, self.is_stopped = seed, START, {}, False
        self.hub = ScriptingHub([demo()[0], *garage(), reserve], lambda: self.now)
        self.thermostat = self.hub.entities["climate.hvac"]["attributes"]
        self.thermostat["temperature"] = self.thermostat["current_temperature"] = 75
        self.car_percent, self.battery_percent, self.room_c, self.car_obeys = 40.0, 50.0, 23.9, True
        self.grid_kwh, self.changes, self._settings = {}, Counter(), {}
        self.lowest_percent, self.setpoints_f, self.is_left_alone = 100, set(), False
        hours = [START + n * HOUR for n in range(-24 * 14, 24 * (days + 3))]
        edges_s = np.array([int(hour.timestamp()) for hour in hours])
        kwh = [np.mean([self.home_kw(hour + n * HOUR / 4) for n in range(4)]) for hour in hours]
        self._hourly = Series(edges_s, edges_s + 3600, np.array(kwh))
        self._spreads = {}
        patch.setattr(httpx2, "request", self.hub.request)
        patch.setattr(driver, "SETTLE_S", 0)
        self.harness = start("control", stand_ins=self._stand_ins(), now=START)
        self.path = self.harness.home(timezone="UTC")
        patch.setattr(HomeAssistant, "commands", lambda _: self.hub.link())
        self.put("home-assistant", url="http://127.0.0.1:9", token=TOKEN)
        for device in (CHARGER, battery):
            self.put(f"home-assistant/devices/{device['kind']}", **device)
        self.put("devices/climate_hvac", climate="electric")
        self._show(0)

    def get(self, route, **query):
        return self.harness.api.get(f"{self.path}/{route}", query)

    def put(self, route, **body):
        return self.harness.api.put(f"{self.path}/{route}", body)

    def post(self, route, **body):
        return self.harness.api.post(f"{self.path}/{route}", body)

    def approve(self, watch_only=False, **terms):
        proposed = self.put("autopilot", **TERMS | terms)["proposed"]
        return self.post("autopilot/approve", id=proposed["id"], watch_only=watch_only)

    def logged(self, kind):
        return [e["detail"] for e in self.get("audit", limit=1000)["events"] if e["type"] == kind]

    def state(self, entity_id):
        return self.hub.entities[entity_id]["state"]

    def plug(self, is_in, percent=None):
        self.hub.entities["binary_sensor.garage_plugged_in"]["state"] = "on" if is_in else "off"
        self.car_percent = percent or self.car_percent
        self._show(0)

    def spike(self, hour, price):
        self.spikes[hour] = price
        self.harness.context("analysis").commit(TariffChanged(fingerprint=str(hour)))

    def price(self, at):
        usual = 0.45 if 16 <= at.hour < 21 else 0.10 if at.hour < 6 else 0.25
        return self.spikes.get(at.replace(minute=0), usual)

    def home_kw(self, at):
        """Use less solar, apart from the three devices. A third of the days are overcast."""
        day = random.Random(f"{self.seed}/{at.date()}")
        sky = 0.15 if day.random() < 0.33 else day.uniform(0.7, 1)
        quarter = random.Random(f"{self.seed}/{at.date()}/{at.hour}/{at.minute // 15}")
        is_evening = 17 <= at.hour < 22
        use_kw = 0.4 + 0.7 * is_evening + 2 * (quarter.random() < (0.25 if is_evening else 0.02))
        sun = max(0, math.sin(math.pi * (at.hour + at.minute // 15 / 4 - 6) / 13))
        return use_kw - 5 * sun * sky * quarter.uniform(0.7, 1) * (6 <= at.hour < 19)

    def live(self, until=None, **delta):
        end = until or self.now + timedelta(**delta)
        while self.now < end:
            self._tick()
            self.now += TICK
            self.hub.catch_up()
            if not self.is_stopped:
                self.harness.now = self.now
                self.harness.host.tick()
                self.harness.settle()

    def restart(self):
        self.is_stopped, self.harness.now = self.is_left_alone, self.now
        self.harness.restart()
        self.harness.context("control")

    def cost(self):
        return sum(
            kwh * (self.price(at) if kwh > 0 else EXPORT_PRICE) for at, kwh in self.grid_kwh.items()
        )

    def hand_in_the_meter(self):
        """The quarter hours that it has lived, and their prices."""
        rows = [
            f"{at.isoformat()},{max(0, k):.4f},{max(0, -k):.4f}" for at, k in self.grid_kwh.items()
        ]
        readings = "\n".join(["start,import (kWh),export (kWh)", *rows]).encode()
        self.harness.api.upload("POST", f"{self.path}/readings", {"file": ("meter.csv", readings)})
        rows = [f"{at.isoformat()},{self.price(at)}" for at in self.grid_kwh]
        file = {"file": ("prices.csv", "\n".join(["start,price", *rows]).encode())}
        options = {"price_unit": "per_kwh", "metering": "net_billing", "export_price": EXPORT_PRICE}
        self.harness.api.upload("PUT", f"{self.path}/tariff", file, options)

    def leave_to_itself(self):
        """The baseline: a car charges as soon as it is plugged in, and the reserve is as asked."""
        self.is_left_alone = self.is_stopped = True
        self.hub.entities[RESERVE]["state"] = str(RESERVE_PERCENT)

    def _tick(self):
        if self.is_left_alone:
            need = NEEDS[(self.now + 12 * HOUR).weekday() > 4]
            is_short = self.car_percent < need["target_percent"]
            self.hub.entities["switch.garage_charging"]["state"] = "on" if is_short else "off"
        is_on = self.state("switch.garage_charging") == "on"
        is_charging = (
            is_on and self.state("binary_sensor.garage_plugged_in") == "on" and self.car_obeys
        )
        car_kw = KW_PER_AMP * float(self.state("number.garage_current")) * is_charging
        car_kw = min(car_kw, (100 - self.car_percent) * CAR_KWH_PER_PERCENT / TICK_H)
        self.car_percent += car_kw * TICK_H / CAR_KWH_PER_PERCENT
        self.room_c += (0.3 * (outdoor_c(self.now) - self.room_c) + 0.8) * TICK_H / 7
        too_warm_c = self.room_c - (self.thermostat["temperature"] - 32) / 1.8
        cooling_kw = min(3.5, max(0, too_warm_c * 7 / 3 / TICK_H))
        self.room_c -= cooling_kw * 3 * TICK_H / 7
        net_kw = self.home_kw(self.now) + car_kw + cooling_kw
        quarter = self.now - timedelta(minutes=self.now.minute % 15)
        grid_kw = net_kw + self._run_battery(net_kw)
        self.grid_kwh[quarter] = self.grid_kwh.get(quarter, 0) + grid_kw * TICK_H
        self._count({"charger": is_on and self.state("number.garage_current")})
        self._count({"thermostat": self.thermostat["temperature"]})
        self.setpoints_f.add(self.thermostat["temperature"])
        self._show(car_kw)

    def _run_battery(self, net_kw):
        floor, mode = float(self.state(RESERVE)), self.state("select.inverter_mode")
        charge_w, discharge_w = (
            float(self.state(f"number.inverter_{way}_power")) for way in ("charge", "discharge")
        )
        forced = {
            "Force charge": charge_w / 1000,
            "Force discharge": -discharge_w / 1000,
            "Hold": 0,
        }
        own_kw = 5 if self.battery_percent < floor - 1 else -net_kw  # it refills to its reserve
        kw = forced.get(mode, own_kw)
        room_kw = (100 - self.battery_percent) / 10 / 0.95 / TICK_H
        spare_kw = max(0, self.battery_percent - floor) / 10 * 0.95 / TICK_H
        kw = max(-5, -spare_kw, min(5, room_kw, kw))
        self.battery_percent += 10 * kw * TICK_H * (0.95 if kw > 0 else 1 / 0.95)
        self.lowest_percent = min(self.lowest_percent, self.battery_percent)
        self._count({"battery": (forced.get(mode), floor)})
        return kw

    def _count(self, settings):
        for name, setting in settings.items():
            self.changes[name, self.now.date()] += self._settings.get(name, setting) != setting
            self._settings[name] = setting

    def _show(self, car_kw):
        for name, value in (
            ("garage_battery_level", int(self.car_percent)),
            ("garage_power", round(1000 * car_kw)),
            ("inverter_state_of_charge", round(self.battery_percent)),
        ):
            self.hub.entities[f"sensor.{name}"]["state"] = str(value)
        self.thermostat["current_temperature"] = round(self.room_c * 1.8 + 32, 1)

    def _spread(self, at):
        """From the days before, with today's hours as far as the hub has passed them on."""
        zone, day = ZoneInfo("UTC"), at.date()
        ahead = forecast.Hours.of_days(day, 3, zone)
        if day not in self._spreads:
            past = forecast.history_for(self._hourly, day, zone)
            past_kw = forecast.hourly_kw(self._hourly, past)
            self._spreads[day] = spread_of(ahead, levels_of(past_kw, past, ahead, LOAD))
        seen_kw = forecast.hourly_kw(self._hourly, ahead)[: at.hour].tolist()
        if seen_kw and at.minute < 15:
            seen_kw[-1] = None
        return self._spreads[day].model_copy(update={"seen_kw": seen_kw})

    def _stand_ins(self):
        @skill("read")
        def get_prices(ctx: Context, asked: GetPrices) -> Prices:
            """Three rates a day, and any spike that has been announced."""
            return Prices(
                start=asked.start,
                step_minutes=15,
                import_price=[self.price(asked.start + n * HOUR / 4) for n in range(asked.steps)],
                export_price=[EXPORT_PRICE] * asked.steps,
                estimated=[False] * asked.steps,
                tariff_name="test",
                fingerprint=str(self.spikes),
            )

        @skill("read")
        def get_forecast(ctx: Context, asked: GetForecast) -> Forecast:
            """The charger and the thermostat have circuits of their own."""
            return Forecast(
                start=asked.start,
                step_minutes=asked.step_minutes,
                base_load_kw=[0.6] * asked.steps,
                solar_kw=[0] * asked.steps,
                usual_kw={"hvac": [3] * asked.steps},
                fingerprint="test",
                spread=self._spread(asked.start),
            )

        @skill("read")
        def get_weather(ctx: Context, asked: GetWeather) -> HourlyWeather:
            """The same hot day, every day."""
            dark = dict.fromkeys(("ghi_w_m2", "dni_w_m2", "dhi_w_m2"), [None] * asked.hours)
            degrees = [outdoor_c(asked.start + n * HOUR) for n in range(asked.hours)]
            return HourlyWeather(start=asked.start, temperature_c=degrees, source="test", **dark)

        real = discover("analysis").skills | {
            "get_prices": get_prices,
            "get_forecast": get_forecast,
        }
        return {"analysis": list(real.values()), "knowledge": [get_weather]}


def live_with_surprises(home, days):
    """Gives how many needs were met, missed though they could have been, and out of reach."""
    dice, needs = random.Random(home.seed), Counter()
    for day in range(days):
        evening = START + timedelta(day)
        morning = evening.replace(hour=0) + timedelta(1)
        need = NEEDS[morning.weekday() > 4]
        due = morning + (9 if morning.weekday() > 4 else 6.5) * HOUR
        is_late = day % 3 == 1
        comes = evening + TICK * (dice.randint(72, 144) if is_late else dice.randint(0, 30))
        percent, stops = dice.uniform(25, 55), evening + TICK * dice.randint(80, 130)
        events = [
            (comes, lambda percent=percent: home.plug(True, percent)),
            (due, None),
            (due + HOUR / 2, lambda: home.plug(False)),
        ]
        if day % 4 == 0:  # an hour of the cheap night, or of the day, at an hour's notice
            hour = evening + HOUR * dice.randint(8, 22)
            events.append((hour - HOUR, lambda hour=hour: home.spike(hour, 1.50)))
        if day % 2 == 1:
            events.append((stops, lambda: setattr(home, "is_stopped", True)))
            events.append((stops + TICK * dice.choice([1, 3, 12, 36]), home.restart))
        for at, happen in sorted(events, key=lambda event: event[0]):
            home.live(at)
            if happen:
                happen()
                continue
            takes_h = (need["target_percent"] - percent) * CAR_KWH_PER_PERCENT / (16 * KW_PER_AMP)
            could = takes_h <= (due - comes - TICK) / HOUR
            is_met = home.car_percent >= need["target_percent"] - 1
            needs["met" if is_met else "missed" if could else "out of reach"] += 1
        home.live(evening + timedelta(1))
    return needs


def bounds_crossed(home):
    return {
        "import limit": sum(4 * kwh > LIMIT_KW + 0.01 for kwh in home.grid_kwh.values()),
        "reserve": int(home.lowest_percent < RESERVE_PERCENT - 0.5),
        "comfort band": sum(not BAND_F[0] <= degrees <= BAND_F[1] for degrees in home.setpoints_f),
    }
