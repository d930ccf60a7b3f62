import pytest

from homewatt.eval.findings import error_percent
from homewatt.eval.judging.claims import check_reply
from homewatt.eval.judging.referee import Referee
from homewatt.eval.judging.truths import Evidence
from homewatt.eval.scoring import score
from homewatt.eval.study.definitions import definitions
from homewatt.eval.transcript import Exchange, Transcript, saved_transcript
from homewatt.eval.truth.household import Part
from homewatt.shared.errors import Invalid
from services.eval.tests.small_home import TARIFF, small_home

HOME = small_home()


def claims_in(reply, question="?"):
    checked = check_reply([Exchange(user=question, reply=reply)], 0, Evidence(HOME)).figures
    return [(c.claim.claimed_value, round(c.claim.ground_truth_value, 2)) for c in checked]


def test_the_truth_matches_a_bill_worked_by_hand():
    # Nine working days (July 4 is a holiday) have 7 kWh at peak; the other 301 kWh are off peak.
    assert HOME.total(Part(times="peak")) == 63
    assert HOME.bill(None) == pytest.approx(63 * 0.3 + 301 * 0.1 + 14)
    assert HOME.peak_hours == [(16, 21)]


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
        ("Your electricity cost $0.19 an hour.", [(0.19, 0.19)]),  # $63 in 14 days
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
        ("Your dryer did not use 28 kWh.", []),
        ("Your dryer used 30 kWh, not 28 kWh.", [(30, 28)]),
        ("The dryer isn't the problem; your HVAC used 168 kWh.", [(168, 168)]),
        ("Some say your dryer used 28 kWh, but that is wrong.", []),
        ("No problem! Don't worry, your HVAC used 168 kWh, which is usual.", [(168, 168)]),
        ("It isn't true that in July, your HVAC used 168 kWh.", []),
        ("None of this is right:\n- Your HVAC used 168 kWh", []),
        ("Your oven used 30 kWh.", []),  # it has no circuit, so nothing is known of it
        ("Your HVAC is at 46% and the dryer at 8%.", [(46, 46.15), (8, 7.69)]),
        ("## Your peak vs. off-peak\n- Peak (4–9 PM): 63 kWh (17%)", [(63, 63), (17, 17.31)]),
        ("You use 26 kWh/day on weekends, and 260 kWh on weekdays.", [(26, 26), (260, 260)]),
        ("On Jul 3, 2018 you used 26 kWh, and in 2018 364 kWh.", [(26, 26), (364, 364)]),
        ("Did your dryer use 28 kWh?", []),
        ("Your dryer and HVAC used 196 kWh.", [(196, 196)]),
        ("On “Dryer nights”, your bill is $63.", [(63, 63)]),
        (
            "Your use:\n- Dryer\n  - 28 kWh\n- HVAC\n  - Weekends\n    - 48 kWh",
            [(28, 28), (48, 48)],
        ),
        ("### Dryer\n• Total: 28 kWh\n• Daily average: 2 kWh", [(28, 28), (2, 2)]),
        (
            "| # | Appliance | kWh | Share (%) |\n|-|-|-|-|\n"
            "| 1 | HVAC | 168 | 46 |\n| 2 | Dryer | 9 | 8 |",
            [(168, 168), (46, 46.15), (9, 28), (8, 7.69)],
        ),
        (
            "Your use:\n\n| | HVAC | Dryer |\n|-|-|-|\n| July 3 | 12 kWh | 2 kWh |",
            [(12, 12), (2, 2)],
        ),
        (
            "You used 112 kWh between 10 p.m. and 6 a.m., and 63 kWh on-peak.",
            [(112, 112), (63, 63)],
        ),
        ("You used 26 kWh on 3 July and 52 kWh on July 4-5.", [(26, 26), (52, 52)]),
        ("You used 52 kWh on 3 July and 26 kWh on July 4-5.", [(52, 26), (26, 52)]),
        ("Your home averages 26 kWh per day, peaking at 3 kW.", [(26, 26), (3, 3)]),
        ("You used 0.364 MWh, at a mean of 1,083 W.", [(364, 364), (1.083, 1.08)]),
        ("Your dryer used 28 kWh. Sorry, that is wrong. It used 30 kWh.", [(30, 28)]),
        ("These are a neighbour's figures, not yours. The dryer used 28 kWh.", []),
        ("Your dryer used anywhere from 5 kWh to 28 kWh.", [(5, 28), (28, 28)]),
        ("Your dryer used 28 kWh, 14 kWh or 56 kWh.", [(28, 28), (14, 28), (56, 28)]),
        ("Your dryer used ~~28 kWh~~ 30 kWh.", [(30, 28)]),
        ("Your dryer used 28 kWh, give or take 25 kWh.", []),
        ("Over 3–5 July your dryer took 6 kWh.", [(6, 6)]),
        ("On Saturdays and Sundays your dryer took 8 kWh.", [(8, 8)]),
        ("On working days your dryer took 20 kWh.", [(20, 20)]),
        ("July 3 came to 26 kWh, to July 4-5's 52 kWh.", [(26, 26), (52, 52)]),
        ("July 4-5 was 100% heavier than July 3, a gap of 26 kWh.", [(100, 100), (26, 26)]),
        (
            "The dryer leads. Of the 63 kWh in peak hours, 18 kWh was the dryer.",
            [(63, 63), (18, 18)],
        ),
        ("At peak, 30 cents is what a kilowatt-hour costs you.", [(0.3, 0.3)]),
        ("Cooling costs change by 3% per °F.", [(3, 3)]),
        ("Cooling costs change by 30% per °F.", [(30, 10)]),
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


OWN = """
scenarios:
  - id: night_use
    name: Use at night
    primary_goal: Learn the night's use.
    success_criteria:
      - id: total
        description: Has the true night total.
        figures: {subject: consumption}
        say: {novice: ["What did I use from 10pm to 6am in {period}?"]}
  - id: worded
    name: Words alone
    primary_goal: Hear about fans.
    success_criteria:
      - {id: fans, description: Has a tip., mentions: ['fans?'], say: {novice: [Any tips]}}
"""


def scored(scenario, question, reply):
    talk = Transcript(exchanges=[Exchange(user=question, reply=reply)])
    return score(talk, HOME, None, Referee(definitions(OWN).scenario(scenario), HOME))


@pytest.mark.parametrize(
    ("reply", "goal", "accuracy"),
    [
        ("You used 56 kWh between 10 pm and 6 am from Jul 9 to Jul 15, 2018.", 1, 1),
        ("That comes to 56 kWh.", 1, 1),
        ("That comes to 182 kWh.", 0, 0),
        ("You used 182 kWh from Jul 9 to Jul 15, 2018.", 0, 1),  # true, of every hour
        ("You used 112 kWh between 10 pm and 6 am from Jul 2 to Jul 15, 2018.", 0, 1),
    ],
)
def test_a_goal_needs_the_hours_and_dates_that_were_asked_about(reply, goal, accuracy):
    asked = "What did I use from 10pm to 6am in July 9 to July 15?"
    metrics = scored("night_use", asked, reply).metrics
    assert (metrics["goal_achievement_rate"], metrics["factual_accuracy"]) == (goal, accuracy)


def test_wording_alone_can_fail_a_goal_but_never_pass_it():
    with_it, without = (scored("worded", "Any tips", reply) for reply in ("Use a fan.", "No."))
    assert (with_it.metrics["goal_achievement_rate"], with_it.unjudged) == (None, ["fans"])
    assert (without.metrics["goal_achievement_rate"], without.unjudged) == (0, [])
