"""`homewatt proposals`, `approve`, `reject`, `cancel`, `audit` and `standing ...`"""

from typing import Annotated, Any

import typer

from homewatt.app.home_calls import call
from homewatt.app.options import HomeOption, JsonOption

IdArgument = Annotated[str, typer.Argument(metavar="ID", help="From `homewatt proposals`.")]

commands = typer.Typer()
standing = typer.Typer(help="Approve in advance, within bounds.", no_args_is_help=True)
commands.add_typer(standing, name="standing", rich_help_panel="Act")


@commands.command(rich_help_panel="Act", epilog="Example: homewatt proposals --status pending")
def proposals(
    proposal_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Show this one.")
    ] = None,
    status: Annotated[str | None, typer.Option(help="Such as pending or applied.")] = None,
    limit: int = 20,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """List proposals, newest first, or show one in full."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path, segment

    path = f"{home_path(home)}/proposals"
    with connect("control") as api:
        if proposal_id:
            result = api.get(f"{path}/{segment(proposal_id)}")
        else:
            result = api.get(path, {"status": status, "limit": limit})
    if as_json:
        terminal.print_json(result)
    elif proposal_id:
        show_proposal(result, home)
    elif result["proposals"]:
        for each in result["proposals"]:
            flagged = ", prices changed" if each["flags"] else ""
            terminal.say(f"{each['id']}  {each['label']}{flagged}", "bold")
            terminal.say(f"  {each['title']}")
    else:
        terminal.say("No proposals. Make one with `homewatt plan` or `homewatt devices do`.")


@commands.command(rich_help_panel="Act", epilog="Example: homewatt approve ID --home demo")
def approve(
    proposal_id: IdArgument, home: HomeOption = "default", as_json: JsonOption = False
) -> None:
    """Approve a proposal, and show what the devices did."""
    _decide(home, proposal_id, "approve", {}, as_json)


@commands.command(rich_help_panel="Act", epilog='Example: homewatt reject ID --reason "too cold"')
def reject(
    proposal_id: IdArgument,
    reason: Annotated[str, typer.Option(help="For the audit log.")] = "",
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Reject a pending proposal."""
    _decide(home, proposal_id, "reject", {"reason": reason}, as_json)


@commands.command(rich_help_panel="Act", epilog="Example: homewatt cancel ID")
def cancel(
    proposal_id: IdArgument, home: HomeOption = "default", as_json: JsonOption = False
) -> None:
    """Stop an approved plan, schedule or rule, and put its devices back to normal."""
    _decide(home, proposal_id, "cancel", {}, as_json)


@commands.command(rich_help_panel="Act", epilog="Example: homewatt audit --limit 10")
def audit(limit: int = 30, home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """Show who proposed and approved what, and what each device did, newest first."""
    from datetime import datetime
    from zoneinfo import ZoneInfo

    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect("control") as api:
        result = api.get(f"{home_path(home)}/audit", {"limit": limit})
        zone = ZoneInfo(api.get(home_path(home))["timezone"])
    if as_json:
        terminal.print_json(result)
        return
    rows = [
        [
            f"{datetime.fromisoformat(event['at']).astimezone(zone):%Y-%m-%d %H:%M}",
            event["type"].replace("_", " "),
            event["actor"],
            event["detail"],
        ]
        for event in result["events"]
    ]
    terminal.table(["When", "What", "Who", "Detail"], rows) if rows else terminal.say(
        "Nothing yet."
    )


@standing.command(
    epilog="Example: homewatt standing grant hvac --min 68 --max 78 --until 2027-09-30"
)
def grant(
    device: str,
    until: Annotated[str, typer.Option(metavar="YYYY-MM-DD", help="Its last day.")],
    minimum: Annotated[float | None, typer.Option("--min", help="In the home's unit.")] = None,
    maximum: Annotated[float | None, typer.Option("--max", help="In the home's unit.")] = None,
    action: Annotated[list[str] | None, typer.Option(help="Only this; may be repeated.")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Let proposals for a device apply with no click, within bounds and until a date."""
    from homewatt.app import terminal

    body = {"device": device, "until": until, "minimum": minimum, "maximum": maximum}
    result = call("control", "POST", home, "/standing-approvals", body | {"actions": action})
    text = f"Granted {result['id']}. {result['text']}."
    terminal.print_json(result) if as_json else terminal.say(text)


@standing.command("list")
def list_standing(home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """List the standing approvals in force."""
    from homewatt.app import terminal

    result = call("control", "GET", home, "/standing-approvals")
    lines = [f"{each['id']}  {each['text']}" for each in result["standing_approvals"]]
    terminal.print_json(result) if as_json else terminal.say("\n".join(lines) or "None in force.")


@standing.command()
def revoke(
    approval_id: Annotated[str, typer.Argument(metavar="ID")],
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Revoke a standing approval, and cancel what it approved that has not finished."""
    from homewatt.app import terminal
    from homewatt.shared.http.client import segment

    result = call("control", "DELETE", home, f"/standing-approvals/{segment(approval_id)}")
    text = f"Revoked. Unfinished proposals cancelled with it: {len(result['cancelled'])}."
    terminal.print_json(result) if as_json else terminal.say(text)


def show_proposal(proposal: dict[str, Any], home: str) -> None:
    from homewatt.app import terminal

    terminal.say(proposal["summary"], "red" if proposal["progress"] == "failed" else "")
    for action in proposal["actions"]:
        if action["text"] != proposal["title"]:
            terminal.say(f"  - {action['text']}")
    terminal.show_notes(proposal["notes"])
    show_how_to_approve(proposal, home)


def show_how_to_approve(proposal: dict[str, Any], home: str) -> None:
    from datetime import datetime

    from homewatt.app import terminal

    if proposal["status"] == "pending":
        by = f"{datetime.fromisoformat(proposal['expires_at']):%a %H:%M}"
        where = "" if home == "default" else f" --home {home}"
        terminal.say(f"To approve it, by {by}: homewatt approve {proposal['id']}{where}", "bold")


def warn_if_stranded(proposal: dict[str, Any], has_server: bool) -> None:
    from homewatt.app import terminal

    if proposal["can_cancel"] and not has_server:
        terminal.warn(
            "No server is running, and only a server carries out later actions and returns to "
            "normal. Start `homewatt serve` and leave it running."
        )


def _decide(home: str, proposal_id: str, verb: str, body: dict[str, str], as_json: bool) -> None:
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path, segment

    with connect("control") as api:
        result = api.post(f"{home_path(home)}/proposals/{segment(proposal_id)}/{verb}", body)
        warn_if_stranded(result, api.has_server)
    failed = result["progress"] == "failed"
    if as_json:
        terminal.print_json(result)
    else:
        terminal.say(result["summary"], "red" if failed else "")
    if failed:
        raise typer.Exit(1)
