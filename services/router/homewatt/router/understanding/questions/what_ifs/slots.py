"""The parts of a request as they are read, and the questions that take the place of a guess."""

import re
from calendar import month_name
from collections.abc import Collection, Sequence
from typing import Any

from homewatt.router.understanding.questions.what_ifs.tagging import Tag, Tagged
from homewatt.router.understanding.said import Doubt, Said
from homewatt.shared.contracts.what_ifs import WhatIf

NAMES = {
    "solar": "solar panels", "battery": "battery", "ev": "electric car", "heat_pump": "heat pump",
    "water_heater": "heat-pump water heater",
}  # fmt: skip
EQUIPMENT = ("buy", "owned", "panel", "outage", "carbon")
TIMES_A_YEAR = {"year": 1, "month": 12, "week": 52, "day": 365}
POWERWALL_KWH = 13.5
MOST_BATTERIES = 4
_BEFORE_WHAT_IS_COUNTED = r"(?: (?:more|extra|new|x|w|watt|kwh|tesla|enphase|of|the|those|\d\S*))* "
# Ways to give one thing. A new one takes the place of what an earlier message gave.
_ALTERNATIVES = (
    ("kw", "panels", "covers_percent"), ("kw", "amps", "breaker_amps"), ("name", "price"),
    ("miles_per_year", "km_per_year"), ("mpg", "litres_per_100_km"), ("postcode", "kg_per_kwh"),
    ("miles_per_kwh", "kwh_per_100_km"), ("fuel_per_year", "fuel_used"),
    ("circuits", "essentials", "load_kw"), ("price", "price_per_watt"),
    ("amount", "per_kwh", "share_percent"),
)  # fmt: skip


class Unclear(Exception):
    """`so_far` is the request without the part that is asked about, if the reply can finish it."""

    so_far: WhatIf | None = None

    def __init__(self, question: str, suggestions: Sequence[str] = (), awaits: str = "") -> None:
        super().__init__(question)
        self.doubt = Doubt(question, list(suggestions), awaits)


class Slots:
    """A request's fields, over those of an earlier one.

    Where a message compares values for one field, it is read once for each `option`.
    """

    def __init__(
        self,
        message: Tagged,
        said: Said,
        request: dict[str, Any],
        option: int,
        *,
        is_follow_up: bool,
    ) -> None:
        self.message, self.said, self.request, self.option = message, said, request, option
        self.is_follow_up = is_follow_up
        self.awaits = said.last.awaits if said.last and self.is_follow_up else ""
        kind = request["change"]
        self.fields: dict[str, Any] = request.setdefault(kind, {}) if kind in EQUIPMENT else request
        self.question: Unclear | None = None
        self._given: dict[tuple[int, str], dict[Any, Tag]] = {}

    @property
    def options(self) -> list[Tag]:
        """The values that are compared, or the only one."""
        return list(max(self._given.values(), key=len, default={}).values())

    def ask(self, tag: Tag, question: Unclear) -> None:
        """Once the rest is read, so that the reply loses none of it. A second is only named."""
        if self.question is None:
            self.question = question
            self.message.read.add(tag)

    def was_given(self, fields: dict[str, Any], *names: str) -> bool:
        """By this message."""
        return any((id(fields), name) in self._given for name in names)

    @property
    def bought(self) -> list[str]:
        return [item for item in NAMES if item in self.fields]

    def of(self, item: str) -> dict[str, Any]:
        fields: dict[str, Any] = self.fields.setdefault(item, {}) if item else self.fields
        return fields

    def put(self, fields: dict[str, Any], tag: Tag, /, **values: Any) -> None:
        self.message.read.add(tag)
        for name, value in values.items():
            for other in (way for ways in _ALTERNATIVES if name in ways for way in ways):
                if not self.was_given(fields, other):
                    fields.pop(other, None)
            given = self._given.setdefault((id(fields), name), {})
            given.setdefault(value, tag)
            if len(given) > 1 and (isinstance(value, str) or not self.message.cue("compares")):
                one, two, *_ = map(self.message.words, given.values())
                raise Unclear(
                    f'I read both "{one}" and "{two}" as the same part of the question. Ask '
                    "about one at a time, or say what each is for."
                )
            fields[name] = list(given)[min(self.option, len(given) - 1)]

    def amounts(self, *units: str, or_bare: bool = False) -> list[Tag]:
        """Those not yet read. `or_bare` takes numbers with no unit too, as in a reply."""
        if or_bare:
            units = (*units, "")
        return [tag for tag in self.message.all("AMOUNT", *units) if tag not in self.message.read]


