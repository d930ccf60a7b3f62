"""What a circuit's name says about it: its kind, and a label that people can read."""

import re
import unicodedata
from functools import lru_cache

# The first kind that matches wins, so "heat pump water heater" is not a heat pump.
_KIND_PATTERNS = {
    "lighting": r"lights?|lighting|lamps?|licht|beleuchtung|verlichting|eclairage",
    "water_heater": r"water ?heater|hot ?water|dhw|hws|geyser|immersion|warmwasser|chauffe eau",
    "pool_heater": r"pool heat(er|ing| pump)",
    "hot_tub": r"hot ?tub|jacuzzi|spa|sauna",
    "pool_pump": r"pool|poolpump|piscine|zwembad",
    "ev_charger": r"ev|evse|car|electric vehicle|vehicle|wall ?box|wall connector|zappi|laadpaal",
    "dishwasher": r"dish ?washer|geschirrspuler|spulmaschine|vaatwasser|lave vaisselle",
    "dryer": r"(?<!hair )dr[yi]er|tumble|trockner|droger|seche linge",
    "washer": r"washer|washing|laundry|waschmaschine|wasmachine|lave linge",
    "freezer": r"freezer|gefrierschrank|vriezer|congelateur",
    "refrigerator": r"refrigerator|fridge|wine cooler|kuhlschrank|koelkast|frigo",
    "microwave": r"microwave|mikrowelle|magnetron",
    "oven": r"oven|range(?! hood)|stove|cooker|backofen|herd",
    "cooktop": r"cook ?top|hob|induction",
    "hvac": r"hvac|ac|a c|air ?con\w*|air handler|heat ?pump|furnace|mini ?split|heating|cooling"
    r"|heater|compressor|condenser|warmepumpe|warmtepomp|pompe a chaleur|heizung|chauffage",
    "pump": r"pump|well|sump|irrigation|sprinkler",
    "kitchen": r"kitchen|kettle|toaster|disposal|coffee|ice ?maker|kuche|keuken|cuisine",
    "electronics": r"tv|television|computer|pc|monitor|server|network|router|media|office",
    "always_on": r"always on|standby",
}
KINDS = tuple(_KIND_PATTERNS)
_KINDS = {kind: re.compile(rf"\b({pattern})\b") for kind, pattern in _KIND_PATTERNS.items()}
KIND_WORDS = {kind: kind.replace("_", " ") for kind in (*KINDS, "other")} | {
    "ev_charger": "EV charger",
    "hvac": "heating and cooling",
}
_KIND_SAID = {f" ({words})": kind for kind, words in KIND_WORDS.items()}
_ACRONYMS = {"ac", "dhw", "ev", "evse", "hvac", "pc", "pv", "tv"}

# The circuit codes of Pecan Street's Dataport, without their numbers.
_PECAN_STREET = {
    "air": "Air conditioner",
    "airwindowunit": "Window air conditioner",
    "aquarium": "Aquarium",
    "bathroom": "Bathroom",
    "bedroom": "Bedroom",
    "car": "EV charger",
    "circpump": "Circulation pump",
    "clotheswasher": "Clothes washer",
    "clotheswasher_dryg": "Clothes washer and gas dryer",
    "diningroom": "Dining room",
    "dishwasher": "Dishwasher",
    "disposal": "Garbage disposal",
    "drye": "Electric dryer",
    "dryg": "Gas dryer",
    "freezer": "Freezer",
    "furnace": "Furnace and air handler",
    "garage": "Garage",
    "heater": "Space heater",
    "housefan": "House fan",
    "icemaker": "Ice maker",
    "jacuzzi": "Hot tub",
    "kitchen": "Kitchen",
    "kitchenapp": "Kitchen appliances",
    "lights_plugs": "Lights and plugs",
    "livingroom": "Living room",
    "microwave": "Microwave",
    "office": "Office",
    "outsidelights_plugs": "Outside lights and plugs",
    "oven": "Oven",
    "pool": "Pool",
    "poollight": "Pool light",
    "poolpump": "Pool pump",
    "pump": "Pump",
    "range": "Range",
    "refrigerator": "Refrigerator",
    "security": "Security system",
    "sewerpump": "Sewer pump",
    "shed": "Shed",
    "sprinkler": "Sprinkler",
    "sumppump": "Sump pump",
    "utilityroom": "Utility room",
    "venthood": "Vent hood",
    "waterheater": "Water heater",
    "wellpump": "Well pump",
    "winecooler": "Wine cooler",
}


def decoded_name(name: str) -> str:
    """A vendor's code in words, such as `drye1` as Electric dryer; any other name as it is."""
    code = re.fullmatch(r"([a-z_]+)([1-9])", name)
    if not code or code[1] not in _PECAN_STREET:
        return name
    return _PECAN_STREET[code[1]] + ("" if code[2] == "1" else f" {code[2]}")


@lru_cache(maxsize=4096)
def circuit_kind(name: str) -> str | None:
    """One of KINDS, or None where the name does not say."""
    if said := next((kind for end, kind in _KIND_SAID.items() if name.endswith(end)), None):
        return None if said == "other" else said
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", decoded_name(name))
    unaccented = unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode()
    words = re.sub(r"[^a-z]+", " ", unaccented.lower())
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(words)), None)


def with_kind(name: str, kind: str | None) -> str:
    """A name that says its kind, such as "Circuit 14 (refrigerator)", wherever it is shown."""
    if kind is None or (circuit_kind(name) or "other") == kind:
        return name
    return f"{name} ({KIND_WORDS[kind]})"


def circuit_label(name: str) -> str:
    """`ev_charger` as EV charger. A name that a person wrote keeps its spelling."""
    words = decoded_name(name).replace("_", " ").split()
    label = " ".join(word.upper() if word in _ACRONYMS else word for word in words)
    return label[:1].upper() + label[1:]


def name_key(name: str) -> str:
    """The same for "Circuit_14" and "circuit 14"."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", name.casefold()))
