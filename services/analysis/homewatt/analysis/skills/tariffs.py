"""Setting a home's tariff."""

from homewatt.analysis.tariffs.catalogue import DEMO, example
from homewatt.analysis.tariffs.store import update_tariff
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeCreated
from homewatt.shared.skills import listener


@listener
def seed_demo_tariff(ctx: Context, _: HomeCreated) -> None:
    if ctx.home.template:
        update_tariff(ctx, lambda present: present or example(DEMO))
