"""A layout in the making."""

from dataclasses import dataclass
from typing import cast, get_args
from zoneinfo import ZoneInfo

from homewatt.analysis.meter_files.columns import Column
from homewatt.analysis.meter_files.energy import energy_of
from homewatt.analysis.meter_files.findings import Doubt, Findings
from homewatt.analysis.meter_files.layout import Layout, Role, Unit, Use
from homewatt.analysis.meter_files.options import ReadOptions, quoted
from homewatt.analysis.meter_files.shapes import Shape
from homewatt.analysis.readings.channels import add
from homewatt.analysis.readings.series import Series

HOME = ("import", "grid", "usage", "total usage", "net", "net-export", "consumption")
UNKNOWN = (None, "named")


@dataclass(eq=False)
class Pick:
    """A column, and how it is to be read as far as that is settled."""

    column: Column
    use: Use
    role: str | None
    """A layout's role, or a word such as `usage` that the other columns have yet to settle."""
    is_given: bool

    @property
    def label(self) -> str:
        return self.column.label

    @property
    def shown(self) -> str:
        return quoted(self.column.name)

    @property
    def series(self) -> Series:
        return energy_of(self.column, self.use).series

    def ignore(self, why: str) -> None:
        self.role, self.use.why = "ignore", why


class Draft:
    def __init__(
        self,
        columns: list[Column],
        given: Layout,
        options: ReadOptions,
        zone: ZoneInfo,
        findings: Findings,
    ) -> None:
        self.given, self.options, self.zone, self.findings = given, options, zone, findings
        self.doubts, self.picks = list[Doubt](), list[Pick]()
        answers = Layout(columns=options.columns())
        for column in columns:
            # A layout for exactly this header knows each column by its name, and no new one.
            known = given.columns.get(column.name)
            if given.more_columns:
                known = given.use_of(*column.aliases)
            use = known or Use()
            if answer := answers.use_of(*column.aliases):
                said = answer.model_dump(exclude_none=True)
                use = Use(unit=use.unit, form=use.form).model_copy(update=said)
            use = use.model_copy()
            use.unit = use.unit or cast(Unit | None, column.meaning.unit)
            self.picks.append(Pick(column, use, use.role or column.meaning.role, bool(use.role)))

    def having(self, *roles: str | None) -> list[Pick]:
        return [pick for pick in self.picks if pick.role in roles]

    def free(self, *roles: str | None) -> list[Pick]:
        """Those whose role nobody has given."""
        return [pick for pick in self.having(*roles) if not pick.is_given]

    def read(self) -> list[Pick]:
        """Those that are, or may be, energy of the home's."""
        others = ("ignore", "battery", "cost", "credit", "start", "end")
        return [pick for pick in self.picks if pick.role not in others]

    def shape(self, picks: list[Pick]) -> Shape:
        return Shape(total(picks), self.zone)

    def ask(self, text: str, picks: list[Pick], need: str = "column") -> None:
        self.doubts.append(Doubt(need, text, tuple(pick.column.name for pick in picks), (need,)))

    def warn(self, text: str) -> None:
        self.doubts.append(Doubt("differs", text, needs=()))

    def layout(self) -> Layout:
        for pick in self.picks:
            pick.use.role = cast(Role, pick.role) if pick.role in get_args(Role) else None
        uses = {pick.column.name: pick.use for pick in self.picks}
        taken = {alias.casefold() for pick in self.picks for alias in pick.column.aliases}
        sorting = {  # columns of times and of names, which hold no figures
            key: use
            for key, use in self.given.columns.items()
            if use.role in ("start", "end", "circuit") and key.casefold() not in taken
        }
        return self.given.model_copy(update={"columns": sorting | uses, "more_columns": False})


def total(picks: list[Pick]) -> Series:
    return add([pick.series for pick in picks])
