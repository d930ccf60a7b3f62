import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from homewatt.knowledge.weather import open_meteo
from homewatt.shared.contracts.knowledge import GetWeather
from homewatt.shared.errors import Conflict, Invalid, NotFound, Unavailable
from homewatt.shared.home import Location
from services.knowledge.tests.library import ask
from shared.tests.weather_samples import epw

HERE = Location(latitude=41.87812, longitude=-87.62979, name="Chicago, Illinois")
TODAY = datetime(2026, 12, 25, tzinfo=UTC)
NEEDS_A_LARGER_PLAN = "This API endpoint requires the API Professional or Enterprise plan"
OUTAGE = [(503, {})] * 2


def hourly(knowledge, start=TODAY, hours=3):
    return knowledge.context("control").ask(GetWeather(start=start, hours=hours))


def put_file(knowledge, home, name, content):
    return knowledge.api.upload("PUT", f"{home}/weather/file", {"file": (name, content)})


def test_an_hour_is_named_by_its_start_and_gives_its_mean(knowledge, meteo):
    knowledge.home(location=HERE)
    found = hourly(knowledge, TODAY + timedelta(hours=10))
    assert found.temperature_c == [10.5, 11.5, 12.5]
    assert found.ghi_w_m2 == [110, 120, 130]  # Open-Meteo stamps radiation with the hour's end
    assert "Open-Meteo" in found.source
    assert meteo.requests[0][1]["latitude"] == "41.88"


def test_open_meteo_is_not_called_without_a_location_or_for_the_demo(knowledge, meteo):
    home = knowledge.home()
    with pytest.raises(NotFound, match="location") as refused:
        hourly(knowledge)
    assert refused.value.code == "NO_WEATHER"
    with pytest.raises(NotFound):
        knowledge.api.get(f"{home}/weather", {"place": "Denver"})
    demo = knowledge.home("demo", template="demo", location=HERE)
    assert "Synthetic" in knowledge.api.get(f"{demo}/weather/forecast")["source"]
    assert meteo.requests == []


def test_history_joins_the_forecast_with_no_gap_and_is_fetched_once(knowledge, meteo):
    knowledge.home(location=HERE)
    for _ in range(2):
        found = hourly(knowledge, TODAY - timedelta(days=400), 24 * 420)
        knowledge.restart()
    assert None not in found.temperature_c[: 24 * 415]
    assert set(found.temperature_c[24 * 416 :]) == {None}  # beyond the forecast is not zero
    assert [path for path, _ in meteo.requests] == ["/v1/archive", "/v1/archive", "/v1/forecast"]


def test_a_forecast_is_kept_for_ten_minutes(knowledge, meteo):
    knowledge.home(location=HERE)
    for minutes, requests in ((0, 1), (9, 1), (2, 2)):
        knowledge.advance(minutes=minutes)
        hourly(knowledge)
        assert len(meteo.requests) == requests


def test_a_silent_server_is_given_up_on_and_then_left_alone(knowledge, meteo, monkeypatch):
    monkeypatch.setitem(open_meteo._TIMEOUT_S, "api", 0.3)
    path = knowledge.home(location=HERE)
    meteo.awake.clear()
    for _ in range(2):
        with pytest.raises(Unavailable, match="did not answer in time"):
            knowledge.api.get(f"{path}/weather")
    meteo.awake.set()
    assert len(meteo.requests) == 1


def test_a_server_error_is_tried_once_more(knowledge, meteo):
    knowledge.home(location=HERE)
    meteo.faults = [(502, {})]
    assert hourly(knowledge).temperature_c == [0.5, 1.5, 2.5]


@pytest.mark.parametrize(
    ("fault", "said", "requests"),
    [
        ((429, {"error": True, "reason": "Daily API request limit exceeded"}), "limit", 1),
        ((400, {"error": True, "reason": "Latitude must be in range"}), "Latitude must", 2),
        ((200, {"hourly": {"time": [0, 3600], "temperature_2m": [1]}}), "could not be read", 1),
        ((400, {"error": True, "reason": "The supplied API key is invalid."}), "the key", 1),
        ((403, {"error": True, "reason": NEEDS_A_LARGER_PLAN}), "no past weather", 1),
        ((200, "maintenance"), "could not be read", 1),
    ],
)
def test_a_refusal_is_explained_and_not_hammered(knowledge, meteo, fault, said, requests):
    knowledge.home(location=HERE)
    meteo.faults = [fault] * 2
    for _ in range(2):
        with pytest.raises(Unavailable, match=said):
            hourly(knowledge)
    assert len(meteo.requests) == requests


