"""Homewatt's own tariff format, from YAML or JSON."""

import re
from itertools import pairwise
from typing import Any

import yaml
from pydantic import ValidationError

from homewatt.analysis.tariffs.model import Rates, Tariff
from homewatt.shared.errors import Invalid

FORMAT = 2  # format 1 has fewer fields, each with the meaning that it has now
_NEWER_HOLIDAYS = " or |day after|good friday|easter|victoria"
MOST_YAML_CHARACTERS = 200_000
_MOST_WITH_CHANGES = 5_000_000  # characters, since each change repeats the rest
_DEEPEST = 12
_MOST_NODES = 50_000


def bad_tariff(detail: str) -> Invalid:
    return Invalid(detail, code="INVALID_TARIFF")


def parse_yaml(text: str) -> object:
    """Every scalar stays text, so `14:00` is not 840 and a period called `Off` is not False."""
    if len(text) > MOST_YAML_CHARACTERS:
        raise bad_tariff("The file is too long for a YAML tariff. Give long price lists as CSV.")
    try:
        spaced = text.replace("\xa0", " ").replace("\t", "  ")  # as editors and web pages give it
        return _plain(yaml.compose(spaced, yaml.BaseLoader), 0, [_MOST_NODES])
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise bad_tariff(
            f"The file is not valid YAML{f' at line {mark.line + 1}' if mark else ''}: "
            f"{getattr(error, 'problem', 'it cannot be parsed')}. Indent with spaces, and put "
            "quotes round text that holds a colon and a space."
        ) from None


def tariff_from(document: dict[str, Any]) -> Tariff:
    """Each entry of `changes` has a date, `from`, and the fields that differ from then on."""
    document = dict(document)
    if str(document.pop("format", FORMAT)) not in map(str, range(1, FORMAT + 1)):
        raise bad_tariff(f"This Homewatt reads tariffs up to `format: {FORMAT}`. Upgrade it.")
    changes = document.pop("changes", None) or []
    if not isinstance(changes, list) or not all(
        isinstance(c, dict) and "from" in c for c in changes
    ):
        raise bad_tariff("`changes` must be a list, each with a date `from` and what changed.")
    if changes and len(changes) * len(repr([document, changes])) > _MOST_WITH_CHANGES:
        raise bad_tariff("The tariff is too long for so many changes. Give fewer of them.")
    versions = [document]
    for change in changes:
        differences = {key: value for key, value in change.items() if key != "from"}
        versions.append({**versions[-1], **differences, "effective_from": change["from"]})
    return checked([_spelled_out(version) for version in versions])


def document_of(tariff: Tariff, *, with_series: bool = True) -> dict[str, Any]:
    """What `tariff_from` reads back as the same tariff.

    A series that is left out leaves a mark, unless a feed will restore it, so that the document
    cannot pass for a tariff with no such prices.
    """
    versions = []
    for rates in tariff.versions:
        left_out = None if with_series else {"series"}
        fields = rates.model_dump(mode="json", exclude_defaults=True, exclude=left_out)
        if rates.series and not with_series and not rates.octopus:
            fields["series"] = "left out"
        versions.append(fields)
    changes = []
    for before, fields in pairwise(versions):
        keys = [key for key in {**before, **fields} if before.get(key, ...) != fields.get(key, ...)]
        change = {key: fields.get(key, Rates.model_fields[key].default or None) for key in keys}
        changes.append({"from": change.pop("effective_from"), **change})
    number = FORMAT if any(map(_needs_format_2, tariff.versions)) else 1
    return {"format": number, **versions[0], **({"changes": changes} if changes else {})}


def _needs_format_2(rates: Rates) -> bool:
    """Any other tariff is written as format 1, which every release reads."""
    return bool(
        rates.controlled_load
        or rates.credits
        or rates.discounts
        or rates.hours_zone
        or rates.metering == "net_value"
        or (rates.octopus and rates.octopus.export_product)
        or any(rider.when or rider.of != "billed" for rider in rates.riders)
        or any(charge.months for charge in rates.fixed)
        or any(charge.per == "day" for charge in rates.demand)
        or any(tax.of == "charges" for tax in rates.taxes)
        or re.search(_NEWER_HOLIDAYS, " ".join(rates.holidays).lower())
    )


