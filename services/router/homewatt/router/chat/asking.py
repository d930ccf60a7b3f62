"""Getting one request answered: by its service, or failing that by the documents or a model."""

import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, replace

from homewatt.router.chat import general
from homewatt.router.understanding.follow_ups import points_back
from homewatt.router.understanding.lookups import from_documents
from homewatt.router.understanding.mood import is_question
from homewatt.router.understanding.questions import by_model, reading_of
from homewatt.router.understanding.said import Doubt, Reading, Said
from homewatt.shared.contracts.knowledge import MatchDocuments
from homewatt.shared.contracts.questions import AnalysisRequest, AskTariff
from homewatt.shared.contracts.turns import Answer, AnswerQuestion, Exchange
from homewatt.shared.domain.language import Words
from homewatt.shared.errors import Refusal

_CHARGES = ("fixed", "demand")
_MOST_NAMES = 10
_MAY_NAME_A_DOCUMENT = ("tariff_explain", "always_on", "what_if")
_DOCUMENTS_WAIT_S = 5
_READ_BY_A_MODEL = "A language model read this question. Check that it is the one you asked."


@dataclass(frozen=True)
class Asking:
    said: Said
    history: list[Exchange]
    key: str
    timeout_s: float

    def answer(self, reading: Reading, known: Container[str]) -> tuple[Reading, Answer]:
        """With the reading that was answered in the end. `known` are the classifier's words."""
        if self._is_for_documents(reading, known):
            reading = from_documents(replace(self.said, message=reading.message))
        if reading.choices:
            return reading, general.menu(reading.choices)
        if reading.doubt and reading.doubt.unread and reading.route == "analysis":
            return self._with_a_model(reading, reading.doubt)
        if reading.doubt:
            return reading, _question_back(reading.doubt)
        if reading.route == "general":
            return reading, general.answer(self.said.ctx, reading)
        answer = self._send(reading)
        lacks_tariff = answer.needs == "tariff" and reading.intent == "tariff_explain"
        if lacks_tariff and self._documents_answer(reading.message):
            reading = from_documents(replace(self.said, message=reading.message))
            answer = self._send(reading)
        elif _lacks_the_charge(reading, answer) and self._documents_answer(reading.message):
            quoted = self._send(from_documents(replace(self.said, message=reading.message)))
            answer.text += f"\n\nYour document differs, so the tariff may need it:\n\n{quoted.text}"
            answer.citations, answer.needs = quoted.citations, "tariff"
        return reading, answer

    def _is_for_documents(self, reading: Reading, known: Container[str]) -> bool:
        """Only the home's documents can tell that "who pays for water?" is about them."""
        text = Words(reading.message).text
        is_lost = reading.intent == "out_of_scope" and reading.topic in ("", "utility")
        is_lost |= bool(reading.route == "analysis" and reading.doubt and not reading.request)
        last = self.said.last
        goes_on = last and isinstance(last.request, AnalysisRequest) and points_back(text)
        if (is_lost or reading.choices) and is_question(text) and not goes_on:
            return self._documents_answer(reading.message)
        names = [word for word in re.findall(r"[a-z]{4,}", text) if word not in known]
        may_name = bool(names) and reading.intent in _MAY_NAME_A_DOCUMENT
        return may_name and self._documents_answer(reading.message, names[:_MOST_NAMES])

    def _documents_answer(self, message: str, names: list[str] | None = None) -> bool:
        with suppress(Refusal):
            asked = MatchDocuments(question=message, names=names or [])
            return self.said.ctx.ask(asked, timeout_s=_DOCUMENTS_WAIT_S).answers
        return False

    def _with_a_model(self, reading: Reading, doubt: Doubt) -> tuple[Reading, Answer]:
        parsed = by_model.parse(replace(self.said, message=reading.message), self.timeout_s / 2)
        answer = _question_back(doubt)
        if parsed.query:
            reading = reading_of(reading.message, parsed.query)
            answer = self._send(reading)
            answer.text += f"\n\n{_READ_BY_A_MODEL}"
            answer.path = parsed.model
        elif parsed.takes_steps:
            open_question = replace(reading, request=None, doubt=None)
            if (worked_out := self._send(open_question)).path != "local":
                reading, answer = open_question, worked_out
        answer.tokens += parsed.tokens
        return reading, answer

    def _send(self, reading: Reading) -> Answer:
        assert reading.route != "general"
        question = AnswerQuestion(
            request=reading.request,
            message=reading.message,
            intent=reading.intent,
            topic=reading.topic,
            follows=reading.follows,
            may_propose=reading.may_propose,
            history=self.history,
            turn=self.key,
        )
        return self.said.ctx.ask(question, service=reading.route, timeout_s=self.timeout_s)


def _lacks_the_charge(reading: Reading, answer: Answer) -> bool:
    is_a_charge = isinstance(reading.request, AskTariff) and reading.request.part in _CHARGES
    return is_a_charge and not any(fact.value for fact in answer.facts)


def _question_back(doubt: Doubt) -> Answer:
    return Answer(
        text=doubt.question, suggestions=doubt.suggestions, asks=True, awaits=doubt.awaits
    )
