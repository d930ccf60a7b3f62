"""Which service a request goes to. API Gateway and the local gateway both follow this table."""

from homewatt.shared.messages import SERVICES, ServiceName
from homewatt.shared.runtime.service import discover

DEFAULT_SERVICE: ServiceName = "router"


def route_table() -> dict[str, ServiceName]:
    """Route keys such as `GET /v1/homes/{home}/usage`. The router takes whatever is not here."""
    table: dict[str, ServiceName] = {}
    for service in SERVICES:
        if service != DEFAULT_SERVICE:
            routes = [(s.method, s.path) for s in discover(service).skills.values() if s.path]
            folders = [path for _, path in routes if path.endswith("/")]
            for method, path in routes:
                table |= {f"{method} {key}": service for key in _matching(path, folders)}
    return table


def _matching(path: str, folders: list[str]) -> list[str]:
    """A route key cannot end in a slash, so such a path takes the keys on both sides of it.

    One level cannot have two variables, so the paths below it share its `{proxy+}`.
    """
    folder = next((folder for folder in folders if path.startswith(folder)), None)
    if folder is None:
        return [path]
    below = folder + "{proxy+}"
    return [folder.rstrip("/"), below] if path == folder else [below]


def subscriptions() -> dict[ServiceName, list[str]]:
    return {service: sorted(discover(service).listeners) for service in SERVICES}
