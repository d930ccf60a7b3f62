"""The battery's policy against the exact solver, and the backtest against the live controller."""

import random
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from homewatt.analysis.battery_replay import PastDays, replay
from homewatt.control.autopilot.controller import decide
from homewatt.control.autopilot.plan import Situation
from homewatt.control.devices.kinds import typical_device
from homewatt.control.planning.problem import Battery, Problem
from homewatt.control.planning.solver import solve
from homewatt.control.proposals.mandate import Mandate, Terms
from homewatt.shared.contracts.analysis import Forecast, Prices, Spread
from homewatt.shared.domain.battery.outlook import Outlook, odds_now
from homewatt.shared.domain.battery.policy import FOLLOW, Policy, Storage
from homewatt.shared.domain.battery.unpublished import unpublished_after
from homewatt.shared.home import Home

MIDNIGHT, STEP = datetime(2025, 7, 7, tzinfo=UTC), timedelta(minutes=15)


@pytest.mark.parametrize("seed", range(3))
def test_with_a_certain_load_its_modes_come_close_to_the_solvers_optimum(seed):
    dice, storage = random.Random(seed), Storage(10, 5, 0.95)
    net_kw = np.repeat([dice.uniform(0.3, 2) - 3 * (10 <= hour < 14) for hour in range(24)], 4)
    buy, sell = np.repeat([dice.uniform(0.05, 0.5) for _ in range(24)], 4), np.full(96, 0.03)
    outlook = Outlook(0.25, buy, sell, net_kw[:, None], net_kw, 0)
    policy, setting, stored_kwh, grid_kw = Policy(storage, outlook, goes_on=False), FOLLOW, 0, []
    for step, kw in enumerate(net_kw):
        setting = policy.choose(step, stored_kwh, np.ones(1), setting)
        moved_kwh, stored_kwh = storage.step(setting, stored_kwh, kw / 4, 0.25)
        grid_kw.append(kw + 4 * moved_kwh)
    battery = dict.fromkeys(("charge_efficiency", "discharge_efficiency"), 0.95)
    battery |= {"charge_kw": 5, "discharge_kw": 5, "soc_start": 0, "soc_min": 0, "soc_max": 1}
    problem = Problem(
        step_minutes=15,
        import_price=buy,
        export_price=sell,
        base_load_kw=net_kw.clip(0),
        solar_kw=(-net_kw).clip(0),
        import_limit_kw=99,
        export_limit_kw=99,
        battery=Battery(capacity_kwh=10, soc_end=None, may_export=False, **battery),
    )
    without, best = outlook.cost_of(net_kw), solve(problem).cost
    assert 0.96 < (without - outlook.cost_of(np.array(grid_kw))) / (without - best) <= 1.001


def spread(**more):
    levels_kw = [
        [0.3 + level * (0.1 + 0.2 * (hour % 24 > 6)) for level in range(5)] for hour in range(48)
    ]
    return Spread(start=MIDNIGHT, levels_kw=levels_kw, highest_kw=[3] * 48, persistence=0.8, **more)


def test_todays_error_moves_the_odds_and_fades_while_readings_are_missing():
    high, stale = (odds_now(spread(seen_kw=[9, *[None] * hours])) for hours in (0, 20))
    assert high[-1] > 0.5 and stale == pytest.approx([0.2] * 5, abs=0.01)


def test_each_recent_day_is_moved_with_the_market_and_estimates_are_left_out():
    buy = [9, 9, np.nan, 1, 5, 5, 1, 3, 3, 5, 5, 7]  # days of two steps; the last averages 6
    known = np.array([buy, [0.05] * 12])
    found = unpublished_after(known, 0, 2)
    # Midnight moves as its eve's last price has since. Noon: half so, half by 60% of the mean.
    assert found.import_price.round(6).tolist() == [[3, 7, 7], [4.3, 8.2, 8.6]]
    assert found.export_price == pytest.approx(0.05)
    assert unpublished_after(known[:, 2 * 3 :], 0, 2) is None


