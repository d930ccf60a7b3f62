"""Which flow each column is, from its label, the columns beside it and the time of day."""

from itertools import combinations
from typing import Any, cast

import numpy as np

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.labels import first_match, mentions, own_words, words
from homewatt.analysis.meter_files.options import quoted
from homewatt.analysis.meter_files.shapes import STRAY_SHARE, stops_while
from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.meter_files.suggesting.draft import HOME, Draft, Pick, total
from homewatt.analysis.readings.channels import add, signed_sum
from homewatt.shared.domain.wording import listing

_LEAST_HOME_KW = 0.1  # less is as likely a smart plug's
_MAIN_FIRST = (*HOME, None, "export", "generation", "solar", "named", "circuit", "controlled")


def choose_meter(draft: Draft) -> None:
    """Meters that follow one another are one; those that run side by side need a choice."""
    # A role that is given by header holds for every meter's rows, and so chooses none of them.
    unnamed = [p for p in draft.picks if not (p.is_given and p.column.name in draft.given.columns)]
    picks, chosen = [pick for pick in unnamed if pick.role in _MAIN_FIRST], draft.options.meter
    meters = list(dict.fromkeys(pick.column.meter for pick in picks))
    if len(meters) < 2:
        return
    if chosen == "all":
        _ask_if_one_is_sunny(draft, [pick for pick in picks if pick.role in (*HOME, None)])
    elif chosen in meters:
        for pick in unnamed:
            if pick.column.meter != chosen:
                pick.ignore("another meter")
    elif chosen or any(_run_side_by_side(*pair) for pair in combinations(picks, 2)):
        names = listing([quoted(meter) for meter in meters[:8]])
        draft.ask(f"It holds several meters or homes: {names}.", picks, "meter")


def _ask_if_one_is_sunny(draft: Draft, picks: list[Pick]) -> None:
    """Some utilities list export as a meter of its own, under the header of use."""
    picks = [pick for pick in picks if not pick.is_given and len(pick.column.values) > 1]
    sunny = [pick for pick in picks if draft.shape([pick]).noon and draft.shape([pick]).only_by_day]
    if 0 < len(sunny) < len(picks) and not draft.options.confirm:
        text = f"{sunny[0].shown} runs only by day, so it may be solar or export and not use."
        draft.ask(text, picks)


def _run_side_by_side(one: Pick, other: Pick) -> bool:
    if one.role != other.role or one.column.meter == other.column.meter:
        return False
    first, last = sorted((p.column.times.at_s for p in (one, other)), key=lambda at_s: at_s[0])
    return bool(last[0] == first[0] or last[0] < first[-1] - DAY_S)


def find_home(draft: Draft) -> None:
    _follow_paths(draft)
    _find_rooms(draft)
    for pick in draft.free("named") if draft.having("battery") else ():
        pick.role = "battery" if mentions(pick.label, r"charg\w*") else pick.role
    if draft.having("solar") and not draft.having("import", "export", "grid", "net", "net-export"):
        for pick in draft.free(None):  # an inverter's name for its clamp on the grid
            is_signed = pick.column.values.min() < 0
            pick.role = "grid" if is_signed and mentions(pick.label, "meter") else None
    homes = draft.having(*HOME)
    is_idle = not any(pick.is_given or pick.column.values.any() for pick in homes)
    has_solar = any(pick.column.values.any() for pick in draft.having("solar"))
    for pick in homes if is_idle and has_solar and not draft.findings.from_grid_meter else ():
        pick.ignore("only zeros")  # a monitor that is fitted only to the panels
    if len(two := draft.free("import", "usage")) == 2 and not draft.having("export", "solar"):
        for pick in two:
            is_either_way = mentions(pick.label, vocabulary.EITHER_WAY)
            if is_either_way and not pick.column.meaning.part and draft.shape([pick]).only_by_day:
                pick.role = "export"
                draft.findings.assumed(f"{pick.shown} runs only by day, so it is export.")
    if not (free := draft.free(*_MAIN_FIRST)):
        return
    first = min(free, key=lambda pick: _MAIN_FIRST.index(pick.role))
    is_one = first.role in ("named", "circuit")
    main = [p for p in free if (p.label == first.label if is_one else p.role == first.role)]
    if flow := draft.options.flow:
        for pick in main:
            pick.role = "net" if flow == "import" and pick.role in ("net", "grid") else flow
    elif not (draft.having(*HOME) or draft.given.circuits_are_whole):
        _settle_unlabelled(draft, main)


