"""Figures as people read them, spelled one way on every surface."""

from datetime import date
from decimal import Decimal

_SYMBOLS = {"USD": "$", "CAD": "$", "AUD": "$", "NZD": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
_WHOLE_UNIT_CURRENCIES = {"JPY", "KRW", "CLP", "ISK", "VND"}


def minor_digits(currency: str) -> int:
    return 0 if currency in _WHOLE_UNIT_CURRENCIES else 2


def money(amount: float | Decimal, currency: str, digits: int | None = None) -> str:
    """`-$4.20`, or `4.20 CHF` for a currency with no symbol of its own."""
    figure = f"{abs(amount):,.{minor_digits(currency) if digits is None else digits}f}"
    sign = "-" if amount < 0 and figure.strip("0.,") else ""
    symbol = _SYMBOLS.get(currency)
    return f"{sign}{symbol}{figure}" if symbol else f"{sign}{figure} {currency}"


def number(value: float) -> str:
    """One decimal, or two where the value is below ten."""
    return f"{value:z,.{2 if abs(value) < 10 else 1}f}"


def kwh(energy_kwh: float) -> str:
    return f"{number(energy_kwh)} kWh"


def day(when: date) -> str:
    return f"{when:%b} {when.day}, {when.year}"


def clock(hour: float) -> str:
    """`midnight`, `4 pm` or `6:30 am`."""
    hours, minutes = divmod(round(60 * hour) % 1440, 60)
    if not minutes and not hours % 12:
        return "noon" if hours else "midnight"
    return f"{hours % 12 or 12}{f':{minutes:02}' if minutes else ''} {'am' if hours < 12 else 'pm'}"


def listing(items: list[str], last: str = "and") -> str:
    """`a, b and c`."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"
