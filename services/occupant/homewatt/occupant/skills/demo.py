"""The demo home's readings."""

from homewatt.shared.context import Context
from homewatt.shared.contracts.occupant import DemoReadings, GetDemoReadings
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import skill

_MOST_DAYS = 1100
_YEARS = range(1971, 2200)


@skill("read")
def get_demo_readings(ctx: Context, request: GetDemoReadings) -> DemoReadings:
    """The synthetic demo household's readings for whole local days."""
    from homewatt.occupant.homes.demo import demo_readings

    first, last = request.first_day, request.last_day
    if not (0 <= (last - first).days < _MOST_DAYS and first.year in _YEARS):
        raise Invalid(
            f"The demo gives 1 to {_MOST_DAYS:,} days at a time, between {_YEARS[0]} and "
            f"{_YEARS[-1]}. Ask for another range."
        )
    return demo_readings(first, last, ctx.home.zone)
