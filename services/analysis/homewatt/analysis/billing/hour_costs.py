"""What the energy used in some hours, or on some kinds of day, cost."""

from dataclasses import replace
from typing import Literal

import numpy as np

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.appliance_costs import RULE, price_of_use, used_kwh_of
from homewatt.analysis.billing.prices import interval_prices
from homewatt.analysis.insight.inputs import Selection
from homewatt.analysis.insight.peak_hours import peak_slots
from homewatt.analysis.insight.study import Household, Insight, study
from homewatt.shared.errors import Invalid


class Hours(Selection):
    priced: Literal["peak", "off_peak"] | None = None


def hour_costs(account: Account, asked: Hours) -> Insight:
    found = study(Household(account.home, account.today, account.readings), asked)
    if asked.priced:
        peak = peak_slots(found.timed(), account.tariff)
        if not peak.any():
            raise Invalid("Your tariff has the same price all day, so it has no peak hours.")
        side = "in" if asked.priced == "peak" else "outside"
        found = found.only(peak if asked.priced == "peak" else ~peak)
        found = replace(found, filters=f"{side} peak hours {found.filters}".strip())
    edges_s = found.timeline.edges_s
    flows = account.flows.within(int(edges_s[0]), int(edges_s[-1]))
    if not len(flows.start_s):
        raise account.nothing_to_bill(found.period)
    prices = interval_prices(account.biller(), flows.start_s, flows.end_s)
    if not np.isfinite(prices.average).any():
        raise account.nothing_to_bill(found.period)
    price = price_of_use(prices, flows, used_kwh_of(flows, np.zeros(len(flows.start_s))))
    so_far_kwh = np.concatenate([[0], np.cumsum(np.nan_to_num(found.load.kwh))])
    kwh = np.interp(flows.end_s, edges_s, so_far_kwh) - np.interp(
        flows.start_s, edges_s, so_far_kwh
    )
    report = found.report()
    cost, used = report.money("Cost", (kwh * price).sum()), report.kwh("Energy", kwh.sum())
    report.say(f"{found.subject.noun} {found.during} cost {cost}, for {used}.")
    report.note(RULE)
    return Insight(**report.fields(), coverage=found.coverage)
