"""A follow-up to a question for analysis, as a change to the last request."""

import re
from dataclasses import replace
from typing import Literal

from homewatt.router.understanding import follow_ups
from homewatt.router.understanding.questions.background import ASK
from homewatt.router.understanding.questions.carry_over import CarryOver
from homewatt.router.understanding.questions.query_or_topic import SELF_SUPPLY
from homewatt.router.understanding.questions.question import MEASURED, Question, reading_of
from homewatt.router.understanding.questions.reader import THIS_HOME, of_topic
from homewatt.router.understanding.questions.relative_dates import resolve_relative_dates
from homewatt.router.understanding.questions.scopes import Unread
from homewatt.router.understanding.questions.token_line import Line, Token
from homewatt.router.understanding.questions.topics import refusal, topics
from homewatt.router.understanding.said import Doubt, Reading, Said, Thread
from homewatt.shared.contracts.lookups import Lookup
from homewatt.shared.contracts.query import Days, Query, Scope
from homewatt.shared.contracts.questions import (
    Advise,
    Analyse,
    AnalysisRequest,
    AskTariff,
    SetBudget,
    Tell,
)
from homewatt.shared.contracts.what_ifs import WhatIf
from homewatt.shared.domain.language import Period, Quantity, Words
from homewatt.shared.domain.language.things import read_things

_LEADS_ON = re.compile(
    r"(?:(?:ok|okay|thanks|great|right|wow|hmm|oh|so|now)\W+)*(?:and|(?:what|how) about|wb|same|now"
    r"|back to|just|only|also|but|no|sorry|oops|actually|i mean\w*)\b"
    r"(?!.*\b(?:new|different|unrelated|another)\b)"
)
_FILLER = "BREAK|WHICH|AND|THAT|SORRY|OF|IF|BOTH'between them'"
_VERB = "ANY[did/do/does/was/were/is/are/has/have/#asking]"
_MEANT_FOR_IT = "SORRY|(?=ANY[only/just])(?:PRICED|PEAK|DAYS|HOURS)"
_FOR_CONTROL = re.compile(
    r"(?:please )?(?:run|start|turn|switch|charge) (?:it|them)\b"
    r"|(?:and )?(?:is|are) (?:the|my|our) [\w ]+ (?:running|on|off|charging|plugged in)\W*$"
)
_JUDGES = re.compile(
    r"(?:(?:and|so|ok|hm+|wow),? )*(?:is (?:that|this|it)|that (?:seems|sounds|looks)(?: like)?) "
    r"(?:any |too )?"
    r"(?:good|bad|a lot|high|low|much|normal|ok|okay|typical)(?: or \w+)?\W*"
)
_NO_YARDSTICK = Doubt(
    "I have no figure from other homes to judge that by. I can set it against your own past.",
    ["Is my use going up or down?", "How can I lower my bill?"],
)
_ONLY_GOES_ON = (
    "ADD|^HOWMANY OF THAT (?!UNIT)|BREAK HOWMANY BREAK|^(?:PERIOD[do]|THING[do]) BREAK"
    "|^THAT[is/was] THING[the] BREAK[]"
)
_OF_MONEY = ("bill", "bill_items", "projection", "bill_so_far", "bill_change", "costs")
_BILLS = {"projection": "bill", "bill_so_far": "bill", "bill_check": "bill"}
_LONGEST_SEASON_DAYS = 190
_LONGEST_FOLLOW_UP_WORDS = 12
_PRONOUN = re.compile(
    r"(?i)\b(?:it|that|them|those)\b(?=\W*$| (?!day|week|month|year|time|one|bill))"
)
_HOW_AM_I_DOING = (
    r"(?:(?:and|so|ok),? )*(?:how (?:am i|are we)|(?:am i|are we) (?:on|over|under))[\w ]*\W*"
)
_ANOTHER_SUM = r"(?:(?:no|sorry|actually|i meant?|make \w+),? )+[$£€]?(\d{1,5})\W*"
_BREAKS_DOWN = r"[\w ]*\b(?:break \w+ down|itemi[sz]e|breakdown)(?: it| that| for me)*\W*"
_BY_HOW_MUCH = r"(?:and )?(?:by )?how much(?: \w+er| \w+ \w+ save)?(?: is it| (?:a|in) \w+)?\W*"
_IN_MONEY = r"(?:and |what's |what is |how much is |that |a month )*in (?:money|dollars|pounds)\W*"
_NAMES_A_STEP = (
    r"(?:(?:and|so|ok|okay|can you|please|tell me|say|more|what|what's|how|about|on|explain"
    r"|(?:do|would|can) (?:i|we) do),? )*(?:the |number |step )([1-9]|next)(?:st|nd|rd|th)?"
    r"(?: (?:one|1|step|tip|thing|idea|suggestion))?(?:,? please)?\W*"
)
_ASKS_HOW = (
    r"(?:(?:and|so|but|ok|okay),? )*"
    r"(?:how(?: (?:do|would|can) (?:i|we) (?:do (?:it|that|this)|start))?"
    r"|where do (?:i|we) (?:start|begin)|what do you mean|what does that (?:mean|involve))\W*"
)
_WEIGHS_A_PLAN = r"(?i)(?:would|should|is|am|are)\b.*\b(?:better|cheaper|switch|move|moving)\b"
_BRITISH_PLAN = (
    r"(?i)\b(?:(?:intelligent )?octopus (?:go|flux|tracker|agile)|(?:agile|cosy|flexible) octopus"
    r"|economy 7)\b"
)
_WHAT_HAPPENED = r"\bwhat (?:happened|went on|went wrong|was going on)\b"
_ASKED_AGAIN = {
    "tariffs": _BY_HOW_MUCH,
    "tariff": _BY_HOW_MUCH,
    "bill_change": rf"{_BY_HOW_MUCH}|(?:so )?(?:is|was) (?:it|that) (?:\w+ )?the [\w ]+\W*",
    "health": r"(?:and )?(?:since when|when did (?:it|that) (?:start|begin|stop))\W*",
    "always_on_trend": _BY_HOW_MUCH,
    "before_after": rf"{_BY_HOW_MUCH}|(?:so )?(?:did|has|is) (?:it|that) [\w ]+\W*|{_IN_MONEY}",
    "projection": r"(?:is|will) (?:that|it) [\w ]+ than (?:last \w+|usual|before)\W*",
}
_TOLD_BY = {"bill_check": "AMOUNT", "before_after": "^PERIOD$"}
_NO_FIGURE = (
    "tariffs", "advise", "what_if", "always_on", "always_on_trend", "health", "before_after",
    "budget", "data", "gaps", "true_up", "solar_value", "weather_effect", "bill_check", "next_bill",
    "unusual_days", "tariff",
)  # fmt: skip


