"""Net metering in money, as in California: one account from each true-up to the next."""

from dataclasses import dataclass

from homewatt.analysis.billing.lines import NEGLIGIBLE_KWH, Lines
from homewatt.analysis.tariffs.model import Rates


@dataclass(slots=True)
class TrueUpYear:
    """The year so far. Sums are before discounts and tax, unless they say otherwise.

    Each bill charges its net energy, less any credit in the bank. The true-up then returns
    whatever that took beyond what one bill for the whole year would have.
    """

    credit: float = 0.0  # in the bank
    charged: float = 0.0  # for energy, on the year's bills
    net_kwh: float = 0.0
    subtotal: float = 0.0  # of the bills after discounts, and before any minimum
    minimum: float | None = None
    topped_up: float = 0.0

    def bank(self, lines: Lines, net_kwh: float) -> None:
        """Put a bill's credit for energy in the bank, or pay its charge from there."""
        value = round(lines.sum_of("energy", "rider"), 6)
        if drawn := min(value, self.credit):
            name = "Credit from earlier bills" if drawn > 0 else "Credit carried forward"
            lines.add("banked", name, 1, "bill", -drawn)
        self.credit = round(self.credit - drawn, 6)
        self.charged += value - drawn
        self.net_kwh += net_kwh

    def count_towards_minimum(self, subtotal: float, minimum: float | None) -> None:
        self.subtotal += subtotal
        if minimum is not None:
            self.minimum = (self.minimum or 0) + minimum
            self.topped_up += max(minimum - subtotal, 0)

    @property
    def net_charges(self) -> float:
        """For all the year's energy. If negative, that much credit would be lost at true-up."""
        return round(self.charged - self.credit, 6)

    def true_up(self, lines: Lines, rates: Rates) -> None:
        """Add the lines that close the year. They include discounts and tax."""
        if refund := min(self.credit, self.charged):
            name = "Credit set against the year's earlier charges"
            lines.add("true_up", name, refund, "subtotal", -rates.payable("energy"))
        if rates.true_up_month is None:
            return
        if self.minimum is not None:
            refund *= 1 - sum(discount.percent for discount in rates.discounts) / 100
            shortfall = max(self.minimum - (self.subtotal - refund), 0)
            if difference := round(shortfall - self.topped_up, 2):
                name = "Minimum charges, reckoned over the year"
                lines.add("true_up", name, difference, "subtotal", rates.payable("adjustment"))
        if self.net_kwh < -NEGLIGIBLE_KWH:
            lines.add(
                "true_up", "Surplus at true-up", -self.net_kwh, "kWh", 0 - rates.true_up_price
            )
