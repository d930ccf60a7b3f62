"""Telling one Home Assistant from another, since both may have the very same entity ids."""

from contextlib import suppress

from homewatt.shared.context import Context
from homewatt.shared.domain import home_assistant
from homewatt.shared.domain.home_assistant import Connection, HomeAssistant
from homewatt.shared.errors import Refusal
from homewatt.shared.stored import Stored

KEY = f"{home_assistant.KEY}-identity"


class HubIdentity(Stored):
    """A hub makes its users' ids at random, and keeps them through a new address or token."""

    user_id: str | None = None


def identity_of(client: HomeAssistant) -> HubIdentity:
    with suppress(Refusal, KeyError, TypeError), client.commands() as ask:
        return HubIdentity(user_id=str(ask("auth/current_user")["id"]))
    return HubIdentity()


def is_another_hub(ctx: Context, connection: Connection, identity: HubIdentity) -> bool:
    """Than the one that is connected. Where either would not tell, its address decides."""
    present, known = (
        ctx.records.get(Connection, home_assistant.KEY),
        ctx.records.get(HubIdentity, KEY),
    )
    if present is None or present.token == connection.token:  # only its own hub accepts a token
        return False
    if known and known.user_id and identity.user_id:
        return known.user_id != identity.user_id
    return present.url != connection.url
