"""The YAML file that describes a run. BuildOcc's own files are read unchanged."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BeforeValidator, Field, ValidationError, model_validator

from homewatt.occupant.agent.stored import Provider
from homewatt.occupant.agent.wire import (
    ActivityCode,
    IndoorC,
    Name,
    OutdoorC,
    Price,
    Text,
    Timestep,
)
from homewatt.shared.domain.text_files import decoded
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import Input, invalid_input

TEMPLATE = """\
# A run of one occupant: homewatt occupant run THIS_FILE
stratum: O1                # O1 employed single, O2 retired, O3 employed parent, O4 not employed
seed: 42
llm_provider: behavioural  # or anthropic, openai, google, ollama, mock
scheduler: atus            # or fixed
steps: 8                   # of 15 minutes
start_datetime: "2025-08-10 18:00"
thermostat_setpoint: 22.0  # °C
devices:                   # without this list, the persona's own
  - {id: hvac, on: true, power_w: 3500}
  - {id: lighting_living, on: true, power_w: 60}
  - {id: tv, on: false, power_w: 120}
  - {id: washer, on: false, power_w: 500}
  - {id: dishwasher, on: true, power_w: 1200}
rooms: [living_room, kitchen, bedroom]
zone_temperature: {mode: simulated}          # or constant with value, or csv with csv_path
outdoor_temperature: {mode: summer_default}  # or constant with value, or csv or epw with csv_path
tou_rate: {mode: peak_default}               # or constant with value, or csv with csv_path
signals:
  - {step: 3, type: B, content: "Power costs nearly three times as much until 9 pm."}
"""


def _with_on_restored(device: Any) -> Any:
    """YAML 1.1 reads the key `on` as true."""
    if isinstance(device, dict):
        return {"on" if key is True else key: value for key, value in device.items()}
    return device


class DeviceConfig(Input):
    id: Name
    on: bool = False
    power_w: float = Field(0, ge=0, le=1e6)


class _Source(Input):
    mode: str
    csv_path: Path | None = None

    @model_validator(mode="after")
    def _has_its_file(self) -> Self:
        if self.mode in ("csv", "epw") and not self.csv_path:
            raise ValueError(f"The mode {self.mode} needs a file. Add `csv_path`")
        return self


class ZoneSource(_Source):
    mode: Literal["constant", "csv", "simulated"] = "constant"
    value: IndoorC = 25


class OutdoorSource(_Source):
    mode: Literal["summer_default", "constant", "csv", "epw"] = "summer_default"
    value: OutdoorC = 35


class RateSource(_Source):
    mode: Literal["peak_default", "constant", "csv"] = "peak_default"
    value: Price = 0.12


class SignalConfig(Input):
    step: int = Field(ge=1, description="It is sent just before this step.")
    type: Literal["A", "B", "C"]
    content: Text = ""
    duration_minutes: int = Field(120, ge=1, le=1440)
    atus_code: ActivityCode | None = None


class RunConfig(Input):
    stratum: Name = "O1"
    seed: int = 42
    llm_provider: Provider = "anthropic"
    llm_model: str | None = None
    scheduler: Name = "atus"
    memory: Name = "stream"
    steps: int = Field(8, ge=1, le=100_000)
    start_datetime: Timestep = Field(datetime(2025, 8, 10, 18))
    thermostat_setpoint: float = Field(22, ge=15, le=31)
    devices: list[Annotated[DeviceConfig, BeforeValidator(_with_on_restored)]] | None = None
    rooms: list[Name] | None = None
    zone_temperature: ZoneSource = ZoneSource()
    outdoor_temperature: OutdoorSource = OutdoorSource()
    tou_rate: RateSource = RateSource()
    signals: list[SignalConfig] = []


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {path} ({error.strerror}). Check the path.") from error


def read_text(path: Path) -> str:
    if (text := decoded(read_bytes(path))) is None:
        raise Invalid(f"{path} is not a text file. Save it as text.")
    return text


def read_config(path: Path, **overrides: object) -> RunConfig:
    """Files that it names are found beside it, or else from the working folder."""
    try:
        loaded = yaml.safe_load(read_text(path))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not YAML ({' '.join(str(error).split())[:200]}).") from error
    if not isinstance(loaded, dict):
        raise Invalid(f"{path} holds no settings. Start from `homewatt occupant init`.")
    given = {key: v for source in (loaded, overrides) for key, v in source.items() if v is not None}
    try:
        config = RunConfig.model_validate(given)
    except ValidationError as error:
        raise invalid_input(error) from error
    for source in (config.zone_temperature, config.outdoor_temperature, config.tou_rate):
        if source.csv_path and (beside := path.parent / source.csv_path).exists():
            source.csv_path = beside
    return config
