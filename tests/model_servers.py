"""A loopback server that speaks each provider's wire format, and says what a script tells it to.

    with ModelServer(lambda asked: "Hello") as server:
        server.configure(monkeypatch, "anthropic")

A script returns text, a dict (sent as JSON, unchecked), a `Call` or a list of them, or a `Failure`.
A list of such replies may stand in for the function; its last is repeated.

What the real service answers with 400 is refused here too, and goes to `refused`, not the script.
The rules are from the providers' documentation and from their users' reports.
"""

import json
import re
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROVIDERS = ("openai", "anthropic", "gemini", "ollama")
SIGNATURE = "signed-thought"
THINKING_TOKENS = {"none": 0, "low": 600, None: 3000}  # by effort; the sizes are made up
CANNOT_THINK = ("gpt-4", "claude-haiku-4", "llama")


@dataclass
class Call:
    name: str
    arguments: dict | str


@dataclass
class Failure:
    """An HTTP status, `hang`, `cut short` or `garbage`."""

    kind: int | str


@dataclass
class Asked:
    """A request, whatever its wire format."""

    body: dict
    system: str
    user: list[str]
    tool_results: list[str]
    tools: list[str]
    schema: dict | None = None
    effort: str | None = None

    @property
    def text(self):
        return "\n".join([self.system, *self.user, *self.tool_results])


class ModelServer:
    def __init__(self, script, reply_s=0):
        """Each reply takes `reply_s`, and as Ollama it works on one at a time."""
        self.script, self.asked, self.characters = script, [], 0
        self.refused, self._reply_s, self._slot = [], reply_s, threading.Lock()
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self, provider="ollama"):
        prefix = f"HOMEWATT_{provider.upper()}"
        return {f"{prefix}_URL": self.url, f"{prefix}_API_KEY": "test-key"}

    def configure(self, monkeypatch, provider="ollama"):
        for name, value in self.settings(provider).items():
            monkeypatch.setenv(name, value)

    def _respond(self, path, raw):
        body = json.loads(raw)
        read, write = next(pair for end, pair in _FORMATS.items() if path.endswith(end))
        asked = read(body)
        provider = _provider(path, body["model"])
        if reason := next(_objections(provider, asked), None):
            self.refused.append(reason)
            return 400, json.dumps({"error": {"message": reason}}).encode()
        with self._slot if provider == "ollama" else nullcontext():
            self._closing.wait(self._reply_s)
        with self._lock:
            self.asked.append(asked)
            turn = len(self.asked) - 1
        script = self.script
        reply = script(asked) if callable(script) else script[min(turn, len(script) - 1)]
        if isinstance(reply, dict):
            reply = json.dumps(reply)
        if not isinstance(reply, Failure) and _thinks_past_its_cap(asked):
            reply = Failure("cut short")
        kind = reply.kind if isinstance(reply, Failure) else None
        if kind == "hang":
            self._closing.wait(30)
        if kind in ("hang", "garbage"):
            return 200, b'{"unexpected": true}'
        if isinstance(kind, int):
            return kind, b'{"error": {"type": "error", "message": "Bad key test-key"}}'
        text = "It was cut sh" if kind else reply if isinstance(reply, str) else ""
        calls = [] if text or reply == "" else reply if isinstance(reply, list) else [reply]
        numbered = {f"call_{turn}_{index}": call for index, call in enumerate(calls)}
        usage = len(raw) // 4, (len(text) + len(repr(calls))) // 4
        written = write(text, numbered, bool(kind), usage)
        if provider == "ollama" and _thinking_tokens(asked):
            written["choices"][0]["message"]["reasoning"] = "Let me think."
        content = json.dumps(written).encode()
        with self._lock:
            self.characters += len(raw) + len(content)
        return 200, content

    def _handler(server):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                status, content = server._respond(self.path, raw)
                try:
                    self.send_response(status)
                    self.send_header("Content-Type", "application/json")
                    self.send_header("Content-Length", str(len(content)))
                    self.send_header("Retry-After", "0.01")
                    self.end_headers()
                    self.wfile.write(content)
                except OSError:
                    pass  # the client gave up

            def log_message(self, *_):
                pass

        return Handler


