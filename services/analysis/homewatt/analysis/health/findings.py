"""A fault as people read it: what happened, since when, what it costs, and what to check."""

from datetime import date
from hashlib import sha256

from pydantic import BaseModel, Field

from homewatt.analysis.health.costs import MONTH_DAYS, Pricer
from homewatt.analysis.health.faults import HOME, SOLAR, Clue, Fault
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.subjects import spoken
from homewatt.shared.contracts.health import FindingKind
from homewatt.shared.domain import wording
from homewatt.shared.results import Fact

_IF_STUCK = {
    "pump": "Look for a leak, a running toilet or a failed pressure or float switch.",
    "water_heater": "Look for a hot-water leak or a failed thermostat.",
    "refrigerator": "Check the door's seal, the coils and the temperature inside.",
    "freezer": "Check the door's seal, the coils and the temperature inside.",
    "hvac": "Check the thermostat, and that its fan is set to auto.",
    "pool_pump": "Check its timer.",
}
_IF_STOPPED = {
    "refrigerator": "Check it now: food may be spoiling.",
    "freezer": "Check it now: food may be spoiling.",
    "pool_pump": "Unless you have closed the pool, check its timer and breaker.",
}
_IF_BY_EXPORTS = (
    "The meter sees only what you do not use, so more use by day or a new battery could explain "
    "it. If not, look at the inverter for an error."
)
_IF_SOLAR: dict[Clue | None, str] = {
    None: "Look at the inverter for an error, and check its breaker.",
    "not_buying": "You bought nothing at midday either, so the panels may still be running, with "
    "exports blocked or not yet posted by the utility. Look at the inverter.",
    "still_exporting": "The meter still shows exports, so it may be only the monitor that failed.",
    "snow": "If the panels are clear of snow, look at the inverter for an error.",
}


class Finding(BaseModel):
    id: str
    kind: FindingKind
    subject: str = Field(description="A circuit's name, `solar` or `home`.")
    since: date
    until: date | None = Field(description="Null if it goes on at the last reading.")
    title: str
    text: str = Field(description="What was seen, and what it costs.")
    advice: str = Field(description="What to check. Empty once it is over.")
    monthly_kwh: float | None = Field(description="Used or lost while it lasts; negative if less.")
    monthly_cost: float | None = Field(description="Null with no tariff.")
    dismissed: bool
    facts: list[Fact] = Field([], exclude=True)


def finding_of(fault: Fault, pricer: Pricer, *, dismissed: bool) -> Finding:
    report = Report(pricer.household.home)
    monthly_kwh: float | None = None
    monthly_cost: float | None = None
    if fault.kind == "over_budget":
        monthly_cost = round(fault.now - fault.usual, 2)
        title, advice = _say_budget(report, fault)
    else:
        cost = ""
        if fault.clue != "still_exporting":
            monthly_kwh = round(MONTH_DAYS * float(fault.extra_kw.sum()), 1)
            monthly_cost = pricer.monthly_cost(fault.extra_kw, fault.days)
            cost = _cost(report, fault, monthly_kwh, monthly_cost)  # so that it is the first fact
        title, advice = (_say_solar if _is_solar(fault) else _SAYERS[fault.kind])(report, fault)
        if cost:
            report.say(cost)
    return Finding(
        id=id_of(fault),
        kind=fault.kind,
        subject=fault.subject,
        since=fault.days.first,
        until=fault.until,
        title=title[0].upper() + title[1:],
        text=" ".join(report.sentences),
        advice="" if fault.is_over else advice,
        monthly_kwh=monthly_kwh,
        monthly_cost=monthly_cost,
        dismissed=dismissed,
        facts=[fact.model_copy(update={"name": f"{title}: {fact.name}"}) for fact in report.facts],
    )


def id_of(fault: Fault) -> str:
    return sha256(f"{fault.kind} {fault.subject} {fault.days.first}".encode()).hexdigest()[:16]


def _is_solar(fault: Fault) -> bool:
    return fault.subject == SOLAR and fault.kind in ("stopped", "solar_low")


def _when(fault: Fault) -> str:
    return fault.days.during if fault.is_over else f"since {wording.day(fault.days.first)}"


def _cost(report: Report, fault: Fault, monthly_kwh: float, monthly_cost: float | None) -> str:
    amount = ""
    if monthly_cost is not None:
        amount = report.money("cost a month", monthly_cost, signed=False)
    energy = report.amount("energy a month", monthly_kwh, "kWh", signed=False)
    amount = f"{amount} ({energy})" if amount else energy
    is_or_was = "While it lasted, that was a rate of" if fault.is_over else "That is"
    outcome = "lost" if _is_solar(fault) else "more" if monthly_kwh >= 0 else "less"
    return f"{is_or_was} about {amount} a month {outcome}."


