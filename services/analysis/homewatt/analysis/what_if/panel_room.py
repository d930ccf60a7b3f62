"""Whether the electrical panel has room for a new load, by the method of NEC 220.87.

The highest demand that was measured, times 125%, plus the new load, must not pass the rating.
"""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.periods import Period
from homewatt.analysis.study.report import Report, chart, interval, moment
from homewatt.analysis.study.selection import Household, Insight, Study, study
from homewatt.analysis.study.slot_grid import SLOT_H
from homewatt.shared.contracts.purchases import LoadKind, NewLoad, PanelRoom
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid
from homewatt.shared.results import Chart

Verdict = Literal["fits", "close", "too_much", "unknown"]
_MARGIN = 1.25
_HOURLY_ALLOWANCE = 1.3  # Home Energy Analytics' figure, for a quarter hour's peak in an hour's
_FEWEST_DAYS, _A_YEAR_DAYS = 30, 347
_RATINGS_AMPS = (60, 100, 125, 150, 200, 225, 320, 400)
_LOADS: dict[LoadKind, tuple[str, float | None]] = {  # with a round figure for its kW
    "ev_charger": ("an EV charger", 7.68),
    "heat_pump": ("a heat pump (without strips)", 6.0),
    "heat_strips": ("backup heat", 10.0),
    "heat_pump_water_heater": ("a heat-pump water heater", 4.5),
    "water_heater": ("an electric water heater", 4.5),
    "range": ("an electric range", 8.0),
    "dryer": ("an electric dryer", 5.0),
    "hot_tub": ("a hot tub", 9.6),
    "air_conditioner": ("an air conditioner", 5.0),
    "other": ("the new load", None),
}
_OPENINGS: dict[Verdict, str] = {
    "fits": "it looks as if there is room",
    "close": "it is too close to call",
    "too_much": "there does not seem to be room",
    "unknown": "these readings cannot settle it",
}


class Room(Insight):
    verdict: Verdict | None = Field(description="Null unless a rating and a load were given.")
    peak_kw: float
    existing_amps: float = Field(description="125% of the peak.")
    new_amps: float
    total_amps: float
    cautious_total_amps: float = Field(description="Allowing for peaks within longer readings.")
    spare_amps: float | None
    caution: str = Field("", description="How the summary opens, if a year was not measured.")


class _Added(NamedTuple):
    name: str
    amps: float
    assumption: str


def panel_room(household: Household, asked: PanelRoom) -> Room:
    span = household.span()
    found = study(household, Dates(), Period.ending(span.last, min(366, span.days))).timed()
    if found.subject.flow not in ("import", "consumption"):
        raise Invalid(
            "This needs the whole home's use. Import your utility's file.", code="NOT_METERED"
        )
    home, load = household.home, found.load
    volts = asked.volts or (240 if home.currency in ("USD", "CAD") else 230)
    slot_kw = load.kwh / SLOT_H
    at = int(np.argmax(slot_kw))
    peak_kw, step_s = float(slot_kw[at]), _true_step_s(found, at)
    existing = _MARGIN * peak_kw * 1000 / volts
    allowance = float(np.interp(step_s, [900, 3600], [1, _HOURLY_ALLOWANCE]))
    added = [_added(new, volts) for new in asked.loads]
    total = existing + sum(each.amps for each in added)
    cautious = total + existing * (allowance - 1)

    report, verdict = Report(home), None
    loads = wording.listing([each.name for each in added])
    if added:
        needed = _amps(report, "load with the new equipment", total)
        sentence = f"with {loads}, your load comes to {needed}"
        if asked.amps:
            verdict = _verdict(asked.amps, total, cautious, found.measured_days)
            rating = report.given("panel rating", asked.amps, "A")
            sentence = f"{_OPENINGS[verdict]}: {sentence}, on a panel of {rating}"
        report.say(f"{sentence}.")
    elif asked.amps:
        spare = _amps(report, "room for new loads", max(0, asked.amps - existing))
        report.say(
            f"Your panel of {report.given('panel rating', asked.amps, 'A')} has {spare} to spare."
        )
    counted = _amps(report, "existing load", existing)
    length = interval(max(step_s, 900))
    report.say(
        f"Your highest {length} demand was {report.kw('peak demand', peak_kw)}, at "
        f"{moment(found.timeline.time_of(at))}. With the code's margin that counts as {counted}."
    )
    for each in added:
        report.say(f"{each.name} adds {_amps(report, each.name, each.amps)}.")
    if allowance > 1:
        with_peaks = _amps(report, "load allowing for short peaks", cautious)
        report.say(
            f"{length} readings hide shorter peaks, and the code goes by quarter hours. Allowing "
            f"for that, your load could be {with_peaks}."
        )
    if not asked.amps:
        _say_rating_needed(report, cautious)
    _say_limits(report, found)
    report.note(
        f"By NEC 220.87: the peak at {volts:g} V counts for 125%, and the new load is added. Both "
        "legs are taken to share it evenly, at a power factor of 1.",
        *(each.assumption for each in added),
    )
    if allowance > 1:
        report.note(
            f"The allowance raises the peak by {allowance - 1:.0%}. For hourly readings, 30% is "
            "Home Energy Analytics' figure; it is no part of the code."
        )
    caution = _caution_first(report, found)
    return Room(
        **report.fields(_monthly_peaks(found)),
        coverage=found.coverage,
        verdict=verdict,
        peak_kw=round(peak_kw, 3),
        existing_amps=round(existing, 1),
        new_amps=round(total - existing, 1),
        total_amps=round(total, 1),
        cautious_total_amps=round(cautious, 1),
        spare_amps=round(asked.amps - total, 1) if asked.amps else None,
        caution=caution,
    )


