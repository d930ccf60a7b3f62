"""OpenAI's Responses API, and the Chat Completions API that other servers copy."""

import json
import re
import time
from dataclasses import replace
from typing import Any, ClassVar

import openai

from homewatt.shared.models import schemas
from homewatt.shared.models.calling import THINKING_TOKENS, Caller, unfinished
from homewatt.shared.models.port import Completion, Prompt, Tool, ToolCall, ToolResult
from homewatt.shared.models.settings import Endpoint

# Google's stand-in signature, for a call that Gemini did not make.
_UNSIGNED = {"extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}}


def _client(endpoint: Endpoint) -> openai.OpenAI:
    key = endpoint.key.get_secret_value()
    return openai.OpenAI(api_key=key, base_url=endpoint.url, max_retries=0)


def _function(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parameters": tool.schema}


def _format(schema: dict[str, Any], dialect: schemas.Dialect) -> dict[str, Any]:
    return {"name": "reply", "schema": schemas.fitted(schema, dialect)}


class OpenAiResponses:
    """OpenAI's newer models take tools and reasoning together only here, and no temperature."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.name, self._endpoint, self._client = endpoint.name, endpoint, _client(endpoint)
        self._caller = Caller(endpoint, self._send, openai.APIError)

    def complete(self, prompt: Prompt) -> Completion:
        return self._caller.call(prompt)

    def _send(self, prompt: Prompt, low_effort: bool, timeout_s: float) -> Completion:
        request: dict[str, Any] = {
            "model": self._endpoint.model,
            "instructions": prompt.system,
            "input": [item for turn in prompt.turns for item in self._items(turn)],
            "max_output_tokens": prompt.max_tokens + THINKING_TOKENS,
            "store": False,
        }
        if prompt.tools:
            request["include"] = ["reasoning.encrypted_content"]  # as nothing is stored there
            request["tools"] = [
                {"type": "function", "strict": False, **_function(tool)} for tool in prompt.tools
            ]
        if low_effort:
            request["reasoning"] = {"effort": "low"}
        if prompt.schema:
            reply = _format(prompt.schema, schemas.OPENAI)
            request["text"] = {"format": {"type": "json_schema", "strict": True, **reply}}
        return self._read(self._client.responses.create(**request, timeout=timeout_s))

    def _items(self, turn: str | Completion | ToolResult) -> list[Any]:
        if isinstance(turn, str):
            return [{"role": "user", "content": turn}]
        if isinstance(turn, ToolResult):
            return [
                {"type": "function_call_output", "call_id": turn.call.id, "output": turn.content}
            ]
        if turn.model == self.name and turn.native:
            return list(turn.native)
        calls = [
            {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}
            for c in turn.calls
        ]
        return [{"role": "assistant", "content": turn.text}, *calls] if turn.text else calls

    def _read(self, reply: Any) -> Completion:
        if reply.status != "completed":
            raise unfinished(self._endpoint, reply.status)
        return Completion(
            text=reply.output_text,
            calls=[
                ToolCall(item.call_id, item.name, item.arguments or "{}")
                for item in reply.output
                if item.type == "function_call"
            ],
            model=self.name,
            input_tokens=reply.usage.input_tokens,
            output_tokens=reply.usage.output_tokens,
            native=[item.to_dict(warnings=False) for item in reply.output],
        )


class ChatCompletions:
    """Ollama, and any other server that speaks this API."""

    _thinks = False  # until it is seen to: gpt-oss, for one, cannot be told not to
    _dialect = schemas.LOCAL
    _foreign_call: ClassVar[dict[str, Any]] = {}

    def __init__(self, endpoint: Endpoint) -> None:
        self.name, self._endpoint, self._client = endpoint.name, endpoint, _client(endpoint)
        self._caller = Caller(endpoint, self._send, openai.APIError)

    def complete(self, prompt: Prompt) -> Completion:
        return self._caller.call(prompt)

    def _send(self, prompt: Prompt, low_effort: bool, timeout_s: float) -> Completion:
        began_s, had_room = time.monotonic(), self._thinks
        request = self._request(self._adapted(prompt), low_effort)
        reply = self._client.chat.completions.create(**request, timeout=timeout_s)
        choice = reply.choices[0]
        if not had_room and _thought(choice.message):
            self._thinks = True
            left_s = timeout_s - (time.monotonic() - began_s)
            if choice.finish_reason == "length" and left_s > 0:
                return self._send(prompt, low_effort, left_s)
        return self._read(reply)

    def _request(self, prompt: Prompt, low_effort: bool) -> dict[str, Any]:
        request: dict[str, Any] = {
            "model": self._endpoint.model,
            "messages": [{"role": "system", "content": prompt.system}],
            "max_tokens": prompt.max_tokens + (THINKING_TOKENS if self._thinks else 0),
        }
        request["messages"] += map(self._message, prompt.turns)
        if prompt.temperature is not None:
            request["temperature"] = prompt.temperature
        if prompt.tools:
            request["tools"] = [
                {"type": "function", "function": _function(t)} for t in prompt.tools
            ]
        if low_effort:
            # Ollama refuses "low" for a model that cannot think.
            request["reasoning_effort"] = "low" if self._thinks else "none"
        if prompt.schema:
            reply = _format(prompt.schema, self._dialect)
            request["response_format"] = {"type": "json_schema", "json_schema": reply}
        return request

    def _adapted(self, prompt: Prompt) -> Prompt:
        """A local server makes a grammar of the schema, and does not show it to the model."""
        if not prompt.schema:
            return prompt
        return replace(prompt, system=schemas.in_words(prompt.system, prompt.schema))

    def _message(self, turn: str | Completion | ToolResult) -> dict[str, Any]:
        if isinstance(turn, str):
            return {"role": "user", "content": turn}
        if isinstance(turn, ToolResult):
            return {"role": "tool", "tool_call_id": turn.call.id, "content": turn.content}
        message: dict[str, Any] = {"role": "assistant", "content": turn.text}
        if turn.calls:
            # Gemini wants each call's thought signature back.
            extras = (
                turn.native if turn.model == self.name else [self._foreign_call] * len(turn.calls)
            )
            message["tool_calls"] = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": c.name, "arguments": c.arguments},
                }
                | extra
                for c, extra in zip(turn.calls, extras, strict=True)
            ]
        return message

    def _read(self, reply: Any) -> Completion:
        choice = reply.choices[0]
        if choice.finish_reason in ("length", "content_filter"):
            raise unfinished(self._endpoint, choice.finish_reason)
        calls = choice.message.tool_calls or []
        return Completion(
            text=choice.message.content or "",
            calls=[
                ToolCall(c.id or f"call_{index}", c.function.name, _text(c.function.arguments))
                for index, c in enumerate(calls)
            ],
            model=self.name,
            input_tokens=reply.usage.prompt_tokens if reply.usage else 0,
            output_tokens=reply.usage.completion_tokens if reply.usage else 0,
            native=[c.model_extra or {} for c in calls],
        )


class Gemini(ChatCompletions):
    _thinks = True
    _dialect = schemas.GEMINI
    _foreign_call = _UNSIGNED

    def _adapted(self, prompt: Prompt) -> Prompt:
        # Gemini 3 can loop at a low temperature, and from 3.6 the parameter is deprecated.
        older = re.search(r"gemini-[12]\.|gemma", self._endpoint.model)
        return replace(
            prompt,
            tools=[
                replace(tool, schema=schemas.fitted(tool.schema, schemas.GEMINI_TOOLS))
                for tool in prompt.tools
            ],
            temperature=prompt.temperature if older else None,
        )


def _thought(message: Any) -> bool:
    """By Ollama's name for it, or llama.cpp's."""
    return any(getattr(message, name, None) for name in ("reasoning", "reasoning_content"))


def _text(arguments: object) -> str:
    """Some servers send the arguments as an object, or not at all."""
    return arguments if isinstance(arguments, str) and arguments else json.dumps(arguments or {})
