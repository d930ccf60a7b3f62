"""What each service's role may do: its own table, folder and queues, and little else."""

from typing import Any

from homewatt.shared.hosting.directory import HOMES, TOKENS
from homewatt.shared.messages import ServiceName
from homewatt.shared.ports.blobs import TRANSIT, UPLOADS
from infra.resources import BUCKET, NAMES, Json, arn, logical, queue_arn, resource, sub

_READ_ROWS = ["dynamodb:GetItem", "dynamodb:Query"]
_WRITE_ROWS = ["dynamodb:UpdateItem", "dynamodb:DeleteItem", "dynamodb:ConditionCheckItem"]
_USE_QUEUE = [
    "sqs:ChangeMessageVisibility",
    "sqs:DeleteMessage",
    "sqs:GetQueueAttributes",
    "sqs:GetQueueUrl",
    "sqs:ReceiveMessage",
]


def allow(actions: list[str], *resources: Any, **more: Any) -> Json:
    return {"Effect": "Allow", "Action": actions, "Resource": list(resources), **more}


def document(statements: list[Json]) -> Json:
    return {"Version": "2012-10-17", "Statement": statements}


def role(assumed_by: str, statements: list[Json]) -> Json:
    trust = {"Effect": "Allow", "Principal": {"Service": assumed_by}, "Action": "sts:AssumeRole"}
    policy = {"PolicyName": "least-privilege", "PolicyDocument": document(statements)}
    return resource(
        "IAM::Role", {"AssumeRolePolicyDocument": document([trust]), "Policies": [policy]}
    )


def service_statements(service: ServiceName) -> list[Json]:
    bucket = f"arn:${{AWS::Partition}}:s3:::{BUCKET}"
    replies = _table(NAMES.replies_table)
    statements = [
        allow(_READ_ROWS + _WRITE_ROWS, _table(NAMES.table(service))),
        allow(_READ_ROWS, _table(NAMES.table("router")), Condition=_partitions(HOMES, TOKENS)),
        allow(["dynamodb:GetItem"], replies, Condition=_partitions(f"{service}/*")),
        allow(["dynamodb:PutItem"], replies),
        allow(
            ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"],
            *(sub(f"{bucket}/{prefix}*") for prefix in (f"{service}/", TRANSIT, UPLOADS)),
        ),
        # Unconditional, because without it S3 answers 403, not 404, for a key that is not there.
        allow(["s3:ListBucket"], sub(bucket)),
        allow(["events:PutEvents"], arn("events", f"event-bus/{NAMES.bus}")),
        allow(_USE_QUEUE, *(queue_arn(service, kind) for kind in ("events", "requests", "dead"))),
        allow(["sqs:SendMessage"], queue_arn(service, "events")),
        allow(["secretsmanager:GetSecretValue"], {"Ref": "ProviderKeys"}),
        allow(
            ["logs:CreateLogStream", "logs:PutLogEvents"],
            {"Fn::GetAtt": [logical(service, "Logs"), "Arn"]},
        ),
    ]
    if service == "knowledge":
        statements.append(allow(["es:ESHttp*"], arn("es", "domain/${AWS::StackName}/*")))
    return statements


def workflow_statements(service: ServiceName) -> list[Json]:
    machine = NAMES.state_machine(service)
    return [
        allow(["states:StartExecution"], arn("states", f"stateMachine:{machine}")),
        allow(["states:StopExecution"], arn("states", f"execution:{machine}:*")),
        # These name no resource. The task's token, sent only to this service, is the authority.
        allow(["states:SendTaskSuccess", "states:SendTaskFailure"], "*"),
    ]


def state_machine_role(service: ServiceName) -> Json:
    return role("states.amazonaws.com", [allow(["sqs:SendMessage"], queue_arn(service, "events"))])


def queue_policy(service: ServiceName) -> Json:
    """Only the service's own rules may put messages on its queues."""
    queues = {"events": "EventQueue", "requests": "RequestQueue", "dead": "DeadQueue"}
    own_rules = arn("events", f"rule/{NAMES.bus}/${{AWS::StackName}}-{service}-*")
    statement = allow(
        ["sqs:SendMessage"],
        "*",  # in a queue's own policy, this is that queue
        Principal={"Service": "events.amazonaws.com"},
        Condition={"ArnLike": {"aws:SourceArn": own_rules}},
    )
    urls = [{"Ref": logical(service, part)} for part in queues.values()]
    return resource("SQS::QueuePolicy", {"Queues": urls, "PolicyDocument": document([statement])})


def _table(name: str) -> Json:
    return arn("dynamodb", f"table/{name}")


def _partitions(*patterns: str) -> Json:
    return {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": list(patterns)}}
