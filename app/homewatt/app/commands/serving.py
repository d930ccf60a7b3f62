"""`homewatt serve` and `homewatt demo`."""

from dataclasses import replace
from typing import Annotated

import typer

commands = typer.Typer()

PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


@commands.command(rich_help_panel="Run")
def demo(port: PortOption = 8000) -> None:
    """Serve a made-up home, to try everything with no files of your own."""
    _serve("127.0.0.1", port, with_demo=True)


@commands.command(rich_help_panel="Run", epilog="Example: homewatt serve --port 8080")
def serve(
    port: PortOption = 8000,
    interface: Annotated[
        str, typer.Option("--host", help="Where to listen. Beyond loopback, see docs/running.md.")
    ] = "127.0.0.1",
    open_to_loopback: Annotated[
        bool,
        typer.Option("--open", help="Let local callers with no token be the default home's agent."),
    ] = False,
) -> None:
    """Serve the web page and the API, and run approved plans on time."""
    _serve(interface, port, open_to_loopback=open_to_loopback)


def _serve(
    interface: str, port: int, *, with_demo: bool = False, open_to_loopback: bool = False
) -> None:
    from homewatt.app import add_on, server, terminal
    from homewatt.app.host import Host
    from homewatt.app.in_process import in_process_client
    from homewatt.shared import settings
    from homewatt.shared.home import DEMO_HOME
    from homewatt.shared.http.client import Api, home_path
    from homewatt.shared.runtime import logs

    ingress = add_on.prepare()
    configured = settings.load(settings.HostSettings)
    logs.configure(configured.log_level)
    with (
        Host(configured.data, open_to_loopback=open_to_loopback) as host,
        server.sole_owner(host.folder),
        server.listen(interface, port) as listener,
    ):
        if ingress:
            host.policy = replace(host.policy, ingress=ingress)
            terminal.say("Homewatt is running. Open it from Home Assistant.")
            server.serve(host, listener)
            return
        api = Api(in_process_client(host.app()), host.operator_secret)
        link = server.url_of(listener) + api.post("/v1/sign-in-links")["path"]
        if with_demo:
            with terminal.working("Making a year of synthetic readings"):
                api.put(home_path(DEMO_HOME), {"template": "demo"})
            terminal.say("The home named demo is synthetic: its data is generated, not measured.")
            link += f"&home={DEMO_HOME}"
        terminal.say(f"Serving {host.folder}. Press Ctrl+C to stop. Sign in at:")
        typer.echo(f"\n  {link}\n")
        server.serve(host, listener)
