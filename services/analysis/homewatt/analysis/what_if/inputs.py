"""The changes of habit that a caller may try. Purchases are in `shared.contracts.purchases`."""

from typing import Literal

from pydantic import Field

from homewatt.analysis.study.inputs import Hour, Name
from homewatt.shared.contracts.purchases import AddSolar as AddSolar
from homewatt.shared.contracts.purchases import Money
from homewatt.shared.skills import Input


class MoveLoad(Input):
    circuit: Name | None = Field(None, description="Default: every appliance that can wait.")
    to_hour: Hour | None = Field(None, description="Start time. Default: the cheapest hours.")
    kwh_per_day: float | None = Field(None, ge=0.001, le=500, description="If it has no circuit.")
    from_hour: Hour | None = Field(None, description="When it starts now. Default: at the dearest.")
    hours: float | None = Field(None, ge=0.1, le=24, description="How long it runs each day.")
    share_percent: float | None = Field(None, gt=0, le=100, description="Or this much of peak use.")


class Setpoint(Input):
    price: Money | None = Field(None, description="Installed cost, for a payback time.")
    degrees: float | None = Field(None, ge=-18, le=18, description="The change; + is warmer.")
    hours: float = Field(24, ge=1, le=24, description="Of each day, for which it holds.")
    unit: Literal["F", "C"] | None = None
    mode: Literal["cooling", "heating"] | None = None
