"""One spelling for a message: lower case, numbers as digits, and slips in key words mended."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from rapidfuzz.distance import OSA

# Twice the longest message. The readers' patterns are quadratic, and one letter can unfold to 18.
MOST_CHARACTERS = 4000


def _words(text: str) -> list[str]:
    return text.split()


_KEY_WORDS = frozenset(
    _words("""
    january february march april june july august september october november december monday
    tuesday wednesday thursday friday saturday sunday yesterday today tomorrow tonight weekend
    weekday week month year quarter summer winter spring autumn morning afternoon evening night
    midnight overnight between through until since before after last previous hour minute degree
    celsius fahrenheit christmas thanksgiving average daily total percent percentage highest lowest
    maximum minimum compare difference versus electricity energy power usage consumption solar
    export import grid peak bill cost tariff thermostat temperature heater heating cooling water
    charger charge charging pool pump dryer washer dishwasher refrigerator fridge freezer battery
    appliance device schedule vacation weather forecast rebate hvac much what turn
    """)
)
# Real words that lie one slip from a key word.
_NOT_SLIPS = frozenset(
    _words("""
    alliance alter augusta auguste augusto augustus averaged batter change changer changing
    charged charles charming charter charting christian compared comparer consumptive cooking
    cots dairy daisy decree degreed different dwyer electrician expert freeze
    freezed fringe hating header heading healer healing heaping hearing heated heather heaving
    marche marco marcus marsh match maximus minuet moaning monte monty moth
    mourning mouth overnighter oversight overweight percentile poker poll polo powder precious
    quartet rebated refrigerated relate scheduled scheduler sonar sprang sprint sprung spying
    string summed sumner temperate thermostatic thorough though trough wafer waiter
    walter washed waster watery winger winner
    """)
)
_SHORTHAND = {
    "u": "you", "ur": "your", "pls": "please", "plz": "please", "thx": "thanks", "wat": "what",
    "wht": "what", "hw": "how", "teh": "the", "mch": "much", "whats": "what's", "hows": "how's",
    "dont": "don't", "didnt": "didn't", "doesnt": "doesn't", "isnt": "isn't", "cant": "can't",
    "im": "i'm", "tmrw": "tomorrow", "tmr": "tomorrow", "tmw": "tomorrow", "2day": "today",
    "tonite": "tonight", "2nite": "tonight", "nite": "night", "yday": "yesterday", "lst": "last",
    "wk": "week", "wks": "weeks", "wek": "week", "wknd": "weekend", "wknds": "weekends",
    "wkday": "weekday", "wkdays": "weekdays", "mth": "month", "mo": "month", "yr": "year",
    "hr": "hour", "hrs": "hours", "mins": "minutes", "avg": "average", "btwn": "between",
    "btw": "between", "thru": "through", "til": "until", "till": "until", "b4": "before",
    "xmas": "christmas", "elec": "electricity", "leccy": "electricity", "temp": "temperature",
    "tstat": "thermostat", "deg": "degrees", "pct": "percent", "diff": "difference",
    "febuary": "february", "drier": "dryer", "frig": "fridge", "versus": "vs", "bil": "bill",
    "kwhs": "kwh", "kwhr": "kwh", "khw": "kwh", "aircon": "ac", "verses": "vs", "peek": "peak",
    "nvm": "never mind", "rn": "right now", "atm": "right now", "htr": "heater", "tho": "though",
    "wasnt": "wasn't", "werent": "weren't", "hasnt": "hasn't",
    "wich": "which", "whch": "which", "wot": "what",
    "thats": "that's", "thermo": "thermostat", "abt": "about", "idk": "i don't know",
}  # fmt: skip
_ONES = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = _words("twenty thirty forty fifty sixty seventy eighty ninety")
_ORDINALS = _words(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_VALUES = (
    {word: value for value, word in enumerate(_ONES)}
    | {word: 20 + 10 * index for index, word in enumerate(_TENS)}
    | {word: value for value, word in enumerate(_ORDINALS, 1)}
    | {"thirtieth": 30, "hundred": 100}
)
_NUMBER = re.compile(
    rf"\b(?=a h|{'|'.join(_VALUES)})"
    rf"(?:(?:(?:a|one) )?hundred(?: and)?\b(?: (?={'|'.join(_VALUES)}))?)?"
    rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_ONES[1:10] + _ORDINALS[:9])}))?\b"
    rf"|(?:{'|'.join(_ONES + _ORDINALS)}|thirtieth)\b)?"
)
_COUNTED_BY_ONE = re.compile(r" ?(?:[ap]m|o'clock|degree|hour|day|week|month|year|minute|kw|and a)")
_SYMBOLS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": " - ", "−": "-"})
_REWRITES: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<![a-z])([ap])\.m\b\.?", r"\1m"),
        (r"\ba[/.]c\b\.?", "ac"),
        (r"\bkilo ?watt[- ]?(?:hour|hr)s?\b", "kwh"),
        (r"\bkilo ?watts?\b", "kw"),
        (r"\b(what|how|when|much)'d\b", r"\1 did"),
        (r"\b(?!other|like|clock)([a-z]{3,})wise\b", r"\1 wise"),
        (r"\b(?:the )?(weekend|week|month) just (?:gone|past|passed)\b", r"last \1"),
        (r"\b((?:last|this) [a-z]+day)s\b", r"\1"),
        (r"\bleap day\b", "february 29"),
        (r"(?<=[io]n )(?:the )?day (\d\d?)(?= of| [a-z]{3})", r"\1"),
        (r"\bw/o\b", "without"),
        (r"\b(more|less|[a-z]{3,}er) then(?= \$?\d)", r"\1 than"),
        (
            r"\b(how|last|this|the)(much|many|week|month|year|dryer|fridge|car|pool|bill)\b",
            r"\1 \2",
        ),
        (r"\b2(gether|morrow)\b", r"to\1"),
        (rf"\b({'|'.join(_ONES[2:10])}) hundred\b(?! and)", lambda m: f"{_VALUES[m[1]]}00"),
        (r"\bper cent\b", "percent"),
        (r"\bweek[- ](end|day)", r"week\1"),
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?<!\d\.)\b(\d{1,3})(?:k| thousand| grand)\b", r"\g<1>000"),
        (r"\b(\d{1,3})\.(\d)(?:k| thousand| grand)\b", r"\1\g<2>00"),
        (r"\b(?:a )?couple(?: of)?(?= (?:hour|day|week|month|degree))", "2"),
        (r"\b(?:a )?fortnight\b", "2 weeks"),
        (r"(?<=[a-z])_(?=[a-z0-9])", " "),
    ]
]


@lru_cache(maxsize=1024)
def normalise(message: str, vocabulary: tuple[str, ...] = ()) -> str:
    """`vocabulary` adds names whose slips should be mended too, such as a home's devices."""
    text = unicodedata.normalize("NFKC", message.replace("º", "°")).translate(_SYMBOLS).lower()
    text = " ".join(text.replace("\0", " ").split())[:MOST_CHARACTERS]
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    names = re.findall("[a-z]{4,}", " ".join(vocabulary).lower())
    known = _KEY_WORDS.union(names) if names else _KEY_WORDS
    text = re.sub(r"[a-z0-9']+", lambda word: _mended(word[0], known), text)
    return _NUMBER.sub(_digits, text)


