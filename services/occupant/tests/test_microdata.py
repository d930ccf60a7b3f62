import zipfile
from functools import partial
from pathlib import Path

import pytest

from homewatt.occupant.survey import fitting
from homewatt.occupant.survey.codes import CATEGORIES
from homewatt.occupant.survey.reading import read_survey

# Age, labour status, partner and children of O1 to O4, and of someone in no stratum.
PEOPLE = ["30,1,3,0", "70,5,1,0", "40,1,1,2", "30,4,3,0", "19,1,3,0"]
# Code, minutes and place, from 04:00.
WORKER = [(10101, 180, -1), (180501, 60, 12), (50101, 480, 2), (180501, 60, 12), (120303, 300, 1)]
VIEWER = [(10101, 180, -1), (110101, 60, 1), (120303, 840, 1)]


@pytest.fixture
def download():
    """On Mondays and Sundays, a worker with three times the weight of a viewer."""
    people = ["TUCASEID,TUFINLWGT,TUDIARYDAY,TEAGE,TELFS,TRSPPRES,TRCHILDNUM,t010101"]
    episodes = ["TUCASEID,TUACTIVITY_N,TRCODE,TUACTDUR24,TEWHERE"]
    for person in PEOPLE:
        for day in (1, 2):
            for weight, diary in ((3, WORKER), (1, VIEWER)):
                case = 20230101230000 + len(people)
                people.append(f"{case},{weight},{day},{person},540")
                for n, (code, minutes, place) in enumerate([*diary, (10101, 360, -1)], 1):
                    episodes.append(f"{case},{n},{code:06d},{minutes},{place}")
    Path("atussum_2023.dat").write_text("\n".join(people))
    with zipfile.ZipFile("atusact-2023.zip", "w") as archive:
        archive.writestr("atusact_2023.dat", "\n".join(episodes))
    return episodes


def test_rebuilt_tables_hold_weighted_shares_and_transitions_and_drive_days(
    cli, download, monkeypatch
):
    monkeypatch.setattr(fitting, "fit_process", partial(fitting.fit_process, weeks=2))
    assert cli("occupant", "tables", "rebuild", ".")[0] == 0
    survey, index = read_survey("O3", Path("atus-tables")), CATEGORIES.index
    assert survey.shares[0, 10, [index("work"), index("tv")]] == pytest.approx([0.75, 0.25])
    assert survey.shares[1, 2, index("sleeping")] == 1
    assert survey.transitions[index("tv"), index("sleeping")] == 4
    assert survey.transitions.sum() == 2 * (5 + 3)
    assert survey.episode_minutes("tv") == 570
    assert survey.home_shares == {"work": 0, "eating": 1}

    options = "--stratum O1 --homes 200 --days 1 --tables atus-tables --activities a.csv"
    assert cli("simulate", *options.split())[0] == 0
    at_work = Path("a.csv").read_text().count("10:30:00-05:00,work")
    assert at_work / 200 == pytest.approx(0.75, abs=0.1)


def test_missing_or_cut_files_are_named(cli, download):
    assert "atusact" in cli("occupant", "tables", "rebuild", "atussum_2023.dat")[2]
    Path("atusact_2023.dat").write_text("\n".join(download[:9]))
    error = cli("occupant", "tables", "rebuild", "atussum_2023.dat", "atusact_2023.dat")[2]
    assert "does not last 24 hours" in error
    assert not Path("atus-tables").exists()
