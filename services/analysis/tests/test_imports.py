"""Importing through the API: reports, merging, undoing, exporting and the demo's readings."""

import csv
import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from homewatt.analysis.readings import month_blobs
from homewatt.analysis.readings.channels import merge
from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.readings_store import (
    list_imports,
    load_readings,
    merge_readings,
    undo_import,
)
from homewatt.shared.context import Context
from homewatt.shared.contracts.occupant import DemoReadings, GetDemoReadings
from homewatt.shared.contracts.runtime import ExportHome
from homewatt.shared.errors import Conflict, Forbidden, Invalid, NewerFormat, NotFound, Unavailable
from homewatt.shared.skills import skill
from services.analysis.tests.meter_samples import plain, read, rows, totals
from tests.analysis_shortcuts import store_readings

HOME = "/v1/homes/default"


def send(house, *texts, home=HOME, **form):
    files = [("file", (f"file{n}.csv", text.encode())) for n, text in enumerate(texts)]
    return house.api.upload("POST", f"{home}/readings", files, form)


def held(house, home="default"):
    return load_readings(house.context("analysis", home))


def everything_kept(house):
    return house.context("analysis").ask(ExportHome(), service="analysis").files


def hours(first, count, kwh, length_s=3600):
    start_s = 1_705_104_000 + length_s * np.arange(first, first + count)
    return Series(start_s, start_s + length_s, np.full(count, float(kwh)))


def test_export_does_not_overwrite_import_and_gas_is_set_aside(house):
    lines = [f"{kind},2024-07-15 12:00,2024-07-15 13:00,{amount}" for kind, amount in (
        ("Import", "2,kWh"), ("Export", "3,kWh"), ("Gas", "1,therm"))]  # fmt: skip
    report = send(house, "\n".join(["Type,Start,End,Usage,Units", *lines]))
    assert {c["name"]: c["kwh"] for c in report["channels"]} == {"import": 2, "export": 3}
    assert "Readings of gas were set aside." in report["notes"]
    assert any("consumption is unknown" in note for note in report["notes"])
    assert held(house).consumption is None
    tariff = {"tariff": {"energy": 0.30}, "metering": "net_billing", "export_price": 0.05}
    house.api.put(f"{HOME}/tariff", tariff)
    assert house.api.get(f"{HOME}/bills")["bills"][0]["total"] == 0.45


def test_a_long_preamble_is_skipped_and_its_names_are_not_kept(house):
    text = (
        'Name,Madeup Person\nAddress,"9 Nowhere Lane, Town"\nAccount Number,5550001234\n'
        "Disclaimer,For the recipient only\nTitle,CSV Export Electric Meter(s)\nResource,Electric\n"
        "Meter Number,77001122\nReading Start: 12/31/1969\nReading End,12/31/1969 16:00\n"
        "Total Usage,999\nUOM,kWh\nMeter Number,Date,Start Time,Consumption,Cost\n"
        + rows("77001122,{a:%m/%d/%Y,%I:%M %p},0.5,$0.12", days=1)
        + rows("77001122,{a:%m/%d/%Y,%I:%M %p},-0.25,$0.12", days=1, first=datetime(2024, 1, 14))
    )
    files = {"file": ("Madeup Person_5550001234_usage_2024-01.csv", text.encode())}
    first, second = (house.api.upload("POST", f"{HOME}/readings", files) for _ in range(2))
    assert (first["first_day"], first["last_day"]) == ("2024-01-13", "2024-01-14")
    assert second["summary"].startswith("Already imported")
    assert (held(house).imported.kwh.sum(), held(house).exported.kwh.sum()) == (12, 6)
    [listed] = house.api.get(f"{HOME}/imports")["imports"]
    assert listed["name"] == "…_usage_2024-01.csv"
    kept = b"".join(everything_kept(house).values()) + str(first["notes"]).encode()
    assert not [
        word for word in (b"Madeup", b"Nowhere", b"5550001234", b"77001122") if word in kept
    ]


def test_the_report_gives_coverage_gaps_and_duplicates(house):
    lines = plain().splitlines()
    report = send(house, "\n".join(lines[:7] + lines[19:] + lines[-3:]))
    [channel] = report["channels"]
    assert (channel["coverage"], channel["interval_minutes"]) == (75, [60])
    assert channel["gaps"] == [
        {"start": "2024-01-13T06:00:00-06:00", "end": "2024-01-13T18:00:00-06:00"}
    ]
    assert report["files"][0]["duplicates"] == 3


def test_a_dry_run_or_one_bad_file_stores_nothing(house):
    assert send(house, plain(), dry_run=True)["summary"].startswith("Would import 24.0 kWh")
    with pytest.raises(Invalid, match=r"file1\.csv"):
        send(house, plain(), plain(header="usage"))
    assert everything_kept(house) == {}
    with pytest.raises(Conflict, match="Import a meter file") as refused:
        held(house)
    assert refused.value.code == "NO_DATA"


