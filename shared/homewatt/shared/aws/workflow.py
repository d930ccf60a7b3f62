"""The Workflow port on a Step Functions Map, which hands out items through the event queue."""

import json
from functools import cached_property
from typing import Any

from botocore.exceptions import ClientError

from homewatt.shared.aws.clients import client, error_code, reaching
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.ports.bus import Envelope
from homewatt.shared.workflow.port import ItemDue, RoundDue, RoundEnded, RoundEvent

# Each says that what was asked for has happened already, or no longer matters.
_HARMLESS = {
    "ExecutionAlreadyExists",
    "ExecutionDoesNotExist",
    "InvalidToken",
    "TaskDoesNotExist",
    "TaskTimedOut",
}


class StepFunctionsWorkflow:
    """An execution is one round, and is named after it, so a round cannot start twice."""

    def __init__(self, machine_arn: str) -> None:
        self._machine_arn = machine_arn

    @cached_property
    def _client(self) -> Any:
        return client("stepfunctions")

    def start(self, ctx: Context, due: RoundDue) -> None:
        self._call(
            "start_execution",
            stateMachineArn=self._machine_arn,
            name=due.round,
            input=execution_input(ctx, due),
        )

    def report(self, ctx: Context, item: ItemDue, *, try_again: bool) -> None:
        if try_again:
            self._call("send_task_failure", taskToken=item.token, error="ItemFailed")
        else:
            self._call("send_task_success", taskToken=item.token, output="{}")

    def stop(self, ctx: Context, stopped: RoundEvent) -> None:
        executions = self._machine_arn.replace(":stateMachine:", ":execution:")
        self._call("stop_execution", executionArn=f"{executions}:{stopped.round}")

    def _call(self, operation: str, **arguments: str) -> None:
        with reaching("Step Functions"):
            try:
                getattr(self._client, operation)(**arguments)
            except ClientError as error:
                if error_code(error) not in _HARMLESS:
                    raise


def execution_input(ctx: Context, due: RoundDue) -> str:
    """Items and results stay in blobs. The machine sees only their numbers."""

    def envelope(event: RoundEvent) -> dict[str, Any]:
        return ctx.envelope(event, ctx.runtime.name).model_dump(mode="json")

    lanes = min(due.concurrency, len(due.indexes))
    return json.dumps(
        {
            "lanes": [due.indexes[lane::lanes] for lane in range(lanes)],
            "item_due": envelope(ItemDue(job=due.job, round=due.round, index=0)),
            "round_ended": envelope(RoundEnded(job=due.job, round=due.round)),
        }
    )


def for_task(item_due: Envelope, task: dict[str, Any]) -> Envelope:
    """The machine cannot write into an event's body, so it sends the index and token beside it.

    Each delivery gets an id of its own: an item's checkpoint is what keeps it from running again.
    """
    body = json.dumps(json.loads(item_due.body) | task)
    return item_due.model_copy(update={"id": new_id(), "body": body})
