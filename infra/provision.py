"""Make the data plane on an emulator, straight from the template's definitions.

Emulators differ in how much of CloudFormation they run, but agree on these few calls.
"""

import json
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from botocore.exceptions import ClientError

from homewatt.app.aws.process import LEASE_S
from homewatt.shared.aws.clients import client, error_code
from infra.resources import BUCKET, Json

ACCOUNT = "000000000000"


def resolved(value: Any, stack: str, account: str = ACCOUNT) -> Any:
    """The value with CloudFormation's substitutions made."""
    if isinstance(value, list):
        return [resolved(item, stack, account) for item in value]
    if not isinstance(value, dict):
        return value
    if "Fn::Sub" not in value:
        return {key: resolved(item, stack, account) for key, item in value.items()}
    region = os.environ.get("AWS_DEFAULT_REGION", "us-east-1")
    known = {"StackName": stack, "AccountId": account, "Partition": "aws", "Region": region}
    known["URLSuffix"] = "amazonaws.com"
    text = value["Fn::Sub"]
    for name, replacement in known.items():
        text = text.replace(f"${{AWS::{name}}}", replacement)
    return text


def bucket_name(stack: str, account: str = ACCOUNT) -> str:
    return str(resolved({"Fn::Sub": BUCKET}, stack, account))


def provision(resources: Json, stack: str, account: str = ACCOUNT) -> None:
    """Safe to repeat."""
    if not os.environ.get("AWS_ENDPOINT_URL"):
        sys.exit(
            "This is for emulators: set AWS_ENDPOINT_URL. To deploy to AWS, run `make deploy`."
        )
    clients: dict[str, Any] = {}
    for definition in resources.values():
        if maker := _MAKERS.get(definition["Type"]):
            service, make = maker
            if service not in clients:
                clients[service] = client(service)
            try:
                make(clients[service], resolved(definition["Properties"], stack, account))
            except ClientError as error:
                if not any(word in error_code(error) for word in ("Already", "InUse")):
                    raise


def _table(dynamodb: Any, properties: Json) -> None:
    wanted = ("TableName", "BillingMode", "AttributeDefinitions", "KeySchema")
    dynamodb.create_table(**{name: properties[name] for name in wanted})


def _bucket(s3: Any, properties: Json) -> None:
    s3.create_bucket(Bucket=properties["BucketName"])
    with suppress(ClientError):
        cors = {"CORSRules": properties["CorsConfiguration"]["CorsRules"]}
        s3.put_bucket_cors(Bucket=properties["BucketName"], CORSConfiguration=cors)


def _queue(sqs: Any, properties: Json) -> None:
    name, attributes = properties.pop("QueueName"), properties
    attributes["VisibilityTimeout"] = LEASE_S  # the template's figure suits Lambda
    sqs.create_queue(QueueName=name, Attributes={k: json.dumps(v) for k, v in attributes.items()})


def _rule(events: Any, properties: Json) -> None:
    name, bus = properties["Name"], properties["EventBusName"]
    events.put_rule(
        Name=name, EventBusName=bus, EventPattern=json.dumps(properties["EventPattern"])
    )
    events.put_targets(Rule=name, EventBusName=bus, Targets=properties["Targets"])


def _state_machine(stepfunctions: Any, properties: Json) -> None:
    text = properties["DefinitionString"]
    for queue in set(re.findall(r"https://sqs[^\"]+/([\w-]+)", text)):
        url = client("sqs").get_queue_url(QueueName=queue)["QueueUrl"]
        text = re.sub(rf"https://sqs[^\"]+/{queue}", url, text)
    stepfunctions.create_state_machine(
        name=properties["StateMachineName"],
        definition=text,
        roleArn=f"arn:aws:iam::{ACCOUNT}:role/emulated",
    )


_MAKERS: dict[str, tuple[str, Callable[[Any, Json], None]]] = {
    "AWS::DynamoDB::Table": ("dynamodb", _table),
    "AWS::S3::Bucket": ("s3", _bucket),
    "AWS::SQS::Queue": ("sqs", _queue),
    "AWS::Events::EventBus": ("events", lambda events, p: events.create_event_bus(Name=p["Name"])),
    "AWS::Events::Rule": ("events", _rule),
    "AWS::StepFunctions::StateMachine": ("stepfunctions", _state_machine),
}
