"""The Home Assistant add-on: who comes in, how it reaches the hub, and its options."""

import os
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from homewatt.app import add_on
from homewatt.app.host import Host
from homewatt.shared.domain.home_assistant import Connection, HomeAssistant, HubLogin
from homewatt.shared.errors import Forbidden, Invalid, Unavailable
from tests import home_assistant_stand_in
from tests.supervisor_stand_in import INGRESS, MANIFEST, PANEL, Hub, supervising, user

CHANGE = {"X-Requested-With": "homewatt"}


@pytest.fixture(scope="module")
def system():
    hub = Hub()
    with home_assistant_stand_in.running(hub) as login, supervising(*login) as supervisor:
        yield hub, supervisor


@pytest.fixture
def world(system, tmp_path):
    hub, supervisor = system
    hub.users, supervisor.is_hub_down = Hub().users, False

    def restart(**options):
        os.environ.update(supervisor.environment(tmp_path / "options.json", **options))
        return add_on.prepare()

    with patch.dict(os.environ):
        ingress = restart(people=["Partner"])
        with Host(tmp_path / "data") as host:
            plain_app = host.app(["router"])
            host.policy = replace(host.policy, ingress=ingress)
            app = ingress.around(host.app(["router"]))
            yield SimpleNamespace(**locals())


def browser(app, username="owner", peer="127.0.0.1", name="ha.example:8123"):
    headers = {"X-Ingress-Path": INGRESS, "X-Remote-User-Id": f"id-of-{username}", "Host": name}
    return TestClient(app, f"http://{name}", client=(peer, 50000), headers=headers)


def test_administrators_and_named_people_come_in_and_others_are_told_what_to_ask_for(world):
    for username in ("owner", "partner"):
        client = browser(world.app, username)
        assert client.get("/v1/session").json()["add_on"]["panel_path"] == PANEL
        made = client.post("/v1/tokens", json={"role": "human"}, headers=CHANGE).json()
        assert made["made_by"] == f"{username.title()} (Home Assistant)"
    for path in ("/v1/session", "/v1/homes"):
        refused = browser(world.app, "guest").get(path)
        assert refused.status_code == 403 and "add your username, guest," in refused.text
    assert browser(world.app, "nobody").get("/v1/homes").status_code == 403


@pytest.mark.parametrize("change", [{"group_ids": ["system-users"]}, {"is_active": False}])
def test_someone_who_is_demoted_or_disabled_is_out_within_half_a_minute(world, change):
    now_s = [0]
    household = add_on.Household([], lambda: now_s[0])
    household.person("id-of-owner")
    world.hub.users.append(new := user("new", "system-admin"))
    assert household.person("id-of-new").role == "human"
    new.update(change)
    now_s[0] = 30
    with pytest.raises(Forbidden):
        household.person("id-of-new")


def test_nobody_comes_in_while_the_hub_cannot_say_who_they_are(world):
    world.supervisor.is_hub_down = True
    reply = browser(world.app).get("/v1/homes")
    assert reply.status_code == 503 and "try again shortly" in reply.text


def test_the_headers_count_only_from_the_supervisor_and_only_in_the_add_on(world):
    for app, peer in ((world.app, "127.0.0.9"), (world.plain_app, "127.0.0.1")):
        client = browser(app, peer=peer, name="localhost")
        assert client.get("/v1/homes").status_code == 401
        assert client.get("/v1/session").json() == {"signed_in": False}
        assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]
        assert browser(app, peer=peer).get("/").status_code == 403


def test_a_relayed_request_names_exactly_one_person(world):
    client = browser(world.app)
    del client.headers["X-Remote-User-Id"]
    both = [("X-Remote-User-Id", "id-of-guest"), ("X-Remote-User-Id", "id-of-owner")]
    assert client.get("/v1/homes").status_code == 403
    assert client.get("/v1/homes", headers=both).status_code == 403


def test_another_sites_page_can_neither_change_anything_nor_open_a_socket(world):
    client = browser(world.app)
    assert client.put("/v1/homes/default", json={"timezone": "UTC"}).status_code == 403
    assert client.put("/v1/homes/default", json={"timezone": "UTC"}, headers=CHANGE).is_success
    with client.websocket_connect("/api/chat/ws/a", headers={"Origin": "http://ha.example:8123"}):
        pass
    elsewhere = client.websocket_connect("/api/chat/ws/a", headers={"Origin": "http://ha.example"})
    with pytest.raises(WebSocketDisconnect), elsewhere:
        pass


def test_replies_stay_under_the_ingress_path_and_set_no_cookie(world):
    client = browser(world.app)
    assert "frame-ancestors 'self'" in client.get("/").headers["content-security-policy"]
    moved = client.get("/v1/homes/", follow_redirects=False)
    assert moved.headers["location"] == f"{INGRESS}/v1/homes"
    token = client.post("/v1/tokens", json={"role": "human"}, headers=CHANGE).json()["token"]
    signing_in = client.post("/v1/session", json={"secret": token}, headers=CHANGE)
    assert signing_in.status_code == 403 and "set-cookie" not in signing_in.headers


def test_the_hub_reaches_the_api_by_the_add_ons_name_with_a_token(world):
    page = browser(world.app)
    token = page.post("/v1/tokens", json={"role": "agent"}, headers=CHANGE).json()["token"]
    direct_url = page.get("/v1/session").json()["add_on"]["direct_url"]
    hub = TestClient(world.app, direct_url, client=("127.0.0.9", 50000))
    assert hub.get("/v1/homes").status_code == 401
    assert hub.get("/v1/homes", headers={"Authorization": f"Bearer {token}"}).is_success


def test_a_stored_connection_holds_no_token_and_outlasts_a_restart(world):
    stored = HubLogin().connection().model_dump_json()
    assert world.supervisor.token not in stored
    world.restart()
    hub = HomeAssistant(Connection.model_validate_json(stored))
    assert hub.temperature_unit() == "F"
    world.supervisor.is_hub_down = True
    with pytest.raises(Unavailable):  # and not refused, which would never be tried again
        hub.call("switch.heater", "turn_off")
    del os.environ["HOMEWATT_ADD_ON_OPTIONS"]
    with pytest.raises(Invalid, match="Connect again"):
        hub.temperature_unit()


def test_the_supervisors_token_goes_to_no_other_address(world):
    with pytest.raises(Invalid, match="Give both"):
        HubLogin(url=world.supervisor.hub_url).connection()
    with pytest.raises(Invalid):
        Connection(url=world.supervisor.hub_url, token="").current_token()


def test_options_become_settings_and_a_wrong_one_is_named_without_its_value(world):
    world.restart(settings=[{"name": "HOMEWATT_ALLOWED_HOSTS", "value": "hub.example"}])
    assert os.environ["HOMEWATT_ALLOWED_HOSTS"] == "a0d7b954-homewatt,hub.example"
    for name, said in (("HOMEWATT_DATA", "sets HOMEWATT_DATA itself"), ("PATH", "settings 0 name")):
        with pytest.raises(Invalid, match=said) as refusal:
            world.restart(settings=[{"name": name, "value": "s3cret"}])
        assert "s3cret" not in refusal.value.detail


def test_the_manifest_agrees_with_the_package_and_the_image():
    root = Path(__file__).parents[1]
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    assert MANIFEST["version"] == project["version"]
    assert MANIFEST["schema"].keys() == add_on.Options.model_fields.keys()
    image = (root / "Dockerfile").read_text()
    assert f"EXPOSE {MANIFEST['ingress_port']}" in image
    assert re.search(r"HOMEWATT_DATA=/data/\w", image.rpartition("\nFROM ")[2])
