"""Simulated users. Neither kind decides whether the run succeeded; they only know when to stop."""

import random
from collections import Counter
from dataclasses import dataclass, field
from typing import Protocol

from homewatt.eval.devices.timeline import Timeline
from homewatt.eval.judging import mentions
from homewatt.eval.judging.referee import Referee
from homewatt.eval.judging.statements import declines
from homewatt.eval.placeholders import fill
from homewatt.eval.requirements import missing_for
from homewatt.eval.study.definitions import Criterion, Persona, Scenario
from homewatt.eval.transcript import About, Proposal, Transcript
from homewatt.shared.models import LanguageModel, ModelFailed, Prompt, json_object

TRIES = 2
PRESS_FOR_A_FIGURE = "Can you put a figure on that, for my home?"
_ASIDE_CHANCE = 0.4


@dataclass(frozen=True)
class UserMessage:
    text: str
    is_last: bool = False
    about: About | None = None
    asks: str | None = None


class User(Protocol):
    def speak(self, transcript: Transcript, promised: Timeline | None) -> UserMessage: ...


def objection_to(proposal: Proposal, scenario: Scenario) -> str:
    """Either kind of user reads a proposal, and refuses one that goes beyond what was asked."""
    asked_for = scenario.expected_device_changes or {}
    others = sorted({action.device for action in proposal.actions} - set(asked_for))
    return f"I did not ask for a change to: {', '.join(others)}." if others else ""


@dataclass
class ScriptedUser:
    """Asks for each thing that it still lacks, in its persona's words, and tries once more.

    Where it needs a figure and is given only words, it asks for the figure instead.
    """

    persona: Persona
    referee: Referee
    values: dict[str, str]
    chance: random.Random
    _tries: Counter[str] = field(default_factory=Counter)
    _wordings: dict[str, list[str]] = field(default_factory=dict)
    _wanted: Criterion | None = None

    def speak(self, transcript: Transcript, promised: Timeline | None) -> UserMessage:
        exchanges, referee = transcript.exchanges, self.referee
        criteria = [
            c for c in referee.scenario.success_criteria if not missing_for(referee.home, c)
        ]
        verdicts = {each.id: referee.verdict(each, exchanges, promised) for each in criteria}
        if self._wanted:
            exchanges[-1].answered = verdicts[self._wanted.id]
        lacking = [
            each
            for each in criteria
            if verdicts[each.id] is False
            or (verdicts[each.id] is None and not self._tries[each.id])
        ]
        if not lacking:
            return UserMessage(self.chance.choice(self.persona.closings), is_last=True)
        wanted = next((each for each in lacking if self._tries[each.id] < TRIES), None)
        if wanted is None:
            return UserMessage("That is not what I was after. I give up.", is_last=True)
        if wanted is self._wanted and wanted.figures and _has_only_words(exchanges[-1].reply):
            text = PRESS_FOR_A_FIGURE
        else:
            text = self._word(wanted, is_first=not exchanges)
        self._wanted = wanted
        self._tries[wanted.id] += 1
        return UserMessage(text, about=wanted.about, asks=wanted.id)

    def _word(self, criterion: Criterion, is_first: bool) -> str:
        persona, say = self.persona, criterion.say
        if criterion.id not in self._wordings:
            own = say.get(persona.id) or say.get(persona.technical_level)
            choices = own or criterion.wordings
            self._wordings[criterion.id] = self.chance.sample(choices, len(choices))
        wordings = self._wordings[criterion.id]
        text = fill(wordings[self._tries[criterion.id] % len(wordings)], self.values)
        colour = persona.openers if is_first else persona.asides
        if colour and self.chance.random() < _ASIDE_CHANCE:
            return f"{self.chance.choice(colour)} {text}"
        return text


def _has_only_words(reply: str) -> bool:
    return not declines(reply) and not mentions.figures(reply)


@dataclass
class ModelUser:
    persona: Persona
    scenario: Scenario
    values: dict[str, str]
    model: LanguageModel

    def speak(self, transcript: Transcript, promised: Timeline | None) -> UserMessage:
        so_far = transcript.as_text() or "(Nothing has been said yet. Open the conversation.)"
        prompt = Prompt(self._brief(), [so_far], temperature=0.8)
        for _ in range(2):
            said = json_object(self.model.complete(prompt).text) or {}
            if isinstance(message := said.get("message"), str) and message.strip():
                is_done = said.get("done") is True and bool(transcript.exchanges)
                return UserMessage(message.strip()[:2000], is_last=is_done)
        raise ModelFailed(f"{self.model.name} did not write the user's message. Try another model.")

    def _brief(self) -> str:
        persona, scenario = self.persona, self.scenario
        needs = "; ".join(criterion.id.replace("_", " ") for criterion in scenario.success_criteria)
        lines = [
            "You play a householder talking to a home-energy assistant. Stay in character, write "
            "one to three sentences, and ask again when you are lost.",
            f"You: {persona.description} {persona.background} {persona.communication_style}",
            f"Technical level: {persona.technical_level}.",
            f"Habits: {'; '.join(persona.typical_behaviors)}.",
            f"Limits: {'; '.join(persona.constraints)}.",
            f"Your goal: {scenario.primary_goal} {scenario.initial_context} Cover: {needs}.",
            "Say what you want, and leave it to the assistant to find how.",
            "Your approvals and rejections of proposals are made for you, and shown in brackets.",
            'Reply as JSON: {"message": "your next words", "done": false}. Set "done" to true '
            "once you have what you came for, or have given up.",
        ]
        return fill("\n".join(lines), self.values)
