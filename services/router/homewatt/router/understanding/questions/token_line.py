"""A line of tagged tokens, from which rules take what they understand.

A pattern is a regular expression over tokens. One token is written as its tag, or ANY, and then:

    :a/b      its kind is a or b            UNIT:hour
    'a/b'     it was said as a or b         OVER'over'
    [a/b]     a or b is among its lead      UNIT[on/in]
    [!a/b]    neither is; [] for no lead    UNIT[]
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from homewatt.shared.domain.language import Period, Quantity, Window

Match = dict[str, list["Token"]]
"""The tokens of each named group, and `all` of them."""

_ATOM = re.compile(r"\b([A-Z]{2,})(?::([\w/%]+))?(?:'([^']+)')?(?:\[(!?)([^\]]*)\])?|\s")


@dataclass(eq=False)
class Token:
    tag: str
    value: Any
    text: str
    start: int
    lead: list[str] = field(default_factory=list)
    """The plain words just before it, such as "on my", and their groups, such as #energy."""

    def preceded_by(self, *words: str) -> bool:
        return not set(words).isdisjoint(self.lead)

    def like(self, tag: str, value: Any = "_") -> "Token":
        """The same words, taken another way."""
        return Token(tag, value, self.text, self.start, list(self.lead))

    @property
    def is_plural(self) -> bool:
        return self.text.endswith("s")

    @property
    def kind(self) -> str:
        value = self.value  # `match` is far slower, and every rule comes here
        if isinstance(value, str):
            return _as_a_word(value)
        if isinstance(value, Quantity):
            return value.unit or "bare"
        if isinstance(value, Window):
            return "vague" if value.vague else "exact"
        if isinstance(value, Period):
            return {1: "month", 12: "year"}.get(value.whole_months, "days")
        return ""


@lru_cache(maxsize=1024)
def _as_a_word(value: str) -> str:
    return re.sub(r"\W", "_", value)


class Line:
    """The tokens that no rule has taken yet."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.tokens = list(tokens)

    def copy(self) -> "Line":
        return Line(token.like(token.tag, token.value) for token in self.tokens)

    def find(self, pattern: str) -> list[Match]:
        tokens, text = list(self.tokens), self._text()

        def within(start: int, end: int) -> list[Token]:
            return tokens[text.count("\n", 0, max(start, 0)) : text.count("\n", 0, max(end, 0))]

        return [
            {name: within(*match.span(name)) for name in match.groupdict()}
            | {"all": within(*match.span())}
            for match in _compiled(pattern).finditer(text)
            if match[0]
        ]

    def has(self, pattern: str) -> bool:
        return _compiled(pattern).search(self._text()) is not None

    def having(self, pattern: str) -> list[Token]:
        return [token for match in self.find(pattern) for token in match.get("it", match["all"])]

    def take(self, pattern: str) -> list[Token]:
        """Remove and give what matches, or just its group `it`."""
        taken = self.having(pattern)
        self.remove(taken)
        return taken

    def remove(self, tokens: Iterable[Token]) -> None:
        gone = set(tokens)
        self.tokens = [token for token in self.tokens if token not in gone]

    def swap(self, old: list[Token], *new: Token) -> None:
        at = self.tokens.index(old[0])
        self.remove(old)
        self.tokens[at:at] = new

    def beside(self, token: Token, step: int) -> Token:
        at = self.tokens.index(token) + step
        return self.tokens[at] if 0 <= at < len(self.tokens) else Token("BREAK", "", "", -1)

    def _text(self) -> str:
        return "".join(f"<{t.tag}:{t.kind}\t{t.text}\t {' '.join(t.lead)} \n" for t in self.tokens)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Braces are short for the group `it`."""

    def one_of(words: str | None) -> str:
        return f"(?:{'|'.join(map(re.escape, words.split('/')))})" if words else r"[^\t]*+"

    def atom(match: re.Match[str]) -> str:
        tag, kinds, texts, negated, leads = match.groups()
        if tag is None:
            return ""
        if leads is None:
            lead = ""
        elif not leads:
            lead = "  (?=\n)"
        elif negated:
            lead = f"(?!.* {one_of(leads)} )"
        else:
            lead = f"(?>.* {one_of(leads)} )"
        tag = "[A-Z]++" if tag == "ANY" else tag
        return rf"(?:<{tag}:{one_of(kinds)}\t{one_of(texts)}\t{lead}.*+\n)"

    return re.compile(_ATOM.sub(atom, pattern).replace("{", "(?P<it>").replace("}", ")"))
