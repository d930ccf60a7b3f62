"""What changed between two studies, circuit by circuit."""

from pydantic import BaseModel, Field

from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.report import Report, tidy
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.subjects import circuit_subject, spoken
from homewatt.shared.domain import wording


class Change(BaseModel):
    name: str
    unit: str
    value: float
    other_value: float
    difference: float = Field(description="This period less the other.")
    percent: float | None = Field(description="Of the other period's value.")


def change(name: str, unit: str, value: float, other_value: float) -> Change:
    return Change(
        name=name,
        unit=unit,
        value=round(value, 4),
        other_value=round(other_value, 4),
        difference=round(value - other_value, 4),
        percent=tidy(100 * (value / other_value - 1)) if other_value > 1e-6 else None,
    )


def is_given(dates: Dates) -> bool:
    return bool(dates.first or dates.last or dates.period)


def circuit_changes(this: Study, other: Study) -> list[Change]:
    subject = this.subject
    if subject.flow in ("solar", "export") or len(subject.circuits) == 1:
        return []
    changes = []
    for name in subject.circuits or this.readings.circuits:
        circuit = circuit_subject(this.readings, [name])
        now, then = this.about(circuit).daily_mean_kwh, other.about(circuit).daily_mean_kwh
        if now is not None and then is not None:
            changes.append(change(name, "kWh a day", now, then))
    return sorted(changes, key=lambda one: -abs(one.difference))


def say_movers(report: Report, opening: str, circuits: list[Change]) -> None:
    parts = []
    for one in circuits[:3]:
        if abs(one.difference) >= 0.05:
            size = report.amount(f"{one.name} change a day", one.difference, "kWh", signed=False)
            direction = "up" if one.difference > 0 else "down"
            parts.append(f"{spoken(one.name)} ({direction} {size} a day)")
    if parts:
        report.say(f"{opening} {wording.listing(parts)}.")
