"""No reader of meter, tariff or weather files takes much more memory than the file's size."""

import gzip
import tracemalloc
from zoneinfo import ZoneInfo

import pytest

from homewatt.shared.domain.weather import csv_columns  # noqa: F401 (loaded before measuring)
from homewatt.shared.domain.weather.files import read_weather_file
from homewatt.shared.errors import Refusal
from homewatt.shared.skills import Upload
from services.analysis.tests import meter_samples
from services.analysis.tests.billing import test_tariff_files
from tests.fuzzing import swelling_files as files

READERS = {
    "meter": meter_samples.read,
    "tariff": test_tariff_files.read,
    "weather": lambda content: read_weather_file(content, ZoneInfo("UTC")),
    "layout": lambda content: meter_samples.read(
        meter_samples.plain(), layout=[Upload(name="layout.yaml", content=content)]
    ),
}
CASES = [
    pytest.param(reader, make, cause, id=f"{reader}: {name}")
    for kind, readers, cause in [
        (files.ARCHIVES, ["meter"], "100 times its size|10,000 parts|unusual way"),
        (files.WORKBOOKS, ["meter", "tariff", "weather"], "spreads over"),
        (files.TABLES, ["meter", "tariff", "weather"], "more than|far more cells|(Line|Row) 3"),
        (files.XML, ["meter"], "no Green Button|too deeply|runs on"),
        (files.YAML, ["layout", "tariff"], "alias|too deeply"),
        (files.JSON, ["tariff"], "1,000,000 records"),
    ]
    for name, make in kind.items()
    for reader in readers
]


@pytest.mark.parametrize(("reader", "make", "cause"), CASES)
def test_a_file_that_would_swell_is_refused_in_little_memory(reader, make, cause):
    content = make()
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match=cause):
            READERS[reader](content)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 35 * files.MB + 3 * len(content)


@pytest.mark.parametrize(
    ("reader", "rows", "cause"),
    [
        ("meter", "note\n" * 100_001, "100,000 rows with no date"),
        ("meter", "a," * 2000, "1,500 columns"),
        ("meter", "\n".join(f"a{n},b{n},c{n},d{n}" for n in range(26_000)), "different cells"),
        ("weather", "1\n" * 600_000, "600,000 rows"),
    ],
    ids=["notes", "a wide note", "many words", "short rows"],
)
def test_what_is_costly_to_go_through_is_counted_first(reader, rows, cause):
    with pytest.raises(Refusal, match=cause):
        READERS[reader](f"time,kwh,temp_c\n2024-01-13 00:00,1,1\n{rows}".encode())


def test_a_small_file_may_be_packed_as_tightly_as_it_likes():
    text = meter_samples.plain() + "\n" * 300_000
    packed = gzip.compress(text.encode())
    assert len(text) > 300 * len(packed)
    assert meter_samples.totals(meter_samples.read(packed)) == {"import": 24}
