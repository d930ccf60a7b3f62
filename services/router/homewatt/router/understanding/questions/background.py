"""Telling the question from the background that comes with it."""

from datetime import date
from itertools import pairwise, zip_longest

from homewatt.router.understanding.questions.from_background import borrow_from_background
from homewatt.router.understanding.questions.token_line import Line, Token

Clause = list[Token]
"""Its last token is a BREAK."""

ASK = (
    "(?:WHICH|WHEN|HOWMUCH|HOWMANY|OFTEN|LIST|RATIO"
    "|ANY'how much of/how long/how hot/how cold/how warm/how expensive'"
    "|ANY'what part/on which/in which')"
)
_WANTING = "know/need/want/tell/show/give/wondering/wonder/curious/asking/asked/wants/needs"
_AUXILIARIES = ("is", "are", "was", "were", "am", "did", "do", "does", "has", "have")
_SUBJECTS = (
    "i",
    "we",
    "i'm",
    "we're",
    "i've",
    "we've",
    "i'd",
    "he",
    "she",
    "they",
    "it's",
    "that's",
)
_VERBS = (
    *_AUXILIARIES,
    "had",
    "got",
    "went",
    "came",
    "ran",
    "wasn't",
    "isn't",
    "didn't",
    "broke",
    "says",
    "said",
    "been",
)
_OWNERS = ("my", "our", "the", "a", "an", "his", "her")
_PREPOSITIONS = (
    "in", "on", "during", "at", "with", "for", "of", "since", "before", "after", "until", "from",
    "assuming", "only", "counting", "including", "between",
)  # fmt: skip
_MEANINGFUL = "(?!UNREAD|BREAK|THAT|SORRY|AND|OF|OR|HOME|NOT|MORE|THAN|STEP)ANY"
_IDLE_OPENINGS = ("for my", "for our", "before i", "before he", "before she", "before you")
_SLOT = "THING|PERIOD|HOURS|DAYS|PRICED|ROOM"
_SUBSTANCE = f"{_SLOT}|QTY|TEMP|BILL|AMOUNT|MOST|MEDIAN|ANY[#energy]"


def without_background(tokens: list[Token], today: date) -> Line:
    """Background lends the question what it points to, and a period where it names none."""
    sentences = _sentences(tokens)
    marked = [sentence for sentence in sentences if sentence and sentence[-1][-1].text == "?"]
    for sentence in marked[:-1]:  # "Who's the culprit? Which appliance cost the most?"
        if not any(Line(clause).has(_SUBSTANCE) for clause in sentence):
            marked.remove(sentence)
            sentences.remove(sentence)
    is_plain = any(Line(clause).has(ASK) for sentence in marked for clause in sentence)
    asking = _asking(
        [clause for sentence in (marked if is_plain else sentences) for clause in sentence]
    )
    line, told = Line([]), Line([])
    for sentence in sentences:
        is_remark = _is_remark(sentence, comes_first=not line.tokens)
        is_story = not any(c in asking for c in sentence) and (
            any(map(_tells, sentence)) or is_remark or any(map(_is_statement, sentence[:1]))
        )
        for clause, following in zip_longest(sentence, sentence[1:]):
            is_reason = bool(following) and Line(following).has(f"^ANY[so/{_WANTING}]")
            is_reason = is_reason and Line(clause).has("UNREAD")
            is_aside = clause not in asking and _is_aside(clause, is_story or is_reason)
            (told if is_aside else line).tokens += clause
    if Line(tokens).has("BREAK':/,' HOWMANY BREAK*$") and line.has("^HOWMANY BREAK*$"):
        return Line(tokens)  # "Days when the dryer ran: how many?"
    if line.tokens:
        borrow_from_background(line, told, today)
    return line


def _sentences(tokens: list[Token]) -> list[list[Clause]]:
    """ "It was hot so what did we use" and "for my tax return I need" are each two clauses."""
    sentences: list[list[Clause]] = [[[]]]
    for token in tokens:
        clause, alone = sentences[-1][-1], Line([token])
        is_told = Line(clause).has("UNREAD") and not Line(clause).has(ASK)
        is_joined = token.preceded_by("so", "but") or (
            is_told and token.tag != "LIST" and clause[-1].tag != "QTY"
        )
        opens = (alone.has(ASK) and is_joined and _tells(clause)) or (
            is_told and alone.has(f"ANY[{_WANTING}]")
        )
        opens = opens or alone.has("(?=ANY[so])THAT[do]")  # "it is short so do it per day"
        if (opens and token.tag != "BREAK") or token.tag == "BECAUSE":
            clause.append(Token("BREAK", ",", ",", token.start))
            sentences[-1].append([])
        sentences[-1][-1].append(token)
        if token.text in (".", "?", "!"):
            sentences.append([[]])
        elif token.tag == "BREAK":
            sentences[-1].append([])
    return [[clause for clause in sentence if clause] for sentence in sentences]


def _words(clause: Clause) -> list[str]:
    said = [word for token in clause for word in (*token.lead, *token.text.split())]
    said = [word for word in said if word[0].isalnum()]
    while said[1:] and said[0] in ("just", "but", "and", "so", "well", "oh", "ok", "okay", "also"):
        del said[0]
    return said


