"""Questions with two scopes: one against another, or a part out of a whole."""

import re
from dataclasses import dataclass

from homewatt.router.understanding.questions.scopes import (
    Slots,
    Unread,
    most_particular,
    opposite,
    part_of,
    scope_of,
)
from homewatt.router.understanding.questions.token_line import Line, Token
from homewatt.shared.contracts.query import Days, Scope
from homewatt.shared.domain.language.days import unit_holding

COMPARING = "VS|THAN|MORE|CHANGE|RATIO|TIMES"
_VERBS = ("is", "was", "were", "are", "did", "does", "do", "#happening", "been", "has", "have")


@dataclass
class Sides:
    """The slots of each of two scopes, beyond those that they share."""

    shared: Slots
    this: Slots
    other: Slots

    def scopes(self, base: Scope) -> tuple[Scope, Scope]:
        shared = scope_of(self.shared, base)
        return scope_of(self.this, shared), scope_of(self.other, shared)


def _apart(slots: Slots, this: Slots, other: Slots) -> Sides:
    return Sides([slot for slot in slots if slot not in (*this, *other)], this, other)


def compared(line: Line, slots: Slots, base: Scope, leans: bool) -> tuple[Scope, Scope]:
    """The scope that is asked about, and the one that it is set against."""
    markers = Line(line.take(f"{COMPARING}|OR"))
    rest, home = line.take("REST"), line.having("HOME")
    sides = _two_named(slots, markers.having("THAN|VS|RATIO") + markers.having("OR"))
    if sides is None and rest and rest[0].value == "usual":
        named = most_particular(Line(slots).having("(?!THING|LESS)ANY"))
        if not named:
            return scope_of(slots, base), scope_of(slots, base).model_copy(update={"periods": []})
        sides = _apart(slots, named, [])
    elif sides is None and home and not rest and (things := Line(slots).having("THING")):
        sides = _apart(slots, things, home)
    elif sides is None and leans and slots and not rest:
        sides = Sides([], [], slots)
    this, other = (sides or _one_named(slots, markers, rest)).scopes(base)
    is_change = not markers.has("THAN") and (
        markers.has("CHANGE") or not markers.tokens or Line(slots).has("PERIOD[from]")
    )
    if (
        is_change
        and this.periods
        and other.periods
        and this.periods[0].first < other.periods[0].first
    ):
        this, other = other, this
    is_on_both = this.periods != other.periods and any(p in other.periods for p in this.periods)
    if this == other or is_on_both:
        raise Unread(markers.tokens)
    return this, other


def _two_named(slots: Slots, pivots: list[Token]) -> Sides | None:
    """Parts that are named on both sides of "than" or "vs", or else named just twice, differ."""
    parts: dict[str, Slots] = {}
    for slot in slots:
        parts.setdefault(part_of(slot), []).append(slot)
    several = [named for named in parts.values() if len(named) > 1]
    joined = [slot for named in several for slot in named[1:] if slot.preceded_by("with", "to")]
    for at in (pivot.start for pivot in (*pivots, *joined)):
        split = [
            slot for named in several if named[0].start < at <= named[-1].start for slot in named
        ]
        this, other = [s for s in split if s.start < at], [s for s in split if s.start >= at]
        if split and [slot.value for slot in this] == [slot.value for slot in other]:
            other += [s for s in slots if s.start >= at and s not in split]  # "July less the car"
        if split:
            return _apart(slots, this, other)
    things, others = parts.get("of", []), [named for named in several if named != parts.get("of")]
    if others and len(things) > 1 and things[-1].start < others[0][0].start:
        several = others  # "the oven and the dryer in May and in June" compares the months
    if not several or any(len(named) != 2 for named in several):
        return None
    this, other = ([pair[index] for pair in several] for index in (0, 1))
    is_inverted = any(pivot.tag == "THAN" and pivot.start < this[0].start for pivot in pivots)
    return _apart(slots, other, this) if is_inverted else _apart(slots, this, other)


