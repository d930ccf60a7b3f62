"""Applying a layout: columns in, channels and books out. Nothing here guesses."""

from dataclasses import dataclass, field, replace

import numpy as np

from homewatt.analysis.meter_files.columns import Column
from homewatt.analysis.meter_files.energy import Energy, energy_of
from homewatt.analysis.meter_files.findings import Book
from homewatt.analysis.meter_files.layout import MONEY, Layout, Use
from homewatt.analysis.meter_files.options import quoted
from homewatt.analysis.readings.channels import (
    CIRCUIT,
    Channels,
    add,
    disagreement,
    merge,
    overlaps,
    select,
    signed_sum,
)
from homewatt.analysis.readings.series import Series
from homewatt.shared.errors import Invalid

_BATTERY = "a battery, whose flows are not use"


@dataclass
class Applied:
    channels: Channels = field(default_factory=dict)
    extras: Channels = field(default_factory=dict)
    """Cost, credit and controlled load."""
    energies: dict[str, Energy] = field(default_factory=dict)
    """By column, for those that were used."""
    sources: dict[str, list[str]] = field(default_factory=dict)
    """By channel, the columns that add up to it."""
    books: dict[str, Book] = field(default_factory=dict)
    has_battery: bool = False


def apply(columns: list[Column], layout: Layout) -> Applied:
    """Refused if any column's books do not balance."""
    done = Applied()
    loads = [column for column in columns if layout.columns[column.name].role == "controlled"]
    _add_columns(done, [c for c in columns if layout.columns[c.name].role != "controlled"], layout)
    _split_net(done)
    _add_columns(done, loads, layout)  # on a register of their own, they never offset export
    done.extras = {n: done.channels.pop(n) for n in (*MONEY, "controlled") if n in done.channels}
    _complete(done, layout)
    done.books = {column.name: _balanced(done.books[column.name]) for column in columns}
    return done


def _add_columns(done: Applied, columns: list[Column], layout: Layout) -> None:
    for column in sorted(columns, key=lambda column: layout.columns[column.name].repeats):
        use = layout.columns[column.name]
        done.has_battery |= "battery" in (use.role, use.also) and bool(column.values.any())
        if targets := _targets(use, done.channels):
            done.energies[column.name] = energy = energy_of(column, use)
            done.books[column.name] = _add_to_channels(done, column.name, use, energy, targets)
        else:
            reason = _BATTERY if use.role == "battery" else use.why or "as asked"
            in_file = column.book.in_file
            done.books[column.name] = Book(column.name, in_file, {reason: in_file})


def _targets(use: Use, channels: Channels) -> list[str]:
    if use.role == "controlled":
        home = next((flow for flow in ("import", "consumption") if flow in channels), "import")
        return ["controlled"] if use.repeats else ["controlled", home]
    name = {"circuit": CIRCUIT + str(use.name), "net-export": "net"}.get(str(use.role), use.role)
    no_channel = ("ignore", "battery", "start", "end")
    return [one for one in (name, use.also) if one and one not in no_channel]


def _add_to_channels(
    done: Applied, name: str, use: Use, energy: Energy, targets: list[str]
) -> Book:
    """What is stored is measured on the channel itself, so that nothing can be lost unseen."""
    sign = -1 if use.role == "net-export" else 1
    series = replace(energy.series, kwh=sign * energy.series.kwh + 0.0)
    book = replace(energy.book, set_aside=dict(energy.book.set_aside))
    for target in targets if len(series.kwh) else ():
        before = done.channels.get(target)
        if before and use.repeats:
            done.channels[target] = _filled(before, series, use)
        else:
            done.channels[target] = add([before, series]) if before else series
            done.sources[target] = [*done.sources.get(target, ()), name]
        gained_kwh = float(done.channels[target].kwh.sum() - (before.kwh.sum() if before else 0))
        book.stored = sign * gained_kwh * energy.figures_per_kwh
        book.stored_kwh = None if use.role in MONEY else gained_kwh
    if use.repeats:
        whole = energy.series.kwh.sum() * energy.figures_per_kwh
        book.put_aside("another column gives the same energy", whole - book.stored)
    return book


