"""One contract for local workers and for the template's own state machine on an emulator."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from types import SimpleNamespace

import pytest
from pydantic import BaseModel

from homewatt.shared.aws.clients import client
from homewatt.shared.aws.workflow import execution_input
from homewatt.shared.clock import new_id
from homewatt.shared.errors import Invalid, NotFound, Unavailable
from homewatt.shared.home import Caller
from homewatt.shared.messages import Event
from homewatt.shared.runtime.running import Runtime
from homewatt.shared.runtime.service import Service
from homewatt.shared.skills import Context, listener
from homewatt.shared.workflow import fan_out, work
from homewatt.shared.workflow.port import ITEM_ATTEMPTS, MAX_ROUND_ITEMS, RoundDue


class Task(BaseModel):
    number: int
    job: str = ""
    does: str = "well"


class Square(BaseModel):
    value: int
    by: str


class Knocked(Event):
    pass


class Killed(BaseException):
    """Nothing in the product catches it, so the worker ends as if its process had."""


def squaring():
    seen = SimpleNamespace(runs=Counter(), hooks=[], order=[], in_hand=set(), most_at_once=0)

    @fan_out
    def square(ctx: Context, task: Task) -> Square:
        seen.runs[task.number] += 1
        seen.order.append(task.number)
        first_time = seen.runs[task.number] == 1
        if task.does == "slowly":
            seen.in_hand.add(task.number)
            seen.most_at_once = max(seen.most_at_once, len(seen.in_hand))
            time.sleep(0.1)
            seen.in_hand.remove(task.number)
        elif task.does == "refuse":
            raise Invalid("Not this one.")
        elif task.does == "break" or (task.does == "stumble" and first_time):
            raise Unavailable("Down.")
        elif task.does == "cancel":
            square.cancel(ctx, task.job, "Over budget.")
        elif task.does == "die" and first_time:
            raise Killed
        elif task.does == "knock":
            ctx.commit(Knocked())
        return Square(value=task.number**2, by=ctx.caller.actor)

    @square.when_over
    def add_up(ctx: Context, job: str) -> None:
        seen.hooks.append(sum(o.result.value for o in square.outcomes(ctx, job) if o.result))

    @listener
    def answer_door(ctx: Context, _: Knocked) -> None:
        seen.order.append("door")

    seen.square, seen.definitions = square, [square, answer_door]
    return seen


@pytest.fixture(scope="module")
def emulator(tmp_path_factory):
    from infra.stack import emulated_aws

    listens_to = sorted(Service("eval", squaring().definitions).listeners)
    with emulated_aws(tmp_path_factory.mktemp("aws"), {"eval": listens_to}) as bucket:
        yield bucket


@pytest.fixture(params=["local", pytest.param("aws", marks=pytest.mark.stack)])
def column(request, start):
    seen = squaring()
    if request.param == "local":
        runtime = start("eval", stand_ins={"eval": seen.definitions}).host.runtime("eval")
    else:
        from homewatt.app.aws.deployment import DeploymentSettings, deploy

        configured = DeploymentSettings(service="eval", bucket=request.getfixturevalue("emulator"))
        ports = deploy(configured).runtime.ports
        runtime = Runtime(Service("eval", seen.definitions), ports)
    ctx, stopping = runtime.context(caller=Caller(role="human", actor="starter")), threading.Event()

    def hear():
        while not stopping.wait(0.005):
            if delivery := runtime.ports.bus.receive("eval"):
                with suppress(Killed):
                    runtime.consume(delivery)

    def begin(*behaviours, **options):
        job = new_id()
        tasks = [Task(number=n, job=job, does=does) for n, does in enumerate(behaviours)]
        seen.square.start(ctx, job, tasks, **options)
        return job

    def wait(job, until=lambda progress: progress.is_over):
        give_up_s = time.monotonic() + 60
        while not until(progress := seen.square.progress(ctx, job)):
            assert time.monotonic() < give_up_s, progress
            time.sleep(0.05)
        return progress

    workers = [threading.Thread(target=hear) for _ in range(4)]
    for worker in workers:
        worker.start()
    seen.ctx, seen.begin, seen.wait = ctx, begin, wait
    yield seen
    stopping.set()
    for worker in workers:
        worker.join()


def test_each_item_runs_once_as_the_starter_within_the_bound_and_then_the_hook(column):
    job = column.begin(*["slowly"] * 6, concurrency=2)
    progress = column.wait(job)
    assert (progress.status, progress.total, progress.done) == ("finished", 6, 6)
    results = [outcome.result for outcome in column.square.outcomes(column.ctx, job)]
    assert results == [Square(value=n * n, by="starter") for n in range(6)]
    assert set(column.runs.values()) == {1} and column.most_at_once <= 2
    assert column.hooks == [55]


def test_a_failing_item_is_retried_and_then_caught_while_the_rest_go_on(column):
    job = column.begin("well", "stumble", "break", "refuse", "well")
    progress = column.wait(job)
    assert (progress.status, progress.done, progress.failed) == ("finished", 3, 2)
    assert [column.runs[n] for n in range(5)] == [1, 2, ITEM_ATTEMPTS, 1, 1]
    errors = [outcome.error for outcome in column.square.outcomes(column.ctx, job)]
    assert errors == [None, None, "Down.", "Not this one.", None]


def test_a_cancelled_job_stops_and_resumes_where_it_was(column):
    job = column.begin("well", "cancel", "well", "well", concurrency=1)
    progress = column.wait(job, lambda progress: progress.is_over and progress.done == 2)
    assert (progress.status, progress.detail, column.order) == ("cancelled", "Over budget.", [0, 1])
    column.square.resume(column.ctx, job)
    assert column.wait(job).status == "finished"
    assert column.order == [0, 1, 2, 3] and column.hooks[-1] == 14


def test_after_a_kill_resuming_redoes_only_the_item_that_was_in_hand(column):
    job = column.begin("well", "well", "die", "well", concurrency=1)
    column.wait(job, lambda _: column.runs[2])
    column.square.resume(column.ctx, job)
    assert column.wait(job).done == 4
    assert column.order == [0, 1, 2, 2, 3]


def test_a_job_longer_than_a_round_runs_in_several(column, monkeypatch):
    monkeypatch.setattr(work, "MAX_ROUND_ITEMS", 2)
    assert column.wait(column.begin(*["well"] * 5)).done == 5
    assert column.hooks == [30]


def test_an_empty_job_finishes_and_a_deleted_one_leaves_nothing(column):
    assert column.wait(column.begin()).status == "finished"
    column.wait(job := column.begin("well", "refuse"))
    column.square.delete(column.ctx, job)
    assert column.ctx.blobs.keys(f"fan-out/{job}") == []
    with pytest.raises(NotFound):
        column.square.progress(column.ctx, job)


def test_a_restarted_server_carries_on_by_itself_and_other_events_do_not_wait_for_the_job(start):
    seen = squaring()
    host = start("eval", stand_ins={"eval": seen.definitions})
    tasks = [Task(number=n, does=does) for n, does in enumerate(["knock", "well", "die", "well"])]
    seen.square.start(host.context("eval", None), "job", tasks, concurrency=1)
    with pytest.raises(Killed):
        host.settle()
    host.restart()
    host.host.bus.free_leases()
    host.settle()
    assert seen.order == [0, "door", 1, 2, 2, 3] and seen.hooks == [14]


@pytest.mark.stack
@pytest.mark.parametrize("column", ["aws"], indirect=True)
def test_a_full_round_stays_within_step_functions_payload_and_history_limits(column):
    due = RoundDue(job=new_id(), round=new_id(), indexes=[99_999] * MAX_ROUND_ITEMS, concurrency=40)
    given_up = json.dumps([{"gave_up": True}] * MAX_ROUND_ITEMS)
    assert len(execution_input(column.ctx, due)) + len(given_up) < 256 * 1024

    # AWS logs a task's Scheduled, Started, Submitted and its end, and each state's entry and exit.
    machines = client("stepfunctions")
    (machine,) = machines.list_state_machines()["stateMachines"]
    described = machines.describe_state_machine(stateMachineArn=machine["stateMachineArn"])
    states = json.loads(described["definition"])["States"]
    per_item = states["EachLane"]["ItemProcessor"]["States"]["EachItem"]["ItemProcessor"]["States"]

    def most_events(state):
        retries = sum(rule["MaxAttempts"] for rule in state.get("Retry", []))
        return 2 + 4 * (1 + retries) * (state["Type"] == "Task")

    worst_item = 2 + sum(map(most_events, per_item.values()))
    around_items = 6 * due.concurrency + sum(map(most_events, states.values())) + 4
    assert MAX_ROUND_ITEMS * worst_item + around_items < 25_000
