"""Changing the home by what a person told. A tariff is shown before it is kept."""

from homewatt.analysis.chat.calling import call
from homewatt.shared.context import Context
from homewatt.shared.contracts.questions import (
    GiveTariff,
    NameCircuit,
    NameDate,
    SetBudget,
    TellHome,
)
from homewatt.shared.contracts.turns import Answer


def name_circuit(ctx: Context, told: NameCircuit) -> Answer:
    result = call(ctx, "change_circuit", **told.model_dump(exclude={"kind"}))
    return Answer(text=result.summary, verbatim=True, suggestions=["What uses the most energy?"])


def remember(ctx: Context, told: SetBudget | NameDate | TellHome) -> Answer:
    match told:
        case SetBudget(amount=None):
            result, following = call(ctx, "remove_budget"), "What will my bill be this month?"
        case SetBudget():
            result, following = (
                call(ctx, "set_budget", amount=told.amount),
                "How can I lower my bill?",
            )
        case NameDate():
            result = call(ctx, "name_date", name=told.name, on=told.on)
            following = f"What effect did {told.name} have?"
        case TellHome():
            result, following = (
                call(ctx, "set_equipment", **told.has),
                "Where does my power go?",
            )
    return Answer(text=result.summary, facts=result.facts, verbatim=True, suggestions=[following])


def give_tariff(ctx: Context, told: GiveTariff) -> Answer:
    given = told.model_dump(exclude={"kind", "keep", "bill_days"})
    if told.bill_days:
        given |= {"from": told.bill_days.first, "to": told.bill_days.last}
    result = call(ctx, "keep_drafted_tariff" if told.keep else "draft_tariff", **given)
    answer = Answer(text=result.summary, notes=result.notes, facts=result.facts, verbatim=True)
    if told.keep:
        answer.suggestions = ["What was my last bill?", "How can I lower my bill?"]
    else:
        answer.text += "\n\nNothing is stored yet. Shall I keep this as your tariff?"
        answer.asks, answer.awaits, answer.suggestions = True, "yes", ["Yes", "No"]
        answer.request = told.model_copy(update={"keep": True})
    return answer
