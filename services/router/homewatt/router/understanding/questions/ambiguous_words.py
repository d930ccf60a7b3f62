"""Settling, by their neighbours, the words that have more than one sense."""

from typing import NamedTuple

from homewatt.router.understanding.questions.token_line import Line, Token

PLACING = "on/in/at/during/for/over/across/throughout/with/among/from"
EACH = "per/a/an/each/every/1/single"
FILTER = "(?:PERIOD|HOURS|DAYS|PRICED)"
ASLEEP = "IF'while/when' UNREAD'asleep/sleep/sleeping/bed'"
_RETRACTING = ("not", "rather than", "instead of", "don't")
_BY_THE_MEAN = "MEAN[by] EVERY? TEMP"
_ADVERBS = ("overnight", "over night", "night time", "day time", "daytime", "nighttime", "midweek")
_CAR = "THING:car/ev_charger"
_DEGREES = "AMOUNT:F/C/degrees/bare"
_OUTDOORS = f"TEMP|FREEZING|{_DEGREES}|ANY:highest_high_temperature/lowest_low_temperature"
_PICKING = "(?:WHICH|HOWMANY|MOST|MEDIAN|END|STREAK|AMOUNT:bare)"


class Sense(NamedTuple):
    """What is in the pattern's braces `becomes` these tags. `=` keeps it, or just its value."""

    pattern: str
    becomes: str = ""
    when: str = ""
    unless: str = ""


