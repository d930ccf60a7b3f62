"""Sending a question to the part that can answer it."""

from pydantic import ValidationError

from homewatt.knowledge.chat.concepts import answer_concept
from homewatt.knowledge.chat.focus import Focus
from homewatt.knowledge.chat.rebates import answer_rebate
from homewatt.knowledge.chat.weather import answer_weather
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.errors import Invalid, NotFound, Unavailable

_MOST_CHARACTERS = 1000


def answer(ctx: Context, question: AnswerQuestion) -> Answer:
    try:
        before = Focus.model_validate(question.focus if question.follows != "nothing" else {})
    except ValidationError:  # the last answer was another specialist's
        before = Focus()
    answer_for = {"weather": answer_weather, "rebate": answer_rebate}
    message = question.message[:_MOST_CHARACTERS]
    try:
        if question.intent in answer_for:
            return answer_for[question.intent](ctx, message, before)
        own = question.intent == "document" or question.topic == "found_in_documents"
        return answer_concept(ctx, message, before, from_documents=own)
    except (Invalid, NotFound, Unavailable) as refusal:
        return Answer(text=refusal.detail)
