"""Whether a message tells Homewatt to act. Grammar decides this, never a classifier or a model.

Every function takes text in its mended spelling (`Words.text`).
"""

import re

ACTS = (
    r"(?:set|turn|switch|put|make|start|stop|run|charge|raise|lower|bump|drop|crank|boost|change"
    r"|adjust|schedule|reschedule|plan|replan|optimi[sz]e|shut|kill|pause|resume|cancel|enable"
    r"|disable|activate|preheat|pre-?cool|cool|heat|warm|delay|move|shift|increase|decrease|reduce"
    r"|cut|ease|shed|join|prepare|prep|program|queue|keep|hold|dial|knock|nudge|fire|top|undo|end"
    r"|limit|create|build|arrange|handle|sort|opt|respond|automate|touch|mess|apply|get|have|do)"
)
_TELLS = (
    r"(?:tell|show|check|explain|see|list|let me know|give(?! it)|remind|compare|describe"
    r"|confirm|say|look|know|find out|estimate|calculate|break|rank|summari[sz]e|define"
    r"|control|verify)"
)
_ASKS = (
    r"(?:what|which|when(?! (?:i|we|it|the|power)\b)|where|who|why|how|is|are|am|was|were|does|did"
    r"|do(?= (?:i|we|you|they|my|any)\b| the (?!dishes|laundry|wash))|has"
    r"|have(?= (?:i|we|you|they)\b)|should|shall|can|could|would|will|may(?= (?:i|we)\b)|might|any)"
    r"(?:'s|n't|'re|'d)?\b"
)
_LEAD_IN = (
    r"(?:(?:and|also|so|then|but|oh|ok|okay|hey|hi|please|just|now|well|um|actually|plus|kindly"
    r"|yes|go ahead and|let's|help me|homewatt)\b[ ,]*)*"
)
_POLITE = (
    r"(?:(?:can|could|would|will) (?:you|we)(?: please| just| kindly| possibly| maybe| also| mind"
    r"| be able to| help me| go ahead and)*|i(?:'d| would) like(?: you)? to"
    r"|i (?:want|need)(?: you)? to) "
)
_HYPOTHETICAL = re.compile(
    r"\b(?:what if|suppos(?:e|ing)|hypothetical\w*|imagine|pretend|in theory|let's say"
    r"|if (?:i|we|you)(?! (?:can|could|would|don't mind)\b)|if so|if not|if it|if the|wonder\w*"
    r"|curious|thinking (?:of|about)|considering|debating|tempted|not (?:so )?sure|unsure|whether"
    r"|(?:i|we) (?:don't know|dunno|doubt|disagree)|undecided|on the fence|(?:good|bad) idea"
    r"|(?<!it )(?<!that )would (?:be|feel|cost)(?! (?:great|good|nice|better|perfect|fine))"
    r"|(?:i|we) (?:hate|love|like|dislike) (?:it )?(?:when|that|how)(?!.*,)"
    r"|(?:he|she|they|(?:my|our) \w+) (?:wants|thinks|reckons|prefers"
    r"|would like)(?!.*\b(?:so|please)\b)"
    r"|(?:i|we) (?:might|may|could)|(?:maybe|perhaps) (?:i|we)|should (?:i|we)|just asking"
    r"|some ?day|(?:said|says|told me|suggest\w*|recommend\w*) (?:to|i|we|that|\w+ing))\b|^say\b"
)
_NEGATED = re.compile(
    rf"\b(?:don't|do not|never|not|no need|shouldn't|mustn't|won't|wouldn't|didn't|without|avoid"
    rf"|no longer|nobody|no one)(?: (?!be\b)[\w']+){{0,4}}? (?:{ACTS}(?:\w?ing|e?d)?\b|\w+ing\b)"
    r"|\b(?:don't|do not) (?:want|need|let|bother)\b|\b(?:don't|do not)\W*$"
    r"|^(?:don't|do not|never)\b|\bnever ?mind\b"
    r"|\bleave (?:the|it|my|our|them|every\w+)\b[^,.]{0,40}"
    r"\b(?:alone|as is|as it is|be|where it is|running|on|off)\b"
    r"|\b(?:no circumstances|no account|no way)\b|\b(?:shouldn't|mustn't|(?:should|must) not)\b"
    r"|\bhold off\b|\bnot (?:yet|now|today|tonight)\b|\bscratch that\b|\bforget (?:it|that|about)\b"
    r"|\bno (?:changes?|need|plan|vacation|schedule)\b|\brather (?:you )?(?:not|didn't)\b"
    r"|\b(?:as it is|unchanged|just kidding)\b|\b(?:not|aren't) (?:going|leaving|away)\b"
)
# A limit on a command is not a refusal of it.
_LIMIT = re.compile(
    r"\b(?:but|and) (?:don't|do not|not|never) .*\b(?:before|after|over|above|below)\b"
)
_REPORT = re.compile(
    r"\b(?:i|we|he|she|they|someone|my \w+)(?:'ve| have| had| just| already| usually| always)* "
    r"(?:set|put|shut|ran|keep|went|were|(?:turn|switch|start|stopp|chang|rais|lower|schedul)ed)\b"
    r"|(?:\b(?:is|are|was|were)|'s) (?:still |already |now )?(?:set|running|charging|scheduled)\b"
    r"|\b(?:is|was) (?:still |already |now )?(?:on|off|at \d+)\W*$"
)


