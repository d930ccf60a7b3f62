"""Whether a user has what they came for: from facts and device state, never from thanks."""

import re
from dataclasses import dataclass, field

from homewatt.eval.devices.expectations import expectations_met
from homewatt.eval.devices.timeline import Devices, Timeline
from homewatt.eval.judging import sentences
from homewatt.eval.judging.claims import check_claims
from homewatt.eval.judging.findings import ACCURATE_WITHIN_PERCENT, Claim, error_percent
from homewatt.eval.study.definitions import Criterion, Figures, Scenario
from homewatt.eval.transcript import Exchange
from homewatt.eval.truth.household import Household, Part


@dataclass(frozen=True)
class Referee:
    scenario: Scenario
    home: Household
    devices: Devices = field(default_factory=dict)

    def is_met(
        self, criterion: Criterion, exchanges: list[Exchange], timeline: Timeline | None
    ) -> bool:
        """One reply must hold all that the criterion asks for."""
        return self.devices_agree(criterion, timeline) and any(
            self.has_facts(criterion, exchange)
            and all(re.search(words, exchange.shown, re.I) for words in criterion.mentions)
            for exchange in exchanges
        )

    def devices_agree(self, criterion: Criterion, timeline: Timeline | None) -> bool:
        if not criterion.devices:
            return True
        return timeline is not None and expectations_met(timeline, self.scenario, self.home.prices)

    def has_facts(self, criterion: Criterion, exchange: Exchange) -> bool:
        if criterion.names and not self._names(criterion.names, exchange.shown):
            return False
        if criterion.figures is None:
            return True
        claims = check_claims([exchange], self.home)[0]
        wanted = [claim for claim in claims if self._is_wanted(claim, criterion.figures)]
        right = sum(claim.accurate for claim in wanted)
        return right >= criterion.figures.at_least and right > len(wanted) / 2

    def _is_wanted(self, claim: Claim, figures: Figures) -> bool:
        if figures.categories and claim.category not in figures.categories:
            return False
        if figures.subject in (None, claim.subject):
            return True
        spoken = self.home.spoken.get(claim.subject)
        return bool(spoken and spoken.search(str(figures.subject).replace("_", " ")))

    def _names(self, what: str, text: str) -> bool:
        home = self.home
        if what == "peak_hours":
            return home.peak_hours in sentences.hour_ranges(text)
        if what == "device_power":
            return self._gives_power(text)
        times = Part(times="peak" if what == "peak_driver" else "all")
        months = [Part(days=days, times=times.times) for days in home.months[-1:]]
        leaders = [name for part in (times, *months) for name in home.ranking(part)[:1]]
        return any(home.spoken[name].search(text) for name in leaders)

    def _gives_power(self, text: str) -> bool:
        drawing = [device for device in self.devices.values() if device["state"].get("power_kw")]
        largest = max(drawing, key=lambda device: device["state"]["power_kw"], default=None)
        return largest is None or any(
            figure.unit == "kw"
            and error_percent(figure.value, largest["state"]["power_kw"]) <= ACCURATE_WITHIN_PERCENT
            for line in text.splitlines()
            if largest["name"].lower() in line.lower()
            for figure in sentences.figures(line)
        )


def missing_from(home: Household, scenario: Scenario) -> str | None:
    """What the data lacks for this scenario to be fair."""
    for criterion in scenario.success_criteria:
        figures = criterion.figures or Figures()
        if criterion.names in ("peak_hours", "peak_driver") and not home.peak_hours:
            return "readings by the hour, and a time-of-use tariff with no tiers"
        by_circuit = {"appliance_share", "ranking"} & set(figures.categories)
        if (
            criterion.names in ("top_appliance", "peak_driver") or by_circuit
        ) and not home.circuits:
            return "readings by circuit"
        name = figures.subject
        if name and name not in home.kwh and not any(p.search(name) for p in home.spoken.values()):
            return f"a circuit for {name}"
    return None
