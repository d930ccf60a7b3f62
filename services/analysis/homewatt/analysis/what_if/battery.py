"""Adding a battery, run by the control service's planner."""

from collections.abc import Callable

import numpy as np

from homewatt.analysis.insight.rebilling import Scenario
from homewatt.analysis.insight.report import Report
from homewatt.analysis.insight.timeline import SLOT_H, SLOT_S
from homewatt.analysis.what_if.inputs import AddBattery
from homewatt.analysis.what_if.outcome import FLAT, WhatIf, effect, need_hours, outcome, saving_of
from homewatt.shared.contracts.control import BatteryDispatch, DispatchBattery

_ROUND_TRIP = 0.9


def add_battery(
    lived: Scenario, asked: AddBattery, dispatch: Callable[[DispatchBattery], BatteryDispatch]
) -> WhatIf:
    report = Report(lived.household.home)
    assumptions = ["The worth of backup power and of any utility program is not counted."]
    after, delivered_kwh = lived, 0.0
    if lived.timing_matters:
        need_hours(lived, "a battery")
        net_kw = (lived.flows.import_kwh - lived.flows.export_kwh) / SLOT_H
        if lived.flows.controlled_kwh is not None:  # on a circuit that no battery feeds
            net_kw -= lived.flows.controlled_kwh / SLOT_H
        plan = dispatch(
            DispatchBattery(
                step_minutes=SLOT_S // 60,
                net_load_kw=net_kw.round(4).tolist(),
                import_price=lived.prices.marginal.round(5).tolist(),
                export_price=lived.prices.export.round(5).tolist(),
                capacity_kwh=asked.kwh,
                power_kw=asked.kw,
                round_trip_efficiency=_ROUND_TRIP,
            )
        )
        cycled = lived.with_load(SLOT_H * np.subtract(plan.charge_kw, plan.discharge_kw))
        if saving_of(lived, cycled) > 0:  # otherwise its owner would leave it idle
            after, delivered_kwh = cycled, SLOT_H * sum(plan.discharge_kw) * lived.to_a_year
        assumptions.append(
            f"It charges and discharges at up to {asked.kw:g} kW, gives back {_ROUND_TRIP:.0%} of "
            "what it takes, and never sells to the grid. It is run knowing the day ahead exactly, "
            "so a real one saves somewhat less."
        )
        if lived.rates.demand:
            assumptions.append("It follows energy prices alone, and does not aim to cut demand.")

    answer = effect(report, saving_of(lived, after))
    because = "" if lived.timing_matters else f", because {FLAT}"
    report.say(f"A battery of {report.given('size', asked.kwh, 'kWh')} {answer}{because}.")
    if delivered_kwh:
        report.say(f"It would supply {report.kwh('supplied a year', delivered_kwh)} of your use.")
    elif lived.timing_matters and lived.spare_credit.any():
        report.say("Net-metering credit already covers the hours in which it would help.")
    elif lived.timing_matters:
        report.say("Your energy prices differ too little to make up for its losses.")
    return outcome(report, lived, after, assumptions, asked.price)
