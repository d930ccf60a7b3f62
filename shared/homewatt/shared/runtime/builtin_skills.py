"""What every service does alike."""

import json

from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeChanged, HomeDeleted
from homewatt.shared.contracts.runtime import (
    CallSkill,
    DeadLetters,
    Deliver,
    ExportedFiles,
    ExportHome,
    ListDeadLetters,
    SkillOutput,
)
from homewatt.shared.errors import NotFound
from homewatt.shared.hosting.outbox import SANDBOX_TIMERS
from homewatt.shared.messages import Done
from homewatt.shared.ports.store import scan
from homewatt.shared.runtime.erasing import erase_stored, leaving_nothing_deleted, note_deletion
from homewatt.shared.skills import HomeExport, listener, own_skills, skill


@skill("write", scope="any")
def call_skill(ctx: Context, call: CallSkill) -> SkillOutput:
    """Run another skill by name, under that skill's own rules of access."""
    called = own_skills(ctx).get(call.name)
    if called is None or not (called.path or called.mcp or called.model):
        raise NotFound(f"The {ctx.runtime.name} service has no skill named {call.name[:80]!r}.")
    with leaving_nothing_deleted(ctx, deletes=called.method == "DELETE"):
        result = called(ctx, called.parse(json.dumps(call.arguments)))
    return SkillOutput(result=result.model_dump(mode="json", by_alias=True))


@skill("write", scope="any")
def deliver(ctx: Context, delivery: Deliver) -> Done:
    """Hear an event at once."""
    ctx.runtime.hear(delivery.event)
    return Done()


@skill("read")
def export_records(ctx: Context, _: ExportHome) -> ExportedFiles:
    """Hand over this service's part of a home."""
    rows = scan(ctx.records.store, ctx.records.partition)
    private = ("secret/", SANDBOX_TIMERS)
    records = {row.key: json.loads(row.body) for row in rows if not row.key.startswith(private)}
    blobs = {key: ctx.blobs.get(key) for key in ctx.blobs.keys("")}
    files = {f"blobs/{key}": content for key, content in blobs.items() if content is not None}
    if records:
        files["records.json"] = json.dumps(records, indent=1).encode()
    for export in ctx.runtime.defined(HomeExport):
        files |= export.function(ctx)
    return ExportedFiles(files=files)


@skill("write", scope="any")
def list_own_dead_letters(ctx: Context, request: ListDeadLetters) -> DeadLetters:
    """List, and perhaps retry, the events that this service failed on."""
    bus = ctx.runtime.ports.bus
    events = bus.dead_letters(ctx.runtime.name)
    if request.retry:
        bus.redrive(ctx.runtime.name)
    return DeadLetters(events=events)


@listener
def forget_home(ctx: Context, _: HomeDeleted) -> None:
    erase_stored(ctx)
    note_deletion(ctx)


@listener
def follow_sandbox_clock(ctx: Context, _: HomeChanged) -> None:
    """Setting a sandbox's clock forward lives through the time between, timer by timer."""
    if ctx.home.clock:
        for timer in ctx.runtime.outbox.due_in_sandbox(ctx.records.partition, ctx.now):
            ctx.runtime.hear(timer, as_of=timer.now)
