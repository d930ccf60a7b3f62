"""What stands between a browser and an add-on: Home Assistant's panel, and its Supervisor.

The behaviour is that of `hassio/ingress.py` in Home Assistant, `ha-panel-app.ts` in its frontend,
and `api/ingress.py` and `api/proxy.py` in the Supervisor.
"""

import asyncio
import json
import secrets
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import yaml
from fastapi import FastAPI, Request, WebSocket, WebSocketDisconnect
from fastapi.responses import HTMLResponse, PlainTextResponse, Response
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from tests import home_assistant_stand_in

MANIFEST = yaml.safe_load((Path(__file__).parents[1] / "config.yaml").read_text())
SLUG = f"a0d7b954_{MANIFEST['slug']}"
PANEL = f"/app/{SLUG}"
INGRESS = "/api/hassio_ingress/Zq3-x_9TkW"
MOST_UNSTREAMED_BYTES = 16 * 1024**2
NOT_PASSED_ON = ("content-length", "content-encoding", "transfer-encoding", "accept-encoding")
NOT_PASSED_BACK = ("content-length", "content-encoding", "transfer-encoding", "content-type")
ADDED_TO_REPLIES = {"referrer-policy": "no-referrer", "x-frame-options": "SAMEORIGIN"}


def user(username, group="system-users", **more):
    return {
        "id": f"id-of-{username}",
        "username": username,
        "name": username.title(),
        "is_owner": False,
        "is_active": True,
        "local_only": False,
        "system_generated": False,
        "group_ids": [group],
        "credentials": [{"type": "homeassistant"}],
    } | more


class Hub(home_assistant_stand_in.StandIn):
    def __init__(self, entities=None):
        super().__init__(entities)
        self.users = [user("owner", "system-admin", is_owner=True), user("partner"), user("guest")]

    def auth_list(self, _):
        return self.users


