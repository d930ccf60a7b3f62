"""A client for Home Assistant: REST for states and services, WebSocket for energy statistics."""

import ipaddress
import json
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from typing import Annotated, Any
from urllib.parse import quote, urlsplit

import httpx2
from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from homewatt.shared.errors import Invalid, Refusal, Unavailable
from homewatt.shared.settings import AddOnSettings, load
from homewatt.shared.skills import Input
from homewatt.shared.stored import Stored

KEY = "secret/home-assistant"
TIMEOUT_S = 5
STATISTICS_TIMEOUT_S = 20
MOST_MESSAGE_BYTES = 64_000_000
BAD_TOKEN = (
    "Home Assistant refused the token. Make a long-lived access token on your profile's "
    "Security page there, and connect again."
)
_CLOUD_METADATA = (ipaddress.ip_network("169.254.0.0/16"), ipaddress.ip_network("fd00:ec2::/32"))


def _plain_address(url: str) -> str:
    with suppress(ValueError, httpx2.InvalidURL):
        parts = urlsplit(url.strip())
        has_extras = parts.username or parts.query or parts.fragment or parts.port == 0
        if parts.scheme in ("http", "https") and httpx2.URL(url.strip()).host and not has_extras:
            return url.strip().rstrip("/").removesuffix("/api")
    raise ValueError("Give Home Assistant's whole address, such as http://homeassistant.local:8123")


Address = Annotated[str, Field(max_length=300), AfterValidator(_plain_address)]
AccessToken = Annotated[
    str, Field(max_length=2000, pattern=r"^[!-~]+$", description="A long-lived access token.")
]


def is_link_local(host_name: str | None) -> bool:
    """On a cloud host those addresses hand out the host's own credentials."""
    with suppress(OSError, ValueError):
        for *_, (host, *_) in socket.getaddrinfo(host_name, None):
            address = ipaddress.ip_address(host)
            address = getattr(address, "ipv4_mapped", None) or address
            if any(address in network for network in _CLOUD_METADATA):
                return True
    return False


class Connection(Stored):
    """Each service that needs one keeps its own, so that the token never crosses the bus."""

    url: str
    token: str = Field(repr=False)
    """Empty for the add-on's own hub: the Supervisor issues a new token at every start."""

    def current_token(self) -> str:
        if self.token:
            return self.token
        add_on = load(AddOnSettings)
        if self.url != add_on.hub_url:
            raise Invalid(
                "This home was connected from Home Assistant's add-on, and now runs outside it. "
                "Connect again, with an address and a token."
            )
        return add_on.supervisor_token.get_secret_value()


class HubLogin(Input):
    url: Address | None = Field(None, description="The add-on needs neither this nor a token.")
    token: AccessToken | None = None

    def connection(self) -> Connection:
        if self.url and self.token:
            return Connection(url=self.url, token=self.token)
        own_hub = load(AddOnSettings).hub_url
        if self.url or self.token or not own_hub:
            raise Invalid("Give both Home Assistant's address and a long-lived access token.")
        return Connection(url=own_hub, token="")


class Entity(BaseModel):
    entity_id: str
    state: str
    attributes: dict[str, Any] = {}

    @property
    def domain(self) -> str:
        return self.entity_id.partition(".")[0]

    @property
    def name(self) -> str:
        return str(self.attributes.get("friendly_name") or self.entity_id)[:80]

    @property
    def unit(self) -> str:
        return str(self.attributes.get("unit_of_measurement") or "")

    @property
    def is_available(self) -> bool:
        return self.state not in ("unavailable", "unknown")


class Registered(BaseModel):
    """Where an entity comes from, under the short names of the registry's listing."""

    platform: str = Field("", alias="pl")
    device_id: str = Field("", alias="di")
    translation_key: str = Field("", alias="tk")
    device_name: str = ""


class Recorded(BaseModel):
    """A past state, under the short names of the history's listing."""

    state: str = Field(alias="s")
    attributes: dict[str, Any] = Field({}, alias="a")
    since_s: float = Field(alias="lu")


class NoAnswerYet(Unavailable):
    """The hub has the call, and goes on with it after the client has hung up."""


