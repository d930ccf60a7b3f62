"""The textbook mixed-integer model of a problem. It shares no code with the planner."""

import math

import highspy


def least_cost(case, time_limit_s=60):
    """The best cost found and the proven bound, or None if there is no schedule."""
    highs = highspy.Highs()
    highs.silent()
    for option, value in (("mip_rel_gap", 0), ("mip_abs_gap", 1e-4), ("time_limit", time_limit_s)):
        highs.setOptionValue(option, float(value))
    hours, steps = case["step_minutes"] / 60, range(len(case["import_price"]))
    used = [highs.expr(kw) for kw in case["base_load_kw"]]

    def one_way(most_in, most_out):
        inward, outward = highs.addVariable(0, most_in), highs.addVariable(0, most_out)
        is_in = highs.addBinary()
        highs.addConstr(inward <= most_in * is_in)
        highs.addConstr(outward <= most_out * (1 - is_in))
        return inward, outward

    for load in case["loads"]:
        window = steps[load["earliest_step"] : load["deadline_step"]]
        length = load["energy_kwh"] / load["power_kw"] / hours
        run = round(length) if load["mode"] == "one_run" else 1
        firsts = window[: max(0, len(window) - run + 1)]
        if not firsts:
            return None
        new = highs.addBinary if load["mode"] != "variable" else lambda: highs.addVariable(0, 1)
        shares = {first: new() for first in firsts}
        highs.addConstr(highs.qsum(shares.values()) == round(length / run, 9))
        ons = shares
        if load["mode"] == "variable" and load.get("min_power_kw"):
            ons = {first: highs.addBinary() for first in firsts}
            for first, share in shares.items():
                highs.addConstr(share <= ons[first])
                highs.addConstr(load["power_kw"] * share >= load["min_power_kw"] * ons[first])
        if load.get("max_starts") and load["mode"] != "one_run":
            starts = {first: highs.addBinary() for first in firsts}
            highs.addConstr(highs.qsum(starts.values()) <= load["max_starts"])
            for first in firsts:
                highs.addConstr(starts[first] + ons.get(first - 1, 0) >= ons[first])
        for first, share in shares.items():
            if set(range(first, first + run)) & set(load.get("blocked_steps", [])):
                highs.addConstr(share <= 0)
            for step in range(first, first + run):
                used[step] += load["power_kw"] * share
    for zone in case.get("zones", []):
        kept, before = math.exp(-hours / zone["time_constant_hours"]), zone["start_c"]
        for step in steps:
            power = highs.addVariable(0, zone["power_kw"])
            after = highs.addVariable(zone["min_c"][step], zone["max_c"][step])
            moved = zone["degrees_per_kwh"] * hours * power + kept * before
            highs.addConstr(after == moved + (1 - kept) * zone["unconditioned_c"][step])
            used[step] += power
            before = after
    if battery := case["battery"]:
        before = battery["soc_start"]
        for step in steps:
            charge, discharge = one_way(battery["charge_kw"], battery["discharge_kw"])
            after, is_charging = highs.addVariable(0, 1), highs.addBinary()
            is_discharging = highs.addBinary()
            highs.addConstr(charge <= battery["charge_kw"] * is_charging)
            highs.addConstr(discharge <= battery["discharge_kw"] * is_discharging)
            highs.addConstr(after >= battery["soc_min"] * is_discharging)
            highs.addConstr(after <= 1 - (1 - battery["soc_max"]) * is_charging)
            gain = battery["charge_efficiency"] * charge
            gain -= 1 / battery["discharge_efficiency"] * discharge
            highs.addConstr(after == hours / battery["capacity_kwh"] * gain + before)
            used[step] += charge - discharge
            before = after
        highs.addConstr(before == battery["soc_end"])

    cost, imports = highs.expr(0), []
    for step in steps:
        bought, sold = one_way(case["import_limit_kw"], case["export_limit_kw"])
        highs.addConstr(bought - sold + highs.addVariable(0, case["solar_kw"][step]) == used[step])
        cost += hours * (case["import_price"][step] * bought - case["export_price"][step] * sold)
        imports.append(bought)
    for charge in case.get("demand_charges", []):
        rise = highs.addVariable(0)
        cost += charge["price_per_kw"] * rise
        for step in steps:
            if charge["applies"][step]:
                highs.addConstr(imports[step] <= rise + charge["peak_so_far_kw"])
    highs.minimize(cost)
    if highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return None
    return highs.getInfo().objective_function_value, highs.getInfo().mip_dual_bound
