"""A run: the built-in home shows itself to an occupant, and does what they decide."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from homewatt.occupant import saving
from homewatt.occupant.agent.logs import LogRecord, signal_record, step_record
from homewatt.occupant.agent.minds import Mind
from homewatt.occupant.agent.occupant import Occupant
from homewatt.occupant.agent.persona import Persona
from homewatt.occupant.agent.providers import mind_for
from homewatt.occupant.agent.wire import Action, Environment
from homewatt.occupant.homes import building
from homewatt.occupant.homes.households import draw_households
from homewatt.occupant.homes.weather import Weather
from homewatt.occupant.runs import inputs
from homewatt.occupant.runs.config import DeviceConfig, RunConfig
from homewatt.occupant.steps import STEP
from homewatt.occupant.strata import STRATA
from homewatt.shared.skills import invalid_input

_WATTS = {
    "hvac": 3500, "lighting_living": 60, "lighting_bedroom": 40, "lighting_kitchen": 50, "tv": 120,
    "washer": 500, "dishwasher": 1200, "dryer": 5000, "microwave": 1100, "refrigerator": 150,
    "ev_charger": 7200, "pool_pump": 1100,
}  # fmt: skip
_ON_AT_FIRST = ("hvac", "refrigerator")
_MOST_CHANGE_C = 3.0
_GAINS_KW = 0.5
_HEATING_BELOW_SETPOINT_C = 0.5


class RunLog(BaseModel):
    run_id: str
    stratum: str
    seed: int
    scheduler: str
    decided_by: str
    n_steps: int
    records: list[LogRecord]
    insights: list[str]

    def write(self, path: Path) -> None:
        """As JSON if the name ends in .json, and otherwise as CSV."""
        if path.suffix.lower() == ".json":
            saving.write_text(path, self.model_dump_json(indent=1) + "\n")
        else:
            saving.write_rows(path, [vars(record) for record in self.records])


class BuiltInHome:
    def __init__(self, config: RunConfig, persona: Persona, seed: int) -> None:
        devices = config.devices
        if devices is None:
            owned = (name for name in persona.appliances if name in _WATTS)
            devices = [DeviceConfig(id=n, on=n in _ON_AT_FIRST, power_w=_WATTS[n]) for n in owned]
        self._devices = [device.model_copy() for device in devices]
        self._rooms = list(persona.rooms if config.rooms is None else config.rooms)
        self._room = next(iter(self._rooms), None)
        self._setpoint_c = config.thermostat_setpoint
        self._outdoor_c = inputs.outdoor_c(config.outdoor_temperature)
        self._rate = inputs.rate(config.tou_rate)
        zone = config.zone_temperature
        self._zone_c, self._measured_c, self._building = zone.value, None, None
        if zone.mode == "csv" and zone.csv_path:
            self._measured_c = inputs.nearest_reading(zone.csv_path, "zone_temp_c")
        elif zone.mode == "simulated":
            self._building = draw_households(STRATA[persona.survey_stratum], np.array([1]), seed, 0)
            self._zone_c = self._setpoint_c

    def show(self, at: datetime) -> Environment:
        seen = {
            "timestep": at,
            "zone_temp_c": round(self._measured_c(at) if self._measured_c else self._zone_c, 2),
            "outdoor_temp_c": round(self._outdoor_c(at), 2),
            "tou_rate": self._rate(at),
            "thermostat_setpoint_c": self._setpoint_c,
            "devices": [
                {"device_id": d.id, "state": d.on, "power_w": d.power_w} for d in self._devices
            ],
            "rooms": [{"room_id": room, "occupied": room == self._room} for room in self._rooms],
        }
        try:
            return Environment.model_validate(seen)
        except ValidationError as error:
            raise invalid_input(error) from error

    def apply(self, action: Action, outdoor_c: float) -> None:
        """Carry out the action, and let a step pass."""
        if action.action_type == "move_room":
            self._room = action.target_id
        elif action.action_type == "adjust_thermostat" and action.value is not None:
            change_c = min(max(action.value - self._setpoint_c, -_MOST_CHANGE_C), _MOST_CHANGE_C)
            self._setpoint_c = round(self._setpoint_c + change_c, 2)
        elif action.action_type == "toggle_device":
            next(d for d in self._devices if d.id == action.target_id).on = bool(action.value)
        if self._building:
            off = any(device.id == "hvac" and not device.on for device in self._devices)
            slack_c, one = np.inf if off else 0, np.ones((1, 1))
            _, after_c = building.run_hvac(
                self._building,
                np.array([self._zone_c]),
                Weather(outdoor_c * one, sun_w_m2=0 * one),
                gains_kw=_GAINS_KW * one,
                lowest_c=(self._setpoint_c - _HEATING_BELOW_SETPOINT_C - slack_c) * one,
                highest_c=(self._setpoint_c + slack_c) * one,
            )
            self._zone_c = float(after_c[0, 0])


class Run:
    """Iterating lives it; `log` has whatever has been lived so far."""

    def __init__(self, config: RunConfig, mind: Mind | None = None) -> None:
        self._config = config
        self.occupant = Occupant(
            config.stratum,
            config.seed,
            mind=mind or mind_for(config.llm_provider, config.llm_model),
            scheduler=config.scheduler,
            memory=config.memory,
        )
        self._home = BuiltInHome(config, self.occupant.persona, config.seed)
        self._records: list[LogRecord] = []
        for end in (0, config.steps - 1):  # a file that falls short is found before any model call
            self._home.show(config.start_datetime + end * STEP)

    def __iter__(self) -> Iterator[LogRecord]:
        occupant = self.occupant
        for index in range(self._config.steps):
            seen, before = (
                self._home.show(self._config.start_datetime + index * STEP),
                len(self._records),
            )
            for sent in (signal for signal in self._config.signals if signal.step == index + 1):
                reply = occupant.signal(
                    sent.type, sent.content, seen, sent.atus_code, None, sent.duration_minutes
                )
                self._records.append(signal_record(seen, sent.type, reply, len(occupant.memory)))
            step = occupant.step(seen)
            self._home.apply(step, seen.outdoor_temp_c)
            self._records.append(step_record(seen, step, len(occupant.memory)))
            yield from self._records[before:]

    def log(self) -> RunLog:
        config, entries = self._config, self.occupant.memory.entries
        return RunLog(
            run_id=f"{config.stratum}_{config.scheduler}_seed{config.seed}",
            stratum=config.stratum,
            seed=config.seed,
            scheduler=config.scheduler,
            decided_by=self.occupant.mind.name,
            n_steps=self.occupant.bearing.steps,
            records=self._records,
            insights=[entry.content for entry in entries if entry.memory_type == "reflection"],
        )
