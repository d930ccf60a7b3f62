"""Advice that leads with the part that was asked about."""

from collections.abc import Sequence
from dataclasses import replace

from homewatt.analysis.chat.calling import call_for
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.study.subjects import spoken
from homewatt.analysis.what_if.advice import STACKED, Advice, Item, KwhItem
from homewatt.analysis.what_if.measures import Kind
from homewatt.shared.context import Context
from homewatt.shared.contracts.questions import Advise
from homewatt.shared.domain import wording
from homewatt.shared.home import Home
from homewatt.shared.results import Fact, Result

_KINDS_ASKED_FOR = {
    "peak": ("peak hours", ("shift",)),
    "standby": ("standby power", ("always_on",)),
    "upgrades": ("upgrades", ("equipment", "solar")),
}
_PURCHASE_CAUTIONS = {
    "renter": "As you rent, these would need your landlord.",
    "no_budget": "These cost money up front. Ask me about rebates, or for steps that are free.",
}
_HOW: dict[Kind, str] = {
    "always_on": (
        "Look for what stays warm or lit when nobody is using it: TV boxes, games consoles, "
        "computers, speakers, a spare fridge. Unplug them, or put them on a power strip with a "
        "switch. A plug-in meter shows what each one draws."
    ),
    "shift": "Use its timer or delayed start. Under Plans, I can work out the time to set.",
    "setpoint": "Move it by one degree, live with that for a week, and then move it again.",
    "tariff": "Only your utility can move you. Ask whether the plan is open to you, and its terms.",
    "equipment": "It pays best when the old one is near its end. Ask me about rebates first.",
    "solar": "Get two or three quotes, then tell me a size and a price to see the payback time.",
}


def advise(ctx: Context, asked: Advise) -> Result:
    home, currency = ctx.home, ctx.home.currency
    result = call_for(Advice, ctx, "advise_savings")
    if result.yearly_saving is None:  # with no tariff it is in kWh, and all of it is given
        return _one_step(result, result.kwh_items, asked.step, currency) if asked.step else result
    subject, items = _chosen(result.items, asked)
    # A profile keeps purchases out of general advice, but not from someone who asks for them.
    barred = [name for name in home.profile.constraints if name in _PURCHASE_CAUTIONS]
    cautions = [_PURCHASE_CAUTIONS[name] for name in barred if subject == "upgrades"]
    if cautions:
        kept = [name for name in home.profile.constraints if name not in barred]
        profile = home.profile.model_copy(update={"constraints": kept})
        free_to_buy = replace(ctx, home_if_any=home.model_copy(update={"profile": profile}))
        result = call_for(Advice, free_to_buy, "advise_savings")
        subject, items = _chosen(result.items, asked)
    items.sort(key=lambda item: -item.yearly_saving_alone)
    if asked.step:
        return _one_step(result, items or result.items, asked.step, currency, alone=bool(items))
    if not subject:
        result.summary += _for_priorities(result.items, asked, home)
        return result
    if not items:
        lead = f"I found no clear saving on {subject} in your readings."
        result.summary = f"{lead} {result.summary}"
        return result
    steps = [
        f"- {item.title}: {wording.money(item.yearly_saving_alone, currency)} a year"
        + (" (from an estimate of its use)" if item.estimated else "")
        + _purchase(item, currency)
        for item in items
    ]
    others = {item.assumption for item in result.items} - {item.assumption for item in items}
    lead = f"{result.caution} For {subject}, each of these would save on its own:".lstrip()
    return Result(
        summary="\n\n".join([lead, "\n".join(steps), *cautions]),
        facts=[Fact(name=i.title, value=i.yearly_saving_alone, unit=currency) for i in items],
        notes=[note for note in result.notes if note not in (*others, STACKED)],
    )


def _one_step(
    advice: Advice, items: Sequence[Item | KwhItem], step: int, currency: str, alone: bool = False
) -> Result:
    """Its saving as the list gave it, how to go about it, and what the figure rests on."""
    if not items:
        return advice
    if step > len(items):
        return Result(summary=f"I found only {wording.count(len(items), 'step')} worth taking.")
    item = items[step - 1]
    if isinstance(item, Item):
        saving, unit = item.yearly_saving_alone if alone else item.yearly_saving, currency
        worth = wording.money(saving, currency)
    else:
        saving, unit, worth = item.yearly_kwh, "kWh", f"{item.yearly_kwh:,.0f} kWh"
    after = ", after the steps before it" if step > 1 and not alone else ""
    return Result(
        summary=f"{item.title}: that would save about {worth} a year{after}. {_HOW[item.kind]}\n\n"
        f"{item.assumption} {advice.caution}".rstrip(),
        facts=[Fact(name=item.title, value=saving, unit=unit)],
    )


def _purchase(item: Item, currency: str) -> str:
    if not item.assumed_price or item.yearly_saving_alone <= 0:
        return " (needs a purchase)" if item.needs_purchase else ""
    price = wording.money(item.assumed_price, currency, 0)
    years = wording.count(max(1, round(item.assumed_price / item.yearly_saving_alone)), "year")
    return f". At an assumed {price} fitted, before rebates, it pays for itself in about {years}."


def _chosen(items: list[Item], asked: Advise) -> tuple[str, list[Item]]:
    if asked.of:
        names = [spoken(name) for name in asked.of]
        kinds = {circuit_kind(name) for name in asked.of} - {None}
        return "the " + wording.listing(names), [
            item
            for item in items
            if ("hvac" if item.kind == "setpoint" else circuit_kind(item.title)) in kinds
            or any(name.lower() in item.title.lower() for name in names)
        ]
    subject, wanted = _KINDS_ASKED_FOR.get(asked.about or "", ("", ()))
    return subject, [item for item in items if item.kind in wanted]


def _for_priorities(items: list[Item], asked: Advise, home: Home) -> str:
    def titles(*kinds: str) -> str:
        named = [item.title[0].lower() + item.title[1:] for item in items if item.kind in kinds]
        return wording.listing(named[:3])

    priorities, sentences = home.profile.priorities, []
    is_green = "environment" in priorities or asked.about == "carbon"
    if is_green and (steps := titles("setpoint", "always_on", "equipment", "solar")):
        sentences.append(f"For emissions, favour the steps that cut what you buy: {steps}.")
    if "comfort" in priorities and titles("setpoint"):
        sentences.append(
            "Only the thermostat steps touch your comfort; the rest work without them."
        )
    if "convenience" in priorities and titles("shift"):
        sentences.append("A plan can move loads for you: ask me to plan your devices.")
    return "\n\n" + " ".join(sentences) if sentences else ""
