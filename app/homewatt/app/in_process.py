"""An HTTP client that calls an app directly, so that callers behave alike with no port."""

import asyncio

import httpx2
from starlette.types import ASGIApp


class _DirectTransport(httpx2.BaseTransport):
    def __init__(self, app: ASGIApp) -> None:
        self._transport = httpx2.ASGITransport(app)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        async def exchange() -> httpx2.Response:
            response = await self._transport.handle_async_request(request)
            content = b"".join([chunk async for chunk in response.aiter_raw()])  # still encoded
            return httpx2.Response(response.status_code, headers=response.headers, content=content)

        request.read()
        return asyncio.run(exchange())


def in_process_client(app: ASGIApp) -> httpx2.Client:
    return httpx2.Client(
        transport=_DirectTransport(app), base_url="http://localhost", trust_env=False
    )
