"""Reading what a heat pump or an electric car would replace: the fuel, how much, and its price."""

from math import inf

from homewatt.router.understanding.questions.what_ifs.slots import TIMES_A_YEAR, Slots, Unclear
from homewatt.router.understanding.questions.what_ifs.tagging import Tag, Tagged

_HEATERS = ("heat_pump", "water_heater")
_UNITS = ("therm", "ccf", "m3", "gallon", "litre", "kwh")
_OLD_FIGURES = (
    "fuel_per_year", "fuel_used", "fuel_unit", "fuel_price", "fuel_price_unit", "share_percent"
)  # fmt: skip
_HOT_WATER_PERCENT = 25  # of a fuel bill that is not said to be for one thing
_BTU_A_WATT_HOUR = 3.412
_DEAREST_UNIT = 15
_OF_PICKUPS = {  # round figures, which the answer states
    "mpg": ("f[- ]?150|(?:my|our|gas|the) (?:truck|pickup)|silverado|tacoma", 20),
    "miles_per_kwh": ("lightning|cybertruck|electric (?:truck|pickup)|rivian", 2),
}
_LEAST_A_YEAR, _WORKING_DAYS = 2000, 250
_LEAST_FUEL_A_YEAR = {"therm": 400, "ccf": 400, "gallon": 300, "litre": 1000}


def read_fuels(slots: Slots, bought: list[str]) -> None:
    message, users = slots.message, [item for item in bought if item in (*_HEATERS, "ev")]
    message.read.update(tag for tag in message.all("OLD") if tag.value in users)
    if not users:
        return
    for tag in message.all("FUEL"):
        _replaced(slots, tag, users)
    if "ev" in users:
        _driving(slots)
    for item in (item for item in users if item in _HEATERS):
        _efficiencies(slots, item, users)
    for tag in slots.amounts("money", "", *_UNITS):
        is_a_fee = message.before(tag, r"(?:\w+ ){0,2}(?:fee|charge)") and tag.per in TIMES_A_YEAR
        if is_a_fee and message.has(r"(?:cancel|off|drop|cap|disconnect|ditch)\w* (?:the )?gas"):
            slots.put(slots.of(users[0]), tag, other_saving=tag.number * TIMES_A_YEAR[tag.per])
        elif tag.per == "kwh" and tag.number >= _DEAREST_UNIT:
            continue
        elif tag.per in _UNITS or _is_a_unit_price(slots, tag):
            _unit_price(slots, tag, users)
        elif tag.value in _UNITS or _is_spending(slots, tag, users):
            _yearly(slots, tag, users)


def _users_of(message: Tagged, tag: Tag, users: list[str]) -> list[str]:
    """Whose fuel it is: by the fuel, or the old equipment, that is named nearest to it."""
    heaters = [item for item in users if item in _HEATERS]
    if tag.kind == "FUEL" and tag.value == "petrol":
        return [item for item in users if item == "ev"]
    if "therm" in (tag.value, tag.per) or (tag.kind == "FUEL" and tag.value != "gas"):
        users = heaters
    for span in (message.phrase(tag), message.clause(tag)):
        named = {old.value for old in message.within(span, "OLD")}
        named |= {"ev" for _ in message.within(span, "FUEL", "petrol")}
        if found := [item for item in users if item in named]:
            return found
    if len(users) > len(heaters) > 0:
        near = message.within(message.clause(tag), "FUEL")
        fuels = {fuel.value for fuel in near or message.within(message.sentence(tag), "FUEL")}
        if (fuels and "gas" not in fuels) or message.all("AMOUNT", "therm", "ccf"):
            return heaters
        if tag.per == "gallon" and fuels:
            return ["ev"]
        raise Unclear(f'Is "{message.words(tag)}" for heating or for the car? Say it with each.')
    return users


def _replaced(slots: Slots, tag: Tag, users: list[str]) -> None:
    message = slots.message
    if message.preceded_by("unwanted", tag) and not message.after(
        "(?:instead of|rather than)(?: \\w+){0,2}", tag
    ):
        return
    items = _users_of(message, tag, users)
    named = {old.value for old in message.within(message.phrase(tag), "OLD")}
    if named and not named & set(items) and len(message.all("FUEL")) > 1:
        message.read.update([tag, *message.within(message.phrase(tag), "OLD")])
        return  # the fuel of something that stays
    for item in items:
        fields = slots.of(item)
        if item == "ev":
            slots.put(fields, tag, against_fuel=True)
        else:
            for name in _OLD_FIGURES if fields.get("replaces", tag.value) != tag.value else ():
                fields.pop(name, None)
            slots.put(fields, tag, replaces=tag.value)


