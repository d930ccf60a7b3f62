"""A language model's reading of a question whose words were not all understood.

It fills the same type as the reader does. Code checks the result and runs it.
"""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from homewatt.router.understanding.said import Said
from homewatt.shared import settings
from homewatt.shared.contracts.query import Query
from homewatt.shared.domain.language import Words
from homewatt.shared.models import ModelFailed, Prompt, configured_models, json_object
from homewatt.shared.models.settings import ModelSettings

_RULES = """\
Turn a householder's question into a query over their electricity readings. Leave out every field \
that the question does not call for, and never drop part of a question to make it fit.
Today is {today:%A %Y-%m-%d}. Readings run from {outline.first_day} to {outline.last_day}. A month \
with no year is the latest that has readings. Circuits: {circuits}. Temperatures are in °{unit}.
"the dryer's priciest week in March 2024": {{"verdict":"query","query":{{"of":["dryer"],"periods":\
[{{"first":"2024-03-01","last":"2024-03-31"}}],"quantity":"cost","by":"week","statistic":"highest"}}}}
"daily use when it tops 90": {{"verdict":"query","query":{{"when":[{{"quantity":"high_temperature",\
"relation":"above","amount":90}}],"per":"day"}}}}
"use while my aunt stayed": {{"verdict":"cannot"}}"""
_HISTORY_CHARACTERS = 300


class Parse(BaseModel):
    verdict: Literal["query", "steps", "cannot"] = Field(
        description="`steps` if it takes several queries; `cannot` if the readings cannot tell."
    )
    query: Query | None = None


@dataclass(frozen=True)
class Parsed:
    query: Query | None = None
    takes_steps: bool = False
    model: str = ""
    tokens: int = 0


def parse(said: Said, timeout_s: float) -> Parsed:
    models, outline = said.ctx.resource(configured_models), said.outline
    if not models or outline.last_day is None:
        return Parsed()
    circuits = ", ".join(outline.circuits) or "none"
    unit, last = said.ctx.home.temperature_unit, said.last
    earlier = ""
    if last and isinstance(last.request, Query):
        earlier = f"The last query: {last.request.model_dump_json(exclude_defaults=True)}\n"
    prompt = Prompt(
        _RULES.format(today=said.ctx.today, outline=outline, circuits=circuits, unit=unit),
        [f"{earlier[:_HISTORY_CHARACTERS]}Question: {said.message}"],
        max_tokens=400,
        temperature=0,
        timeout_s=min(timeout_s, settings.load(ModelSettings).model_timeout_s),
        schema=Parse.model_json_schema(),
    )
    try:
        completion = models.complete(prompt)
    except ModelFailed:
        return Parsed()
    try:
        read = Parse.model_validate(json_object(completion.text))
    except ValidationError:
        return Parsed(tokens=completion.tokens)
    query = read.query if read.verdict == "query" and _keeps_to(read.query, said) else None
    return Parsed(query, read.verdict == "steps", completion.model, completion.tokens)


def _keeps_to(query: Query | None, said: Said) -> bool:
    """A limit that the user never gave was made up."""
    numbers = {0.0, *map(float, re.findall(r"-?\d+(?:\.\d+)?", Words(said.message).text))}
    last = said.last.request if said.last else None
    numbers |= {test.amount or 0 for test in last.when} if isinstance(last, Query) else set()
    scopes = filter(None, (query, query.versus, query.out_of)) if query else ()
    return all((test.amount or 0) in numbers for scope in scopes for test in scope.when)
