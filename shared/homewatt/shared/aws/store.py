"""The Store port on a DynamoDB table."""

import random
import time
from collections.abc import Sequence
from typing import Any

from botocore.exceptions import ClientError

from homewatt.shared.aws.clients import error_code, reaching
from homewatt.shared.ports.store import NEW, Row, Write, check_limits, lost_race

_ATTEMPTS_WHEN_CONTENDED = 6


class DynamoStore:
    def __init__(self, dynamodb: Any, table: str) -> None:
        self._dynamodb, self._table = dynamodb, table

    def get(self, partition: str, key: str) -> Row | None:
        with reaching("DynamoDB"):
            reply = self._dynamodb.get_item(**self._address(partition, key), ConsistentRead=True)
        return _row(reply["Item"]) if "Item" in reply else None

    def page(
        self, partition: str, prefix: str, after: str | None, limit: int, descending: bool = False
    ) -> list[Row]:
        # A range, and not a start key, because DynamoDB refuses one that lies outside the query.
        low, high = prefix or "\0", prefix + "\U0010ffff"
        if after:
            low, high = (low, min(high, after)) if descending else (max(low, after), high)
        if low > high:
            return []
        query: dict[str, Any] = {
            "TableName": self._table,
            "KeyConditionExpression": "pk = :partition AND sk BETWEEN :low AND :high",
            "ExpressionAttributeValues": {
                ":partition": {"S": partition},
                ":low": {"S": low},
                ":high": {"S": high},
            },
            "ScanIndexForward": not descending,
            "ConsistentRead": True,
        }
        rows: list[Row] = []
        while len(rows) < limit:
            with reaching("DynamoDB"):
                reply = self._dynamodb.query(**query, Limit=limit - len(rows) + 1)
            rows += (row for row in map(_row, reply["Items"]) if row.key != after)
            if "LastEvaluatedKey" not in reply:
                break
            query["ExclusiveStartKey"] = reply["LastEvaluatedKey"]
        return rows[:limit]

    def commit(self, writes: Sequence[Write]) -> None:
        check_limits(writes)
        if not writes:
            return
        actions = [self._action(write) for write in writes]
        for attempt in range(_ATTEMPTS_WHEN_CONTENDED):
            with reaching("DynamoDB"):
                try:
                    self._dynamodb.transact_write_items(TransactItems=actions)
                    return
                except ClientError as error:
                    if "ConditionalCheckFailed" in str(error.response):
                        raise lost_race() from None
                    if error_code(error) != "TransactionCanceledException":
                        raise
            time.sleep(random.uniform(0, 0.02 * 2**attempt))  # another transaction held a row
        raise lost_race()

    def _address(self, partition: str, key: str) -> dict[str, Any]:
        return {"TableName": self._table, "Key": {"pk": {"S": partition}, "sk": {"S": key}}}

    def _action(self, write: Write) -> dict[str, Any]:
        action, values = self._address(write.partition, write.key), {}
        if write.expected_version == NEW:
            action["ConditionExpression"] = "attribute_not_exists(pk)"
        elif write.expected_version is not None:
            action["ConditionExpression"] = "version = :expected"
            values[":expected"] = {"N": str(write.expected_version)}
        if write.kind == "put":
            action["UpdateExpression"] = "SET body = :body ADD version :one"
            values |= {":body": {"S": write.body}, ":one": {"N": "1"}}
        if values:
            action["ExpressionAttributeValues"] = values
        return {
            {"put": "Update", "delete": "Delete", "check": "ConditionCheck"}[write.kind]: action
        }


def _row(item: dict[str, Any]) -> Row:
    return Row(item["sk"]["S"], item["body"]["S"], int(item["version"]["N"]))
