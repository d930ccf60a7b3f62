"""A car or an appliance that a person describes, and starts by hand or with its own timer."""

from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from homewatt.control.devices.kinds import TYPICAL
from homewatt.control.proposals.model import Word
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import OwnKind
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import Input
from homewatt.shared.stored import Stored

PREFIX = "own-load/"
_USUAL_TARGET_PERCENT = 80


class OwnLoad(Input):
    """What is left out is taken from a typical one of its kind, and the answer says so."""

    kind: OwnKind
    name: str | None = Field(None, min_length=1, max_length=80)
    power_kw: float | None = Field(None, ge=0.01, le=100, description="Its mean, while it runs.")
    hours: float | None = Field(None, ge=0.05, le=24)
    energy_kwh: float | None = Field(None, ge=0.01, le=1000, description="Of one run.")
    capacity_kwh: float | None = Field(None, ge=1, le=300, description="Of a car's battery.")
    charge_percent: float | None = Field(None, ge=0, le=100, description="When it is plugged in.")
    target_percent: float | None = Field(None, ge=1, le=100)
    not_before: Word | None = Field(None, description="HH:MM or an ISO time.")
    by: Word | None = None

    @model_validator(mode="after")
    def _only_a_car_has_a_charge(self) -> Self:
        charge = (self.capacity_kwh, self.charge_percent, self.target_percent)
        if self.kind != "ev_charger" and any(each is not None for each in charge):
            raise ValueError("Only a car has a battery size and a charge. Leave those out")
        return self

    @property
    def called(self) -> str:
        usual = {"ev_charger": "Car", "other": "Appliance"}.get(self.kind)
        return self.name or usual or TYPICAL[self.kind].name


class SavedLoad(Stored):
    id: str
    load: OwnLoad


@dataclass(frozen=True)
class Run:
    power_kw: float
    hours: float
    basis: str  # what it rests on, for the person to check


def saved_loads(ctx: Context) -> list[SavedLoad]:
    return [found.value for found in ctx.records.all(SavedLoad, PREFIX)]


def run_of(load: OwnLoad) -> Run:
    if load.kind == "ev_charger":
        return _charge(load)
    power_kw, hours, kwh = load.power_kw, load.hours, load.energy_kwh
    stated = sum(each is not None for each in (power_kw, hours, kwh))
    if load.kind == "other" and stated < 2:
        raise Invalid(f"How long does {load.called} run, and how much does it use? Give both.")
    typical = TYPICAL["switch" if load.kind == "other" else load.kind].ratings
    if kwh and power_kw and not hours:
        hours = kwh / power_kw
    hours = hours or typical.run_hours_per_day or typical.cycle_minutes["normal"] / 60
    power_kw = kwh / hours if kwh else power_kw or typical.power_kw or 0
    basis = f"It takes {wording.kwh(power_kw * hours)} over {span(hours)}"
    assumed = ", going partly by a typical one" if stated else ", if it is a typical one"
    return Run(power_kw, hours, f"{basis}{assumed * (stated < 2)}.")


def _charge(car: OwnLoad) -> Run:
    typical = TYPICAL["ev_charger"].ratings
    power_kw = car.power_kw or typical.power_kw or 0
    rate = f"{power_kw:g} kW" if car.power_kw else f"a typical charger's {power_kw:g} kW"
    if car.energy_kwh or car.hours:
        kwh, what = car.energy_kwh or (car.hours or 0) * power_kw, "It"
    elif car.charge_percent is None and car.target_percent is None:
        kwh, what = typical.daily_kwh or 0, "A typical day's driving"
    elif car.capacity_kwh is None:
        raise Invalid(
            "How big is the car's battery, in kWh? Give that too.", needs=["capacity_kwh"]
        )
    elif car.charge_percent is None:
        raise Invalid(
            "How full is the car when it is plugged in? Give that too.", needs=["charge_percent"]
        )
    else:
        target = car.target_percent or (_USUAL_TARGET_PERCENT if car.charge_percent < 80 else 100)
        if target <= car.charge_percent:
            raise Invalid(f"At {car.charge_percent:g}% it needs no charge to reach {target:g}%.")
        kwh = (target - car.charge_percent) / 100 * car.capacity_kwh / typical.efficiency
        what = (
            f"From {car.charge_percent:g}% to {target:g}% of {car.capacity_kwh:g} kWh, with "
            f"{1 - typical.efficiency:.0%} lost in charging,"
        )
    hours = kwh / power_kw
    return Run(power_kw, hours, f"{what} takes {wording.kwh(kwh)}: {span(hours)} at {rate}.")


def span(hours: float) -> str:
    """`2 h`, `45 min` or `3 h 30 min`."""
    whole, minutes = divmod(max(1, round(60 * hours)), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((whole, "h"), (minutes, "min")) if count)
