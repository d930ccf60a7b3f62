"""Columns that no word explains. One is a circuit only if its figures can be nothing else."""

from itertools import product

import numpy as np

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.applying import apply
from homewatt.analysis.meter_files.labels import circuit_names, mentions, stem
from homewatt.analysis.meter_files.layout import POWER_UNITS
from homewatt.analysis.meter_files.physics import excess, home_limit
from homewatt.analysis.meter_files.suggesting.draft import HOME, UNKNOWN, Draft, Pick, total
from homewatt.analysis.meter_files.suggesting.repeats import settle_views
from homewatt.analysis.readings.channels import BALANCES, accrued
from homewatt.analysis.readings.series import Series
from homewatt.shared.domain.wording import listing

_FLOWS = ("import", "net", "export", "solar", "consumption", "controlled")
_MANY = 4  # more unknown columns than a meter's registers are likely to be
_BALANCES = BALANCES | {
    "solar": {"consumption": 1, "export": 1, "import": -1},
    "net": {"consumption": 1, "solar": -1},
    "net-export": {"consumption": -1, "solar": 1},
}
_ROUNDING = 0.015
_MOST_INTERVALS = 2000


def explain_by_arithmetic(draft: Draft) -> None:
    """A column that is the sum or difference of others, or their counter, adds nothing."""
    sums = {
        role: total(picks)
        for role in _FLOWS
        if (picks := [pick for pick in draft.having(role) if not pick.use.repeats])
    }
    for pick in draft.free(*UNKNOWN):
        if signs := _as_sum(pick, list(sums.values())):
            roles = [role for role, sign in zip(sums, signs, strict=True) if sign]
            if len(roles) == 1 and sum(signs) == 1:
                pick.role, pick.use.repeats = roles[0], True
            elif flow := _missing_flow(dict(zip(sums, signs, strict=True)), draft):
                pick.role = flow
                what = "the grid, both ways" if flow.startswith("net") else flow
                draft.findings.assumed(f"{pick.shown} is {what}, by the other columns' balance.")
            else:
                pick.ignore(f"follows from {' and '.join(roles)}")
        elif "solar" in sums and pick.use.unit in POWER_UNITS and _is_solar_again(draft, pick):
            pick.ignore("the inverter's power, beside its energy")
    if {"import", "export"} <= sums.keys() and "solar" not in sums and sums["export"].kwh.any():
        for pick in draft.free("consumption"):  # such as a "total use" that is really the net
            if _as_sum(pick, [sums["import"], sums["export"]]) in ((1, -1), (1, 0), (1, 1)):
                pick.ignore("follows from import and export")
    if home := sums.get("consumption") or sums.get("import"):
        _explain_by_circuits(draft, home)


def _missing_flow(signs: dict[str, int], draft: Draft) -> str | None:
    terms = {flow: sign for flow, sign in signs.items() if sign}
    flow = next((flow for flow, own in _BALANCES.items() if own == terms), None)
    rivals = ("import", "export", "net", "battery") if flow in ("net", "net-export") else ()
    return None if draft.having(flow or "", *rivals) else flow


def _is_solar_again(draft: Draft, pick: Pick) -> bool:
    solar_kwh = sum(p.series.kwh.sum() for p in draft.having("solar") if not p.use.repeats)
    is_as_much = np.isclose(pick.series.kwh.sum(), solar_kwh, 0.1)
    return bool(is_as_much) and draft.shape([pick]).only_by_day


def _explain_by_circuits(draft: Draft, home: Series) -> None:
    rests = [
        pick
        for pick in draft.free(*UNKNOWN)
        if mentions(pick.label, vocabulary.REMAINDER) and np.ptp(pick.series.kwh) > 0
    ]
    for pick in sorted(draft.free(*UNKNOWN), key=rests.__contains__)[:60]:
        others = [o for o in draft.having("circuit", *UNKNOWN) if o is not pick and o not in rests]
        if others and pick in rests and _as_sum(pick, [home, total(others)]) == (1, -1):
            pick.ignore("what the circuits leave of the home's use")
        elif len(others) > 1 and _as_sum(pick, [total(others)]) == (1,):
            pick.ignore("the sum of the circuits")
        elif pick.use.form == "counter":
            for other in (o for o in others if o.use.form != "counter" and o.series.kwh.any()):
                if _as_sum(pick, [other.series]) == (1,):
                    pick.ignore(f"the counter of {other.shown}")


