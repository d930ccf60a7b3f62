"""`homewatt proposals`, `approve`, `reject`, `cancel`, `audit` and `standing ...`"""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json

commands = Commands("Act")
standing = commands.group("standing", "Approve in advance, within bounds.")


@commands.derive("proposals", "control.proposals.list_proposals", "--status", "--status pending")
def proposals(
    call: Call,
    proposal_id: Annotated[str | None, typer.Argument(metavar="ID", help="Show this one.")] = None,
    limit: int = 20,
) -> None:
    """List proposals, newest first, or show one in full."""
    if proposal_id:
        call.given = {"proposal_id": proposal_id}
        show_proposal(call, call.answer(instead="control.proposals.get_proposal"))
    elif listed := call.answer({"limit": limit})["proposals"]:
        for each in listed:
            flagged = ", prices changed" if each["flags"] else ""
            terminal.say(f"{each['id']}  {each['label']}{flagged}", "bold")
            terminal.say(f"  {each['title']}")
    else:
        terminal.say("No proposals. Make one with `homewatt plan` or `homewatt devices do`.")


@commands.derive("approve", "control.proposals.approve_energy_plan", "ID=proposal_id")
def approve(call: Call) -> None:
    """Approve a proposal, and show what the devices did. `homewatt proposals` lists the ids."""
    _decide(call)


@commands.derive(
    "reject",
    "control.proposals.reject_energy_plan",
    "ID=proposal_id --reason",
    'ID --reason "too cold"',
)
def reject(call: Call) -> None:
    """Reject a pending proposal. The reason goes in the audit log."""
    _decide(call)


@commands.derive("cancel", "control.proposals.cancel_energy_plan", "ID=proposal_id")
def cancel(call: Call) -> None:
    """Stop an approved plan, schedule or rule, and put its devices back to normal."""
    _decide(call)


@commands.derive("audit", "control.proposals.get_audit_log", example="--limit 10")
def audit(call: Call, limit: int = 30) -> None:
    """Show who proposed and approved what, and what each device did, newest first."""
    events = call.answer({"limit": limit})["events"]
    zone = ZoneInfo(call.api.get(call.home_path)["timezone"])

    def row(event: Json) -> list[str]:
        when = f"{datetime.fromisoformat(event['at']).astimezone(zone):%Y-%m-%d %H:%M}"
        return [when, event["type"].replace("_", " "), event["actor"], event["detail"]]

    terminal.table(["When", "What", "Who", "Detail"], map(row, events), empty="Nothing yet.")


@standing.derive(
    "grant",
    "control.standing_approvals.grant_standing_approval",
    "DEVICE --until --min=minimum --max=maximum --action=actions --unit",
    "hvac --min 68 --max 78 --until 2027-09-30",
)
def grant(call: Call) -> None:
    """Let proposals for a device apply with no click, within bounds and until a date.

    The bounds are in the home's unit.
    """
    result = call.answer()
    terminal.say(f"Granted {result['id']}. {result['text']}.")


@standing.derive("list", "control.standing_approvals.list_standing_approvals")
def list_standing(call: Call) -> None:
    """List the standing approvals in force."""
    lines = [f"{each['id']}  {each['text']}" for each in call.answer()["standing_approvals"]]
    terminal.say("\n".join(lines) or "None in force.")


@standing.derive("revoke", "control.standing_approvals.revoke_standing_approval", "ID")
def revoke(call: Call) -> None:
    """Revoke a standing approval, and cancel what it approved that has not finished."""
    cancelled = call.answer()["cancelled"]
    terminal.say(f"Revoked. Unfinished proposals cancelled with it: {len(cancelled)}.")


def send_proposal(call: Call, more: Json | None = None) -> Json:
    return call.end_if_json(_warn_if_stranded(call, call.send(more)))


def show_proposal(call: Call, proposal: Json) -> None:
    terminal.say(proposal["summary"], "red" if proposal["progress"] == "failed" else "")
    for action in proposal["actions"]:
        if action["text"] != proposal["title"]:
            terminal.say(f"  - {action['text']}")
    terminal.show_notes(proposal["notes"])
    show_how_to_approve(call, proposal)


def show_how_to_approve(call: Call, proposal: Json) -> None:
    if proposal["status"] == "pending":
        by = f"{datetime.fromisoformat(proposal['expires_at']):%a %H:%M}"
        terminal.say(
            f"To approve it, by {by}: {call.command_line('approve', proposal['id'])}", "bold"
        )


def _warn_if_stranded(call: Call, proposal: Json) -> Json:
    if proposal["can_cancel"] and not call.api.has_server:
        terminal.warn(
            "No server is running, and only a server carries out later actions and returns to "
            "normal. Start `homewatt serve` and leave it running."
        )
    return proposal


def _decide(call: Call) -> None:
    result = _warn_if_stranded(call, call.send())
    failed = result["progress"] == "failed"
    if call.as_json:
        terminal.print_json(result)
    else:
        terminal.say(result["summary"], "red" if failed else "")
    if failed:
        raise typer.Exit(1)
