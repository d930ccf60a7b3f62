"""Notices, from what happens in a home to what a phone and a push service receive."""

import io
import ipaddress
import logging
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from homewatt.control.autopilot import memory
from homewatt.control.notices import rationing
from homewatt.control.notices.model import Notice, Postbag, Wishes
from homewatt.control.proposals.events import AttentionWasNeeded
from homewatt.shared.clock import new_id
from homewatt.shared.contracts.autopilot import NeedAtRisk
from homewatt.shared.contracts.health import FindingRaised
from homewatt.shared.contracts.runtime import ExportHome
from homewatt.shared.domain import home_assistant
from homewatt.shared.errors import Forbidden, Invalid
from homewatt.shared.home import Caller
from homewatt.shared.records import Put
from homewatt.shared.runtime.builtin_skills import export_records
from tests.home_assistant_devices import demo, garage
from tests.hub_home import HubHome
from tests.inbox import inbox
from tests.piloted_home import HOUR, START, TERMS, PilotedHome
from tests.surroundings import confined_to

PHONE, SECRET = "mobile_app_pixel_9", "s3cret-topic"
AGENT = Caller(role="agent", actor="assistant")


@pytest.fixture
def service():
    with inbox() as server, confined_to({"inbox": f"http://{server.address}"}) as strays:
        server.url = f"json://{server.address}/{SECRET}"
        yield server
    assert {host for host, _ in strays} <= {"127.0.0.1"}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """At noon on Jan 15, with one phone."""
    home = HubHome(tmp_path, monkeypatch, demo())
    home.phone = home.hub.phones[PHONE] = []
    home.call("set_notices", phones=[PHONE], page_url="https://homewatt.example/")
    home.wait(hours=6)
    yield home
    home.host.close()


def propose(home, caller=AGENT):
    skill = home.host.runtime("control").service.skills["propose_actions"]
    action = {"device": "switch_ac", "action": "turn_on"}
    proposal = skill(home.context().as_caller(caller), skill.parse({"actions": [action]}))
    home.host.settle()
    return proposal


def fail(home, text, kind="action_failed"):
    home.context().commit(AttentionWasNeeded(id=new_id(), type=kind, proposal_id=None, text=text))
    home.host.settle()


def find(home, title):
    finding = {"kind": "stuck_on", "subject": "fridge", "since": date(2025, 1, 2)}
    home.context("analysis").commit(FindingRaised(id=title, title=title, text="Look.", **finding))
    home.host.settle()


def test_an_approval_reaches_phone_and_service_with_its_link_and_expiry(home, service):
    home.call("add_notice_service", url=service.url)
    proposal = propose(home)
    home.wait(seconds=1)
    link = f"https://homewatt.example/#/home/plans/proposals/{proposal.id}"
    [pushed], [posted] = home.phone, service.received
    assert pushed["title"] == posted["title"] == "Homewatt (home): Your approval is needed"
    assert pushed["message"].startswith("AC: turn on")
    assert pushed["message"].endswith("It expires at 12:00 on Jan 16, 2025.")
    assert pushed["data"]["actions"] == [{"action": "URI", "title": "Review", "uri": link}]
    assert posted["message"] == f"{pushed['message']}\n{link}"
    home.wait(days=2)
    assert len(home.phone) == len(service.received) == 1


def test_a_person_is_told_of_their_own_proposal_only_if_they_leave_it(home):
    home.do("switch_ac", "turn_on")
    home.wait(hours=1)
    propose(home, home.context().caller)
    home.wait(minutes=4)
    assert home.phone == []
    home.wait(minutes=2)
    assert len(home.phone) == 1


def test_a_device_that_fails_every_day_is_reported_once_in_three(home):
    home.hub.is_deaf = True
    for degrees in (74, 76, 78, 80):
        home.do("climate_hvac", "set_temperature", degrees)
        home.wait(days=1, minutes=1)
        assert len(home.phone) == (1 if degrees < 80 else 2)
    assert "did not do as it was told" in home.phone[0]["title"]


def test_the_nights_notices_come_as_one_message_in_the_morning(home):
    home.wait(hours=11)
    fail(home, "The pump did not start.")
    find(home, "Fridge stuck on")
    settled = propose(home)
    home.wait(hours=1)
    home.call("reject_energy_plan", proposal_id=settled.id)
    home.restart()
    home.wait(hours=6, minutes=59)
    assert home.phone == []
    home.wait(minutes=2)
    [message] = home.phone
    assert message["title"].endswith("2 notices") and "approval" not in message["message"]
    assert "The pump did not start." in message["message"] and "Fridge" in message["message"]


