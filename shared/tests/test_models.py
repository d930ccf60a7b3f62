import json

import pytest

from homewatt.shared.errors import Invalid
from homewatt.shared.models import (
    Fallback,
    ModelFailed,
    Prompt,
    Tool,
    ToolResult,
    configured_models,
    json_object,
    model_for,
)
from tests.model_servers import PROVIDERS, SIGNATURE, Call, Failure, ModelServer

HELLO = Prompt("Be brief.", ["Hello"])
USAGE = Tool("usage", "Energy used.", {"type": "object", "properties": {"day": {"type": "string"}}})


def test_with_no_key_there_is_no_model():
    assert not configured_models()
    assert model_for("anthropic") is None
    with pytest.raises(Invalid, match="not a model provider"):
        model_for("skynet")


def test_local_ends_the_order_even_with_a_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    monkeypatch.setenv("HOMEWATT_PROVIDERS", "local, openai")
    assert not configured_models()


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_tool_call_goes_round_with_its_signature(provider, monkeypatch):
    with ModelServer([Call("usage", {"day": "2024-07-04"}), "12 kWh"]) as server:
        server.configure(monkeypatch, provider)
        model = model_for(provider)
        first = model.complete(Prompt("Be brief.", ["July 4?"], [USAGE]))
        [call] = first.calls
        turns = ["July 4?", first, ToolResult(call, "12")]
        second = model.complete(Prompt("Be brief.", turns, [USAGE]))
    assert (call.name, json.loads(call.arguments)) == ("usage", {"day": "2024-07-04"})
    assert second.text == "12 kWh" and second.tokens > 0
    assert server.asked[1].tool_results == ["12"]
    assert SIGNATURE in json.dumps(server.asked[1].body)


@pytest.mark.parametrize("provider", PROVIDERS[:3])
@pytest.mark.parametrize("kind", [401, 500, "cut short", "garbage", "hang"])
def test_a_failure_is_one_refusal_that_leaves_out_the_key(provider, kind, monkeypatch):
    monkeypatch.setenv("HOMEWATT_MODEL_TIMEOUT_S", "0.3")
    with ModelServer([Failure(kind)]) as server, pytest.raises(ModelFailed) as failure:
        server.configure(monkeypatch, provider)
        model_for(provider).complete(HELLO)
    assert provider in failure.value.detail and "test-key" not in failure.value.detail


@pytest.mark.parametrize("provider", PROVIDERS[:3])
def test_a_rate_limit_is_retried(provider, monkeypatch):
    with ModelServer([Failure(429), "Hi"]) as server:
        server.configure(monkeypatch, provider)
        assert model_for(provider).complete(HELLO).text == "Hi"


def test_a_dead_provider_is_skipped_for_a_while_and_then_tried_again(monkeypatch):
    now_s = [0.0]
    with ModelServer([Failure(401)]) as dead, ModelServer(["Hi"]) as alive:
        dead.configure(monkeypatch, "openai")
        alive.configure(monkeypatch, "gemini")
        models = Fallback(configured_models().models, lambda: now_s[0])
        assert {models.complete(HELLO).model for _ in range(5)} == {"gemini:gemini-3.6-flash"}
        assert len(dead.asked) == 2
        now_s[0] += 61
        models.complete(HELLO)
        assert len(dead.asked) == 3


def test_json_is_found_inside_prose():
    assert json_object('Sure {not this}: ```json\n{"a": {"b": 1}}\n```') == {"a": {"b": 1}}
    assert json_object("no object") is None
