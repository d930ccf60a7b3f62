"""The controller: what is known at one moment goes in, and each device's course comes out.

Loads are scheduled first, and the battery then works around them. Nothing here has a side effect.
"""

import hashlib
from dataclasses import replace
from statistics import median

import numpy as np

from homewatt.control.autopilot.loads import Loads
from homewatt.control.autopilot.plan import BatteryCourse, Course, Plan, Situation
from homewatt.control.autopilot.reasons import intents_of
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.day import STEP, STEP_HOURS, STEPS, Day, runs
from homewatt.control.planning.home.jobs import full_power_kw, kwh_per_percent
from homewatt.control.planning.home.thermal import HeatStore
from homewatt.control.planning.points import Floats
from homewatt.control.proposals.mandate import Terms, keeps_its_reserve
from homewatt.control.proposals.model import Basis
from homewatt.control.proposals.plan_requests import PlanSettings
from homewatt.shared.contracts.analysis import Prices
from homewatt.shared.domain.battery.outlook import Outlook, by_step, odds_now
from homewatt.shared.domain.battery.policy import FOLLOW, Mode, Policy, Setting, Storage
from homewatt.shared.domain.battery.unpublished import Unpublished, published, unpublished_after

_UNSEEN_HOURS = 0.1  # for which a battery may run on between two looks
_CLEARLY_SPARE_KW = 0.5
_NOTICEABLE_C = 0.3
_OTHERS_GO_ON_STEPS = 4
_LEAST_SUNNY_STEPS = 4
_STILL_SUNNY = 0.7  # of the rate that a car is already taking


def decide(situation: Situation) -> Plan:
    outlook, odds = _outlook(situation)
    home_kw = outlook.expected_kw(odds)
    day = _day(situation, home_kw)
    loads = Loads(situation, day, outlook.highest_kw.tolist())
    last, news = situation.last, _news(situation)
    passed = (day.start - last.start) // STEP if last else 0
    kept = {name: each.later(passed) for name, each in last.courses.items()} if last else {}
    courses = loads.schedule(kept, afresh=not last or last.news != news)

    def padded(kw: list[float]) -> Floats:
        return np.pad(kw, (0, outlook.steps - STEPS))

    # Beyond a day, a thermostat is taken to do as on the day before.
    idle_kw = np.resize(np.subtract(day.base_load_kw, home_kw[:STEPS]), outlook.steps)
    added_kw, unaided_kw = idle_kw.copy(), idle_kw.copy()
    for name, store in loads.stores.items():
        added_kw += np.resize(courses[name].kw, outlook.steps)
        unaided_kw += np.resize(store.replay([store.normal_c] * STEPS)[0], outlook.steps)
        _follow_twins(loads, name, courses[name], kept.get(name), passed)
    left_alone_kw = home_kw + unaided_kw
    battery = next((each for each in situation.devices if each.kind == "battery"), None)
    for name, device in loads.jobs.items():
        if situation.mandate.terms.spare_solar and device.kind == "ev_charger":
            spare_kw = -(home_kw + added_kw)[:STEPS]
            courses[name].spare_kw = _from_spare(device, battery, day, spare_kw, kept.get(name))
        added_kw += padded(courses[name].drawn_kw)
        unaided_kw += padded(as_soon_as_it_can(sum(courses[name].drawn_kw), full_power_kw(device)))

    grid_kw, unaided_grid_kw = home_kw + added_kw, home_kw + unaided_kw
    course, left_worth = None, 0.0
    if battery:
        outlook = outlook.with_load(added_kw)
        for name, store in loads.stores.items():
            outlook.highest_kw[:STEPS] += _surge_kw(store, courses[name])
        policy = Policy(storage_of(battery, situation.mandate.terms), outlook)
        course = _battery_course(situation, battery, policy, odds, grid_kw)
        following_kw = _following_kw(policy.storage, _stored_kwh(battery), unaided_grid_kw)
        grid_kw, unaided_grid_kw = grid_kw + course.kw, unaided_grid_kw + following_kw
        more_kw = policy.storage.gain_kwh(np.array(course.kw)).sum()
        more_kw -= policy.storage.gain_kwh(np.array(following_kw)).sum()
        left_worth = more_kw * STEP_HOURS * policy.worth_at_end()
    saving = outlook.cost_of(unaided_grid_kw) - outlook.cost_of(grid_kw) + left_worth
    plan = Plan(
        start=day.start,
        news=news,
        import_price=situation.prices.import_price,
        export_price=situation.prices.export_price,
        home_kw=left_alone_kw.round(3).tolist(),
        grid_kw=grid_kw.round(3).tolist(),
        courses=courses,
        battery=course,
        is_limited=situation.import_limit_kw is not None,
        expected_saving=round(saving, 4),
    )
    plan.intents = intents_of(situation, plan, loads.dues, odds)
    return plan


