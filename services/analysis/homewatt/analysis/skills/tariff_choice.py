"""Comparing the home's tariff with others."""

from dataclasses import replace

from pydantic import BaseModel, Field

from homewatt.analysis.billing.loading import load_account
from homewatt.analysis.billing.ranking import Ranking, rank_tariffs, rivals
from homewatt.analysis.catalogues.market import load_market
from homewatt.analysis.catalogues.offers import offers_for
from homewatt.analysis.end_uses.as_circuits import with_all_estimates
from homewatt.analysis.skills.tariffs import TariffSource, tariffs_given
from homewatt.analysis.study.loading import load_household
from homewatt.analysis.tariffs import store
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.skills import Input, Nothing, skill


class Comparing(Input):
    examples: bool | None = Field(
        None, description="Include the shipped tariffs, wherever they are."
    )


class Candidate(BaseModel):
    id: str
    name: str
    utility: str


class Candidates(BaseModel):
    candidates: list[Candidate]


class CandidateId(Input):
    id: str


@skill("read", "GET /v1/homes/{home}/tariff/comparison", model=True, mcp=True)
def compare_tariffs(ctx: Context, comparing: Comparing) -> Ranking:
    """Which of the plans that this home can buy is cheapest on its latest year.

    It is priced as the home lives now, and with loads moved.
    """
    account = load_account(ctx)
    offers, left_out = offers_for(ctx, account, examples=comparing.examples)
    suppliers = load_market(ctx).suppliers
    readings = with_all_estimates(ctx, load_household(ctx)).readings
    ranking = rank_tariffs(replace(account, readings=readings), offers, left_out)
    if not rivals(account, offers):
        ranking.summary, ranking.alone = _no_plans([each.name for each in suppliers]), True
    ranking.notes += [
        f"The plans of {each.name} were downloaded on {wording.day(each.downloaded_on)}."
        for each in suppliers
    ]
    return ranking


@skill("write", "POST /v1/homes/{home}/tariff/candidates")
def add_tariff_candidates(ctx: Context, source: TariffSource) -> Candidates:
    """Keep a tariff, or all those of a URDB reply, to compare with. It changes no bill."""
    store.add_candidates(ctx, tariffs_given(ctx, source, several=True))
    return list_tariff_candidates(ctx, Nothing())


@skill("read", "GET /v1/homes/{home}/tariff/candidates")
def list_tariff_candidates(ctx: Context, _: Nothing) -> Candidates:
    """The tariffs kept for comparison, by name."""
    candidates = [
        Candidate(id=key, name=tariff.name, utility=tariff.versions[-1].utility)
        for key, tariff in store.load_candidates(ctx).items()
    ]
    return Candidates(candidates=sorted(candidates, key=lambda each: each.name))


@skill("write", "DELETE /v1/homes/{home}/tariff/candidates/{id}")
def remove_tariff_candidate(ctx: Context, which: CandidateId) -> Candidates:
    """Stop comparing with a tariff."""
    store.remove_candidate(ctx, which.id)
    return list_tariff_candidates(ctx, Nothing())


def _no_plans(suppliers: list[str]) -> str:
    if suppliers:
        return (
            f"No other plan of {wording.listing(suppliers)} that this home can buy is known. Say "
            "that you can get one that was left out, or add an offer that you have."
        )
    return (
        "No other plan that this home can buy is known yet. Search for your utility's plans "
        "by postcode or name, or add an offer that you have."
    )
