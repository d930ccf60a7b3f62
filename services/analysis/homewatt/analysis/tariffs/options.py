"""What a person can say about a tariff, beside its file."""

from typing import Literal

from pydantic import Field

from homewatt.analysis.tariffs.model import Day, Metering, Money
from homewatt.shared.skills import Input


class TableOptions(Input):
    """For a CSV or xlsx table. Each is worked out from the file unless it is given."""

    price_unit: Literal["per_kwh", "cents_per_kwh", "per_mwh"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal["point", "comma"] | None = None


class TariffOptions(TableOptions):
    name: str | None = Field(None, min_length=1, max_length=200)
    metering: Metering | None = None
    export_price: Money | None = Field(None, description="Where the tariff gives none.")
    true_up_price: Money | None = None
    true_up_month: int | None = Field(None, ge=1, le=12)
    effective_from: Day | None = Field(None, description="Without it, it applies to all dates.")
    label: str | None = Field(None, max_length=200, description="Which of a URDB file's tariffs.")
