"""Setting a what-if's saving against a payment, the years ahead, or another choice."""

import math

from homewatt.analysis.study.report import Report
from homewatt.analysis.what_if.grid_factors import factor_for
from homewatt.analysis.what_if.item import after_rebates
from homewatt.analysis.what_if.loading import load_year
from homewatt.analysis.what_if.outcome import WhatIf
from homewatt.shared.context import Context
from homewatt.shared.contracts.purchases import Owned
from homewatt.shared.contracts.what_ifs import Change
from homewatt.shared.results import Result

_PLACES = ("first", "second", "third", "fourth")


def weigh(ctx: Context, asked: Change, result: WhatIf) -> None:
    """Each of these is what was asked, so it goes before the rest, but after any caution."""
    report, saving = Report(ctx.home), result.yearly_saving
    if asked.carbon and asked.change != "buy":
        factor = factor_for(ctx, asked.carbon)
        kg = result.yearly_kwh_saved * factor.kg_per_kwh
        amount = report.amount("carbon saved a year", kg, "kg", signed=False)
        report.say(f"That would {'cut' if kg >= 0 else 'raise'} carbon dioxide by {amount} a year.")
        report.note(factor.assumption)
    if saving and asked.by_month:
        monthly = report.money("saving a month", saving / 12, signed=False)
        report.say(
            f"On average you would pay {monthly} a month {'less' if saving >= 0 else 'more'}."
        )
    if saving and asked.amount and asked.change in ("buy", "owned"):
        factor_of_prices = 1 + asked.amount / 100
        size = report.amount("price change", asked.amount, "%", signed=False)
        then = report.money("saving at those prices", saving * factor_of_prices)
        years = result.payback_years if factor_of_prices > 0 else None
        length = report.amount("payback then", years / factor_of_prices, "years") if years else ""
        report.say(
            f"With prices {size} {'higher' if asked.amount > 0 else 'lower'}, the saving is {then} "
            f"a year{f', and the payback {length}' if length else ''}. "
            "The rest is at today's prices."
        )
    if asked.in_kwh:
        lived = load_year(ctx)
        now_kwh = float(lived.flows.import_kwh.sum()) * lived.to_a_year
        then = report.kwh("bought a year after", now_kwh - result.yearly_kwh_saved)
        now = report.kwh("bought a year now", now_kwh)
        report.say(f"You would buy {then} a year from the grid, in place of {now}.")
    output_kwh = next((f.value for f in result.facts if f.name == "output a year"), 0)
    payment = asked.per_month or (asked.per_kwh or 0) * float(output_kwh or 0) / 12
    if saving is not None and payment:
        ahead = saving / 12 - payment
        margin = report.money("ahead a month", ahead, signed=False)
        report.say(
            f"You would be {margin} a month {'ahead' if ahead >= 0 else 'behind'}: a saving of "
            f"{report.money('saving a month', saving / 12)} against a payment of "
            f"{report.money('payment a month', payment)}."
        )
    if saving is not None and saving > 0 and (asked.years or asked.rise_percent):
        _say_ahead(report, asked, saving, result.payback_years)
    rest = result.summary.removeprefix(result.caution).strip()
    result.summary = " ".join(filter(None, [result.caution, *report.sentences, rest]))
    result.facts, result.notes = report.facts + result.facts, report.notes + result.notes


def _say_ahead(report: Report, asked: Change, saving: float, payback: float | None) -> None:
    """The saving grows as prices do."""
    rise = (asked.rise_percent or 0) / 100
    prices = "at today's prices"
    if rise:
        prices = f"if prices change by {report.percent('rise a year', 100 * rise)} a year"
    if rise and payback and 1 + payback * rise > 0:
        payback = math.log1p(payback * rise) / math.log1p(rise)
        length = report.amount("payback as prices change", payback, "years")
        report.say(f"{prices}, it pays for itself in {length}.")
    if years := asked.years or (None if payback else 20):
        total = saving * (((1 + rise) ** years - 1) / rise if rise else years)
        verdict = "so that is the most that it could cost and pay back by then"
        if payback:
            verdict = f"which is {'more' if payback <= years else 'less'} than it costs"
        sum_, length = report.money("saving in all", total), report.given("time", years, "years")
        report.sentences.insert(0, f"Over {length} the saving is {sum_} {prices}, {verdict}.")


def payback_as_told(ctx: Context, asked: Change, owned: Owned, saving: float) -> Result:
    report, price = Report(ctx.home), after_rebates(owned.price, owned) or 0
    left = max(price - (asked.saved or 0), 0)
    length = report.amount("payback", left / saving, "years")
    since = ctx.today.year if asked.saved else owned.year
    when = f", so in about {int(since + 0.5 + left / saving)}" if since else ""
    report.say(
        f"At your figure of {report.money('saving a year', saving)} a year, the "
        f"{'remaining ' if asked.saved else ''}{report.money('price', left)} is paid back in "
        f"{length}{when}."
    )
    if asked.rise_percent or asked.years:
        _say_ahead(report, asked, saving, left / saving)
    report.note("That goes by your figures, and not by your readings.")
    return Result(**report.fields())


def beside(results: list[Result]) -> Result:
    """Each choice's own answer, after which of them does best."""
    whole = merged_results(results)
    priced = [r for r in results if isinstance(r, WhatIf) and r.yearly_saving is not None]
    savings = [result.yearly_saving or 0 for result in priced]
    if len(priced) < len(results):
        return whole
    verdicts = []
    if len(set(savings)) > 1:
        most = "saves most" if max(savings) > 0 else "costs least"
        verdicts.append(f"The {_PLACES[savings.index(max(savings))]} {most} each year.")
    if all(paybacks := [result.payback_years or 0 for result in priced]):
        verdicts.append(f"The {_PLACES[paybacks.index(min(paybacks))]} pays for itself soonest.")
    whole.summary = f"{' '.join(verdicts)}\n\n{whole.summary}".strip()
    return whole


def merged_results(results: list[Result]) -> Result:
    return Result(
        summary="\n\n".join(result.summary for result in results),
        facts=[fact for result in results for fact in result.facts],
        notes=list(dict.fromkeys(note for result in results for note in result.notes)),
        chart=results[0].chart,
    )
