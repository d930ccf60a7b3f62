import json
from dataclasses import replace
from datetime import date, time
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field, create_model

from homewatt.shared.contracts.query import Query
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


class Quantity(StrEnum):
    ENERGY = "energy"
    COST = "cost"


class Days(BaseModel):
    kind: Literal["days"] = "days"
    first: date
    count: int = Field(1, ge=1, le=366)


class Hours(BaseModel):
    kind: Literal["hours"] = "hours"
    between: tuple[time, time]


class Question(BaseModel):
    title: str = Field(max_length=4000)
    quantity: Quantity = Field(Quantity.ENERGY, description="What is measured.")
    where: list[Annotated[Days | Hours, Field(discriminator="kind")]] = Field([], max_length=3)
    above: float | None = Field(None, gt=0, multiple_of=0.5)
    price: Decimal = Decimal(0)


class Sum(BaseModel):
    of: "list[Sum | Days]"


QUESTION = {
    "title": "Evenings",
    "quantity": "cost",
    "where": [
        {"kind": "days", "first": "2024-07-04", "count": 2},
        {"kind": "hours", "between": ["17:00", "21:00"]},
    ],
    "above": 1.5,
    "price": "0.25",
}


def asking_for(kind):
    return replace(HELLO, schema=kind.model_json_schema())


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_schema_is_enforced_in_each_dialect(provider, monkeypatch):
    prompt = asking_for(Question)
    with ModelServer([QUESTION]) as server:
        server.configure(monkeypatch, provider)
        reply = model_for(provider).complete(prompt)
    assert Question.model_validate_json(reply.text) == Question(**QUESTION)
    assert not server.refused and prompt == asking_for(Question)
    [asked] = server.asked
    enforced = Draft202012Validator(asked.schema)
    assert enforced.is_valid(QUESTION)
    untagged = {"where": [{"first": "2024-07-04", "count": 2}]}
    for wrong in ({"quantity": "water"}, {"invented": 1}, untagged):
        assert not enforced.is_valid(QUESTION | wrong)
    assert all(said in json.dumps(asked.schema) for said in ("366", "0.5", "What is measured."))
    assert ("What is measured." in asked.system) == (provider == "ollama")


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_query_is_within_every_providers_limits(provider, monkeypatch):
    july = {"first": "2024-07-01", "last": "2024-07-31"}
    query = Query(quantity="cost", periods=[july], by="day", versus={"of": ["ev"]})
    said = query.model_dump(mode="json", exclude_none=provider != "openai")
    with ModelServer([said]) as server:
        server.configure(monkeypatch, provider)
        reply = model_for(provider).complete(asking_for(Query))
    assert not server.refused and Query.model_validate_json(reply.text) == query
    Draft202012Validator(server.asked[0].schema).validate(said)


def test_a_local_model_is_shown_the_fields_in_the_order_that_it_must_write_them(monkeypatch):
    with ModelServer([{"kind": "query"}]) as server:
        server.configure(monkeypatch)
        model_for("ollama").complete(asking_for(Query))
    shown = json_object(server.asked[0].system)["properties"]
    assert list(shown) == ["kind", *(name for name in Query.model_fields if name != "kind")]


def test_optional_fields_do_not_use_up_anthropics_unions(monkeypatch):
    wide = create_model("Wide", **{f"field_{n}": (int | None, None) for n in range(20)})
    with ModelServer([{}]) as server:
        server.configure(monkeypatch, "anthropic")
        assert model_for("anthropic").complete(asking_for(wide)).text == "{}"
    assert not server.refused


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_schema_that_is_refused_is_given_in_words_from_then_on(provider, monkeypatch):
    with ModelServer(['Here:\n```json\n{"of": [{"of": []}]}\n```']) as server:
        server.configure(monkeypatch, provider)
        model = model_for(provider)
        for _ in range(2):
            assert json.loads(model.complete(asking_for(Sum)).text) == {"of": [{"of": []}]}
    recursion_is_refused = provider in ("anthropic", "gemini")
    assert len(server.refused) == recursion_is_refused
    assert '"first"' in server.asked[1].system if recursion_is_refused else server.asked[1].schema


