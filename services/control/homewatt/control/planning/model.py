"""A problem as a program over each step's corner points, and a schedule read back from it."""

import math

import numpy as np

from homewatt.control.planning.points import Flags, Floats, Ints, corner_points
from homewatt.control.planning.problem import Battery, Load, PeakCharge, Problem, Schedule, Zone
from homewatt.control.planning.program import Program

_MOST_PATTERNS = 4000  # beyond this, the smaller switched loads count as adjustable load
_WEAR_PER_KWH = 1e-6  # breaks ties against cycling the battery for nothing


class Model:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.program = problem, Program()
        self._power: dict[str, list[tuple[Ints, Ints, float]]] = {}
        self._bit, self._adjustable_kw = _share_out(problem)
        counts = 2 ** (self._bit >= 0).sum(axis=0)
        pattern_step = np.repeat(np.arange(problem.steps), counts)
        number = np.arange(counts.sum()) - (counts.cumsum() - counts)[pattern_step]
        bit = self._bit[:, pattern_step]
        self._on: Flags = (bit >= 0) & (number >> bit.clip(0) & 1 == 1)
        pattern_kw = np.array([load.power_kw for load in problem.loads]) @ self._on
        self.points = corner_points(problem, pattern_step, pattern_kw, self._adjustable_kw)

        self._add_points()
        for index, load in enumerate(problem.loads):
            self._add_load(index, load)
        for zone in problem.zones:
            self._add_zone(zone)
        for charge in problem.demand_charges:
            self._add_demand_charge(charge)
        if problem.battery:
            self._add_battery(problem.battery)

    def _add_points(self) -> None:
        problem, program, points = self.problem, self.program, self.points
        buy, sell = np.array(problem.import_price), np.array(problem.export_price)
        price = np.where(points.grid_kw > 0, buy[points.step], sell[points.step])
        hourly = price * points.grid_kw + _WEAR_PER_KWH * np.abs(points.battery_kw)
        self._blend = program.columns(len(price), hourly * problem.step_hours)
        program.add(program.rows(problem.steps, 1)[points.step], self._blend)

        adjustable = self._adjustable_kw > 0
        self._adjustable_row = np.zeros(problem.steps, dtype=np.int64)
        self._adjustable_row[adjustable] = program.rows(int(adjustable.sum()))
        program.add(self._adjustable_row[points.step], self._blend, -points.adjustable_kw)

        # Elsewhere, importing and exporting at once gains nothing, and is netted off afterwards.
        self._one_way(np.where((sell > buy)[points.step], points.grid_kw, 0))

    def _one_way(self, flow_kw: Floats) -> None:
        flows = np.flatnonzero(flow_kw)
        choices = self.program.choices(self.problem.steps)[self.points.step[flows]]
        self.program.put_on_side(choices, flow_kw[flows] > 0, self._blend[flows])

    def _add_load(self, index: int, load: Load) -> None:
        problem, program = self.problem, self.program
        window = np.array(problem.window(load), dtype=np.int64)
        if load.mode == "variable":
            share = self._add_adjustable(load.name, window, load.power_kw)
            full_steps = load.energy_kwh / (load.power_kw * problem.step_hours)
            program.add(program.rows(1, full_steps), share)
            self._keep_to_max_price(load, window, share)
            return

        steps, on = self._add_switch(index, load, window)
        self._keep_to_max_price(load, steps, on)
        length = problem.run_steps(load)
        if load.mode == "on_off" or length <= 1:
            program.add(program.rows(1, length), on)
            return
        starts = program.columns(max(0, len(window) - length + 1))
        running = program.rows(len(window))
        program.add(program.rows(1, 1), starts)
        program.add(running[steps - load.earliest_step], on)
        covered = np.add.outer(np.arange(len(starts)), np.arange(length)).ravel()
        program.add(running[covered], np.repeat(starts, length), -1)

    def _keep_to_max_price(self, load: Load, steps: Ints, on: Ints) -> None:
        if too_dear := self.problem.too_dear(load):
            self.program.add(self.program.rows(1), on[np.isin(steps, too_dear)])

    def _add_switch(self, index: int, load: Load, window: Ints) -> tuple[Ints, Ints]:
        """The columns that mean that the load is on, and the step of each."""
        program, points = self.program, self.points
        choices = program.choices(self.problem.steps)
        patterned = np.flatnonzero(self._bit[index, points.step] >= 0)
        is_on = self._on[index, points.pattern[patterned]]
        program.put_on_side(choices[points.step[patterned]], is_on, self._blend[patterned])
        steps, on = points.step[patterned[is_on]], self._blend[patterned[is_on]]

        rest = window[self._bit[index, window] < 0]
        rest_on = self._add_adjustable(load.name, rest, load.power_kw)
        whole = program.rows(len(rest), 1)
        for side, columns in enumerate([program.columns(len(rest)), rest_on]):
            program.add(whole, columns)
            program.put_on_side(choices[rest], side, columns)
        self._power[load.name].append((steps, on, load.power_kw))
        return np.concatenate([steps, rest]), np.concatenate([on, rest_on])

    def _add_adjustable(self, name: str, steps: Ints, power_kw: float) -> Ints:
        share = self.program.columns(len(steps))
        self.program.add(self._adjustable_row[steps], share, power_kw)
        self._power[name] = [(steps, share, power_kw)]
        return share

    def _add_zone(self, zone: Zone) -> None:
        program, steps, hours = self.program, self.problem.steps, self.problem.step_hours
        kept = math.exp(-hours / zone.time_constant_hours)
        drift = (1 - kept) * np.array(zone.unconditioned_c)
        rows = self._add_store(kept, zone.start_c, drift, np.array([zone.min_c, zone.max_c]))
        share = self._add_adjustable(zone.name, np.arange(steps), zone.power_kw)
        program.add(rows, share, -zone.degrees_per_kwh * zone.power_kw * hours)

    def _add_battery(self, battery: Battery) -> None:
        problem, rate = self.problem, self.points.battery_kw
        band = np.repeat([[battery.soc_min], [battery.soc_max]], problem.steps, axis=1) * 1.0
        if battery.soc_end is not None:
            band[:, -1] = battery.soc_end
        start_kwh = battery.soc_start * battery.capacity_kwh
        rows = self._add_store(1, start_kwh, np.zeros(problem.steps), band * battery.capacity_kwh)
        gain = np.where(rate > 0, battery.charge_efficiency, 1 / battery.discharge_efficiency)
        self.program.add(rows[self.points.step], self._blend, -rate * gain * problem.step_hours)
        if battery.charge_efficiency * battery.discharge_efficiency < 1:
            self._one_way(rate)

    def _add_store(self, kept: float, start: float, inflow: Floats, band: Floats) -> Ints:
        """Rows that say: level - kept * previous level + (terms to be added) = inflow."""
        inflow[0] += kept * start
        level = self.program.columns(len(inflow), 0, band[0], band[1])
        rows = self.program.rows(len(inflow), inflow)
        self.program.add(rows, level)
        self.program.add(rows[1:], level[:-1], -kept)
        return rows

    def _add_demand_charge(self, charge: PeakCharge) -> None:
        program, points = self.program, self.points
        rise = program.columns(1, charge.price_per_kw, 0, self.problem.import_limit_kw)
        ceiling = np.where(charge.applies, charge.peak_so_far_kw, np.inf)
        rows = program.rows(self.problem.steps, -np.inf, ceiling)
        program.add(rows[points.step], self._blend, points.grid_kw)
        program.add(rows, np.repeat(rise, len(rows)), -1)

    def schedule(self, values: Floats) -> Schedule:
        problem, points = self.problem, self.points

        def by_step(steps: Ints, kw: Floats) -> Floats:
            return np.bincount(steps, kw, problem.steps).astype(np.float64)

        def tidy(kw: Floats) -> list[float]:
            return (kw.clip(0).round(6) + 0.0).tolist()  # type: ignore[no-any-return]

        loads = {
            name: np.sum([by_step(steps, values[on] * kw) for steps, on, kw in parts], axis=0)
            for name, parts in self._power.items()
        }
        grid = by_step(points.step, values[self._blend] * points.grid_kw)
        battery = by_step(points.step, values[self._blend] * points.battery_kw)
        demand = problem.base_load_kw + battery + sum(loads.values())
        return Schedule(
            import_kw=tidy(grid),
            export_kw=tidy(-grid),
            curtail_kw=tidy(grid + problem.solar_kw - demand),
            charge_kw=tidy(battery),
            discharge_kw=tidy(-battery),
            loads={name: tidy(kw) for name, kw in loads.items()},
        )


def _share_out(problem: Problem) -> tuple[Ints, Floats]:
    """Each load's bit in each step's patterns (or -1), and the most adjustable load by step."""
    bit = np.full((len(problem.loads), problem.steps), -1)
    used = np.zeros(problem.steps, dtype=np.int64)
    adjustable_kw = np.full(problem.steps, float(sum(zone.power_kw for zone in problem.zones)))
    for index, load in sorted(enumerate(problem.loads), key=lambda pair: -pair[1].power_kw):
        window = slice(load.earliest_step, load.deadline_step)
        if load.mode == "variable" or (2**used).sum() + (2 ** used[window]).sum() > _MOST_PATTERNS:
            adjustable_kw[window] += load.power_kw
        else:
            bit[index, window] = used[window]
            used[window] += 1
    return bit, adjustable_kw