class HomeAssistant:
    """Raises Unavailable where trying later may work, and Invalid where it will not."""

    def __init__(self, connection: Connection) -> None:
        self._url, self._token = connection.url, connection.current_token

    def entities(self) -> list[Entity]:
        try:
            return TypeAdapter(list[Entity]).validate_python(self._send("GET", "states"))
        except ValidationError:
            raise self._not_home_assistant() from None

    def registry(self) -> dict[str, Registered]:
        """By entity id. Empty if the hub will not tell."""
        with suppress(Refusal, KeyError, TypeError, ValidationError), self.commands() as ask:
            devices = ask("config/device_registry/list")
            names = {d["id"]: d.get("name_by_user") or d.get("name") or "" for d in devices}
            return {
                entry["ei"]: Registered(**entry, device_name=names.get(entry.get("di"), ""))
                for entry in ask("config/entity_registry/list_for_display")["entities"]
            }
        return {}

    def history(self, entity_id: str, start: datetime) -> list[Recorded]:
        """Every state that the recorder still has, oldest first. By default it keeps ten days."""
        with self.commands() as ask:
            found = ask(
                "history/history_during_period",
                start_time=start.isoformat(),
                entity_ids=[entity_id],
                significant_changes_only=False,
            )
        try:
            return TypeAdapter(list[Recorded]).validate_python(found.get(entity_id, []))
        except (AttributeError, ValidationError):
            raise self._not_home_assistant() from None

    def temperature_unit(self) -> str:
        """`F` or `C`: that of every temperature that this installation gives and takes."""
        try:
            return "F" if "F" in self._send("GET", "config")["unit_system"]["temperature"] else "C"
        except (KeyError, TypeError):
            raise self._not_home_assistant() from None

    def services(self, domain: str) -> list[str]:
        try:
            found = (each for each in self._send("GET", "services") if each["domain"] == domain)
            return sorted(name for each in found for name in each["services"])
        except (KeyError, TypeError):
            raise self._not_home_assistant() from None

    def answer(self, action: str, **data: object) -> dict[str, Any]:
        """What an action such as `tibber.get_prices` responds with."""
        reply = self._send(
            "POST", f"services/{action.replace('.', '/')}?return_response", json=data
        )
        if not isinstance(reply, dict) or not isinstance(reply.get("service_response"), dict):
            raise self._not_home_assistant()
        return dict(reply["service_response"])

    def notify(self, service: str, **content: object) -> None:
        self._send("POST", f"services/notify/{quote(service, safe='')}", json=content)

    def set_state(self, entity_id: str, state: str, attributes: dict[str, Any]) -> None:
        """It needs an administrator's token, and lasts until the hub restarts."""
        self._send("POST", f"states/{entity_id}", json={"state": state, "attributes": attributes})

    def remove_state(self, entity_id: str) -> None:
        self._send("DELETE", f"states/{entity_id}")

    def call(self, entity_id: str, service: str, **data: object) -> None:
        """Success proves nothing: an unknown entity is answered with 200. Read it back.

        `service` is of the entity's own domain, unless it names one, as `ecobee.resume_program`.
        """
        domain, _, service = service.rpartition(".")
        domain = quote(domain or entity_id.partition(".")[0], safe="")
        self._send("POST", f"services/{domain}/{service}", json={"entity_id": entity_id, **data})

    @contextmanager
    def commands(self) -> Iterator[Callable[..., Any]]:
        """Gives `ask(type, **fields)`, which sends a WebSocket command and returns its result."""
        from websockets.exceptions import WebSocketException
        from websockets.sync.client import connect

        self._refuse_cloud_metadata()
        ids, token = count(1), self._token()
        try:
            with connect(
                f"ws{self._url[4:]}/api/websocket",
                open_timeout=TIMEOUT_S,
                close_timeout=1,
                max_size=MOST_MESSAGE_BYTES,
                proxy=None,
            ) as link:

                def exchange(message: dict[str, object] | None) -> dict[str, Any]:
                    if message:
                        link.send(json.dumps(message))
                    with suppress(ValueError):
                        if isinstance(reply := json.loads(link.recv(STATISTICS_TIMEOUT_S)), dict):
                            return reply
                    raise self._not_home_assistant()

                def ask(command: str, *, wait: bool = True, **fields: object) -> Any:
                    message = {"id": next(ids), "type": command, **fields}
                    if not wait:  # a refusal comes before the answer to a ping
                        link.send(json.dumps(message))
                    reply = exchange(message if wait else {"id": next(ids), "type": "ping"})
                    if not reply.get("success") and reply.get("type") != "pong":
                        error = reply.get("error") or {}
                        why = str(error.get("message", "no reason given"))[:200]
                        raise Invalid(f"Home Assistant refused {command} ({why}).", code="REFUSED")
                    return reply.get("result")

                if exchange(None).get("type") != "auth_required":
                    raise self._not_home_assistant()
                if exchange({"type": "auth", "access_token": token}).get("type") != "auth_ok":
                    raise Invalid(BAD_TOKEN)
                yield ask
        except (OSError, WebSocketException) as error:
            raise self._unreachable(error) from None

    def _send(self, method: str, path: str, **content: Any) -> Any:
        self._refuse_cloud_metadata()
        try:
            response = httpx2.request(
                method,
                f"{self._url}/api/{path}",
                headers={"Authorization": f"Bearer {self._token()}"},
                timeout=TIMEOUT_S,
                trust_env=False,
                verify=self._url.startswith("https"),  # loading certificates takes 30 ms
                **content,
            )
        except httpx2.ReadTimeout as error:
            raise NoAnswerYet(self._unreachable(error).detail) from None
        except httpx2.HTTPError as error:
            raise self._unreachable(error) from None
        if response.status_code in (401, 403):
            raise Invalid(BAD_TOKEN)
        if method == "DELETE" and response.status_code == 404:
            return None
        is_down = response.status_code in (502, 503, 504)  # from a proxy, as the hub restarts
        if method == "POST" and not response.is_success and not is_down:
            raise Invalid(f"Home Assistant refused it ({_reason(response)}).", code="REFUSED")
        if response.is_server_error:
            raise Unavailable(f"Home Assistant answered {response.status_code}. Try again later.")
        with suppress(ValueError):
            if response.is_success:
                return response.json()
        raise self._not_home_assistant()

    def _refuse_cloud_metadata(self) -> None:
        if is_link_local(urlsplit(self._url).hostname):
            raise Invalid(f"{self._url} is a link-local address. Use the hub's own.")

    def _unreachable(self, error: Exception) -> Refusal:
        return Unavailable(
            f"Home Assistant did not answer at {self._url} ({type(error).__name__}). Check the "
            "address, and that the machine that runs Homewatt can reach it."
        )

    def _not_home_assistant(self) -> Refusal:
        return Invalid(f"{self._url} does not answer as Home Assistant does. Check the address.")


def _reason(response: httpx2.Response) -> str:
    with suppress(ValueError, KeyError, TypeError):
        return str(response.json()["message"])[:200].rstrip(".")
    return f"status {response.status_code}"