def _provider(path, model):
    if path.endswith("/chat/completions"):
        return "gemini" if model.startswith("gemini") else "ollama"
    return "openai" if path.endswith("/responses") else "anthropic"


def _thinking_tokens(asked):
    model, effort = asked.body["model"], asked.effort
    if model.startswith("gpt-oss") and effort == "none":  # which it ignores
        effort = None
    return 0 if model.startswith(CANNOT_THINK) else THINKING_TOKENS[effort]


def _thinks_past_its_cap(asked):
    cap = asked.body.get("max_tokens") or asked.body["max_output_tokens"]
    return _thinking_tokens(asked) >= cap


def _objections(provider, asked):
    model = asked.body["model"]
    if asked.effort and model.startswith(CANNOT_THINK):
        if provider != "ollama":
            yield "This model does not support the effort parameter."
        elif asked.effort != "none":
            yield f'"{model}" does not support thinking'
    if provider == "gemini":
        yield from _gemini_objections(asked)
    if asked.schema:
        yield from _schema_objections(provider, asked.schema)


def _schema_objections(provider, schema):
    parts = list(_parts(schema))
    if provider != "gemini" and any("(?!" in part.get("pattern", "") for part in parts):
        yield "Invalid schema: regex lookaround is not supported."
    if provider == "ollama":
        if any(part.get("maxLength", 0) >= 2000 for part in parts):
            yield "Failed to initialize samplers: failed to parse grammar"
        return
    if provider == "gemini" and _unrolled(schema, schema) > 960:
        yield "Request contains an invalid argument."
    for part in parts:
        for keyword in _REFUSED_KEYWORDS[provider] & part.keys():
            yield f"Invalid schema: '{keyword}' is not permitted."
        if provider != "anthropic" and "$ref" in part and len(part) > 1:
            yield "Invalid schema: $ref cannot have keywords."
        if provider != "gemini" and part.get("type") == "object":
            if part.get("additionalProperties") is not False:
                yield "Invalid schema: 'additionalProperties' must be false."
            if provider == "openai" and set(part["required"]) != set(part["properties"]):
                yield "Invalid schema: 'required' must include every key in properties."
    if provider == "anthropic":
        fields = [
            (field, name in part.get("required", ()))
            for part in parts
            for name, field in part.get("properties", {}).items()
        ]
        if sum(not required for _, required in fields) > 24:
            yield "Schemas contains too many optional parameters."
        if sum("anyOf" in field for field, _ in fields) > 16:
            yield "Schemas contains too many parameters with union types."
    if provider != "openai" and _recurs(schema, schema, provider == "gemini"):
        yield "Request contains an invalid argument."


def _gemini_objections(asked):
    if asked.effort == "none":
        yield "Thinking cannot be turned off for this model."
    for message in asked.body["messages"]:
        for call in message.get("tool_calls", [])[:1]:
            signature = call.get("extra_content", {}).get("google", {}).get("thought_signature")
            if signature not in (SIGNATURE, "skip_thought_signature_validator"):
                yield "Function call is missing a thought_signature."
    for tool in asked.body.get("tools", []):
        for part in _parts(tool["function"]["parameters"]):
            for keyword in (_REFUSED_KEYWORDS["gemini"] | {"additionalProperties"}) & part.keys():
                yield f'Unknown name "{keyword}": Cannot find field.'
            if part.get("format", "enum") not in ("enum", "date-time"):
                yield "Only 'enum' and 'date-time' are supported for STRING type."


def _parts(schema, required_only=False):
    yield schema
    inner = [*schema.get("anyOf", []), *schema.get("oneOf", []), schema.get("items")]
    for name, field in schema.get("properties", {}).items():
        if not required_only or name in schema.get("required", ()):
            inner.append(field)
    for part in filter(None, [*inner, *schema.get("$defs", {}).values()]):
        yield from _parts(part, required_only)


