"""Weather figures in a home's own units: a Fahrenheit home also gets inches and mph."""

from dataclasses import dataclass

from homewatt.shared.domain.temperatures import change_in_fahrenheit, to_fahrenheit
from homewatt.shared.results import Fact


@dataclass(frozen=True)
class Units:
    imperial: bool

    @property
    def degrees(self) -> str:
        return "°F" if self.imperial else "°C"

    def temperature(self, name: str, celsius: float) -> Fact:
        value = to_fahrenheit(celsius) if self.imperial else celsius
        return Fact(name=name, value=round(value), unit=self.degrees)

    def difference(self, name: str, celsius: float) -> Fact:
        value = change_in_fahrenheit(celsius) if self.imperial else celsius
        return Fact(name=name, value=round(value), unit=self.degrees)

    def wind(self, m_s: float) -> Fact:
        if self.imperial:
            return Fact(name="Wind", value=round(m_s * 2.23694), unit="mph")
        return Fact(name="Wind", value=round(m_s * 3.6), unit="km/h")

    def rainfall(self, mm: float) -> Fact:
        if self.imperial:
            return Fact(name="Precipitation", value=round(mm / 25.4, 2), unit="in")
        return Fact(name="Precipitation", value=round(mm, 1), unit="mm")


def percent(name: str, value: float) -> Fact:
    return Fact(name=name, value=round(value), unit="%")


def spoken(fact: Fact) -> str:
    return f"{fact.value:,g}{'' if fact.unit in ('%', '') else ' '}{fact.unit}"


class Telling:
    """Words each figure and keeps it as a fact, so that the text and the facts cannot differ."""

    def __init__(self, source: str) -> None:
        self.facts: list[Fact] = []
        self._source = source

    def __call__(self, fact: Fact) -> str:
        self.facts.append(fact.model_copy(update={"source": self._source}))
        return spoken(fact)
