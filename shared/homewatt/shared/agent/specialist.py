"""The skill through which a service takes its part in a chat turn."""

from collections.abc import Callable

from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.skills import Skill, skill


def specialist(
    answer_locally: Callable[[Context, AnswerQuestion], Answer],
) -> Skill[AnswerQuestion, Answer]:
    """Decorate the function that answers with no model. Its docstring briefs a model."""

    @skill("propose")
    def answer_question(ctx: Context, question: AnswerQuestion) -> Answer:
        """Answer one request of a chat turn."""
        answer = answer_locally(ctx, question)
        answer.skills = answer.skills or ctx.skills_run[1:]
        return answer

    return answer_question
