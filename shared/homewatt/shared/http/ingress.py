"""Requests that Home Assistant's Supervisor relays to the add-on, for a person signed in there."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from homewatt.shared.errors import Forbidden
from homewatt.shared.home import Caller

_PREFIX = re.compile(r"(/[\w-]+)+", re.ASCII)


@dataclass(frozen=True)
class Ingress:
    supervisor_address: str
    host_name: str
    """The add-on's own, such as local-homewatt."""
    person: Callable[[str], Caller]
    """By Home Assistant's user id. It refuses someone who may not come in."""

    @property
    def panel_path(self) -> str:
        """Where Home Assistant frames the page. The host name is the slug, with hyphens."""
        return f"/app/{self.host_name.replace('-', '_')}"

    def direct_url(self, connection: HTTPConnection) -> str:
        """Where Home Assistant itself reaches the server."""
        return f"http://{self.host_name}:{connection.scope['server'][1]}"

    def prefix(self, connection: HTTPConnection) -> str | None:
        """The path under which the browser sees the server, if the Supervisor relayed this."""
        path = connection.headers.get("x-ingress-path", "")
        is_supervisor = connection.client and connection.client.host == self.supervisor_address
        return path if is_supervisor and _PREFIX.fullmatch(path) else None

    def caller(self, connection: HTTPConnection) -> Caller:
        user_ids = connection.headers.getlist("x-remote-user-id")
        if len(user_ids) != 1:
            raise Forbidden("Home Assistant did not say who you are. Sign in to it again.")
        return self.person(user_ids[0])

    def check_site(self, connection: HTTPConnection) -> None:
        """Home Assistant may have any name. A socket alone cannot carry the page's own header."""
        headers = connection.headers
        if connection.scope["type"] == "websocket" and "origin" in headers:
            names = (headers.get(name, "").lower() for name in ("host", "x-forwarded-host"))
            if headers["origin"].lower().partition("://")[2] not in filter(None, names):
                raise Forbidden("Requests from other sites are refused. Use Homewatt's own page.")

    def around(self, app: ASGIApp) -> ASGIApp:
        """Let Home Assistant frame what it relays, and keep each Location under its path."""

        async def relayed(scope: Scope, receive: Receive, send: Send) -> None:
            prefix = scope["type"] == "http" and self.prefix(HTTPConnection(scope))

            async def send_under_prefix(message: Message) -> None:
                if message["type"] == "http.response.start":
                    headers = MutableHeaders(scope=message)
                    if policy := headers.get("content-security-policy"):
                        headers["content-security-policy"] = policy.replace(
                            "frame-ancestors 'none'", "frame-ancestors 'self'"
                        )
                    own_origin = str(HTTPConnection(scope).base_url).rstrip("/")
                    location = headers.get("location", "").removeprefix(own_origin)
                    if location.startswith("/"):
                        headers["location"] = f"{prefix}{location}"
                await send(message)

            await app(scope, receive, send_under_prefix if prefix else send)

        return relayed
