"""Whatever the hub and the household do, a device ends at normal or its owner has been told.

Each sequence is drawn from its own seed. `make test-devices` runs a thousand.
"""

import os
import random
from contextlib import suppress

import pytest

from homewatt.control.proposals import leaving
from homewatt.shared.errors import Conflict
from homewatt.shared.home import Home
from tests.home_assistant_devices import AOSmith, Ecobee, Entity, Nest, garage
from tests.hub_home import HubHome

SEQUENCES = int(os.environ.get("HOMEWATT_TEST_SEQUENCES", "8"))
STEPS = 22
# No one sets these by hand, so finding one at the end shows that a hold was left behind.
HELD_F = (55, 57, 59, 82, 84)
ORDERS = [
    ("Heater", "turn_on", None),
    ("Tank", "enable_vacation_mode", None),
    ("Tank", "set_temperature", 100),
    ("Garage", "start_charging", None),
    ("Garage", "set_max_rate", 5),
    *(("Inverter", "set_power", power_kw) for power_kw in (3, 0, -2)),
    *((name, "set_temperature", degrees) for name in ("Nest", "Ecobee") for degrees in (55, 84)),
]


class Sequence:
    def __init__(self, seed, folder, monkeypatch):
        self.chance, self.story = random.Random(seed), []
        self.heater = Entity("switch.heater", "off", friendly_name="Heater")
        self.nest, self.ecobee, self.tank = Nest(), Ecobee(), AOSmith()
        entities = [self.heater, self.nest, self.ecobee, self.tank, *garage()]
        self.home = HubHome(folder, monkeypatch, entities)
        self.home.add_garage()
        self.hub, self.proposals, self.has_backup = self.home.hub, [], False
        self.warned = set()  # of devices that Homewatt was made to let go of, by name
        self.checked = {event.event_id for event in self.home.log()}

    def changed(self):
        """By name, the devices that truly are away from normal."""
        tank = self.tank
        found = {
            "Heater": self.heater["state"] == "on",
            "Nest": any(degrees in HELD_F for degrees in self.nest.setpoints.values()),
            "Ecobee": any(degrees in HELD_F for degrees in self.ecobee.setpoints.values()),
            "Tank": tank["state"] != "heat_pump" or tank["attributes"]["temperature"] == 100,
        }
        for normal in garage():
            name = normal["attributes"]["friendly_name"].split()[0]
            is_changed = self.hub.entities[normal["entity_id"]]["state"] != normal["state"]
            found[name] = found.get(name) or is_changed
        return {name for name, is_changed in found.items() if is_changed}

    def run(self):
        weights = {"approve": 8, "cancel": 3, "wait": 8, "misbehave": 5, "heal": 2, "by_hand": 2}
        weights |= {"change_mode": 1.5, "drop_hold": 1.5, "restart": 1, "back_up": 1}
        weights |= {"restore": 1.5, "delete": 0.7}
        for step in self.chance.choices(list(weights), list(weights.values()), k=STEPS):
            self.story.append((f"{self.home.now:%H:%M:%S}", step, getattr(self, step)()))
            self.check_returns()
        self.heal()
        self.pass_time(minutes=75)
        for mode in ("heat", "cool", "heat_cool"):  # a setpoint can be put back only in its mode
            if self.home.agenda().looks:
                for thermostat in (self.nest, self.ecobee):
                    thermostat.call("set_hvac_mode", {"hvac_mode": mode})
                self.pass_time(minutes=12)

    def pass_time(self, **delta):
        self.home.wait(self.check_returns, **delta)

    def check_returns(self):
        """When a device's last return is logged as done, the device truly is back."""
        for event in self.home.call("get_audit_log", limit=8).events:
            if event.type == "returned_to_normal" and event.event_id not in self.checked:
                self.checked.add(event.event_id)
                owed = leaving.left_changed(self.home.context())
                if event.at == self.home.now and not owed.keys() & event.after.keys():
                    name = event.detail.split()[0]
                    assert name not in self.changed() - self.warned, self.told()

    def told(self):
        log = [f"{event.at:%H:%M:%S} {event.type}: {event.detail}" for event in self.home.log()]
        return "\n".join(map(str, [*self.story, *log]))

    def approve(self):
        order, after_min = self.chance.choice(ORDERS), self.chance.choice([None, None, 1, 10])
        minutes = self.chance.choice([1, 4, 20, 45])
        self.proposals.append(self.home.do(*order, minutes=minutes, after_min=after_min))
        return *order, after_min, minutes

    def cancel(self):
        if self.proposals:
            proposal = self.proposals.pop(self.chance.randrange(len(self.proposals)))
            with suppress(Conflict):
                return self.home.cancel(proposal).title
        return None

    def wait(self):
        self.pass_time(seconds=(seconds := self.chance.choice([3, 20, 90, 400, 1200])))
        return seconds

    def misbehave(self):
        name, value = self.chance.choice(
            [
                ("lag_s", self.chance.choice([10, 60, 120])),
                ("slow_s", self.chance.choice([3, 30, 150])),
                ("is_down", True),
                ("is_deaf", True),
                ("unavailable", set(self.chance.sample(sorted(self.hub.entities), 4))),
            ]
        )
        setattr(self.hub, name, value)
        return name, value

    def heal(self):
        self.hub.lag_s = self.hub.slow_s = 0
        self.hub.is_down, self.hub.is_deaf, self.hub.unavailable = False, False, set()

    def by_hand(self):
        entity = self.chance.choice([self.heater, self.nest, self.ecobee])
        if entity is self.heater:
            entity.call("turn_off", {})
        elif entity["state"] == "heat_cool":
            entity.call("set_temperature", {"target_temp_low": 64, "target_temp_high": 79})
        else:
            entity.call("set_temperature", {"temperature": 72})
        return entity["entity_id"]

    def change_mode(self):
        thermostat = self.chance.choice([self.nest, self.ecobee])
        mode = self.chance.choice(["heat", "cool", "heat_cool", "off"])
        thermostat.call("set_hvac_mode", {"hvac_mode": mode})
        return thermostat["entity_id"], mode

    def drop_hold(self):
        self.ecobee.switch_point(heat=self.chance.choice([62, 68, 70]))

    def restart(self):
        self.home.restart()

    def back_up(self):
        self.home.back_up()
        self.has_backup = True

    def restore(self):
        if not self.has_backup:
            return self.back_up()
        with suppress(Conflict):
            warnings = self.home.restore(force=self.chance.random() < 0.3)
            self.home.host.tick()
            known = {each.id for each in self.home.call("list_proposals").proposals}
            self.proposals = [each for each in self.proposals if each.id in known]
            return self.warn(warnings)

    def delete(self):
        with suppress(Conflict):
            force = self.chance.random() < 0.3
            left = self.home.call("delete_home", "router", force=force).left_changed
            assert not self.home.host.directory.homes.all(Home, "")
            self.heal()
            self.home.create()
            self.home.add_garage()
            self.proposals = []
            return self.warn(left)

    def warn(self, sentences):
        self.warned |= {name for name, *_ in ORDERS if name in " ".join(sentences)}
        return sentences


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_every_device_ends_at_normal_or_its_owner_was_told(seed, tmp_path, monkeypatch, request):
    sequence = Sequence(seed, tmp_path, monkeypatch)
    request.addfinalizer(lambda: sequence.home.host.close())
    sequence.run()
    assert sequence.changed() <= sequence.warned, sequence.told()
    assert not leaving.left_changed(sequence.home.context()), sequence.told()