def test_it_leaves_room_for_a_free_hour_that_comes_daily_but_never_at_the_same_time():
    """Each hour's mean price is far above today's, so a plan on the mean fills up."""
    days = np.full((6, 24), 0.3)
    days[range(6), range(6)] = 0
    ways = unpublished_after(np.array([days.ravel(), np.zeros(144)]), 24, 24)
    buy, load_kw = np.append(np.full(24, 0.1), days.mean(axis=0)), np.full(48, 0.2)

    def held_at_midnight_kwh(unpublished):
        outlook = Outlook(1, buy, 0 * buy, load_kw[:, None], load_kw, 0, unpublished=unpublished)
        policy, setting, stored_kwh = Policy(Storage(10, 5, 1), outlook, goes_on=False), FOLLOW, 0
        for step in range(24):
            setting = policy.choose(step, stored_kwh, np.ones(1), setting)
            stored_kwh = policy.storage.step(setting, stored_kwh, 0.2, 1)[1]
        return stored_kwh

    assert held_at_midnight_kwh(None) == pytest.approx(24 * 0.2, abs=0.3)
    assert 0.5 < held_at_midnight_kwh(ways) < 1.5  # five hours' use, at most, is needed


@pytest.mark.parametrize("come_daily", [False, True])
def test_the_backtest_chooses_as_the_live_controller_does(come_daily):
    """The live one solves again at every step."""
    dice, days = random.Random(4), 4
    net_kwh = [dice.uniform(0.05, 0.3) for _ in range(96 * days)]
    buy = [0.1 if step % 96 < 12 else 0.2 + 0.2 * (step % 96 < 30) for step in range(96 * days)]
    buy += [dice.uniform(0.5, 0.9) for _ in range(96 * 15)]  # the days before, counted backwards

    def prices(first, stop, published=96 * days):
        lists = {
            "import_price": [buy[step] for step in range(first, stop)],
            "export_price": [0] * (stop - first),
            "estimated": [step >= published for step in range(first, stop)],
        }
        names = {"tariff_name": "", "fingerprint": ""}
        start = MIDNIGHT + first * STEP
        return Prices(start=start, step_minutes=15, **lists | names)

    edges_s = [int((MIDNIGHT + step * STEP).timestamp()) for step in range(96 * days + 1)]
    past = PastDays(
        start_s=edges_s[:32],
        end_s=edges_s[1:33],
        net_kwh=net_kwh[:32],
        prices=prices(0, 96 * days),
        earlier_prices=prices(-96 * 15, 0),
        prices_come_daily=come_daily,
        midnights_s=edges_s[::96],
        spreads=[spread()] * days,
    )
    battery, storage = typical_device("battery", MIDNIGHT), Storage(13.5, 5, 0.95)
    terms = Terms(devices=["battery"], until=date(2025, 8, 1))
    mandate = Mandate(id="", terms=terms, grants=[], lines=[], proposed_at=MIDNIGHT)
    plan, stored_kwh, live_kwh = None, 0, []
    for step in range(32):
        now, seen_kw = MIDNIGHT + step * STEP, np.reshape(net_kwh, (-1, 4)).sum(axis=1)[: step // 4]
        battery.state |= {"charge_percent": stored_kwh / 0.135, "reserve_percent": 0}
        nothing = {"base_load_kw": [], "solar_kw": [], "fingerprint": ""}
        forecast = Forecast(start=now, step_minutes=15, spread=spread(seen_kw=seen_kw), **nothing)
        home = Home(id="", name="", timezone="UTC")
        history = prices(step - 96 * 15, 192, 96) if come_daily else None
        known = home, now, mandate, [battery], prices(step, 192, 96), forecast
        plan = decide(Situation(*known, last=plan, price_history=history))
        setting = FOLLOW._make(plan.battery.settings[0])
        moved_kwh, stored_kwh = storage.step(setting, stored_kwh, net_kwh[step], 0.25)
        live_kwh.append(moved_kwh)
    assert min(live_kwh) < 0 < max(live_kwh)
    assert replay(storage, past).battery_kwh[:32] == pytest.approx(live_kwh, abs=1e-6)
