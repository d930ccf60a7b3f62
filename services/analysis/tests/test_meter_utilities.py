"""North American utilities' and home monitors' tables, over made-up figures.

A name is that of a source whose header was seen in a public sample or parser. Those marked
"recalled" were not, and may differ from what that source writes.
"""

from datetime import datetime

import pytest

from services.analysis.tests.meter_samples import FIRST, read, refusal, rows, span, totals

BOUGHT, BOTH, SOLAR = {"import": 24}, {"import": 24, "export": 20}, {"solar": 20}
OPOWER = 'Name,A B\nAddress,"1 A ST, TOWN"\nAccount Number,1234567\nService,Service 1\n\n'
USAGE = "Electric usage,{a:%Y-%m-%d,%H:%M},{last:%H:%M},"
US, ISO = "{a:%m/%d/%Y %H:%M:%S}", "{a:%Y-%m-%dT%H:%M:%S}"
SRP = "{b:%-m/%-d/%Y},{a:%-m/%-d/%Y},"
EMPORIA = "Time Bucket (America/Chicago)," + ",".join(
    f"Panel-{name} (kWhs)"
    for name in ("Mains_A", "Mains_B", "Mains_C", "Solar/Generation-Roof", "Other-Attic")
)

# The file, its totals, and the answers that it needs.
TABLES = {
    "PECO, as for ComEd and ConEd": (
        OPOWER + "TYPE,DATE,START TIME,END TIME,USAGE (kWh),NOTES\n" + rows(USAGE + "0.25", 30),
        BOUGHT, {}),
    "ComEd with solar, recalled": (
        OPOWER + "TYPE,DATE,START TIME,END TIME,IMPORT (kWh),EXPORT (kWh),COST,NOTES\n"
        + rows(USAGE + "0.5,{sun},$0.04,* This data was estimated"), BOTH, {}),
    "National Grid, a bill, recalled": (
        OPOWER + "TYPE,START DATE,END DATE,USAGE,UNITS,COST,NOTES\n"
        "Electric billing,2024-01-13,2024-01-14,24,kWh,$9.00,\n", BOUGHT, {}),
    "SCE": (
        'Energy Usage Information\n"For location: 1 A St"\n\nDetailed Usage\nDate,Energy '
        "Consumption time Period Start,Energy Consumption time Period End,Delivered,Received\n"
        + rows('"{a:%m/%d/%Y} ","{a:%m/%d/%Y %I:%M%p} ","{b:%m/%d/%Y %I:%M%p} ","0.5","{sun}"'),
        BOTH, {"unit": "kWh"}),
    "SRP, hours": (
        "Usage date,Interval,Off-peak kWh,On-peak kWh\n"
        + rows('{a:%-m/%-d/%Y,%-I:%-M %p},"0.{dark}","{sun}"'), {"import": 22.8}, {}),
    "SRP, a total": (
        "Usage date,Interval,Total kWh\n" + rows('{a:%-m/%-d/%Y,%-I:%-M %p},"0.5"'), BOUGHT, {}),
    "SRP, days": (
        "Meter read date,Usage date,Off-peak kWh,On-peak kWh,High temperature (F),Low temperature "
        "(F)\n" + rows(SRP + '"9","3",114,86', 1440), BOUGHT, {"flow": "import"}),
    "APS, recalled": (
        "Date,Time,Usage (kWh),Demand (kW),Rate period\n"
        + rows("{a:%m/%d/%Y,%I:%M %p},0.5,0.9,Off-peak"), BOUGHT, {}),
    "Dominion": (
        "Account No,Recorder ID,Date," + ",".join(rows("{a:%-I:%M %p} kWH", 30, 1).splitlines())
        + "\n" + rows("0001234567,77,{a:%m/%d/%Y}" + ",0.25" * 48, 1440), BOUGHT, {}),
    "Duke, recalled": (
        "Meter,Start Time,Usage,Unit,Quality\n" + rows(f"1234,{US},0.25,kWH,ACTUAL", 30),
        BOUGHT, {}),
    "Xcel, recalled": (
        "Category,Total Delivered by Xcel (kWh),Total Delivered by Customer (kWh)\n"
        + rows("{a:%Y-%m-%d},12,10", 1440), BOTH, {"column": ["3=export"]}),
    "PSE&G, recalled": (
        "Start,Meter #123 - 1 - kWh,Meter #123 - 1 - kWhG\n" + rows(US + ",0.5,{sun}"),
        BOTH, {"column": ["3=export"], "unit": "kWh"}),
    "BC Hydro, net alone": (
        "Account Holder,Account Number,Interval Start Date/Time,Net Consumption (kWh),Peak Demand "
        "(kW)\n" + rows("A B,0,{a:%Y-%m-%d},12,4.5", 1440), BOUGHT | {"export": 0}, {}),
    "Toronto Hydro": (
        "".join(
            f"# Your hourly usage (2024-01-{day})\nTime,Usage off-peak (kWh),Usage mid-peak (kWh),"
            "Usage on-peak (kWh),Usage low-tier (kWh),Usage high-tier (kWh),Cost off-peak ($)\n"
            + rows("{a:%-I  %p},,,,0.25,0.25,", days=1).replace("AM", "a.m.").replace("PM", "p.m.")
            for day in (13, 14)), BOUGHT, {}),
    "Smart Meter Texas, with surplus": (
        "ESIID,USAGE_DATE,REVISION_DATE,USAGE_START_TIME,USAGE_END_TIME,USAGE_KWH,ESTIMATED_ACTUAL,"
        "CONSUMPTION_SURPLUSGENERATION\n"
        + "".join(rows("'10000000000000001,{a:%m/%d/%Y},01/16/2024 07:40:29, {a:%H:%M}, {b:%H:%M},"
                       + kind) for kind in ("0.5,A,Consumption", "{sun},E,Surplus Generation")),
        BOTH, {}),
    "Octopus": (
        "Consumption (kwh), Estimated Cost Inc. Tax (p), Standing Charge Inc. Tax (p), Start, End\n"
        + rows(f"0.25, 6.1, 1.1, {ISO}-06:00, {{b:%Y-%m-%dT%H:%M:%S}}-06:00", 30), BOUGHT, {}),
    "Enphase, with a battery": (
        "Date/Time,Energy Produced (Wh),Energy Consumed (Wh),Exported to Grid (Wh),Imported from "
        "Grid (Wh),Stored in batteries (Wh),Discharged from batteries (Wh)\n"
        + rows(US + ",{sun}000,500,{sun}00,{dark}00,{sun}00,{dark}00"),
        SOLAR | {"consumption": 24, "export": 2, "import": 2.8}, {}),
    "Emporia, hours": (
        EMPORIA + "\n" + rows(US + ",0.25,0.25,No CT,-{sun},0.1"),
        BOUGHT | SOLAR | {"Attic": 4.8}, {}),
    "Emporia, days": (
        EMPORIA + "\n" + rows(US + ",6,6,No CT,-10,2.4", 1440),
        BOUGHT | SOLAR | {"Attic": 4.8}, {}),
    "eGauge, mean power": (
        "Date & Time,Usage [kW],Generation [kW],Grid [kW],Solar [kW],Solar+ [kW]\n"
        + rows("{epoch},0.5,{sun},G{sun},{sun},{sun}.01").replace("G0", ".5").replace("G1", "-.5"),
        SOLAR | {"consumption": 24, "import": 14, "export": 10}, {}),
    "eGauge, solar alone": (
        "Date & Time,Usage [kWh],Generation [kWh],Solar [kWh],Solar+ [kWh]\n"
        + rows("{epoch},0.000,15{made:04},15{made:04},16{made:04}", closed=True), SOLAR, {}),
    "IoTaWatt, recalled": (
        "Time, Main_1.Wh, Main_2.Wh, Solar.Wh, Fridge.Wh\n"
        + rows(ISO + ", 250, 250, {sun}000, 100"), BOUGHT | SOLAR | {"Fridge": 4.8}, {}),
    "Toronto Hydro's columns, with periods and tiers both filled": (
        "Date,Usage off-peak (kWh),Usage on-peak (kWh),Usage low-tier (kWh),Usage high-tier (kWh)\n"
        + rows("{a:%Y-%m-%d},9,3,12,0", 1440), BOUGHT, {}),
    "the mains of a subpanel": (
        "Time,Home-Mains_A (kWhs),Home-Mains_B (kWhs),Shed-Mains_A (kWhs)\n"
        + rows(US + ",0.25,0.25,0.1"), BOUGHT, {"column": ["4=ignore"]}),
    "an unknown column beside export": (
        "Time,Energy from Acme (kWh),Energy sent to Acme (kWh)\n" + rows(US + ",0.5,{sun}"),
        BOTH, {"column": ["2=import"]}),
    "a credit in kWh": (
        "Account,Start,Usage (kWh),Credit (kWh)\n" + rows(f"1,{US},0.5,{{sun}}"),
        BOTH, {"column": ["4=export"]}),
    "an unknown column that runs by day": (
        "Account,Start,Usage (kWh),Banked (kWh)\n" + rows(f"1,{US},0.5,{{sun}}"),
        BOTH, {"column": ["Banked (kWh)=export"]}),
    "an unknown label on rows that take turns": (
        "Start,Direction,Usage (kWh)\n"
        + rows(US + ",D{sun},0.5").replace("D0", "D").replace("D1", "R"),
        {"import": 14, "export": 10}, {"column": ["Direction=circuit", "D=import", "R=export"]}),
}  # fmt: skip


