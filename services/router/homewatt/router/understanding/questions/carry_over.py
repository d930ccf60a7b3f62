"""What a follow-up takes from the query before it."""

from dataclasses import dataclass, field
from typing import Literal

from homewatt.router.understanding.questions.operators import Fields
from homewatt.router.understanding.questions.relative_dates import resolve_relative_dates
from homewatt.router.understanding.questions.scopes import (
    Slots,
    Unread,
    most_particular,
    opposite,
    slots_of,
)
from homewatt.router.understanding.questions.token_line import Line, Token
from homewatt.shared.contracts.query import Query, Scope
from homewatt.shared.domain.language import Period

_LONGEST_DAYS = {
    "day": 1,
    "weekend": 2,
    "week": 7,
    "month": 31,
    "bill": 31,
    "season": 92,
    "year": 366,
}
_OPERATORS = ("quantity", "per", "by", "statistic", "place", "top", "compare")
_UNRANKED: Fields = {"by": None, "statistic": None, "place": 1, "top": 1}
_LIFTED: dict[str, Fields] = {
    "hours": {"hours": [], "priced": None},
    "days": {"weekdays": [], "when": []},
    "dates": {"periods": [], "skip": []},
}


@dataclass(frozen=True)
class CarryOver:
    """A follow-up leans on `all` of the last query, or only on its `scope`."""

    on: Literal["nothing", "scope", "all"] = "nothing"
    last: Query = field(default_factory=Query)
    picked: Scope = field(default_factory=Scope)
    """The day, month or appliance that the last answer named."""

    def scope(self, line: Line) -> Scope:
        """The scope to start from. Words on the line that point back into it are settled."""
        if self.on == "nothing":
            line.take("ALL")
            return Scope()
        base, picked = self.last.scope, self.picked
        points_back = line.has("THAT|THEN")
        if self.last.statistic == "count":
            line.take("^HOWMANY OF THAT (?!UNIT)|HOWMANY (?=BREAK)")
        if base.when and not line.has("HOWMANY UNIT"):
            line.take("THAT'those/these' {UNIT}")
        is_pointed = bool(line.take("THAT UNIT:circuit/weekday/hour/hour_of_day[]"))
        if (periods := picked.periods or base.periods) and resolve_relative_dates(
            line, Period.of(periods[0]), self.last.statistic in ("highest", "lowest")
        ):
            is_pointed = self.on == "scope"
        if picked != Scope() and (is_pointed or (self.on == "scope" and points_back)):
            narrowed = {name: part for name, part in picked if part}
            base = Scope(**dict(base) | narrowed | ({"when": []} if picked.periods else {}))
        elif self.on == "scope" and self.last.statistic == "count" and not points_back:
            base = base.model_copy(update={"when": []})
        if self.on == "scope" and line.has("BILL") and not line.has("SHARE|THING"):
            base = Scope(periods=base.periods)  # a bill is the whole home's, at all hours
        if base.priced:  # "and peak?" after off-peak
            for peak in line.having("PEAK"):
                line.swap([peak], peak.like("PRICED", "peak"))
        for match in line.find("EXCEPT'forget/forget about/drop/ignore' (?:PRICED|HOURS|DAYS)"):
            forget, filtered = match["all"]
            line.swap(
                match["all"], forget.like("ALL", "days" if filtered.tag == "DAYS" else "hours")
            )
        for token in line.take("ALL"):
            base = base.model_copy(update=_LIFTED[token.value])
        return base

    def wide_enough(self, base: Scope, by: str | None) -> Scope:
        """After a question on July, the cheapest month is not July's."""
        if by == "circuit" and len(base.of) == 1:
            return base.model_copy(update={"of": []})
        days = sum(Period.of(one).days for one in base.periods)
        is_too_short = by != self.last.by and days <= _LONGEST_DAYS.get(by or "", 0)
        return base.model_copy(update={"periods": []}) if is_too_short else base

    def operators(self, said: Fields, line: Line) -> Fields:
        fields, last = dict(said), self.last
        is_of_energy = last.quantity not in ("cost", "price") and "temp" not in last.quantity
        if line.has("ANY[#energy]") and not (self.on == "all" and is_of_energy):
            fields.setdefault("quantity", "energy")
        if self.on == "scope" and line.has("THAT|^AND"):
            fields |= (
                {"quantity": fields.get("quantity", "cost")} if last.quantity == "cost" else {}
            )
            is_same_rate = line.has("THAT") and not (
                fields.keys() - {"quantity"} or line.has("TOTAL")
            )
            fields |= {"per": last.per} if is_same_rate else {}  # what a daily average cost
        return self._kept(fields, line) | fields if self.on == "all" else fields

    def _kept(self, said: Fields, line: Line) -> Fields:
        last = self.last
        kept = {name: getattr(last, name) for name in _OPERATORS}
        if said.keys() & {"statistic", "by", "place"}:
            kept |= {"place": 1, "top": 1 if said.keys() & {"place", "by"} else last.top}
        if "statistic" in said and last.by is None and last.per != "run":
            kept |= {"by": last.per, "per": None}  # "and the median?" of a daily average
        if said.get("by") and last.per in (said["by"], "day") and last.by in (None, "weekday"):
            kept["per"] = None
        is_averaged = line.has("MEAN") and not said.keys() & {"statistic", "by"}
        if (
            line.has("TOTAL")
            or is_averaged
            or (said.get("per") and last.by in (said["per"], "day"))
        ):
            unit = last.by if last.by in _LONGEST_DAYS else last.per
            kept |= {"per": None if line.has("TOTAL") else unit}
            kept |= {} if last.by in ("circuit", "weekday") and last.statistic else _UNRANKED
        return kept

    def slots(self, line: Line, slots: Slots, base: Scope) -> tuple[Slots, Scope]:
        """With "the whole house", "add the dryer" and "the rest of the time" made plain."""
        if self.on == "nothing":
            return slots, base
        things = Line(slots).having("THING")
        is_put_back = any(thing.value in base.less and thing.preceded_by("put") for thing in things)
        is_joined = self.on == "all" and line.has("BOTH") and len(slots) == 1
        is_added = bool(line.take("ADD")) or is_put_back or is_joined
        if is_added and not things:
            return [*_earlier_of_a_kind(slots, base), *slots], base
        if is_added:
            names = [thing.value for thing in things]
            of = [*dict.fromkeys([*base.of, *names])] if base.of else []
            added = {"of": of, "less": [name for name in base.less if name not in names]}
            return [slot for slot in slots if slot not in things], base.model_copy(update=added)
        if rest := line.take("REST"):
            earlier = Line(slots_of(base))
            is_of_time = rest[0].value == "time" or not base.of
            named = (
                most_particular(earlier.having("(?!THING)ANY"))
                if is_of_time
                else earlier.having("THING")
            )
            if not named or (is_of_time and len(named) > 1):
                raise Unread(rest)
            return [*slots, *map(opposite, named)], base
        home = [] if things else line.having("HOME")
        return [*slots, *home], base

    def carried(self, scope: Scope, said: Line) -> dict[str, Scope]:
        """The other side of a comparison, or the whole of a share, follows a change to both."""
        last, carried = self.last, {"scope": scope}
        if self.on != "all":
            return carried
        changed = {name: value for name, value in scope if value != getattr(last, name)}
        if last.out_of and not said.has(
            f"QTY:{last.quantity}|QTY[in]|QTY'in kwh'"
        ):  # the amount itself
            shared = {
                n: v for n, v in changed.items() if getattr(last.out_of, n) == getattr(last, n)
            }
            carried["out_of"] = last.out_of.model_copy(update=shared)
        if last.versus and all(getattr(last.versus, n) == getattr(last, n) for n in changed):
            carried["versus"] = last.versus.model_copy(update=changed)
        elif last.versus and len(scope.periods) == 2 and last.versus.periods != last.periods:
            this, other = ({"periods": [days]} for days in scope.periods)
            carried["scope"] = scope.model_copy(update=this)
            carried["versus"] = last.versus.model_copy(update=changed | other)
        return carried


def _earlier_of_a_kind(slots: Slots, base: Scope) -> Slots:
    """The days or dates to which "Sundays too" or "add July" adds."""
    if Line(slots).has("DAYS"):
        return Line(slots_of(base)).having("DAYS")
    if Line(slots).has("PERIOD"):
        return [Token("PERIOD", Period.of(one), "", -1) for one in base.periods]
    return []
