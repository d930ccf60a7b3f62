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

    def with_model(ctx: Context, question: AnswerQuestion, models: Fallback) -> Answer:
        own = ctx.runtime.service.skills.values()
        proposes = question.may_propose and any(s.model and s.effect == "propose" for s in own)
        # The reply to a local question ("the upstairs one") means something only to local code.
        if proposes and question.follows == "question":
            return answer_locally(ctx, question)
        draft = None if proposes else answer_locally(ctx, question)
        attempt = Attempt(ctx, question, brief, draft)
        answer = attempt.run(models, settings.load(ModelSettings))
        answer = answer or draft or answer_locally(ctx, question)
        answer.tokens += attempt.tokens
        return answer

    @skill("propose")
    def answer_question(ctx: Context, question: AnswerQuestion) -> Answer:
        """Answer one request of a chat turn."""
        models = ctx.resource(configured_models)
        answer = with_model(ctx, question, models) if models else answer_locally(ctx, question)
        answer.skills = list(dict.fromkeys([*answer.skills, *ctx.skills_run[1:]]))
        return answer

    return answer_question
