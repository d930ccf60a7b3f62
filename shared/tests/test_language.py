from datetime import date, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from homewatt.shared.domain.language import (
    Calendar,
    Period,
    Words,
    compares,
    read_day_types,
    read_durations,
    read_periods,
    read_quantities,
    read_times,
    read_windows,
)

TODAY = date(2025, 3, 12)  # a Wednesday
YEAR_2018 = Period(date(2018, 1, 1), date(2018, 12, 31))


def periods(text, **calendar):
    words = Words(text)
    spans = read_periods(words, Calendar(TODAY, **calendar), compares(words))
    assert words.leftover_spans() == []
    return " ".join(f"{span.value.first:%y%m%d}-{span.value.last:%y%m%d}" for span in spans)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("in Jully", "180701-180731"),
        ("febuary 2020", "200201-200229"),
        ("may I see May?", "180501-180531"),
        ("on the fourth of July", "180704-180704"),
        ("Tuesday, March 6th, 2018", "180306-180306"),
        ("7/4/18", "180704-180704"),
        ("2018-03-05 to 2018-03-09", "180305-180309"),
        ("June 10-16", "180610-180616"),
        ("between the 3rd and the 9th of May", "180503-180509"),
        ("between March 3 and April 9, 2018", "180303-180409"),
        ("June 1 to 15 July", "180601-180715"),
        ("3 May to 9 June", "180503-180609"),
        ("from June through August", "180601-180831"),
        ("November to February 2019", "181101-190228"),
        ("compare June to July", "180601-180630 180701-180731"),
        ("June or July 2017", "170601-170630 170701-170731"),
        ("July 2018 vs 2017", "180701-180731 170701-170731"),
        ("March against the month before", "180301-180331 180201-180228"),
        ("Jan-Mar vs Apr-Jun", "180101-180331 180401-180630"),
        ("in 2017, how was August?", "170801-170831"),
        ("the third quarter of 2018", "180701-180930"),
        ("first half of the year", "180101-180630"),
        ("second half of April", "180416-180430"),
        ("the last week of October", "181025-181031"),
        ("first ten days of Sept", "180901-180910"),
        ("last 3 months of 2018", "181001-181231"),
        ("the week starting June 4", "180604-180610"),
        ("summer", "180601-180831"),
        ("last summer", "240601-240831"),
        ("Thanksgiving", "181122-181122"),
        ("the day after Christmas", "181226-181226"),
        ("yesterdy", "250311-250311"),
        ("last week", "250303-250309"),
        ("last weekend", "250308-250309"),
        ("the past 30 days", "250210-250311"),
        ("two months ago", "250101-250131"),
        ("last month vs the same month last year", "250201-250228 240201-240229"),
        ("since March 1, 2025", "250301-250312"),
        ("on Monday", "250310-250310"),
        ("did it fall?", ""),
    ],
)
def test_past_periods_are_read(text, days):
    assert periods(text, data=YEAR_2018) == days


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on Monday", "250317-250317"),
        ("this weekend", "250315-250316"),
        ("two weeks from tomorrow", "250313-250326"),
        ("until March 20", "250312-250320"),
        ("Dec 28 to Jan 3", "251228-260103"),
        ("the next 3 days", "250312-250314"),
    ],
)
def test_future_periods_are_read(text, days):
    assert periods(text, ahead=True) == days


def test_a_month_with_no_data_is_the_latest_that_has_begun():
    assert periods("July and February") == "240701-240731 250201-250228"


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("on June 31", "31"),
        ("in July while we were away", "while we were away"),
        ("in July except holidays", "except holidays"),
    ],
)
def test_what_is_not_understood_is_left_over(text, unread):
    words = Words(text)
    read_periods(words, Calendar(TODAY))
    assert [span.value for span in words.leftover_spans()] == [unread]


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("between 2 and 7 p.m.", (14, 19)),
        ("11-2pm", (11, 14)),
        ("overnight (11pm to 5am)", (23, 5)),
        ("from 14:00 to 20:30", (14, 20.5)),
        ("9am to 5", (9, 17)),
        ("midnight to six", (0, 6)),
        ("6pm until midnight", (18, 24)),
        ("from 6 to 9 in the evening", (18, 21)),
        ("before noon", (0, 12)),
        ("in the evenings", (18, 22)),
    ],
)
def test_windows_are_read(text, hours):
    [span] = read_windows(Words(text))
    assert (span.value.start_minute / 60, span.value.end_minute / 60) == hours


@pytest.mark.parametrize(
    ("text", "weekdays"),
    [
        ("Mon-Fri", (0, 1, 2, 3, 4)),
        ("excluding weekends", (0, 1, 2, 3, 4)),
        ("saturdays and sundays", (5, 6)),
        ("every Tuesday", (1,)),
    ],
)
def test_day_types_are_read(text, weekdays):
    assert [span.value.weekdays for span in read_day_types(Words(text))] == [weekdays]


def test_a_command_is_read_piece_by_piece():
    words = Words("two degrees cooler at 10 tonight for an hour and a half, 80% by 6:30am, 21°C")
    times = [(span.value.time, span.value.role) for span in read_times(words)]
    assert times == [(time(22), "at"), (time(6, 30), "by")]
    assert [span.value for span in read_durations(words)] == [timedelta(minutes=90)]
    values = [(s.value.value, s.value.unit, s.value.is_change) for s in read_quantities(words)]
    assert values == [(-2, "degrees", True), (80, "%", False), (21, "C", False)]
    assert words.leftover_spans() == []


PIECES = "last next 0 31 9999 2018 feb 29 of to - week days ago since the 1st half 7pm / : and year"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=9), st.booleans())
def test_no_jumble_breaks_a_reader(pieces, ahead):
    words = Words(" ".join(pieces))
    for read in (read_windows, read_times, read_day_types):
        read(words)
    spans = read_periods(words, Calendar(TODAY, ahead))
    read_durations(words), read_quantities(words)
    assert all(span.value.days > 0 for span in spans)
