"""Reading a load that is given by its power and hours, or by its kWh."""

from homewatt.router.understanding.questions.what_ifs.habits import (
    SEASON_MONTHS,
    hours_of,
    kw_of,
    old_and_new,
    things_in,
)
from homewatt.router.understanding.questions.what_ifs.prices import final_sums
from homewatt.router.understanding.questions.what_ifs.slots import TIMES_A_YEAR, Slots, months_named
from homewatt.router.understanding.questions.what_ifs.tagging import Tag


def read_run(slots: Slots) -> None:
    """Of two figures for one thing, the difference is priced."""
    message, fields = slots.message, slots.fields
    message.read.update([*things_in(message), *message.all("UNPRICED")])
    if message.cue("stops") or message.has(r"less|fewer|cut\w*|sav\w+|go down|drop"):
        fields["stops"] = True
    powers = slots.amounts("kw", "w")
    lengths = slots.amounts("hours", "minutes", or_bare=slots.awaits == "hours")
    windows = [tag for tag in message.all("TIME") if tag.hours and tag.value != "vague"]
    _figure(slots, "amount", {tag: kw_of(tag) for tag in powers})
    _figure(slots, "hours", {tag: hours_of(tag) for tag in lengths or windows})
    if "hours" not in fields and message.has(r"averag\w+|constant\w*|always|all day|non-?stop"):
        fields |= {"hours": 24, "times_a_year": 365}
    energies = {t: t.number * TIMES_A_YEAR.get(t.per, 1) for t in slots.amounts("kwh")}
    _figure(slots, "kwh", energies)
    for tag in slots.amounts("") if slots.awaits == "kw" else ():
        slots.put(fields, tag, amount=tag.number / 1000)
    if any(tag.per for tag in energies):
        fields["times_a_year"] = 1
    elif per := next(
        (t.per for t in lengths if t.per),
        "day" if message.has("a day") or slots.awaits == "hours" or bool(windows) else "",
    ):
        fields["times_a_year"] = TIMES_A_YEAR.get(per)
    for tag in slots.amounts("days", "runs", "months"):
        if tag.value != "months" and tag.per in TIMES_A_YEAR:
            slots.put(fields, tag, times_a_year=tag.number * TIMES_A_YEAR[tag.per])
        elif tag.value == "months" and fields.get("times_a_year"):
            slots.put(fields, tag, times_a_year=round(fields["times_a_year"] * tag.number / 12, 2))
            message.take("SEASON")
    for tag in message.all("DAYS")[:1] if fields.get("times_a_year") else ():
        days = {"weekday": 5, "weeknight": 5, "weekend": 2}.get(message.words(tag).rstrip("s"))
        share = (days or len(message.all("DAYS"))) / 7
        slots.put(fields, tag, times_a_year=round(fields["times_a_year"] * share))
        message.take("DAYS")
    if message.has("still"):
        fields.pop("stops", None)
    seasons = [t for t in message.all("SEASON") if t not in message.read]
    if seasons and fields.get("times_a_year", 0) > 1 and not slots.is_follow_up:
        is_long = message.words(seasons[0]).startswith(("summer", "winter"))
        months = months_named(message) or (SEASON_MONTHS if is_long else 1)
        slots.put(fields, seasons[0], times_a_year=round(fields["times_a_year"] * months / 12))
    for tag in message.all("TIME")[:1]:
        if tag.value != "until":
            slots.put(fields, tag, hour=tag.number)
    for tag in final_sums(slots) if fields.get("stops") else ():
        slots.put(fields, tag, price=tag.number)


def _figure(slots: Slots, name: str, values: dict[Tag, float]) -> None:
    message, fields = slots.message, slots.fields
    old, new = old_and_new(message, list(values)) if len(values) > 1 else (None, list(values))
    if old and new and message.cue("swaps"):  # the new one is the thriftier, whichever is first
        old, *new = sorted(values, key=lambda tag: -values[tag])
        message.read.add(old)
    before = values[old] if old else 0
    if not old and new and message.after(r"(?:cut|reduc|drop|shorten)\w*(?: \w+){0,3} to", new[0]):
        before = fields.get(name, 0)
    for tag in new:
        slots.put(fields, tag, **{name: abs(values[tag] - before)})
        if before:
            fields["stops"] = values[tag] < before
