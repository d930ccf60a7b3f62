"""The few figures that describe a home."""

from pydantic import Field

from homewatt.analysis.billing.rebilling import biller_for
from homewatt.analysis.insight.always_on import always_on_kw
from homewatt.analysis.insight.appliances import Appliance, appliance_of, each_circuit, say_largest
from homewatt.analysis.insight.totals import say_other_flows
from homewatt.analysis.readings.flows import flows_of
from homewatt.analysis.study.figures import energy_chart, peak_of, say_total
from homewatt.analysis.study.report import moment, tidy
from homewatt.analysis.study.selection import Insight, Study
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.domain.language.days import Period


class Overview(Insight):
    total_kwh: float
    daily_mean_kwh: float | None
    peak_kw: float | None
    always_on_watts: float | None
    billed: float | None = Field(description="The total of the bills that lie within the period.")
    appliances: list[Appliance] = Field(description="The five largest.")
    has_solar: bool
    tariff: str | None


def overview(found: Study, tariff: Tariff | None) -> Overview:
    readings, report = found.readings, found.report()
    say_total(report, found)
    say_other_flows(report, found)
    billed = None
    if tariff and (readings.imported or readings.consumption):
        bills = biller_for(found.household, tariff, flows_of(readings)).bills()
        bills = [b for b in bills if found.period.first <= b.first and b.last <= found.period.last]
        if bills:
            billed = round(sum(bill.total for bill in bills), 2)
            cost = report.money("billed", billed)
            covered = Period(bills[0].first, bills[-1].last)
            when = "" if covered == found.period else f" {covered.during}"
            report.say(f"Your bills came to {cost}{when}.")
    appliances = [appliance_of(circuit, found) for circuit in each_circuit(found)[:5]]
    if appliances:
        report.say(f"The largest metered use was by {say_largest(report, appliances[:3])}.")
    if peak := peak_of(found):
        report.say(f"Power peaked at {report.kw('peak power', peak.kw)}, at {moment(peak.at)}.")
    if (floor_kw := always_on_kw(found)) is not None:
        report.say(f"About {report.amount('always-on load', 1000 * floor_kw, 'W')} is always on.")
    return Overview(
        **report.fields(energy_chart(found)),
        coverage=found.coverage,
        total_kwh=round(found.load.total_kwh, 4),
        daily_mean_kwh=tidy(found.daily_mean_kwh),
        peak_kw=tidy(peak.kw) if peak else None,
        always_on_watts=None if floor_kw is None else tidy(1000 * floor_kw),
        billed=billed,
        appliances=appliances,
        has_solar=any(
            one is not None and one.kwh.any() for one in (readings.solar, readings.exported)
        ),
        tariff=tariff.name if tariff else None,
    )
