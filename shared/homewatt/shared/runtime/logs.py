"""JSON logs in which a correlation id follows a turn from service to service."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_work: ContextVar[tuple[str, str | None]] = ContextVar("work", default=("homewatt", None))


@contextmanager
def correlated(service: str, correlation_id: str) -> Iterator[None]:
    token = _work.set((service, correlation_id))
    try:
        yield
    finally:
        _work.reset(token)


def _label(record: logging.LogRecord) -> bool:
    record.service, record.correlation_id = _work.get()
    return True


def configure(level: str, handler: logging.Handler | None = None) -> None:
    """Modules log through the standard library; only a host calls this."""
    from aws_lambda_powertools.logging.formatter import LambdaPowertoolsFormatter

    handler = handler or logging.StreamHandler(sys.stderr)
    handler.setFormatter(LambdaPowertoolsFormatter(utc=True, use_rfc3339=True))
    handler.addFilter(_label)
    logger = logging.getLogger("homewatt")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(level)
