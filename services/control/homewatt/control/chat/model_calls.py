"""A language model's reading of a command, filed and worded as a local one is."""

from typing import Any

from homewatt.control.chat.dialogue import respond
from homewatt.control.chat.hearing import Focus
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.errors import Invalid


def file_call(
    question: AnswerQuestion, draft: Answer, ctx: Context, skill: str, arguments: dict[str, Any]
) -> Answer:
    """`draft` is the local question, which knows the devices that the user named, if any."""
    meant = Focus.model_validate(draft.focus).devices
    called = {action["device"] for action in arguments.get("actions", [])}
    if meant and not (called and called <= set(meant)):
        raise Invalid(f"Use propose_actions, with only these devices: {', '.join(meant)}.")
    offer = Focus(devices=sorted(called), skill=skill, arguments=arguments)
    agreed = {"message": "yes", "follows": "answer", "focus": offer.model_dump()}
    return respond(ctx, question.model_copy(update=agreed))
