"""Routes that are not skills."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import FastAPI

from homewatt.shared.http.access import Gate


@dataclass(frozen=True)
class WebRoutes:
    """As a decorator: add routes that no skill can express, such as pages and sockets."""

    function: Callable[[FastAPI, Gate], None]
