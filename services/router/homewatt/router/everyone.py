"""Asking several services the same thing."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from homewatt.shared.context import Context
from homewatt.shared.errors import Unavailable
from homewatt.shared.messages import Reply, Request, ServiceName

TIMEOUT_S = 12  # long enough for a Lambda function that is cold


def ask_each(
    ctx: Context, request: Request[Reply], services: Sequence[ServiceName]
) -> dict[ServiceName, Reply | None]:
    """None for a service that is unavailable."""

    def ask(service: ServiceName) -> Reply | None:
        try:
            return ctx.ask(request, service=service, timeout_s=TIMEOUT_S)
        except Unavailable:
            return None

    if ctx.runtime.ports.data_folder:  # in one process there is no waiting to overlap
        return {service: ask(service) for service in services}
    with ThreadPoolExecutor(len(services) or 1) as pool:
        return dict(zip(services, pool.map(ask, services), strict=True))
