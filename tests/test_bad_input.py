"""Quick, seeded runs of what tests/fuzzing does at length."""

import csv
import io
import random
import zipfile

import pytest

from tests.fuzzing import api, parsers
from tests.fuzzing.odd_homes import ask_in_odd_homes
from tests.fuzzing.sound_requests import HOMES
from tests.fuzzing.target import target
from tests.meter_year import steady_csv


def test_values_at_the_edge_of_their_type_cause_no_fault(tmp_path):
    with target(tmp_path) as app:
        answers = list(api.send_edges(app, random.Random(0), most=1, homes=HOMES[:2]))
    assert app.faults == {}
    in_demo = [response.is_success for _, home, response in answers if home == "furnished"]
    assert sum(in_demo) > 0.8 * len(in_demo), "add to tests/fuzzing/sound_requests.py"


def test_odd_data_causes_no_fault(tmp_path):
    with target(tmp_path) as app:
        ask_in_odd_homes(app, random.Random(0), ["vast", "one-interval"])
    assert app.faults == {}


def test_requests_generated_from_the_description_cause_no_fault(tmp_path):
    with target(tmp_path) as app:
        api.send_generated(app, seed=0, examples=4, only="^(put_home|query_usage|get_bills|chat)$")
    assert app.faults == {} and app.sent > 40


@pytest.mark.parametrize(
    ("parser", "runs"), [("meter", 40), ("tariff", 200), ("weather", 200), ("dates", 1000)]
)
def test_damaged_input_is_read_or_refused(parser, runs):
    chance = random.Random(0)
    for _ in range(runs):
        content = parsers.damaged(chance.choice(parsers.samples(parser)), chance)
        assert parsers.fault_in(parser, content, chance.randrange(256)) is None, content[:500]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_exported_csv_carries_a_formula(start, separator):
    world = start("router", "analysis")
    home = world.home()
    names = ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "a,=1", "b;=1", "c\t=1", "d\n=1", 'e",=1']
    quoted = ['"' + name.replace('"', '""') + ' (kWh)"' for name in names]
    header = ",".join(["timestamp", "import_kwh", *quoted])
    rows = [row + ",0.01" * len(names) for row in steady_csv(days=2).decode().splitlines()[1:]]
    content = "\n".join([header, *rows]).encode()
    world.api.upload("POST", f"{home}/readings", {"file": ("=a.csv", content)})
    archive = zipfile.ZipFile(io.BytesIO(world.api.send("GET", f"{home}/export").content))
    files = [archive.read(name) for name in archive.namelist() if name.endswith(".csv")]
    for file in [*files, world.api.send("GET", f"{home}/readings.csv").content]:
        text = file.decode("utf-8-sig")
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert "SUM(A1)" in text
        assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == []
