import pytest

from homewatt.eval.criteria import Referee, missing_from
from homewatt.eval.judging.claims import check_claims
from homewatt.eval.judging.findings import error_percent
from homewatt.eval.scoring import score
from homewatt.eval.study.definitions import definitions
from homewatt.eval.transcript import Exchange, Transcript, saved_transcript
from homewatt.eval.truth.household import Part
from homewatt.shared.errors import Invalid
from services.eval.tests.small_home import TARIFF, small_home

HOME = small_home()


def claims_in(reply):
    claims, _ = check_claims([Exchange(user="?", reply=reply)], HOME)
    return [(claim.claimed_value, round(claim.ground_truth_value, 2)) for claim in claims]


def test_the_truth_matches_a_bill_worked_by_hand():
    # Nine working days (July 4 is a holiday) have 7 kWh at peak; the other 301 kWh are off peak.
    assert HOME.total(Part(times="peak")) == 63
    assert HOME.bill(None) == pytest.approx(63 * 0.3 + 301 * 0.1 + 14)
    assert HOME.peak_hours == (16, 21)


def test_a_missing_day_lowers_the_total_but_not_the_daily_mean():
    home = small_home(blank_day=5)
    assert (home.total(Part()), home.daily_mean(Part())) == (338, pytest.approx(26))


@pytest.mark.parametrize(
    "extra", [{"demand": [{"price": 9}]}, {"energy": [{"tiers": [{"price": 0.1}]}]}]
)
def test_a_tariff_beyond_the_small_reader_gives_no_bill(extra):
    assert small_home(TARIFF | extra).bill(None) is None


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("You used 400 kWh, or 26 kWh a day.", [(400, 364), (26, 26)]),
        ("Your dryer took 28 kWh (7.7%), and the AC 100 kWh.", [(28, 28), (7.7, 7.69), (100, 168)]),
        ("Your home used 52 kWh from Jul 3 to Jul 4, 2018.", [(52, 52)]),
        ("Your bill was **$63.00**.", [(63, 63)]),
        ("Your peak price is 30¢ per kWh, and off-peak 12 cents a kWh.", [(0.3, 0.3), (0.12, 0.1)]),
        ("17.3% of your use fell in peak hours.", [(17.3, 17.31)]),
        ("Your bill has $49.00 for energy.", [(49, 49)]),
        ("Your use was lowest in the hour from noon, at 1 kW.", [(1, 1)]),
        ("Your dryer used the most.", [(1, 2)]),
        ("Your dryer used 168 kWh.", [(168, 28)]),  # true of the HVAC, which is no excuse
        ("Your dryer would save $9.00. That is 10 kWh.", []),
        ("Your dryer varied by 3% from day to day.", []),
        ("A typical dryer uses 700 kWh.", []),
    ],
)
def test_a_figure_is_compared_with_what_its_words_name(reply, expected):
    assert claims_in(reply) == expected


def test_error_against_a_true_zero_is_all_or_nothing():
    assert [error_percent(0, 0), error_percent(3, 0), error_percent(105, 100)] == [0, 100, 5]


def test_thanks_do_not_make_a_success():
    talk = Transcript(
        exchanges=[Exchange(user="Top appliances?", reply="It depends.")],
        closing="Thanks, perfect!",
    )
    referee = Referee(definitions().scenario("appliance_analysis"), HOME)
    metrics = score(talk, HOME, None, referee).metrics
    assert metrics["goal_achievement_rate"] == 0
    assert metrics["turns_to_completion"] is None


def test_what_rules_cannot_judge_in_a_real_transcript_is_null():
    messages = [
        {"role": "user", "content": "What does kWh mean?"},
        {"role": "assistant", "content": "A kWh is a unit of energy. You used 364 kWh."},
    ]
    metrics = score(saved_transcript({"messages": messages}), HOME, None).metrics
    assert (metrics["over_personalized_response"], metrics["technical_terms_explained"]) == (1, 1)
    unknown = ("goal_achievement_rate", "answered_user_question_ratio", "mode_correctness")
    assert [metrics[key] for key in unknown] == [None] * 3
    assert score(saved_transcript(messages), None, None).metrics["factual_accuracy"] is None


@pytest.mark.parametrize("saved", [3, [], {}, {"messages": [{"role": "user"}]}, {"turns": [1]}])
def test_other_json_is_no_transcript(saved):
    with pytest.raises(Invalid, match="not a transcript"):
        saved_transcript(saved)


def test_a_scenario_that_the_data_cannot_support_says_what_is_missing():
    flat = small_home({"energy": [{"price": 0.1}]})
    assert "time-of-use" in missing_from(flat, definitions().scenario("peak_reduction_strategy"))
    assert missing_from(HOME, definitions().scenario("hvac_optimization")) is None
