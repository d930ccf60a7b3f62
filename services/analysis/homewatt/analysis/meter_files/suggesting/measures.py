"""What each column measures: energy or something else, in what unit, as amounts or a counter."""

import re

import numpy as np

from homewatt.analysis.meter_files import counters, vocabulary
from homewatt.analysis.meter_files.labels import mentions, words
from homewatt.analysis.meter_files.layout import KWH_EACH, POWER_UNITS
from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.meter_files.suggesting.draft import HOME, UNKNOWN, Draft, Pick

_SCALED = re.compile(r"(?i)[x×*] ?10+\b|\b10+ ?[x×*]|(0[.,]0*1|\b10+) ?[km]?wh?\b")


def set_aside_other_things(draft: Draft) -> None:
    for pick in draft.picks:
        if not pick.is_given and (why := pick.column.meaning.set_aside):
            pick.ignore(why)
        is_multiplier = mentions(pick.label, vocabulary.MULTIPLIER)
        if is_multiplier and not np.isin(pick.column.values, (0, 1)).all():
            draft.warn(
                f"{pick.shown} is not 1, and the readings were taken to include it already. "
                "Compare the total with a bill."
            )
    for pick in [p for p in draft.read() if _is_average(p) and not p.is_given]:
        _settle_average(pick, draft)
    unused = [p for p in draft.free(None) if p.column.meaning.counter and not p.column.values.any()]
    for pick in unused if len(unused) < len(draft.read()) else ():
        pick.ignore("only zeros")
    measured = {(p.role, p.column.meaning.part) for p in draft.read() if p.use.unit}
    has_energy = any(not p.use.unit and mentions(p.label, "energy") for p in draft.read())
    for pick in draft.read():
        is_stray = pick.role in UNKNOWN or (pick.role, pick.column.meaning.part) in measured
        # One answer about the unit cannot serve both power and energy.
        is_power = has_energy and words(pick.label).endswith(" power")
        if (is_power or (measured and is_stray)) and not (pick.use.unit or pick.is_given):
            _leave_out_unitless(pick, draft)


def _is_average(pick: Pick) -> bool:
    is_mean = pick.use.unit in ("kWh", "Wh") and mentions(pick.label, vocabulary.MEAN)
    return is_mean or mentions(pick.label, vocabulary.PER_DAY)


def _settle_average(pick: Pick, draft: Draft) -> None:
    alike = (None, *HOME) if pick.role in (None, *HOME) else (pick.role,)
    length_s = pick.column.times.length_s
    if any(not _is_average(other) for other in draft.having(*alike)):
        pick.ignore("an average")
    elif length_s is not None and length_s.min() > 2 * DAY_S and pick.use.unit == "kWh":
        pick.use.unit, pick.use.scale = "kW", 1 / 24
        draft.findings.assumed(f"{pick.shown} was taken as each period's mean for a day.")


def _leave_out_unitless(pick: Pick, draft: Draft) -> None:
    if draft.given.unit:
        return
    has_sun = draft.having("export", "generation", "solar")
    if pick.role == "named" and not has_sun and draft.shape([pick]).only_by_day:
        draft.ask(f"{pick.shown} runs only by day, and its name does not say what it is.", [pick])
        return
    pick.ignore("no unit")
    is_side_figure = pick.column.meaning.part or mentions(pick.label, "demand")
    if pick.column.values.any() and not is_side_figure:
        draft.findings.assumed(
            f"{pick.shown} was left out, having no unit. If it is energy, name it with `column`."
        )


def settle_forms(draft: Draft) -> None:
    picks = [pick for pick in draft.read() if not pick.use.form]
    verdicts = {pick: _verdict(pick, draft) for pick in picks}
    tally = list(verdicts.values())
    mostly_counters = tally.count("counter") > tally.count("amounts")
    for pick, verdict in verdicts.items():
        has_twin = any(_restates(pick, other) for other in picks if other is not pick)
        follows = mostly_counters and verdict != "amounts" and not has_twin
        pick.use.form = "counter" if verdict == "counter" or follows else "amounts"
        if verdict == "unsure" and not mostly_counters:
            text = f"{pick.shown} may be a running total or the amount used in each interval."
            draft.ask(text, [pick], "values")


