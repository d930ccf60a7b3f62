import json

import pytest

from services.analysis.tests.planted import EVENING_PEAK, plant, series

DAYS = "2018-06-01", "2018-07-31"


@pytest.fixture(autouse=True)
def home(start):
    car = series(*DAYS, lambda at: 5 * (at.hour == 18))
    readings = series(*DAYS, lambda at: 1 + 5 * (at.hour == 18))
    plant(start, EVENING_PEAK, imported=readings, circuits={"ev": car})


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("usage --period 2018-06", "870.0 kWh in June 2018"),
        ("usage --period 2018-06 --circuit car --hours 18:30-6", "75.0 kWh"),
        ("compare --period 2018-07 --against 2018-06-01..2018-06-30", "29.0 kWh more"),
        ('query {"by":"month","statistic":"lowest"}', "June 2018 was the lowest month"),
        ("why", "$4.90 higher"),
        ("insight always-on", "1,000 W"),
        ("what-if move ev --start 0", "$365.00"),
        ("what-if ev --miles 1000", "330.0 kWh"),
        ("advice", "run the EV in the cheapest hours"),
    ],
)
def test_each_command_prints_its_answer(cli, command, shown):
    code, out, _ = cli(*command.split())
    assert code == 0
    assert shown in out


def test_usage_as_json_has_the_routes_fields(cli):
    usage = json.loads(cli("usage", "--json")[1])
    assert (usage["import_kwh"], usage["circuits"]) == (61 * 29, {"ev": 305})


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("usage --hours 4pm", "such as 16-21"),
        ("usage --period soon", "is not a period"),
        ("usage --from 2018-07-02 --to 2018-07-01", "Swap them"),
    ],
)
def test_a_mistake_is_told_plainly(cli, command, told):
    code, _, errors = cli(*command.split())
    assert code != 0
    assert told in errors
