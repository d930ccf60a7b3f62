"""Reading periods, times and values out of what a person typed.

Each reader takes its span out of a `Words`, so run them from the most to the least particular:
windows, times, day types, periods, durations, quantities. Then `Words.leftover_spans` names any
qualifier that none understood, which calls for a question rather than a guess.
"""

from homewatt.shared.domain.language.day_types import DayType, read_day_types
from homewatt.shared.domain.language.days import Calendar, Period
from homewatt.shared.domain.language.periods import compares, read_periods
from homewatt.shared.domain.language.quantities import Quantity, read_durations, read_quantities
from homewatt.shared.domain.language.times import ClockTime, Window, read_times, read_windows
from homewatt.shared.domain.language.words import Span, Words

__all__ = [
    "Calendar",
    "ClockTime",
    "DayType",
    "Period",
    "Quantity",
    "Span",
    "Window",
    "Words",
    "compares",
    "read_day_types",
    "read_durations",
    "read_periods",
    "read_quantities",
    "read_times",
    "read_windows",
]