def patch(said: Said, last: Thread) -> Reading | None:
    request, text = last.request, Words(said.message).text
    if not isinstance(request, AnalysisRequest):
        return None
    if last.awaits == "yes" and (
        follow_ups.accepts(text) or re.fullmatch(r"ignore (?:that|it)\W*", text)
    ):
        return replace(reading_of(last.message, request), follows="question")
    if _FOR_CONTROL.match(text) or refusal("", text) or re.search(SELF_SUPPLY, text):
        return None
    if isinstance(request, SetBudget) and re.fullmatch(_HOW_AM_I_DOING, text):
        return reading_of(said.message, Analyse(topic="budget"))
    if isinstance(request, SetBudget) and (amount_said := re.fullmatch(_ANOTHER_SUM, text)):
        return reading_of(said.message, SetBudget(amount=float(amount_said[1])))
    if isinstance(request, Tell):
        is_lost = follow_ups.asks_why(text)
        return Question.of(said).not_understood([]) if is_lost else None
    question = Question.of(said, request if isinstance(request, Scope) else None)
    picked = last.picked
    if _JUDGES.fullmatch(text):
        return replace(_judged(question, request), follows="answer")
    reading: Reading | None
    if isinstance(request, Advise) and (step := _step_meant(text, request)):
        reading = question.reading(request.model_copy(update={"step": step}))
    elif follow_ups.asks_why(text):
        reading = question.reading(_explanation(request, picked))
    elif (
        isinstance(request, Analyse)
        and request.topic == "bill"
        and re.fullmatch(_BREAKS_DOWN, text)
    ):
        reading = question.reading(request.model_copy(update={"topic": "bill_items"}))
    elif (
        isinstance(request, Analyse) and request.topic == "solar" and re.fullmatch(_IN_MONEY, text)
    ):
        reading = question.reading(Analyse(topic="solar_value"))
    elif _holds_the_answer(request, text):
        reading = question.reading(request)
    else:
        reading = _same_topic(question, request, last)
        if reading is None and _has_a_figure(request, question):
            reading = _as_a_query(question, request, last, picked)
    return reading and replace(reading, follows="question" if last.asks else "answer")


