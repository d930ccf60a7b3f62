"""Day-ahead forecasts against "same as last week": hourly error over the days of each meter file.

    python -m benchmarks.bench_forecast [ZONE=FILE | FILE]...

Each forecast sees only the days before it. Files have no weather. With no file, it uses the demo
home, whose readings are synthetic and whose weather is known exactly.
"""

import sys
import tempfile
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from homewatt.analysis.forecast import Hours, hourly_kw
from homewatt.analysis.home_forecast import channels_to_forecast, home_forecast
from homewatt.analysis.readings.series import Floats, Series
from homewatt.analysis.readings_store import load_readings
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetForecast
from homewatt.shared.errors import Refusal
from tests.harness import Harness

WARM_UP_DAYS, MOST_DAYS = 14, 120
ROW = "{:<44}{:<7}{:>5}{:>9}{:>11}{:>9}{:>11}".format


def days_to_test(ctx: Context, series: Series) -> list[date]:
    first, last = (
        datetime.fromtimestamp(second, ctx.home.zone).date() for second in series.start_s[[0, -1]]
    )
    offsets = np.unique(np.linspace(WARM_UP_DAYS, (last - first).days, MOST_DAYS).astype(int))
    return [first + timedelta(days=int(days)) for days in offsets if days >= WARM_UP_DAYS]


def errors(ctx: Context) -> dict[str, list[Floats]]:
    """By channel and day: our errors and last week's, in the hours when both can be judged."""
    load, solar, _ = channels_to_forecast(load_readings(ctx))
    found: dict[str, list[Floats]] = {"load": [], "solar": []}
    for day in days_to_test(ctx, load):
        hours = Hours.of_days(day, 1, ctx.home.zone)
        week_ago = Hours.of_days(day - timedelta(days=7), 1, ctx.home.zone)
        if len(week_ago.hour) != len(hours.hour):
            continue
        start = datetime.fromtimestamp(hours.start_s[0], UTC)
        made = home_forecast(ctx, GetForecast(start=start, steps=len(hours.hour), step_minutes=60))
        for name, series, kw in ("load", load, made.base_load_kw), ("solar", solar, made.solar_kw):
            if series:
                missed = np.array([kw, hourly_kw(series, week_ago)]) - hourly_kw(series, hours)
                if (judged := np.isfinite(missed).all(axis=0)).any():
                    found[name].append(missed[:, judged])
    return found


def main() -> None:
    ratios: list[tuple[float, float]] = []
    print(ROW("readings", "", "days", "MAE, kW", "last week", "RMSE", "last week"))
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(Path(folder), ("analysis", "knowledge", "occupant"))
        for index, argument in enumerate(sys.argv[1:] or [""]):
            zone, _, path = argument.rpartition("=")
            name = Path(path).name[:42] or "demo"
            try:
                template = None if path else "demo"
                home = harness.home(f"h{index}", zone or "America/Chicago", template=template)
                if path:
                    file = Path(path).name, Path(path).read_bytes()
                    harness.api.upload("POST", f"{home}/readings", {"file": file})
                found = errors(harness.context("analysis", f"h{index}"))
            except Refusal as refusal:
                print(f"{name:<44}skipped: {refusal.detail[:100]}")
                continue
            for channel, days in found.items():
                if len(days) >= 7 and (missed := np.hstack(days)).any(axis=1).all():
                    mae, rmse = np.abs(missed).mean(axis=1), np.sqrt((missed**2).mean(axis=1))
                    ratios.append((mae[0] / mae[1], rmse[0] / rmse[1]))
                    print(ROW(name, channel, len(days), *(f"{x:.3f}" for x in (*mae, *rmse))))
        harness.host.close()
    for measure, each in zip(("MAE", "RMSE"), zip(*ratios, strict=True), strict=False):
        mean = geometric_mean(each)
        print(
            f"{measure}: {mean:.2f} of last week's, lower on {sum(r < 1 for r in each)} of "
            f"{len(each)} (target below 1): {'met' if mean < 1 else 'missed'}"
        )


if __name__ == "__main__":
    main()
