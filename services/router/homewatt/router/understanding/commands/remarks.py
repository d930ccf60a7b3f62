"""Whether a remark beside an order may be set aside. If it might change the order, it may not."""

from itertools import pairwise

from homewatt.router.understanding.commands.tagging import SCENERY, Clause, is_same_device
from homewatt.router.understanding.commands.vocabulary import pattern
from homewatt.shared.contracts.commands import STOPPING, Order

_REASONS = ("because", "since", "as")
_SETTING_UNITS = (None, "F", "C", "degrees", "%", "kW", "W", "rpm")


def unsettling(clauses: list[Clause], orders: list[Order], *, follows: bool = False) -> list[str]:
    """An order overrules what was said before it. With `follows`, it came in an earlier message."""
    found = []
    for clause, following in pairwise([*clauses, Clause("")]):
        is_supposed = following.joint == "then" and clause.holds("perhaps")
        follows = follows or clause.role == "order"
        is_remark = clause.role == "background" or (
            clause.role == "negation" and clause.opens("subject") and not clause.timing.is_said
        )
        is_adverbial = clause.role == "background" and (
            clause.opens("subordinator") or (clause.opens("preposition") and not clause.is_stated)
        )
        runs_into_it = following.role == "order" and not following.joint and not clause.unread
        is_adverbial |= bool(is_remark and runs_into_it and clause.timing.weekdays)
        is_first_step = following.joint == "then" and clause.role in ("background", "question")
        is_adverbial |= bool(is_first_step and clause.timing.minutes)
        if is_adverbial or is_supposed or (follows and is_remark and _bears(clause, orders)):
            found.append(clause.text)
    return found


def _bears(clause: Clause, orders: list[Order]) -> bool:
    is_other = clause.device and not any(is_same_device(clause.device, o.device) for o in orders)
    is_wanted = clause.holds("liking") or clause.amounts or clause.joint in ("and", "then")
    if is_other and clause.is_stated and not is_wanted:
        return False  # "the washer finishes at 3"
    if clause.holds("reservation") or clause.has("restore"):
        return True
    if clause.joint in _REASONS or (clause.holds("unconcerned") and not clause.amounts):
        return False
    if clause.joint in ("but", "although") or _denies(clause, orders):
        return True
    if clause.holds("report") and not clause.holds("liking"):
        return False
    is_choice = is_other or (clause.options and (clause.holds("liking") or not clause.is_stated))
    return bool(is_choice) or _has_other_figure(clause, orders) or _has_its_time(clause, orders)


def _denies(clause: Clause, orders: list[Order]) -> bool:
    """In "turn it off, we don't need it" the negation is only the reason."""
    if not clause.holds("denial") or clause.has("back"):
        return False
    if clause.holds("refusal"):
        return True
    is_reason = clause.timing.is_said or all(order.verb in STOPPING for order in orders)
    return bool(clause.device or clause.has("it")) and not is_reason


def _has_other_figure(clause: Clause, orders: list[Order]) -> bool:
    """One that counts something, as in "8 guests", is no setting."""
    ordered = {amount.value for order in orders for amount in order.amounts}
    nouns = [words for words in clause.unread if not pattern("finite").match(words)]
    return any(
        amount.value not in ordered
        and not any(f"{amount.value:g} {noun}" in clause.text for noun in nouns)
        and amount.unit in _SETTING_UNITS
        for amount in clause.amounts
    )


def _has_its_time(clause: Clause, orders: list[Order]) -> bool:
    """A time is someone else's only if the clause says whose: "the guests come at 7"."""
    timing = clause.timing.model_copy(update={"now": False, "prices": None})
    if not (timing.is_said or clause.has("later", "earlier", "delay", "occasion")):
        return False
    if (clause.device or clause.has("it")) and clause.says_what and not clause.has("leaving"):
        return True
    is_exact = timing.has_hours or timing.is_stretch or timing.by or timing.weekdays
    if clause.opens("pointer") and (is_exact or not clause.unread):
        return not clause.has("feels_hot", "feels_cold")
    if clause.has(*SCENERY):
        return False
    is_timed = all(order.timing.has_hours for order in orders)
    return clause.holds("liking") or not (is_timed or (clause.unread and "need" not in clause.text))
