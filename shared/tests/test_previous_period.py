from datetime import date

import pytest

from homewatt.shared.domain.language import Calendar, Period, Words, read_periods


def period(text):
    return Period(*map(date.fromisoformat, text.split()))


@pytest.mark.parametrize(
    ("this", "previous"),
    [
        pytest.param("2024-03-01 2024-03-31", "2024-02-01 2024-02-29", id="a month"),
        pytest.param("2024-04-01 2024-06-30", "2024-01-01 2024-03-31", id="a quarter"),
        pytest.param("2024-03-01 2024-03-12", "2024-02-01 2024-02-12", id="a month to date"),
        pytest.param("2024-03-01 2024-03-04", "2024-02-01 2024-02-04", id="early in a month"),
        pytest.param("2024-03-01 2024-03-30", "2024-02-01 2024-02-29", id="after a short month"),
        pytest.param("2024-10-01 2024-11-10", "2024-07-01 2024-08-10", id="a quarter to date"),
        pytest.param("2023-01-01 2023-05-10", "2022-01-01 2022-05-10", id="a year to date"),
        pytest.param("2023-01-01 2023-02-10", "2022-01-01 2022-02-10", id="early in a year"),
        pytest.param("2024-03-11 2024-03-13", "2024-03-04 2024-03-06", id="a week to date"),
        pytest.param("2024-06-01 2024-06-02", "2024-05-25 2024-05-26", id="a weekend"),
        pytest.param("2024-03-01 2024-03-01", "2024-02-29 2024-02-29", id="a day"),
        pytest.param("2024-04-01 2024-04-07", "2024-03-25 2024-03-31", id="a week"),
        pytest.param("2024-03-10 2024-03-19", "2024-02-29 2024-03-09", id="any ten days"),
    ],
)
def test_a_period_is_compared_with_its_like(this, previous):
    assert period(this).previous() == period(previous)


@pytest.mark.parametrize(
    ("said", "earlier"),
    [
        ("March 1 to 12 against the month before", "2024-02-01 2024-02-12"),
        ("March 1 to 12 against the period before", "2024-02-01 2024-02-12"),
        ("March 1 to 12 against the 12 days before", "2024-02-18 2024-02-29"),
        ("March 12 against the week before", "2024-03-05 2024-03-05"),
        ("March 12 against the day before", "2024-03-11 2024-03-11"),
    ],
)
def test_the_words_decide_which_earlier_period_is_meant(said, earlier):
    spans = read_periods(Words(said), Calendar(date(2024, 3, 20)))
    assert spans[-1].value == period(earlier)
