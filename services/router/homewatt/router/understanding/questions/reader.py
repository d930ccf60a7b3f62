"""Reading a whole question for analysis: a query if it can be, and else a topic."""

import re
from contextlib import suppress
from dataclasses import replace

from homewatt.router.understanding import mood
from homewatt.router.understanding.questions import topics, what_ifs
from homewatt.router.understanding.questions.ambiguous_words import ASLEEP
from homewatt.router.understanding.questions.background import ASK
from homewatt.router.understanding.questions.labels import chips_of
from homewatt.router.understanding.questions.narrative_topics import STORIES
from homewatt.router.understanding.questions.query_or_topic import (
    LIKELY,
    SURE,
    is_for_a_topic,
    is_left_hanging,
    topic_by_grammar,
)
from homewatt.router.understanding.questions.question import MEASURED, Question
from homewatt.router.understanding.questions.scopes import Unread
from homewatt.router.understanding.said import Doubt, Reading, Said, Thread
from homewatt.shared.contracts.query import Query, Scope
from homewatt.shared.contracts.questions import Analyse, AnalysisRequest, AskTariff, Tell
from homewatt.shared.domain.language import Period

THIS_HOME = "THAT'this' HOME"  # it points to nothing that was said
_OF_A_MONTH = "PERIOD:month ANY* QTY:cost|^UNREAD'why' PERIOD:month"
_PAST = "ANY[did/was/were/had/has/have/i've/we've/used]|WHEN'when did/when was'|USER:all"
_WHEN_BEST = "MOST:lowest_cost/lowest (?:ANY[time]|UNIT:hour/hour_of_day? RAN[to]|UNIT? THING[to])"
_WHILE_ASLEEP = f"^HOWMUCH QTY? HOURS {ASLEEP} BREAK*$"  # the night's use, not the always-on load
_IS_NOW_GOOD = r"\bis (?:now|this|it) a (?:good|bad|cheap) time\b"
_AT_A_TIME = r"\bat (?:\d|noon|midnight)|\btonight\b|^don't\b"
_POINTERS = frozenset({"it", "that", "then", "they", "them"})
_OURS = "ANY[i/we/my/our/me/us]"
_ASKS = r"(?<!on )(?<!in )\b(?:which|what(?! about)|how|why|when (?:did|do|does|was|is))\b"
_RHETORICAL = (
    r"^(?:\w+,? )?(?:who|guess what|you know what|can you \w+|could you \w+)[\w' ]{0,20}\?"
)


def is_one_question(text: str) -> bool:
    """Then an "and" in it joins things or conditions, and not two requests."""
    text = re.sub(_RHETORICAL, "", text)
    is_order = any(mood.is_imperative(clause) for clause in mood.clauses(text)[1:])
    return len(re.findall(_ASKS, text)) < 2 and text.count("?") < 2 and not is_order


def claim(said: Said) -> Reading | None:
    """A query that is wholly read, and plainly about this home's past, needs no classifier."""
    question = _with_antecedent(Question.of(said))
    if is_for_a_topic(question) or is_left_hanging(question) or topic_by_grammar(question):
        return None
    if topics.refusal("", question.asked) or what_ifs.supposes(said.message):
        return None
    is_dated = any(token.value.first <= said.ctx.today for token in question.line.having("PERIOD"))
    is_past = is_dated or question.has(_PAST)
    is_general = (question.has("THING[a/an]") and not is_dated) or question.has(_WHEN_BEST)
    if (
        is_general
        or not (is_past or question.has(_OURS))
        or re.search(rf"\w now\b\W*$|{_IS_NOW_GOOD}", question.text)
    ):
        return None
    if not question.has(f"{ASK}|{MEASURED}|{_PAST}") and re.search(_AT_A_TIME, question.text):
        return None  # "dryer on Saturday at 11 am" may be an order
    with suppress(Unread, ValueError):
        query = question.whole_query()
        is_worked = bool(query.statistic or query.per or query.out_of or query.versus)
        if (is_past or (is_worked and not _may_be_of_prices(query))) and not _is_for_knowledge(
            question, query
        ):
            return question.reading(query)
    return None


def is_about_readings(said: Said) -> bool:
    """Whatever its other words, it wants a figure of the past, so its doubt is for this reader."""
    question = Question.of(said)
    is_dated = any(token.value.last < said.ctx.today for token in question.line.having("PERIOD"))
    is_dated = is_dated or question.has("THEN")
    is_asked = (question.has(ASK) and question.has(_PAST)) or question.has(
        "^ANY[usage/consumption]"
    )
    return is_dated and is_asked and question.has("ANY[#energy]|QTY")


def _may_be_of_prices(query: Query) -> bool:
    """ "When is power cheapest for me?" asks about the tariff, not about what was paid."""
    is_timed = query.by == "hour_of_day" or query.hours or query.priced or query.weekdays
    return query.quantity in ("cost", "price") and not query.of and bool(is_timed)


def _is_for_knowledge(question: Question, query: Query) -> bool:
    """It tells the weather as a whole, that of one day, and that of days without readings."""
    if not query.quantity.endswith("temperature") or query.statistic or query.when:
        return False
    data, is_figure = (
        question.calendar.data,
        question.has("MEAN") or query.quantity != "temperature",
    )
    periods = map(Period.of, query.periods)
    return not (is_figure and any(data and p.days > 1 and p.overlaps(data) for p in periods))


