"""The part of Home Assistant's API that Homewatt uses, with some of its demo's entities."""

import socket
import threading
from contextlib import contextmanager, suppress
from datetime import datetime

import uvicorn
from fastapi import FastAPI, HTTPException, Request, WebSocket, WebSocketDisconnect

TOKEN = "stand-in-token"
KWH_PER_UNIT = {"Wh": 0.001, "kWh": 1}


def demo_entities():
    hvac = {"hvac_modes": ["off", "heat", "cool", "auto"], "min_temp": 45, "max_temp": 95}
    hvac |= {"temperature": 70, "current_temperature": 72, "supported_features": 1}
    tank = {"operation_list": ["eco", "electric", "off"], "min_temp": 110, "max_temp": 140}
    tank |= {"temperature": 119, "away_mode": "off", "supported_features": 7}
    entities = {
        "climate.hvac": ("cool", hvac | {"friendly_name": "Hvac"}),
        "water_heater.demo_water_heater": ("eco", tank),
        "switch.ac": ("off", {"friendly_name": "AC"}),
        "number.volume": ("42.0", {"min": 0, "max": 100, "step": 1}),
        "light.bed_light": ("off", {}),
    }
    return {i: {"entity_id": i, "state": s, "attributes": a} for i, (s, a) in entities.items()}


class StandIn:
    def __init__(self):
        self.entities, self.statistics, self.preferences = demo_entities(), {}, None
        self.calls = []
        self.app = FastAPI()
        self.app.get("/api/config")(self.config)
        self.app.get("/api/states")(self.states)
        self.app.post("/api/states/{entity_id}")(self.set_state)
        self.app.post("/api/services/{domain}/{service}")(self.call)
        self.app.websocket("/api/websocket")(self.commands)

    def config(self, request: Request):
        _authorize(request)
        return {"unit_system": {"temperature": "°F"}}

    def states(self, request: Request):
        _authorize(request)
        return list(self.entities.values())

    def set_state(self, entity_id: str, body: dict, request: Request):
        """As in the real one, this makes an entity with no device behind it."""
        _authorize(request)
        self.entities[entity_id] = {"entity_id": entity_id, "attributes": {}} | body
        return self.entities[entity_id]

    def call(self, domain: str, service: str, body: dict, request: Request):
        _authorize(request)
        self.calls.append(body)
        if body["entity_id"] not in demo_entities():
            return []
        entity = self.entities[body["entity_id"]]
        attributes = entity["attributes"]
        if service == "set_temperature":
            if not attributes["min_temp"] <= body["temperature"] <= attributes["max_temp"]:
                raise HTTPException(400)
            attributes["temperature"] = round(body["temperature"])
        elif service == "set_away_mode":
            attributes["away_mode"] = "on" if body["away_mode"] else "off"
        elif service in ("turn_on", "turn_off"):
            entity["state"] = service.removeprefix("turn_")
        else:
            entity["state"] = str(body[service.removeprefix("set_")])
        return [entity]

    async def commands(self, link: WebSocket):
        await link.accept()
        await link.send_json({"type": "auth_required"})
        is_known = (await link.receive_json())["access_token"] == TOKEN
        await link.send_json({"type": "auth_ok" if is_known else "auth_invalid"})
        with suppress(WebSocketDisconnect):
            while is_known:
                asked = await link.receive_json()
                result = getattr(self, asked["type"].partition("/")[2])(asked)
                reply = {"id": asked["id"], "type": "result", "success": result is not None}
                await link.send_json(reply | {"result": result})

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


def _authorize(request):
    if request.headers.get("authorization") != f"Bearer {TOKEN}":
        raise HTTPException(401)


def _milliseconds(iso):
    return int(1000 * datetime.fromisoformat(iso).timestamp())


@contextmanager
def running(stand_in=None):
    """Its address and an access token."""
    config = uvicorn.Config((stand_in or StandIn()).app, log_config=None, lifespan="off")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", TOKEN
        finally:
            server.should_exit = True
            thread.join(5)
