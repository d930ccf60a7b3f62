"""Lambda entry points. HOMEWATT_SERVICE says which service a function is."""

from functools import cache
from typing import TYPE_CHECKING, Any

from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit
from aws_lambda_powertools.utilities.batch import (
    BatchProcessor,
    EventType,
    process_partial_response,
)
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord

from homewatt.app.aws.deployment import Deployed, DeploymentSettings, deploy
from homewatt.shared import settings
from homewatt.shared.errors import Refusal
from homewatt.shared.ports.bus import Delivery
from homewatt.shared.runtime import logs
from homewatt.shared.runtime.running import retry_delay_s

if TYPE_CHECKING:
    from mangum import Mangum


def http(event: dict[str, Any], context: Any) -> dict[str, Any]:
    """API Gateway's HTTP API, payload format 2.0."""
    return _web()(event, context)


def queue(event: dict[str, Any], context: Any) -> Any:
    """A batch from the service's request or event queue, or else the scheduled tick."""
    if "Records" not in event:
        _deployed().runtime.tick()
        return {}
    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return process_partial_response(event, _handle, processor, context)


def _handle(record: SQSRecord) -> None:
    deployed = _deployed()
    envelope = deployed.bus.unpack(record.body)
    if record.event_source_arn.endswith("-requests"):
        deployed.bus.serve_request(envelope, deployed.runtime.answer)
        return
    try:
        deployed.runtime.hear(envelope)
    except Refusal:
        # Left alone, it would come back only after the queue's long visibility timeout.
        attempt = int(record.attributes.approximate_receive_count)
        delivery = Delivery(envelope, record.receipt_handle, attempt)
        deployed.bus.retry(deployed.runtime.name, delivery, retry_delay_s(attempt))
        raise


@cache
def _deployed() -> Deployed:
    configured = settings.load(DeploymentSettings)
    logs.configure(settings.load(settings.HostSettings).log_level)

    def measure(work: str, took_s: float, failed: bool) -> None:
        metrics = EphemeralMetrics(namespace="Homewatt", service=configured.service)
        metrics.add_metadata("work", work)
        metrics.add_metric("Duration", MetricUnit.Milliseconds, 1000 * took_s)
        metrics.add_metric("Failures", MetricUnit.Count, int(failed))
        metrics.flush_metrics()

    return deploy(configured, measure)


@cache
def _web() -> "Mangum":
    from mangum import Mangum

    return Mangum(_deployed().app(), lifespan="off")
