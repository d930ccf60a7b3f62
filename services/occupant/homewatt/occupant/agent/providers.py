"""Choosing a mind by a provider's name."""

from homewatt.occupant.agent.behavioural import BehaviouralMind
from homewatt.occupant.agent.language_model import ModelMind
from homewatt.occupant.agent.minds import Mind, MockMind
from homewatt.occupant.agent.stored import Provider
from homewatt.shared import settings
from homewatt.shared.models import model_for


class OccupantSettings(settings.Settings):
    occupant_reflection_model: str | None = None


def mind_for(provider: Provider, model: str | None = None) -> Mind:
    """A provider that has no key gives the behavioural model; the mind's `name` says which."""
    if provider == "mock":
        return MockMind()
    if provider == "behavioural" or not (deciding := model_for(f"{provider}:{model or ''}")):
        return BehaviouralMind()
    reflecting = settings.load(OccupantSettings).occupant_reflection_model
    return ModelMind(deciding, model_for(reflecting) if reflecting else None)
