import json
from pathlib import Path

from tests.made_up_plans import made_up_catalogues
from tests.meter_year import steady_csv


def test_a_household_goes_from_the_template_to_an_itemised_bill(cli):
    rows = (f"2018-01-{day:02} {hour:02}:00,1" for day in range(1, 32) for hour in range(24))
    Path("usage.csv").write_text("\n".join(["start,import_kwh", *rows]))
    Path("mine.yaml").write_text(cli("tariff", "template")[1])
    assert cli("import", "usage.csv", "--timezone", "America/Chicago")[0] == 0
    assert "Peak" in cli("tariff", "set", "mine.yaml")[1]

    # 12 + 500 x 0.11 + 244 x 0.13 + 744 x 0.042 = 129.97, and 6.25% tax
    shown = cli("bill")[1]
    assert "Off-peak, tier 2" in shown and "$138.09" in shown
    Path("again.yaml").write_text(cli("tariff", "show", "--yaml")[1])
    cli("tariff", "set", "again.yaml")
    assert json.loads(cli("bill", "--json")[1])["total"] == 138.09

    assert "Austin Energy" in cli("tariff", "add", "austin-energy")[1]
    assert "Austin Energy residential, FY2026 is cheapest" in cli("tariff", "compare")[1]
    paper = ["--from", "2018-01-01", "--to", "2018-01-31", "--total", "138.09"]
    assert "the same as" in cli("bill", "check", *paper)[1]
    code, _, error = cli("tariff", "set", "missing.yaml")
    assert code != 0 and "Cannot read missing.yaml" in error


def test_a_plan_is_found_chosen_and_compared(cli, tmp_path, monkeypatch):
    (tmp_path / "meter.csv").write_bytes(steady_csv("2025-06-01", days=30))
    assert cli("import", "meter.csv", "--timezone", "America/Los_Angeles")[0] == 0
    with made_up_catalogues() as publishers:
        for name, value in publishers.settings.items():
            monkeypatch.setenv(name, value)
        assert "us-22-CA" in cli("tariff", "find", "94000")[1]
        assert "us-11-CA/tiered" in cli("tariff", "find", "bayside", "ca")[1]
        assert "Your tariff is B-1 Tiered" in cli("tariff", "choose", "us-11-CA/tiered")[1]
    assert "us-11-CA/car" in cli("tariff", "compare")[1]
    assert cli("tariff", "qualify", "us-11-CA/car")[0] == 0
    assert "Home Charging EV2 is cheapest" in cli("tariff", "compare")[1]
    assert cli("tariff", "suppliers", "--clear")[0] == 0
    code, said, _ = cli("tariff", "compare")
    assert code == 0 and "homewatt tariff find" in " ".join(said.split())


def test_a_quick_tariff_is_previewed_kept_and_undone(cli, tmp_path):
    (tmp_path / "meter.csv").write_bytes(steady_csv("2025-06-01", days=30))
    cli("import", "meter.csv", "--timezone", "UTC")
    quick = ("tariff", "quick", "--price", "12.9c", "--fixed-per-month", "9.95")
    assert "would be $0.129 a kWh" in cli(*quick, "--dry-run")[1]
    assert "homewatt tariff --help" in cli("bill")[2]
    assert "--confirmed" in cli("tariff", "quick", "--price", "12.9")[2]
    assert "as exact as what you gave" in cli(*quick)[1]
    assert "Set My prices on all dates" in cli("tariff", "history")[1]
    assert "has no tariff" in cli("tariff", "undo")[1]
