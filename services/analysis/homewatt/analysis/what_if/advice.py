"""Measures ranked by what they save, each billed on top of those above it."""

from typing import NamedTuple

from pydantic import BaseModel, Field

from homewatt.analysis.billing.engine import EXPORTS_UNPAID
from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.end_uses.as_circuits import say_if_estimated
from homewatt.analysis.study.report import Report, chart
from homewatt.analysis.study.selection import Insight
from homewatt.analysis.what_if.best_hours import best_hours
from homewatt.analysis.what_if.measures import Kind, Measure
from homewatt.analysis.what_if.outcome import FLAT, caution_first, saving_of
from homewatt.shared.domain import wording

_LEAST_SHARE_OF_BILLS = 0.003
_MOST_SAID = 5
_CONSTRAINTS = {
    "renter": "you rent",
    "no_budget": "you have no budget for purchases",
    "fixed_schedule": "your schedule is fixed",
    "fixed_comfort": "your thermostat stays as it is",
}

STACKED = "Each saving is on top of those before it."


class Item(BaseModel):
    kind: Kind
    title: str
    yearly_saving: float = Field(description="On top of the items above, so these can be added.")
    yearly_saving_alone: float = Field(description="If nothing else were done.")
    needs_purchase: bool
    assumed_price: float | None = Field(None, description="Fitted, before rebates; USD homes only.")
    estimated: bool = Field(False, description="It rests on an estimated end use, not a circuit.")
    baseline: str
    assumption: str


class KwhItem(BaseModel):
    kind: Kind
    title: str
    yearly_kwh: float = Field(description="Fewer bought, on top of the items above.")
    yearly_kwh_alone: float
    needs_purchase: bool
    estimated: bool = False
    assumption: str


class Advice(Insight):
    """With no tariff, the money is null and `kwh_items` takes the place of `items`."""

    items: list[Item] = Field(description="Those that cost nothing first; each group by saving.")
    yearly_saving: float | None = Field(description="Of all the items that need no purchase.")
    yearly_saving_with_purchases: float | None
    yearly_cost_before: float | None
    kwh_items: list[KwhItem] = []
    caution: str = Field("", description="How the summary opens, if a year was not measured.")


def advise(lived: Scenario, measures: list[Measure]) -> Advice:
    report = Report(lived.household.home)
    allowed = _allowed(report, measures)
    free, after_free = _ranked(lived, lived, [m for m in allowed if not m.needs_purchase])
    bought, after_all = _ranked(lived, after_free, [m for m in allowed if m.needs_purchase])

    saving = saving_of(lived, after_free)
    total = report.money("saving a year", saving)
    bills = report.money("bills a year now", lived.yearly_cost)
    if free:
        # One season's bills, scaled up, can be several times a real year's.
        of_bills = "" if lived.is_short else f" of your {bills}"
        report.say(f"You could save about {total}{of_bills} a year without buying anything.")
        _say_items(report, free[:_MOST_SAID])
    else:
        against = "" if lived.is_short else f" against your bills of {bills} a year"
        report.say(f"No free change stands out{against}.")
    if rest := sum(item.yearly_saving for item in free[_MOST_SAID:]):
        report.say(f"Smaller steps save the other {report.money('smaller steps', rest)}.")
    if bought:
        clauses = [f"{item.title} ({_saving(report, item)} a year)" for item in bought[:3]]
        report.say(f"With a purchase, you could also {wording.listing(clauses)}.")
    caution = _say_limits(report, lived, [*free, *bought], allowed)
    if not lived.timing_matters:
        nothing = report.money("saving from moving loads on this tariff", 0)
        report.say(f"Moving loads to other hours saves {nothing} now, because {FLAT}.")
    elif not lived.is_timed:
        report.note("Your readings show no time of day, so moving loads could not be judged.")

    items = [*free, *bought]
    report.note(f"The baseline is {lived.name}.")
    _explain_items(report, items, measures)
    report.note(*lived.notes)
    labels = [
        item.title.partition(" (")[0] if item.kind == "shift" else item.title for item in items
    ]
    values = [item.yearly_saving for item in items]
    picture = chart("bar", "Saving a year", report.home.currency, labels, {"saving": values})
    return Advice(
        **report.fields(picture if items else None),
        caution=caution,
        coverage=lived.year.coverage,
        items=items,
        yearly_saving=saving,
        yearly_saving_with_purchases=saving_of(lived, after_all),
        yearly_cost_before=round(lived.yearly_cost, 2),
    )


