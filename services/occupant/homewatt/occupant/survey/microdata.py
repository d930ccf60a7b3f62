"""Rebuilding the time-use tables from the survey's public microdata.

It reads the Activity and Activity Summary files of https://www.bls.gov/tus/data.htm, as zip files
or unpacked, for one year or several.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from homewatt.occupant import saving
from homewatt.occupant.strata import STRATA
from homewatt.occupant.survey.codes import CATEGORIES, category_of
from homewatt.occupant.survey.fitting import write_fit
from homewatt.occupant.survey.reading import DAY_TYPES, PLACE_ANALYSES, read_survey
from homewatt.shared.errors import Invalid

_FILE = re.compile(r"atus(act|sum)[-_]?\d*\.(dat|csv)$", re.I)
_COLUMNS = {
    "act": ["TUCASEID", "TUACTIVITY_N", "TUACTDUR24", "TRCODE", "TEWHERE"],
    "sum": ["TUCASEID", "TUFINLWGT", "TUDIARYDAY", "TEAGE", "TELFS", "TRSPPRES", "TRCHILDNUM"],
}
_OTHER_NAMES = {"TRCODEP": "TRCODE", "TUFNWGTP": "TUFINLWGT", "TU20FWGT": "TUFINLWGT"}
_DAY_MINUTES, _DIARY_STARTS_MINUTE = 1440, 240
_AT_HOME, _SUNDAY, _SATURDAY = 1, 1, 7


def rebuild(sources: Sequence[Path], folder: Path) -> dict[str, int]:
    """Write the tables and their fitted processes, and count each stratum's respondents."""
    people, episodes = (_read(sources, kind) for kind in ("sum", "act"))
    people = people.assign(
        stratum=_strata(people),
        day_type=np.where(people.TUDIARYDAY.isin([_SUNDAY, _SATURDAY]), "weekend", "weekday"),
    ).query("stratum != '' and TUFINLWGT > 0")
    episodes = _diaries(episodes.merge(people, on="TUCASEID"))
    for stratum in STRATA:
        if episodes.day_type[episodes.stratum == stratum].nunique() < len(DAY_TYPES):
            raise Invalid(
                f"The files lack a weekday or a weekend diary for {stratum}. Give the Activity and "
                "Activity Summary files of the same whole years."
            )
    tables = {
        "time_at_activity": _time_at_activity(episodes),
        "tewhere_validation": _places(episodes),
        "transitions": _transitions(episodes),
        **{f"activity_frequency_{s}": _frequencies(e) for s, e in episodes.groupby("stratum")},
    }
    for name, table in tables.items():
        saving.write_text(folder / f"{name}.csv", table.to_csv(index=False, lineterminator="\n"))
    read_survey.cache_clear()
    for stratum in STRATA:
        write_fit(stratum, folder)
    return {str(k): int(n) for k, n in episodes.groupby("stratum").TUCASEID.nunique().items()}


def _read(sources: Sequence[Path], kind: str) -> pd.DataFrame:
    wanted = _COLUMNS[kind]
    frames: list[pd.DataFrame] = []
    try:
        for name, file in _files(sources, kind):
            frame = pd.read_csv(
                file, usecols=lambda c: _OTHER_NAMES.get(c.upper(), c.upper()) in wanted
            )
            frame.columns = frame.columns.str.upper()
            if {"TUFNWGTP", "TU20FWGT"} <= set(frame):  # 2020 has only a weight of its own
                frame["TUFNWGTP"] = np.maximum(frame.TUFNWGTP, frame.pop("TU20FWGT"))
            frame = frame.rename(columns=_OTHER_NAMES)
            if missing := [column for column in wanted if column not in frame]:
                raise Invalid(f"{name} has no column {missing[0]}. Download the file again.")
            numbers = frame.apply(pd.to_numeric)
            if numbers.isna().any(axis=None):
                raise Invalid(f"{name} has empty cells, so it may be cut short. Download it again.")
            frames.append(pd.DataFrame(numbers))
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise Invalid(f"Cannot read the survey files ({error}). Download them again.") from error
    if not frames:
        raise Invalid(
            f"No file is named like atus{kind}_2023.dat or atus{kind}-2023.zip. Download the "
            "Activity and Activity Summary files from https://www.bls.gov/tus/data.htm."
        )
    return pd.concat(frames).drop_duplicates(wanted[: 2 if kind == "act" else 1])


