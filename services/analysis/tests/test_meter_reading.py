"""Times, counters, units and signs: where a wrong guess would change a total."""

from datetime import date, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from homewatt.analysis.readings.circuits import circuit_kind, circuit_label
from services.analysis.tests.meter_samples import (
    FIRST,
    espi,
    plain,
    read,
    refusal,
    rows,
    span,
    totals,
)

NOON_S = 1_705_168_800
DELIVERED_WH = {"uom": 72, "flowDirection": 1}


def hourly(header, *values):
    lines = (f"{FIRST + timedelta(hours=n):%Y-%m-%d %H:%M},{v}" for n, v in enumerate(values))
    return "\n".join([f"time,{header}", *lines])


def is_unbroken(series):
    return (series.start_s[1:] == series.end_s[:-1]).all()


@pytest.mark.parametrize(
    ("day", "count", "kwh"), [(datetime(2018, 11, 4), 100, 25), (datetime(2018, 3, 11), 92, 23)]
)
def test_days_of_25_and_23_hours_lose_no_row_and_have_no_gap(day, count, kwh):
    file = read(plain(0.25, minutes=15, days=1, first=day))
    series = file.readings.imported
    assert (len(series.kwh), series.kwh.sum()) == (count, kwh)
    assert is_unbroken(series)
    assert file.findings.duplicates == 0


CHANGES = [
    ("America/Chicago", date(2023, 3, 12)),
    ("America/Chicago", date(2023, 11, 5)),
    ("Europe/Dublin", date(2023, 10, 29)),
    ("Europe/Berlin", date(2023, 3, 26)),
    ("Australia/Lord_Howe", date(2023, 4, 2)),
    ("America/Santiago", date(2023, 4, 2)),
    ("America/Havana", date(2023, 11, 5)),
    ("Asia/Kathmandu", date(2023, 6, 1)),
]
SPELLINGS = [
    ("time", "{a:%Y-%m-%d %H:%M}"),
    ("end time", "{b:%d.%m.%Y %H:%M}"),
    ("time", "{a:%Y-%m-%dT%H:%M:%S%z}"),
    ("date,from,to", "{a:%m/%d/%Y,%I:%M %p},{b:%I:%M %p}"),
    ("start,end", "{a:%Y-%m-%d %H:%M},{b:%Y-%m-%d %H:%M}"),
    ("timestamp", "{epoch}"),
]


@pytest.mark.parametrize("spelling", SPELLINGS, ids=[s[1] for s in SPELLINGS])
@given(st.sampled_from(CHANGES), st.sampled_from([15, 30]), st.booleans(), st.integers(0, 99))
def test_each_reading_keeps_its_instant_across_clock_changes(
    spelling, change, minutes, newest_first, seed
):
    (header, template), (zone, day) = spelling, change
    first = datetime.combine(day - timedelta(days=2), datetime.min.time())
    when = {"minutes": minutes, "days": 4, "first": first, "zone": zone}
    stamps, starts_s = rows(template, **when).splitlines(), rows("{epoch}", **when).split()
    kwh = np.random.default_rng(seed).random(len(stamps)).round(3)
    lines = [f"{stamp},{value}" for stamp, value in zip(stamps, kwh, strict=True)]
    text = "\n".join([f"{header},import_kwh", *lines[:: -1 if newest_first else 1]])
    series = read(text, zone).readings.imported
    assert series.start_s.tolist() == list(map(int, starts_s))
    assert series.kwh.tolist() == kwh.tolist()
    assert set(series.end_s - series.start_s) == {60 * minutes}


def test_readings_in_the_skipped_hour_are_kept_and_reported():
    lines = [f"2018-03-11 {hour:02}:00,1" for hour in range(24)]
    file = read("\n".join(["time,import_kwh", *lines]))
    assert totals(file) == {"import": 24}
    assert "file_timezone" in file.findings.repairs[0]
    fixed = read("\n".join(["time,import_kwh", *lines]), file_timezone="Etc/GMT+6")
    assert fixed.readings.imported.kwh.tolist() == [1] * 24


