"""Damaged input for our own parsers: each must read it soundly or refuse it.

`python -m tests.fuzzing.parsers meter|tariff|weather|dates [--seconds N]` is the long run, which
is guided by coverage and needs atheris.
"""

import argparse
import random
import re
import sys
import tempfile
import traceback
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

ZONES = ["America/Chicago", "Australia/Lord_Howe", "Pacific/Kiritimati", "America/Santiago"]
TODAYS = [date(2025, 7, 15), date(2024, 2, 29), date(2025, 12, 31), date(2026, 1, 1)]
NUMBERS = [
    *("0", "00", "0000", "0001", "-1", "13", "24", "25", "29", "31", "32", "60", "99", "1900"),
    *("1969", "2200", "9999", "2147483648", "9" * 20, "9" * 400, "9" * 5000, "1e308", "1e-320"),
    *("nan", "inf", ".inf", "-0", "²", "٣", "0.0000001", "1,5", "1.2.3"),
]
WORDS = ["", " ", "\0", '"', "\n", ",", ";", ":", "-", "[]", "{}", "null", "true", "*a", "\\ud800"]
PHRASES = [
    "from March 3rd 2024 to 5 April, weekdays between 2pm and 7:30 pm",
    "the last 3 weeks vs the 2 months before, except 12/25/2023",
    "the 2nd week of February 2023, the first 10 days of Q4 2021",
    "3 days ago at 23:15 for 2.5 hours until next tuesday, 72 degrees, 20 kWh or 15%",
    "2024-02-29 to 2024-03-31, summer 2019, my last 2 bills, since the 31st",
    "in 2 weeks for 10 days, by half past 6, 4 years ago, week 12, christmas 2020, easter",
    *("last-30-days", "2018-Q3", "2018-07", "2018", "2025-07-15T10:00:00-05:00", "07:30"),
]


def damaged(content, chance):
    """With a few numbers, words or lines replaced, as byte-level fuzzing seldom manages."""
    for _ in range(chance.choice([1, 1, 2, 3])):
        pattern = chance.choice([rb"\d+", rb"\d+", rb"[\d.]+", rb"[A-Za-z_]+", rb".*\n", rb"\W"])
        if found := list(re.finditer(pattern, content[: chance.choice([200, 1000, 100_000])])):
            place, other = chance.choice(found), chance.choice(found)[0]
            new = chance.choice(
                [other, chance.choice(NUMBERS).encode(), chance.choice(NUMBERS + WORDS).encode()]
            )
            if chance.random() < 0.15 and content.count(place[0]) * len(new) < 100_000:
                content = content.replace(place[0], new)
            else:
                content = content[: place.start()] + new + content[place.end() :]
    return content


def read_meter(content, choice):
    import numpy as np

    from homewatt.analysis.import_report import file_report, import_report
    from homewatt.analysis.meter_files.options import ReadOptions
    from homewatt.analysis.meter_files.reader import read_meter_files
    from homewatt.analysis.readings.channels import channels_of

    options = [
        *[{}] * 3,
        {"unit": "kW", "date_order": "dmy", "stamps": "end", "decimal": "comma"},
        {"unit": "kWh", "values": "counter", "meter": "all", "flow": "import"},
        {"unit": "Wh", "interval_minutes": 15, "date_order": "mdy", "values": "amounts"},
        {"unit": "kWh", "column": ["1=start", "2=net"]},
    ]
    zone = ZoneInfo(ZONES[choice % len(ZONES)])
    given = ReadOptions(**options[choice % len(options)])
    for file in read_meter_files([("meter", content)], given, zone):
        for series in channels_of(file.readings).values():
            assert np.isfinite(series.kwh).all() and (series.start_s < series.end_s).all()
            assert (series.end_s[:-1] <= series.start_s[1:]).all()
        report = file_report(file.name, file.readings, file.findings, zone, known=False)
        import_report([report], [file.readings], file.readings, zone, True).model_dump_json()


def read_tariff(content, choice):
    from homewatt.analysis.tariffs.explanation import explain
    from services.analysis.tests.billing import test_tariff_files as samples
    from tests.analysis_shortcuts import bill_readings

    options = [{}, {}, {"price_unit": "per_kwh", "date_order": "dmy", "decimal": "comma"}]
    tariff = samples.read(content, **options[choice % len(options)])
    explain(tariff, samples.HOME, TODAYS[choice % len(TODAYS)]).model_dump_json()
    for bill in bill_readings(samples.WEEK, tariff, samples.HOME.zone, 1):
        assert abs(bill.total) < float("inf")


def read_weather(content, choice):
    from homewatt.shared.domain.weather.files import read_weather_file

    options = [{}, {"temperature_unit": "C", "date_order": "day_first"}, {"any_year": True}]
    zone = ZoneInfo(ZONES[choice % len(ZONES)])
    file = read_weather_file(content, zone, **options[choice % len(options)])
    file.between(datetime(2024, 1, 13, tzinfo=UTC), 48)


