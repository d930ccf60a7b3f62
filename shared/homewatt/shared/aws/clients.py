"""boto3 clients with short timeouts, and their failures in our words."""

from collections.abc import Iterator
from contextlib import contextmanager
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


def client(service: str, endpoint_url: str | None = None) -> Any:
    make: Any = boto3.Session().client
    config = _CONFIG.merge(Config(signature_version="s3v4")) if service == "s3" else _CONFIG
    return make(service, config=config, endpoint_url=endpoint_url)


def error_code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@contextmanager
def reaching(service: str) -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        cause = error_code(error) if isinstance(error, ClientError) else type(error).__name__
        raise Unavailable(f"{service} failed ({cause}). Try again shortly.") from error
