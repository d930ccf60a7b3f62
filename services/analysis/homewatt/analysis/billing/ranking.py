"""Which tariff would have been cheapest on the home's own latest year."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.shifting import Shifter, flexible_loads, shifting_assumption
from homewatt.analysis.insight.periods import Period
from homewatt.analysis.insight.rebilling import yearly_biller, yearly_notes
from homewatt.analysis.insight.report import Report, chart
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.results import Result

Origin = Literal["current", "candidate", "example"]
_YEAR_DAYS = 365
_NEARLY_A_YEAR_DAYS = 350
_MOST_BARS = 12


class Offer(NamedTuple):
    id: str
    origin: Origin
    tariff: Tariff


class Ranked(BaseModel):
    id: str = Field(description="A candidate's id, an example's name, or `current`.")
    name: str
    origin: Origin
    cost: float = Field(description="Over the days compared, as you live now.")
    cost_if_moved: float = Field(description="With flexible loads at its cheapest hours.")
    saving: float = Field(description="Against your own tariff, as you live now.")
    saving_if_moved: float = Field(description="Against the same baseline.")
    moved_kwh: float
    notes: list[str]


class Ranking(Result):
    tariffs: list[Ranked] = Field(description="Cheapest first, as you live now.")
    days: float = Field(description="Of readings, over which the costs are summed.")
    currency: str


def rank_tariffs(account: Account, offers: list[Offer]) -> Ranking:
    """Every tariff at today's rates, so that past price changes favour none."""
    home, span = account.home, account.span
    period = Period.ending(span.last, _YEAR_DAYS).overlap(span) or span
    flows = account.flows.within(*account.seconds(period))
    loads = flexible_loads(account.readings, flows)
    shifter = Shifter(flows, loads, home.zone) if loads else None
    own = account.tariff.on(account.today)
    others = [
        offer for offer in offers if Tariff.of(offer.tariff.on(account.today)) != Tariff.of(own)
    ]
    rows: list[Ranked] = []
    for offer in [Offer("current", "current", account.tariff), *others]:
        rates = offer.tariff.on(account.today)
        biller = yearly_biller(home, rates, flows)
        bills = biller.bills()
        cost = round(sum(bill.total for bill in bills), 2)
        moved = shifter.move(biller, cost) if shifter else None
        baseline, cost_if_moved = rows[0].cost if rows else cost, moved.total if moved else cost
        notes = [*yearly_notes(bills), *rates.caveats]
        rows.append(
            Ranked(
                id=offer.id,
                name=rates.name,
                origin=offer.origin,
                cost=cost,
                cost_if_moved=cost_if_moved,
                saving=round(baseline - cost, 2),
                saving_if_moved=round(baseline - cost_if_moved, 2),
                moved_kwh=round(moved.moved_kwh, 1) if moved else 0,
                notes=list(dict.fromkeys(notes)),
            )
        )
    current = rows[0]
    rows.sort(key=lambda row: row.cost)
    days = round(float((flows.end_s - flows.start_s).sum()) / 86_400, 1)
    report = Report(home, flows.notes)
    _say_verdict(report, rows, current, "a year" if days >= _NEARLY_A_YEAR_DAYS else period.during)
    if rows[0].origin == "example" and not home.synthetic:
        report.say(
            "An example has another place's prices or made-up ones, so that is no saving you can "
            "count on."
        )
    report.note(f"Each tariff was billed at today's rates on your readings {period.during}.")
    if days < _NEARLY_A_YEAR_DAYS:
        report.note("That is less than a year of readings; other seasons may rank differently.")
    report.note(shifting_assumption(loads), *current.notes)
    report.note(*(f"{rows[0].name}: {note}" for note in rows[0].notes if note not in current.notes))
    if any(row.origin == "example" for row in rows):
        report.note("The examples may not be offered where you live. Add real offers to compare.")
    shown = rows[:_MOST_BARS]
    bars = {
        "As you live now": [r.cost for r in shown],
        "With loads moved": [r.cost_if_moved for r in shown],
    }
    picture = chart("bar", f"Cost {period.during}", home.currency, [r.name for r in shown], bars)
    return Ranking(**report.fields(picture), tariffs=rows, days=days, currency=home.currency)


def _say_verdict(report: Report, rows: list[Ranked], current: Ranked, over: str) -> None:
    best = rows[0]
    if best is not current:
        saving = report.money("Saving", best.saving)
        report.say(
            f"As you live now, {_called(best)} is cheapest: {report.money(best.name, best.cost)} "
            f"{over}, which is {saving} less than your tariff's "
            f"{report.money('Your tariff', current.cost)}."
        )
    elif len(rows) > 1:
        cost = report.money("Your tariff", current.cost)
        others = report.count("Other tariffs", len(rows) - 1, "other")
        report.say(
            f"As you live now, your own tariff is cheapest, at {cost} {over}, against {others}."
        )
    else:
        report.say(
            f"Your tariff costs {report.money('Your tariff', current.cost)} {over}. There is no "
            "other to compare it with; add the offers that you have."
        )
    moved = min(rows, key=lambda row: (row.cost_if_moved, row is not current))
    if moved.cost_if_moved < best.cost:
        report.say(
            f"With flexible loads moved, {_called(moved)} is cheapest, at "
            f"{report.money('Cheapest with loads moved', moved.cost_if_moved)}: "
            f"{report.money('Saving with loads moved', moved.saving_if_moved)} less than now."
        )
        if moved is not current and current.saving_if_moved:
            saving = report.money("Saving by moving loads alone", current.saving_if_moved)
            report.say(f"Moving them on your own tariff would save {saving}.")


def _called(row: Ranked) -> str:
    names = {"current": "your own tariff", "example": f"the example {row.name}"}
    return names.get(row.origin, row.name)
