"""Advice that leads with the part that was asked about."""

from dataclasses import replace

from homewatt.analysis.answering.particulars import Particulars
from homewatt.analysis.circuits import circuit_kind
from homewatt.analysis.insight.subjects import spoken
from homewatt.analysis.skills.what_if import advise_savings
from homewatt.analysis.what_if.advice import Advice, Item
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.home import Home
from homewatt.shared.results import Fact, Result
from homewatt.shared.skills import Nothing

_KINDS_ASKED_FOR = {
    r"\bpeak\b|\bshift": ("peak hours", ("shift",)),
    r"\bstandby|\balways[- ]on|\bphantom|\bvampire": ("standby power", ("always_on",)),
    r"\bupgrad|\breplac|\bretrofit|\bbuy\b|\binvest|\bpay ?back"
    r"|\bfor itself|\bbreak even|\bmodels\b": (
        "upgrades",
        ("equipment", "solar"),
    ),
}


_PURCHASE_CAUTIONS = {
    "renter": "As you rent, these would need your landlord.",
    "no_budget": "These cost money up front. Ask me about rebates, or for steps that are free.",
}


def advice_about(result: Advice, asked: Particulars, ctx: Context) -> Result:
    home, currency = ctx.home, ctx.home.currency
    subject, items = _chosen(result.items, asked)
    # A profile keeps purchases out of general advice, but not from someone who asks for them.
    barred = [name for name in home.profile.constraints if name in _PURCHASE_CAUTIONS]
    cautions = [_PURCHASE_CAUTIONS[name] for name in barred if subject == "upgrades"]
    if cautions:
        kept = [name for name in home.profile.constraints if name not in barred]
        profile = home.profile.model_copy(update={"constraints": kept})
        free_to_buy = replace(ctx, home_if_any=home.model_copy(update={"profile": profile}))
        result = advise_savings(free_to_buy, Nothing())
        subject, items = _chosen(result.items, asked)
    if not subject:
        result.summary += _for_priorities(result.items, asked, home)
        return result
    if not items:
        lead = f"I found no clear saving on {subject} in your readings."
        result.summary = f"{lead} {result.summary}"
        return result
    items.sort(key=lambda item: -item.yearly_saving_alone)
    steps = [
        f"- {item.title}: {wording.money(item.yearly_saving_alone, currency)} a year"
        + _purchase(item, currency)
        for item in items
    ]
    others = {item.assumption for item in result.items} - {item.assumption for item in items}
    notes = [
        note.replace(" Each saving is on top of those before it.", "") for note in result.notes
    ]
    return Result(
        summary="\n\n".join(
            [f"For {subject}, each of these would save on its own:", "\n".join(steps), *cautions]
        ),
        facts=[Fact(name=i.title, value=i.yearly_saving_alone, unit=currency) for i in items],
        notes=[note for note in notes if note not in others],
    )


def _purchase(item: Item, currency: str) -> str:
    if not item.assumed_price or item.yearly_saving_alone <= 0:
        return " (needs a purchase)" * item.needs_purchase
    price = wording.money(item.assumed_price, currency, 0)
    years = wording.count(max(1, round(item.assumed_price / item.yearly_saving_alone)), "year")
    return f". At an assumed {price} fitted, before rebates, it pays for itself in about {years}."


def _chosen(items: list[Item], asked: Particulars) -> tuple[str, list[Item]]:
    if asked.circuits:
        names = [spoken(name) for name in asked.circuits]
        kinds = {circuit_kind(name) for name in asked.circuits} - {None}
        return "the " + wording.listing(names), [
            item
            for item in items
            if ("hvac" if item.kind == "setpoint" else circuit_kind(item.title)) in kinds
            or any(name.lower() in item.title.lower() for name in names)
        ]
    for pattern, (subject, wanted) in _KINDS_ASKED_FOR.items():
        if asked.says(pattern) and not asked.says(r"\b(?:can't|cannot|without|no)\b"):
            return subject, [item for item in items if item.kind in wanted]
    return "", []


def _for_priorities(items: list[Item], asked: Particulars, home: Home) -> str:
    def titles(*kinds: str) -> str:
        named = [item.title[0].lower() + item.title[1:] for item in items if item.kind in kinds]
        return wording.listing(named[:3])

    priorities, sentences = home.profile.priorities, []
    is_green = "environment" in priorities or asked.says(r"\bcarbon|\bgreen|\bemissions|\bplanet")
    if is_green and (steps := titles("setpoint", "always_on", "equipment", "solar")):
        sentences.append(f"For emissions, favour the steps that cut what you buy: {steps}.")
    if "comfort" in priorities and titles("setpoint"):
        sentences.append(
            "Only the thermostat steps touch your comfort; the rest work without them."
        )
    if "convenience" in priorities and titles("shift"):
        sentences.append("A plan can move loads for you: ask me to plan your devices.")
    return "\n\n" + " ".join(sentences) if sentences else ""
