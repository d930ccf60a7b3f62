"""Queueing, watching and collecting evaluations. They make homes, tokens and model calls."""

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.eval.budget import BudgetSpent
from homewatt.eval.evaluations import (
    ARCHIVE,
    PREFIX,
    READINGS,
    REPORT,
    SUMMARY,
    Evaluation,
    find_evaluation,
)
from homewatt.eval.matrix import Cell, HomeFiles, Matrix, Plan, cells_of
from homewatt.eval.model_roles import assign_models
from homewatt.eval.reporting.summary_format import Agreements, Summary
from homewatt.eval.runs import Run
from homewatt.eval.study.definitions import definitions
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.records import NEW, Delete, Put
from homewatt.shared.skills import Download, Input, Nothing, Upload, skill
from homewatt.shared.workflow import fan_out
from homewatt.shared.workflow.work import Progress

ROUTE = "/v1/evaluations"
OUT_OF_TOKENS = "The token budget was spent. Resume with a larger `token_budget`."
_MOST_LISTED = 50


class EvaluationRequest(Matrix, HomeFiles):
    concurrency: int = Field(10, ge=1, le=40, description="At most this many runs at once.")


class EvaluationId(Input):
    id: str


class Resumption(EvaluationId):
    token_budget: int | None = Field(None, ge=1, le=10**10, description="A new total.")


class Ratings(EvaluationId):
    file: Upload = Field(description="rating/ratings.csv, filled in: a row for each run and coder.")


class EvaluationView(Progress):
    id: str
    created_at: AwareDatetime
    systems: list[str]
    user: str
    judge: str
    skipped: list[str]
    tokens_spent: int
    token_budget: int


class EvaluationList(BaseModel):
    evaluations: list[EvaluationView]


class CellOf(BaseModel):
    evaluation: str
    cell: Cell


@fan_out
def run_evaluation_cell(ctx: Context, item: CellOf) -> Run:
    from homewatt.eval.running import CellRunner

    evaluation = find_evaluation(ctx, item.evaluation).value
    runner = CellRunner(ctx, evaluation.plan, evaluation.household(ctx), evaluation.budget(ctx))
    try:
        return runner.run(item.cell)
    except BudgetSpent:
        run_evaluation_cell.cancel(ctx, evaluation.id, OUT_OF_TOKENS)
        raise Conflict(OUT_OF_TOKENS) from None


@run_evaluation_cell.when_over
def write_results(ctx: Context, job: str) -> None:
    from homewatt.eval.reporting.files import archive
    from homewatt.eval.reporting.report import report
    from homewatt.eval.reporting.summary import summarise
    from homewatt.eval.truth.digest import digest

    evaluation = find_evaluation(ctx, job).value
    outcomes = list(run_evaluation_cell.outcomes(ctx, job))
    runs = [outcome.result for outcome in outcomes if outcome.result]
    errors = [outcome.error for outcome in outcomes if outcome.error]
    planned, tokens = run_evaluation_cell.progress(ctx, job).total, evaluation.budget(ctx).spent
    summary = summarise(job, evaluation.plan, runs, errors, planned, tokens)
    known, files = definitions(evaluation.plan.matrix.definitions), evaluation.files(ctx)
    page = report(summary, runs, known)
    files.put(REPORT, page.encode())
    files.put(ARCHIVE, archive(summary, runs, page, digest(evaluation.household(ctx)), known))
    files.put(SUMMARY, summary.model_dump_json().encode())


@skill("write", f"POST {ROUTE}", scope="all", human_only=True)
def start_evaluation(ctx: Context, request: EvaluationRequest) -> EvaluationView:
    """Queue a matrix of simulated conversations: systems × personas × scenarios × runs."""
    from homewatt.eval.talking.sandbox import prepare

    matrix, skipped = assign_models(Matrix(**request.model_dump(include=set(Matrix.model_fields))))
    cells = cells_of(matrix, definitions(matrix.definitions))
    if not cells:
        why = "Skipped " + skipped[0] if skipped else "Only homewatt plays control scenarios."
        raise Invalid(f"There is nothing to run. {why} Add the system homewatt, or change that.")
    data, readings_csv = prepare(ctx, request)
    plan = Plan(matrix=matrix, data=data, caller=ctx.caller, skipped=skipped)
    evaluation = Evaluation(id=new_id(), created_at=ctx.now, plan=plan)
    evaluation.files(ctx).put(READINGS, readings_csv)
    run_evaluation_cell.start(
        ctx,
        evaluation.id,
        [CellOf(evaluation=evaluation.id, cell=cell) for cell in cells],
        concurrency=request.concurrency,
        also=[Put(PREFIX + evaluation.id, evaluation, NEW)],
    )
    return _view(ctx, evaluation)