def spelled_out(said: Said) -> str:
    """The message, with what "it" means after an account of a topic: "how do I get it down?"."""
    request = said.last.request if said.last else None
    meant = ""
    if isinstance(request, Lookup) and request.subject:
        said = replace(
            said,
            message=re.sub(
                r"\b(?:mine|ours)\b", f"my {request.subject}".replace("\\", ""), said.message
            ),
        )
    if re.match(_WEIGHS_A_PLAN, said.message):
        said = replace(said, message=re.sub(_BRITISH_PLAN, "a different plan", said.message))
    if isinstance(request, AskTariff):
        said = replace(said, message=re.sub(r"(?<=er |st )one\b", "plan", said.message))
    if isinstance(request, Lookup) and re.match(
        r"(?i)(?:am i|are we|do (?:i|we) have) ", said.message
    ):
        meant = request.subject
    elif isinstance(request, Analyse | AskTariff | Advise) and not getattr(request, "of", []):
        meant = topics()[_topic_of(request)].it
    is_alone = len(said.message.split()) <= _LONGEST_FOLLOW_UP_WORDS and not read_things(
        Words(said.message)
    )
    return (
        _PRONOUN.sub(lambda _: meant, said.message, count=1) if meant and is_alone else said.message
    )


def _step_meant(text: str, advice: Advise) -> int | None:
    """Which step of the advice is asked about. "That" is the one last told, or else the first."""
    if named := re.fullmatch(_NAMES_A_STEP, text):
        return (advice.step or 1) + 1 if named[1] == "next" else int(named[1])
    is_meant = follow_ups.asks_why(text) or re.fullmatch(_ASKS_HOW, text)
    return (advice.step or 1) if is_meant else None


def _topic_of(request: AnalysisRequest) -> str:
    return request.topic if isinstance(request, Analyse) else request.kind


def _holds_the_answer(request: AnalysisRequest, text: str) -> bool:
    """Such an account gives the margin, or the bill before, so it is given again."""
    name = _topic_of(request)
    return name in _ASKED_AGAIN and re.fullmatch(_ASKED_AGAIN[name], text) is not None


def _has_a_figure(request: AnalysisRequest, question: Question) -> bool:
    """After advice or a comparison of plans, "by how much?" is no query on the home's use."""
    name = _topic_of(request)
    return name not in _NO_FIGURE or question.has("ANY[#energy]|QTY:energy|BILL|ANY[did] THEN")


def _judged(question: Question, request: AnalysisRequest) -> Reading:
    """Only the whole home's use has a yardstick."""
    if isinstance(request, Query) and request == Query(periods=request.periods[:1]):
        return question.reading(Analyse(topic="benchmark", periods=request.periods))
    return question.doubted(_NO_YARDSTICK)


def _explanation(request: AnalysisRequest, picked: Scope) -> AnalysisRequest:
    """What explains the last answer. One that explains itself is given again."""
    if not isinstance(request, Query) and not (
        isinstance(request, Analyse) and request.topic in ("bill", "bill_items")
    ):
        return request
    query = _as_query(request)
    periods, other = picked.periods or query.periods[:1], query.versus or query
    versus = next(iter(other.periods), None) if other.periods != query.periods else None
    days = Period.of(periods[0]) if periods else None
    if query.quantity == "cost" and not query.of and (days is None or 27 <= days.days <= 35):
        return Analyse(topic="bill_change", periods=periods, versus=versus)
    if days is None or days.days == 1:
        return Analyse(topic="unusual_days", of=query.of, periods=periods)
    before = Scope(of=query.of, periods=[versus or Days.of(days.previous())])
    return Query(of=query.of, periods=periods, versus=before)


def _same_topic(question: Question, request: AnalysisRequest, last: Thread) -> Reading | None:
    """A fragment that only names something new, after a request that is no query."""
    line, lean = question.line.copy(), _lean(question)
    if isinstance(request, Scope) and request.periods:
        resolve_relative_dates(line, Period.of(request.periods[0]))
    named = Line(line.having(f"(?!{_FILLER})ANY"))
    is_fragment = bool(named.tokens) and not named.has(
        "(?!PERIOD|HOURS|DAYS|PRICED|THING|AMOUNT|TIME|NOT)ANY"
    )
    is_fragment = is_fragment and lean == "all" and not line.has("ANY[#energy]")
    if isinstance(request, WhatIf):  # its own reader has already passed this message over
        return question.not_understood([t.text for t in named.tokens]) if is_fragment else None
    if isinstance(request, Analyse) and request.topic in _TOLD_BY:
        if named.has(_TOLD_BY[request.topic]) and not line.has(f"{ASK}|ANY[#energy]|BILL[did/was]"):
            return _completed(question, request)
    elif is_fragment and isinstance(request, Advise | AskTariff):
        return of_topic(question, topics()[request.kind], Scope())
    elif (
        is_fragment
        and isinstance(request, Analyse)
        and not (request.topic in _OF_MONEY and named.has("(?!PERIOD)ANY"))
    ):
        name = _BILLS.get(request.topic, request.topic)
        if name.startswith("bill"):
            line.tokens.append(Token("BILL", "_", "", -1))
        return of_topic(
            _same_time_of_year(replace(question, line=line), request),
            topics()[name],
            _as_query(request).scope,
        )
    return None


