"""Analysis's part in a chat turn."""

from homewatt.analysis.answering.answer import answer
from homewatt.shared.agent.specialist import specialist
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer, AnswerQuestion


@specialist
def answer_question(ctx: Context, question: AnswerQuestion) -> Answer:
    """You answer from this home's own readings, tariff and bills."""
    return answer(ctx, question)
