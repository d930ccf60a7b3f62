"""Who an occupant is. A stratum and a seed fix the persona."""

import random
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from homewatt.occupant import strata, willingness
from homewatt.occupant.draws import between, keys_for, uniform
from homewatt.shared.domain import wording

_EVERYONE_HAS = (
    "thermostat", "hvac", "tv", "microwave", "refrigerator",
    "lighting_living", "lighting_bedroom", "lighting_kitchen",
)  # fmt: skip
_HOME_WORKERS_DAYS_AT_HOME = 0.7  # an assumption; the others make up the survey's share
_ATTITUDES = (
    "Money is tight, and a saving in dollars gets my attention.",
    "I watch my bills, and will put up with a little to save.",
    "I like to save, but not at much cost to my comfort.",
    "Comfort matters more than small savings, though I care how I compare with others.",
)


def _likeliest_days(fields: dict[str, Any]) -> str:
    """Employed only on some sign of it."""
    if fields.get("work_from_home") or fields.get("wfh_probability"):
        return "O3" if fields.get("children") else "O1"
    return "O2" if fields.get("age", 0) >= strata.STRATA["O2"].ages[0] else "O4"


class Persona(BaseModel):
    """A plug-in stratum makes one of these, or of a subclass, from a seed."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    stratum: str
    age: int = Field(ge=0, le=120)
    sex: str
    income_bracket: int = Field(ge=1, le=strata.INCOME_BRACKETS)
    work_from_home: bool = False
    home_gym: bool = False
    wfh_probability: float = Field(0, ge=0, le=1, description="For any one day.")
    comfort_band_c: float = Field(gt=0, le=10)
    appliances: tuple[str, ...] = _EVERYONE_HAS
    rooms: tuple[str, ...] = Field(("living_room", "kitchen", "bedroom"), min_length=1)
    schedule_priors: dict[str, Any] = {}
    core_memory_text: str = Field(min_length=1, description="In the first person, for a model.")
    prompt_suffix: str | None = None
    adults: int = Field(1, ge=1, le=10, description="Of its home, in a population.")
    children: int = Field(0, ge=0, le=15)
    floor_area_m2: float | None = Field(None, ge=10, le=2000)
    survey_stratum: str = Field(
        default_factory=_likeliest_days, pattern="^O[1-4]$", description="Whose days it follows."
    )
    preferred_c: float = Field(23.5, ge=15, le=31, description="Until it sees a thermostat.")
    habit: float = Field(0, ge=-20, le=20, description="Log-odds in favour of accepting a signal.")

    @property
    def assumed_days(self) -> str | None:
        """What to tell the user, if the persona did not say whose days it follows."""
        if "survey_stratum" in self.model_fields_set:
            return None
        return (
            f"{self.stratum} names no survey_stratum, so by its age and home working it follows "
            f"the days of {self.survey_stratum}, {strata.STRATA[self.survey_stratum].who}. To "
            "choose, set survey_stratum to O1 (employed), O2 (retired), O3 (employed parent) or "
            "O4 (not employed)."
        )

    def sample_wfh_today(self, rng: random.Random) -> bool:
        return rng.random() < self.wfh_probability


@lru_cache(maxsize=1024)
def built_in_persona(name: str, seed: int) -> Persona:
    stratum, keys = strata.stratum_named(name), keys_for(0, "persona", name, seed)
    income = strata.draw_income(stratum, keys)
    owned = [item for item, has in strata.draw_ownership(stratum, keys, income).items() if has[0]]
    age, bracket = int(strata.whole_between(keys, "age", stratum.ages)[0]), int(income[0])
    share = stratum.home_working_share
    home_worker = bool(uniform(keys, "home working")[0] < share)
    now_and_then = share * (1 - _HOME_WORKERS_DAYS_AT_HOME) / (1 - share)
    band_c = float(strata.comfort_band_c(bracket))
    story = [
        f"I am {age}, {stratum.who}.",
        "I work from home most days." if home_worker else "",
        f"I go to bed at about {stratum.bedtime_hour}:00 and sleep {stratum.sleep_hours} hours.",
        f"My home has: {wording.listing(owned)}." if owned else "",
        f"I mind once the room is {band_c} °C from how I like it.",
        _ATTITUDES[(bracket - 1) // 4],
        "I keep to my habits, and tire of being asked the same thing.",
    ]
    return Persona(
        stratum=name,
        age=age,
        sex="female" if uniform(keys, "sex")[0] < 0.5 else "male",
        income_bracket=bracket,
        work_from_home=home_worker,
        home_gym=bool(uniform(keys, "gym")[0] < stratum.home_gym_share),
        wfh_probability=_HOME_WORKERS_DAYS_AT_HOME if home_worker else now_and_then,
        comfort_band_c=band_c,
        appliances=(*_EVERYONE_HAS, *owned),
        rooms=("living_room", "kitchen", *stratum.rooms, *(["home_office"] if home_worker else [])),
        schedule_priors={"bedtime_hour": stratum.bedtime_hour, "sleep_hours": stratum.sleep_hours},
        core_memory_text=" ".join(filter(None, story)),
        adults=stratum.adults,
        children=stratum.children,
        floor_area_m2=stratum.floor_area_m2,
        survey_stratum=name,
        preferred_c=round(float(between(keys, "preferred", 22, 25)[0]), 1),
        habit=float(willingness.draw_habit(keys)[0]),
    )