def _driving(slots: Slots) -> None:
    message, car = slots.message, slots.of("ev")
    if message.has(r"sav\w+|cheaper|worth|pay ?back|pay off|break even|fuel|vs|ahead|trad\w+"):
        car["against_fuel"] = True
    for name, (pickups, usual_figure) in _OF_PICKUPS.items():
        if message.has(pickups):
            car.setdefault(name, usual_figure)
    home = slots.said.ctx.home
    usual = "miles" if home.temperature_unit == "F" or home.currency == "GBP" else "km"
    for tag in slots.amounts("miles", "km", ""):
        is_driven = message.says(message.phrase(tag), r"driv\w+|mileage|commut\w+")
        if (tag.value or is_driven) and (times := _trips_a_year(slots, tag)):
            slots.put(car, tag, **{f"{tag.value or usual}_per_year": tag.number * times})
    for pair in (("mpg", "litres_per_100_km"), ("miles_per_kwh", "kwh_per_100_km")):
        for tag in slots.amounts(*pair):
            slots.put(car, tag, **{tag.value: tag.number})
            car["against_fuel"] = car.get("against_fuel", False) or "mpg" in pair


def _trips_a_year(slots: Slots, distance: Tag) -> float | None:
    message, sentence = slots.message, slots.message.sentence(distance)
    ways = 2 if message.before(distance, "each way|one way") else 1
    for days in message.within(sentence, "AMOUNT", "days", "runs"):
        if days.per == "week" and distance.per in ("", "day"):
            message.read.add(days)
            return ways * days.number * 52
    if (
        message.says(sentence, r"commut\w+|round trip|each way|weekdays?")
        and distance.per in ("", "day")
        and distance.number < _LEAST_A_YEAR
    ):
        return ways * _WORKING_DAYS
    beside = [tag.per for tag in message.within(sentence, "AMOUNT") if tag.per in TIMES_A_YEAR]
    if per := distance.per or ("year" if distance.number >= _LEAST_A_YEAR else "".join(beside[:1])):
        return TIMES_A_YEAR.get(per)
    if distance.value and not message.says(message.phrase(distance), "range"):
        words = message.words(distance)
        asked = f"Is that {words} a day, a week or a month?"
        slots.ask(distance, Unclear(asked, ["A day", "A week", "A month"], f"per:{words}"))
    return None


def _efficiencies(slots: Slots, item: str, users: list[str]) -> None:
    message, fields = slots.message, slots.of(item)
    for tag in slots.amounts("percent", ""):
        if message.after(r"(?:s?cop|uef|hspf2?)(?: of| is| was| were)?", tag) or message.before(
            tag, "s?cop|hspf2?"
        ):
            named = {t.value for t in message.within(message.clause(tag), "ITEM")}
            if item in named or [item] == [user for user in users if user in _HEATERS]:
                is_hspf = message.says(message.phrase(tag), "hspf2?")
                slots.put(
                    fields, tag, cop=round(tag.number / (_BTU_A_WATT_HOUR if is_hspf else 1), 2)
                )
        elif tag.value == "percent" and _users_of(message, tag, users) == [item]:
            is_old = message.within(message.phrase(tag), "OLD") or message.before(
                tag, "efficien\\w+|afue"
            )
            if message.before(tag, "of (?:that|it|the|my|our)|is|goes"):
                slots.put(fields, tag, share_percent=tag.number)
            elif is_old and tag.number <= 100:
                slots.put(fields, tag, old_efficiency_percent=tag.number)
    if item == "water_heater" and (people := slots.amounts("people")):
        is_all = len(people) > 1 or not message.says(message.phrase(people[0]), "kids|children")
        if is_all:
            fields["people"] = int(sum(tag.number for tag in people))
            message.read.update(people)


def _is_a_unit_price(slots: Slots, tag: Tag) -> bool:
    is_small = tag.value in ("money", "") and not tag.per and tag.number < _DEAREST_UNIT
    message, clause = slots.message, slots.message.clause(tag)
    is_of_fuel = message.within(message.phrase(tag), "FUEL") or (
        message.within(clause, "AMOUNT", *_UNITS[:-1], "mpg")
        and (tag.value or message.after("at|@|pay", tag))
    )
    is_of_fuel = is_of_fuel or (
        tag.value and message.after("at", tag) and message.all("AMOUNT", *_UNITS[:-1])
    )
    return is_small and not message.counts(tag) and bool(is_of_fuel or slots.awaits == "fuel_price")


def _unit_price(slots: Slots, tag: Tag, users: list[str]) -> None:
    message = slots.message
    is_of_fuel = message.within(message.clause(tag), "FUEL") or slots.awaits == "fuel_price"
    if tag.value not in ("money", "") or (tag.per == "kwh" and not is_of_fuel):
        return
    for item in _users_of(message, tag, users):
        name = "fuel_unit" if item == "ev" else "fuel_price_unit"
        if item != "ev" or tag.per in ("", "gallon", "litre"):
            is_metric = item == "ev" and "litres_per_100_km" in slots.of(item)
            unit = tag.per or ("litre" if is_metric else slots.of(item).get(name))
            slots.put(slots.of(item), tag, fuel_price=tag.number, **{name: unit})
        if item != "ev" and tag.per in ("therm", "ccf"):
            slots.of(item).setdefault("replaces", "gas")