def _completed(question: Question, request: Analyse) -> Reading:
    """The reply to "when was that?" or "what total does the bill show?"."""
    return of_topic(
        question, topics()[request.topic], Scope(of=request.of, periods=request.periods)
    )


def _as_a_query(
    question: Question, request: AnalysisRequest, last: Thread, picked: Scope
) -> Reading | None:
    lean, query = _lean(question), _as_query(request)
    named = Line(question.line.having(f"(?!{_FILLER}|THAN|OR)ANY"))
    earlier = _as_query(last.earlier) if isinstance(last.earlier, Query | Analyse) else None
    if lean == "nothing" or not (named.tokens or question.has("ANY[#energy/time]")):
        return None
    if again := _asked_again(question, named, query, earlier) or _another_limit(question, query):
        return question.reading(again)
    if lean == "all":
        question = _same_time_of_year(question, query)
    try:
        asked = question.query(CarryOver(lean, query, picked))
    except Unread as left:  # a correction is meant for this question, even if it is not understood
        return (
            question.not_understood(left.words)
            if question.has(_MEANT_FOR_IT) and not question.has(ASK)
            else None
        )
    except ValueError:
        return None
    is_one_day = [days.first == days.last for days in asked.periods] == [True]
    if is_one_day and re.search(_WHAT_HAPPENED, question.text):
        return question.reading(Analyse(topic="unusual_days", of=asked.of, periods=asked.periods))
    return question.reading(asked)


def _lean(question: Question) -> Literal["nothing", "scope", "all"]:
    """A fragment keeps all that it does not change; a whole question inherits nothing."""
    has = question.has
    leads_on = bool(_LEADS_ON.match(question.text))
    opens = has(f"{ASK}|USER") and not re.search(
        r"\bwhat (?:about|if)\b(?!.*\b(?:what|how|which))", question.text
    )
    is_dummy = has("THING|TEMP|OVER") and not has(
        "THAT'that/those/them/they/these/same/would that'|(?:SHARE|OF) THAT"
    )
    is_dummy = is_dummy or has(THIS_HOME)
    points_back = has("THEN") or (has("(?:^|(?!UNIT)ANY) THAT") and not is_dummy)
    is_measured, is_dated = has(MEASURED), has("PERIOD")
    has_subject = has("THING|HOME|CHARGED|LOOSELY|ANY[i/we/my/our/us/i've/we've]")
    if has(_ONLY_GOES_ON) or (has("ALL|SORRY") and not opens):
        return "all"
    if not opens and not has(_VERB):
        is_whole = is_measured or has("^(?:DAYS VS DAYS|HOURS VS HOURS|THING VS THING)")
        return "nothing" if is_whole and is_dated and not leads_on else "all"
    if has("THAT'same' (?!UNIT)") or (leads_on and not opens and not is_measured):
        return "all"
    if (
        not opens
        and has("ANY[#asking]")
        and not has(f"{MEASURED}|UNIT|EVERY|SHARE|VS|MORE|MOST|RAN")
    ):
        return "all"  # "could you do September too?"
    is_bare = not (is_measured or has("UNIT|EVERY|SHARE|VS|MORE|OFTEN|RAN"))
    if is_bare and (
        (points_back and (has("EXCEPT") or not has_subject))
        or (has("MOST|MEDIAN|MEAN|PLACE") and not has_subject)
    ):
        return "all"  # "what was it in June?", "which was the lowest?"
    if points_back or (leads_on and not (has_subject and is_dated)):
        return "scope"
    return "nothing" if has_subject or (is_dated and has("UNIT|BILL|TEMP")) else "scope"


def _same_time_of_year(question: Question, last: Scope) -> Question:
    """After a question on July, "and 2024?" is July 2024."""
    line = question.line.copy()
    years = line.having("PERIOD:year[!whole/all/full/entire]")
    if (
        len(line.having("PERIOD")) != 1
        or not years
        or len(last.periods) != 1
        or re.search(r"(?:whole|all|the|entire|full) year", years[0].text)
    ):
        return question
    before = Period.of(last.periods[0])
    if before.days <= _LONGEST_SEASON_DAYS and (
        step := years[0].value.first.year - before.first.year
    ):
        years[0].value = before.moved(12 * step)
    return replace(question, line=line)


