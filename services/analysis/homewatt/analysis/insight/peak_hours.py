"""Use in the hours when the home's own tariff is dearest."""

import numpy as np
from pydantic import Field

from homewatt.analysis.billing.engine import Biller
from homewatt.analysis.billing.prices import interval_prices
from homewatt.analysis.billing.rebilling import biller_for, on_grid
from homewatt.analysis.insight.appliances import Appliance, appliance_of, each_circuit, say_largest
from homewatt.analysis.readings.flows import Flows, flows_of
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.inputs import Selection
from homewatt.analysis.study.report import HOURS, Report, chart, hour_ranges, tidy
from homewatt.analysis.study.selection import Household, Insight, Study, hour_window, study
from homewatt.analysis.study.slot_grid import SlotGrid, ratio
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.domain.wording import clock

USUAL_PEAK = (16, 21)
_DEAREST_SLOTS = 16  # with a price for every interval, the peak is each day's dearest four hours


class PeakHours(Insight):
    peak_kwh: float
    peak_percent: float | None
    intensity: float | None = Field(description="Mean power in the peak over mean power outside.")
    from_tariff: bool = Field(description="Whether the hours are the tariff's own.")
    most_saving: float | None = Field(description="If all of it moved to each day's lowest price.")
    appliances: list[Appliance]


def peak_hours(household: Household, asked: Selection, tariff: Tariff | None) -> PeakHours:
    found = study(household, asked.model_copy(update={"from_hour": None, "to_hour": None})).timed()
    timeline, load, report = found.timeline, found.load, found.report()
    biller, price, import_kwh = _priced(found, tariff)
    window = hour_window(asked)
    peak = _tariff_peak(biller, timeline, price) if biller and not window else ~timeline.everything
    from_tariff = bool(peak.any())
    if from_tariff:
        hours = f"in your tariff's peak hours ({_describe(peak, timeline)})"
    else:
        peak = timeline.between(*(window or USUAL_PEAK))
        hours = "between {} and {}".format(*map(clock, window or USUAL_PEAK))

    inside, outside = load.only(peak), load.only(~peak)
    share = 100 * inside.total_kwh / load.total_kwh if load.total_kwh > 0 else None
    opening = "None" if share is None else report.percent("peak share", share)
    report.say(
        f"{opening} of {found.subject.noun} {found.during} fell {hours}: "
        f"{report.kwh('in the peak', inside.total_kwh)} of {report.kwh('total', load.total_kwh)}."
    )
    intensity = None
    if inside.hours.any() and outside.total_kwh > 0:
        inside_kw, outside_kw = (part.total_kwh / part.hours.sum() for part in (inside, outside))
        intensity = inside_kw / outside_kw
        report.say(
            f"Power averaged {report.kw('mean in the peak', inside_kw)} then and "
            f"{report.kw('mean outside', outside_kw)} at other times; the heaviest hour of the "
            f"day starts at {clock(int(np.nanargmax(found.hourly_kw)))}."
        )
    appliances = []
    if len(found.subject.circuits) != 1 and found.subject.flow not in ("solar", "export"):
        whole = found.only(peak).whole_home()
        appliances = [appliance_of(one, whole) for one in each_circuit(found.only(peak))[:5]]
    if users := [one for one in appliances[:3] if one.total_kwh > 0]:
        report.say(f"The largest users then were {say_largest(report, users)}.")

    saving = None
    if tariff is None:
        report.note("No tariff is set, so these may not be your own peak hours.")
    elif found.subject.flow not in ("solar", "export"):
        is_netted = tariff.on(found.period.last).is_netted
        saving = _say_saving(report, timeline, np.minimum(inside.kwh, import_kwh), price, is_netted)
    all_hours = timeline.by_hour(load.hours)
    parts = {"Peak": inside, "Other hours": outside}
    bars = {name: ratio(timeline.by_hour(part.kwh), all_hours) for name, part in parts.items()}
    title = f"{found.subject.noun} by hour of the day, {found.period}"
    return PeakHours(
        **report.fields(chart("stacked_bar", title, "kW", HOURS, bars)),
        coverage=found.coverage,
        peak_kwh=round(inside.total_kwh, 4),
        peak_percent=tidy(share),
        intensity=tidy(intensity),
        from_tariff=from_tariff,
        most_saving=saving,
        appliances=appliances,
    )


