"""One of Home Assistant's statistics, from rows of running totals to energy over intervals."""

from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError

from homewatt.analysis.readings.series import Series
from homewatt.shared.errors import Invalid

HOUR_S, DAY_S = 3600, 86_400
SHORTEST_DAY_S, LONGEST_DAY_S = 23 * HOUR_S, 25 * HOUR_S
SHORTEST_BILL_S = 20 * DAY_S


class _Row(BaseModel):
    start: float
    sum: float | None = None


def is_imported(statistic: str) -> bool:
    """Such as a utility's, which an integration writes; a sensor's id has a dot instead."""
    return ":" in statistic


def energy_of(statistic: str, given: object, zone: ZoneInfo) -> tuple[Series | None, int]:
    """Its intervals, and how many rows were left out, after a gap or for a total that fell.

    Home Assistant's own `change` books all that was used during an outage to the hour after it,
    so the running total is differenced here, and gaps stay gaps.
    """
    try:
        rows = TypeAdapter(list[_Row]).validate_python(given)
    except ValidationError:
        raise Invalid(
            f"The statistics of {statistic} cannot be read. Upgrade Home Assistant."
        ) from None
    totals = {int(row.start) // 1000: row.sum for row in rows if row.sum is not None}
    starts = sorted(totals)
    ends = _ends(starts, zone) if is_imported(statistic) else [s + HOUR_S for s in starts]
    intervals, left_out = [], 0
    for (before, end_before), (start, end) in pairwise(zip(starts, ends, strict=True)):
        kwh = totals[start] - totals[before]
        if end is None:
            continue
        # A day's or a bill's row holds its own use alone, whatever is missing before it.
        if (end_before == start or end - start > HOUR_S) and 0 <= kwh < np.inf:
            intervals.append((start, end, kwh))
        else:
            left_out += 1
    if not intervals:
        return None, left_out
    start_s, end_s, energy_kwh = zip(*intervals, strict=True)
    return Series(
        np.array(start_s, np.int64), np.array(end_s, np.int64), np.array(energy_kwh)
    ), left_out


def _ends(starts: list[int], zone: ZoneInfo) -> list[int | None]:
    """A utility's day or bill is one row that looks like an hour's. Only its spacing tells.

    None where the end is unknown, as for the latest bill, or one before a bill that is missing.
    """
    gaps = [0, *(later - start for start, later in pairwise(starts)), 0, 0]
    bills = [gap for gap in gaps if gap >= SHORTEST_BILL_S]
    longest_bill_s = 1.5 * median(bills) if bills else 0
    ends: list[int | None] = []
    for n, start in enumerate(starts):
        before, own, after = gaps[n : n + 3]
        earlier = gaps[n - 1] if n else 0
        # One long gap among hourly rows is an outage; days and bills come in runs.
        in_a_run = max(before, after) if own else min(before, earlier)
        if in_a_run < SHORTEST_DAY_S or 0 < own < SHORTEST_DAY_S:
            ends.append(start + HOUR_S)
        elif (own or before) >= SHORTEST_BILL_S and not 0 < before <= LONGEST_DAY_S:
            ends.append(start + own if 0 < own <= longest_bill_s else None)
        elif 0 < own <= LONGEST_DAY_S:
            ends.append(start + own)
        elif (local := datetime.fromtimestamp(start, zone)).hour == 0:
            ends.append(int((local + timedelta(days=1)).timestamp()))
        else:
            ends.append(None)
    return ends