def _is_spending(slots: Slots, tag: Tag, users: list[str]) -> bool:
    message = slots.message
    phrase, clause = message.phrase(tag), message.clause(tag)
    if not tag.value and ((message.counts(tag) and not tag.per) or tag.number < _DEAREST_UNIT):
        return False  # "3 tanks a year"
    if message.within(phrase, "FINANCE") or message.before(tag, r"(?:\w+ )?(?:fee|charge)"):
        return False
    if message.says(phrase, r"(?:electric(?:ity)?|power|utility|energy) bills?|sav\w+|payments?"):
        return False
    if slots.awaits in ("replaces", "fuel_per_year", "fuel_used") and not message.within(
        phrase, "ITEM"
    ):
        return bool(tag.per) or not (
            message.has(r"quot\w+|install\w*|price|fit\w*") or message.cue("payback")
        )
    if message.within(phrase, "ITEM") and not (
        message.within(phrase, "FUEL") and (tag.per or _is_of_a_year(message, tag))
    ):
        return False
    is_of_fuel = bool(
        message.within(message.sentence(tag), "FUEL") or message.within(clause, "OLD")
    )
    is_of_fuel = is_of_fuel or message.says(clause, "fuel")
    is_of_fuel = is_of_fuel or (not message.all("ITEM") and message.says(clause, "spend|pay"))
    return is_of_fuel and (bool(tag.per) or _is_of_a_year(message, tag))


def _is_of_a_year(message: Tagged, tag: Tag) -> bool:
    clause, yearly = message.clause(tag), r"(?:last|an?|per|each|every) (?:year|winter)|annual\w*"
    is_anothers = any(t.per == "year" for t in message.within(clause, "AMOUNT", "money"))
    return message.says(clause, f"{yearly}|yearly") and not is_anothers


def _yearly(slots: Slots, tag: Tag, users: list[str]) -> None:
    message = slots.message
    is_a_years_worth = tag.number >= _LEAST_FUEL_A_YEAR.get(tag.value, inf)
    per = tag.per or (
        "year" if slots.awaits or is_a_years_worth or _is_of_a_year(message, tag) else ""
    )
    if per not in TIMES_A_YEAR:
        return
    is_of_home = message.says(message.phrase(tag), "electricity|power|house|home")
    if (
        tag.value == "kwh"
        and not slots.awaits
        and not message.within(message.sentence(tag), "FUEL")
    ):
        is_of_home = is_of_home or not message.within(message.clause(tag), "OLD")
    if tag.value == "kwh" and is_of_home:
        return
    amount, items = tag.number * TIMES_A_YEAR[per], _users_of(message, tag, users)
    is_all_water = items == ["water_heater"] and message.has("summer")  # no heating is on then
    is_all_water |= items == ["water_heater"] and message.after(
        r"(?:it|and|which) uses(?: \w+)?", tag
    )
    if is_all_water:
        message.take("SEASON")
    elif per == "month" and items != ["ev"]:
        if months := message.within(message.sentence(tag), "AMOUNT", "months"):
            amount = tag.number * months[0].number
            message.read.update([months[0], *message.all("SEASON")])
        elif message.within(message.sentence(tag), "SEASON"):
            message.take("SEASON")
            asked = "That is for part of the year. About what does it come to in a whole year?"
            slots.ask(tag, Unclear(asked, awaits="fuel_per_year"))
            return
    values = (
        {"fuel_used": amount, "fuel_unit": tag.value}
        if tag.value in _UNITS
        else {"fuel_per_year": amount}
    )
    if not tag.value and message.after(
        r"(?:go\w* through|burn\w*|use[sd]?)(?: about| around)?", tag
    ):
        values = {"fuel_used": amount}  # in the unit of its price, or the usual one
    named = {old.value for old in message.within(message.phrase(tag), "OLD")}
    for item in items:
        if item == "ev" and "fuel_used" in values:
            continue
        fields = slots.of(item)
        slots.put(fields, tag, **values)
        if tag.value in ("therm", "ccf"):
            fields.setdefault("replaces", "gas")
        if item == "ev":
            fields["against_fuel"] = True
        elif len(items) > 1 or (
            item == "water_heater" and item not in named and not (slots.awaits or is_all_water)
        ):
            fields["share_percent"] = (
                _HOT_WATER_PERCENT if item == "water_heater" else 100 - _HOT_WATER_PERCENT
            )
