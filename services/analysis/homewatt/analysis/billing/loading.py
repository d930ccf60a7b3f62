"""A home's stored readings and tariff, ready to bill."""

from homewatt.analysis.billing.account import Account
from homewatt.analysis.readings_store import load_readings
from homewatt.analysis.tariffs.store import load_tariff
from homewatt.shared.context import Context


def load_account(ctx: Context) -> Account:
    return Account(ctx.home, ctx.today, load_readings(ctx), load_tariff(ctx))
