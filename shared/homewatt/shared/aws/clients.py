"""boto3 clients with short timeouts, and their failures in our words."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from homewatt.shared.errors import Unavailable

_CONFIG = Config(
    connect_timeout=3,
    read_timeout=25,  # beyond SQS's longest poll
    retries={"mode": "standard", "max_attempts": 3},
    max_pool_connections=32,
)
_making = threading.Lock()  # a session is not thread-safe, though its clients are


@cache
def _session() -> Any:
    """One, since each reads AWS's endpoint tables anew. Unlike the CLI, it ignores AWS_REGION."""
    return boto3.Session(region_name=os.environ.get("AWS_REGION") or None)


def client(service: str, endpoint_url: str | None = None) -> Any:
    config = _CONFIG
    if service == "s3":
        # By default links name S3's global host, which redirects for a new bucket's first day.
        is_emulated = endpoint_url or os.environ.get("AWS_ENDPOINT_URL")
        style: Any = {"addressing_style": "path" if is_emulated else "virtual"}
        config = config.merge(Config(signature_version="s3v4", s3=style))
    with _making:
        return _session().client(service, config=config, endpoint_url=endpoint_url)


def error_code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@contextmanager
def reaching(service: str) -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        cause = error_code(error) if isinstance(error, ClientError) else type(error).__name__
        raise Unavailable(f"{service} failed ({cause}). Try again shortly.") from error
