"""Reading questions on concepts, tips and the home's documents."""

import re

from homewatt.router.understanding.lookups.vocabulary import (
    FILE_NAME,
    asking_part,
    cue,
    patterns,
    unread,
)
from homewatt.router.understanding.said import Said
from homewatt.shared.contracts.lookups import Contents, Lookup, Tips
from homewatt.shared.domain import glossary
from homewatt.shared.domain.language import Calendar, Words, read_periods
from homewatt.shared.domain.language.things import read_things

MOST_CHARACTERS = 1000
_DOCUMENT = patterns("document")
_IN_A_NAME = r"(?!(?:the|my|our|in|on|of|for|by|to|from|per|under|does|is|about|and|with)\b)[\w'-]+"
_ATTRIBUTION = re.compile(
    r"(?:\b(?:what (?:does|do|did)|does|according to|per|under|in|from|by|search|check) )?"
    rf"\b(?:the|my|our|that|this) ((?:{_IN_A_NAME} ){{0,4}}{_DOCUMENT['kind']})(?! bill)"
    r"(?: (?:that )?(?:i|we|they) (?:just )?(?:uploaded|added|sent))?"
    r"(?: (?:say|mention|recommend|suggest|list|tell \w+|cover)s?)?"
    r"(?: anything)?(?: (?:about|on|for)\b)?,?",
    re.IGNORECASE,
)
_ABOUT_THIS_HOME = re.compile(
    r"\b(?:is|are|was|does|do|did|has|have|will|can|why's|what's|which \w+) (?:my|our)\b"
    r"|\b(?:what|which) (?:\w+ ){1,4}(?:do|did) (?:i|we) (?:have|own)\b"
)
_PRONOUN = re.compile(r"\b(?:it|they|them|that|those|one)\b(?! \w+ (?:to|that)\b)", re.IGNORECASE)
_ELLIPSIS = re.compile(r"(?:(?:and|what about|how about) )+((?:[\w'-]++ ?){1,4})\??")
_ABOUT_IT = re.compile(
    r"(?:and |so )?(?:how (?:do|can|would) (?:i|we|you) (?:lower|reduce|cut|avoid|clean|fix) "
    r"(?:it|that|them)|how (?:does|do) (?:it|that|they) work)\W*"
)
_NOT_AN_ELLIPSIS = (
    r"\b(?:how|what|when|why|who|is|are|do|does|can|weather|(?:my|our) (?:bill|usage|use))\b"
)


def read_topic(said: Said, *, in_documents: bool = False) -> Lookup | Contents | Tips:
    message = re.sub(f"(?:the |my )?{FILE_NAME}", r"the \1 file", said.message[:MOST_CHARACTERS])
    named = _ATTRIBUTION.search(message)
    document = named[1] if named else ""
    rest = _ATTRIBUTION.sub(" ", message, count=1).strip(" ?,.")
    if contents := _contents(message, rest, document):
        return contents
    last = said.last.request if said.last else None
    about = _resolved(rest, last.subject) if isinstance(last, Lookup) else rest
    if not (named or in_documents) and (tips := _tips(Words(about), None)):
        return tips
    is_subject = named and named[0].lower().startswith(("the ", "my ", "our "))
    if is_subject and re.search(_DOCUMENT["also_a_subject"], document):
        about, document = message, ""  # "how long is the warranty?"
    asking = asking_part(Words(about).text)
    within = "home" if _ABOUT_THIS_HOME.search(asking) else "anything"
    if in_documents or document.lower() not in ("", "guide"):
        within = "documents"
    wanted = (
        name for name in ("price", "figure", "steps", "meaning") if re.search(cue(name), asking)
    )
    return Lookup.model_validate(
        {
            "about": about[:MOST_CHARACTERS],
            "must_cover": asking[:MOST_CHARACTERS],
            "within": within,
            "document": document,
            "wants": next(wanted, "anything"),
        }
    )


def patch_topic(said: Said, last: Lookup | Contents | Tips) -> Lookup | Tips | None:
    """As in "and the deposit?", which stays in the same document, or "and in winter?"."""
    words = Words(said.message)
    if isinstance(last, Tips):
        return _tips(words, last)
    if isinstance(last, Lookup) and last.subject and _ABOUT_IT.fullmatch(words.text):
        about = _resolved(said.message, last.subject)[:MOST_CHARACTERS]
        return Lookup(about=about, within=last.within, document=last.document)
    found = _ELLIPSIS.fullmatch(words.text)
    if not found or re.search(_NOT_AN_ELLIPSIS, found[1]) or _ATTRIBUTION.search(found[1]):
        return None
    if read_periods(words, Calendar.of(said.ctx.home, said.ctx.today)) and not re.search(
        "summer|winter", found[1]
    ):
        return None
    if isinstance(last, Contents) or last.within == "documents":
        return Lookup(about=found[1], within="documents", document=last.document)
    if re.match(r"(?:in|for|at|on|with|during) ", found[1]):
        return Lookup(about=f"{last.subject} {found[1]}"[:MOST_CHARACTERS])
    return None if re.match(r"(?:my|our|mine|ours)\b", found[1]) else Lookup(about=found[1])


def _contents(message: str, rest: str, document: str) -> Contents | None:
    whole, words = Words(message), Words(rest)
    lists = whole.drop(_DOCUMENT["listing"])
    summarise = words.drop(_DOCUMENT["summary"])
    words.drop(_DOCUMENT["library"] + ("" if document else f"|{_DOCUMENT['listing']}"))
    if unread(words) or not (lists or document):
        return None
    return Contents(summarise=summarise or not lists, document=document)


def _tips(words: Words, last: Tips | None) -> Tips | None:
    """Only tips in general. A question on one subject goes to the guide."""
    asks = words.drop(cue("tips"))
    seasons = words.take(r"\b(?:summer|winter)\b", lambda found: found[0])
    counts = words.take(r"\b(?:[1-9]|1\d|20)\b", lambda found: int(found[0]))
    slots = {
        "season": seasons[0].value if seasons else None,
        "count": counts[0].value if counts else None,
        "constraints": [name for name in ("renter", "no_budget") if words.drop(cue(name))],
    }
    given = {name: value for name, value in slots.items() if value}
    if last is None:
        return Tips.model_validate(given) if asks and not unread(words, "tips") else None
    kept = last.model_dump(include=set(slots))
    return Tips.model_validate(kept | given) if given and not asks and not unread(words) else None


def _resolved(question: str, subject: str) -> str:
    """With the last subject in place of "it", unless the question has a subject of its own."""
    if not subject or glossary.terms_in(question) or read_things(Words(question)):
        return question
    return _PRONOUN.sub(lambda _: subject, question, count=1)