@pytest.mark.parametrize(("day", "hours"), [("2023-11-05", 25), ("2023-03-12", 23)])
def test_numbered_hours_fill_a_long_or_short_day(day, hours):
    lines = [f"{day},{hour},1" for hour in range(1, hours + 1)]
    series = read("\n".join(["Date,Hour ending,Usage kWh", *lines])).readings.imported
    assert series.kwh.tolist() == [1] * hours
    assert is_unbroken(series)


def test_power_follows_an_interval_that_changes():
    text = plain(2, "grid_kw") + rows("{a:%Y-%m-%d %H:%M},2", 15, first=datetime(2024, 1, 15))
    assert totals(read(text)) == {"import": 2 * 96}


def test_a_gap_is_not_filled_by_the_row_before_it():
    lines = plain(2, "grid_kw").splitlines()
    assert totals(read("\n".join(lines[:10] + lines[20:]))) == {"import": 2 * 38}


def test_months_and_days_follow_the_calendar():
    months = read("Month,Usage kWh\nJan 2024,310\nFeb 2024,290\nMar 2024,300")
    assert span(months) == (datetime(2024, 1, 1), datetime(2024, 4, 1))
    assert is_unbroken(months.readings.imported)
    days = read("Date,Usage kWh\n2023-11-04,9\n2023-11-05,8\n2023-11-06,9").readings.imported
    assert ((days.end_s - days.start_s) / 3600).tolist() == [24, 25, 24]


@pytest.mark.parametrize(
    ("values", "kwh", "repair"),
    [
        ((1000, 1001, 0, 1003, 1004), 4, "dropout"),
        ((1000, 1001, 0, 1, 2), 3, "reset"),
        ((1000, 1001, 99999, 1003, 1004), 4, "dropout"),
        ((1000, 1001, 0, 0, 0, 1005, 1006), 6, "dropout"),
        ((1000, 1001, 1002, 1003, 0), 3, "reset"),
        ((0, 1001, 1002, 1003, 1004), 3, "dropout"),
    ],
)
@pytest.mark.parametrize("header", ["Cumulative import kWh", "import_kwh"])
def test_a_counter_that_drops_books_no_false_energy(header, values, kwh, repair):
    file = read(hourly(header, *values))
    assert totals(file) == {"import": kwh}
    assert repair in file.findings.repairs[0]


def test_a_counter_that_starts_again_each_day_is_asked_about_unless_labelled():
    climbing = rows("{a:%Y-%m-%d %H:%M},{hour}", days=4)
    assert refusal("time,import kWh\n" + climbing).fields["needs"] == ["values"]
    assert totals(read("time,import today kWh\n" + climbing)) == {"import": 95}
    assert totals(read("time,import kWh\n" + climbing, values="amounts")) == {"import": 1200}


def test_a_few_large_rising_figures_are_asked_about_and_steady_ones_are_amounts():
    text = "Date,Usage kWh\n" + "".join(f"2024-01-{13 + n},{1500 + 11 * n}\n" for n in range(5))
    assert refusal(text).fields["needs"] == ["values"]
    assert totals(read(text, values="counter")) == {"import": 44}
    assert "far above a home's" in refusal(plain(500, "usage kWh")).detail
    assert totals(read(plain(500, "usage kWh"), unit="kWh")) == {"import": 24_000}


def test_counters_read_at_odd_times_still_balance():
    lines = ["entity_id,state,last_changed"]
    for name, kw, every_s in (("grid_import", 1, 97), ("grid_export", 0.5, 211), ("solar", 2, 143)):
        for second in [*range(0, 7200, every_s), 7200]:
            at = datetime(2024, 6, 1, 17) + timedelta(seconds=second)
            lines.append(f"sensor.{name}_kwh,{500 + kw * second / 3600},{at.isoformat()}Z")
    lines.insert(9, "sensor.grid_import_kwh,unavailable,2024-06-01T17:12:00Z")
    consumption = read("\n".join(lines)).readings.consumption
    assert consumption.kwh == pytest.approx([2.5 / 4] * 8)


