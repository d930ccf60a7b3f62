"""Commands that take their route and their flags from a skill.

A skill is named by text, and loaded only when its command is run or asked for help, so that
`homewatt --help` loads no service.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import cached_property
from inspect import Parameter
from typing import TYPE_CHECKING, Any, cast

import typer
from typer.core import TyperCommand, TyperGroup

from homewatt.app.cli_errors import UnreadableFlag
from homewatt.app.flags import Flag, flags_of
from homewatt.app.options import HomeOption, JsonOption
from homewatt.app.skill_call import Call, Json, find_skill
from homewatt.shared.errors import Invalid, Refusal

if TYPE_CHECKING:
    from homewatt.shared.messages import ServiceName

Body = Callable[..., None]


class Commands(typer.Typer):
    """`panel` is the heading in `homewatt --help`, and `words` are typed before each command."""

    def __init__(self, panel: str | None = None, words: str = "homewatt", **settings: Any) -> None:
        super().__init__(**settings)
        self.panel, self.words = panel, words

    def group(self, name: str, help: str | None = None, panel: str | None = None) -> "Commands":
        """One with no `help` also runs by itself, as its command named "" does."""
        settings: dict[str, Any] = {"help": help, "no_args_is_help": True} if help else {}
        group = Commands(words=f"{self.words} {name}", **settings)
        self.add_typer(group, name=name, rich_help_panel=panel or self.panel)
        return group

    def plain(self, name: str, help: str, skill: str, usage: str = "", example: str = "") -> None:
        """A command that calls the skill and shows its result."""

        def show(call: Call) -> None:
            call.show()

        show.__doc__ = help
        self.derive(name, skill, usage, example)(show)

    def derive(
        self,
        name: str,
        skill: str,
        usage: str = "",
        example: str = "",
        *,
        also: "Sequence[ServiceName]" = (),
        takes_home: bool | None = None,
        **settings: Any,
    ) -> Callable[[Body], Body]:
        """Decorate a function that takes a `Call`, and then any Typer parameters of its own.

        `flags_of` explains `usage`. `also` are other services whose routes the function calls.
        There is a --home if the skill's route has one, unless `takes_home` says otherwise.
        """

        def register(body: Body) -> Body:
            typed = " ".join(filter(None, (self.words, name, example)))
            settings.update(help=body.__doc__, epilog=f"Example: {typed}" if example else None)
            kind = _lazy(
                TyperCommand if name else TyperGroup,
                lambda: _run(body, skill, usage, also, takes_home),
            )
            if name:
                add = self.command(name, cls=kind, rich_help_panel=self.panel, **settings)
            else:
                add = self.callback(cls=kind, invoke_without_command=True, **settings)
            add(lambda: None)
            return body

        return register


def _lazy(base: Any, make_function: Callable[[], Body]) -> Any:
    """A kind of command that makes its function when its parameters are first needed."""

    class Lazy(base):  # type: ignore[misc]
        def __init__(self, **settings: Any) -> None:
            super().__init__(**settings)
            del self.params

        @cached_property
        def params(self) -> list[Any]:
            alone = typer.Typer(add_completion=False)
            alone.command()(make_function())
            made = typer.main.get_command(alone)
            self.callback = made.callback
            return made.params

    return Lazy


def _run(
    body: Body, skill_name: str, usage: str, also: "Sequence[ServiceName]", takes_home: bool | None
) -> Body:
    """A function with the signature that Typer makes the command from."""
    from homewatt.shared.skills import Download

    skill, service = find_skill(skill_name), cast("ServiceName", skill_name.partition(".")[0])
    _, *own = inspect.signature(body).parameters.values()
    flags = flags_of(skill, usage, taken=[parameter.name for parameter in own])
    options = {flag.field: flag.spelling.split(",")[0] for flag in flags if flag.is_option}

    def run(context: typer.Context, home: str = "", as_json: bool = False, **values: Any) -> None:
        from homewatt.app.connection import connect

        if context.invoked_subcommand:
            if any(context.params[p.name] not in (p.default, ()) for p in context.command.params):
                raise Invalid(f"Put options after `{context.invoked_subcommand}`, not before it.")
            return
        exit_code = 0
        with connect(service, *also) as api:
            call = Call(api, skill_name, _given(flags, values), options, home, as_json)
            try:
                body(call, **{parameter.name: values[parameter.name] for parameter in own})
            except typer.Exit as ending:  # held until the host has delivered the call's events
                exit_code = ending.exit_code
            except Refusal as refusal:
                refusal.detail = call.explained(refusal)
                if refusal.code == Invalid.default_code and not _can_read(flags, values):
                    raise UnreadableFlag(refusal.detail) from refusal
                raise
        raise typer.Exit(exit_code)

    keyword = Parameter.KEYWORD_ONLY
    parameters = [Parameter("context", keyword, annotation=typer.Context)]
    parameters += [flag.parameter(options) for flag in flags]
    parameters += [p.replace(kind=keyword) for p in own]
    if "{home}" in str(skill.path) if takes_home is None else takes_home:
        parameters.append(Parameter("home", keyword, annotation=HomeOption, default="default"))
    if skill.output_type is not Download:
        parameters.append(Parameter("as_json", keyword, annotation=JsonOption, default=False))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _can_read(flags: list[Flag], values: Json) -> bool:
    return all(flag.can_read(values[flag.name]) for flag in flags if values[flag.name] is not None)


def _given(flags: list[Flag], values: Json) -> Json:
    given: Json = {}
    for flag in flags:
        if values[flag.name] is not None:
            outer, _, field = flag.field.rpartition(".")
            holder = given.setdefault(outer, {}) if outer else given
            holder[field] = flag.value(values[flag.name])
    return given