def _settle_unlabelled(draft: Draft, main: list[Pick]) -> None:
    """No column is labelled as the home's."""
    role, shown = main[0].role, main[0].shown
    known_kwh = [pick.series.kwh.sum() for pick in draft.having("solar", "generation", "export")]
    if role is None and np.isclose(main[0].series.kwh.sum(), known_kwh, rtol=0.02).any():
        for pick in main:
            pick.ignore("another column gives the same energy")
    elif role is None and _looks_bought(draft, main):
        draft.findings.assumed(
            f"{shown} was taken as energy bought from the grid: the file does not say, but it "
            "looks like it. If it is something else, set `flow`."
        )
        for pick in main:
            pick.role = "usage"
    elif role in (None, "named") or _may_be_either_way(draft, main):
        are_all_alike = len(draft.read()) == len(draft.having(role, "named"))
        is_main = are_all_alike and not main[0].column.shares_header
        text = f"It does not say what {shown} measures."
        if not any(pick.column.meaning.unit for pick in draft.picks):
            text += " Nothing in it names electricity, so it may not be a meter file."
        draft.ask(text, main, "flow" if is_main else "column")
    elif (
        len(draft.read()) == len(main) and role == "generation" and not draft.findings.from_utility
    ):
        text = f"{shown} may be all that the panels made, or only what was sent to the grid."
        draft.ask(text, main, "flow")


def _may_be_either_way(draft: Draft, picks: list[Pick]) -> bool:
    """Alone, "received" does not say by whom."""
    is_alone = picks[0].role == "export" and len(draft.read()) == len(picks)
    is_vague = mentions(picks[0].label, "received|sent")
    return is_alone and is_vague and not draft.shape(picks).only_by_day


def _looks_bought(draft: Draft, picks: list[Pick]) -> bool:
    shape = draft.shape(picks)
    if draft.having("export", "controlled"):
        return not shape.only_by_day
    return shape.never_stops and shape.kw.mean() > _LEAST_HOME_KW


def _follow_paths(draft: Draft) -> None:
    """Where a file gives each path, such as "PV to battery", a path counts at both its ends."""
    paths = {}
    for pick in draft.free(*_MAIN_FIRST, "battery"):
        source, _, sink = words(pick.label).partition(" to ")
        ends = first_match(source, vocabulary.SOURCES), first_match(sink, vocabulary.SINKS)
        if all(ends):
            paths[pick] = sorted(map(str, ends), key=lambda role: role == "battery")
    if any("consumption" in ends for ends in paths.values()):
        for pick, (role, also) in paths.items():
            pick.role, pick.use.also, pick.is_given = role, cast(Any, also), True
            pick.use.unit = pick.use.unit or draft.options.unit


def _find_rooms(draft: Draft) -> None:
    """ "Shed usage" is a circuit if another column could be the home."""
    if any(mentions(pick.label, vocabulary.MAINS) for pick in draft.picks):
        for pick in draft.free("grid", "net"):
            is_place = mentions(pick.label, f"utility|{vocabulary.PLACES}")
            if is_place and not mentions(pick.label, f"grid|{vocabulary.MAINS}"):
                pick.role = "circuit"
    homes = draft.free(*HOME)
    own = {pick: own_words(pick.label) - vocabulary.HOME for pick in homes}
    shared = set.intersection(*own.values()) if own else set()
    wholes = [p.column.times.at_s for p in draft.having(*HOME) if not own.get(p, shared) - shared]
    for pick in draft.free("usage", "consumption"):
        is_beside_whole = any(np.isin(pick.column.times.at_s, at_s).any() for at_s in wholes)
        if is_beside_whole and own[pick] - shared and not pick.column.meaning.part:
            pick.role = "named"


def settle_by_other_columns(draft: Draft) -> None:
    having, findings = draft.having, draft.findings

    def rename(old: str, new: str) -> None:
        for pick in having(old):
            pick.role = new

    is_grid_meter = findings.from_grid_meter or bool(having("controlled"))
    is_monitor = bool(having("grid", "consumption", "solar", "battery") and not is_grid_meter)
    is_monitor |= bool(having("circuit")) and not findings.from_utility
    rename("total usage", "consumption" if is_monitor and not having("controlled") else "usage")
    for pick in draft.free("solar"):  # only a grid meter keeps a register for each tariff period
        pick.role = "export" if pick.column.meaning.part == "period" else pick.role
    known_kwh = [0, *(pick.series.kwh.sum() for pick in having("solar"))]  # idle, or solar again
    generated_kwh = {pick: pick.series.kwh.sum() for pick in having("generation")}
    made = [p for p, kwh in generated_kwh.items() if not np.isclose(kwh, known_kwh, 0.05).any()]
    is_beside_more = having("solar") or (draft.free("import") and not findings.from_utility)
    if made and is_beside_more and not having("export", "net", "grid"):
        draft.ask(f"{made[0].shown} may be what was exported, or all that the panels made.", made)
    if having("export") or is_monitor:
        rename("generation", "solar")
    is_bought_known = bool(draft.free("import", "grid"))
    for pick in having("grid"):
        is_signed = having("import") or (pick.series.kwh < 0).any()
        pick.role = "net" if having("export") and is_signed else "import"
    is_whole = is_bought_known or _is_usage_whole(draft, is_grid_meter)
    rename("usage", "consumption" if is_whole else "import")
    rename("generation", "export")


