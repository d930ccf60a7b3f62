"""Each service's Lambda handlers, alone, with the events that AWS would send."""

import base64
import gzip
import json
import logging
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from homewatt.app.aws import handlers
from homewatt.app.aws.deployment import DeploymentSettings, deploy
from homewatt.app.aws.first_token import first_token
from homewatt.shared.contracts.homes import HomeDeleted
from homewatt.shared.contracts.runtime import DescribeService
from homewatt.shared.home import Home
from homewatt.shared.messages import SERVICES
from homewatt.shared.runtime import logs
from infra.resources import data_plane
from infra.routes import subscriptions
from tests.lambda_events import http_event, sqs_event
from tests.moto_aws import moto_aws

pytestmark = pytest.mark.stack

A_ROUTE = {
    "router": "/v1/homes",
    "analysis": "/v1/tariff-examples",
    "knowledge": "/v1/homes/nowhere/documents",
    "control": "/v1/homes/nowhere/devices",
    "occupant": "/agents/",
    "eval": "/v1/evaluations",
}


@pytest.fixture(scope="module")
def aws():
    with moto_aws(data_plane(subscriptions()), "lambda") as aws:
        yield aws


@pytest.fixture(params=SERVICES)
def service(request, aws, monkeypatch):
    monkeypatch.setenv("HOMEWATT_SERVICE", request.param)
    monkeypatch.setenv("HOMEWATT_STACK", aws.names.stack)
    monkeypatch.setenv("HOMEWATT_BUCKET", aws.bucket)
    yield request.param
    handlers._web.cache_clear()
    handlers._deployed.cache_clear()
    logs.configure("WARNING", logging.NullHandler())


def batch(aws, service, kind):
    name = aws.names.queue(service, kind)
    url = aws.sqs.get_queue_url(QueueName=name)["QueueUrl"]
    options = {
        "WaitTimeSeconds": 5,
        "MaxNumberOfMessages": 10,
        "MessageSystemAttributeNames": ["All"],
    }
    return sqs_event(name, aws.sqs.receive_message(QueueUrl=url, **options)["Messages"])


def test_http_checks_the_token_and_reaches_the_skill(aws, service):
    headers = {"Authorization": f"Bearer {first_token(aws.names.stack)}"}
    assert handlers.http(http_event("GET", A_ROUTE[service]), None)["statusCode"] == 401
    for _ in range(2):  # a warm function must answer again
        reply = handlers.http(http_event("GET", A_ROUTE[service], headers), None)
        assert reply["statusCode"] == 200 or json.loads(reply["body"])["code"] == "NO_SUCH_HOME"


@pytest.mark.parametrize("service", ["router"], indirect=True)
def test_the_page_its_compressed_files_its_cookie_and_mcp_pass_through_api_gateway(aws, service):
    page = handlers.http(http_event("GET", "/"), None)
    script = "/" + re.search(r'"([^"]*static/[^"]+\.js)"', page["body"])[1]
    zipped = handlers.http(http_event("GET", script, {"Accept-Encoding": "gzip"}), None)
    plain = handlers.http(http_event("GET", script), None)
    assert gzip.decompress(base64.b64decode(zipped["body"])).decode() == plain["body"]

    token = first_token(aws.names.stack)
    secret = json.dumps({"secret": token}).encode()
    event = http_event("POST", "/v1/session", {"X-Requested-With": "page"}, secret)
    (cookie,) = handlers.http(event, None)["cookies"]
    assert "Secure" in cookie
    signed_in = http_event("GET", "/v1/homes") | {"cookies": ["a=b", cookie.split(";")[0]]}
    assert handlers.http(signed_in, None)["statusCode"] == 200

    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    headers["Accept"] = "application/json, text/event-stream"
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}).encode()
    for _ in range(2):
        assert handlers.http(http_event("POST", "/mcp", headers, ping), None)["statusCode"] == 200


def test_the_queue_handler_answers_requests_ticks_and_reports_only_failed_events(
    aws, service, capsys
):
    asker = deploy(DeploymentSettings(service="eval" if service == "router" else "router"))
    ctx = asker.runtime.context()
    with ThreadPoolExecutor() as pool:
        manifest = pool.submit(ctx.ask, DescribeService(), service=service)
        assert handlers.queue(batch(aws, service, "requests"), None) == {"batchItemFailures": []}
    assert manifest.result().service == service
    assert '"Namespace":"Homewatt"' in capsys.readouterr().out

    gone = ctx.in_home(Home(id="gone", name="gone", timezone="UTC"))
    from_the_future = gone.envelope(HomeDeleted(), service).model_copy(update={"version": 99})
    aws.bus.publish([gone.envelope(HomeDeleted(), service), from_the_future])
    events = batch(aws, service, "events")
    failed = [r["messageId"] for r in events["Records"] if from_the_future.id in r["body"]]
    assert len(events["Records"]) == 2
    assert handlers.queue(events, None) == {"batchItemFailures": [{"itemIdentifier": failed[0]}]}
    assert handlers.queue({"source": "aws.events", "detail-type": "Scheduled Event"}, None) == {}


def test_the_first_token_follows_aws_region_and_says_when_there_is_no_such_stack(aws):
    command = [sys.executable, "-m", "homewatt.app.aws.first_token", "--stack"]
    environment = {k: v for k, v in os.environ.items() if k != "AWS_DEFAULT_REGION"}
    found, missing = (
        subprocess.run([*command, stack], env=environment, capture_output=True, text=True)
        for stack in (aws.names.stack, "other")
    )
    assert found.stdout.startswith("hw_")
    assert missing.returncode == 1 and missing.stderr.startswith("The stack other was not reached")


def test_a_service_loads_no_other_service_and_no_heavy_library(service):
    script = "import sys, homewatt.app.aws.handlers as h; h._web(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    heavy = {"pandas", "scipy", "pvlib", "highspy", "onnxruntime", "openai", "anthropic", "mcp"}
    others = {f"homewatt.{other}" for other in SERVICES if other != service}
    assert not (heavy | others) & set(done.stdout.split())