@pytest.mark.parametrize("may_wake", [True, False])
def test_only_a_need_that_cannot_wait_breaks_the_quiet_and_the_cap(home, may_wake):
    home.call("set_notices", most_a_day=1, needs_break_quiet=may_wake)
    fail(home, "The pump did not start.")
    home.wait(hours=11)
    risks = []
    for device, hours in [("car", 7.5), ("car", 7.5), ("van", 13)]:
        by, text = home.now + timedelta(hours=hours), f"The {device} is not plugged in."
        risks.append(NeedAtRisk(device=device, by=by, cause="unplugged", text=text))
        home.context().commit(Put(memory.KEY, memory.Memory(risks=risks)), risks[-1])
    home.host.settle()
    home.wait(minutes=1)
    night = ["The car is not plugged in."] * may_wake
    assert [message["message"] for message in home.phone[1:]] == night
    home.wait(hours=9)
    assert [m["message"] for m in home.phone[1:]] == [*night, "The van is not plugged in."]


def test_a_car_unplugged_from_an_approved_charge_breaks_the_quiet_too(tmp_path, monkeypatch):
    home = HubHome(tmp_path, monkeypatch, garage())
    phone = home.hub.phones[PHONE] = []
    home.add_garage()
    home.call("set_notices", phones=[PHONE])
    home.wait(hours=17)
    home.do("car", "start_charging", minutes=240)
    home.hub.entities["binary_sensor.garage_plugged_in"]["state"] = "off"
    home.wait(minutes=7)
    assert [message["title"] for message in phone] == ["Homewatt (home): A need is at risk"]
    home.host.close()


def test_over_the_cap_notices_wait_for_tomorrow_and_unwanted_topics_never_come(home):
    home.call("set_notices", most_a_day=2, topics=["failures"])
    find(home, "Fridge stuck on")
    for device in ("pump", "heater", "dryer", "charger"):
        fail(home, f"The {device} did not start.")
        home.wait(hours=1)
    assert len(home.phone) == 2
    assert home.call("get_notices").recent[0].why == "Held back by the day's limit."
    home.wait(days=1)
    assert len(home.phone) == 3 and "Fridge" not in str(home.phone)
    assert "dryer" in home.phone[2]["message"] and "charger" in home.phone[2]["message"]


def test_a_service_that_is_down_is_tried_again_without_repeating_to_the_phone(
    home, service, monkeypatch
):
    monkeypatch.setenv("HOMEWATT_WEBHOOK_URL", f"http://{service.address}/hook")
    home.call("add_notice_service", url=service.url, name="Chat")
    service.status = 503
    fail(home, "The pump did not start.")
    home.wait(minutes=1)
    [told] = home.call("get_notices").recent
    assert told.status == "waiting" and told.why.startswith("Chat: It refused the notice (status 5")
    monkeypatch.delenv("HOMEWATT_WEBHOOK_URL")
    service.status = 200
    home.wait(hours=6)
    assert (len(home.phone), len(service.received)) == (1, 1)
    assert home.call("get_notices").recent[0].status == "sent"


def test_the_test_button_says_how_each_fared_and_follows_no_redirect(home, service):
    home.call("add_notice_service", url=f"ntfy://{service.address}/{SECRET}?mode=private")
    assert home.call("send_test_notice").summary == "A test was sent to Pixel 9 and ntfy."
    assert service.received[0]["topic"] == SECRET
    service.status = 307
    del home.hub.phones[PHONE]
    phone, ntfy = home.call("send_test_notice").destinations
    assert "no longer has this phone" in phone.problem and ntfy.problem
    assert service.paths == ["/", "/"]


def test_an_address_is_a_secret_that_only_a_person_handles(home, service, monkeypatch):
    logged = io.StringIO()  # Lambda gives the root logger a handler
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged)])
    service.status = 404
    said = [home.call("add_notice_service", url=service.url), home.call("send_test_notice")]
    find(home, "Fridge stuck on")
    home.wait(days=1)
    said += [home.call("get_notices"), export_records(home.context(), ExportHome()), home.log()]
    for url in (f"nonsense {SECRET}", f"nosuch://{SECRET}"):
        with pytest.raises(Invalid, match="not a whole Apprise address") as refused:
            home.call("add_notice_service", url=url)
        said.append(refused.value.detail)
    assert "status 404" in str(said) and SECRET not in str(said) + logged.getvalue()
    skills = home.host.runtime("control").service.skills.values()
    for skill in (each for each in skills if "/notices" in (each.path or "")):
        assert not (skill.mcp or skill.model)
        with pytest.raises(Forbidden):
            skill.authorize(AGENT)