def count_before(message: Tagged, item: Tag) -> Tag | None:
    """The 2 of "2 powerwalls", and the 20 of "20 400 W panels"."""
    for tag in message.all("AMOUNT", ""):
        is_next = re.fullmatch(_BEFORE_WHAT_IS_COUNTED, message.text[tag.end : item.start])
        if is_next and tag.number.is_integer() and 0 < tag.number <= 250 and not tag.per:
            return tag
    return None


def battery_kwh(message: Tagged, item: Tag) -> float | None:
    """Of "a Powerwall", "2 batteries" or "2 5 kWh batteries"; None if a plain size says it."""
    count, sizes = count_before(message, item), message.all("AMOUNT", "kwh")
    if not count:
        is_sized = any(size.start in message.phrase(item) for size in sizes) or (
            bool(sizes) and len(message.all("ITEM", "battery", "powerwall")) == 1
        )
        return POWERWALL_KWH if item.value == "powerwall" and not is_sized else None
    near = [s for s in sizes if s.start in message.phrase(item)]
    each = [s for s in near if s.start < item.start or message.before(s, "each")]
    if near and not each:
        message.read.add(count)
        return None
    message.read.update(each)
    return count.number * (each[0].number if each else POWERWALL_KWH)


def bare_battery_kwh(tag: Tag, battery: dict[str, Any]) -> float:
    """ "What about 2?" counts batteries, and "what about 20?" is in kWh."""
    had = battery.get("kwh", POWERWALL_KWH)
    each = had if had % POWERWALL_KWH else POWERWALL_KWH
    return float(tag.number * (each if tag.number <= MOST_BATTERIES else 1))


def months_named(message: Tagged) -> int | None:
    """The 5 of "November to March"."""
    names = [name.lower() for name in month_name]
    ends = [tag for tag in message.all("SEASON") if message.words(tag) in names]
    if len(ends) != 2 or message.before(ends[0], "and|or"):
        return None
    message.read.update(ends)
    first, last = (names.index(message.words(tag)) for tag in ends)
    return (last - first) % 12 + 1


def item_of(tag: Tag) -> str:
    return "battery" if tag.value == "powerwall" else tag.value


def owner(slots: Slots, tag: Tag, among: Collection[str], only: str = "") -> str | None:
    """The item that an amount stands beside. With `only`, that one unless it is beside another."""
    message = slots.message
    items = [t for t in message.all("ITEM") if t.state != "unwanted"]
    in_phrase = [t for t in items if t.start in message.phrase(tag)]
    if in_phrase:
        following = [t for t in in_phrase if t.start > tag.start]
        is_for = following and re.fullmatch(
            r"(?: (?:for|on|of|the|an?|more|worth|\d[\d.]*+(?: ?[^\W\d]\w*+)?+))* ",
            message.text[tag.end : following[0].start],
        )
        earlier = [t for t in in_phrase if t.start < tag.start]
        is_listed = earlier and following and following[0].start == tag.end + 1
        if is_listed and message.within(
            range(following[0].end, message.phrase(tag).stop), "AMOUNT"
        ):
            is_for = None  # "solar 20k battery 12k"
        chosen = following[0] if is_for or not earlier else earlier[-1]
        is_wanted = item_of(chosen) in among and chosen.state == "new"
        return item_of(chosen) if is_wanted and only in ("", item_of(chosen)) else None
    if only or len(among) == 1:
        return only or next(iter(among))
    wanted = [t for t in items if item_of(t) in among and t.state == "new"]
    earlier = [t for t in wanted if t.start in message.sentence(tag) and t.start < tag.start]
    if earlier:
        return item_of(earlier[-1])
    named = {item_of(t) for t in wanted}
    return named.pop() if len(named) == 1 else None