def _one_named(slots: Slots, markers: Line, rest: list[Token]) -> Sides:
    """The other side is the rest, or the period before."""
    line, named = Line(slots), most_particular(slots)
    periods = line.having("PERIOD")
    if (
        rest
        and line.has("THING")
        and not any(
            word in rest[0].text for word in ("day", "time", "week", "hour", "n't", "not", "wise")
        )
    ):
        named = line.having("THING")
    is_of_time = markers.has("CHANGE") or not markers.tokens or Line(named).has("PERIOD|THING")
    if len(periods) == 1 and is_of_time and not rest:
        is_the_other = any(than.start < periods[0].start for than in markers.having("THAN"))
        if re.search(r"\w (?:to|and) \w", periods[0].text) and not line.has(
            "PERIOD[in/for/during]"
        ):
            return Sides([slot for slot in slots if slot not in periods], *_ends(periods[0]))
        if is_the_other or markers.has("RATIO|TIMES|VS'gap/apart'"):
            raise Unread(markers.tokens)  # "higher than last month": what is?
        return _apart(slots, periods, [periods[0].like("PERIOD", periods[0].value.previous())])
    if rest and Line(named).has("PERIOD"):
        year = named[0].like("PERIOD", unit_holding(named[0].value.first, "year"))
        return _apart(slots, named, [year, *map(opposite, named)])
    is_open = Line(named).has("THING|LESS|PERIOD") and not rest
    if not named or is_open or (len(named) > 1 and named[0].tag != "THING"):
        raise Unread(markers.tokens)
    return _apart(slots, named, [opposite(slot) for slot in named])


def _ends(span: Token) -> tuple[Slots, Slots]:
    """A change "from August to October" is of the last month against the first."""
    if not span.value.whole_months:
        raise Unread([span])
    first, last = (unit_holding(day, "month") for day in (span.value.first, span.value.last))
    return [span.like("PERIOD", last)], [span.like("PERIOD", first)]


def shared_out(said: Line, slots: Slots, share: Token, base: Scope) -> tuple[Scope, Scope]:
    """The part, and the whole. `said` is the line before anything was taken from it."""
    whole = _named_as_whole(said, slots, share)
    rest = Line(slot for slot in slots if slot not in whole)
    is_of_that = (
        any(t.start > share.start and not t.preceded_by(*_VERBS) for t in said.having("THAT"))
        and base != Scope()
    )
    # With no verb to set a part off, as in "the share of the dryer in July", it is in the phrase.
    unowned = Line(whole).having("(?!PERIOD)ANY[!my/our]")
    part = rest.having("THING|LESS") or rest.having("(?!PERIOD)ANY")
    is_set_off = any(slot.preceded_by(*_VERBS) for slot in rest.tokens)
    if (
        not part
        and (Line(whole).has("PERIOD") or is_set_off or not unowned)
        and not (base.of and not is_of_that)
    ):
        part = rest.tokens
    part = part or most_particular(Line(whole).having("(?!PERIOD)ANY"))
    if not part:
        return _of_its_own(scope_of(slots, base), said, share)
    other = [
        slot for slot in slots if slot not in part and part_of(slot) in set(map(part_of, part))
    ]
    out_of = scope_of([slot for slot in slots if slot not in part or slot in other], base)
    this = scope_of(part, out_of)
    if this == out_of or (this.of != out_of.of == base.of and not is_of_that):
        out_of = out_of.model_copy(update={"of": [], "less": []})
    if this.periods and not out_of.periods:  # July's share is of its year
        if not said.has("SHARE OF|SHARE'how much of/share'"):
            raise Unread([share])
        out_of = out_of.model_copy(
            update={"periods": [Days.of(unit_holding(this.periods[0].first, "year"))]}
        )
    return this, out_of


def _named_as_whole(said: Line, slots: Slots, share: Token) -> Slots:
    """What follows "share of" up to a verb, or all of an opening "Of ...,"."""
    if fronted := said.having("^{OF (?:(?!BREAK|SHARE|WHICH|HOWMUCH)ANY)*}"):
        return [slot for slot in slots if slot.start <= fronted[-1].start]
    later = Line(token for token in said.tokens if token.start >= share.start)
    opening = "SHARE" if share.text.endswith(" of") else "OF"
    phrase = later.find(f"{opening} {{(?:(?!BREAK|WHICH)ANY[!{'/'.join(_VERBS)}])*}}")
    starts = {token.start for token in phrase[0]["it"]} if phrase else set()
    return [slot for slot in slots if slot.start in starts]


def _of_its_own(scope: Scope, said: Line, share: Token) -> tuple[Scope, Scope]:
    """ "As a percentage?" is of the same scope without its most particular part."""
    is_of_home = scope.of and said.has("HOME|TOTAL|BILL|ANY[my/our]")
    widenings = ([("when",), ("hours", "priced"), ("weekdays",)] if not is_of_home else []) + [
        ("of", "less")
    ]
    for names in widenings:
        if any(getattr(scope, name) for name in names):
            return scope, scope.model_copy(update={name: getattr(Scope(), name) for name in names})
    raise Unread([share])