def _as_sum(pick: Pick, terms: list[Series]) -> tuple[int, ...] | None:
    """The signs, as few as may be, with which the terms add up to the column."""
    series = pick.series
    rows = np.arange(len(series.kwh))[:: 1 + len(series.kwh) // _MOST_INTERVALS]
    grids = [(series.start_s[rows], series.end_s[rows], series.kwh[rows])]
    if pick.use.form == "counter":  # it may be read at either end of its row
        later = rows[rows < len(series.kwh) - 1]
        grids.append((series.start_s[later + 1], series.end_s[later + 1], series.kwh[later]))
    for start_s, end_s, kwh in grids if terms else ():
        table = np.array([accrued(t, t.kwh, end_s) - accrued(t, t.kwh, start_s) for t in terms])
        for signs in sorted(product((0, 1, -1), repeat=len(terms)), key=np.count_nonzero):
            if np.abs(signs @ table - kwh).sum() < _ROUNDING * np.abs(kwh).sum():
                return signs
    return None


def settle_circuits(draft: Draft) -> None:
    for pick in draft.free("named"):
        is_place = mentions(pick.label, vocabulary.PLACES) and draft.having(*HOME)
        if (is_place and pick.column.meaning.unit) or draft.given.circuits_are_whole:
            pick.role = "circuit"
    asked = {name for doubt in draft.doubts for name in doubt.columns}
    unknown = [pick for pick in draft.free(*UNKNOWN) if pick.column.name not in asked]
    if unknown and not {"flow", "meter"} & {doubt.kind for doubt in draft.doubts}:
        _take_as_circuits_or_ask(draft, unknown)
    circuits = [pick for pick in draft.having("circuit") if not pick.use.name]
    circuits.sort(key=lambda pick: pick.use.unit in POWER_UNITS)
    labels = [pick.column.rows_of[0] or pick.label for pick in circuits]
    alike: dict[tuple[str, str], list[Pick]] = {}
    every_label = [pick.column.rows_of[0] or pick.label for pick in draft.read()]
    for pick, name in zip(circuits, circuit_names(labels, every_label), strict=True):
        same = alike.setdefault((stem(name), pick.column.meter), [])
        is_twin = same and (same[0].use.unit in POWER_UNITS) != (pick.use.unit in POWER_UNITS)
        pick.use.name = (
            same[0].use.name if same and (is_twin or same[0].use.form != pick.use.form) else name
        )
        same.append(pick)
    for name in dict.fromkeys(str(pick.use.name) for pick in circuits):
        if len(same := [p for p in draft.free("circuit") if p.use.name == name]) > 1:
            settle_views(draft, same, "circuit")
    if circuits and not draft.having(*HOME):
        draft.findings.assumed(
            "It has no total, so the home's use is the sum of its appliances."
            if draft.given.circuits_are_whole
            else "It has only circuits. If one is the whole home, say so with `column`."
        )


def _take_as_circuits_or_ask(draft: Draft, unknown: list[Pick]) -> None:
    is_monitor = draft.findings.names_devices or bool(draft.having("circuit"))
    is_monitor |= any(mentions(pick.label, "mains|aggregate") for pick in draft.having(*HOME))
    is_monitor |= len(unknown) >= _MANY and not draft.findings.from_utility
    if draft.having("export") and not draft.having("import", "net", "net-export"):
        is_monitor = False  # a meter that counts export counts import too, whatever it calls it
    flows = [pick.column for pick in draft.having(*_FLOWS, "net-export", "battery")]
    done = apply(flows, draft.layout())
    limit, bought = home_limit(done, draft.zone), done.channels.get("import")
    has_sun = any(pick.column.values.any() for pick in draft.having("solar"))
    has_energy = any(pick.use.unit not in POWER_UNITS for pick in draft.having(*HOME))
    doubtful = []
    for pick in unknown:
        kwh, is_bare = pick.series.kwh, pick.role is None and not any(map(str.isdigit, pick.label))
        if not kwh.any() and not is_monitor:
            pick.ignore("only zeros")
        elif is_bare and pick.use.unit in POWER_UNITS and has_energy:
            pick.ignore("power beside energy")
        elif is_bare and pick.use.form == "counter" and (homes := draft.having(*HOME)):
            pick.ignore(f"{homes[0].shown} was preferred")
            draft.warn(f"{pick.shown} rises by {kwh.sum():,.1f} kWh, which no other column shows.")
        elif (
            is_monitor
            and limit
            and not (is_bare or mentions(pick.label, vocabulary.TARIFF))
            and -np.minimum(kwh, 0).sum() <= 0.05 * np.abs(kwh).sum() + 0.01
            and excess(pick.series, limit) < 0.05
            and not (bought and bought.kwh.any() and excess(bought, pick.series) < 0.02)  # the home
            and (
                has_sun or not draft.having("export", "net") or not draft.shape([pick]).only_by_day
            )
        ):
            pick.role = "circuit"
        else:
            doubtful.append(pick)
    if taken := [pick.shown for pick in unknown if pick.role == "circuit"]:
        draft.findings.assumed(
            f"{listing(taken[:8])} never went above the home's use, and so counted as circuits. "
            "If one is something else, say so with `column`."
        )
    if doubtful:
        more = f", nor of {len(doubtful) - 1} more" if len(doubtful) > 1 else ""
        text = f"Neither the name nor the figures of {doubtful[0].shown} say what it is{more}."
        draft.ask(text, doubtful)