def _files(sources: Sequence[Path], kind: str) -> Iterator[tuple[str, IO[bytes]]]:
    def is_wanted(name: str) -> bool:
        match = _FILE.match(Path(name).name)
        return match is not None and match[1].lower() == kind

    for source in sources:
        source.stat()
        for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
            if path.suffix.lower() == ".zip" and path.name.lower().startswith("atus"):
                with zipfile.ZipFile(path) as archive:
                    for name in filter(is_wanted, archive.namelist()):
                        yield name, io.BytesIO(archive.read(name))
            elif is_wanted(path.name):
                with path.open("rb") as file:
                    yield path.name, file


def _strata(people: pd.DataFrame) -> np.ndarray:
    employed, partnered = people.TELFS.isin([1, 2]), people.TRSPPRES.isin([1, 2])
    young, parent = people.TEAGE.between(25, 44), people.TRCHILDNUM > 0
    members = [
        employed & young & ~partnered & ~parent,
        (people.TELFS == 5) & (people.TEAGE >= 65) & partnered,
        employed & people.TEAGE.between(35, 54) & parent,
        ~employed & young,
    ]
    return np.select(members, list(STRATA), "")


def _diaries(episodes: pd.DataFrame) -> pd.DataFrame:
    episodes = episodes.sort_values(["TUCASEID", "TUACTIVITY_N"], ignore_index=True)
    minutes = episodes.groupby("TUCASEID").TUACTDUR24
    if (short := minutes.sum()[lambda total: total != _DAY_MINUTES]).size:
        raise Invalid(
            f"The diary {short.index[0]} does not last 24 hours, so the Activity file is "
            "incomplete. Download it again."
        )
    codes = episodes.TRCODE.astype(int).astype(str).str.zfill(6)
    return episodes.assign(
        code=codes,
        category=codes.map({code: category_of(code) for code in codes.unique()}),
        end=minutes.cumsum(),
        weighted_min=episodes.TUFINLWGT * episodes.TUACTDUR24,
    )


def _time_at_activity(episodes: pd.DataFrame) -> pd.DataFrame:
    hours = []
    for hour in range(24):
        minute = (60 * hour + 30 - _DIARY_STARTS_MINUTE) % _DAY_MINUTES
        then = episodes[(episodes.end > minute) & (episodes.end - episodes.TUACTDUR24 <= minute)]
        weights = then.pivot_table("TUFINLWGT", ["stratum", "day_type"], "category", "sum")
        weights = weights.reindex(columns=pd.Index(CATEGORIES, name="category")).fillna(0)
        percent = (100 * weights.div(weights.sum(axis=1), axis=0)).round(3)
        hours.append(percent.melt(ignore_index=False, value_name="weighted_pct").assign(hour=hour))
    columns = ["hour", "category", "weighted_pct", "stratum", "day_type"]
    return pd.concat(hours).reset_index()[columns]


def _frequencies(episodes: pd.DataFrame) -> pd.DataFrame:
    table = episodes.groupby(episodes.code.rename("trcode")).agg(
        total_weighted_min=("weighted_min", "sum"),
        n_episodes=("code", "size"),
        mean_duration_min=("TUACTDUR24", "mean"),
    )
    table["pct_diary_time"] = 100 * table.total_weighted_min / table.total_weighted_min.sum()
    return table.round(3).sort_values("total_weighted_min", ascending=False).reset_index()


def _places(episodes: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for analysis, category in PLACE_ANALYSES.items():
        asked = episodes[(episodes.category == category) & (episodes.TEWHERE > 0)]
        for stratum, own in asked.groupby("stratum"):
            share = own.weighted_min[own.TEWHERE == _AT_HOME].sum() / own.weighted_min.sum()
            rows.append((analysis, stratum, round(100 * share, 2)))
    return pd.DataFrame(rows, columns=["analysis", "stratum", "pct_home"])


def _transitions(episodes: pd.DataFrame) -> pd.DataFrame:
    """Changes of category within a diary, unweighted."""
    following = episodes.groupby("TUCASEID").category.shift(-1)
    moves = pd.DataFrame({"stratum": episodes.stratum, "from": episodes.category, "to": following})
    return moves[moves["from"] != moves["to"]].value_counts().sort_index().reset_index()
