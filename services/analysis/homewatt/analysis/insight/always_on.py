"""The load that never stops."""

import numpy as np
from pydantic import Field

from homewatt.analysis.billing.rebilling import YEAR_H, Scenario
from homewatt.analysis.insight.appliances import each_circuit
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.report import Report, chart, interval, tidy
from homewatt.analysis.study.selection import Insight, Study
from homewatt.analysis.study.short_year import short_year_caution
from homewatt.analysis.study.slot_grid import SLOT_H, WHOLE, ratio, sums
from homewatt.analysis.study.subjects import circuits_of_kind, spoken
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

_DARK_UNTIL_HOUR = 5
_LEAST_KW, _LEAST_SAID_W = 0.001, 10
_LONG_RUNNING = ("hvac", "water_heater", "ev_charger", "pool_pump", "pool_heater", "hot_tub")
_SEASONS_DAYS = 180
_UNLIKE_END_USES = (
    "The split of your use by end use often shows less. It counts metered circuits and heating or "
    "cooling at night apart, and uses the average price, not what cutting the load would save."
)


class AlwaysOn(Insight):
    watts: float | None = Field(None, description="Null where readings are too long to show it.")
    yearly_kwh: float | None = None
    yearly_cost: float | None = None
    share_percent: float | None = None
    circuits: dict[str, float] = Field({}, description="Watts of each in the quietest hours.")


def _long_running(found: Study) -> list[str]:
    return circuits_of_kind(found.readings, *_LONG_RUNNING)


def _hourly_kw(found: Study) -> Floats:
    """A row for each day; NaN in hours not measured, or in which solar could hide use.

    Metered heating, cooling and the like are taken out: they may run all night, but do not idle.
    """
    timeline, load = found.timeline, found.load.only(found.load.timed)
    cell, cells = 24 * timeline.day + timeline.hour, 24 * timeline.period.days
    hours = sums(cell, load.hours, cells)
    kwh = load.kwh
    for name in _long_running(found):
        kwh = kwh - found.grid(found.readings.circuits[name]).kwh * load.measured
    kw = ratio(sums(cell, kwh, cells), hours * (hours >= WHOLE)).reshape(-1, 24)
    if found.subject.flow == "import":
        kw[:, _DARK_UNTIL_HOUR:] = np.nan
    return kw


def daily_floor_kw(found: Study) -> Floats:
    """Each day's lowest hour, which is long enough to take in a refrigerator's cycling.

    Hours of no use are outages or lost readings. Days with no night measured are NaN.
    """
    kw = _hourly_kw(found)
    floor_kw = np.fmin.reduce(np.where(kw > _LEAST_KW, kw, np.nan), axis=1)
    return np.where(np.isfinite(kw[:, :_DARK_UNTIL_HOUR]).any(axis=1), floor_kw, np.nan)


def always_on_kw(found: Study) -> float | None:
    """The lower quartile of the days' floors, which leaves out a season of night cooling."""
    hidden = found.subject.flow == "import" and found.readings.has_battery
    if hidden or found.subject.flow in ("solar", "export"):
        return None
    floors_kw = daily_floor_kw(found)
    return float(np.nanpercentile(floors_kw, 25)) if np.isfinite(floors_kw).any() else None


def without(scenario: Scenario, power_kw: float) -> Scenario:
    return scenario.with_load(np.full(len(scenario.slots), -power_kw * SLOT_H))


def always_on(found: Study, lived: Scenario | None) -> AlwaysOn:
    report, floor_kw = found.report(), always_on_kw(found)
    if floor_kw is None:
        return _ceiling(report, found)
    result = AlwaysOn(
        coverage=found.coverage, watts=tidy(1000 * floor_kw), yearly_kwh=tidy(YEAR_H * floor_kw)
    )
    level = report.amount("always-on load", 1000 * floor_kw, "W")
    sentence = f"Your always-on load {found.during} was about {level}, which comes to "
    sentence += f"{report.kwh('a year', YEAR_H * floor_kw)} a year"
    if lived:
        result.yearly_cost = round(lived.yearly_cost - without(lived, floor_kw).yearly_cost, 2)
        sentence += f" and costs {report.money('cost a year', result.yearly_cost)}"
        report.note(
            f"The cost is the fall in the bill without it, going by {lived.name}.", *lived.notes
        )
    else:
        report.note("Set a tariff to see what it costs.")
    span = found.household.span()
    if caution := short_year_caution(report, span.days, span.during):
        report.say(caution)
    report.say(f"{sentence}.")
    if found.subject.flow == "import":
        report.say("By day your panels meet some of it, so you buy less than that.")
    if found.subject.flow == "consumption" and found.load.total_kwh > 0:
        share = min(100, 100 * floor_kw * found.load.hours.sum() / found.load.total_kwh)
        result.share_percent = tidy(share)
        report.say(f"That is {report.percent('share', share)} of your use.")

    result.circuits = _circuit_watts(found, floor_kw)
    largest = [(name, w) for name, w in result.circuits.items() if w >= _LEAST_SAID_W][:3]
    if parts := [f"{spoken(name)} ({report.amount(name, w, 'W')})" for name, w in largest]:
        report.say(f"Metered circuits in it include {wording.listing(parts)}.")
    report.note("It is the lowest hour of a quiet day: refrigeration, networking and standby.")
    if left_out := _long_running(found):
        report.note(f"Left out of it: {wording.listing(list(map(spoken, left_out)))}.")
    if not circuits_of_kind(found.readings, "hvac") and found.measured_days < _SEASONS_DAYS:
        report.note("Any heating or cooling that ran all night in this period is in it too.")
    report.note(_UNLIKE_END_USES)
    labels, watts = list(map(str, found.timeline.dates)), 1000 * daily_floor_kw(found)
    picture = chart("line", "Lowest hour of each day", "W", labels[-800:], {"lowest": watts[-800:]})
    return result.model_copy(update=report.fields(picture))


def _circuit_watts(found: Study, floor_kw: float) -> dict[str, float]:
    kw = _hourly_kw(found)
    quiet = ((kw > _LEAST_KW) & (kw <= 1.0001 * floor_kw))[found.timeline.day, found.timeline.hour]
    slots, watts = np.flatnonzero(quiet), {}
    for circuit in each_circuit(found):
        name, hours = circuit.subject.circuits[0], circuit.load.hours[slots].sum()
        if hours and name not in _long_running(found):
            watts[name] = round(1000 * circuit.load.kwh[slots].sum() / hours)
    return dict(sorted(watts.items(), key=lambda item: -item[1]))


def _ceiling(report: Report, found: Study) -> AlwaysOn:
    days_kwh = found.daily_kwh[found.daily_kwh > 0]
    if found.subject.flow != "consumption" or found.load.timed.any() or not len(days_kwh):
        raise Invalid(
            f"The readings {found.period.during} do not show the home's own use at night, so the "
            "always-on load is unknown. Import hourly or finer readings of consumption.",
            code="NOT_METERED",
        )
    most = report.amount("always-on load at most", 1000 * days_kwh.min() / 24, "W")
    report.say(
        f"Your always-on load is at most {most}, the average of your lightest day {found.during}. "
        f"The readings are {interval(found.load.typical_step_s)}; it takes hourly ones to see the "
        "real figure, which is likely much lower."
    )
    return AlwaysOn(**report.fields(), coverage=found.coverage)
