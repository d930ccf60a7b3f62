"""A message, and how much of it has been understood."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Generic, TypeVar

from homewatt.shared.language.spelling import normalise

Value = TypeVar("Value")

TAKEN = "\0"
_QUALIFIER = re.compile(
    r"\b(?:except|excluding|exclude|without|apart from|other than|besides|not counting|but not"
    r"|minus|ignoring|while|whenever|when (?:i|we|it|the|my|our|no\w+)|during|before|after|since"
    r"|until|ago|holidays?|(?:days|nights|hours) (?:when|that|with|over|above|below|under)"
    r"|(?:hot|cold|warm|sunny|cloudy|rainy|school) (?:days?|nights?)|\w+ break|heat ?wave"
    r"|birthday|sunrise|sunset|(?:last|past|next|previous|that) (?:few|several|time|season))\b"
    r"(?! *\0)(?: [a-z']+){0,4}"
    r"|(?<![a-z\d])\d[\w:/-]*"
)


@dataclass(frozen=True)
class Span(Generic[Value]):
    """What a reader understood, and where in `Words.text`."""

    value: Value
    start: int
    end: int


class Words:
    """`text` is the message in its mended spelling; `rest` is the same less what has been read."""

    def __init__(self, message: str, vocabulary: Collection[str] = ()) -> None:
        self.text = self.rest = normalise(message, vocabulary)

    def take(
        self, pattern: str, read: Callable[[re.Match[str]], Value | None]
    ) -> list[Span[Value]]:
        """Consume each match that `read` makes sense of. One that it cannot is left over."""
        spans = []
        for match in re.finditer(pattern, self.rest):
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
        return re.search(pattern, self.rest) is not None

    def consume(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]

    def leftover(self) -> list[str]:
        """Numbers, and phrases that narrow a request ("while we were away"), still unread."""
        return _QUALIFIER.findall(self.rest)
