"""The top-level help: the commands under headings, and a few examples."""

from typing import Any

import typer
from typer.core import TyperGroup

# Each heading's first commands; the others follow in alphabetical order.
HEADINGS = {
    "Set up": ["import", "tariff"],
    "Understand": ["ask", "chat", "usage", "bill", "why", "advice"],
    "Act": ["plan", "proposals", "approve", "reject", "cancel"],
    "Research": ["simulate"],
    "Run": ["demo", "serve"],
}
EXAMPLES = [
    ("Try it", "homewatt demo"),
    ("Your own data", "homewatt import usage.csv --timezone America/Chicago"),
    ("Ask", 'homewatt ask "Why was my bill so high in July?"'),
    ("Learn more", "homewatt COMMAND --help"),
]


class Overview(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _summarise(self)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        sections = {heading: self._rows(heading) for heading in HEADINGS}
        options = (parameter.get_help_record(ctx) for parameter in self.get_params(ctx))
        sections |= {"Options": list(filter(None, options)), "Examples": EXAMPLES}
        for heading, rows in sections.items():
            with formatter.section(typer.style(heading, bold=True)):
                formatter.write_dl([(typer.style(f"{n:14}", "cyan"), text) for n, text in rows])

    def _rows(self, heading: str) -> list[tuple[str, str]]:
        names = sorted(
            name
            for name, command in self.commands.items()
            if (getattr(command, "rich_help_panel", None) or "Run") == heading
        )
        return [
            (name, self.commands[name].short_help or "")
            for name in dict.fromkeys([*HEADINGS[heading], *names])
        ]


def _summarise(group: Any) -> None:
    """A list of commands shows the first sentence of each, however narrow the terminal."""
    for command in getattr(group, "commands", {}).values():
        text = " ".join((command.help or "").split())
        command.short_help = text.partition(". ")[0].removesuffix(".") + "."
        _summarise(command)
