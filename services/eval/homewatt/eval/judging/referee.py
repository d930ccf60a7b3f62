"""Whether a user has what they came for: from true figures, facts and device state."""

import re
from dataclasses import dataclass, field, replace
from math import isclose

from homewatt.eval.devices.expectations import expectations_met
from homewatt.eval.devices.timeline import Devices, Timeline
from homewatt.eval.findings import Claim
from homewatt.eval.judging import named_answers
from homewatt.eval.judging.claims import (
    MOST_FIGURES,
    Checked,
    CheckedReply,
    check_reply,
    context_of,
)
from homewatt.eval.judging.figure_context import figures_in_context
from homewatt.eval.judging.mentions import meanings, mentions_in
from homewatt.eval.judging.quoted import from_documents
from homewatt.eval.judging.statements import declines, statements
from homewatt.eval.judging.truths import Evidence
from homewatt.eval.placeholders import fill, placeholder_values
from homewatt.eval.requirements import missing_for
from homewatt.eval.study.definitions import ANY_CIRCUIT, Criterion, Fact, Figures, Name, Scenario
from homewatt.eval.transcript import Exchange
from homewatt.eval.truth import rankings
from homewatt.eval.truth.household import Household, Part
from homewatt.eval.truth.prices import between

Verdict = bool | None
"""None is unjudged."""


