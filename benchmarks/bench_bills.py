"""A year of 15-minute bills beside NREL-PySAM's Utilityrate5, and a hundred tariffs ranked.

Both engines start from a tariff that they have read and two arrays in memory, load and solar, and
end with twelve monthly bills. A re-bill, which is what rankings and what-ifs repeat, gives new
arrays to an engine that is set up for the tariff; a first bill includes that setting up. PySAM is
given lists, its fastest input. Each time is the median CPU time of a call, in the best of several
rounds that alternate between the engines.
"""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from datetime import UTC, date, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from benchmarks.peers import peer_python
from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.engine import Biller
from homewatt.analysis.billing.projection import project
from homewatt.analysis.billing.ranking import Offer, rank_tariffs
from homewatt.analysis.billing.statements import statement
from homewatt.analysis.end_uses.appliance_costs import appliance_costs
from homewatt.analysis.readings.flows import flows_of
from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.study.inputs import Circuits
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.tariffs.own_format import checked
from homewatt.analysis.tariffs.schedule import build_schedule
from homewatt.analysis.tariffs.urdb import urdb_rates
from homewatt.shared.home import Home
from tests.analysis_shortcuts import bill_readings

STEPS, RUNS, ROUNDS = 35_040, 15, 4
TIMES_FASTER, RANKING_S, SKILL_S = 10, 0.5, 0.05
KINDS = ("flat", "tiers", "time of use", "time of use, tiers, demand")
FLEXIBLE = ("ev_charger", "water_heater", "pool_pump", "dishwasher", "washer", "dryer")

PEER = """
import json, statistics, sys, time
import PySAM.Utilityrate5 as utilityrate
from PySAM.UtilityRateTools import URDBv8_to_ElectricityRates

job = json.load(sys.stdin)

def set_up(rates):
    model = utilityrate.new()
    model.ElectricityRates.assign(rates)
    model.Lifetime.assign(
        {"analysis_period": 1, "inflation_rate": 0, "system_use_lifetime_output": 0}
    )
    model.SystemOutput.degradation = [0]
    return model

def bill(model):
    model.Load.load, model.SystemOutput.gen = job["load_kw"], job["solar_kw"]
    model.execute(0)
    return model.Outputs.year1_monthly_utility_bill_w_sys

def cpu_s(work):
    times = []
    for _ in range(job["runs"]):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return statistics.median(times)

rates = URDBv8_to_ElectricityRates(job["urdb"])
rates.update(ur_metering_option=job["option"], rate_escalation=[0])
model = set_up(rates)
print(json.dumps([cpu_s(lambda: bill(model)), cpu_s(lambda: bill(set_up(rates))), bill(model)]))
"""


def year_of_readings() -> Readings:
    random = np.random.default_rng(1)
    start_s = int(datetime(2018, 1, 1, tzinfo=UTC).timestamp()) + 900 * np.arange(STEPS)
    end_s, hour = start_s + 900, np.arange(STEPS) % 96 / 4
    names = [*FLEXIBLE, *(f"room {number}" for number in range(10))]
    circuits = {name: np.where(random.random(STEPS) < 0.04, 0.5, 0.0) for name in names}
    solar = np.maximum(np.sin((hour - 6) * np.pi / 12), 0) * random.random(STEPS)
    return Readings(
        consumption=Series(start_s, end_s, sum(circuits.values(), 0.1 * random.random(STEPS))),
        solar=Series(start_s, end_s, solar),
        circuits={name: Series(start_s, end_s, kwh) for name, kwh in circuits.items()},
    )


def urdb_tariff(kind: str, variant: int, dgrules: str) -> dict[str, Any]:
    """Variants differ in their prices and peak hours."""
    peak = range(13 + variant % 5, 19 + variant % 3) if "time of use" in kind else range(0)
    weekdays = [[(h in peak) * (1 + (4 < m < 9)) for h in range(24)] for m in range(12)]
    weekends = [[0] * 24] * 12
    periods = []
    for price in (0.1, 0.2, 0.3)[: 3 if peak else 1]:
        tier = {"rate": price + variant / 2000, "sell": 0.05, "unit": "kWh"}
        above = {**tier, "rate": tier["rate"] + 0.04}  # type: ignore[operator]
        periods.append([{**tier, "max": 500}, above] if "tiers" in kind else [tier])
    tariff = {
        "name": f"{kind} {variant}",
        "energyratestructure": periods,
        "energyweekdayschedule": weekdays,
        "energyweekendschedule": weekends,
        "fixedchargefirstmeter": 10,
        "fixedchargeunits": "$/month",
        "dgrules": dgrules,
    }
    if "demand" in kind:
        tariff["demandratestructure"] = [[{"rate": rate}] for rate in (0, 5, 9)]
        tariff |= {"demandweekdayschedule": weekdays, "demandweekendschedule": weekends}
    return tariff


