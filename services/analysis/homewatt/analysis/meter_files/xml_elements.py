"""An XML file's elements as each one closes, with no entities and within limits."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from homewatt.shared.domain.file_refusals import unreadable

_MAX_DEPTH = 100
_MAX_CHARACTERS_BETWEEN_TAGS = 2_000_000  # the parser scans an unfinished tag again at each read


class _Source:
    def __init__(self, text: str) -> None:
        self._text, self.position, self.last_tag = text, 0, 0

    def read(self, size: int = 16_384) -> str:
        if self.position - self.last_tag > _MAX_CHARACTERS_BETWEEN_TAGS:
            raise ParseError("a part of it runs on for megabytes")
        self.position += size
        return self._text[self.position - size : self.position]


def closed_elements(text: str) -> Iterator[Element]:
    source, depth = _Source(text), 0
    try:
        for event, element in iterparse(source, ("start", "end")):
            source.last_tag = source.position
            depth += 1 if event == "start" else -1
            if depth > _MAX_DEPTH:
                raise ParseError("it is nested too deeply")
            if event == "end":
                yield element
    except DefusedXmlException as error:
        raise unreadable(
            "Its XML defines entities, which Green Button files never do. Download it again."
        ) from error
    except ParseError as error:
        raise unreadable(f"Its XML is broken or cut short ({error}). Download it again.") from error
