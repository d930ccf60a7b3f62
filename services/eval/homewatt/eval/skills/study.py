"""The study's personas and scenarios, and scoring a conversation that was held elsewhere."""

import json

from pydantic import Field

from homewatt.eval.matrix import HomeFiles, ModelName
from homewatt.eval.model_roles import RULES, judge_name, model_named
from homewatt.eval.runs import Scored
from homewatt.eval.study.definitions import Definitions, definitions
from homewatt.eval.transcript import saved_transcript
from homewatt.shared.context import Context
from homewatt.shared.domain.text_files import decoded
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import Nothing, Upload, skill


class SavedConversation(HomeFiles):
    """With neither `file` nor `demo`, no figure is checked."""

    transcript: Upload = Field(description="A run, a Homewatt conversation, or `messages`.")
    demo: bool = Field(False, description="It was about an evaluation's demo home.")
    scenario: str | None = Field(None, description="Whose goal it pursued, if any.")
    judge_model: ModelName | None = None
    definitions: str | None = Field(None, max_length=200_000)


@skill("read", "GET /v1/evaluation-definitions")
def get_evaluation_definitions(ctx: Context, _: Nothing) -> Definitions:
    """The shipped personas and scenarios, in the format that your own take."""
    return definitions()


@skill("read", "POST /v1/transcript-scores", scope="all", human_only=True)
def score_transcript(ctx: Context, request: SavedConversation) -> Scored:
    """Score a saved conversation, of a real user too. Device metrics need a live run."""
    from homewatt.eval.judging.referee import Referee
    from homewatt.eval.requirements import missing_from
    from homewatt.eval.scoring import score
    from homewatt.eval.talking.sandbox import prepare
    from homewatt.eval.truth.household import Household

    try:
        saved = json.loads(decoded(request.transcript.content) or "")
    except (ValueError, RecursionError):
        raise Invalid(
            f"{request.transcript.name} is not JSON. Give a saved conversation."
        ) from None
    transcript, judge = saved_transcript(saved), judge_name(request.judge_model)
    home = referee = None
    if request.file or request.demo:
        data, readings_csv = prepare(ctx, request)
        home = Household(readings_csv, data.timezone, data.tariff, data.outdoors_f)
    if request.scenario:
        scenario = definitions(request.definitions).scenario(request.scenario)
        if home is None or scenario.is_control:
            raise Invalid(
                "A goal is scored from the home's readings, and a control goal from a live run. "
                "Give the readings and a scenario with no devices, or leave the scenario out."
            )
        if scenario.composed_questions:
            raise Invalid(f"{scenario.id} is marked as it is asked. Leave the scenario out.")
        if missing := missing_from(home, scenario):
            raise Invalid(f"{scenario.id} needs {missing}. Give other data, or leave it out.")
        referee = Referee(scenario, home)
    return score(transcript, home, None if judge == RULES else model_named(judge), referee)
