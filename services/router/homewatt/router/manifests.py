"""What the router knows of every service's skills."""

import logging
import time

from homewatt.shared.context import Context
from homewatt.shared.contracts.runtime import DescribeService, Manifest
from homewatt.shared.errors import Unavailable
from homewatt.shared.messages import SERVICES, ServiceName
from homewatt.shared.runtime import Runtime

KEEP_S = 300  # services deploy separately, so what they offer can change under a running router

log = logging.getLogger(__name__)


def _known(_: Runtime) -> dict[ServiceName, tuple[float, Manifest]]:
    return {}


def manifests(ctx: Context) -> list[Manifest]:
    """A service that is down is described as it was last seen, if it ever was."""
    known = ctx.resource(_known)
    for service in SERVICES:
        if service not in known or known[service][0] < time.monotonic():
            try:
                manifest = ctx.ask(DescribeService(), service=service, timeout_s=4)
                known[service] = time.monotonic() + KEEP_S, manifest
            except Unavailable as refusal:
                log.warning("No manifest from %s: %s", service, refusal.detail)
    return [known[service][1] for service in SERVICES if service in known]
