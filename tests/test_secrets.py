"""Tokens and keys reach no log, even at the lowest level and when what they open is failing."""

import logging
from contextlib import suppress

from homewatt.shared.errors import Refusal
from homewatt.shared.http.client import Api
from tests import home_assistant_stand_in
from tests.model_servers import PROVIDERS, Failure, ModelServer
from tests.surroundings import confined_to, stand_ins

KEY = "s3cret-of-the-test"


def test_no_token_or_key_is_logged_or_echoed(start, monkeypatch, caplog):
    logger = logging.getLogger("homewatt")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    caplog.set_level(logging.DEBUG, logger.name)  # libraries stay at WARNING, as in a server
    with (
        stand_ins() as settings,
        ModelServer([Failure(401), Failure("garbage")]) as failing,
        home_assistant_stand_in.running() as (hub_url, hub_token),
    ):
        for name in PROVIDERS:
            settings |= failing.settings(name) | {f"HOMEWATT_{name.upper()}_API_KEY": KEY}
        settings |= {
            "HOMEWATT_PROVIDERS": ",".join(PROVIDERS),
            "HOMEWATT_EMBEDDER": "off",
            "HOMEWATT_OPEN_METEO_URL": failing.url,
            "HOMEWATT_OPEN_METEO_KEY": KEY,
            "HOMEWATT_WEBHOOK_URL": f"{settings['HOMEWATT_OCTOPUS_URL']}/{KEY}",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        world = start()
        home = world.home(location={"latitude": 30, "longitude": -97})
        token = world.api.post("/v1/tokens", {"role": "human"})["token"]
        api, said = Api(world.client, token), []
        action = {"device": "hvac", "action": "set_temperature", "value": 74}
        with confined_to(settings | {"hub": hub_url}) as strays:
            for method, path, body in [
                ("PUT", "home-assistant", {"url": hub_url, "token": KEY}),
                ("PUT", "home-assistant", {"url": hub_url, "token": f"{KEY}\né"}),
                ("PUT", "home-assistant/energy", {"url": hub_url, "token": KEY}),
                ("PUT", "home-assistant", {"url": hub_url, "token": hub_token}),
                ("POST", "proposals", {"actions": [action]}),
                ("POST", "chat", {"message": "How much did I use last month?"}),
                ("GET", "weather", None),
            ]:
                try:
                    said.append(api.send(method, f"{home}/{path}", json=body).text)
                except Refusal as refusal:
                    said.append(str(refusal.body()))
                world.settle()
            with suppress(Refusal):
                Api(world.client, KEY).get(home)
    assert strays == [] and failing.asked and "webhook failed" in caplog.text
    for secret in (KEY, token, hub_token, world.host.operator_secret):
        assert secret not in caplog.text + "".join(said)
