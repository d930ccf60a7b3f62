"""Commands take their flags from skills, and their help shows all that was written for it."""

import json
import re
import shlex
from pathlib import Path

import pytest
import typer

from homewatt.app.command_tree import build
from tests.meter_year import steady_csv


def walk(command, words=()):
    yield words, command
    for name, child in getattr(command, "commands", {}).items():
        yield from walk(child, (*words, name))


@pytest.fixture(scope="module")
def tree():
    return dict(walk(typer.main.get_command(build())))


def squeezed(text):
    return re.sub(r"\s", "", text or "")


def test_every_help_text_is_shown_whole(tree, capsys):
    for words, command in tree.items():
        assert tree[()].main([*words, "--help"], "homewatt", standalone_mode=False) == 0
        shown = squeezed(capsys.readouterr().out)
        assert command.help, words
        for text in [command.help, command.epilog, *(p.help for p in command.params)]:
            assert squeezed(text) in shown, words


def test_every_example_parses(tree, monkeypatch):
    monkeypatch.setenv("HOMEWATT_HOME_ASSISTANT_TOKEN", "not asked for")
    for words, command in tree.items():
        if command.epilog:
            typed = shlex.split(
                command.epilog.removeprefix("Example: homewatt").partition(" > ")[0]
            )
            assert tuple(typed[: len(words)]) == words
            command.make_context(command.name, typed[len(words) :])


def test_no_two_parameters_share_a_flag(tree):
    for words, command in tree.items():
        flags = [flag for each in command.params for flag in each.opts + each.secondary_opts]
        assert len(flags) == len(set(flags)), words


def test_help_gives_a_fields_unit_choices_and_default(cli):
    assert "Importlimit,inkW" in squeezed(cli("plan", "--help")[1])
    assert "Oneof:cooling,heating" in squeezed(cli("what-if", "setpoint", "--help")[1])
    assert "before--tax-percent" in squeezed(cli("live-prices", "follow", "--help")[1])
    assert "Default:13.5" in squeezed(cli("what-if", "battery", "--help")[1])


def test_flags_fill_nested_fields_and_choices_take_either_case(cli):
    words = "--timezone UTC --temperature-unit c --latitude 52.5 --longitude -1.5 --json"
    home = json.loads(cli("home", "set", *words.split())[1])
    assert home["temperature_unit"] == "C"
    assert (home["location"]["latitude"], home["location"]["longitude"]) == (52.5, -1.5)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("home set --latitude 5", "--longitude is missing"),
        ("home set --billing-day soon", "--billing-day: Input should be a valid integer"),
        ("plan --limit lots", "--limit: Input should be a valid number"),
        ("incentives --area mars", "--area: Input should be 'us', 'texas' or 'austin'"),
        ("conversations --home other delete c1", "Put options after `delete`"),
        ("bill --lines project", "Put options after `project`"),
    ],
)
def test_a_refusal_names_the_flag_that_was_typed(cli, words, said):
    cli("home", "set", "--timezone", "UTC")
    code, _, errors = cli(*words.split())
    assert code and said in errors


@pytest.mark.parametrize(
    ("words", "expected_code"),
    [
        ("token create --role boss", 2),
        ("plan settings --import-limit lots", 2),
        ("plan settings --import-limit -5", 1),
    ],
)
def test_a_value_that_cannot_be_read_exits_as_an_unknown_flag_does(cli, words, expected_code):
    cli("home", "set", "--timezone", "UTC")
    assert cli(*words.split())[0] == expected_code


def test_a_question_back_names_the_flag_that_answers_it(cli):
    Path("year.csv").write_bytes(steady_csv(days=40))
    cli("import", "year.csv", "--timezone", "UTC")
    assert cli("what-if", "heat-pump")[2].endswith("Answer with --replaces.\n")


def test_a_setting_that_is_not_typed_stays_as_it_is(cli):
    cli("home", "set", "--timezone", "UTC")
    cli("plan", "settings", "--battery-may-export", "--import-limit", "7")
    kept = json.loads(cli("plan", "settings", "--export-limit", "3", "--json")[1])
    assert kept["battery_may_export"] and kept["import_limit_kw"] == 7


def test_users_text_is_printed_as_text(cli):
    Path("[bold]a.csv").write_bytes(steady_csv(days=2))
    assert "[bold]a.csv" in cli("import", "[bold]a.csv", "--timezone", "UTC")[1]
    cli("devices", "add", "pool_pump", "--name", "[bold]Pump")
    assert "[bold]Pump" in cli("devices")[1]
    for words in (["import", "[red]\x1b[2J"], ["[red]\x1b[2J"], ["insight", "[red]\x1b[2J"]):
        errors = cli(*words)[2]
        assert "[red]" in errors and "\x1b" not in errors
