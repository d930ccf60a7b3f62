"""`homewatt ask`, `chat` and `conversations ...`"""

import json
import sys
from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.errors import Invalid, Refusal

commands = Commands("Understand")
conversations = commands.group("conversations")

_COMMANDS_FOR = {
    "readings": "homewatt import FILE",
    "tariff": "homewatt tariff find POSTCODE, or homewatt tariff quick --help",
    "plans": "homewatt tariff find POSTCODE",
    "weather": "homewatt home set --latitude N --longitude E, or homewatt weather import FILE",
    "devices": "homewatt home-assistant, or homewatt devices add",
    "autopilot": "homewatt autopilot --help",
}


@commands.derive("ask", "router.chat.chat", "--conversation", '"Why was my July bill so high?"')
def ask(call: Call, question: Annotated[list[str], typer.Argument(metavar="QUESTION")]) -> None:
    """Ask one question, or give one command, in plain language."""
    reply = _say(call, " ".join(question))
    if call.as_json:
        terminal.print_json(reply)
    else:
        _show(reply)
        _offer_approval(call, reply)
        if reply["asks"]:
            how = call.command_line("ask --conversation", reply["conversation"], '"..."')
            terminal.say(f"Answer with: {how}", "dim")
    if reply["status"] == "failed":
        raise typer.Exit(1)


@commands.derive("chat", "router.chat.chat", "--conversation", "--home demo")
def chat(call: Call) -> None:
    """Hold a conversation. End it with Ctrl-D or `exit`."""
    at_keyboard = sys.stdin.isatty() and not call.as_json
    call.api.get(call.home_path)
    if at_keyboard:
        terminal.say("Ask about your energy, bills or devices. Type `exit` to leave.", "dim")
    while (message := _next_line("\nyou> " if at_keyboard else "")) is not None:
        try:
            reply = _say(call, message)
        except Invalid as refusal:
            terminal.warn(refusal.detail)
            continue
        call.given["conversation"] = reply["conversation"]
        if call.as_json:
            typer.echo(json.dumps(reply))
        else:
            _show(reply)
            _offer_approval(call, reply)


def _next_line(prompt: str) -> str | None:
    try:
        while not (line := input(prompt).strip()):
            pass
    except (EOFError, KeyboardInterrupt):
        return None
    return None if line.lower() in ("exit", "quit") else line


def _say(call: Call, message: str) -> Json:
    with terminal.working("Thinking"):
        return call.send({"message": message.encode(errors="replace").decode()})


def _show(reply: Json) -> None:
    from rich.markdown import Markdown

    if terminal.console().is_terminal:
        terminal.console().print(Markdown(terminal.plain(reply["text"]), hyperlinks=False))
        if reply["chart"] and len(reply["chart"]["x"]) <= 13:
            terminal.show_chart(reply["chart"])
    else:
        terminal.say(reply["text"])
    if reply.get("needs"):
        terminal.say(f"\nNext: {_COMMANDS_FOR[reply['needs']]}", "dim")
    elif reply["suggestions"] and not reply["asks"] and not reply["proposals"]:
        terminal.say(f"\nTry: {' · '.join(reply['suggestions'])}", "dim")
    if reply["path"] != "local":
        terminal.say(f"Worded by {reply['path']}; the figures are Homewatt's own.", "dim")


def _offer_approval(call: Call, reply: Json) -> None:
    """Only a person at a keyboard is asked: a piped "y" is not a decision."""
    for proposal in (one for one in reply["proposals"] if one["status"] == "pending"):
        question = f"\nApprove: {terminal.plain(proposal['title'])}?"
        if not (sys.stdin.isatty() and typer.confirm(question)):
            terminal.say(f"To approve it: {call.command_line('approve', proposal['id'])}", "dim")
            continue
        try:
            decided = call.api.post(f"{call.home_path}/proposals/{proposal['id']}/approve")
        except Refusal as refusal:
            terminal.warn(refusal.detail)
            continue
        terminal.say(decided["summary"])
        is_scheduled = any(action["at"] or action["until"] for action in decided["actions"])
        if is_scheduled and not call.api.has_server:
            terminal.warn("What is scheduled happens only while `homewatt serve` is running.")


@conversations.derive("", "router.chat.list_conversations")
def list_conversations(call: Call) -> None:
    """List, read, rename and delete conversations."""
    held = call.answer()["conversations"]
    rows = ([c["id"], c["updated_at"][:10], c["turn_count"], c["title"]] for c in held)
    none = "There are no conversations yet. Start one with `homewatt chat`."
    terminal.table(["Id", "Last used", "Turns", "Title"], rows, empty=none)


@conversations.derive("show", "router.chat.get_conversation", "ID")
def show_conversation(call: Call) -> None:
    """Print a conversation."""
    for turn in call.answer()["turns"]:
        terminal.say(f"you> {turn['message']}", "bold")
        terminal.say(f"{turn['text'] or '(still being answered)'}\n")


@conversations.derive("rename", "router.chat.rename_conversation", "ID TITLE", 'ID "Solar"')
def rename_conversation(call: Call) -> None:
    """Give a conversation a title."""
    call.answer()
    terminal.say("Renamed.")


@conversations.derive("delete", "router.chat.delete_conversation", "ID")
def delete_conversation(call: Call) -> None:
    """Delete a conversation for good."""
    call.answer()
    terminal.say("Deleted.")