def test_the_newer_of_two_overlapping_imports_stands_until_it_is_undone(house):
    send(house, plain(1))
    newer = send(house, plain(2, first=datetime(2024, 1, 14)))["files"][0]["id"]
    assert held(house).imported.kwh.sum() == 24 + 96
    with pytest.raises(Forbidden):
        house.api_as("agent").delete(f"{HOME}/imports/{newer}")
    house.api.delete(f"{HOME}/imports/{newer}")
    assert held(house).imported.kwh.sum() == 48
    assert len(house.context("analysis").blobs.keys()) == 1
    with pytest.raises(NotFound):
        house.api.delete(f"{HOME}/imports/{newer}")


def test_a_file_that_differs_from_earlier_readings_says_that_it_replaces_them(house):
    send(house, plain(1))
    assert not send(house, plain(0.25, minutes=15, days=3))["notes"]
    report = send(house, plain(2))
    assert "replaces different readings" in report["summary"]
    assert "`meter` set to all" in report["notes"][0]


def test_phases_sent_together_are_asked_about_and_can_be_added(house):
    files = plain(1), plain(2), plain(1, first=datetime(2024, 1, 14))
    with pytest.raises(Invalid) as refused:
        send(house, *files)
    assert refused.value.fields["needs"] == ["meter"]
    assert len(send(house, *files, meter="all")["files"]) == 1
    assert held(house).imported.kwh.sum() == 72 + 96


def test_a_flow_whose_gaps_can_be_worked_out_keeps_what_was_measured(house):
    text = plain("1,1,2,2", "import kWh,export kWh,solar kWh,load kWh")
    report = send(house, text.replace("03:00,1,1", "03:00,,1").replace("09:00,1,1", "09:00,1,"))
    measured = {"import": 46, "export": 46, "solar": 96, "consumption": 96}
    assert {channel["name"]: channel["kwh"] for channel in report["channels"]} == measured
    assert held(house).imported.kwh.sum() == held(house).exported.kwh.sum() == 48
    assert totals(read(house.api.send("GET", f"{HOME}/readings.csv").content)) == measured


def test_files_of_different_channels_and_intervals_combine(house):
    grid = "time,import_kwh,export_kwh\n" + rows("{a:%Y-%m-%d %H:%M},0.25,0.{sun}", 15)
    send(house, grid)
    send(house, "time,Energy Produced (Wh)\n" + rows("{a:%Y-%m-%d %H:%M},{sun}000"))
    assert held(house).consumption.kwh.sum() == pytest.approx(48 - 8 + 20)


def test_thresholds_are_kept_and_change_no_total(house):
    readings = "local_15min,Oven,Refrigerator\n" + rows("{a:%Y-%m-%d %H:%M},1,0.02", 15)
    send(house, readings, "\ufeffappliance_name,threshold_kw\nRefrigerator,0.05\n")
    assert held(house).thresholds_kw == {"Refrigerator": 0.05}
    assert held(house).consumption.kwh.sum() == pytest.approx(48 * 1.02)


def test_daily_totals_give_way_to_finer_readings_in_either_order():
    days, finer = {"import": hours(0, 3, 30, 86_400)}, {"import": hours(0, 36, 1)}
    for layers in ([days, finer], [finer, days]):
        assert merge(layers)["import"].kwh.tolist() == [1] * 36 + [18, 30]


PIECES = st.tuples(st.integers(0, 30), st.integers(1, 30), st.sampled_from([900, 3600, 86_400]))


