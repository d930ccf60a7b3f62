"""For the many commands that make one call. It loads nothing until then, so help stays quick."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from homewatt.shared.http.client import File, Json
    from homewatt.shared.messages import ServiceName

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]


def call(
    service: "ServiceName",
    method: Method,
    home: str,
    route: str,
    given: "Json | None" = None,
    files: "dict[str, File] | None" = None,
) -> "Json":
    """`route` follows the home's path. `given` is the query, the body, or with files the form."""
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect(service) as api:
        path = home_path(home) + route
        if files:
            return api.upload(method, path, files, given)
        if method == "DELETE":
            return api.delete(path)
        send: Callable[[str, Json], Json] = getattr(api, method.lower())
        return send(path, given or {})
