"""All that goes to and from a model in three questions, at four characters a token."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from tests.model_servers import Call, ModelServer
from tests.served import served

TARGET_TOKENS = 12_000
QUESTIONS = {
    "Why was last month's bill different from the month before?": "explain_bill_change",
    "Which appliances use the most?": "rank_appliances",
    "How can I cut my bill?": "advise_savings",
}


def stand_in(calls_a_tool: bool) -> Any:
    """A model that repeats what it is given, at full length."""

    def reply(asked: Any) -> Any:
        if not asked.tools:
            return json.dumps({"intent": re.findall(r"^(\w+): ", asked.system, re.MULTILINE)[0]})
        if asked.tool_results:
            return asked.tool_results[-1].partition("\n")[0]
        if calls_a_tool:
            return Call(
                next(tool for q, tool in QUESTIONS.items() if f"says: {q}" in asked.text), {}
            )
        return asked.user[0].partition("<draft>\n")[2].rsplit("\n", 2)[0]

    return reply


def conversation_tokens(provider: str, calls_a_tool: bool) -> tuple[int, int]:
    with tempfile.TemporaryDirectory() as folder, ModelServer(stand_in(calls_a_tool)) as model:
        settings = model.settings(provider) | {"HOMEWATT_PROVIDERS": provider}
        with served(Path(folder) / "data", settings=settings) as running:
            running.api.put("/v1/homes/demo", {"template": "demo"})
            reply: dict[str, Any] = {}
            for question in QUESTIONS:
                message = {"message": question, "conversation": reply.get("conversation")}
                reply = running.api.post("/v1/homes/demo/chat", message)
                if not reply["path"].startswith(provider):
                    raise SystemExit(f"The model's reply to {question!r} was not used.")
        return model.characters // 4, len(model.asked)


if __name__ == "__main__":
    for provider in ("openai", "anthropic"):
        for calls_a_tool, habit in (
            (False, "rewording the draft"),
            (True, "a tool call each turn"),
        ):
            tokens, requests = conversation_tokens(provider, calls_a_tool)
            verdict = "met" if tokens < TARGET_TOKENS else "missed"
            print(
                f"{provider}, {habit}: {tokens:,} tokens in {requests} requests "
                f"(under {TARGET_TOKENS:,}): {verdict}"
            )
