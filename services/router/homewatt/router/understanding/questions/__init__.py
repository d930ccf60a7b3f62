"""Reading questions about the home's own use, costs and tariff."""

from homewatt.router.understanding.questions.follow_ups import patch, spelled_out
from homewatt.router.understanding.questions.labels import chips_of
from homewatt.router.understanding.questions.query_or_topic import can_only_be_a_figure
from homewatt.router.understanding.questions.question import reading_of
from homewatt.router.understanding.questions.reader import (
    claim,
    is_about_readings,
    is_one_question,
    read,
)
from homewatt.router.understanding.questions.statements import read_statement
from homewatt.router.understanding.said import Reader

READER = Reader(read, patch)

__all__ = [
    "READER",
    "can_only_be_a_figure",
    "chips_of",
    "claim",
    "is_about_readings",
    "is_one_question",
    "read_statement",
    "reading_of",
    "spelled_out",
]
