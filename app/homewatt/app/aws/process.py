"""One service as a long-lived process: `python -m homewatt.app.aws.process --port 8001`."""

import argparse

import uvicorn

from homewatt.app.aws.deployment import DeploymentSettings, deploy
from homewatt.app.background import Background
from homewatt.shared import logs, settings

REQUEST_WORKERS, EVENT_WORKERS = 4, 2
POLL_S, TICK_S = 5, 1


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

    def hear() -> None:
        if delivery := bus.receive(runtime.name, POLL_S):
            runtime.consume(delivery)

    app = deployed.app()
    background.repeat("requests", answer, threads=REQUEST_WORKERS)
    background.repeat("events", hear, threads=EVENT_WORKERS)
    background.repeat("tick", runtime.tick, pause_s=TICK_S)
    uvicorn.run(app, host=arguments.host, port=arguments.port, log_level="warning")


if __name__ == "__main__":
    main()
