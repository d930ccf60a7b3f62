"""A real host whose home runs devices on the stand-in hub, on a clock that a test moves."""

import json
from datetime import UTC, datetime, timedelta

import httpx2

from homewatt.app import backups, restoring
from homewatt.app.host import Host
from homewatt.control.devices import hub as driver
from homewatt.control.proposals.agenda import read_agenda
from homewatt.shared.home import Caller, Home
from homewatt.shared.runtime.service import Service, discover
from tests.home_assistant_stand_in import TOKEN, StandIn

PERSON = Caller(role="human", actor="test")
CHARGER = {
    "kind": "ev_charger",
    "name": "Garage",
    "capacity_kwh": 60,
    "wiring": {
        "parts": {
            "switch": "switch.garage_charging",
            "current": "number.garage_current",
            "plugged_in": "binary_sensor.garage_plugged_in",
            "charge_level": "sensor.garage_battery_level",
            "power": "sensor.garage_power",
        },
        "phases": 3,
        "volts": 230,
    },
}
BATTERY = {
    "kind": "battery",
    "name": "Inverter",
    "capacity_kwh": 10,
    "wiring": {
        "parts": {
            "mode": "select.inverter_mode",
            "charge_power": "number.inverter_charge_power",
            "discharge_power": "number.inverter_discharge_power",
            "charge_level": "sensor.inverter_state_of_charge",
        },
        "options": {"charge": "Force charge", "discharge": "Force discharge", "hold": "Hold"},
    },
}


class HubHome:
    """Skills are called directly, since building the web app would outweigh a short test."""

    def __init__(self, folder, monkeypatch, entities, analysis=()):
        self.folder, self.now = folder, datetime(2025, 1, 15, 6, tzinfo=UTC)
        self.hub, self.analysis = StandIn(entities, lambda: self.now), analysis
        monkeypatch.setattr(httpx2, "request", self.hub.request)
        monkeypatch.setattr(driver, "SETTLE_S", 0)
        self.host = None
        self.restart()
        self.create()

    def restart(self):
        if self.host:
            self.host.close()
        self.host = Host(self.folder / "data", clock=lambda: self.now, define=self._define)
        self.host.bus.free_leases()
        self.host.runtime("control")

    def _define(self, name):
        if name in ("router", "control"):
            return discover(name)
        return Service(name, self.analysis if name == "analysis" else [])

    def create(self):
        self.call("put_home", "router", home="home", timezone="UTC", temperature_unit="F")
        self.call("connect_home_assistant", url="http://127.0.0.1:9", token=TOKEN)

    def add_garage(self):
        """The charger and the battery of `garage()`."""
        for device in (CHARGER, BATTERY):
            self.call("put_wired_device", device=device["kind"], **device)

    def context(self, service="control"):
        homes = self.host.directory.homes.all(Home, "")
        return self.host.runtime(service).context(homes[0].value if homes else None, PERSON)

    def call(self, skill_name, service="control", /, **arguments):
        skill = self.host.runtime(service).service.skills[skill_name]
        return skill(self.context(service), skill.parse(arguments))

    def do(self, device, action, value=None, *, minutes=None, after_min=None, **more):
        """Propose and approve. `minutes` is how long it lasts."""
        start = self.now + timedelta(minutes=after_min or 0)
        more |= {"at": start.isoformat()} if after_min else {}
        more |= {"until": (start + timedelta(minutes=minutes)).isoformat()} if minutes else {}
        return self.approve({"device": device, "action": action, "value": value, **more})

    def approve(self, *actions):
        proposal = self.call("propose_actions", actions=actions)
        return self.call("approve_energy_plan", proposal_id=proposal.id)

    def cancel(self, proposal):
        return self.call("cancel_energy_plan", proposal_id=proposal.id)

    def view(self, proposal):
        return self.call("get_proposal", proposal_id=proposal.id)

    def log(self):
        return self.call("get_audit_log", limit=1000).events[::-1]

    def logged(self):
        """What happened to devices."""
        return [e.type for e in self.log() if not e.type.startswith(("proposal_", "devices_"))]

    def wait(self, after_each=lambda: None, **delta):
        """Live through the time, timer by timer."""
        end, control = self.now + timedelta(**delta), self.host.runtime("control")
        while True:
            timers = control.ports.store.page("outbox", "", None, 1)
            due = datetime.fromisoformat(json.loads(timers[0].body)["now"]) if timers else end
            self.now = max(self.now, min(due, end))
            self.hub.catch_up()
            control.outbox.sweep(self.now)
            self.host.settle()
            after_each()
            if due >= end:
                return

    def agenda(self):
        return read_agenda(self.context())[0]

    def back_up(self):
        backups.back_up(self.host.folder, self.folder / "backup.zip")

    def restore(self, force=False):
        file, folder = self.folder / "backup.zip", self.host.folder
        return restoring.restore(file, folder, force=force, clock=lambda: self.now)[1]
