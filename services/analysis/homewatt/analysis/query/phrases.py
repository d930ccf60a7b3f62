"""The parts of a query in words, so that a misreading shows in the answer."""

from calendar import day_name
from typing import NamedTuple

from homewatt.analysis.study.groups import unit_name
from homewatt.analysis.study.subjects import Subject
from homewatt.shared.contracts.query import WEEKDAYS, Condition, Hours, Quantity, Scope, Weekday
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import Period
from homewatt.shared.home import Home

_MEASURES: dict[Quantity, str] = {
    "energy": "{noun}",
    "cost": "the cost of {noun}",
    "price": "the price paid for {noun}",
    "power": "the mean power of {noun}",
    "peak_power": "the peak power of {noun}",
    "lowest_power": "the lowest power of {noun}",
    "runs": "the number of runs of {who}",
    "hours_on": "the running time of {who}",
    "hours": "the number of hours",
    "days": "the number of days",
    "temperature": "the mean outdoor temperature",
    "high_temperature": "the high outdoors",
    "low_temperature": "the low outdoors",
}
_RELATIONS = {"above": "above", "below": "below", "at_least": "at least", "at_most": "at most"}


def measured(quantity: Quantity, subject: Subject) -> str:
    if quantity == "cost" and subject.flow == "export":
        return "the credit for export"
    is_bill = quantity in ("cost", "price") and subject.flow in ("consumption", "import")
    noun = "your electricity" if is_bill else subject.noun
    return _MEASURES[quantity].format(noun=noun, who=subject.who)


def did(quantity: Quantity, subject: Subject, amount: str) -> str:
    """For energy, cost or price: `the dryer used 3 kWh`, `your exports earned $2`."""
    if quantity == "energy":
        return subject.did(amount)
    if subject.flow == "export":
        return f"your exports earned {amount}"
    is_bill = subject.flow in ("consumption", "import")
    return f"{'your electricity' if is_bill else subject.who} cost {amount}"


def unit_of(quantity: Quantity, home: Home) -> str:
    if quantity.endswith("temperature"):
        return f"°{home.temperature_unit}"
    units = {"energy": "kWh", "cost": home.currency, "price": f"{home.currency}/kWh"}
    return "kW" if quantity.endswith("power") else units.get(quantity, quantity.removesuffix("_on"))


def hours(windows: list[Hours]) -> str:
    spans = [f"{wording.clock(window.start)} to {wording.clock(window.end)}" for window in windows]
    return f"from {wording.listing(spans)}"


def weekdays(days: list[Weekday]) -> str:
    numbers = sorted(set(map(WEEKDAYS.index, days)))
    if numbers in ([0, 1, 2, 3, 4], [5, 6]):
        return "on weekdays" if len(numbers) == 5 else "on weekends"
    return f"on {wording.listing([f'{day_name[number]}s' for number in numbers])}"


def skipped(periods: list[Period]) -> str:
    return f"(leaving out {wording.listing([str(period) for period in periods])})"


class Conditions(NamedTuple):
    """Such as `on days when the dryer ran and the high outdoors was above 90°F`."""

    opening: str
    """`on days when `, or nothing if the first test picks one day, such as the hottest."""
    tests: str

    def __str__(self) -> str:
        return self.opening + self.tests


def conditions(home: Home, tests: list[tuple[Condition, Subject]], scope: Scope) -> Conditions:
    opening, said, unit = "", "", None
    for test, subject in tests:
        if said:
            said += " or " if scope.when_any else " and "
        name, on = unit_name(test.unit), "on" if test.unit in ("day", "night", "weekend") else "in"
        if test.relation in ("highest", "lowest"):
            name = name if test.count == 1 else wording.count(test.count, name)
            lead, picks_one = f"{on} the {name} when ", test.count == 1
            what = f"{measured(test.quantity, subject)} was {test.relation}"
        else:
            lead, picks_one = f"{on} {name}s when " if test.unit != unit else "", False
            what = holds(home, test, subject)
        if said or picks_one:
            said += lead + what
        else:
            opening, said = lead, what
        unit = test.unit
    return Conditions(opening, said)


def holds(home: Home, test: Condition, subject: Subject) -> str:
    if test.quantity == "hours_on" and test.amount == 0:
        return f"{subject.who} {'ran' if test.relation == 'above' else 'did not run'}"
    return f"{measured(test.quantity, subject)} was {limit(home, test)}"


def limit(home: Home, test: Condition) -> str:
    times = f"{test.times:g} times " if test.times != 1 else ""
    unit = unit_of(test.quantity, home)
    if test.than:
        amount = f"that of {wording.listing([name.replace('_', ' ') for name in test.than])}"
    elif test.amount is None:
        amount = "its average"
    elif test.quantity in ("cost", "price"):
        amount = wording.money(test.amount, home.currency)
    else:
        space = "" if unit.startswith("°") else " "
        amount = f"{test.amount:,g}{space}{unit}"
    return f"{_RELATIONS.get(test.relation, test.relation)} {times}{amount}"
