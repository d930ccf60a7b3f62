"""Which service a request goes to. API Gateway and the local gateway both follow this table."""

from homewatt.shared.messages import SERVICES, ServiceName
from homewatt.shared.runtime.service import discover

DEFAULT_SERVICE: ServiceName = "router"


def route_table() -> dict[str, ServiceName]:
    """Route keys such as `GET /v1/homes/{home}/usage`. The router takes whatever is not here."""
    return {
        f"{skill.method} {path}": service
        for service in SERVICES
        for skill in discover(service).skills.values()
        if skill.path and service != DEFAULT_SERVICE
        for path in _matching(skill.path)
    }


def _matching(path: str) -> list[str]:
    """A route key cannot end in a slash, so such a path takes the keys on both sides of it."""
    return [path.rstrip("/"), path + "{proxy+}"] if path.endswith("/") else [path]


def subscriptions() -> dict[ServiceName, list[str]]:
    return {service: sorted(discover(service).listeners) for service in SERVICES}
