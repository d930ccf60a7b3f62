"""Running as a Home Assistant add-on: its options, and which of the hub's users may come in."""

import os
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from homewatt.shared import settings
from homewatt.shared.errors import Forbidden, Invalid, Refusal, Unavailable
from homewatt.shared.home import Caller
from homewatt.shared.http.ingress import Ingress

USERS_FRESH_S = 30
ADMINISTRATORS = "system-admin"
# A change to one of these would leave the data outside /data, or trust another proxy.
FIXED_SETTINGS = ("HOMEWATT_DATA", "HOMEWATT_ADD_ON_", "HOMEWATT_SUPERVISOR_")


class Setting(BaseModel):
    name: str = Field(pattern=r"^(HOMEWATT_[A-Z0-9_]+|[A-Z_]+_API_KEY)$")
    value: str


class Options(BaseModel):
    """As config.yaml declares them."""

    people: list[str] = []
    settings: list[Setting] = []


class User(BaseModel):
    id: str
    name: str | None
    username: str | None
    is_owner: bool
    is_active: bool
    group_ids: list[str]


class Household:
    """Home Assistant's administrators, and the others whom one of them has named.

    The add-on holds an administrator's token for the hub, so being signed in is not enough.
    """

    def __init__(self, people: list[str], clock_s: Callable[[], float] = time.monotonic) -> None:
        self._people = {username.strip().casefold() for username in people} - {""}
        self._clock_s, self._lock = clock_s, threading.Lock()
        self._users: dict[str, User] = {}
        self._fresh_until_s = 0.0

    def person(self, user_id: str) -> Caller:
        with self._lock:
            if user_id not in self._users or self._clock_s() >= self._fresh_until_s:
                self._users = {user.id: user for user in _hub_users()}
                self._fresh_until_s = self._clock_s() + USERS_FRESH_S
            user = self._users.get(user_id)
        if user is None or not user.is_active:
            raise Forbidden("Home Assistant no longer has your account. Sign in to it again.")
        is_administrator = user.is_owner or ADMINISTRATORS in user.group_ids
        if not is_administrator and (user.username or "").casefold() not in self._people:
            yours = f"your username, {user.username}," if user.username else "a username of yours"
            raise Forbidden(
                "Homewatt can run this home's devices, so it is for Home Assistant's "
                f"administrators. Ask one to add {yours} to the people in the add-on's "
                "configuration."
            )
        name = user.name or user.username or f"user {user.id[:8]}"
        return Caller(role="human", actor=f"{name[:60]} (Home Assistant)")


def prepare() -> Ingress | None:
    """Put the add-on's options into the environment. Outside the add-on, do nothing."""
    add_on = settings.load(settings.AddOnSettings)
    if add_on.add_on_options is None:
        return None
    if not add_on.supervisor_token.get_secret_value():
        raise Invalid(
            "There is no SUPERVISOR_TOKEN. Outside the add-on, unset HOMEWATT_ADD_ON_OPTIONS."
        )
    options = _read_options(add_on.add_on_options)
    os.environ.update({setting.name: setting.value for setting in options.settings})
    host_name = os.environ.get("HOSTNAME") or socket.gethostname()
    allowed_hosts = [host_name, *settings.load(settings.HostSettings).allowed_hosts]
    os.environ["HOMEWATT_ALLOWED_HOSTS"] = ",".join(allowed_hosts)
    return Ingress(str(add_on.supervisor_address), host_name, Household(options.people).person)


def _read_options(path: Path) -> Options:
    try:
        options = Options.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]  # never its input, which may be a key
        where = " ".join(map(str, problem["loc"])) or "file"
        raise Invalid(
            f"The add-on's configuration is wrong ({where}: {problem['msg']}). Correct it."
        ) from None
    for setting in options.settings:
        if setting.name.startswith(FIXED_SETTINGS):
            raise Invalid(f"The add-on sets {setting.name} itself. Take it out of its settings.")
    return options


def _hub_users() -> list[User]:
    from homewatt.shared.domain.home_assistant import HomeAssistant, HubLogin

    try:
        with HomeAssistant(HubLogin().connection()).commands() as ask:
            return TypeAdapter(list[User]).validate_python(ask("config/auth/list"))
    except (Refusal, ValidationError) as error:
        raise Unavailable(
            "Home Assistant did not say who its users are. If it is starting, try again shortly."
        ) from error