def _power(report: Report, name: str, power_kw: float) -> str:
    return report.amount(name, 1000 * power_kw, "W")


def _say_stuck(report: Report, fault: Fault) -> tuple[str, str]:
    name = spoken(fault.subject)
    report.say(
        f"The {name} {'ran' if fault.is_over else 'has run'} without a break {_when(fault)}, "
        f"averaging {_power(report, 'now', fault.now)} against its usual "
        f"{_power(report, 'usual', fault.usual)}."
    )
    advice = _IF_STUCK.get(circuit_kind(fault.subject) or "", "See what has been left on.")
    return f"{name} {'was' if fault.is_over else 'may be'} stuck on", advice


def _say_stopped(report: Report, fault: Fault) -> tuple[str, str]:
    name = spoken(fault.subject)
    report.say(
        f"The {name} {'used' if fault.is_over else 'has used'} next to nothing {_when(fault)}, "
        f"against its usual {report.kwh('usual a day', fault.usual)} a day."
    )
    advice = _IF_STOPPED.get(
        circuit_kind(fault.subject) or "", "Unless you switched it off, check it and its breaker."
    )
    return f"{name} {'stopped for a time' if fault.is_over else 'has stopped'}", advice


def _say_solar(report: Report, fault: Fault) -> tuple[str, str]:
    by_exports = fault.by_exports
    who, did = ("Your home", "exported") if by_exports else ("Your solar panels", "produced")
    noun = "solar exports" if by_exports else "solar output"
    did = did if fault.is_over else f"{'has' if by_exports else 'have'} {did}"
    usual = report.kwh("expected a day", fault.usual)
    if fault.kind == "stopped":
        report.say(f"{who} {did} nothing {_when(fault)}, against {usual} a day before.")
        title = f"{noun} stopped for a time" if fault.is_over else f"no {noun}"
        return title, _IF_BY_EXPORTS if by_exports and not fault.clue else _IF_SOLAR[fault.clue]
    now = report.kwh("now a day", fault.now)
    report.say(
        f"{who} {did} {now} a day {_when(fault)}, where earlier days suggest {usual}. "
        "Even the best days fell short."
    )
    advice = "Look for new shade or dirt, and at the inverter for a failed string."
    title = f"low {noun} for a time" if fault.is_over else f"low {noun}"
    return title, _IF_BY_EXPORTS if by_exports else advice


def _say_always_on(report: Report, fault: Fault) -> tuple[str, str]:
    mostly = f", mostly on the {spoken(fault.circuit)}" if fault.circuit else ""
    report.say(
        f"Your always-on load {'was' if fault.is_over else 'has been'} "
        f"{_power(report, 'rise', fault.now - fault.usual)} higher {_when(fault)}: "
        f"{_power(report, 'now', fault.now)}, up from {_power(report, 'usual', fault.usual)}"
        f"{mostly}."
    )
    advice = "Think what was plugged in or left on then, such as a pump, a heater or a fan."
    return f"always-on load {'rose for a time' if fault.is_over else 'has risen'}", advice


def _say_growth(report: Report, fault: Fault) -> tuple[str, str]:
    is_heating = fault.kind == "heating_grew"
    who = "Your home" if fault.subject == HOME else f"The {spoken(fault.subject)}"
    report.say(
        f"{who} {'used' if fault.is_over else 'has used'} {report.kwh('now a day', fault.now)} a "
        f"day in {'cold' if is_heating else 'hot'} weather {_when(fault)}, against "
        f"{report.kwh('usual a day', fault.usual)} at the same temperatures before."
    )
    suspect = "backup heat" if is_heating else "refrigerant"
    advice = (
        f"If the thermostat and your habits are the same, have the filter and {suspect} checked."
    )
    return f"{'heating' if is_heating else 'cooling'} takes more than it did", advice


def _say_budget(report: Report, fault: Fault) -> tuple[str, str]:
    over = report.money("over budget", round(fault.now, 2) - fault.usual)
    report.say(
        f"Your bill for {fault.days} is heading for about {report.money('bill', fault.now)}, "
        f"which is {over} over your budget of {report.money('budget', fault.usual)}."
    )
    return "this bill is heading over budget", "Ask what you could save."


_SAYERS = {
    "stuck_on": _say_stuck,
    "stopped": _say_stopped,
    "always_on_rose": _say_always_on,
    "heating_grew": _say_growth,
    "cooling_grew": _say_growth,
}
