"""Anthropic's Messages API."""

import json
from typing import Any

import anthropic

from homewatt.shared.models import schemas
from homewatt.shared.models.calling import THINKING_TOKENS, Caller, unfinished
from homewatt.shared.models.port import Completion, Prompt, ToolCall, ToolResult, json_object
from homewatt.shared.models.settings import Endpoint


class AnthropicMessages:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name, self._endpoint = endpoint.name, endpoint
        self._client = anthropic.Anthropic(
            api_key=endpoint.key.get_secret_value(), base_url=endpoint.url, max_retries=0
        )
        self._caller = Caller(endpoint, self._send, anthropic.APIError)

    def complete(self, prompt: Prompt) -> Completion:
        return self._caller.call(prompt)

    def _send(self, prompt: Prompt, low_effort: bool, timeout_s: float) -> Completion:
        request: dict[str, Any] = {
            "model": self._endpoint.model,
            "system": prompt.system,
            "messages": self._messages(prompt),
            "max_tokens": prompt.max_tokens + THINKING_TOKENS,
        }
        if prompt.tools:
            request["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
                for tool in prompt.tools
            ]
        output: dict[str, Any] = {"effort": "low"} if low_effort else {}
        if prompt.schema:
            schema = schemas.fitted(prompt.schema, schemas.ANTHROPIC)
            output["format"] = {"type": "json_schema", "schema": schema}
        if output:
            request["output_config"] = output
        return self._read(self._client.messages.create(**request, timeout=timeout_s))

    def _messages(self, prompt: Prompt) -> list[dict[str, Any]]:
        """All the results of one turn's calls must come back in one user message."""
        messages: list[dict[str, Any]] = []
        for turn in prompt.turns:
            role = "assistant" if isinstance(turn, Completion) else "user"
            if not messages or messages[-1]["role"] != role:
                messages.append({"role": role, "content": []})
            messages[-1]["content"] += self._blocks(turn)
        return messages

    def _blocks(self, turn: str | Completion | ToolResult) -> list[Any]:
        if isinstance(turn, str):
            return [{"type": "text", "text": turn}]
        if isinstance(turn, ToolResult):
            result = {"tool_use_id": turn.call.id, "content": turn.content}
            return [{"type": "tool_result", "is_error": turn.is_error, **result}]
        if turn.model == self.name and turn.native:
            return list(turn.native)
        uses = [
            {
                "type": "tool_use",
                "id": c.id,
                "name": c.name,
                "input": json_object(c.arguments) or {},
            }
            for c in turn.calls
        ]
        return [*self._blocks(turn.text), *uses] if turn.text else uses

    def _read(self, reply: Any) -> Completion:
        if reply.stop_reason not in ("end_turn", "tool_use", "stop_sequence"):
            raise unfinished(self._endpoint, reply.stop_reason)
        return Completion(
            text="".join(block.text for block in reply.content if block.type == "text"),
            calls=[
                ToolCall(block.id, block.name, json.dumps(block.input))
                for block in reply.content
                if block.type == "tool_use"
            ],
            model=self.name,
            input_tokens=reply.usage.input_tokens,
            output_tokens=reply.usage.output_tokens,
            native=[block.to_dict(warnings=False) for block in reply.content],
        )
