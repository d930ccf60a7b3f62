"""A home for plans: chosen devices, a price for each hour, and a steady base load."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from homewatt.control.devices import inventory
from homewatt.control.devices.kinds import rate_at, typical_device
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import (
    DemandCharge,
    Forecast,
    GetForecast,
    GetPrices,
    Prices,
)
from homewatt.shared.records import Put
from homewatt.shared.skills import skill

CHICAGO = ZoneInfo("America/Chicago")
STEP = timedelta(minutes=15)


def local(*parts):
    return datetime(*parts, tzinfo=CHICAGO).astimezone(UTC)


def night_rate(hour):
    return 0.10 if hour >= 23 or hour < 6 else 0.30


def afternoon_peak(hour):
    return 0.45 if 15 <= hour < 19 else 0.10


class House:
    def __init__(self, start, *kinds, now=None, price=night_rate, base_kw=1.0, peak_so_far_kw=None):
        self.price, self.solar_kw = price, lambda step: 0

        @skill("read")
        def get_prices(ctx: Context, request: GetPrices) -> Prices:
            """Prices by the hour."""
            steps = request.steps
            prices = [
                self.price(ctx.home.local(request.start + i * STEP).hour) for i in range(steps)
            ]
            demand = {
                "price_per_kw": 12,
                "peak_so_far_kw": peak_so_far_kw,
                "applies": [True] * steps,
            }
            return Prices(
                start=request.start,
                step_minutes=15,
                import_price=prices,
                export_price=[0] * steps,
                estimated=[False] * steps,
                demand_charges=[DemandCharge(**demand)] if peak_so_far_kw else [],
                tariff_name="test",
                fingerprint=str(prices),
            )

        @skill("read")
        def get_forecast(ctx: Context, request: GetForecast) -> Forecast:
            """A steady load."""
            return Forecast(
                start=request.start,
                step_minutes=15,
                base_load_kw=[base_kw] * request.steps,
                solar_kw=[*map(self.solar_kw, range(request.steps))],
                notes=["The forecast rests on old readings."],
                fingerprint="steady",
            )

        stand_ins = {"analysis": [get_prices, get_forecast]}
        self.harness = start("control", stand_ins=stand_ins, now=now or local(2018, 7, 10, 22))
        self.api, self.path = self.harness.api, self.harness.home()
        for kind in kinds:
            self.add(kind)

    def add(self, kind, power_kw=None, notch_kw=None, **state):
        device = typical_device(kind, self.harness.now)
        rate_at(device, power_kw or (9.6 if kind == "ev_charger" else device.ratings.power_kw))
        device.state |= {"setpoint_c": 22.22, "temperature_c": 22.22} if kind == "hvac" else {}
        device.state |= state
        if notch_kw:
            device.can("set_max_rate").step = notch_kw
        self.harness.context("control").commit(Put(inventory.PREFIX + kind, device))

    def plan(self, kind="", **body):
        return self.api.post(f"{self.path}/plans{kind}", body)

    def approve(self, proposal):
        self.api.post(f"{self.path}/proposals/{proposal['id']}/approve")
        self.harness.settle()

    def settings(self, **change):
        return self.api.patch(f"{self.path}/plan-settings", change)

    def state(self, device_id):
        return inventory.read_device(self.harness.context("control"), device_id).state

    def live_until(self, *parts):
        while self.harness.now < local(*parts):
            self.harness.advance(minutes=15)

    def proposals(self):
        return self.api.get(f"{self.path}/proposals")["proposals"]


def load_of(plan, device_id):
    return next(load for load in plan["details"]["loads"] if load["device"] == device_id)


def times_on(plan, device_id):
    steps = zip(plan["details"]["times"], load_of(plan, device_id)["kw"], strict=True)
    return [time for time, kw in steps if kw]
