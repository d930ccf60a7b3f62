"""General ways to save, chosen to suit who lives in a home."""

from dataclasses import dataclass
from typing import Literal

from homewatt.shared.home import Profile

Season = Literal["summer", "winter"]


@dataclass(frozen=True)
class Tip:
    text: str
    helps: str
    """The profile's priorities that it serves, apart from cost."""
    not_for: str = ""
    """The profile's constraints that rule it out."""
    season: Season | None = None


# Roughly in order of what they save for the trouble.
TIPS = (
    Tip(
        "Let the temperature drift while you are out: heating and cooling are usually the "
        "largest part of a bill.",
        helps="environment",
        not_for="fixed_comfort",
    ),
    Tip(
        "Run fans in the rooms you are in, and set the cooling a couple of degrees higher.",
        helps="comfort",
        not_for="fixed_comfort",
        season="summer",
    ),
    Tip("Close blinds on sunny windows before the house heats up.", "comfort", season="summer"),
    Tip("Open curtains to the sun, and close them at dusk.", "comfort", season="winter"),
    Tip("Turn the heat down overnight.", "environment", "fixed_comfort", season="winter"),
    Tip("Compare your utility's rate plans: switching changes no habits.", "convenience"),
    Tip(
        "If your price changes with the hour, run the dryer, dishwasher and car charger in the "
        "cheap hours.",
        helps="",
        not_for="fixed_schedule",
    ),
    Tip("Wash clothes in cold water and in full loads, and air-dry what you can.", "environment"),
    Tip("Set the water heater to 120 °F (49 °C).", "convenience environment"),
    Tip("Stop drafts at doors and windows with removable strips.", "comfort", "no_budget"),
    Tip("Unplug a spare refrigerator, and switch off idle consoles and set-top boxes.", ""),
    Tip("Put LED bulbs in the lights you use most.", "convenience environment", "no_budget"),
    Tip("Check the heating and cooling filter each month, and keep vents clear.", "comfort"),
    Tip("Fit a low-flow showerhead.", "convenience environment", "no_budget"),
    Tip(
        "Seal the attic's air leaks, then add insulation.",
        "comfort environment",
        "renter no_budget",
    ),
    Tip(
        "When the furnace, air conditioner or water heater is due for replacement, price a heat "
        "pump.",
        helps="environment comfort",
        not_for="renter no_budget",
    ),
)


def tips_for(profile: Profile, season: Season | None) -> list[str]:
    """All that the profile allows, those that serve its priorities or the season first."""
    allowed = [
        tip
        for tip in TIPS
        if not set(tip.not_for.split()) & set(profile.constraints) and tip.season in (None, season)
    ]
    allowed.sort(key=lambda t: (not t.season, not set(t.helps.split()) & set(profile.priorities)))
    return [tip.text for tip in allowed]
