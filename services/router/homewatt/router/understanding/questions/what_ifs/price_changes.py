"""Reading a change in what electricity costs."""

from homewatt.router.understanding.questions.what_ifs.habits import old_and_new
from homewatt.router.understanding.questions.what_ifs.slots import TIMES_A_YEAR, Slots, Unclear
from homewatt.router.understanding.questions.what_ifs.tagging import Tag

_FIXED_CHARGE = "fixed|base|service|standing|customer|fee"


def read_price_change(slots: Slots) -> None:
    message, fields = slots.message, slots.fields
    was_down = min(fields.get("amount") or 0, fields.get("per_kwh") or 0) < 0
    sign = -1 if (message.cue("falls") or was_down) and not message.cue("rises") else 1

    def signed(tag: Tag) -> float:
        rises, falls = (message.cue(way, message.phrase(tag)) for way in ("rises", "falls"))
        return tag.number * (sign if rises == falls else 1 if rises else -1)

    for tag in message.all("PEAK")[:1]:
        slots.put(fields, tag, priced=tag.value)
    for tag in slots.amounts("years", ""):
        # "In 5 years" has a unit, and "by 2035" has none.
        ahead = tag.number if tag.value else tag.number - slots.said.ctx.today.year
        if ahead > 0 and (tag.value or ahead < 100) and not message.before(tag, "ago"):
            slots.put(fields, tag, years=ahead)
    for tag in slots.amounts("percent", or_bare=slots.is_follow_up):
        is_yearly = tag.per == "year" or message.has("(?:every|each|per) year|annual\\w*")
        is_yearly |= "rise_percent" in fields
        is_yearly &= "priced" not in fields
        percent = signed(tag)
        if message.after("another|further", tag) and not is_yearly:
            percent = round((100 + fields.get("amount", 0)) * (100 + percent) / 100 - 100, 4)
        slots.put(fields, tag, **{"rise_percent" if is_yearly else "amount": percent})
    if "years" in fields and "rise_percent" not in fields and fields.get("amount"):
        if slots.is_follow_up:
            fields["rise_percent"] = fields.pop("amount")
        else:
            del fields["years"]
    rates = [t for t in slots.amounts("money") if t.per == "kwh" or (not t.per and t.number < 2)]
    rates = [t for t in rates if not message.says(message.phrase(t), _FIXED_CHARGE)]
    old, new = old_and_new(message, rates)
    for tag in new:
        if old:
            slots.put(fields, tag, per_kwh=round(tag.number - old.number, 5))
        elif message.after("to|hits?|reach\\w*|is|was|were|at", tag) or fields.get("level"):
            slots.put(fields, tag, level=tag.number)
        else:
            slots.put(fields, tag, per_kwh=signed(tag))
    fees = [t for t in slots.amounts("money") if message.says(message.phrase(t), _FIXED_CHARGE)]
    old, new = old_and_new(message, fees)
    for tag in new:
        more = tag.number - old.number if old else tag.number
        slots.put(fields, tag, per_month=more * TIMES_A_YEAR.get(tag.per, 12) / 12)
    message.read.update(t for t in message.all("FACTOR") if message.words(t) == "inflation")
    if not fields.keys() & {"amount", "rise_percent", "per_kwh", "level", "per_month"}:
        raise Unclear(
            "By how much? Give a percentage, or an amount for each kWh.", ["10%"], "amount"
        )
