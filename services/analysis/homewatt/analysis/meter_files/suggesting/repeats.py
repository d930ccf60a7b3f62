"""Of columns with one role, which add up and which give the same energy again."""

import re

import numpy as np

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.applying import aligned_counter, usual_s
from homewatt.analysis.meter_files.labels import mentions, own_words, words
from homewatt.analysis.meter_files.layout import POWER_UNITS
from homewatt.analysis.meter_files.physics import excess
from homewatt.analysis.meter_files.suggesting.draft import Draft, Pick, total
from homewatt.analysis.readings.channels import add, overlaps, select, signed_sum
from homewatt.analysis.readings.series import Series

View = list[Pick]
"""Columns that together give a flow once: one whole, or a family of parts such as phases."""

_ROUNDING, _ANOTHER_METHOD, _INVERTER_LOSS = 0.005, 0.05, 0.1


def settle_flows(draft: Draft) -> None:
    for role in ("import", "export", "net", "solar", "consumption", "controlled"):
        for meter in dict.fromkeys(pick.column.meter for pick in draft.free(role)):
            settle_views(draft, [p for p in draft.having(role) if p.column.meter == meter], role)
    _place_controlled(draft)


def settle_views(draft: Draft, picks: list[Pick], role: str) -> None:
    """The best view stands. Each other adds to it, repeats it or is part of it, or is a doubt."""
    views: dict[object, View] = {}
    given = [pick for pick in picks if pick.is_given and not pick.use.repeats]
    for pick in (pick for pick in picks if not pick.is_given):
        is_leg = role in ("solar", "circuit")  # columns of one header are inverters or legs
        family = pick.column.meaning.part or (pick.label if is_leg else pick)
        views.setdefault((family, _rank(pick), _step(pick)), []).append(pick)
    for view in views.values():
        _ask_if_a_part_is_twice(draft, view, role)
    main, *others = filter(None, [given, *sorted(views.values(), key=_preference)])
    for view in others:
        if _adds_up(draft, view, main, role):
            main = main + view


def _rank(pick: Pick) -> int:
    """Amounts of energy are best, then counters, then daily counters, then power."""
    if pick.use.unit in POWER_UNITS:
        return 3
    if pick.use.form == "counter":
        return 2 if mentions(pick.label, vocabulary.DAILY) else 1
    return 0


def _step(pick: Pick) -> int:
    is_stream = pick.column.meaning.part == "stream"  # NEM12's add up, whatever their intervals
    return 0 if is_stream else round(float(np.log2(usual_s(pick.series))))


def _preference(view: View) -> tuple[bool, int, int, bool, bool]:
    first, is_idle = view[0], not any(pick.series.kwh.any() for pick in view)
    is_total = mentions(first.label, vocabulary.TOTAL)
    return is_idle, _rank(first), _step(first), bool(first.column.meaning.part), not is_total


def _ask_if_a_part_is_twice(draft: Draft, view: View, role: str) -> None:
    """As with the mains of two panels: one may be fed from the other."""
    family, seen = view[0].column.meaning.part, dict[str, Pick]()
    for pick in view if family in vocabulary.PARTS and role != "circuit" else ():
        parts = re.finditer(rf"\b(?:{vocabulary.PARTS[str(family)]})\b|\d+", words(pick.label))
        other = seen.setdefault(" ".join(found[0] for found in parts), pick)
        if other is not pick and _run_together(pick.series, other.series):
            text = f"{other.shown} and {pick.shown} name the same part of {role}. They may add up, "
            draft.ask(f"{text}or one may include the other, as a panel does a subpanel.", view)
            return


def _run_together(one: Series, other: Series) -> bool:
    one, other = select(one, one.kwh != 0), select(other, other.kwh != 0)
    return bool(overlaps(one, other).any())


