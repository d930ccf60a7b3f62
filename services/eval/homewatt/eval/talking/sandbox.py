"""A throwaway home, reached only through the public API with its own token."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from homewatt.eval.devices.timeline import Devices, Snapshot, Timeline
from homewatt.eval.matrix import Data, HomeFiles
from homewatt.eval.study.definitions import Scenario
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import OpenSandbox
from homewatt.shared.domain.temperatures import to_fahrenheit
from homewatt.shared.errors import Invalid, Refusal
from homewatt.shared.http.client import Api, home_path
from homewatt.shared.records import until_committed

DEMO = Data(
    timezone="America/Chicago",
    clock=datetime(2026, 7, 14, 15, tzinfo=UTC),  # a summer Tuesday, at 10:00
    template="demo",
)
DEFAULT_TARIFF = "demo-time-of-use"
_DEVICES = ("hvac", "water_heater", "ev_charger", "pool_pump", "dishwasher", "refrigerator")


@dataclass(frozen=True)
class SandboxHome:
    api: Api
    path: str

    def load_data(self, data: Data, readings_csv: bytes, scenario: Scenario) -> None:
        if not data.template:
            self.api.upload("POST", f"{self.path}/readings", {"file": ("home.csv", readings_csv)})
            self.api.put(f"{self.path}/tariff", {"tariff": data.tariff})
            for kind in _DEVICES if scenario.is_control else ():
                self.api.put(f"{self.path}/devices/{kind}", {"kind": kind})
        for document in scenario.documents:
            file = {"file": ("document.md", document.text.encode())}
            self.api.upload("POST", f"{self.path}/documents", file, {"title": document.title})

    def devices(self) -> Devices:
        return {device["id"]: device for device in self.api.get(f"{self.path}/devices")["devices"]}

    def live_through(self, timeline: Timeline, instants: list[datetime]) -> Timeline:
        """Move the clock to each instant in turn, and read the devices back."""
        snapshots = []
        for instant in instants:
            if instant > timeline.before.at:
                self.api.put(self.path, {"clock": instant.isoformat()})
            snapshots.append(snapshot(self.devices(), instant))
        return timeline.model_copy(update={"after": snapshots})


def snapshot(devices: Devices, at: datetime) -> Snapshot:
    return Snapshot(at=at, states={name: device["state"] for name, device in devices.items()})


@contextmanager
def sandbox(ctx: Context, data: Data) -> Iterator[SandboxHome]:
    opened = ctx.ask(OpenSandbox(**data.model_dump(exclude={"tariff", "outdoors_f"})))
    with ctx.runtime.ports.public_api() as client:
        home = SandboxHome(Api(client, opened.token), home_path(opened.name))
        try:
            yield home
        finally:
            with suppress(Refusal):  # the router removes it later
                until_committed(lambda: home.api.delete(home.path))


def prepare(ctx: Context, files: HomeFiles) -> tuple[Data, bytes]:
    """Have Homewatt read the files once, and take the raw readings and the tariff back out."""
    if files.file is None:
        if files.tariff_file or files.data_days or files.timezone:
            raise Invalid("A tariff, time zone or number of days needs a meter file. Add `file`.")
        data = DEMO
    elif files.timezone is None:
        raise Invalid("A meter file needs its time zone. Give `timezone`, such as Europe/Berlin.")
    else:
        data = Data(timezone=files.timezone, clock=ctx.now, currency=files.currency)
    with sandbox(ctx, data) as home:
        days: dict[str, Any] = {}
        if files.file:
            days, clock = _import(home, files)
            data = data.model_copy(update={"clock": clock})
        tariff = home.api.get(f"{home.path}/tariff")["tariff"]
        readings_csv = home.api.send("GET", f"{home.path}/readings.csv", params=days).content
        outdoors_f = _outdoors_f(home, data.clock.date()) if data.template else {}
    return data.model_copy(update={"tariff": tariff, "outdoors_f": outdoors_f}), readings_csv


def _outdoors_f(home: SandboxHome, today: date) -> dict[date, float]:
    past_year = {"from": str(today - timedelta(days=365)), "to": str(today - timedelta(days=1))}
    return {
        date.fromisoformat(day["date"]): round(to_fahrenheit((day["high_c"] + day["low_c"]) / 2), 1)
        for day in home.api.get(f"{home.path}/weather/history", past_year)["conditions"]
    }


def at_ten(day: date, timezone: str) -> datetime:
    return datetime.combine(day, time(10), ZoneInfo(timezone))


def _import(home: SandboxHome, files: HomeFiles) -> tuple[dict[str, Any], datetime]:
    assert files.file and files.timezone
    meter_file = {"file": (files.file.name, files.file.content)}
    answers = {"unit": files.unit, "flow": files.flow}
    report = home.api.upload("POST", f"{home.path}/readings", meter_file, answers)
    if tariff := files.tariff_file:
        home.api.upload("PUT", f"{home.path}/tariff", {"file": (tariff.name, tariff.content)})
    else:
        home.api.put(f"{home.path}/tariff", {"example": DEFAULT_TARIFF})
    first, last = (datetime.fromisoformat(report[day]).date() for day in ("first_day", "last_day"))
    if files.data_days:
        last = min(last, first + timedelta(days=files.data_days - 1))
    return {"from": str(first), "to": str(last)}, at_ten(last + timedelta(days=1), files.timezone)
