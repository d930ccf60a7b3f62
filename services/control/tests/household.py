"""A demo home in Chicago, whose prices a test can set, and a record of every write to a device."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from homewatt.control.devices import inventory
from homewatt.control.proposals.agenda import read_agenda
from homewatt.control.proposals.basis import basis_of
from homewatt.control.proposals.filing import Draft, file_proposal
from homewatt.control.proposals.model import ActionRequest
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import (
    Forecast,
    GetForecast,
    GetPrices,
    Prices,
    TariffChanged,
)
from homewatt.shared.skills import skill

CHICAGO = ZoneInfo("America/Chicago")


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=CHICAGO).astimezone(UTC)


def act(device, action, value=None, **more):
    return {"device": device, "action": action, "value": value, **more}


class Watched(inventory.Simulated):
    def __init__(self):
        self.writes, self.before_write, self.after_write = [], None, None

    def write(self, ctx, device, settings):
        if self.before_write and self.before_write():
            return
        super().write(ctx, device, settings)
        self.writes.append((ctx.home.local(ctx.now), device.id, settings))
        if self.after_write:
            self.after_write()


class Household:
    """A kWh costs `night_price` from 23:00 to 06:00, and `day_price` otherwise."""

    def __init__(self, start, now="2018-07-10T12:00", also=(), **home):
        self.night_price, self.day_price, self.base_load_kw = 0.10, 0.30, 1.0
        self.driver = Watched()

        @skill("read")
        def prices(ctx: Context, asked: GetPrices) -> Prices:
            """Stands in for analysis."""
            step = timedelta(minutes=asked.step_minutes)
            hours = [ctx.home.local(asked.start + n * step).hour for n in range(asked.steps)]
            return Prices(
                start=asked.start,
                step_minutes=asked.step_minutes,
                import_price=[self.day_price if 6 <= h < 23 else self.night_price for h in hours],
                export_price=[0] * asked.steps,
                estimated=[False] * asked.steps,
                tariff_name="Night saver",
                fingerprint=f"{self.night_price}/{self.day_price}",
            )

        @skill("read")
        def forecast(ctx: Context, asked: GetForecast) -> Forecast:
            """Stands in for analysis."""
            return Forecast(
                start=asked.start,
                step_minutes=asked.step_minutes,
                base_load_kw=[self.base_load_kw] * asked.steps,
                solar_kw=[0] * asked.steps,
                fingerprint=str(self.base_load_kw),
            )

        self.harness = start(
            "control", *also, stand_ins={"analysis": [prices, forecast]}, now=local(now)
        )
        self.path = self.harness.home(**{"template": "demo"} | home)
        self._watch()

    def _watch(self):
        self.harness.provide(inventory.drivers, {"simulated": self.driver})
        self.harness.context("control")

    def restart(self):
        self.harness.restart()
        self._watch()

    def advance(self, to):
        """Live through the time between, as a running server does."""
        while self.harness.now < local(to):
            due = [at for at, _ in self.agenda().due.values() if at > self.harness.now]
            self.harness.advance(to=min([local(to), *due]))

    def agenda(self):
        return read_agenda(self.harness.context("control"))[0]

    def get(self, route, **query):
        return self.harness.api.get(f"{self.path}/{route}", query)

    def post(self, route, **body):
        return self.harness.api.post(f"{self.path}/{route}", body)

    def put_device(self, device, **settings):
        return self.harness.api.put(f"{self.path}/devices/{device}", settings)

    def propose(self, *actions):
        return self.harness.api_as("agent").post(f"{self.path}/proposals", {"actions": actions})

    def plan(self, *actions, kind="plan"):
        ctx = self.harness.context("control", role="agent")
        prices, forecast = GetPrices(start=ctx.now, steps=96), GetForecast(start=ctx.now, steps=96)
        basis = basis_of((prices, ctx.ask(prices)), (forecast, ctx.ask(forecast)))
        draft = Draft([ActionRequest(**a) for a in actions], "A test.", kind, basis=basis)
        return file_proposal(ctx, draft).model_dump(mode="json")

    def decide(self, proposal, verb="approve"):
        return self.post(f"proposals/{proposal['id']}/{verb}")

    def do(self, *actions):
        return self.decide(self.propose(*actions))

    def change_prices(self, night_price):
        self.night_price = night_price
        self.harness.context("analysis").commit(TariffChanged(fingerprint=str(night_price)))
        self.harness.settle()

    def state(self, device):
        return self.get(f"devices/{device}")["device"]["state"]

    def setpoint_f(self, device="hvac"):
        return round(self.state(device)["setpoint_c"] * 1.8 + 32, 1)

    def logged(self, proposal=None):
        events = self.get("audit", limit=1000)["events"][::-1]
        return [e["type"] for e in events if not proposal or e["proposal_id"] == proposal["id"]]

    def writes(self, device):
        return [
            (f"{at:%d %H:%M}", *settings.values())
            for at, written, settings in self.driver.writes
            if written == device
        ]
