"""Made-up meter files, and short ways to read them."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from homewatt.analysis.meter_files.options import ReadOptions
from homewatt.analysis.meter_files.reader import read_meter_files
from homewatt.analysis.readings.channels import channels_of
from homewatt.shared.errors import Refusal

CHICAGO = "America/Chicago"
FIRST = datetime(2024, 1, 13)


def read(content, zone=CHICAGO, **options):
    content = content.encode() if isinstance(content, str) else content
    [file] = read_meter_files([("meter.csv", content)], ReadOptions(**options), ZoneInfo(zone))
    return file


def refusal(content, **options):
    with pytest.raises(Refusal) as raised:
        read(content, **options)
    return raised.value


def totals(file):
    channels = channels_of(file.readings).items()
    return {name.removeprefix("circuit:"): round(s.kwh.sum(), 6) for name, s in channels}


def span(file, zone=CHICAGO):
    series = next(iter(channels_of(file.readings).values()))
    edges_s = series.start_s[0], series.end_s[-1]
    return tuple(datetime.fromtimestamp(s, ZoneInfo(zone)).replace(tzinfo=None) for s in edges_s)


def rows(template, minutes=60, days=2, first=FIRST, zone=CHICAGO, closed=False):
    """The template for each interval: `a` and `b` are its ends, and `hour` counts from 1.

    `made` counts the sunny intervals before it, and `today` those of its day. A counter is
    `closed` by one more row.
    """
    start = first.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
    end = (first + timedelta(days=days)).replace(tzinfo=ZoneInfo(zone))
    step, lines, made, today = timedelta(minutes=minutes), [], 0, 0
    for n in range((end - start) // step + closed):
        a, b = ((start + i * step).astimezone(ZoneInfo(zone)) for i in (n, n + 1))
        sun = 8 <= a.hour < 18
        fields = {"a": a, "b": b, "n": n, "hour": a.hour + 1, "sun": int(sun), "dark": int(not sun)}
        today *= a.hour > 0
        fields |= {"made": made, "today": today}
        made, today = made + sun, today + sun
        utc = a.astimezone(UTC)
        last = b - timedelta(minutes=1)
        lines.append(template.format(**fields, utc=utc, epoch=int(utc.timestamp()), last=last))
    return "\n".join(lines) + "\n"


def plain(kwh=0.5, header="import_kwh", **when):
    return f"timestamp,{header}\n" + rows(f"{{a:%Y-%m-%d %H:%M}},{kwh}", **when)


def espi(*channels):
    """Each channel is its ReadingType's fields, and readings of (start, seconds, value, extra)."""
    entries = []
    for number, (kind, readings) in enumerate(channels):
        fields = "".join(f"<{name}>{value}</{name}>" for name, value in kind.items())
        block = "".join(
            f"<IntervalReading><timePeriod><duration>{seconds}</duration><start>{start}</start>"
            f"</timePeriod><value>{value}</value>{extra}</IntervalReading>"
            for start, seconds, value, extra in readings
        )
        entries[:0] = [
            f'<link rel="self" href="/Kind/{number}"/><content><ReadingType>{fields}</ReadingType>'
            "</content>"
        ]
        entries += [
            f'<link rel="self" href="/Meter/{number}"/><link rel="related" href="/Kind/{number}"/>'
            "<content><MeterReading/></content>",
            f'<link rel="self" href="/Meter/{number}/Block/1"/><content><IntervalBlock>{block}'
            "</IntervalBlock></content>",
        ]
    body = "".join(f"<entry>{entry}</entry>" for entry in entries)
    return f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom">{body}</feed>'
