"""Control's part in a chat turn."""

from functools import partial

from homewatt.shared.agent.loop import Propose
from homewatt.shared.agent.specialist import specialist
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer, AnswerQuestion


def _takeover(question: AnswerQuestion, draft: Answer) -> Propose | None:
    """A model may read a setting or a time. Which device or unit was meant is for the user."""
    from homewatt.control.chat.model_calls import file_call

    is_unparsed = draft.asks and draft.focus.get("asked") in ("value", "time")
    return partial(file_call, question, draft) if is_unparsed else None


@partial(specialist, takeover=_takeover)
def answer(ctx: Context, question: AnswerQuestion) -> Answer:
    """You read this home's devices and propose changes and plans, which only a person can approve;
    read a device before proposing, and call nothing if the wish is unclear."""
    from homewatt.control.chat.dialogue import respond

    return respond(ctx, question)
