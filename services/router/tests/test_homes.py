import io
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from homewatt.shared.context import Context
from homewatt.shared.contracts.control import DevicesLeftChanged, ReleaseDevices
from homewatt.shared.contracts.homes import OpenSandbox
from homewatt.shared.errors import Forbidden, Invalid, NotFound, Unauthorized
from homewatt.shared.home import Home
from homewatt.shared.skills import skill


def test_a_new_home_takes_its_currency_and_temperature_unit_from_its_zone(start):
    home = start("router").api.put("/v1/homes/flat", {"timezone": "europe/berlin"})
    assert (home["timezone"], home["currency"], home["temperature_unit"]) == (
        "Europe/Berlin",
        "EUR",
        "C",
    )


def test_changing_one_setting_keeps_the_others(start):
    api = start("router").api
    first = api.put("/v1/homes/a", {"timezone": "UTC", "billing_day": 14})
    assert api.put("/v1/homes/a", {"currency": "chf"}) == first | {"currency": "CHF"}


def test_an_unknown_zone_is_named_and_creates_nothing(start):
    api = start("router").api
    with pytest.raises(Invalid, match="'Mars' is not a time zone"):
        api.put("/v1/homes/a", {"timezone": "Mars"})
    with pytest.raises(NotFound, match="no home named 'a'"):
        api.get("/v1/homes/a")


def test_a_token_for_one_home_sees_no_other(start):
    world = start("router")
    world.home("a"), world.home("b")
    api = world.api_as("human", "a")
    assert [home["name"] for home in api.get("/v1/homes")["homes"]] == ["a"]
    with pytest.raises(Forbidden):
        api.put("/v1/homes/c", {"timezone": "UTC"})
    with pytest.raises(Forbidden):
        api.post("/v1/tokens", {"role": "human"})


def test_a_deleted_homes_token_does_not_open_a_new_home_of_that_name(start):
    @skill("write")
    def release_devices(ctx: Context, _: ReleaseDevices) -> DevicesLeftChanged:
        """Stands in for control."""
        return DevicesLeftChanged()

    world = start("router", stand_ins={"control": [release_devices]})
    path, api = world.home("a"), world.api_as("human", "a")
    world.context("analysis", "a").blobs.put("readings", b"kept until deletion")
    archive = zipfile.ZipFile(io.BytesIO(api.send("GET", f"{path}/export").content))
    assert archive.read("analysis/blobs/readings") == b"kept until deletion"
    api.delete(path)
    world.home("a")
    assert not list(world.folder.rglob("readings"))
    with pytest.raises(Unauthorized):
        api.get(path)


def test_opening_a_sandbox_removes_one_that_a_crash_left_behind(start):
    world = start("router", now=datetime(2026, 7, 14, tzinfo=UTC))
    request = OpenSandbox(timezone="UTC", clock=world.now)
    world.context("eval", None).ask(request)
    world.now += timedelta(hours=3)  # with no tick, so that its timer has not fired
    opened = world.context("eval", None).ask(request)
    assert [found.key for found in world.host.directory.homes.all(Home, "")] == [opened.name]
