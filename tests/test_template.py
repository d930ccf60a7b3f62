"""The committed template agrees with the code, and keeps each service to its own data."""

import json
import re
from fnmatch import fnmatch

import pytest

from homewatt.shared.hosting.directory import HOMES, TOKENS
from homewatt.shared.messages import SERVICES
from homewatt.shared.runtime.service import discover
from homewatt.shared.workflow import FanOut
from infra import opensearch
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
    variables = {}  # by what comes before them, whatever the method
    for path in (key.split()[1] for key in keys[1:]):
        for found in re.finditer(r"\{.*?\}", path):
            variables.setdefault(path[: found.start()], set()).add(found[0])
    assert {before: names for before, names in variables.items() if len(names) > 1} == {}


def test_each_route_reaches_its_own_service():
    table = route_table()
    keys = sorted(table, key=lambda key: ("+}" in key, key.count("{")))
    patterns = {re.sub(r"\{\w+\}", "[^/]+", key).replace("{proxy+}", ".*"): key for key in keys}
    for service in SERVICES:
        for skill in (skill for skill in discover(service).skills.values() if skill.path):
            request = f"{skill.method} {skill.path}"
            key = next((key for each, key in patterns.items() if re.fullmatch(each, request)), None)
            assert table.get(key, "router") == service, request


def test_data_is_kept_unless_the_stack_never_came_up():
    resources = template()["Resources"]
    kept = {name: r["DeletionPolicy"] for name, r in resources.items() if "DeletionPolicy" in r}
    tables = [f"{service.title()}Table" for service in SERVICES]
    assert kept == dict.fromkeys(["Bucket", *tables], "RetainExceptOnCreate")


def test_opensearch_is_the_version_that_is_tested():
    version = opensearch.PACKAGE.partition("=")[2]
    search = template()["Resources"]["Search"]["Properties"]
    assert search["EngineVersion"] == f"OpenSearch_{version}"
    assert f"opensearch:{version}." in (TEMPLATE.parents[1] / "docker-compose.yml").read_text()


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
        fans_out = bool(discover(service).defined(FanOut))
        assert may("states:StartExecution", machine) == (owner == service and fans_out)
    assert may("dynamodb:GetItem", table + "router", TOKENS)