def read_dates(content, choice):
    from homewatt.analysis.study.periods import named_period
    from homewatt.control.proposals.timing import read_time
    from homewatt.shared.domain import language
    from homewatt.shared.errors import Refusal

    text, today = content.decode(errors="replace")[:2000], TODAYS[choice % len(TODAYS)]
    with suppress(Refusal):
        str(named_period(text, today).previous())
    with suppress(Refusal):
        read_time(text, datetime(2025, 3, 9, tzinfo=UTC), ZoneInfo(ZONES[choice % len(ZONES)]))
    words = language.Words(text)
    calendar = language.Calendar(today, bool(choice & 4), None, 31, bool(choice & 8), False)
    language.read_windows(words), language.read_times(words), language.read_day_types(words)
    for period in (span.value for span in language.read_periods(words, calendar)):
        assert period.first <= period.last and period.label
    language.read_durations(words), language.read_quantities(words), words.leftover_spans()


PARSERS = {"meter": read_meter, "tariff": read_tariff, "weather": read_weather, "dates": read_dates}


@cache
def samples(parser):
    """Sound input of every kind that the parser reads."""
    from services.analysis.tests import meter_samples, test_meter_layouts, test_meter_saving
    from services.analysis.tests.billing.test_tariff_files import SAME_TARIFF
    from shared.tests.weather_samples import epw

    rows = meter_samples.rows
    if parser == "meter":
        hours = [(1705125600 + 3600 * n, 3600, 500, "") for n in range(24)]
        green_button = meter_samples.espi(({"uom": 72, "powerOfTenMultiplier": 0}, hours))
        nem12 = "100,NEM12,202401150000,A,B\n200,NMI1,E1,1,E1,N1,M1,kWh,30,\n300,20240113,"
        found = [
            *(layout[0] for layout in test_meter_layouts.LAYOUTS.values()),
            *test_meter_saving.SAVED.values(),
            *(green_button, nem12 + "0.5," * 48 + "V,,,,\n400,1,48,A,,\n900\n"),
        ]
    elif parser == "tariff":
        examples = Path(sys.modules["homewatt.analysis.tariffs"].__file__).parent.glob("*/*.yaml")
        rate = {"value_inc_vat": 20, "valid_from": "2018-07-01T00:00:00Z", "valid_to": None}
        found = [
            *SAME_TARIFF.values(),
            *(path.read_bytes() for path in sorted(examples)),
            {"results": [rate]},
            "start,end,price\n" + rows("{a:%Y-%m-%d %H:%M},{b:%Y-%m-%d %H:%M},0.{hour}"),
        ]
    elif parser == "weather":
        found = [
            epw(float, days=2, source="AMY"),
            "time,temperature (°C),ghi (W/m²)\n" + rows("{a:%Y-%m-%dT%H:%M},{hour},{sun}00"),
            "Date;Hour;Temp F\n" + rows("{a:%d/%m/%Y};{a:%H:%M};{hour},5"),
            "Year,Month,Day,Hour,Minute,Temperature C\n" + rows("{a:%Y,%m,%d,%H,%M},{hour}"),
            "epoch,temp_c\n" + rows("{epoch},{hour}"),
        ]
    else:
        found = PHRASES
    return [_as_bytes(sample) for sample in found]


def _as_bytes(sample):
    import json

    text = json.dumps(sample) if isinstance(sample, dict) else sample
    return text.encode() if isinstance(text, str) else text


def fault_in(parser, content, choice):
    """Where the parser failed, if it neither read nor refused."""
    from homewatt.shared.errors import Refusal

    try:
        PARSERS[parser](content, choice)
    except Refusal as refusal:
        assert refusal.status < 500 and refusal.detail
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if "/homewatt/" in frame.filename] or frames[1:]
        return f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
    return None


def main():
    import atheris

    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("parser", choices=PARSERS)
    command.add_argument("--seconds", type=int, default=300)
    command.add_argument("--seed", type=int, default=1)
    options = command.parse_args()
    with atheris.instrument_imports(include=["homewatt"], enable_loader_override=False):
        seeds = samples(options.parser)
        for seed in seeds:
            fault_in(options.parser, seed, 0)
    folder, faults = Path(tempfile.mkdtemp(prefix="homewatt-fuzz-")), set()
    (folder / "corpus").mkdir()
    for index, seed in enumerate(seeds):
        (folder / "corpus" / str(index)).write_bytes(b"\0" + seed)

    def try_one(data):
        """Goes on after a fault, so that one run finds many."""
        fault = data and fault_in(options.parser, data[1:], data[0])
        if fault and fault not in faults:
            faults.add(fault)
            (saved := folder / f"fault-{len(faults)}").write_bytes(data)
            print(f"FAULT {fault}: {saved} (its first byte picks the options)", flush=True)

    def mutate(data, most_bytes, seed):
        chance = random.Random(seed)
        if chance.random() < 0.3:
            return atheris.Mutate(data, most_bytes)
        return (chance.randbytes(1) + damaged(data[1:], chance))[:most_bytes]

    flags = {"max_total_time": options.seconds, "seed": options.seed, "max_len": 30_000}
    flags |= {"timeout": 20, "rss_limit_mb": 2000, "artifact_prefix": f"{folder}/"}
    arguments = [sys.argv[0], str(folder / "corpus"), *(f"-{k}={v}" for k, v in flags.items())]
    atheris.Setup(arguments, try_one, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