class Supervisor:
    def __init__(self, hub_url, hub_token):
        self.hub_url, self.hub_token = hub_url, hub_token
        self.url = self.add_on_url = self.token = None
        self.sessions, self.is_hub_down = {}, False

    def environment(self, options_file, **options):
        """What the add-on starts with. Each start has a new token."""
        self.token = secrets.token_hex(56)
        options_file.write_text(json.dumps(MANIFEST["options"] | options))
        return {
            "HOMEWATT_ADD_ON_OPTIONS": str(options_file),
            "HOMEWATT_SUPERVISOR_URL": self.url,
            "HOMEWATT_SUPERVISOR_ADDRESS": "127.0.0.1",
            "HOSTNAME": SLUG.replace("_", "-"),
            "SUPERVISOR_TOKEN": self.token,
        }

    def session_for(self, user_id):
        session = secrets.token_hex(64)
        self.sessions[session] = user_id
        return session

    def app(self):
        app = FastAPI()
        app.get(PANEL + "{rest:path}")(self.panel)
        app.get("/favicon.ico")(lambda: Response(status_code=204))
        methods = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
        app.api_route(INGRESS + "/{path:path}", methods=methods)(self.relay)
        app.websocket(INGRESS + "/{path:path}")(self.relay_socket)
        app.websocket("/core/api/websocket")(self.hub_socket)
        app.api_route("/core/api/{path:path}", methods=["GET", "POST", "DELETE"])(self.hub_api)
        return app

    def panel(self, request: Request):
        """The frame's address never holds any of the panel's."""
        page = HTMLResponse(
            '<!doctype html><meta name="viewport" content="width=device-width">'
            f'<body style="margin:0"><iframe name="add-on" src="{INGRESS}/" '
            'style="display:block;border:0;width:100%;height:100vh"></iframe>'
        )
        session = self.session_for(request.cookies["signed_in_as"])
        page.set_cookie("ingress_session", session, path="/api/hassio_ingress/", samesite="strict")
        return page

    def _headers(self, connection):
        user_id = self.sessions[connection.cookies["ingress_session"]]
        dropped = (*NOT_PASSED_ON, "sec-websocket-", "x-remote-user-")
        passed = {k: v for k, v in connection.headers.items() if not k.startswith(dropped)}
        return passed | {
            "x-remote-user-id": user_id,
            "x-hass-source": "core.ingress",
            "x-ingress-path": INGRESS,
            "x-forwarded-for": f"{connection.client.host}, 127.0.0.1",
            "x-forwarded-host": passed.get("x-forwarded-host", passed["host"]),
            "x-forwarded-proto": passed.get("x-forwarded-proto", "http"),
        }

    async def relay(self, path: str, request: Request):
        if request.cookies.get("ingress_session") not in self.sessions:
            return PlainTextResponse("401: Unauthorized", 401)
        body = await request.body()
        is_streamed = request.method == "POST" and MANIFEST.get("ingress_stream")
        if len(body) > MOST_UNSTREAMED_BYTES and not is_streamed:
            return PlainTextResponse("Maximum request body size exceeded", 413)

        async def in_chunks():
            yield body

        async with httpx2.AsyncClient(trust_env=False, timeout=None, verify=False) as client:
            reply = await client.request(
                request.method,
                f"{self.add_on_url}/{path}",
                params=request.query_params.multi_items(),
                headers=self._headers(request),
                content=in_chunks() if is_streamed else body,
            )
        headers = {k: v for k, v in reply.headers.items() if k not in NOT_PASSED_BACK}
        headers["content-type"] = reply.headers.get("content-type", "").partition(";")[0]
        return Response(reply.content, reply.status_code, headers | ADDED_TO_REPLIES)

    async def relay_socket(self, path: str, browser: WebSocket):
        headers = self._headers(browser)
        host = headers.pop("host")
        for own in ("connection", "upgrade", "user-agent"):
            headers.pop(own, None)
        await browser.accept()
        place = {"host": "127.0.0.1", "port": httpx2.URL(self.add_on_url).port, "proxy": None}
        with suppress(WebSocketException):
            async with connect(f"ws://{host}/{path}", additional_headers=headers, **place) as link:
                await _join(browser, link)

    async def hub_api(self, path: str, request: Request):
        if request.headers.get("authorization", "").split(" ")[-1] != self.token:
            return PlainTextResponse("401: Unauthorized", 401)
        if self.is_hub_down:
            return PlainTextResponse("502: Bad Gateway", 502)
        async with httpx2.AsyncClient(trust_env=False, verify=False) as client:
            reply = await client.request(
                request.method,
                f"{self.hub_url}/api/{path}",
                params=request.query_params.multi_items(),
                headers={"Authorization": f"Bearer {self.hub_token}"},
                content=await request.body(),
            )
        return Response(reply.content, reply.status_code, media_type="application/json")

    async def hub_socket(self, add_on: WebSocket):
        if self.is_hub_down:
            return await add_on.close()
        await add_on.accept()
        await add_on.send_json({"type": "auth_required", "ha_version": "2026.12.2"})
        if (await add_on.receive_json()).get("access_token") != self.token:
            return await add_on.send_json({"type": "auth_invalid", "message": "Invalid access"})
        await add_on.send_json({"type": "auth_ok", "ha_version": "2026.12.2"})
        async with connect(f"ws{self.hub_url[4:]}/api/websocket", proxy=None) as hub:
            await hub.recv()
            await hub.send(json.dumps({"type": "auth", "access_token": self.hub_token}))
            await hub.recv()
            return await _join(add_on, hub)


async def _join(near, far):
    async def outward():
        with suppress(WebSocketDisconnect):
            while True:
                await far.send(await near.receive_text())

    async def back():
        async for message in far:
            await near.send_text(message)

    tasks = [asyncio.create_task(outward()), asyncio.create_task(back())]
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()


@contextmanager
def supervising(hub_url, hub_token):
    supervisor = Supervisor(hub_url, hub_token)
    with home_assistant_stand_in.running(supervisor) as (supervisor.url, _):
        yield supervisor
