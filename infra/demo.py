"""Jobs for a development stack: `resources` makes them, and `demo` makes the demo home."""

import argparse

import httpx2

from homewatt.app.aws.first_token import first_token
from homewatt.shared.home import DEMO_HOME
from homewatt.shared.http.client import Api, home_path
from infra.provision import provision
from infra.resources import data_plane
from infra.routes import subscriptions


def show_demo(url: str, public_url: str, token: str) -> None:
    with httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
        api = Api(client, token)
        api.put(home_path(DEMO_HOME), {"template": "demo"})
        link = api.post("/v1/sign-in-links")["path"]
    print(
        f"The demo home's data is synthetic. Sign in at:\n\n  {public_url}{link}&home={DEMO_HOME}\n"
    )
    print(f"For the command line:\n\n  export HOMEWATT_URL={public_url} HOMEWATT_TOKEN={token}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["resources", "demo"])
    if parser.parse_args().job == "resources":
        provision(data_plane(subscriptions()), "homewatt")
    else:
        show_demo("http://gateway:8000", "http://127.0.0.1:8000", first_token("homewatt"))
