"""Questions in a household's words, over readings whose answers can be worked out in one's head."""

from datetime import UTC, datetime
from itertools import count

import numpy as np
import pytest

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.tariffs.own_format import tariff_from
from homewatt.analysis.tariffs.store import update_tariff
from homewatt.shared.home import Profile
from services.analysis.tests.planted import weather_service
from tests.analysis_shortcuts import store_readings
from tests.harness import Harness

NOW = datetime(2025, 3, 12, 15, tzinfo=UTC)
JUNE_KWH, JULY_KWH = 720 + 30, 744 + 62 + 2
OVEN_KWH = 9 * 0.5


class Household:
    """June and July 2018, which begin on a Friday, at 10 cents a kWh and $10 a month.

    The home draws 1 kW always, and 8 kW more for a quarter hour at noon on July 10. The dryer adds
    1 kW in June and 2 kW in July, from 6 to 7 pm. Of the 1 kW, the oven takes half from 8 to 9 am
    at weekends. It is 35 C on the first ten days of July, and else 20 C.
    """

    def __init__(self, folder, **home):
        hot = weather_service(lambda day: 35 if day.month == 7 and day.day <= 10 else 20)
        self.world = Harness(folder, ["router", "analysis"], now=NOW, stand_ins=hot)
        self.path, self._ids = self.world.home(timezone="America/Chicago", **home), count()
        start_s = int(datetime(2018, 6, 1, 5, tzinfo=UTC).timestamp()) + 900 * np.arange(61 * 96)
        day, slot = np.divmod(np.arange(61 * 96), 96)
        dryer_kw = (slot // 4 == 18) * np.where(day < 30, 1.0, 2.0)
        oven_kw = 0.5 * (slot // 4 == 8) * np.isin(day % 7, (1, 2))
        home_kw = 1 + dryer_kw + 8 * ((day == 39) & (slot == 48))
        dryer, oven, whole = (
            Series(start_s, start_s + 900, kw / 4) for kw in (dryer_kw, oven_kw, home_kw)
        )
        ctx = self.world.context("analysis")
        store_readings(
            ctx, Readings(consumption=whole, circuits={"drye1": dryer, "oven": oven}), name="made"
        )
        update_tariff(ctx, lambda _: tariff_from({"energy": 0.1, "fixed": 10}))

    def __call__(self, turns, **more):
        """The last reply of a conversation whose turns are parted by //."""
        conversation = f"c{next(self._ids)}"
        for message in turns.split(" // "):
            body = {"message": message, "conversation": conversation, **more}
            reply = self.world.api.post(f"{self.path}/chat", body)
        return reply


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    household = Household(tmp_path_factory.mktemp("data"))
    yield household
    household.world.host.close()


FIGURES = {
    # Periods, hours and days
    "how much did we use in june": JUNE_KWH,
    "June and July together, in kWh?": JUNE_KWH + JULY_KWH,
    "usage in July, not June": JULY_KWH,
    "use in 2018 except July": JUNE_KWH,
    "total use for 2018, leaving out June": JULY_KWH,
    "use on June 1 and June 5": 50,
    "use from 14 June 2018 to 21 June 2018": 8 * 25,
    "use in June between 11:00 and 00:00": 30 * 14,
    "what share of what the dryer used in June came on weekends": 30,
    "difference between what the dryer and oven together used in July and in June": 32,
    "usage in the latest week of my data": 7 * 26,
    "kWh on June weekends between 5 and 8pm": 9 * 4,
    "June usage outside of 6-7pm": 30 * 23,
    "overnight use in June": 240,
    "use in June every day but sunday": 26 * 25,
    "what did I use in June, leaving out the 3rd": 29 * 25,
    # Subjects
    "dryr use during July": 62,
    "how much did we use in June, not counting the dryer": 720,
    "the dryer and the oven in June": 30 + OVEN_KWH,
    "how much was unmetered in June": 720 - OVEN_KWH,
    # Quantities
    "what was my June bill": 85,
    "what was my last bill": 90.8,
    "what did the dryer cost per day in July": 0.2,
    "what did the dryer cost from 6 to 6:30pm in June": 1.5,
    "what did weekends cost in June": 9 * 85 / 30,
    "my average price per kWh in June": 85 / JUNE_KWH,
    "highest demand in July": 9,
    "how many times did the dryer run in June": 30,
    "what does one load in the dryer cost in July": 0.2,
    "how many hours did the oven run in June": 9,
    "what share of June was the tumble dryer": 4,
    "what percent of June's dryer use was at weekends": 30,
    "of everything we used from 6 to 7pm in June, what percent was the dryer": 50,
    # Statistics
    "average per day in June": 25,
    "what does the dryer use a week in July": 14,
    "dryer use on an average Sunday in July": 2,
    "what was the median day in July": 26,
    "what was the second highest day in July": 26,
    "top 2 days in July": 28,
    "which bill was lowest": 85,
    "what was the dearest weekend": 2 * (2.6 + 10 / 31),
    "difference between my highest and lowest month": JULY_KWH - JUNE_KWH,
    "add up my 2 highest days": 54,
    # Conditions
    "how many days were over 25.5 kWh": 31,
    "how many hours were above 2 kW": 32,
    "which bills were over $90": 1,
    "how much did the dryer use on days above 90F": 20,
    "how many days was it hotter than 30C": 10,
    "average daily use in June on days when the oven didn't run": 25,
    "on days we didn't run the oven in June, what was our average kWh": 25,
    "how many days did the dryer use more than the oven in June": 30,
    "what did the dryer use on my highest day": 2,
    "longest streak of days without the oven": 5,
    # Comparisons
    "how did dryer use change from June to July": 32,
    "use in the first half of July vs the second": 15 * 26 + 2 - 16 * 26,
    "Tuesdays against Fridays in July": 2 / 5,
    "how many times more than the oven did the dryer use in June": 30 / OVEN_KWH,
    "by what percent did dryer use go up in July": 100 * 32 / 30,
    # Background
    "We argued after dinner about the dryer. What did it use in June?": 30,
    "The dryer broke in June, so how much did the house use that month?": JUNE_KWH,
    "We got the dryer in spring. How much did it use in June?": 30,
    "We were away June 3 to June 4. What did we use while we were gone?": 50,
    "I try to stay under 27 kWh a day. How many days did I go over?": 1,
    "for my tax return I need the dryer's cost for June": 3,
    # What the background lends
    "My aunt came on June 4 and left on June 6. What did we use during her stay?": 3 * 25,
    "Supper is 6 to 7pm. How much did we use in that window in June?": 60,
    "I bake on Saturdays. What did the oven use on those days in June?": 2.5,
    "The dryer is old. On the days it ran in June, how much did it use on average?": 1,
    "The dryer and the oven are both old. What did the pair use in June?": 30 + OVEN_KWH,
    "We moved in on July 30. How much have we used since then?": 52,
    "I try to stay under 27 kWh a day. How many days in July did I blow that?": 1,
    "We had a party on July 10. How many kWh more was it than the Tuesday before?": 2,
    "The plumber comes on Thursday at 8am. How much did we use in June?": JUNE_KWH,
    "Was July higher than June, and by how much?": 58,
    "He says the dryer is a dollar a day. What was the real daily average in June?": 0.1,
    "what's the change in dryer use from June to July": 32,
    "Subtract June's kWh from July's.": 58,
    "weekends when the oven ran in June, average kWh a day": 25,
    "how many days in July was the dryer more than half of our use": 0,
    "how many days in July was the dryer more than a third of our use": 0,
    "what was the mean draw in kW from 1am to 4am in June": 1,
    # Follow-ups
    "oven use on Saturdays in June // Sundays too, both together": OVEN_KWH,
    "June use without the dryer // put the dryer back in": JUNE_KWH,
    "use in July // which of those days was highest?": 28,
    "dryer use on weekends in June // what was that month's bill?": 85,
    "use on July 9 // the next day?": 28,
    "which weekend was highest? // how many hours were above 1.5 kW?": 62,
    "how many hours were above 2 kW? // Mondays vs Tuesdays in July": -2,
    "dryer cost in June // thanks! // could you do July too": 6.2,
    "how much did we use in July? // and in June?": JUNE_KWH,
    "how much did we use in June? // what about the dryer? // on weekends?": 9,
    "dryer use in June // and the whole house?": JUNE_KWH,
    "how much did we use in July? // How does that compare with the period before?": 58,
    "how much did we use in July? // and the month before?": JUNE_KWH,
    "dryer in June // in dollars?": 3,
    "dryer in June // in dollars? // and in kWh?": 30,
    "dryer in June // and July? // which was higher?": 32,
    "dryer in June // and July? // what are the two together?": 92,
    "dryer in June // add the oven": 30 + OVEN_KWH,
    "dryer in June // sorry, not the dryer, the oven": OVEN_KWH,
    "what did we spend in June? // how much of that was the dryer?": 100 * 3 / 85,
    "which day was highest in July? // what did the dryer use that day?": 2,
    "what was my July bill? // what was my cheapest month?": 85,
    "what was my July bill? // what was my cheapest month? // by how much?": 5.8,
    "how many days were over 25.5 kWh // what about 27?": 1,
    "dryer use in June // how much did we use in July?": JULY_KWH,
    "how much did we use in June 2018 // what was that month's bill?": 85,
    # The tariff, and what-ifs
    "what's the price right now": 0.1,
    "is there a fixed charge": 10,
    "what would a 1,500 watt heater cost me for 8 hours": 1.2,
    "what if prices rise 10%": (85 + 90.8) / 10,
    "what if I stopped using the dryer": 92 * 0.1 * 365 / 61,
}


@pytest.mark.parametrize(("turns", "figure"), FIGURES.items())
def test_the_first_fact_is_the_answer(ask, turns, figure):
    reply = ask(turns)
    assert [fact["value"] for fact in reply["facts"][:1]] == pytest.approx([figure], abs=0.011), (
        reply["text"]
    )


@pytest.mark.parametrize(
    ("turns", "said"),
    [
        ("which day of the week is heaviest", "Tuesday was the highest"),
        ("which appliance used the least in June", "The oven used the least"),
        ("what uses the most electricity in my house?", "dryer used the most"),
        ("when did the dryer last run", "6 pm on Jul 31, 2018"),
        ("what was my peak demand in July? // what day was that?", "noon on Jul 10, 2018"),
        ("list my bills", "- June 2018: $85.00\n- July 2018: $90.80"),
        ("any gaps in my data", "There are no gaps"),
        ("is that a lot for a family of 4", "no readings from other"),
        ("what if I set the AC to 78", "set to now"),
        ("what if I got solar and ran it at 8 volts", "not counting “8 volts”"),
    ],
)
def test_the_reply_is_about_what_was_asked(ask, turns, said):
    assert said in ask(turns)["text"]


@pytest.mark.parametrize(
    ("turns", "said"),
    [
        ("use in July while we were away", '"while we were away"'),
        ("how much did we use on rainy days in June", '"rainy"'),
        ("how much did we use on June 31", "can't work out"),
        ("what did that cost?", '"that"'),
        ("how much did the aquarium use in June", "No circuit measures 'aquarium'"),
        ("how much did we use last month", "no data in February 2025"),
        ("how much did we use off-peak in June", "no peak hours"),
        ("how much gas did I use in June", "gas"),
        ("how much electricity will I use next June", "can't predict"),
        ("what was our power factor in June", '"factor"'),
        ("We were away a while in 2018. What did we use while we were gone?", "while we were gone"),
        ("My kiln runs all night. What did it cost in June?", '"it"'),
        ("Upstairs only, how much did we use in June?", '"upstairs"'),
        ("average use on days I worked from home", '"days"'),
        ("is 12c off-peak and 30c at peak better than my plan?", "one price"),
        ("what if prices rise 10% // is that good?", "no figure from other homes"),
        ("what if I had no battery", "can't price"),
        ("would new windows save me money", "can't price"),
    ],
)
def test_what_cannot_be_answered_gets_the_reason_and_no_figure(ask, turns, said):
    reply = ask(turns)
    assert said in reply["text"]
    assert (reply["facts"], bool(reply["suggestions"])) == ([], True)


def test_what_was_understood_is_run_only_by_consent(ask):
    doubted = "what did the squeaky dryer use in June"
    assert ask(doubted)["asks"]
    assert ask(f"{doubted} // yes")["facts"][0]["value"] == 30
    assert ask("show my usage trend on weekends in June // yes")["skills"] == ["usage_trend"]
    assert not ask(f"{doubted} // no")["facts"]


def test_the_understood_request_can_be_changed_and_sent_back(ask):
    reply = ask("what did the dryer cost on weekends in June")
    assert [chip["label"] for chip in reply["understood"]] == [
        "cost",
        "dryer",
        "June 2018",
        "weekends",
    ]
    changed = ask("changed", request=reply["request"] | {"quantity": "energy", "of": ["oven"]})
    assert changed["facts"][0]["value"] == OVEN_KWH


def test_an_expert_is_told_how_it_was_computed(tmp_path):
    household = Household(tmp_path, profile=Profile(level="expert"))
    text = household("use in June")["text"]
    household.world.host.close()
    assert 'run_query from `{"periods":[{"first":"2018-06-01","last":"2018-06-30"}]}`' in text


def test_a_home_that_lacks_readings_is_offered_the_step_and_no_command(start):
    world = start("router", "analysis", now=NOW)
    reply = world.api.post(f"{world.home()}/chat", {"message": "how much did I use last month?"})
    assert reply["needs"] == "readings"
    assert "`" not in reply["text"]


def test_a_circuit_is_renamed_only_when_that_is_plainly_meant(tmp_path):
    ask = Household(tmp_path)
    ask("the oven is the problem")
    assert ask("oven use in June")["facts"][0]["value"] == OVEN_KWH
    assert ask("rename the oven to Gran's kiln")["text"] == "Oven is now Gran's kiln."
    assert ask("how much did Gran's kiln use in June")["facts"][0]["value"] == OVEN_KWH
    ask.world.host.close()


def test_a_tariff_in_a_sentence_is_shown_first_and_kept_only_on_a_yes(tmp_path):
    ask = Household(tmp_path)
    offer = ask("is 20 cents a kWh plus 5 a month better than what I have? // no")
    assert offer["facts"] == [] and ask("what's the price right now")["facts"][0]["value"] == 0.1
    ask("my rate is now 20 cents a kWh plus 5 a month // yes")
    assert ask("what's the price right now")["facts"][0]["value"] == 0.2
    assert ask("what was my June bill")["facts"][0]["value"] == 85  # earlier bills stand
    ask.world.host.close()
