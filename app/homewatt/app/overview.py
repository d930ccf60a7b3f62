"""The top-level help. It is laid out by hand, since loading Rich would double its time."""

import inspect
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
            (name, _first_sentence(self.commands[name].help or ""))
            for name in dict.fromkeys([*HEADINGS[heading], *names])
        ]


def _first_sentence(text: str) -> str:
    return " ".join(inspect.cleandoc(text).split()).partition(". ")[0].removesuffix(".") + "."
