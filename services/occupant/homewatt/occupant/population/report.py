"""A population's summary as figures, sentences and charts."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from homewatt.occupant.draws import Floats
from homewatt.occupant.population.comparison import Shape, mean_hourly_kw, shape_of
from homewatt.occupant.population.households import stratum_notes
from homewatt.occupant.population.plan import ALL_STRATA, Events, Population
from homewatt.occupant.population.running import event_steps
from homewatt.occupant.population.totals import MWH_PER_KWH, NO_SIGNAL, Summary, Totals
from homewatt.occupant.steps import STEP_HOURS, STEPS_PER_HOUR
from homewatt.occupant.willingness import SIGNALS
from homewatt.shared.domain import wording
from homewatt.shared.results import Chart, ChartSeries, Fact, Result

_REBOUND_HOURS = 2
_HOURS = [f"{hour:02d}:00" for hour in range(24)]


class Response(BaseModel):
    """Means for a home, whether it accepted or not, against the same home with no signal."""

    stratum: str
    signal: str
    homes: int
    accepted_percent: float
    baseline_kw: float = Field(description="During events, with no signal.")
    reduction_kw: float
    reduction_low_kw: float | None = Field(description="95% interval; null for a single home.")
    reduction_high_kw: float | None
    reduction_percent: float
    rebound_kw: float | None = Field(description="More use in the next two hours, to midnight.")
    peak_change_percent: float = Field(description="Of the mean event day's highest 15 minutes.")
    energy_change_kwh: float = Field(description="For each event, with all rebound.")


class PopulationReport(Result):
    homes: int
    occupant_steps: int
    kwh_per_home_day: dict[str, float] = Field(description="By stratum.")
    circuits_kwh_per_home_day: dict[str, float]
    shape: Shape | None = Field(None, description="Of the mean home's mean day.")
    responses: list[Response] = []
    event_day: Chart | None = None


def report(
    population: Population, summary: Summary, weather: Sequence[str] = ()
) -> PopulationReport:
    """With one signal the totals are under that signal; with several, under none.

    `weather` holds notes on where the weather came from.
    """
    events = population.events
    shown = events.signals[0] if events and len(events.signals) == 1 else NO_SIGNAL
    totals = summary.of_all_strata(shown)

    def daily_kwh(mwh: int, homes: int = totals.homes) -> float:
        return round(mwh / MWH_PER_KWH / homes / population.days, 3)

    used, solar = daily_kwh(totals.consumption_mwh), daily_kwh(totals.solar_mwh)
    sentence = (
        f"Over {wording.count(population.days, 'day')} from {wording.day(population.start)}, "
        f"{wording.count(totals.homes, 'simulated home')} used {wording.kwh(used)} a day"
        f"{' each' if totals.homes > 1 else ''}"
        f"{f' and generated {wording.kwh(solar)}' if solar else ''}."
    )
    mean_day_kw = _mean_kw(totals.by_step_mwh, totals.homes * population.days)
    result = PopulationReport(
        summary=sentence,
        facts=[
            Fact(name="use per home and day", value=used, unit="kWh", source="simulation"),
            Fact(name="solar per home and day", value=solar, unit="kWh", source="simulation"),
        ],
        notes=["These homes are simulated, not measured.", *weather, *stratum_notes(population)],
        chart=_day_chart("The mean home's day", {"use": mean_day_kw}),
        homes=totals.homes,
        occupant_steps=totals.occupant_steps,
        kwh_per_home_day={
            stratum: daily_kwh(arms[shown].consumption_mwh, arms[shown].homes)
            for stratum, arms in summary.strata.items()
        },
        circuits_kwh_per_home_day={k: daily_kwh(v) for k, v in totals.circuits_mwh.items()},
        shape=shape_of(mean_hourly_kw(totals, population)),
    )
    if events:
        _add_responses(result, summary, events, math.ceil(population.days / events.every_days))
    return result


def _add_responses(result: PopulationReport, summary: Summary, events: Events, count: int) -> None:
    overall = {signal: summary.of_all_strata(signal) for signal in (NO_SIGNAL, *events.signals)}
    groups = summary.strata | ({ALL_STRATA: overall} if len(summary.strata) > 1 else {})
    result.responses = [
        _response(stratum, signal, arms, events, count)
        for stratum, arms in groups.items()
        for signal in events.signals
    ]
    best = max(result.responses[-len(events.signals) :], key=lambda row: row.reduction_kw)
    name = next(words for signal, words in SIGNALS.items() if signal == best.signal)
    result.summary += (
        f" In {wording.count(count, 'event')} from {events.from_hour}:00 to {events.to_hour}:00, "
        f"signal {best.signal} ({name}) cut {'the most, ' if len(events.signals) > 1 else ''}"
        f"{best.reduction_kw:.2f} kW a home, or {best.reduction_percent:.1f}%."
    )
    if best.peak_change_percent > 0:
        result.summary += f" Its rebound raised the day's peak by {best.peak_change_percent:.0f}%."
    result.facts.insert(0, Fact(name="reduction per home", value=best.reduction_kw, unit="kW"))
    result.notes.append(
        "Who accepts rests on assumed parameters. The 95% intervals cover the sampling of homes "
        "alone, not those assumptions."
    )
    result.event_day = _day_chart(
        "The mean home on an event day",
        {
            "no signal" if signal == NO_SIGNAL else f"signal {signal}": _mean_kw(
                totals.event_days_by_step_mwh, totals.homes * count
            )
            for signal, totals in overall.items()
        },
    )


def _response(
    stratum: str, signal: str, arms: dict[str, Totals], events: Events, count: int
) -> Response:
    baseline, arm, during = arms[NO_SIGNAL], arms[signal], event_steps(events)
    before_kw = _mean_kw(baseline.event_days_by_step_mwh, arm.homes * count)
    after_kw = _mean_kw(arm.event_days_by_step_mwh, arm.homes * count)
    rebound_kw = (after_kw - before_kw)[during.stop :][: _REBOUND_HOURS * STEPS_PER_HOUR]
    kw_per_mwh = 1 / (MWH_PER_KWH * count * (events.to_hour - events.from_hour))
    cut_kw, margin_mwh = arm.cut_mwh / arm.homes * kw_per_mwh, _margin_mwh(arm)
    extra_kwh = (arm.consumption_mwh - baseline.consumption_mwh) / MWH_PER_KWH
    return Response(
        stratum=stratum,
        signal=signal,
        homes=arm.homes,
        accepted_percent=round(100 * arm.acceptances / arm.offers, 1),
        baseline_kw=round(before_kw[during].mean(), 4),
        reduction_kw=round(cut_kw, 4),
        reduction_low_kw=None if margin_mwh is None else round(cut_kw - margin_mwh * kw_per_mwh, 4),
        reduction_high_kw=None
        if margin_mwh is None
        else round(cut_kw + margin_mwh * kw_per_mwh, 4),
        reduction_percent=round(100 * cut_kw / before_kw[during].mean(), 2),
        rebound_kw=round(rebound_kw.mean(), 4) if rebound_kw.size else None,
        peak_change_percent=round(100 * (after_kw.max() / before_kw.max() - 1), 2),
        energy_change_kwh=round(extra_kwh / arm.homes / count, 4),
    )


def _margin_mwh(totals: Totals) -> float | None:
    """Half of Student's 95% interval for the mean cut. Homes are independent, days are not."""
    from scipy.special import stdtrit

    n = totals.homes
    if n < 2:
        return None
    variance = (n * totals.cut_squared - totals.cut_mwh**2) / (n * (n - 1))
    return float(stdtrit(n - 1, 0.975)) * math.sqrt(variance / n)


def _mean_kw(by_step_mwh: list[int], home_days: int) -> Floats:
    return np.array([mwh / (MWH_PER_KWH * STEP_HOURS * home_days) for mwh in by_step_mwh])


def _day_chart(title: str, kw_by_name: dict[str, Floats]) -> Chart:
    series = [
        ChartSeries(name=name, values=kw.reshape(24, -1).mean(axis=1).round(3).tolist())
        for name, kw in kw_by_name.items()
    ]
    return Chart(kind="line", title=title, unit="kW", x=_HOURS, series=series)
