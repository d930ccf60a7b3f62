"""A home in one page of text: the baselines' report, and the model judge's ground truth."""

from functools import lru_cache

import numpy as np

from homewatt.eval.truth.household import HOME, WEEKDAYS, WEEKEND, Household, Part
from homewatt.shared.domain import wording

SHIFTED_SHARE = 0.2
_RUNNING_KW = 0.05


@lru_cache(maxsize=1)
def digest(home: Household) -> str:
    whole, peak = Part(), Part(times="peak")
    mean_kw, peak_kw = home.mean_kw(whole), home.peak_kw(whole)
    windows = [" to ".join(map(wording.clock, hours)) for hours in home.peak_hours]
    lines = [f"Readings from {home.span[0]} to {home.span[1]}."]
    lines += [
        _line(flow, total_kwh=home.total(Part(flow)), kwh_a_day=home.daily_mean(Part(flow)))
        for flow in (HOME, "import", "export", "solar")
    ]
    lines += [
        _line(
            "Load",
            base_kw=_power_percentile(home, 10),
            mean_kw=mean_kw,
            peak_kw=peak_kw,
            load_factor_percent=100 * mean_kw / peak_kw if mean_kw and peak_kw else None,
        ),
        _line(
            f"Peak hours, {wording.listing(windows)}",
            kwh=home.total(peak),
            percent=home.share(peak, whole),
            off_peak_kwh=home.total(Part(times="off_peak")),
        ),
        _line(
            "kWh a day",
            weekday=home.daily_mean(Part(weekdays=WEEKDAYS)),
            weekend=home.daily_mean(Part(weekdays=WEEKEND)),
        ),
        _line("Price a kWh", **{name: tiers[0] for name, tiers in home.prices.periods.items()}),
        _line("Cost", bill=home.bill(None), saving_if_20_percent_of_peak_moves=_shift_saving(home)),
    ]
    for rank, name in enumerate(home.ranking(whole)[:10], 1):
        lines.append(_line(f"Appliance {rank}, {name}", **_appliance(home, name)))
    for days in home.months[-13:]:
        month = Part(days=days)
        circuits = {f"{name}_kwh": home.total(month.of(name)) for name in home.ranking(month)[:4]}
        lines.append(
            _line(f"{days[0]:%B %Y}", kwh=home.total(month), bill=home.bill(days), **circuits)
        )
    for flow in (HOME, "solar"):
        by_hour = {f"{h:02}h": home.mean_kw(Part(flow, hours=(h, h + 1))) for h in range(24)}
        lines.append(_line(f"Mean {flow} kW by hour", **by_hour))
    exported = home.share(Part("export"), Part("solar"))
    lines.append(_line("Solar", used_at_home_percent=None if exported is None else 100 - exported))
    return "\n".join(filter(None, lines))


def _appliance(home: Household, name: str) -> dict[str, float | None]:
    kwh = np.nan_to_num(home.kwh[name])
    _, day_index = np.unique(home.day, return_inverse=True)
    daily = np.bincount(day_index, kwh)
    return {
        "kwh": home.total(Part(name)),
        "percent": home.share(Part(name), Part()),
        "peak_hours_kwh": home.total(Part(name, times="peak")),
        "cost": home.cost(Part(name)),
        "hours_on_a_day": home.hours[kwh / home.hours > _RUNNING_KW].sum() / len(daily),
        "daily_variation_percent": 100 * daily.std() / daily.mean() if daily.any() else None,
    }


def _power_percentile(home: Household, percent: float) -> float | None:
    if HOME not in home.kwh:
        return None
    return float(np.nanpercentile(home.kwh[HOME] / home.hours, percent))


def _shift_saving(home: Household) -> float | None:
    bought = Part("import", times="peak")
    cost, kwh = home.cost(bought), home.total(bought)
    if cost is None or kwh is None or home.price is None:
        return None
    return SHIFTED_SHARE * (cost - kwh * float(home.price.min()))


def _line(label: str, /, **figures: float | None) -> str:
    known = [f"{name} {value:.2f}" for name, value in figures.items() if value is not None]
    return f"{label}: {', '.join(known)}" if known else ""
