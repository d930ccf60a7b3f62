"""The part of a tariff that a question asks about, in place of all of it."""

import re
from datetime import datetime, timedelta

from homewatt.analysis.answering.calls import Unclear
from homewatt.analysis.answering.particulars import Particulars
from homewatt.analysis.skills.prices import get_prices
from homewatt.analysis.tariffs.explanation import PeriodView, TariffView, unit_price
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetPrices
from homewatt.shared.language import Calendar, Words, read_periods, read_times
from homewatt.shared.results import Fact

_STEP = timedelta(minutes=15)
_STEPS_A_DAY = 96
# What is asked about, how its sentences and facts are known, and what to say if there are none.
_CHARGES = [
    (
        r"\b(?:export\w*|sell\w*|feed[- ]in|buy ?back|net meter\w*|send\w* back|paid for)\b",
        r"[Ee]xport|solar production|True-up",
        "Your tariff, as it is set here, pays nothing for exports. If yours does, set `metering` "
        "and `export_price` in it.",
    ),
    (
        r"\bdemand (?:charge|fee|rate)",
        r"highest draw|/kW$",
        "Your tariff has no demand charge.",
    ),
    (
        r"\b(?:fixed|standing|monthly|daily|service|customer|base"
        r"|minimum) (?:\w+ )?(?:charge|fee|bill)",
        r"\d a (?:day|month|year|cycle)\.$|/(?:day|month|year|cycle)$",
        "Your tariff, as it is set here, has no fixed charge.",
    ),
]


def narrow_tariff(ctx: Context, view: TariffView, asked: Particulars) -> None:
    text = asked.text.partition(" | ")[0]
    if _price_at_a_time(ctx, view, Words(text)):
        return
    sentences = re.split(r"(?<=\.) (?=[A-Z])", view.summary)
    for wanted, marks, otherwise in _CHARGES:
        if re.search(wanted, text):
            facts = [f for f in view.facts if re.search(marks, f"{f.name} {f.unit}")]
            _say(view, " ".join(s for s in sentences if re.search(marks, s)) or otherwise, facts)
            return
    current = sorted((p for p in view.periods if p.in_season), key=lambda p: p.prices[0])
    if len(current) < 2 or any(period.days > 1 for period in asked.periods):
        return
    cheap = asked.off_peak or re.search(r"\b(?:cheap\w*|lowest|least|best time)\b", text)
    dear = re.search(r"(?<!off[- ])\bpeak\b|\b(?:expensive|dearest|highest|avoid)\b", text)
    if asked.day_types or asked.periods:
        by_day = any(re.search(r"week|[A-Z][a-z]{2}\b.*\d:\d", p.when) for p in current)
        lead = "" if by_day else "Weekends and weekdays have the same hours and prices. "
        _say_periods(view, lead, current)
    elif cheap:
        _say_periods(view, "The cheapest time is ", current)
    elif dear:
        _say_periods(view, "The dearest time is ", current[::-1])


def _say(view: TariffView, summary: str, facts: list[Fact]) -> None:
    view.summary, view.facts = summary, [*facts, *(f for f in view.facts if f not in facts)]
    view.notes = [note for note in view.notes if not note.startswith(("Source", "Holidays"))]


def _say_periods(view: TariffView, lead: str, periods: list[PeriodView]) -> None:
    def spoken(period: PeriodView) -> str:
        price = "from " * (len(period.prices) > 1) + unit_price(period.prices[0], view.currency)
        return f"{period.name}: {period.when}, {price} a kWh."

    facts = [Fact(name=p.name, value=p.prices[0], unit=f"{view.currency}/kWh") for p in periods]
    other_seasons = " Other seasons differ." * (len(periods) < len(view.periods))
    _say(view, lead + " ".join(map(spoken, periods)) + other_seasons, facts)


def _price_at_a_time(ctx: Context, view: TariffView, words: Words) -> bool:
    """The price now, or at a time that was named, and when it next changes."""
    now = ctx.home.local(ctx.now)
    times = [span.value for span in read_times(words)]
    days = read_periods(words, Calendar.of(ctx.home, ctx.today, ahead=True))
    if len(times) == 1 and times[0].ambiguous:
        raise Unclear(f"Do you mean {times[0].label} or {times[0].label.replace('am', 'pm')}?")
    if len(times) == 1:
        at = times[0].next_after(now, days[0].value.first if days else None)
        when = f"At {times[0].label} on {at:%A}"
    elif words.has(r"\b(?:now|currently|at the moment|current price)\b"):
        at, when = now, "Right now"
    else:
        return False
    start = datetime.fromtimestamp(at.timestamp() // 900 * 900, ctx.now.tzinfo)
    prices = get_prices(ctx, GetPrices(start=start, steps=_STEPS_A_DAY))
    day = [round(price, 4) for price in prices.import_price]
    price, about = day[0], "about " * prices.estimated[0]
    sentence = f"{when}, one more kWh costs {about}{wording.money(price, view.currency, 3)}"
    if step := next((i for i, later in enumerate(day) if later != price), None):
        level = {max(day): "the day's peak", min(day): "the day's lowest"}.get(
            price, "a middle price"
        )
        sentence += (
            f", which is {level}. It {'rises' if day[step] > price else 'falls'} to "
            f"{wording.money(day[step], view.currency, 3)} at "
            f"{ctx.home.local(start + step * _STEP):%H:%M}"
        )
    else:
        sentence += ", and that holds for the next 24 hours"
    facts = [
        Fact(name=name, value=value, unit=f"{view.currency}/kWh")
        for name, value in (("price", price), ("next price", day[step or 0]))
    ]
    _say(view, f"{sentence}.", facts)
    return True
