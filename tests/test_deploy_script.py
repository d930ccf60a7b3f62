"""infra/deploy.sh, with `aws` and `docker` replaced by scripts that only note their arguments."""

import json
import os
import shutil
import subprocess

import pytest

from infra.template import PARAMETERS, TEMPLATE

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="It is a bash script")
NOTING = """#!/bin/sh
printf '%s\\0' "$@" >> "$CALLS"; printf '\\1' >> "$CALLS"
case "$2" in
  get-caller-identity) echo 123456789012 ;;
  describe-repositories) echo registry.invalid/hw ;;
  get-repository-policy) exit 254 ;;
esac
"""


@pytest.fixture
def deploy(tmp_path):
    for name in ("aws", "docker"):
        (tmp_path / name).write_text(NOTING)
        (tmp_path / name).chmod(0o755)
    (log := tmp_path / "calls").touch()

    def deploy(services=""):
        path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
        environment = {"PATH": path, "CALLS": str(log), "SERVICES": services}
        command = [TEMPLATE.with_name("deploy.sh"), "hw", "BurstRequests=5"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        calls = [call.split("\0")[:-1] for call in log.read_text().split("\1")]
        return done, {" ".join(call[:2]): call for call in calls if call}

    return deploy


def overrides(calls):
    call = calls["cloudformation deploy"]
    return dict(each.split("=") for each in call[call.index("--parameter-overrides") + 1 :])


def test_a_whole_deployment_brings_every_service_back_to_one_image(deploy):
    done, calls = deploy()
    assert done.returncode == 0, done.stderr
    given = overrides(calls)
    assert f"push {given.pop('ImageUri')}" in calls
    own_images = [name for name in PARAMETERS if name.endswith("ImageUri") and name != "ImageUri"]
    assert given == dict.fromkeys(own_images, "") | {"BurstRequests": "5"}
    [may_pull] = json.loads(calls["ecr set-repository-policy"][-1])["Statement"]
    assert ":123456789012:" in may_pull["Condition"]["StringLike"]["aws:sourceArn"]


def test_chosen_services_alone_get_the_new_image(deploy):
    given = overrides(deploy("analysis eval")[1])
    assert given.keys() == {"AnalysisImageUri", "EvalImageUri", "BurstRequests"}
    assert given["EvalImageUri"].startswith("registry.invalid/hw:")


def test_an_unknown_service_stops_it_before_anything_is_made(deploy):
    done, calls = deploy("analyses")
    assert (done.returncode, calls) == (2, {}) and "no service named analyses" in done.stderr
