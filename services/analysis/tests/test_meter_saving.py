"""The same readings however they were saved, and one clear refusal for what cannot be read."""

import gzip
import io
import zipfile
from contextlib import suppress
from datetime import datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homewatt.analysis.meter_files import limits
from homewatt.analysis.readings.channels import channels_of
from homewatt.shared.domain import tables
from homewatt.shared.errors import Refusal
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
from services.analysis.tests.test_meter_layouts import LAYOUTS
from tests.fuzzing.swelling_files import ones_at

TEXT = "Date,Time,Usage (Wh),Küche (Wh)\n" + rows("{a:%m/%d/%Y,%H:%M},1250.5,10")
LINES = TEXT.splitlines()
GAS = "Date,Usage (therms)\n2024-01-13,2\n2024-01-14,3"


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Prepared for", "A customer"])
    sheet = book.create_sheet("Readings")
    sheet.append([])
    sheet.append([None, *LINES[0].split(",")])
    for hour in range(48):
        sheet.append([None, FIRST + timedelta(days=hour // 24), time(hour % 24), 1250.5, 10])
    book.save(content)
    return content.getvalue()


def open_document():
    def row(cells):
        cells = (f"<table:table-cell office:value-type={cell}/>" for cell in cells)
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    header = row(f'"string" office:string-value="{label}"' for label in LINES[0].split(","))
    readings = (
        row([
            f'"date" office:date-value="2024-01-{13 + hour // 24}"',
            f'"time" office:time-value="PT{hour % 24:02}H00M00S"',
            *(f'"float" office:value="{wh}"' for wh in (1250.5, 10)),
        ])
        for hour in range(48)
    )  # fmt: skip
    table = f'<table:table table:name="Readings">{header}{"".join(readings)}</table:table>'
    return zipped(
        mimetype="application/vnd.oasis.opendocument.spreadsheet",
        **{"content.xml": table, "META-INF/manifest.xml": "<manifest:manifest/>"},
    )


SAVED = {
    "Windows": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": TEXT.replace("\n", "\r").encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16 tabs": TEXT.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no mark": TEXT.encode("utf-16-le"),
    "semicolons": "sep=;\n" + TEXT.replace(",", ";").replace("1250.5", "1.250,5"),
    "grouped digits": TEXT.replace("1250.5", '"1,250.50"'),
    "spaced digits": TEXT.replace("1250.5", '"1\u202f250,5"'),
    "exponents": TEXT.replace("1250.5", "1.2505E+03"),
    "all quoted": "\n".join('"' + line.replace(",", '", "') + '"' for line in LINES),
    "each row one cell": "\n".join(f'"{line}"' for line in LINES),
    "padded": "\n,,,,\n".join(f",{line},," for line in LINES),
    "header repeated": "\n".join([*LINES[:20], LINES[0], *LINES[20:]]),
    "rows repeated": "\n".join([*LINES, *LINES[5:30]]),
    "sorted by time of day": "\n".join([LINES[0], *sorted(LINES[1:], key=lambda row: row[11:])]),
    "an open quote in a title": 'My 6" meter\n' + TEXT + "Total,,60024,480\nEnd of report",
    "a space in the unit": TEXT.replace("(Wh)", "(k Wh)", 1).replace("1250.5", "1.2505"),
    "blank lines between": TEXT.replace("\n", "\r\r\n"),
    "a cell of two lines": "Note," + TEXT.replace("\n0", '\n"one\ntwo",0'),
    "an index column": "\n".join(f"{n or ''},{line}" for n, line in enumerate(LINES)),
    "spreadsheet days": TEXT.replace("01/13/2024", "45304").replace("01/14/2024", "45305"),
    "xlsx": workbook(),
    "xls": (Path(__file__).parent / "two_days.xls").read_bytes(),  # TEXT, with real dates
    "ods": open_document(),
    "gzip": gzip.compress(TEXT.encode()),
    "zip with gas": zipped(electric=TEXT, gas=GAS, **{"__MACOSX/._electric": "\0"}),
    "xlsx in zip": zipped(book=workbook()),
}


@pytest.mark.parametrize("way", SAVED)
def test_saving_another_way_changes_nothing(way):
    file = read(SAVED[way])
    assert totals(file) == {"import": 60.024, "Küche": 0.48}
    assert span(file) == (FIRST, datetime(2024, 1, 15))


def test_cells_that_are_no_number_become_reported_gaps():
    file = read(TEXT.replace("1250.5", "12O.5", 1).replace("1250.5", "inf", 1))
    assert len(file.readings.imported.kwh) == 46
    assert "2 cells" in file.findings.repairs[0]
    assert "line 2" in file.findings.repairs[0]


ENTITIES = '<?xml version="1.0"?><!DOCTYPE feed [<!ENTITY a "text">]><feed>&a;</feed>'
XML = espi(({"uom": 72}, [(1_705_168_800 + 3600 * n, 3600, 5 - n % 3, "") for n in range(6)]))
REFUSED = {
    "empty": (b"", "empty"),
    "a header alone": (LINES[0], "no rows"),
    "PDF": (b"%PDF-1.7 ...", "PDF"),
    "old Excel": (b"\xd0\xcf\x11\xe0....", ".xlsx"),
    "binary": (bytes(range(256)), "not text"),
    "a sign-in page": ("<!DOCTYPE html><html><body>Sign in<br></body></html>", "web page"),
    "gas": (GAS, "only gas"),
    "a cut zip": (zipped(a=TEXT)[:-30], "damaged"),
    "a cut gzip": (gzip.compress(TEXT.encode())[:-20], "damaged"),
    "cut XML": (XML[:-40], "cut short"),
    "XML entities": (ENTITIES, "entities"),
    "a lost date": (TEXT.replace("01/13/2024,05", "########,05"), "Line 7"),
    "no such day": (TEXT.replace("01/13/2024,05", "02/30/2024,05"), "Line 7"),
    "no such time": (TEXT.replace("05:00", "25:00"), "Line 7"),
    "bare decimal commas": (TEXT.replace("1250.5", "1250,5"), "comma inside a number"),
    "both decimal marks": (TEXT.replace("1250.5", '"1250,5"', 1), "both decimal commas"),
    "half-converted dates": (TEXT.replace("01/13/2024", "13/01/2024"), "spreadsheet"),
    "times dropped": ("Date,Usage kWh\n" + rows("{a:%Y-%m-%d},{sun}.{hour}"), "no time of day"),
    "year 9999": (plain().replace("2024", "9999"), "outside 1990 to 2099"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(fault):
    content, cause = REFUSED[fault]
    refused = refusal(content)
    assert refused.status == 422
    assert refused.detail.startswith("Cannot import meter.csv.")
    assert cause in refused.detail


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("MAX_ROWS", 20, TEXT),
        ("MAX_ROWS", 5, XML),
        ("MAX_COLUMNS", 3, TEXT),
        ("MAX_CELLS", 100, workbook()),
        ("MAX_UNPACKED_BYTES", 1000, gzip.compress(TEXT.encode())),
        ("MAX_UNPACKED_BYTES", 1000, zipped(a=TEXT)),
        ("MAX_FILES", 1, zipped(a=TEXT, b=TEXT)),
        ("MAX_NESTING", 1, zipped(a=zipped(b=TEXT))),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isupper() else "",
)
def test_a_file_beyond_a_limit_is_refused(monkeypatch, limit, value, content):
    monkeypatch.setattr(limits if hasattr(limits, limit) else tables, limit, value)
    assert refusal(content).status == 413


def test_the_workbooks_in_an_archive_share_one_allowance():
    sparse = ones_at("A1", "ALL1600")  # 1,600,000 cells of the 3,000,000
    assert totals(read(zipped(a=plain(days=30), b=sparse))) == {"import": 360}
    assert refusal(zipped(a=plain(days=30), b=sparse, c=sparse)).status == 413


@pytest.mark.parametrize("spoilt", ["0.5\0", "0_5"])
def test_a_spoilt_figure_is_one_gap(spoilt):
    assert totals(read(plain(days=30).replace(",0.5", f",{spoilt}", 1))) == {"import": 359.5}


SCRAPS = [
    "",
    ",",
    ";",
    "\n",
    '"',
    "-",
    "0",
    "9" * 12,
    "1e999",
    ":",
    "/",
    "Total",
    "é",
    "24:00",
    ".",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from(SCRAPS)), max_size=3
)


@settings(max_examples=150)
@given(st.sampled_from([XML, *(text for text, _ in LAYOUTS.values())]), EDITS, st.floats(0, 1))
def test_a_damaged_file_is_refused_or_gives_sound_series(text, edits, kept):
    for place, length, scrap in edits:
        at = int(place**3 * len(text))
        text = text[:at] + scrap + text[at + length :]
    with suppress(Refusal):
        for series in channels_of(read(text[: int(kept**0.3 * len(text))]).readings).values():
            assert (series.end_s > series.start_s).all()
            assert (series.start_s[1:] >= series.end_s[:-1]).all()
            assert abs(series.kwh.sum()) < float("inf")
