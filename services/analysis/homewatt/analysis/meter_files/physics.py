"""What must hold of any home's readings, however the layout came to be."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import combinations
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.applying import Applied, aligned_counter
from homewatt.analysis.meter_files.clock_changes import wall_of
from homewatt.analysis.meter_files.columns import Column
from homewatt.analysis.meter_files.findings import Doubt
from homewatt.analysis.meter_files.layout import MONEY, Layout
from homewatt.analysis.meter_files.options import quoted
from homewatt.analysis.meter_files.shapes import STRAY_SHARE, Shape, goes_on_while, stops_while
from homewatt.analysis.readings.channels import (
    CIRCUIT,
    FLOW_FIELDS,
    add,
    overlaps,
    readings_of,
    select,
    signed_sum,
)
from homewatt.analysis.readings.series import Series
from homewatt.shared.domain.wording import clock, count

_FAR_ABOVE_KW, _HIGH_KW, _LOW_KW, _FAR_BELOW_KW = 25, 8, 0.025, 0.005  # as a home's mean
_USUAL_NOON = 12.3  # in standard time
_METERS_DIFFER = 0.1
_WORDS = {
    "import": "what was bought",
    "export": "what was exported",
    "consumption": "the home's use",
}


def doubts_of(done: Applied, columns: list[Column], layout: Layout, zone: ZoneInfo) -> list[Doubt]:
    has_offsets = any(column.times.has_offsets for column in columns)
    return [
        *_not_energy(done, columns, layout),
        *_scale(done, columns),
        *_daylight(done, zone, "offsets" if has_offsets else "file_timezone"),
        *_signs(done),
        *_spikes(done),
        *_circuits(done, zone),
        *_counted_twice(done, columns, layout),
        *_balance(done),
    ]


def _about(done: Applied, channel: str) -> tuple[str, tuple[str, ...]]:
    names = tuple(done.sources.get(channel, ()))
    return quoted(names[0]) if names else "The home's use", names


def _not_energy(done: Applied, columns: list[Column], layout: Layout) -> Iterator[Doubt]:
    for column in columns:
        meaning, name = column.meaning, column.name
        is_read = name in done.energies and layout.columns[name].role not in MONEY
        if is_read and meaning.set_aside in vocabulary.NEVER_ENERGY and not meaning.unit:
            text = f"By its header, {quoted(name)} is {meaning.set_aside} and not electric energy."
            yield Doubt("not energy", text, (name,), is_firm=True)


def _scale(done: Applied, columns: list[Column]) -> Iterator[Doubt]:
    hours = {n: (s.end_s - s.start_s).sum() / 3600 for n, s in done.channels.items()}
    means_kw = {n: np.abs(s.kwh).sum() / hours[n] for n, s in done.channels.items()}
    if not means_kw:
        return
    most = max(means_kw, key=lambda name: means_kw[name])
    (shown, names), kw = _about(done, most), means_kw[most]
    is_home_for_a_day = any(hours.get(flow, 0) >= 24 for flow in ("import", "consumption"))
    if kw > (_FAR_ABOVE_KW if hours[most] >= 24 else 2 * _FAR_ABOVE_KW):
        text = f"{shown} would average {kw:,.0f} kW, far above a home's. Its unit may be another, "
        unstated = (c.values for c in columns if c.name in names and not c.meaning.form)
        never_falls = any((np.diff(values) >= 0).all() for values in unstated)
        needs = ("unit", "values") if never_falls else ("unit",)
        yield Doubt("scale", f"{text}or it may be a running total.", names, needs, True)
    elif is_home_for_a_day and 0 < kw < _FAR_BELOW_KW:
        text = f"{shown} would average {1000 * kw:.2g} W, far below a home's."
        yield Doubt("scale", text, names, ("unit",), True)
    elif hours[most] >= 24 and (kw > _HIGH_KW or (is_home_for_a_day and kw < _LOW_KW)):
        text = f"{shown} averages {24 * kw:,.1f} kWh a day, which is unusual for a home."
        yield Doubt("unusual", f"{text} Compare it with a bill.", names, ())


def _daylight(done: Applied, zone: ZoneInfo, zone_option: str) -> Iterator[Doubt]:
    channels = done.channels
    shapes = {flow: Shape(channels[flow], zone) for flow in FLOW_FIELDS if flow in channels}
    home = "import" if "import" in channels else "consumption"
    sunny = next((f for f in ("solar", "export") if f in shapes and shapes[f].has_energy), None)
    if home in shapes and shapes[home].may_be_sunshine and len(shapes[home].night_kw):
        shown, names = _about(done, home)
        text = f"{shown} is read as {_WORDS[home]}, yet stops every night, as solar and export do."
        needs = () if done.has_battery else ("column" if len(done.energies) > 1 else "flow",)
        yield Doubt("use by day", text, (*names, *done.sources.get("export", ())), needs)
        return
    is_only_bought = home == "import" and "consumption" not in channels
    if is_only_bought and shapes[home].skips_evenings:
        text = (
            "Next to nothing is bought on most evenings, as when a battery serves the home. Bills "
            "will be right, but figures about use will show when the battery charges."
        )
        yield Doubt("battery", text, needs=())
    if not sunny or (sunny == "export" and done.has_battery):
        return
    (shown, names), noon = _about(done, sunny), shapes[sunny].noon
    if noon is not None and _is_off(noon, channels[sunny], zone, zone_option, sunny == "solar"):
        text = f"{shown} peaks at {clock(round(noon))} in {zone.key}. Its times may be wrong, "
        text += f"or it may not be {sunny}."
        is_evening_export = sunny == "export" and 15 < noon < 21  # as from a battery
        yield Doubt("sun", text, names, () if is_evening_export else (zone_option,))
    elif shapes[sunny].dark_share > STRAY_SHARE:
        text = f"{shown} is read as {sunny}, yet runs at night in {zone.key}."
        is_alone = home not in channels and not done.has_battery
        yield Doubt("sun at night", text, names, ("flow",) if is_alone else ())
    if "consumption" in done.sources and stops_while(channels["consumption"], channels[sunny]):
        shown, used = _about(done, "consumption")
        text = f"{shown} is read as the home's use, yet stops when the sun shines, as buying does."
        yield Doubt("use in sunshine", text, (*used, *names))
    bought, sold = channels.get("import"), channels.get("export")
    if bought and sold and not done.has_battery and goes_on_while(bought, sold):
        text = "Buying goes on while the home exports, so these may be its whole use and solar."
        yield Doubt("both ways", text, needs=())


def _is_off(noon: float, series: Series, zone: ZoneInfo, zone_option: str, is_solar: bool) -> bool:
    """Far from midday; or somewhat, in the very way that mistaking UTC for local time explains."""
    middle = datetime.fromtimestamp(int(np.median(series.start_s)), zone)
    offset, summer = (
        (span or timedelta()) / timedelta(hours=1) for span in (middle.utcoffset(), middle.dst())
    )
    late = noon - _USUAL_NOON - max(summer, 0)
    if_mended = late - offset if zone_option == "offsets" else late + offset
    return abs(late) > 3 or (is_solar and abs(late) > 1.5 and abs(if_mended) < 0.75)


def _signs(done: Applied) -> Iterator[Doubt]:
    for flow in done.channels.keys() & FLOW_FIELDS:
        kwh = done.channels[flow].kwh
        if -np.minimum(kwh, 0).sum() > 0.05 * np.abs(kwh).sum() + 0.05:
            shown, names = _about(done, flow)
            text = f"With {shown}, {_WORDS.get(flow, flow)} would be negative at times."
            yield Doubt("negative", text, names)


def _spikes(done: Applied) -> Iterator[Doubt]:
    for flow in done.channels.keys() & FLOW_FIELDS:
        series = done.channels[flow]
        kw = series.kwh * 3600 / (series.end_s - series.start_s)
        usual_kw = np.quantile(kw, 0.95, method="lower")
        if len(kw) >= 12 and kw.max() > max(2 * _HIGH_KW, 10 * usual_kw):
            shown, names = _about(done, flow)
            text = f"One row of {shown} holds {series.kwh[kw.argmax()]:,.1f} kWh, far more than "
            yield Doubt("spike", f"{text}the others, so it may be a total.", names, ())


def home_limit(done: Applied, zone: ZoneInfo) -> Series | None:
    """The most that the circuits can have used, where the file shows it."""
    flows = {flow: series for flow, series in done.channels.items() if flow in FLOW_FIELDS}
    limit, bought = readings_of(flows, done.has_battery).consumption, flows.get("import")
    if limit is None and bought and not done.has_battery:
        limit = select(bought, wall_of(bought.end_s - 1, zone) // 3600 % 24 < 4)
        limit = select(limit, limit.end_s - limit.start_s <= 3600)
    return limit if limit and len(limit.kwh) else None


def excess(part: Series, whole: Series) -> float:
    """The share of `part` that lies above `whole`. Two meters' clocks may be minutes apart."""
    apart = signed_sum([(1, part), (-1, whole)])
    blocks = np.unique(apart.start_s // 3600, return_inverse=True)[1]
    over_kwh = np.maximum(np.bincount(blocks, apart.kwh), 0).sum()
    return float(over_kwh / max(np.abs(part.kwh[overlaps(part, whole)]).sum(), 0.5))


def _circuits(done: Applied, zone: ZoneInfo) -> Iterator[Doubt]:
    circuits = {n: series for n, series in done.channels.items() if n.startswith(CIRCUIT)}
    sold = done.channels.get("export") if "solar" not in done.channels else None
    for name, series in circuits.items():
        kwh, (shown, names) = series.kwh.sum(), _about(done, name)
        is_sunny = sold and 0 < 0.9 * sold.kwh.sum() < kwh and Shape(series, zone).only_by_day
        if is_sunny or -np.minimum(series.kwh, 0).sum() > 0.5 + 0.2 * np.abs(series.kwh).sum():
            text = f"{shown} is read as a circuit, yet seems to supply energy, as solar does."
            yield Doubt("supplies", text, names)
    if not circuits or not (limit := home_limit(done, zone)):
        return
    for name, series in circuits.items():
        if excess(series, limit) > 2 * _METERS_DIFFER:
            shown, names = _about(done, name)
            yield Doubt("circuit", f"{shown} is read as a circuit, yet exceeds the home.", names)
            return
    over_kwh = signed_sum([(1, add(list(circuits.values()))), (-1, limit)]).kwh.sum()
    if over_kwh > 0.05 + _METERS_DIFFER * limit.kwh.sum():
        text = "The circuits add up to more than the home, so one may include others."
        yield Doubt("circuits", text, needs=())


def _counted_twice(done: Applied, columns: list[Column], layout: Layout) -> Iterator[Doubt]:
    """Of columns that are added up, none may lie within the others, or lack their readings."""
    parted = {name for name, use in layout.columns.items() if use.also or use.role == "controlled"}
    wholes = {column.name for column in columns if not column.meaning.part} - parted
    for flow in done.sources.keys() & {*FLOW_FIELDS, "net"}:
        parts = {name: done.energies[name].series for name in done.sources[flow]}
        varied = {name: s for name, s in parts.items() if name in wholes and np.ptp(s.kwh) > 0}
        rivals = [(name, [s for n, s in parts.items() if n != name]) for name in varied]
        rivals += [(one, [varied[other]]) for one, other in combinations(list(varied)[:8], 2)]
        for name, others in rivals if 1 < len(parts) <= 12 else ():
            own, rest = parts[name], add(others)
            own = aligned_counter(own, rest) if layout.columns[name].form == "counter" else own
            is_telling = np.abs(own.kwh[overlaps(own, rest)]).sum() > 0.5
            if flow != "solar" and is_telling and excess(own, rest) < 0.005:
                text = f"{quoted(name)} never exceeds what it is added to, so may be counted twice."
                yield Doubt("twice", text, tuple(parts))
                break
        counts = [len(series.kwh) for series in parts.values() if series.kwh.any()] or [0]
        short = max(counts) - min(counts)
        # Registers that take turns are blank for much of the time, and that is no lack.
        if 0 < short < 0.4 * max(counts) and sum(counts) > 1.5 * len(add([*parts.values()]).kwh):
            text = f"One of the columns that were added up lacks {count(short, 'reading')}"
            yield Doubt("part", f"{text} that another has, so {flow} is too low.", needs=())


def _balance(done: Applied) -> Iterator[Doubt]:
    channels, signs = done.channels, {"import": 1, "solar": 1, "export": -1}
    if done.has_battery or not {"import", "consumption"} <= done.sources.keys() & channels.keys():
        return
    supplied = signed_sum([(s, channels[flow]) for flow, s in signs.items() if flow in channels])
    spare_kwh = signed_sum([(1, supplied), (-1, channels["consumption"])]).kwh.sum()
    if abs(spare_kwh) <= 0.05 + _METERS_DIFFER * channels["consumption"].kwh.sum():
        return
    # Export that is not metered would explain a surplus, and solar that is not metered a lack.
    if ("export" in channels or "solar" not in channels) if spare_kwh > 0 else "solar" in channels:
        text = f"The home's use is {abs(spare_kwh):,.1f} kWh from what was bought, made and sold."
        needs = () if "export" in channels else ("column",)
        names = tuple(done.sources.get("solar") or done.sources["consumption"])
        yield Doubt(
            "balance", f"{text} A column may be misread, or a battery missing.", names, needs
        )
