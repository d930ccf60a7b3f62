"""The skill through which a service takes its part in a chat turn."""

import inspect
from collections.abc import Callable

from homewatt.shared import settings
from homewatt.shared.agent.loop import Attempt
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.models import Fallback, configured_models
from homewatt.shared.models.settings import ModelSettings
from homewatt.shared.skills import Skill, skill


def specialist(
    answer_locally: Callable[[Context, AnswerQuestion], Answer],
) -> Skill[AnswerQuestion, Answer]:
    """Decorate the function that answers with no model. Its docstring briefs a model."""
    brief = " ".join((inspect.getdoc(answer_locally) or "").split())

    def with_model(
        ctx: Context, question: AnswerQuestion, draft: Answer, models: Fallback
    ) -> Answer:
        # What came of a command, or of a proposal, is told by code from the real state.
        if draft.proposal or question.may_propose:
            return draft
        attempt = Attempt(ctx, question, brief, draft)
        answer = attempt.run(models, settings.load(ModelSettings)) or draft
        answer.tokens += attempt.tokens
        return answer

    @skill("propose")
    def answer_question(ctx: Context, question: AnswerQuestion) -> Answer:
        """Answer one request of a chat turn."""
        models = ctx.resource(configured_models)
        answer = answer_locally(ctx, question)
        answer = (
            with_model(ctx, question, answer, models) if models and not answer.verbatim else answer
        )
        answer.skills = list(dict.fromkeys([*answer.skills, *ctx.skills_run[1:]]))
        return answer

    return answer_question