def test_in_an_outage_a_recent_forecast_serves_but_yesterdays_does_not(knowledge, meteo):
    home = knowledge.home(location=HERE)
    hourly(knowledge)
    meteo.faults = list(OUTAGE)
    knowledge.advance(minutes=30)
    assert "30 minutes old" in knowledge.api.get(f"{home}/weather")["notes"][0]
    knowledge.advance(hours=15)
    with pytest.raises(Unavailable):
        knowledge.api.get(f"{home}/weather")


def test_a_forecast_is_in_the_homes_units_and_days(knowledge, meteo):
    home = knowledge.home(location=HERE)
    report = knowledge.api.get(f"{home}/weather/forecast", {"days": 2})
    assert report["summary"].splitlines()[1] == (  # 22.5 °C and 0.5 °C
        "- Tomorrow, Dec 26: high 72 °F, low 33 °F, rain, 80% chance of rain, "
        "0.1 in of precipitation."
    )
    metric = knowledge.home("metric", location=HERE, temperature_unit="C")
    assert "wind 18 km/h" in knowledge.api.get(f"{metric}/weather")["summary"]


def test_impact_grades_heating_cooling_and_solar(knowledge, meteo):
    home = knowledge.home(location=HERE)
    day = knowledge.api.get(f"{home}/weather/impact")["conditions"][0]
    assert (day["heating"], day["cooling"], day["solar"]) == ("high", "low", "poor")


def test_history_sums_rain_and_degree_days(knowledge, meteo):
    home = knowledge.home(timezone="UTC", location=HERE, temperature_unit="C")
    report = knowledge.api.get(
        f"{home}/weather/history", {"from": "2025-06-01", "to": "2025-06-30"}
    )
    facts = {fact["name"]: fact["value"] for fact in report["facts"]}
    assert facts["Precipitation"] == 76.2
    assert facts["Heating degree days"] == 205  # 30 days, each 18.33 - 11.5 below the base


@pytest.mark.parametrize(
    "days", [("2025-02-01", "2025-01-01"), ("0001-01-01", "0001-01-02"), ("9999-12-31", None)]
)
def test_impossible_days_are_refused(knowledge, days):
    home = knowledge.home(location=HERE)
    with pytest.raises(Invalid):
        knowledge.api.get(f"{home}/weather/history", {"from": days[0], "to": days[1]})


def test_another_place_is_looked_up_and_does_not_replace_the_homes_weather(knowledge, meteo):
    knowledge.home(location=HERE)
    assert ask(knowledge, "weather in Denver tomorrow", "weather").text.startswith("In Denver, Col")
    assert "No place is called" in ask(knowledge, "weather in Atlantis", "weather").text
    hourly(knowledge)
    assert [q["latitude"] for _, q in meteo.requests if "latitude" in q] == ["39.74", "41.88"]


def test_the_command_sets_the_homes_place_by_name(cli, meteo, knowledge):
    knowledge.host.close()
    cli("home", "set", "--timezone", "America/Denver")
    assert "homewatt weather place" in cli("weather", "now")[2]
    assert "now Denver, Colorado, United States" in cli("weather", "place", "denver")[1]
    assert "Open-Meteo.com" in cli("weather", "history", "--from", "2020-01-01")[1]


def test_a_measured_file_serves_offline_and_only_for_its_own_days(knowledge):
    home = knowledge.home(timezone="UTC")
    put_file(knowledge, home, "t.csv", b"time,temp_c\n2026-12-25 00:00,4\n2026-12-25 02:00,8\n")
    assert hourly(knowledge, hours=4).temperature_c == [5, 7, 8, None]
    with pytest.raises(NotFound, match="does not cover"):
        knowledge.api.get(f"{home}/weather")
    knowledge.api.delete(f"{home}/weather/file")
    assert knowledge.context("knowledge").blobs.keys() == []


