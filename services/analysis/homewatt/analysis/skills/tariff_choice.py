"""Comparing the home's tariff with others."""

from pydantic import BaseModel, Field

from homewatt.analysis.billing.ranking import Offer, Ranking, rank_tariffs
from homewatt.analysis.skills.bills import load_account
from homewatt.analysis.skills.tariffs import TariffSource, tariffs_given
from homewatt.analysis.tariffs import catalogue, store
from homewatt.shared.context import Context
from homewatt.shared.skills import Input, Nothing, skill


class Comparing(Input):
    examples: bool | None = Field(None, description="Default: only if no tariff was uploaded.")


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
    """Which tariff is cheapest on the home's latest year, as it is and with loads moved."""
    account = load_account(ctx)
    offers = [Offer(key, "candidate", each) for key, each in store.load_candidates(ctx).items()]
    if not offers if comparing.examples is None else comparing.examples:
        offers += [
            Offer(key, "example", each)
            for key, each in catalogue.examples().items()
            if (each.versions[-1].currency or "USD") == ctx.home.currency
            or (ctx.home.synthetic and not each.versions[-1].currency)
        ]
    return rank_tariffs(account, offers)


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
