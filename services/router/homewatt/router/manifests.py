"""What the router knows of every service's skills."""

import logging
import time

from homewatt.router.everyone import ask_each
from homewatt.shared.context import Context, RunningService
from homewatt.shared.contracts.runtime import DescribeService, Manifest
from homewatt.shared.messages import SERVICES, ServiceName

KEEP_S = 300  # services deploy separately, so what they offer can change under a running router

log = logging.getLogger(__name__)


def _known(_: RunningService) -> dict[ServiceName, tuple[float, Manifest]]:
    return {}


def manifests(ctx: Context) -> list[Manifest]:
    """A service that is down is described as it was last seen, if it ever was."""
    known = ctx.resource(_known)
    due = [name for name in SERVICES if name not in known or known[name][0] < time.monotonic()]
    for service, manifest in ask_each(ctx, DescribeService(), due).items():
        if manifest is None:
            log.warning("No manifest from %s, which is unavailable", service)
        if manifest or service in known:
            known[service] = time.monotonic() + KEEP_S, manifest or known[service][1]
    return [known[service][1] for service in SERVICES if service in known]
