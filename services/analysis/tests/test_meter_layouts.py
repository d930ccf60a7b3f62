"""One reader, many layouts. Every file covers January 13 and 14, 2024, with made-up figures."""

from datetime import datetime
from itertools import pairwise

import pytest

from services.analysis.tests.meter_samples import FIRST, read, rows, span, totals

BOUGHT = {"import": 24}
HOURS = [f"{hour:02}:00" for hour in range(25)]
DAYS = ("2024-01-13", "2024-01-14")


def wide(header, labels, *leads, value="0.5", mark=",", tail=""):
    lines = [
        mark.join([lead.format(day), *[value] * len(labels)]) + tail
        for day in DAYS
        for lead in leads
    ]
    return "\n".join([header.format(mark.join(labels)), *lines])


def day_blocks(template, row):
    return "".join(template + rows(row, days=1, first=datetime(2024, 1, day)) for day in (13, 14))


LAYOUTS = {
    "unit column and inclusive ends": (
        "Name,A CUSTOMER\nAddress,1 Gas Street\n\nTYPE,DATE,START TIME,END TIME,USAGE,UNITS,COST\n"
        + rows("Electric usage,{a:%Y-%m-%d},{a:%H:%M},{last:%H:%M},0.5,kWh,$0.12"),
        BOUGHT,
    ),
    "blocks of ranges, delivered and received": (
        "Energy Usage Information\nFor location: 1 A STREET\n\nMeter Reading Information\n"
        '"Type of readings: Electricity"\n\n'
        + "".join(
            day_blocks(
                '\n"Data for period starting: 2024-01-13 00:00:00  for 24 hours"\n'
                f"Energy {way} time period,Usage(Real energy in kilowatt-hours),Reading quality\n",
                '"{a:%Y-%m-%d %H:%M:%S}\xa0to {b:%Y-%m-%d %H:%M:%S}",' + f'"{value}",""',
            )
            for way, value in (("Delivered", "0.{dark:d}0"), ("Received", "{sun}"))
        ),
        {"import": 2.8, "export": 20},
    ),
    "blocks named by their titles": (
        "".join(
            f"{title}\nTime, Wh\n" + rows("{a:%d/%m/%Y %H:%M}, " + value) + "\n"
            for title, value in (
                *(("Phase A", "200"), ("Phase B", "300"), ("Total", "500")),
                *(("Returned Phase A", "{sun}00"), ("Returned Total", "{sun}00")),
            )
        ),
        {"import": 24, "export": 2},
    ),
    "a retailer's rate types": (
        "AccountNumber,NMI,DeviceNumber,DeviceType,RegisterCode,RateTypeDescription,StartDate,"
        "EndDate,ProfileReadValue (kWh),RegisterReadValue,QualityFlag\n"
        + "".join(
            rows(f"70000001,6100000001,0007,COMMS4D,{code},{kind},"
                 "{a:%d/%m/%Y %I:%M:%S %p},{last:%d/%m/%Y %I:%M:59 %p}," + f"{value},0,A")
            for code, kind, value in (
                ("7#E1", "Generalusage", "0.{dark}"),
                ("7#E2", "Controlledload", "0.{dark}"),
                ("7#B1", "Solar", "{sun}"),
            )
        ),
        {"import": 5.6, "export": 20},
    ),
    "usage types with from and to": (
        "Usage Type,Amount Used (kWh),From (date/time),To (date/time)\n"
        + rows("Consumption,0.5,{a:%Y-%m-%dT%H:%M:%S%z},{last:%Y-%m-%dT%H:%M:59%z}")
        + rows("Feed In,{sun},{a:%Y-%m-%dT%H:%M:%S%z},{last:%Y-%m-%dT%H:%M:59%z}"),
        {"import": 24, "export": 20},
    ),
    "French load curve in watts": (
        "Identifiant PRM;Type de donnees;Date de debut;Date de fin;Grandeur physique;"
        "Grandeur metier;Etape metier;Unite;Pas en minutes\n"
        "01234567890123;Courbe de charge;13/01/2024;15/01/2024;Energie active;Consommation;"
        "Comptage Brut;W;\nHorodate;Valeur\n" + rows("{b:%Y-%m-%dT%H:%M:%S}-06:00;500", 30),
        BOUGHT,
    ),
    "Flemish day and night registers": (
        "Van (datum);Van (tijdstip);Tot (datum);Tot (tijdstip);EAN-code;Meter;Metertype;Register;"
        "Volume;Eenheid;Validatiestatus\n"
        + "".join(
            rows("{a:%d-%m-%Y;%H:%M:%S};{b:%d-%m-%Y;%H:%M:%S};" + '="541400000000000001";1SAG1;'
                 f"Digitale meter;{register};{value};kWh;Uitgelezen",
                 days=1, first=datetime(2024, 1, day))
            for day, part in ((13, "Dag"), (14, "Nacht"))
            for register, value in ((f"Afname {part}", "0,500"), (f"Injectie {part}", "{sun},000"))
        ),
        {"import": 24, "export": 20},
    ),
    "Spanish hours from 1": (
        "CUPS;Fecha;Hora;Consumo_kWh;Metodo_obtencion\n"
        + rows("ES0000000000000001AB;{a:%d/%m/%Y};{hour};0,500;R"),
        BOUGHT,
    ),
    "Austrian ends that do not say so": (
        "Messzeitpunkt;Gemessener Verbrauch (kWh);Ersatzwert;\n"
        + rows("{b:%d.%m.%Y %H:%M};0,125000;;", 15),
        BOUGHT,
    ),
    "Danish": (
        "Målepunkt id;Fra dato;Til dato;Mængde;Måleenhed;Kvalitet;Type\n"
        + rows("5713001;{a:%d-%m-%Y %H:%M:%S};{b:%d-%m-%Y %H:%M:%S};0,5;KWH;Målt;Tid"),
        BOUGHT,
    ),
    "Finnish": (
        "Mittauspisteen tunnus;Tuotteen tyyppi;Resoluutio;Yksikkötyyppi;Lukeman tyyppi;Alkuaika;"
        "Määrä;Laatu\n"
        + rows("6430001;8716867000030;PT1H;kWh;BN01;{utc:%Y-%m-%dT%H:%M:%SZ};0,500000;OK"),
        BOUGHT,
    ),
    "Polish hours to 24:00": (
        "Data; Strefa; Wartość kWh;Rodzaj\n" + rows("{a:%Y-%m-%d} {hour}:00;T1;0,5;pobór"),
        BOUGHT,
    ),
    "Quebec": (
        "Contrat;Date et heure;kWh;Code de consommation;Température moyenne (°C)\n"
        + rows("0300000001;{a:%Y-%m-%d %H:%M:%S};0,5;R;-4"),
        BOUGHT,
    ),
    "OBIS codes as headers": (
        "Zeitstempel;1-1:1.29.0 [kWh];1-1:2.29.0 [kWh]\n" + rows("{a:%d.%m.%Y %H:%M};0,5;{sun}"),
        {"import": 24, "export": 20},
    ),
    "net, inflow and outflow beside demand": (
        "Account Holder,Account Number,Interval Start Date/Time,Net Consumption (kWh),Inflow (kWh),"
        "Outflow (kWh),Demand (kW),Power Factor (%),Service Address,City\n"
        + rows("A B,'000001,{a:%Y-%m-%d %H:%M},-0.5,0.5,1,3.1,N/A,1 Solar Way,Water Valley"),
        {"import": 24, "export": 48},
    ),
    "usage beside demand": (
        "Date,Time,kWh,kW,Temperature\n" + rows("{a:%b %d %Y},{a:%I:%M %p},0.125,0.5,40", 15),
        BOUGHT,
    ),
    "a reading beside its usage": (
        "Read time,Meter reading (kWh),Usage (kWh)\n" + rows("{a:%Y-%m-%d %H:%M},5{n:03},0.5"),
        BOUGHT,
    ),
    "epoch first": (
        "epochTimestamp,kWh,dateTime\n" + rows("{epoch},0.5,{utc:%Y-%m-%dT%H:%M:%S}"),
        BOUGHT,
    ),
    "UTC in the header": (
        "timestamp (UTC),energyConsumption (kWh)\n" + rows("{utc:%Y-%m-%d %H:%M},0.5"),
        BOUGHT,
    ),
    "a research set's half hours": (
        "LCLid,stdorToU,DateTime,KWH/hh (per half hour) \n"
        + rows("MAC000002,Std,{a:%Y-%m-%d %H:%M:%S}.0000000, 0.25 ", 30),
        BOUGHT,
    ),
    "year, month, day and hour": (
        "Year,Month,Day,Hour,Usage (kWh)\n" + rows("{a.year},{a.month},{a.day},{a.hour},0.5"),
        BOUGHT,
    ),
    "compact dates and times": ("DATE,TIME,USAGE_KWH\n" + rows("{a:%Y%m%d,%H%M},0.5"), BOUGHT),
    "weekdays and zone names": (
        "When,Used (kWh)\n" + rows('"{a:%A, %B %d, %Y %I:%M %p %Z}",0.5'),
        BOUGHT,
    ),
    "a range of clock times": (
        "Date,Interval,Consumption (kWh)\n" + rows("{a:%d-%b-%y},{a:%H:%M}-{b:%H:%M},0.5"),
        BOUGHT,
    ),
    "an offset in its own column": (
        "Time,Time zone,Consumption (kWh)\n" + rows("{utc:%Y-%m-%d %H:%M},UTC,0.5"),
        BOUGHT,
    ),
    "units in the cells": ("Time,Usage\n" + rows("{a:%Y-%m-%d %H:%M},500 Wh"), BOUGHT),
    "a row of units": (
        "Date and time,Energy from grid,Energy to grid,PV production,Consumed directly\n"
        "[dd.MM.yyyy HH:mm],[Wh],[Wh],[Wh],[Wh]\n"
        + rows("{a:%d.%m.%Y %H:%M},{dark}00,{sun}00,{sun}000,{sun}00"),
        {"import": 2.8, "export": 2, "solar": 20},
    ),
    "a row of groups": (
        ",Import,,Export,\nTime,kWh,Cost,kWh,Cost\n" + rows("{a:%Y-%m-%d %H:%M},0.5,0.1,{sun},0.2"),
        {"import": 24, "export": 20},
    ),
    "the date on each day's first row": (
        "Date,Time,Usage (kWh)\n"
        + "".join(f"{day * (h == '00:00')},{h},0.5\n" for day in DAYS for h in HOURS[:24]),
        BOUGHT,
    ),
    "the date above each day": (
        "".join(
            f"Date: {day}\nTime,Usage (kWh)\n" + "".join(f"{h},0.5\n" for h in HOURS[:24])
            for day in DAYS
        ),
        BOUGHT,
    ),
    "totals below the hours": (
        "Time,Usage (kWh)\n" + day_blocks("", "{a:%Y-%m-%d %H:%M},0.5") + "Total,24\nAverage,0.5\n",
        BOUGHT,
    ),
    "a dated total after each day": (
        "Date,Time,Usage (kWh)\n"
        + "".join("".join(f"{d},{h},0.5\n" for h in HOURS[:24]) + f"{d},Total,12\n" for d in DAYS),
        BOUGHT,
    ),
    "an inverter with meters": (
        "Date/Time,Energy Produced (Wh),Energy Consumed (Wh),Exported to Grid (Wh),"
        "Imported from Grid (Wh)\n"
        + rows("{a:%Y-%m-%d %H:%M:%S %z},{sun}000,100,{sun}00,{dark}00"),
        {"solar": 20, "consumption": 4.8, "export": 2, "import": 2.8},
    ),
    "a monitor's use, generation and grid": (
        '"Date & Time","use [kW]","gen [kW]","Grid [kW]","Furnace [kW]"\n'
        + rows("{epoch},0.5,0,0.5,0.25"),
        {"consumption": 24, "solar": 0, "import": 24, "Furnace": 12},
    ),
    "circuit codes": (
        "dataid,local_15min,air1,car1,drye1,grid,leg1v\n"
        + rows("26,{a:%Y-%m-%d %H:%M:%S}-06,0.25,0,0.125,0.5,121.2", 15),
        {"Air conditioner": 12, "EV charger": 0, "Electric dryer": 6, "import": 24},
    ),
    "circuits whose names sound like something else": (
        "Time,Mains (kWh),Main bedroom (kWh),Gas dryer (kWh),Solar pool pump (kWh),"
        "Sub panel load (kWh),Water feature (kWh),Meeting room (kWh),Day room (kWh)\n"
        + rows("{a:%Y-%m-%d %H:%M},0.5" + ",0.01" * 7),
        {"import": 24} | dict.fromkeys(
            ["Main bedroom", "Gas dryer", "Solar pool pump", "Sub panel load", "Water feature",
             "Meeting room", "Day room"], 0.48),
    ),
    "a long table of circuits": (
        "time,circuit,kwh\n" + rows("{a:%Y-%m-%d %H:%M},grid,0.5\n{a:%Y-%m-%d %H:%M},Shed,0.25"),
        {"import": 24, "Shed": 12},
    ),
    "counters with maxima and gas": (
        "time,Import T1 kWh,Import T2 kWh,Export T1 kWh,L1 max W,Total gas used\n"
        + rows("{a:%Y-%m-%d %H:%M},1{n:03},2000,30.5,800,4{n:03}")
        + "2024-01-15 00:00,1048,2000,30.5,700,4048",
        {"import": 48, "export": 0},
    ),
    "a column for each time": (
        "entity_id,type,unit," + ",".join(rows("{utc:%Y-%m-%dT%H:%M:%S.000Z}").split()) + "\n"
        + "".join(
            f"{lead}{f',{value}' * 48}\n"
            for lead, value in (
                ("sensor.meter_in,grid_consumption,kWh", 0.5),
                ("sensor.meter_cost,grid_consumption_cost,EUR", 0.1),
                ("sensor.gas,gas_consumption,m³", 2),
                ("sensor.oven_energy,device_consumption,kWh", 0.25),
                (",calculated_total_consumption,kWh", 0.5),
            )
        ),
        {"import": 24, "oven_energy": 12},
    ),
    "wide, by hour ending, with totals": (
        wide("Reading Date,{},Total On-Peak kWh Usage",
             [f"{h % 12 or 12} {'pm' if 12 <= h < 24 else 'am'} kWh Usage" for h in range(1, 25)],
             "{}", tail=",3.5"),
        BOUGHT,
    ),
    "wide, by ranges, with a direction": (
        wide("Unit: kWh\nNMI,CON/GEN,DATE,ESTIMATED?,{}",
             [f"{a} - {b}" for a, b in pairwise(HOURS)],
             "6001000001,Consumption,{},No", "6001000001,Generation,{},No"),
        {"import": 24, "export": 24},
    ),
    "wide, by numbered hours": (
        wide("Date;{};Total kWh", [f"H{h}" for h in range(1, 25)], "{}",
             value="0,5", mark=";", tail=";12"),
        BOUGHT,
    ),
    "wide, turned on its side": (
        f"Usage in kWh\nTime,{','.join(DAYS)}\n" + "".join(f"{h},0.5,0.5\n" for h in HOURS[:24]),
        BOUGHT,
    ),
    "days": ("Date,Usage (kWh),Usage per day,Days\n2024-01-13,12,12,1\n2024-01-14,12,12,1", BOUGHT),
    "a billing period": (
        "TYPE,START DATE,END DATE,USAGE (kWh),COST\nElectric billing,2024-01-13,2024-01-14,24,$3",
        BOUGHT,
    ),
    "a summary table above the readings": (
        "Period start,Period end,Total usage (kWh)\n2024-01-13,2024-01-14,24\n\n"
        "Time,Usage (kWh)\n" + rows("{a:%Y-%m-%d %H:%M},0.5"),
        BOUGHT,
    ),
    "electricity, then gas in kWh": (
        "".join(
            f"{fuel}\nTime,Consumption (kWh)\n" + rows("{a:%Y-%m-%d %H:%M}," + value)
            for fuel, value in (("Electricity", "0.5"), ("Gas", "3"))
        ),
        BOUGHT,
    ),
    "titles in one cell each, and a duration in words": (
        '"Name : A B",,\n"Service Type: Electric",,\n"Reading Start: 12/31/1969",,\n'
        '"Total Usage: 5.495",,\n"UOM: kWh",,\n,,\nMeter Number,Date,Start Time,Duration,Consumed\n'
        + rows('"0000001","{a:%m/%d/%Y}",{a:%I:%M:%S %p},"Hour","0.5"'),
        BOUGHT,
    ),
    "French ends and power": (
        "Début;Fin;Valeur (en Kw)\n"
        + rows("{a:%d/%m/%Y %H:%M:%S};{b:%d/%m/%Y %H:%M:%S};0,500", 30),
        BOUGHT,
    ),
    "three phases, each way": (
        "timestamp,"
        + ",".join(f"{phase}_{name}" for phase in "abc" for name in (
            "total_act_energy Wh", "fund_act_energy", "total_act_ret_energy Wh", "lag_react_energy",
            "max_act_power", "min_act_power", "avg_voltage", "avg_current")) + "\n"
        + rows("{epoch}" + ",100,99,{sun}0,7,900,1,230,2" * 3),
        {"import": 14.4, "export": 0.6},
    ),
    "tariff registers called production": (
        "time,consumption_tarif_1 kWh,consumption_tarif_2 kWh,production_tarif_1 kWh\n"
        + rows("{a:%Y-%m-%d %H:%M},0.25,0.25,{sun}"),
        {"import": 24, "export": 20},
    ),
    "export counted as positive": (
        "Time,PV(W),Grid(W),Load(W)\n" + rows("{a:%Y/%m/%d %H:%M},0,-500,500", 5),
        {"import": 24, "solar": 0, "consumption": 24},
    ),
    "daily registers in a long table": (
        "MPRN,Meter Serial Number,Read Value,Read Type,Read Date and End Time\n"
        + "".join(
            f"10000000001,24,{base + n * step},{kind} Register (kWh),{13 + n}-01-2024 00:00\n"
            for n in (2, 1, 0)
            for kind, base, step in (
                ("24 Hr Active Import", 9000, 12), ("Night Import", 4000, 4),
                ("Day Peak Import", 1000, 2), ("Day Off-Peak Import", 4000, 6))
        ),
        BOUGHT,
    ),
    "hours with am and pm": (
        "Hourly Usage\nMeter 1234\nDay,Hour,kWh Delivered,kWh Received,Avg Temp (°F)\n"
        + rows("{a:%m/%d/%Y},{a:%I %p},0.5,0,41"),
        {"import": 24, "export": 0},
    ),
    "an account's energy by direction": (
        "Meter;Start Time;End Time;Direction;Value;UOM;Quality\n"
        + rows("X1;{a:%Y-%m-%dT%H:%M%z};{b:%Y-%m-%dT%H:%M%z};DEL;0.5;KWH;Actual\n"
               "X1;{a:%Y-%m-%dT%H:%M%z};{b:%Y-%m-%dT%H:%M%z};REC;{sun};KWH;Actual"),
        {"import": 24, "export": 20},
    ),
    "Spanish surplus beside self-consumption": (
        "CUPS;Fecha;Hora;AE_kWh;AS_KWh;AE_AUTOCONS_kWh;REAL/ESTIMADO\n"
        + rows("ES01;{a:%d/%m/%Y};{hour};0,5;{sun};0,1;R"),
        {"import": 24, "export": 20},
    ),
    "Italian quarter hours": (
        wide("Energia prelevata (kWh)\nGiorno;{}", rows("{a:%H:%M}-{b:%H:%M}", 15, 1).split(),
             "{}", value='"0,125"', mark=";"),
        BOUGHT,
    ),
    "Swedish": (
        "Anläggning;Tidpunkt;Förbrukning (kWh);Produktion (kWh);Spotpris (öre/kWh)\n"
        + rows("Villan;{a:%Y-%m-%d %H:%M};0,{dark};{sun};88,1"),
        {"import": 2.8, "export": 20},
    ),
    "Norwegian": (
        "Fra;Til;KWH 60 Forbruk;Kvalitet\n"
        + rows("{a:%d.%m.%Y %H:%M};{b:%d.%m.%Y %H:%M};0,5;Avlest"),
        BOUGHT,
    ),
    "Portuguese": (
        "Contador;Data;Hora;Consumo registado (kW);Estado\n"
        + rows("000123;{b:%Y/%m/%d;%H:%M};0,5;Real", 15),
        BOUGHT,
    ),
    "Dutch with gas": (
        "datum_tijd;levering_normaal kWh;levering_laag kWh;teruglevering_normaal kWh;gas m3;"
        "buitentemperatuur\n" + rows("{a:%d-%m-%Y %H:%M:%S %z};0,25;0,25;{sun};0,3;4,5"),
        {"import": 24, "export": 20},
    ),
    "German purchase and delivery": (
        "Zeitstempel;Netzbezug [kWh];Netzeinspeisung [kWh];Gesamterzeugung [kWh];"
        "Batterieladung [kWh];Gesamtverbrauch [kWh]\n"
        + rows('"=""{a:%d.%m.%Y %H:%M}""";0,{dark};0,{sun};{sun};0,{sun};0,5'),
        {"import": 2.8, "export": 2, "solar": 20, "consumption": 24},
    ),
    "Czech": (
        "Datum;Profil +A [kW];Status;Datum;Profil -A [kW];Status\n"
        + rows("{b:%d.%m.%Y %H:%M:%S};0,5;OK;{b:%d.%m.%Y %H:%M:%S};{sun};OK", 15),
        {"import": 24, "export": 20},
    ),
    "wide, with a unit on each column": (
        wide("Account No,Recorder ID,Date,{}",
             [f"{t} kWH" for t in rows("{a:%I:%M %p}", 30, 1).splitlines()],
             "1234567890,R1,{}", value="0.25"),
        BOUGHT,
    ),
    "wide, by half hours from 00:30 to 00:00": (
        wide("Site Id,Meter Number,Data Type,Reading Date,{}",
             rows("{b:%H:%M}", 30, 1).split(), "7,K1,kWh,{}", value="0.25"),
        BOUGHT,
    ),
    "consumption with its tariff and bill": (
        "Date,Start,Billing period,Rate,Season,Usage kWh,Rate per kWh,Amount\n"
        + rows("{a:%Y-%m-%d,%H:%M},2024-02-01,E-TOU-C,Winter,0.5,0.31,0.16"),
        BOUGHT,
    ),
    "an estimate's flag that changes": (
        "Time,Read type,Usage kWh\n"
        + rows("{a:%Y-%m-%d %H:%M},Actual usage,0.5").replace("7:00,Actual", "7:00,Estimated"),
        BOUGHT,
    ),
    "a plug named for its meter": (
        "Date;Smart meter [kWh];Heat pump [kWh];Wallbox [kWh]\n"
        + rows("{a:%Y-%m-%d %H:%M};0.5;0.25;0"),
        {"import": 24, "Heat pump": 12, "Wallbox": 0},
    ),
    "an inverter's five-minute power": (
        "Date/Time,Power Produced (W)\n"
        + rows("{a:%Y-%m-%d %H:%M:%S %z},{sun}000", 5) + 'Total,"20,000"',
        {"solar": 20},
    ),
    "a total beside circuits": (
        "timestamp,total_kwh,hvac_kwh,other_kwh\n" + rows("{a:%Y-%m-%d %H:%M},0.5,0.25,0.25"),
        {"import": 24, "hvac": 12, "other": 12},
    ),
    "unused circuits of a panel's counters": (
        "time,Mains kWh,Oven kWh,Spare kWh\n" + rows("{a:%Y-%m-%d %H:%M},7{n:03},3.{n:03},1.5")
        + "2024-01-15 00:00,7048,3.048,1.5",
        {"import": 48, "Oven": 0.048, "Spare": 0},
    ),
    "am and pm in a column of their own": (
        "Date,Time,AM/PM,Usage kWh\n" + rows("{a:%Y-%m-%d,%I:%M,%p},0.5"),
        BOUGHT,
    ),
    "the home beside the grid and a battery": (
        "Date time,Home (kWh),From Powerwall (kWh),Solar Energy (kWh),From Grid (kWh)\n"
        + rows("{a:%Y-%m-%d %H:%M},0.5,0.1,{sun},0.25"),
        {"consumption": 24, "solar": 20, "import": 12},
    ),
    "a total that holds a controlled load": (
        "Time,General usage (kWh),Controlled load (kWh),Total usage (kWh)\n"
        + rows("{a:%Y-%m-%d %H:%M},0.25,0.25,0.5"),
        BOUGHT,
    ),
    "two arrays and their sum": (
        "Time,PV1 (kW),PV2 (kW),Solar (kW)\n"
        + rows("{a:%Y-%m-%d %H:%M},0.{sun},{sun},{sun}.{sun}"),
        {"solar": 22},
    ),
    "a monitor's typed circuits and two legs of solar": (
        "Time Bucket (America/Chicago),H-Mains_A (kWhs),H-Solar/Generation-Roof (kWhs),"
        "H-Solar/Generation-Roof (kWhs),H-Room/Multi-use Circuit-Den (kWhs),H-Pump-Well (kWhs),"
        "H-Heat Pump-Heat Pump (kWhs)\n"
        + rows("{a:%m/%d/%Y %H:%M:%S},0.5,-{sun},-{sun},0.1,0.1,0.1"),
        {"import": 24, "solar": 40, "Den": 4.8, "Well (Pump)": 4.8, "Heat Pump": 4.8},
    ),
    "a delivery that runs only by day": (
        "Zeit;Bezug (kWh);Lieferung (kWh)\n" + rows("{a:%Y-%m-%d %H:%M};0,5;{sun}"),
        {"import": 24, "export": 20},
    ),
    "the customer's side of the meter": (
        "Time,Received from grid (kWh),Delivered to grid (kWh)\n"
        + rows("{a:%Y-%m-%d %H:%M},0.5,{sun}"),
        {"import": 24, "export": 20},
    ),
    "a day's peak and average beside its energy": (
        "Date,Production (kWh),Peak production (kW),Average production (kWh),Demand (kW)\n"
        "2024-01-13,12,3,9,4\n2024-01-14,8,4,9,5",
        {"solar": 20},
    ),
    "a change of plan that leaves the other's columns at zero": (
        "Date,Off-peak kWh usage,On-peak kWh usage,Tier 1 kWh usage\n"
        "2024-01-13,8,4,0\n2024-01-14,0,0,12",
        BOUGHT,
    ),
    "export counted as positive beside a battery": (
        "Time,PV(kW),Battery(kW),Grid(kW),Load(kW)\n"
        + rows("{a:%Y-%m-%d %H:%M},{sun},0.25,G{sun},0.5").replace("G0", "-0.25")
        .replace("G1", "0.75"),
        {"import": 7, "export": 15, "solar": 20, "consumption": 24},
    ),
    "a column twice, as a data frame saves it": (
        "time,pv kWh,pv.1 kWh\n" + rows("{a:%Y-%m-%d %H:%M},{sun},{sun}"),
        {"solar": 20},
    ),
    "a decimal comma in only some columns": (
        "time,import kWh,Oven kWh\n" + rows('{a:%Y-%m-%d %H:%M},"0,5",0.25'),
        {"import": 24, "Oven": 12},
    ),
    "rooms whose names sound like the grid": (
        "Time,Mains_A kWh,Mains_B kWh,Utility kWh,Return air fan kWh,Garage net kWh\n"
        + rows("{a:%Y-%m-%d %H:%M},0.25,0.25,0.1,0.1,0.1"),
        {"import": 24, "Utility": 4.8, "Return air fan": 4.8, "Garage net": 4.8},
    ),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_is_read_without_options(layout):
    text, expected = LAYOUTS[layout]
    file = read(text)
    assert totals(file) == pytest.approx(expected)
    assert span(file) == (FIRST, datetime(2024, 1, 15))
