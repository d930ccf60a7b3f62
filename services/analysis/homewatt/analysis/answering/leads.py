"""Opening a skill's general result with the one figure that the question asked for."""

from homewatt.analysis.answering.advice_focus import advice_about
from homewatt.analysis.answering.bill_leads import narrow_bills
from homewatt.analysis.answering.calls import ONE_RUN, Call
from homewatt.analysis.answering.particulars import Particulars
from homewatt.analysis.answering.tariff_leads import narrow_tariff
from homewatt.analysis.billing.appliance_costs import Costs
from homewatt.analysis.billing.hour_costs import Hours
from homewatt.analysis.billing.projection import Projection
from homewatt.analysis.billing.statements import Bills
from homewatt.analysis.insight.appliances import Ranking
from homewatt.analysis.insight.counts import Runs
from homewatt.analysis.insight.peak_hours import PeakHours
from homewatt.analysis.insight.query import QueryAnswer
from homewatt.analysis.insight.study import Coverage
from homewatt.analysis.insight.subjects import spoken
from homewatt.analysis.skills.chat_figures import cost_of_hours
from homewatt.analysis.tariffs.explanation import TariffView
from homewatt.analysis.what_if.advice import Advice
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.language import Period
from homewatt.shared.results import Fact, Result

_DAYS_IN = {"day": 1, "week": 7, "month": 365.25 / 12, "season": 365.25 / 4, "year": 365.25}
GAPS = r"\b(?:gaps?|missing|holes?|complete)\b"
PRICE_CHANGE = (
    r"\b(?:prices?|rates?|tariff)\b(?: \w+){0,2} (?:up|down|ris\w+|rose|f[ae]ll\w*|drop\w*"
    r"|\w+creas\w+)"
    r"|\b(?:price|rate) (?:hike|cut)|\b(?:rais|hik|cut)\w* (?:\w+ )?(?:prices|rates)"
)


def led(
    ctx: Context, call: Call, result: Result, asked: Particulars, data: Period | None
) -> Result:
    currency = ctx.home.currency
    if isinstance(result, Advice):
        result = advice_about(result, asked, ctx)
    elif isinstance(result, Bills):
        narrow_bills(result, asked)
    elif isinstance(result, Costs) and asked.says(PRICE_CHANGE) and (percent := asked.amount("%")):
        _lead_price_change(result, abs(percent), asked.says(r"\b(?:down|f[ae]ll|drop|decreas|cut)"))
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
    elif isinstance(result, QueryAnswer) and asked.says(GAPS) and result.coverage:
        _lead_coverage(result, result.coverage)
    elif isinstance(result, TariffView):
        narrow_tariff(ctx, result, asked)
    elif isinstance(result, Projection) and asked.says(r"\bso far\b|\bto date\b|\balready\b"):
        _lead_so_far(result, currency)
    elif isinstance(result, PeakHours):
        _lead_peak(result, asked)
    elif isinstance(result, Runs) and result.runs and asked.money:
        _lead_run_cost(ctx, call, result)
    elif isinstance(result, Runs) and asked.says(ONE_RUN):
        result.facts.reverse()
    elif isinstance(result, Runs) and result.runs and asked.says(r"\bwhen\b|\blast time\b"):
        counted, _, last = result.summary.rpartition(". ")
        result.summary = f"{last} {counted}."
    elif isinstance(result, Ranking) and result.appliances and asked.measure == "lowest":
        _lead_place(result, len(result.appliances), "The least went on")
    elif isinstance(result, Ranking) and asked.place:
        _lead_place(result, asked.place, f"Number {asked.place} is")
    if call.lead_in:
        result.summary = f"{call.lead_in} {result.summary}"
    return result


def figure(result: Result) -> float:
    return float(result.facts[0].value or 0)


def _lead(result: Result, sentence: str, fact: Fact) -> None:
    result.summary, result.facts = f"{sentence} {result.summary}", [fact, *result.facts]


def _lead_so_far(result: Projection, currency: str) -> None:
    if result.so_far is not None:
        result.summary = (
            f"Your bill stands at {wording.money(result.so_far, currency)} so far, up to "
            f"{wording.day(result.readings_until)}. {result.summary.partition('. ')[0]}."
        )
        result.facts.insert(0, Fact(name="so far", value=result.so_far, unit=currency))


def _lead_peak(result: PeakHours, asked: Particulars) -> None:
    if asked.off_peak and result.peak_percent:
        percent = round(100 - result.peak_percent, 2)
        total_kwh = next(float(f.value or 0) for f in result.facts if f.name == "total")
        energy_kwh = round(total_kwh - result.peak_kwh, 4)
        facts = [
            Fact(name="off peak", value=energy_kwh, unit="kWh"),
            Fact(name="off-peak share", value=percent, unit="%"),
        ]
        result.facts[:0] = facts[::-1] if asked.measure == "share" else facts
        result.summary = (
            f"{wording.kwh(energy_kwh)}, or {percent:.1f}%, was outside the peak. "
            f"{result.summary.partition('. ')[0]}."
        )
    elif asked.says(r"\bkwh\b") and asked.measure != "share":
        result.facts.sort(key=lambda fact: fact.name != "in the peak")


def _lead_run_cost(ctx: Context, call: Call, result: Runs) -> None:
    cost = cost_of_hours(ctx, Hours.model_validate(call.arguments))
    each = round(figure(cost) / result.runs, 2)
    sentence = f"About {wording.money(each, ctx.home.currency)} a run."
    _lead(result, sentence, Fact(name="cost a run", value=each, unit=ctx.home.currency))


def _lead_place(result: Ranking, place: int, opening: str) -> None:
    if 1 < place <= len(result.appliances):
        one = result.appliances[place - 1]
        sentence = f"{opening} the {spoken(one.name)}, at {wording.kwh(one.total_kwh)}."
        _lead(result, sentence, Fact(name=one.name, value=one.total_kwh, unit="kWh"))


def _lead_coverage(result: Result, seen: Coverage) -> None:
    empty = seen.days - seen.days_with_data
    missing = wording.count(empty, "whole day") if empty else "no whole day"
    result.summary = (
        f"Readings cover {seen.percent:g}% of the time from {wording.day(seen.first_day)} to "
        f"{wording.day(seen.last_day)}, and {missing} "
        f"{'are' if empty > 1 else 'is'} missing."
    )
    result.facts = [Fact(name="time measured", value=seen.percent, unit="%")]


def _lead_price_change(result: Costs, percent: float, falls: bool) -> None:
    change = round(result.total * percent / 100, 2)
    result.summary, result.notes = f"{result.summary.partition('. ')[0].removesuffix('.')}.", []
    sentence = (
        f"With every price and charge {percent:g}% {'lower' if falls else 'higher'}, you "
        f"would have "
        f"paid {wording.money(change, result.currency)} {'less' if falls else 'more'}."
    )
    _lead(result, sentence, Fact(name="change", value=change, unit=result.currency))
