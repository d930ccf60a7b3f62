"""One run of a command that calls a skill."""

import pkgutil
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import typer

from homewatt.app import flags, terminal
from homewatt.app.files import read_file, write_file
from homewatt.shared.errors import Refusal

if TYPE_CHECKING:
    from homewatt.app.connection import Connection
    from homewatt.shared.skills import Skill

Json = dict[str, Any]


def find_skill(name: str) -> "Skill[Any, Any]":
    """`analysis.bills.get_bills` is `get_bills` in analysis's `skills/bills.py`."""
    service, module, function = name.split(".")
    skill: Skill[Any, Any] = pkgutil.resolve_name(f"homewatt.{service}.skills.{module}:{function}")
    return skill


@dataclass
class Call:
    api: "Connection"
    skill: str
    given: Json
    """The skill's arguments, as far as flags gave them."""
    options: dict[str, str]
    """The option that gives each field."""
    home: str
    as_json: bool

    @property
    def home_path(self) -> str:
        from homewatt.shared.http.client import home_path

        return home_path(self.home)

    def send(self, more: Json | None = None, *, instead: str | None = None) -> Json:
        """Call the skill, or the one named `instead`, with what was given and `more`."""
        skill = find_skill(instead or self.skill)
        method, (path, arguments) = str(skill.method), self._route(skill, more)
        files = []
        for field in skill.upload_fields:
            paths = arguments.pop(field, [])
            files += [
                (field, read_file(p)) for p in ([paths] if isinstance(paths, Path) else paths)
            ]
        if files:
            return self.api.upload(method, path, files, arguments)
        if method == "DELETE":
            return self.api.delete(f"{path}?{urlencode(arguments)}")
        senders = {"POST": self.api.post, "PUT": self.api.put, "PATCH": self.api.patch}
        return senders.get(method, self.api.get)(path, arguments)

    def answer(self, more: Json | None = None, *, instead: str | None = None) -> Json:
        """`send`, for a result to show. With --json, that prints it and ends the command."""
        return self.end_if_json(self.send(more, instead=instead))

    def end_if_json(self, result: Json) -> Json:
        if self.as_json:
            terminal.print_json(result)
            raise typer.Exit
        return result

    def show(self, more: Json | None = None, *, instead: str | None = None) -> None:
        terminal.show_result(self.answer(more, instead=instead))

    def save(self, file: Path) -> None:
        """For a skill that gives a file."""
        path, arguments = self._route(find_skill(self.skill), None)
        with terminal.working("Saving"):
            write_file(file, self.api.send("GET", path, params=arguments).content)

    def in_flags(self, text: str) -> str:
        return flags.in_flags(text, self.options)

    def explained(self, refusal: Refusal) -> str:
        """Its detail, and the flags that would answer what it asks."""
        text = self.in_flags(refusal.detail)
        needed = [
            self.options[name] for name in refusal.fields.get("needs", ()) if name in self.options
        ]
        if needed and "--" not in text:
            return f"{text} Answer with {' and '.join(needed)}."
        return text

    def command_line(self, *words: str) -> str:
        """A command to suggest for the same home."""
        return " ".join(["homewatt", *words, *(["--home", self.home] * (self.home != "default"))])

    def _route(self, skill: "Skill[Any, Any]", more: Json | None) -> tuple[str, Json]:
        """The skill's path, filled in, and the arguments that are left."""
        from homewatt.shared.http.client import segment

        arguments = self.given | {k: v for k, v in (more or {}).items() if v is not None}

        def fill(found: re.Match[str]) -> str:
            return segment(self.home if found[1] == "home" else arguments.pop(found[1]))

        return re.sub(r"{(\w+)}", fill, str(skill.path)), arguments