def _asking(clauses: list[Clause]) -> list[Clause]:
    """The surest signs of a question that any clause shows."""
    said = [clause for clause in clauses if _words(clause) and clause[0].tag != "BECAUSE"]
    questions = [c for c in said if Line(c).has(f"^(?:(?!UNREAD)ANY)* {ASK}") or c[-1].text == "?"]
    # "I'm trying to see what we could do without." is musing, if a question follows.
    direct = [
        c
        for c in questions
        if not (Line(c).has("UNREAD") and _words(c)[0] in _SUBJECTS and c[-1].text != "?")
    ]
    wishes = [
        c
        for c in said
        if Line(c).has(f"^ANY[{_WANTING}]")
        and Line(c).has(f"^{_MEANINGFUL}")
        and not Line(c).has("UNREAD")
    ]
    # "Was it dearer than May, and by how much?"
    direct += [c for c, after in pairwise(said) if _is_inverted(c) and after in direct]
    return (
        [*direct, *wishes]
        or questions
        or [clause for clause in said if _words(clause)[0] in _AUXILIARIES]
        or [clause for clause in said if not _tells(clause) and Line(clause).has(_MEANINGFUL)]
        or [clause for clause in said if Line(clause).has(_MEANINGFUL)]
        or clauses
    )


def _is_inverted(clause: Clause) -> bool:
    return _words(clause)[0] in _AUXILIARIES and clause[-1].text == ","


def _tells(clause: Clause) -> bool:
    """It has a subject and a verb of its own, and so is no part of the question."""
    words = _words(clause)
    is_terse = Line(clause).has("^(?=MEAN|MEDIAN|TOTAL|MOST|QTY|EVERY|SHARE|VS|PEAK)ANY[]")
    is_terse = is_terse and words[1:2] != ["is"]
    if not words or words[0] in _PREPOSITIONS or is_terse or clause[0].lead[1:2] == ["#energy"]:
        return False
    is_all_known = not Line(clause).has("UNREAD") and words[0] not in (*_SUBJECTS, *_OWNERS)
    is_picked = is_all_known or Line(clause).has("ANY[only/just]")
    if is_picked and Line(clause).has("(?:DAYS|UNIT'days') PERIOD? (?:IF|THING)"):
        return False  # "weekends when we charged the car"
    if not set(words[:3]).isdisjoint(_SUBJECTS) or len(Line(clause).having("UNREAD")) > 2:
        return True
    if words[0] in _OWNERS and len(words) > 3 and Line(clause).has("UNREAD"):
        return True
    operators = {
        word
        for token in Line(clause).having("BOTH|VS|TOTAL|MEAN|ASIDE|HOURS|TIME")
        for word in token.text.split()
    }
    is_verb = (w not in operators and (w in _VERBS or w.endswith("ed")) for w in words[1:])
    return clause[0].tag == "BECAUSE" or words[0] in (*_SUBJECTS, *_VERBS) or any(is_verb)


def _is_statement(clause: Clause) -> bool:
    """In a sentence of its own, "the timer is ..." tells something, whatever words it uses."""
    words = _words(clause)
    is_exclaimed = clause[-1].text == "!" and Line(clause).has("^UNREAD")
    has_verb = not {"is", "are", "was", "were", "it's"}.isdisjoint(words[1:4])
    return is_exclaimed or (len(words) > 3 and (words[0] in _OWNERS or has_verb))


def _is_remark(sentence: list[Clause], comes_first: bool) -> bool:
    """As in "Building a spreadsheet.": it comes before the question, or could narrow nothing."""
    tokens = [token for clause in sentence for token in clause]
    narrowing = "THING|PERIOD|HOURS|DAYS|PRICED|AMOUNT|EXCEPT|IF|UNIT|MEDIAN|ANY[only/just]"
    if comes_first:
        narrowing = (
            "EXCEPT|IF[!out/know/see]|MEDIAN|ROOM|ANY[only/just]|^UNREAD[] (?:ANY[the]|UNIT BREAK)"
        )
    line = Line(tokens)
    if line.has("ANY[mind]") and line.has("ANY[never]"):
        return True
    is_long = len(_words(tokens)) > (2 if comes_first else 4)
    return is_long and line.has("UNREAD|^THING[a/an]") and not line.has(narrowing)


def _is_aside(clause: Clause, is_story: bool) -> bool:
    """A clause that narrows the question is never background, however little of it is known."""
    line, words = Line(clause), _words(clause)
    if not words or line.has("^THAT[do]"):
        return False
    narrows = line.has("^(?=IF|EXCEPT|SORRY|NOT'not')ANY[!i/we]|ASIDE BREAK")
    is_idle = is_story and line.has("UNREAD|MOST") and not line.has(f"^EXCEPT|{_SLOT}")
    if narrows and line.has(f"ANY {_MEANINGFUL}|ANY UNREAD") and not is_idle:
        return False
    if line.has("^HOURS'morning/evening/afternoon'[] BREAK'!/,'") and clause[0].start == 0:
        return True
    is_chatter = line.has("UNREAD") and not line.has(f"{_MEANINGFUL}|BREAK[only]")
    if words[0] in _PREPOSITIONS and not is_story:
        is_purpose = words[0] == "for" and words[-1].endswith("ing") and line.has("UNREAD BREAK")
        return is_purpose or (is_chatter and " ".join(words[:2]) in _IDLE_OPENINGS)
    return is_story or is_chatter or _tells(clause)
