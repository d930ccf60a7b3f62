"""Who plays the user, the judge and the baselines, and what cannot be run."""

from homewatt.eval.matrix import EvalSettings, Matrix
from homewatt.shared import settings
from homewatt.shared.errors import Invalid
from homewatt.shared.models import LanguageModel, configured_models, model_for

SCRIPTED, RULES = "scripted", "rules"


def assign_models(matrix: Matrix) -> tuple[Matrix, list[str]]:
    """The matrix with every model named and only systems that can run, and why others cannot."""
    configured = [model.name for model in configured_models().models]
    baseline = _name(matrix.baseline_model) or next(iter(configured), None)
    tested = set(configured[:1] if "homewatt" in matrix.systems else [])
    if baseline and any(system.startswith("vanilla") for system in matrix.systems):
        tested.add(baseline)
    others = [name for name in configured if name not in tested]
    user = _name(matrix.user_model) or next(iter(others), SCRIPTED)
    if user in tested:
        raise Invalid(f"{user} is under test, so it cannot play the user. Choose another model.")
    outside_url = matrix.outside_url or settings.load(EvalSettings).eval_outside_url
    if "outside" in matrix.systems and not outside_url:
        raise Invalid("The outside assistant needs an address. Give `outside_url`.")
    unable = [s for s in dict.fromkeys(matrix.systems) if s.startswith("vanilla") and not baseline]
    filled = {
        "systems": [system for system in matrix.systems if system not in unable],
        "user_model": user,
        "judge_model": judge_name(matrix.judge_model),
        "baseline_model": baseline,
        "outside_url": outside_url,
    }
    skipped = [f"{system}: it needs a language model, and none is configured." for system in unable]
    return matrix.model_copy(update=filled), skipped


def judge_name(asked: str | None) -> str:
    """By default the last configured model, which is the least likely to be under test."""
    return _name(asked) or [RULES, *(model.name for model in configured_models().models)][-1]


def model_named(name: str) -> LanguageModel:
    if model := model_for(name):
        return model
    raise Invalid(f"The model {name} is not configured. Set its key or address (docs/models.md).")


def _name(asked: str | None) -> str | None:
    return asked if asked is None or asked in (SCRIPTED, RULES) else model_named(asked).name
