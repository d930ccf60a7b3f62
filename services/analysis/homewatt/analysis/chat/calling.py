"""Running one of the service's own skills for a request."""

from typing import Any, TypeVar

from homewatt.shared.context import Context
from homewatt.shared.results import Result
from homewatt.shared.skills import own_skills

Output = TypeVar("Output")


def call(ctx: Context, name: str, /, **arguments: Any) -> Result:
    """Checked as a call from outside would be. An argument of None takes its default."""
    return call_for(Result, ctx, name, **arguments)


def call_for(kind: type[Output], ctx: Context, name: str, /, **arguments: Any) -> Output:
    """As `call`, for a caller that reads the fields of the result."""
    skill = own_skills(ctx)[name]
    given = {name: value for name, value in arguments.items() if value is not None}
    result = skill(ctx, skill.parse(given))
    assert isinstance(result, kind)
    return result
