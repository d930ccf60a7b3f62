"""The Bus port on EventBridge and SQS. Replies come back through a table."""

import json
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from botocore.exceptions import ClientError

from homewatt.shared.aws.clients import error_code, reaching
from homewatt.shared.aws.names import (
    EVENT_SOURCE,
    EVERYONE,
    REQUEST_SOURCE,
    Names,
    QueueKind,
)
from homewatt.shared.aws.workflow import for_task
from homewatt.shared.clock import real_time
from homewatt.shared.errors import Unavailable
from homewatt.shared.messages import ServiceName
from homewatt.shared.ports.blobs import TRANSIT, Blobs
from homewatt.shared.ports.bus import (
    MAX_ATTEMPTS,
    MAX_EVENT_BYTES,
    Delivery,
    Envelope,
    Outcome,
    event_text,
)

ENTRIES_PER_CALL = 3  # three of the largest events stay under PutEvents' 1 MB
REPLY_LIFE_S = 86_400
PICK_UP_S = 20  # longer than a cold start
_IN_BLOB = "@"  # no JSON text starts with this


class AwsBus:
    def __init__(self, events: Any, sqs: Any, dynamodb: Any, blobs: Blobs, names: Names) -> None:
        self._events, self._sqs, self._dynamodb = events, sqs, dynamodb
        self._blobs, self._names = blobs, names
        self._urls: dict[str, str] = {}

    def publish(self, envelopes: Sequence[Envelope]) -> None:
        entries = [self._entry(EVENT_SOURCE, e, event_text(e)) for e in envelopes]
        for first in range(0, len(entries), ENTRIES_PER_CALL):
            self._put_events(entries[first : first + ENTRIES_PER_CALL])

    def receive(self, service: ServiceName, wait_s: float = 0) -> Delivery | None:
        for message in self._messages(service, "events", wait_s):
            attempt = int(message["Attributes"]["ApproximateReceiveCount"])
            return Delivery(self.unpack(message["Body"]), message["ReceiptHandle"], attempt)
        return None

    def settle(self, service: ServiceName, delivery: Delivery) -> None:
        self._delete(service, "events", delivery.receipt)

    def retry(self, service: ServiceName, delivery: Delivery, delay_s: int) -> None:
        """SQS itself moves a message aside, when it next comes up after its last attempt."""
        self.hide(service, delivery, delay_s if delivery.attempt < MAX_ATTEMPTS else 0)

    def hide(self, service: ServiceName, delivery: Delivery, for_s: int) -> None:
        with reaching("SQS"):
            self._sqs.change_message_visibility(
                QueueUrl=self._url(service, "events"),
                ReceiptHandle=delivery.receipt,
                VisibilityTimeout=for_s,
            )

    def dead_letters(self, service: ServiceName) -> list[Envelope]:
        """SQS cannot list, so the letters are taken and at once put back."""
        messages = list(self._dead(service))
        with reaching("SQS"):
            for message in messages:
                self._sqs.change_message_visibility(
                    QueueUrl=self._url(service, "dead"),
                    ReceiptHandle=message["ReceiptHandle"],
                    VisibilityTimeout=0,
                )
        return [self.unpack(message["Body"]) for message in messages]

    def redrive(self, service: ServiceName) -> int:
        messages = list(self._dead(service))
        for message in messages:
            with reaching("SQS"):
                self._sqs.send_message(
                    QueueUrl=self._url(service, "events"), MessageBody=message["Body"]
                )
            self._delete(service, "dead", message["ReceiptHandle"])
        return len(messages)

    def request(self, service: ServiceName, envelope: Envelope) -> Outcome:
        packed = envelope.model_copy(
            update={"body": self._shrunk(envelope.body), "target": service}
        )
        self._put_events([self._entry(REQUEST_SOURCE, packed, packed.model_dump_json())])
        pause_s, withdraw_at_s = 0.02, time.monotonic() + PICK_UP_S
        while envelope.deadline and real_time() < envelope.deadline:
            time.sleep(pause_s)
            pause_s = min(0.25, 1.3 * pause_s)
            with reaching("DynamoDB"):
                reply = self._dynamodb.get_item(
                    TableName=self._names.replies_table,
                    Key=_reply_key(envelope),
                    ConsistentRead=True,
                ).get("Item", {})
            if "body" in reply:
                return Outcome(
                    status=int(reply["status"]["N"]), body=self._whole(reply["body"]["S"])
                )
            if not reply and time.monotonic() > withdraw_at_s and self._claim(envelope):
                break  # nobody took it, and now nobody can
        raise Unavailable(f"The {service} service is unavailable. Try again in a minute.")

    def serve_request(self, request: Envelope, answer: Callable[[Envelope], Outcome]) -> None:
        """Answer a request at most once: the first copy claims the reply's row."""
        if request.deadline is None or request.deadline < real_time() or not self._claim(request):
            return
        outcome = answer(request.model_copy(update={"body": self._whole(request.body)}))
        item = _reply_row(request)
        item |= {"status": {"N": str(outcome.status)}, "body": {"S": self._shrunk(outcome.body)}}
        with reaching("DynamoDB"):
            self._dynamodb.put_item(TableName=self._names.replies_table, Item=item)

    def take_request(self, service: ServiceName, wait_s: float) -> Envelope | None:
        """For a process that polls; Lambda is handed its requests."""
        for message in self._messages(service, "requests", wait_s):
            self._delete(service, "requests", message["ReceiptHandle"])
            return self.unpack(message["Body"])
        return None

    @staticmethod
    def unpack(message_body: str) -> Envelope:
        detail = json.loads(message_body)["detail"]
        envelope = Envelope.model_validate(detail["envelope"])
        return for_task(envelope, detail["task"]) if "task" in detail else envelope

    def _claim(self, request: Envelope) -> bool:
        with reaching("DynamoDB"):
            try:
                self._dynamodb.put_item(
                    TableName=self._names.replies_table,
                    Item=_reply_row(request),
                    ConditionExpression="attribute_not_exists(pk)",
                )
            except ClientError as error:
                if error_code(error) == "ConditionalCheckFailedException":
                    return False
                raise
        return True

    def _entry(self, source: str, envelope: Envelope, text: str) -> dict[str, str]:
        return {
            "EventBusName": self._names.bus,
            "Source": source,
            "DetailType": envelope.type,
            "Detail": f'{{"to":"{envelope.target or EVERYONE}","envelope":{text}}}',
        }

    def _put_events(self, entries: list[dict[str, str]]) -> None:
        """A call that succeeds can still hold entries that failed."""
        for attempt in range(4):
            time.sleep(0.05 * attempt)
            with reaching("EventBridge"):
                results = self._events.put_events(Entries=entries)["Entries"]
            entries = [
                e for e, result in zip(entries, results, strict=True) if result.get("ErrorCode")
            ]
            if not entries:
                return
        raise Unavailable("EventBridge refused a message. Try again shortly.")

    def _shrunk(self, body: str) -> str:
        """A long body travels as a reference to a blob. Half the limit leaves room for escapes."""
        if len(body.encode()) <= MAX_EVENT_BYTES // 2:
            return body
        key = TRANSIT + secrets.token_hex(16)
        self._blobs.put(key, body.encode())
        return _IN_BLOB + key

    def _whole(self, body: str) -> str:
        return (self._blobs.get(body[1:]) or b"").decode() if body.startswith(_IN_BLOB) else body

    def _url(self, service: ServiceName, kind: QueueKind) -> str:
        name = self._names.queue(service, kind)
        if name not in self._urls:
            self._urls[name] = self._sqs.get_queue_url(QueueName=name)["QueueUrl"]
        return self._urls[name]

    def _messages(
        self, service: ServiceName, kind: QueueKind, wait_s: float, **options: int
    ) -> list[Any]:
        with reaching("SQS"):
            reply = self._sqs.receive_message(
                QueueUrl=self._url(service, kind),
                WaitTimeSeconds=int(wait_s),
                MessageSystemAttributeNames=["ApproximateReceiveCount"],
                **options,
            )
        return list(reply.get("Messages", []))

    def _dead(self, service: ServiceName) -> Iterator[Any]:
        """Up to a thousand. Without a wait, SQS asks only some servers and may miss letters."""
        for _ in range(100):
            messages = self._messages(
                service, "dead", 1, MaxNumberOfMessages=10, VisibilityTimeout=30
            )
            if not messages:
                return
            yield from messages

    def _delete(self, service: ServiceName, kind: QueueKind, receipt: str) -> None:
        with reaching("SQS"):
            self._sqs.delete_message(QueueUrl=self._url(service, kind), ReceiptHandle=receipt)


def _reply_row(request: Envelope) -> dict[str, Any]:
    return _reply_key(request) | {"expires_at": {"N": str(int(time.time()) + REPLY_LIFE_S)}}


def _reply_key(request: Envelope) -> dict[str, Any]:
    """The asker's name leads, so that a policy can keep each service to its own replies."""
    return {"pk": {"S": f"{request.source}/{request.id}"}}
