"""Does some of each kind of work once, so that every forked server finds it all loaded."""

import gc
import tempfile
from pathlib import Path

import aws_lambda_powertools.logging.formatter  # noqa: F401
import uvicorn.lifespan.on
import uvicorn.protocols.http.auto
import uvicorn.protocols.websockets.auto  # noqa: F401

from homewatt.router.chat.first_start import Classifiers
from tests.faults import victim, workloads
from tests.harness import Harness

with tempfile.TemporaryDirectory() as folder:
    world = Harness(Path(folder), ())
    victim.RESOURCES[Classifiers] = world.context("router", None).resource(Classifiers)
    turns = workloads.Turns(world.api, world.home())
    for _ in turns.MESSAGES:
        turns.step(world.api)
    workloads.Evaluations(world.api).step(world.api)
    world.settle()
    world.host.close()
gc.freeze()
