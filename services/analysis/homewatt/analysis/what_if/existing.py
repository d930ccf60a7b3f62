"""What the home already has: taking it away, and when it pays for itself."""

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.slot_grid import SLOT_H
from homewatt.analysis.study.subjects import spoken
from homewatt.analysis.what_if.evidence import Evidence, not_metered
from homewatt.analysis.what_if.item import Item, after_rebates, spread
from homewatt.analysis.what_if.outcome import (
    WhatIf,
    finished,
    is_priced,
    kwh_saved,
    need_hours,
    payback_years,
    saving_of,
)
from homewatt.analysis.what_if.panels import output_kwh
from homewatt.shared.contracts.purchases import AddSolar, Owned, Removal
from homewatt.shared.errors import Invalid

_PEAK_KW_A_RATED_KW = 0.8  # the model's inverter limit, less a little


class Removed(Item):
    def __init__(self, known: Evidence, asked: Removal) -> None:
        lived = known.lived
        self.solar_kwh: Floats | None = None
        self.added_kwh = np.zeros(len(lived.slots))
        self.who = f"the {spoken(asked.what)}"
        if asked.what == "solar":
            self.solar_kwh, self.assumptions = _own_solar_kwh(known, asked)
            self.who = "your panels"
        elif asked.what == "battery":
            self.added_kwh, self.who = -_own_battery_kwh(lived), "your battery"
            self.assumptions = ["Without it, use and solar meet at the meter as they happen."]
        elif asked.kwh_per_year:
            if asked.kwh_per_year > lived.use_kwh.sum() * lived.to_a_year:
                raise Invalid("That is more than the whole home uses in a year. Check the kWh.")
            self.added_kwh = -spread(lived, asked.kwh_per_year, lived.use_kwh)
            self.assumptions = [f"The use of {self.who} is spread over the day as the home's is."]
        elif use := known.use_of(asked.what):
            self.added_kwh, self.who, self.assumptions = -use.kwh, use.who, [use.assumption]
        else:
            raise not_metered(self.who)
        self.label = f"doing without {self.who}"

    def apply(self, before: Scenario) -> Scenario:
        if self.solar_kwh is not None:
            return before.with_solar(-self.solar_kwh)
        return before.with_load(self.added_kwh)

    def subject(self, report: Report) -> str:
        return self.label

    def explain(self, report: Report, before: Scenario, after: Scenario) -> None:
        if self.solar_kwh is not None:
            made = report.kwh("output a year", float(self.solar_kwh.sum()) * before.to_a_year)
            if before.flows.solar_kwh is not None:
                report.say(f"They make {made} a year.")
            else:
                report.say(
                    f"They make an estimated {made} a year. Your meter sees only what you export, "
                    "so all of this is rough."
                )
        elif self.who != "your battery" and is_priced(before):
            used = report.kwh("use a year", -float(self.added_kwh.sum()) * before.to_a_year)
            report.say(f"It uses {used} a year.")


def pay_off(known: Evidence, asked: Owned) -> WhatIf:
    """The home's bills without its panels or battery, less its bills with them."""
    lived, removed = known.lived, Removed(known, Removal(what=asked.equipment, kw=asked.kw))
    without, report = removed.apply(lived), Report(lived.household.home)
    s = "s" * (asked.equipment == "battery")
    price = after_rebates(asked.price, asked)
    saving = saving_of(without, lived) + (asked.other_saving or 0)
    if not is_priced(lived):
        kwh = report.kwh("kWh saved a year", kwh_saved(without, lived))
        report.say(f"{removed.who} cut{s} what you buy by {kwh} a year.")
        removed.explain(report, lived, without)
        report.say("Add your tariff to see this in money, and the payback.")
        return _with_and_without(finished(report, lived, without, removed.assumptions))

    if (years := payback_years(price, saving)) is not None:
        length = report.amount("payback", years, "years")
        paid, when = report.money("price", price or 0), ""
        if asked.year:
            due = int(asked.year + 0.5 + years)
            report.fact("year paid off", str(due))
            when = f", so {'by' if due < lived.household.today.year else 'in'} about {due}"
        itself = "itself" if s else "themselves"
        report.say(f"At {paid}, {removed.who} pay{s} for {itself} in {length}{when}.")
    saved = report.money("saving a year", saving)
    bills = report.money(f"bills a year without {removed.who}", without.yearly_cost)
    them = "it" if s else "them"
    report.say(f"{removed.who} save{s} {saved} a year.")
    if not lived.is_short:
        report.say(f"Without {them} your bills would be {bills}.")
    if price is not None and years is None:
        report.say("At that rate the price is never paid back.")
    removed.explain(report, lived, without)
    report.note(f"The baseline is {lived.name}.")
    assumptions = [*removed.assumptions, "Every year is taken to be like this one, on this tariff."]
    result = finished(report, lived, without, assumptions)
    result.payback_years = years
    return _with_and_without(result)


