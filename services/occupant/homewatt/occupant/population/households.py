"""The homes of a slice, whether its stratum is built in or a plug-in's."""

from dataclasses import replace

import numpy as np

from homewatt.occupant.agent import plugins
from homewatt.occupant.agent.persona import Persona
from homewatt.occupant.draws import Flags, Ints, keys_for
from homewatt.occupant.homes.households import RATED_KW, Households, draw_households
from homewatt.occupant.homes.stock import with_habits
from homewatt.occupant.population.plan import Population, Slice
from homewatt.occupant.strata import STRATA, Stratum
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

_AREA_M2_ALONE, _AREA_M2_EACH_MORE = 80, 40  # assumed


def households_of(population: Population, part: Slice) -> Households:
    numbers = np.arange(part.first_home, part.first_home + part.homes)
    if part.stratum in STRATA:
        stratum = STRATA[part.stratum]
        homes = draw_households(stratum, numbers, population.seed, population.solar_share)
    else:
        homes = _of_personas(population, part.stratum, numbers)
    if population.edition == 1:
        return homes
    return with_habits(homes, population.ownership, population.charging)


def stratum_notes(population: Population) -> list[str]:
    """What each plug-in's homes were taken to be. A stratum that does not exist is refused."""
    notes = []
    for name in (name for name in population.strata if name not in STRATA):
        persona = _first_persona(name)
        household = _household(name, persona)
        children = f"{household.children} {'child' if household.children == 1 else 'children'}"
        notes.append(
            f"A home of {name} has {wording.count(household.adults, 'adult')}, {children} and "
            f"about {household.floor_area_m2:g} m². "
            + (persona.assumed_days or f"It follows the days of {persona.survey_stratum}.")
        )
    return notes


def _first_persona(name: str) -> Persona:
    return plugins.persona_from(plugins.STRATA.get(name), 0)


def _household(name: str, persona: Persona) -> Stratum:
    others = persona.adults + persona.children - 1
    return replace(
        STRATA[persona.survey_stratum],
        name=name,
        days_of=persona.survey_stratum,
        adults=persona.adults,
        children=persona.children,
        floor_area_m2=persona.floor_area_m2 or _AREA_M2_ALONE + _AREA_M2_EACH_MORE * others,
    )


def _of_personas(population: Population, name: str, numbers: Ints) -> Households:
    """Each home has a persona of its own, for its income, its comfort and what it owns."""
    make, household = plugins.STRATA.get(name), _household(name, _first_persona(name))
    seeds = keys_for(numbers, "persona", name, population.seed) >> np.uint64(33)
    personas = [plugins.persona_from(make, seed) for seed in seeds.tolist()]
    if any(_household(name, persona) != household for persona in personas):
        raise Invalid(
            f"The personas of {name} differ in survey_stratum, adults, children or floor_area_m2. "
            "For a population, give them all the same, or make a stratum for each kind."
        )

    def owning(appliance: str) -> Flags:
        return np.array([appliance in persona.appliances for persona in personas])

    homes = draw_households(household, numbers, population.seed, population.solar_share)
    appliance_kw = {appliance: kw * owning(appliance) for appliance, kw in RATED_KW.items()}
    # Personas seldom list these two, so one that does not has the usual chance.
    tank_kw = np.maximum(appliance_kw["water_heater"], homes.appliance_kw["water_heater"])
    return replace(
        homes,
        heat_pump=homes.heat_pump | owning("heat_pump"),
        appliance_kw=appliance_kw | {"water_heater": tank_kw},
        cooled=owning("hvac"),
        smart_thermostat=owning("smart_thermostat"),
        income_bracket=np.array([persona.income_bracket for persona in personas]),
        comfort_band_c=np.array([persona.comfort_band_c for persona in personas]),
        habit=homes.habit + np.array([persona.habit for persona in personas]),
    )