def test_a_weather_file_stored_in_format_1_still_serves(knowledge):
    home = knowledge.home(timezone="UTC")
    put_file(knowledge, home, "t.csv", b"time,temp_c\n2026-12-25 00:00,4\n2026-12-25 02:00,8\n")
    blobs, older = knowledge.context("knowledge").blobs, io.BytesIO()
    [key] = blobs.keys()
    np.savez(older, format=1, values=np.load(io.BytesIO(blobs.get(key)))["values"])
    blobs.put(key, older.getvalue())
    asked = GetWeather(start=TODAY, hours=4, as_read=True)
    assert knowledge.context("control").ask(asked).temperature_c == [5, 7, 8, None]


def test_a_typical_year_only_fills_in_for_real_weather_and_says_so(knowledge, meteo):
    home = knowledge.home(location=HERE)
    put_file(knowledge, home, "typical.epw", epw(lambda _: -7))
    assert not hourly(knowledge).typical
    later = hourly(knowledge, TODAY + timedelta(days=40))
    assert (later.typical, later.temperature_c) == (True, [-7] * 3)


def test_the_demo_takes_no_weather_file(knowledge):
    with pytest.raises(Conflict):
        put_file(knowledge, knowledge.home(template="demo"), "typical.epw", b"")


@pytest.mark.parametrize(
    ("question", "opening", "fact"),
    [
        ("whats it like outside", "It is 16 °C", 16),
        ("how cold will it get tonight", "The low is 0 °C", 0),
        ("will it freeze tomorrow", "The low is 0 °C, at or below freezing", 0),
        ("temperature at 5pm tomorrow in fahrenheit", "Tomorrow, 5 pm to 6 pm: 64 °F", 64),
        ("will it rain tomorrow morning", "No rain", 5),
        ("do i need an umbrella tomorrow", "The chance of rain reaches 80%", 80),
        ("what was the weather on July 4", "Saturday, Jul 4: high 22 °C", 22),
        ("is tomorrow good for solar", "Conditions for solar are poor", 2.8),
        ("was yesterday warmer than today", "High: 22 °C for Dec 24, 2026 and 22 °C", 0),
    ],
)
def test_chat_answers_the_part_and_the_time_that_were_asked(
    knowledge, meteo, question, opening, fact
):
    knowledge.home(timezone="UTC", location=HERE, temperature_unit="C")
    answer = ask(knowledge, question, "weather")
    assert answer.text.startswith(opening)
    assert answer.facts[0].value == fact
    assert "Open-Meteo" in answer.notes[-1]


def test_a_follow_up_keeps_the_day_or_the_question(knowledge, meteo):
    knowledge.home(location=HERE)
    first = ask(knowledge, "how cold will it be on sunday", "weather")
    assert "Sunday, Dec 27" in ask(knowledge, "and the wind?", "weather", first).text
    monday = ask(knowledge, "and monday?", "weather", first)
    assert monday.facts[0].name == "Low" and "Monday, Dec 28" in monday.text


def test_days_that_cannot_be_read_are_asked_about(knowledge):
    knowledge.home(template="demo")
    assert ask(knowledge, "weather on my birthday", "weather").asks


@pytest.mark.parametrize(
    "question",
    ["weather in Denver and Boston", "weather and pollen tomorrow", "is it hotter than usual"],
)
def test_a_word_that_fits_no_slot_gets_a_question_and_no_figure(knowledge, meteo, question):
    knowledge.home(location=HERE)
    assert ask(knowledge, question, "weather").asks and not meteo.requests


def test_hours_and_thresholds_apply_to_every_day(knowledge, meteo):
    knowledge.home(timezone="UTC", location=HERE, temperature_unit="C")
    mornings = ask(knowledge, "how warm were the mornings from June 1 to June 3", "weather")
    assert mornings.facts[0].value == 12 and mornings.text.count("6 am to noon") == 3
    assert ask(knowledge, "how many days over 21 in June", "weather").facts[0].value == 30
    assert ask(knowledge, "how many days over 22 in June", "weather").facts[0].value == 0
    assert not ask(knowledge, "how warm were the mornings in June", "weather").facts


def test_a_follow_up_keeps_the_place_and_a_whole_question_does_not(knowledge, meteo):
    knowledge.home(location=HERE)
    first = ask(knowledge, "weather in Denver tomorrow", "weather")
    assert "In Denver" in ask(knowledge, "and on sunday?", "weather", first).text
    assert "Denver" not in ask(knowledge, "what is the weather today?", "weather", first).text


def test_chat_names_no_command_when_there_is_no_weather(knowledge):
    knowledge.home()
    text = ask(knowledge, "weather tomorrow", "weather").text
    assert "location" in text and "`" not in text