def usual_s(series: Series) -> float:
    return float(np.median(series.end_s - series.start_s))


def aligned_counter(counted: Series, amounts: Series) -> Series:
    """A counter may be read at the start of its row's interval or at the end."""
    ends_s = np.append(counted.end_s[1:], 2 * counted.end_s[-1] - counted.start_s[-1])
    later = Series(counted.end_s, ends_s, counted.kwh)
    if not overlaps(later, amounts).any():
        return counted
    return min(counted, later, key=lambda series: round(disagreement(series, amounts), 6))


def _filled(main: Series, other: Series, use: Use) -> Series:
    if use.form == "counter":
        other = aligned_counter(other, main)
    if use.form == "counter" or use.unit in ("kW", "W"):  # a closing row starts no interval
        after, before = other.start_s >= main.end_s[-1], other.end_s <= main.start_s[0]
        other = select(other, ~((after & (after.sum() == 1)) | (before & (before.sum() == 1))))
    if len(other.kwh) and usual_s(other) < 2 * usual_s(main):
        other = select(other, ~overlaps(other, main))
    return merge([{"": other}, {"": main}])[""]


def _split_net(done: Applied) -> None:
    """Afterwards there is only import and export."""
    channels = done.channels
    net, bought, sold = channels.pop("net", None), channels.get("import"), channels.get("export")
    if bought and not (net or sold) and (bought.kwh < 0).any():
        net, bought = bought, None
    if not net:
        return
    used = net
    if bought and sold:
        used = select(net, np.zeros(len(net.kwh), dtype=bool))
    elif bought:
        channels["export"] = signed_sum([(1, bought), (-1, net)])
        used = select(net, overlaps(net, channels["export"]))
    elif sold:
        channels["import"] = signed_sum([(1, net), (1, sold)])
        used = select(net, overlaps(net, channels["import"]))
    else:
        for flow, sign in (("import", 1), ("export", -1)):
            channels[flow] = replace(net, kwh=np.maximum(sign * net.kwh, 0.0))
    for name in done.sources.get("net", []) if used is not net else []:
        book, own = done.books[name], done.energies[name]
        kept = own.series.kwh[overlaps(own.series, used)].sum() * own.figures_per_kwh
        book.put_aside("import and export do not need it", book.stored - kept)
        book.stored, book.stored_kwh = float(kept), float(used.kwh.sum())
    for flow in ("import", "export"):
        done.sources.setdefault(flow, done.sources.get("net") or done.sources.get("import", []))


def _complete(done: Applied, layout: Layout) -> None:
    channels = done.channels = {n: series for n, series in done.channels.items() if len(series.kwh)}
    circuits = {name: series for name, series in channels.items() if name.startswith(CIRCUIT)}
    if layout.circuits_are_whole and circuits and not channels.keys() & {"import", "consumption"}:
        channels["consumption"] = add(list(circuits.values()))
    elif layout.absent_is_off and (whole := channels.get("consumption")):
        off = replace(whole, kwh=np.zeros(len(whole.kwh)))
        for name, series in circuits.items():
            channels[name] = merge([{"": select(off, ~overlaps(off, series))}, {"": series}])[""]


def _balanced(book: Book) -> Book:
    unexplained = book.in_file - book.stored - sum(book.set_aside.values())
    if abs(unexplained) > 1e-6 * max(100, abs(book.in_file), *map(abs, book.set_aside.values())):
        raise Invalid(
            f"{quoted(book.column)} adds up to {book.in_file:,.3f}, and {abs(unexplained):,.3f} of "
            "that is neither stored nor explained. Nothing was stored. Please report this file's "
            "layout.",
            code="UNBALANCED_FILE",
        )
    return book
