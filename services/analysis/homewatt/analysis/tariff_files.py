"""Reading a tariff from a file of any supported kind, told apart by content."""

import json
import re
from pathlib import PurePath
from statistics import median_high
from typing import Any

from homewatt.analysis.catalogues.saved import saved_plan
from homewatt.analysis.tariffs.hourly_table import hourly_rates, is_hourly_table
from homewatt.analysis.tariffs.likely_prices import is_unlikely
from homewatt.analysis.tariffs.model import Rates, Tariff
from homewatt.analysis.tariffs.options import TableOptions, TariffOptions
from homewatt.analysis.tariffs.own_format import bad_tariff, checked, parse_yaml, tariff_from
from homewatt.analysis.tariffs.series_table import series_rates
from homewatt.analysis.tariffs.table import Table
from homewatt.analysis.tariffs.urdb import is_urdb, urdb_rates
from homewatt.shared.domain.file_refusals import within
from homewatt.shared.domain.tables import text_grid, workbook_grids
from homewatt.shared.domain.text_files import decoded
from homewatt.shared.domain.workbooks import is_workbook
from homewatt.shared.errors import Invalid, TooLarge
from homewatt.shared.home import Home
from homewatt.shared.skills import Upload

MOST_BYTES = 30_000_000
_MOST_JSON_RECORDS = 1_000_000
MOST_IN_A_FILE = 200
_OWN_FORMAT = re.compile(r"^[ \t]*(energy|octopus) *:", re.MULTILINE)
_FENCE = re.compile(r"^```.*$", re.MULTILINE)  # as pasted from a chat or a web page
_EXPORT_PRICE_UNUSED = (
    "The export price is not used. To be paid it for each kWh exported, choose net billing, at "
    "a set price. What net metering pays for a year's surplus is its true-up price."
)
_KINDS = "URDB JSON, Homewatt's YAML, or a CSV or xlsx table of times and prices"


def read_tariffs(file: Upload, options: TableOptions, home: Home) -> dict[str, Tariff]:
    """By label. Only a URDB reply holds more than one."""
    if len(file.content) > MOST_BYTES:
        raise TooLarge(f"A tariff file may be up to {MOST_BYTES // 10**6} MB. Send a shorter one.")
    name = PurePath(file.name).stem.strip()[:200] or "My tariff"
    if is_workbook(file.content):
        grids = workbook_grids(file.content)
        return {name: _from_table(Table.found_in(grids, options), name, home)}
    text = None if file.content.startswith(b"%PDF") else decoded(file.content)
    if text is None:
        raise bad_tariff(
            f"The file is not {_KINDS}. From a paper bill, type in the prices, or give its total "
            "and dates."
        )
    text = _FENCE.sub("", text)
    if not text.strip():
        raise bad_tariff("The file is empty. Check that it was saved.")
    if text.lstrip().startswith(("{", "[")):
        return _from_json(text, name)
    if _OWN_FORMAT.search(text) or file.name.lower().endswith((".yaml", ".yml")):
        document = parse_yaml(text)
        if not isinstance(document, dict):
            raise bad_tariff("The file has no `energy:` line. Add one, such as `energy: 14.5c`.")
        return {name: tariff_from({"name": name, **document})}
    return {name: _from_table(Table.found_in([text_grid(text)], options), name, home)}


def read_tariff(file: Upload, options: TariffOptions, home: Home) -> Tariff:
    tariffs = read_tariffs(file, options, home)
    if options.label in tariffs or (len(tariffs) == 1 and options.label is None):
        return tariffs[options.label or next(iter(tariffs))]
    choices = "; ".join(f"{label} ({t.name[:50]})" for label, t in list(tariffs.items())[:10])
    raise Invalid(
        f"Set `label` to say which of the file's tariffs is yours: {choices}.",
        code="AMBIGUOUS_FILE",
        needs=["label"],
    )


def with_options(tariff: Tariff, options: TariffOptions, home: Home) -> Tariff:
    """The tariff as it is to be stored: options applied, and its prices checked for scale."""
    given = {"name", "metering", "true_up_price", "true_up_month"}
    overrides = options.model_dump(include=given, exclude_none=True)
    start = options.effective_from
    versions = []
    for rates in tariff.versions:
        check_scale(rates, home, options)
        fields = {**dict(rates), **overrides}
        if options.export_price is not None:
            fields["export_price"] = options.export_price
            if options.metering is None and rates.metering == "net_metering":
                fields["metering"] = "net_billing"
        if fields["metering"] == "none" and options.metering is None:
            exports = rates.series and rates.series.export_price
            if exports or fields["export_price"] or any(p.export_price for p in rates.energy):
                fields["metering"] = "net_billing"
            elif fields["true_up_price"]:
                fields["metering"] = "net_metering"
        warnings = []
        if fields["export_price"] and fields["metering"] in ("none", "net_metering", "net_value"):
            warnings.append(_EXPORT_PRICE_UNUSED)
        if rates.currency not in (None, home.currency):
            warnings.append(
                f"Its prices are in {rates.currency}, but are shown as {home.currency}."
            )
        fields["caveats"] = list(dict.fromkeys([*warnings, *rates.caveats]))[:40]
        if rates is (tariff.on(start) if start else tariff.versions[0]):
            versions = [{**fields, "effective_from": start}]
        else:
            versions.append(fields)
    return checked(versions)


