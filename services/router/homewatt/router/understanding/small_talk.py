"""Leaving out the sentences around a request that have no bearing on it."""

import re

from homewatt.router.understanding import mood
from homewatt.router.understanding.features import masked, names_document
from homewatt.router.understanding.follow_ups import points_back

_SENTENCE_END = re.compile(r"(?:(?<=[?!])|(?<=\w\w\.)(?<![Vv]s\.)|(?<=^\w{4}:))\s+")
_ENERGY = re.compile(
    r"\b(?:bills?|electric\w*|energy|power|kwh?|us(?:e|es|ed|ing|age)|solar|panels?|battery|tariff"
    r"|rates?|prices?|cost\w*|expensive|cheap\w*|peak|meter|utility|grid|event|rebates?|weather"
    r"|forecast|hot|cold|warm|cool|freezing|chilly|boiling|sweating|stuffy|away|vacation|holiday"
    r"|trip|leav\w+|gone|town|back|charg\w+|devices?|appliances?|plan|schedule|data|readings)\b"
)
# These may take back an order, or make it only a thought.
_RESERVES = re.compile(
    r"\b(?:what if|suppos\w+|hypothetical\w*|imagine|pretend|in theory|let's say|curious|wonder\w*"
    r"|don't|do not|never|nothing|not (?:yet|now|sure)|no changes?|just asking|thinking|hold off)\b"
)
_ON_STYLE = re.compile(r"\b(?:keep|make) it (?:short|brief|quick|simple)\b")
_NAMES_A_THING = re.compile(r"\b(?:my|our|the|this) \w+")


def without_small_talk(message: str) -> str:
    """What stays is the user's own words. Nothing after the first request is left out."""
    sentences = _SENTENCE_END.split(message.strip())
    texts = [masked(sentence).text for sentence in sentences]
    first = next((at for at, text in enumerate(texts) if _is_request(text)), None)
    if first is None:
        first = next((at for at, sentence in enumerate(sentences) if _bears(sentence)), 0)
    leans = points_back(" ".join(texts[first:]))
    kept = [
        sentence
        for sentence, text in zip(sentences[:first], texts, strict=False)
        if _bears(sentence) or _RESERVES.search(text) or (leans and _NAMES_A_THING.search(text))
    ]
    return " ".join([*kept, *sentences[first:]]) if first else message


def _is_request(text: str) -> bool:
    return (mood.is_question(text) or mood.is_imperative(text)) and not _ON_STYLE.search(text)


def _bears(sentence: str) -> bool:
    text, tokens = masked(sentence)
    kinds = {token for token in tokens if token.startswith("<")}
    kinds -= {"<duration>"} if re.search(r"\ba minute\b", text) else set()
    kinds -= {"<period>"} if re.search(r"\bago\b", text) else set()
    kinds -= {"<appliance>"} if re.search(r"\ban? (?:computer|machine|robot)\b", text) else set()
    return bool(kinds or _ENERGY.search(text) or names_document(text))
