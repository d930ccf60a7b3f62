"""A furnished Homewatt to send bad requests to, and the faults that they bring out."""

import json
import logging
import os
import re
import time
import traceback
from contextlib import contextmanager
from datetime import UTC, datetime
from unittest.mock import patch

import httpx2

from homewatt.shared.http.client import segment
from tests.fuzzing.sound_requests import FILES, furnish
from tests.harness import Harness
from tests.surroundings import confined_to, stand_ins

NOW = datetime(2025, 7, 15, 17, tzinfo=UTC)
SLOW_CPU_S = 15  # over the solver's default time limit
# Homewatt would call such a field's value, so it is never sent, nor is an operation that needs it.
ADDRESS_FIELD = re.compile(r"(\w+_)?(url|address)")
_ORDER = ["GET", "POST", "PATCH", "PUT", "DELETE"]


class Target(logging.Handler):
    """`faults` maps each cause to the first request that showed it."""

    def __init__(self, world):
        super().__init__(logging.ERROR)
        self.world, self.faults, self.sent, self.accepted = world, {}, 0, 0
        self.description = world.api.get("/openapi.json")
        self.sound = furnish(world)
        self._request = None

    def operations(self):
        """Those that change least come first, while the homes are still as they were made."""
        found = [
            (method.upper(), path, operation)
            for path, methods in self.description["paths"].items()
            for method, operation in methods.items()
            if not any(map(ADDRESS_FIELD.fullmatch, _required(operation)))
        ]
        return sorted(found, key=lambda each: _ORDER.index(each[0]) + 3 * ("/prices" in each[1]))

    def resolved(self, schema, depth=12):
        if isinstance(schema, list):
            return [self.resolved(each, depth) for each in schema]
        if not isinstance(schema, dict):
            return schema
        if "$ref" in schema:
            found = self.description["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
            return self.resolved(found, depth - 1) if depth else {}
        return {key: self.resolved(value, depth) for key, value in schema.items()}

    def send(self, method, path, arguments):
        """Arguments go into the path, and then the query, the form or the JSON body."""
        rest = {k: value for k, value in arguments.items() if not ADDRESS_FIELD.fullmatch(k)}
        url = re.sub(r"{(\w+)[^}]*}", lambda m: segment(_text(rest.pop(m[1], "")) or "x"), path)
        if method in ("GET", "DELETE"):
            content = {"params": _form(rest)}
        elif files := {k: file for k, value in rest.items() if (file := _file(value))}:
            content = {"files": files, "data": _form(rest | dict.fromkeys(files))}
        else:
            content = {"content": json.dumps(rest, default=repr)}
        self._request = f"{method} {path} {arguments!r:.700}"
        began_s, headers = time.process_time(), self.world.api._headers
        try:
            response = self.world.client.request(method, url, headers=headers, **content)
        except httpx2.InvalidURL:  # too long for the client to send
            return httpx2.Response(414)
        if response.is_success and method != "GET":
            if path == "/v1/evaluations":  # it may be a matrix of thousands
                self.world.api.post(f"{path}/{response.json()['id']}/cancel")
            self.world.settle()
        self.sent, self.accepted = self.sent + 1, self.accepted + response.is_success
        if time.process_time() - began_s > SLOW_CPU_S:
            self.note(f"slow: {method} {path}")
        if response.status_code == 500 and not self.faults:  # most are noted from the log
            self.note(f"500: {method} {path}")
        return response

    def emit(self, record):
        error = record.exc_info[1] if record.exc_info else None
        frames = traceback.extract_tb(error.__traceback__) if error else []
        ours = [f"{f.filename.rpartition('homewatt/')[2]}:{f.lineno}" for f in frames if _ours(f)]
        place = " < ".join(ours[:-3:-1]) or record.getMessage()
        self.note(f"{type(error).__name__} at {place}", f"{error!s:.200}")

    def note(self, cause, detail=""):
        if cause not in self.faults:
            self.faults[cause] = self._request
            print(f"FAULT {cause}: {detail!r}\n  {self._request}", flush=True)


@contextmanager
def target(folder):
    logger = logging.getLogger("homewatt")
    with (
        stand_ins(NOW.date) as settings,
        patch.dict(os.environ, settings | {"HOMEWATT_EMBEDDER": "off"}),
        confined_to(settings) as strays,
    ):
        world = Harness(folder, (), now=NOW)
        made = Target(world)
        try:
            with patch.object(logger, "handlers", [made]):
                yield made
        finally:
            world.host.close()
    assert not strays, f"Homewatt tried to call {strays}"


def _required(operation):
    bodies = operation.get("requestBody", {}).get("content", {}).values()
    return [name for body in bodies for name in body["schema"]["required"]]


def _ours(frame):
    return "/homewatt/" in frame.filename and "site-packages" not in frame.filename


def _file(value):
    """A sound file is given by its name, and any other as a name and content."""
    if isinstance(value, str) and value in FILES:
        return value, FILES[value]
    return value if isinstance(value, tuple) else None


def _text(value):
    text = value if isinstance(value, str) else json.dumps(value, default=repr)
    return text.encode(errors="replace").decode()[:20_000]


def _form(values):
    return {
        _text(name): [_text(each) for each in value[:50]]
        if isinstance(value, list)
        else _text(value)
        for name, value in values.items()
        if value is not None
    }
