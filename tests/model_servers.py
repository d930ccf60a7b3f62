"""A loopback server that speaks each provider's wire format, and says what a script tells it to.

    with ModelServer(lambda asked: "Hello") as server:
        server.configure(monkeypatch, "anthropic")

A script returns text, a `Call` or a list of them, or a `Failure`. A list of such replies may stand
in for the function; its last is repeated.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROVIDERS = ("openai", "anthropic", "gemini", "ollama")
SIGNATURE = "signed-thought"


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

    @property
    def text(self):
        return "\n".join([self.system, *self.user, *self.tool_results])


class ModelServer:
    def __init__(self, script):
        self.script, self.asked, self.characters = script, [], 0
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
        with self._lock:
            self.asked.append(asked)
            turn = len(self.asked) - 1
        script = self.script
        reply = script(asked) if callable(script) else script[min(turn, len(script) - 1)]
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
        content = json.dumps(write(text, numbered, bool(kind), usage)).encode()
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


def _arguments(call):
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


def _read_chat(body):
    def said(role):
        return [message["content"] for message in body["messages"] if message["role"] == role]

    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    return Asked(body, "".join(said("system")), said("user"), said("tool"), tools)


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
    return Asked(
        body, body["instructions"], user, results, [t["name"] for t in body.get("tools", [])]
    )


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
    return Asked(body, body["system"], user, results, [t["name"] for t in body.get("tools", [])])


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


_FORMATS = {
    "/chat/completions": (_read_chat, _write_chat),
    "/responses": (_read_responses, _write_responses),
    "/messages": (_read_messages, _write_messages),
}