def _with_antecedent(question: Question) -> Question:
    """After "is the dryer on?", "how much did it use?" is about the dryer."""
    last, line = question.said.last, question.line.copy()
    pronouns = line.having("THAT'it/its/they/their'")
    if not (last and last.things and pronouns) or line.has(
        "THING|HOME|TEMP|AMOUNT:F/C/degrees/bare"
    ):
        return question
    line.swap(pronouns[:1], *(pronouns[0].like("THING", name) for name in last.things))
    return replace(question, line=line)


def read(said: Said) -> Reading:
    question = _with_antecedent(Question.of(said))
    if is_left_hanging(question):
        return question.not_understood([])
    topic, unread = topics.labelled(said.intent, said.topic), list[str]()
    is_figure = topic is None or topic.figure == "first"
    if name := topic_by_grammar(question):
        base = Scope(periods=_scope_meant(question, said.last).periods)
        return of_topic(question, topics.topics()[name], base)
    is_supposed = is_figure and what_ifs.supposes(said.message)
    if (is_supposed or said.intent == "what_if") and not topics.refusal("", question.asked):
        return what_ifs.read(said, _scope_meant(question, said.last).of)
    intent = said.intent if topic == topics.labelled(said.intent, "") or is_figure else ""
    if refusal := topics.refusal(intent, question.asked if is_figure else question.text):
        return question.doubted(refusal)
    if question.has(_WHEN_BEST) and not question.has(f"{_PAST}|PERIOD|THING:solar"):
        return question.reading(AskTariff(part="cheapest"))
    if re.search(_IS_NOW_GOOD, question.text):
        return question.reading(AskTariff(part="price"))
    if topic and topic.name == "unusual_days" and question.has(_OF_A_MONTH):
        topic = topics.topics()["bill_change"]  # "why was January so dear?"
    is_an_account = topic and (topic.figure == "never" or is_for_a_topic(question))
    if not is_an_account or question.has(_WHILE_ASLEEP):
        try:
            return question.reading(question.whole_query())
        except Unread as left:
            unread = left.words
        except ValueError:
            unread = []
    is_dangling = not _POINTERS.isdisjoint(unread) and not question.has("UNIT:circuit ANY* THAT")
    if topic is None or not question.has(topic.needs) or is_dangling:
        return question.not_understood(unread)
    if foreign := topics.foreign_words(question.with_background):
        is_elsewhere = len(foreign) > 1 or said.sureness < SURE
        if is_elsewhere and not question.with_background.has(topics.OF_ENERGY):
            return Reading(said.message, "out_of_scope")
        return question.not_understood(foreign, nearest=topic.asks)
    reading = of_topic(question, topic, _scope_meant(question, said.last))
    if reading.doubt and unread and question.has(topics.A_FIGURE):
        return question.not_understood(unread)
    if reading.doubt is None and said.sureness < LIKELY:
        if isinstance(reading.request, Tell):
            return question.not_understood([], nearest=topic.asks)
        asked = f"I'm not sure that I follow. Do you mean: {_put_plainly(reading, topic, said)}"
        return replace(reading, doubt=Doubt(asked, ["Yes", "What can you do?"], "yes", unread))
    return reading


def _put_plainly(reading: Reading, topic: topics.Topic, said: Said) -> str:
    request = reading.request
    if isinstance(request, Analyse) and (request.of or request.periods or request.on):
        return ", ".join(chip.label for chip in chips_of(request, said.ctx.home)) + "?"
    return topic.asks


def _scope_meant(question: Question, last: Thread | None) -> Scope:
    """What "that" or "it" is, in "why was that?" or "how do I cut it?"."""
    said = question.said
    is_meant = (
        question.has(f"(?!{THIS_HOME})THAT|THEN") or said.points_back or said.topic == "bill_check"
    )
    is_meant |= said.topic == "bill_items" and not question.has("BILL")  # "and the line items?"
    if not (last and isinstance(last.request, Scope) and is_meant):
        return Scope()
    picked = last.picked
    return Scope(of=picked.of or last.request.of, periods=picked.periods or last.request.periods)


def of_topic(question: Question, topic: topics.Topic, base: Scope) -> Reading:
    line, text = question.settled(), question.text
    request: AnalysisRequest | None = None
    try:
        if topic.name == "tariff":
            request = topics.read_tariff_question(line, text)
        elif topic.name == "advise":
            request = topics.read_advice(line, text, base)
        elif topic.name in ("projection", "next_bill") and line.take("UNIT:year|EVERY:year"):
            request = Query(quantity="cost", per="year")
        elif topic.name in STORIES:
            return STORIES[topic.name](question, base)
        else:
            told = question.with_background.having("PERIOD")
            if topic.name == "bill_change" and len(told) == 2 and len(line.having("PERIOD")) == 1:
                line.swap(line.having("PERIOD"), *told)  # "November is high. Why, after October?"
            request = topics.read_analysis(line, topic, question.calendar, base)
        is_sure = question.said.sureness >= SURE and topic.figure != "first"
        topics.check_all_read(line, topic, is_sure=is_sure)
    except Unread as left:
        return question.not_understood(left.words, request, nearest=topic.asks)
    except ValueError:
        return question.not_understood([])
    return question.reading(request)