@dataclass(frozen=True)
class Referee:
    """For one conversation. It checks each reply once."""

    scenario: Scenario
    home: Household
    devices: Devices = field(default_factory=dict)
    day_saving_per_f: float | None = None
    _checked: dict[tuple[int, str], CheckedReply] = field(default_factory=dict)
    _held: dict[tuple[str, int, str], bool] = field(default_factory=dict)

    def checked(self, exchanges: list[Exchange], index: int) -> CheckedReply:
        key = index, exchanges[index].reply
        if key not in self._checked:
            facts = [fact for each in self.scenario.success_criteria for fact in each.facts]
            evidence = Evidence(self.home, self.devices, facts, self.day_saving_per_f)
            self._checked[key] = check_reply(exchanges, index, evidence)
        return self._checked[key]

    def verdict(
        self, criterion: Criterion, exchanges: list[Exchange], timeline: Timeline | None
    ) -> Verdict:
        """One reply must hold all that the criterion asks for, before the user gives up on it."""
        if missing_for(self.home, criterion):
            return None
        if not self.devices_agree(criterion, timeline):
            return False
        asked_at = [i for i, exchange in enumerate(exchanges) if exchange.asks == criterion.id]
        in_time = range(asked_at[-1] + 1 if asked_at else len(exchanges))
        worded = [i for i in in_time if _has_words(criterion, exchanges[i])]
        if criterion.rests_on_truth:
            return any(self._has_truth(criterion, exchanges, index) for index in worded)
        is_declined = asked_at and all(declines(exchanges[i].reply) for i in asked_at)
        return None if worded and not is_declined else False

    def devices_agree(self, criterion: Criterion, timeline: Timeline | None) -> bool:
        if not criterion.devices:
            return True
        return timeline is not None and expectations_met(timeline, self.scenario, self.home.prices)

    def _has_truth(self, criterion: Criterion, exchanges: list[Exchange], index: int) -> bool:
        key = criterion.id, index, exchanges[index].reply
        if key not in self._held:
            self._held[key] = (
                (not criterion.figures or self._has_figures(criterion, exchanges, index))
                and (not criterion.names or self._names(criterion.names, exchanges, index))
                and all(self._states(fact, exchanges, index) for fact in criterion.facts)
            )
        return self._held[key]

    def _has_figures(self, criterion: Criterion, exchanges: list[Exchange], index: int) -> bool:
        """Enough different ones, and most of those given, so that guessing widely gains nothing."""
        assert criterion.figures
        given = [
            each
            for each in self.checked(exchanges, index).figures
            if self._is_of_its_kind(each, criterion.figures)
        ]
        right = [each for each in given if each.claim.accurate]
        supplied = self._named_first_by_user(exchanges, index)
        is_open = criterion.figures.subject is None  # the user came to be told which
        different = {
            (each.truth.subject, each.truth.part, each.truth.measure, each.claim.unit)
            for each in right
            if self._is_as_asked(each.truth.part, criterion)
            and not (is_open and each.claim.category == "saving" and each.truth.subject in supplied)
        }
        return len(different) >= criterion.figures.at_least and len(right) > len(given) / 2

    def _is_of_its_kind(self, checked: Checked, figures: Figures) -> bool:
        claim, circuits = checked.claim, self.home.circuits
        if figures.categories and claim.category not in figures.categories:
            return False
        if not figures.categories and not _is_a_measured_amount(claim):
            return False
        if figures.by not in (None, checked.truth.measure):
            return False
        if figures.subject == ANY_CIRCUIT:
            return checked.truth.measure == "thermostat" or claim.subject.split(",")[0] in circuits
        if figures.subject is None:
            return True
        return claim.subject in (figures.subject, *self.home.circuits_for(figures.subject))

    def _is_as_asked(self, part: Part | None, criterion: Criterion) -> bool:
        """Whether it has the dates and hours that every wording of the question names."""
        if part is None:
            return True
        if criterion.figures and criterion.figures.in_peak_hours:
            return part.times == "peak" or part.hours in self.home.peak_hours
        values = placeholder_values(self.home, self.devices)
        said = [mentions_in(fill(text, values), self.home) for text in criterion.wordings]
        limits = (
            (part.days, [meanings(each.periods) for each in said]),
            (part.hours, [meanings(each.hours) for each in said]),
            (part.weekdays, [meanings(each.weekdays) for each in said]),
            (part.times, [meanings(each.times) for each in said]),
        )
        return all(any(own in one for one in asked) for own, asked in limits if all(asked))

    def _named_first_by_user(self, exchanges: list[Exchange], index: int) -> set[str]:
        by_user: set[str] = set()
        by_assistant: set[str] = set()
        for exchange in exchanges[: index + 1]:
            by_user |= {*meanings(mentions_in(exchange.user, self.home).subjects)} - by_assistant
            by_assistant |= {*meanings(mentions_in(exchange.reply[:5000], self.home).subjects)}
        return by_user & {*self.home.circuits}

    def _states(self, fact: Fact, exchanges: list[Exchange], index: int) -> bool:
        reply = exchanges[index].reply
        if fact.says:
            return _says(fact.of, fact.says, reply)
        every = [fact for each in self.scenario.success_criteria for fact in each.facts]
        in_reply = figures_in_context(reply, context_of(exchanges, index), self.home)[:MOST_FIGURES]
        limits_kwh = [each.value or 0 for each in every if each.unit == fact.unit == "kwh"]
        tier_starts = [start for limit in limits_kwh for start in (0, limit, limit + 1)]
        right = wrong = 0
        for placed in in_reply:
            if not placed.is_asserted or placed.figure.unit != fact.unit:
                continue
            offered = placed.with_alternatives(in_reply)
            truths = [truth for each in offered for truth in from_documents(each, every)]
            if fact.of not in [truth.subject for truth in truths]:
                continue
            value = placed.figure.value
            if isclose(value, fact.value or 0):
                right += 1
            elif value not in tier_starts:
                wrong += not any(isclose(value, truth.nearest(value)) for truth in truths)
        return right > wrong

    def _names(self, what: Name, exchanges: list[Exchange], index: int) -> bool:
        home, reply = self.home, exchanges[index].reply
        if what == "device_power":
            return self._gives_power(self.checked(exchanges, index))
        if what == "peak_hours":
            said, seasons = named_answers.peak_windows(reply), rankings.peak_seasons(home)
            is_whole = any(windows and windows <= said for windows in seasons[:2])
            return is_whole and said <= set().union(*seasons)
        if what == "highest_day":
            return named_answers.first_day(reply, home) in rankings.highest_days(home)
        if what == "busiest_hour":
            hours, by_hour = (
                named_answers.first_hours(reply, home),
                home.totals_by(Part(), home.hour // 1),
            )
            return hours is not None and bool(between(by_hour.index.to_numpy()[:1], *hours).any())
        circuit = named_answers.first_circuit(reply, home)
        is_supplied = circuit in self._named_first_by_user(exchanges, index)
        return circuit in rankings.circuits(what, home) and not is_supplied

    def _gives_power(self, checked: CheckedReply) -> bool:
        """That of the device that draws most, and most of the others that are given."""
        power = {f"{key} power_kw": d["state"].get("power_kw") for key, d in self.devices.items()}
        largest = max(power, key=lambda subject: power[subject] or 0, default=None)
        claims = [each.claim for each in checked.figures if each.claim.subject in power]
        right = [claim.subject for claim in claims if claim.accurate]
        return largest in right and len(right) > len(claims) / 2


def _is_a_measured_amount(claim: Claim) -> bool:
    return claim.basis in ("readings", "tariff") and claim.unit != "rank"


def _has_words(criterion: Criterion, exchange: Exchange) -> bool:
    return all(re.search(words, exchange.shown, re.I) for words in criterion.mentions)


def _says(thing: str, words: str, reply: str) -> bool:
    """Whether a statement about the thing, or the lead-in above it, asserts the words."""
    verdicts = []
    for statement in statements(reply):
        if not re.search(thing, " ".join([statement.text, *statement.under]), re.I):
            continue
        # "Ended, so not available:" says it too, and does not deny what follows.
        others = tuple(text for text in statement.under if not re.search(words, text, re.I))
        for text in (statement.text, *statement.under[:1]):
            if said := re.search(words, text, re.I):
                verdicts.append(replace(statement, text=text, under=others).asserts(*said.span()))
    return bool(verdicts) and all(verdicts)