def _from_json(text: str, name: str) -> dict[str, Tariff]:
    within(text.count("[") + text.count("{"), _MOST_JSON_RECORDS, "records")
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise bad_tariff(
            f"The file is not valid JSON ({str(error)[:100]}). Download it again, or correct that."
        ) from None
    if isinstance(document, dict) and (plan := saved_plan(document, name)):
        return {name: plan}
    if isinstance(document, dict) and document.keys() & {"energy", "series", "octopus"}:
        return {name: tariff_from({"name": name, **document})}
    records = document.get("items", [document]) if isinstance(document, dict) else document
    if not isinstance(records, list) or not records:
        raise bad_tariff("The file lists no tariff. Check the search or label that you gave URDB.")
    if not all(isinstance(record, dict) and is_urdb(record) for record in records):
        raise bad_tariff(
            "The JSON has neither URDB's `energyratestructure` nor Homewatt's `energy`. Download "
            "a URDB tariff with `detail=full`, or see docs/tariffs.md."
        )
    if len(records) > MOST_IN_A_FILE:
        raise bad_tariff(f"The file has over {MOST_IN_A_FILE} tariffs. Narrow the search.")
    labelled = {str(record.get("label", n))[:60]: record for n, record in enumerate(records, 1)}
    tariffs, refusals = {}, []
    for label, record in labelled.items():
        try:
            tariffs[label] = checked([urdb_rates(record)])
        except Invalid as refusal:
            refusals.append((label, refusal))
    if not tariffs:
        raise refusals[0][1]
    if refusals:  # one odd record in a utility's list should not block the others
        labels = ", ".join(label for label, _ in refusals[:6])
        caveat = f"{len(refusals)} other tariffs in its file could not be read: {labels}."
        for label, tariff in tariffs.items():
            [rates] = tariff.versions
            tariffs[label] = checked([{**dict(rates), "caveats": [caveat, *rates.caveats][:40]}])
    return tariffs


def _from_table(table: Table | None, name: str, home: Home) -> Tariff:
    if table is None:
        raise bad_tariff(
            f"The file is not {_KINDS}. A table needs a header such as `start,price`; meter "
            "readings are imported apart from the tariff."
        )
    if refusal := table.overlong_row():
        raise refusal
    if is_hourly_table(table):
        return checked([{"name": name, **hourly_rates(table)}])
    return tariff_from({"name": name, **series_rates(table, home.zone)})


def check_scale(rates: Rates, home: Home, options: TariffOptions) -> None:
    """Cents read as dollars would make every bill a hundred times too high."""
    if options.price_unit == "per_kwh":
        return
    currency = rates.currency or home.currency
    suspects = [
        median_high(rates.series.price) if rates.series else 0,
        *(price for period in rates.energy for price in period.prices),
        *(price for each in (*rates.riders, *rates.controlled_load) for price in each.prices),
        *(period.export_price or 0 for period in rates.energy),
        options.export_price or rates.export_price or 0,
        options.true_up_price or rates.true_up_price,
    ]
    if is_unlikely(highest := max(suspects), currency):
        raise Invalid(
            f"A price of {highest:g} {currency} for one kWh is unlikely. If "
            f"it is in cents, write it as {highest:g}c, or for a table set `price_unit` to "
            "cents_per_kwh or per_mwh. If it is right, set `price_unit` to per_kwh.",
            code="AMBIGUOUS_FILE",
            needs=["price_unit"],
        )
    for fixed in (*rates.fixed, *filter(None, [rates.minimum])):
        if fixed.per == "day" and is_unlikely(fixed.amount, currency, "day"):
            raise Invalid(
                f"A charge of {fixed.amount:g} {currency} a day is unlikely. If it is in cents, "
                f"write it as {fixed.amount:g}c. If it is right, set `price_unit` to per_kwh.",
                code="AMBIGUOUS_FILE",
                needs=["price_unit"],
            )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value:
            raise ValueError(f"{key[:40]!r} is given twice")
    return fields