def _unrolled(root, schema, within=()):
    """Roughly what Gemini's budget counts: each field, once for each item that may hold it."""
    if name := re.sub(".*/", "", schema.get("$ref", "")):
        return 0 if name in within else _unrolled(root, root["$defs"][name], (*within, name))
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), schema.get("items")]
    size = sum(_unrolled(root, part, within) for part in inner if part)
    return schema.get("maxItems", 1) * size or 1


def _recurs(root, schema, required_only, within=()):
    names = {re.sub(".*/", "", p["$ref"]) for p in _parts(schema, required_only) if "$ref" in p}
    return any(
        name in within or _recurs(root, root["$defs"][name], required_only, (*within, name))
        for name in names
    )


def _arguments(call):
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


def _read_chat(body):
    def said(role):
        return [message["content"] for message in body["messages"] if message["role"] == role]

    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    effort = body.get("reasoning_effort")
    return Asked(body, "".join(said("system")), said("user"), said("tool"), tools, schema, effort)


def _write_chat(text, calls, cut, usage):
    message = {"role": "assistant", "content": text or None}
    if calls:
        message["tool_calls"] = [
            {
                "id": id,
                "type": "function",
                "function": {"name": call.name, "arguments": _arguments(call)},
                "extra_content": {"google": {"thought_signature": SIGNATURE}},
            }
            for id, call in calls.items()
        ]
    reason = "length" if cut else "tool_calls" if calls else "stop"
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1]},
    }


def _read_responses(body):
    user = [item["content"] for item in body["input"] if item.get("role") == "user"]
    results = [item["output"] for item in body["input"] if "output" in item]
    tools = [tool["name"] for tool in body.get("tools", [])]
    schema = body.get("text", {}).get("format", {}).get("schema")
    effort = body.get("reasoning", {}).get("effort")
    return Asked(body, body["instructions"], user, results, tools, schema, effort)


def _write_responses(text, calls, cut, usage):
    output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}]
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append({"type": "message", "id": "msg_1", "role": "assistant", "content": content})
    output += [
        {"type": "function_call", "call_id": id, "name": call.name, "arguments": _arguments(call)}
        for id, call in calls.items()
    ]
    return {
        "object": "response",
        "status": "incomplete" if cut else "completed",
        "output": output,
        "usage": {"input_tokens": usage[0], "output_tokens": usage[1]},
    }


def _read_messages(body):
    blocks = [
        b for message in body["messages"] if message["role"] == "user" for b in message["content"]
    ]
    user = [block["text"] for block in blocks if block["type"] == "text"]
    results = [block["content"] for block in blocks if block["type"] == "tool_result"]
    tools, output = [tool["name"] for tool in body.get("tools", [])], body.get("output_config", {})
    schema = output.get("format", {}).get("schema")
    return Asked(body, body["system"], user, results, tools, schema, output.get("effort"))


def _write_messages(text, calls, cut, usage):
    content = [{"type": "thinking", "thinking": "", "signature": SIGNATURE}]
    content += [{"type": "text", "text": text}] if text else []
    content += [
        {"type": "tool_use", "id": id, "name": call.name, "input": call.arguments}
        for id, call in calls.items()
    ]
    return {
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": "max_tokens" if cut else "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": usage[0], "output_tokens": usage[1]},
    }


_FINE_BOUNDS = {"exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_REFUSED_KEYWORDS = {
    "openai": {"oneOf", "discriminator", "default", "prefixItems", "uniqueItems"},
    "anthropic": {"oneOf", "minimum", "maximum", "minLength", "maxLength", "maxItems"}
    | _FINE_BOUNDS,
    "gemini": {"const", "discriminator", "uniqueItems"} | _FINE_BOUNDS,
}
_FORMATS = {
    "/chat/completions": (_read_chat, _write_chat),
    "/responses": (_read_responses, _write_responses),
    "/messages": (_read_messages, _write_messages),
}
