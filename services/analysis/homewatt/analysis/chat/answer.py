"""From a typed request to its answer, or to the reason why there is none."""

from homewatt.analysis.billing.ranking import Ranking
from homewatt.analysis.chat import advice, changes, home_changes, tariff, topics, what_ifs
from homewatt.analysis.chat.calling import call
from homewatt.analysis.query.answering import QueryResult
from homewatt.analysis.what_if.advice import Advice
from homewatt.analysis.what_if.outcome import WhatIf as Priced
from homewatt.shared.context import Context
from homewatt.shared.contracts.query import Days, Query, Scope
from homewatt.shared.contracts.questions import (
    Advise,
    Analyse,
    AskTariff,
    GiveTariff,
    NameCircuit,
    NameDate,
    SetBudget,
    TellHome,
)
from homewatt.shared.contracts.requests import AnyRequest
from homewatt.shared.contracts.turns import Answer, Need
from homewatt.shared.contracts.what_ifs import WhatIf
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Refusal

_SAVE, _TOP = "How can I lower my bill?", "What uses the most energy?"
_PLAN = "Plan my devices for tonight"
_NEXT_STEPS = {
    "energy": ["What did that cost?", "How does that compare with the period before?", _TOP],
    "appliances": ["Which appliances cost the most?", _SAVE],
    "peak_hours": ["What would I save by moving loads off-peak?", "What are my rates?"],
    "bill": ["Why did that bill change?", _SAVE],
    "bill_change": [_SAVE, "Were there any unusual days?"],
    "tariff": ["How much do I use in peak hours?", "Would another tariff be cheaper?"],
    "solar": ["Would a battery pay off?", "How can I make better use of my solar?"],
    "move": [_PLAN, _SAVE],
    "advise": [_PLAN, "Would another tariff be cheaper?"],
    "data": ["Give me an overview of my energy use", _TOP],
}
_WHOLE_HOME_CLUES = ["What is my always-on load?", "Show my daily load profile"]
# The refusals' own words name terminal commands, so chat says what is lacking in its own.
_LACKING: dict[str, tuple[Need, str]] = {
    "NO_DATA": ("readings", "I have no readings of your home's use yet. Import a meter file."),
    "NO_TARIFF": (
        "tariff",
        "That takes prices, and I have no tariff for it. Tell me yours, such as “15 cents a kWh "
        "plus $10 a month”, or set it up in full.",
    ),
    "NO_LOCATION": ("weather", "That depends on where you live. Give your home's location."),
    "NO_WEATHER": ("weather", "I need your home's location, or a weather file, for that."),
}


def answer(ctx: Context, request: AnyRequest | None) -> Answer:
    try:
        match request:
            case Query():
                result, subject = call(ctx, "run_query", **dict(request)), str(request.quantity)
            case Analyse():
                if narrowed := topics.without_what_it_cannot_apply(ctx, request):
                    return narrowed
                request = topics.with_its_dates(ctx, request)
                if request.topic == "before_after":
                    return changes.before_after(ctx, request)
                result, subject = topics.analyse(ctx, request), request.topic
            case AskTariff():
                result, subject = tariff.explain_part(ctx, request), request.kind
            case WhatIf():
                result, subject = what_ifs.price_change(ctx, request), request.change
            case Advise():
                result, subject = advice.advise(ctx, request), request.kind
            case NameCircuit():
                return home_changes.name_circuit(ctx, request)
            case SetBudget() | NameDate() | TellHome():
                return home_changes.remember(ctx, request)
            case GiveTariff():
                return home_changes.give_tariff(ctx, request)
            case _:  # an open question, which only a model can take up
                return Answer(
                    text="I can't answer that as one question. Which part first?", asks=True
                )
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        return _refused(ctx, request, refusal)
    if isinstance(result, Ranking) and result.alone:
        return Answer(text=result.summary, needs="plans", verbatim=True)
    text, picked = result.summary, result.picked if isinstance(result, QueryResult) else None
    if ctx.home.profile.level == "expert":
        parts = request.model_dump_json(exclude_defaults=True).replace("`", "")
        source = wording.listing(ctx.skills_run[1:]) or "your tariff"
        text += f"\n\nComputed by {source} from `{parts}`."
    is_in_kwh = isinstance(result, Advice | Priced) and result.yearly_saving is None
    return Answer(
        text=text,
        notes=result.notes,
        facts=result.facts,
        chart=result.chart,
        suggestions=what_ifs.next_steps(request) or _NEXT_STEPS.get(subject, [_SAVE, _TOP]),
        picked=picked,
        request=request,
        needs="tariff" if is_in_kwh else None,
    )


def _refused(ctx: Context, request: object, refusal: Refusal) -> Answer:
    if "latest_from" in refusal.fields:
        offer = f"What about {refusal.fields['latest_from']} to {refusal.fields['latest_to']}?"
        periods = request.periods if isinstance(request, Scope) else []
        ahead = "I can't see ahead. " if any(days.first > ctx.today for days in periods) else ""
        return Answer(text=ahead + refusal.detail, suggestions=[offer], offer=offer)
    if isinstance(request, WhatIf) and (question := what_ifs.question_back(refusal)):
        return question
    if refusal.code == "NO_TARIFF" and (offered := _in_place_of_prices(ctx, request)):
        return offered
    if refusal.code in _LACKING:
        need, text = _LACKING[refusal.code]
        return Answer(text=text if "`" in refusal.detail else refusal.detail, needs=need)
    if refusal.code == "NOT_METERED" and (offered := _in_place_of_output(ctx, request)):
        return offered
    clues = _WHOLE_HOME_CLUES if refusal.code == "NOT_METERED" else []
    return Answer(text=refusal.detail, suggestions=["What data do you have?", *clues])


def _in_place_of_output(ctx: Context, request: object) -> Answer | None:
    """A utility's file has no solar output, and its exports are the nearest thing."""
    if not (
        isinstance(request, Query) and request.of == ["solar"] and request.quantity == "energy"
    ):
        return None
    if request.less or request.out_of or (request.versus and request.versus.of):
        return None
    given = answer(ctx, request.model_copy(update={"of": ["export"]}))
    if not given.facts:
        return None
    given.text = (
        "Your meter does not see all that the panels make; your inverter's file would. This is "
        f"only the part that you sent to the grid. {given.text}"
    )
    return given


def _in_place_of_prices(ctx: Context, request: object) -> Answer | None:
    """With no tariff, a paper bill can be the first, and a cost is given in kWh."""
    if isinstance(request, Analyse) and request.amount and request.periods:
        told = GiveTariff(bill_total=request.amount, bill_days=request.periods[0])
        return answer(ctx, told)
    if isinstance(request, Analyse) and request.topic == "bill" and request.periods:
        request = Query(periods=request.periods, quantity="cost")
    if isinstance(request, Analyse) and request.topic == "bill_change" and request.periods:
        before = Period.of(request.periods[0]).previous()
        other = request.versus or Days.of(before)
        request = Query(periods=request.periods, quantity="cost", versus=Scope(periods=[other]))
    if not (isinstance(request, Query) and request.quantity == "cost"):
        return None
    in_kwh = request.model_copy(update={"quantity": "energy"})
    given = answer(ctx, in_kwh)
    if not given.facts:
        return None
    given.text = f"I have no tariff to price that with, so here it is in kWh. {given.text}"
    given.needs, given.suggestions = "tariff", [_TOP]
    return given