@lru_cache(maxsize=4096)
def _mended(word: str, known: frozenset[str]) -> str:
    if word in _SHORTHAND:
        return _SHORTHAND[word]
    stem = word.removesuffix("s")
    if len(word) < 4 or not word.isalpha() or word in _VALUES:
        return word
    if {word, stem} & known or {word, stem} & _NOT_SLIPS:
        return word
    near = [
        (slips, key + ending)
        for key in known
        if key[0] == word[0]
        for ending in ("", "s")
        if (slips := OSA.distance(word, key + ending, score_cutoff=2)) <= (2 if len(key) > 8 else 1)
        # Most changes of one letter in a short word make another word.
        and (len(key) > 4 or (not ending and set(word) == set(key)))
    ]
    _, nearest = min(near, default=(0, word))
    return nearest


def _digits(match: re.Match[str]) -> str:
    parts = [part for part in re.split("[- ]", match[0]) if part in _VALUES]
    if not parts or (parts == ["one"] and not _COUNTED_BY_ONE.match(match.string, match.end())):
        return match[0]  # "which one"
    if parts[:2] == ["one", "hundred"]:
        parts = parts[1:]
    value = sum(_VALUES[part] for part in parts)
    if parts[-1] not in (*_ORDINALS, "thirtieth"):
        return str(value)
    ending = "th" if 10 < value < 14 else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")
    return f"{value}{ending}"
