import csv
import json
import math
from datetime import datetime
from pathlib import Path

import pytest

from homewatt.occupant import metrics, saving
from homewatt.occupant.runs import inputs
from homewatt.occupant.runs.config import RateSource, read_config
from homewatt.shared.errors import Invalid


def file_of(text, name="input.csv", encoding="utf-8"):
    Path(name).write_text(text, encoding)
    return Path(name)


def test_the_template_runs_keeps_its_devices_on_and_is_logged(cli):
    assert cli("occupant", "init")[0] == 0
    assert cli("occupant", "init")[0] == 1
    assert read_config(Path("occupant.yaml")).devices[0].on
    code, out, _ = cli("occupant", "run", "occupant.yaml", "--log", "a.csv", "--log", "a.json")
    log = json.loads(Path("a.json").read_text())
    assert (code, log["n_steps"], len(log["records"])) == (0, 8, 9)
    assert log["records"][2]["action_type"].startswith("signal_B_") and "I am " in out
    assert list(next(csv.DictReader(Path("a.csv").read_text().splitlines()))) == [
        *log["records"][0]
    ]


@pytest.mark.parametrize(
    ("yaml", "named"),
    [
        ("steps: 0", "steps"),
        ("stratun: O1", "spelling"),
        ("- a list", "no settings"),
        ("a: [", "not YAML"),
        ("zone_temperature: {mode: csv}", "csv_path"),
        ("rooms: [hall, hall]", "twice"),
    ],
)
def test_a_wrong_config_is_explained(cli, yaml, named):
    code, _, error = cli("occupant", "run", file_of(yaml, "run.yaml"))
    assert code == 1 and named in error


def test_the_nearest_reading_is_used_however_the_file_was_saved():
    text = "Log\n\nDatetime;Zone_Temp_C\n2025-08-10 01:00;25,5\n2025-08-10 00:00;21\n"
    at = inputs.nearest_reading(file_of(text, encoding="utf-16"), "zone_temp_c")
    assert [at(datetime(2025, 8, 10, 0, minute)) for minute in (20, 40)] == [21, 25.5]
    with pytest.raises(Invalid, match="within 3 hours"):
        at(datetime(2025, 8, 11))


def test_a_price_window_may_span_midnight_but_leave_no_hole():
    def rates(rows):
        path = file_of(f"hour_start,hour_end,rate_kwh\n{rows}")
        return inputs.rate(RateSource(mode="csv", csv_path=path))

    at = rates("23,6,-0.1\n6,23,0.3\n")
    assert [at(datetime(2025, 1, 1, hour)) for hour in (23, 5, 6)] == [-0.1, -0.1, 0.3]
    with pytest.raises(Invalid, match="no price for 0:00"):
        rates("2,24,0.3\n")
    with pytest.raises(Invalid, match="more cells"):
        rates("0,24,0,3\n")


def test_a_models_words_never_become_a_formula():
    saving.write_rows(Path("log.csv"), [{"reasoning": "=1+1", "value": -2.0}])
    assert Path("log.csv").read_text() == "reasoning,value\n'=1+1,-2.0\n"


def test_metrics_match_values_worked_by_hand():
    assert metrics.kl_divergence([1, 1, 0], [1, 2, 1]) == pytest.approx(math.log(2) / 2)
    assert metrics.kl_divergence([1, 0], [0, 1]) == pytest.approx(math.log(1e9))
    assert metrics.ks_statistic([1, 1, 0], [1, 2, 1]) == 0.25
    assert metrics.cvrmse([3, 1], [2, 2]) == 0.5
    assert metrics.mbe([3, 2], [2, 2]) == 0.25
    for metric in (metrics.kl_divergence, metrics.ks_statistic, metrics.cvrmse, metrics.mbe):
        for pair in (([1], [1, 2]), ([], []), ([1], [0]), ([math.nan], [1])):
            with pytest.raises(Invalid):
                metric(*pair)


def study(cli, *words):
    return json.loads(cli("occupant", "study", *words, "--json")[1])["rows"]


def test_the_survey_scheduler_fits_better_than_the_fixed_one(cli):
    fitted, fixed = study(cli, "schedule-fit", "--stratum", "O1", "--days", 60)
    assert fitted["mean_per_hour_kl"] < 0.12 and fixed["mean_per_hour_kl"] > 0.6
    assert (
        len(json.loads(Path("results/eval_O1_atus_seed42.json").read_text())["per_hour_kl"]) == 24
    )


def test_the_studies_show_people_who_act_and_refuse(cli):
    [retired] = study(cli, "strata", "--stratum", "O2")
    assert retired["toggle_device"] > 0 and 0.5 < retired["do_nothing"] < 1
    rows = study(cli, "signals", "--stratum", "O4", "--seeds", 10)
    assert all(0 < row["accepted"] < 1 for row in rows)
    assert len(Path("results/signal_responses.csv").read_text().splitlines()) == 31
    assert "no key" in cli("occupant", "study", "signals", "--provider", "openai")[2]
