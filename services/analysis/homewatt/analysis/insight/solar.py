"""When the panels produce, and how well the home's use lines up with them."""

import numpy as np
from pydantic import Field

from homewatt.analysis.insight.solar_alignment import (
    Alignment,
    alignments,
    breakdown_chart,
    say_alignment,
)
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.figures import energy_chart, say_total
from homewatt.analysis.study.groups import groups_of, ranked
from homewatt.analysis.study.inputs import Dates, SolarQuery
from homewatt.analysis.study.report import HOURS, Report, chart, tidy
from homewatt.analysis.study.selection import Household, Insight, Study, study
from homewatt.analysis.study.slot_grid import ratio
from homewatt.analysis.study.subjects import flow_subject, named_subject
from homewatt.shared.domain.wording import clock
from homewatt.shared.errors import Invalid


class Solar(Insight):
    solar_kwh: float | None = None
    export_kwh: float | None = None
    self_consumption_percent: float | None = Field(None, description="Of solar, not exported.")
    self_sufficiency_percent: float | None = Field(None, description="Of use, met by solar.")
    hourly_kw: list[float | None] = Field([], description="Mean output by hour of the day.")
    hourly_deviation_kw: list[float | None] = []
    appliances: list[Alignment] = []


def solar(household: Household, asked: SolarQuery) -> Solar:
    readings = household.readings
    panels = flow_subject(readings, "solar")
    if not (subject := panels or flow_subject(readings, "export")):
        household.span()
        raise Invalid(
            "This home has no solar or export readings. Import your inverter's file, or ask what "
            "adding solar would save.",
            code="NOT_METERED",
        )
    dates = Dates(first=asked.first, last=asked.last, period=asked.period)
    found = study(household, dates, subject=subject)
    report, result = found.report(), Solar(coverage=found.coverage)
    named = named_subject(
        readings, [name for name in asked.circuits if name not in ("solar", "net")]
    )
    is_timed = bool(found.load.timed.any())
    if panels and is_timed:
        scope = found.about(named) if named else found.whole_home()
        result.appliances = alignments(found.timed(), scope, asked.by)
    if named and named.circuits:
        say_alignment(report, result.appliances, found)
    say_total(report, found)

    if panels:
        result.solar_kwh = tidy(found.load.total_kwh)
        _say_self_use(report, found, result)
    else:
        result.export_kwh = tidy(found.load.total_kwh)
        report.say("The meter sees only the surplus: import your inverter's file to see output.")
        _say_balance(report, found)
    if np.isfinite(found.daily_kwh).sum() > 1 and found.load.typical_step_s <= 26 * 3600:
        days = groups_of(found, "day")
        kwh = days.sum(found.load.kwh)
        best, worst = ranked(kwh, days.whole)[0], ranked(kwh, days.whole, lowest=True)[0]
        report.say(
            f"The best day was {days.name(best)} ({report.kwh('best day', kwh[best])}) and "
            f"the worst {days.name(worst)} ({report.kwh('worst day', kwh[worst])})."
        )
    picture = energy_chart(found)
    if is_timed and found.load.total_kwh > 0:
        lines = {subject.noun: _say_shape(report, found.timed(), result)}
        if (whole := found.whole_home()).subject != subject and whole.load.timed.any():
            lines[whole.subject.noun] = whole.timed().hourly_kw
        picture = chart("line", f"An average day, {found.period}", "kW", HOURS, lines)
    if asked.by and result.appliances:
        picture = breakdown_chart(result.appliances, asked.by, found)
    elif asked.by:
        report.note(f"A breakdown by {asked.by} needs hourly readings of solar and of a circuit.")
    return result.model_copy(update=report.fields(picture))


def _say_balance(report: Report, found: Study) -> None:
    """What is used at home is in both output and use, so the meter does show their difference."""
    if not found.readings.imported:
        return
    sent, bought = found.load, found.grid(found.readings.imported)
    if (both := sent.measured & bought.measured).any():
        bought_kwh = bought.only(both).total_kwh
        spare_kwh = sent.only(both).total_kwh - bought_kwh
        gap = report.kwh("gap between output and use", abs(spare_kwh))
        report.say(
            f"You bought {report.kwh('bought', bought_kwh)}, so the panels made {gap} "
            f"{'more' if spare_kwh > 0 else 'less'} than the home used."
        )


def _say_shape(report: Report, found: Study, result: Solar) -> Floats:
    hourly_kw, load, by_hour = found.hourly_kw, found.load, found.timeline.by_hour
    squares = ratio(by_hour(np.nan_to_num(ratio(load.kwh**2, load.hours))), by_hour(load.hours))
    result.hourly_kw = list(map(tidy, hourly_kw))
    result.hourly_deviation_kw = list(map(tidy, np.sqrt(np.maximum(squares - hourly_kw**2, 0))))
    best = int(np.nanargmax(hourly_kw))
    strong = np.flatnonzero(hourly_kw >= hourly_kw[best] / 2)
    report.say(
        f"{found.subject.noun} is strong from {clock(strong[0])} to {clock(strong[-1] + 1)}, and "
        f"highest in the hour from {clock(best)}, at {report.kw('best hour', hourly_kw[best])}."
    )
    return hourly_kw


def _say_self_use(report: Report, found: Study, result: Solar) -> None:
    readings, made = found.readings, found.load
    used = found.grid(readings.consumption) if readings.consumption else None
    sent = found.grid(readings.exported) if readings.exported else None
    if sent is not None and (both := made.measured & sent.measured).any():
        kept_kwh = np.where(both, made.kwh - sent.kwh, 0)
    elif used is not None and not readings.has_battery and (both := made.timed & used.timed).any():
        kept_kwh = np.where(both, np.clip(made.kwh, 0, np.maximum(used.kwh, 0)), 0)
        report.note("Export was not measured: it is taken as solar less use, reading by reading.")
    else:
        report.note("How much of it the home used is unknown without export readings.")
        return
    made_kwh = made.only(both).total_kwh
    if made_kwh <= 0 or kept_kwh.sum() < 0:
        return
    result.export_kwh = tidy(made_kwh - kept_kwh.sum())
    result.self_consumption_percent = tidy(share := 100 * kept_kwh.sum() / made_kwh)
    sentence = f"You used {report.percent('self-consumption', share)} of it at home"
    if used is not None and (used_kwh := used.only(both).total_kwh) > 0:
        met_kwh = kept_kwh[used.measured].sum()
        if readings.has_battery and readings.imported:  # some of what was kept is lost in storage
            met_kwh = min(met_kwh, used_kwh - found.grid(readings.imported).only(both).total_kwh)
        share = float(np.clip(100 * met_kwh / used_kwh, 0, 100))
        result.self_sufficiency_percent = tidy(share)
        sentence += f", which met {report.percent('self-sufficiency', share)} of your use,"
    report.say(f"{sentence} and exported {report.kwh('export', made_kwh - kept_kwh.sum())}.")
