import json

import pytest

from services.analysis.tests.meter_samples import plain

ZONE = ("--timezone", "America/Chicago")


@pytest.fixture
def files(tmp_path):
    (tmp_path / "good.csv").write_text(plain())
    (tmp_path / "unitless.csv").write_text(plain(header="usage"))


def test_a_failed_or_dry_import_leaves_no_home(cli, files):
    code, _, error = cli("import", "unitless.csv", *ZONE)
    assert code != 0
    assert "--unit" in error
    code, output, _ = cli("import", "good.csv", "--dry-run", *ZONE)
    assert not code
    assert "import, in kWh" in output
    assert "is not a time zone" in cli("import", "good.csv", "--timezone", "Mars")[2]
    assert json.loads(cli("home", "list", "--json")[1]) == {"homes": []}


def test_an_import_is_listed_saved_and_undone(cli, files, tmp_path):
    assert "24.0 kWh bought" in cli("import", "unitless.csv", "--unit", "kWh", *ZONE)[1]
    assert "--file-timezone" in cli("import", "good.csv", "--timezone", "UTC")[2]
    [listed] = json.loads(cli("imports", "--json")[1])["imports"]
    cli("imports", "save", "out.csv", "--to", "2024-01-13")
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 25
    assert "Undid the import" in cli("imports", "undo", listed["id"])[1]
    assert "Nothing has been imported" in cli("imports")[1]
