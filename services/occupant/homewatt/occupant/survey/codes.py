"""What a six-digit activity code of the American Time Use Survey means for a home."""

from typing import Literal

CATEGORIES = (
    "sleeping", "work", "food_prep", "laundry", "tv", "eating", "exercise", "travel", "other",
)  # fmt: skip
DEFAULT_CODES = dict(
    zip(
        CATEGORIES,
        ("010101", "050101", "020201", "020102", "120303", "110101", "130101", "180501", "010201"),
        strict=True,
    )
)
CODE_PATTERN = r"^(0[1-9]|1[0-68]|50)[0-9]{4}$"

Place = Literal["home", "away"]

_CATEGORY_BY_PREFIX = {
    "0101": "sleeping", "05": "work", "0202": "food_prep", "020102": "laundry", "120303": "tv",
    "120304": "tv", "1101": "eating", "13": "exercise", "18": "travel",
}  # fmt: skip
_AWAY_PREFIXES = ("04", "07", "08", "10", "1204", "1401", "15", "18")
_INDOOR_EXERCISE = {"130101", "130109", "130115", "130128", "130133", "130134", "130136"}
_DEVICES = {
    "020102": ("washer",),
    "020201": ("oven", "range", "microwave"),
    "020203": ("dishwasher",),
    "020101": ("vacuum",),
    "120303": ("tv",),
    "120304": ("tv",),
    "120307": ("tv",),
    "120308": ("computer",),
}
ACTIVITY_DEVICES = frozenset(device for devices in _DEVICES.values() for device in devices)


def category_of(code: str) -> str:
    for digits in (6, 4, 2):
        if category := _CATEGORY_BY_PREFIX.get(code[:digits]):
            return category
    return "other"


def devices_for(code: str) -> tuple[str, ...]:
    return _DEVICES.get(code, ())


def place_of(code: str, *, home_gym: bool = False, previous: str | None = None) -> Place:
    """Where an activity is done, judged from its code and the code before it."""
    match category_of(code):
        case "work":
            at_home = False
        case "exercise":
            at_home = home_gym and code in _INDOOR_EXERCISE
        case "eating":
            at_home = previous is None or category_of(previous) != "travel"
        case _:
            at_home = not code.startswith(_AWAY_PREFIXES)
    return "home" if at_home else "away"
