"""Why a device did something earlier, from the reasons that were recorded at the time."""

from datetime import date, datetime, time, timedelta

from homewatt.control.autopilot.memory import Happening, find_day
from homewatt.control.autopilot.views import Explanation
from homewatt.control.devices.model import Device
from homewatt.control.proposals import timing
from homewatt.shared.context import Context
from homewatt.shared.contracts.autopilot import Activity
from homewatt.shared.domain import wording

_NIGHT_FROM, _NIGHT_TO = time(18), time(9)
_MOST_QUOTED = 8


def span_of(ctx: Context, first: date, last: date, *, overnight: bool) -> tuple[datetime, datetime]:
    """Whole days, or from the first one's evening to the morning after it."""
    zone, day = ctx.home.zone, timedelta(1)
    if overnight:
        evening = timing.instant_of(first, _NIGHT_FROM, zone)
        return evening, timing.instant_of(first + day, _NIGHT_TO, zone)
    return timing.instant_of(first, time(), zone), timing.instant_of(last + day, time(), zone)


def recalled(
    ctx: Context, device: Device | None, span: tuple[datetime, datetime], activity: Activity | None
) -> Explanation:
    """If it never began that activity, all that it did instead."""
    found = [each for each in _within(ctx, *span) if device is None or each.device == device.id]
    when = " to ".join(timing.said(instant, ctx.home.zone) for instant in span)
    of = f" for {device.name}" if device else ""
    if not found:
        return Explanation(summary=f"Autopilot recorded no change{of} from {when}.", devices=[])
    asked = [each for each in found if each.doing.startswith(activity or "")]
    sentences = [] if asked else [f"Autopilot did not start any {activity}{of} from {when}."]
    quoted = asked or found
    sentences += [
        f"Recorded on {timing.said(each.at, ctx.home.zone)}: “{each.text}”"
        for each in quoted[-_MOST_QUOTED:]
    ]
    if earlier := len(quoted[:-_MOST_QUOTED]):
        sentences.append(f"That leaves out {wording.count(earlier, 'earlier change')}.")
    return Explanation(summary="\n\n".join(sentences), devices=[])


def last_outcome(ctx: Context, device: Device) -> str:
    """Whether its latest need of the last day was met. Empty if none was recorded."""
    openings = (f"{device.name} got ", f"{device.name} missed ")
    lately = _within(ctx, ctx.now - timedelta(days=1), ctx.now + timedelta(minutes=1))
    texts = [each.text for each in lately if each.device == device.id and not each.doing]
    return next((text for text in reversed(texts) if text.startswith(openings)), "")


def _within(ctx: Context, start: datetime, end: datetime) -> list[Happening]:
    first, last = ctx.home.local(start).date(), ctx.home.local(end).date()
    days = (find_day(ctx, first + timedelta(n)).value for n in range((last - first).days + 1))
    return [each for day in days for each in day.happenings if start <= each.at < end]
