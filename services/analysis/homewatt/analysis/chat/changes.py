"""Whether a change on some day made a difference, whichever way the day was given."""

import re
from contextlib import suppress

from homewatt.analysis.chat.calling import call
from homewatt.analysis.health.named_dates import load_named_dates
from homewatt.analysis.readings.series import Readings
from homewatt.analysis.study.loading import load_household
from homewatt.analysis.study.subjects import named_subject, spoken
from homewatt.shared.context import Context
from homewatt.shared.contracts.questions import Analyse
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain.language import Words
from homewatt.shared.errors import Invalid


def before_after(ctx: Context, asked: Analyse) -> Answer:
    readings = load_household(ctx).readings
    metered = [name for name in asked.of if _is_metered(readings, name)]
    name = None if asked.on else _named(ctx, asked.about)
    if not (asked.on or name):
        return Answer(
            text="When was that? Give me the day, or at least the month, and I'll compare your "
            "use before and after it.",
            asks=True,
            awaits="date",
        )
    result = call(ctx, "compare_before_after", on=asked.on, name=name, circuits=metered or None)
    if unmetered := [spoken(name) for name in asked.of if name not in metered]:
        result.notes.append(f"No circuit measures the {unmetered[0]}, so this is the whole home.")
    return Answer(text=result.summary, notes=result.notes, facts=result.facts, chart=result.chart)


def _is_metered(readings: Readings, name: str) -> bool:
    with suppress(Invalid):
        return named_subject(readings, [name]) is not None
    return False


def _named(ctx: Context, about: str) -> str | None:
    """The longest name of a stored date that the words hold."""
    names = [one.name for one in load_named_dates(ctx).dates]
    said = [name for name in names if re.search(rf"\b{re.escape(Words(name).text)}\b", about)]
    return max(said, key=len, default=None)