def test_irregular_power_is_held_until_the_next_sample():
    text = "time,load W\n2024-01-13 00:00:00,600\n2024-01-13 00:10:07,0\n2024-01-13 00:31:00,0"
    assert totals(read(text))["consumption"] == pytest.approx(0.6 * 607 / 3600, abs=1e-6)


def test_the_multiplier_scales_energy_but_not_cost():
    kind = DELIVERED_WH | {"powerOfTenMultiplier": -3}
    file = read(espi((kind, [(NOON_S, 3600, 1_500_000, "<cost>18000</cost>")])))
    assert (totals(file), file.findings.cost) == ({"import": 1.5}, 0.18)


def test_power_is_not_taken_for_energy_and_no_unit_is_asked_for():
    lines = "".join(f"\n2024-01-13 00:{minute:02},2.0" for minute in (0, 15, 30, 45))
    assert totals(read("time,Usage (kW)" + lines)) == {"import": 2}
    asked = refusal("time,Usage" + lines)
    assert (asked.code, asked.fields["needs"]) == ("AMBIGUOUS_FILE", ["unit"])
    assert totals(read("time,Usage" + lines, unit="kw")) == {"import": 2}
    assert totals(read("time,Usage (kWh)" + lines, unit="Wh")) == {"import": 0.008}


def test_green_button_joins_channels_by_their_links():
    channels = [
        (DELIVERED_WH, [(NOON_S, 3600, 2000, "")] * 2),
        ({"uom": 72, "flowDirection": 19}, [(NOON_S, 3600, -3000, "")]),
        ({"uom": 38, "flowDirection": 1}, [(NOON_S, 3600, 7000, "")]),
        ({"uom": 169, "commodity": 7}, [(NOON_S, 3600, 1, "")]),
    ]
    file = read(espi(*channels))
    assert totals(file) == {"import": 2, "export": 3}
    assert file.findings.duplicates == 1
    assert "only gas" in refusal(espi(channels[-1])).detail


def test_green_button_hours_stand_over_a_daily_channel_and_rivals_can_be_ignored():
    hours = (DELIVERED_WH, [(NOON_S + 3600 * n, 3600, 1000, "") for n in range(6)])
    day = (DELIVERED_WH, [(NOON_S, 86_400, 20_000, "")])
    assert read(espi(hours, day)).readings.imported.kwh.tolist() == [1] * 6 + [14]
    rivals = espi(hours, (DELIVERED_WH, [(NOON_S, 3600, 5000, "")]))
    assert refusal(rivals).fields["needs"] == ["column"]
    assert totals(read(rivals, column=["channel 2=ignore"])) == {"import": 6}


def test_nem12_adds_controlled_load_and_leaves_unread_intervals_out():
    def stream(suffix, unit, value, quality="A", more=""):
        head = f"200,NMI0000001,E1E2B1,1,{suffix},N1,SER1,{unit},30,\n"
        return f"{head}300,20240113,{f'{value},' * 48}{quality},,,20240114000000,\n{more}"

    text = (
        "100,NEM12,202401150000,MDP,RETAILER\n"
        + stream("E1", "kWh", 0.5)
        + stream("E2", "Wh", 250)
        + stream("B1", "kWh", 1, "V", "400,1,40,A,,\n400,41,48,N,,\n")
        + stream("Q1", "kVArh", 9)
        + "900"
    )
    file = read(text, "Australia/Sydney")
    assert totals(file) == {"import": 36, "export": 40}
    assert span(file, "Australia/Sydney")[0] == datetime(2024, 1, 13, 1)  # summer time
    assert "Line 3" in refusal(text.replace("0.5,", "", 1)).detail
    assert "Line 3" in refusal(text.replace("300,", "#N/A,", 1)).detail


def test_a_given_flow_applies_to_the_main_column_whatever_its_label():
    text = "time,feed_in kWh,Dryer kWh\n" + rows("{a:%Y-%m-%d %H:%M},0.5,0.25")
    assert refusal(text).fields["needs"] == ["flow"]  # export at night
    assert totals(read(text, flow="import")) == {"import": 24, "Dryer": 12}


