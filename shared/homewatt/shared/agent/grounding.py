"""Checking a model's reply against what the turn really found and did."""

import re
from collections.abc import Iterable
from dataclasses import replace

from homewatt.shared.agent.figures import Figure, figure_of, figures_in
from homewatt.shared.results import Fact

_DEEDS = (
    "set|reset|changed|adjusted|raised|lowered|turned|switched|started|stopped|paused|scheduled|"
    "applied|approved|enabled|disabled|activated|cancell?ed|proposed|filed|submitted|updated"
)
_CLAIM = re.compile(
    rf"\b(?:i|we)(?:['’]ve| have)? (?:just |now |already |(?:gone|went) ahead and )?(?:{_DEEDS})\b"
    r"(?! nothing| no\b)"
    rf"|(?<!nothing )\b(?:has|have) (?:now |just )?been (?:{_DEEDS})\b|\bsuccessfully\b"
    r"|\b(?:is|are|it['’]s) now (?:on|off|set|running|charging|scheduled)\b"
    r"|\bi(?:['’]ll| will) (?:now )?(?:set|turn|switch|start|stop|schedule|change)\b"
    r"|\bi(?:['’]m| am) (?:now )?(?:setting|turning|switching|starting|stopping|scheduling)\b"
    r"|(?:^|[.!,] )(?:all )?done\b|\ball set\b",
    re.IGNORECASE,
)
_STATE = re.compile(
    r"(?:\b(?:is|are)|['’]s)(?: currently| still)?(?P<not> not|n['’]t)?(?: currently)? "
    r"(?:turned |switched )?(?:(?P<on>running|charging|on(?=[.,;!]| and| right now|$))"
    r"|idle|off(?![-\w]))",
    re.IGNORECASE,
)
_WHOLE_HOUR = re.compile(r"hour (?:from|starts at) (\d\d? [ap]m)")
_LINK = re.compile(r"(?:https?://|www\.|\]\()[^\s)>]+")
_MEASURED_FIELD = re.compile(r'"(?:\w+_)?(kwh|kw|c|f|w|percent|hours|days)": ?-?([\d.]+)')


class Evidence:
    """The turn's facts, the cited passages and the user's own words."""

    def __init__(self) -> None:
        self._figures: list[Figure] = []
        self._texts: list[str] = []
        self._states: set[bool] = set()

    def add(self, text: str = "", facts: Iterable[Fact] = ()) -> None:
        """What this turn found."""
        self._states |= set(map(_is_on, _STATE.finditer(text)))
        self.add_said(text, facts)

    def add_said(self, text: str, facts: Iterable[Fact] = ()) -> None:
        """Words whose figures may be repeated, but which do not tell what is on or off."""
        self._texts.append(text)
        named = " ; ".join(f"{value} {unit}" for unit, value in _MEASURED_FIELD.findall(text))
        found = figures_in(text) + figures_in(named)
        for fact in facts:
            found += figure_of(fact) + figures_in(fact.name)
        # Beside "$180 a year", a bare "$230" is a year's too.
        yearly = {figure.quantity for figure in found if figure.per == "year"}
        found += [replace(f, per="year") for f in found if f.quantity in yearly and not f.per]
        for hour in _WHOLE_HOUR.findall(text):
            found += [replace(start, value=(start.value + 1) % 24) for start in figures_in(hour)]
        # "4-9 pm" names four o'clock as a bare 4.
        hours = [replace(f, value=f.value % 12 or 12) for f in found if f.quantity == "clock"]
        self._figures += found + [replace(hour, quantity="") for hour in hours]

    def faults(self, reply: str) -> list[str]:
        """Why the reply cannot be shown, worded for the model that wrote it."""
        faults = []
        for figure in figures_in(reply):
            sources = [source for source in self._figures if figure.restates(source)]
            if not sources:
                faults.append(f"`{figure.text}` is in no result")
            elif {source.direction for source in sources} - {0} == {-figure.direction}:
                faults.append(f"`{figure.text}` goes the other way in the results")
        faults += [
            f"`{state[0]}` is the opposite of what was read"
            for state in _STATE.finditer(reply)
            if self._states == {not _is_on(state)}
        ]
        known = "\n".join(self._texts)
        links = (link.removeprefix("](").rstrip(".,") for link in _LINK.findall(reply))
        faults += [f"the link {link} is in no result" for link in links if link not in known]
        # A reply that a model words never comes with a change, so any such claim is false.
        if claim := _CLAIM.search(reply):
            faults.append(f"`{claim[0].strip('.!, ')}` claims an action, but nothing was changed")
        return faults


def shows(reply: str, fact: Fact) -> bool:
    if isinstance(fact.value, str):
        return fact.value.lower() in reply.lower()
    said = [replace(figure, per="") for figure in figures_in(reply)]
    return any(figure.restates(own) for own in figure_of(fact) for figure in said)


def _is_on(state: re.Match[str]) -> bool:
    return bool(state["on"]) != bool(state["not"])
