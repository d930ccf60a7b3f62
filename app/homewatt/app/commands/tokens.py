"""`homewatt token ...`"""

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.errors import Unavailable

commands = Commands("Run")
token = commands.group("token", "Make and revoke tokens and sign-in links.")


@token.derive("create", "router.tokens.create_token", "...", "--role agent --home demo")
def create_token(call: Call) -> None:
    """Make a token. It is shown this once."""
    typer.echo(call.answer()["token"])


@token.derive("link", "router.tokens.create_sign_in_link", "--label")
def create_link(call: Call) -> None:
    """Print a new sign-in link for the running server's web page."""
    if not call.api.has_server:
        raise Unavailable("No server is running. `homewatt serve` starts one and prints a link.")
    typer.echo(str(call.api.client.base_url).rstrip("/") + call.answer()["path"])


@token.derive("list", "router.tokens.list_tokens")
def list_tokens(call: Call) -> None:
    """List tokens, browser sessions and unused sign-in links."""

    def row(each: Json) -> list[str]:
        home, expires = each["home"] or "all", (each["expires_at"] or "never")[:10]
        return [each["id"], each["kind"], each["role"], home, each["label"], expires]

    result = call.answer()
    rows = map(row, result["tokens"] + result["links"])
    terminal.table(
        ["Id", "Kind", "Role", "Home", "Label", "Expires"], rows, empty="There are none."
    )


@token.derive("revoke", "router.tokens.revoke_token", "ID")
def revoke_token(call: Call) -> None:
    """Revoke a token, a browser session or a sign-in link."""
    call.answer()
    terminal.say("Revoked.")