_SENSES = [
    Sense("(?:^|BREAK) {IF'on which/in which/for which'}", "WHICH"),
    Sense("{IF'on which/in which'} UNIT[]", "WHICH"),
    Sense("^{IF'when'} PERIOD ANY[did/was/do]", "WHEN"),
    # Words that name a thing
    Sense("{LOOSELY'heat' UNREAD'water'}", "THING:water_heater"),
    Sense("{FLOW:solar}", when="THING:solar"),
    Sense("{FLOW}", "THING:="),
    Sense("{UNREAD'credit/credits/credited'}", "QTY:cost", when="THING:export", unless="QTY:cost"),
    Sense("{UNREAD'credit/credits/credited'}", when="THING:export"),
    Sense("{LOOSELY[the/my/our]}", "THING:=", unless="LOOSELY[in]"),
    Sense("{LOOSELY'heat'[to/on]}", "THING:="),
    Sense("THING:heating {HOME[the/our/my]}"),  # "to heat the place"
    Sense("{CHARGED'charged'[being/am/getting]}", "QTY:cost", unless=_CAR),
    Sense("UNREAD'fixed/standing/customer/service/delivery' {CHARGED}", "UNREAD"),
    Sense("{CHARGED}", "RAN", when=_CAR),
    Sense("{CHARGED}", "THING:car RAN"),
    Sense("(?:EXCEPT|NOT) {SESSION}", "RAN"),
    Sense("{SESSION}", "THING:car EVERY:run", unless="THING"),
    Sense("{SESSION}", "EVERY:run"),
    Sense(f"{_CAR} RAN? {{{_CAR}[!to/with/and]}}"),  # "the car's charger"
    Sense("(?:HOWMANY|THING) {UNIT'loads'}", "QTY:runs", unless="QTY:cost/energy"),
    Sense("HOWMANY THING {QTY'charges'}", "QTY:runs"),
    Sense("{UNREAD'who'} (?:PLACE|MOST)", "WHICH"),
    Sense("{UNIT'loads' OF} THING", "QTY:runs"),
    Sense("THING {UNREAD'machine/unit/system/circuit'|UNIT:circuit[]}", unless="WHICH|MOST"),
    Sense("{(?:NOT|EXCEPT|IDLE) OF? UNIT:circuit}", "THING:unmetered", unless="THING"),
    Sense("THING {ONWARD'+'} (?=THING)", "AND"),
    Sense("{USER:all}", "LIST UNIT:circuit"),
    Sense("{USER}", "WHICH UNIT:circuit", when="MOST"),
    Sense("{USER}", "WHICH UNIT:circuit MOST:highest"),
    # Words that are beside the point
    Sense("WHICH {UNREAD'machine'}", "UNIT:circuit"),
    Sense("{UNREAD'current/existing/empty/vacant'} (?:THING|HOME)"),
    Sense(
        "{UNREAD'hot/warm/cold/cool/mild/chilly/scorching/such'} UNIT:day",
        when=f"(?:OVER|TEMP|UNREAD'high/low') {_DEGREES}",
    ),
    Sense("{UNREAD'big/large/huge/major/small'[a] (?:SHARE|UNREAD'part')}", "SHARE"),
    Sense("{UNREAD'part' OF} (?:BILL|ANY[#energy])", when="THING (?:OR|VS) THING"),
    Sense("{(?:STAYED|UNREAD'keeping') HOME} ANY[cool]", "THING:air_conditioner"),
    Sense("{(?:STAYED|UNREAD'keeping') HOME UNREAD'warm'}", "THING:heating"),
    Sense("{MOST'record'[did/we/i/you]}", when="MOST ANY* MOST"),
    Sense("{UNREAD'left'} OF?", when="EXCEPT|THING OF'out of'"),  # "what is left of the bill"
    Sense("{THAT'they/them/these'}", when="VS|MORE"),
    Sense("^{EXCEPT'forget/forget about' THING} BREAK'.' ANY ANY"),  # and a new question follows
    Sense("{UNIT[the]} PERIOD? IF (?:QTY:peak_power/lowest_power|MOST)", "WHICH ="),
    Sense("^UNIT {IF} THING MOST"),
    Sense("{IF} (?:QTY:peak_power/lowest_power|MOST)"),  # "the date when we used the most"
    Sense("{QTY'spend/spent'} (?:RAN|THING)", when="HOWMANY UNIT:hour|QTY:hours_on"),
    Sense("{UNREAD'should'}", when="PERIOD ANY* (?:QTY|BILL)"),
    Sense("{UNREAD'should'? UNREAD'put down'}", when="THING|ANY[#energy]"),
    Sense("{UNREAD'would'} ANY* ANY[have]", when="PERIOD", unless="IF|THING"),
    Sense("{UNREAD'added/adds'|ADD}", when="BILL[to]|PERIOD[to] BILL"),
    Sense("{QTY'every kwh'[for]}", "UNREAD", unless="QTY:cost"),
    Sense("(?:EVERY:day|UNIT:day) {BILL}", "QTY:cost"),
    Sense("{BILL} THAT UNIT:day", "QTY:cost"),
    Sense("{THING'car battery/ev battery'}", "UNREAD", when="SHARE"),  # its charge is not metered
    Sense("^{ADD}", when="BOTH|AND"),
    Sense("BREAK {THAT} BREAK"),  # "can you get that for me?"
    Sense(
        "PERIOD {(?=ANY[for])(?=ANY[a/an/my])(?:UNREAD|QTY'expense') UNREAD*} BREAK", when="THING"
    ),
    Sense("{IF'while' UNREAD+} BREAK (?:HOURS|PERIOD) BREAK"),  # "while we sleep, 1 to 5 am,"
    Sense(f"HOURS {{{ASLEEP}}}"),
    Sense("^{ONWARD'and under/and below'}", "OVER:below"),
    Sense("^{ONWARD'and over/and above'}", "OVER:above"),
    Sense("{STAYED'keep/keeping'} THING (?:RAN|ANY[going/on])"),  # "to keep the pump going"
    Sense("{SHARE'how much of'}", "HOWMUCH", when="QTY'in kwh/in pounds'|QTY:cost[in]"),
    Sense("{PERIOD'that date/that day'[from]} ANY[now]", "UNREAD"),
    Sense("THING BREAK THING ANY* {LIST'rank/ranked/sort' THAT?}", "LIST UNIT:circuit"),
    Sense("{RAN'working'} MORE'harder'"),
    Sense("(?:SHARE OF|SHARE'how much of') {WHICH'what'} THING"),  # "of what the dryer used"
    Sense("THING:unmetered {UNIT:circuit[by]}"),
    # Counts
    Sense("HOWMANY {OF} PERIOD:days (?:RAN|THING|OVER|MORE)", "UNIT:day"),  # "of the last 60 days"
    Sense("HOWMANY {OF THAT? AMOUNT:bare?} PERIOD? (?:UNIT|EVERY|DAYS[]|BILL)"),
    Sense(
        "{AMOUNT'12'} (?:EVERY:month|UNIT:month)", when="PERIOD:year", unless="MOST|OVER AMOUNT'12'"
    ),
    Sense("RAN? THING RAN? {EXCEPT'but not'} RAN? THING", "NOT", when="HOWMANY (?:UNIT|BREAK)"),
    Sense(
        "UNIT:day {NOT[with]|EXCEPT'without'} (?:THING[any]|RAN|THING'car charging/ev charging')",
        "IF NOT RAN",
    ),
    Sense("HOWMANY PERIOD? {EVERY (?:TOTAL'totals'|BILL'bills')}", "UNIT:="),
    # Runs
    Sense("{AMOUNT'1'} (?:UNIT|RUN|THING|HOURS|DAYS|QTY'load'|RAN'run')"),
    Sense("{AMOUNT'1'} ANY[day's]", "UNIT:day"),
    Sense("THING[a] {RAN'run'|QTY'load'} BREAK", when="HOWMANY (?:UNIT|DAYS)"),
    Sense(f"THING[{EACH}/one] {{RUN|QTY'load'|RAN'run'}}", "EVERY:run"),
    Sense("{RUN[1]|QTY'load'[1]|RAN'run'[1]}", "EVERY:run"),
    Sense("THING[a] {RAN'charge'}", "EVERY:run", when="MEAN"),
    Sense("{QTY'charging sessions'}", "THING:car =", unless="THING"),
    Sense("TOTAL {UNIT'hours'} THING", "QTY:hours_on"),
    Sense("MEAN THING? RAN? {RUN|RAN'run'[]}", "EVERY:run"),
    Sense("MEAN THING:dishwasher/dryer/washer/laundry {QTY'load'}", "EVERY:run"),
    Sense("(?:MOST|MORE) {UNREAD'times'}", "QTY:runs"),
    Sense("{QTY:runs}", when="QTY:cost/energy|EVERY:run", unless="HOWMANY QTY:runs"),
    Sense("{AMOUNT'1 kwh'}", "QTY:price", when="QTY:cost", unless="OVER|THAN"),
    Sense("{EVERY:one}", "EVERY:run", unless="THING AND THING|UNIT|LIST"),
    Sense("{EVERY:one}", "LIST UNIT:circuit", unless="UNIT|LIST"),
    Sense("{EVERY:one}"),
    # "Peak"
    Sense("UNIT:circuit {(?:IF OVER'hit'|) PEAK[my/our]}", "SUMMIT"),
    Sense("(?:PEAK|PRICED) {UNREAD'part/portion'}"),
    Sense("{PEAK[only/just]} BREAK", "PRICED:peak"),
    Sense("{PEAK[!in/at/during]} UNIT", "MOST:highest", unless="PRICED|SHARE"),
    Sense("{PEAK}", "PRICED:peak", when="PRICED|SHARE|BILL|(?:EXCEPT|OF) PEAK|PEAK[in/at/during]"),
    Sense("{PEAK}", "PRICED:peak", when="QTY:energy/cost/price"),
    Sense("{PEAK} ANY[#energy]", "PRICED:peak", when="HOWMUCH|MOST|MORE|TOTAL|VS|MEAN"),
    Sense("{PEAK} ANY[]? TEMP", "MOST:highest"),
    Sense("{PEAK}", "QTY:peak_power"),
    Sense("{PRICED AND PRICED}", when="BOTH|QTY:price"),
    Sense("PRICED {AND} PRICED", "VS", unless="VS|MORE|RATIO"),
    # Extremes
    Sense("{MOST:lowest_low_temperature}", "MOST:lowest TEMP:temperature", when=_BY_THE_MEAN),
    Sense("{MOST:highest_high_temperature}", "MOST:highest TEMP:temperature", when=_BY_THE_MEAN),
    Sense(f"{{{_BY_THE_MEAN}}}", when="MOST TEMP"),
    Sense("{HOWMUCH'how low/how small'} ANY* ANY[get/go/got]", "MOST:lowest"),
    Sense("{HOWMUCH'how high/how big'} ANY* ANY[get/go/got]", "MOST:highest"),
    Sense("{MOST'best'}", "MOST:highest", when="THING:solar/export"),
    Sense("{MOST'worst'}", "MOST:lowest", when="THING:solar/export"),
    Sense("{STEP'after'} THING", "EXCEPT", when="MOST"),  # "after the AC, what is next biggest?"
    Sense("{STEP'next'} MOST", when="EXCEPT THING"),
    Sense("{STEP'next'} MOST", "PLACE:2"),
    Sense(
        "{PLACE}", "= MOST:highest", when="PLACE'runner up'|PLACE[came]|WHICH UNIT", unless="MOST"
    ),
    Sense("{MORE}", "MOST:=", when="WHICH UNIT", unless="THAN|OR|VS|AND|CHANGE|MOST"),
    Sense("{UNREAD'middle/medium'}", when="MEDIAN|MEAN"),
    Sense("{UNREAD'point/points'}", when="SHARE'percentage' UNREAD'point/points'"),
    Sense("{STREAK'stretch/straight'}", unless="MOST|IF|OVER|RAN|EXCEPT|HOWMANY"),
    # Limits and weather
    Sense("(?:OVER|THAN) {FREEZING}", "AMOUNT:="),
    Sense("{FREEZING}", "OVER:below AMOUNT:="),
    Sense("{MOST'maximum/max'} OVER", "TEMP:high_temperature", when=_OUTDOORS, unless="QTY:power"),
    Sense("{MOST'minimum/min'} OVER", "TEMP:low_temperature", when=_OUTDOORS, unless="QTY:power"),
    Sense("{OVER:at_least} AMOUNT ONWARD"),  # "hit 100 or more"
    Sense("{UNREAD'high'}", "TEMP:high_temperature", when=_OUTDOORS),
    Sense("{UNREAD'low'}", "TEMP:low_temperature", when=_OUTDOORS),
    Sense("{EXCEPT'outside'} (?!PRICED|HOURS|DAYS|UNIT:hour|OF)", when=_OUTDOORS),
    Sense("(?:MEAN|MEDIAN) {TEMP'daily high/daily low'}", "EVERY:day ="),
    Sense("{CHANGE'fell/fall/fallen'} (?:HOURS|PRICED|DAYS)", when="SHARE OF|SHARE'how much of'"),
    Sense("{CHANGE} OVER (?:AMOUNT|MEAN)"),  # "dropped below 40"
    Sense(
        f"{{OVER'over'}} (?:{FILTER}|BREAK|HOME|THAT|UNIT"
        "|(?!MEAN|THING|AMOUNT)ANY[the/my/our/all/a])"
    ),
    Sense("{OVER:at_least} (?!AMOUNT|TIMES|MEAN)", when="MOST|QTY|TEMP"),  # "the most it hit"
    Sense("{OFTEN[is/was/were]} (?:PERIOD|THING) BREAK", "RATIO"),  # "July was how many times June"
    Sense("{AMOUNT:bare UNREAD'times'}", "TIMES:="),
    Sense("(?:HOURS|PRICED|THAT) {UNREAD'times'}"),
    Sense("THAT {BREAK[worth]}", "QTY:cost ="),
    Sense("{THING:export} (?:BREAK[worth]|PERIOD[worth])", "QTY:cost =", unless="QTY:cost"),
    # Comparing
    Sense(
        "{UNREAD'move/moved/shift/shifted'|RANGE'swing'}",
        "CHANGE",
        when="PERIOD (?:AND|VS)? PERIOD",
    ),
    Sense(
        "{UNREAD'save/saved'}", "QTY:cost MORE:lowest", when="PERIOD VS PERIOD", unless="QTY:energy"
    ),
    Sense("{EXCEPT'subtract'} THING ANY* THING[from]", "VS"),
    Sense("PERIOD ANY* {OVER:above/below} PERIOD[]", "THAN"),
    # Leaving out
    Sense("{IF'if/when/where'} (?:EXCEPT|THING ASIDE|PERIOD ASIDE)"),
    Sense("UNIT[every/all] {PERIOD[but]|DAYS[but]}", "EXCEPT ="),
    Sense("{UNIT[every/all]} EXCEPT (?:PERIOD|DAYS)"),
    Sense("(?:HOME|UNIT:circuit|PERIOD) {THING[but]}", "EXCEPT =", unless="THING[only/just]"),
    Sense(
        "{NOT (?=ANY[just/only])(?:THING|PRICED|PEAK|DAYS|HOURS)} BREAK"
    ),  # "not just the dryer, the whole house"
    Sense(f"EXCEPT (?:(?:{FILTER}|THING) (?:AND|BREAK)?)+ {{ASIDE}}"),
    Sense(f"(?:{FILTER}|THING) {{EXCEPT}} BREAK", "ASIDE"),  # "Sundays don't count"
    Sense("THING {EXCEPT'minus'} THING", "VS", unless="EXCEPT ANY* EXCEPT"),
    Sense("{THING[take/taking]} OF'out of'", "EXCEPT ="),
    Sense("{IF THAT? NOT[we/i]} THING BREAK", "EXCEPT"),  # "if we didn't have the pool"
    Sense(
        "{UNREAD'would'}", when="(?:EXCEPT THING|THING ASIDE) ANY* PERIOD|PERIOD ANY* EXCEPT THING"
    ),
    Sense("{UNIT:hour OF?} HOURS:exact", unless="WHICH UNIT:hour|HOWMANY UNIT:hour|MOST UNIT:hour"),
    Sense("(?:^|BREAK) {NOT'no'} (?:BREAK|NOT)", "SORRY"),
    Sense("{REST:days} (?:RAN|THING)", "UNIT:day IF NOT"),
    Sense("{REST:days}", "REST:time"),
    Sense("{REST:time} (?:RAN|THING)", "IF NOT"),  # "when we don't run the dryer"
    Sense("{UNREAD'spike/spiked'}", when="MOST|QTY:peak_power"),
    # Units that only introduce a period, or round one off
    Sense(f"{{(?=ANY[!{EACH}])UNIT'month/year/week/calendar year'[{PLACING}] OF?}} PERIOD[]"),
    Sense("{UNIT'calendar year'} PERIOD:year[]"),
    Sense("{UNIT'date'[on]} PERIOD[]"),
    Sense("PERIOD:month {UNIT'month'[]}", unless="MOST|MEAN|MEDIAN|WHICH UNIT"),
    Sense("{THAT'same' UNIT|THEN} PERIOD[]"),  # "the same month last year"
    Sense("(?:HOURS|PRICED) {UNIT:hour[]} (?!OVER|IF)", unless="HOWMANY (?:HOURS|PRICED)"),
    Sense("{UNIT[whole/entire/full] OF?}", when="PERIOD", unless=f"{_PICKING} UNIT"),
    Sense("DAYS {UNIT:day[]}", unless=f"{_PICKING} DAYS|MEAN DAYS"),
]