@skill("read", f"GET {ROUTE}", scope="all", human_only=True)
def list_evaluations(ctx: Context, _: Nothing) -> EvaluationList:
    """The latest 50 evaluations, newest first."""
    latest = ctx.records.page(Evaluation, PREFIX, limit=_MOST_LISTED, descending=True)
    return EvaluationList(evaluations=[_view(ctx, found.value) for found in latest])


@skill("read", f"GET {ROUTE}/{{id}}", scope="all", human_only=True)
def get_evaluation(ctx: Context, which: EvaluationId) -> EvaluationView:
    """An evaluation's status and progress."""
    return _view(ctx, find_evaluation(ctx, which.id).value)


@skill("write", f"POST {ROUTE}/{{id}}/cancel", scope="all", human_only=True)
def cancel_evaluation(ctx: Context, which: EvaluationId) -> EvaluationView:
    """Start no more runs, and report on those that have finished."""
    evaluation = find_evaluation(ctx, which.id).value
    run_evaluation_cell.cancel(ctx, evaluation.id)
    return _view(ctx, evaluation)


@skill("write", f"POST {ROUTE}/{{id}}/resume", scope="all", human_only=True)
def resume_evaluation(ctx: Context, request: Resumption) -> EvaluationView:
    """Carry on with the runs that have no result."""
    found = find_evaluation(ctx, request.id)
    if request.token_budget:
        found.value.plan.matrix.token_budget = request.token_budget
        ctx.commit(Put(found.key, found.value, found.version))
    run_evaluation_cell.resume(ctx, found.value.id)
    return _view(ctx, found.value)


@skill("write", f"DELETE {ROUTE}/{{id}}", scope="all", human_only=True)
def delete_evaluation(ctx: Context, which: EvaluationId) -> EvaluationView:
    """Delete an evaluation, with its results and its copy of the readings."""
    evaluation = _over(ctx, which.id)
    view, files = _view(ctx, evaluation), evaluation.files(ctx)
    for name in files.keys():  # noqa: SIM118
        files.delete(name)
    ctx.commit(Delete(PREFIX + evaluation.id), Delete(evaluation.budget(ctx).key))
    run_evaluation_cell.delete(ctx, evaluation.id)
    return view


@skill("read", f"GET {ROUTE}/{{id}}/results", scope="all", human_only=True)
def get_evaluation_results(ctx: Context, which: EvaluationId) -> Summary:
    """Each metric by system and by cell, with intervals and tests between systems."""
    return Summary.model_validate_json(_over(ctx, which.id).file(ctx, SUMMARY))


@skill("read", f"GET {ROUTE}/{{id}}/report", scope="all", human_only=True)
def get_evaluation_report(ctx: Context, which: EvaluationId) -> Download:
    """The report, as one HTML file."""
    content = _over(ctx, which.id).file(ctx, REPORT)
    return Download(name=REPORT, media_type="text/html", content=content)


@skill("read", f"GET {ROUTE}/{{id}}/files", scope="all", human_only=True)
def get_evaluation_files(ctx: Context, which: EvaluationId) -> Download:
    """The summary, the report, every run and the sheets for coders, as a zip file."""
    content = _over(ctx, which.id).file(ctx, ARCHIVE)
    return Download(
        name=f"evaluation-{which.id}.zip", media_type="application/zip", content=content
    )


@skill("read", f"POST {ROUTE}/{{id}}/agreement", scope="all", human_only=True)
def measure_agreement(ctx: Context, ratings: Ratings) -> Agreements:
    """How far the judge agrees with coders: ICC(2,1), Cohen's kappa and mean absolute error."""
    from homewatt.eval.reporting.agreement import agreement

    outcomes = run_evaluation_cell.outcomes(ctx, _over(ctx, ratings.id).id)
    return agreement(ratings.file.content, [each.result for each in outcomes if each.result])


def _over(ctx: Context, evaluation_id: str) -> Evaluation:
    evaluation = find_evaluation(ctx, evaluation_id).value
    if not run_evaluation_cell.progress(ctx, evaluation.id).is_over:
        raise Conflict("The evaluation is still running. Wait for it to finish, or cancel it.")
    return evaluation


def _view(ctx: Context, evaluation: Evaluation) -> EvaluationView:
    matrix = evaluation.plan.matrix
    return EvaluationView(
        **dict(run_evaluation_cell.progress(ctx, evaluation.id)),
        id=evaluation.id,
        created_at=evaluation.created_at,
        systems=[*matrix.systems],
        user=str(matrix.user_model),
        judge=str(matrix.judge_model),
        skipped=evaluation.plan.skipped,
        tokens_spent=evaluation.budget(ctx).spent,
        token_budget=matrix.token_budget,
    )
