"""The state machine that runs one round of a fanned-out job."""

from typing import Any

from homewatt.shared.workflow.port import ITEM_ATTEMPTS, MAX_CONCURRENCY


def definition(queue_url: str, item_timeout_s: int) -> dict[str, Any]:
    """Up to 40 lanes run side by side, each an item at a time.

    Lanes bound a job's concurrency because emulators ignore a Map's MaxConcurrencyPath.
    """
    send = "arn:${AWS::Partition}:states:::sqs:sendMessage"
    task = {"index.$": "$.index", "token.$": "$$.Task.Token"}
    run_item = {
        "Type": "Task",
        "Resource": f"{send}.waitForTaskToken",
        "Parameters": {
            "QueueUrl": queue_url,
            "MessageBody": {"detail": {"envelope.$": "$.envelope", "task": task}},
        },
        "TimeoutSeconds": item_timeout_s,
        "Retry": [_retry(ITEM_ATTEMPTS - 1)],
        "Catch": [{"ErrorEquals": ["States.ALL"], "Next": "GiveUpOnItem"}],
        "End": True,
    }
    each_item = {
        "Type": "Map",
        "ItemsPath": "$.indexes",
        "MaxConcurrency": 1,
        "ItemSelector": {"index.$": "$$.Map.Item.Value", "envelope.$": "$.envelope"},
        "ItemProcessor": {
            "ProcessorConfig": {"Mode": "INLINE"},
            "StartAt": "RunItem",
            "States": {
                "RunItem": run_item,
                "GiveUpOnItem": {"Type": "Pass", "Result": {"gave_up": True}, "End": True},
            },
        },
        "End": True,
    }
    each_lane = {
        "Type": "Map",
        "ItemsPath": "$.lanes",
        "MaxConcurrency": MAX_CONCURRENCY,
        "ItemSelector": {"indexes.$": "$$.Map.Item.Value", "envelope.$": "$.item_due"},
        "ItemProcessor": {
            "ProcessorConfig": {"Mode": "INLINE"},
            "StartAt": "EachItem",
            "States": {"EachItem": each_item},
        },
        "ResultPath": "$.lanes",
        "Catch": [{"ErrorEquals": ["States.ALL"], "ResultPath": "$.error", "Next": "EndRound"}],
        "Next": "EndRound",
    }
    end_round = {
        "Type": "Task",
        "Resource": send,
        "Parameters": {
            "QueueUrl": queue_url,
            "MessageBody": {"detail": {"envelope.$": "$.round_ended"}},
        },
        "Retry": [_retry(6)],
        "End": True,
    }
    return {"StartAt": "EachLane", "States": {"EachLane": each_lane, "EndRound": end_round}}


def _retry(times: int) -> dict[str, Any]:
    return {
        "ErrorEquals": ["States.ALL"],
        "MaxAttempts": times,
        "IntervalSeconds": 1,
        "BackoffRate": 3,
    }
