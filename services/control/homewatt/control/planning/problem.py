"""A scheduling problem and its answer. Steps are numbered from 0; windows are half-open."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, PrivateAttr, ValidationError, model_validator

from homewatt.shared.errors import Conflict
from homewatt.shared.skills import Input

MOST_STEPS = 864  # three days of five-minute steps
MOST_LOADS, MOST_ZONES = 24, 8

Kw = Annotated[float, Field(ge=0, le=10_000)]
Price = Annotated[float, Field(ge=-100_000, le=100_000)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Efficiency = Annotated[float, Field(ge=0.1, le=1)]
Celsius = Annotated[float, Field(ge=-100, le=100)]
Step = Annotated[int, Field(ge=0, le=1_000_000)]


class Load(Input):
    name: str = Field(min_length=1, max_length=100)
    power_kw: float = Field(ge=0.001, le=10_000)
    energy_kwh: float = Field(ge=0, le=1_000_000)
    earliest_step: Step
    deadline_step: Step
    mode: Literal["variable", "on_off", "one_run"] = Field(
        description="Any power up to `power_kw`; full power or none; or one unbroken run."
    )
    max_price: Price | None = Field(
        None, description="It runs only where `import_price` is this or less. 0 is a limit too."
    )
    min_power_kw: Kw = Field(0, description="A `variable` load is off, or takes at least this.")
    max_starts: int | None = Field(None, ge=1, le=MOST_STEPS)
    blocked_steps: list[Step] = Field([], max_length=MOST_STEPS, description="It is off in these.")
    priority: int = Field(0, description="Where not all fit, the lowest is said to fall short.")

    @model_validator(mode="after")
    def _least_is_within_its_power(self) -> Self:
        if self.min_power_kw > self.power_kw:
            raise ValueError(f"{self.name} has `min_power_kw` above `power_kw`. Correct them")
        return self

    @property
    def least_kw(self) -> float:
        """While it is on."""
        if self.mode != "variable":
            return self.power_kw
        return max(self.min_power_kw, self.power_kw / 100 if self.max_starts else 0)


class Battery(Input):
    """Power is measured on the house's side. States of charge are fractions of capacity.

    One that starts outside its range may wait there, but moves only towards the range.
    """

    capacity_kwh: float = Field(ge=0.01, le=100_000)
    soc_start: Fraction
    soc_end: Fraction | None = Field(description="Null leaves it free.")
    soc_min: Fraction
    soc_max: Fraction
    charge_kw: Kw
    discharge_kw: Kw
    charge_efficiency: Efficiency
    discharge_efficiency: Efficiency
    may_export: bool = Field(True, description="If false, exports never exceed solar output.")

    @model_validator(mode="after")
    def _ends_within_its_range(self) -> Self:
        end = self.soc_min if self.soc_end is None else self.soc_end
        if not self.soc_min <= end <= self.soc_max:
            raise ValueError("The battery needs soc_min <= soc_end <= soc_max. Correct them")
        return self


class Zone(Input):
    """Rooms as one thermal mass, which a heater or cooler keeps within a band.

    In each step the temperature closes `1 - exp(-hours / time_constant_hours)` of its distance
    from `unconditioned_c`, and moves by `degrees_per_kwh` for each kWh used.
    """

    name: str = Field(min_length=1, max_length=100)
    power_kw: Kw
    degrees_per_kwh: float = Field(ge=-100, le=100, description="Negative for cooling.")
    time_constant_hours: float = Field(ge=0.1, le=1000)
    start_c: Celsius
    unconditioned_c: list[Celsius] = Field(description="Outdoor temperature plus free gains.")
    min_c: list[Celsius] = Field(description="At the end of each step.")
    max_c: list[Celsius]


class PeakCharge(Input):
    """A demand charge: only import above the peak already set costs anything more."""

    price_per_kw: float = Field(ge=0, le=100_000)
    peak_so_far_kw: Kw = 0
    applies: list[bool]


class Problem(Input):
    step_minutes: int = Field(ge=1, le=1440)
    start: str | None = Field(None, max_length=40, description="A label only.")
    import_price: list[Price] = Field(min_length=1, max_length=MOST_STEPS)
    export_price: list[Price]
    base_load_kw: list[Annotated[float, Field(ge=-10_000, le=10_000)]] = Field(
        description="Negative for generation that cannot be curtailed."
    )
    solar_kw: list[Kw]
    import_limit_kw: float = Field(ge=0, le=1_000_000)
    export_limit_kw: float = Field(ge=0, le=1_000_000)
    battery: Battery | None = None
    loads: list[Load] = Field([], max_length=MOST_LOADS)
    zones: list[Zone] = Field([], max_length=MOST_ZONES)
    demand_charges: list[PeakCharge] = Field([], max_length=8)
    time_limit_s: float = Field(10, gt=0, le=20)
    _stated_price: list[float] | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        lengths = [(n, len(getattr(self, n))) for n in ("export_price", "base_load_kw", "solar_kw")]
        lengths += [("applies", len(charge.applies)) for charge in self.demand_charges]
        for zone in self.zones:
            lengths += [(n, len(getattr(zone, n))) for n in ("unconditioned_c", "min_c", "max_c")]
        for name, length in lengths:
            if length != self.steps:
                raise ValueError(
                    f"`{name}` has {length} values and `import_price` has {self.steps}. Give one "
                    "for each step"
                )
        names = [load.name for load in self.loads] + [zone.name for zone in self.zones]
        if len(set(names)) < len(names):
            raise ValueError("Two loads or zones share a name. Give each its own")
        return self

    @property
    def steps(self) -> int:
        return len(self.import_price)

    @property
    def step_hours(self) -> float:
        return self.step_minutes / 60

    def window(self, load: Load) -> range:
        """The part of a load's window that lies within the horizon."""
        return range(min(load.earliest_step, self.steps), min(load.deadline_step, self.steps))

    @property
    def stated_price(self) -> list[float]:
        return self._stated_price or self.import_price

    def repriced(self, import_price: list[float], export_price: list[float]) -> Self:
        """With another objective. Each `max_price` still goes by the prices first stated."""
        prices = {"import_price": import_price, "export_price": export_price}
        copy = self.model_copy(update=prices)
        copy._stated_price = self.stated_price
        return copy

    def too_dear(self, load: Load) -> list[int]:
        """The steps of a load's window that its `max_price` rules out."""
        if load.max_price is None:
            return []
        prices = self.stated_price
        return [step for step in self.window(load) if prices[step] > load.max_price + 1e-9]

    def closed_steps(self, load: Load) -> list[int]:
        """The steps of a load's window in which it may not run."""
        return sorted({*self.too_dear(load), *set(load.blocked_steps) & set(self.window(load))})

    def room_kwh(self, load: Load) -> float:
        """The most that a load could take with the house to itself."""
        window = self.window(load)
        edges = [window.start - 1, *self.closed_steps(load), window.start + len(window)]
        stretches = sorted((after - before - 1 for before, after in pairwise(edges)), reverse=True)
        steps = sum(stretches[: 1 if load.mode == "one_run" else load.max_starts])
        return steps * self.step_hours * load.power_kw

    def cramped_loads(self) -> list[Load]:
        return [x for x in self.loads if self.delivered_kwh(x) > self.room_kwh(x) + 1e-7]

    def run_steps(self, load: Load) -> int:
        """Steps at full power, rounded up. Energy given to a ten-thousandth counts as whole."""
        return -int((1e-4 - load.energy_kwh) // (load.power_kw * self.step_hours))

    def delivered_kwh(self, load: Load) -> float:
        """Its energy, or the least above that which whole steps allow."""
        least_kwh = self.run_steps(load) * load.least_kw * self.step_hours
        return max(load.energy_kwh, least_kwh) if load.mode == "variable" else least_kwh


class Schedule(BaseModel):
    """Mean power in each step. `loads` includes each zone's heater or cooler."""

    import_kw: list[float]
    export_kw: list[float]
    curtail_kw: list[float]
    charge_kw: list[float]
    discharge_kw: list[float]
    loads: dict[str, list[float]]


class Shortfall(BaseModel):
    load: str
    needed_kwh: float
    possible_kwh: float
    short_kwh: float


class Solution(BaseModel):
    feasible: bool
    optimal: bool = Field(
        False, description="Proven within 0.1% or 0.01 of the least cost. False at the time limit."
    )
    cost: float | None = None
    lower_bound: float | None = Field(None, description="No schedule costs less.")
    peak_kw: float | None = None
    schedule: Schedule | None = None
    reason: str | None = Field(None, description="Why there is no schedule.")
    shortfalls: list[Shortfall] = []
    ways_out: list[str] = []
    notes: list[str] = []


@contextmanager
def refusing_figures_out_of_range() -> Iterator[None]:
    """For a problem made of a home's own data, which may hold what the solver cannot take."""
    try:
        yield
    except ValidationError as error:
        if error.title not in (
            part.__name__ for part in (Problem, Load, Battery, Zone, PeakCharge)
        ):
            raise
        problem = error.errors()[0]
        name = problem["loc"][0] if problem["loc"] else "figures"
        raise Conflict(
            f"No plan can be made with this home's `{name}` ({problem['msg']}). "
            "Check the units of the readings, the tariff's prices and the devices' ratings.",
            code="OUT_OF_RANGE",
        ) from error