def as_soon_as_it_can(total_kw: float, power_kw: float, steps: int = STEPS) -> list[float]:
    return [min(power_kw, max(0, total_kw - step * power_kw)) for step in range(steps)]


def storage_of(device: Device, terms: Terms) -> Storage:
    """One that cannot be told its reserve is stopped early, since it is seen only now and then."""
    capacity_kwh, power_kw = device.ratings.capacity_kwh or 1, device.ratings.power_kw or 0
    reserve_kwh = max(terms.reserve_percent, device.number("reserve_percent")) * capacity_kwh / 100
    if not keeps_its_reserve(device, terms):
        reserve_kwh += power_kw * _UNSEEN_HOURS
    return Storage(
        capacity_kwh=capacity_kwh,
        power_kw=power_kw,
        efficiency=device.ratings.efficiency,
        reserve_kwh=reserve_kwh,
        wear_per_kwh=terms.wear_per_kwh,
        may_export=terms.battery_may_export,
        takes_a_power=bool(device.can("set_power")),
    )


def _stored_kwh(device: Device) -> float:
    return min(1, device.number("charge_percent") / 100) * (device.ratings.capacity_kwh or 1)


def _outlook(situation: Situation) -> tuple[Outlook, Floats]:
    """With the odds of each level in the first step."""
    prices, forecast = situation.prices, situation.forecast
    steps, spread = len(prices.import_price), forecast.spread
    if spread:
        starts_s = prices.start.timestamp() + STEP.seconds * np.arange(steps, dtype=float)
        (levels_kw, highest_kw), odds = by_step(spread, starts_s), odds_now(spread)
    else:
        highest_kw = np.subtract(forecast.base_load_kw, forecast.solar_kw)
        levels_kw, odds = highest_kw[:, None], np.ones(1)
    outlook = Outlook(
        STEP_HOURS,
        np.array(prices.import_price),
        np.array(prices.export_price),
        levels_kw,
        highest_kw,
        spread.persistence if spread else 0,
        np.inf if situation.import_limit_kw is None else situation.import_limit_kw,
        prices.demand_charges,
        _unpublished(situation),
    )
    others_kw = np.where(np.arange(steps) < _OTHERS_GO_ON_STEPS, situation.others_kw, 0)
    return outlook.with_load(others_kw), odds


def _unpublished(situation: Situation) -> Unpublished | None:
    prices, history = situation.prices, situation.price_history
    if not history:
        return None
    step = [*prices.estimated, True].index(True)
    known = (prices.start - history.start) // STEP + step
    return unpublished_after(published(history)[:, :known], step, STEPS)


def _day(situation: Situation, home_kw: Floats) -> Day:
    """The first 24 hours, as the planner takes them. Solar is netted into the base load."""
    whole = situation.prices
    charges = [x.model_copy(update={"applies": x.applies[:STEPS]}) for x in whole.demand_charges]
    lists = {name: value[:STEPS] for name, value in whole if isinstance(value, list)}
    return Day(
        home=situation.home,
        start=whole.start,
        settings=PlanSettings(import_limit_kw=situation.import_limit_kw),
        prices=Prices(**dict(whole) | lists | {"demand_charges": charges}),
        base_load_kw=home_kw[:STEPS].tolist(),
        solar_kw=[0] * STEPS,
        usual_kw={kind: kw[:STEPS] for kind, kw in situation.forecast.usual_kw.items()},
        basis=Basis(),
    )


