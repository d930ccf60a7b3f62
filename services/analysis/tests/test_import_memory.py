"""What a home keeps beside the energy: layouts, costs, its circuits' names and its files' zone."""

from datetime import timedelta

import numpy as np
import pytest

from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings_store import StoredImport
from homewatt.shared.errors import Invalid, NotFound
from services.analysis.tests.made_up_home import JUNE, made_up_home
from services.analysis.tests.meter_samples import read
from services.analysis.tests.test_imports import HOME, held, send

FIRST, NEXT = made_up_home(1), made_up_home(2, first=JUNE + timedelta(days=4))


def unknown(home, **more):
    return home.table({"Osto": home.bought * 1000, "Myyty": home.sold * 1000, **more})


def test_next_months_file_asks_nothing_until_the_import_that_taught_it_is_undone(house):
    with pytest.raises(Invalid) as asked:
        send(house, unknown(FIRST))
    bought = asked.value.fields["sheet"]["columns"][0]
    in_wh = next(way for way in bought["totals"] if (way["unit"], way["form"]) == ("Wh", "amounts"))
    assert in_wh["kwh"] == pytest.approx(FIRST.bought.sum())
    assert bought["figures"] == pytest.approx(1000 * FIRST.bought[:5])
    taught = send(house, unknown(FIRST), column=["Osto=import,Wh", "Myyty=export,Wh"])["files"][0]
    send(house, unknown(NEXT))
    assert held(house).exported.kwh.sum() == pytest.approx(FIRST.sold.sum() + NEXT.sold.sum())

    layout = house.api.send("GET", f"{HOME}/imports/{taught['id']}/layout").content
    files = [("file", ("a.csv", unknown(NEXT).encode())), ("layout", ("mine.yaml", layout))]
    elsewhere = house.api.upload("POST", f"{house.home('other')}/readings", files)
    assert elsewhere["facts"][0]["value"] == pytest.approx(NEXT.bought.sum())

    house.api.delete(f"{HOME}/imports/{taught['id']}")
    with pytest.raises(Invalid):
        send(house, unknown(NEXT))


def test_a_remembered_layout_does_not_hide_another_flow_under_the_same_header(house):
    send(house, FIRST.table({"kWh": FIRST.sold}), flow="export")
    with pytest.raises(Invalid, match="may not be export"):
        send(house, FIRST.table({"kWh": FIRST.bought}))
    send(house, FIRST.table({"kWh": FIRST.bought}), flow="import")
    assert held(house).imported.kwh.sum() == pytest.approx(FIRST.bought.sum())


def test_a_column_that_held_only_zeros_is_not_remembered_as_one_to_ignore(house):
    send(house, FIRST.table({"Usage": FIRST.load, "Myyty": 0 * FIRST.sold}), unit="kWh")
    with pytest.raises(Invalid, match="Myyty"):
        send(house, NEXT.table({"Usage": NEXT.bought, "Myyty": NEXT.sold}))


def test_cost_and_controlled_load_are_kept_and_read_back(house):
    general = FIRST.load - FIRST.car
    columns = {"General kWh": general, "Controlled load kWh": FIRST.car}
    send(house, FIRST.table(columns | {"Cost (p)": 28 * FIRST.load, "Price (p/kWh)": 0 * general}))
    saved = read(house.api.send("GET", f"{HOME}/readings.csv").content).readings
    for readings in (held(house), saved):
        assert readings.imported.kwh == pytest.approx(FIRST.load)
        assert readings.extras["controlled"].kwh == pytest.approx(FIRST.car)
        assert readings.extras["cost"].kwh == pytest.approx(0.28 * FIRST.load)


def test_circuits_are_named_merged_and_hidden_and_later_imports_follow(house):
    def monitor(home):
        halves = {"Circuit_1 kWh": home.car / 2, "Circuit_2 kWh": home.car / 2}
        return home.table({"Mains kWh": home.load, "Circuit_14 kWh": home.fridge, **halves})

    def change(circuit, **how):
        return house.api.patch(f"{HOME}/circuits", {"circuit": circuit, **how})["summary"]

    def circuits():
        return house.api.get(f"{HOME}/usage")["circuits"]

    send(house, monitor(FIRST))
    assert change("circuit 14", kind="fridge") == "Circuit 14 is now Circuit 14 (refrigerator)."
    change("Circuit 1", name="Bob")
    with pytest.raises(Invalid, match="merge"):
        change("Circuit 2", name="bob")
    change("Circuit 2", merge_into="Bob")
    send(house, monitor(NEXT))
    fridge_kwh = FIRST.fridge.sum() + NEXT.fridge.sum()
    assert circuits() == pytest.approx({"Circuit_14 (refrigerator)": fridge_kwh, "Bob": 48})
    assert circuit_kind("Circuit_14 (refrigerator)") == "refrigerator"
    change("Bob", hidden=True)
    assert list(circuits()) == ["Circuit_14 (refrigerator)"]
    change("Bob", reset=True)
    assert circuits()["Circuit_2"] == 24
    with pytest.raises(NotFound, match="Circuit 1"):
        change("sauna", hidden=True)


@pytest.mark.parametrize("way", ["reread", "import again"])
def test_clock_times_follow_a_corrected_time_zone_and_count_once(start, way):
    world = start("router", "analysis")
    world.api.put(HOME, {"timezone": "UTC"})
    text = FIRST.table({"Usage kWh": FIRST.load})
    send(world, text)
    world.api.put(HOME, {"timezone": "Asia/Tokyo"})
    assert world.api.get(f"{HOME}/imports")["imports"][0]["read_in_zone"] == "UTC"
    world.api.post(f"{HOME}/imports/reread", {}) if way == "reread" else send(world, text)
    [listed] = world.api.get(f"{HOME}/imports")["imports"]
    assert (listed["read_in_zone"], listed["kwh"]) == (
        None,
        {"import": pytest.approx(FIRST.load.sum())},
    )
    assert np.array_equal(
        held(world).imported.start_s, read(text, "Asia/Tokyo").readings.imported.start_s
    )
    assert len(world.context("analysis").blobs.keys()) == 1


def test_an_import_of_the_first_format_opens():
    body = {
        "id": "a",
        "name": "a.csv",
        "imported_at": "2024-01-01T00:00:00Z",
        "channels": ["import"],
    }
    record = StoredImport.model_validate(StoredImport.upgrade(body, 1))
    assert (record.channels, record.extras, record.origin.layouts) == (["import"], [], [])


def test_the_heat_map_has_no_figure_where_two_files_would_make_use_negative(house):
    send(house, FIRST.table({"Import kWh": FIRST.bought, "Export kWh": FIRST.sold}))
    send(house, FIRST.table({"Solar kWh": np.where(FIRST.hours == 12, 0, FIRST.solar)}))
    hours = house.api.get(f"{HOME}/insights/heat-map")["chart"]["series"]
    assert hours[12]["values"] == [None] * 4
    assert hours[13]["values"] == pytest.approx(FIRST.load[13::24])
