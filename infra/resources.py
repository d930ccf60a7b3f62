"""The tables, bucket, bus, rules and queues, as CloudFormation resources.

The template and every local stack are made from these same definitions.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from homewatt.shared.aws.names import EVENT_SOURCE, EVERYONE, REQUEST_SOURCE, Names, QueueKind
from homewatt.shared.messages import ServiceName
from homewatt.shared.ports.blobs import TRANSIT, UPLOADS
from homewatt.shared.ports.bus import MAX_ATTEMPTS
from homewatt.shared.workflow.port import ItemDue
from infra.state_machine import definition

Json = dict[str, Any]

NAMES = Names("${AWS::StackName}")
BUCKET = "${AWS::StackName}-${AWS::AccountId}"
WORKER_TIMEOUT_S = 900
TWO_WEEKS_S = 14 * 86_400
# Names are fixed, so whatever a failed first deployment kept would block the second.
_KEPT = {"DeletionPolicy": "RetainExceptOnCreate", "UpdateReplacePolicy": "Retain"}


def sub(text: str) -> Json:
    return {"Fn::Sub": text}


def arn(service: str, resource: str) -> Json:
    return sub(f"arn:${{AWS::Partition}}:{service}:${{AWS::Region}}:${{AWS::AccountId}}:{resource}")


def queue_arn(service: ServiceName, kind: QueueKind) -> Json:
    return arn("sqs", NAMES.queue(service, kind))


def logical(service: ServiceName, part: str) -> str:
    return service.title() + part


def resource(
    kind: str, properties: Json, depends_on: Sequence[str] = (), keep: bool = False
) -> Json:
    return (
        {"Type": f"AWS::{kind}", "Properties": properties}
        | ({"DependsOn": list(depends_on)} if depends_on else {})
        | (_KEPT if keep else {})
    )


def data_plane(listens_to: Mapping[ServiceName, Sequence[str]]) -> Json:
    """In the order in which they can be made."""
    resources = {
        "Bucket": _bucket(),
        "Bus": resource("Events::EventBus", {"Name": sub(NAMES.bus)}),
        "RepliesTable": resource(
            "DynamoDB::Table",
            _table(NAMES.replies_table, pk="HASH")
            | {"TimeToLiveSpecification": {"AttributeName": "expires_at", "Enabled": True}},
        ),
    }
    for service in listens_to:
        resources[logical(service, "Table")] = resource(
            "DynamoDB::Table",
            _table(NAMES.table(service), pk="HASH", sk="RANGE")
            | {"PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": True}},
            keep=True,
        )
        resources |= _queues(service) | _rules(service, listens_to[service])
        if fans_out(listens_to[service]):
            resources[logical(service, "StateMachine")] = _state_machine(service)
    return resources


def fans_out(listens_to: Sequence[str]) -> bool:
    return ItemDue.__name__ in listens_to


def _state_machine(service: ServiceName) -> Json:
    host = "https://sqs.${AWS::Region}.${AWS::URLSuffix}"
    queue_url = f"{host}/${{AWS::AccountId}}/{NAMES.queue(service, 'events')}"
    properties = {
        "StateMachineName": sub(NAMES.state_machine(service)),
        "DefinitionString": sub(json.dumps(definition(queue_url, WORKER_TIMEOUT_S + 60))),
        "RoleArn": {"Fn::GetAtt": [logical(service, "StateMachineRole"), "Arn"]},
    }
    return resource("StepFunctions::StateMachine", properties, [logical(service, "EventQueue")])


def _bucket() -> Json:
    blocks = ("BlockPublicAcls", "BlockPublicPolicy", "IgnorePublicAcls", "RestrictPublicBuckets")
    expiries = [
        {"Prefix": p, "ExpirationInDays": 1, "Status": "Enabled"} for p in (TRANSIT, UPLOADS)
    ]
    # The page posts large files to a presigned form, which is its own credential.
    from_pages = {"AllowedMethods": ["GET", "POST"], "AllowedOrigins": ["*"]}
    properties = {
        "BucketName": sub(BUCKET),
        "PublicAccessBlockConfiguration": dict.fromkeys(blocks, True),
        "LifecycleConfiguration": {"Rules": expiries},
        "CorsConfiguration": {"CorsRules": [from_pages]},
    }
    return resource("S3::Bucket", properties, keep=True)


def _table(name: str, **keys: str) -> Json:
    return {
        "TableName": sub(name),
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": [{"AttributeName": key, "AttributeType": "S"} for key in keys],
        "KeySchema": [{"AttributeName": key, "KeyType": kind} for key, kind in keys.items()],
    }


def _queues(service: ServiceName) -> Json:
    def queue(kind: QueueKind, retention_s: int, **more: Any) -> Json:
        name = sub(NAMES.queue(service, kind))
        properties = {"QueueName": name, "MessageRetentionPeriod": retention_s, **more}
        return resource("SQS::Queue", properties, [] if kind == "dead" else [dead])

    dead = logical(service, "DeadQueue")
    redrive = {"deadLetterTargetArn": queue_arn(service, "dead"), "maxReceiveCount": MAX_ATTEMPTS}
    return {
        dead: queue("dead", TWO_WEEKS_S),
        logical(service, "EventQueue"): queue(
            "events", TWO_WEEKS_S, VisibilityTimeout=6 * WORKER_TIMEOUT_S, RedrivePolicy=redrive
        ),
        # A request is worthless after its deadline, so it simply expires.
        logical(service, "RequestQueue"): queue(
            "requests", 300, VisibilityTimeout=WORKER_TIMEOUT_S
        ),
    }


def _rules(service: ServiceName, listens_to: Sequence[str]) -> Json:
    def rule(kind: QueueKind, part: str, pattern: Json, **target: Any) -> Json:
        properties = {
            "Name": sub(NAMES.queue(service, kind)),
            "EventBusName": sub(NAMES.bus),
            "EventPattern": pattern,
            "Targets": [{"Id": kind, "Arn": queue_arn(service, kind), **target}],
        }
        return resource("Events::Rule", properties, ["Bus", logical(service, part)])

    events = {
        "source": [EVENT_SOURCE],
        "detail-type": list(listens_to),
        "detail": {"to": [EVERYONE, service]},
    }
    requests = {"source": [REQUEST_SOURCE], "detail": {"to": [service]}}
    undeliverable = {"Arn": queue_arn(service, "dead")}
    return {
        logical(service, "EventRule"): rule(
            "events", "EventQueue", events, DeadLetterConfig=undeliverable
        ),
        logical(service, "RequestRule"): rule("requests", "RequestQueue", requests),
    }