def _news(situation: Situation) -> str:
    """The hour stands for the meter's readings and the weather, which come no more often."""
    hour = situation.prices.start.replace(minute=0)
    next_hour = slice(4 - situation.prices.start.minute // 15, None)
    facts = (
        hour,
        situation.mandate.id,
        [device.id for device in situation.devices],
        situation.import_limit_kw,
        situation.prices.import_price[next_hour][: STEPS - 4],
        situation.forecast.solar_kw[next_hour][: STEPS - 4],
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _follow_twins(
    loads: Loads, name: str, course: Course, last: Course | None, passed: int
) -> None:
    """Run the model with the setpoints and without them, since no meter can show the second."""
    store = loads.stores[name]
    if last and last.modelled_c and not passed:
        course.modelled_c, course.extra_kw = last.modelled_c, last.extra_kw
        return
    starts_c = (last and passed == 1 and last.modelled_c) or (store.physics.start_c,) * 2
    steered, alone = (
        replace(store, physics=store.physics.model_copy(update={"start_c": c})).replay(setpoints_c)
        for c, setpoints_c in zip(
            starts_c, (course.setpoints_c, [store.normal_c] * STEPS), strict=True
        )
    )
    course.modelled_c, course.extra_kw = (steered[1][0], alone[1][0]), steered[0][0] - alone[0][0]


def _surge_kw(store: HeatStore, course: Course) -> Floats:
    """What it may draw beyond its model, while it gets ahead or catches up."""
    setpoints_c = np.array(course.setpoints_c)
    is_ahead = store.sign * (setpoints_c - store.normal_c) > 0
    is_behind = store.sign * np.diff(setpoints_c, prepend=store.physics.start_c) > _NOTICEABLE_C
    return np.where(is_ahead | is_behind, store.physics.power_kw - np.array(course.kw), 0)


def _from_spare(
    car: Device, battery: Device | None, day: Day, spare_kw: Floats, last: Course | None
) -> list[float]:
    """One rate for each sunny spell, once the home's battery is likely to be full."""
    rate, power_kw = car.can("set_max_rate"), full_power_kw(car)
    least_kw = min(power_kw, rate.minimum or 0) if rate else power_kw
    room_percent = car.number("charge_limit_percent", 100) - car.number("charge_percent")
    room_kwh = room_percent * (kwh_per_percent(car) or 1)
    first_kwh = (battery.ratings.capacity_kwh or 0) - _stored_kwh(battery) if battery else 0
    is_spare = spare_kw.clip(0).cumsum() * STEP_HOURS >= first_kwh
    is_spare &= np.array(day.prices.export_price) < min(day.prices.import_price)
    kw = [0.0] * STEPS
    for first, stop, is_sunny in runs((is_spare & (spare_kw >= least_kw)).tolist()):
        if is_sunny and stop - first >= _LEAST_SUNNY_STEPS:
            notch_kw = (rate and rate.step) or 0.1
            above_kw = (median(spare_kw[first:stop]) - least_kw) // notch_kw * notch_kw
            kw[first:stop] = [round(min(power_kw, least_kw + above_kw), 3)] * (stop - first)
    if last and last.spare_kw and (taking_kw := last.spare_kw[0]):
        cloudy = np.append(spare_kw < _STILL_SUNNY * taking_kw, True).argmax()
        kw[:cloudy] = [taking_kw] * int(cloudy)
    given_kwh = (np.cumsum(kw) - kw) * STEP_HOURS
    return [each * (given < room_kwh) for each, given in zip(kw, given_kwh.tolist(), strict=True)]


def _battery_course(
    situation: Situation, device: Device, policy: Policy, odds: Floats, net_kw: Floats
) -> BatteryCourse:
    storage, last, terms = policy.storage, situation.last, situation.mandate.terms
    setting = Setting(*last.battery.settings[0]) if last and last.battery else FOLLOW
    stored_kwh, moves = _stored_kwh(device), policy.outlook.transitions()
    course = BatteryCourse(
        device=device.id, floor_percent=100 * storage.reserve_kwh / storage.capacity_kwh
    )
    for step, kw in enumerate(net_kw.tolist()):
        barred: list[Mode] = []
        spare_kwh = stored_kwh - storage.reserve_kwh
        if spare_kwh <= 1e-6:
            barred = ["export"]
        if not keeps_its_reserve(device, terms) and kw > -_CLEARLY_SPARE_KW:
            worth_starting_kwh = 1e-6 if setting == FOLLOW else storage.power_kw * _UNSEEN_HOURS
            barred += ["follow"] if spare_kwh <= worth_starting_kwh else []
        setting = policy.choose(step, stored_kwh, odds, setting, barred=barred)
        course.settings.append(setting)
        course.percent.append(round(100 * stored_kwh / storage.capacity_kwh, 1))
        moved_kwh, stored_kwh = storage.step(setting, stored_kwh, kw * STEP_HOURS, STEP_HOURS)
        course.kw.append(round(moved_kwh / STEP_HOURS, 3))
        odds = odds @ moves
    return course


def _following_kw(storage: Storage, stored_kwh: float, net_kw: Floats) -> list[float]:
    moves_kwh = storage.following_kwh(stored_kwh, (net_kw * STEP_HOURS).tolist(), STEP_HOURS)
    return [kwh / STEP_HOURS for kwh in moves_kwh]
