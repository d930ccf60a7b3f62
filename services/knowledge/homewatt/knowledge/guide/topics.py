"""The built-in guide, read from the Markdown files beside this one.

`# Title` starts a topic. `## Questions` starts a section, headed by the questions that it answers;
its text is one short paragraph. A line `> expert: ...` or `> renter: ...` is for those readers.
"""

import datetime
import hashlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from homewatt.knowledge.reading.passages import Passage, split_sentences

GUIDE_ID = "guide"
GUIDE_TITLE = "Homewatt guide"
GUIDE_DATE = datetime.date(2026, 12, 25)
"""When it was last reviewed."""

_FILES = ("rates.md", "heating.md", "appliances.md", "solar.md")


@dataclass(frozen=True)
class Section:
    topic: str
    questions: list[str]
    text: str
    asides: dict[str, str]

    @property
    def topic_id(self) -> str:
        return re.sub(r"[^a-z0-9]+", "-", self.topic.lower())


@cache
def _source() -> str:
    return "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in _FILES)


@cache
def guide_revision() -> str:
    return hashlib.sha256(_source().encode()).hexdigest()


@cache
def guide_sections() -> list[Section]:
    sections = []
    for topic in re.split(r"(?m)^# ", _source())[1:]:
        title, *parts = re.split(r"(?m)^## ", topic)
        for part in parts:
            heading, _, rest = part.partition("\n")
            text, *asides = (" ".join(piece.split()) for piece in re.split(r"(?m)^> ", rest))
            by_reader = dict(aside.split(": ", 1) for aside in asides)
            sections.append(Section(title.strip(), split_sentences(heading), text, by_reader))
    return sections


@cache
def guide_passages() -> list[Passage]:
    """One for each section, in the same order."""
    return [
        Passage(
            page=None,
            heading=f"{section.topic} › {' '.join(section.questions)}",
            sentences=[f"{sentence} " for sentence in split_sentences(section.text)],
        )
        for section in guide_sections()
    ]
