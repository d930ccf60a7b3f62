"""The example tariffs that ship with Homewatt, each dated and sourced in its own file."""

from functools import cache
from importlib.resources import files

from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.tariffs.own_format import parse_yaml, tariff_from
from homewatt.shared.errors import NotFound

DEMO = "demo-time-of-use"


@cache
def examples() -> dict[str, Tariff]:
    """By short name."""
    found = {}
    for file in sorted((files(__package__) / "examples").iterdir(), key=lambda file: file.name):
        document = parse_yaml(file.read_text(encoding="utf-8"))
        assert isinstance(document, dict)
        found[file.name.removesuffix(".yaml")] = tariff_from(document)
    return found


def example(name: str) -> Tariff:
    if tariff := examples().get(name.strip().lower()):
        return tariff
    raise NotFound(f"There is no example {name[:60]!r}. Choose from: {', '.join(examples())}.")
