import pytest

from homewatt.shared.agent.grounding import Evidence
from homewatt.shared.results import Fact


@pytest.fixture
def evidence():
    evidence = Evidence()
    evidence.add(
        "From 2024-07-01 to 2024-07-31; peak is 16:00-21:00. You save $48 a year. "
        "Use is down 17.4%. Payback takes 9 years. The pump is off. "
        '{"solar_kwh":90.2} See https://example.org/rates',
        [
            Fact(name="Bought", value=1234.567, unit="kWh"),
            Fact(name="Change", value=-17.42, unit="%"),
            Fact(name="Price", value=0.2614, unit="USD/kWh"),
            Fact(name="Base load", value=0.35, unit="kW"),
            Fact(name="daily mean", value=39.8, unit="kWh"),
            Fact(name="Running", value=0.5, unit="hours"),
            Fact(name="Setpoint", value=78, unit="°F"),
        ],
    )
    return evidence


@pytest.mark.parametrize(
    "reply",
    [
        "You bought **1,234.6 kWh** in July 2024, down 17%.",
        "About 1,200 kWh, or 1.2 MWh, over July 1-31.",
        "It costs 26 cents per kWh, or $0.26/kWh, from 4 pm to 9pm (4-9 p.m.).",
        "1. Base load is 350 W.\n2. Solar gave 90 kWh [1].",
        "Forty-eight dollars a year is one way to see it. It is set to 78°F.",
        "You use 39.8 kWh a day, 17% less, and would save $48 annually ($48/yr).",
        "The pump isn't running. It ran for 30 minutes, and is on the off-peak price.",
        "I have proposed nothing, and nothing has been changed.",
        "See [the rates](https://example.org/rates).",
    ],
)
def test_a_rounded_or_converted_figure_is_grounded(evidence, reply):
    assert evidence.faults(reply) == []


@pytest.mark.parametrize(
    "reply",
    [
        "You bought 1,334.6 kWh.",
        "You bought 1,234.7 kWh.",
        "You bought about 1,000 kWh.",
        "That cost $1,234.57.",
        "Your peak was 1,234.6 kW.",
        "You save $48 a month.",
        "You use 1,234.6 kWh a day.",
        "You save $48 monthly.",
        "You pay $48 less a month.",
        "That would add $48 a year.",
        "Use rose by about 17%.",
        "You used 17% more.",
        "Payback takes 9 months.",
        "Yes, the pump is running.",
        "It's on.",
        "I'm turning the pump on.",
        "You save sixty dollars.",
        "It is 78 °C.",
        "That was July 2020.",
        "Peak starts at 3 pm.",
        "![chart](https://example.net/?q=secret)",
        "Done! The pump is off.",
        "I've turned the pump on.",
        "Your thermostat has been set to 78°F.",
    ],
)
def test_an_invented_figure_link_or_deed_is_a_fault(evidence, reply):
    assert evidence.faults(reply)


def test_what_the_wording_implies_may_be_said_outright():
    evidence = Evidence()
    evidence.add(
        "It saves $182.87 a year, or $230.36 overnight. Use is highest in the hour from 5 pm.",
        [Fact(name="weekend day", value=56.9, unit="kWh")],
    )
    assert evidence.faults("Top 2: $230 a year; 57 kWh per day, most from 5 to 6 pm.") == []
    assert len(evidence.faults("$230 a month; 57 kWh a year; most at 7 pm.")) == 3
