"""`homewatt notices ...`"""

from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json

commands = Commands("Set up")
notices = commands.group("notices")


@notices.derive("", "control.notices.get_notices")
def show_notices(call: Call) -> None:
    """Send approvals and faults to your phone, and see what was sent."""
    result = call.answer()
    _show(call, result)
    rows = ([each["title"], each["status"], each["why"]] for each in result["recent"])
    terminal.table(["Latest notices", "Status", ""], rows)


@notices.derive(
    "set",
    "control.notices.set_notices",
    "--phone=phones --topic=topics ...",
    "--quiet-from 23:00 --topic approvals --topic failures",
)
def set_notices(call: Call) -> None:
    """Choose phones, topics, quiet hours and the daily cap. `none` empties a list."""
    lists = {name: call.given[name] for name in ("phones", "topics") if name in call.given}
    _show(call, call.answer({name: [] for name, given in lists.items() if given == ["none"]}))


@notices.derive("phones", "control.notices.list_phones")
def list_phones(call: Call) -> None:
    """List the phones that have Home Assistant's app. `notices set --phone ID` chooses one."""
    result = call.answer()
    rows = ([phone["id"], phone["name"]] for phone in result["phones"])
    terminal.table(["Id", "Phone"], rows, empty=result["summary"])


@notices.derive("add", "control.notices.add_notice_service", "--name")
def add_service(
    call: Call,
    address: Annotated[
        str,
        typer.Option(
            prompt="Its Apprise address",
            hide_input=True,
            help="Such as ntfy://TOPIC. It is a secret, so leave it out to be asked.",
        ),
    ],
) -> None:
    """Send notices to a service such as ntfy, Telegram or email."""
    _show(call, call.answer({"url": address}))


@notices.derive("remove", "control.notices.remove_notice_service", "ID")
def remove_service(call: Call) -> None:
    """Stop sending to a service, and forget its address."""
    _show(call, call.answer())


@notices.derive("test", "control.notices.send_test_notice")
def send_test(call: Call) -> None:
    """Send a test to every phone and service now."""
    result = call.send()
    terminal.print_json(result) if call.as_json else terminal.say(result["summary"])
    failed = [each for each in result["destinations"] if each["problem"]]
    for each in failed:
        terminal.warn(f"{each['name']}: {each['problem']}")
    raise typer.Exit(bool(failed))


def _show(call: Call, result: Json) -> None:
    terminal.say(result["summary"])
    if not (result["phones"] or result["services"]):
        terminal.hint("notices add", "notices phones")
    elif not call.api.has_server:
        terminal.warn("Notices are sent only while `homewatt serve` is running.")
    start, end = result["quiet_from"][:5], result["quiet_until"][:5]
    terminal.say(
        f"Topics: {', '.join(result['topics']) or 'none'}. At most {result['most_a_day']} a day. "
        f"Quiet hours: {'none' if start == end else f'{start} to {end}'}."
    )
    terminal.table(["Id", "Service"], ([s["id"], s["name"]] for s in result["services"]))
