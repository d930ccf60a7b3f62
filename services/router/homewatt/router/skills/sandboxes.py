"""Throwaway homes for evaluation runs, removed even if whoever opened one has crashed."""

import secrets
from datetime import timedelta

from homewatt.router.skills.homes import (
    SANDBOX_PREFIX,
    Deletion,
    HomeSettings,
    create_home,
    delete_home,
)
from homewatt.router.skills.tokens import TokenRequest, issue
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import OpenSandbox, Sandbox
from homewatt.shared.home import Caller, Home
from homewatt.shared.messages import Event
from homewatt.shared.records import Later
from homewatt.shared.skills import listener, skill

LIFE = timedelta(hours=2)
_SWEEPER = Caller(role="human", actor="homewatt")


class SandboxesCameDue(Event):
    pass


@skill("write", scope="all", human_only=True)
def open_sandbox(ctx: Context, request: OpenSandbox) -> Sandbox:
    """Make a throwaway home and a short-lived token for it alone."""
    ctx = ctx.in_home(None)
    _sweep(ctx)  # a command with no server runs no timers
    ends = (ctx.now + LIFE).replace(second=0, microsecond=0)
    ctx.commit(Later(ends, SandboxesCameDue()))
    # The name starts with its end, so the directory lists sandboxes in the order they fall due.
    name = f"{SANDBOX_PREFIX}{ends.timestamp():012.0f}-{secrets.token_hex(6)}"
    create_home(ctx, HomeSettings(home=name, temperature_unit="F", **request.model_dump()))
    holder = TokenRequest(role="human", home=name, label="simulated user")
    return Sandbox(name=name, token=issue(ctx, holder, "api", LIFE).token)


@listener
def remove_abandoned_sandboxes(ctx: Context, _: SandboxesCameDue) -> None:
    _sweep(ctx.in_home(None))


def _sweep(ctx: Context) -> None:
    due_before = f"{SANDBOX_PREFIX}{ctx.now.timestamp() + 1:012.0f}"
    for found in ctx.runtime.ports.directory.homes.all(Home, SANDBOX_PREFIX):
        if found.key < due_before:
            delete_home(ctx.in_home(found.value).as_caller(_SWEEPER), Deletion())
