"""The words of `words.toml`, and which of a message's words nothing has accounted for."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from homewatt.router.understanding import mood
from homewatt.shared.domain.language import Words

FILE_NAME = r"\b([\w-]+)\.(?:pdf|md|txt|docx|html)\b"


@cache
def patterns(table: str) -> dict[str, str]:
    source = tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))
    entries = {name: re.split(r",\s+", listed) for name, listed in source[table].items()}
    return {name: rf"\b(?:{'|'.join(each)})(?![\w'])" for name, each in entries.items()}


def cue(name: str) -> str:
    return patterns("cue")[name]


def has_cue(name: str, words: Words) -> bool:
    """Whether a cue is anywhere in the message, even inside a phrase that has been read."""
    return re.search(cue(name), words.text) is not None


def asking_part(text: str) -> str:
    """The clauses that ask. The others are background."""
    return " ".join(c for c in mood.clauses(text) if mood.is_question(c)) or text


def unread(words: Words, subject: str = "anywhere", *, asking_only: bool = False) -> list[str]:
    """What is left, less the words that are harmless anywhere or on this subject."""
    harmless = patterns("harmless")
    rest = re.sub(f"{harmless[subject]}|{harmless['anywhere']}", " ", words.rest)
    asking = asking_part(words.text) if asking_only else words.text
    return [word for word in re.findall(r"(?<!\0')\b\w[\w']*", rest) if word in asking]
