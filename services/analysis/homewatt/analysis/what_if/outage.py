"""The battery that an outage needs: the home's own readings, with the grid cut at every hour."""

import numpy as np
from pydantic import Field

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.insight.always_on import always_on_kw
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.report import Report, interval
from homewatt.analysis.study.selection import Insight
from homewatt.analysis.study.slot_grid import SLOT_H
from homewatt.analysis.study.subjects import named_subject, spoken
from homewatt.shared.contracts.purchases import Outage
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

_LONGEST_H = 336
_COVERED = 0.9
_STARTS_APART_SLOTS = 4


class Backup(Insight):
    """Sizes are usable kWh."""

    hours: float
    kwh: float = Field(description="Enough for nine outages in ten.")
    typical_kwh: float
    worst_kwh: float
    peak_kw: float
    covered_percent: float | None = Field(description="Of outages, by the battery that was given.")
    lasts_hours: float | None = Field(description="The median, for that battery; at most 336.")
    caution: str = Field("", description="How the summary opens, if a year was not measured.")


def drawdown(net_kwh: Floats, slots: int, capacity_kwh: float = np.inf) -> tuple[Floats, Floats]:
    """From a full battery at each hour: the most that is drawn, and the slots that it lasts.

    Spare solar, where `net_kwh` is negative, refills it. The readings wrap round at their end.
    """
    starts = np.arange(0, len(net_kwh), _STARTS_APART_SLOTS)
    drawn_kwh, deepest_kwh, lasts = np.zeros((3, len(starts)))
    for slot in range(slots):
        drawn_kwh = np.maximum(drawn_kwh + net_kwh.take(starts + slot, mode="wrap"), 0)
        deepest_kwh = np.maximum(deepest_kwh, drawn_kwh)
        lasts += deepest_kwh <= capacity_kwh + 1e-9
    return deepest_kwh, lasts


def size_backup(lived: Scenario, asked: Outage) -> Backup:
    hours, report = asked.hours or 24, Report(lived.household.home)
    if hours > lived.measured_h:
        raise Invalid("The outage is longer than your readings. Import more.", code="TOO_SHORT")
    use_kwh, solar_kwh, what = _backed_up(lived, asked, report)
    given, report.facts = report.facts, []  # the answer is the first fact
    efficiency = asked.efficiency_percent / 100
    net_kwh = use_kwh - solar_kwh
    net_kwh = np.where(net_kwh > 0, net_kwh / efficiency, net_kwh * efficiency)
    needs_kwh, _ = drawdown(net_kwh, round(hours / SLOT_H))
    typical, enough, worst = map(float, np.quantile(needs_kwh, [0.5, _COVERED, 1]))

    covered = lasts_h = None
    if asked.kwh:
        covered = 100 * float(np.mean(needs_kwh <= asked.kwh + 1e-9))
        lasts = drawdown(net_kwh, round(_LONGEST_H / SLOT_H), asked.kwh)[1] * SLOT_H
        lasts_h = float(np.median(lasts))
        _say_how_long(report, asked, what, covered, lasts)
    if asked.hours or not asked.kwh:
        size = report.kwh("battery needed", enough)
        length = f"{report.given('outage', hours, 'hours')}".replace(
            "1 hours", "1 hour", hours == 1
        )
        report.say(f"For {what}, an outage of {length} takes a battery of about {size}.")
        if worst > 1.02 * typical:
            report.say(
                f"That covers nine in ten such outages. A typical one takes "
                f"{report.kwh('for a typical outage', typical)}, and the worst "
                f"{report.kwh('for the worst outage', worst)}."
            )
    peak_kw = float(use_kwh.max()) / SLOT_H
    if lived.is_timed and not (asked.essentials or asked.load_kw):
        peak = report.kw("peak demand", peak_kw)
        report.say(f"Demand reached {peak}, and motors take more as they start: check its rating.")
        floor_kw = None if asked.circuits else always_on_kw(lived.year)
        if floor_kw and (asked.hours or not asked.kwh) and not solar_kwh.any():
            least = report.kwh("for the always-on load", floor_kw * hours / efficiency)
            report.say(f"Your always-on load alone would take {least}.")
    elif not lived.is_timed:
        report.note(
            f"Readings are {interval(lived.year.load.typical_step_s)}, so use is taken as even."
        )
    report.note(
        f"The battery starts full, and {efficiency:.0%} of what it holds reaches the home. An "
        f"outage is tried from every hour of your readings {lived.year.period.during}."
    )
    report.facts += given
    caution = ""
    if lived.is_short and not asked.load_kw:
        days = report.count("days measured", round(lived.measured_h / 24), "day")
        during = lived.year.period.during
        caution = f"Your readings cover only {days}, {during}. Other seasons will differ."
        report.sentences.insert(0, caution)
    return Backup(
        **report.fields(),
        coverage=lived.year.coverage,
        hours=hours,
        kwh=round(enough, 2),
        typical_kwh=round(typical, 2),
        worst_kwh=round(worst, 2),
        peak_kw=round(peak_kw, 2),
        covered_percent=covered and round(covered, 1),
        lasts_hours=lasts_h,
        caution=caution,
    )