def clauses(text: str) -> list[str]:
    return [
        part.strip() for part in re.split(r"[,;!]|[.:](?!\d)| - |(?<=\?)", text) if part.strip()
    ]


def is_imperative(text: str) -> bool:
    """Some clause is an order, however polite: "could you turn it down?"."""
    return any(_orders(clause) for clause in clauses(text))


def is_question(text: str) -> bool:
    return any(_asks(clause) and not _orders(clause) for clause in clauses(text))


def opens_request(text: str) -> bool:
    return bool(re.match(rf"{_LEAD_IN}(?:{_ASKS}|{_POLITE}|(?:{ACTS}|{_TELLS}) )", text))


def holds_back(text: str) -> bool:
    """It is a what-if or a negation."""
    return bool(_HYPOTHETICAL.search(text) or _NEGATED.search(_LIMIT.sub("", text)))


def may_propose(text: str) -> bool:
    """True for an order or a stated need; false for a question, what-if, negation or report."""
    if holds_back(text):
        return False
    if is_question(text):
        # "Turn it off, will you?" is an order, but "Turn it off, good idea?" is not.
        asked = [c for c in clauses(text) if _asks(c) and not _orders(c)]
        tags = (
            r"(?:(?:can|could|will|would) you(?: do that| help\w*)?(?: please)?|please|ok|okay)\??"
        )
        after_questions = text.rpartition("?")[2] if "?" in text else ""
        ends_on_order = is_imperative(after_questions) and not is_question(after_questions)
        return ends_on_order or all(re.fullmatch(tags, clause) for clause in asked)
    return is_imperative(text) or not _REPORT.search(text)


def _orders(clause: str) -> bool:
    if re.match(
        rf"{_LEAD_IN}{_POLITE}(?!{_TELLS}\b)(?:{ACTS}(?:\w?ing)?|\w+ing|\w+ (?:out|up))\b", clause
    ):
        return True
    return not _asks(clause) and bool(re.match(rf"{_LEAD_IN}{ACTS}\b", clause))


def _asks(clause: str) -> bool:
    opening = rf"{_LEAD_IN}(?:{_ASKS}|(?:{_POLITE})?{_TELLS}\b)"
    inside = (
        r"\b(?:how (?:much|many|do|can|to|long)|what(?:'s| is| would| happens)"
        r"|(?:is|will|did|does) (?:it|the|my))\b"
    )
    return clause.endswith("?") or bool(re.match(opening, clause) or re.search(inside, clause))