@pytest.mark.parametrize("source", TABLES)
def test_a_table_is_read_and_asks_only_what_it_does_not_say(source):
    text, expected, answers = TABLES[source]
    if answers:
        assert set(refusal(text).fields["needs"]) <= set(answers)
    file = read(text, **answers)
    assert totals(file) == pytest.approx(expected)
    assert span(file) == (FIRST, datetime(2024, 1, 15))


@pytest.mark.parametrize("header", ["Demand (kW)", "On-peak kW", "Usage (kW)", "kW"])
def test_a_days_kilowatts_are_not_taken_for_its_mean(header):
    text = f"Date,{header}\n" + rows("{a:%Y-%m-%d},4.5", 1440)
    assert "peak" in refusal(text, flow="import").detail
    assert totals(read(text, column=[f"{header}=import"])) == {"import": 216}


def test_a_days_demand_is_a_peak_even_if_its_unit_is_given_by_hand():
    assert "peak" in refusal("Date,Demand\n" + rows("{a:%Y-%m-%d},4.5", 1440), unit="kW").detail


def test_a_monitors_daily_means_are_read_once_confirmed():
    text = "Date,Usage [kW]\n" + rows("{a:%Y-%m-%d},0.5", 1440)
    assert totals(read(text, unit="kW")) == BOUGHT


def test_a_multiplier_that_was_not_applied_is_reported():
    file = read("Start,Usage (kWh),Multiplier\n" + rows(US + ",0.5,40"))
    assert "is not 1" in file.findings.warnings[0]


def test_eversource_bills_end_on_their_read_date_and_last_their_number_of_days():
    file = read(
        "Account,Read Date,Usage,Number of Days,Usage per day,Charge,Read Type,Temperature\n"
        "5550,11/20/2023,640,32,20,$200.00,Actual Read,48.0\n"
        "5550,10/19/2023,700,28,25,$230.00,Estimated Read,58.0\n",
        unit="kWh",
    )
    assert totals(file) == {"import": 1340}
    assert span(file) == (datetime(2023, 9, 21), datetime(2023, 11, 20))