def _adds_up(draft: Draft, view: View, main: View, role: str) -> bool:
    """If it does not, it is settled here."""
    own, whole, family = total(view), total(main), view[0].column.meaning.part
    are_both_parts = family and (main[0].column.meaning.part or main[0].is_given)
    is_alike = (_rank(view[0]), _step(view[0])) == (_rank(main[0]), _step(main[0]))
    are_two = is_alike and _are_two(view, main)
    is_counter, main_is_counter = view[0].use.form == "counter", main[0].use.form == "counter"
    if is_counter and not main_is_counter:
        own = aligned_counter(own, whole)
    elif main_is_counter and not is_counter:
        whole = aligned_counter(whole, own)
    if not own.kwh.any():
        for pick in view:
            pick.ignore("only zeros")
        return False
    if not overlaps(own, whole).any():  # such as estimated rows among measured ones
        shapes = draft.shape(view), draft.shape(main)
        if role == "solar" or family or not any(shape.only_by_day for shape in shapes):
            return True
    elif are_both_parts and not _run_together(own, whole):
        return True  # a change of tariff
    elif _agree(own, whole, _tolerance(view, is_alike, role)) and not are_two:
        for pick in view:
            pick.use.repeats = True
        return False
    elif family and role != "solar" and _is_part(own, whole, main[0]):
        for pick in view:
            pick.ignore(f"part of {main[0].shown}")
        return False
    elif _rank(view[0]) != _rank(main[0]):
        for pick in view:
            pick.ignore(f"{main[0].shown} was preferred")
        draft.warn(
            f"{view[0].shown} would give {own.kwh.sum():,.1f} kWh, but {main[0].shown} gives "
            f"{whole.kwh.sum():,.1f} and was preferred."
        )
        return False
    text = f"Both {main[0].shown} and {view[0].shown} look like {role}."
    draft.ask(
        f"{text} They may add up, or one may repeat the other or be something else.", main + view
    )
    return False


def _are_two(view: View, main: View) -> bool:
    """Such as "Solar east" and "Solar west", however alike their figures."""
    one, other = own_words(view[0].label), own_words(main[0].label)
    return bool(one - other and other - one)


def _is_part(own: Series, whole: Series, main: Pick) -> bool:
    """Beside plain "Usage", a smaller "Night usage" may be a second register."""
    if main.column.meaning.part or excess(own, whole) > 0.02:
        return False
    is_all_at_times = _agree(select(own, own.kwh != 0), whole, _ROUNDING)
    return is_all_at_times or mentions(main.label, vocabulary.TOTAL)


def _tolerance(view: View, is_alike: bool, role: str) -> float:
    if role == "solar" and len(view) > 1:
        return _INVERTER_LOSS
    return _ROUNDING if is_alike else _ANOTHER_METHOD


def _agree(one: Series, other: Series, tolerance: float) -> bool:
    apart_kwh, both_kwh = (signed_sum([(1, one), (sign, other)]).kwh for sign in (-1, 1))
    if not len(apart_kwh):  # their intervals do not tile
        mine, theirs = (a.kwh[overlaps(a, b)].sum() for a, b in ((one, other), (other, one)))
        is_partly_filled = usual_s(one) > 2 * usual_s(other) and mine >= theirs
        return bool(is_partly_filled or np.isclose(mine, theirs, rtol=tolerance))
    size_kwh = np.abs(both_kwh).sum() / 2
    is_same_shape = np.abs(apart_kwh).sum() <= 10 * tolerance * size_kwh
    return bool(is_same_shape and abs(apart_kwh.sum()) <= tolerance * size_kwh)


def _place_controlled(draft: Draft) -> None:
    """A controlled load has its own register, but a column of the total holds it already."""
    loads, used = draft.having("controlled"), draft.having("consumption")
    if loads and used and not draft.having("import", "net", "net-export"):
        for pick in loads:
            pick.use.repeats |= excess(pick.series, total(used)) <= 0.001
            where = "part of" if pick.use.repeats else "on top of"
            draft.findings.assumed(f"{pick.shown} was taken to be {where} {used[0].shown}.")
    loads = [pick for pick in draft.free("controlled") if not pick.use.repeats]
    bought = [pick for pick in draft.free("import") if not pick.use.repeats]
    if not loads or len(bought) != 1 or bought[0].column.meaning.part:
        return
    load, whole = total(loads), bought[0].series
    if not load.kwh.any() or excess(load, whole) > 0.001:
        return
    parts = [p.series for p in draft.having("ignore") if p.use.why == f"part of {bought[0].shown}"]
    if mentions(bought[0].label, vocabulary.TOTAL) or (
        parts and _agree(add([load, *parts]), whole, _ROUNDING)
    ):
        for pick in loads:
            pick.use.repeats = True
    elif np.ptp(load.kwh) > 0 and usual_s(whole) <= 3600:
        text = f"{bought[0].shown} may already include {loads[0].shown}, or they may add up."
        draft.ask(text, bought + loads)