def _say_how_long(
    report: Report, asked: Outage, what: str, covered: float, lasts_h: Floats
) -> None:
    share = report.percent("outages covered", covered) if asked.hours else ""
    typical_h, short_h = map(float, np.quantile(lasts_h, [0.5, 1 - _COVERED]))
    typical = report.amount("it typically lasts", typical_h, "hours")
    battery = f"a battery of {report.given('battery size', asked.kwh or 0, 'kWh')}"
    if share:
        report.say(f"{battery} would see {what} through {share} of outages that long.")
    typical = f"at least {typical}" if typical_h >= _LONGEST_H else f"about {typical}"
    sentence = f"it would last {typical}" if share else f"{battery} would run {what} for {typical}"
    if short_h < 0.98 * typical_h:
        short = report.amount("it lasts at least, nine times in ten", short_h, "hours")
        sentence += f", and one time in ten under {short}"
    report.say(f"{sentence}.")


def _backed_up(lived: Scenario, asked: Outage, report: Report) -> tuple[Floats, Floats, str]:
    """The use to be carried, the solar that helps, and the use in words."""
    flows, readings, ones = lived.flows, lived.year.readings, np.ones(len(lived.slots))
    if bool(asked.circuits) + asked.essentials + bool(asked.load_kw) > 1:
        raise Invalid("Choose one thing to keep running: circuits, the always-on load, or a power.")
    use_kwh, what = lived.use_kwh, "the whole home"
    if readings.has_battery and readings.consumption:
        use_kwh = lived.year.grid(readings.consumption).kwh[lived.slots]
    if asked.load_kw:
        use_kwh = ones * asked.load_kw * SLOT_H
        what = f"a steady {report.given('load', asked.load_kw, 'kW')}"
    elif asked.essentials:
        if not (floor_kw := always_on_kw(lived.year) if lived.is_timed else None):
            raise _how_many_watts("your always-on load")
        use_kwh, what = ones * floor_kw * SLOT_H, "your always-on load"
        report.note(
            f"That load is {1000 * floor_kw:,.0f} W: the fridge, the router and all else that "
            "never stops. Lights, cooking, heating and pumps would be on top."
        )
    elif asked.circuits:
        try:
            subject = named_subject(readings, asked.circuits)
        except Invalid:
            raise _how_many_watts(
                f"the {wording.listing([*map(spoken, asked.circuits)])}"
            ) from None
        if subject and subject.circuits:
            use_kwh, what = np.sum([*map(lived.circuit_kwh, subject.circuits)], axis=0), subject.who
    if asked.share_percent < 100:
        what = (
            f"{report.given('share of use', asked.share_percent, '%').replace(' ', '')} of {what}"
        )
    solar_kwh = flows.export_kwh if flows.solar_kwh is None else flows.solar_kwh
    if solar_kwh.any() and asked.with_solar:
        report.note("Your panels go on working and refill it, which not every system allows.")
    elif solar_kwh.any() and flows.solar_kwh is None:
        report.note("Your meter does not see use that the panels covered, so the need is higher.")
    return use_kwh * asked.share_percent / 100, solar_kwh * asked.with_solar, what


def _how_many_watts(what: str) -> Invalid:
    return Invalid(
        f"Your readings do not show {what} alone. How many watts must keep running, on average?",
        code="NOT_METERED",
        needs=["load_kw"],
    )
