"""What chat asks of analysis."""

from typing import Literal

from pydantic import Field

from homewatt.shared.contracts.query import Day, Days, Hour, Name, Names, Query, Scope
from homewatt.shared.contracts.what_ifs import WhatIf
from homewatt.shared.skills import Input

Topic = Literal[
    "data", "gaps", "summary", "appliances", "costs", "profile", "peak_hours", "weekday_weekend",
    "trend", "frequency", "variability", "solar", "solar_value", "always_on", "unusual_days",
    "weather_effect", "benchmark", "bill", "bill_items", "projection", "bill_so_far",
    "bill_change", "bill_check", "tariffs", "true_up", "unmetered", "always_on_trend", "health",
    "before_after", "budget", "next_bill",
]  # fmt: skip
EndUse = Literal["heating", "cooling", "ev", "water_heater", "pool"]


class Analyse(Scope):
    """An account of one topic, in place of one figure."""

    kind: Literal["analyse"] = "analyse"
    topic: Topic
    versus: Days | None = Field(None, description="For `bill_change` or `trend`: what came before.")
    amount: float | None = Field(None, description="For `bill_check`: the utility's total.")
    kwh: float | None = Field(None, description="For `bill_check`: the utility's energy.")
    on: Day | None = Field(None, description="For `before_after`: the day of the change.")
    about: str = Field("", max_length=2000, description="For `before_after`: the user's words.")


class AskTariff(Input):
    kind: Literal["tariff"] = "tariff"
    part: Literal["all", "price", "cheapest", "dearest", "days", "export", "demand", "fixed"] = (
        "all"
    )
    on: Day | None = None
    hour: Hour | None = Field(None, description="For `price`. Default: now.")


class Advise(Input):
    kind: Literal["advise"] = "advise"
    of: Names = []
    about: Literal["peak", "standby", "upgrades", "carbon"] | None = None
    step: int | None = Field(None, ge=1, description="Only this step, and how to take it.")


class NameCircuit(Input):
    kind: Literal["name_circuit"] = "name_circuit"
    circuit: Name
    name: Name | None = None
    merge_into: Name | None = None
    hidden: bool | None = None


class GiveTariff(Input):
    """Typed prices, a paper bill, or the meter file's own costs."""

    kind: Literal["give_tariff"] = "give_tariff"
    price: float | None = Field(None, description="Of a kWh.")
    fixed_per_month: float | None = None
    fixed_per_day: float | None = None
    period: Literal["peak", "off_peak"] | None = Field(None, description="Change only this price.")
    bill_total: float | None = None
    bill_days: Days | None = None
    from_costs: bool = False
    keep: bool = Field(False, description="Store it. Otherwise it is only shown.")


class SetBudget(Input):
    kind: Literal["set_budget"] = "set_budget"
    amount: float | None = Field(description="For one bill. Null removes the budget.")


class NameDate(Input):
    kind: Literal["name_date"] = "name_date"
    name: Name
    on: Day


class TellHome(Input):
    kind: Literal["tell_home"] = "tell_home"
    has: dict[EndUse, bool] = Field(description="Whether the home uses electricity for each.")


Tell = NameCircuit | GiveTariff | SetBudget | NameDate | TellHome
AnalysisRequest = Query | Analyse | AskTariff | WhatIf | Advise | Tell
