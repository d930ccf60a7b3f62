"""The part of Home Assistant's API that Homewatt uses, and the ways in which a hub misbehaves."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from copy import deepcopy
from datetime import UTC, datetime, timedelta

import httpx2
import uvicorn
from fastapi import FastAPI, Request, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse

from tests.home_assistant_devices import Ghost, Refused, demo

TOKEN = "stand-in-token"
KWH_PER_UNIT = {"Wh": 0.001, "kWh": 1}


class StandIn:
    """`entities` are as the devices truly are, which the API may not show yet."""

    def __init__(self, entities=None, clock=lambda: datetime.now(UTC)):
        self.entities = {each["entity_id"]: each for each in entities or demo()}
        self.statistics, self.preferences, self.registry, self.devices = {}, None, [], []
        self.clock, self.token, self.calls = clock, TOKEN, []
        self.lag_s = 0  # until a change shows, as with a coordinator that puts off its refresh
        self.slow_s = 0  # until a call reaches its device; the client has hung up by then
        self.is_down = self.is_deaf = False
        self.unavailable, self.is_admin = set(), True
        self.actions, self.solar = {}, {}  # those that respond; forecasts by config entry
        self.history, self.user_id = {}, "0a1b2c"
        self.phones = {}  # what each was sent, by its action's name
        self._stale, self._on_the_way = {}, []

    def answer(self, method, path, headers, body):
        """A REST call's status and JSON."""
        self.catch_up()
        if headers.get("Authorization") != f"Bearer {self.token}":
            return 401, None
        match method, path.split("/"):
            case "POST" | "DELETE", ["states", _] if not self.is_admin:
                return 401, None
            case "GET", ["config"]:
                return 200, {"unit_system": {"temperature": "°F"}}
            case "GET", ["states"]:
                return 200, [self._shown(entity_id) for entity_id in self.entities]
            case "POST", ["states", entity_id]:
                self.entities[entity_id] = Ghost(entity_id, body["state"])
                self.entities[entity_id]["attributes"] |= body.get("attributes") or {}
                return 200, self.entities[entity_id]
            case "DELETE", ["states", entity_id]:
                return (200 if self.entities.pop(entity_id, None) else 404), {}
            case "GET", ["services"]:
                names = ["notify", "persistent_notification", "send_message", *self.phones]
                return 200, [{"domain": "notify", "services": {name: {} for name in names}}]
            case "POST", ["services", "notify", phone]:
                if phone not in self.phones or body.keys() - {"message", "title", "target", "data"}:
                    return 400, None
                self.phones[phone].append(body)
                return 200, []
            case "POST", ["services", domain, service] if service.endswith("?return_response"):
                try:
                    response = self.actions[f"{domain}.{service.partition('?')[0]}"](**body)
                except Refused as refused:
                    return refused.status, {"message": refused.message}
                return 200, {"changed_states": [], "service_response": response}
            case "POST", ["services", _, service]:
                self.calls.append(body)
                return self._call(service, body)
        return 404, None

    def catch_up(self):
        self._on_the_way.sort(key=lambda call: call[0])
        while self._on_the_way and self._on_the_way[0][0] <= self.clock():
            self._reach(*self._on_the_way.pop(0))

    def _call(self, service, body):
        if not self.slow_s:
            return self._reach(self.clock(), service, body)
        self._on_the_way.append((self.clock() + timedelta(seconds=self.slow_s), service, body))
        return 200, []

    def _reach(self, at, service, body):
        """An unknown or unavailable entity is passed over in silence."""
        entity = self.entities.get(entity_id := body["entity_id"])
        if entity is None or entity_id in self.unavailable or self.is_deaf:
            return 200, []
        if self.lag_s and self._stale.get(entity_id, (at,))[0] <= at:
            self._stale[entity_id] = (at + timedelta(seconds=self.lag_s), deepcopy(dict(entity)))
        try:
            entity.call(service, body)
        except Refused as refused:
            return refused.status, {"message": refused.message}
        return 200, []

    def _shown(self, entity_id):
        until, stale = self._stale.get(entity_id, (None, None))
        entity = stale if until and self.clock() < until else self.entities[entity_id]
        return {**entity, "state": "unavailable"} if entity_id in self.unavailable else entity

    def request(self, method, url, headers, json=None, **_):
        """In place of `httpx2.request`, for tests that move the clock instead of waiting."""
        if self.is_down:
            raise httpx2.ConnectError("down")
        status, reply = self.answer(method, url.partition("/api/")[2], headers, json)
        if method == "POST" and self.slow_s > 5:
            raise httpx2.ReadTimeout("hung")
        return httpx2.Response(status, json=reply)

    def app(self):
        async def rest(path: str, request: Request):
            body = json.loads(await request.body() or "null")
            path += f"?{request.url.query}" if request.url.query else ""
            status, reply = self.answer(request.method, path, request.headers, body)
            return JSONResponse(reply, status)

        app = FastAPI()
        app.websocket("/api/websocket")(self.commands)
        app.api_route("/api/{path:path}", methods=["GET", "POST", "DELETE"])(rest)
        return app

    async def commands(self, link: WebSocket):
        await link.accept()
        await link.send_json({"type": "auth_required"})
        is_known = (await link.receive_json())["access_token"] == TOKEN
        await link.send_json({"type": "auth_ok" if is_known else "auth_invalid"})
        with suppress(WebSocketDisconnect):
            while is_known:
                asked = await link.receive_json()
                result = getattr(self, asked["type"].partition("/")[2].replace("/", "_"))(asked)
                reply = {"id": asked["id"], "type": "result", "success": result is not None}
                await link.send_json(reply | {"result": result})

    def current_user(self, _):
        return {"id": self.user_id, "name": "Tests", "is_admin": self.is_admin}

    def entity_registry_list_for_display(self, _):
        return {"entities": self.registry}

    def entity_registry_get(self, asked):
        return next((each for each in self.registry if each["ei"] == asked["entity_id"]), None)

    def history_during_period(self, asked):
        since_s = _milliseconds(asked["start_time"]) / 1000
        return {
            entity_id: [row for row in rows if since_s <= row["lu"] <= self.clock().timestamp()]
            for entity_id, rows in self.history.items()
            if entity_id in asked["entity_ids"]
        }

    def solar_forecast(self, _):
        return self.solar

    def device_registry_list(self, _):
        return self.devices

    def get_prefs(self, _):
        return self.preferences

    def save_prefs(self, asked):
        self.preferences = asked
        return asked

    def import_statistics(self, asked):
        unit = asked["metadata"]["unit_of_measurement"]
        _, rows = self.statistics.setdefault(asked["metadata"]["statistic_id"], (unit, {}))
        rows |= {_milliseconds(row["start"]): row["sum"] for row in asked["stats"]}
        return {}

    def get_statistics_metadata(self, asked):
        return [
            {"statistic_id": i, "has_sum": True, "unit_class": unit in KWH_PER_UNIT and "energy"}
            for i, (unit, _) in self.statistics.items()
            if i in asked["statistic_ids"]
        ]

    def statistics_during_period(self, asked):
        return {
            i: [
                {"start": ms, "end": ms + 3_600_000, "sum": total * KWH_PER_UNIT.get(unit, 1)}
                for ms, total in sorted(rows.items())
                if ms >= _milliseconds(asked["start_time"])
            ]
            for i, (unit, rows) in self.statistics.items()
            if i in asked["statistic_ids"]
        }


def _milliseconds(iso):
    return int(1000 * datetime.fromisoformat(iso).timestamp())


@contextmanager
def running(stand_in=None):
    """Its address and an access token."""
    config = uvicorn.Config((stand_in or StandIn()).app(), log_config=None, lifespan="off")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", TOKEN
        finally:
            server.should_exit = True
            thread.join(5)
