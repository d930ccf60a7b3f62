"""Words as the index knows them. Analysed here, so that every Search adapter agrees."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

from homewatt.shared.domain.language.things import read_things, thing_called
from homewatt.shared.domain.language.words import Words

_WORD = re.compile(r"[^\W_]+")
_COMMON = frozenset(
    """a about after again all also am an and any anything are aren as at be because been before
    being but by can cannot could d did didn do does doesn doing don for from get gets getting got
    describe explain
    had has have having he her here him his how i if in into is isn it its just let ll m many may
    me might more most much must my need needs no not of ok okay on one or other our ought please
    re really s say says shall she should so some something such t tell than that the their them
    then there these they thing things this those to too us ve very want was we were what whats
    when where whether which while who why will with won would you your""".split()  # noqa: SIM905
)
_SHORT_FOR = {
    "hvac": "heating and air conditioning",
    "temp": "temperature",
    "tou": "time-of-use",
}
# British and Australian words for things in a home, where American documents use another.
_AMERICAN_FOR = {
    "boiler": "furnace",
    "cellar": "basement",
    "cylinder": "tank",
    "downlight": "recessed light",
    "draught": "draft",
    "extractor": "exhaust fan",
    "glazing": "windows",
    "lagging": "insulation",
    "loft": "attic",
    "petrol": "gasoline",
    "power cut": "outage",
    "power point": "outlet",
    "reverse cycle": "heat pump",
    "skirting": "baseboard",
    "socket": "outlet",
    "standing charge": "fixed charge",
    "tap": "faucet",
    "tyre": "tire",
}
_GLOSSES = _SHORT_FOR | _AMERICAN_FOR
_GLOSSED = re.compile(rf"\b({'|'.join(_GLOSSES)})s?\b", re.I | re.ASCII)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z]{2,}|\b(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[A-Z])[\w-]{2,}")
_NOT_A_NAME = re.compile(
    r"\b(January|February|March|April|June|July|August|September|October|November|December"
    r"|\w+days?|Christmas|Celsius|Fahrenheit|\d+[FCWV])\b"
)


def terms(text: str) -> list[str]:
    """Stems, in order, without accents and without the words that every text has."""
    text = text.casefold()
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return [_stem(word[:40]) for word in _WORD.findall(text) if word not in _COMMON]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))  # a stemmer is not thread-safe


def spelled_out(question: str) -> str:
    """With the usual word added for each abbreviation, regional word or other name of a thing."""
    glossed = _GLOSSED.sub(lambda found: f"{found[0]} ({_GLOSSES[found[1].lower()]})", question)
    held = set(terms(glossed))
    named = dict.fromkeys(
        span.value.name.replace("_", " ") for span in read_things(Words(question))
    )
    usual = [name for name in named if name != "other" and not held.issuperset(terms(name))]
    return f"{glossed} ({', '.join(usual)})" if usual else glossed


def names_in(question: str) -> set[str]:
    """The terms of brands, places and model numbers: words that have no paraphrase."""
    if question.isupper() or question.istitle():
        return set()
    names = _NAME.findall(_NOT_A_NAME.sub("", _GLOSSED.sub("", question)))
    return set(
        terms(
            " ".join(name for name in names if not (name.isupper() and thing_called(name.lower())))
        )
    )


ASKING_TERMS = frozenset(
    terms(
        """actually advice advise allowed always amount answer anyone approximately around
        average bad basically basics benefit best better between bit cause cheap cheaper check
        choose come common compare comparison concept cons correct currently deal define
        definition detail difference different easy effect effective efficiency efficient either
        electric electrical electricity eli5 else energy english enough even ever every exactly
        example far find general generally give go going good great happen hear heard help hey
        hi home house household idea ideal important info information instead keep kind know
        learn least less like little long look lot main make matter mean meaning meant mention
        money myth necessary normal normally number off often optimal out over overview part
        people per plain point possible power proper properly pros put question quick quickly
        real reason recommend recommended reduce right roughly rule run same save saving search
        section see sense set show simple simply someone sort stand still story stuff suggest
        supposed sure take term thank think time tip true try type typical typically under
        understand up usage use useful usual usually versus vs waste wasteful way well wise
        wonder word worth"""
    )
)
"""Words that any question on energy may have, and that a passage can answer without."""

DECIDING_TERMS = frozenset(
    terms(
        """ban book brand dangerous doctor hire illegal law legal legally near order permit poem
        risk safe sue symptom toxic translate write"""
    )
)
"""Words that make a question one of law, health or shopping, which no near miss settles."""
