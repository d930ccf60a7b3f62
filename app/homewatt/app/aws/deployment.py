"""One service on the AWS adapters."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from homewatt.shared import settings
from homewatt.shared.aws.blobs import S3Blobs
from homewatt.shared.aws.bus import AwsBus
from homewatt.shared.aws.clients import client, reaching
from homewatt.shared.aws.names import Names
from homewatt.shared.aws.store import DynamoStore
from homewatt.shared.aws.workflow import StepFunctionsWorkflow
from homewatt.shared.hosting.directory import Directory
from homewatt.shared.hosting.ports import Ports
from homewatt.shared.messages import ServiceName
from homewatt.shared.runtime.running import Runtime
from homewatt.shared.runtime.service import discover
from homewatt.shared.workflow.queue import host_workflow

if TYPE_CHECKING:
    import httpx2
    from fastapi import FastAPI


class DeploymentSettings(settings.Settings):
    service: ServiceName
    bucket: str
    stack: str = "homewatt"
    # How the state machines' ARNs begin. The default is an emulator's.
    state_machines: str = "arn:aws:states:us-east-1:000000000000:stateMachine:"
    public_url: str = "http://127.0.0.1:8000"
    storage_url: str | None = None  # where clients reach S3, if not where the services do
    secret_id: str | None = None


@dataclass(frozen=True)
class Deployed:
    runtime: Runtime
    bus: AwsBus

    def app(self) -> "FastAPI":
        from homewatt.shared.http.access import Policy
        from homewatt.shared.http.app import build_app

        return build_app([self.runtime], Policy.configured())


def deploy(
    configured: DeploymentSettings, measure: Callable[[str, float, bool], None] | None = None
) -> Deployed:
    if configured.secret_id:
        _adopt_secret(configured.secret_id)

    def public_api() -> "httpx2.Client":
        import httpx2

        return httpx2.Client(base_url=configured.public_url, timeout=35)

    names, dynamodb = Names(configured.stack), client("dynamodb")
    blobs = S3Blobs(client("s3"), configured.bucket)
    bus = AwsBus(client("events"), client("sqs"), dynamodb, blobs, names)
    outside = configured.storage_url
    state_machine = configured.state_machines + names.state_machine(configured.service)
    ports = Ports(
        store=DynamoStore(dynamodb, names.table(configured.service)),
        blobs=blobs,
        bus=bus,
        directory=Directory(DynamoStore(dynamodb, names.table("router"))),
        public_api=public_api,
        resources={host_workflow: StepFunctionsWorkflow(state_machine)},
        transfers=S3Blobs(client("s3", outside), configured.bucket) if outside else blobs,
        measure=measure,
        halts_after_reply="AWS_LAMBDA_FUNCTION_NAME" in os.environ,
    )
    runtime = Runtime(discover(configured.service), ports)
    settings.check_all()
    return Deployed(runtime, bus)


def _adopt_secret(secret_id: str) -> None:
    """The secret is a JSON object of settings, such as {"OPENAI_API_KEY": "..."}."""
    with reaching("Secrets Manager"):
        text = client("secretsmanager").get_secret_value(SecretId=secret_id)["SecretString"]
    os.environ.update({name: str(value) for name, value in json.loads(text).items()})
