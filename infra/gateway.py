"""A stand-in for API Gateway: one port, the same route table, and the same limits."""

import argparse
import json
from collections.abc import Awaitable, Callable, Mapping

import httpx2
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from homewatt.shared.errors import Refusal, TooLarge, Unavailable
from homewatt.shared.http.app import refusal_response
from homewatt.shared.http.arguments import limited
from homewatt.shared.messages import SERVICES, ServiceName
from infra.routes import DEFAULT_SERVICE, route_table
from infra.template import GATEWAY_TIMEOUT_S

LAMBDA_PAYLOAD_BYTES = 4_500_000  # 6 MB, before base64 adds a third
_PER_HOP = {"connection", "content-length", "transfer-encoding", "keep-alive", "date", "server"}
_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]


def gateway(upstreams: Mapping[ServiceName, str]) -> Starlette:
    # A connection is not reused, so a service that has restarted is never met on a dead one.
    limits = httpx2.Limits(max_keepalive_connections=0)
    transport = httpx2.AsyncHTTPTransport(limits=limits, trust_env=False)

    def forward_to(service: ServiceName) -> Callable[[Request], Awaitable[Response]]:
        async def forward(request: Request) -> Response:
            try:
                return await _exchange(transport, upstreams[service], request)
            except httpx2.TransportError:
                refusal: Refusal = Unavailable(
                    f"The {service} service is unavailable. Try again in a minute."
                )
            except TooLarge:
                refusal = TooLarge("That is too large for the gateway. Stage it: POST /v1/uploads.")
            return refusal_response(refusal)

        return forward

    routes = [
        Route(key.split()[1].replace("+}", ":path}"), forward_to(service), methods=key.split()[:1])
        for key, service in sorted(route_table().items(), key=lambda item: _looseness(item[0]))
    ]
    rest = Route("/{rest:path}", forward_to(DEFAULT_SERVICE), methods=_METHODS)
    return Starlette(routes=[*routes, rest])


def _looseness(route_key: str) -> tuple[bool, int]:
    return "+}" in route_key, route_key.count("{")


async def _exchange(
    transport: httpx2.AsyncBaseTransport, upstream: str, request: Request
) -> Response:
    query = request.scope["query_string"]
    onward = httpx2.Request(
        request.method,
        httpx2.URL(upstream).copy_with(
            raw_path=request.scope["raw_path"] + (query and b"?" + query)
        ),
        headers=[(k, v) for k, v in request.headers.raw if k.decode() not in _PER_HOP],
        content=await limited(request, LAMBDA_PAYLOAD_BYTES).body(),
        extensions={"timeout": httpx2.Timeout(GATEWAY_TIMEOUT_S).as_dict()},
    )
    reply = await transport.handle_async_request(onward)
    response = Response(b"".join([chunk async for chunk in reply.aiter_raw()]), reply.status_code)
    response.raw_headers += [
        (k, v) for k, v in reply.headers.raw if k.decode().lower() not in _PER_HOP
    ]
    return response


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument(
        "--upstreams",
        type=json.loads,
        default={service: f"http://{service}:8000" for service in SERVICES},
        help="each service's address, as JSON",
    )
    arguments = parser.parse_args()
    app = gateway(arguments.upstreams)
    uvicorn.run(app, host=arguments.host, port=arguments.port, log_level="warning")