def advise_in_kwh(lived: Scenario, measures: list[Measure]) -> Advice:
    """For a home with no tariff. `lived` is on ONE_A_KWH."""
    report = Report(lived.household.home)
    allowed = [measure for measure in _allowed(report, measures) if measure.kind != "shift"]
    free, after_free = _ranked(lived, lived, [m for m in allowed if not m.needs_purchase])
    bought, _ = _ranked(lived, after_free, [m for m in allowed if m.needs_purchase])

    def steps(items: list[Item]) -> str:
        return wording.listing(
            [f"{i.title} ({report.kwh(i.title, round(i.yearly_saving))} a year)" for i in items]
        )

    saving = report.kwh("saving a year", round(saving_of(lived, after_free)))
    now = report.kwh("bought a year now", round(lived.yearly_cost))
    if free:
        of_use = "" if lived.is_short else f" of the {now} that you buy in"
        report.say(f"You could save about {saving}{of_use} a year, for free.")
        report.say(f"To do so, {steps(free)}.")
    else:
        against = "" if lived.is_short else f" against the {now} that you buy in a year"
        report.say(f"No free change stands out{against}.")
    if bought:
        report.say(f"With a purchase, you could {'also ' * bool(free)}{steps(bought[:3])}.")
    caution = _say_limits(report, lived, [*free, *bought], allowed)
    report.say("Add your tariff to see this in money, and whether other hours would be cheaper.")
    items = [*free, *bought]
    _explain_items(report, items, measures)
    report.note(*(note for note in lived.notes if note != EXPORTS_UNPAID))
    titles, values = [item.title for item in items], [item.yearly_saving for item in items]
    return Advice(
        **report.fields(
            chart("bar", "Saving a year", "kWh", titles, {"saving": values}) if items else None
        ),
        coverage=lived.year.coverage,
        caution=caution,
        items=[],
        yearly_saving=None,
        yearly_saving_with_purchases=None,
        yearly_cost_before=None,
        kwh_items=[
            KwhItem(
                yearly_kwh=round(item.yearly_saving),
                yearly_kwh_alone=round(item.yearly_saving_alone),
                **item.model_dump(
                    include={"kind", "title", "needs_purchase", "estimated", "assumption"}
                ),
            )
            for item in items
        ],
    )


def _say_limits(report: Report, lived: Scenario, items: list[Item], measures: list[Measure]) -> str:
    """Which savings rest on estimates; and first of all, if a year was not measured."""
    circuits: list[str] = []
    for item in items:
        measure = next(m for m in measures if item.title.startswith(m.title))
        estimates = lived.year.readings.estimates.keys() & measure.circuits
        item.estimated = measure.is_unmetered or bool(estimates)
        circuits += measure.circuits
    say_if_estimated(report, lived.year.readings, circuits)
    return caution_first(report, lived)


def _allowed(report: Report, measures: list[Measure]) -> list[Measure]:
    constraints = set[str](report.home.profile.constraints)
    return [measure for measure in measures if not constraints & set(measure.ruled_out_by)]


def _explain_items(report: Report, items: list[Item], measures: list[Measure]) -> None:
    """Add their figures and assumptions and what was left out, and capitalise their titles."""
    for measure in measures:
        if any(item.title.startswith(measure.title) for item in items):
            report.facts += [fact for fact in measure.facts if fact not in report.facts]
    report.note(STACKED)
    ruling_out = {name for measure in measures for name in measure.ruled_out_by}
    binding = ruling_out & set(report.home.profile.constraints)
    if reasons := [reason for name, reason in _CONSTRAINTS.items() if name in binding]:
        report.note(f"Some ideas are left out because {wording.listing(reasons)}.")
    report.note(*(item.assumption for item in items))
    for item in items:
        item.title = item.title[0].upper() + item.title[1:]


class _Trial(NamedTuple):
    measure: Measure
    before: Scenario
    after: Scenario

    @property
    def saving(self) -> float:
        return saving_of(self.before, self.after)


def _best_trial(trials: list[_Trial], now: Scenario) -> _Trial:
    """Bills again, in place, only those that might win.

    On the same rates, one measure leaves less for the next to save, so an old saving is taken to
    bound a new one. Another tariff can gain from any measure, and can make any measure worth more.
    """
    for at, (measure, before, _) in enumerate(trials):
        if before is not now and (measure.kind == "tariff" or before.rates is not now.rates):
            trials[at] = _Trial(measure, now, measure.apply(now))
    while (best := max(trials, key=lambda trial: trial.saving)).before is not now:
        at = next(at for at, trial in enumerate(trials) if trial is best)
        trials[at] = _Trial(best.measure, now, best.measure.apply(now))
    return best


def _ranked(lived: Scenario, now: Scenario, left: list[Measure]) -> tuple[list[Item], Scenario]:
    """Take the measure that saves most, bill the rest again on top of it, and repeat."""
    items: list[Item] = []
    least = max(1.0, _LEAST_SHARE_OF_BILLS * abs(lived.yearly_cost))
    alone = [_Trial(measure, lived, measure.apply(lived)) for measure in left]
    trials = list(alone)
    while trials:
        best, _, after = _best_trial(trials, now)
        if saving_of(now, after) < least:
            break
        hours = f" {best_hours(now, after, best.window)}" if best.kind == "shift" else ""
        items.append(
            Item(
                kind=best.kind,
                title=best.title + hours,
                yearly_saving=saving_of(now, after),
                yearly_saving_alone=next(one.saving for one in alone if one.measure is best),
                needs_purchase=best.needs_purchase,
                assumed_price=best.price_usd if lived.household.home.currency == "USD" else None,
                baseline=lived.name + ", with the items above done" * (now is not lived),
                assumption=best.assumption,
            )
        )
        trials = [trial for trial in trials if trial.measure is not best]
        if best.kind == "tariff":
            trials = [trial for trial in trials if trial.measure.kind != "tariff"]
        now = after
    return items, now


def _saving(report: Report, item: Item) -> str:
    return report.money(item.title, item.yearly_saving)


def _say_items(report: Report, items: list[Item]) -> None:
    first, *others = items
    report.say(f"Above all, {first.title}, which saves {_saving(report, first)}.")
    for item in others:
        report.say(f"To save {_saving(report, item)} more, {item.title}.")
