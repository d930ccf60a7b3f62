"""The committed template agrees with the code, and keeps each service to its own data."""

import json
import re
from fnmatch import fnmatch

import pytest

from homewatt.shared.messages import SERVICES
from homewatt.shared.runtime.directory import HOMES, TOKENS
from homewatt.shared.runtime.service import discover
from infra.provision import resolved
from infra.routes import route_table
from infra.template import TEMPLATE, template


def test_the_template_has_not_drifted():
    assert json.loads(TEMPLATE.read_text()) == template(), "Run `make template`"


def test_every_route_has_a_key_of_its_own_that_api_gateway_accepts():
    resources = template()["Resources"].values()
    keys = [r["Properties"]["RouteKey"] for r in resources if r["Type"].endswith("::Route")]
    assert keys == ["$default", *route_table()]
    assert all(re.fullmatch(r"[A-Z]+ (/([\w.-]+|\{\w+\+?\}))+", key) for key in keys[1:])
    assert len({re.sub(r"\{\w+\}", "{}", key) for key in keys}) == len(keys) <= 300
    assert len(resources) <= 500


@pytest.mark.parametrize("service", SERVICES)
def test_a_role_reaches_no_other_services_rows_blobs_or_queues(service):
    role = json.loads(TEMPLATE.read_text())["Resources"][f"{service.title()}Role"]
    statements = resolved(
        role["Properties"]["Policies"][0]["PolicyDocument"]["Statement"], "s", "1"
    )

    def may(action, resource, partition=""):
        def grants(statement):
            limits = statement.get("Condition", {}).get("ForAllValues:StringLike", {})
            return (
                any(fnmatch(action, pattern) for pattern in statement["Action"])
                and any(fnmatch(resource, str(pattern)) for pattern in statement["Resource"])
                and any(fnmatch(partition, key) for key in limits.get("dynamodb:LeadingKeys", "*"))
            )

        return any(map(grants, statements))

    table = "arn:aws:dynamodb:us-east-1:1:table/s-"
    for owner in SERVICES:
        reach = [
            may("dynamodb:Query", table + owner, "home-1"),
            may("dynamodb:UpdateItem", table + owner, HOMES),
            may("dynamodb:GetItem", table + "replies", f"{owner}/1"),
            may("s3:GetObject", f"arn:aws:s3:::s-1/{owner}/home-1/blob"),
            may("sqs:ReceiveMessage", f"arn:aws:sqs:us-east-1:1:s-{owner}-events"),
        ]
        assert reach == [owner == service] * 5, owner
        machine = f"arn:aws:states:us-east-1:1:stateMachine:s-{owner}"
        fans_out = bool(discover(service).fan_outs)
        assert may("states:StartExecution", machine) == (owner == service and fans_out)
    assert may("dynamodb:GetItem", table + "router", TOKENS)
