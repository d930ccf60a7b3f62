"""`homewatt token ...`"""

from typing import Annotated, Literal

import typer

from homewatt.app.options import JsonOption

commands = typer.Typer()
token_commands = typer.Typer(help="Make and revoke tokens and sign-in links.", no_args_is_help=True)
commands.add_typer(token_commands, name="token", rich_help_panel="Run")


@token_commands.command("create", epilog="Example: homewatt token create --role agent --home demo")
def create_token(
    role: Annotated[Literal["human", "agent"], typer.Option(help="Only a human approves.")],
    home: Annotated[
        str | None, typer.Option(help="Without it, the token covers all homes.")
    ] = None,
    label: Annotated[str, typer.Option(help="How the audit log names its holder.")] = "",
    days: Annotated[int | None, typer.Option(help="Let it expire after this long.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a token. It is shown this once."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect

    with connect() as api:
        result = api.post("/v1/tokens", {"role": role, "home": home, "label": label, "days": days})
    terminal.print_json(result) if as_json else typer.echo(result["token"])


@token_commands.command("link")
def create_link(
    label: Annotated[str, typer.Option(help="A name for the browser that will use it.")] = "",
) -> None:
    """Print a new sign-in link for the running server's web page."""
    from homewatt.app.connection import connect
    from homewatt.shared.errors import Unavailable

    with connect() as api:
        if not api.has_server:
            raise Unavailable(
                "No server is running. `homewatt serve` starts one and prints a link."
            )
        link = api.post("/v1/sign-in-links", {"label": label})
        typer.echo(str(api.client.base_url).rstrip("/") + link["path"])


@token_commands.command("list")
def list_tokens(as_json: JsonOption = False) -> None:
    """List tokens, browser sessions and unused sign-in links."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect

    with connect() as api:
        result = api.get("/v1/tokens")
    if as_json:
        terminal.print_json(result)
        return
    rows = (
        [
            t["id"],
            t["kind"],
            t["role"],
            t["home"] or "all",
            t["label"],
            (t["expires_at"] or "never")[:10],
        ]
        for t in result["tokens"] + result["links"]
    )
    terminal.table(["Id", "Kind", "Role", "Home", "Label", "Expires"], rows)


@token_commands.command("revoke")
def revoke_token(
    token_id: Annotated[str, typer.Argument(metavar="ID")], as_json: JsonOption = False
) -> None:
    """Revoke a token, a browser session or a sign-in link."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import segment

    with connect() as api:
        result = api.delete(f"/v1/tokens/{segment(token_id)}")
    terminal.print_json(result) if as_json else terminal.say("Revoked.")
