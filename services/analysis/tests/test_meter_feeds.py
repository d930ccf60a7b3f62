"""Green Button and NEM12 in their many shapes, over made-up figures for January 13 and 14, 2024."""

import re

import pytest

from services.analysis.tests.meter_samples import espi, read, refusal, totals

START_S = 1705125600
BOUGHT, BOTH = {"import": 24}, {"import": 24, "export": 12}
IN, OUT, NET = ({"uom": 72, "flowDirection": way} for way in (1, 19, 4))


def hours(value, rise=0, count=48, step_s=3600):
    return [(START_S + step_s * n, step_s, value + rise * n, "") for n in range(count)]


def point(number, service, feed):
    """The feed's entries under a usage point of their own."""
    body = re.search("<entry>.*</entry>", feed)[0].replace('"/Meter', f'"/Point/{number}/Meter')
    return (
        f'<entry><link rel="self" href="/Point/{number}"/><content><UsagePoint><ServiceCategory>'
        f"<kind>{service}</kind></ServiceCategory></UsagePoint></content></entry>"
    ) + body.replace("/Kind/", f"/Kind/{number}-")


def points(*feeds):
    return f"<feed>{''.join(point(n, *feed) for n, feed in enumerate(feeds))}</feed>"


ONE, TWO_WAY = espi((IN, hours(500))), espi((IN, hours(500)), (OUT, hours(250)))
SUMMARY = (
    "<entry><content><UsageSummary><overallConsumptionLastPeriod><powerOfTenMultiplier>3"
    "</powerOfTenMultiplier><uom>72</uom><value>900</value></overallConsumptionLastPeriod>"
    "</UsageSummary></content></entry></feed>"
)
FLAT = "".join(re.findall("<ReadingType>.*?</ReadingType>|<IntervalBlock>.*?</IntervalBlock>",
                          ONE + espi((OUT, hours(250)))))  # fmt: skip


