"""Files that a header alone would misread. Their figures settle it, or raise a question."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from homewatt.analysis.meter_files import applying
from homewatt.analysis.meter_files.layout import known_layouts
from homewatt.analysis.meter_files.options import ReadOptions
from homewatt.analysis.meter_files.reader import read_meter_files
from homewatt.shared.errors import Refusal
from services.analysis.tests.made_up_home import made_up_home
from services.analysis.tests.meter_samples import read, refusal, rows, totals
from services.analysis.tests.test_meter_vendors import VENDORS

HOME = made_up_home()
LOAD, BOUGHT, SOLD, SOLAR, FRIDGE, CAR = (
    HOME.load, HOME.bought, HOME.sold, HOME.solar, HOME.fridge, HOME.car
)  # fmt: skip
table, BY_DAY = HOME.table, (HOME.hours >= 7) & (HOME.hours < 23)
USE, BOTH = {"import": LOAD}, {"import": BOUGHT, "export": SOLD}
PLAIN = table({"Usage (kWh)": LOAD})
COUNTER = 5000 + np.cumsum(LOAD)


def day_totals(stamp):
    days = zip(HOME.times[::24], LOAD.reshape(-1, 24).sum(axis=1), strict=True)
    return "".join(f"{stamp.format(day)},{kwh:.3f}\n" for day, kwh in days)


def long_table(header, codes, *flows, skip_zeros=False):
    lines = [
        f"{time:%Y-%m-%d %H:%M},{code},{flow[n]:.3f}"
        for n, time in enumerate(HOME.times)
        for code, flow in zip(codes, flows, strict=True)
        if flow[n] or not skip_zeros
    ]
    return "\n".join([f"Time,{header},Usage (kWh)", *lines])


READ = {
    "a net total": (
        table({"Import kWh": BOUGHT, "Export kWh": SOLD, "X kWh": BOUGHT - SOLD}), BOTH),
    "a total use that is the net": (
        table({"Delivered kWh": BOUGHT, "Received kWh": SOLD, "Total usage kWh": BOUGHT - SOLD}),
        BOTH),
    "self-consumption under an unknown name": (
        table({"PV kWh": SOLAR, "Import kWh": BOUGHT, "Export kWh": SOLD, "Oma kWh": SOLAR - SOLD}),
        BOTH | {"solar": SOLAR}),
    "import under an unknown name": (
        table({"PV kWh": SOLAR, "Osto kWh": BOUGHT, "Export kWh": SOLD, "Load kWh": LOAD}),
        BOTH | {"solar": SOLAR, "consumption": LOAD}),
    "the grid under an unknown name": (
        table({"PV kWh": SOLAR, "Siec kWh": SOLD - BOUGHT, "Load kWh": LOAD}),
        BOTH | {"solar": SOLAR, "consumption": LOAD}),
    "a unit after a slash, beside rates": (
        table({"Bezug / kWh": BOUGHT, "Einspeisung/kWh": SOLD, "Import p/kWh": LOAD,
               "Tariff import/kWh": LOAD}), BOTH),
    "times as JavaScript writes them": (
        table({"Usage kWh": LOAD}, stamp="{:%a %b %d %Y %T} GMT-0500 (Central Daylight Time)"),
        USE),
    "a word that only starts like a battery": (table({"Akkumuleret forbrug kWh": LOAD}), USE),
    "a counter under an unknown name": (table({"Usage kWh": LOAD, "Sayac kWh": COUNTER}), USE),
    "the meter's reading at both ends": (
        table({"Start read (kWh)": COUNTER - LOAD, "End read (kWh)": COUNTER}), USE),
    "a sum and a remainder among circuits": (
        table({"Mains kWh": LOAD, "Fridge kWh": FRIDGE, "Bob kWh": CAR, "All kWh": FRIDGE + CAR,
               "Balance kWh": LOAD - FRIDGE - CAR}),
        USE | {"Fridge": FRIDGE, "Bob": CAR}),
    "production that is export": (table({"Usage kWh": BOUGHT, "Production kWh": SOLD}), BOTH),
    "use that is import, beside solar and export": (
        table({"Usage kWh": BOUGHT, "Solar kWh": SOLAR, "Export kWh": SOLD}),
        BOTH | {"solar": SOLAR}),
    "registers that both count in one hour": (
        table({"Low tariff kWh": LOAD * 0.3, "Normal tariff kWh": LOAD * 0.7}), USE),
    "day and night": (table({"Day": LOAD * BY_DAY * 1000, "Night": LOAD * ~BY_DAY * 1000})
                      .replace("Time,", "Wh\nTime,"), USE),
    "a total in the last row": (PLAIN + f"2024-06-17 00:00,{LOAD.sum():.3f}", USE),
    "totals at midnight": (PLAIN + day_totals("{:%Y-%m-%d} 00:00"), USE),
    "totals at the next midnight": (PLAIN + day_totals("{:%Y-%m-%d} 24:00"), USE),
    "totals at 23:59": (PLAIN + day_totals("{:%Y-%m-%d} 23:59"), USE),
    "estimates and credits marked in the cells": (
        "Time,Net kWh\n" + "".join(
            f"{time:%Y-%m-%d %H:%M},{abs(kwh):.3f}{' CR' if kwh < 0 else 'E'}\n"
            for time, kwh in zip(HOME.times, BOUGHT - SOLD, strict=True)), BOTH),
    "hours numbered under an unknown name": (
        table({"Usage kWh": LOAD}, stamp="{0:%Y-%m-%d},{0.hour}").replace("Time", "Date,Tunti"),
        USE),
    "hours beside half hours": (
        "Time,Usage,Units,Usage,Units\n" + rows("{a:%Y-%m-%d %H:%M},H{a:%M},0.25,kWh", 30)
        .replace("H00", "0.5,kWh").replace("H30", "-,-"), {"import": np.array([24])}),
}  # fmt: skip


@pytest.mark.parametrize("case", READ)
def test_figures_show_what_a_column_is(case):
    text, flows = READ[case]
    file = read(text)
    assert totals(file) == pytest.approx({n: kwh.sum() for n, kwh in flows.items()}, abs=0.01)
    assert file.findings.warnings == []


ASKED = {
    "export under an unknown name": (table({"Usage kWh": BOUGHT, "Myyty kWh": SOLD}), "column"),
    "the home under an unknown name": (table({"Talo kWh": LOAD, "Fridge kWh": FRIDGE}), "column"),
    "a second register": (
        table({"Usage kWh": LOAD * BY_DAY, "Night usage kWh": LOAD * ~BY_DAY}), "column"),
    "generation that use does not give way to": (
        table({"Consumption kWh": LOAD, "Generation kWh": SOLAR}), "column"),
    "a circuit above the home": (table({"Mains kWh": LOAD - CAR, "EV kWh": CAR}), "column"),
    "use that stops in sunshine": (table({"Load kWh": BOUGHT, "Solar kWh": SOLAR}), "column"),
    "use that stops at night": (table({"Consumption kWh": SOLD}), "flow"),
    "unknown codes": (long_table("Smer", "AB", BOUGHT, SOLD), "column"),
    "numbers as codes": (long_table("Register", "12", BOUGHT, SOLD), "column"),
    "codes that take turns": (long_table("Typ", "OD", BOUGHT, SOLD, skip_zeros=True), "column"),
    "generation that is too little to be the solar": (
        table({"Import kWh": BOUGHT, "Generation kWh": SOLD * 0.1, "Load kWh": LOAD}), "column"),
    "solar under a room's name": (
        table({"Mains kWh": BOUGHT - SOLD, "Garage kWh": SOLAR}), "column"),
    "a second block under an unknown title": (
        f"Bezug\n{table({'kWh': BOUGHT})}Abgabe\n{table({'kWh': SOLD})}", "column"),
    "a title's figure, which is not the rows' unit": (
        "System: 6.6 kW\n" + table({"Solar": SOLAR}), "unit"),
    "a factor in the header": (table({"Usage (0.1 kWh)": LOAD * 10}), "column"),
    "a clock of twelve hours": (
        table({"Usage kWh": LOAD}, stamp="{:%Y-%m-%d %I:%M}"), "repeated"),
    "local times marked as UTC": (
        table({"Solar kWh": SOLAR, "Load kWh": LOAD}, stamp="{:%Y-%m-%dT%H:%M}Z"), "offsets"),
}  # fmt: skip


@pytest.mark.parametrize("case", ASKED)
def test_what_figures_cannot_settle_is_asked(case):
    text, need = ASKED[case]
    assert refusal(text).fields["needs"] == [need]


def test_each_question_has_an_answer_that_gives_the_true_totals():
    for case, answer, flows in (
        ("numbers as codes", {"column": ["code 1=import", "code 2=export"]}, BOTH),
        ("a factor in the header", {"column": ["2=import,kWh,x0.1"]}, USE),
        ("a clock of twelve hours", {"repeated": "add"}, USE),
    ):
        expected = {name: kwh.sum() for name, kwh in flows.items()}
        assert totals(read(ASKED[case][0], **answer)) == pytest.approx(expected)
    marked = read(ASKED["local times marked as UTC"][0], offsets="ignored").readings.solar
    assert marked.start_s.tolist() == read(PLAIN).readings.imported.start_s.tolist()


@pytest.mark.parametrize(("title", "hours"), [("Times are in UTC", -5), ("Hour ending", -1)])
def test_a_title_says_how_to_read_the_times(title, hours):
    titled, plain = (read(text).readings.imported for text in (f"{title}\n{PLAIN}", PLAIN))
    assert set(titled.start_s - plain.start_s) == {3600 * hours}


def test_an_answer_that_physics_rules_out_needs_confirming_and_stays_a_warning():
    watts, amps = table({"Usage": LOAD * 1000}), table({"L1 (A)": LOAD * 4})
    for text, answer, words in (
        (watts, {"unit": "kWh"}, "far above a home's"),
        (amps, {"unit": "kW", "column": ["L1 (A)=import"]}, "not electric energy"),
    ):
        assert words in refusal(text, **answer).detail
        assert words in read(text, **answer, confirm=True).findings.warnings[0]
    both = table({"Usage kWh": LOAD, "Sayac kWh": LOAD})
    assert "counted twice" in read(both, column=["2=import", "3=import"]).findings.warnings[0]


def test_a_share_of_a_column_that_is_added_to_it_is_warned_of():
    text = table({"Sayac kWh": LOAD, "Import kWh": BOUGHT})
    [warning] = read(text, column=["2=import", "3=import"]).findings.warnings
    assert "“Import kWh” never exceeds" in warning
    two_meters = table({"Sayac kWh": LOAD - CAR, "Import kWh": CAR})
    assert not read(two_meters, column=["2=import", "3=import"]).findings.warnings


def test_one_days_total_among_half_hours_is_no_clock_change():
    text = "Start,End,Usage kWh\n" + rows("{a:%Y-%m-%d %H:%M},{b:%Y-%m-%d %H:%M},0.25", 30)
    assert totals(read(text + "2024-01-13 00:00,2024-01-14 00:00,12\n")) == {"import": 24}


def test_a_new_zealand_record_with_no_date_is_not_dropped_unseen():
    text = VENDORS["EIEP13A, New Zealand"][0].replace("13/01/2024 05:00:01", "soon", 1)
    assert "Line 17 has “soon”" in refusal(text).detail


@pytest.mark.parametrize("lost", [1, 2, 4, 6, 20, 30, 50, 70, 83])
def test_a_new_zealand_file_that_is_cut_short_is_refused(lost):
    text = VENDORS["EIEP13A, New Zealand"][0].rstrip()
    assert "Line 145 is not a whole EIEP13A record" in refusal(text[:-lost]).detail


def test_a_new_zealand_connection_with_no_readings_is_passed_over():
    text = VENDORS["EIEP13A, New Zealand"][0]
    assert totals(read(text + "DET,,0000000002AB1CD,002\n")) == totals(read(text))


@pytest.mark.parametrize(
    ("bought", "sold", "warns"),
    [(LOAD, SOLAR, True), (BOUGHT, SOLD, False), (BOUGHT + LOAD / 6, SOLD + (SOLD > 0) / 9, False)],
    ids=["use and solar", "a netting meter", "phases metered apart"],
)
def test_buying_while_exporting_is_doubted_only_if_it_hardly_falls(bought, sold, warns):
    file = read(table({"Import kWh": bought, "Export kWh": sold}))
    assert any("Buying goes on" in text for text in file.findings.warnings) == warns


TANK = 9.0 * np.isin(HOME.hours, (2, 12))


@pytest.mark.parametrize(
    ("role", "figures", "expected"),
    [
        ("consumption", LOAD, {"consumption": LOAD + TANK}),
        ("consumption", LOAD + TANK, {"consumption": LOAD + TANK}),
        ("net", BOUGHT - SOLD, {"import": BOUGHT + TANK, "export": SOLD}),
        ("import", BOUGHT - SOLD, {"import": BOUGHT + TANK, "export": SOLD}),
    ],
)
def test_a_controlled_load_is_never_all_that_was_bought(role, figures, expected):
    text = table({"GC kWh": figures, "CL kWh": TANK, "GG kWh": SOLAR})
    file = read(text, column=[f"2={role}", "3=controlled", "4=solar"])
    sums = {flow: kwh.sum() for flow, kwh in (expected | {"solar": SOLAR}).items()}
    assert {flow: totals(file)[flow] for flow in sums} == pytest.approx(sums, abs=0.05)
    assert totals(file).get("import") != pytest.approx(TANK.sum())


def test_a_question_of_dates_or_decimals_shows_the_rows_as_written_and_names_nobody():
    head = "Account number,Meter,Name,Date,Usage kWh\n"
    days = "".join(f"12345,777,A Person,0{day}/01/2024,1{day}.5\n" for day in range(1, 9))
    asked = refusal(head + days).fields
    assert asked["needs"] == ["date_order"]
    shown = [[f"0{day}/01/2024", f"1{day}.5"] for day in (1, 2, 3, 4, 5, 8)]
    assert asked["rows"] == [["Date", "Usage kWh"], *shown]
    asked = refusal("Date;Usage kWh\n2024-01-13;1.250\n2024-01-14;2.500\n").fields
    assert (asked["needs"], asked["rows"][1]) == (["decimal"], ["2024-01-13", "1.250"])


@pytest.mark.parametrize("mark", [-1, -999, 9999])
def test_a_mark_for_no_reading_is_a_gap_and_is_in_the_books(mark):
    file = read(table({"Usage kWh": np.where(np.arange(len(LOAD)) == 30, mark, LOAD)}))
    assert totals(file) == pytest.approx({"import": LOAD.sum() - LOAD[30]})
    assert file.findings.books[0].set_aside == pytest.approx({"no possible reading": mark})


def test_a_blank_that_the_counter_shows_to_be_zero_is_no_gap():
    blanks = np.where(SOLAR > 0, SOLAR, np.nan)
    for counter in (np.cumsum(SOLAR), np.cumsum(SOLAR) - SOLAR):  # read at a row's end, or start
        solar = read(table({"PV kWh": blanks, "PV counter kWh": 900 + counter})).readings.solar
        assert (solar.start_s[1:] == solar.end_s[:-1]).all()
        assert solar.kwh.sum() == pytest.approx(SOLAR.sum())


def test_the_books_give_each_part_of_a_columns_sum_its_reason():
    text = table({"Usage kWh": LOAD, "Temp": np.full(len(LOAD), 20)})
    use, warmth = read(
        text + text.splitlines()[1] + f"\n2024-06-17 00:00,{LOAD.sum()},"
    ).findings.books
    assert (use.in_file, use.stored) == pytest.approx((2 * LOAD.sum() + LOAD[0], LOAD.sum()))
    aside = {"a repeated row": LOAD[0], "a total of other rows": LOAD.sum()}
    assert use.set_aside == pytest.approx(aside)
    assert warmth.set_aside == {"weather": 20 * 97}


def test_energy_that_goes_missing_stops_the_import(monkeypatch):
    monkeypatch.setattr(applying, "add", lambda parts: replace(parts[0], kwh=parts[0].kwh))
    lost = refusal(table({"Peak kWh": LOAD * BY_DAY, "Off-peak kWh": LOAD * ~BY_DAY}))
    assert lost.code == "UNBALANCED_FILE"


@pytest.mark.parametrize("header", ["Description,Amount,Balance", "Note,Steps,Weight"])
def test_what_is_no_meter_file_is_called_that_whatever_is_answered(header):
    text = f"Date,{header}\n" + rows("{a:%Y-%m-%d},shop {n},4{n}.5,19{n}.0", 1440, days=9)
    assert "not look like a meter file" in refusal(text, unit="kWh", flow="import").detail


@pytest.mark.parametrize("unit", ["GAL", "CCF", "CF"])
def test_a_water_meter_whose_units_have_their_own_columns_is_called_water(unit):
    header = "Meter_SN,Read_Time,Read,Read_Unit,Flow_Unit,Flow\n"
    text = header + rows(f"19283746,{{a:%Y-%m-%d %H:%M}},5{{n:03}}.5,{unit},{unit},1.{{sun}}")
    assert refusal(text).code == "NO_READINGS"


def test_a_few_readings_by_hand_that_only_rise_may_be_a_counter():
    text = "Date,Usage kWh\n2024-01-13,0\n2024-01-18,40\n2024-01-25,65\n"
    assert refusal(text).fields["needs"] == ["values"]
    assert totals(read(text, values="counter")) == {"import": 65}


def test_a_meter_replaced_on_a_day_that_both_were_read_loses_nothing():
    days = ("01-13,5400", "01-20,5450", "01-30,5520", "01-30,0", "02-14,100")
    text = "Date,Meter reading kWh\n" + "\n".join(f"2024-{day}" for day in days)
    assert totals(read(text, flow="import")) == {"import": 220}


def test_starts_written_a_second_late_leave_no_gaps():
    file = read("Start,End,Usage kWh\n" + rows("{a:%F %H:%M}:01,{b:%F %T},0.25", 15))
    assert set(file.readings.imported.end_s - file.readings.imported.start_s) == {900}
    assert (totals(file), file.findings.repairs) == ({"import": 48}, [])


def test_a_counter_that_stands_still_can_be_pointed_out_as_one():
    text = table({"Import kWh": 0 * LOAD + 320, "Export kWh": COUNTER})
    asked = refusal(table({"Import kWh": 0 * LOAD + 320})).fields
    assert "values" in asked["needs"]
    assert {"unit": "kWh", "form": "counter", "kwh": 0} in asked["sheet"]["columns"][0]["totals"]
    assert totals(read(text, values="counter"))["import"] == 0


@pytest.mark.parametrize("cheap_hours", [(4, 5, 6), (4, 5, 6, 13, 14, 15), (1, 2, 3, 4)])
def test_a_meter_behind_a_battery_is_read_with_a_warning(cheap_hours):
    lines = [
        f"2025-01-{day:02} {hour:02}:00,{3 * (hour in cheap_hours)}"
        for day in range(1, 11)
        for hour in range(24)
    ]
    file = read("\n".join(["Start,Consumption (kWh)", *lines]))
    assert file.readings.imported.kwh.sum() == 30 * len(cheap_hours)
    assert "as when a battery serves the home" in " ".join(file.findings.warnings)
    assert "battery" not in " ".join(read(PLAIN).findings.warnings)


def test_a_meter_that_runs_only_by_day_is_not_added_to_what_was_bought():
    text = long_table("Meter", ("80123401 Peak", "80123401g Peak"), BOUGHT, SOLD)
    assert "runs only by day" in refusal(text, meter="all").detail
    roles = ["Usage (kWh) (meter …3401)=import", "Usage (kWh) (meter …401g)=export"]
    assert totals(read(text, column=roles)) == pytest.approx(
        {"import": BOUGHT.sum(), "export": SOLD.sum()}
    )


def test_days_of_delivered_energy_in_a_file_named_for_solar_are_asked_about():
    def read_as(name, **options):
        text = "Day,Delivered kWh\n" + day_totals("{:%Y-%m-%d}")
        return read_meter_files([(name, text.encode())], ReadOptions(**options), ZoneInfo("UTC"))[0]

    with pytest.raises(Refusal, match="name mentions solar"):
        read_as("site_production.csv")
    assert [*totals(read_as("site_production.csv", flow="solar"))] == ["solar"]
    assert [*totals(read_as("solar_home_usage.csv"))] == ["import"]


def test_no_header_fits_two_vendors():
    for text, _, answers in VENDORS.values():
        [layout] = read(text, **answers).layouts
        assert sum(known.fits(layout.header) for known in known_layouts()) <= 1