def test_columns_can_be_mapped_by_name_or_number():
    text = "stamp,x,y,z\n" + rows("{a:%Y-%m-%d %H:%M},0.5,{sun},9")
    assert refusal(text).fields["needs"] == ["unit", "flow"]
    file = read(text, unit="kWh", column=["X=import", "3=solar", "z=ignore", "stamp=end"])
    assert totals(file) == {"import": 24, "solar": 20}
    assert span(file)[0] == FIRST - timedelta(hours=1)
    assert "“w”" in refusal(plain(), column=["w=solar"]).detail


TWO_METERS = "meter,time,usage kWh\n" + rows("A1,{a:%Y-%m-%d %H:%M},1\nB2,{a:%Y-%m-%d %H:%M},2")


@pytest.mark.parametrize(
    ("text", "option", "answer", "kwh"),
    [
        ("time,usage kWh\n01/02/2024 00:00,1\n01/02/2024 01:00,2", "date_order", "dmy", 3),
        (hourly("usage Wh", '"1,250"', '"1,100"'), "decimal", "point", 2.35),
        ("time,usage kW\n2024-01-13 00:00,2", "interval_minutes", 30, 1),
        ("time,kWh\n" + rows("{a:%Y-%m-%d %H:%M},{sun}"), "flow", "import", 20),
        (TWO_METERS, "meter", "B2", 96),
        (TWO_METERS, "meter", "all", 144),
        (plain("1,2", "usage kWh,usage kWh"), "column", ["3=ignore"], 48),
        (plain("1,2", "import kWh,delivered kWh"), "column", ["delivered kWh=ignore"], 48),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(text, option, answer, kwh):
    asked = refusal(text)
    assert (asked.code, asked.fields["needs"]) == ("AMBIGUOUS_FILE", [option])
    assert f"`{option}`" in asked.detail
    assert totals(read(text, **{option: answer})) == {"import": kwh}


def test_a_role_given_by_header_does_not_choose_among_meters():
    assert refusal(TWO_METERS, column=["usage kWh=import"]).fields["needs"] == ["meter"]
    assert totals(read(TWO_METERS, column=["usage kWh=import"], meter="A1")) == {"import": 48}


def test_a_grid_column_that_is_negative_at_night_is_asked_about():
    text = "time,grid kW\n" + rows("{a:%Y-%m-%d %H:%M},{sun}").replace(",0\n", ",-1\n")
    assert refusal(text).fields["needs"] == ["column"]
    assert totals(read(text, column=["grid kW=net"])) == {"import": 20, "export": 28}
    assert totals(read(text, column=["grid kW=net-export"])) == {"import": 28, "export": 20}


def test_an_export_that_runs_all_night_beside_an_import_that_never_does_is_asked_about():
    text = "time,Received kWh,Delivered kWh\n" + rows("{a:%Y-%m-%d %H:%M},0.5,{sun}")
    assert refusal(text).fields["needs"] == ["column"]
    assert totals(read(text, column=["2=import", "3=export"])) == {"import": 24, "export": 20}


def test_unlabelled_panels_logged_in_another_zone_are_not_taken_for_import():
    text = "time,kWh\n" + rows("{utc:%Y-%m-%d %H:%M},{sun}")
    assert refusal(text).fields["needs"] == ["flow"]


def test_a_net_counter_that_runs_backwards_gives_export():
    file = read(hourly("Net meter reading kWh", 300, 301, 303, 302, 300, 301, 304))
    assert totals(file) == {"import": 7, "export": 3}
    assert not file.findings.repairs


def test_power_sensors_are_not_read_in_the_unit_of_energy_sensors():
    text = "entity_id,state,last_changed\n" + rows(
        "sensor.grid_power,5{hour:02},{epoch}\nsensor.grid_energy,1{n:02},{epoch}", closed=True
    )
    file = read(text, unit="kWh")
    assert totals(file) == {"import": 48}
    assert "sensor.grid_power" in file.findings.assumptions[0]


def test_a_phase_with_no_reading_is_reported():
    file = read(hourly("Mains_A kWh,Mains_B kWh", "1,2", ",1", "1,2"))
    assert totals(file) == {"import": 7}
    assert "lacks 1 reading" in file.findings.warnings[0]


def test_a_few_readings_of_a_new_meters_dial_are_asked_about():
    text = "Date,Import kWh\n2024-01-13,3000\n2024-02-14,3312\n2024-03-15,3624\n2024-04-16,3939"
    assert refusal(text).fields["needs"] == ["values"]
    assert totals(read(text, values="counter")) == {"import": 939}


def test_rows_of_a_rare_tariff_period_keep_the_files_interval():
    text = "time,period,usage kW\n" + rows("{a:%Y-%m-%d %H:%M},Off-peak,1")
    series = read(text.replace("17:00,Off-peak", "17:00,Peak")).readings.imported
    assert series.kwh == pytest.approx([1] * 48)


def test_bills_dated_by_their_reading_end_on_that_day():
    file = read("Read date,Usage kWh\n2024-02-14,300\n2024-03-15,280\n2024-04-14,250")
    assert span(file) == (datetime(2024, 1, 15), datetime(2024, 4, 14))


def test_a_long_tables_unknown_kinds_can_be_named_by_hand():
    text = "time,way,kWh\n" + rows("{a:%Y-%m-%d %H:%M},P,0.5\n{a:%Y-%m-%d %H:%M},M,{sun}")
    assert refusal(text).fields["needs"] == ["column"]
    file = read(text, column=["way=circuit", "P=import", "M=export"])
    assert totals(file) == {"import": 24, "export": 20}


def test_a_device_that_is_listed_only_while_on_is_otherwise_off():
    text = (
        "DateTime,Device ID,Name,Avg Wattage,kWh\n"
        + rows("{a:%Y-%m-%d %H:%M},mains,Total Usage,1000,1")
        + "2024-01-13 07:00,a1b2,Kettle,200,0.2\n2024-01-14 07:00,a1b2,Kettle,100,0.1"
    )
    kettle = read(text).readings.circuits["Kettle"]
    assert (len(kettle.kwh), kettle.kwh[7], kettle.kwh[8], kettle.kwh[31]) == (48, 0.2, 0, 0.1)


def test_one_oddly_spelled_row_keeps_the_files_interval():
    text = "time,type,kW\n" + rows("{a:%Y-%m-%d %H:%M},Import,1\n{a:%Y-%m-%d %H:%M},Export,{sun}")
    assert totals(read(text.replace("Import", "Import (late)", 1))) == {"import": 48, "export": 20}


def test_a_replaced_meter_is_one_meter():
    later = rows("B2,{a:%Y-%m-%d %H:%M},2", first=datetime(2024, 1, 15))
    text = "meter,time,usage kWh\n" + rows("A1,{a:%Y-%m-%d %H:%M},1") + later
    assert totals(read(text)) == {"import": 144}


@pytest.mark.parametrize("order", ["%d/%m/%Y", "%m/%d/%y"])
def test_consecutive_days_settle_the_date_order(order):
    text = "time,import_kwh\n" + rows(f"{{a:{order} %H:%M}},1", first=datetime(2024, 2, 3))
    assert span(read(text))[0] == datetime(2024, 2, 3)


def test_consumption_is_derived_only_where_that_is_exact():
    balanced = read(plain("-1,3", "grid_kw,solar_kw")).readings
    assert balanced.consumption.kwh.sum() == 96
    assert balanced.derived == {"consumption"}
    assert read(plain("-1,3,1", "grid_kw,solar_kw,battery_kw")).readings.consumption is None
    assert read(plain("1,3", "load_kw,solar_kw")).readings.imported is None


@pytest.mark.parametrize(
    ("name", "kind", "label"),
    [
        ("ev_charger", "ev_charger", "EV charger"),
        ("air2", "hvac", "Air conditioner 2"),
        ("Heat pump water heater", "water_heater", "Heat pump water heater"),
        ("WashingMachine", "washer", "WashingMachine"),
        ("poollight1", "lighting", "Pool light"),
        ("Circuit_5", None, "Circuit 5"),
    ],
)
def test_circuit_names_give_a_kind_and_a_label(name, kind, label):
    assert (circuit_kind(name), circuit_label(name)) == (kind, label)
