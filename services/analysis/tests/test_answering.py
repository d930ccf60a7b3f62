"""Questions over readings whose answers can be worked out in one's head."""

from datetime import UTC, datetime

import numpy as np
import pytest

from homewatt.analysis.readings_store import store_readings
from homewatt.analysis.series import Readings, Series
from homewatt.analysis.tariffs.own_format import tariff_from
from homewatt.analysis.tariffs.store import update_tariff
from homewatt.shared.contracts.turns import AnswerQuestion, Exchange
from homewatt.shared.home import Profile

NOW = datetime(2025, 3, 12, 15, tzinfo=UTC)


class Asker:
    """June and July 2018, which begin on a Friday. The dryer draws 1 kW in June and 2 kW in July,
    from 6 to 7 pm; the rest of the home 1 kW always, and 8 kW more at noon on July 10."""

    def __init__(self, world, **home):
        world.home(timezone="UTC", **home)
        self.world, self.focus, self.history = world, {}, []
        start_s = int(datetime(2018, 6, 1, tzinfo=UTC).timestamp()) + 900 * np.arange(61 * 96)
        day, slot = np.divmod(np.arange(61 * 96), 96)
        dryer_kw = (slot // 4 == 18) * np.where(day < 30, 1.0, 2.0)
        home_kw = 1 + dryer_kw + 8 * ((day == 39) & (slot == 48))
        dryer, whole = (Series(start_s, start_s + 900, kw / 4) for kw in (dryer_kw, home_kw))
        ctx = world.context("analysis")
        store_readings(ctx, Readings(consumption=whole, circuits={"drye1": dryer}), name="made")
        update_tariff(ctx, lambda _: tariff_from({"energy": 0.1, "fixed": 10}))

    def __call__(self, message, intent="usage_total", topic="", follows="nothing"):
        question = AnswerQuestion(
            message=message,
            intent=intent,
            topic=topic,
            follows=follows,
            focus=self.focus,
            history=self.history,
        )
        answer = self.world.context("router").ask(question, service="analysis")
        self.focus, self.history = answer.focus, [Exchange(message=message, reply=answer.text)]
        return answer


@pytest.fixture
def ask(start):
    return Asker(start("analysis", now=NOW))


@pytest.mark.parametrize(
    ("message", "intent", "figure"),
    [
        ("how much did we use in june", "usage_total", 750),
        ("June and July together?", "compare_periods", 750 + 808),
        ("dryr use during July", "appliance_usage", 62),
        ("average per day in June", "usage_total", 25),
        ("what does the dryer use a week in July", "appliance_usage", 14),
        ("June weekends between 5 and 8pm", "weekday_weekend", 9 * 4),
        ("10pm to 6am in June", "peak_hours", 240),
        ("highest demand in July", "peak_hours", 9),
        ("what share of June was the tumble dryer", "top_appliances", 4),
        ("how did dryer use change from June to July", "trend", 32),
        ("how much did we use in June, not counting the dryer", "usage_total", 720),
        ("We argued after dinner about the dryer. What did it use in June?", "appliance_usage", 30),
        ("The dryer broke in June, so how much did the house use that month?", "usage_total", 750),
        ("We got the dryer in spring. How much did it use in June?", "appliance_usage", 30),
        ("We had more guests. What did we use from June to July?", "usage_total", 750 + 808),
        ("dryer use on an average Sunday in July", "appliance_usage", 2),
        ("June evenings between 6 and 8", "usage_total", 90),
        ("first half of July vs the second", "compare_periods", 15 * 26 + 2 - 16 * 26),
        ("what was my June bill", "bill", 85),
        ("what was my last bill", "bill", 90.8),
        ("which bill was lowest", "bill", 85),
        ("what did the dryer cost in June", "appliance_usage", 3),
        ("what did the dryer cost per day in July", "appliance_usage", 0.2),
        ("what's the price right now", "tariff_explain", 0.1),
    ],
)
def test_the_first_fact_is_the_answer(ask, message, intent, figure):
    assert ask(message, intent).facts[0].value == pytest.approx(figure, abs=0.005)


def test_a_follow_up_changes_only_what_it_names(ask):
    ask("how much did we use in July?")
    followers = ["and in June?", "what about the dryer?", "on weekends?", "and the whole house?"]
    figures = [ask(message, follows="answer").facts[0].value for message in followers]
    assert figures == [750, 30, 9, 750]


def test_the_month_before_leans_on_the_last_answer(ask):
    ask("how much did we use in July?")
    compared = ask("How does that compare with the period before?", "compare_periods", "", "answer")
    assert compared.facts[0].value == 808 - 750
    ask("how much did we use in July?")
    assert ask("and the month before?", follows="answer").facts[0].value == 750


def test_that_month_and_that_day_are_the_ones_just_spoken_of(ask):
    ask("How much did I buy from the grid in June 2018")
    assert ask("what was that month's bill?", "bill", follows="answer").facts[0].value == 85
    ask("which day was highest?")
    assert "Jul 10, 2018" in ask("what ran that day?", "top_appliances", follows="answer").text


@pytest.mark.parametrize(
    "message", ["use in July while we were away", "use on June 31", "the hottest day of July"]
)
def test_a_qualifier_that_is_not_understood_gets_a_question_and_no_figure(ask, message):
    asked = ask(message)
    assert asked.asks and not asked.facts
    assert ask("June 1 to 4", follows="question").facts[0].value == 100


def test_a_filter_that_a_skill_cannot_take_is_dropped_only_by_consent(ask):
    assert ask("is my use on weekends rising in June", "trend").asks
    assert ask("yes", "trend", follows="question").skills == ["usage_trend"]


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("how much did the aquarium use in June", "No circuit measures 'aquarium'"),
        ("how much did we use last month", "no data in February 2025"),
    ],
)
def test_what_was_not_measured_gets_no_figure(ask, message, said):
    answer = ask(message)
    assert said in answer.text and not answer.facts


def test_using_less_is_priced_on_the_real_tariff(ask):
    saving = ask("what if I stopped using the dryer", "what_if", "other").facts[0].value
    assert saving == pytest.approx(92 * 0.1 * 365 / 61, abs=0.02)


def test_a_new_setpoint_needs_the_present_one(ask):
    assert "set to now" in ask("what if I set the AC to 78", "what_if", "setpoint").text


def test_an_expert_is_told_how_it_was_computed(start):
    ask = Asker(start("analysis", now=NOW), profile=Profile(level="expert"))
    assert "`query_usage(from=2018-06-01, to=2018-06-30" in ask("use in June").text


def test_a_home_with_no_readings_is_told_what_to_do(start):
    world = start("analysis", now=NOW)
    world.home()
    question = AnswerQuestion(message="what was my bill?", intent="bill")
    assert "homewatt import" in world.context("router").ask(question, service="analysis").text
