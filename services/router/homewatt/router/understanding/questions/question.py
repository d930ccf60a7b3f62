"""A message made ready for reading, and the readings and doubts that can come of it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from homewatt.router.understanding.questions.ambiguous_words import disambiguate
from homewatt.router.understanding.questions.background import without_background
from homewatt.router.understanding.questions.carry_over import CarryOver
from homewatt.router.understanding.questions.labels import chips_of, intent_of
from homewatt.router.understanding.questions.queries import read_query
from homewatt.router.understanding.questions.scopes import Unread
from homewatt.router.understanding.questions.token_line import Line
from homewatt.router.understanding.questions.tokens import tokens_of
from homewatt.router.understanding.said import Doubt, Reading, Said
from homewatt.shared.contracts.query import Days, Query, Scope
from homewatt.shared.contracts.questions import Analyse, AnalysisRequest
from homewatt.shared.domain import wording
from homewatt.shared.domain.language import Calendar, Period, Words
from homewatt.shared.domain.language.days import unit_holding

MEASURED = "ANY[#energy]|QTY|TEMP|BILL|FLOW|PEAK|CHARGED"
_EXAMPLES = ["How much did I use last month?", "Which appliance cost the most?", "What can you do?"]
_SHORTEST_BILL_DAYS = 28


@dataclass(frozen=True)
class Question:
    said: Said
    text: str
    calendar: Calendar
    line: Line = field(compare=False)
    """Less its background. It is never changed: each attempt works on a copy."""
    with_background: Line = field(compare=False)

    @classmethod
    def of(cls, said: Said, last: Scope | None = None) -> "Question":
        """After a question on an earlier year, a month with no year is of that year."""
        ctx, outline = said.ctx, said.outline
        first_day, last_day = outline.first_day, outline.last_day
        data = Period(first_day, last_day) if first_day and last_day else None
        if data and last and last.periods and last.periods[-1].last.year < data.last.year:
            year = unit_holding(last.periods[-1].last, "year")
            data = Period(min(max(year.first, data.first), year.last), year.last)
        calendar = Calendar.of(ctx.home, ctx.today, data=data)
        if (key := (said.message, data)) not in said.tagged:
            message = _with_named_dates(said.message, outline.dates)
            tokens = Line(tokens_of(message, calendar, outline.circuits))
            said.tagged[key] = without_background(tokens.copy().tokens, ctx.today), tokens
        line, tokens = (kept.copy() for kept in said.tagged[key])
        return cls(said, Words(said.message).text, calendar, line, tokens)

    def has(self, pattern: str) -> bool:
        return self.line.has(pattern)

    @property
    def asked(self) -> str:
        """The text less its background."""
        said = (word for token in self.line.tokens for word in (*token.lead, token.text))
        return " ".join(word for word in said if word[:1] not in ("", "#"))

    def settled(self) -> Line:
        disambiguate(line := self.line.copy())
        return line

    def query(self, carry_over: CarryOver) -> Query:
        return read_query(self.line, self.calendar, self.said.ctx.home.temperature_unit, carry_over)

    def whole_query(self) -> Query:
        """Raises Unread if it asks for no figure, as "what is my thermostat at?" does not."""
        query = self.query(CarryOver())
        is_worked = (
            query.statistic or query.out_of or query.versus or query.per or query.by or query.when
        )
        is_dated = query.periods and (
            query.of or self.has("HOWMUCH|TOTAL|ANY[readings/meter/figure]")
        )
        is_indoors = query.quantity.endswith("temperature") and query.of and not query.when
        is_how_to = re.search(r"\bhow (?:do|can|could|should) (?:i|we)\b", self.asked)
        if (
            is_indoors
            or is_how_to
            or not (self.has(MEASURED) or is_worked or is_dated or query.quantity != "energy")
        ):
            raise Unread([])
        return query

    def reading(self, request: AnalysisRequest) -> Reading:
        return reading_of(
            self.said.message, self._or_bill(request) if isinstance(request, Query) else request
        )

    def _or_bill(self, query: Query) -> AnalysisRequest:
        """A bill is given with its parts, where nothing more is asked of it."""
        plain = Query(quantity="cost", periods=query.periods[:1])
        if (
            self.has("BILL")
            and self.has("LIST")
            and not self.has("UNIT")
            and query == plain.model_copy(update={"by": "circuit"})
        ):
            return (
                Query(quantity="cost", by="bill", periods=query.periods)
                if self.has("BILL'bills'")
                else Analyse(topic="bill_items", periods=query.periods)
            )
        if not self.has("BILL") or query != plain:
            return query
        if not query.periods:
            return (
                Query(quantity="cost", by="bill")
                if self.has("BILL'bills'|TOTAL")
                else Analyse(topic="bill")
            )
        if query.periods == [Days.of(self.calendar.cycle_holding(self.calendar.today))]:
            return Analyse(topic="bill_so_far" if self.has("ANY[far/date]") else "projection")
        is_long = Period.of(query.periods[0]).days >= _SHORTEST_BILL_DAYS
        return Analyse(topic="bill", periods=query.periods) if is_long else query

    def doubted(self, doubt: Doubt) -> Reading:
        return Reading(self.said.message, self.said.intent, self.said.topic, doubt=doubt)

    def not_understood(
        self, unread: list[str], rest: AnalysisRequest | None = None, nearest: str = ""
    ) -> Reading:
        """Names the words, and offers the `rest` if it is a question without them."""
        if rest is None and self.has("UNREAD"):
            with suppress(Unread, ValueError):
                rest = replace(self, line=Line(self.line.having("(?!UNREAD)ANY"))).whole_query()
        quoted = wording.listing([f'"{word}"' for word in unread[:4]], "or")
        opening = (
            f"I can't work out what to do with {quoted} here"
            if unread
            else "I couldn't make one question of that"
        )
        opening += ", so I'd rather not guess."
        if rest is None or not unread:
            asked = f"{opening} Could you put it another way?"
            examples = [nearest or _EXAMPLES[0], *_EXAMPLES[1:]]
            return self.doubted(Doubt(asked, examples, unread=unread or [self.text]))
        understood = ", ".join(chip.label for chip in chips_of(rest, self.said.ctx.home))
        doubt = Doubt(
            f"{opening} Shall I answer just this: {understood}?",
            ["Yes", *_EXAMPLES[2:]],
            "yes",
            unread,
        )
        return replace(self.reading(rest), doubt=doubt)


def _with_named_dates(message: str, dates: Mapping[str, date]) -> str:
    """ "Since the new fridge" is since the day that was given that name."""
    for name in sorted(dates, key=len, reverse=True):
        bare = re.escape(re.sub(r"(?i)^(?:the|my|our) ", "", name))
        said = rf"(?i)\b(since|after|before|until) (?:the |my |our )?{bare}(?!\w)"
        message = re.sub(said, rf"\1 {dates[name]}", message)
    return message


def reading_of(message: str, request: AnalysisRequest) -> Reading:
    intent, topic = intent_of(request)
    return Reading(message, intent, topic, request=request, things=getattr(request, "of", []))
