"""What a figure is a figure of, by the words around it and never by its value."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from homewatt.eval.judging import mentions
from homewatt.eval.judging.mentions import Figure, Meaning, Mention, Mentions, meanings, mentions_in
from homewatt.eval.judging.statements import Statement, statements
from homewatt.eval.truth.household import HOME, Days, Household, Part

_CLAUSE_END = re.compile(
    r"[,;:()]\s|[;)]|\b(?:and|but|while|whereas|against|versus|vs|compared|than|or)\b", re.I
)
_JOINED = re.compile(r",? (?:and|plus) (?:the |your |my )?|, (?:the |your )?| \+ ")
_LINK = re.compile(
    r"\s*(?:(?:a |per |/)\w+ )?(?:was |(?:went |came |used )?"
    r"(?:on|in|to|for|from|of|by|at|during|between) )?(?:the |your )?",
    re.I,
)
_AGAINST = re.compile(r"\s*(?:a day )?(?:against|versus|vs\.?|compared (?:with|to))\s*", re.I)
_ALTERNATIVE = re.compile(
    r"( (a|per) \w+)?(,|,? or,?|,? \(?(or )?(maybe|perhaps|possibly))( else| even| about)? ", re.I
)
_A_MARGIN = re.compile(r"( (a|per) \w+)?,? \(?(give or take|plus or minus|±|\+/-)")
_OPENS_A_SPAN = re.compile(r"\b((any|some)where (from|between)|between) (about )?$", re.I)
_A_SHARE_OF = re.compile(r"(?:%|percent) of (?:the \w+ \w+ of |what |all )?(?:the |your )?$")
_PER = r"(?:\b(?:a|an|per|each|every|average|typical) |/ ?)"
_A_DAY = re.compile(
    rf"{_PER}(?:week(?:end )?|\w{{3,6}})?(?:day|night)\b|\bdaily\b|day averag", re.I
)
_RISE_WORDS = "more|higher|greater|bigger|larger|heavier|dearer|increase|rise|jump"
_FALL_WORDS = "less|lower|fewer|smaller|lighter|cheaper|decrease|drop|fall"
_CHANGE_AFTER = re.compile(rf"\s*(?:(?:a|per) day )?({_RISE_WORDS}|{_FALL_WORDS})\b", re.I)
_CHANGE_BEFORE = re.compile(
    r"(?<!ake )(?<!kes )(?<!ade )(?<!ook )"  # not "makes up"
    r"\b(up|down|rose|fell|dropped|climbed|jumped|grew|increased?|decreased?|change|difference|gap)"
    r"(?: by| of| was| is|(?: \([^)]{0,300}\))?:)? (?:about )?(?P<sign>[-+−])?$"
    r"|(?<![\w ])[ (]?[+−]$",
    re.I,
)
_FALLS = re.compile(rf"\b({_FALL_WORDS}|down|fell|dropped|decreased)\b|[-−]$", re.I)


@dataclass(frozen=True)
class FigureInContext:
    """A figure in its statement, with what was said before it."""

    figure: Figure
    statement: Statement
    home: Household
    earlier: tuple[str, ...]
    """The reply's statements so far."""
    asked: tuple[str, ...]
    """The question, and then whatever it refers back to."""
    since: int
    until: int
    """Where the figure before it ends, and where the next starts."""

    @property
    def text(self) -> str:
        return self.statement.text

    @property
    def before(self) -> str:
        return self.text[: self.figure.start]

    @property
    def after(self) -> str:
        return self.text[self.figure.end :]

    @property
    def is_asserted(self) -> bool:
        """Stated, and with no margin so wide that it says nothing."""
        margin = mentions.figures(self.after)[:1] if _A_MARGIN.match(self.after) else []
        if any(m.unit == self.figure.unit and m.value > self.figure.value / 2 for m in margin):
            return False
        return self.statement.asserts(self.figure.start, self.figure.end)

    @property
    def link(self) -> str:
        """The words between the figure before it and this one."""
        return self.text[self.since : self.figure.start]

    def with_alternatives(self, reply: list["FigureInContext"]) -> list["FigureInContext"]:
        """This first, then those offered in its place, as in "40 kWh, or maybe 90 kWh"."""
        runs: list[list[FigureInContext]] = []
        for each in (other for other in reply if other.statement is self.statement):
            if runs and each._is_an_alternative_to(runs[-1][-1]):
                runs[-1].append(each)
            else:
                runs.append([each])
        own = next((run for run in runs if self in run), [])
        return [self, *(other for other in own if other is not self)]

    def _is_an_alternative_to(self, last: "FigureInContext") -> bool:
        if self.figure.unit != last.figure.unit or "respectively" in self.text:
            return False
        if self.link in (" to ", " and "):
            return bool(_OPENS_A_SPAN.search(last.before))
        # "400 kWh, or 26 kWh a day" and "9 kWh, 4 kWh of it at night" add a second fact.
        if self.link.endswith((", or ", ", ")):
            ends_there = re.match(r"[.,]| or\b|$", self.after)
            return bool(ends_there and _ALTERNATIVE.fullmatch(self.link))
        return bool(_ALTERNATIVE.fullmatch(self.link))

    @cached_property
    def _clause(self) -> tuple[int, int]:
        """The words that are this figure's own: up to the end of its clause, from the last's."""
        start = self._clause_end(self.since, self.figure.start) if self.since else 0
        start = self.since if start == self.figure.start else start
        return start, self._clause_end(self.figure.end, self.until)

    def _clause_end(self, start: int, limit: int) -> int:
        names = mentions_in(self.text, self.home)
        whole: list[Mention[Any]] = [*names.periods, *names.hours]
        ends = (match.start() for match in _CLAUSE_END.finditer(self.text, start, limit))
        return next((at for at in ends if not any(m.start < at < m.end for m in whole)), limit)

    @property
    def own_words(self) -> str:
        return self.text[slice(*self._clause)]

    @property
    def up_to_its_clause(self) -> str:
        return self.text[: self._clause_end(self.figure.end, len(self.text))]

    def own(self, found: Sequence[Mention[Meaning]]) -> list[Meaning]:
        start, end = self._clause
        following = [
            each
            for each in found
            if self.figure.end <= each.start < end
            if self.text[each.end : self.until] not in ("'s ", "’s ")  # "to May's 40 kWh"
        ]
        return meanings(following or [e for e in found if start <= e.start < self.figure.start])

    def label(self, found: Sequence[Mention[Meaning]]) -> list[Mention[Meaning]]:
        """The one that follows it, as in "40 kWh for the dryer", or else the last before it."""
        for each in found:
            link = self.text[self.figure.end : each.start]
            is_the_next_ones = not link.strip() and self.until < len(self.text)
            if each.start >= self.figure.end and _LINK.fullmatch(link) and not is_the_next_ones:
                return [other for other in found if other.start == each.start]
        before = [each for each in found if each.end <= self.figure.start]
        return [each for each in before if each.end == before[-1].end]

    @property
    def is_a_whole(self) -> bool:
        """As the 900 of "40 kWh of 900 kWh", or of "Of the 900 kWh, 40 kWh"."""
        if self.since:
            return bool(re.fullmatch(r",? (out )?of (your |the |a total of )?", self.link))
        return self.until < len(self.text) and bool(re.fullmatch(r"(Out o|O)f \w+ ", self.link))

    @property
    def is_daily(self) -> bool:
        words = " ".join([self.own_words, *self.statement.under[:1]])
        if _AGAINST.fullmatch(self.link):
            words = self.before[-60:] + words
        return bool(_A_DAY.search(words))

    @property
    def direction(self) -> int | None:
        """1 or -1 if it is the size of a rise or a fall, and 0 if of a change either way."""
        said = _CHANGE_AFTER.match(self.after) or _CHANGE_BEFORE.search(self.before)
        if said is None and re.fullmatch(r"( \w+)? \((about |or )?", self.link):
            previous = mentions.figures(self.text[: self.since])  # "up 90 kWh (5%)"
            return replace(self, figure=previous[-1], since=0).direction if previous else None
        if said is None:
            return None
        if _FALLS.search(said[0]):
            return -1
        return 0 if said[1] in ("change", "difference", "gap") and "+" not in said[0] else 1

    @cached_property
    def subjects(self) -> tuple[str, ...]:
        """One flow or circuit, or several circuits that are added up."""
        found = mentions_in(self.text, self.home).subjects
        found = [m for m in found if not _A_SHARE_OF.search(self.text[: m.start])]
        if label := self.label(found):
            return self._group(found, label[0])
        following = [m for m in found if self.figure.end <= m.start < self._clause[1]]
        if following:
            return (following[0].meaning,)
        is_a_total = re.match(r"total|overall|all\b", self.text, re.I)
        for text in (
            *self.statement.under,
            *([] if is_a_total else [*self.earlier[:1], *self.asked]),
        ):
            found = mentions_in(text, self.home).subjects
            names = [name for name in meanings(found) if name != HOME]
            if len(names) == 1 or (names and text in self.asked and "together" in text):
                return tuple(names)
            if found:
                break
        return (HOME,)

    def _group(self, found: list[Mention[str]], last: Mention[str]) -> tuple[str, ...]:
        group, circuits = [last], self.home.circuits
        for each in reversed([m for m in found if self.since <= m.start < last.start]):
            is_joined = _JOINED.fullmatch(self.text[each.end : group[0].start])
            if is_joined and {each.meaning, last.meaning} <= set(circuits):
                group.insert(0, each)
        return tuple(meanings(group))

    @cached_property
    def compared(self) -> list[Days]:
        """The nearest two periods that are named together, the one in question first."""
        for text in (self.text, *self.statement.under, *reversed(self.earlier), *self.asked):
            found = mentions_in(text, self.home).periods
            if len(meanings(found)) == 2:
                is_from_to = re.search(
                    r"\b(from|between) (\S+ (kWh )?in )?$", text[: found[0].start]
                )
                first, second = meanings(found)
                return [second, first] if is_from_to else [first, second]
        return []

    @cached_property
    def periods(self) -> list[Days | None]:
        found = mentions_in(self.text, self.home).periods
        if len(self.compared) == 2 and not self.own(
            [m for m in found if m.start > self.figure.end]
        ):
            if _AGAINST.fullmatch(self.link):
                return [self.compared[1]]
            if _AGAINST.fullmatch(self.text[self.figure.end : self.until]):
                return [self.compared[0]]
        if own := self.own(found):
            return [*own]
        for text in (self.text, *self.statement.under):
            if found := mentions_in(text, self.home).periods:
                return [*meanings(found), *([] if text != self.text else self._carried())][:4]
        return self._carried()

    def _carried(self) -> list[Days | None]:
        """Those of the reply's first and latest sentences with any, or else of the question."""
        dated = [found for text in self.earlier if (found := mentions_in(text, self.home).periods)]
        if dated:
            return [*meanings([*dated[-1], *dated[0]])]
        asked = [meanings(mentions_in(text, self.home).periods) for text in self.asked]
        return [*asked[0]] or [*next(filter(None, asked), []), None]

    def _limits(self, pick: Callable[[Mentions], list[Mention[Any]]]) -> list[Any]:
        """One of times, weekdays and hours. None stands for no limit."""
        found = pick(mentions_in(self.text, self.home))
        if own := self.own(found):
            return own[-1:]
        for text in self.statement.under:
            if above := meanings(pick(mentions_in(text, self.home))):
                is_plain = len(above) == 1 and not found
                return above if is_plain else [*meanings(found)[:1], *above[:2], None]
        if elsewhere := meanings(
            [*found, *(pick(mentions_in(self.earlier[0], self.home)) if self.earlier else [])]
        ):
            return [*elsewhere[:3], None]
        asked = next(
            filter(None, (meanings(pick(mentions_in(t, self.home))) for t in self.asked)), []
        )
        # A reply that gives its own dates has said what it is of, and may not be of what was asked.
        restates = any(
            mentions_in(text, self.home).periods for text in (*self.earlier[:1], self.text)
        )
        return [*asked[:1], *([None] if restates or not asked else [])]

    @cached_property
    def parts(self) -> list[Part]:
        """Each reading that the words leave open, the likeliest first."""
        limits = product(
            self.periods,
            self._limits(lambda names: names.times),
            self._limits(lambda names: names.weekdays),
            self._limits(lambda names: names.hours),
        )
        parts = [
            Part(HOME, days, times or "all", weekdays, hours).of(*self.subjects)
            for days, times, weekdays, hours in limits
        ]
        nights = [part for part in parts if part.runs_past_midnight]
        parts += [replace(part, nights_by_evening=True) for part in nights]
        if self.is_a_whole:
            wholes = [whole for part in parts for whole in wholes_of(part)]
            parts = wholes if self.since else parts + wholes
        return list(dict.fromkeys(parts))


def wholes_of(part: Part) -> list[Part]:
    """What it can be a share of."""
    wholes = [part.at_all_times, part.of(HOME), part.at_all_times.of(HOME)]
    if part.subject == "export":
        wholes.insert(0, replace(part, subject="solar"))
    return [whole for whole in dict.fromkeys(wholes) if whole != part] or [part]


def figures_in_context(
    reply: str, asked: tuple[str, ...], home: Household
) -> list[FigureInContext]:
    placed, earlier = [], list[str]()
    for statement in statements(reply):
        found = mentions.figures(statement.text)
        ends = [0, *(figure.end for figure in found)]
        starts = [*(figure.start for figure in found[1:]), len(statement.text)]
        placed += [
            FigureInContext(figure, statement, home, tuple(earlier), asked, since, until)
            for figure, since, until in zip(found, ends, starts, strict=False)
        ]
        earlier.append(statement.text)
    return placed