def checked(versions: list[dict[str, Any]]) -> Tariff:
    """The tariff that these fields make, or a refusal that names what is wrong with it."""
    try:
        return Tariff.model_validate({"versions": versions})
    except ValidationError as error:
        problems = error.errors()
        raise bad_tariff(
            _in_words(next((p for p in problems if p["type"] == "extra_forbidden"), problems[0]))
        ) from None


def _in_words(problem: Any) -> str:
    version, *path = problem["loc"][1:] or (0,)
    field = " > ".join(str(step + 1 if isinstance(step, int) else step)[:40] for step in path)
    where = f" (in change {version})" if version else ""
    if problem["type"] == "value_error":
        return f"{problem['msg'].removeprefix('Value error, ')[:500]}{where}."
    if problem["type"] == "extra_forbidden":
        return f"`{field}`{where} is not a field of a tariff. Check it against docs/tariffs.md."
    if problem["type"] == "missing":
        return f"The tariff has no `{field}`{where}. Add it; docs/tariffs.md has examples."
    return f"`{field}`{where} cannot be {str(problem['input'])[:40]!r}: {problem['msg']}."


def _spelled_out(version: dict[str, Any]) -> dict[str, Any]:
    """Expand the short forms: a bare figure, a lone entry for a list, and named seasons."""
    fields = dict(version)
    seasons = fields.pop("seasons", None) or {}
    if not isinstance(seasons, dict):
        raise bad_tariff("`seasons` must name each season, such as `summer: Jun-Sep`.")
    if "energy" not in fields and (fields.get("series") or fields.get("octopus")):
        fields["energy"] = 0
    figures = (
        dict.fromkeys(("energy", "demand", "controlled_load"), "price")
        | dict.fromkeys(("fixed", "credits"), "amount")
        | dict.fromkeys(("taxes", "discounts"), "percent")
    )
    for key in (*figures, "riders", "holidays", "caveats"):
        value = fields.get(key)
        if key in figures and isinstance(value, str | int | float):
            value = {figures[key]: value}
        if key in fields:
            fields[key] = value if isinstance(value, list) else [] if value is None else [value]
    if isinstance(fields.get("minimum"), str | int | float):
        fields["minimum"] = {"amount": fields["minimum"]}
    seasons = {str(name).strip().lower(): months for name, months in seasons.items()}
    for key in {*figures, "riders"} & fields.keys():
        fields[key] = [_with_seasons(entry, seasons) for entry in fields[key]]
    return {
        key: value
        for key, value in fields.items()
        if value is not None or key not in Rates.model_fields or key == "true_up_month"
    }


def _with_seasons(entry: object, seasons: dict[str, Any]) -> object:
    if not isinstance(entry, dict):
        return entry
    entry = dict(entry)
    for key in {"season", "months"} & entry.keys():
        names = entry[key] if isinstance(entry[key], list) else str(entry[key] or "").split(",")
        if any(str(name).strip().lower() in seasons for name in names):
            entry[key] = _months_named(names, seasons)
    if isinstance(when := entry.get("when"), list | dict):
        windows = when if isinstance(when, list) else [when]
        entry["when"] = [_with_seasons(window, seasons) for window in windows]
    return entry


def _months_named(names: list[Any], seasons: dict[str, Any]) -> str:
    found = [seasons.get(str(name).strip().lower(), name) for name in names]
    return ", ".join(str(m).strip() for f in found for m in (f if isinstance(f, list) else [f]))


def _plain(node: yaml.Node | None, depth: int, budget: list[int]) -> object:
    budget[0] -= 1
    if depth > _DEEPEST or budget[0] < 0:
        raise bad_tariff("The file is nested too deeply to be a tariff. See docs/tariffs.md.")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(child, depth + 1, budget) for child in node.value]
    if isinstance(node, yaml.MappingNode):
        fields: dict[str, object] = {}
        for key, child in node.value:
            name = key.value if isinstance(key.value, str) else "?"
            if name in fields:
                raise bad_tariff(
                    f"`{name[:40]}` is given twice (line {key.start_mark.line + 1}). Keep one, or "
                    "list both under it."
                )
            fields[name] = _plain(child, depth + 1, budget)
        return fields
    return None if node is None or node.value in ("", "null", "~") else node.value