def _as_query(request: AnalysisRequest) -> Query:
    if isinstance(request, Query):
        return request
    if isinstance(request, AskTariff) and request.part in ("dearest", "cheapest"):
        return Query(priced="peak" if request.part == "dearest" else "off_peak")
    if not isinstance(request, Analyse):
        return Query(of=getattr(request, "of", []))
    scope = {name: getattr(request, name) for name in Scope.model_fields}
    scope["of"] = request.of or (["solar"] if request.topic.startswith("solar") else [])
    return Query(**scope, quantity="cost" if request.topic in _OF_MONEY else "energy")


def _asked_again(
    question: Question, named: Line, query: Query, earlier: Query | None
) -> Query | None:
    """Follow-ups that name nothing new: "by how much?", "which was higher?", "and the next?"."""
    is_ranked = query.statistic in ("highest", "lowest")
    differs = earlier is not None and earlier.scope != query.scope
    if is_ranked and named.has("^(?:STEP:1|MOST? STEP'next' MOST?)$"):
        return query.model_copy(
            update={"place": query.place + query.top, "top": 1, "margin": False}
        )
    if (
        named.has("^(?:WHEN|UNIT:day/hour/hour_of_day|)$")
        and question.has("THAT")
        and question.has("WHICH|WHEN")
    ):
        if query.quantity.endswith("_temperature") and not query.by:
            end = "lowest" if query.quantity.startswith("low") else "highest"
            return query.model_copy(update={"by": "day", "statistic": end})
        return (
            query
            if query.quantity.endswith("_power") or (is_ranked and query.by in ("hour", "day"))
            else None
        )
    is_sum = question.has("BOTH|ANY[both]") or (
        named.has("TOTAL") and question.has("AMOUNT|THAT'them/those/they'")
    )
    if earlier and differs and is_sum and named.has("^(?:BOTH|TOTAL|AMOUNT'2'|UNIT|HOWMUCH|ADD)*$"):
        pairs = {n: (getattr(earlier, n), getattr(query, n)) for n in ("of", "periods", "weekdays")}
        return query.model_copy(update={n: a + b for n, (a, b) in pairs.items() if a != b})
    is_gap = named.has("MORE|VS|CHANGE|RATIO") or question.has(
        "HOWMUCH[by]|HOWMANY[by]|HOWMUCH BREAK[by]"
    )
    if not is_gap or named.has("(?!HOWMUCH|HOWMANY|MORE|VS|SHARE|CHANGE|RATIO|UNIT|AMOUNT'2')ANY"):
        return None
    how = {
        "compare": "percent"
        if named.has("SHARE")
        else "ratio"
        if named.has("RATIO")
        else "difference"
    }
    if query.versus:
        return query.model_copy(update=how)
    if (
        is_ranked
        and not question.has("WHICH MORE")
        and not (earlier and differs and earlier.statistic == query.statistic)
    ):
        if (
            earlier
            and {earlier.statistic, query.statistic} == {"highest", "lowest"}
            and named.has("VS")
        ):
            return query.model_copy(update={"statistic": "range"})
        return query.model_copy(update={"margin": True, "top": 1})
    return query.model_copy(update=how | {"versus": earlier.scope}) if earlier and differs else None


def _another_limit(question: Question, query: Query) -> Query | None:
    """After "how many days were over 70 kWh?", "what about 85?"."""
    line = question.settled()
    line.take(_FILLER)
    limits = [test for test in query.when if test.amount and not test.than]
    if len(limits) != 1 or not line.has("^(?:(?:OVER|MORE THAN)? AMOUNT|OVER)$"):
        return None
    [test], said = limits, line.having("OVER|MORE")
    amount = next((t.value for t in line.having("AMOUNT")), Quantity(test.amount or 0, None))
    units = {"energy": "kWh", "cost": "money", "power": "kW", "peak_power": "kW"}
    relation = said[0].value.partition(" ")[0] if said else test.relation
    relation = {"highest": "above", "lowest": "below"}.get(relation, relation)
    is_turned = (relation in ("above", "at_least")) != (test.relation in ("above", "at_least"))
    own_unit = units.get(test.quantity, question.said.ctx.home.temperature_unit)
    if amount.unit not in (None, "degrees", own_unit) or (
        is_turned and test.quantity.endswith("_temperature")
    ):
        return None
    changed = test.model_copy(update={"amount": amount.value, "relation": relation})
    return query.model_copy(
        update={"when": [changed if one is test else one for one in query.when]}
    )
