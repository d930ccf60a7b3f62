"""Picking up what people say about themselves."""

import re

from homewatt.router.skills.homes import HomeSettings, put_home
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.domain.language import Words
from homewatt.shared.home import Profile

_I_AM = r"\b(?:i'm|i am|we're|we are|as) (?:(?:just|only|a|an|total|complete|pretty|very|quite) )*"
_CARES = r"\b(?:i|we) (?:\w+ )?care (?:\w+ ){0,2}about (?:my |our |the )?"
_MATTERS = r" (?:matters|comes 1st|is (?:my|our|the) (?:\w+ )?(?:priority|concern))"
_STATEMENTS = {
    ("level", "beginner"): (
        rf"{_I_AM}(?:beginner|novice|newbie|new to|not (?:very )?(?:technical|good with|tech))"
        r"|\bkeep it simple|\bexplain (?:\w+ )?simply|\bin (?:plain english|simple terms)"
        r"|\bi don't (?:really )?(?:understand|know anything about) (?:\w+ ){0,3}"
        r"(?:jargon|terms|this|electricity|energy)|\b1st[- ]time home ?owner"
    ),
    ("level", "expert"): rf"{_I_AM}(?:\w+ )?(?<!not )(?:engineer|electrician|expert|technical)\b",
    ("priorities", "cost"): rf"{_CARES}(?:cost|money|saving)|(?:money|cost){_MATTERS}",
    ("priorities", "environment"): (
        rf"{_CARES}(?:environment|carbon|climate|planet|emissions)"
        rf"|(?:environment|carbon|footprint|climate){_MATTERS}"
    ),
    ("priorities", "comfort"): rf"{_CARES}comfort|comfort{_MATTERS}",
    ("priorities", "convenience"): rf"{_CARES}convenience|convenience{_MATTERS}",
    ("constraints", "renter"): (
        rf"{_I_AM}(?:renter|tenant|renting)\b(?! out)|\b(?:i|we) rent\b(?! out)"
        r"|\b(?:my|our) landlord"
    ),
    ("constraints", "no_budget"): (
        r"\b(?:i|we) (?:can't|cannot) (?:afford (?:\w+ ){0,3}(?:upgrade|new|buy|replace)"
        r"|buy anything)"
        rf"|\bmoney is tight|{_I_AM}on a (?:tight budget|fixed income)|\bno (?:money|budget) for"
    ),
    ("constraints", "fixed_schedule"): (
        r"\b(?:my|our) (?:schedule|routine) (?:is (?:fixed|not flexible)|isn't flexible)"
        r"|\b(?:i|we) (?:can't|cannot) (?:change|shift) (?:my|our) (?:schedule|routine)"
    ),
    ("constraints", "fixed_comfort"): (
        r"\b(?:i|we) (?:won't|can't|cannot|don't want to) (?:give up|sacrifice|compromise on) "
        r"(?:[\w']+ ){0,2}comfort"
    ),
}
_OWNS = r"\b(?:i|we) (?:own (?:my|our|the|this) (?:house|home|place)|(?:don't|no longer) rent)"
_SUPPOSED = r"\b(?:if|suppose|imagine|whether|unless)\b[^.,;!?]*"
_MEANINGS = {
    "beginner": "you'd like terms explained",
    "intermediate": "you know the basics",
    "expert": "you want the detail",
    "cost": "cost matters to you",
    "environment": "the environment matters to you",
    "comfort": "comfort matters to you",
    "convenience": "convenience matters to you",
    "renter": "you rent",
    "no_budget": "you have no budget for upgrades",
    "fixed_schedule": "your schedule is fixed",
    "fixed_comfort": "your comfort settings are to stay",
}


def stated(profile: Profile, message: str) -> Profile:
    text = re.sub(_SUPPOSED, "", Words(message).text)
    fields = profile.model_dump()
    for (name, value), pattern in _STATEMENTS.items():
        if re.search(pattern, text):
            fields[name] = value if name == "level" else list(dict.fromkeys([*fields[name], value]))
    if re.search(_OWNS, text):
        fields["constraints"] = [kept for kept in fields["constraints"] if kept != "renter"]
    return Profile(**fields)


def described(profile: Profile) -> str:
    return wording.listing([_MEANINGS[trait] for trait in _traits(profile)])


def learn_profile(ctx: Context, message: str) -> tuple[Context, str]:
    """The context with whatever the message states, and a sentence that owns up to keeping it."""
    old = ctx.home.profile
    profile = stated(old, message)
    if profile == old:
        return ctx, ""
    home = put_home(ctx, HomeSettings(home=ctx.home.name, profile=profile))
    news = [_MEANINGS[trait] for trait in _traits(profile) if trait not in _traits(old)]
    return ctx.in_home(home), f"I'll remember that {wording.listing(news) or 'you own your home'}."


def _traits(profile: Profile) -> list[str]:
    return [profile.level, *profile.priorities, *profile.constraints]