def stream(suffix, value, unit="kWh", minutes=30, days=(13, 14), nmi="6100000001", quality="A"):
    figures = f"{value}," * (1440 // minutes)
    return f"200,{nmi},E1B1,1,{suffix},N1,7,{unit},{minutes},\n" + "".join(
        f"300,202401{day},{figures}{quality},,,20240116000000,\n" for day in days
    )


def nem12(*streams):
    return "100,NEM12,202401160000,A,B\n" + "".join(streams) + "900\n"


E1 = stream("E1", 0.25)
# The file, its totals, and the answers that it needs.
FEEDS = {
    "delivered, received and net": (
        espi((IN, hours(500)), (OUT, hours(250)), (NET, hours(250))), BOTH, {}),
    "delivered and net": (espi((IN, hours(500)), (NET, hours(250))), BOTH, {}),
    "received as negative": (espi((IN, hours(500)), (OUT, hours(-250))), BOTH, {}),
    "differing multipliers": (
        espi((IN | {"powerOfTenMultiplier": -3}, hours(500_000)),
             (OUT | {"powerOfTenMultiplier": 1}, hours(25))), BOTH, {}),
    "kWh with no multiplier": (espi((IN, hours(0.5))), BOUGHT, {"unit": "kWh"}),
    "mWh with no multiplier": (espi((IN, hours(500_000))), {"import": 24_000}, {"unit": "Wh"}),
    "no unit": (espi(({"flowDirection": 1}, hours(500))), BOUGHT, {"unit": "Wh"}),
    "gas at another point": (points((1, espi((IN, hours(900)))), (0, ONE)), BOUGHT, {}),
    "two electric points": (points((0, ONE), (0, ONE)), {"import": 48}, {"meter": "all"}),
    "two points, each numbered 1": (
        points((0, ONE), (0, ONE)).replace("/Point/0", "/A/Point/1"),
        {"import": 48}, {"meter": "all"}),
    "two meters of one type": (
        espi((IN, hours(200)), (IN, hours(300))).replace('d" href="/Kind/1', 'd" href="/Kind/0'),
        BOUGHT, {"column": ["channel 1=import", "channel 2=import"]}),
    "cumulative": (
        espi((IN | {"accumulationBehaviour": 3}, hours(7_000_000, 500, 49))), BOUGHT, {}),
    "cumulative, called deltas": (
        espi((IN | {"accumulationBehaviour": 4}, hours(40_000, 500, 49))),
        BOUGHT, {}),
    "cumulative, not said": (espi((IN, hours(40_000, 500, 49))), BOUGHT, {}),
    "a register beside hours": (
        espi((IN | {"accumulationBehaviour": 1}, hours(7_000_000, 12_000, 3, 86_400)),
             (IN, hours(500))), BOUGHT, {}),
    "one register reading beside hours": (
        espi((IN | {"accumulationBehaviour": 1}, [(START_S - 86_400, 86_400, 7_000_000, "")]),
             (IN, hours(500))), BOUGHT, {}),
    "days and hours in one block": (
        espi((IN, hours(12_000, 0, 2, 86_400) + hours(500))), BOUGHT, {}),
    "daily peaks beside a day of hours": (
        espi((IN, hours(500, count=24)),
             (IN | {"uom": 38}, [(START_S + 86_400, 86_400, 4500, "")])),
        {"import": 12}, {}),
    "hourly maximum beside energy": (
        espi((IN, hours(500)), (IN | {"dataQualifier": 8}, hours(900))), BOUGHT, {}),
    "prefixed names": (
        re.sub(r"<(/?)(?=\w)", r"<\1ns1:", TWO_WAY).replace("xmlns=", "xmlns:ns1="), BOTH, {}),
    "links from another root": (
        TWO_WAY.replace('related" href="', 'related" href="https://example.com/espi'), BOTH, {}),
    "no entries": (f"<feed>{FLAT}</feed>", BOTH, {}),
    "a summary with its own multiplier": (ONE.replace("</feed>", SUMMARY), BOUGHT, {}),
    "a channel for each phase": (
        espi((IN | {"phase": 128}, hours(250)), (IN | {"phase": 64}, hours(250))), BOUGHT, {}),
    "milliseconds": (ONE.replace("</start>", "000</start>"), BOUGHT, {}),
    "NEM12, two NMIs": (
        nem12(E1, stream("E1", 0.25, nmi="6100000002")), {"import": 48}, {"meter": "all"}),
    "NEM12, controlled load and reactive": (
        nem12(stream("E1", 0.125), stream("E2", 0.125), stream("B1", 0.125),
              stream("Q1", 9, "kVArh"), stream("K1", 9, "KVARH")), BOTH, {}),
    "NEM12, Wh": (nem12(stream("E1", 250, "WH"), stream("B1", 0.125, "KWH")), BOTH, {}),
    "NEM12, the unit changes": (
        nem12(stream("E1", 250, "WH", days=[13]), stream("E1", 0.25, days=[14])), BOUGHT, {}),
    "NEM12, the interval changes": (
        nem12(stream("E1", 0.25, days=[13]), stream("E1", 0.125, minutes=15, days=[14])),
        BOUGHT, {}),
    "NEM12, streams at two intervals": (
        nem12(stream("E1", 0.125), stream("E2", 0.0625, minutes=15)), BOUGHT, {}),
    "NEM12, 400 and 500 records": (
        nem12(stream("E1", 0.25, quality="V"), "400,1,44,A,,\n400,45,48,N,,\n500,O,S1,20240115,\n"),
        {"import": 23}, {}),
    "NEM12, no header": (E1, BOUGHT, {}),
    "NEM12, padded by a spreadsheet": (nem12(E1).replace("\n", "," * 60 + "\n"), BOUGHT, {}),
    "NEM12, a net stream beside its parts": (
        nem12(E1, stream("B1", 0.125), stream("N1", 0.125)), BOTH, {}),
    "NEM12, a net stream beside controlled load": (
        nem12(stream("N1", 0.1875), stream("E2", 0.0625)), BOUGHT | {"export": 0}, {}),
    "NEM12, net and export beside controlled load": (
        nem12(stream("N1", 0.0625), stream("B1", 0.125), stream("E2", 0.0625)), BOTH, {}),
    "NEM12, net and import beside controlled load": (
        nem12(stream("N1", 0.0625), stream("E1", 0.1875), stream("E2", 0.0625)), BOTH, {}),
    "NEM12, an older version comes later": (
        nem12(E1, stream("E1", 9, quality="E52").replace("20240116", "20240112")), BOUGHT, {}),
    "NEM12, an unread day comes later": (nem12(E1, stream("E1", 0, quality="N")), BOUGHT, {}),
    "NEM12, the meter is changed at noon": (
        nem12(stream("E1", "0.25,0", minutes=60).replace(",60,", ",30,"),
              stream("E1", "0,0.25", minutes=60).replace(",7,kWh,60", ",8,kWh,30")), BOUGHT, {}),
}  # fmt: skip


@pytest.mark.parametrize("shape", FEEDS)
def test_a_feed_is_read_and_asks_only_what_it_does_not_say(shape):
    text, expected, answers = FEEDS[shape]
    if answers:
        assert set(refusal(text).fields["needs"]) == set(answers)
    assert totals(read(text, **answers)) == pytest.approx(expected)


def test_readings_that_neither_links_nor_order_tie_to_a_type_are_refused():
    assert "which readings" in refusal(re.sub("<link[^>]*>", "", TWO_WAY)).detail


@pytest.mark.parametrize("stated_s", [60, 3599, 86_400])
def test_the_spacing_of_readings_stands_over_an_impossible_duration(stated_s):
    feed = ONE.replace("<duration>3600<", f"<duration>{stated_s}<")
    bought = read(feed).readings.imported
    assert (bought.end_s - bought.start_s).tolist() == [3600] * 48


def test_a_net_channel_that_exceeds_what_was_delivered_is_a_question():
    assert refusal(espi((IN, hours(250)), (NET, hours(500)))).fields["needs"] == ["column"]
