"""Which tariff would have been cheapest on the home's own latest year."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.engine import EXPORTS_UNPAID, SPREAD_EVENLY
from homewatt.analysis.billing.flexible import CHORES, chores
from homewatt.analysis.billing.rebilling import yearly_biller, yearly_notes
from homewatt.analysis.billing.shifting import Shifter, flexible_loads, shifting_assumption
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.study.report import Report, chart
from homewatt.analysis.tariffs.drafts import has_estimated_prices
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.tariffs.urdb import PARTS_OF_A_BILL
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import Period
from homewatt.shared.results import Result

Origin = Literal["current", "plan", "candidate", "example"]
Remedy = Literal["include", "switch"]
_YEAR_DAYS = 365
_NEARLY_A_YEAR_DAYS = 350
_MOST_BARS = 12
_MOSTLY_PERCENT = 50
_PRICES_DRIFT_DAYS = 270  # most utilities change their prices at least once a year


class Offer(NamedTuple):
    id: str
    origin: Origin
    tariff: Tariff
    is_estimate: bool = False


class LeftOut(BaseModel):
    id: str
    name: str
    origin: Origin
    reason: str
    remedy: Remedy | None = Field(
        None, description="`include` if the household may say that it qualifies; or `switch` to it."
    )


class Ranked(BaseModel):
    id: str = Field(description="A plan's or candidate's id, an example's name, or `current`.")
    name: str
    utility: str
    origin: Origin
    as_of: date | None = Field(description="When its prices were known to be right.")
    cost: float = Field(description="Over the days compared, as you live now.")
    cost_if_moved: float = Field(description="With flexible loads at its cheapest hours.")
    saving: float = Field(description="Against your own tariff, as you live now.")
    saving_if_moved: float = Field(description="Against the same baseline.")
    moved_kwh: float
    estimated_percent: float = Field(description="Of the kWh bought, those at estimated prices.")
    notes: list[str]


class Ranking(Result):
    tariffs: list[Ranked] = Field(description="Cheapest first, as you live now.")
    left_out: list[LeftOut] = Field(description="Those that this home seems unable to buy.")
    cautions: list[str] = Field(description="Why the verdict may be wrong. The summary has them.")
    days: float = Field(description="Of readings, over which the costs are summed.")
    currency: str
    alone: bool = Field(False, description="No other plan is known, so nothing was compared.")


def latest_year(account: Account) -> tuple[Period, Flows]:
    period = Period.ending(account.span.last, _YEAR_DAYS).overlap(account.span) or account.span
    return period, account.flows.within(*account.seconds(period))


def rivals(account: Account, offers: list[Offer]) -> list[Offer]:
    """Those that are not the home's own tariff."""
    own = Tariff.of(account.tariff.on(account.today))
    return [offer for offer in offers if Tariff.of(offer.tariff.on(account.today)) != own]


def are_of_an_age(one: date | None, other: date) -> bool:
    return one is not None and abs(one - other).days <= _PRICES_DRIFT_DAYS


def rank_tariffs(
    account: Account, offers: list[Offer], left_out: Sequence[LeftOut] = ()
) -> Ranking:
    """Every tariff at today's rates, so that past price changes favour none."""
    home = account.home
    period, flows = latest_year(account)
    loads = flexible_loads(account.readings, flows)
    if laundry := chores(account.readings, flows):
        loads.append(laundry)
    shifter = Shifter(flows, loads, home.zone) if loads else None
    rows: list[Ranked] = []
    for offer in [Offer("current", "current", account.tariff), *rivals(account, offers)]:
        rows.append(_ranked(account, offer, flows, shifter, rows[0].cost if rows else None))
    current = rows[0]
    rows.sort(key=lambda row: row.cost)
    days = round(float((flows.end_s - flows.start_s).sum()) / 86_400, 1)
    report = Report(home, flows.notes)
    rival = next((row for row in rows if row is not current), None)
    estimates = _estimates(current, rival, flows) if rival else []
    report.sentences += estimates
    _say_verdict(report, rows, current, "a year" if days >= _NEARLY_A_YEAR_DAYS else period.during)
    doubts = _doubts(account, current, rival) if rival else []
    report.sentences += doubts
    report.note(f"Each tariff was billed at today's rates on your readings {period.during}.")
    if any(offer.tariff.versions[-1].series for offer in offers):
        report.note("A tariff that follows the market is billed at the prices of those days.")
    if days < _NEARLY_A_YEAR_DAYS:
        report.note("That is less than a year of readings; other seasons may rank differently.")
    report.note(shifting_assumption(loads), *([CHORES] if laundry else []), *current.notes)
    report.note(*(f"{rows[0].name}: {note}" for note in rows[0].notes if note not in current.notes))
    if any(_is_foreign(row, current) for row in rows):
        report.note("The examples may not be offered where you live. Add real offers to compare.")
    if left_out:
        count = wording.count(len(left_out), "plan")
        report.note(f"Not compared, as closed to this home or not fit to bill: {count}.")
    shown = rows[:_MOST_BARS]
    bars = {
        "As you live now": [r.cost for r in shown],
        "With loads moved": [r.cost_if_moved for r in shown],
    }
    picture = chart("bar", f"Cost {period.during}", home.currency, [r.name for r in shown], bars)
    return Ranking(
        **report.fields(picture),
        tariffs=rows,
        left_out=list(left_out),
        cautions=estimates + doubts,
        days=days,
        currency=home.currency,
    )


