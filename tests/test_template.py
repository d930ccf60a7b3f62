"""The committed template agrees with the code, and keeps each service to its own data."""

import json
from fnmatch import fnmatch

import pytest

from homewatt.shared.directory import HOMES, TOKENS
from homewatt.shared.messages import SERVICES
from infra.provision import resolved
from infra.template import TEMPLATE, template


def test_the_template_has_not_drifted():
    assert json.loads(TEMPLATE.read_text()) == template(), "Run `make template`"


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
    assert may("dynamodb:GetItem", table + "router", TOKENS)
