"""The coming week's prices, as they bear on when to run one device."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from statistics import fmean
from zoneinfo import ZoneInfo

from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetPrices, Prices
from homewatt.shared.errors import Refusal

STEP = timedelta(minutes=15)
DAY_STEPS = 96
_NIGHT_SLOT = 8  # among equally cheap hours, those around 02:00 are least in anyone's way


@dataclass(frozen=True)
class Outlook:
    request: GetPrices
    prices: Prices
    zone: ZoneInfo

    @property
    def start(self) -> datetime:
        return self.request.start

    def slot(self, step: int) -> int:
        """Which quarter of an hour of the local day a step is."""
        local = (self.start + step * STEP).astimezone(self.zone)
        return 4 * local.hour + local.minute // 15

    @cached_property
    def _by_slot(self) -> list[float]:
        seen: list[list[float]] = [[] for _ in range(DAY_STEPS)]
        for step, price in enumerate(self.prices.import_price):
            seen[self.slot(step)].append(price)
        return [fmean(prices) for prices in seen]

    def day(self, *, typical: bool) -> list[float]:
        """The first 24 hours' prices or, for what repeats, the week's mean at each time of day."""
        if typical:
            return [self._by_slot[self.slot(step)] for step in range(DAY_STEPS)]
        return self.prices.import_price[:DAY_STEPS]

    def is_flat(self, *, typical: bool) -> bool:
        prices = self.day(typical=typical)
        return max(prices) - min(prices) < 0.0005

    def best_start(
        self, steps: int, *, typical: bool, dearest: bool = False, latest: int = DAY_STEPS
    ) -> int:
        """The step, after the present one, at which a run of this length costs least, or most."""
        prices = self.day(typical=True) * 2 if typical else self.prices.import_price

        def rank(first: int) -> tuple[float, int]:
            total = round(sum(prices[first : first + steps]), 6)
            apart = abs((self.slot(first) + steps // 2) % DAY_STEPS - _NIGHT_SLOT)
            return -total if dearest else total, min(apart, DAY_STEPS - apart)

        return min(range(1, latest + 1), key=rank)

    def peak(self, *, typical: bool) -> tuple[int, int]:
        """The first step and the length of the dearest stretch of the day."""
        prices = self.day(typical=typical)
        dear = [price > max(prices) - 0.0005 for price in prices]
        first = next((s for s in range(DAY_STEPS) if dear[s] and not dear[s - 1]), 0)
        return first, next((n for n in range(DAY_STEPS) if not dear[(first + n) % DAY_STEPS]), 0)

    def clock(self, step: int) -> time:
        return time(*divmod(15 * self.slot(step), 60))


def outlook_from(ctx: Context, instant: datetime) -> Outlook | None:
    """None where prices cannot be had. A device can be controlled without them."""
    start = instant.astimezone(UTC).replace(second=0, microsecond=0)
    start -= timedelta(minutes=start.minute % 15)
    request = GetPrices(start=start, steps=7 * DAY_STEPS)
    try:
        return Outlook(request, ctx.ask(request), ctx.home.zone)
    except Refusal:
        return None