def peak_slots(found: Study, tariff: Tariff) -> Mask:
    """Empty if the tariff has one price all day."""
    biller, price, _ = _priced(found, tariff)
    return _tariff_peak(biller, found.timeline, price) if biller else ~found.timeline.everything


def _priced(found: Study, tariff: Tariff | None) -> tuple[Biller | None, Floats, Floats]:
    """A biller, and each slot's marginal price (NaN if unknown) and import."""
    readings, edges_s = found.readings, found.timeline.edges_s
    price = np.full(len(edges_s) - 1, np.nan)
    if tariff is None:
        return None, price, found.load.kwh
    flows = Flows(edges_s[:-1], edges_s[1:], found.load.kwh, 0 * found.load.kwh)
    import_kwh, kept = found.load.kwh, found.timeline.everything
    if readings.imported or readings.consumption:
        metered, imported = on_grid(flows_of(readings), found.grid)
        if imported.measured.any():
            flows, import_kwh, kept = metered, imported.kwh, imported.measured
    biller = biller_for(found.household, tariff, flows)
    price[kept] = interval_prices(biller).marginal
    return biller, price, import_kwh


def _tariff_peak(biller: Biller, timeline: SlotGrid, price: Floats) -> Mask:
    """In each season that has more than one price, the periods that have its highest."""
    peak, starts_s = ~timeline.everything, timeline.edges_s[:-1]
    for runs in (meter.timeline for meter in biller.meters):
        slots = np.arange(*np.searchsorted(starts_s, runs.edges_s[[0, -1]]))
        if runs.rates.series:
            peak[slots] = _dearest_of_each_day(timeline, price)[slots]
            continue
        prices = runs.rates.price_table()
        dearest = prices == prices.max(axis=(1, 2), keepdims=True)
        dearest &= prices > prices.min(axis=(1, 2), keepdims=True)
        run = np.searchsorted(runs.edges_s, starts_s[slots], "right") - 1
        peak[slots] = dearest.take(runs.cell[run])
    return peak


def _dearest_of_each_day(timeline: SlotGrid, price: Floats) -> Mask:
    order = np.lexsort((-np.nan_to_num(price, nan=-np.inf), timeline.day))
    first_slot = np.searchsorted(timeline.day, timeline.day)
    dearest = np.empty(len(order), dtype=bool)
    dearest[order] = np.arange(len(order)) - first_slot < _DEAREST_SLOTS
    return dearest & (price > _lowest_of_the_day(timeline, price))


def _lowest_of_the_day(timeline: SlotGrid, price: Floats) -> Floats:
    first_slots = np.flatnonzero(np.diff(timeline.day, prepend=-1))
    return np.fmin.reduceat(price, first_slots)[timeline.day]


def _describe(peak: Mask, timeline: SlotGrid) -> str:
    counts = timeline.by_hour(peak)
    usual = np.flatnonzero(counts >= 0.25 * counts.max())
    varies = np.ptp(counts[counts > 0]) > 0.02 * counts.max()
    is_weekend = timeline.weekday >= 5
    days = " on weekdays" if is_weekend.any() and not peak[is_weekend].any() else ""
    return f"{'mostly within ' if varies else ''}{hour_ranges(usual)}{days}"


def _say_saving(
    report: Report, timeline: SlotGrid, bought_kwh: Floats, price: Floats, is_netted: bool
) -> float | None:
    if not np.isfinite(price).any():
        report.note("The tariff begins after these days, so they have no prices.")
        return None
    premium = np.nan_to_num(price - _lowest_of_the_day(timeline, price))
    saving = round(float((np.maximum(bought_kwh, 0) * premium).sum()), 2)
    amount = report.money("most that moving it would save", saving)
    if is_netted and saving == 0 and premium.max() > 0:
        report.say(f"Net-metering credit already covers it, so moving it would save {amount}.")
    elif premium.max() < 1e-9:
        report.say(f"Your energy price is the same all day, so moving it would save {amount}.")
    else:
        report.say(
            f"Moving all of it that you bought to each day's cheapest hours would have saved "
            f"{amount}; in practice only some of it can move."
        )
    return saving
