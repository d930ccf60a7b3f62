"""Temperatures are kept in Celsius, and converted only to hear or tell a person."""

_F_PER_C = 1.8


def to_celsius(fahrenheit: float) -> float:
    return (fahrenheit - 32) / _F_PER_C


def to_fahrenheit(celsius: float) -> float:
    return celsius * _F_PER_C + 32


def change_in_celsius(degrees: float, unit: str) -> float:
    """A difference between two temperatures, given in `F` or `C`."""
    return degrees / _F_PER_C if unit == "F" else degrees


def change_in_fahrenheit(change_c: float) -> float:
    return change_c * _F_PER_C
