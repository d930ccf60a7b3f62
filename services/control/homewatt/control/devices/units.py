"""A device's values, as they are stored and as people read them."""

from homewatt.control.devices.model import Value
from homewatt.shared.domain.temperatures import to_celsius, to_fahrenheit

_UNITS_BY_SUFFIX = {
    "_c": "C",
    "_percent": "%",
    "_kw": "kW",
    "_kwh": "kWh",
    "_rpm": "rpm",
    "_min": "min",
}


def celsius(fahrenheit: float) -> float:
    """To the hundredth of a degree at which settings are stored and compared."""
    return round(to_celsius(fahrenheit), 2)


def in_unit(temperature_c: float, unit: str) -> float:
    """To a tenth of a degree."""
    return round(to_fahrenheit(temperature_c) if unit == "F" else temperature_c, 1) + 0.0


def unit_of(key: str) -> str:
    return next((unit for end, unit in _UNITS_BY_SUFFIX.items() if key.endswith(end)), "")


def label_of(key: str) -> str:
    """`setpoint_c` is `setpoint`."""
    return (key.rpartition("_")[0] if unit_of(key) else key).replace("_", " ")


def shown(value: Value, unit: str, temperature_unit: str) -> str:
    if value is None:
        return "unknown"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return value.replace("_", " ")
    if unit == "C":
        return f"{in_unit(value, temperature_unit):g} °{temperature_unit}"
    if unit == "%":
        return f"{value:.0f}%"
    return f"{round(value, 0 if unit == 'min' else 2) + 0.0:g} {unit}".rstrip()
