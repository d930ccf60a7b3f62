"""A message, and how much of it has been understood."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

from homewatt.shared.domain.language.spelling import normalise

Value = TypeVar("Value")

TAKEN = "\0"
EXCLUDING = (
    r"(?:except(?: for)?|exclud\w+|without|apart from|other than|besides|not counting|but not"
    r"|ignoring)"
)
_RETRACTING = re.compile(
    r"\b(?:(?<!but )not|rather than|instead of|never ?mind|forget|don't (?:mean|want|need"
    r"|(?:care|tell me) about))"
    r" (?:(?:in|on|for|the|my|our) )*$"
)
_QUALIFIER = re.compile(
    rf"\b(?:{EXCLUDING}|while|whenever|when (?:i|we|it|the|my|our"
    rf"|no\w+)(?! (?:\w+ )?use the (?:most|least))"
    r"|during(?! (?:(?:the|an?|my|our|whole|entire|all|of|typical|average|just) )*\0)"
    r"|(?:before|after|since|until|minus)(?! (?:the )?\0+(?!\0| (?:was|were|got|came|went)))"
    r"|ago|holidays?|(?:days|nights|hours) (?:when|that|with|over|above|below|under)"
    r"|(?:hot|cold|warm|sunny|cloudy|rainy|school) (?:days?|nights?)|\w+ break(?! even| down"
    r"| it)|heat ?wave"
    r"|(?:hott|cold|warm|cool|sunni|cloudi|wett)est (?:days?|nights?|weeks?|months?)"
    r"|birthday|sunrise|sunset|(?:last|past|next|previous|that) (?:few|several|time|season))\b"
    r"(?: [a-z'\0]+){0,4}"
    r"|(?<![a-z\d])\d[\w:/-]*"
)


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str]:
    """The readers use more patterns than the 512 that `re` keeps, and these are the dearest."""
    return re.compile(pattern)


@dataclass(frozen=True)
class Span(Generic[Value]):
    """What a reader understood, and where in `Words.text`."""

    value: Value
    start: int
    end: int


class Words:
    """`text` is the message in its mended spelling; `rest` is the same less what has been read."""

    def __init__(self, message: str, vocabulary: Collection[str] = ()) -> None:
        self.text = self.rest = normalise(message, tuple(vocabulary))

    def take(
        self, pattern: str, read: Callable[[re.Match[str]], Value | None]
    ) -> list[Span[Value]]:
        """Consume each match that `read` makes sense of. One that it cannot is left over."""
        spans = []
        for match in _compiled(pattern).finditer(self.rest):
            try:
                value = read(match)
            except (ValueError, OverflowError):  # February 30, 25 o'clock
                continue
            if value is not None:
                spans.append(Span(value, *match.span()))
                self.consume(*match.span())
        return spans

    def drop(self, pattern: str) -> bool:
        """Consume a pattern, and say whether it was there."""
        return bool(self.take(pattern, lambda _: True))

    def has(self, pattern: str) -> bool:
        return _compiled(pattern).search(self.rest) is not None

    def consume(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]

    def affirmed(self, spans: list[Span[Value]]) -> list[Span[Value]]:
        """In "May, not April" and "the washer rather than the dryer", only the first is meant."""
        kept = [span for span in spans if not _RETRACTING.search(self.text[: span.start])]
        return kept or spans

    def leftover_spans(self) -> list[Span[str]]:
        """Numbers, and phrases that narrow a request ("while we were away"), still unread."""
        found = (match.span() for match in _QUALIFIER.finditer(self.rest))
        return [Span(self.text[start:end], start, end) for start, end in found]
