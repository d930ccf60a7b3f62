"""Running one of the service's own skills for a request."""

from typing import Any

from homewatt.shared.context import Context
from homewatt.shared.results import Result


def call(ctx: Context, name: str, /, **arguments: Any) -> Result:
    """Checked as a call from outside would be. An argument of None takes its default."""
    skill = ctx.runtime.service.skills[name]
    given = {name: value for name, value in arguments.items() if value is not None}
    result: Result = skill(ctx, skill.parse(given))
    return result
