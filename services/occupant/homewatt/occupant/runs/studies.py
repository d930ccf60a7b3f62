"""Three studies of single agents. Each writes its files and returns its summary's rows."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby, product
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

import numpy as np

from homewatt.occupant import metrics, saving
from homewatt.occupant.agent.minds import Mind
from homewatt.occupant.agent.occupant import Occupant
from homewatt.occupant.agent.wire import ActionType, Answer
from homewatt.occupant.runs.config import RunConfig, SignalConfig, ZoneSource
from homewatt.occupant.runs.running import Run
from homewatt.occupant.steps import STEP, STEP_MINUTES, STEPS_PER_DAY
from homewatt.occupant.survey.codes import CATEGORIES, DEFAULT_CODES, category_of
from homewatt.occupant.survey.reading import read_survey
from homewatt.occupant.willingness import PEAK_PRICE, SignalType

Rows = list[dict[str, Any]]

_MONDAY = datetime(2025, 8, 11)
_STEPS_BEFORE_SIGNAL = 10
_MESSAGES: dict[SignalType, str] = {
    "A": "Raise your thermostat by 2 °C until 9 pm.",
    "B": "Power costs nearly three times as much until 9 pm. 2 °C warmer saves about $0.50 today.",
    "C": "Most homes like yours are using less than you this evening.",
}


def schedule_fit(
    strata: Sequence[str], schedulers: Sequence[str], days: int, seed: int, folder: Path
) -> Rows:
    """Weekdays against the survey's hourly shares; and episodes, which shares cannot show."""
    rows = []
    for stratum, name in product(strata, schedulers):
        occupant = Occupant(stratum, seed, scheduler=name)
        times = [_MONDAY + step * STEP for step in range(days * STEPS_PER_DAY)]
        diary = [category_of(occupant.scheduler.sample(time)) for time in times]
        counts = np.zeros((24, len(CATEGORIES)))
        for time, category in zip(times, diary, strict=True):
            counts[time.hour, CATEGORIES.index(category)] += time.weekday() < 5
        reference = read_survey(occupant.persona.survey_stratum).shares[0]
        hourly = [metrics.kl_divergence(*pair) for pair in zip(counts, reference, strict=True)]
        episodes = [(category, len(list(steps))) for category, steps in groupby(diary)]
        sleeps = [steps for category, steps in episodes if category == "sleeping"]
        scores = {
            "aggregate_kl_divergence": metrics.kl_divergence(counts.sum(0), reference.sum(0)),
            "ks_statistic": metrics.ks_statistic(counts.sum(0), reference.sum(0)),
            "mean_per_hour_kl": fmean(hourly),
            "episodes_per_day": len(episodes) / days,
            "mean_sleep_minutes": STEP_MINUTES * fmean(sleeps) if sleeps else None,
        }
        shares = dict(zip(CATEGORIES, (counts.sum(0) / counts.sum()).tolist(), strict=True))
        run_id = f"{stratum}_{name}_seed{seed}"
        result = {"run_id": run_id, "n_steps": len(times), "per_hour_kl": dict(enumerate(hourly))}
        result["metrics"] = scores | {"action_distribution": shares}
        saving.write_text(folder / f"eval_{run_id}.json", json.dumps(result, indent=1) + "\n")
        rows.append({"stratum": stratum, "scheduler": name, **scores})
    return rows


def strata_study(strata: Sequence[str], seeds: int, mind: Mind, folder: Path) -> Rows:
    """The same summer weekday, lived by several people of each stratum."""
    actions, summary = [], []
    for stratum in strata:
        records = []
        for seed in range(seeds):
            run = Run(_config(stratum, seed, _MONDAY, STEPS_PER_DAY), mind)
            records += [{"stratum": stratum, "seed": seed, **vars(record)} for record in run]
        counts = Counter(record["action_type"] for record in records)
        at_peak = [r["thermostat_setpoint_c"] for r in records if r["tou_rate"] > PEAK_PRICE]
        shares = {kind: counts[kind] / len(records) for kind in get_args(ActionType)}
        summary.append({"stratum": stratum, **shares, "mean_peak_setpoint_c": fmean(at_peak)})
        actions += records
    saving.write_rows(folder / "strata_actions.csv", actions)
    saving.write_rows(folder / "strata_summary.csv", summary)
    return summary


def signals_study(strata: Sequence[str], seeds: int, mind: Mind, folder: Path) -> Rows:
    """Each signal to the same people at 18:30. All are at home, so that the signals compare."""
    responses, summary = [], []
    start = _MONDAY + timedelta(hours=16)
    for stratum, (kind, content) in product(strata, _MESSAGES.items()):
        answers: Counter[str] = Counter()
        step = _STEPS_BEFORE_SIGNAL + 1
        signal = SignalConfig(step=step, type=kind, content=content, atus_code=DEFAULT_CODES["tv"])
        for seed in range(seeds):
            config = _config(stratum, seed, start, step).model_copy(update={"signals": [signal]})
            record = next(r for r in Run(config, mind) if r.action_type.startswith("signal_"))
            answer = record.action_type.rpartition("_")[2]
            answers[answer] += 1
            who = {"stratum": stratum, "signal_type": kind, "seed": seed}
            responses.append(who | {"response": answer, "reasoning": record.reasoning})
        shares = {answer: answers[answer] / seeds for answer in get_args(Answer)}
        summary.append({"stratum": stratum, "signal_type": kind, "n": seeds, **shares})
    saving.write_rows(folder / "signal_responses.csv", responses)
    saving.write_rows(folder / "signal_summary.csv", summary)
    return summary


def _config(stratum: str, seed: int, start: datetime, steps: int) -> RunConfig:
    zone = ZoneSource(mode="simulated")
    return RunConfig(
        stratum=stratum, seed=seed, start_datetime=start, steps=steps, zone_temperature=zone
    )
