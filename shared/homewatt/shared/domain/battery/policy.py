"""Which mode a battery should be in, by stochastic dynamic programming.

The state is the stored energy, the level of the home's net load, and the mode that the battery is
in. A mode is chosen before its step's load is known, and each change of mode has a price.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from homewatt.shared.domain.battery.outlook import Outlook
from homewatt.shared.domain.battery.unpublished import Floats, Unpublished

Mode = Literal["follow", "hold", "charge", "export"]
Power = TypeVar("Power", float, Floats)

CHANGE_WORTH = 0.0008  # a change of mode must save this share of what a day's energy costs
_GRID_POINTS = 61
_OF_LIMIT = 0.9  # grid charging leaves room for a kettle, which an hourly forecast cannot show
_FORBIDDEN = 1e12
_FORCED_WORTH_KW = 0.001  # among equals, the mode that is safe to be left in wins
_PEAK_SPREAD_H = 2  # a demand charge is shared among the kWh of a peak that lasts this long


class Setting(NamedTuple):
    """`kw` is on the house side, and is 0 unless it charges or exports."""

    mode: Mode
    kw: float = 0

    def wanted_kw(self, net_kw: Power) -> Power | float:
        """Into the battery, while the home's load less its solar is this."""
        if self.mode == "follow":
            return -net_kw
        return -self.kw if self.mode == "export" else self.kw


FOLLOW, HOLD = Setting("follow"), Setting("hold")


@dataclass(frozen=True)
class Storage:
    """`efficiency` is for each way, and `wear_per_kwh` is paid on what it gives out."""

    capacity_kwh: float
    power_kw: float
    efficiency: float
    reserve_kwh: float = 0
    wear_per_kwh: float = 0
    may_export: bool = False
    takes_a_power: bool = True

    def settings(self) -> list[Setting]:
        shares = (1, 0.5, 0.25) if self.takes_a_power else (1,)
        charging = [Setting("charge", share * self.power_kw) for share in shares]
        selling = [Setting("export", self.power_kw)] if self.may_export else []
        return [FOLLOW, HOLD, *charging, *selling]

    def moved_kwh(self, wanted_kwh: Floats | float, stored_kwh: Floats, hours: float) -> Floats:
        """What it takes (+) or gives (-) on the house side, when asked for so much."""
        most_kwh = self.power_kw * hours
        room_kwh = np.minimum((self.capacity_kwh - stored_kwh) / self.efficiency, most_kwh)
        spare_kwh = np.minimum((stored_kwh - self.reserve_kwh) * self.efficiency, most_kwh)
        return np.asarray(np.minimum(np.maximum(wanted_kwh, np.minimum(-spare_kwh, 0)), room_kwh))

    def gain_kwh(self, moved_kwh: Floats) -> Floats:
        return np.where(moved_kwh > 0, moved_kwh * self.efficiency, moved_kwh / self.efficiency)

    def step(
        self, setting: Setting, stored_kwh: float, net_kwh: float, hours: float
    ) -> tuple[float, float]:
        """What it moves in a span, and then holds. As `moved_kwh`, but fast for one charge."""
        most_kwh = self.power_kw * hours
        room_kwh = min((self.capacity_kwh - stored_kwh) / self.efficiency, most_kwh)
        spare_kwh = min(max(stored_kwh - self.reserve_kwh, 0) * self.efficiency, most_kwh)
        kwh = min(max(setting.wanted_kw(net_kwh / hours) * hours, -spare_kwh), room_kwh)
        return kwh, stored_kwh + (kwh * self.efficiency if kwh > 0 else kwh / self.efficiency)

    def following_kwh(self, stored_kwh: float, net_kwh: list[float], hours: float) -> list[float]:
        """What it moves in each of some equal spans, if it only stores spare solar for the home."""
        moves_kwh = []
        for kwh in net_kwh:
            moved_kwh, stored_kwh = self.step(FOLLOW, stored_kwh, kwh, hours)
            moves_kwh.append(moved_kwh)
        return moves_kwh


