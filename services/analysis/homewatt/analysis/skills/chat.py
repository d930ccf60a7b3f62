"""Analysis's part in a chat turn."""

from homewatt.analysis.chat.answer import answer
from homewatt.analysis.readings.circuits import circuit_label
from homewatt.analysis.readings.recent_cache import RecentCache
from homewatt.analysis.readings_store import readings_revision
from homewatt.analysis.skills.before_after import list_dates
from homewatt.analysis.study.loading import load_household
from homewatt.shared.agent.specialist import specialist
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetOutline, Outline
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.skills import Nothing, skill


@specialist
def answer_question(ctx: Context, question: AnswerQuestion) -> Answer:
    """You answer from this home's own readings, tariff and bills."""
    return answer(ctx, question.request)


@skill("read")
def get_outline(ctx: Context, _: GetOutline) -> Outline:
    """The days and circuits of the readings, which settle what "July" or "the shed" means."""
    # Every turn asks, and one that is not about the readings should not have to load them.
    cache, revision = ctx.resource(_outlines), f"{readings_revision(ctx)} {ctx.home.timezone}"
    outline = cache.get(ctx.home.id, revision)
    if outline is None:
        household = load_household(ctx)
        if not household.all_series:
            return Outline()
        span = household.span()
        labels = {name: circuit_label(name) for name in household.readings.circuits}
        outline = Outline(first_day=span.first, last_day=span.last, circuits=labels)
        cache.put(ctx.home.id, outline, len(outline.model_dump_json()), revision)
    dates = {one.name: one.on for one in list_dates(ctx, Nothing()).dates}
    return outline.model_copy(update={"dates": dates})


def _outlines(_runtime: object) -> RecentCache[Outline]:
    return RecentCache(most_bytes=500_000)
