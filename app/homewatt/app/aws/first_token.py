"""Make a human token for all homes, by the authority of AWS credentials for the router's table."""

import argparse
import sys

from botocore.exceptions import BotoCoreError

from homewatt.app.aws.deployment import DeploymentSettings, deploy
from homewatt.router.skills.tokens import TokenRequest, create_token
from homewatt.shared.errors import Unavailable
from homewatt.shared.home import Caller


def first_token(stack: str) -> str:
    router = deploy(DeploymentSettings(service="router", stack=stack, bucket="unused")).runtime
    ctx = router.context(caller=Caller(role="human", actor="operator"))
    return create_token(ctx, TokenRequest(role="human", label="operator")).token


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stack", default="homewatt")
    stack = parser.parse_args().stack
    try:
        print(first_token(stack))
    except (BotoCoreError, Unavailable) as error:
        sys.exit(
            f"The stack {stack} was not reached: {error.__cause__ or error} Check its name and "
            "AWS_REGION. After `aws login`, use `make token`, which passes its credentials on."
        )


if __name__ == "__main__":
    main()
