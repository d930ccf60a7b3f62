"""The manual names only pages, settings, commands and flags that exist."""

import re
from pathlib import Path

import pytest
import typer

from homewatt.app.aws import deployment  # noqa: F401 (for its settings)
from homewatt.app.command_tree import build
from homewatt.shared.messages import SERVICES
from homewatt.shared.runtime.service import discover
from homewatt.shared.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return re.sub(r"^```.*?^```", "", text_of(page), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [p.name for p in PAGES[1:] if f"(docs/{p.name})" not in text_of(PAGES[0])] == []


def test_every_setting_is_documented():
    for service in SERVICES:
        discover(service)
    manual = "".join(map(text_of, PAGES))
    kinds = [kind for kind in Settings.__subclasses__() if kind.__module__.startswith("homewatt.")]
    names = {field.upper() for kind in kinds for field in kind.model_fields}
    # Language models' settings are given once for all providers.
    provider = re.compile(r"^(OPENAI|ANTHROPIC|GEMINI|OLLAMA)(?=_MODEL|_URL)")
    names = {provider.sub("<PROVIDER>", name) for name in names}
    assert [name for name in names if not re.search(rf"(HOMEWATT_|`){name}\b", manual)] == []


@pytest.fixture(scope="module")
def homewatt():
    return typer.main.get_command(build())


@each_page
def test_commands_and_flags_exist(page, homewatt):
    for line in re.findall(r"(?:^|`|\$ |\$\()homewatt ([a-z][^`#\n)]*)", text_of(page), re.M):
        command, words = homewatt, re.sub(r'"[^"]*"', "TEXT", line).split()
        while words and hasattr(command, "commands") and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        flags = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= flags | {"--help"}, line
