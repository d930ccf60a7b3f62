"""Random homes, written in random layouts, give their own totals or a question; never another."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homewatt.analysis.readings.channels import channels_of
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import Upload
from services.analysis.tests.made_up_home import made_up_home
from services.analysis.tests.meter_samples import read

# The last name of each is in no vocabulary.
NAMES = {
    "import": ["Import", "From grid", "Netzbezug", "Usage", "Consumption", "Ostettu"],
    "export": ["Export", "Feed-in", "Teruglevering", "Generation", "Myyty"],
    "solar": ["Solar", "PV", "Production", "Aurinko"],
    "consumption": ["Load", "Home", "Total usage", "Talo"],
    "net": ["Net", "Grid", "Erotus"],
    "fridge": ["Fridge", "Circuit 4", "Kylma"],
}
SETS = [
    ("import",),
    ("import", "fridge"),
    ("import", "export"),
    ("import", "export", "net"),
    ("import", "export", "solar"),
    ("import", "export", "solar", "consumption", "fridge"),
    ("consumption", "solar"),
    ("net", "solar"),
    ("solar",),
]
WAYS = ["kWh", "Wh", "kW", "W", "counter", "both", "periods", "periods and total"]
DECOYS = ["Temperature (°C)", "Ulkona", "Cost", "Current [A]", "Price (EUR/kWh)"]


def written(home, name, kwh, way, is_signed):
    """Headers with their figures and true use. A counter's last figure closes no interval."""
    counter = 4000 + np.cumsum(kwh) - kwh
    if way in ("kW", "W", "Wh"):
        each = (1 if way == "kW" else 1000) * (1 if way == "Wh" else 60 / home.minutes)
        return {f"{name} ({way})": (kwh * each, {"unit": way})}
    if way == "kWh" or is_signed:
        return {f"{name} (kWh)": (kwh, {})}
    if way == "counter":
        return {f"{name} (kWh)": (counter, {"form": "counter"})}
    whole = {f"{name} total (kWh)": (kwh, {"repeats": way != "both"})}
    if way == "both":
        again = {"form": "counter", "repeats": True}
        return {f"{name} (kWh)": (kwh, {}), f"{name} counter (kWh)": (counter, again)}
    is_peak = (home.hours >= 11) & (home.hours < 21)
    parts = {"peak": kwh * is_peak, "off-peak": kwh * ~is_peak}
    columns = {f"{name} {part} (kWh)": (values, {}) for part, values in parts.items()}
    return columns | (whole if way == "periods and total" else {})


@st.composite
def files(draw):
    roles = draw(st.sampled_from(SETS))
    minutes = draw(st.sampled_from([15, 30, 60]))
    has_panels = roles not in SETS[:2]
    home = made_up_home(draw(st.integers(0, 99)), minutes, days=3, panels_kw=4.0 * has_panels)
    flows = {"import": home.bought, "export": home.sold, "solar": home.solar}
    flows |= {"consumption": home.load, "net": home.bought - home.sold, "fridge": home.fridge}
    columns, uses = {}, {}
    for role in roles:
        name, way = draw(st.sampled_from(NAMES[role])), draw(st.sampled_from(WAYS))
        way = "kWh" if "periods" in way and role not in ("import", "export") else way
        for header, (values, use) in written(home, name, flows[role], way, role == "net").items():
            role_said = (
                {"role": "circuit", "name": "Fridge"} if role == "fridge" else {"role": role}
            )
            columns[header], uses[header] = values, use | role_said
    for decoy in draw(st.sets(st.sampled_from(DECOYS), max_size=2)):
        columns[decoy], uses[decoy] = 12 + np.sin(home.hours), {"role": "ignore"}
    columns = {header: columns[header] for header in draw(st.permutations(list(columns)))}
    return home.table(columns, draw(st.sampled_from(",;\t"))), uses, flows, roles


def assert_true(file, flows, roles):
    channels = channels_of(file.readings)
    circuits = [channels.pop(name) for name in list(channels) if name.startswith("circuit:")]
    assert len(circuits) == ("fridge" in roles)
    channels |= {"fridge": circuits[0]} if circuits else {}
    expected = {*roles, *(("import", "export") if "net" in roles else ())} - {"net"}
    # A column that only follows from the others may be left to be worked out.
    worked_out = {"consumption": file.readings.consumption}
    assert expected <= channels.keys() | {name for name, known in worked_out.items() if known}
    for name, series in channels.items():
        assert len(flows[name]) - 1 <= len(series.kwh)
        assert series.kwh.sum() == pytest.approx(flows[name][: len(series.kwh)].sum(), abs=0.02)
    for book in file.findings.books:
        assert book.stored + sum(book.set_aside.values()) == pytest.approx(book.in_file)


@settings(max_examples=60)
@given(files())
def test_a_file_gives_its_homes_totals_or_a_question_that_a_layout_answers(case):
    text, uses, flows, roles = case
    try:
        file = read(text)
    except Invalid as refusal:
        assert refusal.code == "AMBIGUOUS_FILE"
        layout = refusal.fields["sheet"]["layout"] | {"columns": uses}
        file = read(text, layout=[Upload(name="layout", content=json.dumps(layout).encode())])
    assert_true(file, flows, roles)
