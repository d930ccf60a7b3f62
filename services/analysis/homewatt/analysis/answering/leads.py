"""Opening a skill's general result with the one figure that the question asked for."""

from datetime import datetime, timedelta

from homewatt.analysis.answering.advice_focus import advice_about
from homewatt.analysis.answering.calls import Call, Unclear
from homewatt.analysis.answering.particulars import Particulars
from homewatt.analysis.billing.appliance_costs import Costs
from homewatt.analysis.billing.statements import Bills
from homewatt.analysis.skills.prices import get_prices
from homewatt.analysis.what_if.advice import Advice
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetPrices
from homewatt.shared.language import Calendar, Period, Words, read_periods, read_times
from homewatt.shared.results import Fact, Result

_DAYS_IN = {"day": 1, "week": 7, "month": 365.25 / 12, "season": 365.25 / 4, "year": 365.25}
_STEP = timedelta(minutes=15)
_STEPS_A_DAY = 96


def led(
    ctx: Context, call: Call, result: Result, asked: Particulars, data: Period | None
) -> Result:
    currency = ctx.home.currency
    if isinstance(result, Advice):
        return advice_about(result, asked, ctx.home)
    if isinstance(result, Bills):
        _lead_bills(result, asked)
    elif isinstance(result, Costs) and asked.per and data:
        first, last = (call.arguments.get(end) for end in ("from", "to"))
        period = Period(max(first or data.first, data.first), min(last or data.last, data.last))
        cost = round(figure(result) / period.days * _DAYS_IN[asked.per], 2)
        sentence = f"About {wording.money(cost, currency)} a {asked.per}."
        _lead(result, sentence, Fact(name=f"cost a {asked.per}", value=cost, unit=currency))
    elif (
        asked.per not in (None, "day") and result.facts[:1] and result.facts[0].name == "daily mean"
    ):
        energy_kwh = round(figure(result) * _DAYS_IN[asked.per or "day"], 2)
        fact = Fact(name=f"mean a {asked.per}", value=energy_kwh, unit="kWh")
        _lead(result, f"About {wording.kwh(energy_kwh)} a {asked.per}.", fact)
    elif call.skill == "get_tariff":
        _lead_price(ctx, result, asked)
    if call.lead_in:
        result.summary = f"{call.lead_in} {result.summary}"
    return result


def figure(result: Result) -> float:
    return float(result.facts[0].value or 0)


def _lead(result: Result, sentence: str, fact: Fact) -> None:
    result.summary, result.facts = f"{sentence} {result.summary}", [fact, *result.facts]


def _lead_bills(result: Bills, asked: Particulars) -> None:
    whole = [bill for bill in result.bills if not bill.partial]
    if len(whole) < 2:
        return
    if asked.measure in ("highest", "lowest"):
        bill = (max if asked.measure == "highest" else min)(whole, key=lambda one: one.total)
        name, total = asked.measure, bill.total
        when = f", for {Period(bill.first, bill.last).label}"
    elif asked.per == "month" or asked.measure == "daily_mean":
        name, total, when = "average", round(sum(b.total for b in whole) / len(whole), 2), ""
    else:
        return
    sentence = f"Your {name} whole bill was {wording.money(total, result.currency)}{when}."
    _lead(result, sentence, Fact(name=f"{name} bill", value=total, unit=result.currency))


def _lead_price(ctx: Context, result: Result, asked: Particulars) -> None:
    """The price now, or at a time that was named, and when it next changes."""
    now, words = ctx.home.local(ctx.now), Words(asked.text.partition(" | ")[0])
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
        return
    start = datetime.fromtimestamp(at.timestamp() // 900 * 900, ctx.now.tzinfo)
    prices = get_prices(ctx, GetPrices(start=start, steps=_STEPS_A_DAY))
    price, currency = round(prices.import_price[0], 4), ctx.home.currency
    about = "about " * prices.estimated[0]
    sentence = f"{when}, one more kWh costs {about}{wording.money(price, currency, 3)}"
    changes = (i for i, later in enumerate(prices.import_price) if round(later, 4) != price)
    if step := next(changes, None):
        way = "rises" if prices.import_price[step] > price else "falls"
        sentence += f"; the price next {way} at {ctx.home.local(start + step * _STEP):%H:%M}"
    _lead(result, f"{sentence}.", Fact(name="price", value=price, unit=f"{currency}/kWh"))