def ours(urdb: dict[str, Any]) -> Tariff:
    return checked([urdb_rates(urdb)])


def cpu_s(work: Callable[[], object], runs: int = RUNS) -> float:
    times = []
    for _ in range(runs):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return statistics.median(times)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def beside_pysam(readings: Readings, kind: str, dgrules: str, option: int) -> None:
    assert readings.consumption and readings.solar
    urdb = urdb_tariff(kind, 0, dgrules)
    job = {
        "urdb": urdb,
        "option": option,
        "runs": RUNS,
        "load_kw": (4 * readings.consumption.kwh).tolist(),
        "solar_kw": (4 * readings.solar.kwh).tolist(),
    }
    command = [str(peer_python("NREL-PySAM==7.1.1.post1")), "-c", PEER]
    tariff, zone = ours(urdb), ZoneInfo("UTC")  # PySAM knows no clock changes
    biller = Biller(tariff, flows_of(readings), zone)
    rounds = []
    for _ in range(ROUNDS):
        peer = subprocess.check_output(command, input=json.dumps(job), text=True)
        *peer_s, peer_bills = json.loads(peer)
        again_s = cpu_s(lambda: biller.bills(flows_of(readings)), 10 * RUNS)
        first_s = cpu_s(lambda: bill_readings(readings, tariff, zone), 10 * RUNS)
        rounds.append([again_s, first_s, *peer_s])
    again_ms, first_ms, peer_again_ms, peer_first_ms = 1000 * np.min(rounds, axis=0)
    gap = max(abs(a.total - b) for a, b in zip(biller.bills(), peer_bills, strict=True))
    print(
        f"  {kind}; {dgrules.lower()} (bills within ${gap:.2f})\n"
        f"    re-bill {again_ms:.2f} ms, PySAM {peer_again_ms:.1f} ms: "
        f"{peer_again_ms / again_ms:.1f}x, "
        f"{verdict(peer_again_ms / again_ms >= TIMES_FASTER and gap < 0.05)}; "
        f"first bill {first_ms:.2f} ms, PySAM {peer_first_ms:.1f} ms: "
        f"{peer_first_ms / first_ms:.1f}x, {verdict(peer_first_ms / first_ms >= TIMES_FASTER)}"
    )


def skills(readings: Readings) -> None:
    home = Home(id="bench", name="bench", timezone="America/Chicago")
    rules = "Net Billing Instantaneous", "Net Metering"
    tariffs = [ours(urdb_tariff(KINDS[n % 4], n, rules[n // 4 % 2])) for n in range(101)]
    offers = [Offer(str(n), "candidate", tariff) for n, tariff in enumerate(tariffs[:100])]
    account = partial(Account, home, date(2018, 12, 20), readings)

    def rank() -> None:
        build_schedule.cache_clear()
        rank_tariffs(account(tariffs[100]), offers)

    took_s = cpu_s(rank, 5)
    print(
        f"100 tariffs ranked, as lived and with 6 loads moved: {took_s:.2f} s "
        f"(target {RANKING_S} s): {verdict(took_s < RANKING_S)}"
    )
    answers: dict[str, Callable[[Account], object]] = {
        "Bills": lambda each: statement(each, each.span),
        "Projected bill": project,
        "Cost by appliance": lambda each: appliance_costs(each, Circuits()),
    }
    for name, answer in answers.items():
        took_s = cpu_s(partial(lambda run: run(account(tariffs[3])), answer))
        print(
            f"{name}, a year of 16 circuits: {1000 * took_s:.1f} ms "
            f"(target {1000 * SKILL_S:.0f} ms): {verdict(took_s < SKILL_S)}"
        )


if __name__ == "__main__":
    year = year_of_readings()
    print(f"A year of 15-minute bills (target: {TIMES_FASTER}x faster than PySAM)")
    for each in KINDS:
        beside_pysam(year, each, "Net Metering", 0)
        beside_pysam(year, each, "Net Billing Instantaneous", 2)
    skills(year)
