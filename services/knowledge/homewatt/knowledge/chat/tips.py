"""Requests for tips in general. A question on one subject goes to the guide instead."""

import re
from typing import Any

from homewatt.knowledge.chat.focus import Focus
from homewatt.knowledge.guide.tips import Season, tips_for
from homewatt.knowledge.guide.topics import GUIDE_DATE, GUIDE_ID, GUIDE_TITLE
from homewatt.knowledge.search.words import terms
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.home import Profile
from homewatt.shared.results import Citation

_ASKING = set(
    terms("tips advice ideas ways save savings reduce cut lower conserve suggestions hacks")
)
_GENERAL = _ASKING | set(
    terms(
        "energy electricity electric power money bill cost use usage consumption home house "
        "household general generally good best easy simple quick top few common people typical "
        "give share list help less efficient efficiency summer winter free cheap budget spending "
        "without rent renter tenant apartment beginner start"
    )
)
_SAID_CONSTRAINTS = {
    "renter": r"\b(rent\w*|tenants?|apartment)\b",
    "no_budget": r"\b(free|no (money|budget|cost)|without spending)\b",
}


def asks_for_tips(message: str) -> bool:
    said = set(terms(message))
    return bool(said & _ASKING) and all(term in _GENERAL or term.isdigit() for term in said)


def answer_tips(ctx: Context, message: str, told: list[str]) -> Answer:
    lower = message.lower()
    seasons: tuple[Season, ...] = ("summer", "winter")
    said = [name for name, pattern in _SAID_CONSTRAINTS.items() if re.search(pattern, lower)]
    stated: dict[str, Any] = {"constraints": [*ctx.home.profile.constraints, *said]}
    profile = Profile.model_validate(ctx.home.profile.model_dump() | stated)
    number = re.search(r"\b([1-9]|10)\b", lower)
    count = int(number[1]) if number else 3 if profile.level == "beginner" else 5
    allowed = tips_for(profile, next((season for season in seasons if season in lower), None))
    tips = [tip for tip in allowed if tip not in told][:count]
    listed = "\n".join(f"- {tip}" for tip in tips)
    whose = "renters" if "renter" in profile.constraints else "most homes"
    cited = [
        Citation(document=GUIDE_ID, title=f"{GUIDE_TITLE}: Tips", date=str(GUIDE_DATE), text=listed)
    ]
    return Answer(
        text=f"These work for {whose}:\n\n{listed}" if tips else "Those are all my general tips.",
        citations=cited if tips else [],
        suggestions=["Tell me more", "How can I lower my bill?"][not tips :],
        focus=Focus(asked=message, told=[*told, *tips], cited=cited).kept(),
        skills=["general_tips"],
    )
