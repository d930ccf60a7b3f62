"""Calling Homewatt's own API: JSON or files in, JSON out, refusals raised."""

import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import httpx2

from homewatt.shared.errors import Invalid, Refusal, Unavailable
from homewatt.shared.ports.blobs import MAX_THROUGH_HOST_BYTES

Json = dict[str, Any]
File = tuple[str, bytes]


def home_path(home: str) -> str:
    return f"/v1/homes/{segment(home)}"


def segment(text: str) -> str:
    """Text as one part of a path, whatever it holds."""
    if not text:
        raise Invalid("A name or id was left empty. Give one.")
    return quote(text, safe="").replace(".", "%2E")


class Api:
    """Options that are None are left out. A 202 is followed to its end, unless `wait` is off."""

    def __init__(self, client: httpx2.Client, token: str | None) -> None:
        self.client = client
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def get(self, path: str, query: Json | None = None, *, wait: bool = True) -> Json:
        return self._json(self.send("GET", path, params=_given(query)), wait)

    def post(self, path: str, body: Json | None = None, *, wait: bool = True) -> Json:
        return self._json(self.send("POST", path, json=_given(body)), wait)

    def put(self, path: str, body: Json | None = None) -> Json:
        return self._json(self.send("PUT", path, json=_given(body)))

    def patch(self, path: str, body: Json) -> Json:
        return self._json(self.send("PATCH", path, json=_given(body)))

    def delete(self, path: str) -> Json:
        return self._json(self.send("DELETE", path))

    def upload(
        self,
        method: str,
        path: str,
        files: dict[str, File] | list[tuple[str, File]],
        form: Json | None = None,
    ) -> Json:
        """`files` maps each field to a file's name and content."""
        named = list(files.items() if isinstance(files, dict) else files)
        if sum(len(content) for _, (_, content) in named) > MAX_THROUGH_HOST_BYTES:
            staged = [(field, (None, self._stage(*file))) for field, file in named]
            if all(reference for _, (_, reference) in staged):
                return self._json(self.send(method, path, files=staged, data=_given(form)))
        return self._json(self.send(method, path, files=named, data=_given(form)))

    def _stage(self, name: str, content: bytes) -> str | None:
        """Put a file straight into the server's storage, if the server wants it that way."""
        place = self.post("/v1/uploads", {"name": name})
        if not place["url"]:
            return None
        stored = self.client.post(place["url"], data=place["fields"], files={"file": content})
        if not stored.is_success:
            raise Unavailable(f"Storage refused {name} ({stored.status_code}). Check its size.")
        return str(place["reference"])

    def follow(self, result: Json, on_progress: Callable[[Json], None] | None = None) -> Json:
        """Poll an unfinished result until it is finished."""
        pause_s = 0.02
        while location := result.get("poll_at"):
            if on_progress:
                on_progress(result)
            time.sleep(pause_s)
            pause_s = min(0.5, 1.5 * pause_s)
            result = self.send("GET", location).json()
        return result

    def send(self, method: str, path: str, **content: Any) -> httpx2.Response:
        try:
            response = self.client.request(
                method, path, headers=self._headers, follow_redirects=True, **content
            )
        except httpx2.InvalidURL as error:
            raise Invalid("A name or value is far too long to send. Shorten it.") from error
        except httpx2.RequestError as error:
            raise Unavailable(
                f"No answer came from {self.client.base_url} ({type(error).__name__}). Check the "
                "address, and that the server is running."
            ) from error
        if not response.is_success:
            raise Refusal.from_body(response.status_code, _object(response) or {})
        return response

    def _json(self, response: httpx2.Response, wait: bool = True) -> Json:
        result = _object(response)
        if result is None:
            raise Unavailable(
                f"{self.client.base_url} is not a Homewatt server. Check the address."
            )
        return self.follow(result) if wait else result


def _object(response: httpx2.Response) -> Json | None:
    try:
        body = response.json()
    except ValueError:
        return None
    return body if isinstance(body, dict) else None


def _given(options: Json | None) -> Json:
    return {name: value for name, value in (options or {}).items() if value is not None}
