"""What the controller is told, and what it answers."""

from dataclasses import dataclass, field
from datetime import datetime

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.control.devices.model import Device
from homewatt.control.proposals.mandate import Mandate
from homewatt.shared.contracts.analysis import Forecast, Prices
from homewatt.shared.contracts.autopilot import DeviceIntent
from homewatt.shared.domain.battery.policy import Mode
from homewatt.shared.home import Home


class Course(BaseModel):
    """What a load does in each quarter hour from the plan's start."""

    kw: list[float]
    spare_kw: list[float] = Field([], description="What a car takes of spare solar, if more.")
    setpoints_c: list[float] = []
    normal_c: float | None = None
    modelled_c: tuple[float, float] | None = Field(
        None, description="After the first step: as steered, and if it had been left alone."
    )
    extra_kw: float = Field(0, description="In the first step, over what it would draw if so.")

    @property
    def drawn_kw(self) -> list[float]:
        return list(map(max, self.kw, self.spare_kw)) if self.spare_kw else self.kw

    def later(self, steps: int) -> "Course":
        lists = {name: value[steps:] for name, value in self if isinstance(value, list)}
        return self.model_copy(update=lists)


class BatteryCourse(BaseModel):
    """The first setting is the decision. The rest are what it would choose on a usual day."""

    device: str
    floor_percent: float
    settings: list[tuple[Mode, float]] = []
    kw: list[float] = []
    percent: list[float] = Field([], description="At the start of each step.")

    def must_stop(self, percent: float) -> bool:
        """Whether it has run down to its floor since this was planned."""
        is_giving = self.settings[0][0] in ("follow", "export")
        return is_giving and percent <= self.floor_percent and percent < self.percent[0]


class Plan(BaseModel):
    start: AwareDatetime
    news: str = Field(description="What the loads were last solved on. Any change solves again.")
    import_price: list[float]
    export_price: list[float]
    home_kw: list[float] = Field(description="Expected net load, with thermostats left alone.")
    grid_kw: list[float]
    courses: dict[str, Course]
    battery: BatteryCourse | None
    is_limited: bool = Field(description="By an import limit.")
    expected_saving: float
    intents: list[DeviceIntent] = []


@dataclass(frozen=True)
class Situation:
    """All that is known at one moment. `prices` and `forecast` start with its quarter hour."""

    home: Home
    now: datetime
    mandate: Mandate
    devices: list[Device]  # those to steer, with their normal settings and measured state
    prices: Prices
    forecast: Forecast
    import_limit_kw: float | None = None
    outdoor_c: list[float] | None = None
    given_kwh: dict[str, float] = field(default_factory=dict)  # since each one's last deadline
    others_kw: float = 0  # drawn now by chargers and pumps that are not being steered
    last: Plan | None = None
    price_history: Prices | None = None  # of a series that is published day by day
