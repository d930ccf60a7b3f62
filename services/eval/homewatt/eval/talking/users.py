"""Simulated users. Neither kind decides whether the run succeeded; they only know when to stop."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Protocol

from homewatt.eval.criteria import Referee
from homewatt.eval.devices.expectations import fahrenheit
from homewatt.eval.devices.timeline import Devices, Timeline
from homewatt.eval.study.definitions import Criterion, Persona, Scenario
from homewatt.eval.transcript import About, Proposal, Transcript
from homewatt.eval.truth.household import Days, Household
from homewatt.shared.models import LanguageModel, ModelFailed, Prompt, json_object

TRIES = 2
_ASIDE_CHANCE = 0.4


@dataclass(frozen=True)
class Said:
    text: str
    is_last: bool = False
    about: About | None = None


class User(Protocol):
    def speak(self, transcript: Transcript, promised: Timeline | None) -> Said: ...


def blanks(home: Household, devices: Devices) -> dict[str, str]:
    """What a scenario's wording may name in braces."""
    first, last = home.span
    if len(home.months) >= 2:
        earlier, later = (f"{start:%B}" for start, _ in home.months[-2:])
    else:
        half = timedelta(days=max(1, ((last - first).days + 1) // 2))
        day = timedelta(days=1)
        earlier, later = (
            _in_words((first, first + half - day)),
            _in_words((last - half + day, last)),
        )
    filled = {"period": later, "earlier_period": earlier}
    if thermostat := devices.get("hvac", {}).get("state"):
        step = 4 if thermostat["mode"] == "cool" else -4
        filled["cheaper_setpoint"] = f"{fahrenheit(thermostat['setpoint_c']) + step:.0f}"
    return filled


def _in_words(days: Days) -> str:
    return " to ".join(f"{day:%B} {day.day}" for day in days)


def fill(text: str, values: dict[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda blank: values.get(blank[1], blank[0]), text)


def objection_to(proposal: Proposal, scenario: Scenario) -> str:
    """Either kind of user reads a proposal, and refuses one that goes beyond what was asked."""
    asked_for = scenario.expected_device_changes or {}
    others = sorted({action.device for action in proposal.actions} - set(asked_for))
    return f"I did not ask for a change to: {', '.join(others)}." if others else ""


@dataclass
class ScriptedUser:
    """Asks for each thing that it still lacks, in its persona's words, and tries once more."""

    persona: Persona
    referee: Referee
    values: dict[str, str]
    chance: random.Random
    _tries: Counter[str] = field(default_factory=Counter)
    _wordings: dict[str, list[str]] = field(default_factory=dict)
    _wanted: Criterion | None = None

    def speak(self, transcript: Transcript, promised: Timeline | None) -> Said:
        exchanges = transcript.exchanges
        criteria = self.referee.scenario.success_criteria
        lacking = [each for each in criteria if not self.referee.is_met(each, exchanges, promised)]
        if self._wanted:
            exchanges[-1].answered = self._wanted not in lacking
        if not lacking:
            return Said(self.chance.choice(self.persona.closings), is_last=True)
        self._wanted = next((each for each in lacking if self._tries[each.id] < TRIES), None)
        if self._wanted is None:
            return Said("That is not what I was after. I give up.", is_last=True)
        return Said(self._word(self._wanted, is_first=not exchanges), about=self._wanted.about)

    def _word(self, criterion: Criterion, is_first: bool) -> str:
        persona, say = self.persona, criterion.say
        if criterion.id not in self._wordings:
            own = say.get(persona.id) or say.get(persona.technical_level)
            choices = own or [text for texts in say.values() for text in texts]
            self._wordings[criterion.id] = self.chance.sample(choices, len(choices))
        wordings = self._wordings[criterion.id]
        text = fill(wordings[self._tries[criterion.id] % len(wordings)], self.values)
        self._tries[criterion.id] += 1
        colour = persona.openers if is_first else persona.asides
        if colour and self.chance.random() < _ASIDE_CHANCE:
            return f"{self.chance.choice(colour)} {text}"
        return text


@dataclass
class ModelUser:
    persona: Persona
    scenario: Scenario
    values: dict[str, str]
    model: LanguageModel

    def speak(self, transcript: Transcript, promised: Timeline | None) -> Said:
        so_far = transcript.as_text() or "(Nothing has been said yet. Open the conversation.)"
        prompt = Prompt(self._brief(), [so_far], temperature=0.8)
        for _ in range(2):
            said = json_object(self.model.complete(prompt).text) or {}
            if isinstance(message := said.get("message"), str) and message.strip():
                is_done = said.get("done") is True and bool(transcript.exchanges)
                return Said(message.strip()[:2000], is_last=is_done)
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
            "Your approvals and rejections of proposals are made for you, and shown in brackets.",
            'Reply as JSON: {"message": "your next words", "done": false}. Set "done" to true '
            "once you have what you came for, or have given up.",
        ]
        return fill("\n".join(lines), self.values)