def disambiguate(line: Line) -> None:
    for sense in _SENSES:
        matches = line.find(sense.pattern)
        if matches and line.has(sense.when) and not (sense.unless and line.has(sense.unless)):
            for match in matches:
                _apply(line, match["it"], sense.becomes)
    for token in line.having("DAYS|HOURS:vague"):
        _also_as_unit(line, token)
    _retract(line)


def _apply(line: Line, tokens: list[Token], becomes: str) -> None:
    first, new = tokens[0], []
    for part in becomes.split():
        tag, _, value = part.partition(":")
        new += tokens if part == "=" else [first.like(tag, first.value if value == "=" else value)]
    if not new:  # its words lead the next token, as plain ones do
        line.beside(tokens[-1], 1).lead[:0] = [*first.lead, first.text]
    line.swap(tokens, *new)


def _also_as_unit(line: Line, token: Token) -> None:
    """Weekends are a filter in "on weekends", and also the unit in "the dearest weekend"."""
    before, after = line.beside(token, -1), line.beside(token, 1)
    is_picked = Line([before]).has(_PICKING) and not token.preceded_by(*PLACING.split("/"))
    is_subject = before.tag == "WHICH" and (token.lead or not line.has("MOST|MORE|OVER|IF|PLACE"))
    is_picked = is_picked and not (is_subject or token.text in _ADVERBS)
    is_each = token.text.startswith(("each", "every")) or (
        not token.is_plural
        and (
            token.preceded_by(*EACH.split("/"))
            or (before.tag == "MEAN" and before.preceded_by("a", "an"))
        )
    )
    if token.preceded_by("on") and token.preceded_by("a"):  # "ran on a weekend"
        is_each = is_each and line.has("MEAN|MEDIAN|HOWMUCH|QTY:cost")
    is_tested = token.is_plural and after.tag in ("IF", "OVER")
    is_chosen_from = before is line.tokens[0] and line.has(
        "^OF ANY* BREAK WHICH (?!UNIT)"
    )  # "of the Sundays, which"
    if not (is_picked or is_each or is_tested or is_chosen_from):
        return
    if after.tag in ("UNIT", "DAYS", "HOURS") and not after.lead:
        return
    unit = "night" if "night" in token.text else "day"
    if token.text in ("weekend", "weekends") and (is_picked or is_each or is_chosen_from):
        unit = "weekend"
    elif token.text == "weekday" and before.tag == "WHICH":
        unit = "weekday"
    lead = [*token.lead, "per"] if is_each else token.lead
    text = token.text.removesuffix("s") if is_chosen_from else token.text
    line.swap([token], token, Token("UNIT", unit, text, token.start + 1, lead))


def _retract(line: Line) -> None:
    """As in "May, not April" and "June, sorry, July"."""
    for tags in ("PERIOD", "THING", "HOURS", "DAYS", "PRICED", "QTY", "(?:MEAN|MEDIAN|TOTAL)"):
        line.take(f"{{{tags} BREAK* (?:SORRY BREAK*)+}} {tags}")
        for match in line.find(f"NOT {{{tags}}} (?!RAN|OVER|UNIT)"):
            said_not, token = match["all"]
            others = [other.value for other in line.having(tags) if other is not token]
            is_part = tags == "PERIOD" and any(
                p.overlaps(token.value) and p.days > token.value.days for p in others
            )
            if others and not is_part and said_not.text in _RETRACTING:
                line.remove(match["all"])
    line.take("SORRY")
