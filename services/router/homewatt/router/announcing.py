"""Changing the directory, and telling the services."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from homewatt.shared.context import Context
from homewatt.shared.contracts.runtime import Deliver
from homewatt.shared.errors import Refusal
from homewatt.shared.messages import SERVICES, Event, ServiceName
from homewatt.shared.ports.store import Write, delete_rows

# If the router dies before it has told everyone, the outbox does so after this long.
OUTBOX_TAKES_OVER = timedelta(seconds=60)

log = logging.getLogger(__name__)


def announce(
    ctx: Context, writes: Sequence[Write], event: Event, wait_for: Sequence[ServiceName] = ()
) -> list[Refusal]:
    """Commit the writes with their event, which `wait_for` hear before this returns.

    Returns the refusals of those that could not; the event stays queued for them.
    """
    outbox = ctx.runtime.outbox
    if not wait_for:
        ctx.commit(event, also=writes)
        return []
    envelope = ctx.envelope(event)
    held = outbox.hold(envelope, ctx.runtime.now() + OUTBOX_TAKES_OVER)
    ctx.commit(also=[*writes, held])
    refusals = []
    for service in wait_for:
        if service in ctx.waiting:  # it asked for this, so it can only hear from its queue
            continue
        try:
            ctx.ask(Deliver(event=envelope), service=service)
        except Refusal as refusal:
            log.warning("%s has yet to hear %s: %s", service, envelope.type, refusal.detail)
            refusals.append(refusal)
    if refusals or ctx.waiting or set(wait_for) != set(SERVICES):
        outbox.publish({held.key: envelope})
    else:  # all have heard, and a queued copy would keep a deleted home's name and place
        delete_rows(ctx.records.store, held.partition, [held.key])
    return refusals