def test_addresses_that_reach_this_machine_or_its_cloud_host_are_refused(
    home, service, monkeypatch
):
    for url, why in [
        ("syslog://", "does not send to Syslog"),
        (f"{service.url}?%74emplate=note.json", "“template” is not allowed"),
        (f"{service.url}?a=b&redirect=yes", "“redirect” is not allowed"),
    ]:
        with pytest.raises(Invalid, match=why):
            home.call("add_notice_service", url=url)
    home.call("add_notice_service", url=service.url)
    # The test's own server plays the forbidden address.
    monkeypatch.setattr(home_assistant, "_CLOUD_METADATA", [ipaddress.ip_network("127.0.0.1")])
    assert "link-local" in home.call("send_test_notice").destinations[1].problem
    with pytest.raises(Invalid, match="link-local"):
        home.call("add_notice_service", url=f"gotify://{service.address}/token")
    assert service.paths == []


@pytest.mark.parametrize(
    "quiet, now, until",
    [
        ((22, 7), "2025-03-08T23:00-06:00", "2025-03-09T07:00-05:00"),  # the clocks go forward
        ((22, 7), "2025-01-15T22:00-06:00", "2025-01-16T07:00-06:00"),
        ((22, 7), "2025-01-15T07:00-06:00", None),
        ((9, 17), "2025-01-15T12:00-06:00", "2025-01-15T17:00-06:00"),
        ((9, 17), "2025-01-15T20:00-06:00", None),
        ((7, 7), "2025-01-15T03:00-06:00", None),
    ],
)
def test_quiet_hours_are_by_the_homes_wall_clock(quiet, now, until):
    now = datetime.fromisoformat(now).astimezone(UTC)
    times = {"raised_at": now, "not_before": now, "useful_until": now + timedelta(days=1)}
    notice = Notice(key="", topic="health", title="", text="", view="", **times)
    wishes = Wishes(quiet_from=time(quiet[0]), quiet_until=time(quiet[1]))
    held = rationing.hold(notice, wishes, Postbag(), now, ZoneInfo("America/Chicago"))
    assert (held and held[0]) == (until and datetime.fromisoformat(until))


def test_sensors_follow_the_plan_return_after_a_restart_and_go_with_the_connection(home):
    def sensor(name):
        return home.hub.entities[f"sensor.homewatt_home_{name}"]

    home.hub.is_admin = False
    with pytest.raises(Invalid, match="administrator's token"):
        home.call("publish_hub_sensors")
    home.hub.is_admin = True
    published = home.call("publish_hub_sensors").entities
    assert (sensor("plan")["state"], sensor("expected_saving")["state"]) == ("none", "unknown")
    home.do("switch_ac", "turn_on", after_min=60, minutes=30)
    propose(home)
    for entity_id in published:
        del home.hub.entities[entity_id]
    home.wait(minutes=5)
    assert sensor("next_change")["state"] == "2025-01-15T13:00:00+00:00"
    assert sensor("plan")["attributes"]["actions"][0]["device"] == "AC"
    assert sensor("approvals_waiting")["state"] == "1"
    home.wait(hours=2)
    home.call("disconnect_home_assistant")
    assert not home.hub.entities.keys() & set(published)


def test_autopilot_asks_for_its_mandate_warns_of_an_unplugged_car_and_fills_sensors(
    start, monkeypatch
):
    home = PilotedHome(start, monkeypatch)
    api, phone = home.harness.api, home.hub.phones.setdefault(PHONE, [])
    wishes = {"phones": [PHONE], "page_url": "https://h.example", "quiet_from": "07:00"}
    api.patch(f"{home.path}/notices", wishes)
    api.put(f"{home.path}/home-assistant/sensors")
    home.plug(False)
    home.now = home.harness.now = START + 10 * HOUR
    home.harness.api_as("agent").put(f"{home.path}/autopilot", TERMS)
    home.harness.settle()
    [asked] = phone
    assert "It expires at" in asked["message"] and asked["data"]["url"].endswith("plans/autopilot")
    home.approve()
    home.live(minutes=60)
    home.hand_in_the_meter()
    home.live(minutes=5)
    [_, warned] = phone
    assert warned["title"].endswith("A need is at risk") and "not plugged in" in warned["message"]
    states = {
        name.removeprefix("sensor.homewatt_"): each["state"]
        for name, each in home.hub.entities.items()
    }
    assert (states["autopilot"], states["needs_at_risk"]) == ("on", "1")
    assert states["battery_plan"] in home.get("autopilot")["summary"]
    assert float(states["saved_in_7_days"]) == home.get("autopilot/ledger")["saving"]
    assert states["saved_yesterday"] == "unknown"