def _with_and_without(result: WhatIf) -> WhatIf:
    """Its `after` is the home without the equipment."""
    assert result.chart
    result.chart.title = result.chart.title.replace("now and after", "with and without")
    result.chart.series[1].name = "Without"
    return result


def _own_solar_kwh(known: Evidence, asked: Removal) -> tuple[Floats, list[str]]:
    """As metered, or else modelled, and never less than what was exported."""
    lived, flows = known.lived, known.lived.flows
    if flows.solar_kwh is not None and flows.solar_kwh.any():
        return flows.solar_kwh, []
    if not flows.export_kwh.any():
        raise Invalid(
            "These readings show no solar output and no exports, so I can't tell what your panels "
            "save. Import your inverter's file, or a utility file that has exports.",
            code="NOT_METERED",
        )
    need_hours(lived, "solar")
    is_night = lived.year.timeline.between(20, 6)[lived.slots]
    quiet_kwh = float(np.median(flows.import_kwh[is_night])) if is_night.any() else 0
    size = "as you said"
    if not (size_kw := asked.kw):
        # At its highest, export is the panels' peak less what the home uses when it is quiet.
        peak_kw = (float(np.quantile(flows.export_kwh, 0.999)) + quiet_kwh) / SLOT_H
        size_kw = float(np.clip(round(peak_kw / _PEAK_KW_A_RATED_KW, 1), 0.1, 200))
        size = "going by your highest exports"
    sky_kwh, _, assumptions = output_kwh(lived, AddSolar(kw=size_kw), known.weather, as_lived=True)
    # The exports are known, so only what was used at home is estimated: the rest of the modelled
    # output, but at least the home's quiet use while it exported.
    shape = np.where(flows.export_kwh > 0, 1, sky_kwh / max(1e-9, sky_kwh.max()))
    at_home_kwh = max(sky_kwh.sum() - flows.export_kwh.sum(), quiet_kwh * shape.sum())
    kwh = flows.export_kwh + spread(lived, float(at_home_kwh) * lived.to_a_year, shape)
    estimate = (
        f"Your meter does not see what the panels make, so that is estimated for {size_kw:g} kW, "
        f"{size}. Import your inverter's file for the real figure."
    )
    return kwh, [estimate, *assumptions]


def _own_battery_kwh(lived: Scenario) -> Floats:
    """Into the battery, in each slot: what came to the home and was not used."""
    readings, flows = lived.year.readings, lived.flows
    if not (readings.has_battery and readings.consumption and readings.imported):
        raise Invalid(
            "These readings do not show a battery at work, so I can't price yours. Import the file "
            "from its own app, with the home's use and the grid.",
            code="NOT_METERED",
        )
    need_hours(lived, "a battery")
    use = lived.year.grid(readings.consumption)
    came_kwh = (
        flows.import_kwh - flows.export_kwh + (0 if flows.solar_kwh is None else flows.solar_kwh)
    )
    stored_kwh: Floats = (came_kwh - use.kwh[lived.slots]) * use.measured[lived.slots]
    return stored_kwh