def _is_usage_whole(draft: Draft, is_grid_meter: bool) -> bool:
    """ "Use" and "production" may be a grid meter's two ways, or all that was used and made."""
    having, findings = draft.having, draft.findings
    usage, made, sold = having("usage"), draft.free("solar", "generation"), having("export")
    if draft.options.flow == "solar" or having("battery"):
        return bool(having("solar", "battery"))
    if is_grid_meter and made and not (sold or having("net", "consumption") or draft.options.flow):
        _take_as_export(draft, made)
        return False
    home, sunny = usage or having("net"), sold or made or having("solar")
    if not home or not sunny or not any(pick.column.values.any() for pick in sunny):
        return bool(having("solar"))
    if not usage and not having("generation"):
        return False
    bought = total(usage) if usage else add([total(home), total(sunny)])
    stops = stops_while(bought, total(sunny))
    if usage and bought.kwh.min() < -0.05 and not sold:  # only the grid's can be negative
        for pick in having("generation"):
            pick.role = "solar"
        return False
    if having("solar"):
        if stops and made and not sold and not mentions(made[0].label, vocabulary.PANELS):
            _take_as_export(draft, made)
        elif (stops is None or (stops and not sold)) and made:
            _ask_which(draft, home, made)
        return stops is not True
    is_steady = np.ptp(bought.kwh) == 0 and stops is False
    if not (stops or is_steady or findings.from_utility or (sold and stops is None)):
        _ask_which(draft, home, sunny)
    return False


def _take_as_export(draft: Draft, made: list[Pick]) -> None:
    for pick in made:
        pick.role = "export"
    draft.findings.assumed(
        f"{made[0].shown} was taken as energy sent to the grid, because the file looks like a grid "
        "meter's. If it is all that the panels made, say so with `column`."
    )


def _ask_which(draft: Draft, home: list[Pick], sunny: list[Pick]) -> None:
    draft.ask(
        f"{home[0].shown} and {sunny[0].shown} may be what crossed the grid's meter, or all that "
        "was used and made.",
        home + sunny,
    )


def settle_signs(draft: Draft) -> None:
    for pick in draft.having("export", "solar", "consumption"):
        kwh = pick.series.kwh
        if pick.use.scale is None and kwh.sum() < -max(0.5, 10 * np.maximum(kwh, 0).sum()):
            pick.use.scale = -1
            draft.findings.assumed(f"{pick.shown} is given as negative; the sign was dropped.")
    bought, sold = draft.free("import"), draft.having("export")
    if not bought or not sold or draft.having("net"):
        return
    if np.minimum(total(bought).kwh, 0).sum() < -0.5 * total(sold).kwh.sum() < 0:
        for pick in bought:  # its negative figures are the export over again
            pick.role = "net"


def settle_grid_direction(draft: Draft) -> None:
    """Some inverters count export as positive."""
    if draft.having("import") and draft.having("export"):
        for pick in draft.free("net"):
            pick.ignore("follows from import and export")
    grid = [pick for pick in draft.free("net") or draft.free("import") if not pick.use.repeats]
    if not grid or total(grid).kwh.min() >= 0 or draft.options.flow:
        return
    if _is_reversed(draft, grid):
        for pick in draft.free(grid[0].role):
            pick.use.scale = -1
        draft.findings.assumed(
            f"The negative figures of {grid[0].shown} were taken as energy bought. If they were "
            "exported, set it to net with `column`."
        )
    elif not draft.having("export"):
        draft.findings.assumed(
            "The grid readings have a sign, and were split into import and export."
        )


def _is_reversed(draft: Draft, grid: list[Pick]) -> bool:
    loads, solar, battery = (
        [pick for pick in draft.having(role) if not pick.use.repeats]
        for role in ("consumption", "solar", "battery")
    )
    if loads:
        need = [(1, total(loads)), *((-1, pick.series) for pick in solar)]
        as_is, turned = (
            min(
                np.abs(signed_sum([*need, (sign, total(grid)), *stored]).kwh).sum()
                for stored in ([(way, pick.series) for pick in battery[:1]] for way in (1, -1))
            )
            for sign in (-1, 1)
        )
        if min(as_is, turned) < 0.5 * max(as_is, turned):
            return bool(turned < as_is)
    night_kw, kwh = draft.shape(grid).night_kw, total(grid).kwh
    if not len(night_kw) and kwh.max() <= 0 and not solar:
        draft.ask(f"{grid[0].shown} is never above zero, so it may be bought or exported.", grid)
    if len(night_kw) < 3 or (night_kw < 0).mean() <= 0.6:
        return False
    if solar and draft.shape(solar).dark_share > STRAY_SHARE:  # the file's night is not the home's
        return False
    if (solar and not battery) or kwh.max() <= 0:
        return True
    draft.ask(
        f"{grid[0].shown} is negative at night in {draft.zone.key}, so its positive figures may be "
        "what was exported and not what was bought. In `column`, these are net-export and net.",
        grid,
    )
    return False
