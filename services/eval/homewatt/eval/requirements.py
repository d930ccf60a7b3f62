"""What a household lacks for a scenario to be fair."""

from collections.abc import Iterator

from homewatt.eval.study.definitions import ANY_CIRCUIT, Criterion, Figures, Scenario
from homewatt.eval.truth import estimates
from homewatt.eval.truth.household import HOME, Household, Part

_OF_CIRCUITS = ("top_appliance", "peak_driver", "top_appliance_that_day", "largest_change")


def missing_from(home: Household, scenario: Scenario) -> str | None:
    """An optional criterion that the data cannot support is only left out."""
    needed = [each for each in scenario.success_criteria if not each.optional]
    lacks = [missing_for(home, criterion) for criterion in needed]
    if any(
        "runs_at_peak" in checks for checks in (scenario.expected_device_changes or {}).values()
    ):
        lacks.append(_missing_for_peak_hours(home))
    if scenario.composed_questions and not home.is_daily:
        lacks.append("readings by the day or finer")
    if not scenario.is_control and not scenario.not_before and HOME not in home.kwh:
        lacks.insert(0, "readings of the whole home")
    return next(filter(None, lacks), None)


def missing_for(home: Household, criterion: Criterion) -> str | None:
    return next(filter(None, _lacks(home, criterion)), None)


def _lacks(home: Household, criterion: Criterion) -> Iterator[str | None]:
    figures, names = criterion.figures or Figures(), criterion.names
    kinds, subject = set(figures.categories), figures.subject
    compares = any("{earlier_period}" in text for text in criterion.wordings)
    if (compares or names in ("highest_day", "largest_change")) and len(home.compared) < 2:
        yield "at least two days of readings"
    if names in ("highest_day", "top_appliance_that_day") and not home.is_daily:
        yield "readings by the day or finer"
    if names == "peak_hours" or figures.by == "move":
        yield _missing_for_peak_hours(home)
    if names == "peak_driver" or figures.in_peak_hours:
        yield _missing_for_peak_hours(home) or _missing_for_peak_use(home)
    if (names == "busiest_hour" or kinds & {"saving", "payback"}) and not home.is_hourly:
        yield "readings by the hour or finer"
    if kinds & {"saving", "payback"}:
        yield _unpriced(home)
    if kinds == {"cost"} and not home.costs(Part()):
        yield "hourly readings and a tariff with only energy, fixed and export prices"
    by_circuit = kinds & {"appliance_share", "ranking"} and subject is None
    if (names in _OF_CIRCUITS or by_circuit or subject == ANY_CIRCUIT) and not home.circuits:
        yield "readings by circuit"
    if names == "top_appliance" and len(home.circuits) < 2:
        yield "at least two circuits to rank"
    if (
        figures.by == "solar"
        and ("/" not in home.timezone or home.timezone.startswith("Etc/"))
        and not home.outdoors_f
    ):
        yield f"some idea of where the home is, and the time zone {home.timezone} gives none"
    is_metered = subject in (None, ANY_CIRCUIT, *home.kwh) or home.circuits_for(str(subject))
    if not is_metered and figures.by != "thermostat":
        yield f"a circuit for {subject}"
    if figures.by == "replace" or "payback" in kinds:
        known = sum(bool(home.circuit_called(name)) for name in estimates.UPGRADES)
        if known < figures.at_least:
            yield f"circuits for {figures.at_least} of: {', '.join(estimates.UPGRADES)}"
    if (criterion.needs_weather or "weather" in kinds) and not home.outdoors_f:
        yield "the weather on the days of the readings, which only the demo home has"


def _unpriced(home: Household) -> str | None:
    unread = home.unread_in_tariff
    return unread and f"a tariff that the evaluation can price, and this one has {unread}"


def _missing_for_peak_hours(home: Household) -> str | None:
    if unpriced := _unpriced(home):
        return unpriced
    if not home.peak_hours and not home.prices.peak_windows(home.span[1]):
        return "a time-of-use tariff, and this one has one price all day in these months"
    return None


def _missing_for_peak_use(home: Household) -> str | None:
    if not home.is_hourly:
        return "readings by the hour or finer"
    return "readings that fall in the tariff's peak hours" if home.peak is None else None
