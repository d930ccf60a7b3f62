"""A query's figures and subjects as they read in a sentence."""

from dataclasses import dataclass

from homewatt.analysis.query import phrases
from homewatt.analysis.query.engine import Figure
from homewatt.analysis.query.measures import ADDITIVE
from homewatt.analysis.study.groups import unit_name
from homewatt.analysis.study.report import Report
from homewatt.shared.contracts.query import Query
from homewatt.shared.domain import wording


@dataclass(frozen=True)
class FigureText:
    """Each figure that it spells becomes a fact of the report, so the first is the answer."""

    report: Report
    query: Query

    @property
    def unit(self) -> str:
        return "%" if self.query.out_of else phrases.unit_of(self.query.quantity, self.report.home)

    @property
    def group(self) -> str:
        return unit_name(self.query.by or "")

    @property
    def groups(self) -> str:
        first, of, rest = self.group.partition(" of ")
        return f"{first}s{of}{rest}"

    @property
    def each(self) -> str:
        """Such as ` a day`."""
        per = self.query.per
        if not per or self.query.out_of or self.query.quantity not in ADDITIVE:
            return ""
        return f" {'an' if per == 'hour' else 'a'} {unit_name(per)}"

    def amount(self, name: str, value: float, *, signed: bool = True) -> str:
        report, unit = self.report, self.unit
        shown = value if signed else abs(value)
        if unit == report.home.currency:
            return report.money(name, value, signed=signed)
        report.fact(name, value, unit)
        if unit.endswith("/kWh"):
            return f"{wording.money(round(shown, 4), report.home.currency, 3)} a kWh"
        if unit[0] in "%°":
            return f"{shown:z,.1f}{unit}"
        if unit in ("runs", "days", "hours") and round(shown, 6).is_integer():
            return wording.count(round(shown), unit[:-1])
        return f"{wording.number(round(shown, 4))} {unit}"

    def rate(self, name: str, value: float, *, signed: bool = True) -> str:
        return self.amount(name, value, signed=signed) + self.each

    def what(self, figure: Figure) -> str:
        """What was measured, without when."""
        measured = phrases.measured(self.query.quantity, figure.sample.study.subject)
        return f"the share of {measured}" if figure.out_of else measured

    def rows(self, figure: Figure, picks: list[int]) -> str:
        assert figure.table
        table = figure.table
        lines = (
            f"- {name[0].upper()}{name[1:]}: {self.rate(name, table.values[index])}"
            + (" (partly measured)" if not table.whole[index] else "")
            for index in picks
            for name in [table.name(index).removeprefix("the ")]
        )
        return "\n\n" + "\n".join(lines)
