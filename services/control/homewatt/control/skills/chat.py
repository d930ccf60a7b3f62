"""Control's part in a chat turn."""

from homewatt.shared.agent.specialist import specialist
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer, AnswerQuestion


@specialist
def answer(ctx: Context, question: AnswerQuestion) -> Answer:
    """You read this home's devices and propose changes and plans, which only a person can approve;
    read a device before proposing, and ask if the device or the temperature unit is unclear."""
    from homewatt.control.chat.dialogue import respond

    return respond(ctx, question)
