"""What Homewatt gives to a real Home Assistant: a phone's notices, sensors and a voice."""

import time

import httpx2
import pytest

from homewatt.shared.domain.home_assistant import Connection, HomeAssistant
from homewatt.shared.http.client import Api
from tests.inbox import inbox
from tests.meter_year import steady_csv
from tests.served import served
from tests.surroundings import stand_ins

pytestmark = pytest.mark.home_assistant
HOME = "/v1/homes/default"


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    from infra import home_assistant

    more = {"mobile_app": None, "conversation": None}
    with home_assistant.running(tmp_path_factory.mktemp("home-assistant"), more) as (url, token):
        headers = {"Authorization": f"Bearer {token}"}
        with httpx2.Client(base_url=url, headers=headers, timeout=90, trust_env=False) as client:
            client.connection = {"url": url, "token": token}
            yield client


@pytest.fixture(scope="module")
def site(hub, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "data"
    with (
        stand_ins() as settings,
        served(folder, settings=settings | {"HOMEWATT_EMBEDDER": "off"}) as site,
    ):
        site.api.put(HOME, {"timezone": "UTC"})
        site.api.put(f"{HOME}/home-assistant", hub.connection | {"entities": ["switch.ac"]})
        site.key = site.api.post("/v1/tokens", {"role": "agent", "home": "default"})["token"]
        yield site


def post(hub, path, **body):
    return hub.post(f"/api/{path}", json=body).raise_for_status().json()


def eventually(look):
    for _ in range(300):
        if found := look():
            return found
        time.sleep(0.1)
    raise AssertionError("It never happened")


def test_a_proposal_reaches_the_push_service_of_a_registered_phone(hub, site):
    app = dict.fromkeys(["app_id", "app_name", "app_version", "manufacturer", "model"], "test")
    with inbox() as push:
        app["os_version"] = "16"
        app["app_data"] = {"push_url": f"http://{push.address}/push", "push_token": "t"}
        post(hub, "mobile_app/registrations", **app, device_name="Pixel 9", os_name="Android")
        [phone] = eventually(lambda: site.api.get(f"{HOME}/notices/phones")["phones"])
        wishes = {"phones": [phone["id"]], "page_url": site.url, "quiet_from": "07:00"}
        site.api.patch(f"{HOME}/notices", wishes)
        site.api.put(f"{HOME}/devices/switch_ac", {"name": "AC {{ 6 * 7 }}"})
        action = {"device": "switch_ac", "action": "turn_on"}
        with httpx2.Client(base_url=site.url, trust_env=False) as client:
            proposal = Api(client, site.key).post(f"{HOME}/proposals", {"actions": [action]})
        [pushed] = eventually(lambda: push.received)
        site.api.patch(f"{HOME}/notices", {"phones": []})
    site.api.put(f"{HOME}/devices/switch_ac", {"name": "AC"})
    assert pushed["title"] == "Homewatt: Your approval is needed"
    assert "AC {{ 6 * 7 }}" in pushed["message"] and "It expires at" in pushed["message"]
    assert pushed["data"]["url"] == f"{site.url}/#/default/plans/proposals/{proposal['id']}"


def test_sensors_are_published_and_withdrawn(hub, site):
    def states():
        return {e.entity_id: e for e in HomeAssistant(Connection(**hub.connection)).entities()}

    published = site.api.put(f"{HOME}/home-assistant/sensors")["entities"]
    assert states()["sensor.homewatt_plan"].state == "none"
    assert states()["sensor.homewatt_expected_saving"].unit == "USD"
    site.api.delete(f"{HOME}/home-assistant/sensors")
    assert not states().keys() & set(published)


def test_the_hubs_own_ollama_integration_holds_a_conversation(hub, site):
    meter = steady_csv("2025-03-01", days=61, kwh=1)
    site.api.upload("POST", f"{HOME}/readings", {"file": ("meter.csv", meter)})
    flows, address = "config/config_entries", f"{site.url}{HOME}/voice"
    step = f"{flows}/flow/{post(hub, f'{flows}/flow', handler='ollama')['flow_id']}"
    assert post(hub, step, url=address, api_key="wrong")["errors"] == {"base": "invalid_auth"}
    entry = post(hub, step, url=address, api_key=site.key)["result"]["entry_id"]
    flow = post(hub, f"{flows}/subentries/flow", handler=[entry, "conversation"])["flow_id"]
    options = {"name": "Homewatt", "model": "homewatt", "llm_hass_api": ["assist"]}
    post(hub, f"{flows}/subentries/flow/{flow}", **options)
    eventually(lambda: hub.get("/api/states/conversation.homewatt").is_success)

    def say(text, **more):
        heard = post(
            hub, "conversation/process", text=text, agent_id="conversation.homewatt", **more
        )
        return heard["response"]["speech"]["plain"]["speech"], heard["conversation_id"]

    answer, conversation = say("How much did I use in March 2025?")
    assert "744 kilowatt hours" in answer
    assert "720 kilowatt hours" in say("And in April?", conversation_id=conversation)[0]
