"""What is broken, the budget, and telling a home of each new finding."""

from datetime import timedelta

from pydantic import Field

from homewatt.analysis.health import budget, marks
from homewatt.analysis.health.budget import Budget, projected_bill, search_budget
from homewatt.analysis.health.costs import Pricer
from homewatt.analysis.health.examination import examine
from homewatt.analysis.health.faults import Fault, Search
from homewatt.analysis.health.findings import finding_of, id_of
from homewatt.analysis.health.history import History, period_to_examine
from homewatt.analysis.health.marks import Mark, Marks
from homewatt.analysis.health.verdict import Health, focus_on, verdict
from homewatt.analysis.readings_store import circuit_names
from homewatt.analysis.study.inputs import Name
from homewatt.analysis.study.loading import load_household, load_weather
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.selection import Household
from homewatt.analysis.tariffs.store import find_tariff
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import ReadingsImported
from homewatt.shared.contracts.health import FindingRaised
from homewatt.shared.errors import NotFound
from homewatt.shared.records import Delete, Put, until_committed, version_of
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, listener, skill

_HEALTH = "/v1/homes/{home}/insights/health"
_BUDGET = "/v1/homes/{home}/budget"
_FEWEST_DAYS_FOR_WEATHER = 12
_STILL_NEWS = timedelta(days=7)
_MOST_NOTICES = 10


class HealthQuery(Input):
    circuits: list[Name] = Field([], max_length=64, description="Names, or solar. Default: all.")


class Dismissal(Input):
    finding_id: Name
    dismissed: bool = Field(True, description="False shows it again.")


class NewBudget(Input):
    amount: float = Field(ge=0.01, le=1e9, description="For one bill, in the home's currency.")


class BudgetStatus(Result):
    amount: float | None = Field(description="Null if none is set.")
    projected: float | None = Field(None, description="This bill, if it can be estimated.")


@skill("read", f"GET {_HEALTH}", model=True, mcp=True)
def check_health(ctx: Context, asked: HealthQuery) -> Health:
    """Is anything broken? Circuits stuck on or stopped, solar down, load that grew, the budget."""
    household = load_household(ctx)
    searches = _searches(ctx, household)
    focus, pricer = (
        focus_on(household, asked.circuits, searches),
        Pricer(household, find_tariff(ctx)),
    )
    marked, names = ctx.records.get(Marks, marks.KEY) or Marks(), circuit_names(ctx)
    findings = []
    for fault in _faults(searches):
        if focus.includes(fault.subject) or focus.includes(fault.circuit):
            mark = marked.find(Mark.of(fault, names))
            findings.append(finding_of(fault, pricer, dismissed=bool(mark and mark.is_dismissed)))
    return verdict(household, searches, findings, focus)


@skill("write", f"PUT {_HEALTH}/{{finding_id}}")
def dismiss_finding(ctx: Context, asked: Dismissal) -> Result:
    """Put a finding aside for as long as it lasts. If it ends and comes back, it is new."""
    faults = _faults(_searches(ctx, load_household(ctx)))
    fault = next((fault for fault in faults if id_of(fault) == asked.finding_id), None)
    if fault is None:
        raise NotFound("That finding has changed or gone. Look at the findings again.")
    mark = Mark.of(fault, circuit_names(ctx))
    mark.is_dismissed = asked.dismissed

    def commit() -> None:
        found = ctx.records.find(Marks, marks.KEY)
        marked = found.value if found else Marks()
        ctx.commit(Put(marks.KEY, marked.with_mark(mark), version_of(found)))

    until_committed(commit)
    return Result(summary="It is dismissed." if asked.dismissed else "It is shown again.")


@listener
def announce_findings(ctx: Context, _: ReadingsImported) -> None:
    """Each mark is written with its event, so a finding is told once however often this runs."""
    if ctx.home.synthetic or not (household := load_household(ctx)).all_series:
        return
    pricer, names = Pricer(household, find_tariff(ctx)), circuit_names(ctx)
    faults = _faults(_searches(ctx, household))
    news = [fault for fault in faults if household.span().last - fault.days.last <= _STILL_NEWS]

    def commit() -> None:
        found = ctx.records.find(Marks, marks.KEY)
        marked, events = found.value if found else Marks(), []
        untold = [fault for fault in news if not marked.find(Mark.of(fault, names))]
        for fault in untold[:_MOST_NOTICES]:
            marked = marked.with_mark(Mark.of(fault, names))
            finding = finding_of(fault, pricer, dismissed=False)
            told = finding.model_dump() | {"text": f"{finding.text} {finding.advice}".strip()}
            events.append(FindingRaised.model_validate(told))
        if events:
            ctx.commit(Put(marks.KEY, marked, version_of(found)), *events)

    until_committed(commit)


@skill("read", f"GET {_BUDGET}", mcp=True)
def get_budget(ctx: Context, _: Nothing) -> BudgetStatus:
    """The budget for a bill, and how this bill is doing against it."""
    report, found = Report(ctx.home), ctx.records.get(Budget, budget.KEY)
    if found is None:
        return BudgetStatus(
            summary="You have no budget. Set one, and I will watch it.", amount=None
        )
    report.say(f"Your budget is {report.money('budget', found.amount)} a bill.")
    tariff, household = find_tariff(ctx), load_household(ctx)
    bill = projected_bill(household, tariff) if household.all_series else None
    if bill is None:
        report.say(f"Add {'recent readings' if tariff else 'your tariff'}, and I will watch it.")
        return BudgetStatus(**report.fields(), amount=found.amount)
    over = round(bill.total, 2) - found.amount
    report.say(
        f"This bill is heading for about {report.money('projected bill', bill.total)}, which is "
        f"{report.money('over budget', over, signed=False)} {'over' if over > 0 else 'under'}."
    )
    report.note(*bill.notes)
    return BudgetStatus(**report.fields(), amount=found.amount, projected=bill.total)


@skill("write", f"PUT {_BUDGET}")
def set_budget(ctx: Context, asked: NewBudget) -> BudgetStatus:
    """Set the most that a bill should come to. A bill that heads over it is a finding."""

    def commit() -> None:
        found = ctx.records.find(Marks, marks.KEY)
        kept = [mark for mark in (found.value.marks if found else []) if mark.kind != "over_budget"]
        ctx.commit(
            Put(budget.KEY, Budget(amount=asked.amount)),
            Put(marks.KEY, Marks(marks=kept), version_of(found)),  # going over a new one is news
        )

    until_committed(commit)
    return get_budget(ctx, Nothing())


@skill("write", f"DELETE {_BUDGET}")
def remove_budget(ctx: Context, _: Nothing) -> BudgetStatus:
    """Stop watching the bill against a budget."""
    ctx.commit(Delete(budget.KEY))
    return BudgetStatus(summary="You have no budget now.", amount=None)


def _searches(ctx: Context, household: Household) -> list[Search]:
    period = period_to_examine(household)
    is_long_enough = period.days >= _FEWEST_DAYS_FOR_WEATHER
    weather = load_weather(ctx, period, actual_only=True) if is_long_enough else None
    searches = examine(History(household, household.gridder(period), weather))
    if found := ctx.records.get(Budget, budget.KEY):
        searches.append(search_budget(household, find_tariff(ctx), found))
    return searches


def _faults(searches: list[Search]) -> list[Fault]:
    return [fault for search in searches for fault in search.faults]