def _verdict(pick: Pick, draft: Draft) -> counters.Verdict:
    unit = pick.use.unit or draft.options.unit or draft.given.unit
    if unit in POWER_UNITS:
        return "amounts"
    if stated := draft.options.values or pick.column.meaning.form:
        return stated
    at_s, labelled = pick.column.times.at_s, pick.column.meaning.counter
    if len(at_s) > 1 and mentions(pick.label, vocabulary.DAILY):
        labelled |= bool(np.median(np.diff(at_s)) < DAY_S / 4)
    return counters.judge(at_s, pick.column.values, labelled, KWH_EACH[unit] if unit else None)


def _restates(pick: Pick, counter: Pick) -> bool:
    """Whether `pick` looks like the amounts that `counter` moved by."""
    own, other = pick.column.meaning, counter.column.meaning
    if own.counter or own.role in ("named", "circuit"):
        return False
    roles = (None, own.role) if own.role in ("usage", "import") else (own.role,)
    is_alike = other.role in roles and other.part == own.part
    return is_alike and (other.counter or (own.role == "usage" and not own.part))


def settle_units(draft: Draft) -> None:
    picks, answer = draft.read(), draft.options.unit
    unitless = [pick for pick in picks if not pick.use.unit]
    is_all_alike = len({pick.use.unit for pick in picks}) == 1
    for pick in unitless or (picks if is_all_alike else ()):
        pick.use.unit = answer or pick.use.unit or draft.given.unit
    has_energy = any(pick.use.unit not in (None, *POWER_UNITS) for pick in picks)
    for pick in picks:
        length_s, is_demand = pick.column.times.length_s, mentions(pick.label, "demand")
        is_short = length_s is None or (length_s <= DAY_S / 2).any()
        if not len(pick.series.kwh):
            pick.ignore("too few readings")
        elif _SCALED.search(pick.label) and pick.use.scale is None and not pick.is_given:
            draft.ask(
                f"The header of {pick.shown} may give a factor for its figures. "
                "Give it after the role in `column`, as in NAME=import,x0.1.",
                [pick],
            )
        elif pick.is_given or pick.use.scale or pick.use.unit not in POWER_UNITS:
            continue
        elif has_energy and (is_demand or mentions(pick.label, "peak")):
            pick.ignore("a peak, not a mean")
        elif is_short or mentions(pick.label, vocabulary.MEAN):
            continue
        elif has_energy or is_demand:  # a utility's kW for a day is its peak; a monitor's, its mean
            pick.ignore("a peak, not a mean")
        elif not answer:
            text = f"{pick.shown} gives one figure in {pick.use.unit} for a day or more. It may be "
            draft.ask(f"{text}the mean, or energy; a peak cannot give energy.", [pick], "unit")


def ask_for_units(draft: Draft) -> None:
    if unitless := [pick for pick in draft.read() if not pick.use.unit]:
        draft.ask(f"It gives no unit for {unitless[0].shown}.", unitless, "unit")


def keep_costs(draft: Draft) -> None:
    """Of the columns of money, what each interval's energy cost or earned; not prices or totals."""
    if not draft.having(*HOME, "export"):
        return
    found: dict[str, list[Pick]] = {}
    for pick in draft.free("ignore"):
        is_price = mentions(pick.label, vocabulary.PRICE) or re.search("(?i)/ ?[km]wh", pick.label)
        if pick.use.why == "money" and mentions(pick.label, vocabulary.COST) and not is_price:
            steps = np.diff(pick.column.values)
            if pick.column.times.length_s is not None and (
                (steps > 0).sum() < 3 or steps.min() < 0
            ):
                is_credit = pick.column.meaning.role == "export" or mentions(pick.label, "credit")
                found.setdefault("credit" if is_credit else "cost", []).append(pick)
    for role, picks in found.items():
        wholes = [pick for pick in picks if not pick.column.meaning.part]
        wholes.sort(key=lambda pick: not mentions(pick.label, "total"))
        first = [pick for pick in wholes if pick.column.place == wholes[0].column.place]
        for pick in () if draft.having(role) else first or picks:
            pick.role, pick.use.why, pick.use.unit, pick.use.form = role, None, None, "amounts"
            in_cents = re.search(rf"(?i)\b({vocabulary.CENTS})\b|¢", pick.label)
            sign = -1 if role == "credit" and pick.column.values.sum() < 0 else 1
            pick.use.scale = sign * (0.01 if in_cents else 1)
