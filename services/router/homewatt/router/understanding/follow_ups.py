"""Recognising messages that lean on what came before."""

import re

from homewatt.router.understanding.features import masked
from homewatt.router.understanding.mood import may_propose

_WHY = re.compile(
    r"(?:(?:and|but|so|ok|okay|hm+),? )*(?:why|how come|how so|what caused (?:it|that|this)"
    r"|what (?:accounts for|explains|caused|is behind) the (?:difference|change|gap|rise|drop)"
    r"|what(?:'s| is| was) (?:behind|causing|driving) (?:it|that|this)"
    r"|explain|(?:tell me )?more|more details?|go on"
    r"|how (?:did|do) you (?:get|know|work|calculate|figure))"
    r"(?: (?:is|was|that|it|this|so|high|low|much|out|though|please|about|more|happen|did"
    r"|drop|fall|rise|jump|go (?:up|down)))*\W*"
)
_POINTS_BACK = re.compile(
    r"^(?:and|what about|how about|same|vs|compared)\b|\b(?:it|its|them|those|these"
    r"|that(?:'s)?|the same)\b"
    r"|\bthis\b(?! (?:week|month|year|summer|winter|spring|fall|home|house))|\bthen\W*$"
)
_DECLINES = re.compile(
    r"(?:no|nope|neither|none|cancel|never ?mind|forget it|stop)\b(?: \w+){0,2}\W*"
)


_AGREES = (
    r"(?:yes|yeah|yep|sure|please do|(?:do|propose|schedule) (?:it|that)|go ahead|go for it"
    r"|make it so|set (?:it|that) up)"
)
_DECIDES = r"(?:never ?mind|approve\w*|confirm|accept|apply|reject|decline|cancel|undo)"
_AROUND = (
    r"(?:ok|okay|please|and|i|it|that|the|proposal|plan|change|now|then|sounds good|let's"
    r"|no|wait|actually|oh|sorry|great|good|cool|nice|thanks)"
)


def accepts(text: str) -> bool:
    """It takes up what was offered, and says no more."""
    rest = re.sub(rf"\b(?:{_AGREES}|ok|okay|fine|(?:that|this)(?: one)?|use|show me)\b", "", text)
    return rest != text and not re.search(r"\w", re.sub(r"\b(?:then|please|instead)\b", "", rest))


def decides(text: str) -> bool:
    """It says nothing but yes, approve or cancel."""
    rest = re.sub(rf"\b(?:{_AGREES}|{_DECIDES})\b", "", text)
    return rest != text and not re.search(r"\w", re.sub(rf"\b{_AROUND}\b", "", rest))


def gives_the_go_ahead(text: str) -> bool:
    agrees = re.search(_AGREES, text) and not re.search(rf"{_DECIDES}|\b(?:no|wait)\b", text)
    return bool(agrees) and decides(text) and may_propose(text)


def asks_why(text: str) -> bool:
    return _WHY.fullmatch(text) is not None


def asks_about_proposal(message: str) -> bool:
    """As in "what would that save?" or "is everything set?", naming nothing new."""
    text, tokens = masked(message)
    outcome = r"\b(?:sav\w+|cost|worth|cheaper|set|done|ready|applied|confirmed|in place)\b"
    is_about_it = points_back(text) or re.search(r"\b(?:everything|all set)\b", text)
    names_more = "<appliance>" in tokens or "<number>" in tokens
    names_more |= "<period>" in tokens and not {"did", "was"}.isdisjoint(tokens)
    return bool(is_about_it and re.search(outcome, text)) and not names_more


def points_back(text: str) -> bool:
    return _POINTS_BACK.search(text) is not None


def declines(text: str) -> bool:
    return _DECLINES.fullmatch(text) is not None and not re.search(r"\d", text)


def numbered_choice(text: str, count: int) -> int | None:
    """Which item of a menu is meant by "2", "the first" or "the latter"."""
    named = r"(\d|one|former|latter|last)(?:st|nd|rd|th)?"
    match = re.fullmatch(
        rf"(?:the |number |option |#)?{named}(?: one| option)?(?:,? please)?\W*", text
    )
    if match is None:
        return None
    number = {"one": 1, "former": 1, "latter": count, "last": count}.get(match[1]) or int(match[1])
    return number - 1 if 1 <= number <= count else None
