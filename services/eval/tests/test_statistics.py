import pytest

from homewatt.eval.matrix import Cell
from homewatt.eval.reporting import statistics
from homewatt.eval.reporting.agreement import agreement
from homewatt.eval.runs import Run
from homewatt.shared.errors import Invalid


def test_the_studys_success_counts_give_its_published_tests():
    counts = {"raw": 210, "report": 218, "steps": 216, "agents": 224}
    outcomes = {name: [1] * won + [0] * (225 - won) for name, won in counts.items()}
    found = statistics.compare_successes("goal", outcomes)
    assert (round(found.statistic, 3), round(found.p, 4)) == (12.961, 0.0047)
    (pair,) = (pair for pair in found.pairs if pair.systems == ("raw", "agents"))
    assert (round(pair.p, 5), round(pair.adjusted_p, 4)) == (0.00042, 0.0025)


def test_icc_matches_shrout_and_fleiss():
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert round(statistics.icc(table), 2) == 0.29


def test_kappa_kruskal_wallis_and_intervals_match_sums_done_by_hand():
    first, second = [1] * 25 + [0] * 25, [1] * 20 + [0] * 5 + [1] * 10 + [0] * 15
    assert statistics.kappa(first, second) == pytest.approx(0.4)
    ranked = statistics.compare_values("m", {"a": [1, 2, 3], "b": [4, 5, 6]})
    assert ranked.statistic == pytest.approx(27 / 7)
    assert statistics.estimate([1] * 10, is_binary=True).low == pytest.approx(10 / 13.8415, 1e-4)
    assert statistics.estimate([1, 2, 3]).high == pytest.approx(2 + 4.3027 / 3**0.5, 1e-4)


def test_nothing_is_computed_where_nothing_varies():
    assert statistics.compare_successes("m", {"a": [1, 1], "b": [1]}) is None
    assert statistics.compare_values("m", {"a": [2, 2], "b": [2]}) is None
    assert statistics.icc([[1, 1], [1, 1]]) is statistics.kappa([1, 1], [1, 1]) is None


CELL = Cell(system="homewatt", persona="p", scenario="s", run=1)
RUNS = [
    Run(id=f"r{n}", cell=CELL, metrics={"goal_achievement_rate": n % 2, "user_questions": n})
    for n in (1, 2, 3)
]
HEADER = "run_id,coder,goal_achievement_rate,user_questions\n"
RATINGS = HEADER + "r1,a,1,1\nr1,b,yes,2\nr1,c,0,\nr2,a,0,2\nr3,a,1,3\n"


@pytest.mark.parametrize(
    "saved", [RATINGS.encode(), RATINGS.replace(",", ";").replace("\n", "\r\n").encode("utf-16")]
)
def test_the_judge_is_compared_with_the_coders_majority_and_mean(saved):
    found = agreement(saved, RUNS)
    goal, questions = found.metrics
    assert (found.coders, goal.kappa, goal.mae) == (3, 1, 0)
    assert questions.mae == pytest.approx(0.5 / 3)
    assert 0.9 < questions.icc < 1


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ("r9,a,1,1", "no run 'r9'"),
        ("r1,a,2,1", "Give 0 or 1"),
        ("r1,a,1,nan", "Give a number"),
        ("r1,a,1,1\nr1,a,1,1", "again"),
        ("r1,a,1,1,5", "more cells than the header"),
        ("r1,a,,", "rates nothing"),
    ],
)
def test_a_faulty_rating_is_refused_with_its_cause(rows, why):
    with pytest.raises(Invalid, match=why):
        agreement((HEADER + rows).encode(), RUNS)