@given(st.lists(PIECES, min_size=1, max_size=5))
def test_merging_never_counts_twice_and_importing_again_changes_nothing(pieces):
    layers = [{"x": hours(first, n, length_s / 3600, length_s)} for first, n, length_s in pieces]
    merged = merge(layers)["x"]  # of a steady 1 kW
    assert (merged.start_s[1:] >= merged.end_s[:-1]).all()
    assert merged.kwh == pytest.approx((merged.end_s - merged.start_s) / 3600)
    quarters = {
        q for first, n, s in pieces for q in range(first * s // 900, (first + n) * s // 900)
    }
    assert merged.kwh.sum() == pytest.approx(len(quarters) / 4)
    assert merge([*layers, layers[0]])["x"].kwh.sum() == pytest.approx(merged.kwh.sum())


def test_readings_are_one_object_until_another_copy_changes_them(house, start):
    send(house, plain(1))
    before = held(house)
    send(house, plain(1))
    assert held(house) is before
    send(start("analysis"), plain(2))
    assert held(house).imported.kwh.sum() == 96


def test_imports_at_the_same_time_all_land(house):
    ctx = house.context("analysis")
    half_years = [Readings(hours(180 * n, 180, 1, 86_400)) for n in range(24)]
    with ThreadPoolExecutor(24) as pool:
        list(pool.map(lambda readings: store_readings(ctx, readings), half_years + half_years[:4]))
    assert held(house).imported.kwh.sum() == 24 * 180
    named = [key for record in list_imports(ctx) for key in record.blobs.values()]
    assert ctx.blobs.keys() == sorted(named)


def test_one_more_import_reads_none_of_the_months_before(house, monkeypatch):
    ctx = house.context("analysis")
    for month in range(1, 13):
        store_readings(ctx, Readings(hours(-744 * month, 24, 1)))
    held(house)
    decode, decoded = month_blobs.decode, []
    monkeypatch.setattr(month_blobs, "decode", lambda blob: decoded.append(blob) or decode(blob))
    send(house, plain(1))
    assert held(house).imported.kwh.sum() == 12 * 24 + 48
    assert len(decoded) == 2  # a sample of the home's flow, and then the new month


def test_readings_kept_up_to_date_in_memory_are_those_that_a_fresh_start_reads(house):
    ctx, random = house.context("analysis"), np.random.default_rng(0)
    for _ in range(40):
        length_s = int(random.choice([900, 3600, 86_400]))
        new = Readings(hours(*random.integers(1, 30, 2), random.random(), length_s))
        step, imports = random.integers(5), list_imports(ctx)
        if step == 0 and len(imports) > 1:
            undo_import(ctx, imports[random.integers(len(imports))].id)
        elif step == 1:
            merge_readings(ctx, new, "Live")
        else:
            store_readings(ctx, new)
        kept, caches = held(house).imported, dict(house.host.resources)
        house.host.resources.clear()
        fresh = held(house).imported
        house.host.resources.update(caches)
        assert np.array_equal([kept.start_s, kept.kwh], [fresh.start_s, fresh.kwh])


def test_an_import_that_the_disk_refuses_keeps_none_of_its_months(house, monkeypatch):
    ctx = house.context("analysis")

    def disk_usage(_):
        return SimpleNamespace(free=0 if len(ctx.blobs.keys()) == 2 else 10**9)

    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    with pytest.raises(Unavailable, match="no room"):
        store_readings(ctx, Readings(hours(0, 100, 1, 86_400)))
    assert ctx.blobs.keys() == []


def test_a_live_feed_stays_one_import(house):
    ctx = house.context("analysis")
    for first in (0, 2, 4):
        merge_readings(ctx, Readings(imported=hours(first, 3, 1)), "Live")
    assert held(house).imported.kwh.sum() == 7
    assert len(list_imports(ctx)) == len(ctx.blobs.keys()) == 1


def test_a_month_from_a_newer_version_is_refused(monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(month_blobs, "FORMAT", 2)
        blob = month_blobs.encode({"import": hours(0, 1, 1)})
    with pytest.raises(NewerFormat):
        month_blobs.decode(blob)


def test_saved_readings_hold_no_formula_and_read_back_the_same(house):
    circuits = {"=1+1": hours(0, 48, 0.1), "Gas cost": hours(5, 9, 0.2), "Solar": hours(0, 2, 1)}
    readings = Readings(hours(0, 192, 1, 900), hours(0, 48, 2), circuits=circuits)
    store_readings(house.context("analysis"), readings)
    content = house.api.send("GET", f"{HOME}/readings.csv").content
    cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    expected = {"import": 192, "export": 96, "=1+1": 4.8, "Gas cost": 1.8, "Solar": 2}
    assert totals(read(content)) == expected
    assert everything_kept(house)["readings.csv"] == content
    one_day = house.api.send("GET", f"{HOME}/readings.csv?from=2024-01-13&to=2024-01-13")
    assert totals(read(one_day.content))["import"] == 96


@skill("read")
def steady_demo(ctx: Context, asked: GetDemoReadings) -> DemoReadings:
    """1 kW all day."""
    start, end = (
        datetime.combine(day, time(), ctx.home.zone).astimezone(UTC)
        for day in (asked.first_day, asked.last_day + timedelta(days=1))
    )
    ones = [1.0] * ((end - start) // timedelta(hours=1))
    return DemoReadings(
        start=start, step_minutes=60, consumption_kwh=ones, solar_kwh=ones, circuits_kwh={}
    )


def test_the_demo_has_a_year_kept_up_to_yesterday_and_takes_no_real_data(start):
    now = datetime(2025, 3, 7, 18, tzinfo=UTC)
    house = start("analysis", stand_ins={"occupant": [steady_demo]}, now=now)
    demo, copy = house.home("demo", template="demo"), house.home("copy", template="demo")

    def days():
        [only] = house.api.get(f"{demo}/imports")["imports"]
        return date.fromisoformat(only["first_day"]), date.fromisoformat(only["last_day"])

    assert days() == (date(2024, 3, 7), date(2025, 3, 6))
    house.advance(days=40)
    assert days()[1] == date(2025, 4, 15)
    assert held(house, "demo").consumption.kwh.sum() == 405 * 24 - 1
    with pytest.raises(Conflict, match="synthetic"):
        send(house, plain(), home=demo)
    assert send(house, plain(), home=copy)["files"][0]["id"]


def test_a_total_that_rounds_to_nothing_has_no_minus_sign(house):
    report = send(house, plain("1,-0.0001", "load kWh,solar kWh"))
    assert " 0.00 kWh generated" in report["summary"]
