"""A file saved from a catalogue, as a tariff."""

from typing import Any

from homewatt.analysis.catalogues.cdr import cdr_rates
from homewatt.analysis.catalogues.cdr_records import cdr_detail, is_cdr
from homewatt.analysis.catalogues.ratebook import is_ratebook, ratebook_rates, ratebook_record
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.tariffs.octopus import is_octopus, saved_rates
from homewatt.analysis.tariffs.own_format import bad_tariff, checked, tariff_from


def saved_plan(document: dict[str, Any], name: str) -> Tariff | None:
    """None if it is not from Ratebook, the CDR or Octopus."""
    if is_ratebook(document):
        return checked([ratebook_rates(ratebook_record(document))])
    if is_cdr(document):
        return checked([cdr_rates(cdr_detail(document))])
    if is_octopus(document):
        return tariff_from({"name": name, **saved_rates(document, name)})
    if "single_register_electricity_tariffs" in document:
        raise bad_tariff(
            "The file describes an Octopus product in every region, with only the price of one "
            "moment. Search for it by your postcode instead."
        )
    contents = document["data"] if isinstance(document.get("data"), dict) else document
    if any(isinstance(contents.get(key), list) for key in ("tariffs", "results", "plans")):
        raise bad_tariff(
            "The file is a list of plans, without their prices. Search for yours by postcode or "
            "by your utility's name instead."
        )
    return None
