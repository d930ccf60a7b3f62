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
        least_kw = np.array([load.least_kw for load in problem.loads])
        above_kw = np.array([load.power_kw for load in problem.loads]) - least_kw
        most_kw = self._adjustable_kw[pattern_step] + above_kw @ self._on
        self.points = corner_points(problem, pattern_step, least_kw @ self._on, most_kw)
        self._adjustable_kw += above_kw @ (self._bit >= 0)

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
        full_steps = problem.delivered_kwh(load) / (load.power_kw * problem.step_hours)
        if not load.least_kw:
            share = self._add_adjustable(load.name, window, load.power_kw)
            program.add(program.rows(1, full_steps), share)
            self._keep_off_when_closed(load, window, share)
            return

        steps, on = self._add_switch(index, load, window)
        self._keep_off_when_closed(load, steps, on)
        if load.max_starts and load.mode != "one_run":
            self._limit_starts(load.max_starts, len(window), steps - load.earliest_step, on)
        if load.mode == "variable":  # its least power is switched, and the rest rides on that
            least = load.least_kw / load.power_kw
            above = self._add_adjustable(load.name, window, load.power_kw - load.least_kw)
            energy, while_on = program.rows(1, full_steps), program.rows(len(window), -np.inf, 0)
            program.add(energy, on, least)
            program.add(energy, above, 1 - least)
            program.add(while_on, above)
            program.add(while_on[steps - load.earliest_step], on, -1)
            return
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

    def _keep_off_when_closed(self, load: Load, steps: Ints, on: Ints) -> None:
        if closed := self.problem.closed_steps(load):
            self.program.add(self.program.rows(1), on[np.isin(steps, closed)])

    def _limit_starts(self, most: int, length: int, places: Ints, on: Ints) -> None:
        """`places` are the steps of the `on` columns, counted from the start of the window."""
        program = self.program
        starts, rises = program.columns(length), program.rows(length + 1, -np.inf, 0)
        program.add(program.rows(1, 0, most), starts)
        program.add(rises[:-1], starts, -1)
        program.add(rises[places], on)
        program.add(rises[places + 1], on, -1)

    def _add_switch(self, index: int, load: Load, window: Ints) -> tuple[Ints, Ints]:
        """The columns that mean that the load is on, and the step of each."""
        program, points = self.program, self.points
        choices = program.choices(self.problem.steps)
        patterned = np.flatnonzero(self._bit[index, points.step] >= 0)
        is_on = self._on[index, points.pattern[patterned]]
        program.put_on_side(choices[points.step[patterned]], is_on, self._blend[patterned])
        steps, on = points.step[patterned[is_on]], self._blend[patterned[is_on]]

        rest = window[self._bit[index, window] < 0]
        rest_on = self._add_adjustable(load.name, rest, load.least_kw)
        whole = program.rows(len(rest), 1)
        for side, columns in enumerate([program.columns(len(rest)), rest_on]):
            program.add(whole, columns)
            program.put_on_side(choices[rest], side, columns)
        self._power[load.name].append((steps, on, load.least_kw))
        return np.concatenate([steps, rest]), np.concatenate([on, rest_on])

    def _add_adjustable(self, name: str, steps: Ints, power_kw: float) -> Ints:
        share = self.program.columns(len(steps))
        self.program.add(self._adjustable_row[steps], share, power_kw)
        self._power.setdefault(name, []).append((steps, share, power_kw))
        return share

    def _add_zone(self, zone: Zone) -> None:
        program, steps, hours = self.program, self.problem.steps, self.problem.step_hours
        kept = math.exp(-hours / zone.time_constant_hours)
        drift = (1 - kept) * np.array(zone.unconditioned_c)
        rows, _ = self._add_store(kept, zone.start_c, drift, np.array([zone.min_c, zone.max_c]))
        share = self._add_adjustable(zone.name, np.arange(steps), zone.power_kw)
        program.add(rows, share, -zone.degrees_per_kwh * zone.power_kw * hours)

    def _add_battery(self, battery: Battery) -> None:
        problem, rate = self.problem, self.points.battery_kw
        low, high = min(battery.soc_min, battery.soc_start), max(battery.soc_max, battery.soc_start)
        band = np.repeat([[low], [high]], problem.steps, axis=1) * 1.0
        if battery.soc_end is not None:
            band[:, -1] = battery.soc_end
        start_kwh = battery.soc_start * battery.capacity_kwh
        band_kwh = band * battery.capacity_kwh
        rows, level = self._add_store(1, start_kwh, np.zeros(problem.steps), band_kwh)
        gain = np.where(rate > 0, battery.charge_efficiency, 1 / battery.discharge_efficiency)
        self.program.add(rows[self.points.step], self._blend, -rate * gain * problem.step_hours)
        if battery.charge_efficiency * battery.discharge_efficiency < 1:
            self._one_way(rate)
        for edge, inward in ((battery.soc_min, 1), (battery.soc_max, -1)):
            if inward * (edge - battery.soc_start) > 1e-9:
                self._move_only_inward(level, start_kwh, edge * battery.capacity_kwh, inward)

    def _move_only_inward(
        self, level: Ints, start_kwh: float, edge_kwh: float, inward: int
    ) -> None:
        """A step either ends outside the battery's range or moves it outward, never both."""
        program, points, steps = self.program, self.points, self.problem.steps
        outside = program.columns(steps)  # as a share of how far outside it starts
        within = program.rows(steps, inward * edge_kwh, np.inf)
        program.add(within, level, inward)
        program.add(within, outside, abs(edge_kwh - start_kwh))
        outward = np.flatnonzero(inward * points.battery_kw < 0)
        choices = program.choices(steps)
        program.put_on_side(choices, 0, outside)
        program.put_on_side(choices[points.step[outward]], 1, self._blend[outward])
        # Once within its range it stays there. Saying so keeps the search short.
        settling = program.rows(steps - 1, 0, np.inf)
        program.add(settling, outside[:-1])
        program.add(settling, outside[1:], -1)
        either = program.rows(steps, 0, 1)
        program.add(either, outside)
        program.add(either[points.step[outward]], self._blend[outward])

    def _add_store(
        self, kept: float, start: float, inflow: Floats, band: Floats
    ) -> tuple[Ints, Ints]:
        """The levels, after rows that say: level - kept * previous + (terms to come) = inflow."""
        inflow[0] += kept * start
        level = self.program.columns(len(inflow), 0, band[0], band[1])
        rows = self.program.rows(len(inflow), inflow)
        self.program.add(rows, level)
        self.program.add(rows[1:], level[:-1], -kept)
        return rows, level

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
        if not load.least_kw or (2**used).sum() + (2 ** used[window]).sum() > _MOST_PATTERNS:
            adjustable_kw[window] += load.power_kw
        else:
            bit[index, window] = used[window]
            used[window] += 1
    return bit, adjustable_kw
