"""One service as a long-lived process: `python -m homewatt.app.aws.process --port 8001`."""

import argparse
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import uvicorn

from homewatt.app.aws.deployment import DeploymentSettings, deploy
from homewatt.app.background import Background
from homewatt.shared import settings
from homewatt.shared.errors import Unavailable
from homewatt.shared.ports.bus import Delivery
from homewatt.shared.runtime import logs

REQUEST_WORKERS, EVENT_WORKERS = 4, 2
POLL_S, TICK_S = 5, 1
LEASE_S = 12  # how soon a killed process's event comes back


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    arguments = parser.parse_args()
    logs.configure(settings.load(settings.HostSettings).log_level)
    deployed = deploy(settings.load(DeploymentSettings))
    runtime, bus, background = deployed.runtime, deployed.bus, Background()

    def answer() -> None:
        if request := bus.take_request(runtime.name, POLL_S):
            bus.serve_request(request, runtime.answer)

    lanes = {kind: lane for lane, kinds in runtime.service.lanes.items() for kind in kinds}

    def consume(delivery: Delivery) -> None:
        with _kept_hidden(lambda: bus.hide(runtime.name, delivery, LEASE_S)):
            runtime.consume(delivery)

    def hear() -> None:
        if delivery := bus.receive(runtime.name, POLL_S):
            if lane := lanes.get(delivery.envelope.type):
                background.aside(lane, partial(consume, delivery))
            else:
                consume(delivery)

    app = deployed.app()
    background.repeat("requests", answer, threads=REQUEST_WORKERS)
    background.repeat("events", hear, threads=EVENT_WORKERS)
    background.repeat("tick", runtime.tick, pause_s=TICK_S)
    uvicorn.run(app, host=arguments.host, port=arguments.port, log_level="warning")


@contextmanager
def _kept_hidden(renew: Callable[[], None]) -> Iterator[None]:
    """Renew an event's lease while it is in hand, or a long one would be given out again."""
    done = threading.Event()

    def keep() -> None:
        while not done.wait(LEASE_S / 3):
            with suppress(Unavailable):
                renew()

    threading.Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        done.set()


if __name__ == "__main__":
    main()