def _ranked(
    account: Account, offer: Offer, flows: Flows, shifter: Shifter | None, own_cost: float | None
) -> Ranked:
    rates = offer.tariff.on(account.today)
    biller = yearly_biller(account.home, rates, flows)
    bills = biller.bills()
    cost = round(sum(bill.total for bill in bills), 2)
    moved = shifter.move(biller, cost) if shifter else None
    baseline, cost_if_moved = cost if own_cost is None else own_cost, moved.total if moved else cost
    bought_kwh = sum(bill.import_kwh for bill in bills)
    estimated_share = sum(bill.estimated_kwh for bill in bills) / bought_kwh if bought_kwh else 0
    if offer.is_estimate or has_estimated_prices(rates):
        estimated_share = 1
    return Ranked(
        id=offer.id,
        name=rates.name,
        utility=rates.utility,
        origin=offer.origin,
        as_of=rates.as_of,
        cost=cost,
        cost_if_moved=cost_if_moved,
        saving=round(baseline - cost, 2),
        saving_if_moved=round(baseline - cost_if_moved, 2),
        moved_kwh=round(moved.moved_kwh, 1) if moved else 0,
        estimated_percent=round(100 * estimated_share, 1),
        notes=list(dict.fromkeys([*yearly_notes(bills), *rates.caveats])),
    )


def _estimates(current: Ranked, rival: Ranked, flows: Flows) -> list[str]:
    """What must be known before the verdict is. `rival` is the cheapest of the others."""
    sentences = [
        f"This rests mostly on estimated prices: the real ones of {_called(row, current)} are not "
        "known for most of your readings."
        for row in (current, rival)
        if row.estimated_percent > _MOSTLY_PERCENT
    ]
    lengths_s = flows.end_s - flows.start_s
    is_coarse = lengths_s[lengths_s > 3600].sum() > lengths_s.sum() / 2
    if is_coarse and SPREAD_EVENLY in current.notes + rival.notes:
        sentences.append(
            "This is only an estimate: the prices depend on the hour, which your readings do not "
            "show."
        )
    return sentences


def _doubts(account: Account, current: Ranked, rival: Ranked) -> list[str]:
    doubts = []
    if rival.saving > 0 and _is_foreign(rival, current) and not account.home.synthetic:
        doubts.append(
            "An example has another place's prices or made-up ones, so that is no saving you can "
            "count on."
        )
    if any(part in current.notes and part not in rival.notes for part in PARTS_OF_A_BILL.values()):
        doubts.append("Your own tariff covers only part of a bill, so it seems cheaper than it is.")
    if EXPORTS_UNPAID in current.notes:
        doubts.append(
            "Your own tariff credits none of your exports. If your utility does, say how in the "
            "tariff, and compare again."
        )
    elif EXPORTS_UNPAID in rival.notes:
        doubts.append(f"Your exports earn nothing on {rival.name}, as its terms name no price.")
    if rival.origin == "plan" and rival.as_of:
        own_day = current.as_of or account.today
        if not are_of_an_age(rival.as_of, own_day):
            yours = f"yours from {wording.day(own_day)}" if current.as_of else "yours may be newer"
            doubts.append(
                f"The prices of {rival.name} are from {wording.day(rival.as_of)} and {yours}, so "
                "some of the difference may be a change of prices since."
            )
    return doubts


def _say_verdict(report: Report, rows: list[Ranked], current: Ranked, over: str) -> None:
    best = rows[0]
    if best is not current:
        saving = report.money("Saving", best.saving)
        report.say(
            f"As you live now, {_called(best, current)} is cheapest: "
            f"{report.money(best.name, best.cost)} {over}, which is {saving} less than your "
            f"tariff's {report.money('Your tariff', current.cost)}."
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
        is_estimate = moved is not best and moved.estimated_percent > _MOSTLY_PERCENT
        caveat = ", and mostly at estimated prices" if is_estimate else ""
        report.say(
            f"With flexible loads moved{caveat}, "
            f"{_called(moved, current)} is cheapest, at "
            f"{report.money('Cheapest with loads moved', moved.cost_if_moved)}: "
            f"{report.money('Saving with loads moved', moved.saving_if_moved)} less than now."
        )
        if moved is not current and current.saving_if_moved:
            saving = report.money("Saving by moving loads alone", current.saving_if_moved)
            report.say(f"Moving them on your own tariff would save {saving}.")


def _is_foreign(row: Ranked, current: Ranked) -> bool:
    return row.origin == "example" and not (row.utility and row.utility == current.utility)


def _called(row: Ranked, current: Ranked) -> str:
    if row is current:
        return "your own tariff"
    if _is_foreign(row, current):
        return f"the example {row.name}"
    is_rivals = row.origin == "plan" and row.utility != current.utility
    return f"{row.name} from {row.utility}" if is_rivals else row.name
