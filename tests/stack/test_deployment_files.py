import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from platformdirs import user_cache_path

from homewatt.shared.aws.clients import client
from homewatt.shared.messages import SERVICES
from infra.emulators import ministack
from infra.template import TEMPLATE

pytestmark = pytest.mark.stack


def test_the_template_passes_cfn_lint():
    command = [sys.executable, "-c", "from cfnlint.runner import main; main()", TEMPLATE]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_template_deploys_on_an_emulator(tmp_path, monkeypatch):
    with ministack(tmp_path) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        s3, cloudformation = client("s3"), client("cloudformation")
        s3.create_bucket(Bucket="templates")
        s3.put_object(Bucket="templates", Key="template.json", Body=TEMPLATE.read_bytes())
        image = "000000000000.dkr.ecr.us-east-1.amazonaws.com/homewatt:1"
        cloudformation.create_stack(
            StackName="hw",
            TemplateURL=f"{url}/templates/template.json",
            Parameters=[
                {"ParameterKey": "ImageUri", "ParameterValue": image},
                {"ParameterKey": "AnalysisImageUri", "ParameterValue": f"{image}-newer"},
            ],
            Capabilities=["CAPABILITY_IAM"],
        )
        waiter = cloudformation.get_waiter("stack_create_complete")
        waiter.wait(StackName="hw", WaiterConfig={"Delay": 1, "MaxAttempts": 90})
        functions = {f["FunctionName"] for f in client("lambda").list_functions()["Functions"]}
        assert functions == {f"hw-{s}-{kind}" for s in SERVICES for kind in ("http", "queue")}
        for name in functions:
            running = client("lambda").get_function(FunctionName=name)["Code"]["ImageUri"]
            assert running == (f"{image}-newer" if "analysis" in name else image), name
        assert {f"hw-{s}" for s in SERVICES} < set(client("dynamodb").list_tables()["TableNames"])


def docker_compose():
    prefix = user_cache_path("homewatt-dev") / "docker-compose"
    if found := shutil.which("docker-compose") or shutil.which(prefix / "bin/docker-compose"):
        return found
    create = ["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge"]
    subprocess.run([*create, "docker-compose"], check=True)
    return prefix / "bin/docker-compose"


def test_the_compose_file_passes_keys_on_and_publishes_ports_on_loopback(tmp_path, monkeypatch):
    file = shutil.copy(Path(__file__).parents[2] / "docker-compose.yml", tmp_path)
    (tmp_path / ".env").write_text("OPENAI_API_KEY=from-file\nHOMEWATT_PROVIDERS=openai\n")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-shell")
    command = [docker_compose(), "-f", file, "config", "--format", "json"]
    containers = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[
        "services"
    ]
    assert [containers[s]["environment"]["HOMEWATT_SERVICE"] for s in SERVICES] == list(SERVICES)
    for given in (containers[service]["environment"] for service in SERVICES):
        names = ("OPENAI_API_KEY", "HOMEWATT_PROVIDERS", "ANTHROPIC_API_KEY")
        assert [given[name] for name in names] == ["from-file", "openai", "from-shell"]
    ports = [port for container in containers.values() for port in container.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