def _amps(report: Report, name: str, amps: float) -> str:
    return report.amount(name, amps, "A")


def _verdict(rating_amps: float, total_amps: float, cautious_amps: float, days: float) -> Verdict:
    if total_amps > rating_amps:  # more readings could only raise the peak
        return "too_much"
    if days < _FEWEST_DAYS:
        return "unknown"
    return "fits" if cautious_amps <= rating_amps else "close"


def _true_step_s(found: Study, at: int) -> int:
    """Some utilities send each hour as four equal quarters."""
    kwh, step_s = found.load.kwh, int(found.load.step_s[at])
    hours = kwh[: len(kwh) // 4 * 4].reshape(-1, 4)
    hours = hours[hours.any(axis=1)]
    is_split = len(hours) > 0 and np.mean(np.ptp(hours, axis=1) < 1e-6) > 0.99
    return max(step_s, 3600) if is_split and np.ptp(hours[:, 0]) > 0 else step_s


def _added(new: NewLoad, volts: float) -> _Added:
    name, usual_kw = _LOADS[new.kind]
    if new.breaker_amps and not (new.amps or new.kw):
        return _Added(name, new.breaker_amps, f"For {name}, its breaker's whole rating is counted.")
    if not (kw := new.kw or (new.amps and new.amps * volts / 1000) or usual_kw):
        raise Invalid("What does the new load draw, in amps or kW? Its label says.", needs=["kw"])
    amps = kw * 1000 / volts
    source = "as you said" if new.kw or new.amps else "a round figure: use its label's"
    assumption = f"For {name}, {amps:.0f} A ({kw:.1f} kW) is taken, {source}."
    if new.kind == "ev_charger":
        return _Added(
            name, _MARGIN * amps, f"{assumption} It runs for hours, so it counts for 125%."
        )
    return _Added(name, amps, assumption)


def _say_rating_needed(report: Report, amps: float) -> None:
    if enough := next((rating for rating in _RATINGS_AMPS if rating >= amps), None):
        report.say(f"That takes a panel of at least {report.given('rating needed', enough, 'A')}.")
    report.say("Yours is marked on its main breaker.")


def _say_limits(report: Report, found: Study) -> None:
    readings = found.readings
    if (
        readings.solar
        or readings.has_battery
        or (readings.exported and readings.exported.kwh.any())
    ):
        hidden = ", which hide some of your demand from the meter" * (
            found.subject.flow == "import"
        )
        report.say(f"You have solar or a battery{hidden}; the code may not allow this method then.")
    if found.household.home.currency != "USD":
        report.note("That is the US code. Your country's rules differ, as does three-phase supply.")
    report.say("An electrician decides, after seeing the panel, its breaker spaces and the wiring.")
    if gap := found.gap_note():
        report.note(gap)


def _caution_first(report: Report, found: Study) -> str:
    if found.measured_days >= _A_YEAR_DAYS:
        return ""
    days = report.count("days measured", max(1, round(found.measured_days)), "day")
    caution = (
        f"Your readings cover only {days}, {found.period.during}, and another season may peak "
        "higher. The code asks for a year, or a month with heating or cooling allowed for."
    )
    report.sentences.insert(0, caution)
    return caution


def _monthly_peaks(found: Study) -> Chart:
    timeline = found.timeline
    months, month = np.unique([f"{day:%Y-%m}" for day in timeline.dates], return_inverse=True)
    peaks_kw = np.full(len(months), np.nan)
    np.fmax.at(
        peaks_kw,
        month[timeline.day],
        np.where(found.load.measured, found.load.kwh / SLOT_H, np.nan),
    )
    return chart("bar", "Highest demand in each month", "kW", months.tolist(), {"peak": peaks_kw})
