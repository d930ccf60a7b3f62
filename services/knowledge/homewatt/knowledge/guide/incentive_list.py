"""The incentives that apply to a home, and their wording."""

from pydantic import Field

from homewatt.knowledge.guide.incentives import Incentive, Status, all_incentives, areas_of
from homewatt.shared.context import Context
from homewatt.shared.contracts.lookups import Area, Measure
from homewatt.shared.domain import wording
from homewatt.shared.results import Citation, Fact, Result
from homewatt.shared.skills import Input

_ELSEWHERE = "Ask your utility and your state or national energy office what they offer."


class IncentiveQuery(Input):
    measures: list[Measure] = Field([], max_length=20, description="Empty for all.")
    area: Area | None = Field(None, description="By default, the home's.")


class DatedIncentive(Incentive):
    status: Status


class Incentives(Result):
    incentives: list[DatedIncentive]
    citations: list[Citation]


def incentives_for(ctx: Context, query: IncentiveQuery) -> Incentives:
    areas = areas_of(ctx.home, query.area)
    found = [
        DatedIncentive(**dict(incentive), status=incentive.status_on(ctx.today, areas))
        for incentive in all_incentives()
        if incentive.area in areas
        and (not query.measures or set(query.measures) & set(incentive.measures))
    ]
    return worded(sorted(found, key=lambda incentive: incentive.area == "us"), areas)


def worded(
    found: list[DatedIncentive], areas: set[Area], *, ended_first: bool = False
) -> Incentives:
    by_status: dict[Status, list[DatedIncentive]] = {
        status: [incentive for incentive in found if incentive.status == status]
        for status in ("current", "unconfirmed", "not_launched", "ended")
    }
    headings: dict[Status, str] = {
        "current": "On offer when last checked:",
        "unconfirmed": "Not checked within a year of today, so these may not apply:",
        "not_launched": "Not yet launched in Texas:",
        "ended": "Ended, so not available for new purchases:",
    }
    order = sorted(by_status, key=lambda status: ended_first and status != "ended")
    paragraphs = [
        "\n".join([headings[status], "", *(f"- {_line(each)}" for each in by_status[status])])
        for status in order
        if by_status[status]
    ]
    if not areas:
        paragraphs = ["I only have incentives for the United States."]
    elif not by_status["current"] and not (ended_first and by_status["ended"]):
        paragraphs.insert(0, "I know of no current incentive for that.")
    if "austin" in areas and any(incentive.area == "austin" for incentive in found):
        closing = "Austin Energy's offers are for its own customers; confirm them before you buy."
    else:
        closing = f"{_ELSEWHERE} dsireusa.org lists US programs." if areas else _ELSEWHERE
    offers = [] if ended_first else by_status["current"]
    return Incentives(
        summary="\n\n".join([*paragraphs, closing]),
        facts=[
            Fact(name=i.name, value=i.amount, unit="USD", source=i.source)
            for i in offers
            if i.amount
        ],
        incentives=found,
        citations=[
            Citation(
                document=f"incentive-{each.id}",
                title=each.source,
                date=f"{each.as_of:%Y-%m}",
                text=_line(each),
                url=each.url,
            )
            for each in found
        ],
    )


def _line(incentive: DatedIncentive) -> str:
    checked = f"as of {incentive.as_of:%B %Y}"
    if incentive.status == "ended" and incentive.ends:
        return f"{incentive.name}: ended on {wording.day(incentive.ends)}."
    if incentive.status == "not_launched":
        return f"{incentive.name} ({checked})."
    until = f"; ends by {wording.day(incentive.ends)}" if incentive.ends else ""
    return f"{incentive.name}: {incentive.terms} ({checked}{until})."
