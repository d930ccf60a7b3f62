"""Imports all that a server would import later, once for every server that is forked."""

import importlib
import pkgutil

from homewatt.shared.messages import SERVICES

for name in ("uvicorn.protocols.http.auto", "aws_lambda_powertools.logging", "tests.faults.victim"):
    importlib.import_module(name)
for service in SERVICES:
    package = importlib.import_module(f"homewatt.{service}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
