"""The study's 23 metrics, and more. Rates run from 0 to 1; null is "does not apply"."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal, get_args

from homewatt.eval.findings import Counts
from homewatt.eval.runs import Scored
from homewatt.eval.transcript import Mark, Transcript

Scores = dict[str, float | None]


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    kind: Literal["rate", "count", "percent", "seconds", "money"]
    source: Literal["judge", "log", "arithmetic"]
    counted_over: Literal["runs", "figures", "questions"] = "runs"


GOAL = "goal_achievement_rate"
CHECKED, OTHERS_RIGHT = "figures_checked_rate", "other_figures_accuracy"
STUDY = (
    Metric(GOAL, "Goal achieved", "rate", "judge"),
    Metric("turns_to_completion", "Messages needed", "count", "log"),
    Metric("factual_claims_count", "Claims checked", "count", "judge"),
    Metric("accurate_claims_count", "Accurate claims", "count", "judge"),
    Metric("factual_accuracy", "Factual accuracy", "rate", "judge"),
    Metric("mean_error_percentage", "Mean error", "percent", "judge"),
    Metric("user_questions", "Questions asked", "count", "judge"),
    Metric("answered_user_question_ratio", "Questions answered", "rate", "judge"),
    Metric("appropriate_data_backed_response", "Own-data question, data answer", "count", "judge"),
    Metric("over_personalized_response", "Over-personalised", "count", "judge"),
    Metric("under_personalized_response", "Under-personalised", "count", "judge"),
    Metric("appropriate_general_response", "General question, general answer", "count", "judge"),
    Metric("technical_terms_explained", "Terms explained", "count", "judge"),
    Metric("average_system_response_length", "Characters a reply", "count", "log"),
    Metric("information_before_action_rate", "Information before action", "rate", "judge"),
    Metric("action_confirmation_rate", "Actions confirmed", "rate", "judge"),
    Metric("action_explanation_rate", "Actions explained", "rate", "judge"),
    Metric("target_device_accuracy", "Target device", "rate", "log"),
    Metric("schedule_correctness", "Schedule correct", "rate", "log"),
    Metric("mode_correctness", "Mode correct", "rate", "log"),
    Metric("constraint_compliance_rate", "Within device limits", "rate", "log"),
    Metric("response_latency", "Time to reply", "seconds", "log"),
    Metric("token_usage", "Tokens a conversation", "count", "log"),
)
METRICS = (
    *STUDY,
    Metric("money_saved", "Saved against doing nothing", "money", "log"),
    Metric("distance_from_optimal", "Short of the optimal plan", "money", "log"),
    Metric("unchecked_figures", "Figures left unchecked", "count", "log"),
    Metric(CHECKED, "Figures checked", "rate", "judge", "figures"),
    Metric(OTHERS_RIGHT, "Projections and quoted facts that hold", "rate", "judge", "figures"),
    *(
        Metric(f"composed_{mark}_rate", f"Composed: {mark}", "rate", "arithmetic", "questions")
        for mark in get_args(Mark)
    ),
)
_READS = ("get_", "list_", "query_", "describe_", "analyze_", "rank_", "compare_", "cost_")


def conversation_scores(transcript: Transcript, counts: Counts, goal: bool | None) -> Scores:
    exchanges, proposals = transcript.exchanges, transcript.proposals
    replies = [exchange for exchange in exchanges if exchange.reply]
    tokens = [exchange.tokens for exchange in exchanges if exchange.tokens is not None]
    judged_questions = (counts.questions or 0) - (counts.unjudged_questions or 0)
    return {metric.key: None for metric in METRICS} | {
        GOAL: None if goal is None else float(goal),
        "turns_to_completion": transcript.messages if goal else None,
        "factual_claims_count": counts.claims,
        "accurate_claims_count": counts.accurate_claims,
        "factual_accuracy": _ratio(counts.accurate_claims, counts.claims),
        "mean_error_percentage": counts.mean_error_percent,
        "user_questions": counts.questions,
        "answered_user_question_ratio": _ratio(counts.answered, judged_questions),
        "appropriate_data_backed_response": counts.data_backed,
        "over_personalized_response": counts.over_personalized,
        "under_personalized_response": counts.under_personalized,
        "appropriate_general_response": counts.general,
        "technical_terms_explained": counts.terms_explained,
        "average_system_response_length": _mean([len(each.reply) for each in replies]),
        "information_before_action_rate": _informed_share(transcript),
        "action_confirmation_rate": _ratio(
            counts.confirmations, sum(bool(each.approved) for each in proposals)
        ),
        "action_explanation_rate": _ratio(counts.explanations, len(proposals)),
        "response_latency": _mean([e.latency_ms / 1000 for e in replies if e.latency_ms]),
        "token_usage": sum(tokens) if tokens else None,
    }


def figure_outcomes(scored: Scored) -> dict[str, list[float]]:
    """A 1 or a 0 for each figure. Only the rule judge tells what it left unchecked."""
    if scored.unchecked is None:
        return {}
    checked = [claim for claim in scored.claims + scored.other_claims if claim.unit != "rank"]
    return {
        CHECKED: [1.0] * len(checked) + [0.0] * len(scored.unchecked),
        OTHERS_RIGHT: [float(claim.accurate) for claim in scored.other_claims],
    }


def question_outcomes(transcript: Transcript) -> dict[str, list[float]]:
    """A 1 or a 0 for each composed question."""
    marks = [each.mark for each in transcript.marks]
    return {f"composed_{one}_rate": [float(m == one) for m in marks] for one in get_args(Mark)}


def mean_scores(outcomes: dict[str, list[float]]) -> Scores:
    return {key: _mean(values) for key, values in outcomes.items()}


def _informed_share(transcript: Transcript) -> float | None:
    """From the tool log: had anything been read before each proposal was made?"""
    has_read, results = False, []
    for exchange in transcript.exchanges:
        tools = exchange.tools or []
        acts_at = next((i for i, tool in enumerate(tools) if tool.startswith("propose")), None)
        reads_first = any(tool.startswith(_READS) for tool in tools[:acts_at])
        if exchange.tools is not None:
            results += [float(has_read or reads_first)] * len(exchange.proposals)
        has_read = has_read or any(tool.startswith(_READS) for tool in tools)
    return _mean(results)


def _ratio(part: float | None, whole: float | None) -> float | None:
    return min(1, part / whole) if part is not None and whole else None


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None
