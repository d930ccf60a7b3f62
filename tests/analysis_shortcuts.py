"""Storing and billing readings with no meter file and no skill."""

from homewatt.analysis.billing.engine import Biller
from homewatt.analysis.readings.flows import flows_of
from homewatt.analysis.readings_store import NewImport, store_imports


def store_readings(ctx, readings, name="readings"):
    return store_imports(ctx, [NewImport(name, readings)])[0]


def bill_readings(readings, tariff, zone, billing_day=1, currency="USD"):
    return Biller(tariff, flows_of(readings), zone, billing_day, currency).bills()
