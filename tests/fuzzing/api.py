"""Bad requests for every operation in our OpenAPI description.

`python -m tests.fuzzing.api` is the long run.
"""

import argparse
import faulthandler
import random
import re
import resource
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import hypothesis
import schemathesis
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.fuzzing.odd_homes import ask_in_odd_homes
from tests.fuzzing.sound_requests import HOMES
from tests.fuzzing.target import target

HANG_S, MEMORY_BYTES = 300, 8 * 2**30
TIMES = ["0001-01-01", "9999-12-31", "1900-01-01", "1970-01-01", "2199-12-31", "2024-02-29"]
INSTANTS = [f"{day}T{at}" for day in TIMES for at in ("00:00:00+14:00", "23:59:59-12:00")]
TEXTS = ["", " ", "\0", "../..", "é" * 3000, "٢٠٢٥-٠٧", "²", "(*[", '"', "nan", "1e999", "9" * 5000]
PERIODS = ["0000", "9999", "0001-01", "9999-12", "9999-Q4", "last-0-days", "last-9999999-days"]
EDGES = {
    "integer": [0, -1, 1, 2**31, 2**63, -(2**63) - 1, 10**400],
    "number": [0, -1, 5e-324, 1e-9, 1e9, 1e308, -1e308],
    "boolean": [True, False],
    "string": [*TEXTS, *PERIODS, *TIMES[:2], *INSTANTS[:4], "24:00", "00:00"],
    "date": TIMES,
    "date-time": [*INSTANTS, "2025-07-16T00:00:00"],
}
# What is stored must also be usable, so these follow a write that was accepted.
AFTERWARDS = {
    "put_home": ["get_bills", "project_bill", "get_usage", "list_devices", "weather_impact"],
    "set_tariff": ["get_bills", "project_bill", "propose_event_plan", "what_if_move_load"],
    "put_device": ["list_devices", "get_home_state", "propose_event_plan"],
    "change_plan_settings": ["propose_event_plan", "propose_vacation_plan"],
    "add_tariff_candidates": ["list_tariff_candidates"],
    "grant_standing_approval": ["list_standing_approvals", "propose_actions"],
}


def edges(schema, sound):
    """Values that differ from a sound one in one place, which is at an edge of its type."""
    for option in schema.get("anyOf", []) + schema.get("oneOf", []):
        yield from edges(option, sound)
    kind = schema.get("type")
    if "enum" in schema:
        yield from schema["enum"]
    elif kind == "object":
        sound = sound if isinstance(sound, dict) else {}
        fields = dict.fromkeys(sound) | schema.get("properties", {})
        for name, field in fields.items():
            field = field or _like(sound.get(name))
            yield from (sound | {name: value} for value in edges(field, sound.get(name)))
    elif kind == "array":
        first, *rest = sound if sound and isinstance(sound, list) else [None]
        yield from ([], [first] * 2, [first] * 5000)
        yield from ([value, *rest] for value in edges(schema.get("items") or _like(first), first))
    elif kind == "null":
        yield None
    elif kind in EDGES:
        yield from EDGES.get(schema.get("format"), EDGES[kind])
        yield from (schema[end] for end in ("minimum", "maximum") if end in schema)


def _homes(path, homes=HOMES):
    return homes if "{home}" in path else homes[:1]


def _like(value):
    kinds = {dict: "object", list: "array", int: "number", float: "number"}
    return {"type": kinds.get(type(value), "string")}


def send_edges(app, chance, most=None, only="", homes=HOMES):
    """At most `most` for each operation and home."""
    by_name = {op["operationId"]: (method, path, op) for method, path, op in app.operations()}
    for name, (method, path, operation) in by_name.items():
        for home in _homes(path, homes) if re.search(only, name) else ():
            sound = app.sound(path, operation, home)
            variants = list(edges(_arguments_schema(app, operation), sound))
            chosen = chance.sample(variants, min(len(variants), most or len(variants)))
            for arguments in [*chosen, sound]:  # the last leaves the home as others expect it
                if method != "GET":  # a write may use up the proposal or agent that it names
                    fresh = app.sound(path, operation, home)
                    arguments = arguments | {k: fresh[k] for k in sound if arguments[k] == sound[k]}
                response = app.send(method, path, arguments)
                if response.is_success and method != "GET":
                    _use_what_was_stored(app, by_name, name, home, response)
            yield name, home, response


def _use_what_was_stored(app, by_name, name, home, response):
    for method, path, operation in (by_name[each] for each in AFTERWARDS.get(name, [])):
        app.send(method, path, app.sound(path, operation, home))
    if name.startswith("propose_") and "id" in response.json():
        for step in ("approve_energy_plan", "cancel_energy_plan"):
            app.send(*by_name[step][:2], {"home": home, "proposal_id": response.json()["id"]})


def _arguments_schema(app, operation):
    fields = {p["name"]: p["schema"] for p in operation.get("parameters", [])}
    for body in operation.get("requestBody", {}).get("content", {}).values():
        fields |= body["schema"]["properties"]
    fields = {name: field for name, field in fields.items() if name != "home"}
    return {"type": "object", "properties": app.resolved(fields)}


def send_generated(app, seed, examples, only=""):
    """Schemathesis's requests, both within and against the description, in each home."""
    description = schemathesis.openapi.from_dict(app.description)
    for method, path, operation in app.operations():
        if re.search(only, operation["operationId"]):
            described = description[path][method]
            cases = hypothesis.strategies.one_of(
                described.as_strategy(generation_mode=mode) for mode in GenerationMode
            )
            sound = [app.sound(path, operation, home) for home in _homes(path)]
            _send_cases(app, method, path, cases, sound, seed, examples)


def _send_cases(app, method, path, cases, sound_in_each_home, seed, examples):
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(cases)
    def send(case):
        drawn.append(case)

    drawn = []
    with suppress(Unsatisfiable):
        send()
    for index, case in enumerate(drawn):
        for sound in sound_in_each_home:
            generated = {**(case.query or {}), **(case.body if isinstance(case.body, dict) else {})}
            # Most cases keep real ids and a real file, or they would all stop at the same check.
            kept = {k: v for k, v in sound.items() if f"{{{k}}}" in path or k == "file"}
            if index % 4 == 3:
                kept = {k: v for k, v in sound.items() if k == "home"}
            app.send(method, path, dict(case.path_parameters or {}) | generated | kept)
    for sound in sound_in_each_home:
        app.send(method, path, sound)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=50, help="generated, for each operation")
    parser.add_argument("--edges", type=int, default=10_000, help="at most, for each operation")
    parser.add_argument("--odd-homes", type=int, default=3, help="rounds of them")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a pattern of operation ids")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    with tempfile.TemporaryDirectory() as folder, target(Path(folder)) as app:
        send = app.send

        def send_or_stop(*request):
            faulthandler.dump_traceback_later(HANG_S, exit=True)
            return send(*request)

        app.send = send_or_stop
        chance = random.Random(options.seed)
        for _ in range(options.odd_homes):
            ask_in_odd_homes(app, chance)
        if options.edges:
            for name, home, sound in send_edges(app, chance, options.edges, options.only):
                if home == HOMES[0]:
                    print(name, app.sent, "" if sound.is_success else sound.text[:200], flush=True)
        if options.examples:
            send_generated(app, options.seed, options.examples, options.only)
        print(f"{app.sent:,} requests, {app.accepted:,} accepted, {len(app.faults)} faults")
    sys.exit(bool(app.faults))


if __name__ == "__main__":
    main()
