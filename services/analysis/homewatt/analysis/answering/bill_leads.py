"""What a question wants of some bills, in place of their general summary."""

from homewatt.analysis.answering.calls import OVER, UNDER
from homewatt.analysis.answering.particulars import Particulars
from homewatt.analysis.billing.statements import Bills, BillView
from homewatt.shared import wording
from homewatt.shared.language import Period
from homewatt.shared.results import Fact

UNIT_PRICE = (
    r"\b(?:average|effective|overall|all[- ]in|blended)\b.*\b(?:(?:per|a|each) kwh|rate"
    r"|unit price)\b"
    r"|\b(?:per|a|each) kwh\b.*\b(?:average|overall|all[- ]in)\b"
)
TIERS_REACHED = r"\b(?:did|have|was|were|hit|reach\w*|into)\b.*\btiers?\b"
_LIST = r"\b(?:list|each|every|all (?:my|our|the))\b|\b(?:by|to) month\b|\bshow\b.*\bbills\b"
_ITEMS = r"\bitemi[sz]|\bline items|\bbreak ?down|\bbreak \w+(?: \w+)* down"
_MOST_LISTED = 24
# An hour lost from a month's readings does not stop it being the dearest or the cheapest.
_WHOLE_PERCENT = 99


def narrow_bills(result: Bills, asked: Particulars) -> None:
    whole = [bill for bill in result.bills if bill.coverage_percent >= _WHOLE_PERCENT]
    bought_kwh, limit = sum(bill.import_kwh for bill in result.bills), asked.amount("money")
    currency, opening = result.currency, result.summary.partition(". ")[0].removesuffix(".") + "."
    if result.total and bought_kwh and asked.says(UNIT_PRICE):
        price = round(result.total / bought_kwh, 4)
        result.facts.insert(0, Fact(name="mean price", value=price, unit=f"{currency}/kWh"))
        result.summary = (
            f"On average you paid {wording.money(price, currency, 3)} for each kWh that you "
            f"bought, with every charge and credit counted. {opening}"
        )
    elif len(result.bills) == 1 and asked.says(f"{TIERS_REACHED}|{_ITEMS}"):
        _itemise(result, opening)
    elif len(result.bills) < 2:
        return
    elif limit and asked.says(f"{OVER}|{UNDER}"):
        under = asked.says(UNDER)
        found = (
            [b for b in whole if b.total < limit]
            if under
            else [b for b in result.bills if b.total > limit]
        )
        result.facts.insert(0, Fact(name="bills beyond the limit", value=len(found), unit="bills"))
        lead = f"Bills {'under' if under else 'over'} {wording.money(limit, currency)}: "
        _list(result, f"{lead}{len(found)} of {len(result.bills)}.", found)
    elif asked.measure in ("highest", "lowest") and len(whole) > 1:
        ranked = sorted(whole, key=lambda bill: bill.total, reverse=asked.measure == "highest")
        if asked.count:
            _list(result, f"Your {asked.measure} bills:", ranked[: asked.count])
        else:
            _lead(result, asked.measure, ranked[0].total, f", for {_name(ranked[0])}. {opening}")
    elif asked.measure == "daily_mean" and len(whole) > 1 and not asked.says(r"\b(?:each|every)\b"):
        _lead(result, "average", round(sum(b.total for b in whole) / len(whole), 2), f". {opening}")
    elif asked.says(_LIST):
        _list(result, opening, result.bills[-_MOST_LISTED:])


def _name(bill: BillView) -> str:
    return Period(bill.first, bill.last).label


def _lead(result: Bills, name: str, total: float, rest: str) -> None:
    result.summary = f"Your {name} monthly bill was {wording.money(total, result.currency)}{rest}"
    result.facts.insert(0, Fact(name=f"{name} bill", value=total, unit=result.currency))
    if _drop_partial_notes(result):
        result.notes.append("Bills for part of a month are not ranked or averaged.")


def _list(result: Bills, lead: str, bills: list[BillView]) -> None:
    lines = [
        f"- {_name(bill)}: {wording.money(bill.total, result.currency)}"
        + f" (partial: {bill.coverage_percent:g}% measured)" * bill.partial
        for bill in bills
    ]
    result.summary = "\n".join([lead, "", *lines]).strip()
    result.facts += [Fact(name=_name(b), value=b.total, unit=result.currency) for b in bills]
    _drop_partial_notes(result)


def _itemise(result: Bills, opening: str) -> None:
    lines = []
    for line in result.bills[0].lines:
        energy = f", {wording.kwh(line.quantity or 0)}" * (line.unit == "kWh")
        lines.append(f"- {line.name}{energy}: {wording.money(line.amount, result.currency)}")
        result.facts.append(Fact(name=line.name, value=line.amount, unit=result.currency))
    result.summary = "\n".join([opening, "", *lines])


def _drop_partial_notes(result: Bills) -> bool:
    notes = result.notes
    result.notes = [note for note in notes if " is partial" not in note]
    return len(result.notes) < len(notes)