class Policy:
    """The best setting in every step of an outlook, for any charge and any level of load.

    With `goes_on`, what is left at the end is worth what it would cost to put there. Steps
    before the first unpublished price look ahead to all the ways in which prices may then go.
    """

    def __init__(self, storage: Storage, outlook: Outlook, *, goes_on: bool = True) -> None:
        self.storage, self.outlook, self.settings = storage, outlook, storage.settings()
        self._stored_kwh = np.linspace(0, storage.capacity_kwh, _GRID_POINTS)
        day_kwh = max(1, 24 * float(np.abs(outlook.net_kw).mean()))
        self._change_cost = CHANGE_WORTH * day_kwh * outlook.mean_price
        worth = self.worth_at_end() if goes_on else 0
        cost_from = {outlook.steps: -worth * self._stored_kwh}
        if (unpublished := outlook.unpublished) and (goes_on or unpublished.step < outlook.steps):
            cost_from[unpublished.step] = self._cost_from(unpublished, goes_on)
        self._costs = self._solve(outlook, outlook.transitions(), cost_from)

    def choose(
        self,
        step: int,
        stored_kwh: float,
        odds: Floats,
        present: Setting,
        *,
        barred: Collection[Mode] = (),
    ) -> Setting:
        place = min(max(stored_kwh / self._stored_kwh[1], 0), _GRID_POINTS - 1.000001)
        below, share = int(place), place % 1
        costs = self._costs[step, :, :, below : below + 2] @ [1 - share, share] @ odds

        def cost(choice: tuple[Setting, float]) -> float:
            return choice[1] + self._change_cost * (choice[0] != present)

        choices = zip(self.settings, costs.tolist(), strict=True)
        return min((each for each in choices if each[0].mode not in barred), key=cost)[0]

    def worth_at_end(self) -> float:
        return self._refill_price(self.outlook)

    def _refill_price(self, outlook: Outlook) -> float:
        """Spare sun is the cheapest way to refill, if the last day is likely to have any."""
        day = slice(-outlook.day_steps, None)
        is_sunny = outlook.net_kw[day].mean(axis=1) < 0
        prices = np.where(is_sunny, outlook.export_price[day].T, outlook.import_price[day].T)
        return max(0, float(prices.min(axis=-1).mean())) * self.storage.efficiency

    def _cost_from(self, unpublished: Unpublished, goes_on: bool) -> Floats:
        """By stored energy, as a mean over the ways that day may go. Each takes a level's place."""
        outlook, (first, import_price, export_price) = self.outlook, unpublished
        steps, ways = first + np.arange(len(import_price)), import_price.shape[1]
        steps[steps >= outlook.steps] -= outlook.day_steps
        steps = steps.clip(0)
        day = replace(
            outlook,
            import_price=import_price,
            export_price=export_price,
            net_kw=outlook.net_kw[steps].mean(axis=1, keepdims=True).repeat(ways, axis=1),
            highest_kw=outlook.highest_kw[steps],
            demand_charges=[
                charge.model_copy(update={"applies": np.array(charge.applies)[steps].tolist()})
                for charge in outlook.demand_charges
            ],
        )
        worth = self._refill_price(day) if goes_on else 0
        costs = self._solve(day, np.eye(ways), {day.steps: -worth * self._stored_kwh})
        return np.asarray(costs[0].min(axis=0).mean(axis=0))

    def _solve(self, outlook: Outlook, moves: Floats, cost_from: dict[int, Floats]) -> Floats:
        """The cost to the end, by step, setting, level and stored energy.

        `cost_from` gives it, by stored energy, for the end and for any step that is priced apart.
        """
        shape = outlook.steps, len(self.settings), outlook.net_kw.shape[1], _GRID_POINTS
        costs, places = np.empty(shape), np.empty(shape)
        # A step's curves lie end to end, so that one interpolation reads them all.
        points = np.arange(costs[0].size, dtype=float)
        for index, setting in enumerate(self.settings):
            costs[:, index], after_kwh = self._one_step(outlook, setting)
            firsts = points.reshape(shape[1:])[index, :, :1]
            places[:, index] = firsts + (after_kwh / self._stored_kwh[1]).clip(0, _GRID_POINTS - 1)
        for step in reversed(range(outlook.steps)):
            if step + 1 in cost_from:
                ahead = np.broadcast_to(cost_from[step + 1], shape[1:]).ravel()
            costs[step] += np.interp(places[step], points, ahead)
            expected = moves @ costs[step]
            ahead = np.minimum(expected, expected.min(axis=0) + self._change_cost).ravel()
        return costs

    def _one_step(self, outlook: Outlook, setting: Setting) -> tuple[Floats, Floats]:
        """Each step's own cost and the energy stored after it, by level and stored energy."""
        storage, hours, net_kw = self.storage, outlook.step_hours, outlook.net_kw[..., None]
        moved_kwh = storage.moved_kwh(setting.wanted_kw(net_kw) * hours, self._stored_kwh, hours)
        grid_kwh = moved_kwh + net_kw * hours

        def by_step(values: Floats) -> Floats:
            return values.reshape(outlook.steps, -1, 1)

        prices = by_step(outlook.import_price), by_step(outlook.export_price)
        costs = grid_kwh * np.where(grid_kwh > 0, *prices)
        forced_cost = _FORCED_WORTH_KW * hours * outlook.mean_price if setting != FOLLOW else 0
        costs += forced_cost - storage.wear_per_kwh * np.minimum(moved_kwh, 0)
        for charge in outlook.demand_charges:
            applies = np.array(charge.applies, dtype=float)
            over_kwh = np.maximum(grid_kwh - charge.peak_so_far_kw * hours, 0)
            costs += over_kwh * by_step(applies * charge.price_per_kw / _PEAK_SPREAD_H)
        if setting.mode == "charge":
            too_much = outlook.highest_kw + setting.kw > _OF_LIMIT * outlook.import_limit_kw
            costs[too_much] += _FORBIDDEN
        return costs, self._stored_kwh + storage.gain_kwh(moved_kwh)
