"""Analysis's part in a chat turn."""

from homewatt.analysis.chat.answer import answer
from homewatt.analysis.readings.circuits import circuit_label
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
    household = load_household(ctx)
    if not household.all_series:
        return Outline()
    span, circuits = household.span(), household.readings.circuits
    labels = {name: circuit_label(name) for name in circuits}
    dates = {one.name: one.on for one in list_dates(ctx, Nothing()).dates}
    return Outline(first_day=span.first, last_day=span.last, circuits=labels, dates=dates)
