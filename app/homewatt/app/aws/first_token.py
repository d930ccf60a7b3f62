"""Make a human token for all homes, by the authority of AWS credentials for the router's table."""

import argparse

from homewatt.app.aws.deployment import DeploymentSettings, deploy
from homewatt.router.skills.tokens import TokenRequest, create_token
from homewatt.shared.home import Caller


def first_token(stack: str) -> str:
    router = deploy(DeploymentSettings(service="router", stack=stack, bucket="unused")).runtime
    ctx = router.context(caller=Caller(role="human", actor="operator"))
    return create_token(ctx, TokenRequest(role="human", label="operator")).token


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stack", default="homewatt")
    print(first_token(parser.parse_args().stack))
