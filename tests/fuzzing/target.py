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
# These make Homewatt call an address that the request gives, so they are never generated.
TAKES_AN_ADDRESS = re.compile(r'"(\w+_)?(url|address|assistant)"\s*:')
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
            if not TAKES_AN_ADDRESS.search(json.dumps(self.resolved(operation.get("requestBody"))))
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
        rest = dict(arguments)
        url = re.sub(r"{(\w+)[^}]*}", lambda m: segment(_text(rest.pop(m[1], "")) or "x"), path)
        if method in ("GET", "DELETE"):
            content = {"params": _form(rest)}
        elif isinstance(file := rest.get("file"), tuple) or str(file) in FILES:
            del rest["file"]
            file = file if isinstance(file, tuple) else (file, FILES[file])
            content = {"files": {"file": file}, "data": _form(rest)}
        else:
            content = {"content": json.dumps(rest, default=repr)}
        self._request = f"{method} {path} {arguments!r:.700}"
        began_s, headers = time.process_time(), self.world.api._headers
        try:
            response = self.world.client.request(method, url, headers=headers, **content)
        except httpx2.InvalidURL:  # too long for the client to send
            return httpx2.Response(414)
        if response.is_success and method != "GET":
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


def _ours(frame):
    return "/homewatt/" in frame.filename and "site-packages" not in frame.filename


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
