"""Which layout a file starts from, and which of physics' doubts a person has already settled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from homewatt.analysis.meter_files.columns import Column
from homewatt.analysis.meter_files.findings import Doubt
from homewatt.analysis.meter_files.layout import Conventions, Layout, Use, known_layouts
from homewatt.analysis.meter_files.options import ReadOptions


@dataclass(frozen=True)
class Choice:
    layout: Layout
    source: str
    options: ReadOptions
    said: Layout
    """What this request says of the columns."""
    is_answered: bool

    def answered(self, columns: list[Column]) -> set[str]:
        return {c.name for c in columns if self.said.role_of(*c.aliases)}

    def still_open(self, doubts: list[Doubt], columns: list[Column], layout: Layout) -> list[Doubt]:
        """The same doubts. Those that a person has spoken to are now only warnings."""
        options, answered = self.options, self.answered(columns)
        restated = {c.name for c in columns if options.unit and c.meaning.unit == options.unit}

        def is_settled(doubt: Doubt) -> bool:
            if options.confirm or doubt.kind in layout.accepted:
                return True
            if doubt.is_firm:
                return doubt.kind == "scale" and bool(restated & {*doubt.columns})
            if doubt.kind == "sun":
                return bool(self.said.offsets or self.said.file_timezone or options.flow)
            return bool(options.flow or answered & {*doubt.columns})

        return [replace(doubt, needs=()) if is_settled(doubt) else doubt for doubt in doubts]


def choose_layout(
    name: str, header: list[str], options: ReadOptions, remembered: Sequence[Layout]
) -> Choice:
    """One that was sent, else the home's own, else a vendor's. Options stand over any of them."""
    fitting = [one for one in options.layouts if one.fits(header) and one.file in (None, name)]
    sent = max(fitting, key=lambda layout: layout.file is not None, default=None)
    own = None if sent else next((one for one in remembered if one.fits(header)), None)
    vendors = [one for one in known_layouts() if one.fits(header)]
    vendor = max(vendors, key=lambda layout: len(layout.header), default=None)
    base = sent or own or vendor or Layout()
    update = options.model_dump(include=set(Conventions.model_fields), exclude_none=True)
    layout = base.model_copy(update={**update, "header": header, "file": None})
    # An answer about the whole file stands over what was said of each column before.
    cleared = {"unit"} if options.unit else set()
    cleared |= {"form"} if options.values else set()
    cleared |= {"role", "repeats", "scale"} if own and (options.flow or options.meter) else set()
    kept = {key: Use(**use.model_dump(exclude=cleared)) for key, use in base.columns.items()}
    layout.columns = kept | {k: use for k, use in options.columns().items() if k not in kept}
    layout.accepted = [] if cleared else base.accepted
    said = (sent or Layout()).model_copy(update=update)
    said.columns = said.columns | options.columns()
    answers = options.model_dump(include=set(ReadOptions.model_fields) - {"layout"}).values()
    source = "as sent" if sent else "as confirmed before" if own else base.name
    return Choice(layout, source, options, said, bool(sent) or any(answers))


def to_remember(layout: Layout) -> Layout:
    """Without what held only of one file, such as a column that had nothing but zeros."""
    columns = {n: use for n, use in layout.columns.items() if use.why in (None, "another meter")}
    return layout.model_copy(update={"columns": columns, "interval_minutes": None})
