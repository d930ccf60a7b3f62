"""The device that an order means when it names none."""

from homewatt.router.understanding.commands.tagging import Clause, kinds_of
from homewatt.router.understanding.said import Thread
from homewatt.shared.contracts.commands import Order
from homewatt.shared.domain.language import Words
from homewatt.shared.domain.language.things import read_things

_HEAT_STORES = {"hvac", "water_heater", "refrigerator", "freezer"}
_OF_THE_AIR = {"heat", "cool", "fan", "fan_only"}


def spoken_of(last: Thread | None) -> list[str]:
    """What "it" would mean at the start of a message."""
    if last is None or last.things:
        return last.things if last else []
    words = Words(last.message)
    return [words.text[span.start : span.end] for span in read_things(words)]


def fill_in(clauses: list[Clause], last: Thread | None) -> None:
    """With what was last spoken of, unless the order's own words point elsewhere."""
    before = spoken_of(last)
    lately, ordered = before[0] if len(before) == 1 else "", ""
    denied = [c for c in clauses if c.role == "negation" and c.verb in ("on", "off")]
    for clause in clauses:
        if denied and clause.has("only") and clause.device and not clause.says_what:
            clause.tags[denied[0].verb] = ""  # "don't start the dryer, just the washer"
        is_vague = not (clause.device or clause.has("every"))
        is_general = clause.has("save", "plan") and not clause.has("it")
        is_order = clause.role == "order" and (clause.says_what or clause.is_imperative)
        if is_order and is_vague and not is_general:
            meant = _obvious(clause, lately)
            clause.device = "" if meant == ordered else meant  # it goes on about that order
        is_of_charge = any(each.unit in ("%", "miles") for each in clause.amounts)
        if clause.device and clause.role not in ("negation", "sparing"):
            lately = clause.device
            ordered = lately if clause.role == "order" else ordered
        elif is_of_charge and not is_order:
            lately = lately or "car"


def complaint(clauses: list[Clause], last: Thread | None) -> Order | None:
    """Such as "I'm freezing". "It's hot outside" is only a remark."""
    tanks = [name for name in spoken_of(last) if "water_heater" in kinds_of(name)]
    for clause in clauses:
        is_own = clause.role == "background" and (not clause.unread or clause.has("air"))
        is_felt = clause.has("feels_hot") != clause.has("feels_cold")
        if is_own and is_felt and not (clause.timing.is_said or " not " in clause.text):
            verb = "cooler" if clause.has("feels_hot") else "warmer"
            is_of_tank = tanks and not (clause.has("air") or clause.core.startswith(("i'", "we")))
            device = clause.device or (tanks[0] if is_of_tank else "thermostat")
            return Order.model_validate({"device": device, "verb": verb})
    return None


def _obvious(clause: Clause, lately: str) -> str:
    kinds, units = kinds_of(lately), {amount.unit for amount in clause.amounts}
    if clause.has("air") or _OF_THE_AIR.intersection(clause.options):
        return lately if "hvac" in kinds else "thermostat"
    if clause.has("warmer", "cooler", "heat", "temperature") or units & {"F", "C", "degrees"}:
        return lately if kinds & _HEAT_STORES or (lately and not kinds) else "thermostat"
    if "reserve" in clause.options:
        return lately if "battery" in kinds else "battery"
    if clause.has("charge") or units & {"%", "kWh"} or ("limit" in clause.options and not lately):
        is_store = "ev_charger" in kinds or ("battery" in kinds and clause.has("it"))
        return lately if is_store else "car"
    return lately or ("thermostat" if None in units else "")