@pytest.mark.parametrize("said", ["I would rather not.", '{"versus": {"of": ["ev"]}, "by": day}'])
def test_what_is_not_json_goes_to_the_next_provider(said, monkeypatch):
    with ModelServer([said]) as first, ModelServer([QUESTION]) as second:
        first.configure(monkeypatch, "openai")
        second.configure(monkeypatch, "gemini")
        assert json.loads(configured_models().complete(asking_for(Question)).text) == QUESTION


@pytest.mark.parametrize("name", [*PROVIDERS, "ollama:qwen3"])
def test_thinking_does_not_use_up_a_short_reply(name, monkeypatch):
    with ModelServer(["Hi"]) as server:
        server.configure(monkeypatch, name.partition(":")[0])
        assert model_for(name).complete(replace(HELLO, max_tokens=400)).text == "Hi"
    assert not server.refused


def test_a_local_model_that_cannot_stop_thinking_is_given_room(monkeypatch):
    with ModelServer(["Hi"]) as server:
        server.configure(monkeypatch)
        model = model_for("ollama:gpt-oss")
        assert [model.complete(HELLO).text for _ in range(2)] == ["Hi", "Hi"]
    assert [asked.effort for asked in server.asked] == ["none", "low", "low"]


@pytest.mark.parametrize("name", ["openai:gpt-4.1-mini", "anthropic:claude-haiku-4-5"])
def test_a_model_that_has_no_effort_is_asked_for_it_once(name, monkeypatch):
    with ModelServer([QUESTION]) as server:
        server.configure(monkeypatch, name.partition(":")[0])
        model = model_for(name)
        for _ in range(2):
            model.complete(asking_for(Question))
    assert len(server.refused) == 1 and all(asked.schema for asked in server.asked)


def test_gemini_carries_on_from_another_providers_tool_call(monkeypatch):
    with ModelServer([Call("usage", {}), Failure(500)]) as first, ModelServer(["12 kWh"]) as second:
        first.configure(monkeypatch, "openai")
        second.configure(monkeypatch, "gemini")
        models = configured_models()
        called = models.complete(Prompt("Be brief.", ["July 4?"], [USAGE]))
        turns = ["July 4?", called, ToolResult(called.calls[0], "12")]
        assert models.complete(Prompt("Be brief.", turns, [USAGE])).text == "12 kWh"


def test_gemini_is_told_in_words_of_the_keywords_that_it_refuses(monkeypatch):
    fields = {"day": {"type": "string", "format": "date"}, "to": {"multipleOf": 0.5}}
    tool = Tool("hold", "Hold a setting.", {"type": "object", "properties": fields})
    with ModelServer(["Hi"]) as server:
        server.configure(monkeypatch, "gemini")
        model_for("gemini").complete(replace(HELLO, tools=[tool]))
    sent = server.asked[0].body["tools"][0]["function"]["parameters"]["properties"]
    assert "date" in sent["day"]["description"] and "0.5" in sent["to"]["description"]


@pytest.mark.parametrize(
    ("name", "sent"), [("gemini", None), ("gemini:gemini-2.5-flash", 0.2), ("ollama", 0.2)]
)
def test_a_temperature_goes_only_to_models_that_use_it(name, sent, monkeypatch):
    with ModelServer(["Hi"]) as server:
        server.configure(monkeypatch, name.partition(":")[0])
        model_for(name).complete(replace(HELLO, temperature=0.2))
    assert server.asked[0].body.get("temperature") == sent


@pytest.mark.parametrize(("timeout_s", "outage"), [(0.1, False), (None, True)])
def test_a_local_model_is_down_only_if_it_had_its_full_time(timeout_s, outage, monkeypatch):
    monkeypatch.setenv("HOMEWATT_MODEL_TIMEOUT_S", "0.3")
    with ModelServer([Failure("hang")]) as server, pytest.raises(ModelFailed) as failure:
        server.configure(monkeypatch)
        model_for("ollama").complete(replace(HELLO, timeout_s=timeout_s))
    assert failure.value.outage == outage


def test_json_is_found_inside_prose():
    assert json_object('Sure {not this}: ```json\n{"a": {"b": 1}}\n```') == {"a": {"b": 1}}
    assert json_object("no object") is None
